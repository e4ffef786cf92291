//! One link of a chain.

use crate::hir::{DiscourseRole, FormulaBlock, Role, Statement};
use crate::syntax::{Relation, Tree};

/// One relation between two sides, and its position in its chain.
#[derive(Clone, Copy)]
pub struct ChainStep<'t> {
    pub left: &'t Tree,
    pub relation: Relation,
    pub right: &'t Tree,
    /// The first side of the chain.
    pub head: &'t Tree,
    /// The role of the chain's first link.
    pub role: Role,
    pub statement: &'t Statement,
    /// The equality that led to `left` holds.
    pub left_holds: bool,
    /// What `right` is said to equal next.
    pub next: Option<&'t Tree>,
    /// The equation before, and this link as an equation that may follow from it.
    pub implication: Option<(&'t Tree, &'t Tree)>,
    /// A note or a clause of its row may state a condition that is not among the premises.
    pub has_ignored_text: bool,
}

impl ChainStep<'_> {
    pub fn opens_chain(&self) -> bool {
        std::ptr::eq(self.left, self.head)
    }

    /// Whether the text of `block` introduces the chain, and does not derive it.
    pub fn is_stipulated(&self, block: &FormulaBlock) -> bool {
        match self.role {
            Role::Hypothesis | Role::Instance | Role::Condition | Role::Assignment => true,
            _ => {
                matches!(block.discourse.cue, Some(DiscourseRole::Define | DiscourseRole::Assume | DiscourseRole::Case))
                    && !self.statement.is_consequence
            }
        }
    }
}
