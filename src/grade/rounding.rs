//! Decimals and percentages that are right to the digits shown.

use super::{Grade, GradeStatus};
use crate::refute;
use crate::syntax::{Kind, Tree, queries};
use crate::term::{Op, Term, TermArena};

/// A reference with fewer digits, such as 0.25, is taken for an exact value.
const MIN_REFERENCE_DIGITS: usize = 3;
/// Further digits are beyond the precision of an estimate.
const MAX_DIGITS: usize = 14;

fn is_percent(scale: &Tree) -> bool {
    scale.kind == Kind::Fraction
        && scale
            .parts
            .iter()
            .zip(["1", "100"])
            .all(|(part, digits)| queries::is_number(queries::strip_grouping(part), digits))
}

/// The digits of `0.25`, `25%` or `2.5 × 10^-1`, and the factor after them.
pub fn split_scale(tree: &Tree) -> Option<(&str, Option<&Tree>)> {
    let is_scale =
        |scale: &Tree| is_percent(scale) || scale.kind == Kind::Sup && queries::is_number(&scale.parts[0], "10");
    let (number, scale) =
        match queries::list_factors(queries::strip_grouping(queries::strip_sign(queries::strip_grouping(tree)))) {
            [number] => (number, None),
            [number, scale] if is_scale(scale) && !is_percent(scale) => (number, Some(scale)),
            [number, times, scale] if times.is_times() && is_scale(scale) => (number, Some(scale)),
            _ => return None,
        };
    if let Kind::Number(digits) = &number.kind { Some((digits, scale)) } else { None }
}

/// The significant digits of a decimal or a percentage. An integer has none, since it is exact.
fn get_significand(tree: &Tree) -> Option<String> {
    let (digits, scale) = split_scale(tree)?;
    (digits.contains('.') || scale.is_some_and(is_percent))
        .then(|| digits.replace('.', "").trim_start_matches('0').to_owned())
}

/// The grade, if both sides are numbers and one is the other after rounding.
pub fn compare_rounded<'a>(
    terms: &'a TermArena<'a>,
    [(reference, expected), (answer, actual)]: [(&Tree, Term<'a>); 2],
    is_approximate: bool,
    min_digits: usize,
) -> Option<Grade> {
    let [reference_digits, answer_digits] = [reference, answer].map(get_significand);
    // An answer with more digits than a decimal reference is a different number, unless the reference has `≈`.
    let reference_digits = reference_digits
        .filter(|digits| is_approximate || answer_digits.is_none() && digits.len() >= MIN_REFERENCE_DIGITS);
    reference_digits.as_ref().or(answer_digits.as_ref())?;
    let estimate = |term: Term<'a>| match term.number() {
        Some(number) => Some((number.to_f64(), 0.0)),
        None if term.is_scalar() && !term.has(Op::Symbol) => {
            refute::estimate_value(terms, &[], term).map(|estimate| (estimate.value, estimate.error))
        }
        None => None,
    };
    let ((expected, expected_error), (actual, actual_error)) = (estimate(expected)?, estimate(actual)?);
    let rounds_to = |decimal: f64, digits: &str| {
        // Past `MAX_DIGITS`, only the leading digits are compared.
        let unit = digits
            .get(..digits.len().min(MAX_DIGITS))
            .and_then(|digits| digits.parse::<f64>().ok())
            .map(|significand| decimal.abs() / significand);
        let slack = expected_error + actual_error + 4.0 * f64::EPSILON * decimal.abs();
        unit.is_some_and(|unit| decimal.is_normal() && slack < unit && (expected - actual).abs() <= unit / 2.0 + slack)
    };
    if reference_digits.is_some_and(|digits| rounds_to(expected, &digits)) {
        return Some(Grade::new(GradeStatus::Rounded, "the reference is its value, rounded"));
    }
    let digit_count = answer_digits.filter(|digits| rounds_to(actual, digits))?.len();
    Some(match digit_count < min_digits {
        true => Grade::new(GradeStatus::Wrong, format!("it is rounded to fewer than {min_digits} significant digits")),
        false => Grade::new(
            GradeStatus::Rounded,
            format!("it is the reference, rounded to {digit_count} significant digits"),
        ),
    })
}
