//! A goal with the premises that were selected for it.

use super::default_assumptions;
use crate::check::decide::{Decision, decide};
use crate::check::findings::StepResult;
use crate::check::outcome::Outcome;
use crate::check::{defaults, step};
use crate::elaborate::{self, Claim, ElaborationError, Interpretation, Mode, Request};
use crate::refute;
use crate::resolve::Fact;
use crate::syntax::{Relation, SourceMessage, Tree};
use crate::term::{Op, Problem, TermArena};

/// Fewer points than this may all be special ones, at which unrelated premises happen to agree.
const MIN_SAMPLES: usize = 3;
/// The steps of evaluation that a quick check of one interpretation may take.
const QUICK_CHECK_FUEL: i64 = 8_000;

/// Where the left side of a goal comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObligationKind {
    /// The link as it is written.
    Written,
    /// An earlier value of the name on the left.
    Restatement,
    /// The equation before.
    Implication,
}

#[derive(Clone)]
pub struct Obligation<'t> {
    pub kind: ObligationKind,
    pub left: &'t Tree,
    pub relation: Relation,
    pub right: &'t Tree,
    /// Signs, shapes and distributions.
    pub declarations: Vec<Fact<'t>>,
    /// The distributions were removed from `declarations`, because they kept the goal from being evaluated.
    pub omits_distributions: bool,
    /// The first `required_count` carry a dependence that the goal does not show.
    pub equations: Vec<Fact<'t>>,
    pub required_count: usize,
    pub wrt: Vec<&'t Tree>,
}

/// What a few points show, under the interpretation that is most favourable.
pub struct QuickCheckResult<'a> {
    pub reading: Interpretation<'a>,
    /// `None` if no point decides it.
    pub holds: Option<bool>,
}

/// Why an obligation that passed its quick check does not hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    Refuted,
    Undecided,
}

