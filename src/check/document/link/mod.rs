//! Checks one link of a chain: builds its obligations, tries them, and diagnoses a failure.

mod caching;
mod caveats;
pub mod chain_step;
pub mod checker;
mod default_assumptions;
mod diagnosis;
pub mod failure;
pub mod obligation;
mod obligation_builder;
pub mod premise_selection;
pub mod term_queries;
pub mod verification;
