//! Inline elements that the page and its steps share.

use crate::check::outcome::Verdict;
use crate::report::diagnostic;
use crate::report::escape::escape_html;

/// A message, with what it quotes in backticks as code.
pub(super) fn render_sentence(text: &str) -> String {
    let part =
        |(index, part)| if index % 2 == 1 { format!("<code>{}</code>", escape_html(part)) } else { escape_html(part) };
    text.split('`').enumerate().map(part).collect()
}

pub(super) fn render_badge(verdict: Verdict, text: &str) -> String {
    format!(
        "<span class=\"badge {}\" title=\"{}\">{text}</span>",
        verdict.name(),
        diagnostic::describe_verdict(verdict)
    )
}
