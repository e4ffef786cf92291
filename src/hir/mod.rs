//! A document's blocks to statements, each with its role, its scope and its annotations. Knows no terms.

pub mod caveats;
mod descriptions;
mod discourse;
mod lowering;
mod phrases;
pub mod predicates;
mod prose;
mod references;
mod roles;
mod scopes;

pub use discourse::{Discourse, Markers};
pub use lowering::{MAX_CLAUSE_LENGTH, lower_document};
pub use phrases::{DiscourseRole, Marker};
pub use scopes::ScopeKind;

use crate::syntax::{SourceMessage, Tree};
use std::ops::Range;

/// What the first relation of a statement does. The later links of a chain are derived, except in a condition or a
/// quotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It gives a name a meaning, unless it is proved to restate the current one.
    Definition,
    /// "Suppose", "if", or a property stated in words.
    Hypothesis,
    /// A particular value: "for `σ = 1`", a caption, an example.
    Instance,
    /// An equation to be solved or tested: a constraint, `H_0`, one side of an "if and only if".
    Condition,
    /// `w = w - η g`
    Assignment,
    /// What a theorem or an exercise sets out to show.
    Goal,
    /// A formula that the text calls wrong.
    Quotation,
    Derived,
}

/// One relation, chain or property.
#[derive(Debug)]
pub struct Statement {
    pub tree: Tree,
    pub role: Role,
    /// Its own `for`, `if` and `where` clauses.
    pub conditions: Vec<Tree>,
    /// The index of the first formula for which it is no longer a premise.
    pub scope_end: usize,
    /// It is stated under a case, and so may not be what a later formula means.
    pub is_conditional: bool,
    /// It is a later row of its formula, or the text says that it is a consequence.
    pub is_consequence: bool,
    /// One of its clauses is not a usable hypothesis.
    pub has_ignored_clause: bool,
}

/// A side note on a row.
#[derive(Debug)]
pub struct RowNote {
    pub offset: usize,
    pub hypotheses: Vec<Tree>,
    /// Its words may state a condition that is not among `hypotheses`.
    pub has_ignored_text: bool,
}

/// A formula with what the text around it says.
#[derive(Debug)]
pub struct FormulaBlock {
    pub range: Range<usize>,
    /// It is a display, or an inline formula that starts a line.
    pub is_display: bool,
    pub statements: Vec<Statement>,
    /// What the prose states about its symbol.
    pub descriptions: Vec<Statement>,
    pub caveats: Vec<caveats::Caveat>,
    /// The symbol that the prose introduces anew, as in "now let `A` be any matrix".
    pub introduced: Option<Tree>,
    /// The variable that its sentence names for a `∝` or a dropped constant.
    pub variable: Option<Tree>,
    /// A moment that the prose gives for the distribution in this formula, as in "with mean `θ`".
    pub moments: Vec<Tree>,
    pub notes: Vec<RowNote>,
    pub warnings: Vec<SourceMessage>,
    /// The facts of the `given` directives since the formula before.
    pub directives: Vec<Tree>,
    /// An `assume` directive is about it.
    pub is_silenced: bool,
    pub discourse: Discourse,
    pub heading: Range<usize>,
    /// The index of the first formula after the last heading, slide or example that starts before it.
    pub passage_start: usize,
    /// The index of the first formula of its section.
    pub section_start: usize,
    /// The index of the first formula after its section.
    pub section_end: usize,
    /// The innermost theorem, proof or example around it, and the index of its first formula.
    pub enclosing_scope: Option<(ScopeKind, usize)>,
    /// The later formulas of its sentence that qualify it, as in "…, where `c = 2`".
    pub clauses: Range<usize>,
    /// The earlier formulas that its lead-in cites by their labels.
    pub references: Vec<usize>,
}
