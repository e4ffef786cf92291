//! Expressions: symbols and their shapes, products, calls, operators that bind a variable, and sets.

mod ambiguous;
pub mod application;
pub mod binders;
mod calculus;
pub mod domains;
mod entries;
mod implicit_dependence;
mod name_resolution;
mod product;
mod scripts;
pub mod sets;
pub mod shape_inference;
pub mod templates;
mod uninterpreted;
