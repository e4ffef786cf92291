//! Results as text, JSON, SARIF, workflow commands and HTML. It returns strings and does no I/O.

pub mod baseline;
pub mod coq;
pub mod derivation;
pub mod diagnostic;
mod escape;
pub mod github;
pub mod graph;
pub mod html;
pub mod json;
pub mod patch;
pub mod proof;
pub mod rules;
pub mod sarif;
pub mod snapshot;
mod snippet;
pub mod solution;
mod summary;
pub mod text;
mod typeset;

pub use escape::{collapse_whitespace, escape_controls, escape_path};
pub use summary::{format_count, format_line_numbers};
