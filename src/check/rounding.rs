//! Compares two sides without free symbols, to the digits that are shown.

use super::code::Code;
use super::outcome::{Applicability, Counterexample, Fix, Outcome, Verdict};
use crate::elaborate::{self, Claim, Request};
use crate::refute;
use crate::syntax::{Kind, Operator, Relation, Tree, queries};
use crate::term::{Op, Term, TermArena};

/// The most numbers whose rounding errors are propagated.
const MAX_ROUNDED_NUMBERS: usize = 24;
/// The most entries of a matrix that are compared.
const MAX_ENTRIES: i64 = 36;
/// Sides are clearly apart if they differ by this multiple of the rounding error, and by this part of their value.
const MIN_ERROR_MARGIN: (f64, f64) = (3.0, 0.02);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Agreement {
    /// Rounding or truncation explains the difference.
    ToDigitsShown,
    /// It does so if the trailing zeros of a whole number are not significant, or if only `≈` is claimed.
    ToLeadingDigits,
    Borderline,
    /// With the two values.
    Different([f64; 2]),
}

fn get_digits(tree: &Tree) -> Option<&str> {
    if let Kind::Number(digits) = &tree.kind { Some(digits) } else { None }
}

pub fn has_decimal(tree: &Tree) -> bool {
    queries::any(tree, &|node| get_digits(node).is_some_and(|digits| digits.contains('.')))
}

/// The number of `-3.5`, `12%` or `4 × 10^6`, which shows the precision of a result.
fn find_mantissa(side: &Tree) -> Option<&Tree> {
    let is_scale = |factor: &Tree| {
        factor.is_times()
            || factor.kind == Kind::Operator(Operator::Divide)
            || !queries::any(queries::strip_scripts(factor), &|node| {
                node.name().is_some() || get_digits(node).is_some_and(|digits| !digits.trim_end_matches('0').eq("1"))
            })
    };
    let (first, rest) = queries::list_factors(queries::strip_grouping(queries::strip_sign(side))).split_first()?;
    (get_digits(first).is_some() && rest.iter().all(is_scale)).then_some(first)
}

/// `digits` plus half a unit of its last significant digit.
fn add_half_unit(digits: &str) -> String {
    let significant = digits.trim_end_matches('0');
    match digits.len() - significant.len() {
        _ if digits.contains('.') => format!("{digits}5"),
        zero_count if zero_count == 0 || significant.is_empty() => format!("{digits}.5"),
        zero_count => format!("{significant}5{}", "0".repeat(zero_count - 1)),
    }
}

fn perturb_number(tree: &Tree, number: &Tree) -> Tree {
    match get_digits(tree).filter(|_| std::ptr::eq(tree, number)) {
        Some(digits) => Tree::leaf(Kind::Number(add_half_unit(digits).into()), tree.span),
        None => {
            let parts = tree.parts.iter().map(|part| perturb_number(part, number)).collect();
            Tree { kind: tree.kind.clone(), span: tree.span, parts }
        }
    }
}

/// The values of both sides, entry by entry, if the givens give every symbol a number.
fn evaluate_entries<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Option<Vec<[f64; 2]>> {
    let problem = elaborate::elaborate(terms, request).ok()?.standard.problem;
    let equations = problem.facts.iter().map(|fact| fact.proposition).filter(|fact| fact.op() == Op::Eq);
    let values: Vec<(Term<'a>, Term<'a>)> = equations.map(|fact| (fact.domain(), fact.body())).collect();
    let claim = values.iter().fold(problem.claim, |claim, _| terms.replace(claim, &values));
    let (Op::Eq, &[left, right]) = claim.view() else { return None };
    (!claim.has(Op::Symbol) && terms.find_mismatch(claim).is_none()).then_some(())?;
    let (row_count, column_count) = (terms.rows(left).integer()?, terms.columns(left).integer()?);
    let entry_count = row_count.checked_mul(column_count).filter(|&count| count <= MAX_ENTRIES)?;
    let evaluate = |side: Term<'a>, index: i64| {
        let position = [index / column_count, index % column_count].map(|offset| terms.int(offset + 1));
        let entry = if side.is_scalar() { side } else { terms.make(Op::Entry, &[side, position[0], position[1]]) };
        Some(refute::estimate_value(terms, &[], entry)?.value).filter(|value| value.is_finite())
    };
    (0..entry_count).map(|index| Some([evaluate(left, index)?, evaluate(right, index)?])).collect()
}

