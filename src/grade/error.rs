//! Why a reference, a given or an answer was not read.

/// An error of the question, which does not depend on the answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GradeError {
    #[error("in the reference: {cause}")]
    InvalidReference { cause: FormulaError },
    #[error("in the given `{given}`: {cause}")]
    InvalidGiven { given: String, cause: FormulaError },
}

/// Why a text is not one formula.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormulaError {
    #[error("it has several different boxed answers")]
    ConflictingBoxes,
    #[error("the remark `{remark}` is not part of a formula")]
    UnexpectedRemark { remark: String },
    /// `diagnostic` is that of the parser or the elaborator.
    #[error("{diagnostic}")]
    Unreadable { diagnostic: String },
}
