//! The module's immutable result classes. `_native.pyi` has their types.

use crate::functions::ClaimArguments;
use derivcheck::{Applicability, Code, Counterexample, FileOutcome, Severity};
use pyo3::prelude::*;
use std::collections::BTreeMap;

fn convert_counterexample(counterexample: Counterexample) -> BTreeMap<String, String> {
    counterexample.assignment.into_iter().collect()
}

/// `Name(field=value, ...)`, with the `fields` of `object` that are not empty.
fn format_repr(object: &Bound<'_, PyAny>, fields: &[&str]) -> PyResult<String> {
    let mut parts = Vec::new();
    for field in fields {
        let value = object.getattr(field)?;
        if !value.is_none() && !value.is_empty().unwrap_or(false) {
            parts.push(format!("{field}={}", value.repr()?));
        }
    }
    Ok(format!("{}({})", object.get_type().name()?, parts.join(", ")))
}

/// Defines `__repr__` from the named fields, beside any other methods of the class.
macro_rules! define_methods {
    ($class:ident, $fields:expr $(, $($methods:tt)*)?) => {
        #[pymethods]
        impl $class {
            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                format_repr(this.as_any(), &$fields)
            }

            $($($methods)*)?
        }
    };
}

/// The verdict on one claim or step, with its grounds.
#[pyclass(module = "derivcheck", frozen, subclass)]
pub struct Outcome {
    #[pyo3(get)]
    verdict: &'static str,
    #[pyo3(get)]
    code: Option<&'static str>,
    #[pyo3(get)]
    reason: String,
    #[pyo3(get)]
    rules: Vec<String>,
    #[pyo3(get)]
    conditions: Vec<String>,
    #[pyo3(get)]
    assumptions: Vec<String>,
    #[pyo3(get)]
    counterexample: Option<BTreeMap<String, String>>,
    #[pyo3(get)]
    fix: Option<String>,
    #[pyo3(get)]
    fix_applicability: Option<&'static str>,
    #[pyo3(get)]
    notes: Vec<String>,
    /// Kept so that the proof is written out only if it is displayed.
    arguments: Option<ClaimArguments>,
}

impl Outcome {
    pub fn new(outcome: derivcheck::Outcome, arguments: Option<ClaimArguments>) -> Self {
        let (fix, applicability) = outcome.fix.map(|fix| (fix.text, fix.applicability)).unzip();
        Outcome {
            verdict: outcome.verdict.name(),
            code: outcome.code.map(Code::get_name),
            reason: outcome.reason,
            rules: outcome.rules,
            conditions: outcome.conditions,
            assumptions: outcome.assumptions,
            counterexample: outcome.counterexample.map(convert_counterexample),
            fix,
            fix_applicability: applicability.map(Applicability::get_name),
            notes: outcome.notes,
            arguments,
        }
    }
}

define_methods! {
    Outcome, ["verdict", "reason", "counterexample", "fix"],

    fn _repr_latex_(&self, python: Python<'_>) -> Option<String> {
        python.detach(|| self.arguments.as_ref()?.to_claim().typeset_proof())
    }
}

