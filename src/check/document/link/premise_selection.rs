//! Selects the equations for a goal. Irrelevant ones make points hard to find, and may make a step hold by accident.

use crate::conventions::Convention;
use crate::hir::{caveats, predicates};
use crate::resolve::keys::{collect_dependencies, collect_keys, get_function_key, get_name_key};
use crate::resolve::{Fact, Origin, SymbolTable};
use crate::syntax::{BigOperator, Kind, Tree, queries};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The most equations that one goal is given.
const MAX_EQUATIONS: usize = 8;

/// Which equations are added to the required ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PremiseSelection {
    None,
    /// One about each name that only one side has.
    Differing,
    /// The fewest that give both sides the same symbols.
    Minimal,
    /// One about each name in the goal, and about each name that those bring in.
    Transitive,
}

pub struct PremiseSelector<'s, 't> {
    pub symbols: &'s SymbolTable<'t>,
    pub sides: [&'t Tree; 2],
    /// A name that no equation may be about.
    pub excluded_name: Option<u64>,
    /// The first formula whose particular values may be used after their scope, which only arithmetic may do.
    pub instances_from: Option<usize>,
}

/// How often a side has each key.
type KeyCounts = FxHashMap<u64, isize>;

impl<'t> PremiseSelector<'_, 't> {
    /// The usable equations about `name`, newest first, each with the keys that its value brings in.
    fn find_candidates(&self, name: u64) -> Vec<(Fact<'t>, Vec<u64>)> {
        if self.excluded_name == Some(name) {
            return Vec::new();
        }
        let mut facts = self.symbols.find_equations(name);
        if let (true, Some(start)) = (facts.is_empty(), self.instances_from) {
            facts.extend(self.symbols.find_instance(name, start));
        }
        // Of the definitions of `H(p)` and `H(q, p)`, the goal can use only those that it calls in the same way.
        let is_called = |fact: &Fact<'t>| {
            let Some((head, group)) = fact.get_equation().and_then(|(left, ..)| predicates::split_call(left)) else {
                return true;
            };
            let has_arity = |[own, arguments]: &[Tree; 2]| own == head && arguments.parts.len() == group.parts.len();
            self.sides
                .iter()
                .any(|side| queries::any(side, &|node| queries::list_factors(node).array_windows().any(has_arity)))
        };
        if facts.iter().any(is_called) {
            facts.retain(is_called);
        }
        let usable = facts.into_iter().filter(|fact| fact.origin != Origin::Refuted).filter_map(|fact| {
            let (_, _, value) = fact.get_equation()?;
            let keys = collect_keys(value);
            let is_circular = keys.contains(&name) && collect_dependencies(value).contains(&name);
            (!is_circular).then_some((fact, keys))
        });
        usable.collect()
    }

    /// The definitions through which a name depends on a variable that the goal binds or averages over.
    /// Without them the name would be treated as a constant.
    pub fn select_required(&self) -> Vec<Fact<'t>> {
        let (mut variation, mut visited, mut required) = (Variation::default(), FxHashMap::default(), Vec::new());
        self.sides.into_iter().for_each(|side| variation.visit_tree(side));
        variation
            .names
            .iter()
            .for_each(|&name| _ = self.visit_dependence(name, &variation, &mut visited, &mut required));
        // In `∇L` the name stands for the call `L(w)` that defines it.
        for function in variation.differentiated.iter().filter(|name| self.symbols.find_values(name).is_empty()) {
            let is_definition = |(fact, _): &(Fact<'t>, Vec<u64>)| fact.origin == Origin::Definition;
            let Some((fact, keys)) = self.find_candidates(get_function_key(function)).into_iter().find(is_definition)
            else {
                continue;
            };
            keys.into_iter().for_each(|key| _ = self.visit_dependence(key, &variation, &mut visited, &mut required));
            required.extend(required.iter().all(|known| !std::ptr::eq(known.tree, fact.tree)).then_some(fact));
        }
        // Without its definition, a name such as `σ(z)` would have its built-in meaning.
        let is_replacement = |fact: &Fact<'t>| {
            fact.origin == Origin::Definition
                && fact.get_equation().is_some_and(|(left, _, value)| caveats::redefines_built_in(left, value))
        };
        for key in self.sides.into_iter().flat_map(collect_keys) {
            let definition = self
                .symbols
                .find_equations(key)
                .into_iter()
                .find(is_replacement)
                .filter(|_| self.excluded_name != Some(key));
            required
                .extend(definition.filter(|fact| required.iter().all(|known| !std::ptr::eq(known.tree, fact.tree))));
        }
        // `w h = 4` makes `h` a function of `w`.
        let constrains_goal = |fact: &Fact<'t>| {
            let letters = predicates::collect_letters(fact.tree);
            letters.len() > 1
                && !queries::any(fact.tree, &|node| {
                    queries::is_derivative(node) || matches!(node.kind, Kind::BigOperator(_))
                })
                && letters.iter().all(|letter| queries::mentions_name(self.sides[0], letter))
        };
        required.extend(
            variation.total.iter().filter_map(|letter| self.symbols.find_constraint(letter)).find(constrains_goal),
        );
        required
    }

    /// Whether `name` depends on a variable of `variation`. If so, its definition is appended to `required`.
    fn visit_dependence(
        &self,
        name: u64,
        variation: &Variation<'t>,
        visited: &mut FxHashMap<u64, bool>,
        required: &mut Vec<Fact<'t>>,
    ) -> bool {
        if let Some(&depends) = visited.get(&name) {
            return depends;
        }
        let is_definition = |(fact, _): &(Fact<'t>, Vec<u64>)| fact.origin == Origin::Definition;
        let Some((fact, keys)) = self.find_candidates(name).into_iter().find(is_definition) else { return false };
        let Some((left, _, value)) = fact.get_equation().filter(|_| visited.len() < 4 * MAX_EQUATIONS) else {
            return false;
        };
        visited.insert(name, false);
        let own_letters = predicates::collect_letters(left);
        // The variable itself is rebound, and an operator shows what it depends on.
        let is_symbol = predicates::is_symbol(left)
            || predicates::split_call(left).is_some_and(|(head, _)| !predicates::is_operator(head));
        if !is_symbol || variation.bound.contains(predicates::get_stem(left)) {
            return false;
        }
        let mut variables = variation.bound.iter().chain(&variation.averaged);
        let is_direct = variables.any(|variable| !own_letters.contains(variable) && queries::is_free(value, variable));
        let dependency_count =
            keys.into_iter().filter(|&key| self.visit_dependence(key, variation, visited, required)).count();
        let depends = is_direct || dependency_count > 0;
        required.extend((depends && required.len() < MAX_EQUATIONS).then_some(fact));
        visited.insert(name, depends);
        depends
    }

    /// `required`, followed by the further equations of this `selection` in the order of the document.
    pub fn select_premises(&self, required: &[Fact<'t>], selection: PremiseSelection) -> Vec<Fact<'t>> {
        let mut selected = match selection {
            PremiseSelection::None => return required.to_vec(),
            PremiseSelection::Minimal => self.select_minimal(),
            _ => self.select_by_name(selection == PremiseSelection::Transitive),
        };
        let get_key = |fact: &Fact<'t>| fact.get_equation().map(|(left, ..)| get_name_key(left));
        selected.retain(|fact| required.iter().all(|other| get_key(other) != get_key(fact)));
        selected.sort_by_key(|fact| std::cmp::Reverse(fact.offset));
        let mut all = [required, &selected].concat();
        remove_cycles(&mut all, required.len());
        all[required.len()..].reverse();
        all
    }

    fn select_by_name(&self, is_transitive: bool) -> Vec<Fact<'t>> {
        let [left, right] = self.sides.map(collect_keys);
        let count_differences = add_keys(add_keys(KeyCounts::default(), self.sides[0], 1), self.sides[1], -1);
        let mut pending: Vec<u64> = left.into_iter().chain(right).collect();
        pending.retain(|name| is_transitive || count_differences[name] != 0);
        let (mut selected, mut visited, mut next) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&name) = pending.get(next).filter(|_| selected.len() < MAX_EQUATIONS) {
            next += 1;
            if !visited.insert(name) {
                continue;
            }
            // Of several values of one symbol, the goal most likely uses the one that it shares the largest part of.
            let get_shared_part = |keys: &[u64]| {
                num_rational::Ratio::new(
                    keys.iter().filter(|key| count_differences.contains_key(key)).count(),
                    keys.len().max(1),
                )
            };
            if let Some((fact, keys)) =
                self.find_candidates(name).into_iter().rev().max_by_key(|(_, keys)| get_shared_part(keys))
            {
                selected.push(fact);
                pending.extend(keys.into_iter().filter(|_| is_transitive));
            }
        }
        selected
    }

    /// Repeatedly takes the equation that leaves the fewest symbols on one side only. The first wins a tie.
    fn select_minimal(&self) -> Vec<Fact<'t>> {
        let mut visited = FxHashSet::default();
        let keys = self.sides.into_iter().flat_map(collect_keys).filter(|&key| visited.insert(key));
        let mut candidates: Vec<Fact<'t>> =
            keys.flat_map(|key| self.find_candidates(key)).map(|(fact, _)| fact).take(4 * MAX_EQUATIONS).collect();
        let mut names = BTreeSet::new();
        self.sides
            .into_iter()
            .chain(candidates.iter().map(|fact| fact.tree))
            .for_each(|tree| collect_symbol_keys(tree, &mut names));
        let has = |side: &KeyCounts, name: &u64| side.get(name).is_some_and(|&count| count > 0);
        let count_unmatched =
            |[left, right]: &[KeyCounts; 2]| names.iter().filter(|name| has(left, name) != has(right, name)).count();
        let mut counts = self.sides.map(|side| add_keys(KeyCounts::default(), side, 1));
        let mut selected = Vec::new();
        while selected.len() < MAX_EQUATIONS {
            let substitute = |(index, fact): (usize, &Fact<'t>)| {
                let (name, _, value) = fact.get_equation()?;
                let key = get_name_key(name);
                let side = (0..2).find(|&side| has(&counts[side], &key) && !has(&counts[1 - side], &key))?;
                let (mut after, use_count) = (counts.clone(), counts[side][&key]);
                after[side] = add_keys(add_keys(std::mem::take(&mut after[side]), name, -use_count), value, use_count);
                Some((count_unmatched(&after), index, after))
            };
            let best = candidates.iter().enumerate().filter_map(substitute).min_by_key(|(unmatched, ..)| *unmatched);
            let Some((_, index, after)) = best.filter(|(unmatched, ..)| *unmatched < count_unmatched(&counts)) else {
                break;
            };
            selected.push(candidates.remove(index));
            counts = after;
        }
        selected
    }
}

