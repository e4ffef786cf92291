//! The signs that an author may not have stated.

use crate::term::{Fact, Op, Problem, Role, Term, TermArena};

pub fn make_convention(proposition: Term<'_>) -> Fact<'_> {
    Fact { proposition, source: None, implied: false }
}

/// The scalar symbols and families of a term, each as a proposition about every one of its values.
pub fn build_scalar_propositions<'a>(
    terms: &'a TermArena<'a>,
    term: Term<'a>,
    mut build_proposition: impl FnMut(Term<'a>, Term<'a>) -> Option<Term<'a>>,
) -> Vec<Term<'a>> {
    let mut propositions = Vec::new();
    term.walk(&mut |part| {
        let proposition = match part.view() {
            _ if !part.is_scalar() => None,
            (Op::Symbol, _) if part.role() == Some(Role::Value) => build_proposition(part, part),
            (Op::Apply, &[head, _]) if head.role() == Some(Role::Subscripted) => {
                let index = terms.make_local("i", terms.make(Op::Integers, &[]), 0);
                build_proposition(head, terms.apply(head, &[index]))
                    .map(|each| terms.make(Op::ForAll, &[terms.close(index, each)]))
            }
            _ => None,
        };
        propositions.extend(proposition.filter(|proposition| !propositions.contains(proposition)));
        true
    });
    propositions
}

/// The problem with every scalar that no fact defines made positive and, if `is_below_one`, all but counts less than 1.
pub fn assume_positive<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, is_below_one: bool) -> Problem<'a> {
    let is_constrained = |symbol: Term<'a>| problem.facts.iter().any(|fact| fact.proposition.contains(symbol));
    let signs =
        build_scalar_propositions(terms, problem.claim, |_, value| Some(terms.make(Op::Gt, &[value, terms.int(0)])));
    let bounds = build_scalar_propositions(terms, problem.claim, |symbol, value| {
        (is_below_one && !is_constrained(symbol)).then(|| terms.make(Op::Lt, &[value, terms.int(1)]))
    });
    let mut narrowed = problem.clone();
    narrowed.facts.extend(signs.into_iter().chain(bounds).map(make_convention));
    narrowed
}
