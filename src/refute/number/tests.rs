use super::{EvalError, Interval, Real, Value};
use crate::refute::model::mix_hash;
use crate::term::{Number, Op};
use num_rational::BigRational;
use std::cmp::Ordering;

const FUNCTIONS: [Op; 17] = {
    use Op::*;
    [
        Exp, Log, Sigmoid, Sin, Cos, Tan, Arcsin, Arccos, Arctan, Sinh, Cosh, Tanh, Erf, Gamma, Digamma, Trigamma,
        Factorial,
    ]
};

fn iter_reference_values() -> impl Iterator<Item = (Op, Number, Number)> {
    include_str!("reference_values.txt").lines().skip(1).map(|line| {
        let [name, numerator, denominator, value] = line.split([' ', '/']).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let op = FUNCTIONS.into_iter().find(|op| format!("{op:?}") == name).unwrap();
        let (digits, exponent) = value.split_once('e').unwrap();
        let value = &Number::from_decimal(digits).unwrap() * &Number::from(10).pow(exponent.parse().unwrap()).unwrap();
        (op, Number::fraction(numerator.parse().unwrap(), denominator.parse().unwrap()).unwrap(), value)
    })
}

fn to_exact(x: f64) -> Number {
    BigRational::from_float(x).unwrap().into()
}

fn encloses_value(range: Interval, value: &Number) -> bool {
    (range.low.is_infinite() || &to_exact(range.low) <= value)
        && (range.high.is_infinite() || value <= &to_exact(range.high))
}

#[test]
fn intervals_enclose_the_reference_values_tightly() {
    for (op, x, expected) in iter_reference_values() {
        let range = Real::Rough(Interval::of(&x)).apply_function(op).unwrap().range();
        assert!(encloses_value(range, &expected), "{op:?}({x}) is not in {range:?}");
        assert!(range.width() < 1e-7 * range.magnitude().max(1e-3), "{op:?}({x}) is only known to be in {range:?}");
    }
}

#[test]
fn precise_values_agree_with_the_references_and_see_a_gap_of_1e_minus_50() {
    let perturbation = &Number::ONE + &Number::from(10).pow(-50).unwrap();
    for (op, x, expected) in iter_reference_values() {
        let value = Real::from_exact(x.clone()).apply_function(op).unwrap();
        assert!(value.compare(&Real::from_exact(expected.clone())).is_none_or(Ordering::is_eq), "{op:?}({x})");
        if matches!(op, Op::Exp | Op::Log | Op::Sin | Op::Cos | Op::Arctan) {
            assert!(value.compare(&Real::from_exact(&expected * &perturbation)).is_some(), "{op:?}({x})");
        }
    }
}

#[test]
fn arithmetic_encloses_the_exact_result() {
    let draw = |seed: u64| {
        let digits = (mix_hash(seed, 1) >> (11 + mix_hash(seed, 2) % 53)) as f64
            * if seed.is_multiple_of(3) { -1.0 } else { 1.0 };
        digits
            * libm::exp2(
                (mix_hash(seed, 3) % if seed.is_multiple_of(5) { 1800 } else { 9 }) as f64
                    - if seed.is_multiple_of(5) { 900.0 } else { 4.0 },
            )
    };
    for seed in 0..3000 {
        let (a, b) = (draw(2 * seed), draw(2 * seed + 1));
        let (x, y) = (Interval::point(a), Interval::point(b));
        assert!(encloses_value(x + y, &(&to_exact(a) + &to_exact(b))), "{a} + {b}");
        assert!(encloses_value(x * y, &(&to_exact(a) * &to_exact(b))), "{a} * {b}");
        assert!(to_exact(a).recip().is_none_or(|inverse| encloses_value(x.recip().unwrap(), &inverse)), "1 / {a}");
    }
}

#[test]
fn slopes_agree_with_difference_quotients() {
    for op in FUNCTIONS {
        let at = |x: f64| Real::from(x).apply_function(op).unwrap().midpoint();
        let slope = Real::dual(1, 0.625.into(), Real::ONE).apply_function(op).unwrap().get_derivative(1).midpoint();
        assert!((slope - (at(0.625_01) - at(0.624_99)) / 2e-5).abs() < 1e-5, "{op:?}");
    }
}

#[test]
fn what_is_certainly_undefined_differs_from_what_rounding_hides() {
    let third = Real::from(3.0).recip().unwrap();
    assert_eq!((&third - &third).recip().unwrap_err(), EvalError::Unsure);
    assert_eq!(Real::ZERO.recip().unwrap_err(), EvalError::Undefined);
    assert_eq!(Real::from(-4.0).pow_fraction(1, 2).unwrap_err(), EvalError::Undefined);
    assert_eq!(Real::from(-8.0).pow_fraction(1, 3).unwrap().integer(), Some(-2));
    assert_eq!(Real::from(-2.0).apply_function(Op::Gamma).unwrap_err(), EvalError::Undefined);
    let singular = Value::from_entries(2, 2, [1.0, 2.0, 2.0, 4.0].map(Real::from).to_vec());
    assert_eq!(singular.inverse().unwrap_err(), EvalError::Undefined);
}
