//! Checks the derivations in machine-learning and statistics notes, step by step.
//!
//! - [`check_claim`] checks one step.
//! - [`check_document`] checks a Markdown, LaTeX, notebook or `.deriv` text.
//! - [`derive()`] writes the derivation from a prior to `loss + λ·penalty`.
//! - [`solve()`] computes a closed form, with its proof.
//! - [`grade()`] compares an answer with a reference.
//!
//! Formulas may be in plain text, Unicode or LaTeX. These functions do no I/O, give the same result on every run,
//! and may be called from many threads at once.

mod api;
mod check;
mod cli;
mod conventions;
mod derive;
mod document;
mod elaborate;
mod explain;
mod grade;
mod hir;
mod infer;
mod kernel;
mod lsp;
mod parallel;
mod print;
mod refute;
mod report;
mod resolve;
mod rewrite;
mod solve;
#[cfg(test)]
#[path = "../tests/soundness/mod.rs"]
mod soundness;
mod stack;
#[cfg(not(fuzzing))]
mod syntax;
#[cfg(fuzzing)]
pub mod syntax;
mod term;

pub use api::{
    Claim, DocumentError, check_claim, check_claims, check_document, derive, derive_estimate, derive_posterior, solve,
};
pub use check::code::Code;
pub use check::isolation::AbortError;
pub use check::outcome::{
    Applicability, Counterexample, FileOutcome, Fix, Message, Outcome, Penalty, Position, Severity, Step, Verdict,
};
#[doc(hidden)]
pub use cli::{main, run_program};
pub use derive::{DeriveError, ModelArgument, Request as Model, StatementError};
pub use document::{Edit, ScanError};
pub use grade::{FormulaError, Grade, GradeError, GradeOptions, GradeStatus, grade};
pub use report::derivation::{Entry as DerivedLine, Summary as Derivation};
pub use report::solution::{Entry as SolutionStep, Summary as Solution};
pub use solve::{InputError, Request as Question, SolveError};
pub use term::budget::ExceededLimit;
