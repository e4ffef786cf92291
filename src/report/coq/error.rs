//! Why a proof has no Coq export. Formulas are in plain text.

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("the Coq export can't carry this kind of claim")]
    UnsupportedClaim,
    #[error("the derivation has no step")]
    EmptyDerivation,
    #[error("the Coq export can't carry step {step_number}, `{claim}`: it needs {source}")]
    UnsupportedStep { step_number: usize, claim: String, source: FragmentError },
    #[error(transparent)]
    UnsupportedConclusion(#[from] FragmentError),
}

/// What lies outside the exported fragment.
#[derive(Debug, thiserror::Error)]
pub enum FragmentError {
    #[error("`{0}`")]
    Term(String),
    #[error("the matrix `{0}`")]
    Matrix(String),
    #[error("the exponent `{0}`")]
    Exponent(String),
    #[error("the change of `{0}`")]
    Congruence(String),
    #[error("the inference from `{from}` to `{to}`")]
    Inference { from: String, to: String },
    #[error("the rule `{0}`")]
    Rule(String),
    #[error("a proof of more than {max_count} inferences")]
    TooManyInferences { max_count: usize },
}
