//! Limits and infinite sums, by extrapolation.

use super::{Integrand, compute_distance, get_max_error};
use crate::refute::eval::Eval;
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::Term;

const MAX_SERIES_LENGTH: i64 = 1024;
/// How many powers of the step are removed.
const ORDER: usize = 5;

/// Richardson's table for a sequence whose step halves each time.
#[derive(Default)]
struct Extrapolation {
    row: Vec<Value>,
    /// The best estimate so far, and its error.
    best: Option<(Value, f64)>,
}

impl Extrapolation {
    fn push(&mut self, next: Value) -> EvalResult<()> {
        let mut row = vec![next];
        for (k, earlier) in self.row.iter().take(ORDER).enumerate() {
            let correction = row[k].subtract(earlier)?.scale(&Real::from(f64::from((2 << k) - 1)).recip()?);
            row.push(row[k].add(&correction)?);
        }
        if let (Some(new), Some(old), true) = (row.last(), self.row.last(), self.row.len() > 3) {
            let error = 30.0 * compute_distance(new, old)? + get_max_error(new);
            // An early plateau is overruled by what comes after it.
            let stands = |(best, least): &(Value, f64)| {
                *least <= error && compute_distance(best, new).is_ok_and(|gap| gap <= least + error)
            };
            if !self.best.as_ref().is_some_and(stands) {
                self.best = Some((new.clone(), error));
            }
        }
        self.row = row;
        Ok(())
    }

    fn get_result(self) -> Option<Value> {
        let (best, error) = self.best.filter(|(best, error)| *error <= 1e-4 * best.size().max(0.1))?;
        Some(best.map(|real| real.widen(error + 1e-9 * (1.0 + real.size()))))
    }
}

/// Added to the powers of 2 on which a limit is sampled, where `(-1)^n` and `cos(2π / x)` are constant.
const OFF_GRID_OFFSETS: [f64; 3] = [1.0, 2.0, 0.371];

/// A number to one side of `point`, after so many halvings of the distance.
fn approach_point(point: &Real, side: f64, halvings: i32) -> Value {
    approach_off_grid(point, side, halvings, 0.0)
}

fn approach_off_grid(point: &Real, side: f64, halvings: i32, offset: f64) -> Value {
    let scale = libm::exp2(f64::from(halvings)) + offset;
    if point.midpoint().is_infinite() { (-side * scale).into() } else { (point + &(side / scale).into()).into() }
}

impl<'a, 'p> Eval<'a, 'p> {
    /// The sum from `start` on, in steps of `direction`.
    pub(super) fn sum_series(&mut self, start: i64, direction: i64, f: Integrand<'_, 'a, 'p>) -> EvalResult<Value> {
        let (mut sum, mut table) = (Value::from(0.0), Extrapolation::default());
        // The sizes of all terms, and of those in the last run of eight and the run before it.
        let (mut all, mut run, mut earlier_run) = (0.0, 0.0, f64::INFINITY);
        let mut run_at_half = f64::INFINITY;
        for count in 1..=MAX_SERIES_LENGTH {
            // Steps that run out this late may have been spent on a series that has no sum.
            let blame = |fault| if count > 128 && fault == EvalError::Budget { EvalError::Unsure } else { fault };
            let term = f(self, ((start + (count - 1) * direction) as f64).into()).map_err(blame)?;
            (sum, run) = (sum.add(&term)?, run + term.size());
            if !run.is_finite() {
                return Err(EvalError::Unsure);
            }
            if count % 8 != 0 {
                continue;
            }
            all += run;
            let faded = run <= 1e-11 * all && run <= 0.6 * earlier_run && count >= if run == 0.0 { 64 } else { 24 };
            if faded {
                // A condition that has given only zeros so far may yet be met.
                self.notes.uncertainty |= all == 0.0;
                return Ok(sum.map(|real| real.widen(100.0 * run)));
            }
            if count.count_ones() == 1 {
                table.push(sum.clone())?;
                // Extrapolation would also give a value to `1 - 1 + 1 - ...`.
                let is_fading = run <= 0.75 * run_at_half;
                let is_sharp = table.best.as_ref().is_some_and(|(best, error)| *error <= 1e-6 * best.size());
                if is_fading && (is_sharp || count == MAX_SERIES_LENGTH) {
                    return table.get_result().ok_or(EvalError::Unsure);
                }
                if count >= 128 && run >= run_at_half && run > 0.0 {
                    break;
                }
                run_at_half = run;
            }
            (earlier_run, run) = (run, 0.0);
        }
        Err(EvalError::Unsure)
    }

    pub fn evaluate_limit(&mut self, f: Term<'a>, point: Term<'a>) -> EvalResult<Value> {
        let point = self.evaluate_real(point)?.to_interval_only();
        let mut found: Option<Value> = None;
        for side in [1.0, -1.0] {
            if point.midpoint() * side == f64::INFINITY {
                continue;
            }
            match (self.run_numerical(|this| this.one_sided(f, &point, side))?, &found) {
                (Some(value), Some(other)) if !self.evaluate_equality(&value, other)?.holds => {
                    return Err(EvalError::Undefined);
                }
                (value, _) => found = found.or(value),
            }
        }
        found.ok_or(EvalError::Undefined)
    }

