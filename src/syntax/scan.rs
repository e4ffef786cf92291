//! Text to pieces: commands and single characters, with Unicode's scripts, fonts and accents spelled as TeX.

use super::Span;

/// A command or one character.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'s> {
    pub text: &'s str,
    pub span: Span,
    /// Whether space comes before it.
    pub spaced: bool,
}

impl Piece<'_> {
    pub fn is_letter(&self) -> bool {
        matches!(self.text.as_bytes(), [byte] if byte.is_ascii_alphabetic())
    }

    pub fn is_digit(&self) -> bool {
        matches!(self.text.as_bytes(), [byte] if byte.is_ascii_digit())
    }
}

const PRINTABLE: &str =
    "!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";
const GREEK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
const SCRIPTS: [(&str, &str, &str); 2] = [
    ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱʲᵏᵐᵈᵗˣᵀ", "0123456789+-()nijkmdtxT"),
    ("_", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₗₘₙₚₛₜₓₐₑ", "0123456789+-=()ijklmnpstxae"),
];
const ACCENTS: [(char, &str); 6] = [
    ('\u{302}', "\\hat"),
    ('\u{303}', "\\tilde"),
    ('\u{304}', "\\bar"),
    ('\u{305}', "\\bar"),
    ('\u{307}', "\\dot"),
    ('\u{20d7}', "\\vec"),
];
const COMPOSED: [(char, &str, u32); 4] =
    [('ŷ', "\\hat", 0x79), ('ŵ', "\\hat", 0x77), ('ȳ', "\\bar", 0x79), ('ỹ', "\\tilde", 0x79)];

/// A printable ASCII character as text that lives for ever.
pub(super) fn intern_ascii(code: u32) -> &'static str {
    let index = (code as usize).wrapping_sub(0x21);
    PRINTABLE.get(index..index.wrapping_add(1)).unwrap_or("?")
}

pub(super) fn scan(text: &str, offset: usize) -> Vec<Piece<'_>> {
    let mut pieces = Vec::with_capacity(text.len());
    let (mut start, mut spaced) = (0, false);
    while let Some(first) = text[start..].chars().next() {
        if first == ' ' || first.is_ascii_graphic() && first != '\\' && first != '%' {
            let span = Span { start: offset + start, end: offset + start + 1 };
            if first != ' ' {
                pieces.push(Piece { text: &text[start..start + 1], span, spaced });
            }
            (start, spaced) = (start + 1, first == ' ');
            continue;
        }
        let rest = &text[start..];
        let length = match first {
            '\\' => command_length(rest),
            '%' => rest.find('\n').unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let piece =
            Piece { text: &rest[..length], span: Span { start: offset + start, end: offset + start + length }, spaced };
        start += length;
        spaced =
            first.is_whitespace() || first == '%' || first == '\\' && piece.text[1..].chars().all(char::is_whitespace);
        match first {
            _ if spaced => {}
            '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => spaced = piece.spaced,
            _ if first.is_ascii() => pieces.push(piece),
            _ => normalize_character(first, piece, &mut pieces),
        }
    }
    pieces
}

fn command_length(text: &str) -> usize {
    let letters = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_alphabetic).count();
    match letters(1) {
        1 => 1 + text[1..].chars().next().map_or(0, char::len_utf8),
        // The options of a formula-image service: `\bg_white`.
        _ if text.starts_with("\\bg_") || text.starts_with("\\fn_") => letters(4),
        length => length,
    }
}

