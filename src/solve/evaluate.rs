//! Evaluates an expression: definitions, then derivatives, then sums, integrals and moments, then simplification.

use super::derivative::{Differentiator, distribute_transposes};
use super::simplify::{extract_sum_factors, list_forms, map_bottom_up, push_simplified, shorten_term};
use super::{SolveError, Worksheet, antiderivative, moments, operators, optimum};
use crate::explain::simplify_display;
use crate::print;
use crate::term::distributions;
use crate::term::{Op, Role, Term, TermArena};

/// After this many lines of differentiation, each line finishes a derivative.
const MAX_PARTIAL_LINES: usize = 3;
const MAX_DERIVATIVE_LINES: usize = 12;
/// How many conditions that blocked a rule are assumed together.
const MAX_MISSING_CONDITIONS: usize = 6;
const MAX_CONDITION_ROUNDS: usize = 3;

pub fn evaluate_expression<'a>(worksheet: &mut Worksheet<'a>, input: Term<'a>) -> Result<Term<'a>, SolveError> {
    if matches!(input.op(), Op::Supremum | Op::Infimum) {
        return optimum::find_optimal_value(worksheet, input);
    }
    worksheet.begin_chain("The calculation", input);
    for range in list_strict_ranges(worksheet.terms, input) {
        // No sample meets an equation such as `Σ p_j = 1` unless it is a given.
        if range.op() == Op::Eq { worksheet.declare_fact(range) } else { worksheet.assume_condition(range) }
    }
    // The `y` of `E[X | Y = y]` is not random, which a reader of the steps has to be told.
    if input.find_all(Op::At).iter().any(|event| event.body().op() == Op::Symbol && !event.is_random()) {
        for symbol in input.find_all(Op::Symbol).into_iter().filter(|symbol| symbol.is_random()) {
            worksheet.context.state_property(symbol.name(), "random");
        }
    }
    let value = worksheet.search_conditions(|worksheet| list_conditions(worksheet, input), extend_to_closed_form);
    let value = value.ok_or_else(|| {
        let reduced = worksheet.run_calculation(input, |stepper| stepper.evaluate(input)).unwrap_or(input);
        match find_unevaluated(worksheet, reduced) {
            Some(subterm) => {
                let subterm = if subterm.loose_depth() == 0 { shorten_term(worksheet, subterm) } else { input };
                SolveError::from_unevaluated(subterm)
            }
            None if reduced == input => SolveError::from_unevaluated(input),
            None => worksheet.report_unproved(Op::Eq, reduced),
        }
    })?;
    worksheet.assume_defined(value);
    Ok(value)
}

/// Extends the current chain to a closed form, which it returns.
pub fn extend_to_closed_form<'a>(worksheet: &mut Worksheet<'a>) -> Option<Term<'a>> {
    let start = worksheet.get_last_line();
    if let Some(unfolded) = worksheet.run_calculation(start, |stepper| stepper.unfold(start)).flatten()
        && !(matches!(start.op(), Op::Expect | Op::Covariance) && worksheet.get_distribution(start.domain()).is_some())
    {
        worksheet.push_line(simplify_display(worksheet.terms, unfolded.theorem.to()), "by definition");
    }
    operators::push_entry_formulas(worksheet);
    push_derivatives(worksheet);
    if find_unevaluated(worksheet, worksheet.get_last_line()).is_some() {
        let mut detailed = worksheet.clone();
        let is_detailed = moments::push_definition(&mut detailed)
            .or_else(|| antiderivative::push_fundamental_theorem(&mut detailed))
            .or_else(|| antiderivative::push_differences(&mut detailed));
        if is_detailed.is_some() {
            operators::push_values(&mut detailed);
        }
        if is_detailed.is_some() && find_unevaluated(worksheet, detailed.get_last_line()).is_none() {
            *worksheet = detailed;
        } else {
            operators::push_expansions(worksheet);
            operators::push_values(worksheet);
        }
    }
    let last = worksheet.get_last_line();
    // A sum over data or a derivative of an unspecified function may stay, but may also have a value.
    if find_unevaluated(worksheet, last).is_some() || worksheet.chain.steps.is_empty() && is_operator(last) {
        let is_concluded = [last, start].into_iter().any(|line| {
            operators::compute_value(worksheet, line).is_some_and(|value| {
                list_forms(worksheet, value)
                    .into_iter()
                    .take(2)
                    .chain([value])
                    .any(|form| worksheet.conclude_chain(form, ""))
            })
        });
        is_concluded.then_some(())?;
    }
    push_simplified(worksheet);
    worksheet.chain.steps.last().map(|step| step.line)
}

pub fn is_operator(term: Term<'_>) -> bool {
    matches!(term.op(), Op::Sum | Op::Product | Op::Integral | Op::Limit | Op::Expect | Op::Covariance | Op::Derivative)
}

