//! Powers and named functions of a [`Real`], with their derivatives.

use super::{EvalError, EvalResult, Interval, Real};
use crate::term::Op;
use num_bigint::BigInt;
use num_rational::BigRational;
use std::cmp::Ordering;

/// The longest product that stands in for a factorial or a binomial coefficient.
const MAX_PRODUCT_LENGTH: i64 = 3000;
/// Roots of a higher degree go by way of logarithms.
const MAX_ROOT_DEGREE: i64 = 16;

/// The product of `low..high`, by halves, so that few of the multiplications are long.
fn product_between(low: i64, high: i64) -> BigInt {
    let middle = low.midpoint(high);
    match high - low {
        ..=5 => (low..high).product::<i64>().into(),
        _ => product_between(low, middle) * product_between(middle, high),
    }
}

impl Real {
    fn is_precise(&self) -> bool {
        match self {
            Real::Dual(dual) => dual.value.is_precise(),
            _ => matches!(self, Real::Ball(_)),
        }
    }

    /// A constant that is as precise as this number.
    fn make_constant(&self, x: f64) -> Real {
        if self.is_precise() { Real::from(x).to_precise() } else { x.into() }
    }

    #[inline]
    pub fn powi(&self, n: i64) -> EvalResult<Real> {
        Ok(match (self, n) {
            (_, 0) => Real::ONE,
            (_, 1) => self.clone(),
            (_, -1) => self.recip()?,
            (_, ..0) => self.recip()?.powi(n.saturating_neg())?,
            (Real::Rough(range), 2) => Real::Rough(range.square()),
            (_, 2) => self * self,
            _ if n % 2 == 0 => self.powi(n / 2)?.powi(2)?,
            _ => self * &self.powi(n - 1)?,
        })
    }

    /// The power `numerator / denominator`, which is in lowest terms.
    #[inline]
    pub fn pow_fraction(&self, numerator: i64, denominator: i64) -> EvalResult<Real> {
        if denominator == 1 {
            return self.powi(numerator);
        }
        match self.sign() {
            Some(Ordering::Less) if denominator % 2 == 0 => Err(EvalError::Undefined),
            Some(Ordering::Less) => {
                let power = (-self).pow_fraction(numerator, denominator)?;
                Ok(if numerator % 2 == 0 { power } else { -&power })
            }
            _ if denominator <= MAX_ROOT_DEGREE => self.root(denominator)?.powi(numerator),
            _ => self.pow(&self.make_constant(numerator as f64).divide(&Real::from(denominator as f64))?),
        }
    }

    fn root(&self, n: i64) -> EvalResult<Real> {
        match self {
            _ if self.is_zero() => Ok(Real::ZERO),
            Real::Dual(dual) => {
                let root = dual.value.root(n)?;
                let rate = root.divide(&(&dual.value * &Real::from(n as f64))).or(Err(EvalError::Unsure))?;
                Ok(Real::dual(dual.level, root, &rate * &dual.slope))
            }
            Real::Ball(precise) if precise.sign().is_some() => Ok(precise.root(n)?.into()),
            Real::Rough(range) if range.low >= 0.0 => Ok(Real::Rough(range.root(n))),
            _ => Err(EvalError::Unsure),
        }
    }

    pub fn pow(&self, exponent: &Real) -> EvalResult<Real> {
        let range = exponent.range();
        if exponent.level() == 0 {
            let fraction = match exponent {
                Real::Ball(precise) => precise.fraction(),
                _ => [1, 2, 4].into_iter().find_map(|d| Some(((exponent * &Real::from(d as f64)).integer()?, d))),
            };
            if let Some((numerator, denominator)) = fraction.filter(|&(_, d)| d <= MAX_ROOT_DEGREE) {
                return self.pow_fraction(numerator, denominator);
            }
        }
        match (self.sign(), exponent.sign()) {
            (Some(Ordering::Greater), _) => (exponent * &self.apply_function(Op::Log)?).apply_function(Op::Exp),
            (Some(Ordering::Less), _) if range.is_point() && range.low.fract() != 0.0 && exponent.level() == 0 => {
                Err(EvalError::Undefined)
            }
            (Some(Ordering::Equal), Some(Ordering::Less)) => Err(EvalError::Undefined),
            (Some(Ordering::Equal), Some(Ordering::Greater)) if self.level() == 0 => Ok(Real::ZERO),
            // The base has underflowed.
            (None, Some(Ordering::Greater)) if self.level() + exponent.level() == 0 && self.range().low == 0.0 => {
                let top = Real::from(self.range().high).pow(exponent)?;
                Ok(Real::Rough(Interval { low: 0.0, high: top.range().high }))
            }
            _ => Err(EvalError::Unsure),
        }
    }

    pub fn abs(&self) -> EvalResult<Real> {
        match self.sign() {
            Some(Ordering::Less) => Ok(-self),
            Some(Ordering::Greater) => Ok(self.clone()),
            _ if self.level() > 0 => Err(EvalError::Unsure),
            _ => Ok(Real::Rough(self.range().abs())),
        }
    }

    fn floor(&self) -> EvalResult<Real> {
        let floor = Real::from(self.range().high.floor());
        match self.compare(&floor) {
            Some(Ordering::Greater) => Ok(floor),
            Some(Ordering::Equal) if self.level() == 0 => Ok(floor),
            Some(Ordering::Less) if self.range().width() < 0.5 => Ok(&floor - &Real::ONE),
            _ => Err(EvalError::Unsure),
        }
    }

