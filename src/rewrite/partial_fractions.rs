//! Partial fractions of a rational function with simple linear factors in its denominator.

use super::factor::by_powers;
use super::prover::Prover;
use crate::term::{Op, Term};

impl<'a> Prover<'_, 'a> {
    /// The pairs `[c, r]` with `product = Σ c / (x - r)`. `product` is a monomial in normal form with several poles.
    pub fn split_partial_fractions(&mut self, product: Term<'a>, x: Term<'a>) -> Option<Vec<[Term<'a>; 2]>> {
        let (terms, factors) = (self.terms, product.parts(Op::Mul));
        let mut fractions = Vec::new();
        for (position, &factor) in factors.iter().enumerate() {
            if factor.op() != Op::Pow || factor.body().integer() != Some(-1) || !factor.contains(x) {
                continue;
            }
            let groups = by_powers(terms, factor.domain(), x);
            groups.iter().all(|&(key, _)| key == x || key.is_one()).then_some(())?;
            let get = |key: Term<'a>| groups.iter().find(|group| group.0 == key).map_or(terms.int(0), |group| group.1);
            let root = self.normalise(terms.div(terms.neg(get(terms.int(1))), get(x))).to();
            let others = terms.mul(&[&factors[..position], &factors[position + 1..]].concat());
            fractions.push([self.normalise(terms.div(terms.replace(others, &[(x, root)]), get(x))).to(), root]);
        }
        let parts: Vec<_> = fractions.iter().map(|&[weight, root]| terms.div(weight, terms.sub(x, root))).collect();
        (fractions.len() > 1 && self.prove_zero(terms.sub(product, terms.add(&parts))).is_some()).then_some(fractions)
    }
}
