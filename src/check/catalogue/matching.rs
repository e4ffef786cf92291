//! Matches the views of a statement against patterns.

use super::evaluation::Override;
use super::naming::Proximity;
use super::pattern::{self, Pattern, Renaming};
use super::view::{Statement, View};

/// A view that equals a pattern under a renaming, if its atoms are scalars.
#[derive(Clone, Copy)]
pub struct Match<'v> {
    pub pattern: &'static Pattern,
    pub proximity: Proximity,
    pub view: &'v View,
    pub renaming: Renaming,
}

pub type NamedPattern = (&'static Pattern, Proximity);

pub fn find_matches<'v>(view: &'v View, change: Override<'_>, patterns: &[NamedPattern]) -> Vec<Match<'v>> {
    let mut matches = Vec::new();
    let fingerprint = std::cell::LazyCell::new(|| pattern::compute_fingerprint(view, &view.expression, change));
    for &(pattern, proximity) in patterns.iter().filter(|(pattern, _)| pattern.is_comparable(view)) {
        let renamings = fingerprint.iter().flat_map(|&value| pattern.find_renamings(view, change, value));
        matches.extend(renamings.map(|renaming| Match { pattern, proximity, view, renaming }));
    }
    matches
}

impl Match<'_> {
    pub fn has_same_products(&self, change: Override<'_>) -> bool {
        self.pattern.has_same_products(self.view, change, &self.renaming)
    }

    pub fn is_distinctive(&self) -> bool {
        self.pattern.is_distinctive() && self.view.expression.count_operations() + 1 >= pattern::MIN_DISTINCTIVE_SIZE
    }

    /// Each atom's letter in the pattern, and in the text.
    pub fn pair_letters(&self) -> Vec<(&str, &str)> {
        let pairs = self.pattern.pair_atoms(self.view, &self.renaming).into_iter();
        pairs.map(|(own, other)| (&*self.pattern.view.atoms[own].stem, &*self.view.atoms[other].stem)).collect()
    }

    /// How much ties a small formula to the entry: a name in its sentence or left side, and the usual letters.
    pub fn count_evidence(&self) -> usize {
        let has_usual_letters = self.pair_letters().iter().all(|(own, other)| own == other)
            && !self.view.ids.iter().any(|&id| self.view.atoms[id].has_accent);
        self.proximity as usize + usize::from(has_usual_letters) + 2 * usize::from(self.is_distinctive())
    }

    /// Whether the statement is a derived entry, and not merely of its form. `β / α` is no renaming of `α / β`.
    pub fn confirms_statement(&self) -> bool {
        let letters = self.pair_letters();
        let is_permuted = |&(own, other): &(&str, &str)| own != other && letters.contains(&(other, own));
        self.pattern.variant.derivation.is_some()
            && !(self.view.is_abstracted || self.view.is_unscaled || letters.iter().any(is_permuted))
            && self.pattern.size > 1
            && self.pattern.has_similar_form(self.view, self.view.expression.count_occurrences())
            && self.count_evidence() > 0
            && self.pattern.keeps_roles(self.view, &self.renaming)
    }
}

pub fn collect_views(statement: Statement<'_>, patterns: &[NamedPattern]) -> Vec<View> {
    let modes =
        [false, true].into_iter().filter(|&mode| patterns.iter().any(|named| named.0.view.has_functions == mode));
    modes.flat_map(|has_functions| View::collect_all(statement, has_functions)).collect()
}
