//! Optima of known forms: separable, quadratic and soft-thresholded, or with a constraint that the optimum satisfies.

use super::factor::by_powers;
use super::prover::{Prover, View};
use super::separable::{create_row_index, get_entry, split_entry_sums};
use crate::kernel::{self, Theorem};
use crate::term::{Op, Term, TermList};

impl<'a> Prover<'_, 'a> {
    /// `argmax f = v` for a vector `v`.
    pub fn prove_vector_maximum(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        claim.body().shape().is_column().then_some(())?;
        self.prove_separable_maximum(claim)
            .or_else(|| self.run_recursive_strategy(|prover| prover.prove_quadratic_maximum(claim)))
            .or_else(|| self.relax_domain(claim))
    }

    fn prove_separable_maximum(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, function) = (self.terms, claim.domain().domain());
        let point = terms.make_local(function.name(), terms.make_space(claim.body().shape()), claim.level());
        let (objective, index) = (terms.apply_lambda(function, point), create_row_index(terms, point, point));
        let summand = split_entry_sums(terms, objective, point, index)?;
        let difference = terms.sub(objective, terms.make(Op::Sum, &[terms.close(index, summand)]));
        let constant = self.in_view(View::Entries, |prover| prover.normalise(difference).to());
        (!constant.contains(point)).then_some(())?;
        let slot = terms.make_local("t", terms.reals(), index.level());
        let summand = terms.replace(summand, &[(get_entry(terms, point, index), slot)]);
        let bounds = kernel::collect_conditions(terms, summand).into_iter().map(|condition| condition.proposition);
        let bounds: Vec<_> = bounds.filter(|bound| bound.contains(slot) && !bound.contains(index)).collect();
        let domain = match bounds[..] {
            [] => terms.reals(),
            _ => terms.make(Op::Such, &[terms.close(slot, terms.make(Op::And, &bounds))]),
        };
        let each = terms.lambda("t", slot, domain, terms.close(index, summand));
        self.apply_named_rule(
            "separable-maximum",
            claim,
            &[("g", each), ("k", constant), ("U", domain)],
            &mut Self::prove,
        )
    }

    fn prove_quadratic_maximum(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, function) = (self.terms, claim.domain().domain());
        let point = terms.make_local(function.name(), function.domain(), claim.level());
        let gradient = self.normalise(terms.make(Op::Derivative, &[function, point])).to();
        let hessian = terms.make(Op::Derivative, &[terms.close(point, gradient), point]);
        let curvature = Some(self.normalise(terms.neg(hessian)).to()).filter(|matrix| !matrix.contains(point))?;
        let at_origin = [(point, terms.zero(point.shape()))];
        let [slope, constant] = [gradient, terms.apply_lambda(function, point)]
            .map(|term| self.normalise(terms.replace(term, &at_origin)).to());
        self.apply_named_rule(
            "quadratic-maximum",
            claim,
            &[("A", curvature), ("b", slope), ("k", constant)],
            &mut Self::prove,
        )
    }

    /// `argmax f = v`, where `f` is a quadratic less a multiple of `|x|`.
    pub fn prove_soft_threshold(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, function) = (self.terms, claim.domain().domain());
        (function.domain().op() == Op::Reals && function.has(Op::Abs)).then_some(())?;
        let point = terms.make_local(function.name(), function.domain(), claim.level());
        let groups = by_powers(terms, self.normalise(terms.apply_lambda(function, point)).to(), point);
        let keys = [terms.pow(point, terms.int(2)), point, terms.make(Op::Abs, &[point]), terms.int(1)];
        groups.iter().all(|group| keys.contains(&group.0)).then_some(())?;
        let [square, linear, absolute, constant] =
            keys.map(|key| groups.iter().find(|group| group.0 == key).map_or(terms.int(0), |group| group.1));
        let curvature = terms.scale(&(-2).into(), square);
        let [center, threshold] =
            [linear, terms.neg(absolute)].map(|weight| self.cancel_common_factors(terms.div(weight, curvature)));
        let values = [("c", curvature), ("z", center?), ("t", threshold?), ("k", constant)];
        self.apply_named_rule("soft-threshold", claim, &values, &mut Self::prove)
    }

    /// `argmax f = v` over positive definite matrices, where `f` is a Gaussian log-likelihood.
    pub fn prove_log_det_maximum(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, function, value) = (self.terms, claim.domain().domain(), claim.body());
        (!value.is_scalar() && value.shape().is_square() && function.has(Op::Det)).then_some(())?;
        let point = terms.make_local(function.name(), function.domain(), claim.level());
        let objective = self.normalise(terms.apply_lambda(function, point)).to();
        let log_det = terms.make(Op::Log, &[terms.make(Op::Det, &[point])]);
        let weight = by_powers(terms, objective, point).into_iter().find(|group| group.0 == log_det)?.1;
        let trace =
            |inverted, other| terms.make(Op::Trace, &[terms.product(&[terms.make(Op::Inverse, &[inverted]), other])]);
        let (name, scale, loss) = match objective.contains(terms.make(Op::Inverse, &[point])) {
            true => ("covariance-loss", terms.neg(weight), terms.add(&[log_det, trace(point, value)])),
            false => ("precision-loss", weight, terms.sub(trace(value, point), log_det)),
        };
        let remainder = terms.add(&[objective, terms.mul(&[scale, loss])]);
        let remainder = self.in_view(View::Expanded, |prover| prover.normalise(remainder).to());
        let constant = by_powers(terms, remainder, point).into_iter().find(|group| group.0.is_one());
        let values =
            [("c", scale), ("k", constant.map_or(terms.int(0), |group| group.1)), ("g", terms.close(point, loss))];
        self.apply_named_rule("least-loss", claim, &values, &mut |prover, condition| match condition
            .domain()
            .body()
            .op()
        {
            Op::Implies => prover.for_all(condition, &mut |prover, implication| {
                let instance = prover.instantiate_named_rule(
                    name,
                    &[("X", implication.domain().domain()), ("V", value)],
                    &mut Self::prove_goal,
                )?;
                prover.kernel.compose(prover.kernel.rearrange(implication, instance.from())?, instance)
            }),
            _ => prover.prove(condition),
        })
    }

    /// `argmax f = v` for a matrix `v`, where the quadratic part of `f` is `-tr(x A xᵀ)`.
    pub fn prove_trace_maximum(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, function) = (self.terms, claim.domain().domain());
        (function.domain().op() == Op::Space && !claim.body().shape().is_column()).then_some(())?;
        let point = terms.make_local(function.name(), function.domain(), claim.level());
        let gradient = self.normalise(terms.make(Op::Derivative, &[function, point])).to();
        let mut summands = TermList::new();
        for (word, weight) in by_powers(terms, gradient, point).into_iter().filter(|group| group.0.contains(point)) {
            let (_, rest) = word.parts(Op::MatMul).split_first().filter(|(first, _)| **first == point)?;
            let identity = terms.make(Op::Identity, &[terms.columns(point)]);
            summands.push(terms.mul(&[weight, if rest.is_empty() { identity } else { terms.product(rest) }]));
        }
        let curvature = self.normalise(terms.div(terms.add(&summands), terms.int(-2))).to();
        let constant = self.normalise(terms.apply_lambda(function, terms.zero(point.shape()))).to();
        (!summands.is_empty() && !curvature.contains(point)).then_some(())?;
        self.run_recursive_strategy(|prover| {
            prover.apply_named_rule(
                "trace-quadratic-maximum",
                claim,
                &[("A", curvature), ("k", constant)],
                &mut Self::prove,
            )
        })
    }

    /// The value of a `maximum` over vectors, from a given semidefinite matrix and a given point.
    pub fn evaluate_attained_maximum(&mut self, maximum: Term<'a>) -> Option<Theorem<'a>> {
        let facts = || self.facts.starting.iter().map(|fact| fact.from());
        let matrix = facts().find(|fact| fact.op() == Op::PositiveSemidefinite && fact.body().op() == Op::Add)?.body();
        let mut points: Vec<_> =
            facts().filter(|fact| fact.op() == Op::Eq).flat_map(|f| f.find_all(Op::Symbol)).collect();
        points.retain(|point| point.shape() == maximum.domain().domain().shape());
        points.dedup();
        let mut prove_bound = |prover: &mut Self, condition: Term<'a>| match condition.op() {
            Op::ForAll if condition.domain().body().op() == Op::Le => {
                let values = [("A", matrix), ("x", prover.terms.open(condition.domain()).0)];
                prover.for_all(condition, &mut |prover, bound| {
                    prover.apply_named_rule("form-gap", bound, &values, &mut Self::prove)
                })
            }
            _ => prover.prove(condition),
        };
        points.into_iter().take(2).find_map(|point| {
            self.run_recursive_strategy(|prover| {
                prover.apply_named_rule("attained-maximum", maximum, &[("v", point)], &mut prove_bound)
            })
        })
    }

    /// `maximizer`, which is over a closed interval with numbers as its ends, over the open `interior`.
    pub fn drop_endpoints(&mut self, maximizer: Term<'a>, interior: Term<'a>) -> Option<Theorem<'a>> {
        let is_closed = |set: Term<'a>| set.has(Op::Le) || set.has(Op::Ge);
        (is_closed(maximizer.domain().domain()) && !is_closed(interior) && interior.is_scalar()).then_some(())?;
        let mut ends = interior.find_all(Op::Number);
        ends.sort_by_key(|end| end.number());
        let [low, high] = ends[..] else { return None };
        let middle = self.normalise(self.terms.div(self.terms.add(&ends), self.terms.int(2))).to();
        let mut prove_condition = |prover: &mut Self, condition: Term<'a>| match condition.domain().body().op() {
            Op::Or if condition.op() == Op::ForAll && condition.domain().body().domain().op() == Op::In => prover
                .for_all(condition, &mut |prover, alternatives| {
                    let point = alternatives.domain().domain();
                    let values = [("f", maximizer.domain()), ("U", interior), ("x", point), ("a", low), ("b", high)];
                    prover.instantiate_named_rule("interval-ends", &values, &mut Self::prove)
                }),
            _ => prover.prove(condition),
        };
        self.run_recursive_strategy(|prover| {
            prover.apply_named_rule("drop-points", maximizer, &[("U", interior), ("v", middle)], &mut prove_condition)
        })
    }

    fn relax_domain(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let domain = claim.domain().domain().domain();
        (domain.op() == Op::Such && domain.has(Op::Eq)).then_some(())?;
        self.apply_named_rule("relax-domain", claim, &[("U", self.terms.make_space(domain.shape()))], &mut Self::prove)
    }
}
