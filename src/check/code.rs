//! The stable code of each kind of finding.

use super::verdict::{Severity, Verdict};
use crate::syntax::Cause;

/// Declares each code once, with its name, its verdict and its severity.
macro_rules! declare_codes {
    ($($variant:ident $name:literal $verdict:ident $severity:ident,)*) => {
        /// The kind of a finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The kebab-case name in reports and in `derivcheck.toml`.
            pub fn get_name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// The severity of a finding outside a strict check.
            pub fn get_severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }

            pub fn get_verdict(self) -> Verdict {
                match self {
                    $(Code::$variant => Verdict::$verdict,)*
                }
            }
        }
    };
}

declare_codes! {
    FalseStep "false-step" Refuted Error,
    WrongArithmetic "wrong-arithmetic" Refuted Error,
    InconsistentRestatement "inconsistent-restatement" Refuted Error,
    InvalidImplication "invalid-implication" Refuted Error,
    UnnormalisedDensity "unnormalised-density" Refuted Error,
    ShapeMismatch "shape-mismatch" Refuted Error,
    UndefinedExpression "undefined-expression" Refuted Error,
    MisstatedFormula "misstated-formula" Refuted Error,
    UnboundIndex "unbound-index" Refuted Error,
    UnusedIndex "unused-index" Refuted Error,
    RepeatedIndex "repeated-index" Refuted Error,
    EscapedIndex "escaped-index" Refuted Error,
    NonconformingProduct "nonconforming-product" Refuted Error,
    IncompleteDerivative "incomplete-derivative" Refuted Error,
    CircularDistribution "circular-distribution" Refuted Error,
    SuspectFormula "suspect-formula" Unknown Note,
    SuspectIndex "suspect-index" Unknown Note,
    MissingCondition "missing-condition" Conditional Warning,
    UnstatedCondition "unstated-condition" Conditional Note,
    DroppedConstant "dropped-constant" Conditional Note,
    SameOptimum "same-optimum" Conditional Warning,
    SpecialCase "special-case" Conditional Warning,
    SuspectStep "suspect-step" Unknown Warning,
    UnprovedStep "unproved-step" Tested Note,
    UncheckedResult "unchecked-result" Unknown Note,
    UndecidedStep "undecided-step" Unknown Note,
    AmbiguousNotation "ambiguous-notation" Unknown Note,
    UnknownMacro "unknown-macro" Unknown Note,
    SyntaxError "syntax-error" Unknown Note,
    UnsupportedNotation "unsupported-notation" Unknown Note,
    InternalError "internal-error" Unknown Warning,
}

impl Code {
    /// The code with this kebab-case `name`.
    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.get_name() == name)
    }

    /// What the code means, with an example, in Markdown.
    pub fn get_explanation(self) -> &'static str {
        let mut sections =
            include_str!("../../grammar/codes.md").split("\n## ").filter_map(|section| section.split_once('\n'));
        sections.find(|(name, _)| *name == self.get_name()).map_or("", |(_, explanation)| explanation.trim())
    }

    /// The code of a `verdict` that has no more specific one.
    pub(crate) fn get_default(verdict: Verdict) -> Option<Code> {
        match verdict {
            Verdict::Proved | Verdict::Assumed => None,
            Verdict::Conditional => Some(Code::MissingCondition),
            Verdict::Tested => Some(Code::UnprovedStep),
            Verdict::Refuted => Some(Code::FalseStep),
            Verdict::Unknown => Some(Code::UndecidedStep),
        }
    }
}

impl From<&Cause> for Code {
    fn from(cause: &Cause) -> Code {
        match cause {
            Cause::Syntax => Code::SyntaxError,
            Cause::Unsupported => Code::UnsupportedNotation,
            Cause::Ambiguous => Code::AmbiguousNotation,
            Cause::UnknownMacro(_) => Code::UnknownMacro,
        }
    }
}
