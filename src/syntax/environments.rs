//! `\begin` and `\end` inside a formula.

use super::Bracket;
use super::lexer::Lexer;
use super::pattern::skip_length;
use super::scan::{Piece, join_pieces, take_argument, take_enclosed};
use super::token::Class;
use super::vocabulary::has_environment_class;

const BRACKET_CLASSES: [(&str, Bracket); 4] =
    [("round", Bracket::Round), ("square", Bracket::Square), ("bar", Bracket::Bar), ("double-bar", Bracket::DoubleBar)];

/// What the `\end` of an open environment stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Environment {
    is_grid: bool,
    bracket: Option<Bracket>,
    /// Whether a `\right\}` after it only gathers its rows.
    absorbs_brace: bool,
}

impl Lexer<'_> {
    pub fn begin_environment(&mut self, at: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let written_name = join_pieces(take_argument(pieces));
        let name = written_name.trim_end_matches('*');
        let has_class = |class| has_environment_class(name, class);
        let takes_position = has_class("position") && (!name.ends_with("matrix") || written_name.ends_with('*'));
        if takes_position || has_class("options") {
            skip_options(pieces, has_class("options"));
        }
        let columns = if has_class("argument") { take_argument(pieces) } else { &[] };
        if has_class("unsupported") {
            self.push(Class::Unsupported, format!("the environment `{name}`"), at);
        }
        let bracket = BRACKET_CLASSES.iter().find(|(class, _)| has_class(class)).map(|&(_, bracket)| bracket);
        let before = self.last_class();
        let follows_brace = before == Some(Class::Open(Bracket::Curly)) && bracket.is_none();
        let is_bracketed = matches!(before, Some(Class::Open(Bracket::Round | Bracket::Square) | Class::Bar(..)));
        let has_rules = columns.iter().any(|piece| piece.text == "|")
            || pieces.iter().take(400).take_while(|piece| piece.text != "\\end").any(|piece| piece.text == "\\hline");
        let is_matrix = bracket.is_some()
            || has_class("matrix") && before.is_some()
            || has_class("array") && (is_bracketed || has_rules);
        let class = if has_class("cases") {
            Some(Class::BeginCases)
        } else if follows_brace {
            self.tokens.pop();
            Some(Class::BeginCases)
        } else {
            is_matrix.then_some(Class::BeginMatrix)
        };
        bracket.map(Class::Open).into_iter().chain(class).for_each(|class| self.push(class, "\\begin", at));
        let absorbs_brace = follows_brace && !has_class("cases") || before == Some(Class::NullOpen);
        self.environments.push(Environment { is_grid: class.is_some(), bracket, absorbs_brace });
    }

    pub fn end_environment(&mut self, at: Piece<'_>, pieces: &mut &[Piece<'_>]) {
        let rest = *pieces;
        take_argument(pieces);
        let last = rest[..rest.len() - pieces.len()].last();
        let at = Piece { span: last.map_or(at.span, |last| at.span.to(last.span)), ..at };
        let Environment { is_grid, bracket, absorbs_brace } = self.environments.pop().unwrap_or_default();
        let classes = is_grid.then_some(Class::End).into_iter().chain(bracket.map(Class::Close));
        classes.for_each(|class| self.push(class, "\\end", at));
        if let [size, brace, rest @ ..] = *pieces
            && absorbs_brace
            && size.text == "\\right"
            && matches!(brace.text, "\\}" | "\\rbrace")
        {
            *pieces = rest;
        }
    }
}

/// Skips `[b]` and the width of `[b][5cm]`. Another bracket starts the first row, unless `accepts_any`.
fn skip_options(pieces: &mut &[Piece<'_>], accepts_any: bool) {
    for _ in 0..2 {
        let mut ahead = &pieces[..pieces.len().min(200)];
        let Some(option) = take_enclosed(&mut ahead, "[", "]") else { return };
        let is_position = matches!(option, [letter] if matches!(letter.text, "t" | "b" | "c" | "l" | "r"));
        let is_width = option.len() > 1 && skip_length(option, false).is_some_and(<[_]>::is_empty);
        if accepts_any || is_position || is_width {
            *pieces = &pieces[option.len() + 2..];
        }
    }
}
