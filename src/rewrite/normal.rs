//! The normal form that both sides of a step are rewritten to.

use super::prover::{Prover, View};
use crate::kernel::axioms::RuleKind;
use crate::kernel::{Algebra, Signs, Theorem};
use crate::term::{Op, Term};

impl<'a> Prover<'_, 'a> {
    /// Never fails: what can't be simplified, or not within the budget, stays as it is.
    pub fn normalise(&mut self, term: Term<'a>) -> Theorem<'a> {
        self.try_normalise(term).unwrap_or_else(|| self.kernel.prove_reflexivity(term))
    }

    /// The step to the normal form, or `None` if `term` is in it.
    pub fn try_normalise(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        if term.op().is_leaf() {
            return None;
        }
        if let Some(&known) = self.normal_forms.get(&(self.view, term)) {
            return Some(known).filter(|known| known.is_change());
        }
        // A rule that leads back to this term ends there.
        self.normal_forms.insert((self.view, term), self.kernel.prove_reflexivity(term));
        let result = self.run_nested(|prover| {
            if Algebra::is_interpreted(term) { prover.normalise_arithmetic(term) } else { prover.normalise_atom(term) }
        });
        let result = result.filter(|result| result.is_change());
        if self.reordering && has_nested_sums(result.map_or(term, Theorem::to)) {
            self.normal_forms.remove(&(self.view, term));
        } else if let Some(result) = result {
            self.normal_forms.insert((self.view, result.to()), self.kernel.prove_reflexivity(result.to()));
            self.normal_forms.insert((self.view, term), result);
        }
        result
    }

    /// `step`, followed by the normal form of its result.
    pub fn normalise_after(&mut self, step: Theorem<'a>) -> Option<Theorem<'a>> {
        match self.try_normalise(step.to()) {
            Some(rest) => self.kernel.compose(step, rest),
            None => Some(step),
        }
    }

    fn normalise_atom(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        if let Some(step) = self.as_written(term) {
            return self.normalise_after(step);
        }
        let inner = self.rewrite_arguments(term, &mut Self::try_normalise);
        let current = inner.map_or(term, Theorem::to);
        if let Some(inner) = inner.filter(|_| Algebra::is_interpreted(current) || current.op() != term.op()) {
            return self.normalise_after(inner);
        }
        let step = inner.and_then(|_| self.as_written(current)).or_else(|| self.at_head(current));
        match (inner, step.and_then(|step| self.normalise_after(step))) {
            (Some(inner), Some(rest)) => self.kernel.compose(inner, rest),
            (inner, rest) => inner.or(rest),
        }
    }

    /// Simplifies the atoms, multiplies out, and then looks for rules about the products that result.
    fn normalise_arithmetic(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        if term.is_infinite() {
            return kernel.compute(term);
        }
        let atoms = self.normalise_atoms(term).unwrap_or_else(|| kernel.prove_reflexivity(term));
        let Some(expanded) = kernel.prove_by_algebra(atoms.to(), &mut |claim| self.prove_symmetric(claim.body()))
        else {
            return Some(atoms);
        };
        let expanded = kernel.compose(atoms, expanded)?;
        match self.combine_operands(expanded.to()).and_then(|step| self.normalise_after(step)) {
            Some(rest) => kernel.compose(expanded, rest),
            None => Some(expanded),
        }
    }

    fn normalise_atoms(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        match term.view() {
            _ if !Algebra::is_interpreted(term) => self.try_normalise(term),
            // A root is split while its radicand is still in factors.
            (Op::Pow, &[_, exponent]) if exponent.number().is_some_and(|exponent| !exponent.is_integer()) => {
                match self.as_written(term) {
                    Some(step) => self.normalise_after(step),
                    None => self.rewrite_arguments(term, &mut Self::try_normalise),
                }
            }
            _ => self.run_nested(|prover| prover.rewrite_arguments(term, &mut Self::normalise_atoms)),
        }
    }

    /// One round of rules on a multiplied-out term, innermost first.
    fn combine_operands(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        if !Algebra::is_interpreted(term) {
            return self.try_normalise(term);
        }
        if self.combined.contains(&(self.view, term)) {
            return None;
        }
        let step = self.run_nested(|prover| prover.rewrite_arguments(term, &mut Self::combine_operands));
        let step = step.or_else(|| self.as_written(term)).or_else(|| self.at_head(term));
        self.combined.extend((step.is_none() && !self.reordering).then_some((self.view, term)));
        step
    }

    /// The steps that must come before the arguments are multiplied out.
    fn as_written(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        match term.op() {
            Op::Derivative => self.differentiate(term),
            Op::Density | Op::Covariance => {
                kernel.unfold_probability(term, &mut |condition| self.prove_side_condition(condition))
            }
            Op::Limit => self.evaluate_limit(term),
            op if op.is_optimiser() => self.narrow_optimiser(term),
            _ => self.by_rules(RuleKind::Early, term),
        }
    }

    /// One step at the head of a term whose arguments are in normal form.
    fn at_head(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, view) = (self.kernel, self.view);
        let op = term.op();
        let own = match op {
            Op::Indicator | Op::If => self.by_condition(term),
            Op::Abs | Op::Floor | Op::Ceil | Op::Gamma | Op::Binomial => kernel.compute(term),
            Op::Sum | Op::Integral | Op::Expect | Op::Product => self.simplify_operator(term),
            Op::Prob if view >= View::Expanded => self.joint_density(term),
            Op::Events => self.in_order(term),
            Op::Stack => kernel.compute(term),
            Op::Entry => kernel.push_inside(term).or_else(|| kernel.compute(term)),
            Op::Add | Op::Mul | Op::Transpose | Op::Det | Op::Inverse if term.has(Op::Block) => kernel.compute(term),
            Op::MatMul | Op::Trace => self.rewrite_product(term),
            _ => None,
        };
        own.or_else(|| self.by_rules(RuleKind::Simplify, term))
            .or_else(|| (view >= View::Expanded).then(|| self.by_rules(RuleKind::Expand, term)).flatten())
            .or_else(|| (view >= View::Entries).then(|| self.by_rules(RuleKind::Entries, term)).flatten())
            .or_else(|| match op {
                Op::Log => self.factor_argument(term).or_else(|| self.log_of_size(term)),
                Op::Abs | Op::Pow | Op::Product | Op::Sign => self.factor_argument(term),
                Op::Derivative => self.differentiate_word(term),
                Op::Sum => self.evaluate_series(term).or_else(|| self.reorder_sums(term)),
                Op::Integral if view >= View::Expanded => self.integrate(term).or_else(|| self.reorder_sums(term)),
                Op::Sin | Op::Cos | Op::Erf | Op::Arctan | Op::Arcsin => self.odd_or_even(term),
                Op::Entry => self.symmetric_entry(term),
                Op::Inverse | Op::Det => self.make_monic(term),
                _ => None,
            })
            .or_else(|| self.orient_scalar_product(term))
    }

    /// Under an integral, nothing says that a written logarithm has a positive argument.
    fn log_of_size(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let open = term.level() > 0 && !self.has_sign(term.body(), Signs::NON_NEGATIVE);
        open.then(|| self.by_name("log-abs", term))?
    }

    fn by_condition(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let test = term.domain();
        let decided = self.decide_goal(test)?;
        let step = self
            .rewrite_arguments(term, &mut |_, arg| (arg == test).then_some(decided))
            .unwrap_or_else(|| self.kernel.prove_reflexivity(term));
        self.kernel.compose(step, self.kernel.compute(step.to())?)
    }

    fn in_order(&mut self, events: Term<'a>) -> Option<Theorem<'a>> {
        let mut sorted = events.args().to_vec();
        sorted.sort();
        (sorted != events.args()).then(|| self.kernel.rearrange(events, self.terms.make(Op::Events, &sorted)))?
    }
}

pub fn has_nested_sums(term: Term<'_>) -> bool {
    let binds = |part: Term<'_>| part.has(Op::Sum) || part.has(Op::Integral);
    binds(term)
        && (matches!(term.op(), Op::Sum | Op::Integral) && binds(term.domain())
            || term.visit_args().iter().any(|&arg| has_nested_sums(arg)))
}
