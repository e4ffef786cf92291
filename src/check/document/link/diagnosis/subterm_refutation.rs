//! A counterexample for a step that can't be evaluated whole, as when an error makes its integral diverge.
//!
//! The repaired step is proved, so the written one is true only if the edit changed no value. The two are
//! unwrapped in parallel, through operations that keep a difference, until the parts that are left can be compared.

use crate::check::document::link::term_queries::has_probability;
use crate::check::outcome::{Outcome, Verdict};
use crate::check::signs::make_convention;
use crate::refute::{self, Effort, Finding};
use crate::term::{Fact, Op, Problem, Role, Term, TermArena};
use crate::{print, rewrite};

/// How many layers are unwrapped.
const MAX_DEPTH: usize = 16;

pub fn refute_edited_subterm<'a>(
    terms: &'a TermArena<'a>,
    written: Term<'a>,
    repaired: &Problem<'a>,
) -> Option<Outcome> {
    let used = rewrite::prove(terms, repaired).ok()?.facts;
    let is_range = |fact: &Fact<'a>| !fact.proposition.has(Op::Eq) && !fact.proposition.has(Op::Follows);
    let facts = repaired.facts.iter().enumerate().filter(|(position, fact)| is_range(fact) || used.contains(position));
    let facts: Vec<_> = facts.map(|(_, fact)| *fact).collect();
    let layers = std::iter::successors(Some((written, repaired.claim)), |&pair| unwrap_layer(terms, &facts, pair));
    layers.take(MAX_DEPTH).filter(|(wrong, _)| !wrong.op().is_proposition()).find_map(|(wrong, right)| {
        // Facts about moments are hard to satisfy, and constrain no plain symbols.
        let mut facts = facts.clone();
        facts.retain(|fact| has_probability(wrong) || !has_probability(fact.proposition));
        let Finding::Refuted(found) = compare_subterms(terms, &facts, Op::Eq, (wrong, right), Effort::Quick) else {
            return None;
        };
        let [wrong, right] = [wrong, right].map(print::unicode);
        Some(Outcome {
            counterexample: Some(found),
            notes: vec![format!("the two values are those of {wrong} and of {right}, with which the step is proved")],
            ..Outcome::new(Verdict::Refuted, "")
        })
    })
}

type Pair<'a> = (Term<'a>, Term<'a>);

fn compare_subterms<'a>(
    terms: &'a TermArena<'a>,
    facts: &[Fact<'a>],
    op: Op,
    (a, b): Pair<'a>,
    effort: Effort,
) -> Finding {
    let mut problem = Problem { facts: facts.to_vec(), claim: terms.make(op, &[a, b]) };
    // A counterexample shows the values of symbols, so an opened variable becomes one.
    while let Some(&local) = problem.claim.find_all(Op::Local).iter().max_by_key(|local| local.level()) {
        let symbol = terms.symbol(local.name(), Role::Value, local.shape(), false);
        if problem.claim.contains(symbol) || local.domain().op() != Op::Reals && local.domain().op() != Op::Span {
            break;
        }
        problem.claim = terms.replace(problem.claim, &[(local, symbol)]);
        if let (Op::Span, &[from, to]) = local.domain().view() {
            let bounds = [(Op::Gt, from), (Op::Lt, to)].into_iter().filter(|(_, end)| !end.is_infinite());
            problem.facts.extend(bounds.map(|(op, end)| make_convention(terms.make(op, &[symbol, end]))));
        }
    }
    refute::search(terms, &problem, effort)
}

