//! Finds an optimum from its stationary point. The kernel proves that it is the only global one.

use super::derivative::differentiate;
use super::equation::push_isolation;
use super::evaluate::list_positive_symbols;
use super::factor::{Product, is_mostly_negative};
use super::operators::{compute_value, expand_logarithm};
use super::simplify::{SIMPLIFY, hide_sums, map_bottom_up, push_simplified, shorten_term};
use super::stationary::{Candidate, Stationarity};
use super::{SolveError, Worksheet};
use crate::explain::simplify_display;
use crate::kernel;
use crate::print;
use crate::rewrite::separable::{create_row_index, split_entry_sums};
use crate::term::{Op, Role, Term, TermArena, TermList};

/// An arg max or arg min, opened at a free symbol.
#[derive(Clone)]
pub struct Program<'a> {
    pub sense: Op,
    pub variable: Term<'a>,
    pub objective: Term<'a>,
    pub constraints: Vec<Term<'a>>,
}

impl<'a> Program<'a> {
    pub fn open(worksheet: &Worksheet<'a>, optimizer: Term<'a>) -> Option<Self> {
        let (terms, function) = (worksheet.terms, optimizer.domain());
        let variable = terms.symbol(function.name(), Role::Value, function.domain().shape(), false);
        let (mut domain, mut constraints) = (function.domain(), Vec::new());
        while let (Op::Such, &[predicate]) = domain.view() {
            constraints.extend(terms.apply_lambda(predicate, variable).parts(Op::And));
            domain = predicate.domain();
        }
        matches!(domain.op(), Op::Reals | Op::Space).then_some(())?;
        Some(Program {
            sense: optimizer.op(),
            variable,
            objective: terms.apply_lambda(function, variable),
            constraints,
        })
    }

