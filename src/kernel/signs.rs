//! Signs: how they pass through sums, products and powers, and what they decide.

use super::{InferenceRule, Kernel, Theorem};
use crate::term::{Number, Op, Term};

/// The signs that a scalar may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signs(u8);

const RELATIONS: [(Op, Signs); 6] = [
    (Op::Lt, Signs(1)),
    (Op::Eq, Signs(2)),
    (Op::Le, Signs(3)),
    (Op::Gt, Signs(4)),
    (Op::Ne, Signs(5)),
    (Op::Ge, Signs(6)),
];

impl Signs {
    pub const NEGATIVE: Signs = Signs(1);
    pub const ZERO: Signs = Signs(2);
    pub const POSITIVE: Signs = Signs(4);
    pub const NON_ZERO: Signs = Signs(5);
    pub const NON_NEGATIVE: Signs = Signs(6);
    pub const ANY: Signs = Signs(7);

    /// The signs of `a - b` that a comparison allows.
    pub fn of_relation(op: Op) -> Option<Signs> {
        RELATIONS.iter().find(|(other, _)| *other == op).map(|&(_, signs)| signs)
    }

    pub fn relation(self) -> Option<Op> {
        RELATIONS.iter().find(|(_, other)| *other == self).map(|&(op, _)| op)
    }

    pub fn of_number(number: &Number) -> Signs {
        Signs(if number.is_zero() {
            2
        } else if number.is_negative() {
            1
        } else {
            4
        })
    }

    /// What a proof of `term ⋈ 0` says. Anything else says nothing.
    pub fn from_theorem<'a>(theorem: Option<Theorem<'a>>, term: Term<'a>) -> Signs {
        match theorem.filter(|theorem| theorem.is_truth()).map(|theorem| theorem.from().view()) {
            Some((op, &[left, right])) if left == term && right.is_zero() => {
                Signs::of_relation(op).unwrap_or(Signs::ANY)
            }
            _ => term.number().map_or(Signs::ANY, Signs::of_number),
        }
    }

    pub fn is_subset(self, other: Signs) -> bool {
        self.0 & !other.0 == 0
    }

    pub fn and(self, other: Signs) -> Signs {
        Signs(self.0 & other.0)
    }

    pub fn complement(self) -> Signs {
        Signs(!self.0 & 7)
    }

    pub fn multiply(self, other: Signs) -> Signs {
        let when = |sign: Signs, result: Signs| if sign.is_subset(self) { result.0 } else { 0 };
        let zero = if other.0 == 0 { other } else { Signs::ZERO };
        Signs(when(Signs::POSITIVE, other) | when(Signs::NEGATIVE, other.negate()) | when(Signs::ZERO, zero))
    }

    pub fn add(self, other: Signs) -> Signs {
        let pairs = |a: Signs, b: Signs| a.is_subset(self) && b.is_subset(other);
        if pairs(Signs::POSITIVE, Signs::NEGATIVE) || pairs(Signs::NEGATIVE, Signs::POSITIVE) {
            return Signs::ANY;
        }
        let strict = if self.0 == 0 || other.0 == 0 { 0 } else { (self.0 | other.0) & Signs::NON_ZERO.0 };
        Signs(strict | self.0 & other.0 & Signs::ZERO.0)
    }

    fn negate(self) -> Signs {
        Signs(self.0 >> 2 | self.0 & 2 | (self.0 & 1) << 2)
    }

    /// Where the power is defined.
    pub fn to_the(self, exponent: &Number) -> Signs {
        let base = if exponent.is_negative() { self.and(Signs::NON_ZERO) } else { self };
        match exponent {
            _ if exponent.is_zero() => Signs::POSITIVE,
            _ if exponent.has_even_denominator() => base.and(Signs::NON_NEGATIVE),
            _ if exponent.has_even_numerator() => Signs(base.0 | base.negate().0).and(Signs::NON_NEGATIVE),
            _ => base,
        }
    }
}

