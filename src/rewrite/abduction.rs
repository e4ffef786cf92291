//! Which few extra conditions would make a claim provable.

use super::{Attempt, Failure, Proof, attempt_proof};
use crate::term::{Fact, Op, Problem, Term, TermArena};

/// The most conditions that are tried together, and that a proof may keep.
const MAX_TRIED: usize = 12;
const MAX_KEPT: usize = 4;

/// Several proofs are tried, so each gets this part of the budget.
const CONDITIONAL_SHARE: usize = 4;

pub fn prove_with_conditions<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Result<Proof<'a>, Failure> {
    let Attempt { result, abduced_conditions } = attempt_proof(terms, problem, CONDITIONAL_SHARE);
    let Err(failure) = result else { return result };
    // An author can't add a given about numbers alone.
    let can_be_given = |&abduced_condition: &Term<'a>| {
        abduced_condition != problem.claim && (abduced_condition.has(Op::Symbol) || abduced_condition.has(Op::Label))
    };
    let mut abduced_conditions: Vec<Term<'a>> = abduced_conditions
        .into_iter()
        .filter_map(|abduced_condition| generalise_condition(terms, abduced_condition))
        .filter(can_be_given)
        .collect();
    abduced_conditions.sort_by_key(|&abduced_condition| (abduced_condition.size(), abduced_condition));
    abduced_conditions.dedup();
    // Independences change the normal form, so only one is tried at a time.
    let (independences, mut others): (Vec<_>, Vec<_>) =
        abduced_conditions.into_iter().partition(|abduced_condition| abduced_condition.has(Op::Independent));
    others.truncate(MAX_TRIED);
    let sets = [None].into_iter().filter(|_| !others.is_empty()).chain(independences.into_iter().take(4).map(Some));
    let mut proofs = sets.filter_map(|extra| {
        prove_under_conditions(terms, problem, &others.iter().copied().chain(extra).collect::<Vec<_>>())
    });
    let mut proof = proofs.next().ok_or(failure)?;
    for condition in proof.conditions.clone().into_iter().rev() {
        let fewer: Vec<Term<'a>> = proof.conditions.iter().copied().filter(|&other| other != condition).collect();
        if !fewer.is_empty() && fewer.len() < proof.conditions.len() {
            proof = prove_under_conditions(terms, problem, &fewer).unwrap_or(proof);
        }
    }
    if proof.conditions.len() <= MAX_KEPT { Ok(proof) } else { Err(failure) }
}

fn prove_under_conditions<'a>(
    terms: &'a TermArena<'a>,
    problem: &Problem<'a>,
    conditions: &[Term<'a>],
) -> Option<Proof<'a>> {
    let mut wider = problem.clone();
    wider.facts.extend(conditions.iter().map(|&proposition| Fact { proposition, source: None, implied: false }));
    let mut proof = attempt_proof(terms, &wider, CONDITIONAL_SHARE).result.ok()?;
    proof.conditions = proof
        .facts
        .iter()
        .filter_map(|position| conditions.get(position.checked_sub(problem.facts.len())?))
        .copied()
        .collect();
    proof.facts.retain(|&position| position < problem.facts.len());
    Some(proof)
}

/// A wish about locals, for all their values. `None` if it speaks of a local itself, which no one can grant.
fn generalise_condition<'a>(terms: &TermArena<'a>, mut abduced_condition: Term<'a>) -> Option<Term<'a>> {
    if abduced_condition.op() == Op::Independent {
        let named = |part: Term<'a>| {
            (part.op() == Op::At && part.domain().level() == 0).then(|| {
                terms.make(
                    Op::At,
                    &[
                        part.domain(),
                        if part.body().level() == 0 { part.body() } else { terms.scalar(part.domain().name()) },
                    ],
                )
            })
        };
        abduced_condition = terms.map(abduced_condition, &mut |part, _| named(part));
    }
    let mut locals = abduced_condition.find_all(Op::Local);
    locals.sort_by_key(|local| std::cmp::Reverse(local.level()));
    let mut bare = abduced_condition.op() == Op::False;
    abduced_condition.walk(&mut |part| {
        bare |= part.op() == Op::Local;
        !matches!(part.op(), Op::Apply | Op::Prob | Op::Entry)
    });
    (!bare).then(|| {
        locals.into_iter().fold(abduced_condition, |abduced_condition, local| {
            terms.make(Op::ForAll, &[terms.close(local, abduced_condition)])
        })
    })
}
