//! The evaluator's one number type: an interval, a precise number, or either with derivatives attached.

use super::ball::Ball;
use super::{EvalResult, Interval};
use crate::term::Number;
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Real {
    Rough(Interval),
    /// Precision spreads: an operation with one precise operand is precise.
    Ball(Rc<Ball>),
    Dual(Rc<Dual>),
}

/// `value + slope ε`. Each derivative in progress has its own `ε`, and the parts hold only lower levels.
#[derive(Debug)]
pub struct Dual {
    pub level: usize,
    pub value: Real,
    pub slope: Real,
}

impl From<f64> for Real {
    fn from(x: f64) -> Real {
        Real::Rough(Interval::point(x))
    }
}

impl From<Ball> for Real {
    fn from(precise: Ball) -> Real {
        Real::Ball(Rc::new(precise))
    }
}

impl Real {
    pub const ZERO: Real = Real::Rough(Interval::point(0.0));
    pub const ONE: Real = Real::Rough(Interval::point(1.0));

    pub fn from_exact(number: Number) -> Real {
        Ball::from_exact(number).into()
    }

    pub fn pi(precise: bool) -> Real {
        if precise { Ball::pi().into() } else { Real::Rough(Interval::PI) }
    }

    pub fn dual(level: usize, value: Real, slope: Real) -> Real {
        Real::Dual(Rc::new(Dual { level, value, slope }))
    }

    pub fn sum(terms: &[Real]) -> Real {
        terms.iter().fold(Real::ZERO, |sum, term| &sum + term)
    }

