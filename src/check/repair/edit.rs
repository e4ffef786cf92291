//! An edit of the source text of one side, and its application.

use crate::syntax::Span;

/// What an edit does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditKind {
    Sign,
    /// A number, an exponent, a root: something that no unstated fact would explain.
    Detail,
    /// A transpose of this letter too many or too few.
    Transpose(String),
    /// One subscript, or the variable of a sum.
    Index,
    /// One use of a symbol, of which the step has others.
    Symbol,
    /// One use of the letter of a density, for that of another density.
    Density,
    /// Every use of this symbol. It would be no mistake if the two symbols were known to be equal.
    Renaming(String),
    /// Every use of a symbol, for one that differs from it only in its font.
    Font,
    /// Every use of a symbol, for one that looks like it in print.
    Lookalike,
    /// A whole term or factor, or a symbol for an unlike one. An unstated fact could well explain it.
    Part,
}

/// Replacements within one side.
#[derive(Clone)]
pub struct Edit {
    /// Lower is likelier.
    pub rank: u8,
    pub kind: EditKind,
    pub splices: Vec<(Span, String)>,
    /// The reason, with `#` for the text at `error`.
    pub reason: String,
    pub error: Span,
    pub side: Span,
}

impl Edit {
    /// A flipped sign with a factor 3 as well.
    pub fn build_control_edit(&self) -> Option<Edit> {
        let [(span, sign)] = &self.splices[..] else { return None };
        (self.kind == EditKind::Sign && sign.len() <= 1)
            .then(|| Edit { splices: vec![(*span, format!("{sign} 3 "))], ..self.clone() })
    }

    /// The side after the edit, or `None` if the splices overlap, as they may within a macro.
    pub fn apply_edit(&self, text: &str) -> Option<String> {
        let (mut fixed, mut copied_end) = (String::new(), self.side.start);
        let mut append = |fragment: &str| {
            if ends_in_command(&fixed) && fragment.starts_with(|c: char| c.is_ascii_alphabetic()) {
                fixed.push(' ');
            }
            fixed.push_str(fragment);
        };
        for (span, new) in &self.splices {
            append(text.get(copied_end..span.start)?);
            append(new);
            copied_end = span.end;
        }
        append(text.get(copied_end..self.side.end)?);
        Some(fixed.trim().to_owned())
    }
}

/// Whether a letter put after `text` would change the name of a command.
fn ends_in_command(text: &str) -> bool {
    let stem = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    stem.len() < text.len() && stem.ends_with('\\')
}

pub fn is_one_token(text: &str) -> bool {
    text.chars().count() == 1 || text.trim_start_matches('\\').bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The span of a single letter includes its braces, which an edit must leave in place.
pub fn strip_braces(text: &str, span: Span) -> Span {
    let inside = text.get(span.range()).and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
    let is_single_token = inside.is_some_and(|inside| {
        is_one_token(inside) && (inside.len() == 1 || !inside.starts_with(|c: char| c.is_ascii_alphabetic()))
    });
    if is_single_token { Span { start: span.start + 1, end: span.end - 1 } } else { span }
}

/// Source text for a message, on one line and truncated.
pub fn quote_source(text: &str, span: Span) -> String {
    const MAX_LENGTH: usize = 48;
    let words = text.get(strip_braces(text, span).range()).unwrap_or_default().split_whitespace();
    let mut characters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut quoted = String::with_capacity(MAX_LENGTH + 8);
    quoted.push('`');
    quoted.extend(characters.by_ref().take(MAX_LENGTH));
    quoted + if characters.next().is_some() { "…`" } else { "`" }
}
