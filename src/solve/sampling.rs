//! The distribution of an expression in random variables, by its moment-generating function.

use super::distribution::match_moments;
use super::operators::compute_value;
use super::simplify::{SIMPLIFY, distribute_factors, shorten_term};
use super::{Answer, Context, Solution, SolveError, Worksheet};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::kernel::{build_expectation, build_exponential};
use crate::term::distributions;
use crate::term::{Op, Role, Term, TermList};

/// A claim with the subject `text`. Its distribution is a placeholder that takes the shape of the subject.
fn format_statement(text: &str) -> String {
    format!("{text} ~ Normal(0, 1)")
}

/// Whether `text` is a function of the draws in `context`, perhaps with a condition, and has no other operator.
pub fn is_random_expression(context: &Context<'_>, text: &str) -> bool {
    let operators =
        [Op::Prob, Op::Density, Op::Integral, Op::Derivative, Op::Expect, Op::Covariance, Op::ArgMax, Op::ArgMin];
    let is_random = context.inspect_claim(&format_statement(text), |_, claim| {
        let subject = claim.domain().body();
        (claim.op() == Op::Follows && subject.is_random() && !operators.iter().any(|&op| subject.has(op))).then_some(())
    });
    is_random.is_some()
}

pub fn find_distribution<'a>(context: Context<'a>, text: &str) -> Result<Solution<'a>, SolveError> {
    let (problem, worksheet) = Problem::read(context, text)?;
    let solution = problem.search_candidates(&worksheet, |distribution| {
        let mut trial = worksheet.clone();
        trial.assume_defined(distribution);
        problem.push_proof(&mut trial, distribution).then_some((trial, distribution))
    });
    let (worksheet, distribution) =
        solution.ok_or_else(|| SolveError::UnknownDistribution { expression: text.into() })?;
    worksheet.finish_solution(Answer::Distribution { variable: None, distribution })
}

/// The calculation behind `claim`, which states the distribution of `subject`.
pub fn derive_distribution<'a>(
    context: Context<'a>,
    claim: &str,
    subject: &str,
) -> Result<Option<Solution<'a>>, SolveError> {
    if !is_random_expression(&context, subject) {
        return Ok(None);
    }
    let (problem, mut worksheet) = Problem::read(context, subject)?;
    let (Op::Follows, &[_, distribution, _]) = worksheet.context.read_problem(claim)?.claim.view() else {
        return Ok(None);
    };
    let is_proved = problem.push_proof(&mut worksheet, distribution);
    is_proved.then(|| worksheet.finish_solution(Answer::Distribution { variable: None, distribution })).transpose()
}

/// The subject of `event | given ~ distribution`.
struct Problem<'a> {
    event: Term<'a>,
    given: Term<'a>,
}

impl<'a> Problem<'a> {
    fn read(mut context: Context<'a>, text: &str) -> Result<(Self, Worksheet<'a>), SolveError> {
        let subject = context.read_problem(&format_statement(text))?.claim.domain().body();
        context.declare_all(subject);
        let statement = context.read_problem(&format_statement(text))?.claim;
        let problem = Problem { event: statement.domain(), given: statement.body() };
        let terms = context.terms;
        Ok((problem, Worksheet::new(terms, context, build_expectation(terms, statement.domain().body()))))
    }

    /// The result of `prove` for the first candidate distribution that it accepts.
    fn search_candidates<R>(&self, worksheet: &Worksheet<'a>, prove: impl Fn(Term<'a>) -> Option<R>) -> Option<R> {
        let (terms, value) = (worksheet.terms, self.event.body());
        if let &[observation] = self.given.args() {
            let [_, distribution] =
                worksheet.run_calculation(value, |stepper| stepper.compute_conditional(value, observation))??;
            let parameters: TermList =
                distribution.args().iter().map(|&parameter| shorten_term(worksheet, parameter)).collect();
            return prove(terms.rebuild(distribution, &parameters));
        }
        let moments = worksheet.run_calculation(value, |stepper| stepper.compute_moments(value))??;
        let moments = moments.map(|moment| shorten_term(worksheet, moment));
        let given_distributions = worksheet.list_given_distributions();
        let is_discrete = given_distributions.iter().all(|&distribution| distributions::is_discrete(distribution));
        let mut families = distributions::list_all(terms);
        families.retain(|&family| distributions::is_discrete(family) == is_discrete);
        families.sort_by_key(|family| {
            (given_distributions.iter().all(|distribution| distribution.name() != family.name()), family.args().len())
        });
        families
            .into_iter()
            .find_map(|family| prove(sort_summands(worksheet, match_moments(worksheet, family, moments)?)))
    }

    /// Adds the calculation of the generating function, and the statement that `distribution` is the distribution.
    fn push_proof(&self, worksheet: &mut Worksheet<'a>, distribution: Term<'a>) -> bool {
        let (terms, value) = (worksheet.terms, self.event.body());
        let statement = terms.make(Op::Follows, &[self.event, distribution, self.given]);
        let reason = "its generating function";
        if !worksheet.clone().push_statement("", statement, reason) {
            return false;
        }
        let argument = declare_argument(worksheet, value);
        let Some(expected) = distributions::build_mgf(terms, distribution, argument) else { return false };
        if let &[observation] = self.given.args() {
            let conditional =
                worksheet.run_calculation(value, |stepper| stepper.compute_conditional(value, observation));
            let Some([condition, _]) = conditional.flatten() else { return false };
            let weight = [declare_argument(worksheet, condition), condition];
            let joint = build_expectation(terms, build_exponential(terms, &[[argument, value], weight]));
            worksheet.begin_chain("The joint moment-generating function", joint);
            push_factors(worksheet);
            let inner = distributions::build_mgf(
                terms,
                terms.replace(distribution, &[(observation.body(), condition)]),
                argument,
            );
            let mixture =
                terms.mul(&[simplify_display(terms, inner.unwrap_or(expected)), build_exponential(terms, &[weight])]);
            worksheet.push_line(build_expectation(terms, mixture), "average over the condition");
        } else {
            if expected.op() == Op::If {
                worksheet.declare_fact(terms.make(Op::Lt, &[argument, terms.int(0)]));
            }
            let generating = build_expectation(terms, build_exponential(terms, &[[argument, value]]));
            worksheet.begin_chain("The moment-generating function", generating);
            push_factors(worksheet);
            let formula = if expected.op() == Op::If { expected.args()[1] } else { expected };
            worksheet.push_line(simplify_display(terms, formula), SIMPLIFY);
        }
        worksheet.push_statement("Hence", statement, reason)
    }
}

