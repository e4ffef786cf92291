//! Names and scripts in each spelling. A symbol's own name is LaTeX.

use super::Style;
use super::layout::{Fragment, Level, Printer};
use crate::syntax::letter_character;

const ACCENTS: [(&str, char); 5] =
    [("hat", '\u{302}'), ("tilde", '\u{303}'), ("bar", '\u{304}'), ("dot", '\u{307}'), ("vec", '\u{20d7}')];
const SIGNS: [(&str, &str); 2] = [("cdot", "·"), ("mid", "|")];
/// Only the scripts that terminal fonts can be trusted to have.
const SUBSCRIPTS: (&str, &str) = ("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ");
const SUPERSCRIPTS: (&str, &str) = ("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻");

/// A symbol's LaTeX name in another spelling: `\hat{\beta}_{0}` is `β̂₀`. What has no other spelling stays LaTeX.
pub fn name(latex: &str, style: Style) -> String {
    let (mut text, mut rest) = (String::new(), latex);
    while let Some(first) = rest.chars().next() {
        let (token, after) = split_token(rest);
        rest = after;
        let command = token.strip_prefix('\\').unwrap_or_default();
        if matches!(first, '_' | '^') {
            let (inner, after) = split_group(rest);
            text += &format_script(first, &name(inner, style), style);
            rest = after;
        } else if token == "\\" && style == Style::Unicode && rest.starts_with('#') {
            // An escaped `#` is printed as itself.
        } else if style == Style::Latex || command.is_empty() {
            text += token;
        } else if let Some(letter) = letter_character(command) {
            text += if style == Style::Plain { command } else { letter };
        } else if let Some((_, sign)) = SIGNS.iter().find(|(spelled, _)| *spelled == command) {
            text += sign;
        } else if rest.starts_with('{') {
            let (inner, after) = split_group(rest);
            text += &format_decorated(command, inner, style);
            rest = after;
        } else {
            text += token;
        }
    }
    text
}

/// A command, or one character.
pub(super) fn split_token(text: &str) -> (&str, &str) {
    let letters = text.strip_prefix('\\').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    text.split_at(text.chars().next().map_or(0, char::len_utf8) + letters)
}

/// The inside of the braces that `text` starts with, or else its first token.
pub(super) fn split_group(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let close = text.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth <= 0
    });
    match close.filter(|_| text.starts_with('{')) {
        Some(close) => (&text[1..close], &text[close + 1..]),
        None => split_token(text),
    }
}

fn format_decorated(command: &str, latex: &str, style: Style) -> String {
    let inner = name(latex, style);
    match ACCENTS.iter().find(|(accent, _)| *accent == command) {
        Some((_, mark)) if style == Style::Unicode && inner.chars().count() == 1 => format!("{inner}{mark}"),
        Some(_) if style == Style::Plain && matches!(command, "hat" | "bar" | "tilde") => format!("{command}({inner})"),
        _ if matches!(command, "mathrm" | "text" | "operatorname") => inner,
        _ => (name(latex, Style::Unicode).chars().map(|letter| in_font(command, letter)).collect::<Option<String>>())
            .unwrap_or_else(|| format!("\\{command}{{{latex}}}")),
    }
}

/// One letter in a font, from Unicode's mathematical alphabets.
fn in_font(font: &str, letter: char) -> Option<char> {
    let (first, base) = match (font, letter) {
        ("mathbf", 'A'..='Z') => ('A', '𝐀'),
        ("mathbf", 'a'..='z') => ('a', '𝐚'),
        ("boldsymbol", 'Α'..='Ω') => ('Α', '𝚨'),
        ("boldsymbol", 'α'..='ω') => ('α', '𝛂'),
        ("boldsymbol", 'ϵ') => (letter, '𝛜'),
        ("boldsymbol", 'ϕ') => (letter, '𝛟'),
        // The light script and Fraktur alphabets have gaps.
        ("mathcal", 'A'..='Z') => ('A', '𝓐'),
        ("mathfrak", 'A'..='Z') => ('A', '𝕬'),
        _ => return None,
    };
    char::from_u32(u32::from(base) + u32::from(letter) - u32::from(first))
}

/// `text` as a subscript or superscript, by `mark`.
pub(super) fn format_script(mark: char, text: &str, style: Style) -> String {
    let (plain, small) = if mark == '_' { SUBSCRIPTS } else { SUPERSCRIPTS };
    let shrunk = text.chars().map(|character| small.chars().nth(plain.find(character)?)).collect::<Option<String>>();
    let word = style == Style::Plain && letter_character(text).is_some();
    match shrunk.filter(|_| style == Style::Unicode) {
        Some(shrunk) => shrunk,
        None if word => format!("{mark}{text}"),
        None => format_marked(mark, text),
    }
}

/// `_x` or `_{x y}`
pub(super) fn format_marked(mark: char, text: &str) -> String {
    if split_token(text).1.is_empty() { format!("{mark}{text}") } else { format!("{mark}{{{text}}}") }
}

/// Whether a bracket after this text would be read as its argument.
pub(super) fn suggests_function(text: &str) -> bool {
    let base = text.split(['_', '^']).next().unwrap_or(text).trim_start_matches('\\');
    matches!(base, "f" | "g" | "h" | "p" | "q" | "F" | "G" | "H" | "J" | "L" | "P" | "Q" | "B" | "E" | "N")
        || base.starts_with("mathcal")
        || base.starts_with(|first| ('𝓐'..='𝓩').contains(&first))
        || matches!(base, "sigma" | "phi" | "psi" | "Phi" | "ell" | "σ" | "ϕ" | "ψ" | "Φ" | "ℓ")
}

impl<'d> Printer<'d> {
    /// A name, or the names of a tuple's parts.
    pub(super) fn symbol(&self, latex: &str) -> Fragment<'d> {
        if latex.contains(';') {
            return self.parenthesize_below(
                self.join_with_commas(latex.split(';').map(|part| self.symbol(part)).collect()),
                Level::Atom,
            );
        }
        let level = match (latex.contains('^'), latex.contains('_')) {
            (true, _) => Level::Raised,
            (_, true) => Level::Lowered,
            _ => Level::Atom,
        };
        self.format_word(name(latex, self.style), level)
    }
}
