//! Where a term is defined.

use super::{Discharger, InferenceRule, Kernel, Theorem, discharge_condition};
use crate::term::distributions;
use crate::term::{Op, Term, TermArena};
use rustc_hash::FxHashSet;

/// A term is defined wherever all its conditions hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition<'a> {
    pub proposition: Term<'a>,
    /// It holds wherever the term is defined.
    pub necessary: bool,
}

/// The conditions of a closed term, inner ones first. Integrals, means and limits are taken to exist.
pub fn collect_conditions<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Vec<Condition<'a>> {
    let mut found = Vec::new();
    collect_from_term(terms, term, &mut FxHashSet::default(), &mut found);
    found
}

const PARTIAL: [Op; 15] = [
    Op::Expect,
    Op::Pow,
    Op::Log,
    Op::Tan,
    Op::Arcsin,
    Op::Arccos,
    Op::Gamma,
    Op::Digamma,
    Op::Trigamma,
    Op::Factorial,
    Op::Binomial,
    Op::Beta,
    Op::Inverse,
    Op::Prob,
    Op::Distribution,
];

fn collect_from_term<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    seen: &mut FxHashSet<Term<'a>>,
    found: &mut Vec<Condition<'a>>,
) {
    if term.op().is_leaf() || !PARTIAL.iter().any(|&op| term.has(op)) || !seen.insert(term) {
        return;
    }
    match term.view() {
        (Op::Lambda, _) => collect_body_conditions(terms, term, &|_, _| false, found),
        (Op::Sum | Op::Product | Op::Stack | Op::Image, &[f]) if f.domain().op() != Op::Support => {
            collect_body_conditions(terms, f, &|_, _| true, found);
        }
        // An integrand may be undefined at some points, so its conditions only bind unspecified functions.
        (Op::Sum | Op::Integral, &[f]) => collect_body_conditions(
            terms,
            f,
            &|local, condition| only_within(&[Op::Apply, Op::Prob], local, condition),
            found,
        ),
        (op, &[f]) if op.is_optimiser() => {
            let mut all = Vec::new();
            collect_body_conditions(terms, f, &|_, _| false, &mut all);
            // It ranges over the points where its body is defined.
            found.extend(all.into_iter().filter(|condition| condition.proposition.op() != Op::ForAll));
        }
        (Op::Derivative, &[f, point]) => {
            collect_from_term(terms, point, seen, found);
            collect_from_term(terms, terms.apply_lambda(f, point), seen, found);
        }
        (Op::If, &[test, then, otherwise]) => {
            collect_from_term(terms, test, seen, found);
            for (guard, branch) in [(test, then), (terms.make(Op::Not, &[test]), otherwise)] {
                let guarded = |inner: Condition<'a>| Condition {
                    proposition: terms.make(Op::Implies, &[guard, inner.proposition]),
                    necessary: false,
                };
                found.extend(collect_conditions(terms, branch).into_iter().map(guarded));
            }
        }
        (op, args) => {
            let start = found.len();
            args.iter().for_each(|&arg| collect_from_term(terms, arg, seen, found));
            // A conditional mean only sees its body where the condition holds.
            if matches!(op, Op::Expect | Op::Covariance) && !term.body().args().is_empty() {
                found[start..].iter_mut().for_each(|inner| inner.necessary &= !inner.proposition.is_random());
            }
            collect_head_conditions(terms, term, found);
        }
    }
}

/// The conditions of a lambda's body. Those on its variable stay necessary if `binding` says so.
fn collect_body_conditions<'a>(
    terms: &TermArena<'a>,
    lambda: Term<'a>,
    binding: &dyn Fn(Term<'a>, Term<'a>) -> bool,
    found: &mut Vec<Condition<'a>>,
) {
    let (local, body) = terms.open(lambda);
    let may_be_empty = may_be_empty(lambda.domain());
    for Condition { proposition, necessary } in collect_conditions(terms, body) {
        let mentioned = proposition.contains(local);
        found.push(match mentioned || may_be_empty {
            true => Condition {
                proposition: terms.make(Op::ForAll, &[terms.close(local, proposition)]),
                necessary: necessary && (!mentioned || binding(local, proposition)),
            },
            false => Condition { proposition, necessary },
        });
    }
}

/// By convention a sum up to a lone symbol has a term; up to `n - 1`, or from `j`, it may have none.
pub(super) fn may_be_empty(domain: Term<'_>) -> bool {
    match domain.view() {
        (Op::Range, &[low, high]) => {
            !(matches!(low.integer(), Some(..=1)) && matches!(high.op(), Op::Symbol | Op::Apply | Op::Infinity))
        }
        _ => false,
    }
}

fn only_within<'a>(ops: &[Op], local: Term<'a>, term: Term<'a>) -> bool {
    term != local
        && (ops.contains(&term.op())
            || !term.may_contain(local)
            || term.visit_args().iter().all(|&arg| only_within(ops, local, arg)))
}

