//! The outcome that reports a defect.

use crate::check::code::Code;
use crate::check::outcome::{Applicability, Fix, Outcome};
use crate::syntax::Span;

/// A finding at `span`, for which `replacement` is suggested.
pub fn build_outcome(code: Code, reason: String, span: Span, replacement: Option<String>) -> Outcome {
    let fix = replacement.map(|text| Fix { range: span.range(), text, applicability: Applicability::Suggestion });
    Outcome { error: Some(span.range()), fix, ..Outcome::with_code(code, reason) }
}
