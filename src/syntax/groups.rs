//! TeX's braces: which of them group, and which only delimit a font, a colour or a cell.

use super::lexer::Lexer;
use super::scan::{Piece, take_argument, take_enclosed};
use super::table::Font;
use super::token::{Class, TIGHT_COMMA, Token};
use super::{Bracket, Separator};

impl Lexer<'_> {
    pub fn lex_braces(&mut self, pieces: &mut &[Piece<'_>], font: Font) {
        let all = *pieces;
        let Some(inside) = take_enclosed(pieces, "{", "}") else {
            // No later brace is looked for, so that a flood of them is quick to refuse.
            self.push(Class::Unknown, "{", all[0]);
            self.lex_run(&all[1..], font);
            return *pieces = &[];
        };
        let is_prescript = inside.is_empty()
            && pieces.first().is_some_and(|next| matches!(next.text, "_" | "^"))
            && !self.last_class().is_some_and(Class::ends_operand);
        if is_prescript {
            return self.push(Class::Unsupported, "a script before its symbol", all[0]);
        }
        // Some converters put every cell in braces.
        let is_cell =
            matches!(self.last_class(), Some(Class::Cell | Class::Row | Class::BeginMatrix | Class::BeginCases))
                && pieces.first().is_some_and(|next| matches!(next.text, "&" | "\\\\" | "\\end"));
        // `a {\color{red} + b}`: the braces only end the colour.
        let is_coloured_term = matches!(inside, [color, ..] if color.text == "\\color")
            && !self.expects_argument()
            && inside.iter().skip_while(|piece| piece.text != "}").nth(1).is_some_and(|sign| sign.text == "+")
            && self.last_class().is_some_and(Class::ends_operand)
            && pieces.first().is_none_or(|next| next.text != "^");
        if is_cell || is_coloured_term {
            return self.lex_run(inside, font);
        }
        self.emit_group(inside, all[0], all[inside.len() + 1], font);
    }

    /// Whether the next group is a script, or an argument of `\frac` or its kin.
    fn expects_argument(&self) -> bool {
        let mut depth = 0;
        let mut earlier = self.tokens.iter().rev().take(400).map(|token| token.class);
        let last = earlier.find(|class| {
            depth += class.get_depth_change();
            depth >= 0
        });
        matches!(last, Some(Class::Sub | Class::Sup | Class::Accent | Class::Root | Class::Fraction | Class::Binomial))
            || matches!(earlier.next(), Some(Class::Fraction | Class::Binomial))
    }

    /// Braces around a single token mean nothing.
    pub fn emit_group(&mut self, inside: &[Piece<'_>], open: Piece<'_>, close: Piece<'_>, font: Font) {
        let (start, in_script) = (self.tokens.len(), self.last_class().is_some_and(Class::is_script));
        let is_argument = self.expects_argument();
        self.push(Class::Open(Bracket::Invisible), "{", open);
        self.lex_run(inside, font);
        if in_script {
            separate_stacked_rows(&mut self.tokens[start + 1..]);
        }
        let is_superscript = in_script && self.tokens[start - 1].class == Class::Sup;
        let prime_count = self.tokens[start + 1..].iter().take_while(|token| token.class == Class::Prime).count();
        // `f^{\prime\prime}` is `f''`, and `A^{\prime -1}` is `A'^{-1}`.
        if is_superscript && prime_count > 0 {
            self.tokens[start - 1..start + 1 + prime_count].rotate_left(2);
            if self.tokens.len() == start + 1 + prime_count {
                self.tokens.truncate(start - 1 + prime_count);
                let last = &mut self.tokens[start + prime_count - 2];
                last.span = last.span.to(close.span);
            } else {
                self.push(Class::Close(Bracket::Invisible), "}", close);
            }
            return;
        }
        match &mut self.tokens[start + 1..] {
            // `{\textstyle \sum_i} x_i`
            [operator, bounds @ ..]
                if !in_script && matches!(operator.class, Class::BigOperator(_)) && are_bounds(bounds) =>
            {
                self.tokens.remove(start);
            }
            [] => self.tokens.truncate(start - usize::from(in_script)),
            [only] if only.class != Class::Digit && !(only.class == Class::Remark && is_argument) => {
                if in_script && matches!(only.class, Class::Sign(_) | Class::Operator(_) | Class::Relation(_)) {
                    only.class = Class::Letter;
                }
                if only.class == Class::Separator(Separator::Comma) {
                    only.text = TIGHT_COMMA.into();
                }
                // With its braces, so that the span of what ends with it is balanced.
                (only.span, only.spaced) = (open.span.to(close.span), open.spaced);
                self.tokens.remove(start);
            }
            _ => self.push(Class::Close(Bracket::Invisible), "}", close),
        }
    }

    /// Reads an argument as if its command and braces were not there.
    pub fn lex_transparent(&mut self, command: Piece<'_>, pieces: &mut &[Piece<'_>], font: Font) {
        let (all, start) = (*pieces, self.tokens.len());
        let inside = take_argument(pieces);
        let end = all[..all.len() - pieces.len()].last().copied().unwrap_or(command);
        if matches!(self.last_class(), Some(Class::Sub | Class::Sup | Class::Accent | Class::Root | Class::Fraction)) {
            return self.emit_group(inside, command, end, font);
        }
        self.lex_run(inside, font);
        if let Some([only]) = self.tokens.get_mut(start..) {
            (only.span, only.spaced) = (command.span.to(end.span), command.spaced);
        }
    }
}

/// Makes the rows of `\substack`, `subarray` and `\atop` the items of a list.
pub(super) fn separate_stacked_rows(tokens: &mut [Token]) {
    if tokens.iter().any(|token| token.class == Class::End) {
        return;
    }
    for token in tokens {
        if token.class == Class::Row || token.class == Class::Unsupported && token.text == "`\\atop`" {
            token.class = Class::Separator(Separator::Comma);
        }
    }
}

/// Whether `tokens` are one or two scripts and nothing else.
fn are_bounds(tokens: &[Token]) -> bool {
    let mut depth = 0;
    let mut outer = tokens.iter().filter(|token| {
        depth += token.class.get_depth_change();
        depth == 0
    });
    let script_count = std::iter::from_fn(|| Some((outer.next()?, outer.next())))
        .try_fold(0, |count, (mark, script)| (mark.class.is_script() && script.is_some()).then_some(count + 1));
    matches!(script_count, Some(1 | 2))
}
