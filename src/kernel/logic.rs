//! Givens, assumptions and quantifiers.

use super::probability::would_capture;
use super::theorem::Inference;
use super::{Discharger, InferenceRule, Kernel, Theorem, discharge_condition};
use crate::term::{Op, Term, TermList};

impl<'a> Kernel<'a> {
    pub fn iter_hypotheses(&self) -> impl Iterator<Item = Theorem<'a>> {
        self.facts
            .iter()
            .enumerate()
            .map(|(position, &fact)| self.make_true_theorem(fact, InferenceRule::Given(position), &[]))
    }

    /// Takes a proposition as defined and true, until it is discharged.
    pub fn assume(&self, proposition: Term<'a>) -> Theorem<'a> {
        let assumed = self.make_inference(proposition, self.truth, InferenceRule::Assumed, &[]);
        self.make_theorem(Inference { hypotheses: self.terms.allocate_slice(&[proposition]), exact: true, ..assumed })
    }

    /// Assumes that a local lies in its domain. Binding the local discharges it.
    pub fn assume_membership(&self, local: Term<'a>) -> Theorem<'a> {
        self.assume(self.terms.make(Op::In, &[local, local.domain()]))
    }

    /// A proposition that is true wherever it is defined, and is defined.
    pub fn prove_from_truth(&self, truth: Theorem<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        if truth.is_certain() {
            return Some(truth);
        }
        let mut premises = self.prove_defined(truth.is_truth().then_some(truth.from())?, None, discharger)?;
        premises.insert(0, truth);
        Some(self.make_true_theorem(truth.from(), InferenceRule::Logic("defined"), &premises))
    }

    /// Rewrites a fact into another.
    pub fn rewrite_fact(&self, fact: Theorem<'a>, step: Theorem<'a>) -> Option<Theorem<'a>> {
        (fact.is_certain() && fact.from() == step.from()).then(|| match step.is_change() {
            true => self.make_true_theorem(step.to(), InferenceRule::Logic("forward"), &[fact, step]),
            false => fact,
        })
    }

    pub fn extract_conjunct(&self, fact: Theorem<'a>, index: usize) -> Option<Theorem<'a>> {
        let part = *fact.from().args().get(index).filter(|_| fact.is_certain() && fact.from().op() == Op::And)?;
        Some(self.make_true_theorem(part, InferenceRule::Logic("conjunct"), &[fact]))
    }

    /// An equation that is a fact, as a way to rewrite its left side, or with `backwards` its right side.
    pub fn orient_equation(&self, fact: Theorem<'a>, backwards: bool) -> Option<Theorem<'a>> {
        let (Op::Eq | Op::Iff, &[left, right]) = fact.from().view() else { return None };
        let (from, to) = if backwards { (right, left) } else { (left, right) };
        let inference =
            Inference { exact: true, ..self.make_inference(from, to, InferenceRule::Logic("equation"), &[fact]) };
        (fact.is_certain() && left.shape() == right.shape()).then(|| self.make_theorem(inference))
    }

    /// A fact about all elements, at one that the discharger shows to be among them.
    pub fn specialise(
        &self,
        fact: Theorem<'a>,
        value: Term<'a>,
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (Op::ForAll, &[lambda]) = fact.from().view() else { return None };
        (fact.is_certain() && value.loose_depth() == 0 && value.shape() == lambda.domain().shape()).then_some(())?;
        let member = discharge_condition(discharger, self.terms.make(Op::In, &[value, lambda.domain()]))
            .filter(|_| !would_capture(lambda, value))?;
        Some(self.make_true_theorem(
            self.terms.apply_lambda(lambda, value),
            InferenceRule::Logic("specialise"),
            &[fact, member],
        ))
    }

    /// `ForAll`, from its body at the local that [`crate::term::TermArena::open`] gives.
    pub fn generalise(&self, all: Term<'a>, truth: Theorem<'a>) -> Option<Theorem<'a>> {
        let (Op::ForAll, &[lambda]) = all.view() else { return None };
        let (local, body) = self.terms.open(lambda);
        let inference = self.make_inference(all, self.truth, InferenceRule::Logic("generalise"), &[truth]);
        Some(self.make_theorem(self.discharge_local(inference, local).filter(|_| truth.proves(body))?))
    }

    /// `A ⟹ B`, from a proof of `B` that assumes `A`.
    pub fn introduce_implication(&self, premise: Term<'a>, truth: Theorem<'a>) -> Option<Theorem<'a>> {
        let claim = self.terms.make(Op::Implies, &[premise, truth.from()]);
        let inference = self.make_inference(claim, self.truth, InferenceRule::Logic("implication"), &[truth]);
        let rest: TermList = inference.hypotheses.iter().copied().filter(|&other| other != premise).collect();
        // A premise holds almost surely, which one that merely may happen under a given distribution does not.
        let is_event =
            premise.is_random() && self.facts.iter().any(|fact| fact.has(Op::Follows)) && uses_mean(&[truth]);
        (truth.is_truth() && !is_event)
            .then(|| self.make_theorem(Inference { hypotheses: self.terms.allocate_slice(&rest), ..inference }))
    }

    /// Any proposition, in a case that can't arise.
    pub fn eliminate_falsehood(&self, falsehood: Theorem<'a>, claim: Term<'a>) -> Option<Theorem<'a>> {
        let valid = falsehood.is_certain() && falsehood.from().op() == Op::False && claim.op().is_proposition();
        valid.then(|| {
            self.make_theorem(self.make_inference(
                claim,
                self.truth,
                InferenceRule::Logic("contradiction"),
                &[falsehood],
            ))
        })
    }

    /// A proposition that follows from each alternative of a fact `A or B or ..`.
    pub fn eliminate_disjunction(&self, alternatives: Theorem<'a>, branches: &[Theorem<'a>]) -> Option<Theorem<'a>> {
        let (either, goal) = (alternatives.from(), branches.first()?.from().body());
        let options = either.parts(Op::Or);
        let follows =
            |(&option, branch): (&Term<'a>, &Theorem<'a>)| branch.proves(self.terms.make(Op::Implies, &[option, goal]));
        // An assumption holds almost surely, so a random symbol may only be split outside every mean.
        let averaged = either.is_random() && (goal.has(Op::Expect) || goal.has(Op::Covariance) || uses_mean(branches));
        let valid = alternatives.is_certain()
            && !averaged
            && options.len() == branches.len()
            && options.iter().zip(branches).all(follows);
        let premises = [&[alternatives], branches].concat();
        valid
            .then(|| self.make_theorem(self.make_inference(goal, self.truth, InferenceRule::Logic("cases"), &premises)))
    }
}

fn uses_mean(proofs: &[Theorem<'_>]) -> bool {
    let mut found = false;
    for proof in proofs {
        proof.walk(&mut |step| found |= step.from().has(Op::Expect) || step.from().has(Op::Covariance));
    }
    found
}
