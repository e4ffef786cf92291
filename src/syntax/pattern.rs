//! The argument patterns of `grammar/commands.table`, whose header describes them.

use super::scan::{Piece, scan};
use super::table::{self, Action};
use super::token::{Class, Side};

/// The narrowest space, in points, that separates two statements.
const MIN_GAP_POINTS: f64 = 8.0;
/// The width of each TeX unit in points, at a font size of 10 points.
const UNITS: [(&str, f64); 13] = [
    ("pt", 1.0),
    ("bp", 1.0),
    ("px", 1.0),
    ("dd", 1.07),
    ("sp", 0.0),
    ("mu", 0.56),
    ("mm", 2.85),
    ("ex", 4.3),
    ("em", 10.0),
    ("pc", 12.0),
    ("cc", 12.8),
    ("cm", 28.5),
    ("in", 72.3),
];

/// Matches one pattern against the pieces after a command.
pub(super) struct Matcher<'m, 'p, 's> {
    pub command: &'s str,
    /// The whole formula.
    pub formula: &'m [Piece<'s>],
    pub rest: &'p [Piece<'s>],
    /// The values of `#1` to `#9`.
    pub arguments: [&'p [Piece<'s>]; 9],
    /// The number of pieces looked at, for the caller's budget.
    pub work: &'m mut usize,
}

