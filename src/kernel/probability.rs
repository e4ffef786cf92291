//! What densities, means and independence are.

use super::{Discharger, InferenceRule, Kernel, Theorem, discharge_condition};
use crate::term::distributions;
use crate::term::{Op, Term, TermArena, TermList};

/// Whether putting a random value in for the variable would have a mean inside `lambda` average over it.
pub(super) fn would_capture<'a>(lambda: Term<'a>, value: Term<'a>) -> bool {
    value.is_random()
        && [Op::Expect, Op::Covariance].iter().any(|&op| lambda.find_all(op).iter().any(|mean| mean.loose_depth() > 0))
}

/// The indicator of the conditions that are propositions, if there are any, and the other conditions.
pub(super) fn split_indicator<'a>(terms: &TermArena<'a>, given: Term<'a>) -> Option<(Term<'a>, Term<'a>)> {
    let (tests, rest): (TermList, TermList) = given.args().iter().copied().partition(|event| event.op() != Op::At);
    let indicators: TermList = tests.iter().map(|&test| terms.make(Op::Indicator, &[test])).collect();
    (!tests.is_empty() && !rest.iter().any(|event| event.is_random()))
        .then(|| (terms.mul(&indicators), terms.make(Op::Events, &rest)))
}

impl<'a> Kernel<'a> {
    fn make_joint(&self, measure: Term<'a>, events: &[Term<'a>]) -> Term<'a> {
        match events {
            [] => self.terms.int(1),
            _ => self
                .terms
                .make(Op::Prob, &[measure, self.terms.make(Op::Events, events), self.terms.make(Op::Events, &[])]),
        }
    }

    /// Unfolds a conditional density, a covariance, a mean of a mean, or the density of a named distribution.
    pub fn unfold_probability(&self, term: Term<'a>, discharger: Discharger<'_, 'a>) -> Option<Theorem<'a>> {
        let terms = self.terms;
        match term.view() {
            (Op::Prob, &[measure, events, given]) if !given.args().is_empty() => {
                let both = self.make_joint(measure, &[events.args(), given.args()].concat());
                Some(self.built_in("bayes", term, terms.div(both, self.make_joint(measure, given.args())), &[]))
            }
            (Op::Covariance, &[a, b, given]) => {
                let mean = |body: Term<'a>| terms.make(Op::Expect, &[body, given]);
                let outer = |a: Term<'a>, b: Term<'a>| terms.product(&[a, terms.transpose(b)]);
                Some(self.built_in("covariance", term, terms.sub(mean(outer(a, b)), outer(mean(a), mean(b))), &[]))
            }
            (Op::Expect, &[inner, given]) if inner.op() == Op::Expect => {
                let coarser = given.args().iter().all(|event| inner.body().args().contains(event));
                let on_variables =
                    inner.body().args().iter().all(|event| {
                        event.op() == Op::At && (given.args().contains(event) || event.body().is_random())
                    });
                (coarser && on_variables)
                    .then(|| self.built_in("tower", term, terms.make(Op::Expect, &[inner.domain(), given]), &[]))
            }
            (Op::Expect, &[body, given])
                if let Some((indicator, rest)) = split_indicator(terms, given)
                    && super::collect_conditions(terms, body).is_empty() =>
            {
                let mean = |body: Term<'a>| terms.make(Op::Expect, &[body, rest]);
                Some(self.built_in("bayes", term, terms.div(mean(terms.mul(&[indicator, body])), mean(indicator)), &[]))
            }
            (Op::Density, &[distribution, point]) => {
                let inside = distributions::support_conditions(terms, distribution, point)?
                    .into_iter()
                    .map(|condition| discharge_condition(discharger, condition));
                let premises = inside.collect::<Option<Vec<_>>>()?;
                Some(self.built_in(
                    "density",
                    term,
                    distributions::build_density(terms, distribution, point)?,
                    &premises,
                ))
            }
            _ => None,
        }
    }

    /// A density is not negative. In a claim about optimisers or constants it is taken to be positive.
    pub fn density_sign(&self, term: Term<'a>) -> Option<Theorem<'a>> {
        let strict = [Op::ArgMax, Op::ArgMin, Op::Proportional, Op::UpToConstant].iter().any(|&op| self.claim.has(op));
        let op = match term.op() {
            Op::Prob if strict && term.args().get(1)?.args().iter().all(|event| event.op() == Op::At) => Op::Gt,
            Op::Prob | Op::Density => Op::Ge,
            _ => return None,
        };
        Some(self.built_in("density", self.terms.make(op, &[term, self.terms.int(0)]), self.truth, &[]))
    }

    /// Sums a density over all values of one of its variables.
    pub fn marginalise(&self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (Op::Sum | Op::Integral, &[f]) = term.view() else { return None };
        let (Op::Support, &[label, ..]) = f.domain().view() else { return None };
        let (terms, (local, body)) = (self.terms, self.terms.open(f));
        let (Op::Prob, &[measure, events, given]) = body.view() else { return None };
        let summed = terms.make(Op::At, &[label, local]);
        let rest: TermList = events.args().iter().copied().filter(|&event| event != summed).collect();
        let to = match rest.is_empty() {
            true => terms.int(1),
            false => terms.make(Op::Prob, &[measure, terms.make(Op::Events, &rest), given]),
        };
        let elsewhere = |part: &Term<'a>| part.contains(local) || part.op() == Op::At && part.domain() == label;
        let alone =
            rest.len() + 1 == events.args().len() && !rest.iter().chain(given.args()).chain([&measure]).any(elsewhere);
        alone.then(|| self.built_in("marginal", term, to, &[]))
    }

    /// A sum over the values of a random variable as an integral, or with `plain` either one over the known set.
    pub fn over_support(&self, term: Term<'a>, plain: bool) -> Option<Theorem<'a>> {
        let (Op::Sum | Op::Integral, &[f]) = term.view() else { return None };
        let (op, set) = match f.domain().view() {
            (Op::Support, &[_, set]) if plain => match set.op() {
                Op::Range | Op::Finite | Op::Image => (Op::Sum, set),
                Op::Span | Op::Reals | Op::Space => (Op::Integral, set),
                _ => return None,
            },
            (Op::Support, _) if !plain => (Op::Integral, f.domain()),
            _ => return None,
        };
        let to = self.terms.make(op, &[self.terms.raw_lambda(f.name(), set, f.body())]);
        (to != term).then(|| self.built_in("support", term, to, &[]))
    }

    /// A mean as an integral against the joint density, from a fact `In(X, Support(..))` for each random symbol.
    pub fn mean_as_integral(&self, term: Term<'a>, supports: &[Theorem<'a>]) -> Option<Theorem<'a>> {
        let (Op::Expect, &[body, given]) = term.view() else { return None };
        let (terms, mut pairs, mut events) = (self.terms, Vec::new(), Vec::new());
        for (position, support) in supports.iter().enumerate() {
            let (Op::In, &[variable, set]) = support.from().view() else { return None };
            let local = terms.make_local(variable.name(), set, term.level().max(support.from().level()) + position);
            let fresh = pairs.iter().all(|&(other, _)| other != variable) && !given.contains(variable);
            (support.is_certain() && set.op() == Op::Support && variable.is_random() && fresh).then_some(())?;
            pairs.push((variable, local));
            events.push(terms.make(Op::At, &[set.domain(), local]));
        }
        let value = terms.replace(body, &pairs);
        let plain =
            !body.has(Op::Expect) && !body.has(Op::Covariance) && given.args().iter().all(|event| event.op() == Op::At);
        let density = terms.make(Op::Prob, &[terms.default_measure(), terms.make(Op::Events, &events), given]);
        let integral = pairs.iter().rev().fold(terms.mul(&[density, value]), |inner, &(_, local)| {
            terms.make(Op::Integral, &[terms.close(local, inner)])
        });
        (plain && !value.is_random() && !pairs.is_empty()).then(|| self.built_in("mean", term, integral, supports))
    }

    /// Factors a joint density or the mean of a product, by a fact `Independent(left, right, given)`.
    pub fn apply_independence(
        &self,
        term: Term<'a>,
        fact: Theorem<'a>,
        discharger: Discharger<'_, 'a>,
    ) -> Option<Theorem<'a>> {
        let (Op::Independent, &[left, right, given]) = fact.from().view() else { return None };
        let terms = fact.is_certain().then_some(self.terms)?;
        let to = match term.view() {
            (Op::Prob, &[measure, events, none]) if none.args().is_empty() && measure == terms.default_measure() => {
                let among = |group: Term<'a>| -> TermList<'a> {
                    let named = |event: &Term<'a>| {
                        event.op() == Op::At && group.args().iter().any(|member| member.domain() == event.domain())
                    };
                    events.args().iter().copied().filter(named).collect()
                };
                let (a, b, c) = (among(left), among(right), among(given));
                let whole = a.len() + b.len() + c.len() == events.args().len() && c.len() == given.args().len();
                let disjoint =
                    events.args().iter().all(|event| a.contains(event) || b.contains(event) || c.contains(event));
                (whole && disjoint && !a.is_empty() && !b.is_empty()).then_some(())?;
                let with = |part: &[Term<'a>]| self.make_joint(measure, &[part, &c].concat());
                terms.mul(&[with(&a), with(&b), terms.recip(with(&[]))])
            }
            (Op::Expect, &[body, condition]) if condition == given => {
                let only_of = |group: Term<'a>, part: Term<'a>| {
                    let values: Vec<_> =
                        group.args().iter().map(|event| (event.body(), terms.zero(event.body().shape()))).collect();
                    !terms.replace(part, &values).is_random()
                };
                let mean = |parts: &[Term<'a>]| terms.make(Op::Expect, &[terms.product(parts), condition]);
                let letters: TermList =
                    body.parts(Op::Mul).iter().flat_map(|factor| factor.parts(Op::MatMul)).copied().collect();
                let (a, b): (TermList, TermList) = letters.iter().copied().partition(|&letter| only_of(left, letter));
                // Matrices keep their order, so those of one side must all come first.
                let matrices =
                    |parts: &[Term<'a>]| parts.iter().copied().filter(|part| !part.is_scalar()).collect::<TermList>();
                let words = body
                    .parts(Op::Mul)
                    .iter()
                    .filter(|factor| factor.op() == Op::MatMul || !factor.is_scalar())
                    .count();
                let ordered = |first: &[Term<'a>]| words <= 1 && matrices(&letters).starts_with(&matrices(first));
                let (first, second) = if ordered(&a) { (&a, &b) } else { ordered(&b).then_some((&b, &a))? };
                let apart = !a.is_empty()
                    && !b.is_empty()
                    && b.iter().all(|&letter| only_of(right, letter))
                    && !body.has(Op::Expect);
                apart.then(|| terms.product(&[mean(first), mean(second)]))?
            }
            _ => return None,
        };
        let premises = [vec![fact], self.prove_defined(to, Some(term), discharger)?].concat();
        Some(self.make_theorem(self.make_inference(term, to, InferenceRule::BuiltIn("independence"), &premises)))
    }
}
