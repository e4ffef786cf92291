//! Writes a joint normal distribution of two variables as a Bayesian network, which the search can sample.

use crate::term::{Fact, Op, Problem, Term, TermArena};

/// The problem with each `(x, y) ~ Normal(..)` replaced by the distributions of `y` and of `x | y`. `None` if it has
/// no such fact.
pub fn factor_joint_normals<'a>(terms: &TermArena<'a>, problem: &Problem<'a>) -> Option<Problem<'a>> {
    let mut factored: Option<Problem<'a>> = None;
    for fact in &problem.facts {
        let Some(draws) = factor_draw(terms, fact.proposition) else { continue };
        let facts = &mut factored.get_or_insert_with(|| problem.clone()).facts;
        let event = fact.proposition.domain();
        facts.retain(|other| other.source != fact.source || !other.implied && !other.proposition.contains(event));
        facts.extend(draws.map(|proposition| Fact { proposition, ..*fact }));
    }
    factored
}

fn factor_draw<'a>(terms: &TermArena<'a>, statement: Term<'a>) -> Option<[Term<'a>; 2]> {
    let (Op::Follows, &[event, distribution, given]) = statement.view() else { return None };
    let ((Op::Block, &[x, y]), &[mean, covariance]) = (event.body().view(), distribution.args()) else { return None };
    let (Op::Block, &[xx, xy, yx, yy]) = covariance.view() else { return None };
    let [x_mean, y_mean] = match mean.view() {
        (Op::Zero, _) => [x, y].map(|value| terms.zero(value.shape())),
        (Op::Block, &[first, second]) => [first, second],
        _ => return None,
    };
    let is_supported = distribution.name() == "MultivariateNormal"
        && given.args().is_empty()
        && x != y
        && [x, y].iter().all(|value| value.op() == Op::Symbol)
        && (x_mean.shape(), terms.rows(xx)) == (x.shape(), terms.rows(x));
    is_supported.then_some(())?;
    let observe = |value: Term<'a>| terms.make(Op::At, &[terms.make_named(Op::Label, value.name(), &[]), value]);
    let draw = |value: Term<'a>, parameters: [Term<'a>; 2], parents: &[Term<'a>]| {
        let distribution = terms.make_named(
            Op::Distribution,
            if value.is_scalar() { "Normal" } else { distribution.name() },
            &parameters,
        );
        terms.make(Op::Follows, &[observe(value), distribution, terms.make(Op::Events, parents)])
    };
    let gain = terms.product(&[xy, terms.make(Op::Inverse, &[yy])]);
    let conditional_mean = terms.add(&[x_mean, terms.product(&[gain, terms.sub(y, y_mean)])]);
    let conditional_variance = terms.sub(xx, terms.product(&[gain, yx]));
    Some([draw(y, [y_mean, yy], &[]), draw(x, [conditional_mean, conditional_variance], &[observe(y)])])
}
