//! Matrices and cases.

use super::expression::{Parsed, fail, fail_expecting, join_parts, make_missing, sum};
use super::limits::MAX_CELL_COUNT;
use super::statement::statement;
use super::token::{Class, Token, Tokens};
use super::{Kind, Separator, Span, Tree};
use nom::Input;

/// The rows after `\begin`, and the `\end`.
pub(super) fn grid<'t>(mut input: Tokens<'t>, begin: &Token) -> Parsed<'t> {
    let mut rows = Vec::new();
    input = skip_class(input, |class| class == Class::Row);
    while input.class(0) != Some(Class::End) {
        let row;
        (input, row) = if begin.class == Class::BeginMatrix { matrix_row(input)? } else { case(input)? };
        rows.push(row);
        match input.class(0) {
            Some(Class::Row) => input = skip_class(input, |class| class == Class::Row),
            Some(Class::End) => {}
            _ => return fail_expecting(input, "the end of the row"),
        }
    }
    let width = rows.iter().map(Vec::len).max();
    if rows.len() * width.unwrap_or(0) > MAX_CELL_COUNT {
        return fail(format!("this matrix has more than {MAX_CELL_COUNT} cells"), begin.span);
    }
    let fill = |row| if begin.class == Class::BeginMatrix { fill_row(row, width.unwrap_or(0)) } else { row };
    let mut cells: Vec<Tree> = rows.into_iter().flat_map(fill).collect();
    let kind = match width {
        None => return fail("this environment is empty", begin.span),
        Some(width) if begin.class == Class::BeginMatrix => Kind::Matrix(width),
        // A brace before equations only gathers them.
        _ if cells.chunks(2).all(|case| case[0].kind == Kind::Chain && case[1].is_missing()) => {
            cells.retain(|cell| !cell.is_missing());
            Kind::And
        }
        _ => Kind::Cases,
    };
    Ok((input.take_from(1), Tree::node(kind, begin.span, cells)))
}

fn skip_class(input: Tokens<'_>, skipped: impl Fn(Class) -> bool) -> Tokens<'_> {
    input.take_from(input.position(|token| !skipped(token.class)).unwrap_or(input.input_len()))
}

/// Pads `row` to `width` cells. A blank cell is `Missing`, or dots in a row of dots.
fn fill_row(mut row: Vec<Tree>, width: usize) -> Vec<Tree> {
    let end = row.last().map_or(0, |last| last.span.end);
    row.resize(width, Tree::leaf(Kind::Missing, Span { start: end, end }));
    let is_dots = |cell: &Tree| cell.kind == Kind::Dots;
    if row.iter().any(is_dots) && row.iter().all(|cell| is_dots(cell) || cell.is_missing()) {
        row.iter_mut().for_each(|cell| cell.kind = Kind::Dots);
    }
    row
}

/// Cells with `&`, commas or bars between them. In a table a cell may be a statement.
fn matrix_row(mut input: Tokens<'_>) -> Parsed<'_, Vec<Tree>> {
    let is_separator = |class| matches!(class, Class::Separator(Separator::Comma | Separator::Bar));
    let mut cells = Vec::new();
    loop {
        let cell;
        (input, cell) = match input.class(0) {
            Some(Class::Cell | Class::Row | Class::End) => (input, make_missing(input)),
            _ => statement(input)?,
        };
        cells.push(cell);
        let has_separator = input.class(0).is_some_and(is_separator);
        input = input.take_from(usize::from(has_separator));
        match input.class(0) {
            Some(Class::Cell) => input = input.take_from(1),
            Some(Class::Row | Class::End) => return Ok((input, cells)),
            _ if has_separator => {}
            _ => return Ok((input, cells)),
        }
    }
}

/// A value and its condition.
fn case(input: Tokens<'_>) -> Parsed<'_, Vec<Tree>> {
    let is_filler = |class| {
        matches!(
            class,
            Class::Cell
                | Class::Qualifier(_)
                | Class::Separator(Separator::Comma | Separator::Semicolon | Separator::Colon)
        )
    };
    let (input, mut value) = sum(skip_class(input, is_filler))?;
    let mut input = skip_class(input, is_filler);
    if let Some(Class::Relation(relation)) = input.class(0) {
        let (rest, right) = sum(skip_class(input.take_from(1), is_filler))?;
        value = join_parts(Kind::Chain, vec![value, Tree::leaf(Kind::Relation(relation), input.current_span()), right]);
        input = skip_class(rest, is_filler);
    }
    let mut conditions = Vec::new();
    while !matches!(input.class(0), Some(Class::Row | Class::End | Class::Otherwise)) {
        let (rest, condition) = statement(input)?;
        conditions.push(condition);
        input = skip_class(rest, is_filler);
    }
    let condition = if conditions.is_empty() { make_missing(input) } else { join_parts(Kind::And, conditions) };
    Ok((skip_class(input, |class| class == Class::Otherwise || is_filler(class)), vec![value, condition]))
}
