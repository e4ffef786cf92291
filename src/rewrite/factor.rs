//! Taking sums and numbers apart into factors, so that logarithms, roots and absolute values can go in.

use super::prover::Prover;
use crate::kernel::{Monomial, Polynomial, Theorem};
use crate::term::{Number, Op, Shape, Term, TermList};
use std::cmp::Ordering;

/// Integers are only divided by primes below this.
const MAX_PRIME: i64 = 200;

impl<'a> Prover<'_, 'a> {
    /// Factors the argument of a logarithm, absolute value, power or product, and splits it by a rule.
    pub fn factor_argument(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let rooted = term.op() != Op::Pow || !term.body().number().is_some_and(Number::is_integer);
        let keep_sign = !matches!(term.op(), Op::Abs | Op::Sign);
        let factored = self.rewrite_operand(rooted.then_some(term)?, &mut |prover, arg| {
            let to = match arg.op() {
                Op::Number if term.op() != Op::Product => prover.prime_factor(arg.number()?)?,
                Op::Add if arg.is_scalar() => prover.factorise_sum(arg, keep_sign)?,
                _ => return None,
            };
            prover.restate(arg, to)
        })?;
        self.continue_with(factored, |prover, term| prover.by_rules(crate::kernel::axioms::RuleKind::Early, term))
    }

    /// A positive number as a product or power, if it is no prime.
    fn prime_factor(&self, number: &Number) -> Option<Term<'a>> {
        let terms = number.is_positive().then_some(self.terms)?;
        if !number.is_integer() {
            return Some(terms.scale(&number.numerator(), terms.recip(terms.number(&number.denominator()))));
        }
        let whole = number.to_i64()?;
        let root = Some(whole.isqrt()).filter(|root| *root > 1 && root * root == whole);
        let prime = (2..MAX_PRIME.min(whole)).find(|prime| whole % prime == 0).or(root)?;
        Some(terms.mul(&[terms.int(prime), terms.int(whole / prime)]))
    }

    /// A sum as a product, if it has a factor. With `keep_sign`, `-1` does not count as one.
    pub fn factorise_sum(&mut self, sum: Term<'a>, keep_sign: bool) -> Option<Term<'a>> {
        let terms = self.terms;
        let polynomial = self.read_polynomial(sum)?;
        let (content, common, rest) = self.run_algebra(|algebra| algebra.split_coefficient(polynomial))?;
        let exponential = self.least_exponential(&rest);
        if exponential.is_none() && common.is_one() && (content.is_one() || keep_sign && content.abs().is_one()) {
            let square =
                self.square_root(&rest).map(|root| terms.pow(root.to_term(terms, Shape::Scalar), terms.int(2)));
            return square.or_else(|| self.by_roots(&rest)).map(|product| terms.scale(&content, product));
        }
        let mut factors = TermList::from([common.to_term(terms, &content, Shape::Scalar)]);
        let rest = rest.to_term(terms, Shape::Scalar);
        match exponential {
            Some(least) => factors.extend([
                least,
                terms.add(&rest.args().iter().map(|&part| terms.div(part, least)).collect::<TermList>()),
            ]),
            None => factors.push(rest),
        }
        Some(terms.mul(&factors))
    }

    /// A quadratic in one atom with rational roots, as a product.
    fn by_roots(&self, sum: &Polynomial<'a>) -> Option<Term<'a>> {
        let (terms, &[x]) = (self.terms, &sum.collect_atoms()[..]) else { return None };
        let of = |degree: i64| {
            sum.0
                .iter()
                .find(|(monomial, _)| monomial.get_exponent(x) == degree.into())
                .map_or(Number::ZERO, |(_, coefficient)| coefficient.clone())
        };
        let (a, b, c) = (of(2), of(1), of(0));
        sum.0.iter().all(|(monomial, _)| matches!(monomial.get_exponent(x).to_i64(), Some(0..=2))).then_some(())?;
        let spread = exact_root(&(&(&b * &b) - &(&(&a * &c) * &4.into())))?;
        let scale = (&a * &2.into()).recip()?;
        let factors = [&b + &spread, &b - &spread].map(|shift| terms.add(&[x, terms.number(&(&shift * &scale))]));
        Some(terms.scale(&a, terms.mul(&factors)))
    }

    /// The exponential to take out of a sum so that `1 + exp(-z)` and `1 + exp(z)` end in one form.
    fn least_exponential(&mut self, sum: &Polynomial<'a>) -> Option<Term<'a>> {
        let exponential =
            |monomial: &Monomial<'a>| monomial.factors.iter().map(|(atom, _)| *atom).find(|atom| atom.op() == Op::Exp);
        let all: Vec<Option<Term<'a>>> = sum.0.iter().map(|(monomial, _)| exponential(monomial)).collect();
        let mut least = *all.first().filter(|_| all.len() > 1 && all.iter().any(Option::is_some))?;
        for &other in &all[1..] {
            let exponent = |atom: Option<Term<'a>>| atom.map_or(self.terms.int(0), Term::body);
            let difference = self.read_polynomial(self.terms.sub(exponent(other), exponent(least)))?;
            if difference.0.last().is_some_and(|(_, coefficient)| coefficient.is_negative()) {
                least = other;
            }
        }
        least
    }

    /// `r` with `r² = sum`.
    fn square_root(&mut self, sum: &Polynomial<'a>) -> Option<Polynomial<'a>> {
        let (top, coefficient) = find_leading_monomial(sum).filter(|_| sum.0.len() >= 3)?;
        let root = exact_root(coefficient)?;
        let half = Number::fraction(1, 2)?;
        let first = top.to_the(&half);
        first.factors.iter().all(|(_, exponent)| exponent.is_integer()).then_some(())?;
        let (divisor, scale) = (first.inverse(), &root.recip()? * &half);
        let mut result = Polynomial::from_monomial(first, root);
        for _ in 0..sum.0.len() {
            let rest = sum.subtract(self.run_algebra(|algebra| algebra.multiply_polynomials(&result, &result))?);
            let Some((monomial, coefficient)) = find_leading_monomial(&rest) else { return Some(result) };
            let next = monomial.multiply(&divisor);
            next.factors.iter().all(|(_, exponent)| exponent.is_positive()).then_some(())?;
            result = result.subtract(Polynomial::from_monomial(next, -&(coefficient * &scale)));
        }
        None
    }

    /// `dividend / divisor`, if that is a polynomial.
    pub fn divide_exactly(&mut self, dividend: &Polynomial<'a>, divisor: &Polynomial<'a>) -> Option<Polynomial<'a>> {
        let (top, coefficient) = find_leading_monomial(divisor)?;
        let (inverse, scale) = (top.inverse(), coefficient.recip()?);
        let (mut rest, mut result) = (dividend.clone(), Vec::new());
        while let Some((monomial, coefficient)) = find_leading_monomial(&rest) {
            let next = Polynomial::from_monomial(monomial.multiply(&inverse), coefficient * &scale);
            let proper =
                next.0.iter().flat_map(|(monomial, _)| &monomial.factors).all(|(_, exponent)| exponent.is_positive());
            (proper && result.len() < 4 * dividend.0.len() + 8).then_some(())?;
            rest = rest.subtract(self.run_algebra(|algebra| algebra.multiply_polynomials(&next, divisor))?);
            result.extend(next.0);
        }
        Some(Polynomial::collect(result))
    }

    /// Writes the sine or cosine of a multiple of another angle in `term` by that angle.
    pub fn align_angles(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let mut waves = [term.find_all(Op::Sin), term.find_all(Op::Cos)].concat();
        waves.retain(|wave| wave.loose_depth() == 0);
        waves.iter().flat_map(|&wave| waves.iter().map(move |other| (wave, other.body()))).find_map(|(wave, angle)| {
            let times = Some(self.normalise(self.terms.div(wave.body(), angle)).to())
                .filter(|times| times.integer() > Some(1))?;
            let name = if wave.op() == Op::Sin { "sin-multiple" } else { "cos-multiple" };
            let step = self.apply_rule_backwards(wave, name, &[("n", times), ("a", angle)])?;
            self.replace_subterms(term, step)
        })
    }

    /// Gives the argument of an odd or even function a positive last coefficient.
    pub fn odd_or_even(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.read_polynomial(term.body())?.0.last().filter(|(_, coefficient)| coefficient.is_negative())?;
        let name = format!("{:?}-reflect", term.op()).to_lowercase();
        self.by_name(&name, term)
    }
}

fn exact_root(number: &Number) -> Option<Number> {
    let whole = |number: Number| number.to_i64().filter(|n| *n >= 0 && n.isqrt().pow(2) == *n).map(i64::isqrt);
    Number::fraction(whole(number.numerator())?, whole(number.denominator())?)
}

/// The greatest monomial in an order that multiplication keeps.
fn find_leading_monomial<'p, 'a>(polynomial: &'p Polynomial<'a>) -> Option<&'p (Monomial<'a>, Number)> {
    polynomial.0.iter().max_by(|(a, _), (b, _)| {
        // The first atom whose exponents differ decides.
        let same = a.factors.iter().zip(&b.factors).take_while(|(x, y)| x == y).count();
        let first = [a, b].into_iter().filter_map(|monomial| Some(monomial.factors.get(same)?.0)).min();
        first.map_or(Ordering::Equal, |atom| a.get_exponent(atom).cmp(&b.get_exponent(atom)))
    })
}

/// The terms of a sum grouped by their factors that mention `variable`: each group's factors and coefficient.
pub fn by_powers<'a>(
    terms: &crate::term::TermArena<'a>,
    sum: Term<'a>,
    variable: Term<'a>,
) -> Vec<(Term<'a>, Term<'a>)> {
    let mut groups: Vec<(Term<'a>, TermList<'a>)> = Vec::new();
    for part in sum.parts(Op::Add).iter().filter(|part| !part.is_zero()) {
        let (varying, fixed): (TermList, TermList) =
            part.parts(Op::Mul).iter().copied().partition(|factor| factor.contains(variable));
        let (key, coefficient) = (terms.mul(&varying), terms.mul(&fixed));
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, coefficients)) => coefficients.push(coefficient),
            None => groups.push((key, TermList::from([coefficient]))),
        }
    }
    groups.into_iter().map(|(key, coefficients)| (key, terms.add(&coefficients))).collect()
}

/// The atoms of a term as arithmetic sees them, each once.
pub fn atoms_of(term: Term<'_>) -> Vec<Term<'_>> {
    let mut atoms = Vec::new();
    term.walk(&mut |part| {
        let inside = crate::kernel::Algebra::is_interpreted(part);
        atoms.extend((!inside && part.op() != Op::Number).then_some(part));
        inside
    });
    atoms
}
