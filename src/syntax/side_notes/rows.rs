//! Questions about the rest of a row. Each takes the tokens from some position to the end of the formula.

use crate::syntax::token::{Class, Token};
use crate::syntax::{Bracket, table};

/// How many tokens are searched for a relation. The bound keeps the pass linear.
const MAX_LOOKAHEAD: usize = 400;

/// The class of the first token that is no gap or cell mark.
pub(super) fn get_next_class(tokens: &[Token]) -> Option<Class> {
    tokens.iter().take(MAX_LOOKAHEAD).map(|token| token.class).find(|class| !matches!(class, Class::Gap | Class::Cell))
}

/// Iterates over the rest of the row, with the depth of brackets before each token. A connective or the end of an
/// enclosing grid ends the row too.
fn iterate_row(tokens: &[Token]) -> impl Iterator<Item = (isize, &Token)> {
    let (mut depth, mut grid_depth) = (0, 0);
    tokens.iter().map_while(move |token| {
        let depth_before = depth;
        depth += token.class.get_depth_change();
        grid_depth += isize::from(matches!(token.class, Class::BeginMatrix | Class::BeginCases));
        grid_depth -= isize::from(token.class == Class::End);
        let is_end = token.class == Class::Row && grid_depth == 0 || token.class.is_connective() && depth == 0;
        (!is_end && grid_depth >= 0).then_some((depth_before, token))
    })
}

pub(super) fn get_row(tokens: &[Token]) -> &[Token] {
    &tokens[..iterate_row(tokens).count().max(1)]
}

pub(super) fn continues_chain(class: Class) -> bool {
    matches!(class, Class::Relation(_) | Class::Sign(_)) && !class.is_connective()
}

/// The tokens from the start of the next row, if that continues the chain of this one.
pub(super) fn get_continuation(tokens: &[Token]) -> Option<&[Token]> {
    let rest = &tokens[iterate_row(tokens).take(MAX_LOOKAHEAD).count()..];
    let start = rest.iter().take(MAX_LOOKAHEAD).position(|token| !token.class.is_spacing())?;
    (rest[0].class == Class::Row && continues_chain(rest[start].class)).then(|| &rest[start..])
}

/// Whether `tokens` starts with a clause such as `\text{if } x > 0` in the middle of a chain. If the next row has a
/// clause too, the rows are cases and no chain.
pub(super) fn is_row_condition(tokens: &[Token]) -> bool {
    let is_clause = |class| matches!(class, Class::Qualifier(_) | Class::Otherwise);
    matches!(tokens[0].class, Class::Qualifier(_))
        && get_continuation(tokens).is_some_and(|next_row| {
            !iterate_row(next_row).take(MAX_LOOKAHEAD).any(|(depth, token)| depth == 0 && is_clause(token.class))
        })
}

/// The row up to the token that closes the bracket which the first one opens.
pub(super) fn get_bracketed_text(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    let is_inside = |&(_, token): &(isize, &Token)| {
        depth +=
            token.text.matches(['(', '[']).count().cast_signed() - token.text.matches([')', ']']).count().cast_signed();
        depth > 0
    };
    let inner_count = iterate_row(tokens).take_while(is_inside).count();
    &tokens[..iterate_row(tokens).take(inner_count + 1).count().max(1)]
}

pub(super) fn has_relation_ahead(tokens: &[Token]) -> bool {
    let is_relation = |class| matches!(class, Class::Relation(_) | Class::Property);
    iterate_row(tokens)
        .enumerate()
        .any(|(index, (depth, token))| index == MAX_LOOKAHEAD || depth <= 0 && is_relation(token.class))
}

/// The bracket that `tokens` starts with, if it is all the rest of the row: `(3)` or `(x > 0)`.
pub(super) fn get_aside(tokens: &[Token]) -> Option<&[Token]> {
    tokens.first().filter(|first| matches!(first.class, Class::Open(Bracket::Round | Bracket::Square)))?;
    let mut row = iterate_row(tokens).take(MAX_LOOKAHEAD);
    let close = row.position(|(depth, token)| depth + token.class.get_depth_change() == 0)?;
    let has_grid = tokens[..close].iter().any(|token| token.class == Class::BeginMatrix);
    (!has_grid && row.all(|(_, token)| token.class.is_spacing() || token.class.is_punctuation()))
        .then(|| &tokens[..=close])
}

/// Whether the rest of the row is words in a mathematical font: `\mathrm{by\ parts}`.
pub(super) fn is_phrase(tokens: &[Token]) -> bool {
    let is_word =
        |token: &Token| token.class == Class::Word && token.text.len() > 1 && table::lookup(&token.text).is_none();
    is_word(&tokens[0])
        && iterate_row(tokens)
            .take(MAX_LOOKAHEAD)
            .all(|(_, token)| is_word(token) || token.class.is_spacing() || token.class.is_punctuation())
}

/// Whether the rest of the row is an operand with words about it and no relation: `x \text{ binary}`.
pub(super) fn is_description(tokens: &[Token]) -> bool {
    let outer = iterate_row(tokens).take(MAX_LOOKAHEAD).filter(|&(depth, _)| depth == 0);
    let mut classes =
        outer.map(|(_, token)| token.class).take_while(|class| !matches!(class, Class::Gap | Class::Cell));
    tokens[0].class == Class::Letter
        && classes.find(|class| matches!(class, Class::Remark | Class::Relation(_) | Class::Sign(_)))
            == Some(Class::Remark)
        && !has_relation_ahead(tokens)
}