/// How well the sides of a [`Claim::Step`] agree. `None` if one has no numeric value.
pub fn compare_rounded<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Option<Agreement> {
    let Claim::Step(left, relation, right) = request.claim else { return None };
    let entries = evaluate_entries(terms, &Request { claim: Claim::Step(left, Relation::Equal, right), ..*request })?;
    let trees: Vec<&Tree> = [right, left].into_iter().chain(request.givens.iter().copied()).collect();
    let mantissas: Vec<&Tree> = [right, left].into_iter().filter_map(find_mantissa).collect();
    let is_result = |node: &Tree| {
        mantissas.iter().any(|own| std::ptr::eq(*own, node)) || queries::any(right, &|own| std::ptr::eq(own, node))
    };
    // An input with one significant digit, such as `0.05`, is exact.
    let is_rounded = |node: &Tree, digits: &str| {
        digits.contains('.') && (digits.trim_start_matches(['0', '.']).len() > 1 || is_result(node))
    };
    let mut numbers = Vec::new();
    for tree in &trees {
        tree.walk(&mut |node| numbers.extend(get_digits(node).filter(|digits| is_rounded(node, digits)).map(|_| node)));
    }
    let add_sensitivity = |mut tolerances: Vec<f64>, number: &&Tree| {
        let copies: Vec<Tree> = trees.iter().map(|tree| perturb_number(tree, number)).collect();
        let (claim, givens) =
            (Claim::Step(&copies[1], Relation::Equal, &copies[0]), copies[2..].iter().collect::<Vec<_>>());
        let perturbed = evaluate_entries(terms, &Request { givens: &givens, claim, ..*request }).unwrap_or_default();
        for ((tolerance, [a, b]), [new_a, new_b]) in tolerances.iter_mut().zip(&entries).zip(perturbed) {
            // Truncation loses up to a whole unit, which is twice the perturbation.
            *tolerance += 2.0 * ((new_a - new_b) - (a - b)).abs();
        }
        tolerances
    };
    let narrow_tolerances = numbers.iter().take(MAX_ROUNDED_NUMBERS).fold(vec![0.0; entries.len()], add_sensitivity);
    let is_round = |number: &&&Tree| {
        get_digits(number).is_some_and(|digits| {
            !digits.contains('.') && (relation == Relation::Approximate || digits.ends_with("00"))
        })
    };
    let mut wide_tolerances =
        mantissas.first().iter().copied().filter(is_round).fold(narrow_tolerances.clone(), add_sensitivity);
    if right.kind == Kind::Sup && queries::is_number(&right.parts[0], "10") {
        wide_tolerances.iter_mut().zip(&entries).for_each(|(tolerance, [_, power])| *tolerance += power);
    }
    // Under `=`, a whole number may be rounded but is not truncated.
    if relation != Relation::Approximate {
        wide_tolerances
            .iter_mut()
            .zip(&narrow_tolerances)
            .for_each(|(tolerance, own)| *tolerance = tolerance.midpoint(*own));
    }
    // A fraction or a formula shows no precision.
    let has_precision = !mantissas.is_empty() || has_decimal(right) || relation != Relation::Approximate;
    let classify = |(index, &[a, b]): (usize, &[f64; 2])| match (a - b).abs() {
        difference if difference < narrow_tolerances[index] || difference <= f64::EPSILON * a.abs() => {
            Agreement::ToDigitsShown
        }
        difference if difference < wide_tolerances[index] => Agreement::ToLeadingDigits,
        difference
            if has_precision
                && difference > MIN_ERROR_MARGIN.0 * wide_tolerances[index]
                && difference > MIN_ERROR_MARGIN.1 * a.abs().max(b.abs()) =>
        {
            Agreement::Different([a, b])
        }
        _ => Agreement::Borderline,
    };
    entries.iter().enumerate().map(classify).reduce(|worst, next| if next > worst { next } else { worst })
}

/// Whether the right side of a [`Claim::Step`] is the integer above or below its left side, which exceeds 1.
pub fn is_rounded_to_integer<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> bool {
    matches!(request.claim, Claim::Step(_, _, right) if get_digits(right).is_some() && !has_decimal(right))
        && matches!(evaluate_entries(terms, request).as_deref(), Some(&[[value, written]]) if value > 1.0 && (value - written).abs() < 1.0)
}

/// The verdict on `left ≈ right`, if both sides have a numeric value.
pub fn check_approximation<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Option<Outcome> {
    let Claim::Step(left, Relation::Approximate, right) = request.claim else { return None };
    let [value, written] = match compare_rounded(terms, request)? {
        Agreement::ToDigitsShown | Agreement::ToLeadingDigits => {
            return Some(Outcome::new(Verdict::Tested, "it holds to the digits shown"));
        }
        Agreement::Borderline => {
            return Some(Outcome::unknown("the sides do not agree to the digits shown, but may be close enough"));
        }
        Agreement::Different(values) => values,
    };
    // The base of a logarithm and the unit of an angle are often left to the reader.
    let has_unit = |node: &Tree| {
        matches!(node.name(), Some("log" | "lg" | "sin" | "cos" | "tan" | "arcsin" | "arccos" | "arctan"))
    };
    if queries::any(left, &has_unit) || queries::any(right, &has_unit) {
        return Some(Outcome::unknown("it fails for natural logarithms and radians, which the text may not mean"));
    }
    let precision = get_digits(right).and_then(|digits| digits.split_once('.')).map(|(_, decimals)| decimals.len());
    let fix = precision.map(|precision| Fix {
        range: right.span.range(),
        text: format!("{value:.precision$}"),
        applicability: Applicability::Suggestion,
    });
    let [value, written] = [value, written].map(|number| (number as f32).to_string());
    Some(Outcome {
        fix,
        counterexample: Some(Counterexample { assignment: Vec::new(), left: value, right: written, exact: false }),
        ..Outcome::with_code(Code::WrongArithmetic, "the sides differ by more than rounding explains")
    })
}
