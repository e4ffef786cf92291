//! The inverse of a function of one number, by finding a root.

use super::Eval;
use crate::refute::number::{EvalError, EvalResult, Interval, Real};
use crate::term::Term;
use std::cmp::Ordering;

/// Where the function is looked at, to see that it is monotone and to bracket the root.
const GRID: [f64; 9] = [-300.0, -12.0, -2.5, -0.6, 0.001, 0.5, 0.999, 6.0, 300.0];
const NOT_INVERTIBLE: EvalError = EvalError::Unsupported("the inverse of a function that turns back or jumps");

impl<'a> Eval<'a, '_> {
    fn call_function(&mut self, function: Term<'a>, x: Real) -> EvalResult<Real> {
        self.run_nested(|this| this.symbol(function, &[x.into()]))?.scalar()
    }

    /// An enclosure of the `x` with `function(x) = y`.
    pub(super) fn invert_function(&mut self, function: Term<'a>, y: &Real) -> EvalResult<Real> {
        let Real::Dual(dual) = y else {
            return self.run_numerical(|this| this.find_preimage(function, &y.to_interval_only()));
        };
        let x = self.invert_function(function, &dual.value)?;
        self.level += 1;
        let moved = self.call_function(function, Real::dual(self.level, x.clone(), Real::ONE));
        let rate = moved.map(|moved| moved.get_derivative(self.level));
        self.level -= 1;
        Ok(Real::dual(dual.level, x, dual.slope.divide(&rate?)?))
    }

    fn find_preimage(&mut self, function: Term<'a>, y: &Real) -> EvalResult<Real> {
        let mut gap = |x: f64| match self.call_function(function, x.into()).map(|value| &value - y) {
            Ok(gap) if gap.level() > 0 => Err(EvalError::Unsupported("the derivative of an inverse by a parameter")),
            gap => gap.map(|gap| gap.range()),
        };
        let mut seen = Vec::new();
        for x in GRID {
            match gap(x) {
                Err(EvalError::Undefined | EvalError::Unsure | EvalError::Unmet) => {}
                gap => seen.push((x, gap?)),
            }
        }
        let moves = |way: Ordering| seen.windows(2).any(|pair| (pair[1].1 - pair[0].1).sign() == Some(way));
        if moves(Ordering::Less) && moves(Ordering::Greater) {
            return Err(NOT_INVERTIBLE);
        }
        let crossing = seen.windows(2).find(|pair| (pair[0].1.midpoint() < 0.0) != (pair[1].1.midpoint() < 0.0));
        let pair = crossing.ok_or(EvalError::Unmet)?;
        let [mut old, mut new] = [pair[0], pair[1]].map(|(x, gap)| (x, gap.midpoint().clamp(-1e3, 1e3)));
        // False position, in its Illinois form.
        for _ in 0..50 {
            let x = new.0 - new.1 * (new.0 - old.0) / (new.1 - old.1);
            let next = gap(x)?;
            old = if (next.midpoint() < 0.0) == (new.1 < 0.0) { (old.0, old.1 / 2.0) } else { new };
            new = (x, next.midpoint().clamp(-1e3, 1e3));
            if next.magnitude() <= next.width() + 1e-13 {
                break;
            }
        }
        for reach in [1e-11, 1e-8, 1e-5] {
            let around = Interval::point(new.0).widen(reach * (1.0 + new.0.abs()));
            let (below, above) = (gap(around.low)?, gap(around.high)?);
            if (below * above).sign() == Some(Ordering::Less) {
                let is_continuous = (above - below).magnitude() < 1e-3 * (1.0 + y.size());
                return if is_continuous { Ok(Real::Rough(around)) } else { Err(NOT_INVERTIBLE) };
            }
        }
        Err(EvalError::Unsure)
    }
}
