//! Propositions: deciding side conditions cheaply, and proving claims with every means.

use super::factor::atoms_of;
use super::facts::is_applicable;
use super::prover::{Prover, Step, View};
use crate::kernel::axioms::{self, RuleKind};
use crate::kernel::{Signs, Theorem};
use crate::term::{Op, Term};

/// How many costly strategies may nest.
const MAX_EFFORT: usize = 3;

impl<'k, 'a> Prover<'k, 'a> {
    pub fn prove_goal(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        self.decide_goal(claim).filter(|verdict| verdict.is_truth())
    }

    /// Like [`Self::prove_goal`], for a condition that is worth naming to the user if it fails.
    pub fn prove_side_condition(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let verdict = self.decide_goal(claim);
        self.abduced_conditions.extend(verdict.is_none().then_some(claim));
        verdict.filter(|verdict| verdict.is_truth())
    }

    /// Takes a proposition to `True` or `False` by cheap means.
    pub fn decide_goal(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        if let Some(&known) = self.decided.get(&claim) {
            return known;
        }
        self.decided.insert(claim, None);
        let verdict = self.run_nested(|prover| {
            prover.in_view(View::Plain, |prover| prover.find_stated(claim).or_else(|| prover.work_out(claim)))
        });
        self.facts.provisional.extend((verdict.is_none() && self.facts.is_reading()).then_some(claim));
        self.decided.insert(claim, verdict);
        verdict
    }

    fn find_stated(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        if !claim.op().is_comparison() {
            claim.args().iter().for_each(|&arg| self.instantiate_facts_for(arg));
        }
        self.facts.stated.get(&claim).copied().filter(|&fact| is_applicable(fact, claim))
    }

    fn work_out(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        match claim.view() {
            (Op::True | Op::False, _) => return Some(kernel.prove_reflexivity(claim)),
            (Op::Eq, &[flipped, matrix]) if flipped.view() == (Op::Transpose, &[matrix][..]) => {
                return self.prove_symmetric(matrix);
            }
            (Op::ForAll, _) => return self.for_all(claim, &mut Self::prove_goal),
            (Op::And | Op::Or | Op::Not | Op::Implies, _) => {
                return self.decide_connective(claim, &mut Self::decide_goal);
            }
            _ => {}
        }
        if let Some(step) = kernel.compute(claim) {
            return if matches!(step.to().op(), Op::True | Op::False) {
                Some(step)
            } else {
                self.continue_with(step, Self::decide_goal)
            };
        }
        if claim.op().is_comparison() {
            return self.continue_with(kernel.rewrite_as_difference(claim)?, Self::prove_comparison);
        }
        // Asking whether any value is 0 or 1 would be slow, and seldom of use.
        let is_binary =
            |a| self.terms.make(Op::In, &[a, self.terms.make(Op::Finite, &[self.terms.int(0), self.terms.int(1)])]);
        if claim.op() == Op::In
            && self.facts.stated.contains_key(&is_binary(claim.domain()))
            && let Some(truth) = self.by_name("integer-binary", claim)
        {
            return Some(truth);
        }
        let rules = axioms::find_by_heading(RuleKind::Goal, claim.op());
        rules.iter().find_map(|rule| self.by_rule(rule, claim, &mut Self::prove_goal)).or_else(|| {
            let step =
                self.rewrite_arguments(claim, &mut Self::try_normalise).or_else(|| self.unfold_definitions(claim));
            step.and_then(|step| self.continue_with(step, Self::decide_goal)).or_else(|| self.stated_otherwise(claim))
        })
    }

