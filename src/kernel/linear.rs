//! Sums, integrals, means and derivatives are linear.

use super::probability::would_capture;
use super::well_definedness::may_be_empty;
use super::{Discharger, Kernel, Theorem, discharge_condition};
use crate::term::{Op, Term, TermArena, TermList};

/// A linear operator, with its operand opened.
struct Operator<'a> {
    term: Term<'a>,
    /// `None` for a mean, which acts on the random symbols.
    local: Option<Term<'a>>,
    operand: Term<'a>,
}

impl<'a> Operator<'a> {
    fn of(terms: &TermArena<'a>, term: Term<'a>) -> Option<Self> {
        match term.view() {
            (Op::Expect, &[operand, _]) => Some(Operator { term, local: None, operand }),
            (Op::Sum | Op::Integral | Op::Derivative, &[f, ..]) => {
                let (local, operand) = terms.open(f);
                (term.shape() == operand.shape() || operand.is_scalar()).then_some(Operator {
                    term,
                    local: Some(local),
                    operand,
                })
            }
            _ => None,
        }
    }

    fn apply_to(&self, terms: &TermArena<'a>, operand: Term<'a>) -> Term<'a> {
        let mut args = TermList::from(self.term.args());
        args[0] = self.local.map_or(operand, |local| terms.lambda(args[0].name(), local, local.domain(), operand));
        terms.rebuild(self.term, &args)
    }

    fn is_independent_of(&self, terms: &TermArena<'a>, part: Term<'a>) -> bool {
        if let Some(local) = self.local {
            return !part.contains(local);
        }
        // What a mean is conditional on is as good as fixed.
        let fixed = self.term.body().args().iter().filter(|event| event.op() == Op::At && event.body().is_random());
        let fixed: Vec<_> = fixed.map(|event| (event.body(), terms.zero(event.body().shape()))).collect();
        !part.is_random()
            || !fixed.is_empty()
                && !part.has(Op::Expect)
                && !part.has(Op::Covariance)
                && !terms.replace(part, &fixed).is_random()
    }

    fn is_infinite(&self) -> bool {
        self.term.op() == Op::Sum && self.local.is_some_and(|local| local.domain().has(Op::Infinity))
    }

    /// Whether it acts entry by entry, which a gradient does not.
    fn is_entrywise(&self) -> bool {
        self.term.op() != Op::Derivative || self.term.body().is_scalar()
    }

    /// The operator on one product, with all that it ignores taken outside.
    fn pull_out(&self, terms: &TermArena<'a>, product: Term<'a>) -> Term<'a> {
        let (mut outside, mut inside): (TermList, TermList) =
            product.parts(Op::Mul).iter().copied().partition(|&factor| self.is_independent_of(terms, factor));
        outside.retain(|factor| !factor.is_one());
        let is_word = |factor: &Term<'a>| !factor.is_scalar() || matches!(factor.op(), Op::MatMul | Op::Trace);
        let words: TermList = inside.iter().copied().filter(is_word).collect();
        let open = words.iter().find(|word| !word.is_scalar());
        let Some(&word) =
            open.or(words.first().filter(|_| words.len() == 1 && product.is_scalar())).filter(|_| self.is_entrywise())
        else {
            outside.push(self.apply_to(terms, terms.mul(&inside)));
            return terms.mul(&outside);
        };
        inside.retain(|factor| *factor != word);
        let repeats = product.parts(Op::Mul).iter().filter(|&&factor| factor == word).count();
        inside.extend(std::iter::repeat_n(word, repeats - 1));
        let whole = if word.op() == Op::Trace { word.body() } else { word };
        let mut letters = TermList::from(whole.parts(Op::MatMul));
        let fixed = |letter: &Term<'a>| self.is_independent_of(terms, *letter);
        // A scalar word is a trace, which may be turned so that a fixed run comes first.
        let count = letters.len();
        let turn = (0..count)
            .find(|&at| word.is_scalar() && fixed(&letters[at]) && !fixed(&letters[(at + count - 1) % count]));
        letters.rotate_left(turn.unwrap_or(0));
        let start = letters.iter().position(|letter| !fixed(letter)).unwrap_or(0);
        let end = letters.iter().rposition(|letter| !fixed(letter)).map_or(count, |last| last + 1);
        if (start, end) == (0, count) && outside.is_empty() {
            return self.apply_to(terms, product);
        }
        inside.push(if (start, end) == (0, count) { word } else { terms.product(&letters[start..end]) });
        let core = self.apply_to(terms, terms.mul(&inside));
        let around = terms.product(&[&letters[..start], &[core], &letters[end..]].concat());
        outside.push(if word.is_scalar() { terms.make(Op::Trace, &[around]) } else { around });
        terms.mul(&outside)
    }
}

