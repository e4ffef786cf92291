//! The decision procedure for rational functions and matrix polynomials over opaque atoms.
//!
//! It divides only by what the term itself divides by, so a normal form is defined wherever its term is.

use super::{Discharger, Kernel, Monomial, Polynomial, Theorem, discharge_condition};
use crate::term::{Number, Op, Term, TermList};

/// A sum is not multiplied out beyond this power.
const MAX_EXPANDED_POWER: i64 = 24;

impl<'a> Kernel<'a> {
    /// Multiplies out and collects. The discharger is asked which matrices are symmetric.
    pub fn prove_by_algebra(&self, term: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let mut algebra = Algebra::new(self, discharger);
        let normal = algebra.expand_term(term)?.to_term(self.terms, term.shape());
        Some(self.built_in("algebra", term, normal, &algebra.premises))
    }

    /// Two terms that are the same rational function. The discharger shows that `to` is defined.
    pub fn restate(&self, from: Term<'a>, to: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        if from == to {
            return Some(self.prove_reflexivity(from));
        }
        let mut algebra = Algebra::new(self, discharger);
        let difference = algebra.expand_term(from)?.subtract(algebra.expand_term(to)?);
        (from.shape() == to.shape() && algebra.split_coefficient(difference)?.2.is_zero()).then_some(())?;
        let mut premises = algebra.premises;
        premises.extend(self.prove_defined(to, Some(from), discharger)?);
        Some(self.built_in("algebra", from, to, &premises))
    }
}

/// Polynomial arithmetic on the kernel's budget. The rewriter uses it too, to work out what to propose.
pub struct Algebra<'k, 'a> {
    kernel: &'k Kernel<'a>,
    discharger: Discharger<'k, 'a>,
    premises: Vec<Theorem<'a>>,
}

impl<'k, 'a> Algebra<'k, 'a> {
    pub fn new(kernel: &'k Kernel<'a>, discharger: Discharger<'k, 'a>) -> Self {
        Algebra { kernel, discharger, premises: Vec::new() }
    }

    /// Whether the procedure looks inside this term. All others are atoms.
    pub fn is_interpreted(term: Term<'a>) -> bool {
        match term.view() {
            (Op::Add | Op::Mul | Op::MatMul | Op::Transpose | Op::Trace, _) => true,
            (Op::Pow, &[base, exponent]) if base.is_scalar() => exponent.number().is_some(),
            (Op::Pow, &[_, exponent]) => matches!(exponent.integer(), Some(0..=MAX_EXPANDED_POWER)),
            _ => false,
        }
    }

