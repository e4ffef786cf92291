//! The results of checking a text, with byte offsets instead of lines and columns.

use super::isolation::isolate_step;
use super::outcome::{Outcome, Severity};
use crate::syntax::SourceMessage;
use crate::term::TermArena;
use std::ops::Range;

/// A step before it has lines and columns. Offsets are bytes of the text that was checked.
pub struct RawStep {
    pub outcome: Outcome,
    pub claim: String,
    pub heading: String,
    /// Where the earlier facts that it rests on start.
    pub uses: Vec<usize>,
    /// Where its left side starts.
    pub left: usize,
    /// Its right side.
    pub range: Range<usize>,
}

/// The output of the checker of one format.
#[derive(Default)]
pub struct Findings {
    pub steps: Vec<RawStep>,
    pub source_messages: Vec<(Severity, SourceMessage)>,
    /// As in `FileOutcome::suggestions`.
    pub suggestions: Vec<String>,
}

/// A verdict, with the offsets of the facts that it rests on.
#[derive(Clone)]
pub struct StepResult {
    pub outcome: Outcome,
    pub uses: Vec<usize>,
}

impl From<Outcome> for StepResult {
    fn from(outcome: Outcome) -> Self {
        StepResult { outcome, uses: Vec::new() }
    }
}

impl StepResult {
    /// Runs `check` in a fresh arena, as one isolated step.
    pub fn run_isolated(check: impl for<'a> FnOnce(&'a TermArena<'a>) -> StepResult) -> StepResult {
        isolate_step(|| TermArena::scope(check)).unwrap_or_else(StepResult::from)
    }
}
