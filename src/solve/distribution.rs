//! Recognises a named distribution from the logarithm of an unnormalised density, by equating coefficients,
//! or from its mean and variance.

use super::Worksheet;
use super::derivative::differentiate;
use super::equation::isolate_unknown;
use super::evaluate::make_strict;
use super::factor::factor_sums;
use super::operators::expand_logarithm;
use super::simplify::{expand_around_sums, restore_notation, shorten_term, sort_by_shared_symbols};
use super::vectorize::vectorize;
use crate::explain::{negate_term, simplify_display};
use crate::rewrite::by_powers;
use crate::rewrite::separable::{create_row_index, get_entry, split_entry_sums};
use crate::term::distributions;
use crate::term::{Op, Role, Shape, Term, TermList};

/// The continuous distributions of `variable` whose density may be proportional to `exp(log_kernel)` on the same
/// support. The family of `preferred` comes first, and its parameters lead the sums in the result.
pub fn list_distributions<'a>(
    worksheet: &Worksheet<'a>,
    variable: Term<'a>,
    log_kernel: Term<'a>,
    preferred: Option<Term<'a>>,
) -> impl Iterator<Item = Term<'a>> {
    let mut families = distributions::list_all(worksheet.terms);
    families.retain(|&family| !distributions::is_discrete(family));
    families.sort_by_key(|family| preferred.is_none_or(|distribution| distribution.name() != family.name()));
    families.into_iter().filter_map(move |family| {
        let distribution = fit_family(worksheet, family, variable, log_kernel)?;
        let order = |&parameter: &Term<'a>| {
            preferred.map_or(parameter, |model| sort_by_shared_symbols(worksheet.terms, parameter, model))
        };
        Some(worksheet.terms.rebuild(distribution, &distribution.args().iter().map(order).collect::<TermList>()))
    })
}

fn fit_family<'a>(
    worksheet: &Worksheet<'a>,
    family: Term<'a>,
    variable: Term<'a>,
    log_kernel: Term<'a>,
) -> Option<Term<'a>> {
    let (terms, size) = (worksheet.terms, worksheet.terms.rows(variable));
    let rank = distributions::find(family.name())?.rank("x");
    (rank == usize::from(!variable.is_scalar()) && (rank == 0 || variable.shape().is_column())).then_some(())?;
    let create_parameter = |(index, generic): (usize, &Term<'a>)| {
        let shape = match generic.shape() {
            Shape::Scalar => Shape::Scalar,
            shape => Shape::new(size, if shape.is_column() { terms.int(1) } else { size }),
        };
        terms.symbol(&format!("\\#{index}"), Role::Value, shape, false)
    };
    let parameters: Vec<_> = family.args().iter().enumerate().map(create_parameter).collect();
    let generic = terms.rebuild(family, &parameters);
    let support = distributions::support_conditions(terms, generic, variable)?;
    let support: Vec<_> = support.into_iter().map(|condition| make_strict(terms, condition)).collect();
    worksheet.is_domain_of(variable, &support).then_some(())?;
    let mut scratch = worksheet.clone();
    distributions::parameter_conditions(terms, generic)?
        .into_iter()
        .for_each(|range| scratch.assume_for_calculation(range));
    let density = distributions::build_density(terms, generic, variable)?;
    let log_density = expand_logarithm(terms, density, &|factor| factor.contains(variable));
    let values = match variable.is_scalar() {
        true => equate_coefficients(&scratch, [log_density, log_kernel], variable, &parameters),
        false => equate_entries(&scratch, [log_density, log_kernel], variable, &parameters)
            .or_else(|| equate_gradients(&scratch, [log_density, log_kernel], variable, &parameters)),
    };
    Some(terms.rebuild(family, &values?))
}

/// The member of `family` with this mean and variance, if the family has a moment-generating function.
pub fn match_moments<'a>(worksheet: &Worksheet<'a>, family: Term<'a>, moments: [Term<'a>; 2]) -> Option<Term<'a>> {
    let terms = worksheet.terms;
    distributions::build_mgf(terms, family, terms.zero(distributions::build_mean(terms, family)?.shape()))?;
    let get_moments = |distribution| {
        Some([distributions::build_mean(terms, distribution)?, distributions::build_variance(terms, distribution)?])
    };
    (get_moments(family)?[0].is_scalar() == moments[0].is_scalar()).then_some(())?;
    if get_moments(family)? == family.args() {
        return Some(terms.rebuild(family, &moments));
    }
    let parameters: Vec<_> = (0..family.args().len()).map(|index| terms.scalar(&format!("\\#{index}"))).collect();
    let mut distribution = terms.rebuild(family, &parameters);
    let mut scratch = worksheet.clone();
    distributions::parameter_conditions(terms, distribution)?
        .into_iter()
        .for_each(|range| scratch.assume_for_calculation(make_strict(terms, range)));
    for (index, actual) in moments.into_iter().enumerate() {
        let generic = simplify_display(terms, get_moments(distribution)?[index]);
        let Some(&parameter) = parameters.iter().find(|&&parameter| generic.contains(parameter)) else {
            shorten_term(worksheet, terms.sub(generic, actual)).is_zero().then_some(())?;
            continue;
        };
        let isolation = isolate_unknown(&scratch, terms.make(Op::Eq, &[generic, actual]), parameter).ok()?;
        distribution = terms.replace(distribution, &[(parameter, *isolation.roots.first()?)]);
    }
    parameters.iter().all(|&parameter| !distribution.contains(parameter)).then_some(())?;
    Some(terms.rebuild(
        distribution,
        &distribution.args().iter().map(|&value| shorten_term(worksheet, value)).collect::<TermList>(),
    ))
}