/// The parts of two terms that differ, if the terms must differ when those do.
fn unwrap_layer<'a>(terms: &'a TermArena<'a>, facts: &[Fact<'a>], (a, b): Pair<'a>) -> Option<Pair<'a>> {
    if let Some(rest) = remove_shared(terms, Op::Add, (a, b)) {
        return Some(rest);
    }
    if let Some(rest) = remove_shared(terms, Op::Mul, (a, b)) {
        let mut shared = a.parts(Op::Mul).iter().filter(|factor| b.parts(Op::Mul).contains(factor));
        return shared.all(|&factor| !may_vanish(terms, facts, factor)).then_some(rest);
    }
    if a.op() != b.op() || a.args().len() != b.args().len() {
        return None;
    }
    let mut differing = a.args().iter().copied().zip(b.args().iter().copied()).filter(|(a, b)| a != b);
    let (f, g) = differing.next().filter(|(f, g)| f.shape() == g.shape())?;
    let bodies = || {
        (f.op() == Op::Lambda && g.op() == Op::Lambda && f.domain() == g.domain()).then(|| {
            let local = terms.make_local(f.name(), f.domain(), f.level().max(g.level()));
            (terms.apply_lambda(f, local), terms.apply_lambda(g, local))
        })
    };
    match a.view() {
        (Op::Or, _) => Some((f, g)),
        _ if differing.next().is_some() => None,
        (Op::Eq | Op::Implies | Op::And | Op::Exp | Op::Log | Op::Inverse | Op::Transpose, _) => Some((f, g)),
        (Op::Pow, [_, exponent]) if exponent.integer().is_none_or(|n| n % 2 != 0) => Some((f, g)),
        (Op::ForAll, _) => bodies(),
        // A difference that only adds a constant has no derivative.
        (Op::Derivative, &[_, point]) => {
            let (at_f, at_g) = (terms.apply_lambda(f, point), terms.apply_lambda(g, point));
            let is_scaled = f.op() == Op::Lambda && remove_shared(terms, Op::Add, (at_f, at_g)).is_none();
            (is_scaled && at_f.op() == Op::Integral).then_some((at_f, at_g))
        }
        (Op::Integral, _) => bodies().filter(|&pair| is_weighted(facts, pair.0) || is_one_sided(terms, facts, pair)),
        _ => None,
    }
}

/// Whether a factor may be zero throughout, as an integral or a mean may.
fn may_vanish<'a>(terms: &'a TermArena<'a>, facts: &[Fact<'a>], factor: Term<'a>) -> bool {
    match factor.view() {
        (Op::Integral, &[f]) => {
            let body = terms.open(f).1;
            let preserves_difference = is_weighted(facts, body) || is_one_sided(terms, facts, (body, terms.int(0)));
            !preserves_difference || body.parts(Op::Mul).iter().any(|&part| may_vanish(terms, facts, part))
        }
        (Op::Prob | Op::Exp | Op::Log, _) => false,
        _ => [Op::Integral, Op::Expect, Op::Covariance, Op::Limit, Op::Derivative].iter().any(|&op| factor.has(op)),
    }
}

/// Two sums, or two products, less what they have in common.
fn remove_shared<'a>(terms: &'a TermArena<'a>, op: Op, (a, b): Pair<'a>) -> Option<Pair<'a>> {
    let (mut own, mut other) = (Vec::new(), b.parts(op).to_vec());
    for &part in a.parts(op) {
        match other.iter().position(|&same| same == part && (op == Op::Add || part.is_scalar())) {
            Some(same) => drop(other.swap_remove(same)),
            None => own.push(part),
        }
    }
    let is_rest = own.len() < a.parts(op).len() && (op == Op::Mul || !own.is_empty() && !other.is_empty());
    is_rest.then(|| (terms.make(op, &own), terms.make(op, &other)))
}

/// Whether an integrand is weighted by a density of which nothing is known: its mass may lie where the two differ.
fn is_weighted(facts: &[Fact<'_>], integrand: Term<'_>) -> bool {
    integrand.parts(Op::Mul).iter().any(|factor| factor.op() == Op::Prob)
        && !facts.iter().any(|fact| fact.proposition.has(Op::Prob) || fact.proposition.has(Op::Follows))
}

/// Whether one integrand is never below the other, so that their difference can't cancel.
fn is_one_sided<'a>(terms: &'a TermArena<'a>, facts: &[Fact<'a>], pair: Pair<'a>) -> bool {
    let holds = |op| matches!(compare_subterms(terms, facts, op, pair, Effort::Thorough), Finding::Held { .. });
    pair.0.is_scalar() && (holds(Op::Ge) || holds(Op::Le))
}
