//! Defects that a formula has whatever it claims, so that a definition can have them too.

mod context;
mod defect;
mod indices;
mod notation;
mod shapes;

pub use context::{Context, iter_neighbours};

use super::outcome::Outcome;
use crate::hir::predicates;

/// The most nodes of a statement that is examined. The rules for indices compare every two occurrences.
const MAX_STATEMENT_SIZE: usize = 1000;

/// The first defect of the statement.
pub fn find_defect(context: &Context<'_, '_>) -> Option<Outcome> {
    if predicates::size(&context.statement.tree) > MAX_STATEMENT_SIZE {
        return None;
    }
    indices::find_index_defect(context)
        .or_else(|| shapes::find_nonconforming_product(context))
        .or_else(|| notation::find_notation_defect(context))
}
