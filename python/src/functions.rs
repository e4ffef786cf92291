//! The module's functions. Their doc comments are the Python docstrings.

use crate::errors::{DocumentError, InputError, convert_derive_error, convert_solve_error};
use crate::results::{Derivation, Document, Grade, Outcome, Solution};
use derivcheck::{Claim, GradeOptions, Model, Question};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Between two chunks of claims, Python may raise `KeyboardInterrupt`.
const CHUNK_SIZE: usize = 1024;

/// One formula, or a sequence of them.
#[derive(Clone, FromPyObject)]
pub enum Formulas {
    #[pyo3(annotation = "str")]
    One(String),
    #[pyo3(annotation = "Sequence[str]")]
    Many(Vec<String>),
}

fn list_formulas(formulas: &Option<Formulas>) -> Vec<&str> {
    match formulas {
        None => Vec::new(),
        Some(Formulas::One(formula)) => vec![formula],
        Some(Formulas::Many(formulas)) => formulas.iter().map(String::as_str).collect(),
    }
}

/// The arguments of `check_claim`.
#[derive(Clone)]
pub struct ClaimArguments {
    claim: String,
    given: Option<Formulas>,
    wrt: Option<Formulas>,
}

impl ClaimArguments {
    fn extract_from(item: &Bound<'_, PyAny>) -> PyResult<Self> {
        let item = item.cast::<PyDict>()?;
        let claim =
            item.get_item("claim")?.ok_or_else(|| PyTypeError::new_err("each item of `claims` needs a `claim`"))?;
        let get_formulas = |key| item.get_item(key)?.map_or(Ok(None), |value| value.extract());
        Ok(ClaimArguments { claim: claim.extract()?, given: get_formulas("given")?, wrt: get_formulas("wrt")? })
    }

    pub fn to_claim(&self) -> Claim<'_> {
        Claim { text: &self.claim, givens: list_formulas(&self.given), wrt: list_formulas(&self.wrt) }
    }
}

/// Checks one step under the facts in `given`. A claim that can't be read is `unknown`, and raises nothing.
#[pyfunction]
#[pyo3(signature = (claim, given=None, *, wrt=None))]
pub fn check_claim(python: Python<'_>, claim: String, given: Option<Formulas>, wrt: Option<Formulas>) -> Outcome {
    let arguments = ClaimArguments { claim, given, wrt };
    Outcome::new(python.detach(|| arguments.to_claim().check()), Some(arguments))
}

/// Checks dicts with the keys `claim`, `given` and `wrt` on `jobs` threads, and returns the results in order.
#[pyfunction]
#[pyo3(signature = (claims, *, jobs=None))]
pub fn check_claims(
    python: Python<'_>,
    claims: &Bound<'_, PyAny>,
    jobs: Option<NonZeroUsize>,
) -> PyResult<Vec<Outcome>> {
    let arguments =
        claims.try_iter()?.map(|item| ClaimArguments::extract_from(&item?)).collect::<PyResult<Vec<_>>>()?;
    let mut outcomes = Vec::with_capacity(arguments.len());
    for chunk in arguments.chunks(CHUNK_SIZE) {
        let claims: Vec<_> = chunk.iter().map(ClaimArguments::to_claim).collect();
        outcomes.extend(python.detach(|| derivcheck::check_claims(&claims, jobs)));
        python.check_signals()?;
    }
    Ok(outcomes.into_iter().zip(arguments).map(|(outcome, arguments)| Outcome::new(outcome, Some(arguments))).collect())
}

/// Checks every step of `text`. The extension of `name` gives its format, and no file is read.
#[pyfunction]
pub fn check_document(python: Python<'_>, name: PathBuf, text: &str) -> PyResult<Document> {
    let file = python.detach(|| derivcheck::check_document(&name.to_string_lossy(), text));
    Document::new(python, file.map_err(|error| DocumentError::new_err(error.to_string()))?)
}

