//! The options for checking one file.

use super::step_cache::StepCache;
use crate::document::{Config, Workspace};

#[derive(Clone, Copy)]
pub struct Options<'o> {
    /// With the givens of the call added.
    pub config: &'o Config,
    /// Every step must be proved or assumed, as it always must in a `.deriv` file.
    pub strict: bool,
    /// Whether to say how each step was read.
    pub readings: bool,
    pub workspace: &'o Workspace,
    /// The results of earlier checks, for an editor.
    pub cache: Option<&'o StepCache>,
    /// How many threads may check the steps of a document.
    pub thread_count: usize,
}