/// `distribution` with the summands of each parameter in the order of the givens that they come from.
fn sort_summands<'a>(worksheet: &Worksheet<'a>, distribution: Term<'a>) -> Term<'a> {
    let (terms, sources) = (worksheet.terms, worksheet.list_given_distributions());
    let sort = |parameter: &Term<'a>| {
        let mut summands = parameter.parts(Op::Add).to_vec();
        summands.sort_by_cached_key(|summand| {
            let symbols = summand.find_all(Op::Symbol);
            sources
                .iter()
                .position(|source| symbols.iter().any(|&symbol| source.contains(symbol)))
                .unwrap_or(usize::MAX)
        });
        super::factor::sort_positive_first(terms, terms.add(&summands))
    };
    terms.rebuild(distribution, &distribution.args().iter().map(sort).collect::<TermList>())
}

/// A fresh argument for the generating function of `value`.
fn declare_argument<'a>(worksheet: &mut Worksheet<'a>, value: Term<'a>) -> Term<'a> {
    let name = worksheet.context.make_fresh_name(Convention::TransformVariable.get_names());
    let argument = worksheet.terms.symbol(&name, Role::Value, value.shape(), false);
    worksheet.context.declare_all(argument);
    argument
}

/// Splits the last line, `E[exp(..)]`, into one factor for each variable, and evaluates the factors.
fn push_factors<'a>(worksheet: &mut Worksheet<'a>) {
    let (terms, start) = (worksheet.terms, worksheet.get_last_line());
    if let Some(unfolded) = worksheet.run_calculation(start, |stepper| stepper.unfold(start)).flatten() {
        worksheet.push_line(unfolded.theorem.to(), "by definition");
    }
    let exponent = worksheet.get_last_line().domain().body();
    let exponent =
        if exponent.has(Op::MatMul) { worksheet.expand_term(exponent) } else { distribute_factors(terms, exponent) };
    let create_factor = |&summand: &Term<'a>| {
        let factors = summand.parts(Op::Mul);
        match factors.iter().position(|factor| factor.op() == Op::Sum && factor.is_random()) {
            _ if !summand.is_random() => terms.make(Op::Exp, &[summand]),
            None => build_expectation(terms, terms.make(Op::Exp, &[summand])),
            Some(position) => {
                let (index, draw) = terms.open(factors[position].domain());
                let each = terms.mul(&[&factors[..position], &factors[position + 1..], &[draw]].concat());
                terms.make(Op::Product, &[terms.close(index, build_expectation(terms, terms.make(Op::Exp, &[each])))])
            }
        }
    };
    let summands = exponent.parts(Op::Add);
    let is_split = summands.iter().filter(|summand| summand.is_random()).count() > 1 || exponent.has(Op::Sum);
    let product = simplify_display(terms, terms.mul(&summands.iter().map(create_factor).collect::<TermList>()));
    if product.op() != Op::Expect {
        worksheet.push_line(product, if is_split { "independence" } else { "linearity" });
    }
    let line = super::simplify::map_bottom_up(terms, worksheet.get_last_line(), &mut |part| {
        let value = (part.op() == Op::Expect)
            .then(|| substitute_argument(worksheet, part).or_else(|| compute_value(worksheet, part)));
        value.flatten().unwrap_or(part)
    });
    worksheet.push_line(simplify_display(terms, line), "known generating functions");
}

/// `E[exp(c X)]`, as the generating function of the distribution of `X` at `c`.
fn substitute_argument<'a>(worksheet: &Worksheet<'a>, expectation: Term<'a>) -> Option<Term<'a>> {
    let (terms, exponent) = (worksheet.terms, expectation.domain().body());
    let (random, fixed): (TermList, TermList) = exponent.parts(Op::Mul).iter().copied().partition(|f| f.is_random());
    let [variable] = random[..] else { return None };
    let distribution = worksheet
        .get_distribution(variable)
        .filter(|distribution| variable.op() == Op::Symbol && !distribution.is_random())?;
    let formula = distributions::build_mgf(terms, distribution, terms.mul(&fixed))
        .filter(|_| distribution.domain().is_scalar())?;
    Some(if formula.op() == Op::If { formula.args()[1] } else { formula })
}
