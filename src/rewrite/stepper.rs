//! Rewriting by a few chosen rules at a time, for derivations that a person will read.

use super::prover::{Prover, View};
use super::{BUDGET, Proof};
use crate::kernel::{Kernel, Theorem};
use crate::term::budget::run_phase;
use crate::term::{Op, Problem, Term, TermArena};

/// How many times the chosen rules are applied to their own results.
const MAX_PASSES: usize = 40;

/// Rewrites terms under the facts of a problem, and under what its claim needs to be defined.
pub struct Stepper<'k, 'a>(Prover<'k, 'a>);

impl<'a> Stepper<'_, 'a> {
    /// `None` if the shapes in the claim don't fit, or if `work` exceeds a hard limit.
    pub fn run<R>(
        terms: &'a TermArena<'a>,
        problem: &Problem<'a>,
        work: impl FnOnce(&mut Stepper<'_, 'a>) -> R,
    ) -> Option<R> {
        let kernel = Kernel::new(terms, problem, 10 * BUDGET)?;
        run_phase(|| work(&mut Stepper(Prover::new(&kernel, kernel.iter_hypotheses())))).ok()
    }

    /// Applies the rules with these names wherever they apply, and multiplies nothing out.
    pub fn apply(&mut self, term: Term<'a>, names: &[&str]) -> Option<Proof<'a>> {
        let mut all = self.0.kernel.prove_reflexivity(term);
        for _ in 0..MAX_PASSES {
            let mut once = |prover: &mut Prover<'_, 'a>, part: Term<'a>| {
                names.iter().find_map(|name| one_rule(prover, name, part))
            };
            let Some(step) = self.0.rewrite_outermost(all.to(), &|_| true, &mut once).filter(|step| step.is_change())
            else {
                break;
            };
            all = self.0.kernel.compose(all, step)?;
        }
        all.is_change().then(|| Proof::of(all))
    }

    /// Writes out the definitions among the facts.
    pub fn unfold(&mut self, term: Term<'a>) -> Option<Proof<'a>> {
        self.0.unfold_definitions(term).map(Proof::of)
    }

    /// The normal form, as one fraction where the term is a rational function.
    pub fn simplify(&mut self, term: Term<'a>) -> Term<'a> {
        self.0.cancel_common_factors(term).unwrap_or(term)
    }

    /// The normal form, multiplied out.
    pub fn expand(&mut self, term: Term<'a>) -> Term<'a> {
        self.0.normalise(term).to()
    }

    /// The normal form with every equation among the facts used, and with joint densities if `joint`.
    pub fn reduce(&mut self, term: Term<'a>, joint: bool) -> Term<'a> {
        self.0.in_view(if joint { View::Expanded } else { View::Plain }, |prover| prover.reduce_by_equations(term).to())
    }

    /// The normal form with sums, integrals and expectations evaluated, and related atoms merged.
    pub fn evaluate(&mut self, term: Term<'a>) -> Term<'a> {
        self.0.in_view(View::Expanded, |prover| {
            let reduced = prover.reduce_by_equations(term).to();
            prover.rewrite_thoroughly(reduced).map_or(reduced, Theorem::to)
        })
    }

    /// The normal form with traces and inner products written as sums over entries.
    pub fn expand_entries(&mut self, term: Term<'a>) -> Term<'a> {
        self.0.in_view(View::Entries, |prover| prover.normalise(term).to())
    }

    /// A candidate for an antiderivative of `integrand` in `variable`.
    pub fn find_antiderivative(&mut self, integrand: Term<'a>, variable: Term<'a>) -> Option<Term<'a>> {
        self.0.in_view(View::Expanded, |prover| {
            let normal = prover.normalise(integrand).to();
            prover.find_antiderivative(normal, variable, super::integrals::MAX_PARTS)
        })
    }

    /// A candidate for the `F` with `F(index + 1) - F(index) = summand`.
    pub fn find_antidifference(&mut self, summand: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
        let normal = self.expand(summand);
        self.0.find_antidifference(normal, index)
    }

    /// Candidates for the mean and the variance of `value`, from its moment-generating function.
    pub fn compute_moments(&mut self, value: Term<'a>) -> Option<[Term<'a>; 2]> {
        self.0.compute_cumulants(&[value]).map(|(means, covariances)| [means[0], covariances[0][0]])
    }

    /// The random variable that `observation` is about, and a candidate for the distribution of `value` given it.
    pub fn compute_conditional(&mut self, value: Term<'a>, observation: Term<'a>) -> Option<[Term<'a>; 2]> {
        let condition = self.0.find_condition(observation)?;
        let family = self.0.compute_conditional_normal(value, condition)?;
        Some([condition, self.0.terms.apply_lambda(family, observation.body())])
    }

    /// The undecided side conditions that blocked a rule so far.
    pub fn get_missing_conditions(&self) -> Vec<Term<'a>> {
        self.0.abduced_conditions.clone()
    }

    /// Whether a side condition, such as a sign, is plain from the facts.
    pub fn is_evident(&mut self, condition: Term<'a>) -> bool {
        self.0.prove_goal(condition).is_some()
    }
}

fn one_rule<'a>(prover: &mut Prover<'_, 'a>, name: &str, term: Term<'a>) -> Option<Theorem<'a>> {
    let kernel = prover.kernel;
    let mut discharger = |condition: Term<'a>| prover.prove_goal(condition);
    match (name, term.op()) {
        ("bayes", Op::Prob) | ("density", Op::Density) | ("covariance", Op::Covariance) => {
            kernel.unfold_probability(term, &mut discharger)
        }
        ("linearity", _) => kernel.apply_linearity(term, &mut discharger),
        ("swap", Op::Derivative) => kernel.swap_operators(term, &mut discharger),
        ("marginal", _) => kernel.marginalise(term),
        ("write-out" | "blocks" | "arithmetic", _) => kernel.compute(term),
        _ => prover.by_name(name, term),
    }
}
