//! Reflexivity, transitivity, congruence, and instances of rules.

use super::axioms::Rule;
use super::probability::would_capture;
use super::theorem::Inference;
use super::{Discharger, InferenceRule, Kernel, Theorem, discharge_condition};
use crate::term::{Number, Op, Term, TermList};
use smallvec::SmallVec;

impl<'a> Kernel<'a> {
    pub fn prove_reflexivity(&self, term: Term<'a>) -> Theorem<'a> {
        self.make_theorem(self.make_inference(term, term, InferenceRule::Reflexivity, &[]))
    }

    pub fn compose(&self, first: Theorem<'a>, second: Theorem<'a>) -> Option<Theorem<'a>> {
        match (first.to() == second.from()).then_some((first.is_change(), second.is_change()))? {
            (false, _) => Some(second),
            (_, false) => Some(first),
            _ => {
                let chain =
                    self.make_inference(first.from(), second.to(), InferenceRule::Transitivity, &[first, second]);
                Some(self.make_theorem(Inference { exact: first.0.exact && second.0.exact, ..chain }))
            }
        }
    }

    /// Runs a theorem backwards, which needs its left side to be defined wherever its right side is.
    pub fn apply_symmetry(&self, theorem: Theorem<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let mut premises = vec![theorem];
        if !theorem.0.exact {
            premises.extend(self.prove_defined(theorem.from(), Some(theorem.to()), discharger)?);
        }
        let reversed = self.make_inference(theorem.to(), theorem.from(), InferenceRule::Logic("symmetry"), &premises);
        Some(self.make_theorem(Inference { exact: true, ..reversed }))
    }

