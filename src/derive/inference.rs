//! Derivations that end in a closed form: the point estimate of a model, or its posterior distribution.

use super::model::{Factor, Model, simplify_range};
use super::tactics::{Tactics, WeightedTerm};
use super::{DeriveError, Request};
use crate::explain::simplify_display;
use crate::print;
use crate::solve::{self, Answer, Program, Solution, SolveError, Worksheet};
use crate::term::distributions;
use crate::term::{Op, Term, TermArena, TermList};

/// The maximum-likelihood estimate, or the MAP estimate if `request` has priors. `names` selects the parameters of
/// the former; if it is empty, they are inferred from the likelihood.
pub fn derive_estimate<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    names: &[&str],
) -> Result<Solution<'a>, DeriveError> {
    let model = build_model(terms, request, names)?;
    let tactics = Tactics { terms, unknowns: &model.unknowns };
    let blocks: Vec<_> =
        model.unknowns.iter().map(|&unknown| (unknown, list_constraints(terms, &model, unknown))).collect();
    let has_priors = model.factors.len() > 1;
    let objective = if has_priors { model.posterior } else { model.factors[0].density };
    let build_program = |(variable, constraints): &(Term<'a>, Vec<Term<'a>>), objective| Program {
        sense: Op::ArgMax,
        variable: *variable,
        objective,
        constraints: constraints.clone(),
    };
    let maximize = |objective: Term<'a>| match &blocks[..] {
        [block] => build_program(block, objective).close(terms),
        _ => restrict_jointly(terms, model.make_optimiser(Op::ArgMax, objective), &blocks),
    };
    let mut worksheet = Worksheet::new(terms, model.context.clone(), maximize(objective));
    blocks.iter().flat_map(|block| &block.1).for_each(|&constraint| worksheet.assume_for_calculation(constraint));
    worksheet.begin_chain("The estimate", maximize(objective));
    let logarithms = expand_logarithms(&worksheet, tactics, &model);
    let [collected, objective] = [false, true].map(|has_norms| collect_varying_terms(tactics, logarithms, has_norms));
    let push_objective = |worksheet: &mut Worksheet<'a>| {
        if has_priors {
            worksheet.push_line(maximize(multiply_factors(terms, &model, |factor| factor.density)), "Bayes' rule");
        }
        let log_draws =
            model.factors.iter().map(|factor| factor.sum_draws(terms, terms.make(Op::Log, &[factor.formula])));
        worksheet.push_line(maximize(terms.add(&log_draws.collect::<TermList>())), "take logs");
        worksheet.push_line(maximize(logarithms), "write out the density");
        let is_reached = worksheet.push_line(maximize(objective), "drop constants")
            || worksheet.conclude_chain(maximize(collected), "drop constants")
                && worksheet.push_line(maximize(objective), "write as a norm");
        is_reached.then_some(())
    };
    if worksheet.search_conditions(|_| vec![list_interior_data(terms, &model)], push_objective).is_none() {
        return Err(worksheet.report_unproved(Op::Eq, maximize(objective)).into());
    }
    let values = match &blocks[..] {
        [block] => vec![(block.0, solve::solve_program(&mut worksheet, build_program(block, objective))?)],
        _ => {
            worksheet.chain.title = "The objective";
            // With no more observations than coefficients the fit is exact, and the estimate of the noise is zero.
            let likelihood = &model.factors[0];
            let count = likelihood.indices.first().map_or(terms.rows(likelihood.formula.body()), |i| i.domain().body());
            if !has_priors && model.unknowns[0].shape().is_column() && count != terms.rows(model.unknowns[0]) {
                worksheet.assume_condition(terms.make(Op::Gt, &[count, terms.rows(model.unknowns[0])]));
            }
            solve::optimize_sequentially(&mut worksheet, Op::ArgMax, objective, &blocks)?
        }
    };
    Ok(worksheet.finish_solution(Answer::Assignments(values))?)
}

