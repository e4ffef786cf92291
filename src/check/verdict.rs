//! The verdict on a step, and the severity of a finding.

/// The result of checking a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The kernel accepted a proof.
    Proved,
    /// Proved only under extra conditions.
    Conditional,
    /// No proof was found, and it held on every sampled instance.
    Tested,
    /// It is false, and the reason says how that is known.
    Refuted,
    /// A definition, hypothesis or statement: nothing to check.
    Assumed,
    /// None of these. The reason says what would help.
    Unknown,
}

impl Verdict {
    pub const ALL: [Verdict; 6] =
        [Self::Proved, Self::Conditional, Self::Tested, Self::Refuted, Self::Assumed, Self::Unknown];

    /// The word that reports use.
    pub fn name(self) -> &'static str {
        ["proved", "conditional", "tested", "refuted", "assumed", "unknown"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
/// How much a [`Message`](crate::Message) matters. Only an error fails a check.
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}