/// What the operators of a goal vary.
#[derive(Default)]
struct Variation<'t> {
    /// The variables of derivatives, optimisers, integrals and limits.
    bound: BTreeSet<&'t str>,
    /// The variables of total derivatives.
    total: BTreeSet<&'t str>,
    /// The names that a derivative acts on, without arguments.
    differentiated: Vec<&'t Tree>,
    /// The letters inside moments.
    averaged: BTreeSet<&'t str>,
    /// The keys of the names in the scope of those operators.
    names: Vec<u64>,
}

impl<'t> Variation<'t> {
    fn visit_tree(&mut self, tree: &'t Tree) {
        let mut variables = match tree.kind {
            Kind::BigOperator(big) if !matches!(big, BigOperator::Sum | BigOperator::Product) => {
                queries::list_variables(tree)
            }
            _ => queries::Trees::new(),
        };
        let factors = queries::list_factors(tree);
        for (index, factor) in factors.iter().enumerate() {
            let (head, operand) = (predicates::get_stem(factor), factors.get(index + 1));
            if queries::is_derivative(factor) {
                let numerator =
                    factor.parts.first().filter(|_| factor.kind == Kind::Fraction).map(queries::list_factors);
                let operands = numerator.and_then(|above| above.get(1..)).filter(|rest| !rest.is_empty());
                if let [name] = operands.unwrap_or(&factors[index + 1..])
                    && predicates::is_symbol(name)
                    && self.differentiated.len() < MAX_EQUATIONS
                {
                    self.differentiated.push(name);
                }
            }
            if let Some(written) = queries::derivative_variables(factor) {
                variables.extend(written.iter().filter_map(|variable| variable.first()));
                let is_total = !queries::mentions_name(&factor.parts[1], "\\partial");
                self.total.extend(written.iter().filter_map(|variable| variable.first()?.name()).filter(|_| is_total));
            } else if head == "\\nabla" && factor.kind == Kind::Sub {
                variables.push(&factor.parts[1]);
            } else if let Some(operand) =
                operand.filter(|_| Convention::Moment.contains(head) && predicates::is_operator(factor))
            {
                let may_be_random =
                    |letter: &&str| !Convention::NonRandom.contains(letter) && !Convention::Counter.contains(letter);
                self.averaged.extend(predicates::collect_letters(operand).into_iter().filter(may_be_random));
                self.names.extend(collect_keys(operand));
            }
        }
        if !variables.is_empty() {
            self.bound.extend(variables.into_iter().map(predicates::get_stem));
            self.names.extend(collect_keys(tree));
        }
        tree.parts.iter().for_each(|part| self.visit_tree(part));
    }
}