    pub fn close(&self, terms: &TermArena<'a>) -> Term<'a> {
        let bind = |domain, body| terms.lambda(self.variable.name(), self.variable, domain, body);
        let space = terms.make_space(self.variable.shape());
        let domain = match self.constraints[..] {
            [] => space,
            _ => terms.make(Op::Such, &[bind(space, terms.make(Op::And, &self.constraints))]),
        };
        terms.make(self.sense, &[bind(domain, self.objective)])
    }

    /// Adds `candidate` as the next line and replaces `self` by it, if the step is proved.
    fn replace_if_proved(&mut self, worksheet: &mut Worksheet<'a>, candidate: Self, reason: &str) {
        if worksheet.push_line(candidate.close(worksheet.terms), reason) {
            *self = candidate;
        }
    }

    /// The constraints, and the inequalities under which the objective is defined.
    pub fn list_domain_conditions(&self, terms: &TermArena<'a>) -> Vec<Term<'a>> {
        let mut conditions = self.constraints.clone();
        for condition in
            kernel::collect_conditions(terms, self.objective).into_iter().map(|condition| condition.proposition)
        {
            let inner = if condition.op() == Op::ForAll { condition.domain().body() } else { condition };
            let is_bound = (Op::Lt..=Op::Ge).contains(&inner.op()) && condition.contains(self.variable);
            conditions.extend((is_bound && !conditions.contains(&condition)).then_some(condition));
        }
        conditions
    }
}

/// Continues the current chain, which ends in an arg max or arg min. Returns each variable with its value.
pub fn find_optimizer<'a>(worksheet: &mut Worksheet<'a>) -> Result<Vec<(Term<'a>, Term<'a>)>, SolveError> {
    let optimizer = worksheet.get_last_line();
    if optimizer.domain().name().contains(';') {
        return super::joint::find_joint_optimizer(worksheet, optimizer);
    }
    let mut program = Program::open(worksheet, optimizer).ok_or_else(|| SolveError::from_unevaluated(optimizer))?;
    let is_definite = worksheet.terms.make(Op::PositiveDefinite, &[program.variable]);
    if program.constraints.is_empty() && program.variable.shape().is_square() && worksheet.proves_condition(is_definite)
    {
        program.constraints.push(is_definite);
        worksheet.begin_chain(worksheet.chain.title, program.close(worksheet.terms));
    }
    Ok(vec![(program.variable, solve_program(worksheet, program)?)])
}

/// `max f` or `min f`, as the value of `f` at its optimiser.
pub fn find_optimal_value<'a>(worksheet: &mut Worksheet<'a>, input: Term<'a>) -> Result<Term<'a>, SolveError> {
    let (terms, function) = (worksheet.terms, input.domain());
    let sense = if input.op() == Op::Supremum { Op::ArgMax } else { Op::ArgMin };
    worksheet.begin_chain("The optimum", terms.make(sense, &[function]));
    let values: TermList = find_optimizer(worksheet)?.into_iter().map(|pair| pair.1).collect();
    let point = if values.len() == 1 { values[0] } else { terms.make(Op::Tuple, &values) };
    let value = simplify_display(terms, terms.apply_lambda(function, point));
    worksheet.begin_chain("The optimal value", input);
    if !worksheet.push_line(value, "substitute the optimum") {
        worksheet.begin_chain("The value at the optimum", value);
    }
    if let Some(reduced) = compute_value(worksheet, value).filter(|_| value.has(Op::Entry)) {
        worksheet.push_line(shorten_term(worksheet, reduced), SIMPLIFY);
    }
    push_simplified(worksheet);
    Ok(worksheet.get_last_line())
}

/// Continues the current chain, whose last line is `program`, to its value.
pub fn solve_program<'a>(worksheet: &mut Worksheet<'a>, mut program: Program<'a>) -> Result<Term<'a>, SolveError> {
    worksheet.context.declare_all(program.variable);
    simplify_objective(worksheet, &mut program);
    take_logarithm(worksheet, &mut program);
    split_entry_logarithms(worksheet, &mut program);
    square_norm_constraint(worksheet, &mut program);
    gather_outer_products(worksheet, &mut program);
    separate_entries(worksheet, &mut program);
    let (original, title) = (worksheet.get_last_line(), worksheet.chain.title);
    worksheet.chain.title = "The objective";
    let stationarity = Stationarity::differentiate(worksheet, &program)?;
    let mut error = SolveError::from_unevaluated(original);
    for candidate in stationarity.list_candidates(worksheet)? {
        // The conditions of the optimum are found first, since the equations need them too.
        let mut trial = worksheet.clone();
        trial.begin_chain(title, original);
        let list_conditions =
            |worksheet: &Worksheet<'a>| list_optimum_conditions(worksheet, program.sense, &stationarity, &candidate);
        if trial
            .search_conditions(list_conditions, |worksheet| conclude_optimum(worksheet, &program, &candidate))
            .is_none()
        {
            error = trial.report_unproved(Op::Eq, candidate.value);
            continue;
        }
        trial.assume_defined(candidate.value);
        let conclusion = trial.suspend_chain();
        for equation in &candidate.equations {
            trial.begin_chain(equation.title, equation.statement);
            push_isolation(&mut trial, equation.unknown, &equation.isolation);
        }
        trial.begin_chain(title, original);
        trial.chain = conclusion;
        *worksheet = trial;
        return Ok(candidate.value);
    }
    Err(error)
}

/// Squares a norm, and evaluates a sum or integral against a density, as in a divergence.
fn simplify_objective<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (terms, objective) = (worksheet.terms, program.objective);
    let mut candidate = program.clone();
    let reason = if objective.op() == Op::Norm && objective.body().integer() == Some(2) {
        candidate.objective = terms.pow(objective, objective.body());
        "square the norm"
    } else if objective.find_all(Op::Density).iter().any(|density| density.body().op() == Op::Bound) {
        // The value no longer shows the ranges of the parameters.
        let ranges = kernel::collect_conditions(terms, objective).into_iter().map(|condition| condition.proposition);
        for range in ranges.filter(|range| range.op() == Op::Gt && range.domain().op() == Op::Symbol) {
            if !range.contains(program.variable) {
                worksheet.declare_fact(range);
            }
        }
        let mut scratch = worksheet.clone();
        program.constraints.iter().for_each(|&bound| scratch.assume_for_calculation(bound));
        candidate.objective =
            compute_value(&scratch, objective).map_or(objective, |value| shorten_term(&scratch, value));
        "evaluate the objective"
    } else {
        return;
    };
    program.replace_if_proved(worksheet, candidate, reason);
}

