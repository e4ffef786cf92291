//! Classifies a link that does not hold. Most equations in a document are not identities, so a counterexample alone
//! is no error: the text must assert the step, the evidence must be strong, and no benign explanation may fit.

mod evidence;
mod explanations;
mod modulo_constant;
mod repair_search;
mod subterm_refutation;

use super::chain_step::ChainStep;
use super::checker::StepChecker;
use super::failure::{FailedAttempts, FailedObligation, RepairedFailure};
use super::obligation::{self, Obligation, ObligationKind};
use super::term_queries::{count_unmatched_symbols, has_probability};
use crate::check::code::Code;
use crate::check::decide::{Decision, decide};
use crate::check::findings::StepResult;
use crate::check::outcome::{Applicability, Outcome, Verdict};
use crate::check::repair::EditKind;
use crate::check::step;
use crate::hir::{Role, predicates};
use crate::resolve::Fact;
use crate::rewrite;
use crate::syntax::{self, BigOperator, Kind, Relation, Tree};
use crate::term::{self, Op, Problem, TermArena};

/// How many of the closest failed obligations are searched for an explanation.
const MAX_EXPLAINED: usize = 3;
/// How many undecided obligations are searched for a wrong sign.
const MAX_UNDECIDED: usize = 2;

impl<'t> StepChecker<'_, 't> {
    pub fn diagnose_failure<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        attempts: &FailedAttempts<'t, 'a>,
    ) -> Option<StepResult> {
        let result = match step.relation.is_order() {
            true => self.diagnose_inequality(terms, step, &attempts.refuted),
            false => self
                .diagnose_equation(terms, step, attempts)
                .or_else(|| self.diagnose_consequence(terms, step, &attempts.refuted))
                .or_else(|| self.diagnose_undecided(terms, step, &attempts.undecided)),
        }?;
        Some(match step.has_ignored_text && result.outcome.is_wrong() {
            true => Outcome::unknown("it fails in general, but the note on its row may state a condition; give that in a `derivcheck: given` comment").into(),
            false => result,
        })
    }

    /// Half of all edits make an inequality hold, so a repair shows nothing.
    fn diagnose_inequality<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failures: &[FailedObligation<'t, 'a>],
    ) -> Option<StepResult> {
        let asserted = self.select_asserted(step, failures);
        let has_no_equations = |failure: &&&FailedObligation<'t, 'a>| {
            failure.obligation.kind == ObligationKind::Written && failure.obligation.equations.is_empty()
        };
        let is_plain =
            |failure: &&FailedObligation<'t, 'a>| has_no_equations(&failure) && failure.reading.uninterpreted.is_none();
        if let Some(result) =
            asserted.iter().take(MAX_EXPLAINED).find_map(|failure| self.diagnose_reversal(terms, step, failure))
        {
            return Some(result);
        }
        let failure = failures.iter().find(is_plain)?;
        match step.role == Role::Derived
            && !step.is_stipulated(self.block)
            && is_never_true(terms, &failure.reading.problem)
        {
            true => self.report_refuted(terms, failure, "this inequality holds nowhere"),
            false => self
                .find_missing_condition(terms, step, asserted.iter().find(has_no_equations)?)
                .map(|condition| condition.result),
        }
    }

    /// An inequality that fails although the reverse one holds.
    fn diagnose_reversal<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        let FailedObligation { obligation, reading } = failure;
        let is_derived = match obligation.kind {
            ObligationKind::Written if step.opens_chain() => self.block.is_display && step.role == Role::Derived,
            ObligationKind::Written => self.block.is_display && !step.is_stipulated(self.block),
            kind => kind == ObligationKind::Implication,
        };
        let is_bound =
            [step.left, step.right].into_iter().any(|side| predicates::is_literal(side) || predicates::is_symbol(side));
        // The reverse of a stated inequality is another case, or the start of a contradiction.
        let has_both_sides = |tree: &Tree| [step.left, step.right].iter().all(|&side| tree.parts.contains(side));
        let is_stated =
            has_both_sides(obligation.left) || obligation.iter_premises().any(|fact| has_both_sides(fact.tree));
        // The complement of an event does not depend on what its functions are.
        let is_about_events = obligation.kind == ObligationKind::Implication && has_probability(reading.problem.claim);
        let has_unspecified_function = !is_about_events
            && reading
                .problem
                .claim
                .find_all(Op::Apply)
                .iter()
                .any(|call| call.domain().role() == Some(term::Role::Function));
        (is_derived && !is_bound && !is_stated && !has_unspecified_function && !step.statement.is_conditional)
            .then_some(())?;
        (count_unmatched_symbols(&reading.problem) == 0).then_some(())?;
        // An order between the same quantities in an earlier example says nothing of a new statement about them.
        let is_earlier_order = |fact: &Fact<'t>| {
            fact.tree.links().any(|link| {
                link.relation.is_order() && !predicates::is_literal(link.left) && !predicates::is_literal(link.right)
            })
        };
        (!step.opens_chain()
            || obligation.kind != ObligationKind::Written
            || !obligation.iter_premises().any(is_earlier_order))
        .then_some(())?;
        let reverse = if matches!(step.relation, Relation::Less | Relation::AtMost) {
            Relation::AtLeast
        } else {
            Relation::AtMost
        };
        let reversed = match obligation.kind {
            ObligationKind::Implication => Obligation {
                right: self.trees.alloc(predicates::make_chain(step.left, reverse, step.right)),
                ..obligation.clone()
            },
            _ => Obligation { relation: reverse, ..obligation.clone() },
        };
        let is_proved = reversed.verify_interpretations(terms, false)?.outcome.verdict == Verdict::Proved;
        let mut result = self.report_refuted(terms, failure, "this inequality holds in the other direction")?;
        if !is_proved && !has_probability(reading.problem.claim) {
            result.outcome.set_code(Code::SuspectStep, "this inequality probably holds in the other direction");
        }
        Some(result)
    }

    fn diagnose_equation<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        attempts: &FailedAttempts<'t, 'a>,
    ) -> Option<StepResult> {
        let failures = &attempts.refuted;
        if let Some(rounded) = failures.iter().find_map(|failure| self.explain_by_rounding(terms, failure)) {
            return Some(rounded);
        }
        let asserted = self.select_asserted(step, failures);
        let closest = &asserted[..asserted.len().min(MAX_EXPLAINED)];
        let enclosed = closest.iter().copied().find(|failure| self.is_enclosed(terms, step, failure));
        let enclosed_repair = enclosed.and_then(|failure| self.find_enclosed_repair(terms, step, failure));
        let is_safe = enclosed_repair.as_ref().is_some_and(|repaired| self.is_only_repair(terms, step, repaired));
        let repaired = enclosed_repair.or_else(|| self.find_repair(terms, step, &asserted, false));
        let self_contained = asserted.iter().copied().find(|failure| {
            self.is_self_contained(step, failure) || self.is_wrong_arithmetic(terms, step, &failure.obligation)
        });
        let suspected = closest.first().copied().filter(|failure| self.is_suspect(step, failure, attempts));
        let reported = repaired.as_ref().map(|repaired| repaired.failure).or(enclosed).or(self_contained);

        let mut explained = closest.iter().take(if reported.is_some() { MAX_EXPLAINED } else { 1 });
        let condition = explained.find_map(|failure| self.find_missing_condition(terms, step, failure));
        if let Some(condition) = condition.filter(|condition| {
            !repaired.as_ref().is_some_and(|repaired| self.is_repair_preferred(repaired, condition))
        }) {
            return Some(condition.result);
        }
        if let Some(result) = closest.first().and_then(|failure| self.check_same_optimum(terms, failure)) {
            return Some(result);
        }
        // Some edit makes nearly any constant vanish, so that is no evidence of an error.
        let may_drop_constant = match &repaired {
            Some(RepairedFailure { failure, repair }) => {
                repair.kind != EditKind::Sign && modulo_constant::may_be_dropped(step.head, &failure.obligation, repair)
            }
            None => enclosed.is_none(),
        };
        let constant_candidate = reported.or(closest.first().copied()).filter(|_| may_drop_constant);
        if let Some(result) = constant_candidate.and_then(|failure| self.check_dropped_constant(terms, step, failure)) {
            return Some(result);
        }
        let failure = reported.or(suspected)?;
        if let Some(explanation) = self.find_benign_explanation(terms, step, failure) {
            return (!step.opens_chain() || explanation.outcome.code.is_none()).then_some(explanation);
        }
        // A tuple may be a row or a column.
        let is_tuple = |node: &syntax::Tree| node.kind == syntax::queries::ROUND && node.parts.len() > 1;
        if terms.find_mismatch(failure.reading.problem.claim).is_some()
            && [step.left, step.right].iter().any(|side| predicates::any(side, &is_tuple))
        {
            return None;
        }
        let is_weak_evidence = enclosed.is_none()
            && self_contained.is_none()
            && repaired.as_ref().is_none_or(|repaired| self.is_weak_evidence(step, repaired, attempts));
        let mut result = match repaired {
            Some(repaired) => self.report_repaired(terms, repaired)?,
            None if enclosed.is_some() => {
                self.report_refuted(terms, failure, "this side differs from those before and after it, which agree")?
            }
            None => self.report_refuted(terms, failure, "")?,
        };
        if is_weak_evidence {
            let reason = match result.outcome.fix {
                Some(_) => format!("probably {}", result.outcome.reason),
                None => "this step fails, unless it uses a fact that was not found".into(),
            };
            result.outcome.set_code(Code::SuspectStep, reason);
        }
        if let Some(fix) = result.outcome.fix.as_mut().filter(|_| is_safe) {
            fix.applicability = Applicability::Safe;
        }
        Some(result)
    }

    /// A wrong sign, and nothing else, in the step from the side before an earlier error.
    pub fn diagnose_sign<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failures: &[FailedObligation<'t, 'a>],
    ) -> Option<StepResult> {
        self.report_repaired(terms, self.find_repair(terms, step, &self.select_asserted(step, failures), true)?)
    }

    /// A wrong sign in a value that is said to follow. Any other edit may show that it is another case of the value.
    fn diagnose_consequence<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failures: &[FailedObligation<'t, 'a>],
    ) -> Option<StepResult> {
        let repaired = self.find_repair(terms, step, &self.select_consequences(step, failures), true)?;
        self.find_benign_explanation(terms, step, repaired.failure).is_none().then_some(())?;
        self.report_repaired(terms, repaired)
    }

    /// An error in a link that no point decides, because it is too costly or diverges.
    fn diagnose_undecided<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        undecided: &[FailedObligation<'t, 'a>],
    ) -> Option<StepResult> {
        let mut closest = self.select_asserted(step, undecided);
        closest.retain(|FailedObligation { obligation, reading }| {
            let may_diverge = [Op::Integral, Op::Exp].iter().all(|&op| reading.problem.claim.has(op));
            let is_statement =
                step.opens_chain() && obligation.kind == ObligationKind::Written && obligation.equations.is_empty();
            (may_diverge || !is_statement) && count_unmatched_symbols(&reading.problem) == 0
        });
        closest.dedup_by_key(|failure| failure.obligation.kind);
        closest.truncate(MAX_UNDECIDED);
        let repaired =
            self.find_repair(terms, step, &closest, true).and_then(|repaired| self.report_repaired(terms, repaired));
        repaired.or_else(|| {
            self.diagnose_integrand(terms, step, &closest.first().filter(|_| !step.opens_chain())?.obligation)
        })
    }

    /// Two integrals over one set whose integrands are one number, root or exponent apart. A sign may be a symmetry.
    fn diagnose_integrand<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        obligation: &Obligation<'t>,
    ) -> Option<StepResult> {
        let ([from, to, left, variable], [other_from, other_to, right, other]) =
            (&step.left.parts[..], &step.right.parts[..])
        else {
            return None;
        };
        let are_integrals =
            [step.left, step.right].iter().all(|side| side.kind == Kind::BigOperator(BigOperator::Integral));
        if !are_integrals || step.relation != Relation::Equal || (from, to, variable) != (other_from, other_to, other) {
            return None;
        }
        let obligation = Obligation { left, right, ..obligation.clone() };
        let reading = obligation.check_quickly(terms).ok().filter(|checked| checked.holds == Some(false))?.reading;
        let failure = FailedObligation { obligation, reading };
        let repaired = self.find_repair(terms, &ChainStep { left, right, ..*step }, &[&failure], false)?;
        let mut result =
            self.report_repaired(terms, Some(repaired).filter(|repaired| repaired.repair.kind == EditKind::Detail)?)?;
        result.outcome.notes.push("the two values are those of the integrands".into());
        Some(result)
    }

    /// `None` unless there is a point at which the step fails, or at which the edit changes a value.
    fn report_repaired<'a>(
        &self,
        terms: &'a TermArena<'a>,
        RepairedFailure { failure, repair }: RepairedFailure<'_, 't, 'a>,
    ) -> Option<StepResult> {
        let FailedObligation { obligation, reading } = failure;
        let fixed = &*self.trees.alloc(syntax::parse(&repair.fix, repair.side.start, self.macros).into_tree());
        let (left, right) =
            if repair.side == obligation.right.span { (obligation.left, fixed) } else { (fixed, obligation.right) };
        let elaborate_repaired = || {
            Obligation { left, right, ..obligation.clone() }
                .elaborate_obligation(terms)
                .ok()
                .map(|reading| reading.problem)
        };
        // Two events are both impossible at most points, so samples show little about them.
        let needs_proof = obligation.omits_distributions || reading.problem.claim.has(Op::Indicator);
        if needs_proof && rewrite::prove(terms, &elaborate_repaired()?).is_err() {
            return None;
        }
        let mut result = match decide(terms, &reading.problem) {
            Decision::Proved(_) | Decision::Tested { .. } | Decision::Conditional(_) => return None,
            decision @ Decision::Unknown(_) => StepResult {
                outcome: subterm_refutation::refute_edited_subterm(
                    terms,
                    reading.problem.claim,
                    &elaborate_repaired()?,
                )?,
                ..obligation.build_result(terms, decision, reading.clone(), false)
            },
            decision => obligation.build_result(terms, decision, reading.clone(), self.readings),
        };
        step::add_repair(&mut result.outcome, repair);
        Some(classify_refutation(result, obligation))
    }

    /// `None` unless a full search confirms the failure. An empty `reason` keeps that of the decision.
    pub fn report_refuted<'a>(
        &self,
        terms: &'a TermArena<'a>,
        failure: &FailedObligation<'t, 'a>,
        reason: &str,
    ) -> Option<StepResult> {
        let decision = decide(terms, &failure.reading.problem);
        let is_confirmed = matches!(decision, Decision::Refuted(_) | Decision::Mismatched(_) | Decision::Undefined);
        let mut result = is_confirmed
            .then(|| failure.obligation.build_result(terms, decision, failure.reading.clone(), self.readings))?;
        if !reason.is_empty() {
            result.outcome.reason = reason.into();
        }
        Some(classify_refutation(result, &failure.obligation))
    }
}

/// Gives a refutation the code of its obligation, so that precision can be measured for each.
fn classify_refutation(mut result: StepResult, obligation: &Obligation<'_>) -> StepResult {
    if result.outcome.code == Some(Code::FalseStep) {
        result.outcome.code = Some(match obligation.kind {
            _ if [obligation.left, obligation.right].into_iter().all(predicates::is_literal) => Code::WrongArithmetic,
            ObligationKind::Written => Code::FalseStep,
            ObligationKind::Restatement => Code::InconsistentRestatement,
            ObligationKind::Implication => Code::InvalidImplication,
        });
    }
    result
}

/// Whether the opposite of an inequality is proved from no facts at all.
fn is_never_true<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> bool {
    let (op, &[left, right]) = problem.claim.view() else { return false };
    let opposite = match op {
        Op::Lt => Op::Ge,
        Op::Le => Op::Gt,
        Op::Gt => Op::Le,
        Op::Ge => Op::Lt,
        _ => return false,
    };
    let opposite = Problem { facts: Vec::new(), claim: terms.make(opposite, &[left, right]) };
    obligation::seems_to_hold(terms, &opposite) == Some(true) && rewrite::prove(terms, &opposite).is_ok()
}
