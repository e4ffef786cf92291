//! Pieces of text that know how tightly they bind, and the ways to put them together.

use super::Style;
use crate::term::Term;
use crate::term::budget::{self, cost};
use pretty::{Arena, DocAllocator, DocBuilder};

/// The precedence table, loosest first. A piece below the level that its position asks for gets brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    /// `A for all x`
    Statement,
    Implication,
    Or,
    And,
    Relation,
    /// `argmax_w f + g`, which takes a whole sum.
    Optimiser,
    /// `a + b`, `-a`
    Sum,
    /// `sum_i a b`, `log a`: it would swallow a factor that came after it.
    Prefix,
    Product,
    /// `log(a)`, `\frac{a}{b}`: a factor that can take no script.
    Factor,
    /// `a^b`
    Raised,
    /// `a_i`, `f(a)`
    Lowered,
    Atom,
}

/// How a piece starts, which decides whether a space is enough to multiply by it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeadingToken {
    Digit,
    Bracket,
    Other,
}

#[derive(Clone)]
pub(super) struct Fragment<'d> {
    doc: DocBuilder<'d, Arena<'d>>,
    pub level: Level,
    pub lead: LeadingToken,
    /// Brackets around it must grow.
    pub tall: bool,
}

impl Fragment<'_> {
    pub fn render(&self, width: usize) -> String {
        let mut text = String::new();
        // Writing to a string can't fail.
        let _ = self.doc.render_fmt(width.min(isize::MAX as usize), &mut text);
        text
    }

    pub fn to_single_line(&self) -> String {
        self.render(usize::MAX)
    }

    pub fn with_level(self, level: Level) -> Self {
        Fragment { level, ..self }
    }

    pub fn enlarge_brackets(self) -> Self {
        Fragment { tall: true, ..self }
    }

    /// Indents the lines after the first.
    pub fn indent_continuation(self) -> Self {
        Fragment { doc: self.doc.nest(2), ..self }
    }
}

/// A template in plain text, Unicode and LaTeX. `#1` to `#9` are its operands and a newline is a space at which
/// the line may break. `\left` and `\right` stay only around something tall.
pub(super) type Spelling = [&'static str; 3];

/// A bound variable, as it is written.
pub(super) struct Variable<'d> {
    /// In LaTeX, one for each part of a tuple.
    pub names: Vec<String>,
    pub piece: Fragment<'d>,
}

/// A term that shares its parts can stand for more text than anyone could read or store.
const MAX_NODES: usize = 50_000;

pub(super) struct Printer<'d> {
    arena: &'d Arena<'d>,
    pub style: Style,
    /// The variables of the enclosing lambdas, outermost first.
    pub scope: Vec<Variable<'d>>,
    /// A name for the first variable that is bound, in place of its own.
    pub first_name: Option<String>,
    nodes: usize,
}

impl<'d> Printer<'d> {
    pub fn new(arena: &'d Arena<'d>, style: Style) -> Self {
        Printer { arena, style, scope: Vec::new(), first_name: None, nodes: 0 }
    }

    pub fn format_term(&mut self, term: Term<'_>) -> Fragment<'d> {
        budget::charge(cost::PRINTED_NODE);
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            self.fill_template(["...", "…", r"\dots"], &[], Level::Atom)
        } else {
            self.format_form(term)
        }
    }

