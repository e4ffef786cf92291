//! Indefinite integrals, and the lines of a definite integral or a telescoping sum.

use super::derivative::build_derivative;
use super::evaluate::extend_to_closed_form;
use super::simplify::{SIMPLIFY, shorten_term};
use super::{Answer, InputError, SolveError, Worksheet};
use crate::explain::simplify_display;
use crate::kernel;
use crate::print;
use crate::syntax::{self, BigOperator, Kind, queries};
use crate::term::{Op, Term};

/// Whether `text`, which was read as `input`, has an integral without bounds. That of a density is over all values.
pub fn is_indefinite(text: &str, input: Term<'_>) -> bool {
    let is_unbounded = |node: &syntax::Tree| {
        node.kind == Kind::BigOperator(BigOperator::Integral) && node.parts.iter().take(2).all(|end| end.is_missing())
    };
    queries::any(&syntax::parse_statement(text), &is_unbounded)
        && !input.has(Op::Density)
        && !input.has(Op::Prob)
        && input.find_all(Op::Integral).iter().any(|integral| integral.domain().domain().is_scalar())
}

/// An antiderivative, with the calculation of its derivative as the proof.
pub fn integrate<'a>(worksheet: &mut Worksheet<'a>, input: Term<'a>) -> Result<Answer<'a>, SolveError> {
    let terms = worksheet.terms;
    if input.op() != Op::Integral || input.domain().has(Op::Integral) {
        return Err(InputError::NestedIndefiniteIntegral.into());
    }
    let variable = terms.scalar(input.domain().name());
    let integrand = terms.apply_lambda(input.domain(), variable);
    *worksheet = Worksheet::new(terms, worksheet.context.clone(), integrand);
    let positive = |worksheet: &Worksheet<'a>| vec![super::evaluate::list_positive_symbols(worksheet, integrand)];
    let value = worksheet.search_conditions(positive, |worksheet| {
        let value = find_antiderivative(worksheet, integrand, variable)?;
        for condition in kernel::collect_conditions(terms, value).into_iter().map(|condition| condition.proposition) {
            if condition.op().is_comparison() && !condition.contains(variable) {
                worksheet.assume_condition(simplify_display(terms, condition));
            }
        }
        worksheet.begin_chain("The derivative of the result", build_derivative(terms, value, variable));
        extend_to_closed_form(worksheet);
        worksheet.chain.steps.pop_if(|step| step.reason == SIMPLIFY);
        worksheet.conclude_chain(integrand, SIMPLIFY).then_some(value)
    });
    let subterm = format!("int {} d{}", print::plain(integrand), print::plain(variable));
    Ok(Answer::Described {
        value: value.ok_or(SolveError::NoClosedForm { subterm })?,
        description: "up to an additive constant",
    })
}

fn find_antiderivative<'a>(worksheet: &Worksheet<'a>, integrand: Term<'a>, variable: Term<'a>) -> Option<Term<'a>> {
    let candidate =
        worksheet.run_calculation(integrand, |stepper| stepper.find_antiderivative(integrand, variable))??;
    Some(shorten_term(worksheet, candidate))
}

/// Continues a chain that ends in an integral over an interval, by the fundamental theorem of calculus. The
/// antiderivative gets a chain of its own, unless the integral is the later part of a calculation.
pub fn push_fundamental_theorem<'a>(worksheet: &mut Worksheet<'a>) -> Option<()> {
    let (terms, integral) = (worksheet.terms, worksheet.get_last_line());
    let (Op::Span, &[low, high]) = integral.domain().domain().view() else { return None };
    let variable = terms.scalar(integral.domain().name());
    let is_plain = !integral.contains(variable) && !integral.has(Op::Density) && !integral.domain().has(Op::Integral);
    let integrand =
        (integral.op() == Op::Integral && is_plain).then(|| terms.apply_lambda(integral.domain(), variable))?;
    let function = find_antiderivative(worksheet, integrand, variable)?;
    (!function.has(Op::Erf) || !integral.has(Op::Infinity)).then_some(())?;
    let evaluate = |end: Term<'a>| match end.is_infinite() {
        true => terms.make(Op::Limit, &[terms.lambda(variable.name(), variable, terms.reals(), function), end]),
        false => simplify_display(terms, terms.replace(function, &[(variable, end)])),
    };
    let difference = simplify_display(terms, terms.sub(evaluate(high), evaluate(low)));
    let is_undefined =
        |condition: &kernel::Condition<'a>| condition.necessary && worksheet.is_false(condition.proposition);
    (!kernel::collect_conditions(terms, difference).iter().any(is_undefined)).then_some(())?;
    let mut trial = worksheet.clone();
    trial.push_line(difference, "fundamental theorem of calculus").then_some(())?;
    let calculation = trial.suspend_chain();
    trial.begin_chain("An antiderivative", build_derivative(terms, function, variable));
    trial.push_line(integrand, "differentiate").then_some(())?;
    trial.begin_chain(calculation.title, integral);
    trial.chain = calculation;
    *worksheet = trial;
    Some(())
}

/// Continues a chain that ends in a sum, with each term written as a difference.
pub fn push_differences<'a>(worksheet: &mut Worksheet<'a>) -> Option<()> {
    let (terms, sum) = (worksheet.terms, worksheet.get_last_line());
    let (index, summand) = (sum.op() == Op::Sum && sum.is_scalar()).then(|| terms.open(sum.domain()))?;
    let (Op::Range, &[low, high]) = index.domain().view() else { return None };
    // Polynomial and geometric terms have formulas of their own.
    let is_pole = |power: &Term<'a>| power.domain().contains(index) && print::is_negative(power.body());
    (summand.op() != Op::Add && summand.find_all(Op::Pow).iter().any(is_pole)).then_some(())?;
    let function = worksheet.run_calculation(sum, |stepper| stepper.find_antidifference(summand, index))??;
    let evaluate = |point: Term<'a>| simplify_display(terms, terms.replace(function, &[(index, point)]));
    let subtract = |end, start| {
        let difference = simplify_display(terms, terms.add(&[end, crate::explain::negate_term(terms, start)]));
        super::factor::sort_positive_first(terms, difference)
    };
    let increment = |point| terms.add(&[point, terms.int(1)]);
    let differences = terms.make(Op::Sum, &[terms.close(index, subtract(evaluate(increment(index)), function))]);
    let mut trial = worksheet.clone();
    let end = match high.is_infinite() {
        true => terms.make(Op::Limit, &[terms.lambda(index.name(), index, terms.reals(), function), high]),
        false => evaluate(increment(high)),
    };
    trial.push_line(differences, "partial fractions").then_some(())?;
    trial.push_line(subtract(end, evaluate(low)), "the sum telescopes").then_some(())?;
    *worksheet = trial;
    Some(())
}