/// Differentiates from the inside out, one layer of rules to a line.
fn push_derivatives(worksheet: &mut Worksheet<'_>) {
    let terms = worksheet.terms;
    push_inner_derivative(worksheet);
    if let (Op::Derivative, &[function, point]) = worksheet.get_last_line().view() {
        let (local, body) = terms.open(function);
        if let Some(trace) = Differentiator::new(terms, local).write_as_trace(body) {
            worksheet.push_line(
                terms.make(Op::Derivative, &[terms.close(local, trace), point]),
                "cyclic property of the trace",
            );
        }
    }
    push_frobenius_expansion(worksheet);
    let mut line = worksheet.get_last_line();
    let mut reasons = Vec::new();
    for line_count in 0..MAX_DERIVATIVE_LINES {
        let depth = if line_count < MAX_PARTIAL_LINES { 1 } else { usize::MAX };
        let mut finished = Vec::new();
        let next = map_bottom_up(terms, line, &mut |part| {
            let (Op::Derivative, &[function, point]) = part.view() else { return part };
            let local = terms.make_local(function.name(), function.domain(), part.level());
            let body = terms.apply_lambda(function, local);
            // An outer derivative waits for a line with the inner one complete.
            if !finished.is_empty() && part.level() == 0 && finished.iter().any(|&level| level > 0) {
                return part;
            }
            let mut differentiator = Differentiator::new(terms, local);
            let derivative = differentiator.apply_rules(body, if part.level() > 0 { depth.max(2) } else { depth });
            let derivative = simplify_display(terms, terms.apply_lambda(terms.close(local, derivative), point));
            finished.extend((derivative != part).then_some(point.level()));
            reasons.extend(differentiator.reasons);
            derivative
        });
        if finished.is_empty() {
            break;
        }
        line = extract_sum_factors(terms, simplify_display(terms, distribute_transposes(terms, next)));
        let mut distinct = Vec::new();
        reasons.iter().for_each(|reason| distinct.extend((!distinct.contains(reason)).then_some(*reason)));
        let reason = if distinct.is_empty() { "derivative of a linear function".into() } else { distinct.join(", ") };
        if worksheet.push_line(line, &reason) {
            reasons.clear();
        }
    }
}

/// Starts a higher derivative with a chain for the one below it.
fn push_inner_derivative(worksheet: &mut Worksheet<'_>) -> Option<()> {
    let (terms, outer, title) = (worksheet.terms, worksheet.get_last_line(), worksheet.chain.title);
    let (Op::Derivative, &[function, point]) = outer.view() else { return None };
    (worksheet.chain.steps.is_empty() && point.op() == Op::Symbol && !function.contains(point)).then_some(())?;
    let inner = Some(terms.apply_lambda(function, point)).filter(|inner| inner.op() == Op::Derivative)?;
    let mut trial = worksheet.clone();
    trial.begin_chain(if inner.is_scalar() { "The inner derivative" } else { "The gradient" }, inner);
    // No rule differentiates a vector that is written by its entries.
    let value = extend_to_closed_form(&mut trial).filter(|value| !value.has(Op::Stack))?;
    trial.begin_chain(if outer.is_scalar() || inner.is_scalar() { title } else { "The Hessian" }, outer);
    let line = terms.make(Op::Derivative, &[terms.lambda(function.name(), point, function.domain(), value), point]);
    // The prover would differentiate a sum over data twice on each side.
    if outer.has(Op::Sum) || !trial.push_line(line, "substitute") {
        trial.begin_chain(trial.chain.title, line);
    }
    *worksheet = trial;
    Some(())
}

/// Writes the gradient of `‖A X - B‖²`, for a matrix `X`, as that of a sum of traces.
fn push_frobenius_expansion(worksheet: &mut Worksheet<'_>) -> Option<()> {
    let (terms, (Op::Derivative, &[function, point])) = (worksheet.terms, worksheet.get_last_line().view()) else {
        return None;
    };
    let (local, body) = terms.open(function);
    let (Op::Pow, &[norm, two]) = body.view() else { return None };
    let residual = norm.domain();
    let is_frobenius = norm.op() == Op::Norm && norm.body() == two && two.integer() == Some(2);
    (is_frobenius && !point.is_scalar() && !point.shape().is_column() && residual.op() == Op::Add).then_some(())?;
    let trace = terms.make(Op::Trace, &[terms.product(&[terms.transpose(residual), residual])]);
    let differentiate = |body| terms.make(Op::Derivative, &[terms.close(local, body), point]);
    worksheet.push_line(differentiate(trace), "the norm as a trace").then_some(())?;
    worksheet
        .push_line(differentiate(print::order_for_display(terms, worksheet.expand_term(trace))), "multiply out")
        .then_some(())
}

