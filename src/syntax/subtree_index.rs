//! Which subtrees a side has, and how many of each. What both sides share is unlikely to be the mistake.

use crate::syntax::{Bracket, Kind, Tree};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

#[derive(Default)]
pub struct SubtreeIndex {
    counts: FxHashMap<u64, usize>,
    /// The key of each node, by its address.
    keys: FxHashMap<*const Tree, u64>,
}

impl SubtreeIndex {
    pub fn of(tree: &Tree) -> SubtreeIndex {
        let mut subtree_index = SubtreeIndex::default();
        hash_subtrees(tree, &mut |node, key| {
            subtree_index.keys.insert(node, key);
            *subtree_index.counts.entry(key).or_default() += usize::from(node.in_braces().is_none());
        });
        subtree_index
    }

    /// A hash of a tree that is blind to spans and to TeX's braces.
    pub fn hash_tree(tree: &Tree) -> u64 {
        hash_subtrees(tree, &mut |_, _| {})
    }

    /// How many more times a node of this side occurs here than in the other side.
    pub fn count_surplus(&self, node: &Tree, other: &SubtreeIndex) -> usize {
        let key = self.key_of(node);
        self.count_occurrences(key).saturating_sub(other.count_occurrences(key))
    }

    pub fn key_of(&self, node: &Tree) -> u64 {
        self.keys.get(&std::ptr::from_ref(node)).copied().unwrap_or_else(|| SubtreeIndex::hash_tree(node))
    }

    pub fn count_occurrences(&self, key: u64) -> usize {
        self.counts.get(&key).copied().unwrap_or(0)
    }
}

fn hash_subtrees(tree: &Tree, visit: &mut impl FnMut(&Tree, u64)) -> u64 {
    let mut hasher = FxHasher::default();
    std::mem::discriminant(&tree.kind).hash(&mut hasher);
    match &tree.kind {
        Kind::Number(text) | Kind::Letter(text) | Kind::Word(text) | Kind::Accent(text) | Kind::Property(text) => {
            text.hash(&mut hasher)
        }
        Kind::Signed(sign) => (*sign as u8).hash(&mut hasher),
        Kind::Operator(operator) => (*operator as u8).hash(&mut hasher),
        Kind::Separator(separator) => (*separator as u8).hash(&mut hasher),
        Kind::BigOperator(big) => (*big as u8).hash(&mut hasher),
        Kind::Relation(relation) => relation.hash(&mut hasher),
        Kind::Group(Bracket::Round | Bracket::Square, _) => {}
        Kind::Group(bracket, _) => (*bracket as u8).hash(&mut hasher),
        _ => {}
    }
    let mut last = 0;
    for part in &tree.parts {
        last = hash_subtrees(part, visit);
        last.hash(&mut hasher);
    }
    let key = if tree.in_braces().is_some() { last } else { hasher.finish() };
    visit(tree, key);
    key
}
