//! `\text` and words of other scripts: a keyword, a name, or a remark for `side_notes` to place.

use super::lexer::Lexer;
use super::scan::{Piece, join_pieces, take_argument};
use super::table::{self, Action, Font};
use super::token::Class;
use super::vocabulary::{introduces_note, is_connective, split_words};
use super::words::{get_emitted, join_word, without_verb};

/// Whether `piece` switches between text and mathematics.
fn is_math_delimiter(piece: &Piece<'_>) -> bool {
    matches!(piece.text, "$" | "\\(" | "\\)")
}

/// The printed text of `pieces`, without sizes, fonts and colours. A reference loses its label, which is no word.
fn get_plain_text(mut pieces: &[Piece<'_>]) -> String {
    let mut printed = Vec::with_capacity(pieces.len());
    let mut is_spaced = false;
    while let Some(&piece) = pieces.split_off_first() {
        is_spaced |= piece.spaced;
        let entry = Some(piece.text).filter(|text| text.starts_with('\\')).and_then(table::lookup);
        match entry.map(|entry| entry.action) {
            Some(Action::Ignore | Action::Space) => is_spaced = true,
            Some(Action::Font(_) | Action::Switch(_) | Action::Text) => {}
            Some(Action::DropArgument) => _ = take_argument(&mut pieces),
            Some(Action::Tag) => {
                take_argument(&mut pieces);
                printed.push(Piece { spaced: true, ..piece });
            }
            _ if matches!(piece.text, "{" | "}") => {}
            _ => printed.push(Piece { spaced: std::mem::take(&mut is_spaced), ..piece }),
        }
    }
    join_pieces(&printed)
}

impl Lexer<'_> {
    /// Letters of another alphabet are a name in a script or a bracket, and elsewhere a remark.
    pub fn lex_foreign(&mut self, first: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let is_foreign = |piece: &&Piece<'_>| {
            piece.text.chars().all(char::is_alphabetic)
                && piece.text.len() > 1
                && (piece.text.len() == first.text.len() && first.text.len() > 2 || table::lookup(piece.text).is_none())
        };
        let (run, rest) = pieces.split_at(pieces.iter().take_while(is_foreign).count());
        *pieces = rest;
        let at = Piece { span: run.last().map_or(first.span, |last| first.span.to(last.span)), ..first };
        let text = first.text.to_owned() + &join_pieces(run);
        match get_emitted(&text) {
            _ if text.len() == 2 => self.push(Class::Letter, text, at),
            Some((class, keyword)) => self.push(class, keyword, at),
            None => self.push_remark(text, at),
        }
    }

    /// `\text{...}`, in which dollars go back to mathematics.
    pub fn text(&mut self, command: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let all = *pieces;
        let inside = take_argument(pieces);
        let end = all[..all.len() - pieces.len()].last().copied().unwrap_or(command);
        let at = Piece { span: command.span.to(end.span), ..command };
        let parts: Vec<_> = inside.split(is_math_delimiter).collect();
        let is_math_only = parts.len() > 1 && parts.iter().step_by(2).all(|words| get_plain_text(words).is_empty());
        let is_bracketed = matches!(inside, [open, .., close] if open.text == "(" && close.text == ")");
        if is_bracketed
            && parts.len() > 1
            && self.last_class().is_some_and(|last| last.is_spacing() || last.ends_operand())
        {
            return self.read_note_text(inside);
        }
        let first_words = parts.first().map(|words| get_plain_text(words)).unwrap_or_default();
        let leads_to_math = parts.len() > 1
            && (is_math_only
                || get_emitted(&first_words.replace(' ', "_")).is_some()
                || split_words(&first_words).last().is_some_and(|word| introduces_note(word)));
        if !leads_to_math {
            let is_blank = |piece: &Piece<'_>| piece.spaced || matches!(piece.text, "~" | "\\," | "\\;");
            let is_padded = end.spaced || inside.first().is_some_and(is_blank);
            let is_applied = pieces.first().is_some_and(|next| matches!(next.text, "(" | "[" | "_" | "^" | "\\left"));
            return self.lex_prose(get_plain_text(inside), is_padded, is_applied, at);
        }
        for (index, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            match index % 2 {
                0 => self.lex_prose(get_plain_text(part), true, false, join_word(part)),
                _ => self.lex_run(part, Font::Italic),
            }
        }
    }

    /// The argument of `\tag` or `\footnote`: remarks, with mathematics between dollars.
    pub fn read_note_text(&mut self, note: &[Piece<'_>]) {
        for (index, part) in note.split(is_math_delimiter).enumerate().filter(|(_, part)| !part.is_empty()) {
            match index % 2 {
                0 => self.push_remark(get_plain_text(part), join_word(part)),
                _ => self.lex_run(part, Font::Italic),
            }
        }
    }

    /// `is_padded` is whether `text` has a space at either end, and `is_applied` whether a bracket or a script follows.
    fn lex_prose(&mut self, text: String, is_padded: bool, is_applied: bool, at: Piece<'_>) {
        let trimmed = text.trim_matches([',', ':', ';', ' ']);
        let key = trimmed.replace(' ', "_");
        let before = self.last_class();
        let after_operand = before.is_some_and(Class::ends_operand);
        let known = get_emitted(without_verb(&key)).or_else(|| get_emitted(key.trim_end_matches('.')));
        let is_name = !key.contains(|c: char| !c.is_alphanumeric() && !"-.".contains(c))
            && key.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_set_apart = is_padded && after_operand || matches!(before, Some(Class::Gap | Class::Cell | Class::Remark))
            // `+ \text{h.o.t.}`
            || matches!(before, Some(Class::Sign(_))) && key.contains('.');
        let is_number = trimmed.starts_with(|c: char| c.is_ascii_digit())
            && trimmed.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        match known {
            _ if trimmed.is_empty() || trimmed == "." => {}
            _ if is_number => {
                for (index, character) in trimmed.char_indices() {
                    let class = if character == '.' { Class::Point } else { Class::Digit };
                    self.push(class, character.to_string(), Piece { spaced: at.spaced && index == 0, ..at });
                }
            }
            _ if before.is_some_and(Class::is_script) => self.push(Class::Word, key, at),
            Some((Class::Word, "constant")) if after_operand && is_padded => self.push(Class::Property, "constant", at),
            Some((Class::Property, _)) if !after_operand => self.push(Class::Word, key, at),
            Some((Class::Accent, _)) => self.push(Class::Word, key, at),
            Some((class, text)) => self.push(class, text, at),
            None if matches!(&key[..], "arg_max" | "arg_min" | "convex_in" | "concave_in") => {
                key.split('_').filter_map(get_emitted).for_each(|(class, text)| self.push(class, text, at));
            }
            None if is_name
                && (!is_set_apart || is_applied && !after_operand || key.len() == 1)
                && !is_connective(key.trim_end_matches('.').to_lowercase().as_str()) =>
            {
                self.push(Class::Word, key, at)
            }
            None => {
                // A condition in words must not be lost: the statement may be false without it.
                if let Some((class @ Class::Qualifier(_), keyword)) = key.split('_').next().and_then(get_emitted) {
                    self.push(class, keyword, at);
                }
                self.push_remark(text, at)
            }
        }
    }

    /// Adjacent remarks make one.
    fn push_remark(&mut self, text: String, at: Piece<'_>) {
        match self.tokens.last_mut().filter(|last| last.class == Class::Remark) {
            Some(last) => {
                last.text.to_mut().extend([" ", &text]);
                last.span = last.span.to(at.span);
            }
            None => self.push(Class::Remark, text, at),
        }
    }
}
