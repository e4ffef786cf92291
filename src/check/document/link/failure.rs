//! The obligations of a link that were not found to hold.

use super::obligation::Obligation;
use crate::check::outcome::Outcome;
use crate::check::repair::Repair;
use crate::elaborate::Interpretation;

/// An obligation that fails at some point, or that no point decides.
pub struct FailedObligation<'t, 'a> {
    pub obligation: Obligation<'t>,
    pub reading: Interpretation<'a>,
}

/// A failed obligation, with the edit that makes it hold.
pub struct RepairedFailure<'f, 't, 'a> {
    pub failure: &'f FailedObligation<'t, 'a>,
    pub repair: Repair,
}

/// The results for the obligations of a link that was not found to hold.
#[derive(Default)]
pub struct FailedAttempts<'t, 'a> {
    pub refuted: Vec<FailedObligation<'t, 'a>>,
    pub undecided: Vec<FailedObligation<'t, 'a>>,
    /// One held at too few points to say so.
    pub may_hold: bool,
    /// One holds, but not under a plausible alternative to a default.
    pub ambiguous: Option<Outcome>,
    pub unreadable: Option<Outcome>,
}
