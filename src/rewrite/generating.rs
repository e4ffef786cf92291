//! Moment-generating functions of expressions, and the distributions that they determine.

use super::probability::random_symbols;
use super::prover::{Prover, View};
use crate::kernel::{Theorem, build_expectation, build_exponential};
use crate::term::distributions;
use crate::term::{Op, Term, TermList};

impl<'a> Prover<'_, 'a> {
    /// `x ~ law` or `x | y ~ law`.
    pub fn prove_distribution(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, &[event, _, given]) = (self.kernel, claim.args()) else { return None };
        let &[observation] = given.args() else {
            return kernel.identify_distribution(claim, &mut |premise| self.prove(premise));
        };
        let condition = self.find_condition(observation)?;
        let family = self.compute_conditional_normal(event.body(), condition)?;
        kernel.identify_conditional(claim, [condition, family], &mut |premise| self.prove(premise))
    }

    /// The random variable whose value `observation` gives.
    pub fn find_condition(&self, observation: Term<'a>) -> Option<Term<'a>> {
        let (Op::At, &[label, value]) = observation.view() else { return None };
        let mut symbols = self.facts.starting.iter().flat_map(|fact| fact.from().find_all(Op::Symbol));
        value.is_random().then_some(value).or_else(|| symbols.find(|s| s.is_random() && s.name() == label.name()))
    }

    /// The means of `values` and their covariances, from the derivatives of the cumulant-generating function at zero.
    pub fn compute_cumulants(&mut self, values: &[Term<'a>]) -> Option<(Vec<Term<'a>>, Vec<Vec<Term<'a>>>)> {
        let terms = self.terms;
        let level = values.iter().map(|value| value.level()).max()?;
        let create = |(offset, &value): (usize, &Term<'a>)| {
            [terms.make_local("t", terms.make_space(value.shape()), level + offset), value]
        };
        let mut pairs: Vec<_> = values.iter().enumerate().map(create).collect();
        // The generating function of a positive variable may exist only for negative arguments.
        if let [[argument, value]] = &mut pairs[..]
            && value.is_scalar()
        {
            let is_negative = terms.close(*argument, self.against_zero(Op::Lt, *argument));
            *argument = terms.make_local("t", terms.make(Op::Such, &[is_negative]), level);
        }
        let generating = self.evaluate_generating_function(&pairs)?;
        let logarithm = self.normalise(terms.make(Op::Log, &[generating])).to();
        let origin: Vec<_> = pairs.iter().map(|&[argument, _]| (argument, terms.zero(argument.shape()))).collect();
        // The gradient of one entry is a unit vector, which only the entries multiply out.
        let view = if values.iter().any(|value| value.has(Op::Entry)) { View::Entries } else { View::Plain };
        let evaluate =
            |prover: &mut Self, term| prover.in_view(view, |p| p.normalise(terms.replace(term, &origin)).to());
        let (mut means, mut covariances) = (Vec::new(), Vec::new());
        for &(argument, _) in &origin {
            let gradient = self.compute_derivative(logarithm, argument);
            means.push(evaluate(self, gradient));
            let mut row = Vec::new();
            for &(other, _) in &origin {
                let entry = self.compute_derivative(gradient, other);
                row.push(evaluate(self, entry));
            }
            covariances.push(row);
        }
        Some((means, covariances))
    }

    fn evaluate_generating_function(&mut self, pairs: &[[Term<'a>; 2]]) -> Option<Term<'a>> {
        let generating = build_expectation(self.terms, build_exponential(self.terms, pairs));
        [View::Plain, View::Expanded, View::Integrals].into_iter().find_map(|view| {
            let value = self.in_view(view, |prover| prover.reduce_by_equations(generating).to());
            [Op::Expect, Op::Integral, Op::Prob].iter().all(|&op| !value.has(op)).then_some(value)
        })
    }

    /// The distribution of `value` as a function of `condition`, if the two are jointly normal.
    pub fn compute_conditional_normal(&mut self, value: Term<'a>, condition: Term<'a>) -> Option<Term<'a>> {
        let (terms, (means, covariances)) = (self.terms, self.compute_cumulants(&[value, condition])?);
        let observed = terms.make_local("y", terms.make_space(condition.shape()), value.level().max(condition.level()));
        let gain = terms.product(&[covariances[0][1], terms.make(Op::Inverse, &[covariances[1][1]])]);
        let mean = terms.add(&[means[0], terms.product(&[gain, terms.sub(observed, means[1])])]);
        let variance = terms.sub(covariances[0][0], terms.product(&[gain, covariances[1][0]]));
        let name = if value.is_scalar() { "Normal" } else { "MultivariateNormal" };
        let distribution = terms.make_named(Op::Distribution, name, &[mean, variance]);
        terms.find_mismatch(distribution).is_none().then(|| terms.close(observed, distribution))
    }

    /// One step on the expectation `term` that uses the named distributions among the facts.
    pub fn apply_distributions(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let is_exponential = term.domain().op() == Op::Exp;
        self.facts.starting.iter().any(|fact| fact.from().has(Op::Follows)).then_some(())?;
        self.match_linear_form(term)
            .or_else(|| is_exponential.then(|| self.factor_draws(term).or_else(|| self.split_exponent(term)))?)
            .or_else(|| (is_exponential || self.view >= View::Expanded).then(|| self.condition_on_parents(term))?)
            .or_else(|| self.evaluate_conditional_moment(term))
            .or_else(|| self.apply_guarded_moment(term))
    }

    /// `E[x]` or `E[x²]` of a distribution whose moments exist only for some parameters.
    fn apply_guarded_moment(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        let is_guarded = |fact: &Theorem<'a>| {
            fact.from().op() == Op::Follows
                && distributions::build_mean(self.terms, fact.from().args()[1]).is_some_and(|mean| mean.op() == Op::If)
        };
        let facts: Vec<_> = self.facts.starting.iter().copied().filter(is_guarded).collect();
        facts
            .into_iter()
            .find_map(|fact| kernel.evaluate_moment(term, fact, &mut |guard| self.prove_side_condition(guard)))
    }

    /// `E[exp(L)]` or `E[L²]` for a linear form `L` in one draw `x`, from the fact about `tᵀ x` for all `t`.
    fn match_linear_form(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms, operand) = (self.kernel, self.terms, term.domain());
        matches!(operand.op(), Op::Exp | Op::Pow).then_some(())?;
        let is_about_form = |fact: &Theorem<'a>| {
            let (equation, op) = (fact.from().domain().body(), fact.from().op());
            let moment = equation.domain();
            (op, equation.op(), moment.op(), moment.domain().op()) == (Op::ForAll, Op::Eq, Op::Expect, operand.op())
                && moment.body() == term.body()
                && moment.domain().may_overlap(operand)
        };
        let facts: Vec<_> = self.facts.starting.iter().copied().filter(is_about_form).collect();
        facts.into_iter().find_map(|fact| {
            let form = fact.from().domain().body().domain().domain().domain();
            let draw = Some(form.body()).filter(|draw| draw.is_random() && draw.loose_depth() == 0)?;
            let slopes: Vec<_> =
                draw.parts(Op::Block).iter().map(|&part| self.compute_derivative(operand.domain(), part)).collect();
            let argument = if draw.op() == Op::Block { terms.make_blocks(1, &slopes) } else { slopes[0] };
            let zeros: Vec<_> = draw.parts(Op::Block).iter().map(|&part| (part, terms.zero(part.shape()))).collect();
            (!argument.is_random() && !terms.replace(operand, &zeros).is_random()).then_some(())?;
            let instance = kernel.orient_equation(self.specialise_fact(fact, &[argument])?, false)?;
            let same = kernel.prove_by_congruence(term, instance.from(), &mut |claim| {
                self.prove_by_normal_form(claim)
                    .or_else(|| self.in_view(View::Entries, |prover| prover.prove_by_normal_form(claim)))
            })?;
            kernel.compose(self.as_step(same)?, instance)
        })
    }

    /// `E[exp(a + b)]` as a product, where `a` and `b` are independent.
    fn split_exponent(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms, exponential) = (self.kernel, self.terms, term.domain());
        random_symbols(exponential).into_iter().find_map(|variable| {
            let (own, others): (TermList, TermList) =
                exponential.body().parts(Op::Add).iter().copied().partition(|part| part.contains(variable));
            (!others.is_empty()).then_some(())?;
            let split = self.instantiate_named_rule(
                "exp-sum",
                &[("a", terms.add(&own)), ("b", terms.add(&others))],
                &mut Self::prove_goal,
            )?;
            let split = kernel.compose(kernel.rearrange(exponential, split.from())?, split)?;
            let product = self.rewrite_operand(term, &mut |_, _| Some(split))?;
            self.continue_with(product, Self::by_independence)
        })
    }

    /// `E[exp(Σ_i g(x_i))]` as a product over the draws.
    fn factor_draws(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, exponent) = (self.kernel, term.domain().body());
        let sum = exponent.find_all(Op::Sum).into_iter().find(|sum| sum.is_random() && sum.loose_depth() == 0)?;
        let gathered = kernel.collect_operands(exponent, sum)?;
        let step = self.rewrite_operand(term, &mut |prover, exponential| {
            prover.rewrite_arguments(exponential, &mut |_, _| Some(gathered))
        });
        let step = step.unwrap_or_else(|| kernel.prove_reflexivity(term));
        let mut facts = self.facts.starting.clone().into_iter();
        let factored =
            facts.find_map(|fact| kernel.factor_draws(step.to(), fact, &mut |claim| self.prove_goal(claim)))?;
        // Equal factors make a power, which the normal form would write as an exponential first.
        let evaluated = self.rewrite_operand(factored.to(), &mut |prover, factor| {
            let plain = prover.reduce_by_equations(factor);
            Some(if plain.to().has(Op::Expect) {
                prover.in_view(View::Integrals, |p| p.reduce_by_equations(factor))
            } else {
                plain
            })
        });
        kernel.compose(
            kernel.compose(step, factored)?,
            evaluated.unwrap_or_else(|| kernel.prove_reflexivity(factored.to())),
        )
    }

    /// `E[g(x)]` as `E[E[g(x) | y]]`, where the distribution of `x` is given for each `y`.
    fn condition_on_parents(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = term.body().args().is_empty().then_some((self.kernel, self.terms))?;
        let draws = self.facts.starting.iter().map(|fact| fact.from()).filter(|fact| fact.op() == Op::Follows);
        let draws: Vec<_> = draws.filter(|draw| draw.body().is_random()).collect();
        draws.into_iter().filter(|draw| term.domain().contains(draw.domain().body())).find_map(|draw| {
            let nested = build_expectation(terms, terms.make(Op::Expect, &[term.domain(), draw.body()]));
            let tower = kernel.apply_symmetry(kernel.unfold_probability(nested, &mut |_| None)?, &mut |claim| {
                self.prove_goal(claim)
            })?;
            let inner = Some(self.reduce_by_equations(nested.domain())).filter(|inner| !inner.to().has(Op::Expect))?;
            (!inner.to().has(Op::Prob)).then_some(())?;
            kernel.compose(tower, self.rewrite_operand(nested, &mut |_, _| Some(inner))?)
        })
    }

    /// A first or second conditional moment of a component of a joint normal distribution.
    fn evaluate_conditional_moment(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let (&[value], &[observation]) = (&random_symbols(term.domain())[..], term.body().args()) else { return None };
        let is_joint = |fact: &Theorem<'a>| {
            let subject = fact.from().domain().body();
            fact.from().op() == Op::Follows && subject.op() == Op::Block && subject.args().contains(&value)
        };
        (term.domain().op() != Op::Exp && self.facts.starting.iter().any(is_joint)).then_some(())?;
        let family = self.compute_conditional_normal(value, self.find_condition(observation)?)?;
        let event = terms.make(Op::At, &[terms.make_named(Op::Label, value.name(), &[]), value]);
        let truth =
            self.prove(terms.make(Op::Follows, &[event, terms.apply_lambda(family, observation.body()), term.body()]))?;
        kernel.evaluate_moment(
            term,
            kernel.prove_from_truth(truth, &mut |condition| self.prove(condition))?,
            &mut |_| None,
        )
    }
}
