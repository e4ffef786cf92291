//! Steps, facts, verdicts and repairs.

mod catalogue;
mod claim;
pub mod code;
pub mod decide;
mod defaults;
mod density;
mod derivation;
mod document;
mod file;
mod findings;
mod graph;
pub mod isolation;
mod options;
pub mod outcome;
mod proofs;
pub mod repair;
mod rounding;
mod signs;
pub mod step;
mod step_cache;
mod verdict;
mod well_formedness;

pub use claim::check_claim_text;
pub use file::check_file;
pub use options::Options;
pub use proofs::collect_proved_steps;
pub use step_cache::StepCache;