/// The posterior of the one parameter that has a prior, as a named distribution.
pub fn derive_posterior<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Result<Solution<'a>, DeriveError> {
    if request.priors.len() != 1 {
        return Err(DeriveError::ExpectedOnePrior);
    }
    let model = build_model(terms, request, &[])?;
    let (tactics, variable) = (Tactics { terms, unknowns: &model.unknowns }, model.unknowns[0]);
    let mut worksheet = Worksheet::new(terms, model.context.clone(), model.posterior);
    worksheet.context.variable = Some(variable);
    for constraint in list_constraints(terms, &model, variable) {
        if !worksheet.proves_condition(constraint) {
            worksheet.declare_fact(constraint);
        }
    }
    worksheet.begin_chain("The posterior", model.posterior);
    worksheet.push_related(Op::Proportional, multiply_factors(terms, &model, |factor| factor.density), "Bayes' rule");
    let densities = multiply_factors(terms, &model, |factor| factor.multiply_draws(terms, factor.formula));
    let relation = if model.factors.iter().any(|factor| factor.is_proportional) { Op::Proportional } else { Op::Eq };
    worksheet.push_related(relation, densities, "the likelihood and the prior");
    let extract_kernel = |density: Term<'a>| {
        let formula = worksheet
            .run_calculation(model.posterior, |stepper| tactics.expand_density(stepper, density))
            .unwrap_or(density);
        tactics.remove_constant_factors(
            tactics.split_divisors(solve::split_powers(terms, solve::simplify_normalizers(terms, formula))),
        )
    };
    let kernel = simplify_display(
        terms,
        multiply_factors(terms, &model, |factor| match extract_kernel(factor.formula) {
            constant if constant.is_one() => constant,
            kernel => factor.multiply_draws(terms, kernel),
        }),
    );
    let log_kernel = collect_varying_terms(tactics, expand_logarithms(&worksheet, tactics, &model), true);
    let prior = Some(model.factors[1].formula).filter(|formula| formula.op() == Op::Density).map(Term::domain);
    let mut error = SolveError::UnrecognizedKernel { kernel: print::plain(kernel) };
    for distribution in solve::list_distributions(&worksheet, variable, log_kernel, prior) {
        let density = terms.make(Op::Density, &[distribution, variable]);
        let mut trial = worksheet.clone();
        // A proper prior gives a proper posterior.
        if prior.is_none() {
            trial.assume_defined(distribution);
        }
        trial.push_related(Op::Proportional, kernel, "write out, drop constant factors");
        let formula =
            solve::split_powers(terms, distributions::build_density(terms, distribution, variable).unwrap_or(density));
        let collected =
            simplify_display(terms, tactics.remove_constant_factors(solve::cancel_inverses(terms, formula)));
        let is_square = collected.op() == Op::Exp;
        trial.push_related(
            Op::Proportional,
            collected,
            if is_square { "complete the square" } else { "collect the exponents" },
        );
        if trial.conclude_related(Op::Proportional, density, "recognise the kernel") {
            return Ok(trial.finish_solution(Answer::Distribution { variable: Some(variable), distribution })?);
        }
        error = trial.report_unproved(Op::Proportional, density);
    }
    Err(error.into())
}

/// `optimizer`, over the tuples whose matrices satisfy their constraints in `blocks`. A scalar is confined by the
/// domain of the objective.
fn restrict_jointly<'a>(terms: &TermArena<'a>, optimizer: Term<'a>, blocks: &[(Term<'a>, Vec<Term<'a>>)]) -> Term<'a> {
    let (tuple, objective) = terms.open(optimizer.domain());
    let constraints = blocks.iter().enumerate().flat_map(|(index, (variable, constraints))| {
        let part = [(*variable, terms.make_part(tuple, index, variable.shape()))];
        let definite = constraints.iter().filter(|constraint| constraint.op() == Op::PositiveDefinite);
        definite.map(move |&constraint| terms.replace(constraint, &part))
    });
    let condition = terms.make(Op::And, &constraints.collect::<TermList>());
    if condition.op() == Op::True {
        return optimizer;
    }
    let domain = terms.make(Op::Such, &[terms.close(tuple, condition)]);
    terms.make(optimizer.op(), &[terms.lambda(tuple.name(), tuple, domain, objective)])
}

fn build_model<'a>(terms: &'a TermArena<'a>, request: &Request<'_>, names: &[&str]) -> Result<Model<'a>, DeriveError> {
    match (request.likelihood, request.loss) {
        (None, _) => Err(DeriveError::MissingLikelihood),
        (_, Some(_)) => Err(DeriveError::UnexpectedLoss),
        _ if !names.is_empty() && !request.priors.is_empty() => Err(DeriveError::UnexpectedUnknowns),
        _ => Model::with_parameters(terms, request, names),
    }
}

