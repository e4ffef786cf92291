//! Intervals of `f64`, rounded outwards. A result that needs no rounding stays a single point.

use super::{EvalError, EvalResult};
use crate::term::Number;
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

/// All reals from `low` to `high`. `[∞, ∞]` is infinity itself, and an overflow is `[MAX, ∞]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Below this, a product may have lost digits to underflow.
const UNDERFLOW_THRESHOLD: f64 = 1e-290;

impl Interval {
    pub const ENTIRE: Interval = Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub const fn point(x: f64) -> Interval {
        Interval { low: x, high: x }
    }

    /// The interval between two results that are each off by at most the fraction `error`.
    pub fn from_rounded(a: f64, b: f64, error: f64) -> Interval {
        if a.is_nan() || b.is_nan() {
            return Interval::ENTIRE;
        }
        let (low, high) = (a.min(b).min(f64::MAX), a.max(b).max(f64::MIN));
        Interval {
            low: low - low.abs() * error - UNDERFLOW_THRESHOLD,
            high: high + high.abs() * error + UNDERFLOW_THRESHOLD,
        }
    }

    #[inline]
    pub fn of(number: &Number) -> Interval {
        match number.to_small_fraction() {
            Some((n, d)) if n.unsigned_abs() < 1 << 53 && d & (d - 1) == 0 => Interval::point(n as f64 / d as f64),
            _ => Interval::from_number(number),
        }
    }

    #[inline(never)]
    fn from_number(number: &Number) -> Interval {
        let nearest = number.to_f64();
        Interval::from_rounded(nearest, nearest, 2.0 * f64::EPSILON)
    }

    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    pub fn is_finite(self) -> bool {
        self.width().is_finite()
    }