fn normalize_character<'s>(character: char, piece: Piece<'s>, pieces: &mut Vec<Piece<'s>>) {
    let code = character as u32;
    let spelled = |text| Piece { text, ..piece };
    for (mark, small, plain) in SCRIPTS {
        if let Some(index) = small.chars().position(|other| other == character) {
            // A run of small characters is one script.
            let continues = pieces.last().is_some_and(|last| last.text == "}" && last.span.len() > 1)
                && pieces
                    .iter()
                    .rev()
                    .find(|earlier| matches!(earlier.text, "^" | "_"))
                    .is_some_and(|last| last.text == mark);
            if continues && !piece.spaced {
                pieces.pop();
            } else {
                pieces.extend([spelled(mark), spelled("{")]);
            }
            return pieces.extend([spelled(&plain[index..=index]), spelled("}")]);
        }
    }
    if let Some(&(_, accent)) = ACCENTS.iter().find(|(mark, _)| *mark == character)
        && let Some(letter) = pieces.pop()
    {
        return pieces.extend([Piece { text: accent, ..letter }, Piece { span: letter.span.to(piece.span), ..letter }]);
    }
    if let Some(&(_, accent, letter)) = COMPOSED.iter().find(|(composed, ..)| *composed == character) {
        return pieces.extend([spelled(accent), spelled(intern_ascii(letter))]);
    }
    let (font, letter) = match code {
        0xff01..=0xff5e => return pieces.push(spelled(intern_ascii(code - 0xfee0))),
        0x1d400..=0x1d6a3 => {
            let (font, index) = ((code - 0x1d400) / 52, (code - 0x1d400) % 52);
            let font = match font {
                1 | 8 | 10 | 12 => "\\mathit",
                3 | 4 => "\\mathcal",
                5 | 7 => "\\mathfrak",
                6 => "\\mathbb",
                _ => "\\mathbf",
            };
            (font, intern_ascii(if index < 26 { 0x41 + index } else { 0x61 + index - 26 }))
        }
        0x1d6a8..=0x1d7c9 => {
            let (font, index) = ((code - 0x1d6a8) / 58, (code - 0x1d6a8) % 58);
            let letter = GREEK.split_inclusive(|_| true).nth(index as usize).unwrap_or(piece.text);
            (if font == 1 { "\\mathit" } else { "\\mathbf" }, letter)
        }
        _ => return pieces.push(piece),
    };
    pieces.extend([spelled(font), spelled(letter)]);
}

/// Takes one argument off the front: the inside of braces, or else one piece.
pub(super) fn take_argument<'p, 's>(pieces: &mut &'p [Piece<'s>]) -> &'p [Piece<'s>] {
    take_enclosed(pieces, "{", "}").unwrap_or_else(|| {
        let (first, rest) = pieces.split_at(pieces.len().min(1));
        *pieces = rest;
        first
    })
}

/// Takes a script off the front: an argument, or a font or text command with its own argument.
pub(super) fn take_script<'p, 's>(pieces: &mut &'p [Piece<'s>]) -> &'p [Piece<'s>] {
    let all = *pieces;
    match take_argument(pieces) {
        [command]
            if all[0].text != "{" && (command.text.starts_with("\\text") || command.text.starts_with("\\math")) =>
        {
            take_argument(pieces);
            &all[..all.len() - pieces.len()]
        }
        inside => inside,
    }
}

/// Takes a short optional argument in `[ ]` off the front, if it is there.
pub(super) fn skip_option(pieces: &mut &[Piece<'_>]) {
    if let Some(option) = take_enclosed(&mut &pieces[..pieces.len().min(100)], "[", "]") {
        *pieces = &pieces[option.len() + 2..];
    }
}

/// Takes beamer's overlay specification, such as `<2-4,6>`, off the front if it is there.
pub(super) fn skip_overlay(pieces: &mut &[Piece<'_>]) {
    let Some((Piece { text: "<", .. }, rest)) = pieces.split_first() else { return };
    let length =
        rest.iter().take_while(|piece| piece.is_digit() || matches!(piece.text, "-" | "+" | "," | ".")).count();
    if length > 0 && rest.get(length).is_some_and(|close| close.text == ">") {
        *pieces = &rest[length + 1..];
    }
}

/// Takes `open ... close` off the front, if it is there, and gives the inside.
#[inline(always)]
pub(super) fn take_enclosed<'p, 's>(pieces: &mut &'p [Piece<'s>], open: &str, close: &str) -> Option<&'p [Piece<'s>]> {
    pieces.first().filter(|first| first.text == open)?;
    let mut depth = 0;
    let end = pieces.iter().position(|piece| {
        depth += i32::from(piece.text == open) - i32::from(piece.text == close);
        depth == 0
    })?;
    let inside = &pieces[1..end];
    *pieces = &pieces[end + 1..];
    Some(inside)
}

/// The pieces as text again, with single spaces.
pub(super) fn join_pieces(pieces: &[Piece<'_>]) -> String {
    let mut text = String::new();
    for piece in pieces.iter().filter(|piece| !matches!(piece.text, "{" | "}")) {
        let blank = matches!(piece.text, "\\," | "\\;" | "\\:" | "\\quad" | "~");
        if (piece.spaced || blank) && !text.is_empty() && !text.ends_with(' ') {
            text.push(' ');
        }
        text += if blank { "" } else { piece.text };
    }
    text.truncate(text.trim_end().len());
    text
}
