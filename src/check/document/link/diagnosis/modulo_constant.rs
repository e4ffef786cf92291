//! Steps that are false as written, but are a common shorthand: a dropped constant, or `=` between two problems.

use crate::check::code::Code;
use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::failure::FailedObligation;
use crate::check::document::link::obligation::{self, Obligation, ObligationKind};
use crate::check::document::link::term_queries::collect_symbols;
use crate::check::findings::StepResult;
use crate::check::repair::Repair;
use crate::conventions::Convention;
use crate::hir::Role;
use crate::hir::predicates::{self, collect_letters};
use crate::syntax::{Kind, Relation, Tree, queries};
use crate::term::{Op, TermArena};

impl<'t> StepChecker<'_, 't> {
    /// `min -f = max f` says that the two problems have one solution.
    pub fn check_same_optimum<'a>(
        &self,
        terms: &'a TermArena<'a>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        let mut reading = failure.reading.clone();
        let (Op::Eq, &[left, right]) = reading.problem.claim.view() else { return None };
        let [left, right] = [left, right].map(|side| match side.op() {
            Op::Supremum => Some(terms.make(Op::ArgMax, side.args())),
            Op::Infimum => Some(terms.make(Op::ArgMin, side.args())),
            _ => None,
        });
        reading.problem.claim = terms.make(Op::Eq, &[left?, right?]);
        obligation::seems_to_hold(terms, &reading.problem).filter(|&holds| holds)?;
        let result = failure.obligation.confirm_holding(terms, &reading, self.readings).ok()?;
        let reason = "the two problems have the same solution, but not the same value";
        Some(downgrade_result(result, Code::SameOptimum, reason, "as problems"))
    }

    pub fn check_dropped_constant<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        let obligation = &failure.obligation;
        let is_log = matches!(predicates::get_stem(step.head), "log" | "ln");
        let is_call = predicates::split_call(step.head).is_some_and(|(head, _)| !predicates::is_moment(head));
        let is_objective = is_objective(step.head) || is_log_density(obligation.left);
        if !(is_call || is_objective)
            || step.opens_chain()
                && obligation.kind == ObligationKind::Written
                && obligation.equations.is_empty()
                && step.role == Role::Definition
            || obligation.relation != Relation::Equal
            || predicates::split_call(obligation.right).is_some()
            || !is_plain_rewriting(failure)
        {
            return None;
        }
        let (mut before, after) = predicates::collect_arguments(step.head);
        if before.is_empty() && is_objective {
            collect_variables(obligation.right, &mut before);
        }
        let mut options = vec![(Relation::UpToConstant, "an added constant", &before)];
        options.push(match is_log || !is_call && !self::is_objective(step.head) {
            true => (Relation::UpToConstant, "an added constant", &after),
            false => (Relation::Proportional, "a constant factor", &before),
        });
        options.retain(|&(relation, _, wrt)| {
            let outer = if relation == Relation::Proportional { Kind::Product } else { Kind::Sum };
            mentions_any(obligation.left, wrt)
                && mentions_any(obligation.right, wrt)
                && adds_no_constant(obligation.left, obligation.right, &outer, wrt)
        });
        options.into_iter().find_map(|(relation, description, wrt)| {
            let weakened = Obligation { relation, wrt: wrt.clone(), ..obligation.clone() };
            let checked = weakened.check_quickly(terms).ok().filter(|checked| checked.holds == Some(true))?;
            // Two constants always differ by a constant.
            checked
                .reading
                .problem
                .claim
                .args()
                .iter()
                .all(|side| side.op() == Op::Lambda && side.body().loose_depth() > 0)
                .then_some(())?;
            let result = weakened.confirm_holding(terms, &checked.reading, self.readings).ok()?;
            Some(downgrade_result(
                result,
                Code::DroppedConstant,
                &format!("it holds only up to {description} that was left out"),
                &format!("up to {description}"),
            ))
        })
    }
}

/// Whether the right side has nothing new, so that a difference is not merely a fact that the premises lack.
fn is_plain_rewriting(failure: &FailedObligation<'_, '_>) -> bool {
    let problem = &failure.reading.problem;
    let &[left, right] = problem.claim.args() else { return false };
    let is_known = |symbol| {
        left.contains(symbol)
            || problem.facts.iter().any(|fact| fact.proposition.has(Op::Eq) && fact.proposition.contains(symbol))
    };
    let has_same_operators = [Op::Prob, Op::Expect, Op::Integral].iter().all(|&op| {
        !right.has(op) && !left.has(Op::Expect)
            || left.find_all(op).len() >= right.find_all(op).len() && right.has(op) == left.has(op)
    });
    has_same_operators && collect_symbols(right).into_iter().all(is_known)
}

/// Whether a chain is about a density, its logarithm or a loss, whose constants authors drop without comment.
fn is_objective(head: &Tree) -> bool {
    let name = predicates::get_stem(head);
    matches!(name, "log" | "ln")
        || is_objective_name(head)
        || predicates::split_call(head).is_some() && Convention::Density.contains(name)
}

pub fn is_objective_name(head: &Tree) -> bool {
    predicates::is_name(head) && Convention::Objective.contains(predicates::get_stem(head))
}

/// Whether a side is the logarithm of a density, whatever the chain calls it.
fn is_log_density(side: &Tree) -> bool {
    [["log", "ln"], ["exp", "e"]].iter().all(|names| names.iter().any(|name| queries::mentions_name(side, name)))
}

/// Whether a repair only restores a dropped constant: it edits the side before, or scales a whole term.
pub fn may_be_dropped(head: &Tree, obligation: &Obligation<'_>, repair: &Repair) -> bool {
    let right = obligation.right;
    let summands = if right.kind == Kind::Sum { &right.parts[..] } else { &[] };
    let is_whole = summands.iter().chain([right]).any(|term| term.span == repair.error);
    (is_objective(head) || is_log_density(obligation.left)) && (repair.side != right.span || is_whole)
}

fn downgrade_result(mut result: StepResult, code: Code, reason: &str, condition: &str) -> StepResult {
    result.outcome.set_code(code, reason);
    result.outcome.conditions.push(format!("\\text{{{condition}}}"));
    result
}

fn mentions_any(side: &Tree, wrt: &[&Tree]) -> bool {
    let letters = collect_letters(side);
    wrt.iter().any(|variable| letters.contains(predicates::get_stem(variable)))
}

/// Appends the letters of a side that are no index, bound or function, each once.
fn collect_variables<'t>(side: &'t Tree, found: &mut Vec<&'t Tree>) {
    match (&side.kind, &side.parts[..]) {
        (Kind::Letter(name), _) if name != "e" && !collect_letters(side).is_empty() && !found.contains(&side) => {
            found.push(side)
        }
        (Kind::Sub, [base, _]) => collect_variables(base, found),
        (Kind::BigOperator(_), [_, _, body, ..]) => collect_variables(body, found),
        (_, parts) => parts.iter().for_each(|part| collect_variables(part, found)),
    }
}

/// What remains of the constant must have been there before: a new one is wrong, and not left out.
fn adds_no_constant(left: &Tree, part: &Tree, outer: &Kind, wrt: &[&Tree]) -> bool {
    let part = part.in_braces().unwrap_or(part);
    if part.kind == *outer || part.kind == Kind::Fraction && *outer == Kind::Product && mentions_any(part, wrt) {
        return part.parts.iter().all(|part| adds_no_constant(left, part, outer, wrt));
    }
    mentions_any(part, wrt)
        || matches!(part.kind, Kind::Word(_) | Kind::Operator(_))
        || queries::any(left, &|old| old == part)
}
