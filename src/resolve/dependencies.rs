//! Records what a step asks of the symbol table, so that a later check can tell whether the answers have changed.

use super::{Fact, IndexKey, MAX_EXAMINED_FACTS, SymbolTable};
use crate::hir::predicates;
use crate::syntax::Tree;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

/// The hash of an [`IndexKey`]. It borrows nothing from its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Query(u64);

impl Query {
    pub(super) fn new(key: IndexKey<'_>) -> Query {
        Query(BuildHasherDefault::<DefaultHasher>::new().hash_one(key))
    }
}

/// Hashes a tree with its spans relative to its start, since spacing can decide how it is read.
pub fn hash_tree(tree: &Tree, hasher: &mut impl Hasher) {
    tree.walk(&mut |node| {
        let span = [node.span.start, node.span.end].map(|offset| offset.wrapping_sub(tree.span.start));
        (&node.kind, node.parts.len(), span).hash(hasher);
    });
}

fn compute_tree_hash(tree: &Tree) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash_tree(tree, &mut hasher);
    hasher.finish()
}

impl<'t> SymbolTable<'t> {
    pub(super) fn record_query(&self, key: IndexKey<'_>) -> Query {
        let query = Query::new(key);
        self.queries.borrow_mut().iter_mut().for_each(|queries| queries.push(query));
        query
    }

    /// The result of `work`, and the queries that it made.
    pub fn record_queries<R>(&self, work: impl FnOnce() -> R) -> (R, Vec<Query>) {
        self.queries.replace(Some(Vec::new()));
        let result = work();
        let mut queries = self.queries.take().unwrap_or_default();
        queries.sort_unstable();
        queries.dedup();
        (result, queries)
    }

    /// Hashes all that the answers to `queries` depend on, and returns the facts among that in a stable order.
    pub fn hash_answers(&self, queries: &[Query], passage_start: usize, hasher: &mut impl Hasher) -> Vec<Fact<'t>> {
        let mut numbers = Vec::new();
        for query in queries {
            numbers.extend(self.index.get(query).into_iter().flatten().rev().take(MAX_EXAMINED_FACTS));
            for &(caveat, scope_end) in self.caveats.get(query).into_iter().flatten().rev().take(MAX_EXAMINED_FACTS) {
                (caveat, self.position < scope_end).hash(hasher);
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        let mut facts = self.local_facts.clone();
        facts.len().hash(hasher);
        facts.iter().for_each(|fact| hash_tree(fact.tree, hasher));
        for entry in numbers.into_iter().map(|&number: &usize| &self.entries[number]) {
            // Of a fact whose scope has ended, only a type, a number or a recent value is ever read.
            let (fact, is_current) = (entry.fact, self.is_current(entry));
            let is_number = fact.get_equation().is_some_and(|(.., value)| predicates::is_literal(value));
            if is_current && (self.position < fact.scope_end || fact.is_type())
                || is_number
                || fact.formula >= passage_start
            {
                (is_current, entry.tree_hash.get_or_init(|| compute_tree_hash(fact.tree))).hash(hasher);
                facts.push(fact);
            }
        }
        for (index, fact) in facts.iter().enumerate() {
            let Fact { tree, origin, offset, formula, scope_end, is_conditional } = *fact;
            let is_in_scope = self.position < scope_end;
            // A cited fact is also among the entries.
            let same = facts.iter().take(self.local_facts.len()).position(|local| std::ptr::eq(local.tree, tree));
            let order = index.checked_sub(1).map(|previous| facts[previous].offset.cmp(&offset));
            (origin, is_conditional, is_in_scope, scope_end == usize::MAX, formula >= passage_start, same, order)
                .hash(hasher);
        }
        facts
    }
}
