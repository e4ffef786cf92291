//! What a variable ranges over when its operator does not say.

use super::shape_inference::{base_of, get_owner};
use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, SymbolType};
use crate::elaborate::trees::usage_analysis::{IndexDomain, IndexUsage};
use crate::syntax::Tree;
use crate::syntax::queries;
use crate::term::{Op, Role, Shape, Term, TermList};

/// The `σ` of `σ²`.
pub fn root_of_square(term: Term<'_>) -> Option<Term<'_>> {
    (term.op() == Op::Pow && term.body().integer() == Some(2) && get_owner(term.domain()).is_some())
        .then(|| term.domain())
}

impl<'a> Elaborator<'a, '_> {
    /// A symbol that no formula can spell, to be bound at once.
    pub fn make_placeholder(&self, shape: Shape<'a>) -> Term<'a> {
        self.terms.symbol("x", Role::Set, shape, true)
    }

    pub fn make_subset(&self, variable: Term<'a>, set: Term<'a>, tests: &[Term<'a>]) -> Term<'a> {
        match set.view() {
            _ if tests.is_empty() => set,
            (Op::Such, &[f]) => {
                self.make_subset(variable, f.domain(), &[&[self.terms.apply_lambda(f, variable)], tests].concat())
            }
            _ => self.make(Op::Such, &[self.abstract_variable(variable, set, self.make(Op::And, tests))]),
        }
    }

    /// The facts that compare the variable itself with something else, each with the variable on the left.
    pub fn collect_bounds(&self, variable: Term<'a>) -> TermList<'a> {
        let mut found = TermList::new();
        if root_of_square(variable).is_some() {
            found.push(self.make(Op::Gt, &[variable, self.terms.int(0)]));
        }
        for fact in &self.facts {
            let (op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), &[left, right]) = fact.proposition.view() else { continue };
            let turned = [Op::Gt, Op::Ge, Op::Lt, Op::Le][op as usize - Op::Lt as usize];
            for (op, own, other) in [(op, left, right), (turned, right, left)] {
                let bound = self.make(op, &[own, other]);
                if own == variable && !other.contains(variable) && !found.contains(&bound) {
                    found.push(bound);
                }
            }
        }
        found
    }

    /// The values that the bounds on a variable leave it.
    pub fn build_bounded_domain(&self, variable: Term<'a>) -> Term<'a> {
        self.make_subset(variable, self.terms.make_space(variable.shape()), &self.collect_bounds(variable))
    }

    /// The same, as the two ends of an integral.
    pub fn build_bounded_interval(&self, variable: Term<'a>) -> Term<'a> {
        let (bounds, infinity) = (self.collect_bounds(variable), self.make(Op::Infinity, &[]));
        let end = |ops: [Op; 2]| bounds.iter().find(|bound| ops.contains(&bound.op())).map(|bound| bound.body());
        match (end([Op::Gt, Op::Ge]), end([Op::Lt, Op::Le])) {
            (None, None) => self.terms.make_space(variable.shape()),
            (low, high) => self.make(Op::Span, &[low.unwrap_or(self.terms.neg(infinity)), high.unwrap_or(infinity)]),
        }
    }

    /// The set that a given puts the variable in.
    pub fn stated_set(&self, variable: Term<'a>) -> Option<Term<'a>> {
        let mut memberships = self
            .facts
            .iter()
            .map(|fact| fact.proposition)
            .filter(|fact| fact.op() == Op::In && fact.domain() == variable);
        memberships
            .find(|fact| !fact.body().op().is_optimiser() && fact.body().op() != Op::Support)
            .map(|fact| fact.body())
    }

    /// What the givens ask of the variables of an optimiser, as opposed to what they define.
    pub fn collect_constraints(&self, variables: &[Term<'a>]) -> TermList<'a> {
        let is_constraint = |fact: &Term<'a>| {
            let mut inner = *fact;
            while inner.op() == Op::ForAll {
                inner = inner.body().body();
            }
            let is_about = match inner.op() {
                Op::Eq => get_owner(inner.domain()).is_none() && get_owner(inner.body()).is_none(),
                op => op.is_comparison() || matches!(op, Op::In | Op::PositiveDefinite | Op::PositiveSemidefinite),
            };
            let is_plain =
                ![Op::Label, Op::Derivative, Op::Expect, Op::ArgMax, Op::ArgMin].iter().any(|&op| fact.has(op));
            is_about
                && is_plain
                && variables.iter().any(|&variable| fact.contains(variable) && root_of_square(variable).is_none())
        };
        let squares = variables
            .iter()
            .filter(|&&variable| root_of_square(variable).is_some())
            .flat_map(|&square| self.collect_bounds(square));
        self.facts.iter().map(|fact| fact.proposition).filter(is_constraint).chain(squares).collect()
    }

    fn slots_of<'s>(&'s self, letter: &'s str) -> impl Iterator<Item = &'s IndexUsage<'s>> {
        let mut slots: Vec<_> = self.usages.slots.iter().filter(|(_, slot)| slot.letters.contains(&letter)).collect();
        slots.sort_by_key(|(location, _)| **location);
        slots.into_iter().map(|(_, slot)| slot)
    }

    pub fn elaborate_index_domain(&mut self, extent: IndexDomain<'_>) -> Elaborated<Term<'a>> {
        match extent {
            IndexDomain::Within(set) => self.elaborate_set(set),
            IndexDomain::Between(low, high) => {
                let low = low.map_or(Ok(self.terms.int(1)), |low| self.value(low))?;
                self.value(high).map(|high| self.make(Op::Range, &[low, high]))
            }
        }
    }

    /// What an index runs over elsewhere in the problem, itself or another letter in its place.
    pub fn known_extent(&mut self, index: Term<'a>, body: Term<'a>) -> Elaborated<Option<Term<'a>>> {
        let (usages, letter) = (self.usages, index.name());
        let is_open = |tree: &Tree| {
            queries::any(tree, &|node| {
                node.name().is_some_and(|name| {
                    usages.get_letter_usage(name).runs && !usages.get_letter_usage(name).size
                        || name == letter
                        || usages.is_index_letter(name)
                })
            })
        };
        let is_closed = |extent: &IndexDomain<'_>| match *extent {
            IndexDomain::Between(low, high) => !low.is_some_and(is_open) && !is_open(high),
            IndexDomain::Within(_) => true,
        };
        let mut slots: Vec<_> = usages.slots.iter().filter(|(_, slot)| slot.letters.contains(&letter)).collect();
        slots.sort_by_key(|(location, _)| **location);
        let own = usages.extents.iter().filter(|(name, _)| *name == letter).map(|(_, extent)| extent);
        let found = own.chain(slots.iter().flat_map(|(_, slot)| &slot.extents)).copied().find(is_closed);
        let as_entry = || {
            let size = |entry: Term<'a>| {
                [self.terms.rows(entry.domain()), self.terms.columns(entry.domain())]
                    .into_iter()
                    .zip(&entry.args()[1..])
                    .find(|(_, at)| **at == index)
            };
            body.find_all(Op::Entry).into_iter().find_map(size).map(|(size, _)| self.range_to(size))
        };
        match (self.stated_set(index).filter(|set| !set.has(Op::Infinity) && set.op() != Op::Integers), found) {
            (None, Some(extent)) => self.elaborate_index_domain(extent).map(Some),
            (stated, _) => Ok(stated.or_else(as_entry)),
        }
    }

    /// What a sum with no bounds runs over. Letters that stand in the same position share it.
    pub fn index_range(&mut self, index: Term<'a>, body: Term<'a>) -> Elaborated<Term<'a>> {
        if let Some(known) = self.known_extent(index, body)? {
            return Ok(known);
        }
        let is_sibling = |other: Term<'a>| {
            other == index || self.slots_of(index.name()).any(|slot| slot.letters.contains(&other.name()))
        };
        let sizes = || self.known.entry_sizes.iter();
        if let Some(&(_, size)) =
            sizes().find(|&&(other, _)| other == index).or_else(|| sizes().find(|&&(other, _)| is_sibling(other)))
        {
            return Ok(self.range_to(self.size(size)));
        }
        self.has_made_up_count = true;
        let first =
            self.slots_of(index.name()).flat_map(|slot| slot.letters.iter().copied()).min().unwrap_or(index.name());
        let count = Convention::SampleCount.get_names().iter().copied().find(|count| {
            first == "i" && self.usages.get_letter_usage(count).value && !self.usages.get_letter_usage(count).runs
        });
        Ok(self.range_to(count.map_or_else(|| self.terms.make_implicit_count(first), |count| self.terms.scalar(count))))
    }

    /// Makes `w` a vector if the problem has `w_j`, and never uses `w` itself as a number.
    pub fn link_entries(&mut self, whole: Term<'a>) -> Elaborated<()> {
        let name = whole.name();
        if whole.role() != Some(Role::Value)
            || self.is_literal()
            || base_of(name) != name
            || self.usages.get_letter_usage(name).value && !queries::is_bold(name)
        {
            return Ok(());
        }
        let has_entries = [name, queries::plain_letter(name)].iter().any(|base| {
            self.usages.get_index_usage((base, 1, 0)).is_some()
                && self.shape_of(base, Role::Subscripted, 1).is_none_or(|known| known.shape == Shape::Scalar)
        });
        if !has_entries || self.shape_of(name, Role::Value, 0).is_some() {
            return Ok(());
        }
        let shape = Shape::Matrix(self.fresh_size(), self.terms.int(1));
        self.set_shape(name, SymbolType { role: Role::Value, arity: 0, shape, is_guess: true });
        self.is_stale = true;
        Err(Interrupt::Restart)
    }
}
