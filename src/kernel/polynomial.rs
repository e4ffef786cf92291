//! Sums of monomials over opaque atoms, with rational exponents and an ordered word of matrices.

use crate::term::budget::{self, cost};
use crate::term::{Number, Op, Shape, Term, TermArena, TermList};
use smallvec::SmallVec;
use std::cmp::Ordering;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial<'a> {
    /// Scalar atoms in order, with non-zero exponents.
    pub factors: SmallVec<(Term<'a>, Number), 3>,
    /// Matrix atoms and their transposes. Empty for a scalar or the identity.
    pub word: SmallVec<Term<'a>, 2>,
}

/// Distinct monomials in order, with non-zero coefficients.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial<'a>(pub Vec<(Monomial<'a>, Number)>);

impl<'a> Monomial<'a> {
    pub fn from_power(atom: Term<'a>, exponent: Number) -> Self {
        let mut monomial = Monomial::default();
        monomial.factors.push((atom, exponent));
        monomial
    }

    pub fn is_one(&self) -> bool {
        self.factors.is_empty() && self.word.is_empty()
    }

    pub fn get_exponent(&self, atom: Term<'a>) -> Number {
        self.factors.iter().find(|(other, _)| *other == atom).map_or(Number::ZERO, |(_, exponent)| exponent.clone())
    }

    /// Multiplies by a power of a scalar atom.
    pub fn raise_atom(&mut self, atom: Term<'a>, exponent: Number) {
        match self.factors.binary_search_by(|(other, _)| other.cmp(&atom)) {
            Err(location) if location == self.factors.len() => self.factors.push((atom, exponent)),
            Err(location) => self.factors.insert(location, (atom, exponent)),
            Ok(location) => match &self.factors[location].1 + &exponent {
                sum if sum.is_zero() => drop(self.factors.remove(location)),
                sum => self.factors[location].1 = sum,
            },
        }
    }

    pub fn multiply(&self, other: &Self) -> Self {
        let mut product = self.merge_exponents(other, Number::clone);
        self.word.iter().chain(&other.word).for_each(|&letter| product.word.push(letter));
        product
    }

    /// Divides by the scalar factors of `other`.
    pub fn divide(&self, other: &Self) -> Self {
        Monomial { word: self.word.clone(), ..self.merge_exponents(other, |exponent| -exponent) }
    }

    /// The scalar factors of both, with the exponents of `other` changed.
    #[inline(always)]
    fn merge_exponents(&self, other: &Self, changed: impl Fn(&Number) -> Number) -> Self {
        let factor_count = self.factors.len() + other.factors.len() + self.word.len() + other.word.len();
        budget::charge(cost::MONOMIAL_FACTOR * factor_count as u64);
        let mut product = Monomial::default();
        let (mut left, mut right) = (&self.factors[..], &other.factors[..]);
        while let ([(a, m), more_left @ ..], [(b, n), more_right @ ..]) = (left, right) {
            let factor;
            (factor, left, right) = match a.cmp(b) {
                Ordering::Less => ((*a, m.clone()), more_left, right),
                Ordering::Greater => ((*b, changed(n)), left, more_right),
                Ordering::Equal => ((*a, m + &changed(n)), more_left, more_right),
            };
            if !factor.1.is_zero() {
                product.factors.push(factor);
            }
        }
        left.iter().for_each(|factor| product.factors.push(factor.clone()));
        right.iter().for_each(|(atom, exponent)| product.factors.push((*atom, changed(exponent))));
        product
    }

    /// The scalar factors to a non-zero integer power.
    pub fn to_the(&self, power: &Number) -> Self {
        let mut raised = Monomial::default();
        self.factors.iter().for_each(|(atom, exponent)| raised.factors.push((*atom, exponent * power)));
        raised
    }

    pub fn inverse(&self) -> Self {
        self.to_the(&(-1).into())
    }

    pub fn to_term(&self, terms: &TermArena<'a>, coefficient: &Number, shape: Shape<'a>) -> Term<'a> {
        let mut factors = TermList::new();
        if !coefficient.is_one() {
            factors.push(terms.number(coefficient));
        }
        for (atom, exponent) in &self.factors {
            factors.push(if exponent.is_one() { *atom } else { terms.pow(*atom, terms.number(exponent)) });
        }
        match shape {
            Shape::Scalar => {}
            Shape::Matrix(rows, _) if self.word.is_empty() => factors.push(terms.make(Op::Identity, &[rows])),
            Shape::Matrix(..) => factors.push(terms.product(&self.word)),
        }
        terms.mul(&factors)
    }
}

