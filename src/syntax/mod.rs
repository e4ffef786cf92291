//! Text to tokens to a tree. One grammar reads plain, Unicode and LaTeX spellings. Knows no meaning.

mod annotation;
mod binomials;
mod braces;
mod commands;
mod decorations;
mod delimiter_matching;
mod digit_groups;
mod environments;
mod expression;
mod grid;
mod groups;
mod index_words;
mod layout;
mod lexer;
mod limits;
mod macros;
mod marks;
#[cfg(test)]
mod notation_tests;
mod pattern;
pub mod queries;
mod scan;
mod side_notes;
mod statement;
mod subtree_index;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod tree;
mod vocabulary;
mod words;

pub use macros::{ConditionForm, Macro, Macros, Parameter};
pub use subtree_index::SubtreeIndex;
pub use table::letter_character;
pub use tree::{
    BigOperator, Bracket, Cause, Formula, Kind, Link, Operator, Qualifier, Relation, Separator, Sign, SourceMessage,
    Span, Text, Tree,
};

/// Reads a formula, without its dollars, that starts `offset` bytes into its file. What can't be read becomes a
/// [`Kind::Error`] node, and reading goes on at the next side.
pub fn parse(text: &str, offset: usize, macros: &Macros) -> Formula {
    let mut formula = Formula::default();
    let span = Span { start: offset, end: offset + text.len() };
    formula.statements = match tokenize_text(text, span, macros, &mut formula) {
        Ok(tokens) => parse_tokens(tokens, offset, text.contains('\\'), &mut formula),
        Err(source_message) => vec![Tree::leaf(Kind::Error(Box::new(source_message)), span)],
    };
    let is_italic = |word: Span| {
        let source = text.get(word.start.saturating_sub(offset)..word.end.saturating_sub(offset)).unwrap_or_default();
        source.contains("\\textit") || source.contains("\\mathit")
    };
    for statement in &mut formula.statements {
        binomials::resolve_binomials(statement);
        index_words::mark_index_words(statement, &is_italic);
    }
    formula.annotations.sort_by_key(|annotation| annotation.span.start);
    formula
}

/// Whether `spelling` is in the notation table, as `log`, `alpha` and `for` are.
pub fn is_notation(spelling: &str) -> bool {
    table::lookup(spelling).is_some_and(|entry| matches!(entry.action, table::Action::Emit(_)))
}

/// Reads one given or claim that stands alone.
pub fn parse_statement(text: &str) -> Tree {
    parse(text, 0, &Macros::default()).into_tree()
}

fn tokenize_text(
    text: &str,
    span: Span,
    macros: &Macros,
    formula: &mut Formula,
) -> Result<Vec<token::Token>, SourceMessage> {
    if text.len() > limits::LENGTH {
        let message = format!("the formula is longer than {} bytes", limits::LENGTH);
        return Err(SourceMessage::new(message, Span { end: span.start, ..span }));
    }
    let is_latex = text.contains('\\');
    let pieces = commands::rewrite_commands(macros.expand(scan::scan(text, span.start))?)?;
    let tokens = marks::resolve_marks(lexer::lex(&pieces, is_latex, macros, formula)?);
    Ok(side_notes::extract_side_notes(tokens, &mut formula.annotations))
}

/// Parses `tokens`, which have no side notes and start at the byte `position`.
fn parse_tokens(mut tokens: Vec<token::Token>, position: usize, is_latex: bool, formula: &mut Formula) -> Vec<Tree> {
    digit_groups::join_digit_groups(&mut tokens);
    let tokens = delimiter_matching::match_delimiters(layout::lay_out(tokens, is_latex, formula));
    statement::formula(token::Tokens { rest: &tokens, position, depth: 0, outermost: true })
}
