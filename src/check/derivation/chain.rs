//! The steps of one chain, each checked against the file's facts and earlier results.

use super::checker::{Chain, Checker};
use super::citation::{self, CitationError};
use super::facts::{self, Selection};
use super::results::{self, Lemma};
use crate::check::decide::decide;
use crate::check::findings::StepResult;
use crate::check::isolation::isolate_step;
use crate::check::outcome::{Outcome, Severity, Verdict};
use crate::check::step::{self, CheckedStep};
use crate::elaborate::{Claim, ElaborationError, Mode, Request};
use crate::hir::predicates;
use crate::syntax::{Kind, Link, Relation, SourceMessage, Span, Tree};
use crate::term::TermArena;

impl<'t> Checker<'t> {
    /// Checks one step. `clauses` are the `for` and `if` clauses of its row, outermost first.
    pub(super) fn check_link(&mut self, link: Link<'t>, clauses: &[&'t Tree], by: Option<(&'t str, Span)>) {
        let (mut link, cited) = (link, by.map(|(by, _)| citation::split_citations(by)).unwrap_or_default());
        let selection = self.facts.select_facts(&[&[link.left, link.right], clauses].concat());
        let mut result = self.decide_link(link, clauses, &selection, &cited, by.map(|(_, span)| span));
        let before_error = self.chain.before_error.take();
        if result.outcome.verdict == Verdict::Refuted {
            self.chain.before_error = Some(link.left);
            // If the next line is right again, only the line between is wrong.
            if let Some(left) = before_error {
                let resumed = Link { left, ..link };
                let selection = self.facts.select_facts(&[&[left, link.right], clauses].concat());
                let retried = self.decide_link(resumed, clauses, &selection, &[], None);
                if matches!(retried.outcome.verdict, Verdict::Proved | Verdict::Tested) {
                    (link, result, self.chain.before_error) = (resumed, retried, None);
                    result.outcome.notes.push("it follows from the side before the refuted one".into());
                }
            }
        }
        let is_plain =
            result.outcome.verdict == Verdict::Proved && result.outcome.notes.is_empty() && clauses.is_empty();
        if is_plain && self.chain.proved.len() == self.chain.step_count {
            self.chain.proved.push((link, self.facts.get_trees(&selection.facts)));
        }
        self.chain.step_count += 1;
        result.uses.extend(cited.iter().filter_map(|name| self.titles.get(name)));
        let claim = [link.left.span, link.relation_span, link.right.span].map(|span| self.quote_source(span)).join(" ");
        self.record_step(result, claim, link.left.span, link.right.span);
    }

