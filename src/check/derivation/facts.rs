//! The givens of a file, indexed so that a step finds the relevant ones without reading the rest.

use crate::hir::predicates;
use crate::syntax::{Kind, Relation, SubtreeIndex, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// Up to this many, a step is given every fact, so that a contradiction anywhere is noticed.
const MAX_UNFILTERED_FACTS: usize = 24;
/// The most facts that one step is given.
pub const MAX_FACTS: usize = 100;

/// A letter or word, with its subscript if that is a number or a word: `a_1` says nothing of `a_2`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name<'t>(pub &'t str, Script);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Script {
    None,
    Fixed(u64),
    /// In the index, for the facts about any fixed script.
    Any,
}

pub struct Fact<'t> {
    pub tree: &'t Tree,
    /// `None` for a given of the call or of the project.
    pub offset: Option<usize>,
    names: Vec<Name<'t>>,
}

#[derive(Default)]
pub struct Facts<'t> {
    all: Vec<Fact<'t>>,
    index: FxHashMap<Name<'t>, Vec<usize>>,
    /// The keys of the index, in the order in which facts were indexed under them.
    key_log: Vec<Name<'t>>,
    /// For each name that a fact introduces, that fact, as long as no other fact constrains the name.
    free: FxHashMap<Name<'t>, usize>,
    definitions: FxHashMap<Name<'t>, usize>,
    /// The first fact to mention each name.
    mentions: FxHashMap<Name<'t>, usize>,
}

pub struct Selection {
    /// In the order of the file.
    pub facts: Vec<usize>,
    /// Whether these are all that are relevant to the step.
    pub is_complete: bool,
}

/// In order, each once.
pub fn collect_names<'t>(trees: &[&'t Tree]) -> Vec<Name<'t>> {
    fn collect<'t>(tree: &'t Tree, found: &mut Vec<Name<'t>>) {
        match get_name(tree) {
            Some(name) => found.push(name),
            None => tree.parts.iter().for_each(|part| collect(part, found)),
        }
    }
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    trees.iter().for_each(|tree| collect(tree, &mut found));
    found.retain(|name| seen.insert(*name));
    found
}

fn get_name(tree: &Tree) -> Option<Name<'_>> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sub, [base, script]) if predicates::collect_letters(script).is_empty() => {
            Some(Name(base.name()?, Script::Fixed(SubtreeIndex::hash_tree(script))))
        }
        _ => tree.name().map(|text| Name(text, Script::None)),
    }
}

/// What `x = ..`, `f(x) = ..`, `x in ..` or `x ~ ..` is about, its relation, and its two sides.
fn get_subject(tree: &Tree) -> Option<(Name<'_>, Relation, &Tree, &Tree)> {
    let link = tree.links().next().filter(|_| tree.parts.len() == 3)?;
    let head = predicates::split_call(link.left).map_or(link.left, |(head, _)| head);
    Some((
        get_name(head).filter(|_| !predicates::is_operator(head) || head == link.left)?,
        link.relation,
        link.left,
        link.right,
    ))
}

