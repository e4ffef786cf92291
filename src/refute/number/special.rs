//! Bounds on the elementary and special functions over an interval.

use super::{EvalError, EvalResult, Interval};
use crate::term::Op;
use std::f64::consts::PI;

/// Several times the worst relative error of `libm`'s elementary functions.
const ELEMENTARY: f64 = 8.0 * f64::EPSILON;
/// The same for its gamma function, and for the series below.
const SPECIAL: f64 = 2e-13;
/// Where the gamma function is least among positive numbers, and a bound just under its value there.
const GAMMA_MINIMUM: (f64, f64) = (1.461_632_144_968_362, 0.885_603_194_41);
const BERNOULLI: [f64; 7] = [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];
/// How far below zero the recurrences of gamma and its derivatives are followed.
const MIN_ARGUMENT: f64 = -200.0;

impl Interval {
    pub const PI: Interval = Interval { low: PI, high: PI.next_up() };

    fn apply_monotone(self, f: impl Fn(f64) -> f64, error: f64) -> Interval {
        let first = f(self.low);
        Interval::from_rounded(first, if self.is_point() { first } else { f(self.high) }, error)
    }

    /// A function whose slope is at most 1.
    fn apply_lipschitz(self, f: fn(f64) -> f64) -> Interval {
        match self.is_finite() {
            true => Interval::point(self.low).apply_monotone(f, ELEMENTARY).widen(2.0 * self.width()).clamp(-1.0, 1.0),
            false => Interval { low: -1.0, high: 1.0 },
        }
    }

    /// The `n`-th root of an interval with no negative part.
    pub fn root(self, n: i64) -> Interval {
        let root = |x: f64| if n == 2 { x.sqrt() } else { libm::pow(x, 1.0 / n as f64) };
        let guess = Interval::point((root(self.low) * 1024.0).round() / 1024.0);
        if self.is_point() && n <= 8 && (1..n).fold(guess, |power, _| power * guess) == self {
            return guess;
        }
        self.apply_monotone(root, if n == 2 { f64::EPSILON } else { SPECIAL }).clamp(0.0, f64::INFINITY)
    }

    /// One of the functions that are taken entry by entry and have no formula in the others.
    pub fn apply_function(self, op: Op) -> EvalResult<Interval> {
        let within = |outside: bool, inside: bool| match (outside, inside) {
            (true, _) => Err(EvalError::Undefined),
            (_, true) => Ok(()),
            _ => Err(EvalError::Unsure),
        };
        let (zero, one) = (Interval::point(0.0), Interval::point(1.0));
        Ok(match op {
            Op::Exp | Op::Cos | Op::Cosh if self == zero => one,
            Op::Sin | Op::Arcsin | Op::Arctan | Op::Sinh | Op::Tanh | Op::Erf if self == zero => zero,
            Op::Log | Op::Arccos if self == one => zero,
            Op::Exp => self.apply_monotone(libm::exp, ELEMENTARY).clamp(0.0, f64::INFINITY),
            Op::Log => {
                within(self.high <= 0.0, self.low > 0.0)?;
                self.apply_monotone(libm::log, ELEMENTARY)
            }
            Op::Sin => self.apply_lipschitz(libm::sin),
            Op::Cos => self.apply_lipschitz(libm::cos),
            Op::Arcsin | Op::Arccos => {
                within(self.abs().low > 1.0, self.magnitude() <= 1.0)?;
                self.apply_monotone(if op == Op::Arcsin { libm::asin } else { libm::acos }, ELEMENTARY)
            }
            Op::Arctan => self.apply_monotone(libm::atan, ELEMENTARY),
            Op::Sinh => self.apply_monotone(libm::sinh, ELEMENTARY),
            Op::Cosh => self.abs().apply_monotone(libm::cosh, ELEMENTARY),
            Op::Tanh => self.apply_monotone(libm::tanh, ELEMENTARY).clamp(-1.0, 1.0),
            Op::Erf => self.apply_monotone(libm::erf, ELEMENTARY).clamp(-1.0, 1.0),
            Op::Gamma => self.gamma()?,
            _ => return Err(EvalError::Unsupported("this function")),
        })
    }

    fn gamma(self) -> EvalResult<Interval> {
        let (mut x, mut divisor) = (self, Interval::point(1.0));
        if x.is_point() && x.low.fract() == 0.0 && x.low <= 20.0 {
            let factorial = (1..x.low.max(1.0) as i64).product::<i64>() as f64;
            return if x.low > 0.0 { Ok(Interval::point(factorial)) } else { Err(EvalError::Undefined) };
        }
        if x.low < MIN_ARGUMENT {
            return Err(EvalError::Unsure);
        }
        while x.low <= 0.0 {
            (x, divisor) = (x + Interval::point(1.0), divisor * x);
        }
        let mut value = x.apply_monotone(libm::tgamma, SPECIAL);
        if x.widen(1e-9).contains(GAMMA_MINIMUM.0) {
            value.low = GAMMA_MINIMUM.1;
        }
        Ok(value * divisor.recip()?)
    }

    /// The `order`-th derivative of the digamma function: by recurrence up to 20, then its asymptotic series.
    pub fn polygamma(self, order: i32) -> EvalResult<Interval> {
        if self.low < MIN_ARGUMENT || order > 6 {
            return Err(EvalError::Unsure);
        }
        let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
        let sign = if order % 2 == 1 { 1.0 } else { -1.0 };
        let (mut x, mut shifts) = (self, Interval::point(0.0));
        while x.low < 20.0 {
            let inverse = x.recip()?;
            shifts = shifts + (0..order).fold(inverse, |power, _| power * inverse);
            x = x + Interval::point(1.0);
        }
        let series = |x: f64| {
            let over = |k: i32| libm::pow(x, -f64::from(k));
            let lead = if order == 0 { -libm::log(x) } else { factorial(order - 1) * over(order) };
            let terms = (1..).zip(BERNOULLI);
            let rest = terms.map(|(k, b)| b * factorial(2 * k + order - 1) / factorial(2 * k) * over(2 * k + order));
            sign * (lead + 0.5 * factorial(order) * over(order + 1) + rest.sum::<f64>())
        };
        Ok(x.apply_monotone(series, SPECIAL) + shifts * Interval::point(sign * factorial(order)))
    }
}
