//! Replaces what is hard to model by unspecified functions.
//!
//! That forgets how densities, means and integrals are related, so a point that is found this way refutes nothing.
//! It does show that the facts have no plain contradiction, and a claim that holds there holds for any values.

use super::{ValueRange, mix_hash};
use crate::term::{Op, Role, Term, TermArena, TermList};

pub struct Opaque<'a> {
    terms: &'a TermArena<'a>,
    /// Each new function, with the values that it may take.
    pub functions: Vec<(Term<'a>, ValueRange)>,
}

fn is_random(term: Term<'_>) -> bool {
    [Op::Prob, Op::Expect, Op::Covariance, Op::Support].into_iter().any(|op| term.has(op))
}

impl<'a> Opaque<'a> {
    pub fn new(terms: &'a TermArena<'a>) -> Self {
        Opaque { terms, functions: Vec::new() }
    }

    pub fn make_opaque(&mut self, term: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        terms.map(term, &mut |part, _| match part.view() {
            (Op::Follows | Op::Independent, _) => Some(terms.make(Op::True, &[])),
            (Op::Support, _) => Some(terms.make_space(part.shape())),
            (Op::Prob, &[measure, events, conditions]) => {
                Some(self.replace_density(part, measure, [events, conditions]))
            }
            (Op::Expect, &[body, _]) if body.op() == Op::Indicator => {
                Some(self.abstract_whole_term(part, ValueRange { high: 1.0, ..ValueRange::NOT_NEGATIVE }))
            }
            (Op::Covariance, &[a, b, _]) if a == b && a.is_scalar() => {
                Some(self.abstract_whole_term(part, ValueRange::NOT_NEGATIVE))
            }
            (Op::Expect | Op::Covariance, _) => Some(self.abstract_whole_term(part, ValueRange::ANY)),
            (Op::Sum, &[f]) if f.domain().op() != Op::Support && !f.domain().has(Op::Infinity) => None,
            (op, _) if (Op::Sum..=Op::Infimum).contains(&op) && op != Op::Product => {
                (is_random(part) || part.has(Op::Apply) || part.has(Op::Distribution))
                    .then(|| self.abstract_whole_term(part, ValueRange::ANY))
            }
            _ => None,
        })
    }

    fn make_opaque_call(&mut self, key: u64, like: Term<'a>, arguments: &[Term<'a>], allowed: ValueRange) -> Term<'a> {
        let function = self.terms.symbol(&key.to_string(), Role::Function, like.shape(), false);
        self.functions.push((function, allowed));
        // With an argument, even a defined value is held to what is allowed.
        self.terms.apply(function, &[&[self.terms.int(1)], arguments].concat())
    }

    /// One function for all densities of the same variables given the same others.
    fn replace_density(&mut self, prob: Term<'a>, measure: Term<'a>, sides: [Term<'a>; 2]) -> Term<'a> {
        let (mut key, mut arguments) = (measure.parts(Op::Apply)[0].fingerprint(), TermList::new());
        arguments.extend_from_slice_copy(&measure.parts(Op::Apply)[1..]);
        for side in sides {
            let mut events = side.args().to_vec();
            if events.iter().any(|event| event.op() != Op::At) {
                return self.abstract_whole_term(prob, ValueRange::NOT_NEGATIVE);
            }
            events.sort_by_key(|at| at.domain().name());
            for at in events {
                key = at.domain().name().bytes().fold(mix_hash(key, 1), |key, byte| mix_hash(key, byte.into()));
                arguments.extend(at.domain().args().iter().copied().chain([at.body()]));
            }
            key = mix_hash(key, 0);
        }
        let arguments: TermList = arguments.into_iter().map(|argument| self.make_opaque(argument)).collect();
        self.make_opaque_call(key, prob, &arguments, ValueRange::NOT_NEGATIVE)
    }

    /// A function of the variables that are bound outside the term.
    fn abstract_whole_term(&mut self, term: Term<'a>, allowed: ValueRange) -> Term<'a> {
        let (terms, mut outer) = (self.terms, TermList::new());
        let closed = terms.map(term, &mut |part, depth| {
            if part.op() != Op::Bound || part.index() < depth {
                return (part.loose_depth() <= depth).then_some(part);
            }
            let variable = terms.make_variable(Op::Bound, part.index() - depth, part.shape());
            let position = outer.iter().position(|&known| known == variable).unwrap_or(outer.len());
            outer.extend((position == outer.len()).then_some(variable));
            Some(terms.make_variable(Op::Metavariable, position, part.shape()))
        });
        self.make_opaque_call(closed.fingerprint(), term, &outer, allowed)
    }
}