/// Replaces `log(p_j / q_j)` by a difference, so that the domain of each entry of the variable is the same.
fn split_entry_logarithms<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (terms, variable) = (worksheet.terms, program.variable);
    let objective = map_bottom_up(terms, program.objective, &mut |part| match part.view() {
        (Op::Log, &[ratio]) if ratio.op() == Op::Mul && ratio.level() > 0 && variable.shape().is_column() => {
            expand_logarithm(terms, ratio, &|factor| factor.contains(variable))
        }
        _ => part,
    });
    let candidate = Program { objective, ..program.clone() };
    if objective != program.objective {
        program.replace_if_proved(worksheet, candidate, "expand the logarithm");
    }
}

/// Replaces the constraint `‖x‖ = r` by `xᵀ x = r²`.
fn square_norm_constraint<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (terms, variable) = (worksheet.terms, program.variable);
    let &[constraint] = &program.constraints[..] else { return };
    if (constraint.op(), constraint.domain()) == (Op::Eq, terms.make(Op::Norm, &[variable, terms.int(2)])) {
        let sides = [terms.product(&[terms.transpose(variable), variable]), terms.pow(constraint.body(), terms.int(2))];
        let candidate =
            Program { constraints: vec![simplify_display(terms, terms.make(Op::Eq, &sides))], ..program.clone() };
        program.replace_if_proved(worksheet, candidate, "square the constraint");
    }
}

/// Replaces `Σ_i uᵢᵀ M uᵢ` by `tr(M Σ_i uᵢ uᵢᵀ)`, where the variable is the matrix `M` or its inverse.
fn gather_outer_products<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (terms, variable) = (worksheet.terms, program.variable);
    if variable.is_scalar() || !variable.shape().is_square() {
        return;
    }
    let objective = map_bottom_up(terms, program.objective, &mut |part| {
        let (Op::Sum, &[function]) = part.view() else { return part };
        let (index, summand) = terms.open(function);
        let (Op::MatMul, &[row, matrix, column]) = summand.view() else { return part };
        let scatter = terms.make(Op::Sum, &[terms.close(index, terms.product(&[column, row]))]);
        let is_form = summand.is_scalar() && !matrix.contains(index) && !scatter.contains(variable);
        if is_form { terms.make(Op::Trace, &[terms.product(&[matrix, scatter])]) } else { part }
    });
    let candidate = Program { objective, ..program.clone() };
    program.replace_if_proved(worksheet, candidate, "cyclic property of the trace");
}

/// Multiplies out the smooth part of an objective with a 1-norm, if the givens then make it separable.
fn separate_entries<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (terms, variable) = (worksheet.terms, program.variable);
    let has_l1_norm = |part: &Term<'a>| part.find_all(Op::Norm).iter().any(|norm| norm.body().is_one());
    let is_separable =
        |objective| split_entry_sums(terms, objective, variable, create_row_index(terms, variable, variable)).is_some();
    if !has_l1_norm(&program.objective) || is_separable(program.objective) {
        return;
    }
    let (l1_terms, smooth): (TermList, TermList) =
        program.objective.parts(Op::Add).iter().copied().partition(has_l1_norm);
    let Some(reduced) =
        worksheet.run_calculation(program.objective, |stepper| stepper.reduce(terms.add(&smooth), false))
    else {
        return;
    };
    let summands = reduced.parts(Op::Add).iter().copied().filter(|part| part.contains(variable)).chain(l1_terms);
    let candidate =
        Program { objective: simplify_display(terms, terms.add(&summands.collect::<TermList>())), ..program.clone() };
    if is_separable(candidate.objective) {
        program.replace_if_proved(worksheet, candidate, "multiply out, by the givens");
    }
}

