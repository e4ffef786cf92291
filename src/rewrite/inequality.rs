//! Inequalities that take more than the sign of each part.

use super::factor::{atoms_of, by_powers};
use super::facts::{Comparison, is_applicable};
use super::prover::Prover;
use crate::kernel::axioms::{self, RuleKind};
use crate::kernel::{Signs, Theorem};
use crate::term::{Op, Shape, Term};
use std::rc::Rc;

/// How many facts may be added up for an inequality that is the claim.
const MAX_CLAIM_FACTS: usize = 4;

impl<'a> Prover<'_, 'a> {
    pub fn prove_inequality(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, op) = (self.kernel, claim.op());
        if matches!(op, Op::Lt | Op::Le) {
            let flipped = self.by_name(if op == Op::Lt { "less" } else { "at-most" }, claim)?;
            return self.continue_with(flipped, Self::prove_inequality);
        }
        let difference = kernel.rewrite_as_difference(claim).filter(|_| claim.domain().is_scalar())?;
        let term = difference.to().domain();
        let direct = self.in_each_view(op, term, &mut |prover, term| prover.search_sign(op, term));
        direct.and_then(|truth| kernel.compose(difference, truth)).or_else(|| {
            self.run_recursive_strategy(|prover| {
                let named = prover.by_known_inequality(claim);
                named.or_else(|| {
                    kernel.compose(
                        difference,
                        prover.in_each_view(op, term, &mut |prover, term| prover.transformed_sign(op, term))?,
                    )
                })
            })
        })
    }

    fn by_known_inequality(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let rules = axioms::find_by_heading(RuleKind::Goal, claim.op());
        let direct = rules.iter().find_map(|rule| self.by_rule(rule, claim, &mut Self::prove));
        let convex: Vec<_> =
            self.facts.others.iter().map(|fact| fact.from()).filter(|fact| fact.op() == Op::Convex).collect();
        let direct = direct.or_else(|| {
            let mut options =
                convex.iter().flat_map(|fact| ["convex", "jensen"].map(|name| (name, fact.body().domain())));
            options.find_map(|(name, set)| self.apply_named_rule(name, claim, &[("S", set)], &mut Self::prove_goal))
        });
        direct.or_else(|| {
            self.unfold_definitions(claim).and_then(|step| self.continue_with(step, Self::by_known_inequality))
        })
    }

    /// `term ⋈ 0` for a term in normal form.
    fn search_sign(&mut self, op: Op, term: Term<'a>) -> Option<Theorem<'a>> {
        let claim = self.against_zero(op, term);
        self.prove_goal(claim)
            .or_else(|| {
                self.learn_bounds(term);
                let sign = self.best_sign(term, Signs::of_relation(op)?)?;
                self.kernel.settle_sign(claim, sign).filter(|verdict| verdict.is_truth())
            })
            .or_else(|| self.by_division(claim))
    }

    /// Learns the book's bounds on each atom, and what the facts say with logarithms and roots undone.
    pub fn learn_bounds(&mut self, term: Term<'a>) {
        let kernel = self.kernel;
        self.read_facts_on(term, &|_| false);
        let related =
            self.facts.sums.iter().filter(|fact| fact.sum.may_overlap(term) && is_applicable(fact.theorem, term));
        let kinks: Vec<_> = related.flat_map(|fact| atoms_of(fact.sum)).filter(|atom| atom.op() == Op::Abs).collect();
        for atom in atoms_of(term).into_iter().chain(kinks) {
            for rule in axioms::find_by_heading(RuleKind::Bound, atom.op()) {
                let bound = rule.statement().and_then(|statement| {
                    self.find_instance(rule, statement.from.domain(), atom, &[], &mut Self::prove_goal)
                });
                bound
                    .and_then(|truth| kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition)))
                    .into_iter()
                    .for_each(|fact| self.add_fact(fact));
            }
        }
        self.learn_single_values(term);
        self.read_facts_on(term, &|_| false);
        let assumed = self
            .facts
            .sums
            .iter()
            .filter(|fact| !fact.theorem.hypotheses().is_empty() && is_applicable(fact.theorem, term));
        for fact in assumed.map(|fact| fact.theorem).take(4).collect::<Vec<_>>() {
            let name =
                [(Op::Lt, "below-zero"), (Op::Le, "at-most-zero")].into_iter().find(|(op, _)| *op == fact.from().op());
            let turned = name
                .and_then(|(_, name)| self.by_name(name, fact.from()))
                .and_then(|step| kernel.rewrite_fact(fact, step))
                .unwrap_or(fact);
            let step = self.normalise(turned.from().domain());
            let Some(turned) =
                self.left_side(turned.from().op(), step).and_then(|step| kernel.rewrite_fact(turned, step))
            else {
                continue;
            };
            self.find_monotone_equivalents(turned.from())
                .into_iter()
                .filter_map(|step| kernel.rewrite_fact(turned, step))
                .for_each(|fact| self.add_fact(fact));
        }
        self.read_facts_on(term, &|_| false);
    }

    /// Learns that a maximum, or a sum of non-negative terms, is at least its value at each point that `term` has.
    fn learn_single_values(&mut self, term: Term<'a>) {
        let (kernel, atoms) = (self.kernel, atoms_of(term));
        for whole in atoms.iter().filter(|atom| matches!(atom.op(), Op::Supremum | Op::Sum)) {
            let (f, mut points) = (whole.domain(), Vec::new());
            let calls = [term.find_all(Op::Apply), term.find_all(Op::Entry)].concat();
            for call in calls.into_iter().filter(|call| call.loose_depth() == 0 && f.contains(call.domain())) {
                points.extend(
                    call.args()[1..]
                        .iter()
                        .filter(|point| point.shape() == f.domain().shape() && !points.contains(*point))
                        .collect::<Vec<_>>(),
                );
            }
            for point in points.into_iter().take(4) {
                let name = if whole.op() == Op::Sum { "sum-bound" } else { "maximum-bound" };
                let bound = self.instantiate_named_rule(
                    name,
                    &[("f", f), ("S", f.domain()), ("v", point)],
                    &mut Self::prove_goal,
                );
                bound
                    .and_then(|truth| kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition)))
                    .into_iter()
                    .for_each(|fact| self.add_fact(fact));
            }
        }
    }

    /// `c - max f ≥ 0`, value by value.
    fn above_maximum(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = self.terms;
        let part = *term
            .parts(Op::Add)
            .iter()
            .find(|part| part.body().op() == Op::Supremum && **part == terms.neg(part.body()))?;
        let (f, rest) = (part.body().domain(), self.normalise(terms.sub(term, part)).to());
        let truth = self.instantiate_named_rule(
            "maximum-below",
            &[("f", f), ("S", f.domain()), ("c", rest)],
            &mut Self::prove,
        )?;
        self.kernel.compose(self.kernel.rearrange(self.against_zero(Op::Ge, term), truth.from())?, truth)
    }

    /// `term ≥ 0`, where it exceeds a premise about means or sums by something that is not negative.
    fn beyond_premise(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let is_premise = |fact: &&Rc<Comparison<'a>>| {
            !fact.theorem.hypotheses().is_empty()
                && fact.sum.may_overlap(term)
                && (fact.sum.has(Op::Expect) || fact.sum.has(Op::Sum))
        };
        let fact = Rc::clone(self.facts.sums.iter().find(is_premise)?);
        let known = if fact.signs.is_subset(Signs::NON_NEGATIVE) { fact.sum } else { self.terms.neg(fact.sum) };
        self.instantiate_named_rule("at-least-by", &[("a", term), ("b", known)], &mut Self::prove)
    }

    /// The sign of a term in normal form, searching until it is within `expected`.
    fn best_sign(&mut self, term: Term<'a>, expected: Signs) -> Option<Theorem<'a>> {
        let mut best = self.prove_sign(term);
        let sources: [fn(&mut Self, Term<'a>) -> Option<Theorem<'a>>; 4] = [
            |prover, term| prover.by_adding_facts(term, MAX_CLAIM_FACTS),
            Self::sign_by_factors,
            Self::by_completing_square,
            Self::by_completing_norm,
        ];
        for source in sources {
            if !Signs::from_theorem(best, term).is_subset(expected) {
                let found = self.run_nested(|prover| source(prover, term));
                best = self.combine_signs(term, best, found);
            }
        }
        best
    }

    fn strict_sign(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let step = self.normalise(term);
        let found = self.best_sign(step.to(), Signs::NON_ZERO);
        self.carry_sign(step, found)
    }

    fn sign_by_factors(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let product = (term.op() == Op::Add).then(|| self.factorise_sum(term, true)).flatten().unwrap_or(term);
        let parts = product.args().iter().filter(|_| product.op() == Op::Mul);
        let known: Vec<_> = parts
            .map(|&part| if part.op() == Op::Add { self.strict_sign(part) } else { self.prove_sign(part) })
            .collect();
        let found = self.kernel.sign_from_parts(product, &known).filter(|_| !known.is_empty());
        let step = found.and_then(|_| self.restate(term, product))?;
        self.carry_sign(step, found)
    }

    /// `a x² + b x + c` as `a (x + b / 2a)²` and a rest without `x`.
    fn by_completing_square(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = (term.op() == Op::Add).then_some(self.terms)?;
        let polynomial = self.read_polynomial(term)?;
        let rooted =
            |atom: Term<'a>| polynomial.0.iter().any(|(monomial, _)| !monomial.get_exponent(atom).is_integer());
        let unknowns = polynomial
            .collect_atoms()
            .into_iter()
            .map(|atom| if rooted(atom) { (terms.sqrt(atom), atom) } else { (atom, terms.pow(atom, terms.int(2))) });
        unknowns.filter(|(x, _)| !x.is_constant()).take(4).collect::<Vec<_>>().into_iter().find_map(|(x, square)| {
            let groups = by_powers(terms, term, if x.op() == Op::Pow { x.domain() } else { x });
            let of =
                |key: Term<'a>| groups.iter().find(|(other, _)| *other == key).map(|&(_, coefficient)| coefficient);
            let (a, b) = (of(square)?, of(x)?);
            self.has_sign(a, Signs::NON_ZERO).then_some(())?;
            let completed =
                terms.mul(&[a, terms.pow(terms.add(&[x, terms.div(b, terms.scale(&2.into(), a))]), terms.int(2))]);
            self.with_square(term, completed)
        })
    }

    /// `a xᵀx + bᵀx + c` as the squared length of its gradient over `4a`, and a rest without `x`.
    fn by_completing_norm(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = (term.op() == Op::Add).then_some(self.terms)?;
        let is_square =
            |atom: &Term<'a>| atom.op() == Op::MatMul && atom.args() == [terms.transpose(atom.body()), atom.body()];
        let square = term.find_all(Op::MatMul).into_iter().find(|atom| atom.loose_depth() == 0 && is_square(atom))?;
        let a = by_powers(terms, term, square.body()).into_iter().find(|(key, _)| *key == square)?.1;
        self.has_sign(a, Signs::NON_ZERO).then_some(())?;
        let gradient = self.compute_derivative(term, square.body());
        let length = terms.make(Op::MatMul, &[terms.transpose(gradient), gradient]);
        self.with_square(term, terms.div(length, terms.scale(&4.into(), a)))
    }

    /// The sign of `term`, from those of a part of it and of the rest.
    fn with_square(&mut self, term: Term<'a>, completed: Term<'a>) -> Option<Theorem<'a>> {
        let terms = self.terms;
        let rest = terms.mul(&[terms.int(1), self.normalise(terms.sub(term, completed)).to()]);
        let rest_sign = self.strict_sign(rest).or_else(|| self.prove_sign(rest));
        let sum = terms.add(&[completed, rest]);
        let found = self.kernel.sign_from_parts(sum, &[self.prove_sign(completed), rest_sign])?;
        let step = self.restate(term, sum)?;
        self.carry_sign(step, Some(found))
    }

    /// `term ⋈ 0`, where a fact is about a multiple or a factor of `term`.
    pub fn by_division(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms, term) = (self.kernel, self.terms, claim.domain());
        self.read_facts_on(term, &|_| false);
        let polynomial = self.read_polynomial(term)?;
        let facts: Vec<_> = self
            .facts
            .sums
            .iter()
            .filter(|fact| fact.sum.may_overlap(term) && is_applicable(fact.theorem, term))
            .cloned()
            .collect();
        facts.into_iter().find_map(|fact| {
            let (power, quotient) = match self.divide_exactly(&polynomial, &fact.polynomial) {
                Some(quotient) => (1, quotient),
                None => (-1, self.divide_exactly(&fact.polynomial, &polynomial)?),
            };
            let factor = quotient.to_term(terms, Shape::Scalar);
            let sign = self.strict_sign(factor);
            let other = terms.pow(factor, terms.int(power));
            let product = terms.mul(&[fact.sum, other]);
            let found =
                kernel.sign_from_parts(product, &[Some(fact.theorem), kernel.sign_from_parts(other, &[sign])])?;
            let step = kernel.restate(term, product, &mut |condition| {
                sign.and_then(|sign| kernel.settle_sign(condition, sign)).or_else(|| self.prove_goal(condition))
            })?;
            kernel.settle_sign(claim, self.carry_sign(step, Some(found))?).filter(|verdict| verdict.is_truth())
        })
    }

    /// `term ⋈ 0`, term by term under a sum, or with a function undone.
    fn transformed_sign(&mut self, op: Op, term: Term<'a>) -> Option<Theorem<'a>> {
        let reworked = self
            .rewrite_thoroughly(term)
            .and_then(|step| self.prove_after_step(op, step, &mut |prover, term| prover.search_sign(op, term)));
        let termwise = |prover: &mut Self| {
            let step = prover.collect_operators(term)?;
            prover.prove_after_step(op, step, &mut |prover, whole| {
                let rules = axioms::find_by_heading(RuleKind::Sign, whole.op());
                rules.iter().find_map(|rule| prover.by_rule(rule, prover.against_zero(op, whole), &mut Self::prove))
            })
        };
        let weakly = |prover: &mut Self| {
            (op == Op::Ge).then(|| prover.above_maximum(term).or_else(|| prover.beyond_premise(term)))?
        };
        reworked.or_else(|| self.by_log_bound(op, term)).or_else(|| termwise(self)).or_else(|| weakly(self)).or_else(
            || {
                self.find_monotone_equivalents(self.against_zero(op, term))
                    .into_iter()
                    .find_map(|step| self.continue_with(step, Self::prove))
            },
        )
    }

    /// Gibbs' and Jensen's inequalities: writes `term` as a weighted mean of `-log r`, and uses `log r ≤ r - 1`.
    fn by_log_bound(&mut self, op: Op, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = (op == Op::Ge && term.has(Op::Log)).then_some(self.terms)?;
        let logarithmic =
            |atom: &Term<'a>| matches!(atom.op(), Op::Sum | Op::Integral | Op::Expect) && atom.domain().has(Op::Log);
        let model = atoms_of(term).into_iter().find(logarithmic)?;
        let (local, operand) = match model.op() {
            Op::Expect => (None, model.domain()),
            _ => {
                let local = terms.make_local(model.domain().name(), model.domain().domain(), term.level());
                (Some(local), terms.apply_lambda(model.domain(), local))
            }
        };
        let weight = terms
            .mul(&operand.parts(Op::Mul).iter().copied().filter(|factor| factor.op() != Op::Log).collect::<Vec<_>>());
        let mut exponent = Vec::new();
        for part in term.parts(Op::Add).iter().filter(|part| part.has(Op::Log)) {
            let inside = |factor: &Term<'a>| match logarithmic(factor) {
                true => {
                    terms.div(local.map_or(factor.domain(), |local| terms.apply_lambda(factor.domain(), local)), weight)
                }
                false => *factor,
            };
            exponent.push(terms.neg(terms.mul(&part.parts(Op::Mul).iter().map(inside).collect::<Vec<_>>())));
        }
        let exponent = self.normalise(terms.add(&exponent)).to();
        let gap = self.instantiate_named_rule("exp-gap", &[("c", weight), ("a", exponent)], &mut Self::prove_goal)?;
        let body = gap.from().domain();
        let mut args = model.args().to_vec();
        args[0] = local.map_or(body, |local| terms.close(local, body));
        let mean = terms.rebuild(model, &args);
        self.instantiate_named_rule("at-least-by", &[("a", term), ("b", mean)], &mut |prover, claim| match claim
            .domain()
            == mean
        {
            true => {
                let mut each = |prover: &mut Self, condition: Term<'a>| match (condition.op(), local) {
                    (Op::ForAll, Some(local)) => prover.for_all(condition, &mut |prover, at| {
                        let moved = [(local, at.find_all(Op::Local).into_iter().max_by_key(|local| local.level())?)];
                        let values = [("c", terms.replace(weight, &moved)), ("a", terms.replace(exponent, &moved))];
                        let gap = prover.instantiate_named_rule("exp-gap", &values, &mut Self::prove_goal)?;
                        prover.kernel.compose(prover.kernel.rearrange(at, gap.from())?, gap)
                    }),
                    _ if condition == gap.from() => Some(gap),
                    _ => prover.prove_goal(condition),
                };
                let rules = axioms::find_by_heading(RuleKind::Sign, mean.op());
                rules.iter().find_map(|rule| prover.by_rule(rule, claim, &mut each))
            }
            false => prover.in_each_view(Op::Ge, claim.domain(), &mut |prover, rest| prover.search_sign(Op::Ge, rest)),
        })
    }
}