/// The interior of the values of `unknown` that its prior and the likelihood allow.
fn list_constraints<'a>(terms: &'a TermArena<'a>, model: &Model<'a>, unknown: Term<'a>) -> Vec<Term<'a>> {
    let distributions = model.factors.iter().map(|factor| factor.formula).filter(|formula| formula.op() == Op::Density);
    let ranges =
        distributions.filter_map(|density| distributions::parameter_conditions(terms, density.domain())).flatten();
    // A factor of a written density is positive.
    let factors = model.factors.iter().flat_map(|factor| factor.formula.parts(Op::Mul).to_vec());
    let is_scale = |factor: &Term<'a>| unknown.is_scalar() && [unknown, terms.recip(unknown)].contains(factor);
    let ranges = ranges.chain(factors.filter(is_scale).map(|_| terms.make(Op::Gt, &[unknown, terms.int(0)])));
    let is_direct = |range: &Term<'a>| match range.view() {
        (op, sides) if op.is_comparison() && unknown.is_scalar() => sides.contains(&unknown),
        (Op::PositiveDefinite, &[matrix]) => matrix == unknown,
        _ => !unknown.is_scalar() && range.find_all(Op::Entry).iter().any(|entry| entry.domain() == unknown),
    };
    // The unknown is positive if a positive parameter is a multiple of its power, as `t λ` and `σ²` are.
    let isolate = |range: Term<'a>| {
        let is_power = |factor: &Term<'a>| *factor == unknown || factor.op() == Op::Pow && factor.domain() == unknown;
        let is_scale =
            range.op() == Op::Gt && range.body().is_zero() && range.domain().parts(Op::Mul).iter().any(is_power);
        if is_scale { terms.make(Op::Gt, &[unknown, range.body()]) } else { range }
    };
    let mut constraints = Vec::new();
    for condition in
        model.support.iter().copied().chain(ranges.map(|range| isolate(simplify_range(terms, range))).filter(is_direct))
    {
        let condition = solve::make_strict(terms, solve::generalize_locals(terms, condition));
        constraints.extend((condition.contains(unknown) && !constraints.contains(&condition)).then_some(condition));
    }
    constraints
}

/// That continuous data lie in the interior of their support, where the density is positive.
fn list_interior_data<'a>(terms: &'a TermArena<'a>, model: &Model<'a>) -> Vec<Term<'a>> {
    let (Op::Density, &[distribution, point]) = model.factors[0].formula.view() else { return Vec::new() };
    let conditions = distributions::support_conditions(terms, distribution, point)
        .filter(|_| !distributions::is_discrete(distribution));
    let is_about_data = |condition: &Term<'a>| model.unknowns.iter().all(|&unknown| !condition.contains(unknown));
    let conditions = conditions.into_iter().flatten().filter(is_about_data);
    conditions.map(|condition| solve::make_strict(terms, solve::generalize_locals(terms, condition))).collect()
}

fn multiply_factors<'a>(terms: &TermArena<'a>, model: &Model<'a>, part: impl Fn(&Factor<'a>) -> Term<'a>) -> Term<'a> {
    terms.mul(&model.factors.iter().map(part).collect::<TermList>())
}

/// The logarithm of the joint density, with each density written out.
fn expand_logarithms<'a>(worksheet: &Worksheet<'a>, tactics: Tactics<'_, 'a>, model: &Model<'a>) -> Term<'a> {
    let terms = worksheet.terms;
    let expand = |factor: &Factor<'a>| {
        let written =
            worksheet.run_calculation(model.posterior, |stepper| tactics.expand_density(stepper, factor.formula));
        let formula = solve::split_powers(terms, solve::simplify_normalizers(terms, written.unwrap_or(factor.formula)));
        factor.sum_draws(terms, solve::expand_logarithm(terms, formula, &|part| tactics.is_varying(part)))
    };
    simplify_display(terms, terms.add(&model.factors.iter().map(expand).collect::<TermList>()))
}

/// The terms that depend on the unknowns, with like terms collected and, if `has_norms`, sums of powers as norms.
fn collect_varying_terms<'a>(tactics: Tactics<'_, 'a>, logarithms: Term<'a>, has_norms: bool) -> Term<'a> {
    let terms = tactics.terms;
    let to_norm = |part: WeightedTerm<'a>| WeightedTerm {
        term: tactics.convert_to_norm(part.term).filter(|_| has_norms).unwrap_or(part.term),
        ..part
    };
    let parts: Vec<_> = tactics.list_varying_terms(logarithms, true).into_iter().map(to_norm).collect();
    let total = solve::extract_sum_factors(terms, solve::count_selections(terms, tactics.sum_weighted(&parts)));
    tactics.sum_weighted(&tactics.list_varying_terms(total, true).into_iter().map(to_norm).collect::<Vec<_>>())
}
