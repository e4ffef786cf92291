//! What a piece of text stands for, by its words and its position.

use super::Extractor;
use super::rows::{get_next_class, has_relation_ahead};
use crate::syntax::Bracket;
use crate::syntax::token::{Class, Token};
use crate::syntax::vocabulary::{WordClass, introduces_note, is_connective, split_words};

/// What a remark stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A note that consists of the text alone.
    Note,
    /// A note that takes in the rest of the row.
    RowNote,
    /// A quantity, as in `\frac{\text{number of heads}}{n}`.
    Name,
    /// It completes a name, as in `p\text{-value}`.
    Suffix,
    /// It is said of the operand before it, as in `n \text{ is even}`.
    Predicate,
    /// It relates the operands around it, as in `P(X \text{ beats } Y)`.
    Relation,
    Unreadable,
}

impl Extractor {
    /// `rest` is the tokens after `text`.
    pub(super) fn classify_text(&self, text: &Remark, rest: &[Token]) -> Role {
        if self.is_in_grid() {
            self.classify_in_grid(text, rest)
        } else if self.open.is_empty() || self.separation.has_cell && self.follows_operand() {
            self.classify_in_row(text, rest)
        } else {
            self.classify_in_brackets(rest)
        }
    }

    fn classify_in_brackets(&self, rest: &[Token]) -> Role {
        match get_next_class(rest) {
            _ if !self.follows_operand() => Role::Name,
            Some(next) if next.starts_operand() => Role::Relation,
            Some(Class::Close(_) | Class::Separator(_) | Class::And | Class::Or | Class::Qualifier(_)) => {
                Role::Predicate
            }
            _ => Role::Unreadable,
        }
    }

    fn classify_in_grid(&self, text: &Remark, rest: &[Token]) -> Role {
        let next = get_next_class(rest);
        let ends_cell = matches!(next, Some(Class::Row | Class::End)) || next.is_some_and(Class::is_punctuation);
        let is_after_operand = self.follows_operand() && !self.separation.is_apart();
        let starts_condition = matches!(self.previous, Some(Class::Qualifier(_)))
            || self.follows_operand() && !self.separation.has_row && self.open.last() == Some(&Class::BeginCases);
        if self.has_condition && ends_cell && self.follows_operand() && (text.is_bracketed || text.is_connective_only())
        {
            Role::Note
        } else if (is_after_operand || starts_condition) && next.is_some_and(Class::starts_operand) {
            Role::Relation
        } else if is_after_operand {
            Role::Predicate
        } else {
            Role::Name
        }
    }

    fn classify_in_row(&self, text: &Remark, rest: &[Token]) -> Role {
        let is_statement_start = |class: Class| matches!(class, Class::And | Class::Or) || class.is_connective();
        if self.previous.is_some_and(|class| !class.ends_operand() && !is_statement_start(class)) {
            return self.classify_as_operand(text, rest);
        }
        let is_premise = text.introduces_note()
            && !text.ends_with_colon
            && self.previous.is_some()
            && get_next_class(rest).is_some_and(Class::starts_operand)
            && (text.ends_with_connective()
                || touches_operand(rest) && self.continues_row()
                || !has_relation_ahead(rest));
        if text.is_unclosed || is_premise {
            Role::RowNote
        } else if self.continues_row() && !self.separation.is_apart() && !text.starts_with_punctuation {
            self.classify_after_operand(text, rest)
        } else {
            self.classify_apart(text, rest)
        }
    }

    /// Whether an operand precedes in the same row.
    fn continues_row(&self) -> bool {
        self.follows_operand() && !self.separation.has_row
    }

    /// Text after an operator, a relation or a keyword.
    fn classify_as_operand(&self, text: &Remark, rest: &[Token]) -> Role {
        let ends_row = get_next_class(rest) == Some(Class::Row);
        let follows_operator = matches!(self.previous, Some(Class::Sign(_) | Class::Operator(_)));
        let is_hint = text.is_bracketed && !text.is_unclosed && self.has_relation && (ends_row || precedes_math(rest));
        let allows_phrase = matches!(
            self.previous,
            Some(Class::Qualifier(_) | Class::SubjectTo | Class::Not | Class::Sub | Class::Sup | Class::Fraction)
        );
        if is_hint || follows_operator && self.separation.is_apart() && ends_row {
            Role::Note
        } else if touches_operand(rest) && !is_applied(rest) && !allows_phrase && text.words.len() > 1 {
            Role::Unreadable
        } else {
            Role::Name
        }
    }