/// The arguments that describe a model.
struct ModelArguments<'a> {
    priors: Option<Formulas>,
    likelihood: Option<&'a str>,
    loss: Option<&'a str>,
    given: Option<Formulas>,
}

impl ModelArguments<'_> {
    fn run<R: Send>(&self, python: Python<'_>, work: impl FnOnce(&Model<'_>) -> R + Send) -> R {
        let (priors, givens) = (&list_formulas(&self.priors), &list_formulas(&self.given));
        python.detach(|| work(&Model { priors, likelihood: self.likelihood, loss: self.loss, givens }))
    }
}

/// Derives `loss + lambda * penalty` from the priors.
#[pyfunction]
#[pyo3(signature = (priors, *, likelihood=None, loss=None, given=None))]
pub fn derive(
    python: Python<'_>,
    priors: Formulas,
    likelihood: Option<&str>,
    loss: Option<&str>,
    given: Option<Formulas>,
) -> PyResult<Derivation> {
    let model = ModelArguments { priors: Some(priors), likelihood, loss, given };
    model.run(python, derivcheck::derive).map(Derivation::from).map_err(convert_derive_error)
}

/// Derives the maximum-likelihood estimate of `unknowns`, or the MAP estimate if there are priors.
#[pyfunction]
#[pyo3(signature = (likelihood, *, priors=None, unknowns=None, given=None))]
pub fn derive_estimate(
    python: Python<'_>,
    likelihood: &str,
    priors: Option<Formulas>,
    unknowns: Option<Formulas>,
    given: Option<Formulas>,
) -> PyResult<Solution> {
    let model = ModelArguments { priors, likelihood: Some(likelihood), loss: None, given };
    let solution = model.run(python, |model| derivcheck::derive_estimate(model, &list_formulas(&unknowns)));
    solution.map(Solution::from).map_err(convert_derive_error)
}

/// Derives the posterior as a named distribution.
#[pyfunction]
#[pyo3(signature = (likelihood, *, prior, given=None))]
pub fn derive_posterior(
    python: Python<'_>,
    likelihood: &str,
    prior: String,
    given: Option<Formulas>,
) -> PyResult<Solution> {
    let model = ModelArguments { priors: Some(Formulas::One(prior)), likelihood: Some(likelihood), loss: None, given };
    model.run(python, derivcheck::derive_posterior).map(Solution::from).map_err(convert_derive_error)
}

/// Computes the closed form of `expression` with its proof. With `unknowns`, it solves equations for them.
#[pyfunction]
#[pyo3(signature = (expression, given=None, *, unknowns=None))]
pub fn solve(
    python: Python<'_>,
    expression: &str,
    given: Option<Formulas>,
    unknowns: Option<Formulas>,
) -> PyResult<Solution> {
    let question = Question { expression, unknowns: &list_formulas(&unknowns), givens: &list_formulas(&given) };
    python.detach(|| derivcheck::solve(&question)).map(Solution::from).map_err(convert_solve_error)
}

/// Grades `answer` against `reference`. Only an invalid reference or given raises an exception.
#[pyfunction]
#[pyo3(signature = (reference, answer, given=None, *, evaluated=false, min_digits=None, hint=false))]
pub fn grade(
    reference: &str,
    answer: &Bound<'_, PyString>,
    given: Option<Formulas>,
    evaluated: bool,
    min_digits: Option<usize>,
    hint: bool,
) -> PyResult<Grade> {
    let min_digits = min_digits.unwrap_or(GradeOptions::default().min_digits);
    let options = GradeOptions { givens: &list_formulas(&given), evaluated, min_digits, hint };
    // A lone surrogate makes the answer unreadable, and is no error of the caller.
    let text = answer.to_string_lossy();
    let grade = answer.py().detach(|| derivcheck::grade(reference, &text, &options));
    grade.map(Grade::from).map_err(|error| InputError::new_err(error.to_string()))
}

/// Runs the `derivcheck` program on `arguments`, which start with its name, and returns the exit code.
#[pyfunction]
pub fn run_program(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| derivcheck::run_program(arguments))
}
