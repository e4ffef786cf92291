//! The defaults that an interpretation rests on, and the alternatives that a verdict must survive.

use super::elaborator::{Elaborated, Elaborator, Interrupt};
use super::expressions::shape_inference::base_of;
use super::{AmbiguityKind, Mode};
use crate::conventions::Convention;
use crate::syntax::queries::{is_bold, is_capital, plain_letter};
use crate::term::{Op, Problem, Role, Term, TermList};
use rustc_hash::FxHashSet;

/// A property that no given states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption<'a> {
    /// The symbol has the shape of this term.
    Shape(Term<'a>),
    Random(Term<'a>),
    /// The symbol is not random, although it occurs only inside moments.
    Deterministic(Term<'a>),
    /// The left side of a model equation does not vary with the variable.
    Observed {
        data: Term<'a>,
        variable: Term<'a>,
    },
}

impl<'a> Elaborator<'a, '_> {
    pub fn record_assumption(&mut self, assumption: Assumption<'a>) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// `guessed` has the symbols whose shapes come from their use.
    pub(super) fn collect_assumptions(&self, problem: &Problem<'a>, guessed: &[Term<'a>]) -> Vec<Assumption<'a>> {
        let defaults = &self.known.random_by_default;
        let mut random = if defaults.is_empty() { Vec::new() } else { problem.claim.find_all(Op::Symbol) };
        random.retain(|symbol| symbol.is_random() && defaults.iter().any(|name| name == symbol.name()));
        let shapes = guessed.iter().copied().filter(|symbol| !symbol.is_scalar()).map(Assumption::Shape);
        shapes.chain(random.into_iter().map(Assumption::Random)).chain(self.assumptions.iter().copied()).collect()
    }

    /// Offers each override that applies to `claim`, and restarts if one is selected and changes a type.
    pub(super) fn offer_overrides(&mut self, claim: Term<'a>) -> Elaborated<()> {
        self.offer_arrays(claim)?;
        self.offer_random_symbols(claim)?;
        if let (Op::Eq, &[left, _]) = claim.view()
            && let (rows, columns) = self.terms.get_dimensions(left.shape())
            && left.has(Op::Transpose)
            && [rows, columns].iter().all(|&size| size.is_one() || self.is_unknown_size(size))
            && (self.choices.is_offered(AmbiguityKind::ScalarSides) || !left.is_scalar())
            && self.choices.select_alternative(AmbiguityKind::ScalarSides)
        {
            self.unify_shapes(rows, self.terms.int(1));
            self.unify_shapes(columns, self.terms.int(1));
        }
        Ok(())
    }

    /// Scalars commute, so a step about matrices must not be proved only because nothing declares them.
    fn offer_arrays(&mut self, claim: Term<'a>) -> Elaborated<()> {
        let looks_like_array = |symbol: &Term<'a>| {
            let name = symbol.name();
            let is_numbered_matrix = name != base_of(name) && Convention::Matrix.contains(base_of(name));
            (is_bold(name) || is_numbered_matrix)
                && symbol.role() == Some(Role::Value)
                && symbol.is_scalar()
                && self.can_have_shape(*symbol)
        };
        let mut arrays = claim.find_all(Op::Symbol);
        arrays.retain(looks_like_array);
        let may_not_commute = arrays.iter().filter(|symbol| is_capital(symbol.name())).count() > 1
            || arrays.len() > 1 && claim.has(Op::Covariance);
        if may_not_commute && self.choices.select_alternative(AmbiguityKind::ArraysByFont) {
            let restarts = arrays.iter().filter(|&&symbol| self.give_shape(symbol, false).is_err()).count();
            return if restarts > 0 { Err(Interrupt::Restart) } else { Ok(()) };
        }
        Ok(())
    }

    /// A symbol that occurs only inside moments is not shown to be constant by anything but its spelling.
    fn offer_random_symbols(&mut self, claim: Term<'a>) -> Elaborated<()> {
        let is_moment = |term: Term<'a>| matches!(term.op(), Op::Expect | Op::Covariance);
        let is_complete = self.mode == Mode::Strict && self.known.declares_random;
        if is_complete || !claim.has(Op::Expect) && !claim.has(Op::Covariance) {
            return Ok(());
        }
        let facts = self.facts.iter().filter(|fact| fact.source.is_some()).map(|fact| fact.proposition);
        let mut outside = FxHashSet::default();
        self.make(Op::Tuple, &facts.chain([claim]).collect::<TermList>()).walk(&mut |part| {
            outside.insert(part);
            !is_moment(part)
        });
        let mut undeclared = claim.find_all(Op::Symbol);
        undeclared.retain(|symbol| {
            let name = symbol.name();
            !symbol.is_random()
                && !outside.contains(symbol)
                && matches!(symbol.role(), Some(Role::Value | Role::Subscripted))
                && (symbol.is_scalar() || symbol.shape().is_column())
                && !self.known.fixed.iter().any(|fixed| fixed == name)
                && !self.usages.get_letter_usage(name).size
                && !self.usages.is_index_letter(name)
                && !self.indices.iter().any(|(index, _)| index == symbol)
                && self.known.sizes.iter().all(|(size, _)| size != symbol)
        });
        undeclared.iter().for_each(|&symbol| self.record_assumption(Assumption::Deterministic(symbol)));
        // A covariance with a constant is written only to say that it vanishes.
        let covariances =
            if claim.args().iter().any(|side| side.is_zero()) { Vec::new() } else { claim.find_all(Op::Covariance) };
        undeclared.retain(|symbol| {
            !Convention::NonRandom.contains(plain_letter(base_of(symbol.name())))
                || covariances.iter().any(|covariance| covariance.args()[..2].contains(symbol))
        });
        if !undeclared.is_empty() && self.choices.select_alternative(AmbiguityKind::UndeclaredRandom) {
            self.known.random.extend(undeclared.iter().map(|symbol| symbol.name().to_owned()));
            self.is_stale = true;
            return Err(Interrupt::Restart);
        }
        Ok(())
    }
}