    /// Any function that is taken entry by entry.
    pub fn apply_function(&self, op: Op) -> EvalResult<Real> {
        let exp = |x: &Real| x.apply_function(Op::Exp);
        let half = Real::from(0.5);
        match (op, self) {
            (Op::Abs, _) => self.abs(),
            (Op::Sign, _) => {
                let sign = self.sign().filter(|sign| sign.is_ne() || self.level() == 0);
                Ok(Real::from(f64::from(sign.ok_or(EvalError::Unsure)? as i8)))
            }
            (Op::Floor, _) => self.floor(),
            (Op::Ceil, _) => Ok(-&(-self).floor()?),
            (Op::Sigmoid, _) => (&self.make_constant(1.0) + &exp(&-self)?).recip(),
            (Op::Tan, _) => self.apply_function(Op::Sin)?.divide(&self.apply_function(Op::Cos)?),
            (Op::Factorial, _) => (self + &Real::ONE).apply_function(Op::Gamma),
            (Op::Digamma, _) => self.polygamma(0),
            (Op::Trigamma, _) => self.polygamma(1),
            (_, Real::Rough(range)) => Ok(Real::Rough(range.apply_function(op)?)),
            (_, Real::Dual(dual)) => {
                let value = dual.value.apply_function(op)?;
                let rate = dual.value.compute_derivative(op, &value).or(Err(EvalError::Unsure))?;
                Ok(Real::dual(dual.level, value, &rate * &dual.slope))
            }
            (Op::Sinh, _) => Ok(&(&exp(self)? - &exp(&-self)?) * &half),
            (Op::Cosh, _) => Ok(&(&exp(self)? + &exp(&-self)?) * &half),
            (Op::Tanh, _) => self.apply_function(Op::Sinh)?.divide(&self.apply_function(Op::Cosh)?),
            (Op::Gamma, _) if let Some(n @ 1..MAX_PRODUCT_LENGTH) = self.integer() => {
                Ok(Real::from_exact(BigRational::from(product_between(1, n)).into()))
            }
            (_, Real::Ball(precise)) => match precise.apply_function(op) {
                Some(value) => Ok(value.into()),
                None => Ok(Real::Rough(self.range().apply_function(op)?).to_precise()),
            },
        }
    }

    /// The derivative of a function here, where its value is `value`.
    fn compute_derivative(&self, op: Op, value: &Real) -> EvalResult<Real> {
        let one_less_square = |x: &Real| &Real::ONE - &(x * x);
        Ok(match op {
            Op::Exp => value.clone(),
            Op::Log => self.recip()?,
            Op::Sin => self.apply_function(Op::Cos)?,
            Op::Cos => -&self.apply_function(Op::Sin)?,
            Op::Arcsin => one_less_square(self).pow_fraction(-1, 2)?,
            Op::Arccos => -&one_less_square(self).pow_fraction(-1, 2)?,
            Op::Arctan => (&Real::ONE + &(self * self)).recip()?,
            Op::Sinh => self.apply_function(Op::Cosh)?,
            Op::Cosh => self.apply_function(Op::Sinh)?,
            Op::Tanh => one_less_square(value),
            Op::Erf => {
                let scale = &Real::from(2.0) * &Real::pi(self.is_precise()).pow_fraction(-1, 2)?;
                &scale * &(-&(self * self)).apply_function(Op::Exp)?
            }
            Op::Gamma => value * &self.polygamma(0)?,
            _ => return Err(EvalError::Unsure),
        })
    }

    fn polygamma(&self, order: i32) -> EvalResult<Real> {
        Ok(match self {
            Real::Dual(dual) => {
                Real::dual(dual.level, dual.value.polygamma(order)?, &dual.value.polygamma(order + 1)? * &dual.slope)
            }
            _ => Real::Rough(self.range().polygamma(order)?),
        })
    }

    pub fn binomial(&self, k: &Real) -> EvalResult<Real> {
        match k.integer().filter(|_| k.level() == 0) {
            Some(..0) => Ok(Real::ZERO),
            Some(k @ 0..MAX_PRODUCT_LENGTH) => (0..k).try_fold(self.make_constant(1.0), |product, done| {
                (&product * &(self - &Real::from(done as f64))).divide(&Real::from(done as f64 + 1.0))
            }),
            Some(_) => Err(EvalError::Unsure),
            None => {
                let factorial = |x: &Real| x.apply_function(Op::Factorial);
                factorial(self)?.divide(&(&factorial(k)? * &factorial(&(self - k))?))
            }
        }
    }

    pub fn beta(&self, other: &Real) -> EvalResult<Real> {
        if [self, other].iter().any(|x| x.sign().is_some_and(Ordering::is_le)) {
            return Err(EvalError::Undefined);
        }
        let gamma = |x: &Real| x.apply_function(Op::Gamma);
        (&gamma(self)? * &gamma(other)?).divide(&gamma(&(self + other))?)
    }

    /// The greater (`Ordering::Greater`) or lesser of the two.
    pub fn select_extremum(&self, other: &Real, expected: Ordering) -> EvalResult<Real> {
        let (a, b) = (self.range(), other.range());
        match self.compare(other) {
            Some(order) if order.is_ne() => Ok(if order == expected { self.clone() } else { other.clone() }),
            _ if self.level() + other.level() > 0 => Err(EvalError::Unsure),
            Some(_) => Ok(self.clone()),
            None if expected.is_gt() => Ok(Real::Rough(Interval { low: a.low.max(b.low), high: a.high.max(b.high) })),
            None => Ok(Real::Rough(Interval { low: a.low.min(b.low), high: a.high.min(b.high) })),
        }
    }
}
