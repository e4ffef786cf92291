//! Finds a proof that is quicker for Coq to check. The prover writes out all that it knows, needed or not.

use crate::rewrite::{self, Proof};
use crate::term::{Fact, Op, Problem, Role, Shape, Term, TermArena};

/// The name of an unspecified function that stands for the inner product. No formula can spell it.
pub const DOT: &str = " dot";

/// A proof from as few of the facts about densities as will do.
pub fn shorten_proof<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Option<Proof<'a>> {
    let hide = |fact: &Fact<'a>| Fact { proposition: hide_inner_products(terms, fact.proposition), ..*fact };
    let opaque =
        Problem { facts: problem.facts.iter().map(hide).collect(), claim: hide_inner_products(terms, problem.claim) };
    let (mut problem, mut best) = [opaque, problem.clone()]
        .into_iter()
        .find_map(|problem| rewrite::prove(terms, &problem).ok().map(|proof| (problem, proof)))?;
    for position in best.facts.clone().into_iter().rev() {
        if !problem.facts[position].proposition.has(Op::Prob) {
            continue;
        }
        let mut fewer = problem.clone();
        fewer.facts[position].proposition = terms.make(Op::True, &[]);
        if let Some(shorter) =
            rewrite::prove(terms, &fewer).ok().filter(|other| count_steps(other) < count_steps(&best))
        {
            (problem, best) = (fewer, shorter);
        }
    }
    Some(best)
}

fn count_steps(proof: &Proof<'_>) -> usize {
    let mut count = 0;
    proof.theorem.walk(&mut |_| count += 1);
    count
}

/// Keeps the prover from making matrices out of inner products.
fn hide_inner_products<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Term<'a> {
    terms.map(term, &mut |part, _| match part.view() {
        (Op::MatMul, &[row, column]) if part.is_scalar() && row.op() == Op::Transpose => {
            Some(terms.apply(terms.symbol(DOT, Role::Function, Shape::Scalar, false), &[row.body(), column]))
        }
        _ => (!part.has(Op::MatMul)).then_some(part),
    })
}
