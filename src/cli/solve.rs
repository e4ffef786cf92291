//! `derivcheck solve`

use super::args::{Solve, SolveFormat};
use super::output::{self, Status};
use crate::report::solution as report;
use crate::solve::{Request, Solution, SolveError, run_isolated, solve};

pub fn run(args: &Solve) -> Status {
    let [unknowns, givens] =
        [&args.unknowns, &args.givens.given].map(|list| list.iter().map(String::as_str).collect::<Vec<_>>());
    let request = Request { expression: &args.expression, unknowns: &unknowns, givens: &givens };
    match run_isolated(|terms| solve(terms, &request).map(|solution| render_solution(&solution, args.format))) {
        Err(error) => print_solve_error(&error),
        Ok(text) => output::write_stdout(&text),
    }
}

pub fn render_solution(solution: &Solution<'_>, format: SolveFormat) -> String {
    match format {
        SolveFormat::Text => report::render_text(solution),
        SolveFormat::Json => report::render_json(solution),
        SolveFormat::Latex => report::render_latex(solution),
        SolveFormat::Markdown => report::render_markdown(solution),
        SolveFormat::Deriv => report::render_deriv(solution),
    }
}

/// Invalid input is exit code 2, and a problem without a closed form is exit code 1.
pub fn print_solve_error(error: &SolveError) -> Status {
    let status = output::print_error(error);
    if matches!(error, SolveError::InvalidInput(_)) { status } else { Status::Failed }
}