/// An operator that a closed form may not have. Sums over data, derivatives of unspecified functions and moments of
/// variables without a distribution may stay.
pub fn find_unevaluated<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let mut found = None;
    term.walk(&mut |part| {
        let is_open = match part.op() {
            Op::Sum | Op::Product => {
                let has_data = part.has(Op::Apply) || part.has(Op::Entry);
                !has_data || part.has(Op::Density) || part.domain().domain().args().iter().all(|end| end.is_constant())
            }
            Op::Derivative => !matches!(part.domain().body().op(), Op::Apply | Op::Derivative),
            Op::Expect | Op::Covariance => {
                let is_atom = |factor: &Term<'a>| !matches!(factor.op(), Op::Add | Op::Sum) && factor.is_random();
                let is_power_of_atom =
                    |factor: &Term<'a>| is_atom(factor) && (factor.op() != Op::Pow || is_atom(&factor.domain()));
                let operands = &part.args()[..part.args().len() - 1];
                worksheet.has_distribution(part)
                    || !operands.iter().all(|operand| operand.parts(Op::Mul).iter().all(is_power_of_atom))
            }
            Op::Integral | Op::Limit | Op::Density | Op::Prob => true,
            op => op.is_optimiser(),
        };
        found = found.or(is_open.then_some(part));
        found.is_none()
    });
    found
}

/// Sets of conditions under which `input` may have a closed form.
fn list_conditions<'a>(worksheet: &Worksheet<'a>, input: Term<'a>) -> Vec<Vec<Term<'a>>> {
    let (mut scratch, mut blocking) = (worksheet.clone(), Vec::new());
    // A rule names only the first of its conditions that is undecided.
    for _ in 0..MAX_CONDITION_ROUNDS {
        let missing = scratch.run_calculation(input, |stepper| {
            stepper.evaluate(input);
            stepper.get_missing_conditions()
        });
        for condition in
            missing.unwrap_or_default().into_iter().map(|condition| simplify_display(worksheet.terms, condition))
        {
            let is_about_parameters = condition.level() == 0 && !condition.is_constant() && !condition.is_random();
            let is_open = !blocking.contains(&condition) && blocking.len() < MAX_MISSING_CONDITIONS;
            if is_about_parameters
                && is_open
                && (Op::Ne..=Op::In).contains(&condition.op())
                && !scratch.is_false(condition)
            {
                blocking.push(condition);
                scratch.assume_for_calculation(condition);
            }
        }
    }
    let positive = list_positive_symbols(worksheet, input);
    let nonzero = positive.iter().map(|condition| worksheet.terms.make(Op::Ne, condition.args())).collect();
    let distributions =
        worksheet.list_given_distributions().into_iter().filter(|distribution| distribution.loose_depth() == 0);
    let ranges = distributions
        .filter_map(|distribution| distributions::parameter_conditions(worksheet.terms, distribution))
        .flatten();
    vec![nonzero, positive, blocking, ranges.map(|range| make_strict(worksheet.terms, range)).collect()]
}

/// The interior of the parameter range of each distribution whose logarithm `input` takes.
fn list_strict_ranges<'a>(terms: &'a TermArena<'a>, input: Term<'a>) -> Vec<Term<'a>> {
    let distributions = input.find_all(Op::Log).into_iter().flat_map(|logarithm| logarithm.find_all(Op::Distribution));
    let ranges = distributions
        .filter(|distribution| distribution.loose_depth() == 0)
        .flat_map(|distribution| distributions::parameter_conditions(terms, distribution));
    // The `σ` of a covariance `σ² I` is a scale.
    let isolate_scale = |range: Term<'a>| match (range.op(), range.body().parts(Op::Mul)) {
        (Op::PositiveDefinite, &[square, identity]) if (square.op(), identity.op()) == (Op::Pow, Op::Identity) => {
            terms.make(Op::Gt, &[square.domain(), terms.int(0)])
        }
        _ => range,
    };
    ranges.flatten().map(|range| make_strict(terms, isolate_scale(range))).collect()
}

/// `proposition` for all values of its locals.
pub fn generalize_locals<'a>(terms: &TermArena<'a>, proposition: Term<'a>) -> Term<'a> {
    let mut locals = proposition.find_all(Op::Local);
    locals.sort_by_key(|local| std::cmp::Reverse(local.level()));
    locals.into_iter().fold(proposition, |body, local| terms.make(Op::ForAll, &[terms.close(local, body)]))
}

/// `a < b` for `a ≤ b`.
pub fn make_strict<'a>(terms: &TermArena<'a>, condition: Term<'a>) -> Term<'a> {
    terms.map(condition, &mut |part, _| match part.op() {
        Op::Le => Some(terms.make(Op::Lt, part.args())),
        Op::Ge => Some(terms.make(Op::Gt, part.args())),
        _ => None,
    })
}

/// `s > 0` for each scalar parameter `s` of `term`.
pub fn list_positive_symbols<'a>(worksheet: &Worksheet<'a>, term: Term<'a>) -> Vec<Term<'a>> {
    let symbols = term.find_all(Op::Symbol).into_iter();
    let parameters = symbols.filter(|s| s.is_scalar() && !s.is_random() && s.role() == Some(Role::Value));
    parameters
        .take(MAX_MISSING_CONDITIONS)
        .map(|symbol| worksheet.terms.make(Op::Gt, &[symbol, worksheet.terms.int(0)]))
        .collect()
}
