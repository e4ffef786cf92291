//! Decides what each piece of text is: a side note, a name, a predicate, or a part that makes its side unreadable.
//! A side note leaves an empty `Remark` token, at which `layout` may end the statement.

mod roles;
mod rows;

use super::annotation::build_annotation;
use super::token::{Class, Token};
use super::tree::Annotation;
use super::{Bracket, Qualifier, Relation};
use roles::{Remark, Role, cites_reason};
use rows::{
    continues_chain, get_aside, get_bracketed_text, get_continuation, get_row, is_description, is_phrase,
    is_row_condition,
};

/// The spacing and punctuation since the last other token.
#[derive(Clone, Copy, Default)]
struct Separation {
    has_row: bool,
    has_cell: bool,
    has_gap: bool,
    has_punctuation: bool,
}

impl Separation {
    fn is_apart(self) -> bool {
        self.has_row || self.has_cell || self.has_gap || self.has_punctuation
    }
}

#[derive(Default)]
struct Extractor {
    output: Vec<Token>,
    annotations: Vec<Annotation>,
    open: Vec<Class>,
    /// The last token that is no spacing, nor punctuation outside brackets.
    previous: Option<Class>,
    separation: Separation,
    /// Whether the current statement has a relation outside brackets.
    has_relation: bool,
    /// Whether the current row starts with a relation or a sign.
    is_continuation: bool,
    /// Whether the current row of a `cases` has its condition.
    has_condition: bool,
}

pub(super) fn extract_side_notes(tokens: Vec<Token>, annotations: &mut Vec<Annotation>) -> Vec<Token> {
    if !tokens.iter().any(|token| matches!(token.class, Class::Remark | Class::Gap | Class::Cell)) {
        return tokens;
    }
    let mut extractor = Extractor { output: Vec::with_capacity(tokens.len()), ..Extractor::default() };
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let length = if first.class == Class::Remark { extractor.read_remark(rest) } else { extractor.read_math(rest) };
        rest = &rest[length..];
    }
    annotations.append(&mut extractor.annotations);
    extractor.output
}

impl Extractor {
    fn push(&mut self, token: Token) {
        match token.class {
            Class::Row => (self.separation.has_row, self.has_condition) = (true, false),
            Class::Cell => self.separation.has_cell = true,
            Class::Gap | Class::Remark => self.separation.has_gap = true,
            class if class.is_punctuation() && (self.open.is_empty() || self.is_in_grid()) => {
                self.separation.has_punctuation = true
            }
            class => {
                if self.separation.has_row && !self.is_in_grid() {
                    self.is_continuation = continues_chain(class);
                }
                // As in `layout`, a relation that starts a row ends the brackets that were left open.
                if matches!(class, Class::Relation(_)) && self.separation.has_row && !self.is_in_grid() {
                    self.open.clear();
                }
                match class {
                    _ if class.get_depth_change() > 0 => self.open.push(class),
                    _ if class.get_depth_change() < 0 => _ = self.open.pop(),
                    Class::Relation(_) | Class::Otherwise | Class::Property if self.is_in_grid() => {
                        self.has_condition = true
                    }
                    _ if !self.open.is_empty() => {}
                    Class::Relation(relation) => self.has_relation = !relation.is_connective(),
                    Class::Property => self.has_relation = true,
                    Class::Qualifier(_) | Class::And | Class::Or => self.has_relation = false,
                    _ => {}
                }
                (self.previous, self.separation) = (Some(class), Separation::default());
            }
        }
        self.output.push(token);
    }

    fn is_in_grid(&self) -> bool {
        matches!(self.open.last(), Some(Class::BeginMatrix | Class::BeginCases))
    }

    fn follows_operand(&self) -> bool {
        self.previous.is_some_and(Class::ends_operand)
    }