fn add_keys(mut counts: KeyCounts, tree: &Tree, multiplicity: isize) -> KeyCounts {
    collect_keys(tree).into_iter().for_each(|key| *counts.entry(key).or_default() += multiplicity);
    counts
}

/// The keys of the symbols in a tree, each with its subscript.
fn collect_symbol_keys(tree: &Tree, keys: &mut BTreeSet<u64>) {
    match tree.kind {
        Kind::Letter(_) | Kind::Word(_) => _ = keys.insert(get_name_key(tree)),
        Kind::Sub if predicates::is_symbol(tree) => _ = keys.insert(get_name_key(tree)),
        _ => tree.parts.iter().for_each(|part| collect_symbol_keys(part, keys)),
    }
}

/// Of `a = f(b)` and `b = g(a)` only the first is kept, since together they may hold at a few special points only.
/// The first `fixed_count` equations stay.
fn remove_cycles(equations: &mut Vec<Fact<'_>>, fixed_count: usize) {
    let mut kept: Vec<(u64, Vec<u64>)> = Vec::new();
    equations.retain(|fact| {
        let Some((left, _, value)) = fact.get_equation() else { return false };
        let (name, mut reached) = (get_name_key(left), collect_dependencies(value));
        for _ in 0..kept.len() {
            let next = kept.iter().filter(|(name, _)| reached.contains(name)).flat_map(|(_, keys)| keys);
            let new: Vec<u64> = next.copied().filter(|key| !reached.contains(key)).collect();
            if new.is_empty() {
                break;
            }
            reached.extend(new);
        }
        let is_kept = kept.len() < fixed_count || !reached.contains(&name);
        kept.extend(is_kept.then_some((name, reached)));
        is_kept
    });
}
