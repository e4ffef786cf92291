//! Notes above, below and beside a symbol: `\underbrace`, `\overset`, `=^{(a)}`, `\tag` and `\footnote`.

use super::annotation::build_annotation;
use super::lexer::Lexer;
use super::scan::{Piece, join_pieces, take_argument, take_script};
use super::table::Font;
use super::token::Class;
use super::{Relation, Span};

impl Lexer<'_> {
    /// `\underbrace{...}_{note}`. A note such as "n times" goes to the dots, as their subscript.
    pub fn lex_brace(&mut self, command: Piece<'_>, pieces: &mut &[Piece<'_>], font: Font) {
        let start = self.tokens.len();
        // The rule's thickness and height in `\underbracket[1pt][5pt]{...}`.
        for _ in 0..2 {
            super::pattern::skip_bracketed_length(pieces);
        }
        self.lex_transparent(command, pieces, font);
        if pieces.first().is_some_and(|next| next.text == "\\limits") {
            *pieces = &pieces[1..];
        }
        if !pieces.first().is_some_and(|next| matches!(next.text, "_" | "^" | "\\_")) {
            return;
        }
        *pieces = &pieces[1..];
        let dots = self.tokens.iter().skip(start).position(|token| token.class == Class::Dots);
        if let ([count, words @ ..], Some(dots)) = (take_script(pieces), dots)
            && count.is_letter()
            && words.first().is_none_or(|next| next.text.starts_with('\\'))
        {
            let after = self.tokens.split_off(start + dots + 1);
            let at = Piece { span: self.tokens[start + dots].span, ..*count };
            self.push(Class::Sub, "_", at);
            self.push(Class::Letter, count.text.to_owned(), at);
            self.tokens.extend(after);
        }
    }

    /// `\overset{note}{base}`: the note is a bound of an operator, annotates a relation, and labels an expression.
    pub fn lex_stacked(&mut self, script: Class, command: Piece<'_>, pieces: &mut &[Piece<'_>], font: Font) {
        let note = take_argument(pieces);
        let start = self.tokens.len();
        self.lex_transparent(command, pieces, font);
        let Some(base) = self.tokens.get(start) else { return };
        let is_single = self.tokens.len() == start + 1;
        let is_operator = base.class.takes_bounds()
            || matches!(&*base.text, "\\mathbb{E}" | "E" | "\\nabla")
            || is_single && base.class == Class::Word
            || matches!(&*base.text, "\\Sigma" | "\\Pi") && note.iter().any(|piece| piece.text == "=");
        if let Class::Relation(_) = base.class {
            self.decorate_relation(start, note, command.span);
        } else if is_operator {
            self.push(script, "_", command);
            self.emit_group(note, command, note.last().copied().unwrap_or(command), font);
        } else if let ([mark], [base]) = (note, &mut self.tokens[start..])
            && base.class == Class::Letter
        {
            // `\overset{\circ}{x}` is another symbol than `x`.
            let name = if script == Class::Sup { "overset" } else { "underset" };
            base.text = format!("\\{name}{{{}}}{{{}}}", mark.text, base.text).into();
        } else if is_single {
            self.add_annotation(note, false);
        }
    }

    /// Whether a script mark here belongs to a relation, as in `=^{(a)}` and `\to_p`, and not to `x^\perp_i`.
    pub fn follows_relation(&self) -> bool {
        match &self.tokens[..] {
            [.., before, _] if before.class.is_script() => false,
            // `<x, y>_H`
            [.., last] => matches!(last.class, Class::Relation(_)) && !matches!(&*last.text, ">"),
            [] => false,
        }
    }

    /// Reads the script after the last token, which is a relation.
    pub fn read_relation_script(&mut self, script: Class, mark: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let (index, note) = (self.tokens.len() - 1, take_script(pieces));
        let class = self.tokens[index].class;
        // `= \, ^tA`
        let touches_letter = pieces.first().is_some_and(|next| next.is_letter() && !next.spaced);
        if touches_letter
            && class == Class::Relation(Relation::Equal)
            && note.first().is_some_and(|first| first.text != "(")
        {
            return self.push(Class::Unsupported, "a script before its symbol", mark);
        }
        self.decorate_relation(index, note, mark.span);
        // A subscript names another order or equivalence, as in `\le_{st}`.
        let is_unchanged = self.tokens[index].class == class;
        if script == Class::Sub
            && is_unchanged
            && !matches!(class, Class::Relation(Relation::Tends | Relation::Follows))
        {
            self.tokens[index].class = Class::Relation(Relation::Other);
        }
    }

    fn decorate_relation(&mut self, index: usize, note: &[Piece<'_>], span: Span) {
        let remark = join_pieces(note);
        let fonts = ["\\textrm", "\\text", "\\mathrm", "\\rm", "\\tiny", "\\scriptsize", " ", "."];
        let bare = fonts.iter().fold(remark.clone(), |bare, font| bare.replace(font, ""));
        let is_equal = self.tokens[index].class == Class::Relation(Relation::Equal);
        let relation = match &bare[..] {
            _ if !is_equal => None,
            "!" | "set" => Some(Relation::Demanded),
            "def" | "\\Delta" | "\\triangle" | "\\vartriangle" => Some(Relation::Defined),
            "c" | "+" | "+C" | "+c" | "const" => Some(Relation::UpToConstant),
            "d" | "D" | "\\mathcalD" | "\\mathcalL" => Some(Relation::Other),
            "\\cdot" => Some(Relation::Approximate),
            _ => None,
        };
        match relation {
            Some(relation) => self.tokens[index].class = Class::Relation(relation),
            None => self.add_annotation(note, false),
        }
        self.formula.remarks.push((remark, span));
    }

    /// Records `note` as an annotation. It is set as text if `is_text`, and else as mathematics.
    pub fn add_annotation(&mut self, note: &[Piece<'_>], is_text: bool) {
        let outer_tokens = std::mem::take(&mut self.tokens);
        if is_text {
            self.read_note_text(note)
        } else {
            self.lex_run(note, Font::Italic)
        }
        let note_tokens = std::mem::replace(&mut self.tokens, outer_tokens);
        self.formula.annotations.extend(build_annotation(&note_tokens));
    }

    /// Takes bookdown's label `(\#eq:name)` off the front, if it is there.
    pub fn skip_bookdown_label(&mut self, pieces: &mut &[Piece<'_>]) -> bool {
        let texts = pieces.iter().map(|piece| piece.text);
        if !texts.clone().take(5).eq(["(", "\\#", "e", "q", ":"]) {
            return false;
        }
        let Some(end) = texts.take(200).position(|text| text == ")") else { return false };
        self.formula.remarks.push((join_pieces(&pieces[2..end]), pieces[0].span.to(pieces[end].span)));
        *pieces = &pieces[end + 1..];
        true
    }
}