    pub fn expand_term(&mut self, term: Term<'a>) -> Option<Polynomial<'a>> {
        self.kernel.spend_fuel(1)?;
        let one = || Polynomial::from_constant(Number::ONE);
        match term.view() {
            (Op::Number, _) => Some(Polynomial::from_constant(term.number()?.clone())),
            (Op::Zero, _) => Some(Polynomial::default()),
            (Op::Identity, _) => Some(one()),
            (Op::Infinity, _) => None,
            _ if !Self::is_interpreted(term) => Some(Polynomial::from_monomial(make_atom(term), Number::ONE)),
            (Op::Add, parts) => {
                let mut all = Vec::with_capacity(parts.len());
                for &part in parts {
                    all.extend(self.expand_term(part)?.0);
                }
                Some(Polynomial::collect(all))
            }
            (Op::Transpose, &[matrix]) => {
                let mut all = self.expand_term(matrix)?.0;
                all.iter_mut().for_each(|(monomial, _)| {
                    monomial.word = self.transpose_word(&monomial.word).into_iter().collect()
                });
                Some(Polynomial::collect(all))
            }
            (Op::Trace, &[matrix]) => {
                let mut all = Vec::new();
                for (mut monomial, coefficient) in self.expand_term(matrix)?.0 {
                    let trace = match std::mem::take(&mut monomial.word) {
                        word if word.is_empty() => self.expand_term(self.kernel.terms.rows(matrix))?,
                        word => Polynomial::from_monomial(self.normalise_trace(&word), Number::ONE),
                    };
                    all.extend(self.multiply_polynomials(&Polynomial::from_monomial(monomial, coefficient), &trace)?.0);
                }
                Some(Polynomial::collect(all))
            }
            (Op::MatMul, factors) => factors.iter().try_fold(one(), |product, &factor| {
                let factor = self.expand_term(factor)?;
                self.multiply_polynomials(&product, &factor)
            }),
            (Op::Pow, &[base, exponent]) if !base.is_scalar() => {
                let base = self.expand_term(base)?;
                (0..exponent.integer()?).try_fold(one(), |product, _| self.multiply_polynomials(&product, &base))
            }
            _ => self.expand_product(term),
        }
    }

    /// A product of powers. Sums are cancelled against denominators before they are multiplied out.
    fn expand_product(&mut self, term: Term<'a>) -> Option<Polynomial<'a>> {
        let (mut monomial, mut coefficient, mut factors) = (Monomial::default(), Number::ONE, Vec::new());
        self.sort_factors(term, Number::ONE, &mut monomial, &mut coefficient, &mut factors)?;
        let divides = factors.iter().any(|(base, power, _)| base.0.len() > 1 && power.is_negative());
        let mut sums = Vec::new();
        for (base, power, scalar) in factors {
            if !scalar || base.0.len() > 1 && power.is_one() && !divides {
                sums.push((base, 1));
            } else if let Some(count @ 2..=MAX_EXPANDED_POWER) = power.to_i64().filter(|_| base.0.len() > 1 && !divides)
            {
                sums.push((base, count));
            } else {
                let (content, mut common, rest) = self.split_coefficient(base)?;
                if rest.0.len() > 1 {
                    common.raise_atom(rest.to_term(self.kernel.terms, crate::term::Shape::Scalar), Number::ONE);
                }
                monomial = monomial.multiply(&common.to_the(&power));
                match content.pow(power.to_i64()?) {
                    Some(number) => coefficient = &coefficient * &number,
                    None if content.is_zero() => return None,
                    None => monomial.raise_atom(self.kernel.terms.number(&content), power),
                }
            }
        }
        // A number times a sum is the commonest product.
        if let ([(_, 1)], true, true) = (&sums[..], monomial.is_one(), coefficient.bit_length() < 32) {
            let (sum, _) = sums.pop()?;
            return self.kernel.spend_fuel(sum.0.len()).map(|()| sum.scale(&coefficient));
        }
        let mut product = self.expand_powers(monomial, coefficient)?;
        for (sum, count) in sums {
            product = (0..count).try_fold(product, |product, _| self.multiply_polynomials(&product, &sum))?;
        }
        Some(product)
    }

    /// Takes in the atoms and numbers of `base ^ power`. Other factors are expanded, and listed with their powers.
    fn sort_factors(
        &mut self,
        base: Term<'a>,
        power: Number,
        monomial: &mut Monomial<'a>,
        coefficient: &mut Number,
        others: &mut Vec<(Polynomial<'a>, Number, bool)>,
    ) -> Option<()> {
        match base.view() {
            _ if power.is_zero() => {}
            _ if !power.is_integer() => monomial.raise_atom(base, power),
            (Op::Mul, parts) => {
                for &part in parts.iter().rev() {
                    self.sort_factors(part, power.clone(), monomial, coefficient, others)?;
                }
            }
            (Op::Pow, &[inner, exponent]) if Self::is_interpreted(base) && inner.is_scalar() => {
                self.sort_factors(inner, exponent.number()? * &power, monomial, coefficient, others)?;
            }
            (Op::Number, _) if let Some(number) = base.number()?.pow(power.to_i64()?) => {
                self.kernel.spend_fuel(1)?;
                *coefficient = &*coefficient * &number;
            }
            (op, _) if base.is_scalar() && !Self::is_interpreted(base) && !matches!(op, Op::Number | Op::Infinity) => {
                self.kernel.spend_fuel(2).and(power.to_i64())?;
                monomial.raise_atom(base, power);
            }
            _ => others.push((self.expand_term(base)?, power, base.is_scalar())),
        }
        Some(())
    }

    pub fn multiply_polynomials(&mut self, left: &Polynomial<'a>, right: &Polynomial<'a>) -> Option<Polynomial<'a>> {
        let widest = |side: &Polynomial<'a>| {
            side.0.iter().map(|(_, coefficient)| coefficient.bit_length()).max().unwrap_or(0) as usize
        };
        // Reducing a big fraction takes time by the square of its length.
        let words = (widest(left) + widest(right)) / 64;
        self.kernel.spend_fuel(left.0.len().saturating_mul(right.0.len()).saturating_mul(1 + words * (8 + words)))?;
        let mut all = Vec::with_capacity(left.0.len() * right.0.len());
        for ((a, m), (b, n)) in left.0.iter().flat_map(|a| right.0.iter().map(move |b| (a, b))) {
            let mut product = a.multiply(b);
            // A run from a row to a column is a scalar.
            while let Some(end) = (0..product.word.len()).find(|&end| {
                product.word[end].shape().is_column()
                    && product.word[..end].iter().any(|letter| letter.shape().is_row())
            }) {
                let start = product.word[..end].iter().rposition(|letter| letter.shape().is_row())?;
                let run: TermList = product.word.drain(start..=end).collect();
                product = product.multiply(&self.normalise_trace(&run));
            }
            match product.factors.iter().any(|(base, power)| is_unsettled(*base, power)) {
                true => all.extend(self.expand_powers(product, m * n)?.0),
                false => all.push((product, m * n)),
            }
        }
        Some(Polynomial::collect(all))
    }

    /// Works out the whole powers of compound atoms, such as the square of a root.
    fn expand_powers(&mut self, mut monomial: Monomial<'a>, coefficient: Number) -> Option<Polynomial<'a>> {
        if !monomial.factors.iter().any(|(base, power)| is_unsettled(*base, power)) {
            return Some(Polynomial::from_monomial(monomial, coefficient));
        }
        let mut parts = Vec::new();
        for (base, power) in monomial.factors.iter_mut().filter(|(base, power)| is_unsettled(*base, power)) {
            let whole = power.floor();
            let count = whole.to_i64()?;
            parts.push(match base.number() {
                Some(number) => Polynomial::from_constant(number.pow(count)?),
                None if base.op() == Op::Add && count > 0 => {
                    let sum = self.expand_term(*base)?;
                    (1..count).try_fold(sum.clone(), |product, _| self.multiply_polynomials(&product, &sum))?
                }
                None => self.expand_term(self.kernel.terms.pow(*base, self.kernel.terms.number(&whole)))?,
            });
            *power = &*power - &whole;
        }
        monomial.factors.retain(|(_, power)| !power.is_zero());
        parts.iter().try_fold(Polynomial::from_monomial(monomial, coefficient), |product, part| {
            self.multiply_polynomials(&product, part)
        })
    }

    /// `sum` times a monomial, whose atoms cancel before any is multiplied out.
    pub fn multiply_by_monomial(&mut self, sum: &Polynomial<'a>, factor: &Monomial<'a>) -> Option<Polynomial<'a>> {
        self.multiply_polynomials(sum, &Polynomial::from_monomial(factor.clone(), Number::ONE))
    }

    /// `(c, m, q)` whose product is `sum`, where `q` has no denominator, no common factor, and 1 as its
    /// last coefficient. All three are zero or empty for zero.
    pub fn split_coefficient(&mut self, mut sum: Polynomial<'a>) -> Option<(Number, Monomial<'a>, Polynomial<'a>)> {
        let mut common = Monomial::default();
        loop {
            let next = sum.find_common_factor();
            if next.is_one() {
                break;
            }
            (sum, common) = (self.multiply_by_monomial(&sum, &next.inverse())?, common.multiply(&next));
        }
        let Some(content) = sum.0.last().map(|(_, coefficient)| coefficient.clone()) else {
            return Some((Number::ZERO, Monomial::default(), sum));
        };
        let scale = content.recip()?;
        Some((content, common, sum.scale(&scale)))
    }

    fn transpose_word(&mut self, word: &[Term<'a>]) -> TermList<'a> {
        let terms = self.kernel.terms;
        let flip = |&letter: &Term<'a>| match letter.view() {
            (Op::Transpose, &[inner]) => inner,
            _ => {
                let flipped = terms.transpose(letter);
                let symmetry = letter
                    .shape()
                    .is_square()
                    .then(|| discharge_condition(self.discharger, terms.make(Op::Eq, &[flipped, letter])))
                    .flatten();
                self.premises.extend(symmetry);
                if symmetry.is_some() { letter } else { flipped }
            }
        };
        word.iter().rev().map(flip).collect()
    }

    /// The trace of a word, written in the least of the ways that turning and transposing it give.
    fn normalise_trace(&mut self, word: &[Term<'a>]) -> Monomial<'a> {
        let (terms, flipped) = (self.kernel.terms, self.transpose_word(word));
        let has_row = word.iter().any(|letter| letter.shape().is_row());
        let turns = |word: &[Term<'a>]| -> Vec<TermList<'a>> {
            let starts = (0..word.len()).filter(|&start| !has_row || word[start].shape().is_row());
            starts.map(|start| word[start..].iter().chain(&word[..start]).copied().collect()).collect()
        };
        let transposes = |word: &TermList<'a>| word.iter().filter(|letter| letter.op() == Op::Transpose).count();
        let least =
            turns(word).into_iter().chain(turns(&flipped)).min_by(|a, b| (transposes(a), a).cmp(&(transposes(b), b)));
        make_atom(terms.make(Op::Trace, &[terms.product(least.as_deref().unwrap_or(word))]))
    }
}

fn make_atom(term: Term<'_>) -> Monomial<'_> {
    match term.is_scalar() {
        true => Monomial::from_power(term, Number::ONE),
        false => Monomial { word: [term].into_iter().collect(), ..Monomial::default() },
    }
}

#[inline]
fn is_unsettled(base: Term<'_>, power: &Number) -> bool {
    let whole = || power.floor().to_i64();
    match base.op() {
        Op::Number => {
            whole().is_some_and(|count| count != 0 && base.number().is_some_and(|number| number.has_power(count)))
        }
        Op::Add => matches!(whole(), Some(1..=MAX_EXPANDED_POWER)),
        Op::Mul | Op::Pow if Algebra::is_interpreted(base) => power.is_integer(),
        _ => false,
    }
}