impl<'t> Obligation<'t> {
    pub fn iter_premises(&self) -> impl Iterator<Item = &Fact<'t>> {
        self.declarations.iter().chain(&self.equations)
    }

    pub fn is_same(&self, other: &Obligation<'t>) -> bool {
        let get_address = |fact: &Fact<'t>| std::ptr::from_ref(fact.tree);
        std::ptr::eq(self.left, other.left)
            && self.wrt == other.wrt
            && self.iter_premises().map(get_address).eq(other.iter_premises().map(get_address))
    }

    pub fn with_request<R>(&self, callback: impl FnOnce(&Request<'_>) -> R) -> R {
        let givens: Vec<&Tree> = self.iter_premises().map(|fact| fact.tree).collect();
        let claim = Claim::Step(self.left, self.relation, self.right);
        callback(&Request { givens: &givens, claim, wrt: &self.wrt, mode: Mode::Document })
    }

    /// Its standard interpretation.
    pub fn elaborate_obligation<'a>(&self, terms: &'a TermArena<'a>) -> Result<Interpretation<'a>, ElaborationError> {
        self.with_request(|request| Ok(complete_interpretation(terms, elaborate::elaborate(terms, request)?.standard)))
    }

    /// Its first `max_count` interpretations, the standard one first.
    pub fn elaborate_all<'a>(&self, terms: &'a TermArena<'a>, max_count: usize) -> Vec<Interpretation<'a>> {
        self.with_request(|request| {
            let all =
                elaborate::elaborate(terms, request).map(|read| std::iter::once(read.standard).chain(read.others));
            all.into_iter().flatten().take(max_count).map(|reading| complete_interpretation(terms, reading)).collect()
        })
    }

    pub fn check_quickly<'a>(&self, terms: &'a TermArena<'a>) -> Result<QuickCheckResult<'a>, ElaborationError> {
        self.with_request(|request| {
            let interpretations = elaborate::elaborate(terms, request)?;
            let required = self.declarations.len()..self.declarations.len() + self.required_count;
            if let Some(&index) =
                interpretations.others.get_skipped_givens().iter().find(|index| required.contains(index))
            {
                let message = "a definition that this step depends on was not read";
                return Err(ElaborationError {
                    source_message: SourceMessage::ambiguous(message, self.right.span),
                    given: Some(index),
                });
            }
            let reading = complete_interpretation(terms, interpretations.standard);
            let holds = seems_to_hold(terms, &reading.problem);
            if holds == Some(true) {
                return Ok(QuickCheckResult { reading, holds });
            }
            let mut others = interpretations.others.map(|other| complete_interpretation(terms, other));
            Ok(match others.find(|other| seems_to_hold(terms, &other.problem) == Some(true)) {
                Some(reading) => QuickCheckResult { reading, holds: Some(true) },
                None => QuickCheckResult { reading, holds },
            })
        })
    }

    /// The result under this interpretation, if that is proved or tested.
    pub fn confirm_holding<'a>(
        &self,
        terms: &'a TermArena<'a>,
        reading: &Interpretation<'a>,
        readings: bool,
    ) -> Result<StepResult, Rejection> {
        match decide(terms, &reading.problem) {
            decision @ (Decision::Proved(_) | Decision::Tested { samples: MIN_SAMPLES.. }) => {
                Ok(self.build_result(terms, decision, reading.clone(), readings))
            }
            Decision::Refuted(_) => Err(Rejection::Refuted),
            _ => Err(Rejection::Undecided),
        }
    }

    /// The result, if it holds under some interpretation.
    pub fn verify_interpretations<'a>(&self, terms: &'a TermArena<'a>, readings: bool) -> Option<StepResult> {
        let checked = self.check_quickly(terms).ok().filter(|checked| checked.holds == Some(true))?;
        self.confirm_holding(terms, &checked.reading, readings).ok()
    }

    /// An `unknown` outcome, if another value of one of the defaults of `reading` reverses `holds`.
    pub fn find_decisive_default<'a>(
        &self,
        terms: &'a TermArena<'a>,
        reading: &Interpretation<'a>,
        holds: bool,
    ) -> Option<Outcome> {
        self.with_request(|request| {
            defaults::find_decisive_default(terms, request, reading, holds, default_assumptions::apply_defaults)
        })
    }

    pub fn build_result<'a>(
        &self,
        terms: &'a TermArena<'a>,
        decision: Decision<'a>,
        reading: Interpretation<'a>,
        readings: bool,
    ) -> StepResult {
        let has_proof = matches!(decision, Decision::Proved(_) | Decision::Conditional(_));
        let checked_step = step::build_checked_step(terms, decision, reading, readings);
        let is_used =
            |index: usize| checked_step.givens.contains(&index) || !has_proof && index >= self.declarations.len();
        let used = self.iter_premises().enumerate().filter(|&(index, _)| is_used(index));
        let mut uses: Vec<usize> = used.filter_map(|(_, fact)| fact.offset).collect();
        uses.extend((self.kind != ObligationKind::Written).then_some(self.left.span.start));
        StepResult { outcome: checked_step.outcome, uses }
    }
}

fn complete_interpretation<'a>(terms: &'a TermArena<'a>, mut reading: Interpretation<'a>) -> Interpretation<'a> {
    default_assumptions::apply_defaults(terms, &mut reading.problem);
    reading
}

/// Roughly how many times more steps than plain algebra one point takes.
pub fn estimate_cost(problem: &Problem<'_>) -> i64 {
    let has = |ops: &[Op]| ops.iter().any(|&op| problem.claim.has(op));
    match () {
        _ if has(&[Op::ArgMax, Op::ArgMin]) => 32,
        _ if has(&[Op::Integral, Op::Expect, Op::Det]) => 4,
        _ => 1,
    }
}

pub fn seems_to_hold<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Option<bool> {
    if terms.find_mismatch(problem.claim).is_some() {
        Some(false)
    } else {
        refute::seems_to_hold(terms, problem, &mut (QUICK_CHECK_FUEL * estimate_cost(problem)))
    }
}
