//! Finds what an answer leaves to work out, so that a copy of the question fails.

use super::rounding::split_scale;
use crate::syntax::{Kind, Operator, Tree, queries};
use crate::term::{Op, Problem, Term};

/// Whether `tree` has a derivative, or a big operator such as a sum or an integral.
pub fn has_operator(tree: &Tree) -> bool {
    queries::any(tree, &|node| {
        matches!(node.kind, Kind::BigOperator(_) | Kind::Evaluated) || queries::is_derivative(node)
    })
}

/// In words, such as "a derivative". The sides are the reference and the answer.
pub fn find_unevaluated_part<'a>(
    problem: &Problem<'a>,
    [(reference, expected), (answer, actual)]: [(&Tree, Term<'a>); 2],
) -> Option<&'static str> {
    // Data such as `x_i`, or a function that no given defines, has no closed form.
    let is_opaque = |call: Term<'a>| {
        let is_definition = |fact: Term<'a>| matches!(fact.op(), Op::Eq | Op::ForAll) && fact.contains(call.args()[0]);
        matches!(call.op(), Op::Apply | Op::Entry | Op::Prob)
            && call.loose_depth() > 0
            && !problem.facts.iter().any(|fact| is_definition(fact.proposition))
    };
    let has_opaque_part =
        |term: Term<'a>| [Op::Apply, Op::Entry, Op::Prob].into_iter().flat_map(|op| term.find_all(op)).any(is_opaque);
    let has_distribution = problem.facts.iter().any(|fact| fact.proposition.has(Op::Follows));
    let mut found = None;
    actual.walk(&mut |part| {
        found = found.or(match part.op() {
            Op::Derivative if !is_opaque(part.domain().body()) => Some("a derivative"),
            Op::Sum if !has_opaque_part(part) => Some("a sum"),
            Op::Product if !has_opaque_part(part) => Some("a product"),
            Op::Integral if !has_opaque_part(part) => Some("an integral"),
            Op::Limit => Some("a limit"),
            Op::ArgMax | Op::ArgMin | Op::Supremum | Op::Infimum => Some("an optimum"),
            Op::Expect | Op::Covariance | Op::Prob if has_distribution || !expected.has(part.op()) => {
                Some("an expectation or a probability")
            }
            _ => None,
        });
        found.is_none()
    });
    let is_computation = !is_literal(answer) && (is_literal(reference) || has_arithmetic(answer));
    found.or(is_computation.then_some("arithmetic"))
}

/// An integer, a decimal, a percentage, scientific notation, a fraction of integers or a mixed number.
fn is_literal(tree: &Tree) -> bool {
    let get_core = |tree| queries::strip_grouping(queries::strip_sign(queries::strip_grouping(tree)));
    let is_number = |tree| matches!(get_core(tree).kind, Kind::Number(_));
    let core = get_core(tree);
    match (&core.kind, &core.parts[..]) {
        (Kind::Number(_), _) => true,
        (Kind::Fraction, [numerator, denominator])
        | (Kind::Product, [numerator, Tree { kind: Kind::Operator(Operator::Divide), .. }, denominator]) => {
            is_number(numerator) && is_number(denominator)
        }
        // The plus sign of a mixed number is not written, so it has no span of its own.
        (Kind::Sum, [_, added]) => added.parts.first().is_some_and(|fraction| fraction.span == added.span),
        _ => split_scale(tree).is_some(),
    }
}

/// Whether an operation in `tree` has only literals as operands, as in `17 · 23` or `5!`.
fn has_arithmetic(tree: &Tree) -> bool {
    let is_divided = |index: usize| index > 0 && tree.parts[index - 1].kind == Kind::Operator(Operator::Divide);
    let literal_count =
        tree.parts.iter().enumerate().filter(|&(index, part)| is_literal(part) && !is_divided(index)).count();
    let is_operation = match tree.kind {
        Kind::Sum | Kind::Product | Kind::Binomial => literal_count > 1,
        Kind::Sup => {
            literal_count > 1
                && matches!(queries::strip_sign(queries::strip_grouping(&tree.parts[1])).kind, Kind::Number(_))
        }
        Kind::Factorial => literal_count > 0,
        _ => false,
    };
    !is_literal(tree) && (is_operation || tree.parts.iter().any(has_arithmetic))
}
