//! Integrals, series, limits and optima. Their errors are estimated, not bounded, and then made much wider.

mod descent;
mod gauss;
mod limits;
mod optimum;
mod quadrature;

use super::eval::{Eval, Extent, Region};
use super::number::{EvalResult, Real, Value};
use std::rc::Rc;

/// What is summed or integrated.
pub type Integrand<'f, 'a, 'p> = &'f mut dyn FnMut(&mut Eval<'a, 'p>, Value) -> EvalResult<Value>;

/// The largest difference between corresponding numbers, not counting their errors.
fn compute_distance(a: &Value, b: &Value) -> EvalResult<f64> {
    fn get_magnitude(real: &Real) -> f64 {
        match real {
            Real::Dual(dual) => get_magnitude(&dual.value).max(get_magnitude(&dual.slope)),
            _ if real.range().is_finite() => real.midpoint().abs(),
            _ => f64::INFINITY,
        }
    }
    Ok(a.subtract(b)?.entries().iter().map(get_magnitude).fold(0.0, f64::max))
}

/// The gradient and the Hessian of a function of `n` numbers, from its rise after unit moves along some axes.
fn compute_finite_differences(
    n: usize,
    mut rise: impl FnMut(&[(usize, f64)]) -> EvalResult<f64>,
) -> EvalResult<(Value, Value)> {
    let sides = (0..n).map(|i| Ok((rise(&[(i, 1.0)])?, rise(&[(i, -1.0)])?))).collect::<EvalResult<Vec<_>>>()?;
    let mut bend = vec![Real::ZERO; n * n];
    for i in 0..n {
        bend[i * n + i] = (sides[i].0 + sides[i].1).into();
        for j in 0..i {
            let mixed = rise(&[(i, 1.0), (j, 1.0)])? - sides[i].0 - sides[j].0;
            (bend[i * n + j], bend[j * n + i]) = (mixed.into(), mixed.into());
        }
    }
    let slope = Value::build(n, 1, |i, _| Ok((0.5 * (sides[i].0 - sides[i].1)).into()))?;
    Ok((slope, Value::from_entries(n, n, bend)))
}

/// The largest error of any number in the value.
fn get_max_error(value: &Value) -> f64 {
    let widths = value.entries().iter().map(|real| real.range().width());
    widths.fold(0.0, |most, width| if width.is_nan() { f64::INFINITY } else { width.max(most) })
}

impl<'a, 'p> Eval<'a, 'p> {
    /// Runs a numerical method. Near a jump a condition may be in doubt, but one point does not matter to it.
    pub fn run_numerical<T>(&mut self, method: impl FnOnce(&mut Self) -> T) -> T {
        self.notes.numerical = true;
        let branches = self.notes.branches;
        self.nesting += 1;
        let result = method(self);
        self.nesting -= 1;
        self.notes.branches = branches;
        result
    }

    /// The sum over a region, or the integral if it is a continuum.
    pub fn sum_over_region(&mut self, region: &Region<'a>, f: Integrand<'_, 'a, 'p>) -> EvalResult<Value> {
        if region.extent.is_finite() {
            let mut points = self.points_of(region)?.into_iter();
            let sum = points.try_fold(Value::from(0.0), |sum, point| sum.add(&f(self, point)?))?;
            return Ok(if region.point_measure == 1.0 { sum } else { sum.scale(&region.point_measure.into()) });
        }
        let filtered: Integrand = &mut |this, point| match this.passes_filters(&region.filters, &point)? {
            true => f(this, point),
            false => Ok(0.0.into()),
        };
        match &region.extent {
            &Extent::Integers(Some(low), _) => self.run_numerical(|this| this.sum_series(low, 1, filtered)),
            &Extent::Integers(None, high) => self.run_numerical(|this| match high {
                Some(high) => this.sum_series(high, -1, filtered),
                None => this.sum_series(0, 1, filtered)?.add(&this.sum_series(-1, -1, filtered)?),
            }),
            Extent::Line(from, to) => self.run_numerical(|this| this.integrate_line(from, to, filtered)),
            &Extent::Space(rows, columns) => self.run_numerical(|this| this.over_space(rows, columns, filtered)),
            &Extent::Simplex(count) => self.over_simplex(count, &[], filtered),
            Extent::Product(parts) => self.integrate_iterated(parts, &[], filtered),
            _ => Err(super::number::EvalError::Unsupported("a sum or integral over all families")),
        }
    }

    /// Against all entries but the last, of which those in `chosen` are set. `chosen` ends with what is left of 1.
    fn over_simplex(&mut self, count: usize, chosen: &[Real], f: Integrand<'_, 'a, 'p>) -> EvalResult<Value> {
        let (left, before) = chosen.split_last().unwrap_or((&Real::ONE, &[]));
        if before.len() + 1 == count {
            return f(self, Value::from_entries(count, 1, [before, std::slice::from_ref(left)].concat()));
        }
        let share: Integrand = &mut |this, share| {
            let share = share.scalar()?;
            let split = [left * &share, left * &(&Real::ONE - &share)];
            Ok(this.over_simplex(count, &[before, &split].concat(), f)?.scale(left))
        };
        self.run_numerical(|this| this.integrate_line(&Real::ZERO, &Real::ONE, share))
    }

    fn integrate_iterated(
        &mut self,
        parts: &[Region<'a>],
        outer: &[Value],
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Value> {
        match parts {
            [] => f(self, Value::Tuple(Rc::new(outer.to_vec()))),
            [first, rest @ ..] => self.sum_over_region(first, &mut |this, point| {
                this.integrate_iterated(rest, &[outer, &[point]].concat(), f)
            }),
        }
    }
}
