//! Joins the prover and the refuter into one verdict.

use crate::refute::{self, Counterexample, Effort, Finding};
use crate::rewrite::{self, Failure, Proof};
use crate::term::{Fact, Mismatch, Op, Problem, Term, TermArena};

/// The result for a problem that has no premises but its facts.
pub enum Decision<'a> {
    Proved(Proof<'a>),
    /// No counterexample is known, but the proof needs its `conditions`.
    Conditional(Proof<'a>),
    Tested {
        samples: usize,
    },
    Refuted(Counterexample),
    Mismatched(Mismatch<'a>),
    /// A side is defined at no point.
    Undefined,
    Unknown(String),
}

const NO_POINT: &str =
    "no point was found at which the givens hold and both sides are defined; do the givens contradict each other?";

const DISAGREEMENT: &str =
    "a proof and a counterexample disagree, which is a bug in derivcheck: please report this step";

pub fn decide<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Decision<'a> {
    decide_unless(terms, problem, |_| false)
}

/// Makes no long search for a proof of what held at a number of points that `is_enough` for the caller.
pub fn decide_unless<'a>(
    terms: &'a TermArena<'a>,
    problem: &Problem<'a>,
    is_enough: impl Fn(usize) -> bool,
) -> Decision<'a> {
    if let Some(mismatch) = terms.find_mismatch(problem.claim) {
        return Decision::Mismatched(mismatch);
    }
    // The quick check comes first: it refutes most errors, and a proof counts only with the point that it finds.
    let quick_check = refute::search(terms, problem, Effort::Quick);
    match quick_check {
        Finding::Refuted(counterexample) => return Decision::Refuted(counterexample),
        Finding::Undefined => return Decision::Undefined,
        _ => {}
    }
    let quick_proof = match rewrite::prove_quickly(terms, problem) {
        Ok(proof) if has_point(&quick_check) => return Decision::Proved(proof),
        quick_proof => quick_proof,
    };
    // A long search for a proof is wasted on a false step.
    let finding = refute::search(terms, problem, Effort::Thorough);
    let needs_proof = match finding {
        Finding::Refuted(_) | Finding::Undefined => false,
        Finding::Held { samples } => !is_enough(samples),
        _ => has_point(&finding) || has_point(&quick_check),
    };
    let attempt = if needs_proof && matches!(quick_proof, Err(Failure::BudgetSpent)) {
        rewrite::prove(terms, problem)
    } else {
        quick_proof
    };
    let failure = match (attempt, &finding) {
        (Ok(_), Finding::Refuted(_)) => return Decision::Unknown(DISAGREEMENT.into()),
        (Ok(_), Finding::Undefined) => return Decision::Undefined,
        (Ok(proof), _) if has_point(&finding) || has_point(&quick_check) => return Decision::Proved(proof),
        (Ok(_), Finding::Unsupported { reason, .. }) => {
            return Decision::Unknown(format!("no point was found at which the step is defined: {reason}"));
        }
        (Ok(_), _) => return Decision::Unknown(NO_POINT.into()),
        (Err(failure), _) => failure,
    };
    match finding {
        Finding::Refuted(counterexample) => Decision::Refuted(counterexample),
        Finding::Undefined => Decision::Undefined,
        // Samples of a few smooth functions say little about a minimiser that needs convexity.
        Finding::Held { .. }
            if problem.claim.op() == Op::In
                && let Some(proof) = find_conditional_proof(terms, problem) =>
        {
            Decision::Conditional(proof)
        }
        Finding::Held { .. } if depends_on_growth(problem) => {
            Decision::Unknown("no proof was found, and it depends on how fast an undefined function grows".into())
        }
        // Exact arithmetic would have decided it, and the sides may differ by less than the rounding error.
        Finding::Held { .. }
            if problem.claim.is_constant()
                && let Failure::LimitExceeded(limit) = failure =>
        {
            Decision::Unknown(format!("the sides agree within rounding, but no proof was found: {limit}"))
        }
        Finding::Held { samples } => Decision::Tested { samples },
        Finding::NoPoint => Decision::Unknown(NO_POINT.into()),
        Finding::Unsupported { reason, .. } => match (failure, find_conditional_proof(terms, problem)) {
            (_, Some(proof)) => Decision::Conditional(proof),
            (Failure::NotFound, _) => {
                Decision::Unknown(format!("no proof was found, and it could not be tested: {reason}"))
            }
            (Failure::LimitExceeded(limit), _) => {
                Decision::Unknown(format!("no proof was found, as {limit}, and it could not be tested: {reason}"))
            }
            (Failure::BudgetSpent, _) => Decision::Unknown(format!(
                "the budget of steps for a proof was spent, and it could not be tested: {reason}"
            )),
        },
    }
}

/// A proof under a few extra conditions that can be met, such as a sign that a document does not state.
pub fn find_conditional_proof<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Option<Proof<'a>> {
    let proof = rewrite::prove_with_conditions(terms, problem).ok().filter(|proof| !proof.conditions.is_empty())?;
    let mut narrowed = problem.clone();
    narrowed.facts.extend(proof.conditions.iter().map(|&proposition| Fact {
        proposition,
        source: None,
        implied: false,
    }));
    has_point(&refute::search(terms, &narrowed, Effort::Quick)).then_some(proof)
}

/// The functions that are sampled for undefined ones are bounded, so `lim f(x) / x = 0` holds for them all.
fn depends_on_growth<'a>(problem: &Problem<'a>) -> bool {
    let is_free = |call: &Term<'a>| {
        call.loose_depth() > 0 && !problem.facts.iter().any(|fact| fact.proposition.contains(call.args()[0]))
    };
    problem.claim.find_all(Op::Limit).iter().any(|limit| {
        matches!(limit.args(), [f, point] if point.has(Op::Infinity) && f.find_all(Op::Apply).iter().any(is_free))
    })
}

fn has_point(finding: &Finding) -> bool {
    matches!(finding, Finding::Held { .. } | Finding::Unsupported { satisfiable: true, .. })
}
