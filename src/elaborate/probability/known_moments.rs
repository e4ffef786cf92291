//! The moments that follow from `x ~ law`, as facts.

use crate::term::distributions;
use crate::term::{Op, Term, TermArena};

/// The formula of a moment, and the condition under which it exists.
fn split_guard<'a>(terms: &TermArena<'a>, moment: Term<'a>) -> Option<(Term<'a>, Option<Term<'a>>)> {
    match moment.view() {
        (Op::If, &[test, value, otherwise]) if otherwise == terms.recip(terms.int(0)) => Some((value, Some(test))),
        _ => (!moment.has(Op::If)).then_some((moment, None)),
    }
}

/// The facts for `value | given ~ law`. `argument` is a fresh symbol with the shape of `value`.
pub fn list_moments<'a>(
    terms: &TermArena<'a>,
    [value, distribution, given]: [Term<'a>; 3],
    argument: Term<'a>,
) -> Vec<Term<'a>> {
    let expect = |operand| terms.make(Op::Expect, &[operand, given]);
    let covary = |left, right| terms.make(Op::Covariance, &[left, right, given]);
    let equate = |left, right| terms.make(Op::Eq, &[left, right]);
    let project = |vector| terms.product(&[terms.transpose(argument), vector]);
    let space = terms.make_space(argument.shape());
    let bind = |op, domain, body| terms.make(op, &[terms.lambda("t", argument, domain, body)]);
    let (mean, variance) =
        (distributions::build_mean(terms, distribution), distributions::build_variance(terms, distribution));
    let mut facts = Vec::new();
    for (moment, formula) in [(expect(value), mean), (covary(value, value), variance)] {
        facts.extend(formula.filter(|formula| !formula.has(Op::If)).map(|formula| equate(moment, formula)));
    }
    if let Some((formula, guard)) =
        distributions::build_mgf(terms, distribution, argument).and_then(|mgf| split_guard(terms, mgf))
    {
        let domain = guard.map_or(space, |test| bind(Op::Such, space, test));
        facts.push(bind(Op::ForAll, domain, equate(expect(terms.make(Op::Exp, &[project(value)])), formula)));
    }
    let (Some(mean), Some(variance), true) = (mean, variance, value.shape().is_column()) else { return facts };
    if value.op() != Op::Block {
        let square = |term| terms.pow(term, terms.int(2));
        let square_norm = |vector| terms.product(&[terms.transpose(vector), vector]);
        let second = terms.add(&[project(terms.product(&[variance, argument])), square(project(mean))]);
        facts.push(bind(Op::ForAll, space, equate(expect(square(project(value))), second)));
        let total = terms.add(&[terms.make(Op::Trace, &[variance]), square_norm(mean)]);
        facts.push(equate(expect(square_norm(value)), total));
        return facts;
    }
    let (components, count) = (value.args(), value.args().len());
    if let (&[first, second], (Op::Block, &[a, b, c, d])) = (components, variance.view())
        && (terms.rows(a), terms.rows(d)) == (terms.rows(first), terms.rows(second))
    {
        // The diagonal blocks of a positive definite matrix, and their Schur complements
        let complement =
            |own, left, other, right| terms.sub(own, terms.product(&[left, terms.make(Op::Inverse, &[other]), right]));
        let blocks = [a, d, complement(a, b, d, c), complement(d, c, a, b)];
        facts.extend(blocks.into_iter().filter(|block| !block.is_constant()).map(|block| match block.is_scalar() {
            true => terms.make(Op::Gt, &[block, terms.int(0)]),
            false => terms.make(Op::PositiveDefinite, &[block]),
        }));
    }
    for (row, &component) in components.iter().enumerate() {
        let mut pairs = Vec::new();
        match mean.view() {
            (Op::Zero, _) => pairs.push([expect(component), terms.zero(component.shape())]),
            (Op::Block, means) if means.len() == count => pairs.push([expect(component), means[row]]),
            _ => {}
        }
        if variance.op() == Op::Block && variance.args().len() == count * count {
            let get_pair =
                |column: usize| [covary(component, components[column]), variance.args()[row * count + column]];
            pairs.extend((row..count).map(get_pair));
        }
        // Blocks of other sizes than the components describe other variables.
        if pairs.iter().all(|[moment, formula]| moment.shape() == formula.shape()) {
            facts.extend(pairs.into_iter().map(|[moment, formula]| equate(moment, formula)));
        }
    }
    facts
}
