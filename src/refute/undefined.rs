//! Tells a claim that is defined nowhere from one whose domain the search has missed.

use super::eval::Mode;
use super::number::EvalError;
use super::trial::Trial;
use crate::term::{Op, Term};

/// A polynomial that is exactly zero at this many random points is zero.
const REQUIRED_ZERO_COUNT: usize = 12;

fn is_rational(term: Term<'_>) -> bool {
    match term.view() {
        (Op::Pow, &[base, power]) => power.integer().is_some() && is_rational(base),
        (Op::Number | Op::Symbol | Op::Add | Op::Mul, _) => term.visit_args().iter().all(|&part| is_rational(part)),
        _ => false,
    }
}

/// Whether `part` is evaluated whatever the values are.
fn is_unavoidable<'a>(whole: Term<'a>, part: Term<'a>) -> bool {
    let operands = if whole.op() == Op::If { &whole.args()[..1] } else { whole.visit_args() };
    whole == part
        || whole.op() != Op::Lambda
            && operands.iter().any(|&operand| operand.may_contain(part) && is_unavoidable(operand, part))
}

/// `blamed` holds the operation at fault at each point that met the facts.
pub fn is_certain<'a>(trial: &mut Trial<'a, '_>, blamed: &[Option<Term<'a>>]) -> bool {
    let Some(&Some(failing_item)) = blamed.first() else { return false };
    if trial.eval.plan.left_out.is_some() || !is_unavoidable(trial.claim, failing_item) {
        return false;
    }
    let plan = trial.eval.plan;
    // Integers are drawn from so few values that all points may share a root.
    let has_integers = trial.eval.assignment.cells.iter().any(|cell| cell.allowed.is_size || cell.allowed.is_integer);
    let divides_by_zero = !has_integers
        && is_rational(failing_item)
        && plan.iter_definitions().all(is_rational)
        && trial.equations.is_empty();
    if divides_by_zero && blamed.len() >= REQUIRED_ZERO_COUNT && blamed.iter().all(|&blame| blame == Some(failing_item))
    {
        return true;
    }
    // Sizes and indices can't be widened, and no longer being integers they make this unsure.
    let is_sampled =
        [Op::Apply, Op::Prob, Op::Expect, Op::Covariance, Op::Local].into_iter().any(|op| failing_item.has(op));
    trial.eval.restart_evaluation(Mode::Everywhere);
    trial.reset_fuel();
    let is_undefined = !is_sampled
        && !failing_item.is_random()
        && trial.eval.value(failing_item).is_err_and(|error| error == EvalError::Undefined);
    is_undefined && !trial.eval.notes.numerical && !trial.eval.notes.uncertainty
}
