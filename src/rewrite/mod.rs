//! Finds proofs: matching, normal forms, signs. It proposes, and the kernel checks.

mod abduction;
mod calculus;
mod equality;
mod equations;
mod factor;
mod facts;
mod generating;
mod goals;
mod inequality;
mod integrals;
mod limits;
mod linear_arithmetic;
mod matcher;
mod matrices;
mod normal;
mod optimise;
mod partial_fractions;
mod probability;
mod programs;
mod prover;
mod rules;
pub mod separable;
mod signs;
mod stepper;
mod substitution;
mod sums;
mod telescoping;

pub use abduction::prove_with_conditions;
pub use factor::by_powers;
pub use stepper::Stepper;

use crate::kernel::{InferenceRule, Kernel, Theorem};
use crate::term::budget::{ExceededLimit, run_phase};
use crate::term::{Problem, Term, TermArena};
use prover::Prover;

/// The steps that one proof may take, and how many more for each node of the claim.
const BUDGET: usize = 30_000;
const BUDGET_PER_NODE: usize = 100;

/// The part of the budget in which nine in ten proofs are found.
const QUICK_SHARE: usize = 10;
/// The part in which nearly all others are.
const SPECULATIVE_SHARE: usize = 4;

/// A proof that the kernel accepted.
pub struct Proof<'a> {
    /// The claim, taken to `True`.
    pub theorem: Theorem<'a>,
    /// The names of the rules used, each once, in order of first use.
    pub rules: Vec<&'static str>,
    /// The positions in `Problem::facts` of the facts used.
    pub facts: Vec<usize>,
    /// What had to be assumed beyond the facts. Empty for an outright proof.
    pub conditions: Vec<Term<'a>>,
}

/// Why there is no proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    NotFound,
    BudgetSpent,
    /// A hard limit ended the search, as numbers of many thousand digits do.
    LimitExceeded(ExceededLimit),
}

struct Attempt<'a> {
    result: Result<Proof<'a>, Failure>,
    abduced_conditions: Vec<Term<'a>>,
}

/// Proves the claim from the facts alone.
pub fn prove<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Result<Proof<'a>, Failure> {
    attempt_proof(terms, problem, 1).result
}

/// Like [`prove`], on a small part of the budget.
pub fn prove_quickly<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Result<Proof<'a>, Failure> {
    attempt_proof(terms, problem, QUICK_SHARE).result
}

/// Like [`prove`], for a claim that no point decides. Most such claims in a document are no identities.
pub fn prove_speculatively<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Result<Proof<'a>, Failure> {
    attempt_proof(terms, problem, SPECULATIVE_SHARE).result
}

fn attempt_proof<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, share: usize) -> Attempt<'a> {
    run_phase(|| search_proof(terms, problem, share))
        .unwrap_or_else(|limit| Attempt { result: Err(Failure::LimitExceeded(limit)), abduced_conditions: Vec::new() })
}

fn search_proof<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, share: usize) -> Attempt<'a> {
    let budget = (BUDGET + BUDGET_PER_NODE * problem.claim.size().min(100_000)) / share;
    let Some(kernel) = Kernel::new(terms, problem, budget) else {
        return Attempt { result: Err(Failure::NotFound), abduced_conditions: Vec::new() };
    };
    let mut prover = Prover::new(&kernel, kernel.iter_hypotheses());
    let result = match prover.prove(problem.claim).and_then(|theorem| Proof::from_accepted(&kernel, theorem)) {
        Some(proof) => Ok(proof),
        None if kernel.has_run_short() => Err(Failure::BudgetSpent),
        None => Err(Failure::NotFound),
    };
    Attempt { result, abduced_conditions: prover.abduced_conditions }
}

impl<'a> Proof<'a> {
    fn new(theorem: Theorem<'a>) -> Self {
        Proof { theorem, rules: Vec::new(), facts: Vec::new(), conditions: Vec::new() }
    }

    /// For a theorem that is one step on the way, and not the claim.
    fn of(theorem: Theorem<'a>) -> Self {
        let mut proof = Proof::new(theorem);
        theorem.walk(&mut |step| proof.record_inference(step));
        proof
    }

    fn from_accepted(kernel: &Kernel<'a>, theorem: Theorem<'a>) -> Option<Self> {
        let mut proof = Proof::new(theorem);
        kernel.accepts_theorem(theorem, &mut |step| proof.record_inference(step)).then_some(proof)
    }

    fn record_inference(&mut self, step: Theorem<'a>) {
        match step.reason() {
            InferenceRule::Given(fact) if let Err(location) = self.facts.binary_search(&fact) => {
                self.facts.insert(location, fact)
            }
            InferenceRule::Rule(rule, _) if !self.rules.contains(&rule.name) => self.rules.push(rule.name),
            InferenceRule::BuiltIn(name) if step.is_change() && !self.rules.contains(&name) => self.rules.push(name),
            _ => {}
        }
    }
}
