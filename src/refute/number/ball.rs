//! Exact rationals, and 256-bit balls where a result is not rational. For gaps that `f64` can't see.

use super::{EvalError, EvalResult, Interval};
use crate::term::{Number, Op};
use dashu_float::FBig;
use dashu_float::ops::Abs;
use dashu_float::round::mode::HalfEven;
use num_bigint::BigInt;
use num_rational::BigRational;
use std::cmp::Ordering;

type Float = FBig<HalfEven>;

const BITS: usize = 256;
/// A longer rational becomes a ball, so that one operation has a bounded cost.
const MAX_RATIONAL_LENGTH: u64 = 1024;
/// The largest argument of an exponential or a sine, and the largest binary exponent.
const MAX_MAGNITUDE: f64 = 1e7;

#[derive(Clone, Debug)]
pub enum Ball {
    Exact(Number),
    Inexact { middle: Float, radius: Float },
}

fn to_float(integer: &BigInt) -> Float {
    let digits = integer.magnitude().to_u64_digits();
    let dropped = digits.len().saturating_sub(BITS / 64 + 1);
    let kept = digits[dropped..]
        .iter()
        .rev()
        .fold(Float::ZERO, |high, &low| (high << 64) + Float::from(low).with_precision(2 * BITS).value());
    let magnitude = kept.with_precision(BITS).value() << (64 * dropped) as isize;
    if integer < &BigInt::ZERO { -magnitude } else { magnitude }
}

fn from_small_integer(n: i64) -> Float {
    Float::from(n).with_precision(BITS).value()
}

/// The library changes base by logarithms, which is slow. A modest power of 2 is a power of 5 over one of 10.
fn to_decimal(x: Float, digits: usize) -> FBig<HalfEven, 10> {
    match x.repr().exponent() {
        exponent @ -4096..=0 => {
            let five = FBig::<HalfEven, 10>::from(5).repr().significand().pow(exponent.unsigned_abs());
            FBig::from_parts(x.repr().significand() * five, exponent).with_precision(digits).value()
        }
        _ => x.with_base_and_precision::<10>(digits).value(),
    }
}

/// A ball around a result that was rounded a few times.
fn make_ball(middle: Float, radius: Float) -> Ball {
    let rounding = (middle.clone().abs() + &radius) >> (BITS as isize - 6);
    Ball::Inexact { middle, radius: radius + rounding }
}

/// The fraction with the least denominator in the interval, if that denominator is small.
pub fn simplest_fraction(range: Interval) -> Option<(i64, i64)> {
    let (mut rest, mut last, mut before) = (range.midpoint(), (1.0, 0.0), (0.0, 1.0));
    while last.1 < 1e5 && rest.abs() < 1e12 {
        let whole = rest.floor();
        (last, before) = ((whole * last.0 + before.0, whole * last.1 + before.1), last);
        if last.1 < 1e5 && range.contains(last.0 / last.1) {
            return Some((last.0 as i64, last.1 as i64));
        }
        rest = 1.0 / (rest - whole);
    }
    None
}

impl Ball {
    pub fn from_exact(number: Number) -> Ball {
        let long = number.bit_length() > MAX_RATIONAL_LENGTH;
        let exact = Ball::Exact(number);
        if long {
            let (middle, radius) = exact.parts();
            return Ball::Inexact { middle, radius };
        }
        exact
    }

    pub fn pi() -> Ball {
        make_ball(Float::pi(BITS), from_small_integer(0))
    }

    /// `None` if the interval has no end.
    pub fn of(range: Interval) -> Option<Ball> {
        if !range.is_point() {
            let convert =
                |x: f64| Some(Float::try_from(x).ok().filter(|_| x.is_finite())?.with_precision(BITS).value());
            let (low, high) = (convert(range.low)?, convert(range.high)?);
            return Some(make_ball((&low + &high) >> 1, (high - low) >> 1));
        }
        let scaled = range.low * 1024.0;
        Some(Ball::Exact(match scaled.fract() == 0.0 && scaled.abs() < 1e15 {
            true => Number::fraction(scaled as i64, 1024)?,
            false => BigRational::from_float(range.low)?.into(),
        }))
    }

    /// Numerator and denominator, if this is a rational and both fit.
    pub fn fraction(&self) -> Option<(i64, i64)> {
        if let Ball::Exact(number) = self { number.to_small_fraction() } else { None }
    }

    fn parts(&self) -> (Float, Float) {
        let middle = match self {
            Ball::Inexact { middle, radius } => return (middle.clone(), radius.clone()),
            Ball::Exact(number) => match (number.to_small_fraction(), number.to_big()) {
                (Some((n, d)), _) => from_small_integer(n) / from_small_integer(d),
                (None, big) => to_float(big.numer()) / to_float(big.denom()),
            },
        };
        let radius = middle.clone().abs() >> (BITS as isize - 4);
        (middle, radius)
    }

