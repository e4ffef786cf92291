//! Interned terms, shapes and exact numbers. Knows no spans.

mod arena;
mod binder;
pub mod budget;
mod build;
pub mod distributions;
mod node;
mod number;
mod op;
mod packed;
mod problem;
mod shape;
mod template;

pub use arena::TermArena;
pub use build::TermList;
pub use node::{Role, Term};
pub use number::Number;
pub use op::{Op, OpSet};
pub use packed::Packed;
pub use problem::{Fact, Problem};
pub use shape::{Mismatch, Shape};
pub use template::{Template, parse_signature};
