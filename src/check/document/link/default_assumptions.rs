//! The assumptions that apply to every document by default.

use crate::check::signs::{build_scalar_propositions, make_convention};
use crate::conventions::Convention;
use crate::term::{Op, Problem, Term, TermArena, distributions};

pub fn apply_defaults<'a>(terms: &'a TermArena<'a>, problem: &mut Problem<'a>) {
    compare_parameters(terms, problem);
    let assumed = collect_ranges(terms, problem);
    let distributions: Vec<_> =
        problem.facts.iter().filter(|fact| fact.proposition.has(Op::Follows)).map(|fact| fact.source).collect();
    problem.facts.retain(|fact| {
        fact.proposition.op() != Op::PositiveDefinite || fact.source.is_some() && !distributions.contains(&fact.source)
    });
    drop_redundant_distributions(problem);
    for proposition in assumed {
        if problem.facts.iter().all(|fact| fact.proposition != proposition) {
            problem.facts.push(make_convention(proposition));
        }
    }
}

/// One distribution is written twice to simplify its parameters.
fn compare_parameters<'a>(terms: &'a TermArena<'a>, problem: &mut Problem<'a>) {
    if let (Op::Eq, &[left, right]) = problem.claim.view()
        && (left.op(), right.op()) == (Op::Distribution, Op::Distribution)
        && left.name() == right.name()
    {
        let pairs = left.args().iter().zip(right.args()).filter(|(a, b)| a != b);
        let equations: Vec<_> = pairs.map(|(&a, &b)| terms.make(Op::Eq, &[a, b])).collect();
        if !equations.is_empty() {
            problem.claim = terms.make(Op::And, &equations);
        }
    }
}

/// A distribution's parameters are in range, a density is taken within its support, and a scale or a count is positive.
fn collect_ranges<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Vec<Term<'a>> {
    let mut assumed = Vec::new();
    for term in problem.facts.iter().map(|fact| fact.proposition).chain([problem.claim]) {
        for distribution in
            term.find_all(Op::Distribution).into_iter().filter(|distribution| distribution.loose_depth() == 0)
        {
            assumed.extend(
                distributions::parameter_conditions(terms, distribution)
                    .into_iter()
                    .flatten()
                    .filter_map(|range| simplify_range(terms, range)),
            );
        }
    }
    for density in problem.claim.find_all(Op::Density).into_iter().filter(|density| density.loose_depth() == 0) {
        if let &[distribution, point] = density.args()
            && point.op() == Op::Symbol
        {
            assumed.extend(distributions::support_conditions(terms, distribution, point).into_iter().flatten());
        }
    }
    assumed.extend(build_scalar_propositions(terms, problem.claim, |symbol, value| {
        // A stated range replaces the convention.
        let is_range = |fact: Term<'a>| match fact.view() {
            (Op::In, &[element, set]) => element == value && set.op() == Op::Integers,
            (op, sides) => {
                op.is_comparison()
                    && !matches!(op, Op::Eq | Op::Ne)
                    && sides.contains(&value)
                    && sides.iter().any(|side| side.is_constant())
            }
        };
        let has_range = problem.facts.iter().any(|fact| fact.source.is_some() && is_range(fact.proposition));
        (is_scale_or_count(symbol.name()) && !has_range).then(|| terms.make(Op::Gt, &[value, terms.int(0)]))
    }));
    assumed
}

/// A covariance `σ² V` constrains `V`. One that is a product of matrices may well be singular.
fn simplify_range<'a>(terms: &'a TermArena<'a>, range: Term<'a>) -> Option<Term<'a>> {
    let (Op::PositiveDefinite, &[matrix]) = range.view() else { return Some(range) };
    let mut base_matrix = *matrix.parts(Op::Mul).iter().find(|factor| !factor.is_scalar())?;
    if let (Op::Inverse, &[inverted]) = base_matrix.view() {
        base_matrix = *inverted.parts(Op::Mul).iter().find(|factor| !factor.is_scalar())?;
    }
    (base_matrix.op() == Op::Symbol).then(|| terms.make(Op::PositiveDefinite, &[base_matrix]))
}

/// `σ` with two indices is a covariance, which may be negative.
fn is_scale_or_count(name: &str) -> bool {
    let (stem, script) = name.split_once('_').unwrap_or((name, ""));
    let indices = script.trim_matches(['{', '}']);
    Convention::Positive.contains(stem)
        && (indices.len() <= 1 || indices.starts_with('\\') || Convention::SampleCount.contains(stem))
}

/// In a step of plain algebra, distributions give only shapes and ranges. Those of several uses of a letter may be
/// inconsistent.
fn drop_redundant_distributions(problem: &mut Problem<'_>) {
    let is_probabilistic = |term: Term<'_>| {
        [Op::Prob, Op::Expect, Op::Covariance, Op::Follows, Op::Independent, Op::Support].iter().any(|&op| term.has(op))
    };
    let is_equation = |term: Term<'_>| term.has(Op::Eq) && !term.has(Op::Follows);
    let mut equations = problem.facts.iter().filter(|fact| !fact.implied && is_equation(fact.proposition));
    if !is_probabilistic(problem.claim) && !equations.any(|fact| is_probabilistic(fact.proposition)) {
        problem.facts.retain(|fact| !is_probabilistic(fact.proposition));
        problem.facts.iter_mut().for_each(|fact| fact.implied = false);
    }
}