impl<'a> Kernel<'a> {
    /// Splits a linear operator over a sum, and takes out the factors that it ignores.
    pub fn apply_linearity(&self, term: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let (terms, operator) = (self.terms, Operator::of(self.terms, term)?);
        // The parts of a series that converges need not.
        (!operator.is_infinite() || operator.operand.op() != Op::Add).then_some(())?;
        let parts: TermList =
            operator.operand.parts(Op::Add).iter().map(|&part| operator.pull_out(terms, part)).collect();
        let to = Some(terms.add(&parts)).filter(|&to| to != term && to.shape() == term.shape())?;
        // What comes out of an empty sum must be defined by itself.
        let premises = match operator.local.map(Term::domain).filter(|&domain| may_be_empty(domain)) {
            Some(range) => match discharge_condition(discharger, terms.make(Op::Le, range.args())) {
                Some(inhabited) => vec![inhabited],
                None => {
                    let outside =
                        parts.iter().flat_map(|part| part.parts(Op::Mul)).filter(|factor| factor.op() != term.op());
                    self.prove_defined(
                        terms.make(Op::Tuple, &outside.copied().collect::<TermList>()),
                        Some(term),
                        discharger,
                    )?
                }
            },
            None => Vec::new(),
        };
        Some(self.built_in("linearity", term, to, &premises))
    }

    /// Puts a sum of multiples of operators like `model` under one. A mean, or a sum from 1, takes in other terms too.
    pub fn collect_operands(&self, term: Term<'a>, model: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, mut operator) =
            (self.terms, Operator::of(self.terms, model).filter(|_| model.op() != Op::Derivative)?);
        operator.local =
            operator.local.map(|local| terms.make_local(local.name(), local.domain(), term.level().max(model.level())));
        let setting = |other: Term<'a>| if other.op() == Op::Expect { other.body() } else { other.domain().domain() };
        let alike = |factor: &Term<'a>| factor.op() == model.op() && setting(*factor) == setting(model);
        let mut parts = TermList::new();
        for part in term.parts(Op::Add) {
            let mut factors = TermList::from(part.parts(Op::Mul));
            let inside = match (factors.iter().position(alike).map(|at| factors.remove(at)), setting(model).view()) {
                (Some(found), _) => {
                    operator.local.map_or(found.domain(), |local| terms.apply_lambda(found.domain(), local))
                }
                (None, (Op::Events, _)) => terms.int(1),
                (None, (Op::Range, &[low, high]))
                    if low.is_one() && !may_be_empty(setting(model)) && !high.is_infinite() =>
                {
                    terms.recip(high)
                }
                _ => return None,
            };
            factors.iter().all(|&factor| operator.is_independent_of(terms, factor)).then_some(())?;
            factors.push(inside);
            parts.push(terms.mul(&factors));
        }
        Some(self.built_in("linearity", term, operator.apply_to(terms, terms.add(&parts)), &[]))
    }

