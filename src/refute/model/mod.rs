//! Turns facts into a way of building points at which they hold.

mod assignment;
mod clause;
mod equations;
mod isolate;
mod opaque;
mod plan;
mod usage;

pub use assignment::{Assignment, SampleKind, Style, ValueRange, key_of, mix_hash};
pub use clause::{Clause, Head, split_clauses};
pub use opaque::Opaque;
pub use plan::{Curve, EquationStrategy, FactStatus, Plan, Rule, SymbolProperties};
pub use usage::{each_leaf, get_degree, partition_connected};