/// The values of `parameters` for which both functions have the same coefficient of each function of `variable`.
fn equate_coefficients<'a>(
    worksheet: &Worksheet<'a>,
    functions: [Term<'a>; 2],
    variable: Term<'a>,
    parameters: &[Term<'a>],
) -> Option<Vec<Term<'a>>> {
    let terms = worksheet.terms;
    let [generic, actual] = functions.map(|function| {
        let mut groups = by_powers(terms, expand_around_sums(worksheet, function, variable), variable);
        groups.retain(|group| group.0.contains(variable));
        groups
    });
    actual.iter().all(|group| generic.iter().any(|other| other.0 == group.0)).then_some(())?;
    let get_actual = |key| actual.iter().find(|group| group.0 == key).map_or(terms.int(0), |group| group.1);
    solve_sequentially(worksheet, generic.iter().map(|&(key, weight)| [weight, get_actual(key)]).collect(), parameters)
}

/// For sums over the entries of `variable`, equates the coefficients of one entry.
fn equate_entries<'a>(
    worksheet: &Worksheet<'a>,
    functions: [Term<'a>; 2],
    variable: Term<'a>,
    parameters: &[Term<'a>],
) -> Option<Vec<Term<'a>>> {
    let terms = worksheet.terms;
    let index = create_row_index(terms, variable, variable);
    let select = |vector| get_entry(terms, vector, index);
    parameters.iter().all(|parameter| parameter.shape().is_column()).then_some(())?;
    let [generic, actual] = functions.map(|function| split_entry_sums(terms, function, variable, index));
    let entries: Vec<_> = parameters.iter().map(|&parameter| select(parameter)).collect();
    let values = equate_coefficients(worksheet, [generic?, actual?], select(variable), &entries)?;
    Some(values.into_iter().map(|value| simplify_display(terms, vectorize(terms, index, value))).collect())
}

/// For quadratic functions, equates the Hessians and the gradients at zero.
fn equate_gradients<'a>(
    worksheet: &Worksheet<'a>,
    functions: [Term<'a>; 2],
    variable: Term<'a>,
    parameters: &[Term<'a>],
) -> Option<Vec<Term<'a>>> {
    let terms = worksheet.terms;
    let gradients = functions.map(|function| worksheet.expand_term(differentiate(terms, function, variable)));
    let hessians =
        gradients.map(|gradient| worksheet.expand_term(negate_term(terms, differentiate(terms, gradient, variable))));
    hessians.iter().all(|hessian| !hessian.contains(variable)).then_some(())?;
    let at_zero = gradients
        .map(|gradient| worksheet.expand_term(terms.replace(gradient, &[(variable, terms.zero(variable.shape()))])));
    let mut values = Vec::new();
    // Each equation is solved for a parameter with the earlier ones left as symbols, so that no inverse is multiplied
    // out.
    for [generic, actual] in [hessians, at_zero] {
        let is_open = |parameter: &&Term<'a>| {
            generic.contains(**parameter) && values.iter().all(|(solved, _)| solved != *parameter)
        };
        let &parameter = parameters.iter().find(is_open)?;
        let mut summands = restore_notation(terms, actual).parts(Op::Add).to_vec();
        summands.sort_by_key(|summand| summand.size());
        let actual = simplify_display(terms, terms.add(&summands));
        let value = match generic.view() {
            (Op::Inverse, &[matrix]) if matrix == parameter => terms.make(Op::Inverse, &[actual]),
            (Op::MatMul, &[inverse, vector]) if inverse.op() == Op::Inverse && vector == parameter => {
                terms.product(&[inverse.body(), factor_sums(terms, actual)])
            }
            _ => return None,
        };
        values.push((parameter, simplify_display(terms, terms.replace(value, &values))));
    }
    Some(parameters.iter().map(|&parameter| terms.replace(parameter, &values)).collect())
}

/// Repeatedly solves an equation that has exactly one unsolved parameter.
fn solve_sequentially<'a>(
    worksheet: &Worksheet<'a>,
    equations: Vec<[Term<'a>; 2]>,
    parameters: &[Term<'a>],
) -> Option<Vec<Term<'a>>> {
    let terms = worksheet.terms;
    let mut values: Vec<(Term<'a>, Term<'a>)> = Vec::new();
    for _ in parameters {
        let solved = equations.iter().find_map(|&[generic, actual]| {
            let mut open = parameters
                .iter()
                .filter(|&&parameter| generic.contains(parameter) && values.iter().all(|pair| pair.0 != parameter));
            let (Some(&parameter), None) = (open.next(), open.next()) else { return None };
            let root =
                *isolate_unknown(worksheet, terms.make(Op::Eq, &[generic, actual]), parameter).ok()?.roots.first()?;
            Some((parameter, shorten_term(worksheet, terms.replace(root, &values))))
        })?;
        values.push(solved);
    }
    let is_satisfied = |&[generic, actual]: &[Term<'a>; 2]| {
        parameters.iter().any(|&parameter| generic.contains(parameter))
            || worksheet.expand_term(terms.sub(generic, actual)).is_zero()
    };
    equations.iter().all(is_satisfied).then_some(())?;
    Some(parameters.iter().map(|&parameter| terms.replace(parameter, &values)).collect())
}