/// One step of a document, with the position of its right side.
#[pyclass(module = "derivcheck", frozen, get_all, extends = Outcome)]
pub struct Step {
    claim: String,
    severity: Option<&'static str>,
    uses: Vec<usize>,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

define_methods!(Step, ["line", "claim", "verdict", "reason", "fix"]);

/// A remark on a document that belongs to no step.
#[pyclass(module = "derivcheck", frozen, get_all)]
#[derive(Clone)]
pub struct Message {
    severity: &'static str,
    message: String,
    line: usize,
    column: usize,
}

define_methods!(Message, ["line", "severity", "message"]);

/// All that checking one document found.
#[pyclass(module = "derivcheck", frozen, get_all)]
pub struct Document {
    steps: Py<pyo3::types::PyList>,
    messages: Vec<Message>,
    has_errors: bool,
}

impl Document {
    pub fn new(python: Python<'_>, file: FileOutcome) -> PyResult<Self> {
        let steps = file.steps.iter().map(|step| {
            Py::new(
                python,
                PyClassInitializer::from(Outcome::new(step.outcome.clone(), None)).add_subclass(Step {
                    claim: step.claim.clone(),
                    severity: file.get_severity(step).map(Severity::get_name),
                    uses: step.uses.clone(),
                    line: step.start.line,
                    column: step.start.column,
                    end_line: step.end.line,
                    end_column: step.end.column,
                }),
            )
        });
        let steps = pyo3::types::PyList::new(python, steps.collect::<PyResult<Vec<_>>>()?)?.unbind();
        let has_errors = file.has_errors();
        let messages = file.messages.into_iter().map(|message| Message {
            severity: message.severity.get_name(),
            message: message.text,
            line: message.start.line,
            column: message.start.column,
        });
        Ok(Document { steps, messages: messages.collect(), has_errors })
    }
}

define_methods!(Document, ["steps", "messages"]);

/// One line of a derivation or a solution, in LaTeX.
#[pyclass(module = "derivcheck", frozen, get_all)]
#[derive(Clone)]
pub struct Line {
    relation: &'static str,
    expression: String,
    rules: Vec<&'static str>,
    reason: String,
}

define_methods!(Line, ["relation", "expression", "reason"]);

/// The penalty `lambda_ * term`, in LaTeX.
#[pyclass(module = "derivcheck", frozen, get_all)]
#[derive(Clone)]
pub struct Penalty {
    lambda_: String,
    term: String,
}

define_methods!(Penalty, ["lambda_", "term"]);

/// The steps from the arg max of a posterior to a loss with penalties.
#[pyclass(module = "derivcheck", frozen)]
pub struct Derivation {
    #[pyo3(get)]
    givens: Vec<String>,
    #[pyo3(get)]
    steps: Vec<Line>,
    #[pyo3(get)]
    loss: String,
    #[pyo3(get)]
    penalties: Vec<Penalty>,
    latex: String,
}

impl From<derivcheck::Derivation> for Derivation {
    fn from(derivation: derivcheck::Derivation) -> Self {
        let latex = derivation.typeset();
        let steps = derivation.steps.into_iter().enumerate().map(|(index, step)| Line {
            relation: if index == 0 { "" } else { "=" },
            expression: step.expression,
            rules: step.rules,
            reason: step.reason,
        });
        let penalties =
            derivation.penalties.into_iter().map(|penalty| Penalty { lambda_: penalty.lambda, term: penalty.term });
        Derivation {
            givens: derivation.givens,
            steps: steps.collect(),
            loss: derivation.loss,
            penalties: penalties.collect(),
            latex,
        }
    }
}

define_methods! {
    Derivation, ["loss", "penalties"],

    fn _repr_latex_(&self) -> &str {
        &self.latex
    }
}

/// A closed form with its proof, in LaTeX.
#[pyclass(module = "derivcheck", frozen)]
pub struct Solution {
    #[pyo3(get)]
    result: String,
    #[pyo3(get)]
    parameters: Vec<String>,
    #[pyo3(get)]
    conditions: Vec<String>,
    #[pyo3(get)]
    givens: Vec<String>,
    #[pyo3(get)]
    steps: Vec<Line>,
    latex: String,
}

impl From<derivcheck::Solution> for Solution {
    fn from(solution: derivcheck::Solution) -> Self {
        let latex = solution.typeset();
        let derivcheck::Solution { result, parameters, conditions, givens, steps, .. } = solution;
        let steps = steps.into_iter().map(|step| Line {
            relation: step.relation,
            expression: step.expression,
            rules: step.rules,
            reason: step.reason,
        });
        Solution { result, parameters, conditions, givens, steps: steps.collect(), latex }
    }
}

define_methods! {
    Solution, ["result", "conditions"],

    fn _repr_latex_(&self) -> &str {
        &self.latex
    }
}

/// The result of grading one answer. It is true if the answer is correct.
#[pyclass(module = "derivcheck", frozen, get_all)]
pub struct Grade {
    correct: bool,
    status: &'static str,
    reason: String,
    counterexample: Option<BTreeMap<String, String>>,
}

impl From<derivcheck::Grade> for Grade {
    fn from(grade: derivcheck::Grade) -> Self {
        Grade {
            correct: grade.is_correct(),
            status: grade.status.get_name(),
            reason: grade.reason,
            counterexample: grade.counterexample.map(convert_counterexample),
        }
    }
}

define_methods! {
    Grade, ["correct", "status", "reason"],

    fn __bool__(&self) -> bool {
        self.correct
    }
}
