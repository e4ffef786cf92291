//! The sign of a sum, from multiples of facts that add up to it.

use super::facts::{Comparison, is_applicable};
use super::prover::Prover;
use crate::kernel::{Monomial, Polynomial, Signs, Theorem};
use crate::term::{Number, Op, Shape, Term, TermList};
use smallvec::SmallVec;
use std::rc::Rc;

impl<'a> Prover<'_, 'a> {
    /// Writes a term in normal form as a sum of multiples of facts and of terms whose signs all agree.
    pub fn by_adding_facts(&mut self, term: Term<'a>, depth: usize) -> Option<Theorem<'a>> {
        let usable = |fact: &&Rc<Comparison<'a>>| fact.signs != Signs::NON_ZERO && is_applicable(fact.theorem, term);
        let facts: Vec<_> = self.facts.sums.iter().filter(usable).cloned().collect();
        facts.iter().any(|fact| fact.sum.may_overlap(term) || fact.sum.is_constant()).then_some(())?;
        let polynomial = self.read_polynomial(term)?;
        let longest = facts.iter().map(|fact| fact.polynomial.0.len()).max().unwrap_or(0);
        let mut best: Option<Decomposition<'a>> = None;
        for expected in [Signs::NON_NEGATIVE, Signs::POSITIVE.complement()] {
            if best.is_none() {
                self.decompose_sum(
                    &polynomial,
                    &mut Search {
                        facts: &facts,
                        longest,
                        expected,
                        used: Vec::new(),
                        best: &mut best,
                        tries: 40 * depth,
                    },
                    depth,
                );
            }
        }
        let Decomposition { multiples, rest, .. } = best?;
        let (kernel, terms) = (self.kernel, self.terms);
        let (mut parts, mut known) = (TermList::new(), Vec::new());
        for Multiple { factor, scale, fact, .. } in multiples {
            let fact = &facts[fact];
            let product = terms.mul(&[factor.to_term(terms, &scale, Shape::Scalar), fact.sum]);
            let signs: Vec<_> = product
                .args()
                .iter()
                .map(|&arg| if arg == fact.sum { Some(fact.theorem) } else { self.prove_sign(arg) })
                .collect();
            parts.push(product);
            known.push(kernel.sign_from_parts(product, &signs));
        }
        parts.extend_from_slice_copy(rest.to_term(terms, Shape::Scalar).parts(Op::Add));
        // Only by their form: adding facts to these again would never end.
        let mut by_form = |part: Term<'a>| {
            if matches!(part.op(), Op::Mul | Op::Pow) {
                self.sign_by_form(part, &mut Self::prove_sign)
            } else {
                self.prove_sign(part)
            }
        };
        known.extend(parts[known.len()..].iter().map(|&part| by_form(part)).collect::<Vec<_>>());
        let sum = terms.add(&parts);
        let step = self.restate(term, sum)?;
        self.carry_sign(step, kernel.sign_from_parts(sum, &known))
    }

    fn monomial_signs(&mut self, monomial: &Monomial<'a>, coefficient: &Number) -> Signs {
        monomial.factors.iter().fold(Signs::of_number(coefficient), |all, (atom, exponent)| {
            all.multiply(self.signs_of(*atom).to_the(exponent))
        })
    }

    /// Whether a strict sign was found.
    fn decompose_sum(&mut self, rest: &Polynomial<'a>, search: &mut Search<'_, 'a>, depth: usize) -> bool {
        let signs: SmallVec<Signs, 16> =
            rest.0.iter().map(|(monomial, coefficient)| self.monomial_signs(monomial, coefficient)).collect();
        let total = signs
            .iter()
            .chain(search.used.iter().map(|multiple| &multiple.signs))
            .fold(Signs::ZERO, |all, &signs| all.add(signs));
        let strict = total.is_subset(Signs::NON_ZERO);
        // Each fact takes away a few terms at most.
        if signs.iter().filter(|signs| !signs.is_subset(search.expected)).count() > search.longest * depth {
            return false;
        }
        if total.is_subset(search.expected) && !search.used.is_empty() && (strict || search.best.is_none()) {
            *search.best = Some(Decomposition { multiples: search.used.clone(), rest: rest.clone() });
            if strict {
                return true;
            }
        }
        // A term with the wrong sign must go. If it is only a number, any other may go to make up for it.
        let wrong = |at: &usize| !signs[*at].is_subset(search.expected);
        let varying = (0..signs.len()).filter(|&at| !rest.0[at].0.is_one());
        let first_wrong = varying.clone().find(wrong);
        let targets = varying.filter(|&at| first_wrong.is_none_or(|first| at == first));
        for (monomial, coefficient) in targets.map(|at| &rest.0[at]).filter(|_| depth > 0) {
            for (position, fact) in search.facts.iter().enumerate() {
                for (part, weight) in &fact.polynomial.0 {
                    let divides =
                        part.factors.iter().all(|(atom, _)| monomial.factors.iter().any(|own| own.0 == *atom))
                            && !(part.is_one() && fact.signs == Signs::ZERO);
                    if !divides || search.tries == 0 || self.kernel.spend_fuel(1 + rest.0.len() / 2).is_none() {
                        continue;
                    }
                    let factor = monomial.divide(part);
                    let mut mates = fact.polynomial.0.iter().filter(|(partner, _)| !partner.is_one());
                    let is_there = |product: Monomial<'a>| rest.0.iter().any(|(other, _)| *other == product);
                    let related = !part.is_one() || mates.any(|(partner, _)| is_there(factor.multiply(partner)));
                    let Some(scale) = weight.recip().map(|inverse| coefficient * &inverse).filter(|_| related) else {
                        continue;
                    };
                    let signs = self.monomial_signs(&factor, &scale).multiply(fact.signs);
                    let mut is_defined = || {
                        factor
                            .factors
                            .iter()
                            .all(|(atom, exponent)| exponent.is_positive() || self.has_sign(*atom, Signs::NON_ZERO))
                    };
                    if !signs.is_subset(search.expected) || !is_defined() {
                        continue;
                    }
                    search.tries -= 1;
                    let minus = Polynomial::from_monomial(factor.clone(), -&scale);
                    let Some(minus) =
                        self.run_algebra(|algebra| algebra.multiply_polynomials(&minus, &fact.polynomial))
                    else {
                        return false;
                    };
                    search.used.push(Multiple { factor, scale, fact: position, signs });
                    if self.decompose_sum(&minus.add(rest), search, depth - 1) {
                        return true;
                    }
                    search.used.pop();
                }
            }
        }
        false
    }
}

struct Search<'s, 'a> {
    facts: &'s [Rc<Comparison<'a>>],
    /// The most terms in a fact.
    longest: usize,
    expected: Signs,
    used: Vec<Multiple<'a>>,
    best: &'s mut Option<Decomposition<'a>>,
    tries: usize,
}

#[derive(Clone)]
struct Multiple<'a> {
    factor: Monomial<'a>,
    scale: Number,
    /// A position in [`Search::facts`].
    fact: usize,
    /// Those of the whole product.
    signs: Signs,
}

struct Decomposition<'a> {
    multiples: Vec<Multiple<'a>>,
    rest: Polynomial<'a>,
}
