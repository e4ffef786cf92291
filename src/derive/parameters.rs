//! Selects the parameters of a likelihood that has no priors.

use super::error::{DeriveError, StatementError};
use super::statement::Statement;
use crate::print;
use crate::solve::Context;
use crate::term::distributions;
use crate::term::{Op, Role, Term, TermArena};

/// The symbol that stands for the square of `symbol`. It prints as that square, and so reads back as it.
pub fn create_square_symbol<'a>(terms: &TermArena<'a>, symbol: Term<'a>) -> Term<'a> {
    terms.scalar(&format!("{}^{{2}}", symbol.name()))
}

/// The parameters to estimate, in LaTeX: the coefficients of a regression, and else all that are real-valued.
pub fn infer_parameters(context: &Context<'_>, likelihood: &Statement) -> Result<Vec<String>, DeriveError> {
    let names = context.inspect_formula(&likelihood.format_product(), |terms, product| {
        let formula = likelihood.open_product(terms, product);
        (formula.op() == Op::Density).then(|| list_parameters(terms, context, likelihood, formula.domain()))
    });
    match names {
        Some(names) if names.is_empty() => Err(likelihood.argument.make_error(StatementError::NoParameters)),
        Some(names) => Ok(names),
        None => Err(likelihood.argument.make_error(StatementError::UnknownParameters)),
    }
}

fn list_parameters<'a>(
    terms: &TermArena<'a>,
    context: &Context<'_>,
    likelihood: &Statement,
    distribution: Term<'a>,
) -> Vec<String> {
    let ranges = distributions::parameter_conditions(terms, distribution).unwrap_or_default();
    let is_design = |name: &str| likelihood.is_vector() && likelihood.products.iter().any(|(left, _)| left == name);
    let is_index = |symbol: &Term<'a>| likelihood.indices.iter().any(|index| index == symbol.name());
    let list_symbols = |parameter: Term<'a>| {
        let mut symbols = Vec::new();
        parameter.walk(&mut |part| {
            symbols.extend((part.role() == Some(Role::Value)).then_some(part));
            !matches!(part.op(), Op::Identity | Op::Zero | Op::Range | Op::Apply)
                || part.domain().role() == Some(Role::Function)
        });
        symbols
    };
    let is_count = |symbol: Term<'a>| ranges.iter().any(|range| range.op() == Op::In && range.domain() == symbol);
    let has_covariates = |parameter: &&Term<'a>| {
        parameter.find_all(Op::Symbol).iter().any(|symbol| is_index(symbol) || is_design(symbol.name()))
    };
    let regression = distribution.args().iter().find(has_covariates).filter(|parameter| parameter.op() != Op::Apply);
    let mut names = Vec::new();
    for symbol in regression
        .map_or(distribution.args(), std::slice::from_ref)
        .iter()
        .flat_map(|&parameter| list_symbols(parameter))
    {
        let square = terms.pow(symbol, terms.int(2));
        let is_squared = distribution.name().contains("Normal")
            && distribution.body().contains(square)
            && !terms.replace(distribution, &[(square, terms.int(1))]).contains(symbol);
        let name = print::latex(if is_squared { square } else { symbol });
        let is_fixed =
            is_index(&symbol) || is_design(symbol.name()) || is_count(symbol) || context.is_defined(symbol.name());
        names.extend((!is_fixed && !names.contains(&name)).then_some(name));
    }
    names
}