impl<'a> Kernel<'a> {
    fn make_sign_theorem(&self, term: Term<'a>, signs: Signs, premises: &[Theorem<'a>]) -> Option<Theorem<'a>> {
        let claim = self.terms.make(signs.relation().filter(|_| term.is_scalar())?, &[term, self.terms.int(0)]);
        Some(self.built_in("sign", claim, self.truth, premises))
    }

    /// The sign of a number, sum, product or numeric power, from what is known of each argument.
    pub fn sign_from_parts(&self, term: Term<'a>, known: &[Option<Theorem<'a>>]) -> Option<Theorem<'a>> {
        let mut parts = term
            .args()
            .iter()
            .enumerate()
            .map(|(index, &arg)| Signs::from_theorem(known.get(index).copied().flatten(), arg));
        let signs = match term.op() {
            Op::Add => parts.fold(Signs::ZERO, Signs::add),
            Op::Mul => parts.fold(Signs::POSITIVE, Signs::multiply),
            Op::Pow => parts.next()?.to_the(term.body().number()?),
            _ => Signs::of_number(term.number()?),
        };
        self.make_sign_theorem(term, signs, &known.iter().flatten().copied().collect::<Vec<_>>())
    }

    /// What a fact about a product or numeric power says of one argument, given what is known of the others.
    pub fn sign_of_part(&self, fact: Theorem<'a>, index: usize, known: &[Option<Theorem<'a>>]) -> Option<Theorem<'a>> {
        let whole = fact.is_certain().then(|| fact.from().domain())?;
        let (part, allowed) = (*whole.args().get(index)?, Signs::from_theorem(Some(fact), whole));
        let others = whole.args().iter().enumerate().filter(|&(other, _)| other != index);
        let rest = others.fold(Signs::POSITIVE, |all, (other, &arg)| {
            all.multiply(Signs::from_theorem(known.get(other).copied().flatten(), arg))
        });
        let mut signs = Signs(0);
        for sign in [Signs::NEGATIVE, Signs::ZERO, Signs::POSITIVE] {
            let result = match whole.op() {
                Op::Mul => sign.multiply(rest),
                Op::Pow if index == 0 => sign.to_the(whole.body().number()?),
                Op::Abs => sign.multiply(sign),
                _ => return None,
            };
            signs.0 |= if result.and(allowed).0 == 0 { 0 } else { sign.0 };
        }
        let claim = self.terms.make(signs.relation().filter(|_| whole.is_scalar())?, &[part, self.terms.int(0)]);
        let premises: Vec<_> = [fact].into_iter().chain(known.iter().flatten().copied()).collect();
        Some(self.make_true_theorem(claim, InferenceRule::BuiltIn("sign"), &premises))
    }

    /// All that two proofs say of the sign of `term`.
    pub fn sign_from_both(&self, term: Term<'a>, first: Theorem<'a>, second: Theorem<'a>) -> Option<Theorem<'a>> {
        self.make_sign_theorem(
            term,
            Signs::from_theorem(Some(first), term).and(Signs::from_theorem(Some(second), term)),
            &[first, second],
        )
    }

    /// `a ⋈ b` as `a - b ⋈ 0`.
    pub fn rewrite_as_difference(&self, comparison: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, (op, &[a, b])) = (self.terms, comparison.view()) else { return None };
        let numeric =
            |side: Term<'a>| !matches!(side.op(), Op::Distribution | Op::Tuple | Op::Lambda) && side.op() < Op::Reals;
        (op.is_comparison() && numeric(a) && numeric(b)).then(|| match b.is_zero() {
            true => self.prove_reflexivity(comparison),
            false => {
                let to = terms.make(op, &[terms.sub(a, b), terms.zero(a.shape())]);
                self.make_theorem(super::Inference {
                    exact: true,
                    ..self.make_inference(comparison, to, InferenceRule::BuiltIn("algebra"), &[])
                })
            }
        })
    }

    /// Takes `term ⋈ 0` to `True` or `False`, if the sign of `term` settles it.
    pub fn settle_sign(&self, comparison: Term<'a>, known: Theorem<'a>) -> Option<Theorem<'a>> {
        if known.proves(comparison) {
            return Some(known);
        }
        let (op, &[term, zero]) = comparison.view() else { return None };
        let (allowed, signs) =
            (Signs::of_relation(op).filter(|_| zero.is_zero())?, Signs::from_theorem(Some(known), term));
        let verdict = if signs.is_subset(allowed) {
            Op::True
        } else {
            signs.is_subset(allowed.complement()).then_some(Op::False)?
        };
        Some(self.built_in("sign", comparison, self.terms.make(verdict, &[]), &[known]))
    }
}