impl<'p, 's> Matcher<'_, 'p, 's> {
    pub fn match_pattern(&mut self, pattern: &str) -> bool {
        pattern.split_ascii_whitespace().all(|item| {
            let (optional_item, before) = (item.strip_suffix('?'), (self.rest, self.arguments));
            let is_match = self.match_item(optional_item.unwrap_or(item)).is_some();
            if !is_match {
                (self.rest, self.arguments) = before;
            }
            is_match || optional_item.is_some()
        })
    }

    fn match_item(&mut self, item: &str) -> Option<()> {
        match item {
            "length" | "wide" => self.rest = skip_length(self.rest, item == "wide")?,
            "size" => {
                _ = self
                    .rest
                    .split_off_first()
                    .filter(|size| matches!(size.text, "\\big" | "\\Big" | "\\bigg" | "\\Bigg"))?
            }
            "final" => self.rest.first().is_none_or(|next| !starts_operand(next.text)).then_some(())?,
            "unique" => self.has_one_overlay().then_some(())?,
            _ => match &scan(item, 0)[..] {
                [mark, number] if mark.text == "#" => {
                    let value = match self.rest.first()?.text {
                        "{" => self.take_delimited("{", "}")?,
                        "}" => return None,
                        _ => self.rest.split_off(..1)?,
                    };
                    *self.get_argument(number)? = value;
                }
                [open, inner @ .., close] if matches!(open.text, "{" | "[" | "(" | "|" | "<") => {
                    let inside = self.take_delimited(open.text, close.text)?;
                    match &item[1..item.len() - 1] {
                        name @ ("length" | "wide") => skip_length(inside, name == "wide")?.is_empty().then_some(())?,
                        _ => self.match_inside(inner, inside)?,
                    }
                }
                literal => self.rest = strip_literal(self.rest, literal)?,
            },
        }
        Some(())
    }

    fn get_argument(&mut self, number: &Piece<'_>) -> Option<&mut &'p [Piece<'s>]> {
        self.arguments.get_mut(number.text.parse::<usize>().ok()?.checked_sub(1)?)
    }

    fn take_delimited(&mut self, open: &str, close: &str) -> Option<&'p [Piece<'s>]> {
        let after = self.rest.split_first().filter(|(first, _)| first.text == open)?.1;
        let length = find_delimiter(after, close, close != "}");
        *self.work += length.unwrap_or(after.len());
        self.rest = &after[length? + 1..];
        Some(&after[..length?])
    }

    /// Matches all of `inside`. A parameter reaches to the literal after it.
    fn match_inside(&mut self, mut pattern: &[Piece<'_>], mut inside: &'p [Piece<'s>]) -> Option<()> {
        while let Some(first) = pattern.split_off_first() {
            if !matches!(first.text, "#" | "@") {
                inside = strip_literal(inside, std::slice::from_ref(first))?;
                continue;
            }
            let number = pattern.split_off_first()?;
            *self.work += inside.len();
            let length = pattern.first().map_or(Some(inside.len()), |next| find_delimiter(inside, next.text, true))?;
            let value = inside.split_off(..length)?;
            let unsigned = value.split_first().filter(|(sign, _)| sign.text == "-").map_or(value, |(_, rest)| rest);
            if first.text == "@" && !matches!(unsigned, [digit] if digit.is_digit()) {
                return None;
            }
            *self.get_argument(number)? = value;
        }
        inside.is_empty().then_some(())
    }

    fn has_one_overlay(&mut self) -> bool {
        *self.work += self.formula.len();
        let get_overlay = |after: &[Piece<'s>]| -> Vec<&'s str> {
            after.iter().take(16).map(|piece| piece.text).take_while(|&text| text != ">").collect()
        };
        let overlay = get_overlay(self.rest);
        self.formula.split(|piece| piece.text == self.command).skip(1).all(|after| get_overlay(after) == overlay)
    }
}

/// The index of the first `delimiter` outside braces and, if `skips_brackets`, outside balanced brackets too.
fn find_delimiter(pieces: &[Piece<'_>], delimiter: &str, skips_brackets: bool) -> Option<usize> {
    let (mut brace_depth, mut bracket_depth) = (0_usize, 0_usize);
    for (index, piece) in pieces.iter().enumerate() {
        if piece.text == delimiter && brace_depth == 0 && bracket_depth == 0 {
            return Some(index);
        }
        match piece.text {
            "{" => brace_depth += 1,
            "}" => brace_depth = brace_depth.checked_sub(1)?,
            "(" | "[" if skips_brackets && brace_depth == 0 => bracket_depth += 1,
            ")" | "]" if brace_depth == 0 => bracket_depth = bracket_depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// Whether `pieces` have a plus or minus sign outside all brackets.
pub(super) fn is_sum(pieces: &[Piece<'_>]) -> bool {
    ["+", "-"].iter().any(|sign| find_delimiter(pieces, sign, true).is_some())
}

fn strip_literal<'p, 's>(pieces: &'p [Piece<'s>], literal: &[Piece<'_>]) -> Option<&'p [Piece<'s>]> {
    let (front, rest) = pieces.split_at_checked(literal.len())?;
    front.iter().zip(literal).all(|(piece, expected)| piece.text == expected.text).then_some(rest)
}

fn starts_operand(spelling: &str) -> bool {
    match table::lookup(spelling).map(|entry| entry.action) {
        Some(Action::Emit(class)) => class.starts_operand() && !matches!(class, Class::Bar(..)),
        Some(Action::Sized(Side::Right) | Action::End | Action::Text | Action::Tag) => false,
        _ => spelling != "}",
    }
}

/// The pieces after a length such as `-2.5pt` or `1em plus 2pt`. With `must_be_wide`, a narrow length fails.
pub(super) fn skip_length<'p, 's>(pieces: &'p [Piece<'s>], must_be_wide: bool) -> Option<&'p [Piece<'s>]> {
    let (points, mut rest) = parse_dimension(pieces)?;
    for keyword in ["plus", "minus"] {
        rest = strip_literal(rest, &scan(keyword, 0)).and_then(parse_dimension).map_or(rest, |(_, after)| after);
    }
    (!must_be_wide || points >= MIN_GAP_POINTS).then_some(rest)
}

fn parse_dimension<'p, 's>(pieces: &'p [Piece<'s>]) -> Option<(f64, &'p [Piece<'s>])> {
    let is_numeric = |piece: &&Piece<'_>| piece.is_digit() || matches!(piece.text, "+" | "-" | ".");
    let (number, rest) = pieces.split_at(pieces.iter().take(16).take_while(is_numeric).count());
    let factor = number.iter().map(|piece| piece.text).collect::<String>().parse::<f64>().ok();
    match rest {
        // A register such as `\arraycolsep`, whose value is not known.
        [register, rest @ ..] if register.text.starts_with('\\') => Some((0.0, rest)),
        [first, second, rest @ ..] => {
            let unit = UNITS.iter().find(|(name, _)| name.strip_prefix(first.text) == Some(second.text))?;
            Some((factor? * unit.1, rest))
        }
        _ => None,
    }
}

/// Takes an optional argument such as `[2pt]` off the front, if it is there.
pub(super) fn skip_bracketed_length(pieces: &mut &[Piece<'_>]) {
    if let [open, rest @ ..] = *pieces
        && open.text == "["
        && let Some([close, after @ ..]) = skip_length(rest, false)
        && close.text == "]"
        // `[\alpha]` is a bracket, and `[0.5\baselineskip]` a length.
        && rest.len() - after.len() > 2
        && rest[..rest.len() - after.len()].iter().rev().nth(1).is_some_and(|unit| table::lookup(unit.text).is_none())
    {
        *pieces = after;
    }
}
