//! The symbol table of a document: which declaration a name refers to, and which facts about it are in scope.
//! Knows no terms.

mod dependencies;
mod fact;
pub mod keys;

pub use fact::{Fact, Origin};

use crate::hir::caveats::{Caveat, CaveatKind};
use crate::hir::predicates;
use crate::syntax::{Kind, SubtreeIndex, Tree};
pub use dependencies::{Query, hash_tree};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};

/// The most facts under one key that a lookup returns. It keeps a lookup constant in time.
const MAX_FACTS_PER_KEY: usize = 6;
/// The most facts under one key that a lookup examines.
const MAX_EXAMINED_FACTS: usize = 32;
/// The most signs, shapes and distributions that one step is given.
const MAX_DECLARATIONS: usize = 20;

/// One declaration of a name. A name that is defined again is another symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct SymbolId(usize);

struct Entry<'t> {
    fact: Fact<'t>,
    /// What the declared names in it referred to when it was stated.
    bindings: SmallVec<(u64, SymbolId), 2>,
    tree_hash: OnceCell<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IndexKey<'t> {
    /// The left side of an equation.
    Name(u64),
    /// A letter of a sign, a shape or a distribution.
    Letter(&'t str),
    /// A letter of an equation that sets an expression to a number.
    Constrained(&'t str),
    /// The letter of a subscripted name that an equation sets to a number.
    Family(&'t str),
}

#[derive(Default)]
pub struct SymbolTable<'t> {
    /// The index of the formula that is being checked.
    position: usize,
    symbol_count: usize,
    /// The declarations of each name, oldest first, each with the end of its scope.
    declarations: FxHashMap<u64, Vec<(SymbolId, usize)>>,
    entries: Vec<Entry<'t>>,
    index: FxHashMap<Query, Vec<usize>>,
    /// The hypotheses of the current row. They come before all other facts.
    local_facts: Vec<Fact<'t>>,
    /// The caveats about each letter, oldest first, each with the end of its scope.
    caveats: FxHashMap<Query, Vec<(&'t Caveat, usize)>>,
    /// The queries since [`SymbolTable::record_queries`] was called, while it runs.
    queries: RefCell<Option<Vec<Query>>>,
}

impl<'t> SymbolTable<'t> {
    pub fn set_position(&mut self, position: usize) {
        self.position = position;
    }

    pub fn set_local_facts(&mut self, facts: Vec<Fact<'t>>) {
        self.local_facts = facts;
    }

    fn resolve_name(&self, name: u64) -> Option<SymbolId> {
        let declarations = self.declarations.get(&name)?.iter().rev().take(MAX_EXAMINED_FACTS);
        declarations.into_iter().find(|&&(_, scope_end)| self.position < scope_end).map(|&(symbol, _)| symbol)
    }

    /// Makes `name` a new symbol until `scope_end`. The facts about the earlier one do not apply to it.
    pub fn declare_symbol(&mut self, name: &Tree, scope_end: usize) {
        let declarations = self.declarations.entry(keys::get_name_key(name)).or_default();
        while declarations.pop_if(|(_, end)| *end <= self.position).is_some() {}
        declarations.push((SymbolId(self.symbol_count), scope_end));
        self.symbol_count += 1;
    }

    pub fn add_fact(&mut self, fact: Fact<'t>) {
        let index_keys: Vec<IndexKey<'t>> = match fact.get_equation() {
            Some((left, _, right)) => {
                let is_constraint = predicates::is_literal(right) && !predicates::is_name(left);
                let letters = predicates::collect_letters(left).into_iter().filter(|_| is_constraint);
                let family = (left.kind == Kind::Sub && predicates::is_literal(right))
                    .then(|| IndexKey::Family(predicates::get_stem(left)));
                letters
                    .map(IndexKey::Constrained)
                    .chain(family)
                    .chain([IndexKey::Name(keys::get_name_key(left))])
                    .collect()
            }
            None => predicates::collect_letters(fact.tree).into_iter().map(IndexKey::Letter).collect(),
        };
        // "The matrix `A`", said again and again, must not displace the other facts about `A`.
        let is_repeated = |&key: &IndexKey<'t>| {
            self.look_up(key).any(|known| known.tree == fact.tree && known.scope_end >= fact.scope_end)
        };
        if matches!(fact.tree.kind, Kind::Property(_))
            && fact.origin != Origin::Directive
            && index_keys.iter().all(is_repeated)
        {
            return;
        }
        // A name keeps its shape when it gets a new value, and a directive is about every use of its names.
        let mut names = if fact.is_type() || fact.origin == Origin::Directive {
            Vec::new()
        } else {
            keys::collect_dependencies(fact.tree)
        };
        names.sort_unstable();
        names.dedup();
        let bindings = names.into_iter().filter_map(|name| Some((name, self.resolve_name(name)?))).collect();
        index_keys.into_iter().for_each(|key| self.index.entry(Query::new(key)).or_default().push(self.entries.len()));
        self.entries.push(Entry { fact, bindings, tree_hash: OnceCell::new() });
    }

    pub fn add_caveat(&mut self, caveat: &'t Caveat, scope_end: usize) {
        self.caveats.entry(Query::new(IndexKey::Letter(&caveat.subject))).or_default().push((caveat, scope_end));
    }

    /// The caveats in scope about `letter`, newest first.
    pub fn iter_caveats(&self, letter: &str) -> impl Iterator<Item = &'t Caveat> {
        let recent = self
            .caveats
            .get(&self.record_query(IndexKey::Letter(letter)))
            .into_iter()
            .flatten()
            .rev()
            .take(MAX_EXAMINED_FACTS);
        recent.filter(|&&(_, scope_end)| self.position < scope_end).map(|&(caveat, _)| caveat)
    }

    /// Whether the text last described `name` as something else than its built-in meaning.
    pub fn is_redefined(&self, name: &str) -> bool {
        let mut kinds = self.iter_caveats(name).map(|caveat| caveat.kind);
        kinds.find(|kind| matches!(kind, CaveatKind::Redefined | CaveatKind::Restored)) == Some(CaveatKind::Redefined)
    }

    /// Ends the scope of the signs, properties and distributions of `letter` that were stated before the formula
    /// `start`.
    pub fn forget_properties(&mut self, letter: &str, start: usize) {
        let numbers: Vec<usize> = self.iter_entries(IndexKey::Letter(letter)).map(|(number, _)| number).collect();
        for number in numbers {
            let fact = &mut self.entries[number].fact;
            let is_subject = |side: &Tree| side.name() == Some(letter);
            if fact.formula < start && !fact.is_type() && fact.tree.unqualified().parts.iter().any(is_subject) {
                fact.scope_end = fact.scope_end.min(self.position);
            }
        }
    }

    /// Ends the scope of the fact that has this `tree`, which must be a recent one.
    pub fn retract_facts(&mut self, tree: &Tree) {
        let recent = self.entries.iter_mut().rev().take(MAX_EXAMINED_FACTS);
        recent.filter(|entry| std::ptr::eq(entry.fact.tree, tree)).for_each(|entry| entry.fact.scope_end = 0);
    }

    fn iter_entries(&self, key: IndexKey<'_>) -> impl Iterator<Item = (usize, &Entry<'t>)> {
        let recent = self.index.get(&self.record_query(key)).into_iter().flatten().rev().take(MAX_EXAMINED_FACTS);
        let numbers: SmallVec<usize, MAX_EXAMINED_FACTS> = recent.copied().collect();
        numbers.into_iter().map(|number| (number, &self.entries[number]))
    }

    fn is_current(&self, entry: &Entry<'t>) -> bool {
        entry.bindings.iter().all(|&(name, symbol)| self.resolve_name(name) == Some(symbol))
    }

    /// The facts in scope under `key`, newest first.
    fn look_up(&self, key: IndexKey<'_>) -> impl Iterator<Item = Fact<'t>> {
        let entries = self.iter_entries(key).map(|(_, entry)| entry);
        let in_scope = entries.filter(|entry| self.position < entry.fact.scope_end && self.is_current(entry));
        in_scope.map(|entry| entry.fact).take(MAX_FACTS_PER_KEY)
    }

    /// The equations in scope whose left side has the key `name`, newest first.
    pub fn find_equations(&self, name: u64) -> Vec<Fact<'t>> {
        let is_about =
            |fact: &&Fact<'t>| fact.get_equation().is_some_and(|(left, ..)| keys::get_name_key(left) == name);
        let mut facts: Vec<Fact<'t>> = self.local_facts.iter().filter(is_about).copied().collect();
        // A cited equation does not hide the later values of its name.
        if facts.iter().all(|fact| fact.scope_end == usize::MAX) {
            let cited = facts.clone();
            facts.extend(
                self.look_up(IndexKey::Name(name))
                    .filter(|fact| cited.iter().all(|own| !std::ptr::eq(own.tree, fact.tree))),
            );
        }
        // A hypothesis or an instance overrides what else is known, and so does a refuted step.
        let overriding = facts
            .iter()
            .position(|fact| matches!(fact.origin, Origin::Hypothesis | Origin::Instance | Origin::Refuted));
        facts.truncate(overriding.map_or(facts.len(), |position| position + 1));
        facts
    }

    /// The newest equation in scope that sets an expression in `letter` to a number.
    pub fn find_constraint(&self, letter: &str) -> Option<Fact<'t>> {
        self.look_up(IndexKey::Constrained(letter)).next()
    }

    /// The last particular value of `name` since the formula `start`, in scope or not.
    pub fn find_instance(&self, name: u64, start: usize) -> Option<Fact<'t>> {
        let (_, entry) = self.iter_entries(IndexKey::Name(name)).next()?;
        let is_instance =
            entry.fact.origin == Origin::Instance && entry.fact.formula >= start && self.is_current(entry);
        is_instance.then_some(entry.fact)
    }

    /// What exactly this `side` was said to equal, newest first.
    pub fn find_values(&self, side: &Tree) -> Vec<Fact<'t>> {
        let (key, mut facts) = (SubtreeIndex::hash_tree(side), self.find_equations(keys::get_name_key(side)));
        facts.retain(|fact| fact.get_equation().is_some_and(|(left, ..)| SubtreeIndex::hash_tree(left) == key));
        facts
    }

    /// The signs, shapes, distributions and directives about the letters of `trees`, oldest first.
    pub fn find_declarations(&self, trees: &[&Tree]) -> Vec<Fact<'t>> {
        let mut letters: Vec<&str> = trees.iter().flat_map(|tree| predicates::collect_letters(tree)).collect();
        let mut found = self.find_numbered(&letters, true);
        // A directive may define a symbol by others that have declarations of their own.
        letters.extend(
            found
                .iter()
                .filter(|(_, fact)| fact.origin == Origin::Directive)
                .flat_map(|(_, fact)| predicates::collect_letters(fact.tree)),
        );
        found.extend(self.find_numbered(&letters, true));
        found.sort_unstable_by_key(|&(number, _)| std::cmp::Reverse(number));
        let local = self.local_facts.iter().filter(|fact| fact.get_equation().is_none()).copied();
        let mut topics = FxHashSet::default();
        let visible =
            local.chain(found.into_iter().map(|(_, fact)| fact)).filter(|fact| topics.insert(fact.get_topic()));
        let mut facts: Vec<_> = visible.take(MAX_DECLARATIONS).collect();
        facts.reverse();
        facts
    }

    /// The last shape that an earlier scope gave each of the `letters`.
    pub fn find_expired_types(&self, letters: &[&str]) -> Vec<Fact<'t>> {
        let mut subjects = FxHashSet::default();
        let expired = self.find_numbered(letters, false).into_iter().map(|(_, fact)| fact);
        expired
            .filter(|fact| fact.is_type() && subjects.insert(fact.tree.parts.first().map(SubtreeIndex::hash_tree)))
            .collect()
    }

    fn find_numbered(&self, letters: &[&str], is_in_scope: bool) -> Vec<(usize, Fact<'t>)> {
        let find_for_letter = |letter| {
            let entries = self.iter_entries(IndexKey::Letter(letter));
            let matching = entries
                .filter(|(_, entry)| (self.position < entry.fact.scope_end) == is_in_scope && self.is_current(entry));
            matching.take(MAX_FACTS_PER_KEY).map(|(number, entry)| (number, entry.fact))
        };
        letters.iter().copied().flat_map(find_for_letter).collect()
    }

    /// Whether an earlier equation gives the value of a member, such as `b_2`, of a family `b_j` in `tree`.
    pub fn has_member_value(&self, tree: &Tree) -> bool {
        predicates::any(tree, &|node| {
            node.kind == Kind::Sub && self.iter_entries(IndexKey::Family(predicates::get_stem(node))).next().is_some()
        })
    }

    /// Whether an equation in scope is about something in `tree` that is not in `except`.
    pub fn has_equation_about(&self, tree: &Tree, except: Option<&Tree>) -> bool {
        let except = except.map(keys::collect_keys).unwrap_or_default();
        keys::collect_keys(tree)
            .into_iter()
            .any(|name| !except.contains(&name) && !self.find_equations(name).is_empty())
    }
}