    /// A fact that has this claim as its normal form.
    fn stated_otherwise(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let similar = |fact: &Theorem<'a>| {
            fact.from().op() == claim.op() && fact.from().may_overlap(claim) && is_applicable(*fact, claim)
        };
        let facts: Vec<_> = self.facts.others.iter().copied().filter(similar).collect();
        facts.into_iter().find_map(|fact| {
            let unfolded =
                self.unfold_definitions(fact.from()).unwrap_or_else(|| self.kernel.prove_reflexivity(fact.from()));
            let step = self
                .continue_with(unfolded, |prover, stated| prover.rewrite_arguments(stated, &mut Self::try_normalise))
                .unwrap_or(unfolded);
            (step.to() == claim).then(|| self.kernel.rewrite_fact(fact, step))?
        })
    }

    /// Decides `term ⋈ 0`.
    fn prove_comparison(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, term) = (self.kernel, claim.domain());
        if term.is_scalar() && term.op() != Op::Number {
            return kernel.settle_sign(claim, self.sign_against(term, Signs::of_relation(claim.op())?)?);
        }
        let step = self.normalise(term);
        let step = self.left_side(claim.op(), step)?;
        kernel
            .compose(step, kernel.compute(step.to())?)
            .filter(|verdict| matches!(verdict.to().op(), Op::True | Op::False))
    }

    /// Decides the parts of `and`, `or`, `not` or `implies`, no more of them than it takes.
    pub fn decide_connective(&mut self, claim: Term<'a>, part: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let mut done = false;
        let step = self.rewrite_arguments(claim, &mut |prover, arg| {
            let verdict = if done { None } else { part(prover, arg) };
            done |= match claim.op() {
                Op::And => !verdict.is_some_and(Theorem::is_truth),
                Op::Or => verdict.is_some_and(Theorem::is_truth),
                _ => false,
            };
            verdict
        });
        let step = step.unwrap_or_else(|| self.kernel.prove_reflexivity(claim));
        let verdict = self.kernel.compose(step, self.kernel.compute(step.to())?)?;
        matches!(verdict.to().op(), Op::True | Op::False).then_some(verdict)
    }

    pub fn for_all(&mut self, claim: Term<'a>, prove: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let truth = prove(self, self.terms.open(claim.body()).1)?;
        self.kernel.generalise(claim, truth)
    }

    /// An equation, or an equation for all values, whose sides have the same normal form.
    pub fn prove_by_normal_form(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        match claim.op() {
            Op::ForAll => self.for_all(claim, &mut Self::prove_by_normal_form),
            Op::Eq => self.continue_with(self.kernel.rewrite_as_difference(claim)?, |prover, claim| {
                prover.prove_zero(claim.domain())
            }),
            _ => self.prove_side_condition(claim),
        }
    }

    /// Proves a claim by every means.
    pub fn prove(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        if let Some(&known) = self.attempted.get(&claim) {
            return known;
        }
        self.attempted.insert(claim, None);
        let truth = self
            .run_nested(|prover| prover.in_view(View::Plain, |prover| prover.try_strategies(claim)))
            .filter(|truth| truth.proves(claim));
        self.attempted.insert(claim, truth);
        truth
    }

    fn try_strategies(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let direct = match claim.view() {
            (Op::Eq, _) => self.prove_equation(claim),
            (Op::ForAll, _) => return self.find_stated(claim).or_else(|| self.for_all(claim, &mut Self::prove)),
            (Op::Implies, &[premise, goal]) => return self.prove_assuming(premise, goal),
            (Op::Iff | Op::Not, _) => return self.continue_with(self.kernel.compute(claim)?, Self::prove),
            (Op::And, _) => return self.decide_connective(claim, &mut Self::prove),
            (Op::Or, _) => self
                .by_rule(axioms::find_by_name("either-root")?, claim, &mut Self::prove)
                .or_else(|| self.decide_connective(claim, &mut Self::prove))
                .or_else(|| self.prove_disjunction(claim)),
            (Op::Proportional | Op::UpToConstant, _) => return self.up_to_constant(claim),
            (Op::Follows, _) => return self.prove_side_condition(claim).or_else(|| self.prove_distribution(claim)),
            (Op::In, &[_, set]) if set.op().is_optimiser() => self.prove_optimal(claim),
            (Op::In, _) if let Some(step) = self.kernel.compute(claim) => {
                self.prove_goal(claim).or_else(|| self.continue_with(step, Self::prove))
            }
            (op, _) if op.is_comparison() => self.prove_goal(claim).or_else(|| self.prove_inequality(claim)),
            _ => self.prove_side_condition(claim),
        };
        direct.or_else(|| {
            self.run_recursive_strategy(|prover| prover.by_cases(claim).or_else(|| prover.by_contradiction(claim)))
        })
    }

    /// Runs a strategy that calls the whole prover again, unless too many are under way.
    pub fn run_recursive_strategy(
        &mut self,
        strategy: impl FnOnce(&mut Self) -> Option<Theorem<'a>>,
    ) -> Option<Theorem<'a>> {
        (self.effort < MAX_EFFORT).then_some(())?;
        self.effort += 1;
        let result = self.kernel.run_with_reserve(|| strategy(self));
        self.effort -= 1;
        result
    }

    /// `A or B`, by taking `A` to be false.
    fn prove_disjunction(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let either = self.excluded_middle(claim.domain())?;
        self.run_recursive_strategy(|prover| prover.split_cases(either, claim))
    }

    /// An inequality whose opposite goes against the only premise.
    fn by_contradiction(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let premises = self.facts.starting.iter().filter(|fact| !fact.hypotheses().is_empty()).count();
        let either =
            (premises == 1 && (Op::Ne..=Op::Ge).contains(&claim.op())).then(|| self.excluded_middle(claim))??;
        self.split_cases(either, claim)
    }

    fn excluded_middle(&mut self, test: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        let truth = kernel.compute(self.terms.make(Op::Or, &[test, self.terms.make(Op::Not, &[test])]))?;
        kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition))
    }

    fn split_cases(&mut self, either: Theorem<'a>, claim: Term<'a>) -> Option<Theorem<'a>> {
        let branches = either
            .from()
            .parts(Op::Or)
            .iter()
            .map(|&option| self.prove_assuming(option, claim))
            .collect::<Option<Vec<_>>>()?;
        self.kernel.eliminate_disjunction(either, &branches)
    }

    /// Splits on the first open question that the claim turns on: a fact with alternatives, a test or a sign.
    fn by_cases(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let unfolded = self.unfold_definitions(claim).map_or(claim, Theorem::to);
        let sides: Vec<Term<'a>> = unfolded.args().iter().map(|&side| self.normalise(side).to()).collect();
        let mut scope = sides.clone();
        scope.extend(self.facts.starting.iter().filter(|fact| !fact.hypotheses().is_empty()).map(|fact| fact.from()));
        let scope = self.terms.make(Op::Tuple, &scope);
        for atom in scope
            .find_all(Op::Apply)
            .into_iter()
            .chain(scope.find_all(Op::Entry))
            .filter(|atom| atom.loose_depth() == 0)
        {
            self.instantiate_facts_for(atom);
        }
        self.alternatives_of_products();
        let open = |fact: &&Theorem<'a>| {
            let options = fact.from().args();
            let chosen = options.iter().any(|option| self.facts.stated.contains_key(option));
            fact.from().op() == Op::Or
                && options.len() <= 4
                && !chosen
                && is_applicable(**fact, claim)
                && atoms_of(options[0].domain()).iter().any(|&atom| scope.contains(atom))
        };
        if let Some(&either) = self.facts.others.iter().find(open) {
            return self.split_cases(either, claim);
        }
        let mut tests = Vec::new();
        let mut inside = Vec::new();
        scope.walk(&mut |part| {
            if matches!(part.op(), Op::Indicator | Op::If)
                || matches!(part.op(), Op::And | Op::Or | Op::Not) && inside.contains(&part)
            {
                inside.extend(part.args());
            }
            tests.extend(match part.view() {
                (op, &[left, _]) if op.is_comparison() && left.is_scalar() && inside.contains(&part) => Some(part),
                (Op::In, _) if inside.contains(&part) => Some(part),
                (Op::Abs | Op::Sign, &[a]) if a.is_scalar() => Some(self.against_zero(Op::Gt, a)),
                (Op::Max | Op::Min, &[a, b]) => Some(self.terms.make(Op::Ge, &[a, b])),
                _ => None,
            });
            !matches!(part.op(), Op::Lambda | Op::Expect | Op::Local)
        });
        let test = tests.into_iter().find(|&test| {
            self.decide_goal(test).is_none() && !self.facts.stated.contains_key(&self.terms.make(Op::Not, &[test]))
        })?;
        let either = self.excluded_middle(test)?;
        // Real formulas have a few kinks, and each case is simpler than the whole.
        let effort = self.effort;
        self.effort -= usize::from(self.facts.starting.iter().filter(|fact| !fact.hypotheses().is_empty()).count() < 4);
        let truth = self.split_cases(either, claim);
        self.effort = effort;
        truth
    }

    /// From each fact `a b = 0`, that `a = 0 or b = 0`.
    fn alternatives_of_products(&mut self) {
        let kernel = self.kernel;
        let mut zeros: Vec<_> = self
            .facts
            .signs
            .values()
            .flatten()
            .copied()
            .filter(|fact| fact.from().op() == Op::Eq && fact.from().domain().op() == Op::Mul)
            .collect();
        zeros.sort_by_key(|fact| fact.from());
        for fact in zeros {
            let (factors, terms) = (fact.from().domain().args(), self.terms);
            let Some(at) = factors.iter().position(|&factor| !self.has_sign(factor, Signs::NON_ZERO)) else {
                continue;
            };
            let values = [("a", factors[at]), ("b", terms.mul(&[&factors[..at], &factors[at + 1..]].concat()))];
            let either = self.instantiate_named_rule("zero-product", &values, &mut |_, claim| {
                kernel.compose(kernel.rearrange(claim, fact.from())?, fact)
            });
            either
                .and_then(|truth| kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition)))
                .into_iter()
                .for_each(|either| self.add_fact(either));
        }
    }

    /// Any goal, where the premise contradicts the other facts. This closes the cases that can't arise.
    pub fn prove_by_contradiction(&mut self, premise: Term<'a>, goal: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = (self.facts.starting.iter().filter(|fact| !fact.hypotheses().is_empty()).count() > 1)
            .then_some(self.kernel)?;
        self.read_facts_on(premise, &|_| false);
        let falsehood = self.facts.others.iter().copied().find(|fact| fact.from().op() == Op::False).or_else(|| {
            self.facts.sums.clone().iter().rev().find_map(|fact| {
                let opposite = self.opposite_sign(fact)?;
                kernel
                    .rewrite_fact(fact.theorem, kernel.settle_sign(fact.theorem.from(), opposite)?)
                    .filter(|fact| fact.from().op() == Op::False)
            })
        })?;
        kernel.eliminate_falsehood(falsehood, goal)
    }

    /// What the other facts say of the sign of a fact's sum.
    fn opposite_sign(&mut self, fact: &super::facts::Comparison<'a>) -> Option<Theorem<'a>> {
        let all = self.facts.sums.clone();
        self.facts.sums.retain(|other| {
            other.theorem.from() != fact.theorem.from() && other.signs != Signs::ZERO
                || other.sum != fact.sum && fact.signs != Signs::ZERO
        });
        let found = self.by_adding_facts(fact.sum, 2);
        self.facts.sums = all;
        let parts: Vec<_> = fact.sum.args().iter().map(|&part| self.prove_sign(part)).collect();
        let direct = self.kernel.sign_from_parts(fact.sum, &parts);
        let factored = self.factorise_sum(fact.sum, false).and_then(|factors| {
            let parts: Vec<_> = factors.args().iter().map(|&part| self.prove_sign(part)).collect();
            let step = self.restate(fact.sum, factors)?;
            self.carry_sign(step, self.kernel.sign_from_parts(factors, &parts))
        });
        [found, direct, factored]
            .into_iter()
            .flatten()
            .find(|&sign| Signs::from_theorem(Some(sign), fact.sum).is_subset(fact.signs.complement()))
    }
}
