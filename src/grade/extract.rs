//! Finds the formula in an answer: in `\boxed`, between delimiters, or after "The answer is".

use super::error::FormulaError;

const DELIMITERS: [(&str, &str); 5] = [("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]"), ("**", "**")];
const BOX_COMMAND: &str = r"\boxed{";
/// Before a value, these words do not assert it.
const NEGATIONS: [&str; 6] = ["not", "no", "never", "neither", "wrong", "incorrect"];

pub fn extract_formula(source: &str) -> Result<String, FormulaError> {
    let mut boxes =
        source.match_indices(BOX_COMMAND).map(|(offset, _)| read_group(&source[offset + BOX_COMMAND.len()..]));
    let formula = match boxes.next() {
        // A box around one factor is only a highlight.
        Some(Some(first)) if is_whole_box(source, first) => match boxes.all(|other| other == Some(first)) {
            true => first,
            false => return Err(FormulaError::ConflictingBoxes),
        },
        _ => strip_preamble(source),
    };
    let formula = formula.trim();
    let formula = formula.strip_suffix('.').filter(|rest| !rest.ends_with(['.', '\\'])).unwrap_or(formula);
    let inner = DELIMITERS.iter().find_map(|(open, close)| formula.strip_prefix(open)?.strip_suffix(close));
    // In TeX a bare `%` would start a comment.
    Ok(inner.unwrap_or(formula).replace(r"\%", "%").replace('%', r"\%"))
}

/// The text before the brace that closes an open group.
fn read_group(text: &str) -> Option<&str> {
    let mut depth = 1;
    let mut is_escaped = false;
    let end = text.find(|character| {
        depth += match character {
            '{' if !is_escaped => 1,
            '}' if !is_escaped => -1,
            _ => 0,
        };
        is_escaped = character == '\\' && !is_escaped;
        depth == 0
    })?;
    Some(text[..end].trim())
}

/// Whether the first box of `source`, which holds `content`, is neither negated nor an operand of what surrounds it.
fn is_whole_box(source: &str, content: &str) -> bool {
    let (before, rest) = source.split_once(BOX_COMMAND).unwrap_or_default();
    let after = rest.trim_start().get(content.len()..).unwrap_or_default().trim_start().get(1..).unwrap_or_default();
    let (before, after) = (before.trim_end(), after.trim_start());
    let opens = ["$", r"\(", r"\[", "=", ":", " is", r"\approx"].iter().any(|mark| before.ends_with(mark));
    let closes = ["$", r"\)", r"\]", "."].iter().any(|mark| after.starts_with(mark));
    let sentence = before.rsplit(['.', ',', '\n']).next().unwrap_or_default();
    (before.is_empty() || opens) && (after.is_empty() || closes) && !has_negation(sentence)
}

fn has_negation(text: &str) -> bool {
    let mut words = text.split(|character: char| !character.is_alphabetic());
    words.any(|word| NEGATIONS.iter().any(|negation| word.eq_ignore_ascii_case(negation)))
}

/// Drops leading words that end with "is" or a colon.
fn strip_preamble(source: &str) -> &str {
    let word_end = source.find(|character: char| !(character.is_alphabetic() || " ,:\n".contains(character)));
    let words = &source[..word_end.unwrap_or(source.len())];
    let ends = [" is ", " equals ", ":"].map(|mark| words.rfind(mark).map(|offset| offset + mark.len()));
    let Some(end) = ends.into_iter().flatten().max() else { return source };
    let is_prose = words.split([' ', ',', ':']).next().is_some_and(|first| first.len() > 1);
    if is_prose && !has_negation(words) { &source[end..] } else { source }
}