    fn decide_link(
        &mut self,
        link: Link<'t>,
        clauses: &[&'t Tree],
        selection: &Selection,
        cited: &[&'t str],
        by: Option<Span>,
    ) -> StepResult {
        if let Some(side) = [link.left, link.right].into_iter().find(|side| side.is_missing()) {
            let cause = if std::ptr::eq(side, link.left) { "before" } else { "after" };
            let source_message =
                SourceMessage::new(format!("nothing stands {cause} this relation"), link.relation_span);
            return StepResult { outcome: step::report_unreadable(&source_message), uses: Vec::new() };
        }
        if self.chain.step_count > 0 && link.left.error().is_some() {
            return StepResult {
                outcome: Outcome::unknown("the side before this one can't be read"),
                uses: Vec::new(),
            };
        }
        let qualified = clauses.iter().rev().fold(None, |inner: Option<Tree>, clause| {
            let inner = inner.unwrap_or_else(|| predicates::make_chain(link.left, link.relation, link.right));
            let parts = std::iter::once(inner).chain(clause.parts.last().cloned()).collect();
            Some(Tree::node(clause.kind.clone(), link.right.span, parts))
        });
        let claim = qualified.as_ref().map_or(Claim::Step(link.left, link.relation, link.right), Claim::Whole);
        let (givens, wrt) = (self.facts.get_trees(&selection.facts), self.get_variables(link));
        let request = Request { givens: &givens, claim, wrt: &wrt, mode: Mode::Strict };
        StepResult::run_isolated(|terms| {
            let (mut uses, mut warnings) = (Vec::new(), Vec::new());
            let checked_step = step::decide_and_repair(terms, &request, self.context).map(|checked_step| {
                let mut checked_step =
                    self.retry_with_lemmas(terms, checked_step, link, cited, givens.len(), &mut uses);
                let is_rule = |name: &&&str| !self.titles.contains_key(*name) && !self.facts.defines_word(name);
                for name in cited.iter().filter(is_rule) {
                    let is_proved = checked_step.outcome.verdict == Verdict::Proved;
                    match is_proved.then(|| citation::find_citation_error(terms, name, &checked_step)).flatten() {
                        Some(CitationError::Rejected(reason)) => {
                            checked_step.outcome = Outcome { error: by.map(Span::range), ..Outcome::unknown(reason) };
                        }
                        Some(CitationError::Unchecked(message)) => {
                            warnings.extend(by.map(|by| SourceMessage::new(message, by)))
                        }
                        None => {}
                    }
                }
                checked_step
            });
            self.findings.source_messages.extend(warnings.into_iter().map(|warning| (Severity::Warning, warning)));
            let mut result = self.build_result(checked_step, selection);
            result.uses.extend(uses);
            result
        })
    }

    /// The variables of `∝` and `+ C`: those of `wrt`, or else the arguments of the chain's first side.
    fn get_variables(&self, link: Link<'t>) -> Vec<&'t Tree> {
        match self.chain.first {
            _ if !self.wrt.is_empty() => self.wrt.clone(),
            Some(first) if !std::ptr::eq(first, link.left) && drops_constant(link) => {
                predicates::collect_arguments(first).0
            }
            _ => Vec::new(),
        }
    }

    /// Tries an undecided step again with earlier results. They follow from the givens, so they undo no refutation.
    fn retry_with_lemmas<'a>(
        &self,
        terms: &'a TermArena<'a>,
        checked_step: CheckedStep<'a>,
        link: Link<'t>,
        cited: &[&'t str],
        givens: usize,
        uses: &mut Vec<usize>,
    ) -> CheckedStep<'a> {
        if matches!(checked_step.outcome.verdict, Verdict::Proved | Verdict::Refuted) {
            return checked_step;
        }
        let lemmas = self.results.select_lemmas(&[link.left, link.right], cited, &self.facts);
        let mut reading = checked_step.reading.clone();
        let usable = lemmas.iter().enumerate().filter_map(|(position, lemma)| {
            Some(results::make_fact(
                lemma.get_overall_relation(terms, &checked_step.reading.problem)?,
                givens + position,
            ))
        });
        reading.problem.facts.extend(usable);
        if reading.problem.facts.len() == checked_step.reading.problem.facts.len() {
            return checked_step;
        }
        let retried = step::build_checked_step(terms, decide(terms, &reading.problem), reading, self.context.readings);
        if retried.outcome.verdict != Verdict::Proved {
            return checked_step;
        }
        uses.extend(retried.givens.iter().filter_map(|given| Some(lemmas.get(given.checked_sub(givens)?)?.offset)));
        retried
    }

    /// A counterexample counts only if it was found under all the facts that are relevant to the step.
    pub(super) fn build_result(
        &mut self,
        checked_step: Result<CheckedStep<'_>, ElaborationError>,
        selection: &Selection,
    ) -> StepResult {
        let location = |given: usize| self.facts.get(*selection.facts.get(given)?).offset;
        let (outcome, uses) = match checked_step {
            Ok(checked_step) => (checked_step.outcome, checked_step.givens.into_iter().filter_map(location).collect()),
            Err(ElaborationError { source_message, given: Some(given) }) => {
                let error = location(given).map(|_| source_message.span.range());
                let outcome = Outcome::unknown(format!("a given can't be read: {}", source_message.message));
                (Outcome { error, ..outcome }, location(given).into_iter().collect())
            }
            Err(ElaborationError { source_message, given: None }) => {
                self.findings.suggestions.extend(step::get_suggestion(&source_message));
                (step::report_unreadable(&source_message), Vec::new())
            }
        };
        let outcome = match outcome.verdict {
            Verdict::Refuted if self.invalid_given_count > 0 => {
                Outcome::unknown("it does not follow from the givens that are in order; correct the others first")
            }
            Verdict::Refuted if !selection.is_complete => Outcome::unknown(format!(
                "more than {} givens bear on it, and it does not follow from the nearest",
                facts::MAX_FACTS
            )),
            _ => outcome,
        };
        StepResult { outcome, uses }
    }

    /// Ends the chain, and with it the facts of its `where` lines.
    pub(super) fn close_chain(&mut self) {
        let has_rows = self.chain.last.is_some();
        self.record_chain();
        if let Some(outer) = self.before_where.take_if(|_| has_rows) {
            self.restore_scope(outer);
        }
    }

    /// Keeps what the chain has proved.
    fn record_chain(&mut self) {
        let Chain { first, last, step_count, proved, .. } = std::mem::take(&mut self.chain);
        let (Some(first), Some(last)) = (first, last) else { return };
        if step_count == 0 && !matches!(first.kind, Kind::Error(_)) {
            return self
                .record_error("this line is no step: the next should start with a relation such as `=`", first.span);
        }
        if proved.len() < step_count {
            return;
        }
        if step_count > 1 && proved.iter().all(|(link, _)| link.relation == Relation::Equal) {
            let selection = self.facts.select_facts(&[first, last]);
            let (givens, claim) = (self.facts.get_trees(&selection.facts), Claim::Step(first, Relation::Equal, last));
            let is_exact = selection.is_complete && !proved.iter().any(|&(link, _)| drops_constant(link));
            let ends = Request { givens: &givens, claim, wrt: &[], mode: Mode::Strict };
            let warning = is_exact.then(|| isolate_step(|| step::describe_narrowing(&ends)).ok()?).flatten();
            self.findings
                .source_messages
                .extend(warning.map(|warning| (Severity::Warning, SourceMessage::new(warning, last.span))));
        }
        if step_count <= results::MAX_LENGTH {
            self.results.add(Lemma { name: self.title, links: proved, offset: last.span.start });
        }
    }
}

/// Whether a step leaves out a constant: by `∝`, or by a closing `+ C`.
fn drops_constant(link: Link<'_>) -> bool {
    let last = link.right.parts.last().filter(|_| link.right.kind == Kind::Sum);
    matches!(link.relation, Relation::Proportional | Relation::UpToConstant)
        || last.is_some_and(|term| predicates::get_stem(term) == "C" || predicates::get_stem(term).starts_with("const"))
}
