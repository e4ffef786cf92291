//! `derivcheck derive`

use super::args::{Derive, DeriveFormat, Goal, SolveFormat};
use super::output::{self, Status};
use super::solve::{print_solve_error, render_solution};
use crate::check::isolation::catch_panic;
use crate::derive::{DeriveError, Request, derive, derive_estimate, derive_posterior};
use crate::report::derivation as report;
use crate::solve::run_isolated;
use crate::term::TermArena;

pub fn run(args: &Derive) -> Status {
    let [priors, givens, parameters] = [&args.prior, &args.givens.given, &args.parameters]
        .map(|list| list.iter().map(String::as_str).collect::<Vec<_>>());
    let request = Request {
        priors: &priors,
        likelihood: args.likelihood.as_deref(),
        loss: args.loss.as_deref(),
        givens: &givens,
    };
    if args.goal != Goal::Estimate && !parameters.is_empty() {
        return output::print_error("--for applies only to --goal estimate");
    }
    let format = match args.format {
        _ if args.goal == Goal::Penalty => return write_penalty(&request, args.format),
        DeriveFormat::Text => SolveFormat::Text,
        DeriveFormat::Json => SolveFormat::Json,
        DeriveFormat::Latex => SolveFormat::Latex,
        DeriveFormat::Markdown => SolveFormat::Markdown,
        DeriveFormat::Deriv => SolveFormat::Deriv,
        DeriveFormat::Coq => return output::print_error("--format coq applies only to --goal penalty"),
    };
    let result = run_isolated(|terms| {
        let solution = match args.goal {
            Goal::Posterior => derive_posterior(terms, &request),
            _ => derive_estimate(terms, &request, &parameters),
        };
        Ok(render_solution(&solution?, format))
    });
    match result {
        Err(DeriveError::Unsolved(error)) => print_solve_error(&error),
        result => output::write_result(result),
    }
}

fn write_penalty(request: &Request<'_>, format: DeriveFormat) -> Status {
    let result = catch_panic(|| {
        TermArena::scope(|terms| -> Result<_, Box<dyn std::error::Error>> {
            let derivation = derive(terms, request)?;
            Ok(match format {
                DeriveFormat::Text => report::render_text(terms, &derivation),
                DeriveFormat::Json => report::render_json(&derivation),
                DeriveFormat::Latex => report::render_latex(terms, &derivation),
                DeriveFormat::Markdown => report::render_markdown(terms, &derivation),
                DeriveFormat::Deriv => report::render_deriv(terms, &derivation),
                DeriveFormat::Coq => crate::report::coq::export_derivation(terms, &derivation)?,
            })
        })
    });
    result.map_or_else(output::print_error, output::write_result)
}
