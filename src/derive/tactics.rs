//! The operations that propose a next line. None is trusted: the line is kept only once it is proved.

use crate::explain::{negate_term, simplify_display};
use crate::print::is_negative;
use crate::rewrite::Stepper;
use crate::term::distributions;
use crate::term::{Op, Term, TermArena, TermList};

/// Operations on an objective in some unknowns.
#[derive(Clone, Copy)]
pub struct Tactics<'m, 'a> {
    pub terms: &'a TermArena<'a>,
    pub unknowns: &'m [Term<'a>],
}

/// A term of an objective: a `weight` that is free of the unknowns, times a `term` that is not.
#[derive(Clone, Copy)]
pub struct WeightedTerm<'a> {
    pub weight: Term<'a>,
    pub term: Term<'a>,
}

impl<'a> Tactics<'_, 'a> {
    pub fn is_varying(self, term: Term<'a>) -> bool {
        self.unknowns.iter().any(|&unknown| term.contains(unknown))
    }

    /// The factors of `product` for which `test` holds, and the others.
    fn partition_factors(self, product: Term<'a>, test: impl Fn(Term<'a>) -> bool) -> (Term<'a>, Term<'a>) {
        let (chosen, others): (TermList, TermList) =
            product.parts(Op::Mul).iter().copied().partition(|&factor| test(factor));
        (self.terms.mul(&chosen), self.terms.mul(&others))
    }

    pub fn remove_constant_factors(self, product: Term<'a>) -> Term<'a> {
        self.partition_factors(product, |factor| self.is_varying(factor)).0
    }

    fn build_sum(self, index: Term<'a>, body: Term<'a>) -> Term<'a> {
        self.terms.make(Op::Sum, &[self.terms.close(index, body)])
    }

    /// The formula of a named distribution's density, with a matrix such as `(σ² I)⁻¹` worked out.
    pub fn expand_density(self, stepper: &mut Stepper<'_, 'a>, density: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        let (Op::Density, &[distribution, point]) = density.view() else { return density };
        let formula = distributions::build_density(terms, distribution, point).unwrap_or(density);
        let formula = terms.map(formula, &mut |part, _| match part.view() {
            (Op::Inverse, &[matrix]) if matrix.op() != Op::Symbol && part.loose_depth() == 0 => {
                Some(stepper.expand(part))
            }
            (Op::Entry, &[vector, ..]) if vector.op() == Op::Mul && part.loose_depth() == 0 => {
                let (scalars, vector) = self.partition_factors(vector, Term::is_scalar);
                let entry = |vector| terms.make(Op::Entry, &[&[vector], &part.args()[1..]].concat());
                let inside = vector.op().is_entrywise().then(|| terms.make(vector.op(), &[entry(vector.body())]));
                Some(terms.mul(&[inside.unwrap_or_else(|| entry(vector)), scalars]))
            }
            _ => None,
        });
        // The normaliser comes first, and the rest stay in the distribution's order.
        let (varying, fixed) = self.partition_factors(self.split_divisors(formula), |factor| self.is_varying(factor));
        if varying.parts(Op::Mul).iter().any(|factor| factor.op() == Op::Pow && factor.body().integer() == Some(-1)) {
            return simplify_display(terms, formula);
        }
        let factors = [fixed].into_iter().chain(varying.parts(Op::Mul).iter().copied());
        terms.mul(
            &factors
                .map(|factor| simplify_display(terms, factor))
                .filter(|factor| !factor.is_one())
                .collect::<TermList>(),
        )
    }

    /// `a / (b c)` as `a (1/b) (1/c)`.
    pub fn split_divisors(self, product: Term<'a>) -> Term<'a> {
        let split_factor = |&factor: &Term<'a>| match factor.view() {
            (Op::Pow, &[base, exponent]) if exponent.integer() == Some(-1) => {
                self.terms.mul(&base.parts(Op::Mul).iter().map(|&part| self.terms.recip(part)).collect::<TermList>())
            }
            _ => factor,
        };
        self.terms.mul(&product.parts(Op::Mul).iter().map(split_factor).collect::<TermList>())
    }

    /// `log(product)` as a sum of logarithms, with the factors that are free of the unknowns left in one.
    pub fn expand_logarithm(self, stepper: &mut Stepper<'_, 'a>, product: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        let (varying, fixed) = self.partition_factors(self.split_divisors(product), |factor| self.is_varying(factor));
        let logs =
            [simplify_display(terms, fixed)].into_iter().chain(varying.parts(Op::Mul).iter().copied()).map(|factor| {
                let log = terms.make(Op::Log, &[factor]);
                let rules = ["log-exp", "log-power", "log-indexed-product"];
                // A density is not negative, so the bars that these rules put in are not needed.
                let mut once =
                    |log: Term<'a>| Some(self.remove_absolute_values(stepper.apply(log, &rules)?.theorem.to()));
                std::iter::successors(Some(log), |&log| once(log)).take(4).last().unwrap_or(log)
            });
        simplify_display(terms, terms.add(&logs.collect::<TermList>()))
    }

    fn remove_absolute_values(self, term: Term<'a>) -> Term<'a> {
        self.terms.map(term, &mut |part, _| match part.view() {
            (Op::Log, &[inside]) if inside.op() == Op::Abs => Some(self.terms.make(Op::Log, &[inside.body()])),
            _ => None,
        })
    }

    /// The terms that depend on the unknowns, with fixed factors taken out of sums and like terms gathered. With
    /// `split`, a sum of sums is taken apart too.
    pub fn list_varying_terms(self, term: Term<'a>, split: bool) -> Vec<WeightedTerm<'a>> {
        let mut gathered: Vec<WeightedTerm<'a>> = Vec::new();
        let parts = term.parts(Op::Add).iter().filter(|&&part| self.is_varying(part));
        for summand in parts.flat_map(|&part| self.split_weighted(part, split)) {
            match gathered.iter_mut().find(|earlier| earlier.term == summand.term) {
                Some(earlier) => earlier.weight = self.terms.add(&[earlier.weight, summand.weight]),
                None => gathered.push(summand),
            }
        }
        let simplify_part = |WeightedTerm { weight, term }| {
            let weight = simplify_display(self.terms, weight);
            let is_all_minus = weight.op() == Op::Add && weight.args().iter().all(|&part| is_negative(part));
            let weight = if is_all_minus {
                self.terms.neg(simplify_display(self.terms, negate_term(self.terms, weight)))
            } else {
                weight
            };
            WeightedTerm { weight, term: simplify_display(self.terms, term) }
        };
        gathered.into_iter().map(simplify_part).filter(|summand| !summand.weight.is_zero()).collect()
    }

    fn split_weighted(self, product: Term<'a>, split: bool) -> Vec<WeightedTerm<'a>> {
        let terms = self.terms;
        let (term, weight) = self.partition_factors(product, |factor| self.is_varying(factor));
        let inner = match term.view() {
            (Op::Add, _) => self.list_varying_terms(term, split),
            (Op::Sum, &[f]) => self.split_sum_weights(f, split),
            (Op::Pow, &[base, exponent]) if base.op() == Op::Mul && !self.is_varying(exponent) => {
                let (varying, fixed) = self.partition_factors(base, |factor| self.is_varying(factor));
                let weight = match fixed.view() {
                    (Op::Pow, &[scale, sign]) if sign.integer() == Some(-1) => terms.recip(terms.pow(scale, exponent)),
                    _ => terms.pow(fixed, exponent),
                };
                vec![WeightedTerm { weight, term: terms.pow(varying, exponent) }]
            }
            _ => return vec![WeightedTerm { weight, term }],
        };
        inner.into_iter().map(|part| WeightedTerm { weight: terms.mul(&[weight, part.weight]), ..part }).collect()
    }

    fn split_sum_weights(self, f: Term<'a>, split: bool) -> Vec<WeightedTerm<'a>> {
        let (terms, (index, body)) = (self.terms, self.terms.open(f));
        let inner = self.list_varying_terms(body, split);
        if !split && inner.len() > 1 {
            let (sign, total) = match inner.iter().all(|part| is_negative(part.weight)) {
                true => (-1, simplify_display(terms, negate_term(terms, self.sum_weighted(&inner)))),
                false => (1, self.sum_weighted(&inner)),
            };
            return vec![WeightedTerm { weight: terms.int(sign), term: self.build_sum(index, total) }];
        }
        let one = |part: WeightedTerm<'a>| {
            let (inside, weight) = self.partition_factors(part.weight, |factor| factor.contains(index));
            WeightedTerm { weight, term: self.build_sum(index, terms.mul(&[inside, part.term])) }
        };
        inner.into_iter().map(one).collect()
    }

    /// The sum, with each weight in front of its term.
    pub fn sum_weighted(self, parts: &[WeightedTerm<'a>]) -> Term<'a> {
        let terms = self.terms;
        let product = |part: &WeightedTerm<'a>| match part.weight.number() {
            Some(number) => terms.scale(number, part.term),
            None => terms.mul(&[part.weight, part.term]),
        };
        terms.add(&parts.iter().map(product).collect::<TermList>())
    }

    pub fn flip_sign(self, part: WeightedTerm<'a>) -> WeightedTerm<'a> {
        WeightedTerm { weight: simplify_display(self.terms, self.terms.neg(part.weight)), ..part }
    }

    /// A weight with no minus in front, which goes to the term instead.
    pub fn make_weight_positive(self, part: WeightedTerm<'a>) -> WeightedTerm<'a> {
        match is_negative(part.weight) {
            true => WeightedTerm { term: negate_term(self.terms, part.term), ..self.flip_sign(part) },
            false => part,
        }
    }

    /// `Σ_j |v_j|^p` and `vᵀ v` as powers of norms.
    pub fn convert_to_norm(self, term: Term<'a>) -> Option<Term<'a>> {
        let terms = self.terms;
        let norm = |whole: Term<'a>, order: Term<'a>| {
            simplify_display(terms, terms.pow(terms.make(Op::Norm, &[whole, order]), order))
        };
        if let (Op::MatMul, &[row, column]) = term.view() {
            return (row == terms.transpose(column)).then(|| norm(column, terms.int(2)));
        }
        let (mut indices, mut body) = (TermList::new(), term);
        while let (Op::Sum, &[f]) = body.view() {
            let index = terms.make_local(f.name(), f.domain(), indices.last().map_or(f.level(), |last| last.level()));
            indices.push(index);
            body = terms.apply_lambda(f, index);
        }
        let (entry, order) = match body.view() {
            (Op::Abs, &[entry]) => (entry, terms.int(1)),
            (Op::Pow, &[size, order]) if size.op() == Op::Abs => (size.body(), order),
            (Op::Pow, &[entry, order]) if order.integer() == Some(2) => (entry, order),
            _ => return None,
        };
        let is_entry = |part: Term<'a>| part.op() == Op::Entry && part.args()[1..].starts_with(&indices);
        let whole = terms.map(entry, &mut |part, _| is_entry(part).then(|| part.domain()));
        let free = |part: Term<'a>| !indices.iter().any(|&index| part.contains(index));
        let is_matrix =
            whole.parts(Op::Add).iter().all(|part| !part.is_scalar()) && terms.find_mismatch(whole).is_none();
        (is_matrix && free(whole) && free(order) && !indices.is_empty()).then(|| norm(whole, order))
    }

    /// The likely values of `c` in `objective = c · loss + constant`.
    pub fn guess_ratios(self, stepper: &mut Stepper<'_, 'a>, objective: Term<'a>, loss: Term<'a>) -> Vec<Term<'a>> {
        let written = [objective, loss].map(|term| self.list_varying_terms(term, false));
        let expanded = [objective, loss].map(|term| self.list_varying_terms(stepper.reduce(term, false), true));
        let matching = expanded[0].iter().find_map(|&a| Some((a, *expanded[1].iter().find(|b| b.term == a.term)?)));
        let first = written[0]
            .first()
            .copied()
            .zip(written[1].first().copied())
            .map(|(a, b)| (self.make_weight_positive(a), self.make_weight_positive(b)));
        let ratio = |(a, b): (WeightedTerm<'a>, WeightedTerm<'a>)| stepper.simplify(self.terms.div(a.weight, b.weight));
        matching.into_iter().chain(first).map(ratio).collect()
    }
}
