//! Why a model has no derivation. Formulas are in plain text.

use crate::check::isolation::AbortError;
use crate::solve::{InputError, SolveError};

/// The cause of a failure of [`derive`](crate::derive()), [`derive_estimate`](crate::derive_estimate) or
/// [`derive_posterior`](crate::derive_posterior).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeriveError {
    /// The model is valid, but no estimate or posterior was found and proved.
    #[error(transparent)]
    Unsolved(SolveError),
    #[error(transparent)]
    Aborted(#[from] AbortError),
    #[error(transparent)]
    InvalidInput(#[from] InputError),
    /// `diagnostic` is that of the parser.
    #[error("can't read {argument}: {diagnostic}")]
    Syntax { argument: ModelArgument, diagnostic: String },
    #[error("in {argument}: {cause}")]
    InvalidDensity { argument: ModelArgument, cause: InputError },
    #[error("{argument} {cause}")]
    InvalidStatement { argument: ModelArgument, cause: StatementError },
    #[error("in --loss: {0}")]
    InvalidLoss(InputError),
    #[error("--loss '{loss}' must be a number that depends on the parameters")]
    ExpectedScalarLoss { loss: String },
    #[error("the loss `{loss}` was not shown to be a positive multiple of the negative log-likelihood `{expected}`")]
    LossMismatch { loss: String, expected: String },
    #[error("--loss applies only to --goal penalty")]
    UnexpectedLoss,
    #[error("a derivation needs a prior, such as 'w_j ~ Normal(0, sigma^2)'")]
    MissingPrior,
    #[error("--goal posterior needs exactly one --prior")]
    ExpectedOnePrior,
    #[error("`{parameter}` has two priors: give one density that is their product")]
    DuplicatePrior { parameter: String },
    #[error("the prior of `{parameter}` depends on a cycle of priors")]
    CyclicPriors { parameter: String },
    #[error("this goal needs a --likelihood, such as 'x_i ~ Poisson(lambda)'")]
    MissingLikelihood,
    #[error("--for applies only without --prior: the parameters that have priors are estimated")]
    UnexpectedUnknowns,
    #[error("--for '{unknown}' must be a symbol or its square")]
    InvalidUnknown { unknown: String },
    #[error("the shapes in the model don't fit")]
    ShapeMismatch,
    #[error("no value of the parameters meets the model and the givens: do they contradict each other?")]
    Unsatisfiable,
    #[error("no proof was found for `{left} = {right}` ({reason}); a sign given with --given may help")]
    UnprovedStep { left: String, right: String, reason: String },
}

impl From<SolveError> for DeriveError {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::InvalidInput(cause) => Self::InvalidInput(cause),
            _ => Self::Unsolved(error),
        }
    }
}

/// What is wrong with a prior or a likelihood. Each message follows a [`ModelArgument`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StatementError {
    #[error("must be one distribution or density, as in '{example}'")]
    ExpectedOneRelation { example: &'static str },
    #[error("must name a distribution with its parameters, or give a density `p(..) = ..`, as in '{example}'")]
    ExpectedDistribution { example: &'static str },
    #[error("must have one variable on its left, as in '{example}'")]
    ExpectedVariable { example: &'static str },
    #[error("names no known distribution; the distributions are {}", known.join(", "))]
    UnknownDistribution { known: Vec<String> },
    #[error("names no known distribution: name its parameter with --for")]
    UnknownParameters,
    #[error("has no parameter to estimate")]
    NoParameters,
    #[error(
        "takes the norm of a scalar: an index selects one entry, except in a prior on groups such as \
         'p(w_g) propto exp(-a ||w_g||_2)'"
    )]
    ScalarNorm,
    #[error("draws vectors: give the distribution of each entry, as in 'W_{{kj}} ~ Normal(0, sigma^2)'")]
    IndexedVectors,
    #[error("has more than two indices")]
    TooManyIndices,
    #[error("needs {condition}")]
    ParameterOutOfRange { condition: String },
    #[error("depends on another parameter, so it must name a continuous distribution")]
    UnsupportedConditionalPrior,
    #[error("must be a continuous distribution")]
    DiscretePrior,
    #[error("must be about a parameter, but its left side has a fixed value")]
    ConstantSubject,
    #[error("must give the distribution of the data in terms of {}", parameters.join(" or "))]
    IndependentOfParameters { parameters: Vec<String> },
    #[error("needs `=`: a factor left out could depend on the parameters")]
    ProportionalLikelihood,
    #[error(
        "is not a density: it integrates to {integral}, not to 1; write `propto` for `=` if the constant does not matter"
    )]
    Unnormalized { integral: String },
}

/// A prior or a likelihood, as it was passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelArgument {
    Prior(String),
    Likelihood(String),
}

impl ModelArgument {
    pub fn get_text(&self) -> &str {
        let (Self::Prior(text) | Self::Likelihood(text)) = self;
        text
    }

    pub(super) fn make_error(&self, cause: StatementError) -> DeriveError {
        DeriveError::InvalidStatement { argument: self.clone(), cause }
    }
}

impl std::fmt::Display for ModelArgument {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Prior(text) => write!(formatter, "--prior '{text}'"),
            Self::Likelihood(text) => write!(formatter, "--likelihood '{text}'"),
        }
    }
}
