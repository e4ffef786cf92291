//! Distributions of expressions, by their moment-generating functions.

use super::{Discharger, Kernel, Theorem, discharge_condition};
use crate::term::distributions;
use crate::term::{Op, Term, TermArena};

/// `E[operand]`, with no condition.
pub fn build_expectation<'a>(terms: &TermArena<'a>, operand: Term<'a>) -> Term<'a> {
    terms.make(Op::Expect, &[operand, terms.make(Op::Events, &[])])
}

/// `exp(tᵀ x + sᵀ y + ..)` for the `pairs` `[t, x]`, `[s, y]`, ..
pub fn build_exponential<'a>(terms: &TermArena<'a>, pairs: &[[Term<'a>; 2]]) -> Term<'a> {
    let products = pairs.iter().map(|&[argument, value]| terms.product(&[terms.transpose(argument), value]));
    terms.make(Op::Exp, &[terms.add(&products.collect::<Vec<_>>())])
}

impl<'a> Kernel<'a> {
    /// `x ~ law`, since generating functions that agree on an open set belong to one distribution.
    pub fn identify_distribution(&self, claim: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let (Op::Follows, &[event, distribution, given]) = claim.view() else { return None };
        let (terms, value) = (self.terms, event.body());
        (value.is_random() && !distribution.is_random() && given.args().is_empty()).then_some(())?;
        let mut argument = terms.make_local("t", terms.make_space(value.shape()), claim.level());
        if distributions::build_mgf(terms, distribution, argument)?.has(Op::If) {
            let is_negative = terms.close(argument, terms.make(Op::Lt, &[argument, terms.int(0)]));
            argument = terms.make_local("t", terms.make(Op::Such, &[is_negative]), claim.level());
        }
        let generating = build_expectation(terms, build_exponential(terms, &[[argument, value]]));
        let equation = terms.make(Op::Eq, &[generating, distributions::build_mgf(terms, distribution, argument)?]);
        terms.find_mismatch(equation).is_none().then_some(())?;
        let premise = discharge_condition(discharger, terms.make(Op::ForAll, &[terms.close(argument, equation)]))?;
        Some(self.built_in("generating-function", claim, self.truth, &[premise]))
    }

    /// `x | y ~ law`, where `family` maps each value of the random `condition` to a distribution. That is the
    /// conditional distribution if it gives the joint generating function of `x` and `condition`.
    pub fn identify_conditional(
        &self,
        claim: Term<'a>,
        [condition, family]: [Term<'a>; 2],
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (Op::Follows, &[event, distribution, given]) = claim.view() else { return None };
        let (Op::At, &[label, observed]) = given.args().first().filter(|_| given.args().len() == 1)?.view() else {
            return None;
        };
        let (terms, value) = (self.terms, event.body());
        let is_named = condition.op() == Op::Symbol && label == terms.make_named(Op::Label, condition.name(), &[]);
        // The value at one point is determined only if the family is continuous.
        let has_jump = [Op::If, Op::Indicator, Op::Sign, Op::Floor, Op::Ceil].iter().any(|&op| family.has(op));
        let is_valid = value.is_random()
            && condition.is_random()
            && (observed == condition || is_named && !observed.is_random())
            && (family.op(), family.domain()) == (Op::Lambda, terms.make_space(condition.shape()))
            && observed.shape() == condition.shape()
            && !(family.is_random() || family.has(Op::Expect) || family.has(Op::Covariance) || has_jump);
        let expected = is_valid.then(|| terms.apply_lambda(family, observed))?;
        let mut premises = vec![self.prove_by_congruence(distribution, expected, discharger)?];
        let first = terms.make_local("t", terms.make_space(value.shape()), claim.level().max(family.level()));
        let second = terms.make_local("s", terms.make_space(condition.shape()), first.level());
        let inner = distributions::build_mgf(terms, terms.apply_lambda(family, condition), first)
            .filter(|mgf| !mgf.has(Op::If))?;
        let operands = [
            build_exponential(terms, &[[first, value], [second, condition]]),
            terms.mul(&[inner, build_exponential(terms, &[[second, condition]])]),
        ];
        let equation = terms.make(Op::Eq, &operands.map(|operand| build_expectation(terms, operand)));
        terms.find_mismatch(equation).is_none().then_some(())?;
        let bind = |body, local| terms.make(Op::ForAll, &[terms.close(local, body)]);
        premises.push(discharge_condition(discharger, bind(bind(equation, second), first))?);
        Some(self.built_in("generating-function", claim, self.truth, &premises))
    }

    /// `E[x | y]` or `E[x² | y]`, from the `fact` that `x | y` has a named distribution. The discharger shows that it
    /// exists.
    pub fn evaluate_moment(
        &self,
        term: Term<'a>,
        fact: Theorem<'a>,
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (Op::Follows, &[event, distribution, given]) = fact.from().view() else { return None };
        let (terms, value) = (self.terms, event.body());
        (fact.is_certain() && value.is_random() && term.op() == Op::Expect && term.body() == given).then_some(())?;
        let square = |x: Term<'a>| match x.is_scalar() {
            true => terms.pow(x, terms.int(2)),
            false => terms.product(&[x, terms.transpose(x)]),
        };
        let mean = distributions::build_mean(terms, distribution)?;
        let moment = match term.domain() {
            operand if operand == value => mean,
            operand if operand == square(value) => {
                terms.add(&[distributions::build_variance(terms, distribution)?, square(mean)])
            }
            _ => return None,
        };
        let mut premises = vec![fact];
        for guarded in moment.find_all(Op::If) {
            premises.push(discharge_condition(
                discharger,
                Some(guarded.domain()).filter(|guard| guard.loose_depth() == 0)?,
            )?);
        }
        (moment.shape() == term.shape()).then(|| self.built_in("mean", term, moment, &premises))
    }

    /// `E[exp(Σ_i g(x_i))] = Π_i E[exp(g(x_i))]`, from the `fact` that draws each `x_i`. Draws are independent.
    pub fn factor_draws(
        &self,
        term: Term<'a>,
        fact: Theorem<'a>,
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (Op::Expect, &[operand, given]) = term.view() else { return None };
        let (Op::Sum, &[function]) = Some(operand).filter(|operand| operand.op() == Op::Exp)?.body().view() else {
            return None;
        };
        let (terms, range) = (self.terms, function.domain());
        (given.args().is_empty() && range.op() == Op::Range && !range.has(Op::Infinity) && !range.is_random())
            .then_some(())?;
        let (index, summand) = terms.open(function);
        let (Op::ForAll, &[draws]) = fact.from().view() else { return None };
        let (Op::Follows, &[event, distribution, parents]) = terms.apply_lambda(draws, index).view() else {
            return None;
        };
        let member = event.body();
        let is_valid = fact.is_certain()
            && matches!(member.view(), (Op::Apply, &[family, only]) if family.op() == Op::Symbol && only == index)
            && !distribution.is_random()
            && parents.args().is_empty()
            && !terms.replace(summand, &[(member, terms.zero(member.shape()))]).is_random();
        is_valid.then_some(())?;
        let is_drawn = terms.close(index, terms.make(Op::In, &[index, draws.domain()]));
        let premise = discharge_condition(discharger, terms.make(Op::ForAll, &[is_drawn]))?;
        let factor = build_expectation(terms, terms.make(Op::Exp, &[summand]));
        let product = terms.make(Op::Product, &[terms.close(index, factor)]);
        Some(self.built_in("independence", term, product, &[fact, premise]))
    }
}