impl<'a> Polynomial<'a> {
    pub fn from_monomial(monomial: Monomial<'a>, coefficient: Number) -> Self {
        Polynomial(if coefficient.is_zero() { Vec::new() } else { vec![(monomial, coefficient)] })
    }

    pub fn from_constant(number: Number) -> Self {
        Self::from_monomial(Monomial::default(), number)
    }

    /// Adds up monomials in any order.
    pub fn collect(mut terms: Vec<(Monomial<'a>, Number)>) -> Self {
        if let [(_, only)] = &terms[..]
            && !only.is_zero()
        {
            return Polynomial(terms);
        }
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = &kept.1 + &next.1;
            }
            same
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Polynomial(terms)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn scale(mut self, factor: &Number) -> Self {
        if factor.is_one() {
            return self;
        }
        self.0.iter_mut().for_each(|(_, coefficient)| *coefficient = &*coefficient * factor);
        self.0.retain(|_| !factor.is_zero());
        self
    }

    pub fn add(self, other: &Self) -> Self {
        budget::charge(cost::MONOMIAL_FACTOR * (self.0.len() + other.0.len()) as u64);
        let mut sum = Vec::with_capacity(self.0.len() + other.0.len());
        let mut others = other.0.iter().peekable();
        for (monomial, mut coefficient) in self.0 {
            sum.extend(std::iter::from_fn(|| others.next_if(|other| other.0 < monomial)).cloned());
            if let Some((_, more)) = others.next_if(|other| other.0 == monomial) {
                coefficient = &coefficient + more;
            }
            if !coefficient.is_zero() {
                sum.push((monomial, coefficient));
            }
        }
        sum.extend(others.cloned());
        Polynomial(sum)
    }

    pub fn subtract(&self, other: Self) -> Self {
        other.scale(&(-1).into()).add(self)
    }

    /// The number that `other` must be multiplied by to give this sum, if there is one.
    pub fn ratio_to(&self, other: &Self) -> Option<Number> {
        budget::charge_scan(self.0.len().min(other.0.len()));
        let pairs = || self.0.iter().zip(&other.0);
        (self.0.len() == other.0.len() && pairs().all(|(own, other)| own.0 == other.0)).then_some(())?;
        let ratio = &self.0.first()?.1 * &other.0.first()?.1.recip()?;
        pairs().all(|(own, other)| own.1 == &ratio * &other.1).then_some(ratio)
    }

    /// The scalar atoms, each once.
    pub fn collect_atoms(&self) -> Vec<Term<'a>> {
        let mut atoms: Vec<Term<'a>> =
            self.0.iter().flat_map(|(monomial, _)| &monomial.factors).map(|(atom, _)| *atom).collect();
        atoms.sort();
        atoms.dedup();
        atoms
    }

    /// Each atom to its lowest power in any monomial: the common factor over the common denominator.
    pub fn find_common_factor(&self) -> Monomial<'a> {
        let may_count = |(atom, exponent): &&(Term<'a>, Number)| {
            exponent.is_negative() || self.0[0].0.factors.binary_search_by(|(other, _)| other.cmp(atom)).is_ok()
        };
        let mut all = SmallVec::<&(Term<'a>, Number), 16>::new();
        self.0.iter().flat_map(|(monomial, _)| &monomial.factors).filter(may_count).for_each(|factor| all.push(factor));
        all.sort_unstable();
        let lowest =
            all.chunk_by(|a, b| a.0 == b.0).filter(|uses| uses[0].1.is_negative() || uses.len() == self.0.len());
        Monomial { factors: lowest.map(|uses| uses[0].clone()).collect(), word: SmallVec::new() }
    }

    pub fn to_term(&self, terms: &TermArena<'a>, shape: Shape<'a>) -> Term<'a> {
        match self.is_zero() {
            true => terms.zero(shape),
            false => terms.add(
                &self
                    .0
                    .iter()
                    .map(|(monomial, coefficient)| monomial.to_term(terms, coefficient, shape))
                    .collect::<TermList>(),
            ),
        }
    }
}