    /// Rewrites each argument of `term`.
    pub fn apply_congruence(
        &self,
        term: Term<'a>,
        steps: &[Theorem<'a>],
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (op, args) = term.view();
        let fits = |(step, &arg): (&Theorem<'a>, &Term<'a>)| step.from() == arg && step.to().shape() == arg.shape();
        if op.is_leaf() || op == Op::Lambda || steps.len() != args.len() || !steps.iter().zip(args).all(fits) {
            return None;
        }
        if !steps.iter().any(|step| step.is_change()) {
            return Some(self.prove_reflexivity(term));
        }
        let exact = steps.iter().all(|step| step.0.exact);
        let mut premises: SmallVec<Theorem<'a>, 8> = steps.into();
        // These range over the points where their body is defined, so those points must stay the same.
        let ranges =
            op.is_optimiser() || matches!(op, Op::Such | Op::ForAll | Op::Proportional | Op::UpToConstant | Op::Convex);
        for &lambda in args.iter().filter(|_| ranges && !exact) {
            premises.extend(self.prove_defined(lambda, None, discharger)?);
        }
        let to = self.terms.rebuild(term, &steps.iter().map(|step| step.to()).collect::<TermList>());
        Some(
            self.make_theorem(Inference {
                exact,
                ..self.make_inference(term, to, InferenceRule::Congruence, &premises)
            }),
        )
    }

    /// `F(a..) = F(b..)`, from the discharger's proofs that the arguments are equal.
    pub fn prove_by_congruence(&self, a: Term<'a>, b: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let (terms, op) = (self.terms, a.op());
        let partial =
            op.is_leaf() || op.is_optimiser() || op.is_proposition() || matches!(op, Op::Lambda | Op::Such | Op::If);
        (!partial && a.args().len() == b.args().len() && terms.rebuild(a, b.args()) == b).then_some(())?;
        let mut premises = Vec::new();
        for (&x, &y) in a.args().iter().zip(b.args()).filter(|(x, y)| x != y) {
            let claim = match (x.op(), y.op()) {
                (Op::Lambda, Op::Lambda) if x.domain() == y.domain() => terms.make(
                    Op::ForAll,
                    &[terms.raw_lambda(x.name(), x.domain(), terms.make(Op::Eq, &[x.body(), y.body()]))],
                ),
                (Op::Lambda, _) | (_, Op::Lambda) => return None,
                _ if x.op().is_proposition() => terms.make(Op::Iff, &[x, y]),
                _ => terms.make(Op::Eq, &[x, y]),
            };
            premises.push(discharge_condition(discharger, (x.shape() == y.shape()).then_some(claim)?)?);
        }
        Some(self.make_theorem(self.make_inference(
            terms.make(Op::Eq, &[a, b]),
            self.truth,
            InferenceRule::Logic("alike"),
            &premises,
        )))
    }

    /// Replaces one atom of `term` by another of its atoms, from a proof of `old = new`.
    pub fn equate_to_truth(&self, term: Term<'a>, truth: Theorem<'a>) -> Option<Theorem<'a>> {
        let (Op::Eq, &[old, new]) = truth.from().view() else { return None };
        fn is_operand<'a>(term: Term<'a>, part: Term<'a>) -> bool {
            let strict = super::Algebra::is_interpreted(term) || term.op().is_entrywise();
            term == part || strict && term.may_contain(part) && term.args().iter().any(|&arg| is_operand(arg, part))
        }
        let valid = truth.is_truth()
            && old.shape() == new.shape()
            && !old.op().is_leaf()
            && is_operand(term, old)
            && is_operand(term, new);
        valid.then(|| {
            self.make_theorem(self.make_inference(
                term,
                self.terms.replace(term, &[(old, new)]),
                InferenceRule::Logic("identify"),
                &[truth],
            ))
        })
    }

    /// Rewrites some terms of a sum, some factors of a product, or a run of a matrix product.
    pub fn rewrite_parts(&self, term: Term<'a>, step: Theorem<'a>) -> Option<Theorem<'a>> {
        let (op, from) = (term.op(), step.from());
        if from == term {
            return Some(step);
        }
        let (parts, mut args) = (from.parts(op), TermList::from(term.args()));
        if op.is_commutative() {
            let mut first = args.len();
            for part in parts {
                let position = args.iter().position(|arg| arg == part)?;
                args.remove(position);
                first = first.min(position);
            }
            args.insert(first, step.to());
        } else {
            let start = args.windows(parts.len()).position(|run| run == parts).filter(|_| op == Op::MatMul)?;
            args.drain(start..start + parts.len());
            args.insert(start, step.to());
        }
        let to = self.terms.make(op, &args);
        (step.to().shape() == from.shape())
            .then(|| self.make_theorem(self.make_inference(term, to, InferenceRule::Within, &[step])))
    }

    /// Rewrites the domain of a lambda, and its body at the local that [`crate::term::TermArena::open`] gives.
    pub fn rewrite_under_binder(
        &self,
        lambda: Term<'a>,
        domain: Theorem<'a>,
        body: Theorem<'a>,
    ) -> Option<Theorem<'a>> {
        let (local, opened) = (lambda.op() == Op::Lambda).then(|| self.terms.open(lambda))?;
        if domain.from() != lambda.domain() || body.from() != opened || domain.to().shape() != local.shape() {
            return None;
        }
        if !domain.is_change() && !body.is_change() {
            return Some(self.prove_reflexivity(lambda));
        }
        let to = self.terms.lambda(lambda.name(), local, domain.to(), body.to());
        let inference =
            self.discharge_local(self.make_inference(lambda, to, InferenceRule::Under(local), &[domain, body]), local)?;
        Some(self.make_theorem(Inference { exact: domain.0.exact && body.0.exact, ..inference }))
    }

    /// Discharges a local's membership of its domain. Nothing else may be assumed of it.
    pub(super) fn discharge_local(&self, inference: Inference<'a>, local: Term<'a>) -> Option<Inference<'a>> {
        let membership = self.terms.make(Op::In, &[local, local.domain()]);
        let rest: TermList = inference.hypotheses.iter().copied().filter(|&other| other != membership).collect();
        let free = !rest.iter().chain([&inference.to]).any(|other| other.contains(local));
        free.then(|| Inference { hypotheses: self.terms.allocate_slice(&rest), ..inference })
    }

    /// An instance of a rule, whose conditions the discharger proves.
    pub fn instantiate_rule(
        &self,
        rule: &'static Rule,
        values: &[Option<Term<'a>>],
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let statement = rule.statement()?;
        let mut values = values.to_vec();
        (values.len() == statement.metavariables.len()).then_some(())?;
        for index in 0..values.len() {
            if let Some(value) = values[index] {
                (value.loose_depth() == 0 && statement.bind_metavariable(self.terms, index, value, &mut values))
                    .then_some(())?;
            }
        }
        let known = || values.iter().flatten().copied();
        let mut lambdas = known().filter(|value| value.op() == Op::Lambda);
        (!lambdas.any(|f| known().any(|value| value != f && would_capture(f, value)))).then_some(())?;
        let mut premises = Vec::new();
        for &condition in statement.conditions {
            premises.push(discharge_condition(discharger, self.terms.instantiate(condition, &values)?)?);
        }
        let from = self.terms.instantiate(statement.from, &values)?;
        for &index in &statement.chosen {
            premises.extend(self.prove_defined(values[index]?, Some(from), discharger)?);
        }
        let to = match self.terms.instantiate(statement.to, &values)? {
            zero if zero.is_zero() => self.terms.zero(from.shape()),
            to => to,
        };
        if !statement.chosen.is_empty() {
            premises.extend(self.prove_defined(to, Some(from), discharger)?);
        }
        // An optimiser ranges over the points where its body is defined; rules take that to be all.
        for (side, pattern) in [(from, statement.from), (to, statement.to)] {
            for op in [Op::ArgMax, Op::ArgMin, Op::Supremum, Op::Infimum].into_iter().filter(|&op| pattern.has(op)) {
                for optimiser in side.find_all(op).into_iter().filter(|optimiser| optimiser.loose_depth() == 0) {
                    premises.extend(self.prove_defined(optimiser.body(), None, discharger)?);
                }
            }
        }
        let reason = InferenceRule::Rule(rule, self.terms.allocate_slice(&values));
        (to.shape() == from.shape()).then(|| self.make_theorem(self.make_inference(from, to, reason, &premises)))
    }

    /// Two terms that differ only in order, grouping and how their numbers are split.
    pub fn rearrange(&self, from: Term<'a>, to: Term<'a>) -> Option<Theorem<'a>> {
        if from == to {
            return Some(self.prove_reflexivity(from));
        }
        (self.sort_operands(from) == self.sort_operands(to)).then(|| {
            self.make_theorem(Inference {
                exact: true,
                ..self.make_inference(from, to, InferenceRule::BuiltIn("algebra"), &[])
            })
        })
    }

    fn sort_operands(&self, term: Term<'a>) -> Term<'a> {
        if term.op().is_leaf() {
            return term;
        }
        if let Some(&known) = self.sorted.borrow().get(&term) {
            return known;
        }
        let op = term.op();
        let mut args = TermList::new();
        for &arg in term.args() {
            let arg = self.sort_operands(arg);
            args.extend_from_slice_copy(if op.is_commutative() { arg.parts(op) } else { std::slice::from_ref(&arg) });
        }
        if matches!(op, Op::Add | Op::Mul) {
            let unit = if op == Op::Add { Number::ZERO } else { Number::ONE };
            let numbers = args.iter().filter_map(|arg| arg.number());
            let total = numbers
                .fold(unit.clone(), |total, number| if op == Op::Add { &total + number } else { &total * number });
            args.retain(|arg| arg.number().is_none());
            args.extend((total != unit).then(|| self.terms.number(&total)));
        }
        if op.is_commutative() {
            args.sort();
        }
        let sorted = self.terms.rebuild(term, &args);
        self.sorted.borrow_mut().insert(term, sorted);
        sorted
    }
}
