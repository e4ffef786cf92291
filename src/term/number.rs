//! Exact rationals, with a checked small-integer path in front of `BigRational`.

use super::budget::{self, cost};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroI64;
use std::ops::{Add, Mul, Neg, Sub};

/// The largest power that is worked out, in bits. Anything larger stays a power.
pub const MAX_BITS: u64 = 1 << 15;

/// An exact rational. Equal numbers have equal representations.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    /// In lowest terms, with a positive denominator, and never `i64::MIN`, which can't be negated.
    /// A denominator of zero marks the other form, so a number takes two words.
    Small(i64, NonZeroI64),
    BigOperator(Box<BigRational>),
}

const WHOLE: NonZeroI64 = NonZeroI64::new(1).unwrap();

/// Charges a schoolbook multiplication or division whose operands have these lengths.
fn charge_big_operation(left_bits: u64, right_bits: u64) {
    budget::charge(cost::BIG_OPERATION + 2 * (left_bits / 64 + 2) * (right_bits / 64 + 2));
}

impl Number {
    pub const ZERO: Number = Number(Repr::Small(0, WHOLE));
    pub const ONE: Number = Number(Repr::Small(1, WHOLE));

    /// `None` if the denominator is zero.
    pub fn fraction(numerator: i64, denominator: i64) -> Option<Number> {
        Some(&Number::from(numerator) * &Number::from(denominator).recip()?)
    }

