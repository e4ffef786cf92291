//! Sums whose terms are differences `F(i + 1) - F(i)`.

use super::factor::by_powers;
use super::prover::Prover;
use crate::kernel::Theorem;
use crate::term::{Op, Term, TermList};

/// The highest power of the index in a summand, and the largest distance between two of its poles.
const MAX_DEGREE: i64 = 8;

impl<'a> Prover<'_, 'a> {
    pub fn telescope_sum(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, (index, summand)) = (self.terms, self.terms.open(term.domain()));
        let (function, &[start, end]) = (self.find_antidifference(summand, index)?, index.domain().args()) else {
            return None;
        };
        if !end.is_infinite() {
            return self.apply_named_rule(
                "telescoping-sum",
                term,
                &[("F", terms.close(index, function))],
                &mut Self::prove_without_search,
            );
        }
        let domain = terms.make(Op::Span, &[start, end]);
        let function = terms.lambda("x", index, domain, function);
        let values = [("F", function), ("domain", domain), ("v", self.limit_of(function, end)?)];
        self.apply_named_rule("telescoping-series", term, &values, &mut Self::prove_without_search)
    }

    /// A candidate for `F`, where `summand` is in normal form.
    pub fn find_antidifference(&mut self, summand: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
        self.cancel_poles(summand, index).or_else(|| self.lower_degree(summand, index))
    }

    /// For partial fractions whose poles are whole numbers apart and whose weights add up to zero.
    fn cancel_poles(&mut self, summand: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
        let (terms, fractions) = (self.terms, self.split_partial_fractions(summand, index)?);
        let weights: TermList = fractions.iter().map(|fraction| fraction[0]).collect();
        self.normalise(terms.add(&weights)).to().is_zero().then_some(())?;
        let first = fractions[0][1];
        let mut offsets = Vec::new();
        for &[_, root] in &fractions {
            let offset = self.normalise(terms.sub(root, first)).to().integer();
            offsets.push(offset.filter(|offset| (-MAX_DEGREE..=MAX_DEGREE).contains(offset))?);
        }
        let largest = *offsets.iter().max()?;
        let mut parts = TermList::new();
        for (weight, offset) in weights.into_iter().zip(offsets) {
            for shift in offset + 1..=largest {
                let pole = terms.add(&[first, terms.int(shift)]);
                parts.push(terms.div(weight, self.normalise(terms.sub(index, pole)).to()));
            }
        }
        Some(terms.add(&parts))
    }

    /// For a polynomial times a geometric sequence: removes the highest power of `index` until nothing is left.
    fn lower_degree(&mut self, summand: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
        let terms = self.terms;
        let shift = |term| terms.replace(term, &[(index, terms.add(&[index, terms.int(1)]))]);
        let get_degree = |key: Term<'a>| {
            let degrees = key.parts(Op::Mul).iter().map(|&factor| match factor.view() {
                (Op::Pow, &[base, exponent]) if base == index => exponent.integer(),
                _ => Some((factor == index).into()),
            });
            degrees.max().flatten().filter(|degree| (0..=MAX_DEGREE).contains(degree))
        };
        let (mut remainder, mut parts) = (summand, TermList::new());
        for _ in 0..=MAX_DEGREE {
            let (key, weight) =
                by_powers(terms, remainder, index).into_iter().max_by_key(|group| get_degree(group.0))?;
            let degree = get_degree(key)?;
            let geometric = self.normalise(terms.div(key, terms.pow(index, terms.int(degree)))).to();
            let ratio = self.normalise(terms.div(shift(geometric), geometric)).to();
            let part = match ratio.is_one() {
                _ if ratio.contains(index) => return None,
                true => terms.div(terms.mul(&[weight, key, index]), terms.int(degree + 1)),
                false => terms.div(terms.mul(&[weight, key]), terms.sub(ratio, terms.int(1))),
            };
            parts.push(part);
            remainder = self.normalise(terms.sub(remainder, terms.sub(shift(part), part))).to();
            let groups = by_powers(terms, remainder, index);
            let mut kept = TermList::new();
            for (key, weight) in groups {
                kept.extend(self.prove_zero(weight).is_none().then(|| terms.mul(&[weight, key])));
            }
            remainder = terms.add(&kept);
            if remainder.is_zero() {
                return Some(terms.add(&parts));
            }
        }
        None
    }
}
