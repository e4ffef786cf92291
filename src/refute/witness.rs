//! One point that meets the facts of a problem, at which many similar claims are tried for little.

use super::eval::{Mode, Truth};
use super::model::{EquationStrategy, Plan, each_leaf};
use super::number::EvalError;
use super::search::{Budget, Search};
use super::trial::Trial;
use crate::term::{Op, Problem, Role, Term, TermArena};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Witness<'a, 'p> {
    trial: Trial<'a, 'p>,
    /// What the point meets besides the facts, if the claim is an implication.
    premises: Vec<Term<'a>>,
    /// The symbols and labels that the point was made for.
    leaves: FxHashMap<(&'a str, Option<Role>), Term<'a>>,
    /// The names in the facts that had no bearing on the claim, and that the point may not meet.
    foreign: FxHashSet<&'a str>,
    /// The steps left.
    pub fuel: i64,
}

/// The premises and the conclusion of the first way in which the claim can fail.
fn first_case(claim: Term<'_>) -> (Vec<Term<'_>>, Term<'_>) {
    let mut all = Vec::new();
    super::split_failure_cases(claim, &[], &mut all);
    all.into_iter().next().unwrap_or((Vec::new(), claim))
}

/// Runs `work` at a point where the claim is defined. If the numerical methods find none, their steps come off `fuel`.
pub fn with_witness<'a, R>(
    terms: &'a TermArena<'a>,
    problem: &Problem<'a>,
    fuel: &mut i64,
    work: impl FnOnce(&mut Witness<'a, '_>) -> R,
) -> Option<R> {
    let ((mut goal, rest), (premises, claim)) =
        (super::partition_facts(&problem.facts, problem.claim), first_case(problem.claim));
    goal.facts.extend(&premises);
    let plan = Plan::new(terms, &goal.facts, &goal.implied, claim, EquationStrategy::Define);
    let budget = Budget::quick_check_within(*fuel).for_length(&goal);
    let mut trial = Trial::new(terms, &plan, claim, budget.point);
    if let Err(spent) = Search::move_to_a_point(&mut trial, budget) {
        *fuel -= if plan.is_numerical { spent } else { 0 };
        return None;
    }
    if trial.eval.mode != Mode::Rough {
        trial.eval.restart_evaluation(Mode::Rough);
    }
    trial.eval.keeps_all = true;
    let (mut leaves, mut foreign) = (FxHashMap::default(), FxHashSet::default());
    goal.facts
        .iter()
        .chain([&claim])
        .for_each(|&term| each_leaf(term, &mut |leaf| _ = leaves.insert((leaf.name(), leaf.role()), leaf)));
    rest.iter().for_each(|&fact| each_leaf(fact, &mut |leaf| _ = foreign.insert(leaf.name())));
    Some(work(&mut Witness { trial, premises, leaves, foreign, fuel: *fuel }))
}

impl<'a> Witness<'a, '_> {
    /// Whether `claim` seems to fail here, or to have no meaning. Nothing is confirmed.
    pub fn contradicts_claim(&mut self, claim: Term<'a>) -> bool {
        let (premises, claim) = first_case(claim);
        let mut is_covered = premises == self.premises;
        each_leaf(claim, &mut |leaf| {
            let is_free = || leaf.op() == Op::Symbol && !leaf.is_random() && !self.foreign.contains(leaf.name());
            let known = self.leaves.get(&(leaf.name(), leaf.role()));
            is_covered &= known.map_or_else(is_free, |&known| known == leaf || leaf.op() == Op::Label);
        });
        is_covered && {
            self.trial.quota = Budget::quick_check_within(self.fuel).point;
            self.trial.reset_fuel();
            let truth = self.trial.eval.evaluate_truth(claim);
            self.fuel -= self.trial.get_spent_fuel();
            matches!(truth, Ok(Truth::FALSE) | Err(EvalError::Undefined | EvalError::Unmet))
        }
    }
}
