//! The verdict on one link: tries its obligations in order, until one holds.

use super::chain_step::ChainStep;
use super::checker::StepChecker;
use super::failure::{FailedAttempts, FailedObligation};
use super::obligation::{Obligation, ObligationKind, QuickCheckResult, Rejection};
use super::premise_selection::PremiseSelection;
use super::term_queries::count_unmatched_symbols;
use crate::check::code::Code;
use crate::check::findings::StepResult;
use crate::check::isolation::isolate_step;
use crate::check::outcome::{Outcome, Verdict};
use crate::check::{density, rounding, step};
use crate::conventions::Convention;
use crate::elaborate::Interpretation;
use crate::hir::{Marker, Role, predicates};
use crate::resolve::Fact;
use crate::rewrite;
use crate::syntax::{Link, Relation, SubtreeIndex, Tree, queries};
use crate::term::{Op, TermArena};

/// How many obligations of one link may stay undecided by any point, which is slow, before the rest are skipped.
const MAX_UNDECIDED: usize = 3;

pub const STATED: &str = "a definition, a hypothesis or a result from elsewhere";
pub const REPEATED: &str = "it repeats an earlier equation";

impl<'t> StepChecker<'_, 't> {
    pub fn check_step(&self, step: &ChainStep<'t>) -> StepResult {
        if step.relation == Relation::Approximate {
            let unchecked = || Outcome::new(Verdict::Assumed, "an approximation is not checked");
            let result = self.check_approximation(step).unwrap_or_else(unchecked).into();
            return TermArena::scope(|terms| self.withhold_error(terms, step, result));
        }
        TermArena::scope(|terms| {
            let mut attempts = FailedAttempts::default();
            self.try_prove_step(terms, step, &mut attempts)
                .or_else(|| attempts.ambiguous.take().map(StepResult::from))
                .or_else(|| {
                    let diagnosed =
                        (!attempts.may_hold).then(|| self.diagnose_failure(terms, step, &attempts)).flatten();
                    diagnosed
                        .or_else(|| self.check_density(terms, step))
                        .map(|result| self.withhold_error(terms, step, result))
                })
                .or_else(|| self.check_lookalikes(step))
                .unwrap_or_else(|| self.describe_undecided(step, attempts).into())
        })
    }

    fn withhold_error<'a>(&self, terms: &'a TermArena<'a>, step: &ChainStep<'t>, result: StepResult) -> StepResult {
        let exact = ChainStep { relation: Relation::Equal, ..*step };
        let caveat = result.outcome.is_wrong().then(|| self.find_error_caveat(terms, &exact)).flatten();
        caveat.map_or(result, StepResult::from)
    }

    /// Values from the text may confirm an approximation. They may be those of another example, and so refute none.
    fn check_approximation(&self, step: &ChainStep<'t>) -> Option<Outcome> {
        let goal = (step.left, step.relation, step.right);
        let check = |selection| {
            let obligation = self.build_obligation(ObligationKind::Written, goal, selection);
            TermArena::scope(|terms| obligation.with_request(|request| rounding::check_approximation(terms, request)))
        };
        let has_number = [step.left, step.right].into_iter().any(predicates::is_literal);
        let is_asserted = !step.has_ignored_text;
        let without_values = check(PremiseSelection::None).filter(|outcome| is_asserted || !outcome.is_wrong());
        without_values.or_else(|| {
            let with_values =
                (has_number && !predicates::is_symbol(step.left)).then(|| check(PremiseSelection::Transitive));
            with_values.flatten().filter(|outcome| outcome.verdict == Verdict::Tested)
        })
    }

    /// An error is reported once. The side after it may continue from `before_error`, the last correct side.
    pub fn check_after(&self, step: &ChainStep<'t>, before_error: Option<&'t Tree>) -> StepResult {
        let result = self.check_step(step);
        let Some(left) = before_error.filter(|_| !matches!(result.outcome.verdict, Verdict::Proved | Verdict::Tested))
        else {
            return result;
        };
        let resumed = ChainStep { left, left_holds: true, ..*step };
        TermArena::scope(|terms| {
            let mut attempts = FailedAttempts::default();
            if let Some(mut holding) = self.try_prove_step(terms, &resumed, &mut attempts) {
                holding.outcome.notes.push("it follows from the side before the refuted one".into());
                return holding;
            }
            let fails = !attempts.may_hold && attempts.undecided.is_empty() && !attempts.refuted.is_empty();
            let has_own_error = result.outcome.fix.as_ref().is_some_and(|fix| fix.range == step.right.span.range());
            let error = fails
                .then(|| self.diagnose_sign(terms, &resumed, &attempts.refuted).or(has_own_error.then_some(result)));
            error
                .flatten()
                .unwrap_or_else(|| Outcome::unknown("it goes on from a refuted step; correct that first").into())
        })
    }

    /// Whether a few points refute `link` under the declarations in scope.
    pub fn is_false(&self, link: Link<'t>) -> bool {
        let obligation = self.build_obligation(
            ObligationKind::Written,
            (link.left, link.relation, link.right),
            PremiseSelection::None,
        );
        let check = || {
            TermArena::scope(|terms| obligation.check_quickly(terms).is_ok_and(|checked| checked.holds == Some(false)))
        };
        isolate_step(check).unwrap_or(false)
    }

    /// Adds how a link is read to an outcome that was reached without that.
    pub fn add_reading(&self, step: &ChainStep<'t>, outcome: &mut Outcome) {
        let obligation = self.build_written(step);
        outcome.reading = TermArena::scope(|terms| {
            Some(step::render_reading(obligation.elaborate_obligation(terms).ok()?.problem.claim))
        });
    }

    fn try_prove_step<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        attempts: &mut FailedAttempts<'t, 'a>,
    ) -> Option<StepResult> {
        for obligation in self.iter_obligations(step) {
            if obligation.kind != ObligationKind::Written
                && SubtreeIndex::hash_tree(obligation.left) == SubtreeIndex::hash_tree(obligation.right)
            {
                return Some(Outcome::new(Verdict::Assumed, REPEATED).into());
            }
            if attempts.undecided.len() >= MAX_UNDECIDED {
                break;
            }
            if let Some(result) = self.try_obligation(terms, obligation, attempts) {
                return Some(result);
            }
        }
        // A type from elsewhere in the document may be what the step needs.
        let typed =
            attempts.refuted.first().and_then(|failed| self.add_suggested_types(&failed.obligation, &failed.reading));
        if let Some(result) = typed.and_then(|typed| typed.verify_interpretations(terms, self.readings)) {
            return Some(result);
        }
        let is_plausible = |undecided: &&FailedObligation<'t, 'a>| {
            undecided.obligation.kind != ObligationKind::Implication
                && (!step.opens_chain() || count_unmatched_symbols(&undecided.reading.problem) <= 1)
        };
        let mut provable =
            attempts.undecided.iter().filter(is_plausible).filter(|FailedObligation { reading, .. }| {
                match count_unmatched_symbols(&reading.problem) {
                    0 => rewrite::prove_speculatively(terms, &reading.problem).is_ok(),
                    _ => rewrite::prove_quickly(terms, &reading.problem).is_ok(),
                }
            });
        let (undecided, result) = provable.find_map(|undecided| {
            Some((undecided, undecided.obligation.confirm_holding(terms, &undecided.reading, self.readings).ok()?))
        })?;
        attempts.ambiguous = self.find_decisive_default(terms, &undecided.obligation, &undecided.reading);
        attempts.ambiguous.is_none().then_some(result)
    }

    fn try_obligation<'a>(
        &self,
        terms: &'a TermArena<'a>,
        mut obligation: Obligation<'t>,
        attempts: &mut FailedAttempts<'t, 'a>,
    ) -> Option<StepResult> {
        let mut checked = obligation.check_quickly(terms);
        // A distribution may keep the goal from being read or evaluated, although the goal does not need it.
        let is_decided = |checked: &QuickCheckResult<'a>| {
            checked.holds.is_some()
                || !checked.reading.problem.facts.iter().any(|fact| fact.proposition.has(Op::Follows))
        };
        if !checked.as_ref().is_ok_and(is_decided) && obligation.declarations.iter().any(Fact::is_distribution) {
            let mut reduced = Obligation { omits_distributions: true, ..obligation.clone() };
            reduced.declarations.retain(|fact| !fact.is_distribution());
            match reduced.check_quickly(terms) {
                Ok(reduced_check) if reduced_check.holds == Some(true) => {
                    (obligation, checked) = (reduced, Ok(reduced_check))
                }
                Ok(QuickCheckResult { reading, holds: Some(false) }) => {
                    attempts.refuted.push(FailedObligation { obligation: reduced, reading })
                }
                Ok(QuickCheckResult { reading, .. }) if checked.is_err() => {
                    attempts.undecided.push(FailedObligation { obligation: reduced, reading })
                }
                _ => {}
            }
        }
        match checked {
            Ok(QuickCheckResult { reading, holds: Some(true) }) => {
                match obligation.confirm_holding(terms, &reading, self.readings) {
                    Ok(result) => match self.find_decisive_default(terms, &obligation, &reading) {
                        None => return Some(result),
                        ambiguous => attempts.ambiguous = ambiguous,
                    },
                    // It fails at unusual points only, so it is the likeliest to be what was meant.
                    Err(Rejection::Refuted) => attempts.refuted.insert(0, FailedObligation { obligation, reading }),
                    Err(Rejection::Undecided) => attempts.may_hold = true,
                }
            }
            Ok(QuickCheckResult { reading, holds: Some(false) }) => {
                attempts.refuted.push(FailedObligation { obligation, reading })
            }
            Ok(QuickCheckResult { reading, holds: None }) => {
                attempts.undecided.push(FailedObligation { obligation, reading })
            }
            Err(error) => _ = attempts.unreadable.get_or_insert_with(|| step::report_unreadable(&error.source_message)),
        }
        None
    }

    /// Why a step that holds under `reading` is not accepted, if a default or an undeclared type decides it.
    fn find_decisive_default<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        reading: &Interpretation<'a>,
    ) -> Option<Outcome> {
        let caveat = self.find_proof_caveat(terms, obligation, &reading.problem);
        caveat.or_else(|| obligation.find_decisive_default(terms, reading, true)).or_else(|| {
            let typed = self.add_suggested_types(obligation, reading)?;
            let checked = typed.check_quickly(terms).ok().filter(|checked| checked.holds == Some(false))?;
            terms.find_mismatch(checked.reading.problem.claim).is_none().then_some(())?;
            let subjects =
                typed.declarations[obligation.declarations.len()..].iter().filter_map(|fact| fact.tree.parts.first());
            let names: Vec<String> = subjects.map(|subject| format!("`{}`", queries::to_latex(subject))).collect();
            let reason = format!(
                "it holds for scalars, but not with the types that {} have elsewhere in this file: declare them",
                names.join(", ")
            );
            Some(Outcome::with_code(Code::AmbiguousNotation, reason))
        })
    }

    fn check_density<'a>(&self, terms: &'a TermArena<'a>, step: &ChainStep<'t>) -> Option<StepResult> {
        let is_definition = step.opens_chain() && step.relation == Relation::Equal && step.role == Role::Definition;
        let (head, point) = predicates::split_call(step.left)
            .filter(|_| is_definition && !step.statement.is_conditional && !step.has_ignored_text)?;
        if !Convention::Density.contains(predicates::get_stem(head))
            || !step.statement.conditions.is_empty()
            || [Marker::Unnormalised, Marker::Complex].into_iter().any(|marker| self.has_marker(marker))
            || self.symbols.has_equation_about(step.right, Some(point))
        {
            return None;
        }
        density::check_total_mass(terms, &self.build_written(step).elaborate_obligation(terms).ok()?.problem)
            .map(StepResult::from)
    }

    fn check_lookalikes(&self, step: &ChainStep<'t>) -> Option<StepResult> {
        let (typed, intended) = self.types.find_lookalike(step.right).filter(|_| step.relation == Relation::Equal)?;
        let reason = format!("nothing introduces `{}`, which probably should be `{intended}`", typed.name()?);
        Some(Outcome { error: Some(typed.span.range()), ..Outcome::with_code(Code::SuspectStep, reason) }.into())
    }

    /// An opening equation that does not follow is a definition, a hypothesis or a result from elsewhere.
    fn describe_undecided(&self, step: &ChainStep<'t>, attempts: FailedAttempts<'t, '_>) -> Outcome {
        let unreadable = attempts.unreadable.filter(|_| attempts.refuted.is_empty() && attempts.undecided.is_empty());
        let is_derived =
            step.role == Role::Derived && !step.is_stipulated(self.block) && !predicates::is_name(step.left);
        let follows = step.statement.is_consequence && step.implication.is_some();
        let is_result = matches!(step.role, Role::Definition | Role::Derived)
            && !step.is_stipulated(self.block)
            && self.block.is_display
            && self.is_first_row(step)
            && [Marker::Consequence, Marker::Stationarity]
                .iter()
                .any(|&marker| self.block.discourse.lead_in.contains(marker));
        let is_stated = step.opens_chain() && !is_result && (!is_derived || !follows && unreadable.is_none());
        if is_stated || step.role == Role::Condition {
            return Outcome::new(Verdict::Assumed, STATED);
        }
        unreadable.unwrap_or_else(|| {
            Outcome::with_code(Code::UncheckedResult, match attempts.refuted.iter().find_map(|failed| failed.reading.uninterpreted) {
                Some(notation) => format!("no proof was found, and the properties of {notation} are not known"),
                None if attempts.refuted.is_empty() || attempts.may_hold => "no proof was found, and no point at which to test it".into(),
                None => "it does not follow from the facts that were found; state what it uses in a `derivcheck: given` comment".into(),
            })
        })
    }
}
