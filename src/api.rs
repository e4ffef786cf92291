//! The library's entry points.

use crate::check::isolation::{AbortError, catch_panic};
use crate::check::outcome::{FileOutcome, Outcome, Verdict};
use crate::check::{self, Options};
use crate::derive::{DeriveError, Request};
use crate::document::{Config, ScanError, Workspace};
use crate::report::derivation::{Summary, summarize_derivation};
use crate::report::solution;
use crate::solve::{self, SolveError};
use crate::stack::run_on_large_stack;
use crate::term::TermArena;
use crate::{parallel, report::proof};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

/// Checks one step under these givens, and no others. What can't be read is `Unknown`, with its reason.
///
/// ```
/// use derivcheck::{Verdict, check_claim};
///
/// assert_eq!(check_claim(r"\sqrt{x^2} = x", &["x > 0"]).verdict, Verdict::Proved);
///
/// let outcome = check_claim(r"\sqrt{x^2} = x", &[]);
/// assert_eq!(outcome.verdict, Verdict::Refuted);
/// let (symbol, value) = &outcome.counterexample.unwrap().assignment[0];
/// assert!(symbol == "x" && value.starts_with('-'));
/// ```
pub fn check_claim(claim: &str, givens: &[&str]) -> Outcome {
    run_on_large_stack(|| check::check_claim_text(claim, givens, &[], false))
}

/// One step with all that is known about it.
#[derive(Clone, Debug, Default)]
pub struct Claim<'c> {
    pub text: &'c str,
    pub givens: Vec<&'c str>,
    /// The variables that `∝` and `+ C` refer to.
    pub wrt: Vec<&'c str>,
}

impl Claim<'_> {
    /// Like [`check_claim`].
    pub fn check(&self) -> Outcome {
        run_on_large_stack(|| check::check_claim_text(self.text, &self.givens, &self.wrt, false))
    }

    /// Its proof as a `$$` display, or `None` if it is not proved.
    pub fn typeset_proof(&self) -> Option<String> {
        let outcome = run_on_large_stack(|| check::check_claim_text(self.text, &self.givens, &self.wrt, true));
        (outcome.verdict == Verdict::Proved && !outcome.proof.is_empty())
            .then(|| proof::render_markdown(&outcome.proof))
    }
}

/// Checks `claims` on `jobs` threads, or on one for each core. The outcomes are in the order of `claims`.
///
/// ```
/// use derivcheck::{Claim, Verdict, check_claims};
///
/// let claims = ["2 x = x + x", "2 x = x"].map(|text| Claim { text, ..Claim::default() });
/// let verdicts = check_claims(&claims, None).into_iter().map(|outcome| outcome.verdict);
/// assert!(verdicts.eq([Verdict::Proved, Verdict::Refuted]));
/// ```
pub fn check_claims(claims: &[Claim<'_>], jobs: Option<NonZeroUsize>) -> Vec<Outcome> {
    let mut outcomes = Vec::with_capacity(claims.len());
    let collect_outcome = |outcome| {
        outcomes.push(outcome);
        ControlFlow::Continue(())
    };
    parallel::map_in_order(jobs, claims.iter(), Claim::check, collect_outcome);
    outcomes
}

/// The cause of a failure of [`check_document`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    /// The text is not of the format that `name` implies.
    #[error("can't read {name}: {cause}")]
    Malformed { name: String, cause: ScanError },
    /// A resource limit or an internal error ended the check.
    #[error("can't read {name}: {cause}")]
    Aborted { name: String, cause: AbortError },
}

/// Checks every step of a document. The extension of `name` gives its format. No file is read, even by `\input`.
///
/// ```
/// use derivcheck::{Verdict, check_document};
///
/// let text = "# Squares\n\n$$(a - b)^2 = a^2 - 2ab - b^2$$\n";
/// let step = &check_document("notes.md", text)?.steps[0];
/// assert_eq!((step.start.line, step.outcome.verdict), (3, Verdict::Refuted));
///
/// let (fix, mut repaired) = (step.outcome.fix.clone().unwrap(), text.to_owned());
/// repaired.replace_range(fix.range, &fix.text);
/// assert!(repaired.contains("a^2 - 2ab + b^2"));
/// # Ok::<(), derivcheck::DocumentError>(())
/// ```
///
/// # Errors
///
/// If the text is not of that format at all, as with a notebook that is not JSON.
pub fn check_document(name: &str, text: &str) -> Result<FileOutcome, DocumentError> {
    let options = Options {
        config: &Config::default(),
        strict: false,
        readings: false,
        workspace: &Workspace::default(),
        cache: None,
        thread_count: 1,
    };
    run_on_large_stack(|| catch_panic(|| check::check_file(name, text.into(), &options)))
        .map_err(|cause| DocumentError::Aborted { name: name.into(), cause })?
        .map_err(|cause| DocumentError::Malformed { name: name.into(), cause })
}

/// Derives `loss + λ·penalty` from a model. The kernel has accepted each step.
///
/// ```
/// use derivcheck::{Model, derive};
///
/// let lasso = derive(&Model { priors: &["w_j ~ Laplace(0, b)"], ..Model::default() })?;
/// assert_eq!(lasso.penalties[0].lambda, r"\frac{1}{b}");
/// # Ok::<(), derivcheck::DeriveError>(())
/// ```
///
/// # Errors
///
/// If the model can't be read, a density does not integrate to 1, or a step can't be proved.
pub fn derive(model: &Request<'_>) -> Result<Summary, DeriveError> {
    let work = || {
        TermArena::scope(|terms| {
            crate::derive::derive(terms, model).map(|derivation| summarize_derivation(&derivation))
        })
    };
    run_on_large_stack(|| catch_panic(work))?
}

/// Derives the maximum-likelihood estimate of `unknowns`, or the MAP estimate if `model` has priors.
///
/// # Errors
///
/// If the model can't be read, or no closed form is found and proved.
pub fn derive_estimate(model: &Request<'_>, unknowns: &[&str]) -> Result<solution::Summary, DeriveError> {
    solve::run_isolated(|terms| {
        Ok(solution::summarize_solution(&crate::derive::derive_estimate(terms, model, unknowns)?))
    })
}

/// Derives the posterior of the one parameter that has a prior, as a named distribution.
///
/// # Errors
///
/// If the model can't be read, or no named distribution is proved to fit.
pub fn derive_posterior(model: &Request<'_>) -> Result<solution::Summary, DeriveError> {
    solve::run_isolated(|terms| Ok(solution::summarize_solution(&crate::derive::derive_posterior(terms, model)?)))
}

/// Computes the closed form of an expression, or solves an equation. The kernel has accepted each step.
///
/// ```
/// use derivcheck::{Question, solve};
///
/// let solution = solve(&Question { expression: "a x + b = c", unknowns: &["x"], givens: &[] })?;
/// assert_eq!(solution.result, r"\frac{c - b}{a}");
/// assert_eq!(solution.conditions, [r"a \ne 0"]);
/// # Ok::<(), derivcheck::SolveError>(())
/// ```
///
/// # Errors
///
/// If the input can't be read, or no closed form is found and proved.
pub fn solve(question: &solve::Request<'_>) -> Result<solution::Summary, SolveError> {
    solve::run_isolated(|terms| solve::solve(terms, question).map(|solution| solution::summarize_solution(&solution)))
}
