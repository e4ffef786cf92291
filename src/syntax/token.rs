//! Tokens, and the slice of them that the parser reads.

use super::{BigOperator, Bracket, Operator, Qualifier, Relation, Separator, Sign, Span, Text};
use nom::{Input, Needed};
use std::iter::Enumerate;
use std::slice::Iter;

/// The text of a comma inside a number. Braces make one, since they take the space off it.
pub(super) const TIGHT_COMMA: &str = "{,}";

/// What `\left` and `\right` say of a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Digit,
    Point,
    Letter,
    Word,
    Function,
    Infinity,
    Dots,
    Sign(Sign),
    Operator(Operator),
    Relation(Relation),
    BigOperator(BigOperator),
    Open(Bracket),
    Close(Bracket),
    Separator(Separator),
    Sub,
    Sup,
    Prime,
    Factorial,
    Fraction,
    Root,
    Binomial,
    Over,
    Choose,
    Accent,
    And,
    Or,
    Not,
    Exists,
    Qualifier(Qualifier),
    Otherwise,
    SubjectTo,
    Property,
    BeginMatrix,
    BeginCases,
    End,
    Row,
    Cell,
    /// A command with no definition, or a unmatched character.
    Unknown,
    /// Known notation that has no interpretation. The token's text names it.
    Unsupported,

    // Only before the passes from `marks` to `pairing`.
    /// A single `~` after an operand in TeX.
    Tilde,
    Bar(Bracket, Side),
    /// `\left.`
    NullOpen,
    Gap,
    Remark,

    // Only after them.
    /// Between two statements.
    Break,
    /// An integral sign that has a differential.
    ClosedIntegral,
    Differential,
    /// The bar of `f(x) |_{x=a}`.
    Evaluate,
}

impl Class {
    pub fn ends_operand(self) -> bool {
        use Class::*;
        matches!(self, Digit | Letter | Word | Infinity | Dots | Close(_) | Prime | Factorial | End | Unknown)
            || matches!(self, Bar(_, Side::Right | Side::Either) | Property | Otherwise | Unsupported | Tilde)
    }

    pub fn starts_operand(self) -> bool {
        use Class::*;
        matches!(self, Digit | Letter | Word | Function | Infinity | Dots | BigOperator(_) | ClosedIntegral | Open(_))
            || matches!(self, Fraction | Root | Binomial | Accent | BeginMatrix | BeginCases | Unknown | NullOpen)
            || matches!(self, Bar(_, Side::Left | Side::Either) | Unsupported)
    }

    /// How it changes the depth of brackets.
    pub fn get_depth_change(self) -> isize {
        match self {
            Class::Open(_) | Class::BeginMatrix | Class::BeginCases => 1,
            Class::Close(_) | Class::End => -1,
            _ => 0,
        }
    }

    pub fn is_script(self) -> bool {
        matches!(self, Class::Sub | Class::Sup)
    }

    pub fn is_spacing(self) -> bool {
        matches!(self, Class::Row | Class::Cell | Class::Gap | Class::Remark)
    }

    pub fn is_punctuation(self) -> bool {
        matches!(self, Class::Point | Class::Separator(Separator::Comma | Separator::Semicolon | Separator::Colon))
    }

    pub fn is_connective(self) -> bool {
        matches!(self, Class::Relation(relation) if relation.is_connective())
    }

    pub fn takes_bounds(self) -> bool {
        matches!(self, Class::BigOperator(_) | Class::Operator(Operator::Union | Operator::Intersection))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub class: Class,
    pub text: Text,
    pub span: Span,
    /// Whether space comes before it.
    pub spaced: bool,
    /// Whether it starts a row. After unbalanced brackets, reading goes on there.
    pub leads_row: bool,
}

impl Token {
    /// Moves the token out, and leaves one without text.
    pub fn take(&mut self) -> Token {
        Token { text: std::mem::take(&mut self.text), ..*self }
    }
}

/// The tokens that are left, with what the parser must know of the position that it is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tokens<'t> {
    pub rest: &'t [Token],
    /// Where the last token ended.
    pub position: usize,
    /// How many operands enclose this position.
    pub depth: usize,
    /// Outside all brackets, commas may list a side's items, and an error spoils only its side.
    pub outermost: bool,
}

impl<'t> Tokens<'t> {
    pub fn class(&self, ahead: usize) -> Option<Class> {
        self.rest.get(ahead).map(|token| token.class)
    }

    /// The span of the next token, or the end of the last.
    pub fn current_span(&self) -> Span {
        self.rest.first().map_or(Span { start: self.position, end: self.position }, |token| token.span)
    }
}

impl<'t> Input for Tokens<'t> {
    type Item = &'t Token;
    type Iter = Iter<'t, Token>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.rest.len()
    }

    fn take(&self, count: usize) -> Self {
        Tokens { rest: &self.rest[..count], ..*self }
    }

    fn take_from(&self, count: usize) -> Self {
        let position = self.rest[..count].last().map_or(self.position, |token| token.span.end);
        Tokens { rest: &self.rest[count..], position, ..*self }
    }

    fn take_split(&self, count: usize) -> (Self, Self) {
        (self.take_from(count), self.take(count))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.rest.iter().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.rest.iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.rest.iter().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.rest.len() { Ok(count) } else { Err(Needed::new(count - self.rest.len())) }
    }
}
