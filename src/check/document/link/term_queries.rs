//! Queries on the symbols and operators of an elaborated obligation.

use crate::term::{Op, Problem, Term};

/// Whether a term has a density or a moment.
pub fn has_probability(term: Term<'_>) -> bool {
    [Op::Prob, Op::Expect, Op::Covariance].iter().any(|&op| term.has(op))
}

pub fn collect_symbols(term: Term<'_>) -> Vec<Term<'_>> {
    let mut symbols = term.find_all(Op::Symbol);
    symbols.sort_unstable();
    symbols
}

/// How many symbols are on one side only, with no equation, distribution or size convention to relate them to the other.
pub fn count_unmatched_symbols(problem: &Problem<'_>) -> usize {
    let mut claim = problem.claim;
    while let (Op::ForAll, &[each]) = claim.view() {
        claim = each.body();
    }
    let &[left, right] = claim.args() else { return 0 };
    let is_constraint = |fact: Term<'_>| {
        fact.has(Op::Eq) || fact.has(Op::Distribution) || fact.op() == Op::In && fact.has(Op::Integers)
    };
    let constraints = problem.facts.iter().map(|fact| fact.proposition).filter(|&fact| is_constraint(fact));
    let constrained: Vec<&str> = constraints.flat_map(|fact| fact.find_all(Op::Symbol)).map(Term::name).collect();
    let is_unmatched =
        |symbol: &Term<'_>| left.contains(*symbol) != right.contains(*symbol) && !constrained.contains(&symbol.name());
    claim.find_all(Op::Symbol).into_iter().filter(is_unmatched).count()
}
