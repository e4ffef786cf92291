//! A short cut for explicit integrands, which quadrature evaluates hundreds of times: intervals only, and no errors.

use super::Eval;
use crate::refute::number::{Interval, Real, Value};
use crate::term::{Op, Term};

fn to_interval(value: &Value) -> Option<Interval> {
    if let Value::Scalar(Real::Rough(range)) = value { Some(*range) } else { None }
}

impl<'a> Eval<'a, '_> {
    /// What [`Self::value`] would give, in as many steps. `None`, with nothing changed, if it takes more than that.
    pub(super) fn evaluate_fast(&mut self, term: Term<'a>) -> Option<Interval> {
        let before = (self.fuel, self.notes.branches);
        let value = self.plain_operand(term).filter(|_| self.fuel >= 0);
        if value.is_none() {
            (self.fuel, self.notes.branches) = before;
        }
        value
    }

    #[inline(always)]
    fn plain_operand(&mut self, term: Term<'a>) -> Option<Interval> {
        self.spend_fuel(1).ok()?;
        match term.op() {
            Op::Number => term.number().map(Interval::of),
            Op::Bound => to_interval(self.scope.iter().rev().nth(term.index())?),
            _ if term.loose_depth() == 0 => to_interval(self.closed.get(&term)?),
            _ => self.plain_operation(term),
        }
    }

    fn plain_operation(&mut self, term: Term<'a>) -> Option<Interval> {
        let (op @ (Op::Add | Op::Mul | Op::Pow | Op::Exp | Op::Log), &[first, ref rest @ ..]) = term.view() else {
            return None;
        };
        let first = self.plain_operand(first)?;
        match (op, rest) {
            (Op::Add, _) => rest.iter().try_fold(first, |sum, &part| Some(sum + self.plain_operand(part)?)),
            (Op::Mul, _) => rest.iter().try_fold(first, |product, &part| Some(product * self.plain_operand(part)?)),
            (Op::Pow, &[exponent]) if exponent.loose_depth() == 0 => {
                to_interval(&self.scalar_power(&Real::Rough(first), exponent).ok()?.into())
            }
            (Op::Pow, _) => None,
            _ => self.spend_fuel(2).and_then(|()| first.apply_function(op)).ok(),
        }
    }
}