    /// The sum of the products of the pairs.
    #[inline]
    pub fn dot<'r>(mut pairs: impl Iterator<Item = (&'r Real, &'r Real)>) -> Real {
        let mut sum = pairs.next().map_or(Real::ZERO, |(a, b)| a * b);
        for pair in pairs {
            match (&mut sum, pair) {
                (Real::Rough(sum), (Real::Rough(a), Real::Rough(b))) => *sum = *sum + *a * *b,
                (_, (a, b)) => sum = &sum + &(a * b),
            }
        }
        sum
    }

    /// The same number, made to compute precisely.
    pub fn to_precise(&self) -> Real {
        match self {
            Real::Rough(range) => Ball::of(*range).map_or(self.clone(), Real::from),
            _ => self.clone(),
        }
    }

    /// The same number, made to compute quickly.
    pub fn to_interval_only(&self) -> Real {
        if let Real::Ball(precise) = self { Real::Rough(precise.range()) } else { self.clone() }
    }

    /// The highest derivative that it takes part in, or 0.
    pub fn level(&self) -> usize {
        if let Real::Dual(dual) = self { dual.level } else { 0 }
    }

    /// The value and the slope, for the highest derivative in progress.
    pub fn split_dual(&self, level: usize) -> (&Real, Option<&Real>) {
        match self {
            Real::Dual(dual) if dual.level == level => (&dual.value, Some(&dual.slope)),
            _ => (self, None),
        }
    }

    pub fn get_derivative(&self, level: usize) -> Real {
        self.split_dual(level).1.cloned().unwrap_or(Real::ZERO)
    }

    #[inline]
    pub fn range(&self) -> Interval {
        match self {
            Real::Rough(range) => *range,
            Real::Ball(precise) => precise.range(),
            Real::Dual(dual) => dual.value.range(),
        }
    }

    pub fn midpoint(&self) -> f64 {
        self.range().midpoint()
    }

    /// `None` if the error hides it.
    pub fn sign(&self) -> Option<Ordering> {
        match self {
            Real::Rough(range) => range.sign(),
            Real::Ball(precise) => precise.sign(),
            Real::Dual(dual) => dual.value.sign(),
        }
    }

    pub fn compare(&self, other: &Real) -> Option<Ordering> {
        let (a, b) = (self.range(), other.range());
        match a.is_point() && b.is_point() || !a.intersects(b) {
            true => a.low.partial_cmp(&b.low),
            false => (self - other).sign(),
        }
    }

    /// The integer that this certainly is.
    pub fn integer(&self) -> Option<i64> {
        let range = self.range();
        (range.is_point() && range.low as i64 as f64 == range.low && range.low.abs() < 1e15).then_some(range.low as i64)
    }

    /// Whether this is zero, and so are its derivatives.
    pub fn is_zero(&self) -> bool {
        self.level() == 0 && self.sign() == Some(Ordering::Equal)
    }

    /// The largest magnitude among the value and its derivatives.
    #[inline]
    pub fn size(&self) -> f64 {
        match self {
            Real::Dual(dual) => dual.value.size().max(dual.slope.size()),
            _ => self.range().magnitude(),
        }
    }

    /// With room for an error of `by` in the value and each derivative.
    pub fn widen(&self, by: f64) -> Real {
        match self {
            Real::Dual(dual) => Real::dual(dual.level, dual.value.widen(by), dual.slope.widen(by)),
            _ => Real::Rough(self.range().widen(by)),
        }
    }

    pub fn recip(&self) -> EvalResult<Real> {
        Ok(match self {
            Real::Rough(range) => Real::Rough(range.recip()?),
            Real::Ball(precise) => precise.recip()?.into(),
            Real::Dual(dual) => {
                let inverse = dual.value.recip()?;
                let slope = -&(&dual.slope * &(&inverse * &inverse));
                Real::dual(dual.level, inverse, slope)
            }
        })
    }

    pub fn divide(&self, divisor: &Real) -> EvalResult<Real> {
        let divisor = if matches!(self, Real::Ball(_)) { divisor.to_precise() } else { divisor.clone() };
        let quotient = self * &divisor.recip()?;
        // A short quotient, such as 6 / 3, is exact although 1/3 is not.
        let guess = Real::from((quotient.midpoint() * 1024.0).round() / 1024.0);
        let exact = matches!(quotient, Real::Rough(_)) && self.range().is_point();
        Ok(if exact && (&guess * &divisor).range() == self.range() { guess } else { quotient })
    }

    /// With at most `digits` significant digits, unless it is a short fraction.
    pub fn text(&self, digits: usize) -> String {
        match self {
            Real::Ball(precise) => precise.text(digits),
            Real::Dual(dual) => dual.value.text(digits),
            Real::Rough(range) if range.low == f64::INFINITY => "∞".into(),
            Real::Rough(range) if range.high == f64::NEG_INFINITY => "-∞".into(),
            Real::Rough(range) if range.low > 0.0 && !range.is_finite() => format!("more than {:.0e}", range.low / 2.0),
            Real::Rough(range) if range.high < 0.0 && !range.is_finite() => {
                format!("less than {:.0e}", range.high / 2.0)
            }
            Real::Rough(range) => range.text(digits),
        }
    }

    fn as_precise(&self) -> Option<Rc<Ball>> {
        match self {
            Real::Ball(precise) => Some(precise.clone()),
            _ => Ball::of(self.range()).map(Rc::new),
        }
    }

    fn mixed_sum(&self, other: &Real) -> Real {
        let level = self.level().max(other.level());
        if level == 0 {
            let sum = self.as_precise().zip(other.as_precise()).map(|(a, b)| a.add(&b));
            return sum.map_or_else(|| Real::Rough(self.range() + other.range()), Real::from);
        }
        let ((a, da), (b, db)) = (self.split_dual(level), other.split_dual(level));
        Real::dual(level, a + b, sum_of_slopes(da.cloned(), db.cloned()))
    }

    fn mixed_product(&self, other: &Real) -> Real {
        let level = self.level().max(other.level());
        if level == 0 {
            let product = self.as_precise().zip(other.as_precise()).and_then(|(a, b)| a.mul(&b));
            return product.map_or_else(|| Real::Rough(self.range() * other.range()), Real::from);
        }
        let ((a, da), (b, db)) = (self.split_dual(level), other.split_dual(level));
        Real::dual(level, a * b, sum_of_slopes(da.map(|da| da * b), db.map(|db| a * db)))
    }
}

fn sum_of_slopes(a: Option<Real>, b: Option<Real>) -> Real {
    match (a, b) {
        (Some(a), Some(b)) => &a + &b,
        (a, b) => a.or(b).unwrap_or(Real::ZERO),
    }
}

impl Add for &Real {
    type Output = Real;
    #[inline]
    fn add(self, other: &Real) -> Real {
        match (self, other) {
            (Real::Rough(a), Real::Rough(b)) => Real::Rough(*a + *b),
            _ => self.mixed_sum(other),
        }
    }
}

impl Mul for &Real {
    type Output = Real;
    #[inline]
    fn mul(self, other: &Real) -> Real {
        match (self, other) {
            (Real::Rough(a), Real::Rough(b)) => Real::Rough(*a * *b),
            _ => self.mixed_product(other),
        }
    }
}

impl Neg for &Real {
    type Output = Real;
    fn neg(self) -> Real {
        match self {
            Real::Rough(range) => Real::Rough(-*range),
            _ => self.mixed_product(&Real::from(-1.0)),
        }
    }
}

impl Sub for &Real {
    type Output = Real;
    fn sub(self, other: &Real) -> Real {
        Add::add(self, &-other)
    }
}
