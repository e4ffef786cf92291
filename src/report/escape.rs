//! Escapes a document's text, so that a terminal or a browser does not interpret it.

use std::borrow::Cow;
use std::path::Path;

/// Control characters, and those that reorder a line.
pub(super) fn is_control_character(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with `�` for each character that a terminal would interpret.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    match text.contains(is_control_character) {
        true => text.replace("\r\n", "\n").replace(is_control_character, "\u{fffd}").into(),
        false => text.into(),
    }
}

/// A file's name with each control character as a Rust escape such as `\n` or `\u{1b}`.
pub fn escape_path(path: impl AsRef<Path>) -> String {
    let mut escaped = String::new();
    for character in path.as_ref().to_string_lossy().chars() {
        match character.is_control() || is_control_character(character) {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    escaped
}

/// `text` on one line, with single spaces.
pub fn collapse_whitespace(text: &str) -> String {
    escape_controls(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

pub(super) fn escape_html(text: &str) -> String {
    escape_controls(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