    /// The limit of an elementary function, at a point where the discharger shows it to be defined.
    pub fn apply_continuity(&self, term: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let (Op::Limit, &[f, point]) = term.view() else { return None };
        let (local, body) = self.terms.open(f);
        // A function that a given defines may jump.
        let is_unspecified = |call: Term<'a>| {
            let mut functions = call.domain().find_all(Op::Symbol).into_iter();
            functions.all(|function| {
                !self.facts.iter().any(|fact| fact.has(Op::ForAll) && fact.has(Op::Eq) && fact.contains(function))
            })
        };
        let mut smooth = !point.is_infinite() && !would_capture(f, point);
        body.walk(&mut |part| {
            let varies = part != local && part.contains(local);
            smooth &= !varies
                || match part.op() {
                    Op::Sign | Op::Floor | Op::Ceil => false,
                    Op::Pow => {
                        !part.body().contains(local) || part.domain().number().is_some_and(|base| base.is_positive())
                    }
                    Op::Sum => !part.domain().domain().contains(local) && !part.has(Op::Infinity),
                    Op::Apply => is_unspecified(part),
                    Op::Derivative => ![Op::Abs, Op::Max, Op::Min, Op::Pow].iter().any(|&op| part.has(op)),
                    op => {
                        op.is_entrywise()
                            || matches!(op, Op::Add | Op::Mul | Op::Max | Op::Min | Op::Lambda)
                            || (Op::MatMul..=Op::Det).contains(&op)
                    }
                };
            varies
        });
        let value = smooth.then(|| self.terms.apply_lambda(f, point))?;
        Some(self.built_in("continuity", term, value, &self.prove_defined(value, None, discharger)?))
    }

    /// Takes an entry, a trace or a transpose inside a linear operator.
    pub fn push_inside(&self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (Op::Entry | Op::Trace | Op::Transpose, &[inner, ref location @ ..]) = term.view() else { return None };
        let terms = self.terms;
        let (mut operator, mut args) =
            (Operator::of(terms, inner).filter(Operator::is_entrywise)?, TermList::from(term.args()));
        if operator.local.is_some() {
            let local = terms.make_local(inner.domain().name(), inner.domain().domain(), term.level());
            (operator.local, operator.operand) = (Some(local), terms.apply_lambda(inner.domain(), local));
        }
        args[0] = operator.operand;
        let to = operator.apply_to(terms, terms.rebuild(term, &args));
        (!location.iter().any(|index| index.is_random())).then(|| self.built_in("linearity", term, to, &[]))
    }

    /// Swaps a linear operator with the one that is its whole operand.
    pub fn swap_operators(&self, term: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let (terms, outer) = (self.terms, Operator::of(self.terms, term)?);
        let mut inner = Operator::of(terms, outer.operand)?;
        if inner.local.is_some() {
            let f = inner.term.domain();
            let local =
                terms.make_local(f.name(), f.domain(), inner.term.level().max(outer.local.map_or(0, Term::level)));
            (inner.local, inner.operand) = (Some(local), terms.apply_lambda(f, local));
        }
        // The bounds, point or condition of each must be fixed for the other.
        let setting = |operator: &Operator<'a>| operator.apply_to(terms, terms.int(1));
        let apart = outer.is_independent_of(terms, setting(&inner)) && inner.is_independent_of(terms, setting(&outer));
        (apart && (outer.local.is_some() || inner.local.is_some()) && inner.is_entrywise()).then_some(())?;
        let finite = |operator: &Operator<'a>| operator.term.op() == Op::Sum && !operator.is_infinite();
        let delicate =
            [&outer, &inner].iter().any(|operator| operator.term.op() == Op::Derivative || operator.is_infinite());
        let regular = match delicate && !finite(&outer) && !finite(&inner) {
            true => Some(discharge_condition(discharger, terms.make(Op::Regular, &[]))?),
            false => None,
        };
        Some(self.built_in(
            "swap",
            term,
            inner.apply_to(terms, outer.apply_to(terms, inner.operand)),
            regular.as_slice(),
        ))
    }
}
