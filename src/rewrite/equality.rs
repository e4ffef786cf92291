//! Proving `a = b`: the two sides alone, then with the facts, then in ever more written-out views.

use super::factor::atoms_of;
use super::prover::{Prover, Step, View};
use crate::kernel::{Signs, Theorem};
use crate::term::budget;
use crate::term::{Number, Op, Shape, Term, TermList};

/// How many times a difference that does not vanish is reworked.
const MAX_REWORKS: usize = 12;
const SHORT_TERM: usize = 30;

impl<'k, 'a> Prover<'k, 'a> {
    pub fn prove_equation(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, &[left, right]) = (self.kernel, claim.args()) else { return None };
        if let Some(step) = kernel.compute(claim) {
            return if step.is_truth() { Some(step) } else { self.continue_with(step, Self::prove) };
        }
        if let Some(&fact) =
            self.facts.stated.get(&claim).filter(|fact| fact.hypotheses().is_empty() || claim.level() == 0)
        {
            return Some(fact);
        }
        if let Some(truth) = self.prove_optimiser_equation(claim) {
            return Some(truth);
        }
        let Some(difference) =
            kernel.rewrite_as_difference(claim).filter(|_| !left.is_infinite() && !right.is_infinite())
        else {
            let alike = kernel.prove_by_congruence(left, right, &mut |parts| self.prove(parts));
            return alike
                .or_else(|| self.unfold_definitions(claim).and_then(|step| self.continue_with(step, Self::prove)));
        };
        let term = difference.to().domain();
        let truth =
            self.restates_premise(term).or_else(|| self.prove_by_cancellation(term)).or_else(|| self.prove_zero(term));
        let truth = truth.or_else(|| self.in_each_view(Op::Eq, term, &mut Self::prove_zero));
        let truth = truth.or_else(|| self.in_each_view(Op::Eq, term, &mut Self::prove_zero_with_related_atoms));
        let truth = truth.or_else(|| {
            self.run_recursive_strategy(|prover| prover.in_each_view(Op::Eq, term, &mut Self::last_resorts))
        });
        truth
            .and_then(|truth| kernel.compose(difference, truth))
            .or_else(|| self.run_recursive_strategy(|prover| prover.by_substitution(claim)))
            .or_else(|| {
                // The normal form takes binomial coefficients apart.
                let summed = self.rewrite_outermost(claim, &|part| part.has(Op::Binomial), &mut |prover, part| {
                    prover.by_name("binomial-theorem", part)
                })?;
                self.continue_with(summed, Self::prove)
            })
    }

    /// `term = 0`, where a premise says just that with its terms arranged otherwise.
    fn restates_premise(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let premise =
            *self.facts.starting.first().filter(|fact| fact.from().op() == Op::Eq && !fact.hypotheses().is_empty())?;
        let zero = self.kernel.rewrite_fact(premise, self.kernel.rewrite_as_difference(premise.from())?)?;
        (zero.from().may_share_all(term) && zero.from().domain().shape() == term.shape()).then_some(())?;
        [1, -1].into_iter().find_map(|sign| self.multiple_of(term, self.terms.int(sign), zero))
    }

    /// `term = 0` by arithmetic alone, at most with the definitions written out. No atom is looked into.
    fn prove_by_cancellation(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        // Plain arithmetic is no quicker this way than by its normal form.
        [Op::Lambda, Op::Density, Op::Log, Op::Gamma, Op::Covariance].iter().any(|&op| term.has(op)).then_some(())?;
        let step = self.unfold_definitions(term).unwrap_or_else(|| kernel.prove_reflexivity(term));
        let zero = kernel.prove_by_algebra(step.to(), &mut |_| None).filter(|expanded| expanded.to().is_zero())?;
        self.prove_after_step(Op::Eq, kernel.compose(step, zero)?, &mut |prover, zero| {
            kernel.compute(prover.against_zero(Op::Eq, zero))
        })
    }

    /// The views that can make a difference to `term`.
    pub fn select_views(&mut self, term: Term<'a>) -> Vec<View> {
        let unfolded = self.unfold_definitions(term).map_or(term, Theorem::to);
        let mut scope = vec![unfolded, self.normalise(unfolded).to()];
        scope.extend(
            self.facts
                .starting
                .iter()
                .map(|fact| fact.from())
                .filter(|fact| fact.has(Op::Eq) && fact.may_overlap(unfolded)),
        );
        // The density of a distribution with numbers as parameters shares no symbol with its variable.
        let is_drawn = |fact: &Theorem<'a>| fact.from().has(Op::Follows) && fact.from().may_overlap(unfolded);
        let has_density = unfolded.has(Op::Expect) && self.facts.starting.iter().any(is_drawn);
        let has = |ops: &[Op]| scope.iter().any(|part| ops.iter().any(|&op| part.has(op)));
        let matrices = has(&[Op::MatMul, Op::Trace, Op::Transpose]) || !term.is_scalar();
        let useful = [
            (View::Plain, true),
            (
                View::Expanded,
                has_density
                    || has(&[
                        Op::Prob,
                        Op::Sum,
                        Op::Integral,
                        Op::Product,
                        Op::Sin,
                        Op::Cos,
                        Op::Binomial,
                        Op::Max,
                        Op::Min,
                        Op::Det,
                    ]),
            ),
            (View::Entries, matrices && has(&[Op::Entry, Op::Stack, Op::Sum, Op::Hadamard, Op::Diagonal, Op::Block])),
            (
                View::Integrals,
                has_density
                    || has(&[Op::Expect]) && has(&[Op::Prob, Op::Integral])
                    || has(&[Op::Support]) && has(&[Op::Image, Op::Finite, Op::Range]),
            ),
        ];
        useful.into_iter().filter(|&(_, useful)| useful).map(|(view, _)| view).collect()
    }

    /// Proves `term ⋈ 0` by `finish`, from the reduced form of `term` in one view after another.
    pub fn in_each_view(&mut self, op: Op, term: Term<'a>, finish: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let mut seen = Vec::new();
        self.select_views(term).into_iter().find_map(|view| {
            self.in_view(view, |prover| {
                let step = prover.reduce_by_equations(term);
                (!seen.contains(&step.to()) || view == View::Entries).then(|| seen.push(step.to()))?;
                prover.prove_after_step(op, step, finish)
            })
        })
    }

    /// `step.from() ⋈ 0`, from what `finish` proves of `step.to()`.
    pub fn prove_after_step(&mut self, op: Op, step: Theorem<'a>, finish: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let truth = finish(self, step.to())?;
        self.kernel.compose(self.left_side(op, step)?, truth)
    }

    /// `term = 0`, by its normal form with the denominators cleared.
    pub fn prove_zero(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let step = self.normalise(term);
        self.prove_after_step(Op::Eq, step, &mut |prover, normal| match normal.op() {
            Op::Number | Op::Zero | Op::Block => {
                let step = prover.kernel.compute(prover.against_zero(Op::Eq, normal))?;
                let parts =
                    |prover: &mut Self, all: Term<'a>| prover.decide_connective(all, &mut Self::prove_by_normal_form);
                if step.is_truth() {
                    Some(step)
                } else {
                    prover.continue_with(step, parts).filter(|verdict| verdict.is_truth())
                }
            }
            _ => prover.run_nested(|prover| prover.by_numerator(normal, &mut Self::prove_zero)),
        })
    }

    /// `term = 0`, from what `finish` proves of it without its denominators and common factors.
    fn by_numerator(&mut self, term: Term<'a>, finish: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let polynomial = self
            .read_polynomial(term)
            .filter(|polynomial| polynomial.0.len() > 1 && !polynomial.find_common_factor().is_one())?;
        let (content, common, rest) = self.run_algebra(|algebra| algebra.split_coefficient(polynomial))?;
        if rest.is_zero() {
            let step = self.restate(term, self.terms.zero(term.shape()))?;
            return self.prove_after_step(Op::Eq, step, &mut Self::prove_zero);
        }
        let (factor, rest) =
            (common.to_term(self.terms, &content, Shape::Scalar), rest.to_term(self.terms, term.shape()));
        let truth = finish(self, rest)?;
        self.multiple_of(term, factor, truth)
    }

    /// `term = 0`, where `term` is `factor` times something that `truth` shows to be zero.
    fn multiple_of(&mut self, term: Term<'a>, factor: Term<'a>, truth: Theorem<'a>) -> Option<Theorem<'a>> {
        let product =
            self.instantiate_named_rule("zero-factor", &[("c", factor), ("a", truth.from().domain())], &mut |_, _| {
                Some(truth)
            })?;
        let step = self.restate(term, product.from().domain())?;
        self.prove_after_step(Op::Eq, step, &mut |_, _| Some(product))
    }

    /// `term = 0`, once atoms that are equal or related are written in one way.
    pub fn prove_zero_with_related_atoms(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let step = self.rewrite_thoroughly(term)?;
        self.prove_after_step(Op::Eq, step, &mut Self::prove_zero)
    }

    pub fn rewrite_thoroughly(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let mut all = self.kernel.prove_reflexivity(term);
        for _ in 0..MAX_REWORKS {
            let current = all.to();
            let step = self
                .raise_arguments(current)
                .or_else(|| self.align_ranges(current))
                .or_else(|| self.align_angles(current))
                .or_else(|| self.merge_atoms(current))
                .or_else(|| self.align_integrals(current));
            let Some(step) = step.or_else(|| self.optimal_value(current)) else { break };
            all = self.kernel.compose(self.kernel.compose(all, step)?, self.reduce_by_equations(step.to()))?;
        }
        Some(all).filter(|all| all.is_change())
    }

    /// Writes `F(a)` as `F(b)` where both occur and `a = b`.
    fn merge_atoms(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, mut atoms) = (self.kernel, atoms_of(term));
        atoms.retain(|atom| !atom.op().is_leaf());
        // Arguments in normal form can only be equal through a denominator or through atoms of their own.
        let open = |atom: Term<'a>| {
            atom.args().iter().any(|arg| {
                [Op::Pow, Op::Sum, Op::Gamma, Op::Log, Op::Integral, Op::Binomial].iter().any(|&op| arg.has(op))
            })
        };
        for (at, &old) in atoms.iter().enumerate() {
            budget::charge_scan(at * (1 + old.args().len()));
            for &new in atoms[..at].iter().filter(|new| {
                new.op() == old.op() && new.may_share_all(old) && (open(old) || open(**new) || old.op().is_optimiser())
            }) {
                let truth = match old.op().is_optimiser() {
                    true => self.prove_optimiser_equation(self.terms.make(Op::Eq, &[old, new])),
                    false => kernel.prove_by_congruence(old, new, &mut |claim| {
                        self.run_nested(|prover| prover.prove_without_search(claim))
                    }),
                };
                if let Some(step) = truth.and_then(|truth| kernel.equate_to_truth(term, truth)) {
                    return Some(step);
                }
            }
        }
        None
    }

    /// An equation, or one for all values, with reworking but no search.
    pub fn prove_without_search(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        match claim.op() {
            Op::ForAll => self.for_all(claim, &mut Self::prove_without_search),
            Op::Eq => self.continue_with(self.kernel.rewrite_as_difference(claim)?, |prover, claim| {
                let step = prover.reduce_by_equations(claim.domain());
                prover.prove_after_step(Op::Eq, step, &mut |prover, term| {
                    prover.prove_zero(term).or_else(|| prover.prove_zero_with_related_atoms(term))
                })
            }),
            _ => self.prove_side_condition(claim),
        }
    }

    fn last_resorts(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let step = self.rewrite_thoroughly(term).unwrap_or_else(|| self.kernel.prove_reflexivity(term));
        self.prove_after_step(Op::Eq, step, &mut |prover, term| {
            prover.prove_zero_by_equivalence(term).or_else(|| {
                prover.by_numerator(term, &mut |prover, rest| {
                    let step = prover.reduce_by_equations(rest);
                    prover.prove_after_step(Op::Eq, step, &mut |prover, rest| {
                        prover.prove_zero(rest).or_else(|| prover.prove_zero_by_equivalence(rest))
                    })
                })
            })
        })
    }

    /// `term = 0`, from an equation that says the same.
    fn prove_zero_by_equivalence(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let claim = self.against_zero(Op::Eq, term);
        if !term.is_scalar() {
            let by_entries = |prover: &mut Self| match term.op() {
                Op::Block => prover.continue_with(prover.kernel.compute(claim)?, Self::prove),
                _ => (prover.view == View::Entries)
                    .then(|| {
                        prover.apply_named_rule(
                            if term.shape().is_column() { "entrywise-vector" } else { "entrywise" },
                            claim,
                            &[],
                            &mut Self::prove,
                        )
                    })
                    .flatten(),
            };
            return self.times_inverse(term).or_else(|| self.prove_zero_by_merging(term)).or_else(|| by_entries(self));
        }
        let monotone = |prover: &mut Self| {
            prover.find_monotone_equivalents(claim).into_iter().find_map(|step| prover.continue_with(step, Self::prove))
        };
        // Signs show that a long term is zero only where an equation says so of a part.
        let may_show = term.size() <= SHORT_TERM || !self.equations.stated.is_empty();
        may_show
            .then(|| self.prove_goal(claim))
            .flatten()
            .or_else(|| self.by_division(claim))
            .or_else(|| self.prove_zero_by_merging(term))
            .or_else(|| monotone(self))
            .or_else(|| {
                // A premise may have to have a logarithm or a root undone.
                self.learn_bounds(term);
                let step = Some(self.reduce_by_equations(term)).filter(|step| step.is_change())?;
                self.prove_after_step(Op::Eq, step, &mut Self::prove_zero)
            })
    }

    /// A sum of sums, integrals or means is zero if what they act on adds up to zero.
    fn prove_zero_by_merging(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let step = self.collect_operators(term).filter(|_| term.op() == Op::Add)?;
        let zero = self.rewrite_operand(step.to(), &mut |prover, operand| {
            let truth = prover.prove(prover.against_zero(Op::Eq, operand))?;
            prover.as_step(truth)
        })?;
        self.prove_after_step(Op::Eq, self.kernel.compose(step, zero)?, &mut Self::prove_zero)
    }

    pub fn collect_operators(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let mut models =
            atoms_of(term).into_iter().filter(|atom| matches!(atom.op(), Op::Sum | Op::Integral | Op::Expect));
        models.find_map(|model| self.kernel.collect_operands(term, model))
    }

    /// Multiplies by a matrix whose inverse starts or ends a term.
    fn times_inverse(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let polynomial = self.read_polynomial(term)?;
        let mut ends: Vec<(&str, Term<'a>)> = Vec::new();
        for (monomial, _) in &polynomial.0 {
            ends.extend(
                monomial
                    .word
                    .first()
                    .map(|&letter| ("cancel-left", letter))
                    .into_iter()
                    .chain(monomial.word.last().map(|&letter| ("cancel-right", letter))),
            );
        }
        // A matrix that the premise inverts may have to be inverted here.
        let premises = self
            .facts
            .starting
            .iter()
            .filter(|fact| !fact.hypotheses().is_empty())
            .flat_map(|fact| fact.from().find_all(Op::Inverse));
        let mut options: Vec<(&str, Term<'a>)> = ends
            .iter()
            .filter(|(_, letter)| letter.op() == Op::Inverse)
            .map(|&(name, letter)| (name, letter.body()))
            .collect();
        let inverses: Vec<_> = premises
            .filter(|inverse| inverse.loose_depth() == 0 && self.terms.columns(*inverse) == self.terms.rows(term))
            .collect();
        options.extend(inverses.iter().map(|&inverse| ("cancel-left", inverse)));
        // An equation in a matrix and its inverse is multiplied by the inverse on both sides.
        let is_inverted =
            |inverse: &&Term<'a>| term.shape() == inverse.shape() && ends.contains(&("cancel-left", inverse.body()));
        if let Some(&inverse) = inverses.iter().find(is_inverted) {
            let multiply = |prover: &mut Self, claim: Term<'a>| match claim.op() {
                Op::Eq => prover.instantiate_named_rule(
                    "cancel-right",
                    &[("A", claim.domain()), ("M", inverse)],
                    &mut Self::prove_without_search,
                ),
                _ => prover.prove_goal(claim),
            };
            if let Some(truth) =
                self.instantiate_named_rule("cancel-left", &[("A", term), ("M", inverse)], &mut { multiply })
            {
                return Some(truth);
            }
        }
        // A fact may be the claim times a square matrix.
        let equations = self.facts.starting.iter().map(|fact| fact.from()).filter(|fact| fact.op() == Op::Eq);
        let leading = equations.filter_map(|fact| {
            fact.domain().parts(Op::MatMul).split_first().filter(|(_, rest)| !rest.is_empty()).map(|(first, _)| *first)
        });
        options.extend(
            leading
                .filter(|first| first.shape().is_square() && self.terms.rows(*first) == self.terms.rows(term))
                .map(|first| ("cancel-left", first)),
        );
        options.dedup();
        options.into_iter().take(3).find_map(|(name, matrix)| {
            self.instantiate_named_rule(name, &[("A", term), ("M", matrix)], &mut Self::prove)
        })
    }

    /// Comparisons that say the same as `term ⋈ 0`, with a logarithm, an exponential or a root undone.
    pub fn find_monotone_equivalents(&mut self, claim: Term<'a>) -> Vec<Theorem<'a>> {
        let (terms, term) = (self.terms, claim.domain());
        let Some((kind, polynomial)) = [(Op::Eq, "equal"), (Op::Gt, "above"), (Op::Ge, "at-least")]
            .iter()
            .find(|(op, _)| *op == claim.op())
            .map(|(_, kind)| *kind)
            .zip(self.read_polynomial(term))
        else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        let factors = || polynomial.0.iter().flat_map(|(monomial, _)| &monomial.factors);
        let lone_log = |(monomial, _): &(crate::kernel::Monomial<'a>, Number)| matches!(&monomial.factors[..], [(atom, power)] if atom.op() == Op::Log && power.is_one());
        if polynomial.0.iter().any(lone_log) {
            steps.extend(self.instantiate_named_rule(&format!("exp-{kind}"), &[("a", term)], &mut Self::prove_goal));
        }
        let root = factors()
            .map(|(atom, power)| if atom.op() == Op::Abs { 2 } else { power.denominator().to_i64().unwrap_or(1) })
            .max()
            .filter(|&root| (2..=6).contains(&root));
        let exponential = factors().any(|(atom, _)| atom.op() == Op::Exp) && term.parts(Op::Add).len() == 2;
        if root.is_none() && !exponential {
            return steps;
        }
        // A higher power of a sum keeps its roots, and has more terms for them to hide in.
        let is_high = |(_, power): &(Term<'a>, Number)| power.denominator().to_i64() > Some(2);
        let high = polynomial.0.iter().filter(|(monomial, _)| monomial.factors.iter().any(is_high)).count();
        if high > 1 && polynomial.0.len() > 2 {
            return steps;
        }
        // One root against the rest, or else the positive terms against the negative.
        let rooted = |part: &&Term<'a>| {
            part.parts(Op::Mul).iter().any(|factor| {
                factor.op() == Op::Abs
                    || factor.op() == Op::Pow && factor.body().number().is_some_and(|power| !power.is_integer())
            })
        };
        let alone = term.parts(Op::Add).iter().filter(rooted).max_by_key(|part| part.size()).copied();
        let positive_alone = alone.map(|alone| self.has_sign(alone, Signs::NON_NEGATIVE));
        for by_root in [true, false].into_iter().filter(|&by_root| !by_root || alone.is_some()) {
            let mut on_left = |part: &Term<'a>| {
                if by_root {
                    (Some(*part) == alone) == (positive_alone == Some(true))
                } else {
                    self.has_sign(*part, Signs::NON_NEGATIVE)
                }
            };
            let (left, right): (TermList, TermList) =
                term.parts(Op::Add).iter().copied().partition(|part| on_left(part));
            let values = [
                ("a", terms.add(&left)),
                ("b", self.normalise(terms.neg(terms.add(&right))).to()),
                ("n", terms.int(root.unwrap_or(2))),
            ];
            let name = format!(
                "{}-{kind}",
                if root.is_none() {
                    "log"
                } else if root.is_some_and(|root| root % 2 == 1) && kind == "equal" {
                    "odd-power"
                } else {
                    "power"
                }
            );
            let Some(instance) = self.instantiate_named_rule(&name, &values, &mut |prover, side| {
                prover
                    .prove_goal(side)
                    .or_else(|| prover.run_recursive_strategy(|prover| prover.prove_inequality(side)))
            }) else {
                continue;
            };
            let step = self.restate(term, instance.from().domain()).and_then(|step| self.left_side(claim.op(), step));
            steps.extend(step.and_then(|step| self.kernel.compose(step, instance)));
            break;
        }
        steps
    }
}