    /// Reads digits with at most one point, such as `12`, `0.25` or `.5`.
    pub fn from_decimal(text: &str) -> Option<Number> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let scale = Number::from(10).pow(-i64::try_from(decimals.len()).ok()?)?;
        let digits: BigInt = format!("{whole}{decimals}").parse().ok()?;
        Some(&Number::from(BigRational::from(digits)) * &scale)
    }

    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Repr::Small(n, d) => BigRational::new_raw((*n).into(), d.get().into()),
            Repr::BigOperator(big) => {
                charge_big_operation(self.bit_length(), 0);
                (**big).clone()
            }
        }
    }

    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(n, d) => *n as f64 / d.get() as f64,
            Repr::BigOperator(big) => big.to_f64().unwrap_or(f64::NAN),
        }
    }

    /// Numerator and denominator, if both fit.
    pub fn to_small_fraction(&self) -> Option<(i64, i64)> {
        match self.0 {
            Repr::Small(n, d) => Some((n, d.get())),
            Repr::BigOperator(_) => None,
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.to_small_fraction().filter(|&(_, d)| d == 1).map(|(n, _)| n)
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small(_, d) => *d == WHOLE,
            Repr::BigOperator(big) => big.is_integer(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    pub fn is_one(&self) -> bool {
        matches!(self.0, Repr::Small(1, WHOLE))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(n, _) => *n < 0,
            Repr::BigOperator(big) => big.is_negative(),
        }
    }

    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    pub fn abs(&self) -> Number {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn numerator(&self) -> Number {
        match &self.0 {
            Repr::Small(n, _) => (*n).into(),
            Repr::BigOperator(big) => BigRational::from(big.numer().clone()).into(),
        }
    }

    pub fn denominator(&self) -> Number {
        match &self.0 {
            Repr::Small(_, d) => d.get().into(),
            Repr::BigOperator(big) => BigRational::from(big.denom().clone()).into(),
        }
    }

    /// Whether, as an exponent, it takes a root that negative numbers don't have.
    pub fn has_even_denominator(&self) -> bool {
        match &self.0 {
            Repr::Small(_, d) => d.get().is_even(),
            Repr::BigOperator(big) => big.denom().is_even(),
        }
    }

    pub fn has_even_numerator(&self) -> bool {
        self.recip().is_none_or(|inverse| inverse.has_even_denominator())
    }

    pub fn floor(&self) -> Number {
        match &self.0 {
            Repr::Small(n, d) => Integer::div_floor(n, &d.get()).into(),
            Repr::BigOperator(big) => {
                charge_big_operation(big.numer().bits(), big.denom().bits());
                big.floor().into()
            }
        }
    }

    /// `None` for zero.
    pub fn recip(&self) -> Option<Number> {
        match &self.0 {
            Repr::Small(n, d) => Some(Number(Repr::Small(d.get() * n.signum(), NonZeroI64::new(n.abs())?))),
            Repr::BigOperator(big) => Some(big.recip().into()),
        }
    }

    /// The length of the longer of numerator and denominator.
    pub fn bit_length(&self) -> u64 {
        match &self.0 {
            Repr::Small(n, d) => u64::from(64 - n.abs().max(d.get()).leading_zeros()),
            Repr::BigOperator(big) => big.numer().bits().max(big.denom().bits()),
        }
    }

    /// False for a negative power of zero, and for a result of more than [`MAX_BITS`].
    pub fn has_power(&self, exponent: i64) -> bool {
        let is_short = self.bit_length() <= 1 || exponent.unsigned_abs().saturating_mul(self.bit_length()) <= MAX_BITS;
        is_short && (exponent >= 0 || !self.is_zero())
    }

    pub fn pow(&self, exponent: i64) -> Option<Number> {
        self.has_power(exponent).then_some(())?;
        let base = if exponent < 0 { self.recip()? } else { self.clone() };
        let mut count = exponent.unsigned_abs();
        if count == 1 {
            return Some(base);
        }
        let (mut result, mut square) = (Number::ONE, base);
        while count > 0 {
            if count % 2 == 1 {
                result = &result * &square;
            }
            count /= 2;
            if count > 0 {
                square = &square * &square;
            }
        }
        Some(result)
    }

    /// From a fraction with a positive denominator.
    #[inline(never)]
    fn from_reduced(numerator: i128, denominator: i128) -> Number {
        budget::charge(cost::FRACTION_REDUCTION);
        let small = i64::try_from(numerator).ok().zip(i64::try_from(denominator).ok()).and_then(|(n, d)| {
            let common = (n % d).gcd(&d);
            Number::in_lowest_terms(n / common, d / common)
        });
        small.unwrap_or_else(|| Number::reduced_big(numerator.into(), denominator.into()))
    }

    /// `None` if it does not fit the small form.
    fn in_lowest_terms(numerator: i64, denominator: i64) -> Option<Number> {
        NonZeroI64::new(denominator).filter(|_| numerator != i64::MIN).map(|d| Number(Repr::Small(numerator, d)))
    }

    /// `BigRational`'s own reduction takes a step for each bit of the numerator, even over 1.
    fn reduced_big(numerator: BigInt, denominator: BigInt) -> Number {
        charge_big_operation(numerator.bits(), denominator.bits());
        let (mut common, mut rest) = (denominator.clone(), (&numerator % &denominator).abs());
        while rest.bits() > 64 || common.bits() > 64 && !rest.is_zero() {
            charge_big_operation(rest.bits(), common.bits().saturating_sub(rest.bits()));
            (rest, common) = (&common % &rest, rest);
        }
        let common = common.to_u64().zip(rest.to_u64()).map_or(common, |(a, b)| a.gcd(&b).into());
        match common.is_one() {
            true => BigRational::new_raw(numerator, denominator).into(),
            false => BigRational::new_raw(numerator / &common, denominator / common).into(),
        }
    }

    #[inline(never)]
    fn sum_of_fractions(&self, other: &Number) -> Number {
        if let Some(((a, b), (c, d))) = self.to_wide_fraction().zip(other.to_wide_fraction()) {
            return Number::from_reduced(a * d + c * b, b * d);
        }
        let ((a, b), (c, d)) = (self.to_big().into_raw(), other.to_big().into_raw());
        charge_big_operation(self.bit_length().max(other.bit_length()), b.bits().max(d.bits()));
        if b == d { Number::reduced_big(a + c, b) } else { Number::reduced_big(a * &d + c * &b, b * d) }
    }

    #[inline(never)]
    fn product_of_fractions(&self, other: &Number) -> Number {
        if let Some(((a, b), (c, d))) = self.to_wide_fraction().zip(other.to_wide_fraction()) {
            return Number::from_reduced(a * c, b * d);
        }
        let ((a, b), (c, d)) = (self.to_big().into_raw(), other.to_big().into_raw());
        charge_big_operation(self.bit_length(), other.bit_length());
        Number::reduced_big(a * c, b * d)
    }

    /// Numerator and denominator, with room for a sum of two products.
    fn to_wide_fraction(&self) -> Option<(i128, i128)> {
        self.to_small_fraction().map(|(n, d)| (n.into(), d.into()))
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(n: i64) -> Number {
        match n {
            i64::MIN => Number::from_reduced(n.into(), 1),
            _ => Number(Repr::Small(n, WHOLE)),
        }
    }
}

impl From<BigRational> for Number {
    fn from(big: BigRational) -> Number {
        let small = big.numer().to_i64().zip(big.denom().to_i64()).and_then(|(n, d)| Number::in_lowest_terms(n, d));
        small.unwrap_or_else(|| Number(Repr::BigOperator(Box::new(big))))
    }
}

impl Add for &Number {
    type Output = Number;
    #[inline]
    fn add(self, other: &Number) -> Number {
        let whole = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_add(b));
        whole.map_or_else(|| self.sum_of_fractions(other), Number::from)
    }
}

impl Mul for &Number {
    type Output = Number;
    #[inline]
    fn mul(self, other: &Number) -> Number {
        let whole = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| a.checked_mul(b));
        whole.map_or_else(|| self.product_of_fractions(other), Number::from)
    }
}

impl Neg for &Number {
    type Output = Number;
    fn neg(self) -> Number {
        match &self.0 {
            Repr::Small(n, d) => Number(Repr::Small(-n, *d)),
            Repr::BigOperator(big) => (-&**big).into(),
        }
    }
}

impl Sub for &Number {
    type Output = Number;
    fn sub(self, other: &Number) -> Number {
        Add::add(self, &-other)
    }
}

/// Both are in lowest terms, so this need not divide, as `BigRational`'s own equality and hash do.
impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Number) -> bool {
        match (&self.0, &other.0) {
            (Repr::BigOperator(a), Repr::BigOperator(b)) => a.numer() == b.numer() && a.denom() == b.denom(),
            _ => self.to_small_fraction() == other.to_small_fraction(),
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.0).hash(state);
        match &self.0 {
            Repr::Small(n, d) => (n, d).hash(state),
            Repr::BigOperator(big) => {
                charge_big_operation(self.bit_length(), 0);
                (big.numer(), big.denom()).hash(state);
            }
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        match (&self.0, &other.0) {
            (&Repr::Small(a, b), &Repr::Small(c, d)) => {
                (i128::from(a) * i128::from(d.get())).cmp(&(i128::from(c) * i128::from(b.get())))
            }
            _ => {
                // `BigRational` compares by continued fractions, and recurses once for each partial quotient.
                let ((a, b), (c, d)) = (self.to_big().into_raw(), other.to_big().into_raw());
                charge_big_operation(a.bits(), d.bits());
                charge_big_operation(c.bits(), b.bits());
                (a * d).cmp(&(c * b))
            }
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        charge_big_operation(self.bit_length(), self.bit_length());
        self.to_big().fmt(out)
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_moves_to_big_numbers_and_back() {
        let large = Number::from(i64::MAX);
        let square = &large * &large;
        assert!(square.to_small_fraction().is_none());
        assert_eq!(&square * &large.recip().unwrap(), large);
        assert_eq!(&(&large + &Number::ONE) - &large, Number::ONE);
    }

    #[test]
    fn arithmetic_agrees_with_the_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || {
            let mut integer =
                || (0..random.u8(1..4)).map(|_| BigInt::from(random.i64(..) >> random.u8(..64))).product();
            let (numerator, denominator): (BigInt, BigInt) = (integer(), integer());
            BigRational::new(numerator, denominator.abs() + 1)
        };
        for _ in 0..5000 {
            let (a, b) = (draw(), draw());
            let (x, y) = (Number::from(a.clone()), Number::from(b.clone()));
            assert_eq!((&x + &y).to_big().into_raw(), (&a + &b).into_raw());
            assert_eq!(&x * &y, Number::from(&a * &b));
            assert_eq!(&(&x + &y) - &y, x);
        }
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(Number::from_decimal("0.09"), Number::fraction(9, 100));
    }

    #[test]
    fn huge_and_undefined_powers_are_refused() {
        assert_eq!(Number::from(10).pow(10_000_000_000), None);
        assert_eq!(Number::ZERO.pow(-1), None);
        assert_eq!(Number::from(-1).pow(10_000_000_001), Some((-1).into()));
    }
}
