//! How a problem is read where a step of a derivation would be ambiguous.

use super::Context;
use crate::conventions::Convention;
use crate::syntax::{self, Kind, Relation, queries};
use crate::term::{Op, Term};

/// The parser takes `d^2/dx^2` for up to this many factors.
const MAX_OPERATOR_FACTORS: usize = 5;

/// `d/dx (f + g)` for `d/dx f + g`: a problem that starts with its only derivative asks for that of the whole sum.
pub fn widen_derivative(context: &Context<'_>, text: &str) -> String {
    let tree = syntax::parse_statement(text);
    let factors = tree.parts.first().filter(|_| tree.kind == Kind::Sum).map_or(&[][..], queries::list_factors);
    let is_derivative = |candidate: &String| {
        let is_only_one = |call: Term<'_>| call.op() == Op::Derivative && call.domain().body().op() == Op::Add;
        context.inspect_formula(candidate, |_, term| is_only_one(term).then_some(())).is_some()
    };
    let has_later_derivative = tree.parts.iter().skip(1).any(|summand| {
        let summand = text.get(summand.span.range()).unwrap_or_default();
        context.inspect_formula(summand, |_, term| term.has(Op::Derivative).then_some(())).is_some()
    });
    let widen = |(position, operand): (usize, &syntax::Tree)| {
        let is_bracketed = position + 1 == factors.len() && queries::is_arguments(operand);
        let (operator, sum) = text.split_at_checked(operand.span.start).filter(|_| !is_bracketed)?;
        Some(format!("{operator} ({sum})"))
    };
    let mut candidates = factors.iter().enumerate().skip(1).take(MAX_OPERATOR_FACTORS).filter_map(widen);
    candidates.find(is_derivative).filter(|_| !has_later_derivative).unwrap_or_else(|| text.into())
}

/// An entropy or divergence with the distribution from `givens` for each variable in it, as `H(distribution)` for
/// `H[x]`.
pub fn substitute_distribution(text: &str, givens: &[&str]) -> Option<String> {
    let tree = syntax::parse_statement(text);
    let [head, group] = queries::list_factors(&tree) else { return None };
    let draws: Vec<_> = givens
        .iter()
        .map(|given| (*given, syntax::parse_statement(given)))
        .filter(|given| given.1.links().any(is_draw))
        .collect();
    let get_distribution_text = |argument: &syntax::Tree| {
        let drawn = draws.iter().find_map(|(given, statement)| {
            let (subject, _, distribution) = queries::single_link(statement)?;
            // A parameter with a distribution of its own makes the distribution a mixture.
            let is_parent =
                |other: &(&str, syntax::Tree)| queries::any(distribution, &|node| other.1.parts.first() == Some(node));
            (subject.name()? == argument.name()? && !draws.iter().any(is_parent))
                .then(|| given.get(distribution.span.range()))?
        });
        drawn.or_else(|| crate::elaborate::is_distribution(argument).then(|| text.get(argument.span.range()))?)
    };
    let distributions =
        queries::list_items(&group.parts).into_iter().map(get_distribution_text).collect::<Option<Vec<_>>>()?;
    match distributions[..] {
        _ if !queries::is_arguments(group) => None,
        [distribution] if Convention::EntropyQuestion.contains(head.name()?) => Some(format!("H({distribution})")),
        [first, second] if queries::to_latex(head).contains("KL") => Some(format!("KL({first} || {second})")),
        _ => None,
    }
}

fn is_draw(link: syntax::Link<'_>) -> bool {
    link.relation == Relation::Follows
}

/// Declares the variable of a derivative or an optimum a square matrix, if it would be a scalar although it is a bold
/// capital, or a capital between the bars of a determinant.
pub fn declare_variables(context: &mut Context<'_>, text: &str) {
    let name = context.inspect_formula(text, |terms, term| {
        let function = (term.op() == Op::Derivative || term.op().is_optimiser()).then(|| term.domain())?;
        let (variable, body) = terms.open(function);
        let is_marked = queries::is_bold(function.name()) || body.contains(terms.make(Op::Abs, &[variable]));
        let is_capital = queries::is_capital(queries::plain_letter(function.name()));
        (variable.is_scalar() && is_capital && is_marked).then(|| function.name().to_owned())
    });
    let Some(name) = name else { return };
    let mut declared = context.clone();
    let size = declared.terms.scalar(&declared.make_fresh_name(Convention::VectorLength.get_names()));
    declared.declare_space(&name, declared.terms.make(Op::Space, &[size, size]));
    if declared.inspect_formula(text, |_, _| Some(())).is_some() {
        *context = declared;
    }
}
