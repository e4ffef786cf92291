//! A message with its source line and a caret, as a compiler would show it.

use super::escape::{collapse_whitespace, escape_controls};
use crate::check::outcome::{Outcome, Severity};
use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use std::ops::Range;

/// A fix to a longer line is given alone, since the renderer does not trim the line around it.
const MAX_PATCHED_LINE_LENGTH: usize = 140;

const NOTE_WIDTH: usize = 104;

/// A position in a text.
pub(super) struct SourceLocation<'t> {
    pub path: Option<&'t str>,
    pub text: &'t str,
    pub range: Range<usize>,
    /// The line on which `range` starts.
    pub line: usize,
}

/// The whole lines around a range, with control characters escaped.
struct Excerpt {
    text: String,
    range: Range<usize>,
    line: usize,
}

impl SourceLocation<'_> {
    /// `range` lies near this position, so lines are counted from here and not from the top.
    fn extract_excerpt(&self, range: &Range<usize>) -> Option<Excerpt> {
        let (before, inside, after) =
            (self.text.get(..range.start)?, self.text.get(range.clone())?, self.text.get(range.end..)?);
        let count_line_breaks =
            |from: usize, to: usize| self.text.get(from..to).map_or(0, |between| between.matches('\n').count());
        let line = (self.line + count_line_breaks(self.range.start, range.start))
            .saturating_sub(count_line_breaks(range.start, self.range.start));
        let [before, inside, after] =
            [before.rsplit('\n').next()?, inside, after.lines().next().unwrap_or_default()].map(escape_controls);
        let range = before.len()..before.len() + inside.len();
        Some(Excerpt { text: format!("{before}{inside}{after}"), range, line })
    }
}

impl Excerpt {
    fn build_snippet<T: Clone>(&self) -> Snippet<'_, T> {
        Snippet::source(&self.text).line_start(self.line)
    }
}

/// Breaks a long note after commas.
fn wrap_note(note: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for part in note.split_inclusive(", ") {
        let width = part.chars().count();
        if column > 0 && column + width > NOTE_WIDTH {
            text.replace_range(text.len() - 1.., "\n");
            column = 0;
        }
        text += part;
        column += width;
    }
    text
}

pub(super) fn render_snippet(
    severity: Severity,
    code: &str,
    title: &str,
    location: &SourceLocation<'_>,
    notes: &[String],
    outcome: Option<&Outcome>,
    colour: bool,
) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let fix = outcome.and_then(|outcome| outcome.fix.as_ref());
    let error = outcome.and_then(|outcome| outcome.error.as_ref()).unwrap_or(&location.range);
    let (excerpt, patched) =
        (location.extract_excerpt(error), fix.and_then(|fix| location.extract_excerpt(&fix.range)));
    let path = location.path.map(collapse_whitespace);

    let mut message = Group::with_title(level.primary_title(collapse_whitespace(title)).id(code));
    if let Some(excerpt) = excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty()) {
        let caret = AnnotationKind::Primary.span(excerpt.range.clone());
        message = message.element(excerpt.build_snippet().path(path.as_deref()).annotation(caret));
    }
    let mut groups =
        vec![message.elements(notes.iter().map(|note| Level::NOTE.message(wrap_note(&collapse_whitespace(note)))))];
    groups.extend(fix.map(
        |fix| match patched.as_ref().filter(|excerpt| excerpt.text.len() <= MAX_PATCHED_LINE_LENGTH) {
            Some(excerpt) => {
                let patch = Patch::new(excerpt.range.clone(), escape_controls(&fix.text));
                Level::HELP
                    .secondary_title("with this change it holds")
                    .element(excerpt.build_snippet().path(path.as_deref()).patch(patch))
            }
            None => Group::with_title(
                Level::HELP.secondary_title(format!("it holds with `{}`", collapse_whitespace(&fix.text))),
            ),
        },
    ));
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(120).render(&groups) + "\n"
}