    /// Replaces `note` with an annotation, and returns its length.
    fn extract_note(&mut self, note: &[Token]) -> usize {
        self.annotations.extend(build_annotation(note));
        if let Some(first) = note.first() {
            self.push(Token { class: Class::Remark, text: "".into(), ..*first });
        }
        note.len()
    }

    /// Reads the first token, or the note that starts with it, and returns the number of tokens read.
    fn read_math(&mut self, tokens: &[Token]) -> usize {
        let may_be_note =
            self.open.is_empty() && self.has_relation && self.follows_operand() && !self.separation.has_row;
        let is_apart = self.separation.has_gap || self.separation.has_cell;
        if may_be_note && let Some(aside) = get_aside(tokens) {
            let has_text = aside.iter().any(|token| matches!(token.class, Class::Remark | Class::Unknown));
            let has_words = has_text || aside.iter().any(|token| token.class == Class::Word && token.text.len() > 3);
            let has_relation = aside.iter().any(|token| matches!(token.class, Class::Relation(_)));
            let is_round = aside[0].class == Class::Open(Bracket::Round);
            if is_apart
                && is_round
                && has_relation
                && !has_text
                && !self.is_continuation
                && get_continuation(tokens).is_none()
            {
                // `(x > 0)` is a condition of the statement too.
                self.annotations.extend(build_annotation(aside));
                self.push(Token { class: Class::Qualifier(Qualifier::For), ..aside[0].clone() });
            } else if is_apart && (is_round || has_words || has_relation) || cites_reason(&aside[1]) {
                return self.extract_note(aside);
            }
        } else if may_be_note
            && (self.separation.is_apart() && is_description(tokens)
                || is_apart && is_phrase(tokens)
                || is_row_condition(tokens))
        {
            return self.extract_note(get_row(tokens));
        }
        self.push(tokens[0].clone());
        1
    }

    /// Reads the remark that `tokens` starts with, and returns the number of tokens read.
    fn read_remark(&mut self, tokens: &[Token]) -> usize {
        let (remark, rest) = (&tokens[0], &tokens[1..]);
        let text = Remark::new(&remark.text);
        let role = self.classify_text(&text, rest);
        let qualifies_statement = self.open.is_empty()
            && (matches!(role, Role::Predicate | Role::Unreadable)
                || matches!(self.previous, Some(Class::Qualifier(_))));
        // "+ smaller terms" stands for something that the author does not write.
        let is_placeholder = role == Role::Name && matches!(self.previous, Some(Class::Sign(_)));
        if is_placeholder || qualifies_statement && !matches!(role, Role::Note | Role::RowNote | Role::Suffix) {
            let annotation = build_annotation(&tokens[..1]);
            self.annotations.extend(annotation.map(|note| Annotation { has_unparsed_condition: true, ..note }));
        }
        let create_token = |class| Token { class, ..remark.clone() };
        match role {
            Role::Note if text.is_connective_only() => self.push(Token { text: "".into(), ..*remark }),
            Role::Note => return self.extract_note(&tokens[..1]),
            Role::RowNote if text.is_unclosed => return self.extract_note(get_bracketed_text(tokens)),
            Role::RowNote => return self.extract_note(get_row(tokens)),
            Role::Suffix => {
                if let Some(last) = self.output.last_mut() {
                    last.text.to_mut().push_str(&remark.text);
                    (last.class, last.span) = (Class::Word, last.span.to(remark.span));
                }
            }
            Role::Name => self.push(create_token(Class::Word)),
            Role::Predicate => self.push(create_token(Class::Property)),
            Role::Relation => {
                let relation = Class::Relation(Relation::Other);
                let classes = [relation, Class::Word, relation];
                classes[usize::from(!self.follows_operand() || self.separation.is_apart())..]
                    .iter()
                    .for_each(|&class| self.push(create_token(class)));
            }
            Role::Unreadable => {
                let text = format!("the text \"{}\" inside an expression", remark.text.trim());
                self.push(Token { class: Class::Unsupported, text: text.into(), ..*remark });
            }
        }
        1
    }
}