    /// `term` in a position that needs at least this level.
    pub fn format_operand(&mut self, term: Term<'_>, least: Level) -> Fragment<'d> {
        let piece = self.format_term(term);
        self.parenthesize_below(piece, least)
    }

    pub fn parenthesize_below(&self, piece: Fragment<'d>, least: Level) -> Fragment<'d> {
        if piece.level < least {
            self.fill_template(["(#1)", "(#1)", r"\left(#1\right)"], &[piece], Level::Atom)
        } else {
            piece
        }
    }

    /// Text that is no template.
    pub fn format_word(&self, text: String, level: Level) -> Fragment<'d> {
        Fragment { lead: lead_of(&text), doc: self.arena.text(text), level, tall: false }
    }

    pub fn fill_template(&self, spelling: Spelling, operands: &[Fragment<'d>], level: Level) -> Fragment<'d> {
        let template = spelling[self.style as usize];
        let tall = operands.iter().any(|operand| operand.tall);
        let mut chunks = template.split('#');
        let opening = chunks.next().unwrap_or_default();
        let mut piece = Fragment { doc: self.format_literal(opening, tall), level, lead: lead_of(opening), tall };
        for (position, chunk) in chunks.enumerate() {
            let (digit, rest) = chunk.split_at(1);
            let Some(operand) = operands.get(usize::from(digit.as_bytes()[0] - b'1')) else { continue };
            if position == 0 && opening.is_empty() {
                piece.lead = operand.lead;
            }
            piece.doc = piece.doc.append(operand.doc.clone()).append(self.format_literal(rest, tall));
        }
        piece
    }

    fn format_literal(&self, text: &'static str, tall: bool) -> DocBuilder<'d, Arena<'d>> {
        let lines = text.split('\n').map(|line| match tall || !line.contains('\\') {
            true => self.arena.text(line),
            false => self.arena.text(line.replace(r"\left", "").replace(r"\right", "")),
        });
        self.arena.intersperse(lines, self.arena.softline())
    }

    /// Pieces in a row, each after its own separator, which the first goes without.
    pub fn format_row(&self, pieces: impl IntoIterator<Item = (Spelling, Fragment<'d>)>, level: Level) -> Fragment<'d> {
        let mut pieces = pieces.into_iter();
        let Some((_, first)) = pieces.next() else { return self.format_word(String::new(), level) };
        let mut row = Fragment { level, ..first };
        for (separator, piece) in pieces {
            let separator = separator[self.style as usize];
            // A piece that does not fit whole moves to the next line with its separator.
            let next = match separator.strip_prefix('\n') {
                Some(sign) => self.arena.line().append(sign).append(piece.doc.group()).group().nest(2),
                None => self.format_literal(separator, false).append(piece.doc),
            };
            (row.doc, row.tall) = (row.doc.append(next), row.tall || piece.tall);
        }
        row
    }

    pub fn join_fragments(&self, pieces: Vec<Fragment<'d>>, separator: Spelling, level: Level) -> Fragment<'d> {
        self.format_row(pieces.into_iter().map(|piece| (separator, piece)), level)
    }

    pub fn join_with_commas(&self, pieces: Vec<Fragment<'d>>) -> Fragment<'d> {
        let level = if let [only] = &pieces[..] { only.level } else { Level::Statement };
        self.join_fragments(pieces, [", "; 3], level)
    }

    /// `a, b, c`
    pub fn format_list(&mut self, terms: &[Term<'_>]) -> Fragment<'d> {
        let pieces = terms.iter().map(|&term| self.format_operand(term, Level::Relation)).collect();
        self.join_with_commas(pieces)
    }

    pub fn format_call(&self, head: Fragment<'d>, arguments: Fragment<'d>) -> Fragment<'d> {
        self.fill_template(
            ["#1(#2)", "#1(#2)", r"#1\left(#2\right)"],
            &[head, arguments.indent_continuation()],
            Level::Lowered,
        )
    }

    pub fn format_subscript(&self, base: Fragment<'d>, script: &Fragment<'d>) -> Fragment<'d> {
        let script =
            self.format_word(super::names::format_script('_', &script.to_single_line(), self.style), Level::Atom);
        self.fill_template(["#1#2"; 3], &[self.parenthesize_below(base, Level::Atom), script], Level::Lowered)
    }

    pub fn format_superscript(&self, base: Fragment<'d>, script: &Fragment<'d>) -> Fragment<'d> {
        let script =
            self.format_word(super::names::format_script('^', &script.to_single_line(), self.style), Level::Atom);
        self.fill_template(["#1#2"; 3], &[self.parenthesize_below(base, Level::Lowered), script], Level::Raised)
    }
}

fn lead_of(text: &str) -> LeadingToken {
    match text.strip_prefix(r"\left").unwrap_or(text).chars().next() {
        Some('0'..='9') => LeadingToken::Digit,
        Some('(' | '[') => LeadingToken::Bracket,
        _ => LeadingToken::Other,
    }
}
