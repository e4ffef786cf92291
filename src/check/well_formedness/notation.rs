//! Notation that has no meaning under any declaration of its symbols.

use super::context::Context;
use super::defect::build_outcome;
use crate::check::code::Code;
use crate::check::outcome::Outcome;
use crate::hir::predicates;
use crate::syntax::queries::{self, any};
use crate::syntax::{BigOperator, Kind, Relation, Tree};

const PARTIAL: &str = "\\partial";

pub fn find_notation_defect(context: &Context<'_, '_>) -> Option<Outcome> {
    let (tree, mut defect) = (context.statement.tree.unqualified(), None);
    tree.walk(&mut |node| {
        if defect.is_none() {
            defect = find_incomplete_derivative(node, context.text)
                .or_else(|| find_double_transpose(node, context.text))
                .or_else(|| find_escaped_variable(node));
        }
    });
    defect.or_else(|| find_circular_distribution(tree))
}

/// A fraction with `∂ x` below and no `∂` above, or with `∂ f` above and one symbol below.
fn find_incomplete_derivative(fraction: &Tree, text: &str) -> Option<Outcome> {
    let (Kind::Fraction, [numerator, denominator]) = (&fraction.kind, &fraction.parts[..]) else { return None };
    let is_differential = |part: &Tree| matches!(queries::list_factors(queries::strip_grouping(part)), [mark, _, ..] if queries::is_named(mark, PARTIAL));
    let has_mark =
        |part: &Tree| any(part, &|node| queries::differential_order(node).is_some() || queries::is_derivative(node));
    let incomplete = match () {
        () if is_differential(denominator) && !has_mark(numerator) && !predicates::is_literal(numerator) => numerator,
        () if is_differential(numerator)
            && !numerator.parts.iter().skip(1).any(has_mark)
            && !has_mark(denominator)
            && predicates::is_symbol(denominator) =>
        {
            denominator
        }
        () => return None,
    };
    let source = text.get(incomplete.span.range())?;
    let inner =
        source.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).filter(|_| incomplete.parts.is_empty());
    let replacement = inner.map_or_else(|| format!("{PARTIAL} {source}"), |inner| format!("{{{PARTIAL} {inner}}}"));
    let reason = format!("this derivative has `{PARTIAL}` on one side of its fraction bar only");
    Some(build_outcome(Code::IncompleteDerivative, reason, incomplete.span, Some(replacement)))
}

/// `u^T u^T`, or `u_i^T u_j^T`. A capital may be a square matrix.
fn find_double_transpose(product: &Tree, text: &str) -> Option<Outcome> {
    fn get_transposed(factor: &Tree) -> Option<&Tree> {
        let (Kind::Sup, [base, script]) = (&factor.kind, &factor.parts[..]) else { return None };
        let is_vector = predicates::is_symbol(base) && !queries::is_capital(predicates::plain(base));
        (queries::is_transpose_mark(script) && is_vector).then_some(base)
    }
    // A bracket around symbols holds arguments, as in `h^T(x)`. Any other bracket is a factor.
    let is_argument = |part: &Tree| predicates::is_symbol(part) || queries::is_separator(part);
    let is_argument_list = |factor: &Tree| factor.kind == queries::ROUND && factor.parts.iter().all(is_argument);
    let mut factors = queries::list_factors(product).iter().filter(|factor| !is_argument_list(factor)).peekable();
    while let Some(first) = factors.next() {
        let Some((left, second)) = get_transposed(first).zip(factors.peek().copied()) else { continue };
        let Some(right) = get_transposed(second) else { continue };
        if predicates::get_stem(left) == predicates::get_stem(right) {
            let reason = format!("both factors `{}` are transposed, so they do not conform", queries::to_latex(right));
            let replacement = text.get(right.span.range()).map(str::to_owned);
            return Some(build_outcome(Code::NonconformingProduct, reason, second.span, replacement));
        }
    }
    None
}

/// The variable of a definite integral in the side that gives its value.
fn find_escaped_variable(chain: &Tree) -> Option<Outcome> {
    chain.links().filter(|link| link.relation == Relation::Equal).find_map(|link| {
        let (Kind::BigOperator(BigOperator::Integral), [lower, upper, _, variable]) =
            (&link.left.kind, &link.left.parts[..])
        else {
            return None;
        };
        let name = variable.name()?;
        let is_definite =
            [lower, upper].iter().all(|bound| !bound.is_missing() && !queries::mentions_name(bound, name));
        // An operator, an evaluation bracket or a probability may bind the variable again.
        let may_bind = |node: &Tree| {
            matches!(node.kind, Kind::BigOperator(_) | Kind::Evaluated | Kind::Chain | Kind::Sub | Kind::Error(_))
                && queries::mentions_name(node, name)
                || node.name().is_some() && predicates::is_moment(node)
                || node.kind == Kind::Sub && !predicates::is_symbol(node)
        };
        let mut found = None;
        link.right.walk(&mut |node| found = found.or(queries::is_named(node, name).then_some(node.span)));
        let is_escaped = is_definite && !predicates::is_name(link.right) && !any(link.right, &may_bind);
        let reason = format!("`{name}` is used outside the definite integral that binds it");
        Some(build_outcome(Code::EscapedIndex, reason, found.filter(|_| is_escaped)?, None))
    })
}

/// `u_t ~ Normal(a u_t, s)`: a member of a sequence among the parameters of its own distribution.
fn find_circular_distribution(statement: &Tree) -> Option<Outcome> {
    let (subject, Relation::Follows, distribution) = queries::single_link(statement)? else { return None };
    let (_, parameters) = predicates::split_call(distribution)?;
    let is_member = subject.kind == Kind::Sub && predicates::is_symbol(subject);
    // The subject may be written as the argument of its density.
    let is_density = parameters.parts.iter().any(|part| part == subject);
    let mut found = None;
    parameters.walk(&mut |node| {
        let is_decorated = matches!(node.kind, Kind::Sup | Kind::Prime) && node.parts[0] == *subject;
        found = found.or((node == subject || is_decorated).then_some((node.span, is_decorated)));
    });
    let (span, is_decorated) = found?;
    let reason = format!("the distribution of `{0}` has `{0}` among its parameters", queries::to_latex(subject));
    (is_member && !is_density && !is_decorated && crate::elaborate::is_distribution(distribution))
        .then(|| build_outcome(Code::CircularDistribution, reason, span, None))
}
