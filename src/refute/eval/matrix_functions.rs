//! Functions of a square matrix as power series: the second interpretation of `e^A`, beside the entrywise one.

use super::Eval;
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::{Op, Term};

/// The entrywise functions whose notation also denotes a matrix function.
const AMBIGUOUS_FUNCTIONS: [Op; 6] = [Op::Exp, Op::Log, Op::Sin, Op::Cos, Op::Sinh, Op::Cosh];
/// At a norm of at most 1/2, the remainder after this many terms is below `TAYLOR_REMAINDER`.
const TAYLOR_TERM_COUNT: u32 = 14;
const TAYLOR_REMAINDER: f64 = 1e-14;
const MAX_SQUARING_COUNT: f64 = 12.0;

pub fn is_matrix_function(op: Op, argument: Term<'_>) -> bool {
    !argument.is_scalar() && argument.shape().is_square() && AMBIGUOUS_FUNCTIONS.contains(&op)
}

pub fn contains_matrix_function(term: Term<'_>) -> bool {
    let mut calls = AMBIGUOUS_FUNCTIONS.into_iter().flat_map(|op| term.find_all(op));
    calls.any(|call| is_matrix_function(call.op(), call.body()))
}

impl Eval<'_, '_> {
    /// The exponential is computed by scaling and squaring. The other functions are not evaluated.
    pub(super) fn evaluate_matrix_function(&mut self, op: Op, matrix: &Value) -> EvalResult<Value> {
        if op != Op::Exp {
            return Err(EvalError::Unsupported("a logarithm or trigonometric function of a matrix"));
        }
        let order = matrix.get_square_size()?;
        let squaring_count = libm::log2(2.0 * order as f64 * matrix.size()).ceil().max(0.0);
        if squaring_count > MAX_SQUARING_COUNT {
            return Err(EvalError::Unsure);
        }
        self.notes.numerical = true;
        let (scaled, identity) = (matrix.scale(&libm::exp2(-squaring_count).into()), Value::identity(order)?);
        let series = (1..=TAYLOR_TERM_COUNT).rev().try_fold(identity.clone(), |tail, degree| {
            identity.add(&self.multiply_values(&scaled, &tail)?.scale(&Real::from(f64::from(degree)).recip()?))
        })?;
        let enclosure = series.map(|entry| entry.widen(TAYLOR_REMAINDER));
        (0..squaring_count as u32).try_fold(enclosure, |power, _| self.multiply_values(&power, &power))
    }
}
