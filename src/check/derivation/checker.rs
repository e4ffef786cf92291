//! The state of the check of a `.deriv` file.

use super::facts::Facts;
use super::results::Results;
use crate::check::findings::{Findings, RawStep, StepResult};
use crate::check::outcome::Severity;
use crate::check::step::StepContext;
use crate::syntax::{Link, SourceMessage, Span, Tree};
use rustc_hash::FxHashMap;

pub struct Checker<'t> {
    pub context: StepContext<'t>,
    pub facts: Facts<'t>,
    pub results: Results<'t>,
    /// The givens in scope that were left out for an error.
    pub invalid_given_count: usize,
    pub wrt: Vec<&'t Tree>,
    /// The scope to restore when the indented givens of this derivation end.
    pub outer: Option<ParentScope<'t>>,
    /// The scope to restore when the chain that a `where` line is about ends.
    pub before_where: Option<ParentScope<'t>>,
    /// The name of this derivation.
    pub title: &'t str,
    /// Where the last side of each derivation starts.
    pub titles: FxHashMap<&'t str, usize>,
    pub chain: Chain<'t>,
    pub findings: Findings,
}

pub struct ParentScope<'t> {
    facts: (usize, usize),
    invalid_given_count: usize,
    wrt: Vec<&'t Tree>,
}

#[derive(Default)]
pub struct Chain<'t> {
    pub first: Option<&'t Tree>,
    /// The side that a row which starts with `=` continues.
    pub last: Option<&'t Tree>,
    /// The statement that a row which starts with `=>` continues.
    pub statement: Option<&'t Tree>,
    /// The side before the last, if the step from it was refuted.
    pub before_error: Option<&'t Tree>,
    pub step_count: usize,
    /// The steps that were proved as written, with their givens.
    pub proved: Vec<(Link<'t>, Vec<&'t Tree>)>,
}

impl<'t> Checker<'t> {
    pub fn save_scope(&self) -> ParentScope<'t> {
        ParentScope {
            facts: self.facts.get_checkpoint(),
            invalid_given_count: self.invalid_given_count,
            wrt: self.wrt.clone(),
        }
    }

    pub fn restore_scope(&mut self, outer: ParentScope<'t>) {
        self.facts.restore_facts(outer.facts);
        (self.invalid_given_count, self.wrt) = (outer.invalid_given_count, outer.wrt);
    }

    /// The author's text, on one line.
    pub fn quote_source(&self, span: Span) -> String {
        self.context.text.get(span.range()).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn record_step(&mut self, StepResult { outcome, uses }: StepResult, claim: String, left: Span, right: Span) {
        self.findings.steps.push(RawStep {
            outcome,
            claim,
            heading: self.title.to_owned(),
            uses,
            left: left.start,
            range: right.range(),
        });
    }

    pub fn record_error(&mut self, message: &str, span: Span) {
        self.findings.source_messages.push((Severity::Error, SourceMessage::new(message, span)));
    }
}
