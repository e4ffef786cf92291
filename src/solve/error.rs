//! Why there is no solution. Formulas are in plain text.

use crate::check::isolation::AbortError;
use crate::print;
use crate::term::Term;

/// The cause of a failure of [`solve`](crate::solve()).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    #[error(transparent)]
    InvalidInput(#[from] InputError),
    /// No rule evaluates `subterm`.
    #[error("no closed form was found for `{subterm}`")]
    NoClosedForm { subterm: String },
    /// `equation` is not linear, quadratic or invertible in `unknown`.
    #[error("no closed form was found: `{equation}` could not be solved for `{unknown}`")]
    UnsolvedEquation { equation: String, unknown: String },
    /// The prover did not confirm the computed `claim`.
    #[error("no closed form was proved: the candidate `{claim}` may be false, or may need a condition from --given")]
    Unproved { claim: String },
    /// The candidate depends on the number of values of `index`, which the input does not name.
    #[error(
        "no closed form was found: the result needs the number of values of `{index}`: write the bounds of `{index}`"
    )]
    UnboundedIndex { index: String },
    /// No named distribution has a density proportional to `kernel`.
    #[error("no closed form was found: no named distribution has the kernel `{kernel}`")]
    UnrecognizedKernel { kernel: String },
    /// No named distribution was proved to be that of `expression`.
    #[error("no closed form was found: `{expression}` has no named distribution, or independence is not given")]
    UnknownDistribution { expression: String },
    /// No point satisfies the givens with `expression` defined.
    #[error("no point was found at which the givens hold and `{expression}` is defined")]
    Undefined { expression: String },
    /// A resource limit or an internal error ended the computation.
    #[error("no closed form was found: {0}")]
    Aborted(AbortError),
}

impl SolveError {
    pub(super) fn from_unevaluated(subterm: Term<'_>) -> Self {
        Self::NoClosedForm { subterm: print::plain(subterm) }
    }
}

/// What is wrong with an expression, a given or an unknown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// `diagnostic` is that of the parser or the elaborator.
    #[error("can't read `{text}`: {diagnostic}")]
    Unreadable { text: String, diagnostic: String },
    #[error("`{text}` must be an expression, with no relation in it")]
    ExpectedExpression { text: String },
    #[error("the shapes don't fit in `{subterm}`")]
    ShapeMismatch { subterm: String },
    #[error("--given '{given}' must list symbols")]
    ExpectedSymbols { given: String },
    #[error("--given '{given}' must be a fact, such as 'sigma > 0' or 'w in R^d'")]
    ExpectedProposition { given: String },
    #[error("a problem may have at most {max_count} givens")]
    TooManyGivens { max_count: usize },
    #[error("nothing in `{expression}` is known to depend on `{variable}`: define what does")]
    IndependentOfVariable { expression: String, variable: String },
    #[error("`{text}` looks like a derivative, but was read as `{interpretation}`")]
    UnrecognizedDerivative { text: String, interpretation: String },
    #[error("an integral without bounds must be the whole expression: write its bounds")]
    NestedIndefiniteIntegral,
    #[error("`{text}` is a statement: name the unknown with --for")]
    MissingUnknown { text: String },
    #[error("--for needs an equation, but `{statement}` is not one")]
    ExpectedEquation { statement: String },
    #[error("--for '{unknown}' does not occur in `{equations}`")]
    UnusedUnknown { unknown: String, equations: String },
    #[error("the number of equations is {equation_count}, but that of unknowns is {unknown_count}")]
    EquationCountMismatch { equation_count: usize, unknown_count: usize },
}
