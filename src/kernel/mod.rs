//! The only maker of a [`Theorem`]. The rewriter proposes; each function here checks, and gives `None` to refuse.

mod algebra;
pub mod axioms;
mod compute;
mod equality;
mod generating;
mod linear;
mod logic;
mod polynomial;
mod probability;
mod signs;
#[cfg(test)]
mod tests;
mod theorem;
mod well_definedness;

pub use algebra::Algebra;
pub use generating::{build_expectation, build_exponential};
pub use polynomial::{Monomial, Polynomial};
pub use signs::Signs;
pub use theorem::{InferenceRule, Theorem};
pub use well_definedness::{Condition, collect_conditions};

use crate::term::budget::{self, cost};
use crate::term::{Op, Problem, Term, TermArena, TermList};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use theorem::Inference;

/// Proves side conditions for an inference. The kernel checks each answer.
pub type Discharger<'o, 'a> = &'o mut dyn FnMut(Term<'a>) -> Option<Theorem<'a>>;

/// Makes the theorems of one problem.
pub struct Kernel<'a> {
    pub terms: &'a TermArena<'a>,
    facts: Vec<Term<'a>>,
    pub claim: Term<'a>,
    truth: Term<'a>,
    granted: OnceCell<Vec<Theorem<'a>>>,
    sorted: RefCell<FxHashMap<Term<'a>, Term<'a>>>,
    fuel: Cell<usize>,
    has_run_short: Cell<bool>,
}

impl<'a> Kernel<'a> {
    /// `None` if the claim is not a closed proposition whose shapes fit.
    pub fn new(terms: &'a TermArena<'a>, problem: &Problem<'a>, fuel: usize) -> Option<Self> {
        is_sound(terms, problem.claim).then(|| Kernel {
            terms,
            facts: problem.facts.iter().map(|fact| fact.proposition).collect(),
            claim: problem.claim,
            truth: terms.make(Op::True, &[]),
            granted: OnceCell::new(),
            sorted: RefCell::default(),
            fuel: Cell::new(fuel),
            has_run_short: Cell::new(false),
        })
    }

    /// Whether `theorem` proves the claim from the facts, with nothing left assumed. `note` sees each inference.
    pub fn accepts_theorem(&self, theorem: Theorem<'a>, note: &mut impl FnMut(Theorem<'a>)) -> bool {
        let mut sound = theorem.proves(self.claim) && theorem.hypotheses().is_empty();
        theorem.walk(&mut |step| {
            note(step);
            if let InferenceRule::Given(position) = step.reason() {
                sound &= self.facts.get(position) == Some(&step.from()) && is_sound(self.terms, step.from());
            }
        });
        sound
    }

    /// Takes `amount` from the budget of steps, or gives `None` once it is spent.
    pub fn spend_fuel(&self, amount: usize) -> Option<()> {
        self.fuel.set(self.fuel.get().saturating_sub(amount));
        self.has_run_short.set(self.has_run_short.get() || self.fuel.get() == 0);
        (self.fuel.get() > 0).then(|| budget::charge(cost::PROOF_STEP * amount as u64))
    }

    pub fn has_run_short(&self) -> bool {
        self.has_run_short.get()
    }

    /// Runs `work` on two thirds of the budget, so that one dead end does not spend it all.
    pub fn run_with_reserve<R>(&self, work: impl FnOnce() -> R) -> R {
        let kept = self.fuel.get() / 3;
        self.fuel.set(self.fuel.get() - kept);
        let result = work();
        self.fuel.set(self.fuel.get() + kept);
        result
    }

    pub fn fuel(&self) -> usize {
        self.fuel.get()
    }

    #[inline]
    fn make_inference(
        &self,
        from: Term<'a>,
        to: Term<'a>,
        reason: InferenceRule<'a>,
        premises: &[Theorem<'a>],
    ) -> Inference<'a> {
        let is_plain = premises.iter().all(|premise| premise.hypotheses().is_empty());
        let hypotheses = if is_plain { &[] } else { self.hypotheses_of(premises) };
        Inference { from, to, reason, premises: self.terms.allocate_slice(premises), hypotheses, exact: from == to }
    }

    fn hypotheses_of(&self, premises: &[Theorem<'a>]) -> &'a [Term<'a>] {
        let mut hypotheses = TermList::new();
        for &hypothesis in premises.iter().flat_map(|premise| premise.hypotheses()) {
            if !hypotheses.contains(&hypothesis) {
                hypotheses.push(hypothesis);
            }
        }
        self.terms.allocate_slice(&hypotheses)
    }

    fn make_theorem(&self, inference: Inference<'a>) -> Theorem<'a> {
        Theorem(&self.terms.allocate_slice(&[inference])[0])
    }

    fn built_in(&self, name: &'static str, from: Term<'a>, to: Term<'a>, premises: &[Theorem<'a>]) -> Theorem<'a> {
        self.make_theorem(self.make_inference(from, to, InferenceRule::BuiltIn(name), premises))
    }

    /// A proposition that is defined and true.
    fn make_true_theorem(
        &self,
        proposition: Term<'a>,
        reason: InferenceRule<'a>,
        premises: &[Theorem<'a>],
    ) -> Theorem<'a> {
        self.make_theorem(Inference { exact: true, ..self.make_inference(proposition, self.truth, reason, premises) })
    }
}

fn is_sound<'a>(terms: &TermArena<'a>, proposition: Term<'a>) -> bool {
    let closed = proposition.loose_depth() == 0 && proposition.level() == 0 && !proposition.has(Op::Metavariable);
    closed && proposition.op().is_proposition() && terms.find_mismatch(proposition).is_none()
}

fn discharge_condition<'a>(discharger: Discharger<'_, 'a>, proposition: Term<'a>) -> Option<Theorem<'a>> {
    discharger(proposition).filter(|theorem| theorem.proves(proposition))
}
