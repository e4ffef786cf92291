//! The parameters of a search for a repair.

use super::edit::EditKind;
use crate::syntax::{Macros, Span};
use crate::term::{Problem, TermArena};

/// The scope and the budget of a search.
pub struct Search<'s> {
    /// The text that the spans of both sides point into.
    pub text: &'s str,
    pub macros: &'s Macros,
    /// How many edits to try, likeliest first.
    pub max_edit_count: usize,
    /// How many steps of evaluation they may take in all.
    pub fuel: i64,
    /// Whether the left side may be the wrong one.
    pub may_edit_left: bool,
    /// Whether the repair is the evidence that the step is wrong, so that a trivial one is rejected.
    pub is_evidence: bool,
    pub allows: &'s dyn Fn(&EditKind) -> bool,
    /// The part that no edit may be about.
    pub excluded: Option<Span>,
    /// Adds the caller's default assumptions to an elaborated problem.
    pub apply_defaults: for<'a> fn(&'a TermArena<'a>, &mut Problem<'a>),
}

impl<'s> Search<'s> {
    /// A short search of the right side, for a step that is already known to be wrong.
    pub fn new_quick(text: &'s str, macros: &'s Macros) -> Self {
        Search {
            text,
            macros,
            max_edit_count: 16,
            fuel: 4_000,
            may_edit_left: false,
            is_evidence: false,
            allows: &|_| true,
            excluded: None,
            apply_defaults: |_, _| {},
        }
    }
}