/// Replaces a product of powers by its logarithm.
fn take_logarithm<'a>(worksheet: &mut Worksheet<'a>, program: &mut Program<'a>) {
    let (variable, objective) = (program.variable, program.objective);
    let mut varying = objective.parts(Op::Mul).iter().filter(|factor| factor.contains(variable));
    let factor_count = varying.clone().count();
    let is_multiplicative = |factor: &Term<'a>| match factor.view() {
        (Op::Pow, &[_, exponent]) => exponent.number().is_none() || factor_count > 1 && !program.constraints.is_empty(),
        (op, _) => matches!(op, Op::Exp | Op::Product | Op::Density),
    };
    if !varying.any(is_multiplicative) {
        return;
    }
    let constraints = program.constraints.iter().map(|&bound| super::make_strict(worksheet.terms, bound)).collect();
    let interior = Program { constraints, ..program.clone() };
    program.replace_if_proved(worksheet, interior, "the objective is zero at the ends");
    let written = super::operators::write_densities(worksheet.terms, objective);
    let logarithm = expand_logarithm(worksheet.terms, written, &|factor| factor.contains(variable));
    let summands: TermList = logarithm.parts(Op::Add).iter().copied().filter(|part| part.contains(variable)).collect();
    let candidate = Program { objective: worksheet.terms.add(&summands), ..program.clone() };
    program.replace_if_proved(worksheet, candidate, "take logs, drop constants");
}

fn conclude_optimum<'a>(worksheet: &mut Worksheet<'a>, program: &Program<'a>, candidate: &Candidate<'a>) -> Option<()> {
    let (terms, value) = (worksheet.terms, candidate.value);
    if let Some(objective) = candidate.lagrangian {
        worksheet
            .push_line(Program { objective, ..program.clone() }.close(terms), "the added term is zero")
            .then_some(())?;
    }
    let restricted = Program { constraints: program.list_domain_conditions(terms), ..program.clone() };
    let is_proved = worksheet.push_line(value, "")
        || restricted.constraints.len() > program.constraints.len()
            && worksheet.push_line(restricted.close(terms), "the domain of the objective")
            && worksheet.push_line(value, "");
    let step = worksheet.chain.steps.last_mut().filter(|_| is_proved)?;
    let is_maximum = program.sense == Op::ArgMax;
    let uses = |rule| step.proof.rules.contains(&rule);
    let is_quadratic = uses("quadratic-maximum") || uses("trace-quadratic-maximum");
    step.reason = match () {
        _ if uses("separable-maximum") => "each entry optimises its own term",
        _ if uses("soft-threshold") => "soft thresholding",
        _ if uses("least-loss") => "log det is strictly concave",
        _ if uses("relax-domain") => "the unconstrained optimum is feasible",
        _ if is_quadratic && is_maximum => "the Hessian is negative definite",
        _ if is_quadratic => "the Hessian is positive definite",
        _ if uses("single-peak") => "the derivative changes sign only there",
        _ if uses("concave-maximum") && is_maximum => "the objective is strictly concave",
        _ if uses("concave-maximum") => "the objective is strictly convex",
        _ if is_maximum => "every other point gives a smaller value",
        _ => "every other point gives a larger value",
    }
    .into();
    Some(())
}

