//! Checks results that are stated without a derivation, against what the prose says that they are.

mod decision;
mod formulas;
mod implicit_obligations;
mod named_results;
mod posteriors;
mod theorems;
