//! One statement that later steps may use.

use crate::hir::predicates;
use crate::syntax::{Kind, Relation, SubtreeIndex, Tree, queries};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The provenance of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A comment, the configuration or the command line gives it.
    Directive,
    Definition,
    Hypothesis,
    Instance,
    Derived,
    /// It follows from how the text uses a symbol.
    Inferred,
    /// It comes from a refuted step. It is no premise, but the next step may continue from it.
    Refuted,
}

#[derive(Clone, Copy, Debug)]
pub struct Fact<'t> {
    pub tree: &'t Tree,
    pub origin: Origin,
    /// The byte of the document at which it is stated.
    pub offset: Option<usize>,
    /// The index of the formula that states it.
    pub formula: usize,
    /// The index of the first formula to which it does not apply.
    pub scope_end: usize,
    /// It is stated under a case.
    pub is_conditional: bool,
}

impl<'t> Fact<'t> {
    /// A fact that has no position in the document, and holds to `scope_end`.
    pub fn new_implicit(tree: &'t Tree, origin: Origin, scope_end: usize) -> Self {
        Fact { tree, origin, offset: None, formula: usize::MAX, scope_end, is_conditional: false }
    }

    /// The sides of an equation or a proportionality that gives its left side a value.
    pub fn get_equation(&self) -> Option<(&'t Tree, Relation, &'t Tree)> {
        let (left, relation, right) = queries::single_link(self.tree.unqualified())?;
        // `A = A^T` describes `A`, and does not define it.
        let is_symmetry = right.kind == Kind::Sup && right.parts.first() == Some(left);
        let equates = matches!(relation, Relation::Equal | Relation::Defined | Relation::Proportional);
        (equates && !is_symmetry && self.origin != Origin::Directive).then_some((left, relation, right))
    }

    pub fn is_distribution(&self) -> bool {
        self.origin != Origin::Directive
            && self.tree.unqualified().links().any(|link| link.relation == Relation::Follows)
    }

    pub fn is_type(&self) -> bool {
        predicates::is_type(self.tree)
    }

    /// A hash of its subject and its kind. A newer fact with the same topic hides it.
    pub(super) fn get_topic(&self) -> u64 {
        let tree = self.tree.unqualified();
        match tree.links().next() {
            Some(link) if link.relation != Relation::Independent && predicates::is_symbol(link.left) => {
                FxBuildHasher.hash_one((SubtreeIndex::hash_tree(link.left), link.relation))
            }
            _ => SubtreeIndex::hash_tree(tree),
        }
    }
}
