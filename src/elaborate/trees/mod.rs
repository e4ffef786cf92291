//! Work on trees alone, before any term is made: reach, ellipses, names and how each letter is used.

pub mod desugar;
pub mod ellipsis;
pub mod name;
mod series;
pub mod usage_analysis;
