//! The input and the result of one check.

use super::settings::Settings;
use crate::check::StepCache;
use crate::check::outcome::FileOutcome;
use std::path::PathBuf;
use std::sync::Arc;

/// One state of an open document, to be checked.
pub struct Job {
    /// Its extension gives the format. There may be no such file.
    pub path: PathBuf,
    pub text: String,
    pub settings: Arc<Settings>,
    /// Whether to compute readings and proofs. Only a hover or an inserted derivation needs them.
    pub explains: bool,
    /// The server cancels it when the document changes again.
    pub cache: Arc<StepCache>,
    /// Unique across all states of all documents.
    pub(super) revision: u64,
}

/// `None` for a file that is not to be checked.
pub type CheckResult = Result<Option<FileOutcome>, Box<dyn std::error::Error + Send + Sync>>;
