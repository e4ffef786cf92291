//! Claims and givens: relations, definitions, and what a given leaves unsaid.

mod constants;
pub mod definitions;
mod double_sign;
mod hypotheses;
mod model_equations;
mod quantifiers;
mod relations;
