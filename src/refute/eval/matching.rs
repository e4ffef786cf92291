//! Finds the parameters for which a universal fact speaks of given arguments.

use super::{Eval, Extent};
use crate::refute::model::Clause;
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::{Op, Term};

/// Patterns that could not be undone, with the values that they must have.
type Deferred<'a> = Vec<(Term<'a>, Value)>;

impl<'a> Eval<'a, '_> {
    /// Runs `work` with the clause's parameters in scope, set so that `pattern` has the values `arguments`.
    /// `None` if no parameters that the clause allows do that.
    pub fn run_with_match<T>(
        &mut self,
        clause: &Clause<'a>,
        pattern: &[Term<'a>],
        arguments: &[Value],
        work: impl FnOnce(&mut Self) -> EvalResult<T>,
    ) -> EvalResult<Option<T>> {
        self.matching_loosely(clause, pattern, arguments, |this, known| match this.satisfies_guards(clause, known)? {
            true => work(this).map(Some),
            false => Ok(None),
        })
    }

    /// The same with no look at domains and guards. `work` gets the set of parameters that were settled.
    pub fn matching_loosely<T>(
        &mut self,
        clause: &Clause<'a>,
        pattern: &[Term<'a>],
        arguments: &[Value],
        work: impl FnOnce(&mut Self, u64) -> EvalResult<Option<T>>,
    ) -> EvalResult<Option<T>> {
        if pattern.len() != arguments.len() || clause.domains.len() >= 64 {
            return Ok(None);
        }
        let outside = self.scope.len();
        self.scope.resize(outside + clause.domains.len(), 1.0.into());
        let (mut known, mut deferred) = (0, Deferred::new());
        let result = (pattern.iter().zip(arguments))
            .try_for_each(|(&part, value)| self.invert_pattern(part, value, &mut known, &mut deferred))
            .and_then(|()| self.try_indices(clause, &deferred, &mut known))
            .and_then(|fits| if fits { work(self, known) } else { Ok(None) });
        self.scope.truncate(outside);
        result
    }

    fn set_parameter(&mut self, index: usize, value: Value) {
        if let Some(slot) = self.scope.iter_mut().rev().nth(index) {
            *slot = value;
        }
    }

    fn invert_pattern(
        &mut self,
        pattern: Term<'a>,
        value: &Value,
        known: &mut u64,
        deferred: &mut Deferred<'a>,
    ) -> EvalResult<()> {
        let mut open = pattern.args().iter().filter(|part| part.loose_depth() > 0);
        let lone = open.next().filter(|_| open.next().is_none());
        match (pattern.view(), value, lone) {
            ((Op::Bound, _), ..) if *known >> pattern.index() & 1 == 0 => {
                *known |= 1 << pattern.index();
                self.set_parameter(pattern.index(), value.clone());
            }
            ((op @ (Op::Add | Op::Mul), parts), _, Some(&inner)) if op == Op::Add || pattern.is_scalar() => {
                let mut rest = value.clone();
                for &part in parts.iter().filter(|part| part.loose_depth() == 0) {
                    rest = if op == Op::Add {
                        rest.subtract(&self.value(part)?)?
                    } else {
                        rest.scale(&self.evaluate_real(part)?.recip()?)
                    };
                }
                self.invert_pattern(inner, &rest, known, deferred)?;
            }
            ((Op::Pow, &[base, power]), Value::Scalar(real), _)
                if power.number().is_some() && base.loose_depth() > 0 =>
            {
                let root = real.pow(&self.evaluate_real(power)?.recip()?)?;
                self.invert_pattern(base, &root.into(), known, deferred)?;
            }
            ((Op::Inverse, &[inner]), ..) if inner.loose_depth() > 0 => {
                self.invert_pattern(inner, &value.inverse()?, known, deferred)?
            }
            ((Op::Tuple, parts), Value::Tuple(values), _) if parts.len() == values.len() => {
                parts
                    .iter()
                    .zip(values.iter())
                    .try_for_each(|(&part, value)| self.invert_pattern(part, value, known, deferred))?;
            }
            _ => deferred.push((pattern, value.clone())),
        }
        Ok(())
    }

    /// The domain of a parameter is written in the scope of those before it.
    fn before_parameter<T>(&mut self, index: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.scope.split_off(self.scope.len().saturating_sub(index + 1));
        let result = work(self);
        self.scope.extend(inner);
        result
    }

    /// Tries each index in use for the parameters that are still open, as for `i` in `f(x_i)`.
    fn try_indices(&mut self, clause: &Clause<'a>, deferred: &Deferred<'a>, known: &mut u64) -> EvalResult<bool> {
        let is_open =
            |&index: &usize| *known >> index & 1 == 0 && deferred.iter().any(|part| part.0.mentions_bound(index));
        let Some(index) = (0..clause.domains.len()).rev().find(is_open) else {
            for (pattern, value) in deferred {
                let expected = self.value(*pattern)?;
                if !self.are_same_arguments(&expected, value)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        };
        let domain = clause.domains[clause.domains.len() - 1 - index];
        let region = self.before_parameter(index, |this| this.evaluate_region(domain))?;
        let candidates = match region.extent {
            Extent::Points(points) => points,
            Extent::Integers(low, high) => self.indices_in_use(low, high),
            Extent::Line(..) if deferred.iter().any(|part| part.0.has(Op::Apply)) => self.indices_in_use(None, None),
            _ => return Err(EvalError::Unsupported("a definition whose arguments are formulas")),
        };
        let (before, mut found) = (*known, None);
        for candidate in candidates {
            *known = before | 1 << index;
            self.set_parameter(index, candidate);
            if !self.try_indices(clause, deferred, known)? {
                continue;
            }
            if !clause.atom.mentions_bound(index) {
                return Ok(true);
            }
            // `f(x_i) = y_i` may give two values where `x_1 = x_2`.
            if found.replace((*known, self.scope.clone())).is_some() {
                return Err(EvalError::Unmet);
            }
        }
        let Some(parameters) = found else { return Ok(false) };
        (*known, self.scope) = parameters;
        Ok(true)
    }

    /// The integers within these bounds at which some family has been read, or else the first few.
    pub fn indices_in_use(&self, low: Option<i64>, high: Option<i64>) -> Vec<Value> {
        let (first, last) = self.notes.indices.map_or((1, 2), |(first, last)| (first.min(1), last.max(2)));
        let first = low.map_or(first, |low| low.max(first.min(0))).min(high.unwrap_or(i64::MAX));
        let last = high.unwrap_or(last.max(first + 1)).min(first.saturating_add(300));
        (low.map_or(first, |low| low.max(first))..=last).map(|index| Real::from(index as f64).into()).collect()
    }

    /// Whether the parameters in scope lie in their domains and meet the guards.
    fn satisfies_guards(&mut self, clause: &Clause<'a>, known: u64) -> EvalResult<bool> {
        for (index, &domain) in clause.domains.iter().rev().enumerate() {
            let restricts = !matches!(domain.op(), Op::Reals | Op::Space | Op::Integers | Op::Support | Op::Symbol);
            if restricts && known >> index & 1 == 1 {
                let value = self.scope[self.scope.len() - 1 - index].clone();
                if !self.before_parameter(index, |this| this.contains(domain, &value))?.holds {
                    return Ok(false);
                }
            }
        }
        clause.guards.iter().try_fold(true, |all, &guard| Ok(all && self.decide_proposition(guard)?))
    }
}