    /// Text directly after an operand, which it may go on from: `1 + 2h \text{ plus smaller terms}`.
    fn classify_after_operand(&self, text: &Remark, rest: &[Token]) -> Role {
        let is_modifier = text.words.first().is_some_and(|word| WordClass::Modifier.contains(word));
        let leads_to_statement = precedes_math(rest) && text.starts_with_connective() && has_relation_ahead(rest);
        let precedes_relation =
            get_next_class(rest).is_some_and(|next| matches!(next, Class::Relation(_)) && !next.is_connective());
        if text.is_bracketed || text.introduces_note() || text.is_connective_only() || is_modifier || leads_to_statement
        {
            Role::Note
        } else if text.is_suffix && self.output.len() == 1 && self.previous == Some(Class::Letter) {
            Role::Suffix
        } else if !self.has_relation && !precedes_math(rest) && !precedes_relation {
            Role::Predicate
        } else {
            Role::Unreadable
        }
    }

    /// Text at the start of a statement or a row, or after a gap or punctuation.
    fn classify_apart(&self, text: &Remark, rest: &[Token]) -> Role {
        let next = get_next_class(rest);
        let is_left_side = match next {
            Some(class @ Class::Relation(_)) => {
                !class.is_connective()
                    && (!self.continues_row() || rest.first().is_some_and(|token| token.class == class))
            }
            Some(Class::Sign(_) | Class::Operator(_) | Class::Sub | Class::Sup) => !self.continues_row(),
            _ => is_applied(rest) && has_relation_ahead(rest),
        };
        let is_prose =
            text.ends_with_colon || text.is_connective_only() || self.previous.is_some() && text.is_explanation();
        if is_left_side && !is_prose {
            Role::Name
        } else if !next.is_some_and(Class::starts_operand) {
            Role::Note
        } else if self.continues_row() && !has_relation_ahead(rest) {
            Role::RowNote
        } else if is_prose
            || text.is_bracketed
            || text.introduces_note()
            || text.ends_with_comma
            || text.ends_with_connective()
            || !touches_operand(rest)
        {
            Role::Note
        } else if text.words.len() == 1 {
            Role::Name
        } else if has_relation_ahead(rest) || !self.follows_operand() {
            Role::Unreadable
        } else {
            Role::RowNote
        }
    }
}

fn precedes_math(rest: &[Token]) -> bool {
    get_next_class(rest).is_some_and(|class| class.starts_operand() || matches!(class, Class::Sign(_)))
}

fn touches_operand(rest: &[Token]) -> bool {
    rest.first().is_some_and(|token| token.class.starts_operand())
}

/// Whether `rest` starts with a script or an argument list.
fn is_applied(rest: &[Token]) -> bool {
    rest.first().is_some_and(|token| {
        token.class.is_script() || matches!(token.class, Class::Open(Bracket::Round | Bracket::Square)) && !token.spaced
    })
}

/// The features of a piece of text that decide its role.
pub(super) struct Remark {
    words: Vec<String>,
    is_bracketed: bool,
    /// Whether it opens a bracket that later text closes.
    pub is_unclosed: bool,
    starts_with_punctuation: bool,
    ends_with_colon: bool,
    ends_with_comma: bool,
    /// Whether it is one word after a hyphen.
    is_suffix: bool,
}

impl Remark {
    pub fn new(text: &str) -> Remark {
        let is_bracketed = text.starts_with(['(', '[']);
        Remark {
            words: split_words(text),
            is_bracketed,
            is_unclosed: is_bracketed && text.matches(['(', '[']).count() > text.matches([')', ']']).count(),
            starts_with_punctuation: text.starts_with([',', ';', '.', ':', '?']),
            ends_with_colon: text.ends_with(':'),
            ends_with_comma: text.ends_with(','),
            is_suffix: text.starts_with('-') && !text.contains(' '),
        }
    }

    fn introduces_note(&self) -> bool {
        self.words.first().is_some_and(|word| introduces_note(word))
    }

    /// Whether it is about the step, and so names no quantity.
    fn is_explanation(&self) -> bool {
        self.is_bracketed || self.introduces_note() || self.words.iter().any(|word| WordClass::Method.contains(word))
    }

    fn starts_with_connective(&self) -> bool {
        self.words.first().is_some_and(|word| is_connective(word))
    }

    fn ends_with_connective(&self) -> bool {
        self.words.last().is_some_and(|word| is_connective(word))
    }

    pub fn is_connective_only(&self) -> bool {
        self.words.last().is_some_and(|word| WordClass::Sequel.contains(word))
            && !self.is_bracketed
            && self.words.iter().all(|word| WordClass::Sequel.contains(word) || WordClass::Filler.contains(word))
    }
}

/// Whether `token` is text such as "by Bayes", which marks its bracket as a note without any gap.
pub(super) fn cites_reason(token: &Token) -> bool {
    token.class == Class::Remark && Remark::new(&token.text).introduces_note()
}
