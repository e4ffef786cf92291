//! The calculation behind a claimed closed form. The prover alone would reach it in one step.

use super::simplify::SIMPLIFY;
use super::{Answer, Request, Solution, SolveError, evaluate, optimum, read_givens, read_problem, sampling};
use crate::syntax::{self, Relation};
use crate::term::{Op, Term, TermArena};

/// A solution that starts at the left side of `claim` and ends at its right side, under `givens` alone. `None` unless
/// the left side is an optimum or a divergence, and the right side is a closed form, or `claim` is a distribution.
pub fn derive_claim<'a>(
    terms: &'a TermArena<'a>,
    claim: &str,
    givens: &[&str],
) -> Result<Option<Solution<'a>>, SolveError> {
    let tree = syntax::parse_statement(claim);
    let [link] = tree.links().collect::<Vec<_>>()[..] else { return Ok(None) };
    let Some(expression) = claim.get(link.left.span.range()) else { return Ok(None) };
    let context = read_givens(terms, &Request { expression: claim, unknowns: &[], givens })?;
    match link.relation {
        Relation::Follows => return sampling::derive_distribution(context, claim, expression),
        Relation::Equal => {}
        _ => return Ok(None),
    }
    let (mut worksheet, left) = read_problem(context, expression)?;
    let right = match worksheet.context.read_problem(claim)?.claim.view() {
        (Op::Eq, &[same, right]) if same == left && evaluate::find_unevaluated(&worksheet, right).is_none() => right,
        _ => return Ok(None),
    };
    let unconditional = worksheet.clone();
    worksheet.begin_chain("The optimum", left);
    if matches!(left.op(), Op::ArgMax | Op::ArgMin) {
        optimum::find_optimizer(&mut worksheet)?;
    } else if left.has(Op::Integral) && left.find_all(Op::Log).iter().any(|logarithm| logarithm.has(Op::Density)) {
        evaluate::evaluate_expression(&mut worksheet, left)?;
    } else {
        return Ok(None);
    }
    worksheet.chain.steps.pop_if(|step| step.reason == SIMPLIFY);
    let is_complete = worksheet.chain.start.op() == left.op() && worksheet.push_line(right, SIMPLIFY);
    // The claim holds where its sides are defined, and needs no other condition.
    let is_implied = |&condition: &Term<'a>| {
        unconditional.run_calculation(right, |stepper| stepper.is_evident(condition)) == Some(true)
    };
    let is_unconditional = worksheet.get_conditions().iter().all(is_implied);
    (is_complete && is_unconditional).then(|| worksheet.finish_solution(Answer::Value(right))).transpose()
}
