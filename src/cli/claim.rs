//! `derivcheck claim`

use super::args::{Claim, ClaimFormat};
use super::output::{self, Status};
use crate::check::isolation::catch_panic;
use crate::check::outcome::Verdict;
use crate::report::{coq, json, proof, solution, text};
use crate::solve::{Solution, SolveError, derive_claim, run_isolated};
use crate::term::TermArena;

pub fn run(args: &Claim) -> Status {
    // Any argument that starts with a minus is taken for a formula, so a mistyped flag ends up here.
    if args.claim.strip_prefix("--").is_some_and(|word| word.chars().all(|letter| letter.is_ascii_lowercase())) {
        return output::print_error(format!("`claim` has no flag {}; see `derivcheck claim --help`", args.claim));
    }
    let [givens, wrt] = [&args.givens.given, &args.wrt].map(|list| list.iter().map(String::as_str).collect::<Vec<_>>());
    let mut outcome = crate::check::check_claim_text(&args.claim, &givens, &wrt, true);
    if outcome.verdict == Verdict::Proved {
        match args.format {
            ClaimFormat::Text if let Some(lines) = render_calculation(args, &givens, solution::flatten_chains) => {
                outcome.proof = lines
            }
            ClaimFormat::Latex if let Some(text) = render_calculation(args, &givens, solution::render_latex) => {
                return output::write_stdout(&text);
            }
            ClaimFormat::Markdown if let Some(text) = render_calculation(args, &givens, solution::render_markdown) => {
                return output::write_stdout(&text);
            }
            _ => {}
        }
    }
    let report = match args.format {
        ClaimFormat::Latex if outcome.verdict == Verdict::Proved => proof::render_latex(&outcome.proof),
        ClaimFormat::Markdown if outcome.verdict == Verdict::Proved => proof::render_markdown(&outcome.proof),
        ClaimFormat::Text | ClaimFormat::Latex | ClaimFormat::Markdown => text::render_claim(
            &args.claim,
            &outcome,
            text::TextOptions { colour: output::uses_colour(), ..Default::default() },
        ),
        ClaimFormat::Coq if outcome.verdict == Verdict::Proved => return export_coq(&args.claim, &givens, &wrt),
        ClaimFormat::Coq => {
            output::print_error(format!("there is no proof to export: {}: {}", outcome.verdict.name(), outcome.reason));
            return Status::Failed;
        }
        ClaimFormat::Json => json::render_claim(None, &outcome),
    };
    output::write_stdout(&report).max(Status::failed_if(outcome.verdict != Verdict::Proved))
}

/// The calculation of a claimed closed form, if `solve` finds one.
fn render_calculation<R>(args: &Claim, givens: &[&str], render: fn(&Solution<'_>) -> R) -> Option<R> {
    run_isolated(|terms| Ok::<_, SolveError>(derive_claim(terms, &args.claim, givens)?.as_ref().map(render)))
        .ok()
        .flatten()
}

fn export_coq(claim: &str, givens: &[&str], wrt: &[&str]) -> Status {
    let result = catch_panic(|| {
        TermArena::scope(|terms| {
            let steps = crate::check::collect_proved_steps(terms, claim, givens, wrt);
            coq::export_claim(terms, &steps.ok_or(coq::ExportError::UnsupportedClaim)?)
        })
    });
    result.map_or_else(output::print_error, output::write_result)
}