    pub fn midpoint(self) -> f64 {
        if self.is_point() { self.low } else { 0.5 * self.low + 0.5 * self.high }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    pub fn intersects(self, other: Interval) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    pub fn widen(self, by: f64) -> Interval {
        self + Interval { low: -by, high: by }
    }

    /// The part within bounds that the true value is known to keep.
    pub fn clamp(self, low: f64, high: f64) -> Interval {
        Interval { low: self.low.max(low).min(high), high: self.high.min(high).max(low) }
    }

    pub fn sign(self) -> Option<Ordering> {
        match () {
            _ if self.low > 0.0 => Some(Ordering::Greater),
            _ if self.high < 0.0 => Some(Ordering::Less),
            _ => self.is_point().then_some(Ordering::Equal),
        }
    }

    pub fn abs(self) -> Interval {
        Interval { low: self.low.max(-self.high).max(0.0), high: self.magnitude() }
    }

    pub fn recip(self) -> EvalResult<Interval> {
        match self.sign() {
            None => Err(EvalError::Unsure),
            Some(Ordering::Equal) => Err(EvalError::Undefined),
            _ if self.is_point() && (count_significant_bits(self.low) == 1 && self.low.abs() > UNDERFLOW_THRESHOLD) => {
                Ok(Interval::point(1.0 / self.low))
            }
            _ => Ok(Interval::from_rounded(1.0 / self.high, 1.0 / self.low, f64::EPSILON)),
        }
    }

    pub fn square(self) -> Interval {
        let size = self.abs();
        (size * size).clamp(0.0, f64::INFINITY)
    }

    /// A short fraction if the interval is all but one, and else the digits that are known, up to `digits`.
    pub fn text(self, digits: usize) -> String {
        let (middle, width) = (self.midpoint(), self.width());
        let known = libm::log10(middle.abs() / width).clamp(2.0, digits.min(15) as f64) as usize;
        let is_sharp = width <= 1e-12 * middle.abs() && digits < 10;
        match super::simplest_fraction(self).filter(|&(_, denominator)| is_sharp && denominator <= 1000) {
            _ if !self.is_finite() => "?".into(),
            _ if self.contains(0.0) => "0".into(),
            Some((whole, 1)) => whole.to_string(),
            Some((numerator, denominator)) if denominator > 10 && 1000 % denominator == 0 => {
                (numerator as f64 / denominator as f64).to_string()
            }
            Some((numerator, denominator)) if numerator.abs() < 100_000 => format!("{numerator}/{denominator}"),
            _ => {
                let rounded = format!("{middle:.*e}", known - 1).parse().unwrap_or(middle);
                if (1e-5..1e12).contains(&middle.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
            }
        }
    }

    /// A sum in which a bound is infinite or has overflowed.
    #[cold]
    fn infinite_sum(self, other: Interval) -> Interval {
        match (self.is_finite(), other.is_finite()) {
            (false, true) if self.is_point() => self,
            (true, false) if other.is_point() => other,
            _ => Interval::from_rounded(self.low + other.low, self.high + other.high, f64::EPSILON),
        }
    }

    /// A product near zero or infinity.
    #[cold]
    fn extreme_product(self, other: Interval) -> Interval {
        let zero = Interval::point(0.0);
        if self == zero && other.is_finite() || other == zero && self.is_finite() {
            return zero;
        }
        let infinite = |x: Interval| x.is_point() && x.low.is_infinite();
        if infinite(self) || infinite(other) {
            let signed = |x: Interval| x.sign().is_some_and(Ordering::is_ne);
            let product = Interval::point(self.low.signum() * other.low.signum() * f64::INFINITY);
            return if signed(self) && signed(other) { product } else { Interval::ENTIRE };
        }
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let products = corners.map(|(a, b)| match a == 0.0 || b == 0.0 {
            true => Interval::point(0.0),
            false if (a > 0.0) == (b > 0.0) => {
                Interval::from_rounded(a * b, a * b, f64::EPSILON).clamp(0.0, f64::INFINITY)
            }
            false => Interval::from_rounded(a * b, a * b, f64::EPSILON).clamp(f64::NEG_INFINITY, 0.0),
        });
        products
            .iter()
            .fold(products[0], |all, next| Interval { low: all.low.min(next.low), high: all.high.max(next.high) })
    }
}

/// How many binary digits lie between the first one and the last.
fn count_significant_bits(x: f64) -> u32 {
    53 - (x.to_bits() | 1 << 52).trailing_zeros()
}

fn round_outward(low: f64, high: f64) -> Interval {
    Interval { low: low - low.abs() * f64::EPSILON, high: high + high.abs() * f64::EPSILON }
}

impl Add for Interval {
    type Output = Interval;
    #[inline]
    fn add(self, other: Interval) -> Interval {
        let (low, high) = (self.low + other.low, self.high + other.high);
        if !(high - low).is_finite() {
            return self.infinite_sum(other);
        }
        let exact = |sum: f64, a: f64, b: f64| sum - a == b && sum - b == a;
        match exact(low, self.low, other.low) && exact(high, self.high, other.high) {
            true => Interval { low, high },
            false => round_outward(low, high),
        }
    }
}

impl Mul for Interval {
    type Output = Interval;
    #[inline]
    fn mul(self, other: Interval) -> Interval {
        let order = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
        let first = order(self.low * other.low, self.low * other.high);
        let second = order(self.high * other.low, self.high * other.high);
        let (low, high) = (order(first.0, second.0).0, order(first.1, second.1).1);
        if !(low.abs() > UNDERFLOW_THRESHOLD
            && high.abs() > UNDERFLOW_THRESHOLD
            && (first.0 + first.1 + second.0 + second.1).is_finite())
        {
            return self.extreme_product(other);
        }
        match self.is_point()
            && other.is_point()
            && count_significant_bits(self.low) + count_significant_bits(other.low) <= 53
        {
            true => Interval::point(low),
            false => round_outward(low, high),
        }
    }
}

impl Neg for Interval {
    type Output = Interval;
    fn neg(self) -> Interval {
        Interval { low: -self.high, high: -self.low }
    }
}

impl Sub for Interval {
    type Output = Interval;
    fn sub(self, other: Interval) -> Interval {
        self + -other
    }
}