    pub fn range(&self) -> Interval {
        match self {
            Ball::Exact(number) => Interval::of(number),
            Ball::Inexact { middle, radius } => Interval::from_rounded(
                (middle - radius).to_f64().value(),
                (middle + radius).to_f64().value(),
                f64::EPSILON,
            ),
        }
    }

    pub fn sign(&self) -> Option<Ordering> {
        match self {
            Ball::Exact(number) => Some(number.cmp(&Number::ZERO)),
            Ball::Inexact { middle, radius } if radius == &Float::ZERO || &middle.clone().abs() > radius => {
                Some(middle.cmp(&Float::ZERO))
            }
            Ball::Inexact { .. } => None,
        }
    }

    pub fn add(&self, other: &Ball) -> Ball {
        if let (Ball::Exact(a), Ball::Exact(b)) = (self, other) {
            return Ball::from_exact(a + b);
        }
        let ((a, r), (b, s)) = (self.parts(), other.parts());
        make_ball(a + b, r + s)
    }

    /// `None` if the result is absurdly large or small.
    pub fn mul(&self, other: &Ball) -> Option<Ball> {
        match (self, other) {
            (Ball::Exact(a), Ball::Exact(b)) => return Some(Ball::from_exact(a * b)),
            (Ball::Exact(zero), _) | (_, Ball::Exact(zero)) if zero.is_zero() => {
                return Some(Ball::Exact(Number::ZERO));
            }
            _ => {}
        }
        let ((a, r), (b, s)) = (self.parts(), other.parts());
        let (middle, radius) = (&a * &b, a.abs() * &s + (b.abs() + s) * r);
        let moderate = |x: &Float| (x.repr().exponent() as f64).abs() < MAX_MAGNITUDE;
        (moderate(&middle) && moderate(&radius)).then(|| make_ball(middle, radius))
    }

    /// The middle, and the radius as a fraction of it, if that is far below 1.
    fn get_relative_radius(&self) -> EvalResult<(Float, Float)> {
        let (middle, radius) = self.parts();
        if middle.clone().abs() <= radius.clone() << 8 {
            return Err(EvalError::Unsure);
        }
        let fraction = radius / middle.clone().abs();
        Ok((middle, fraction))
    }

    pub fn recip(&self) -> EvalResult<Ball> {
        if let Ball::Exact(number) = self {
            return number.recip().map(Ball::Exact).ok_or(EvalError::Undefined);
        }
        let (middle, fraction) = self.get_relative_radius()?;
        let inverse = from_small_integer(1) / middle;
        Ok(make_ball(inverse.clone(), (inverse.abs() * fraction) << 1))
    }

    /// The `n`-th root of a positive number.
    pub fn root(&self, n: i64) -> EvalResult<Ball> {
        if let Ball::Exact(number) = self {
            let (big, degree) = (number.to_big(), n as u32);
            let root = Number::from(BigRational::new_raw(big.numer().nth_root(degree), big.denom().nth_root(degree)));
            if root.pow(n).as_ref() == Some(number) {
                return Ok(Ball::Exact(root));
            }
        }
        let (middle, fraction) = self.get_relative_radius()?;
        let root = middle.nth_root(n as usize);
        Ok(make_ball(root.clone(), root * fraction))
    }

    /// `None` where intervals do as well: for the other functions, and at 0 and 1, where they are exact.
    pub fn apply_function(&self, op: Op) -> Option<Ball> {
        let (range, (middle, radius)) = (self.range(), self.parts());
        let modest = range.magnitude() < MAX_MAGNITUDE / 2.0 && range.width() < 0.1;
        match op {
            _ if range == Interval::point(if op == Op::Log { 1.0 } else { 0.0 }) => None,
            Op::Exp if modest => {
                let value = middle.exp();
                Some(make_ball(value.clone(), (value * radius) << 1))
            }
            Op::Log if self.sign() == Some(Ordering::Greater) => {
                self.get_relative_radius().ok().map(|(middle, fraction)| make_ball(middle.ln(), fraction << 1))
            }
            Op::Sin if modest => Some(make_ball(middle.sin(), radius)),
            Op::Cos if modest => Some(make_ball(middle.cos(), radius)),
            Op::Arctan if modest => Some(make_ball(middle.atan(), radius)),
            _ => None,
        }
    }

    /// All digits that are certain, up to `digits`, or the fraction itself if it is short.
    pub fn text(&self, digits: usize) -> String {
        match self {
            Ball::Exact(number) if number.bit_length() <= 24 || number.is_integer() && number.bit_length() < 100 => {
                number.to_string()
            }
            _ if self.sign().is_none() => "0".into(),
            _ => {
                let decimal = to_decimal(self.parts().0, digits);
                let ordinary = (1e-5..1e15).contains(&self.range().magnitude());
                if ordinary { decimal.to_string() } else { format!("{decimal:e}") }
            }
        }
    }
}
