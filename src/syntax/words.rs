//! Runs of letters: a name, a keyword, or letters side by side.

use super::Bracket;
use super::lexer::Lexer;
use super::scan::{Piece, intern_ascii, join_pieces};
use super::table::{self, Action, Entry, Font};
use super::token::Class;

/// The longest phrase in the table, in words.
const PHRASE: usize = 4;

pub(super) fn join_word<'s>(pieces: &[Piece<'s>]) -> Piece<'s> {
    Piece { span: pieces[0].span.to(pieces[pieces.len() - 1].span), ..pieces[0] }
}

fn run_length(pieces: &[Piece<'_>]) -> usize {
    let glued = pieces.iter().skip(1).take_while(|piece| piece.is_letter() && !piece.spaced).count();
    if pieces.first().is_some_and(Piece::is_letter) { 1 + glued } else { 0 }
}

pub(super) fn get_emitted(spelling: &str) -> Option<(Class, &'static str)> {
    match table::lookup(spelling)? {
        Entry { action: Action::Emit(class), text } => Some((class, text)),
        _ => None,
    }
}

/// Whether letters that are in no table look more like a word than like a product.
fn is_wordy(word: &str, called: bool) -> bool {
    let vowels = word.bytes().filter(|letter| b"aeiouAEIOU".contains(letter)).count();
    let shape = word.bytes().skip(1).filter(u8::is_ascii_uppercase).count() * 4 < word.len();
    let has_variables = word.bytes().filter(|letter| b"xyzjkqw".contains(letter)).count() * 2 >= word.len();
    let is_ordered = word.as_bytes().array_windows().all(|&[a, b]| if called { a + 1 == b } else { a <= b });
    let is_abbreviation = called && word.len() > 3 && word.bytes().all(|letter| letter.is_ascii_lowercase());
    word.len() >= if called { 3 } else { 4 }
        && (vowels > 0 || is_abbreviation)
        && shape
        && !has_variables
        && !is_ordered
}

impl Lexer<'_> {
    pub fn emit_letter(&mut self, name: &'static str, at: Piece<'_>, font: Font) {
        let command = match font {
            _ if matches!(name, "\\nabla" | "\\partial" | "\\top" | "*") => return self.push(Class::Letter, name, at),
            Font::Upright if name.len() == 1 => return self.push(Class::Word, name, at),
            Font::Italic | Font::Upright => return self.push(Class::Letter, name, at),
            Font::Bold if name.len() == 1 => "\\mathbf{",
            Font::Bold => "\\boldsymbol{",
            Font::Calligraphic => "\\mathcal{",
            Font::Blackboard => "\\mathbb{",
            Font::Fraktur => "\\mathfrak{",
        };
        self.push(Class::Letter, [command, name, "}"].concat(), at);
    }

    fn single_letters(&mut self, pieces: &[Piece<'_>], font: Font) {
        pieces.iter().for_each(|&piece| self.emit_letter(intern_ascii(piece.text.as_bytes()[0].into()), piece, font));
    }

    fn emit_known(&mut self, (class, text): (Class, &'static str), at: Piece<'_>, font: Font) {
        if class == Class::Letter { self.emit_letter(text, at, font) } else { self.push(class, text, at) }
    }

    /// Takes the longest declared name that `pieces` starts with. It ends at an underscore or where the identifier
    /// does.
    fn declared_name(&mut self, pieces: &mut &[Piece<'_>]) -> bool {
        if self.names.is_empty() || self.last_class() == Some(Class::Sub) {
            return false;
        }
        let is_part =
            |piece: &&Piece<'_>| !piece.spaced && (piece.is_letter() || piece.is_digit() || piece.text == "_");
        let length = 1 + pieces[1..].iter().take(64).take_while(is_part).count();
        let mut ends = (2..=length).rev().filter(|&end| end == length || pieces[end].text == "_");
        let Some(end) = ends.find(|&end| self.names.contains(&join_pieces(&pieces[..end]))) else { return false };
        // An underscore in a name would be taken for a subscript.
        self.push(Class::Word, join_pieces(&pieces[..end]).replace('_', "-"), join_word(&pieces[..end]));
        *pieces = &pieces[end..];
        true
    }

    pub fn lex_letters(&mut self, pieces: &mut &[Piece<'_>], font: Font) {
        if self.declared_name(pieces) {
            return;
        }
        let length = run_length(pieces);
        let dotted = length == 1 && matches!(pieces, [_, dot, next, ..] if dot.text == "." && next.is_letter());
        if (length > 1 || dotted) && self.lex_phrase(pieces) {
            return;
        }
        let (run, rest) = pieces.split_at(length);
        *pieces = rest;
        if length == 1 {
            return self.single_letters(run, font);
        }
        let word: String = run.iter().map(|piece| piece.text).collect();
        if matches!(&word[..], "np" | "torch" | "math")
            && matches!(rest, [dot, next, ..] if dot.text == "." && next.is_letter() && !next.spaced)
        {
            return *pieces = &rest[1..];
        }
        // `dtheta`
        if let Some(letter @ (Class::Letter, _)) = word
            .strip_prefix('d')
            .filter(|rest| rest.len() > 1 && !self.is_latex && get_emitted(&word).is_none())
            .and_then(get_emitted)
        {
            self.single_letters(&run[..1], font);
            return self.emit_known(letter, join_word(&run[1..]), font);
        }
        let known = get_emitted(&word).filter(|&(class, _)| match class {
            Class::Letter | Class::Infinity => length > 2 || !self.is_latex,
            Class::Word | Class::Function => length > 2 || font != Font::Bold,
            Class::BigOperator(_) | Class::Root => true,
            Class::Accent => rest.first().is_some_and(|next| next.text == "("),
            _ => false,
        });
        // `x^TP` is a transpose in plain text too.
        let takes_one = self.is_latex || self.last_class() == Some(Class::Sup) && word.starts_with('T');
        if self.last_class().is_some_and(Class::is_script)
            && known.is_none_or(|(class, _)| takes_one && class != Class::Letter)
        {
            return self.script_letters(run, word, font);
        }
        match (known, font) {
            (Some(known), _) => self.emit_known(known, join_word(run), font),
            (_, Font::Calligraphic) if length == 2 && word.ends_with(['N', 'W', 'P', 'G']) => {
                self.push(Class::Letter, format!("\\mathcal{{{word}}}"), join_word(run));
            }
            (_, Font::Upright) if matches!(&word[..], "dx" | "dy" | "dz" | "dt" | "du" | "dw") => {
                self.single_letters(&run[..1], font);
                self.single_letters(&run[1..], Font::Italic);
            }
            (_, Font::Upright) => self.push(Class::Word, word, join_word(run)),
            _ => self.split_run(run, word, rest.first().is_some_and(|next| next.text == "("), font),
        }
    }

    /// Letters straight after `_` or `^`. TeX takes one, but plain text may mean `x_ij` or `theta_new`.
    fn script_letters(&mut self, run: &[Piece<'_>], word: String, font: Font) {
        if self.is_latex
            || self.last_class() == Some(Class::Sup)
            || word.len() == 2 && word.contains(|c| !"ijkl".contains(c))
        {
            self.single_letters(&run[..1], font);
            return self.lex_run(&run[1..], font);
        }
        self.push(Class::Open(Bracket::Invisible), "{", run[0]);
        self.single_letters(run, font);
        self.push(Class::Close(Bracket::Invisible), "}", run[run.len() - 1]);
    }

    /// Letters in which functions may hide, as in `argmaxlogp`.
    fn split_run(&mut self, run: &[Piece<'_>], word: String, called: bool, font: Font) {
        let function_at = |start: usize| {
            (2..=6.min(word.len() - start)).rev().find_map(|length| {
                let known = get_emitted(&word[start..start + length])?;
                let long = length > 2 || known.1 == "ln" && start == 0;
                (long && matches!(known.0, Class::Function | Class::BigOperator(_) | Class::Root))
                    .then_some((length, known))
            })
        };
        let (mut parts, mut start) = (Vec::new(), 0);
        while start < word.len() && word.len() > 2 {
            let found = function_at(start);
            parts.push((start, found));
            start += found.map_or(1, |(length, _)| length);
        }
        let singles = parts.iter().filter(|(_, found)| found.is_none()).count();
        if singles < parts.len() && singles <= 2 {
            for (start, found) in parts {
                match found {
                    Some((length, known)) => self.emit_known(known, join_word(&run[start..start + length]), font),
                    None => self.single_letters(&run[start..=start], font),
                }
            }
        } else if is_wordy(&word, called) {
            self.push(Class::Word, word, join_word(run));
        } else {
            self.single_letters(run, font);
        }
    }

    /// Keywords and properties outside `\text`: `in`, `for all`, `s.t.`, `is positive definite`.
    fn lex_phrase(&mut self, pieces: &mut &[Piece<'_>]) -> bool {
        let before = self.last_class();
        let glued = !pieces[0].spaced && before.is_some_and(|class| class != Class::Open(Bracket::Round));
        if before.is_some_and(Class::is_script) {
            return false;
        }
        let (mut text, mut best, mut words) = (String::new(), None, 0);
        for (index, piece) in pieces.iter().enumerate().take(40) {
            if !piece.is_letter() && !matches!(piece.text, "." | "-") || piece.spaced && words == PHRASE {
                break;
            }
            if piece.spaced && index > 0 {
                text.push('_');
                words += 1;
            }
            text += piece.text;
            // `x^{(in)}`
            let is_label = before == Some(Class::Open(Bracket::Round))
                && pieces.get(index + 1).is_some_and(|next| next.text == ")")
                && index == 1;
            if !is_label && pieces.get(index + 1).is_none_or(|next| next.spaced || !next.is_letter()) {
                let key = without_verb(&text);
                let found = get_emitted(key).filter(|&(class, _)| is_keyword(class) && !(glued && key.len() == 2));
                best = found.map(|known| (index + 1, known)).or(best);
            }
        }
        let Some((length, (class, text))) = best else { return false };
        // In `x ~ iid Law` the tilde is redundant.
        self.tokens.pop_if(|last| text == "iid" && last.class == Class::Relation(super::Relation::Follows));
        self.push(class, text, join_word(&pieces[..length]));
        *pieces = &pieces[length..];
        true
    }
}

fn is_keyword(class: Class) -> bool {
    use Class::*;
    matches!(class, And | Or | Not | Qualifier(_) | Otherwise | SubjectTo | Property)
        || matches!(class, Relation(relation) if relation != super::Relation::Tends)
}

pub(super) fn without_verb(key: &str) -> &str {
    ["is_a_", "is_an_", "is_", "are_"].iter().find_map(|verb| key.strip_prefix(verb)).unwrap_or(key)
}
