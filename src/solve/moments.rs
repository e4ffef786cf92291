//! Moments of a named distribution, as sums or integrals against its density.

use super::Worksheet;
use super::operators::{compute_value, write_densities};
use super::simplify::{SIMPLIFY, extract_sum_factors, restore_notation, shorten_term};
use crate::explain::simplify_display;
use crate::kernel::build_expectation;
use crate::term::distributions;
use crate::term::{Op, Term};

/// Continues a chain that ends in a moment of one scalar draw, to a line whose operators have known values.
pub fn push_definition(worksheet: &mut Worksheet<'_>) -> Option<()> {
    let (terms, moment) = (worksheet.terms, worksheet.get_last_line());
    let mut trial = worksheet.clone();
    match moment.view() {
        (Op::Expect, _) if moment.is_scalar() => push_integral(&mut trial)?,
        (Op::Covariance, &[variable, same, given]) if variable == same && moment.is_scalar() => {
            (variable.op() == Op::Symbol && given.args().is_empty()).then_some(())?;
            let square = |term| terms.pow(term, terms.int(2));
            let [first, second] = [variable, square(variable)].map(|power| build_expectation(terms, power));
            trial.begin_chain("The second moment", second);
            push_integral(&mut trial)?;
            let value = shorten_term(worksheet, compute_value(worksheet, second)?);
            trial.push_line(value, "").then_some(())?;
            trial.begin_chain("The variance", moment);
            trial.push_line(terms.sub(second, square(first)), "variance from the moments").then_some(())?;
            let mean = shorten_term(worksheet, compute_value(worksheet, first)?);
            trial.push_line(terms.sub(value, square(mean)), "substitute the moments").then_some(())?;
            // The normal form multiplies a denominator out.
            let factored = distributions::build_variance(terms, worksheet.get_distribution(variable)?)?;
            trial.push_line(
                simplify_display(terms, if factored.op() == Op::If { factored.args()[1] } else { factored }),
                SIMPLIFY,
            );
        }
        _ => return None,
    }
    *worksheet = trial;
    Some(())
}

fn push_integral(worksheet: &mut Worksheet<'_>) -> Option<()> {
    let (terms, expectation) = (worksheet.terms, worksheet.get_last_line());
    let integral =
        write_expectation(worksheet, expectation).filter(|integral| integral.domain().domain().is_scalar())?;
    let written = simplify_display(terms, write_densities(terms, integral));
    worksheet.push_line(integral, "definition of the expectation").then_some(())?;
    worksheet.push_line(written, "write out the density").then_some(())?;
    let collected = match written.op() {
        Op::Sum => extract_sum_factors(terms, written),
        _ => simplify_display(terms, restore_notation(terms, worksheet.expand_term(written))),
    };
    if collected.op() == Op::Mul
        && collected.find_all(written.op()).len() == 1
        && collected.size() <= written.size() + 4
    {
        worksheet.push_line(collected, "take out the constants");
    }
    Some(())
}

/// `E[g(X)]` as a sum or integral against the density of `X`.
pub fn write_expectation<'a>(worksheet: &Worksheet<'a>, expectation: Term<'a>) -> Option<Term<'a>> {
    let terms = worksheet.terms;
    let (Op::Expect, &[operand, given]) = expectation.view() else { return None };
    let random: Vec<_> = operand.find_all(Op::Symbol).into_iter().filter(|symbol| symbol.is_random()).collect();
    let (&[variable], []) = (&random[..], given.args()) else { return None };
    let distribution = worksheet.get_distribution(variable).filter(|distribution| !distribution.is_random())?;
    (distributions::build_support(terms, distribution)?.shape() == variable.shape()).then_some(())?;
    let integrand = terms.mul(&[operand, terms.make(Op::Density, &[distribution, variable])]);
    let function = terms.lambda(
        &variable.name().to_lowercase(),
        variable,
        distributions::build_support(terms, distribution)?,
        integrand,
    );
    Some(terms.make(if distributions::is_discrete(distribution) { Op::Sum } else { Op::Integral }, &[function]))
}