/// Sets of conditions under which `candidate` may be the optimum.
fn list_optimum_conditions<'a>(
    worksheet: &Worksheet<'a>,
    sense: Op,
    stationarity: &Stationarity<'a>,
    candidate: &Candidate<'a>,
) -> Vec<Vec<Term<'a>>> {
    let (terms, variable, gradient) = (worksheet.terms, stationarity.unknown, stationarity.derivative);
    let at_value = |term| terms.replace(term, &[(variable, candidate.root)]);
    if stationarity.bounds.iter().any(|bound| bound.op() == Op::PositiveDefinite) {
        let parts = candidate.root.parts(Op::Mul).iter().map(|&part| match part.is_scalar() {
            true => terms.make(Op::Gt, &[part, terms.int(0)]),
            false => terms.make(Op::PositiveDefinite, &[if part.op() == Op::Inverse { part.body() } else { part }]),
        });
        return vec![parts.collect()];
    }
    let coefficient = candidate.equations.first().and_then(|equation| equation.isolation.coefficient);
    if let Some(coefficient) = coefficient.filter(|coefficient| !coefficient.is_scalar()) {
        let squares = coefficient.find_all(Op::Symbol).into_iter().filter(|symbol| symbol.shape().is_square());
        let mut parts: Vec<_> = squares.map(|matrix| terms.make(Op::PositiveDefinite, &[matrix])).collect();
        parts.extend(list_positive_symbols(worksheet, coefficient));
        return vec![parts, vec![terms.make(Op::PositiveDefinite, &[coefficient])]];
    }
    let mut feasibility = Vec::new();
    for condition in stationarity.bounds.iter().copied().map(at_value) {
        match condition.view() {
            (Op::Gt | Op::Ge, &[large, small]) | (Op::Lt | Op::Le, &[small, large]) => {
                feasibility.extend(list_positive_factors(worksheet, terms.sub(large, small)));
            }
            _ => {}
        }
    }
    feasibility.iter_mut().for_each(|condition| *condition = stationarity.generalize_condition(terms, *condition));
    let mut with_curvature = feasibility.clone();
    if variable.is_scalar() && candidate.lagrangian.is_none() {
        let curvature = at_value(differentiate(terms, gradient, variable));
        let signed = if sense == Op::ArgMax { terms.neg(curvature) } else { curvature };
        with_curvature.extend(list_positive_factors(worksheet, signed));
    }
    vec![feasibility, with_curvature, list_positive_symbols(worksheet, at_value(gradient))]
}

/// Conditions on the factors of `term` that together make it positive.
fn list_positive_factors<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Vec<Term<'a>> {
    let terms = worksheet.terms;
    // A sum of squares stays as it is written.
    let (hidden, sums) = hide_sums(terms, term, terms.make(Op::Infinity, &[]));
    let fraction =
        terms.replace(worksheet.run_calculation(hidden, |stepper| stepper.simplify(hidden)).unwrap_or(hidden), &sums);
    let product = Product::from_term(fraction);
    let mut factors: Vec<_> = product.powers.iter().map(|power| (power.0, power.1.has_even_numerator())).collect();
    let mut is_negative = product.coefficient.is_negative();
    for (factor, is_even) in factors.iter_mut().filter(|factor| is_mostly_negative(factor.0)) {
        (*factor, is_negative) = (crate::explain::negate_term(terms, *factor), is_negative == *is_even);
    }
    let is_mixed = |sum: Term<'a>| sum.parts(Op::Add).iter().any(|&summand| print::is_negative(summand));
    // A negative coefficient goes to a factor that has both signs, if there is one.
    let negated = (factors.iter_mut().filter(|factor| !factor.1)).max_by_key(|factor| is_mixed(factor.0));
    if let Some(factor) = negated.filter(|_| is_negative) {
        factor.0 = crate::explain::negate_term(terms, factor.0);
    }
    let state = |(factor, _): (Term<'a>, bool)| {
        let (negative, positive): (TermList, TermList) =
            factor.parts(Op::Add).iter().copied().partition(|&part| print::is_negative(part));
        let sides = [terms.add(&positive), crate::explain::negate_term(terms, terms.add(&negative))];
        terms.make(Op::Gt, &sides.map(|side| shorten_term(worksheet, side)))
    };
    factors.into_iter().map(state).collect()
}
