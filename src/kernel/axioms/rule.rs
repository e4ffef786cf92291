//! One rule, in the form in which `build.rs` leaves it.

use crate::term::{Op, OpSet, Packed, Shape, Term, TermArena};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// When the rewriter reaches for a rule: the first word of the `[..]` heading above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleKind {
    /// Rewrites a term with the heading's head, as written and again once its arguments are simplified.
    Early,
    /// Rewrites a term with the heading's head, once its arguments are simplified.
    Simplify,
    /// Likewise, but only after simpler means have failed.
    Expand,
    /// Likewise, when matrices are written out in entries.
    Entries,
    /// Gives the sign of a term with the heading's head.
    Sign,
    /// A bound on a term with the heading's head, tried in inequalities.
    Bound,
    /// Proves a proposition with the heading's head from its conditions.
    Goal,
    /// An equation that the rewriter applies by name.
    Step,
    /// A proposition that the rewriter applies by name.
    Lemma,
    /// A procedure of the kernel. Its statement is only an illustration.
    BuiltIn,
}

/// The first word of a line such as `number c, d`, which limits or widens what those variables match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Guard {
    Any,
    Number,
    Symbolic,
    Endless,
    Finite,
    Inhabited,
    ConvexSet,
}

#[derive(Serialize, Deserialize)]
pub struct Rule {
    pub name: &'static str,
    /// The file it stands in, without the ending.
    pub chapter: &'static str,
    pub description: &'static str,
    pub usage: RuleKind,
    /// The second word of its heading.
    pub(crate) head: Option<Op>,
    /// The lines below the name, with the statement first.
    pub(crate) text: &'static str,
    /// All heads of the statement's left side. Most rules are ruled out by these, and never unpacked.
    pub heads: OpSet,
    /// A [`PackedStatement`], or nothing for a procedure of the kernel. It is private, so that only the book has rules.
    pub(super) packed: &'static [u8],
    #[serde(skip)]
    pub(super) statement: OnceLock<Option<Box<Statement>>>,
}

/// A rule with `Metavariable`s for its variables.
pub struct Statement {
    pub from: Term<'static>,
    /// `True` for a rule that states a proposition.
    pub to: Term<'static>,
    pub conditions: &'static [Term<'static>],
    pub metavariables: Vec<Metavariable>,
    /// The metavariables that `from` leaves open. Their values must be shown to be defined.
    pub chosen: Vec<usize>,
}

pub struct Metavariable {
    pub name: &'static str,
    pub(super) shape: Shape<'static>,
    pub(super) guards: Vec<Guard>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct PackedStatement {
    /// A tuple of the left side, the right side, the conditions and the holes.
    pub whole: Packed,
    pub metavariables: Vec<(&'static str, Vec<Guard>)>,
    pub chosen: Vec<usize>,
}

impl Rule {
    /// The entries of the lines that start with this word.
    pub fn lines_after(&self, word: &str) -> impl Iterator<Item = &'static str> {
        let lines = self.text.lines().skip(1).filter_map(|line| line.trim_ascii().split_once(' '));
        lines.filter(move |line| line.0 == word).flat_map(|line| line.1.split(';')).map(str::trim_ascii)
    }

    /// The statement as it is written in the book.
    pub fn formula(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_ascii()
    }

    /// The shapes of its variables, as they are written in the book.
    pub fn declarations(&self) -> Vec<&'static str> {
        self.lines_after("for").collect()
    }

    /// The conditions as they are written in the book: first those after `if`, without which the rule is
    /// false, then those after `when`, which keep its result defined or its use finite.
    pub fn conditions(&self) -> Vec<&'static str> {
        self.lines_after("if").chain(self.lines_after("when")).collect()
    }

    #[inline]
    pub fn statement(&self) -> Option<&Statement> {
        self.statement.get_or_init(|| crate::term::budget::run_unmetered(|| self.unpack().map(Box::new))).as_deref()
    }

    fn unpack(&self) -> Option<Statement> {
        let PackedStatement { whole, metavariables, chosen } = postcard::from_bytes(self.packed).ok()?;
        let &[from, to, conditions, variables] = TermArena::permanent().unpack(&whole)?.args() else { return None };
        let metavariable =
            |((name, guards), variable): (_, &Term<'static>)| Metavariable { name, shape: variable.shape(), guards };
        let metavariables = metavariables.into_iter().zip(variables.args()).map(metavariable).collect();
        Some(Statement { from, to, conditions: conditions.args(), metavariables, chosen })
    }
}