    /// `None` if the body is not defined on that side.
    fn one_sided(&mut self, f: Term<'a>, point: &Real, side: f64) -> EvalResult<Option<Value>> {
        let mut halvings = 0;
        let Some(limit) = self.extrapolate_on_grid(f, point, side, &mut halvings)? else { return Ok(None) };
        let Some(late_error) = self.measure_off_grid_error(f, point, side, halvings, &limit) else {
            return Ok(Some(limit));
        };
        let is_finite = limit.size().is_finite();
        let is_converged = is_finite && late_error <= 1e-7 * limit.size().max(0.1) + get_max_error(&limit);
        let is_decreasing = |early_error: f64| late_error < early_error * if is_finite { 0.75 } else { 1.0 };
        if is_converged || self.measure_off_grid_error(f, point, side, halvings / 2, &limit).is_none_or(is_decreasing) {
            Ok(Some(limit))
        } else {
            Err(EvalError::Unsure)
        }
    }

    /// The largest distance from `limit` at a few points between those of the grid, or `None` if the body has no value
    /// at any. For an infinite `limit` it is the value in the opposite direction, which must decrease too.
    fn measure_off_grid_error(
        &mut self,
        f: Term<'a>,
        point: &Real,
        side: f64,
        halvings: i32,
        limit: &Value,
    ) -> Option<f64> {
        let errors = OFF_GRID_OFFSETS.into_iter().filter_map(|offset| {
            let x = approach_off_grid(point, side, halvings, offset);
            self.contains(f.domain(), &x).ok().filter(|inside| inside.holds)?;
            match (limit, self.evaluate_at(f, x).ok()?) {
                (Value::Scalar(end), Value::Scalar(value)) if end.midpoint().is_infinite() => {
                    Some(-value.midpoint() * end.midpoint().signum()).filter(|error| error.is_finite())
                }
                (_, value) => {
                    Some(compute_distance(&value, limit).ok()? - get_max_error(&value)).filter(|error| !error.is_nan())
                }
            }
        });
        errors.reduce(f64::max)
    }

    /// The limit along powers of 2. `last_halvings` is set to the last exponent that entered the extrapolation.
    fn extrapolate_on_grid(
        &mut self,
        f: Term<'a>,
        point: &Real,
        side: f64,
        last_halvings: &mut i32,
    ) -> EvalResult<Option<Value>> {
        let (mut table, mut values) = (Extrapolation::default(), Vec::new());
        // After many halvings come a few leaps, for what converges slowly.
        for k in (2..26).chain([34, 44, 80, 160, 320]) {
            let x = approach_point(point, side, k);
            let value = match self.contains(f.domain(), &x) {
                Ok(inside) if inside.holds => self.evaluate_at(f, x),
                Ok(_) => Err(EvalError::Undefined),
                Err(error) => Err(error),
            };
            match value {
                Ok(value) if get_max_error(&value) <= 1e-5 * value.size().max(0.1) && value.size().is_finite() => {
                    if k < 26 {
                        table.push(value.clone())?;
                        *last_halvings = k;
                    }
                    values.push(value);
                }
                Err(EvalError::Undefined) if k < 20 => (table, values) = Default::default(),
                Err(EvalError::Undefined) if values.is_empty() => return Ok(None),
                Ok(_) | Err(EvalError::Undefined | EvalError::Unsure | EvalError::Budget) if self.fuel > 0 => break,
                other => return other.map(Some),
            }
        }
        let [.., first, second, last] = &values[..] else { return Err(EvalError::Unsure) };
        let (earlier, later) = (compute_distance(first, second)?, compute_distance(second, last)?);
        if let Some(value) = table.get_result() {
            let approaches =
                compute_distance(&value, last)? <= 3.0 * later + get_max_error(&value) + get_max_error(last);
            return if approaches { Ok(Some(value)) } else { Err(EvalError::Unsure) };
        }
        if later <= 1e-7 * last.size().max(1.0) && later <= 0.1 * earlier {
            return Ok(Some(last.map(|real| real.widen(30.0 * later + 1e-9))));
        }
        let trend = values.windows(2).rev().take(6).map(|pair| Ok(pair[1].subtract(&pair[0])?.scalar()?.midpoint()));
        let trend = trend.collect::<EvalResult<Vec<f64>>>().or(Err(EvalError::Unsure))?;
        let escapes = trend.windows(2).all(|pair| pair[0] / pair[1] >= 0.99) && last.size() > 20.0;
        if !escapes {
            return Err(EvalError::Unsure);
        }
        // What overflowed early may still turn round, as `n¹⁰⁰ / 1.01ⁿ` does.
        if values.len() < 20 {
            let far = self.evaluate_at(f, approach_point(point, side, 34)).and_then(Value::scalar);
            self.notes.uncertainty |= !far.is_ok_and(|far| far.range().abs().low > 20.0);
        }
        Ok(Some((trend[0] * f64::INFINITY).into()))
    }
}
