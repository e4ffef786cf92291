//! Prepares a claim about the distribution of an expression, such as `X + Y ~ Normal(0, 2)`.

use crate::refute::model::{Head, split_clauses};
use crate::term::{Fact, Op, Problem, Role, Term, TermArena};

/// The problem in the form that the search can sample, or `None` if it has that form.
pub fn prepare_draws<'a>(terms: &TermArena<'a>, problem: &Problem<'a>) -> Option<Problem<'a>> {
    let factored = super::joint_normal::factor_joint_normals(terms, problem);
    mark_random_symbols(terms, factored.as_ref().unwrap_or(problem)).or(factored)
}

/// The problem with its sampled symbols, and those defined from them, marked as random. Otherwise the expression
/// would be evaluated as one more variable, unrelated to its operands. `None` if no such claim is made.
fn mark_random_symbols<'a>(terms: &TermArena<'a>, problem: &Problem<'a>) -> Option<Problem<'a>> {
    let claimed = problem.claim.find_all(Op::Follows).into_iter().map(|statement| statement.domain().body());
    let subjects: Vec<Term> = claimed.filter(|subject| !subject.is_random()).collect();
    if subjects.is_empty() {
        return None;
    }
    let facts = split_clauses(terms, &problem.facts.iter().map(|fact| fact.proposition).collect::<Vec<_>>());
    let get_symbol = |term: Term<'a>| Head::of(term).map(|head| head.symbol);
    let draws = facts.iter().filter(|fact| fact.atom.op() == Op::Follows);
    let mut symbols: Vec<Term> = draws.filter_map(|draw| get_symbol(draw.atom.domain().body())).collect();
    let sampled_count = symbols.len();
    let mut next_index = 0;
    while let Some(&symbol) = symbols.get(next_index) {
        next_index += 1;
        let definitions = facts.iter().filter(|fact| fact.atom.op() == Op::Eq && fact.atom.body().contains(symbol));
        for defined in definitions.filter_map(|fact| get_symbol(fact.atom.domain())) {
            if defined.role() != Some(Role::Function) && !symbols.contains(&defined) {
                symbols.push(defined);
            }
        }
    }
    let is_derived = |subject: &Term<'a>| {
        get_symbol(*subject).is_none_or(|symbol| !symbols[..sampled_count].contains(&symbol))
            && symbols.iter().any(|&symbol| subject.contains(symbol))
    };
    if !subjects.iter().any(is_derived) {
        return None;
    }
    let to_random =
        |&symbol: &Term<'a>| Some((symbol, terms.symbol(symbol.name(), symbol.role()?, symbol.shape(), true)));
    let pairs: Vec<_> = symbols.iter().filter_map(to_random).collect();
    let mark_fact = |fact: &Fact<'a>| Fact { proposition: terms.replace(fact.proposition, &pairs), ..*fact };
    Some(Problem { facts: problem.facts.iter().map(mark_fact).collect(), claim: terms.replace(problem.claim, &pairs) })
}
