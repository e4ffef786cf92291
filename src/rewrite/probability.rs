//! Joint densities, independence and means.

use super::facts::is_applicable;
use super::prover::{Prover, View};
use crate::kernel::Theorem;
use crate::term::{Op, Term};

impl<'a> Prover<'_, 'a> {
    /// A conditional density as a ratio of joint ones, or a joint one as a product.
    pub fn joint_density(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.kernel.unfold_probability(term, &mut |_| None).or_else(|| self.by_independence(term))
    }

    pub fn rewrite_expectation(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let simpler = self.kernel.unfold_probability(term, &mut |_| None).or_else(|| self.sum_outside(term));
        let factored = simpler.or_else(|| self.by_independence(term)).or_else(|| self.by_distinct_members(term));
        factored.or_else(|| self.apply_distributions(term)).or_else(|| {
            let variables = random_symbols(term.domain());
            let supports = (self.view == View::Integrals).then(|| {
                variables.iter().map(|&variable| self.rewrite_support(variable)).collect::<Option<Vec<_>>>()
            })??;
            self.kernel.mean_as_integral(term, &supports)
        })
    }

    /// The mean of a sum, or of a product with one, as the sum of the means.
    fn sum_outside(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, operand) = (self.kernel, Some(term.domain()).filter(|operand| operand.has(Op::Sum))?);
        let finite = operand
            .parts(Op::Mul)
            .iter()
            .filter(|factor| factor.is_random() && !factor.has(Op::Infinity) && !factor.has(Op::Support));
        let gathered =
            finite.copied().collect::<Vec<_>>().into_iter().find_map(|factor| self.under_one_sum(operand, factor))?;
        let step =
            self.rewrite_operand(term, &mut |_, _| Some(gathered)).unwrap_or_else(|| kernel.prove_reflexivity(term));
        kernel.compose(step, kernel.swap_operators(step.to(), &mut |condition| self.prove_side_condition(condition))?)
    }

    /// `E[X_i X_j]` under a sum, where the members are independent unless `i = j`.
    fn by_distinct_members(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, &[first, second]) = (self.terms, &random_symbols(term.domain())[..]) else { return None };
        let (&[family, i], &[same, j]) = (first.args(), second.args()) else { return None };
        let is_open = family == same
            && i.op() == Op::Local
            && self.facts.has_general(Op::Independent)
            && term.domain().op() == Op::Mul;
        (is_open && self.decide_goal(terms.make(Op::Ne, &[i, j])).is_none()).then_some(())?;
        let (own, other): (Vec<_>, Vec<_>) = term.domain().args().iter().partition(|factor| factor.contains(first));
        let apart = terms.mul(&[own, other].map(|factors| terms.make(Op::Expect, &[terms.mul(&factors), term.body()])));
        let values = [("f", terms.close(i, term)), ("g", terms.close(i, apart)), ("i", i), ("j", j)];
        self.instantiate_named_rule("split-diagonal", &values, &mut Self::prove)
    }

    /// The derivative of a density, summed over all values, as the derivative of its total.
    pub fn derivative_outside(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, body) = (self.kernel, term.domain().body());
        (term.op() != Op::Expect && body.op() == Op::Derivative && body.domain().body().op() == Op::Prob)
            .then_some(())?;
        let swapped = kernel.swap_operators(term, &mut |condition| self.prove_side_condition(condition))?;
        self.continue_with(swapped, |prover, derivative| {
            prover.rewrite_operand(derivative, &mut |_, total| kernel.marginalise(total))
        })
    }

    /// A sum over the listed values `z_1, ..., z_K` of a random variable, as one over its support.
    pub fn over_values(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (term.op() == Op::Sum && term.has(Op::Prob)).then_some((self.kernel, self.terms))?;
        let (index, body) = terms.open(term.domain());
        let wholes = self.facts.starting.iter().map(|fact| fact.from()).chain([kernel.claim]);
        let is_listed =
            |support: &Term<'a>| support.body().op() == Op::Image && support.body().body().domain() == index.domain();
        let supports: Vec<_> = wholes.flat_map(|whole| whole.find_all(Op::Support)).filter(is_listed).collect();
        supports.into_iter().find_map(|support| {
            let value = terms.apply_lambda(support.body().body(), index);
            let f = terms.lambda("x", value, support, body);
            (body.contains(terms.make(Op::At, &[support.domain(), value])) && !f.contains(index)).then_some(())?;
            let listed = kernel.compute(terms.make(Op::Integral, &[f])).filter(|listed| listed.to() == term)?;
            kernel.apply_symmetry(listed, &mut |condition| self.prove_goal(condition))
        })
    }

    fn rewrite_support(&mut self, variable: Term<'a>) -> Option<Theorem<'a>> {
        self.instantiate_facts_for(variable);
        let about = |fact: &Theorem<'a>| matches!(fact.from().view(), (Op::In, &[element, set]) if element == variable && set.op() == Op::Support);
        self.facts.others.iter().copied().find(about)
    }

    pub fn by_independence(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let members = match term.op() {
            Op::Prob => term.args()[1].args().to_vec(),
            _ => random_symbols(term.domain())
                .into_iter()
                .map(|value| terms.make(Op::At, &[terms.make_named(Op::Label, value.name(), &[]), value]))
                .collect(),
        };
        (members.len() > 1).then_some(())?;
        members.iter().for_each(|member| self.instantiate_facts_for(member.body()));
        self.meet_pairs(&members.iter().map(|member| member.body()).collect::<Vec<_>>());
        let facts: Vec<_> = self
            .facts
            .others
            .iter()
            .copied()
            .filter(|&fact| fact.from().op() == Op::Independent && is_applicable(fact, term))
            .collect();
        let step = facts
            .into_iter()
            .find_map(|fact| kernel.apply_independence(term, fact, &mut |condition| self.prove_goal(condition)));
        if step.is_none() && members.len() <= 3 {
            let events = |members: &[Term<'a>]| terms.make(Op::Events, members);
            let turns =
                (0..if members.len() == 2 { 1 } else { 3 }).map(|turn| [&members[turn..], &members[..turn]].concat());
            self.abduced_conditions.extend(turns.map(|members| {
                terms.make(Op::Independent, &[events(&members[..1]), events(&members[1..2]), events(&members[2..])])
            }));
        }
        step
    }
}

/// The outermost symbols and members of families in `term` that are random.
pub fn random_symbols(term: Term<'_>) -> Vec<Term<'_>> {
    let mut found = Vec::new();
    term.walk(&mut |part| {
        let is_variable =
            part.op() == Op::Symbol || part.op() == Op::Apply && part.domain().is_random() && part.loose_depth() == 0;
        found.extend((part.is_random() && is_variable).then_some(part));
        part.is_random() && !is_variable
    });
    found
}