impl<'t> Facts<'t> {
    pub fn get(&self, id: usize) -> &Fact<'t> {
        &self.all[id]
    }

    pub fn get_trees(&self, ids: &[usize]) -> Vec<&'t Tree> {
        ids.iter().map(|&id| self.all[id].tree).collect()
    }

    pub fn mentions_name(&self, name: Name<'t>) -> bool {
        self.mentions.contains_key(&name)
    }

    pub fn defines_word(&self, word: &str) -> bool {
        let definitions: &FxHashMap<Name<'_>, usize> = &self.definitions;
        definitions.contains_key(&Name(word, Script::None))
    }

    /// Why an equation after `let` defines nothing. Any other fact is taken as a given.
    pub fn explain_non_definition(&self, tree: &'t Tree) -> Option<&'static str> {
        let (name, _, left, right) =
            get_subject(tree).filter(|(_, relation, ..)| matches!(relation, Relation::Equal | Relation::Defined))?;
        let earlier = self.definitions.get(&name).and_then(|&id| get_subject(self.all[id].tree));
        if earlier.is_some_and(|(_, _, earlier, _)| earlier == left) {
            return Some("this name is already defined: choose another, or indent each `let` under its derivation");
        }
        // A function may be defined by its own earlier values.
        let (mut pending, mut seen) = (collect_names(&[right]), FxHashSet::default());
        while let Some(next) = pending.pop().filter(|_| predicates::split_call(left).is_none()) {
            if next == name {
                return Some("this definition is circular: it rests on the name that it defines");
            }
            if self.mentions_name(name) && seen.len() < 100 * MAX_FACTS && seen.insert(next) {
                pending.extend(self.definitions.get(&next).into_iter().flat_map(|&id| &self.all[id].names[1..]));
            }
        }
        None
    }

    pub fn add(&mut self, tree: &'t Tree, offset: Option<usize>) {
        let id = self.all.len();
        let introduced = get_subject(tree).filter(|&(name, relation, _, right)| {
            matches!(relation, Relation::Equal | Relation::Defined | Relation::In | Relation::Follows)
                && !collect_names(&[right]).contains(&name)
        });
        self.all.push(Fact { tree, offset, names: collect_names(&[tree]) });
        if let Some((name, Relation::Equal | Relation::Defined, ..)) = introduced {
            self.definitions.entry(name).or_insert(id);
        }
        match introduced
            .filter(|(name, ..)| !self.mentions_name(*name) && !self.index.contains_key(&Name(name.0, Script::None)))
        {
            // It says nothing of the names on its right, so their steps can do without it.
            Some((name, ..)) => {
                self.index_fact(name, id);
                self.free.insert(name, id);
            }
            None => self.add_constraint(id),
        }
        for &name in &self.all[id].names {
            self.mentions.entry(name).or_insert(id);
        }
    }

    /// Indexes a fact under all its names, and likewise the facts that introduced those.
    fn add_constraint(&mut self, id: usize) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let has_letter = !predicates::collect_letters(self.all[id].tree).is_empty();
            for name in self.all[id].names.clone() {
                let introduction = self.free.remove(&name);
                pending.extend(introduction);
                if !has_letter || !is_notation(name) || self.index.contains_key(&name) {
                    self.index_fact(name, id);
                }
            }
        }
    }

    fn index_fact(&mut self, name: Name<'t>, id: usize) {
        for key in std::iter::once(name).chain((name.1 != Script::None).then_some(Name(name.0, Script::Any))) {
            self.index.entry(key).or_default().push(id);
            self.key_log.push(key);
        }
    }

    /// The current numbers of facts and of index keys, for [`Self::restore_facts`].
    pub fn get_checkpoint(&self) -> (usize, usize) {
        (self.all.len(), self.key_log.len())
    }

    /// Removes the facts that were added after a checkpoint.
    pub fn restore_facts(&mut self, (length, key_count): (usize, usize)) {
        for key in self.key_log.split_off(key_count).into_iter().rev() {
            let ids = self.index.entry(key).or_default();
            let id = ids.pop();
            if ids.is_empty() {
                self.index.remove(&key);
            }
            let introduction = id.and_then(|id| Some((get_subject(self.all[id].tree)?.0, id)));
            self.free.extend(introduction.filter(|&(_, id)| id < length));
        }
        for name in self.all.split_off(length).into_iter().flat_map(|fact| fact.names) {
            for table in [&mut self.free, &mut self.definitions, &mut self.mentions] {
                if table.get(&name).is_some_and(|&id| id >= length) {
                    table.remove(&name);
                }
            }
        }
    }

    /// The facts that are relevant to `trees`, the nearest first if there are too many.
    pub fn select_facts(&self, trees: &[&'t Tree]) -> Selection {
        if self.all.len() <= MAX_UNFILTERED_FACTS {
            return Selection { facts: (0..self.all.len()).collect(), is_complete: true };
        }
        let mut pending = collect_names(trees);
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        let (mut facts, mut next) = (Vec::new(), 0);
        while let Some(&name) = pending.get(next).filter(|_| facts.len() <= MAX_FACTS) {
            next += 1;
            let related = Name(name.0, if name.1 == Script::None { Script::Any } else { Script::None });
            let ids = [name, related].into_iter().flat_map(|key| self.index.get(&key).into_iter().flatten().rev());
            for &id in ids.take(2 * MAX_FACTS + 2) {
                if !facts.contains(&id) {
                    facts.push(id);
                    pending.extend(self.all[id].names.iter().filter(|&&name| seen.insert(name)));
                }
            }
        }
        let is_complete = facts.len() <= MAX_FACTS;
        facts.truncate(MAX_FACTS);
        facts.sort_unstable();
        Selection { facts, is_complete }
    }
}

/// A name such as `log` or `ℝ`, which links no fact to another.
fn is_notation(Name(text, _): Name<'_>) -> bool {
    text == "\\pi" || text.starts_with("\\mathbb") || text.len() > 1 && text.starts_with(char::is_alphabetic)
}