/// What the head of `term` asks of its arguments.
fn collect_head_conditions<'a>(terms: &TermArena<'a>, term: Term<'a>, found: &mut Vec<Condition<'a>>) {
    let compare = |op: Op, a: Term<'a>, b: i64| terms.make(op, &[a, terms.int(b)]);
    let whole = |a: Term<'a>| terms.make(Op::In, &[a, terms.make(Op::Integers, &[])]);
    let both = |a: Term<'a>, b: Term<'a>| terms.make(Op::And, &[a, b]);
    let mut push = |proposition: Term<'a>, necessary: bool| found.push(Condition { proposition, necessary });
    match term.view() {
        (Op::Pow, &[base, exponent]) if !base.is_scalar() => {
            push(both(whole(exponent), compare(Op::Ge, exponent, 0)), false)
        }
        (Op::Pow, &[base, exponent]) => match exponent.number() {
            _ if base.number().is_some_and(|base| base.is_positive()) => {}
            Some(power) => match (power.has_even_denominator(), power.is_negative()) {
                (true, true) => push(compare(Op::Gt, base, 0), true),
                (true, false) => push(compare(Op::Ge, base, 0), true),
                (false, true) => push(compare(Op::Ne, base, 0), true),
                (false, false) => {}
            },
            None => {
                let never_zero = terms.make(Op::Or, &[compare(Op::Ge, exponent, 0), compare(Op::Ne, base, 0)]);
                let real = terms.make(Op::Or, &[compare(Op::Ge, base, 0), whole(exponent)]);
                push(terms.make(Op::Or, &[compare(Op::Gt, base, 0), both(never_zero, real)]), false);
            }
        },
        (Op::Inverse, &[matrix]) => push(compare(Op::Ne, terms.make(Op::Det, &[matrix]), 0), true),
        (op, &[matrix]) if op.is_entrywise() && !matrix.is_scalar() && PARTIAL.contains(&op) => {
            push(terms.make(Op::False, &[]), false)
        }
        (Op::Log, &[a]) => push(compare(Op::Gt, a, 0), true),
        (Op::Tan, &[a]) => push(compare(Op::Ne, terms.make(Op::Cos, &[a]), 0), true),
        (Op::Arcsin | Op::Arccos, &[a]) => push(both(compare(Op::Ge, a, -1), compare(Op::Le, a, 1)), true),
        (Op::Gamma | Op::Digamma | Op::Trigamma, &[a]) => push(compare(Op::Gt, a, 0), false),
        (Op::Factorial, &[a]) => push(compare(Op::Gt, a, -1), false),
        (Op::Binomial, &[n, k]) => {
            let by_gamma = [n, k, terms.sub(n, k)].map(|a| compare(Op::Gt, a, -1));
            push(terms.make(Op::Or, &[whole(k), terms.make(Op::And, &by_gamma)]), false);
        }
        (Op::Beta, &[a, b]) => push(both(compare(Op::Gt, a, 0), compare(Op::Gt, b, 0)), true),
        (Op::Prob, &[measure, _, given]) if !given.args().is_empty() => {
            push(compare(Op::Gt, terms.make(Op::Prob, &[measure, given, terms.make(Op::Events, &[])]), 0), true);
        }
        (Op::Expect, &[_, given])
            if let Some((indicator, rest)) = super::probability::split_indicator(terms, given) =>
        {
            push(compare(Op::Gt, terms.make(Op::Expect, &[indicator, rest]), 0), true);
        }
        (Op::Distribution, _) => distributions::parameter_conditions(terms, term)
            .into_iter()
            .flatten()
            .for_each(|condition| push(condition, true)),
        _ => {}
    }
}

impl<'a> Kernel<'a> {
    /// What must hold for the claim and the unquantified givens to be defined.
    pub fn get_granted(&self) -> &[Theorem<'a>] {
        self.granted.get_or_init(|| {
            let (mut seen, mut granted) = (FxHashSet::default(), Vec::new());
            let givens = self
                .iter_hypotheses()
                .filter(|given| !given.from().has(Op::ForAll))
                .map(|given| (given.from(), Some(given)));
            for (source, given) in [(self.claim, None)].into_iter().chain(givens) {
                // Alternatives may each be meant for different points.
                for Condition { proposition, necessary } in collect_conditions(self.terms, source) {
                    if necessary && !source.has(Op::Or) && seen.insert(proposition) {
                        granted.push(self.make_true_theorem(proposition, InferenceRule::Defined, given.as_slice()));
                    }
                }
            }
            granted
        })
    }

    /// Proofs that `term` is defined wherever `beside` is.
    pub(super) fn prove_defined(
        &self,
        term: Term<'a>,
        beside: Option<Term<'a>>,
        discharger: Discharger<'_, 'a>,
    ) -> Option<Vec<Theorem<'a>>> {
        let mut needed = collect_conditions(self.terms, term);
        if let Some(beside) = beside.filter(|_| !needed.is_empty()) {
            // A condition that is only sufficient for `beside` says nothing, except of the same use again.
            let met: FxHashSet<Condition<'a>> = collect_conditions(self.terms, beside).into_iter().collect();
            let is_necessary = |&Condition { proposition, .. }: &Condition<'a>| {
                met.contains(&Condition { proposition, necessary: true })
            };
            needed
                .retain(|condition| !is_necessary(condition) && (term.op() == Op::Lambda || !met.contains(condition)));
        }
        needed.into_iter().map(|condition| discharge_condition(discharger, condition.proposition)).collect()
    }

    /// Narrows an optimiser's domain by those conditions of its body that `keep` picks.
    pub fn narrow_domain(&self, term: Term<'a>, keep: &mut dyn FnMut(Term<'a>) -> bool) -> Option<Theorem<'a>> {
        let (terms, &[f]) = (self.terms, term.args()) else { return None };
        let (local, body) = term.op().is_optimiser().then(|| terms.open(f))?;
        let necessary = collect_conditions(terms, body).into_iter().filter(|condition| condition.necessary);
        let kept: Vec<Term<'a>> =
            necessary.map(|condition| condition.proposition).filter(|&condition| keep(condition)).collect();
        let domain =
            (!kept.is_empty()).then(|| terms.make(Op::Such, &[terms.close(local, terms.make(Op::And, &kept))]))?;
        Some(self.built_in("domain", term, terms.make(term.op(), &[terms.raw_lambda(f.name(), domain, f.body())]), &[]))
    }
}
