//! Using equations among the facts: definitions are unfolded, and the rest are solved for one of their terms.

use super::facts::{UniversalFact, is_applicable};
use super::prover::{Prover, View};
use crate::kernel::{Monomial, Polynomial, Signs, Theorem};
use crate::term::{Number, Op, Shape, Term};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How many times definitions are unfolded, or equations used, inside one another.
const MAX_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Equations<'a> {
    /// Every equation without a quantifier, instances included.
    pub stated: Vec<Theorem<'a>>,
    definitions: Option<Rc<Vec<UniversalFact<'a>>>>,
    unfolded: FxHashMap<Term<'a>, Option<Theorem<'a>>>,
    /// For each view: how many of `stated` have been solved, and the rewrites that came of them.
    solved: [(usize, Vec<Theorem<'a>>); 4],
}

/// What must occur in a term for the left side of a definition to match in it.
fn get_index_key(left: Term<'_>) -> Term<'_> {
    if matches!(left.op(), Op::Apply | Op::Entry | Op::Prob) { get_index_key(left.domain()) } else { left }
}

impl<'a> Prover<'_, 'a> {
    fn get_definitions(&mut self) -> Rc<Vec<UniversalFact<'a>>> {
        let (terms, starting) = (self.terms, &self.facts.starting);
        Rc::clone(self.equations.definitions.get_or_insert_with(|| {
            let mut found: Vec<UniversalFact<'a>> = Vec::new();
            for &fact in starting.iter().filter(|fact| fact.from().has(Op::Eq)) {
                let general = UniversalFact::new(terms, fact);
                let (Op::Eq, &[left, right]) = general.body.view() else { continue };
                let named = matches!(left.op(), Op::Symbol | Op::Apply | Op::Entry | Op::Prob)
                    && get_index_key(left).op() == Op::Symbol;
                let own = if left.op() == Op::Prob || !left.has(Op::Metavariable) { left } else { get_index_key(left) };
                let mut reached = vec![right];
                for earlier in found.iter().rev().chain(&found) {
                    if reached.iter().any(|term| term.contains(earlier.body.domain()))
                        && !reached.contains(&earlier.body.body())
                    {
                        reached.push(earlier.body.body());
                    }
                }
                if named
                    && !reached.iter().any(|term| term.contains(own))
                    && found.iter().all(|earlier| earlier.body.domain() != left)
                {
                    found.push(general);
                }
            }
            Rc::new(found)
        }))
    }

    /// Writes out every definition. `None` if there is none to write out.
    pub fn unfold_definitions(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let definitions = Some(self.get_definitions()).filter(|definitions| !definitions.is_empty())?;
        if let Some(&known) = self.equations.unfolded.get(&term) {
            return known;
        }
        self.equations.unfolded.insert(term, None);
        let may_apply = |part: Term<'a>| {
            definitions.iter().any(|definition| part.may_contain(get_index_key(definition.body.domain())))
        };
        let mut all = self.kernel.prove_reflexivity(term);
        for _ in 0..MAX_ROUNDS {
            let mut unfold = |prover: &mut Self, part: Term<'a>| {
                definitions.iter().find_map(|definition| prover.by_definition(definition, part))
            };
            let Some(step) = self.rewrite_outermost(all.to(), &may_apply, &mut unfold) else { break };
            all = self.kernel.compose(all, step)?;
        }
        let result = Some(all).filter(|all| all.is_change());
        self.equations.unfolded.insert(term, result);
        result
    }

    fn by_definition(&mut self, definition: &UniversalFact<'a>, term: Term<'a>) -> Option<Theorem<'a>> {
        let values = definition.match_pattern(self.terms, definition.body.domain(), term)?;
        let step = self.kernel.orient_equation(self.specialise_fact(definition.theorem, &values)?, false)?;
        self.kernel.compose(self.kernel.rearrange(term, step.from())?, step)
    }

    /// The normal form once all equations have been used.
    pub fn reduce_by_equations(&mut self, term: Term<'a>) -> Theorem<'a> {
        let mut all = self.kernel.prove_reflexivity(term);
        for _ in 0..MAX_ROUNDS {
            let unfolded =
                self.unfold_definitions(all.to()).and_then(|step| self.kernel.compose(all, step)).unwrap_or(all);
            // A fact about a mean is called for by the mean as it is written.
            unfolded
                .to()
                .find_all(Op::Expect)
                .into_iter()
                .filter(|mean| mean.loose_depth() == 0)
                .for_each(|mean| self.instantiate_facts_for(mean));
            all = self.normalise_after(unfolded).unwrap_or(unfolded);
            match self
                .substitute_equations(all.to())
                .or_else(|| self.unfold_definitions(all.to()))
                .and_then(|step| self.kernel.compose(all, step))
            {
                Some(next) => all = next,
                None => break,
            }
        }
        all
    }

    fn substitute_equations(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        (!self.equations.stated.is_empty() || self.facts.has_general(Op::Eq)).then_some(())?;
        // A later part may call for an equation that rewrites an earlier one.
        let known = self.equations.solved[self.view as usize].1.len();
        self.by_equations(term)
            .or_else(|| (self.equations.solved[self.view as usize].1.len() > known).then(|| self.by_equations(term))?)
    }

    fn by_equations(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.rewrite_outermost(term, &|part| !part.is_constant(), &mut |prover, part| {
            prover.instantiate_facts_for(part);
            prover.solve_new();
            let solved = prover.equations.solved[prover.view as usize].1.clone();
            solved
                .into_iter()
                .filter(|&step| part.may_overlap(step.from()) && is_applicable(step, part))
                .find_map(|step| prover.by_solved(step, part))
        })
    }

    fn by_solved(&mut self, step: Theorem<'a>, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, pivot) = (self.terms, step.from());
        match (pivot.view(), term.view()) {
            _ if pivot == term => Some(step),
            ((Op::MatMul, _), (Op::MatMul | Op::Trace, _)) if !pivot.is_scalar() => {
                self.in_word(term, &mut |prover, word| prover.kernel.rewrite_parts(word, step))
            }
            ((Op::Pow, &[base, exponent]), _) if term == base || term.op() == Op::Pow && term.domain() == base => {
                let power = if term == base { &Number::ONE } else { term.body().number()? };
                let ratio = power * &exponent.number()?.recip()?;
                let times = Some(if ratio.is_negative() { ratio.clone() } else { ratio.floor() })
                    .filter(|times| times.is_integer() && !times.is_zero())?;
                let rest = terms.pow(base, terms.number(&(power - &(&times * exponent.number()?))));
                let split = self.restate(term, terms.mul(&[terms.pow(pivot, terms.number(&times)), rest]))?;
                self.continue_with(split, |prover, term| prover.replace_subterms(term, step))
            }
            ((Op::Mul, _), (Op::Mul, _)) => {
                let ((whole, coefficient), (part, _)) =
                    (self.read_polynomial(term)?.0.pop()?, self.read_polynomial(pivot)?.0.pop()?);
                part.factors.iter().all(|(atom, exponent)| whole.get_exponent(*atom) >= *exponent).then_some(())?;
                let split = self.restate(
                    term,
                    terms.mul(&[whole.multiply(&part.inverse()).to_term(terms, &coefficient, term.shape()), pivot]),
                )?;
                self.kernel.compose(split, self.kernel.rewrite_parts(split.to(), step)?)
            }
            _ => None,
        }
    }

    fn solve_new(&mut self) {
        let view = self.view as usize;
        while let Some(&fact) = self.equations.stated.get(self.equations.solved[view].0) {
            self.equations.solved[view].0 += 1;
            self.run_nested(|prover| prover.solve_fact(fact));
        }
    }

    fn solve_fact(&mut self, fact: Theorem<'a>) -> Option<()> {
        let (kernel, left) = (self.kernel, fact.from().domain());
        let unfolded = |prover: &mut Self, side: Term<'a>| prover.unfold_definitions(side).map_or(side, Theorem::to);
        // A conditional density that is a definition must say the same of the joint density.
        let joint = self.view >= View::Expanded && left.op() == Op::Prob && !left.body().args().is_empty();
        (joint || unfolded(self, left) != unfolded(self, fact.from().body())).then_some(())?;
        let fact = match joint {
            true => kernel.rewrite_fact(
                fact,
                self.rewrite_arguments(fact.from(), &mut |prover, side| {
                    (side == left).then(|| prover.try_normalise(side)).flatten()
                })?,
            )?,
            false => fact,
        };
        let fact = kernel.rewrite_fact(fact, kernel.rewrite_as_difference(fact.from())?)?;
        let flipped =
            (!fact.from().domain().is_scalar()).then(|| self.by_name("transpose-both", fact.from())).flatten();
        for fact in [Some(fact), flipped.and_then(|step| kernel.rewrite_fact(fact, step))].into_iter().flatten() {
            // Equations that come up meanwhile wait their turn.
            let view = self.view as usize;
            let done = std::mem::replace(&mut self.equations.solved[view].0, usize::MAX);
            let reduced = self.reduce_by_equations(fact.from().domain());
            self.equations.solved[view].0 = done;
            let fact = kernel.rewrite_fact(fact, self.left_side(Op::Eq, reduced)?)?;
            let step = self.solve_equation(fact, left);
            self.equations.solved[view].1.extend(step);
        }
        Some(())
    }

    /// From a fact `sum = 0`, a rewrite of one term of `sum`, by preference `left`.
    fn solve_equation(&mut self, fact: Theorem<'a>, left: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, sum) = (self.terms, fact.from().domain());
        let polynomial = self.read_polynomial(sum).filter(|polynomial| !polynomial.is_zero())?;
        let mut denominator = polynomial.find_common_factor().inverse();
        denominator.factors.retain(|(atom, exponent)| exponent.is_positive() || self.has_sign(*atom, Signs::NON_ZERO));
        let cleared = self.run_algebra(|algebra| algebra.multiply_by_monomial(&polynomial, &denominator))?;
        let (pivot, coefficient) = match sum.is_scalar() {
            true => self.linear_atom(&cleared, left).or_else(|| find_highest_monomial(self, &cleared))?,
            false => self.longest_word(&cleared, sum.shape()).or_else(|| self.lone_letter(&cleared))?,
        };
        sum.find_all(Op::Local).iter().all(|&local| pivot.contains(local)).then_some(())?;
        let rest =
            self.read_polynomial(terms.sub(terms.mul(&[coefficient, pivot]), cleared.to_term(terms, sum.shape())))?;
        let value = terms.div(rest.to_term(terms, sum.shape()), coefficient);
        let scale = terms.div(coefficient, denominator.to_term(terms, &Number::ONE, Shape::Scalar));
        self.instantiate_named_rule("solve", &[("a", pivot), ("b", value), ("c", scale)], &mut |prover, claim| {
            if claim.op() != Op::Eq {
                return prover.prove_goal(claim);
            }
            let step = prover.restate(claim.domain(), sum)?;
            prover.prove_after_step(Op::Eq, step, &mut |_, _| Some(fact))
        })
    }

    /// The atom that is best to solve for, with its coefficient.
    fn linear_atom(&mut self, sum: &Polynomial<'a>, left: Term<'a>) -> Option<(Term<'a>, Term<'a>)> {
        let atoms = sum.collect_atoms();
        let linear = |atom: &Term<'a>| {
            let once = sum.0.iter().all(|(monomial, _)| matches!(monomial.get_exponent(*atom).to_i64(), Some(0 | 1)));
            once && !atom.is_constant()
                && !matches!(atom.op(), Op::Local | Op::Add)
                && atoms.iter().all(|other| other == atom || !other.contains(*atom))
        };
        let mut candidates: Vec<(Term<'a>, Term<'a>)> = Vec::new();
        for atom in atoms.iter().copied().filter(linear) {
            let inverse = Monomial::from_power(atom, (-1).into());
            let with = sum.0.iter().filter(|(monomial, _)| monomial.get_exponent(atom).is_one());
            let coefficient = Polynomial::collect(
                with.map(|(monomial, coefficient)| (monomial.multiply(&inverse), coefficient.clone())).collect(),
            );
            candidates.push((atom, coefficient.to_term(self.terms, Shape::Scalar)));
        }
        let sized = |atom: Term<'a>| {
            self.facts.stated.contains_key(&self.terms.make(Op::In, &[atom, self.terms.make(Op::Integers, &[])]))
        };
        let events = |atom: Term<'a>| if atom.op() == Op::Prob { atom.args()[1].args().len() } else { 0 };
        let averages = |atom: Term<'a>| matches!(atom.op(), Op::Expect | Op::Sum | Op::Integral);
        candidates.sort_by_key(|&(atom, coefficient)| {
            std::cmp::Reverse((
                events(atom),
                averages(atom),
                !atom.op().is_entrywise(),
                atom == left,
                !sized(atom),
                coefficient.is_constant(),
                atom.size(),
            ))
        });
        candidates.into_iter().find(|&(_, coefficient)| self.has_sign(coefficient, Signs::NON_ZERO))
    }

    /// A matrix that occurs just once in a sum, as a term by itself, with its coefficient.
    fn lone_letter(&self, sum: &Polynomial<'a>) -> Option<(Term<'a>, Term<'a>)> {
        let uses = |letter: Term<'a>| {
            sum.0
                .iter()
                .filter(|(monomial, _)| {
                    monomial
                        .word
                        .iter()
                        .chain(monomial.factors.iter().map(|(atom, _)| atom))
                        .any(|other| other.contains(letter))
                })
                .count()
        };
        sum.0.iter().find_map(|(monomial, coefficient)| match monomial.word[..] {
            [letter] if monomial.factors.is_empty() && uses(letter) == 1 => {
                Some((letter, self.terms.number(coefficient)))
            }
            _ => None,
        })
    }

    /// The longest matrix word whose coefficient is not zero, with that coefficient.
    pub fn longest_word(&mut self, sum: &Polynomial<'a>, shape: Shape<'a>) -> Option<(Term<'a>, Term<'a>)> {
        let word = &sum
            .0
            .iter()
            .map(|(monomial, _)| &monomial.word)
            .filter(|word| !word.is_empty())
            .max_by_key(|word| {
                (
                    word.iter().any(|letter| letter.op() == Op::Expect),
                    word.len(),
                    word.iter().map(|letter| letter.size()).sum::<usize>(),
                    *word,
                )
            })?
            .clone();
        let with = sum.0.iter().filter(|(monomial, _)| monomial.word == *word);
        let coefficient = Polynomial::collect(
            with.map(|(monomial, coefficient)| (monomial.to_the(&Number::ONE), coefficient.clone())).collect(),
        );
        let (word, coefficient) = (self.terms.product(word), coefficient.to_term(self.terms, Shape::Scalar));
        (word.shape() == shape && self.has_sign(coefficient, Signs::NON_ZERO)).then_some((word, coefficient))
    }
}

/// The monomial of highest degree, with its coefficient.
fn find_highest_monomial<'a>(prover: &Prover<'_, 'a>, sum: &Polynomial<'a>) -> Option<(Term<'a>, Term<'a>)> {
    let degree = |monomial: &Monomial<'a>| {
        let varying = monomial.factors.iter().filter(|(atom, _)| !atom.is_constant());
        varying.fold(Number::ZERO, |total, (atom, exponent)| &total + &(exponent * &(atom.size() as i64).into()))
    };
    let (monomial, coefficient) = sum
        .0
        .iter()
        .max_by_key(|(monomial, _)| degree(monomial))
        .filter(|(monomial, _)| degree(monomial).is_positive())?;
    Some((monomial.to_term(prover.terms, &Number::ONE, Shape::Scalar), prover.terms.number(coefficient)))
}
