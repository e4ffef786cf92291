//! Sums, products, integrals and means: linearity, order of nesting, ranges and series.

use super::normal::has_nested_sums;
use super::prover::{Prover, View};
use crate::kernel::Theorem;
use crate::term::{Number, Op, Term, TermList};

/// How many orders of nested sums are compared.
const MAX_ORDERS: usize = 24;

/// How many terms are split off a sum to match the range of another.
const MAX_SPLIT_OFF: i64 = 4;

impl<'a> Prover<'_, 'a> {
    /// The steps that all operators share, on one whose operand is in normal form.
    pub fn simplify_operator(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        let dense = term.has(Op::Prob) && term.op() != Op::Expect && term.domain().domain().op() == Op::Support;
        kernel
            .marginalise(term)
            .or_else(|| kernel.apply_linearity(term, &mut |condition| self.prove_goal(condition)))
            .or_else(|| {
                (!dense || self.view == View::Integrals && !term.domain().domain().has(Op::Image))
                    .then(|| kernel.compute(term))
                    .flatten()
            })
            .or_else(|| self.pull_out_hidden(term))
            .or_else(|| dense.then(|| self.derivative_outside(term)).flatten())
            .or_else(|| (self.view >= View::Expanded).then(|| self.over_values(term)).flatten())
            .or_else(|| (!dense).then(|| kernel.over_support(term, true)).flatten())
            .or_else(|| (self.view >= View::Expanded).then(|| kernel.over_support(term, false)).flatten())
            .or_else(|| (term.op() == Op::Expect).then(|| self.rewrite_expectation(term)).flatten())
    }

    /// Takes out a fixed factor that hides in an exponential or power, or in each term of a series.
    fn pull_out_hidden(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let local = (term.op() != Op::Expect).then(|| terms.open(term.domain()).0);
        let conditions = term.body().args().iter().filter(|event| event.op() == Op::At && event.body().is_random());
        let observed: Vec<_> = conditions.map(|event| (event.body(), terms.zero(event.body().shape()))).collect();
        let fixed = |part: &Term<'a>| match local {
            Some(local) => !part.contains(local),
            None => !terms.replace(*part, &observed).is_random(),
        };
        let split = self.rewrite_operand((term.op() != Op::Product).then_some(term)?, &mut |prover, operand| {
            if operand.op() == Op::Add {
                let factors =
                    prover.factorise_sum(operand, true).filter(|factors| factors.parts(Op::Mul).iter().any(fixed))?;
                return prover.restate(operand, factors);
            }
            let exponential = *operand.parts(Op::Mul).iter().find(|factor| factor.op() == Op::Exp)?;
            let (outside, inside): (TermList, TermList) =
                exponential.body().parts(Op::Add).iter().copied().partition(|part| fixed(part));
            (!outside.is_empty() && !inside.is_empty()).then_some(())?;
            let step = prover.instantiate_named_rule(
                "exp-sum",
                &[("a", terms.add(&outside)), ("b", terms.add(&inside))],
                &mut Self::prove_goal,
            )?;
            kernel.rewrite_parts(operand, kernel.compose(kernel.rearrange(exponential, step.from())?, step)?)
        })?;
        kernel.compose(split, kernel.apply_linearity(split.to(), &mut |condition| self.prove_goal(condition))?)
    }

    /// Of all orders in which nested sums can be taken, the one that simplifies best.
    pub fn reorder_sums(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        (self.view >= View::Expanded && !self.reordering && has_nested_sums(term)).then_some(())?;
        self.reordering = true;
        let mut orders = vec![self.kernel.prove_reflexivity(term)];
        let mut next = 0;
        while let Some(&order) = orders.get(next).filter(|_| orders.len() < MAX_ORDERS) {
            next += 1;
            for swap in self.list_swaps(order.to()) {
                let Some(other) = self.kernel.compose(order, swap).and_then(|step| self.normalise_after(step)) else {
                    continue;
                };
                orders.extend(orders.iter().all(|known| known.to() != other.to()).then_some(other));
            }
        }
        self.reordering = false;
        let count = |term: Term<'a>| term.find_all(Op::Sum).len() + term.find_all(Op::Integral).len();
        let cost = |term: Term<'a>| (has_nested_sums(term), count(term), term.size(), term);
        orders.into_iter().min_by_key(|order| cost(order.to())).filter(|order| order.is_change())
    }

    /// Each way to swap one sum in `term` with one directly inside it.
    fn list_swaps(&mut self, term: Term<'a>) -> Vec<Theorem<'a>> {
        let kernel = self.kernel;
        let is_sum = |part: Term<'a>| matches!(part.op(), Op::Sum | Op::Integral);
        if term.op() == Op::Mul {
            let factors = term.args().iter().filter(|&&factor| is_sum(factor));
            return factors
                .flat_map(|&factor| self.list_swaps(factor))
                .filter_map(|step| kernel.rewrite_parts(term, step))
                .collect();
        }
        if !is_sum(term) || !has_nested_sums(term) {
            return Vec::new();
        }
        let operand = self.terms.open(term.domain()).1;
        let mut inside = self.list_swaps(operand);
        let deeper = inside.len();
        inside.extend(operand.parts(Op::Mul).iter().filter_map(|&factor| self.under_one_sum(operand, factor)));
        let mut steps = Vec::new();
        for (position, step) in inside.into_iter().enumerate() {
            let step =
                self.rewrite_operand(term, &mut |_, _| Some(step)).unwrap_or_else(|| kernel.prove_reflexivity(term));
            let swap = |prover: &mut Self, term: Term<'a>| {
                kernel
                    .swap_operators(term, &mut |condition| prover.prove_goal(condition))
                    .or_else(|| prover.by_name("sum-triangle", term))
                    .or_else(|| prover.by_name("sum-triangle-back", term))
            };
            steps.extend(if position < deeper { Some(step) } else { self.continue_with(step, swap) });
        }
        steps
    }

    /// Takes all other factors of a product into one that is a sum or an integral, or a small power of one.
    pub fn under_one_sum(&mut self, product: Term<'a>, factor: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let model = if factor.op() == Op::Pow && matches!(factor.body().integer(), Some(2..=4)) {
            factor.domain()
        } else {
            factor
        };
        matches!(model.op(), Op::Sum | Op::Integral).then_some(())?;
        if !model.is_scalar() || model == product {
            return kernel.collect_operands(product, model);
        }
        let rest = self.read_polynomial(terms.div(product, model))?.to_term(terms, product.shape());
        let step = self.restate(product, terms.mul(&[model, rest]))?;
        kernel.compose(step, kernel.collect_operands(step.to(), model)?)
    }

    /// Shifts the index of a sum to its plainest form, and sums the series whose terms have a simple ratio.
    pub fn evaluate_series(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, f) = (self.terms, term.domain());
        let (Op::Range, &[low, high]) = f.domain().view() else { return None };
        (self.view >= View::Expanded && term.is_scalar() && !low.is_infinite()).then_some(())?;
        let (index, body) = terms.open(f);
        let summed = (!body.has(Op::Apply) && !body.has(Op::Entry) && !body.has(Op::Prob))
            .then(|| {
                self.split_series(term).or_else(|| self.by_ratio(term, low, high)).or_else(|| self.telescope_sum(term))
            })
            .flatten();
        summed.or_else(|| {
            let offset = least_offset(body, index).filter(|offset| !offset.is_zero())?;
            self.apply_named_rule("sum-shift", term, &[("c", terms.number(&offset))], &mut Self::prove_goal)
        })
    }

    /// A series of sums, if the series of each part has a closed form.
    fn split_series(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, (index, body)) = (self.terms, self.terms.open(term.domain()));
        let (Op::Add, [first, rest @ ..], true) = (body.op(), body.args(), index.domain().body().is_infinite()) else {
            return None;
        };
        let functions = [*first, terms.add(rest)].map(|part| terms.close(index, part));
        let [u, v] = functions.map(|function| self.normalise(terms.make(Op::Sum, &[function])).to());
        (!u.has(Op::Sum) && !v.has(Op::Sum)).then_some(())?;
        let values = [("f", functions[0]), ("g", functions[1]), ("m", index.domain().domain()), ("u", u), ("v", v)];
        self.recognise_by(term, "series-sum", &values, &mut Self::prove_by_normal_form)
    }

    /// `Σ iⁿ f(i)`, where `f` has the ratio of an exponential series, as a sum with lower powers.
    fn lower_weight(&mut self, term: Term<'a>, ratio: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, (index, body)) = (self.terms, self.terms.open(term.domain()));
        let power = *body.parts(Op::Mul).iter().find(|factor| factor.op() == Op::Pow && factor.domain() == index)?;
        let (next, low) = (terms.add(&[index, terms.int(1)]), index.domain().domain());
        let scale = terms.mul(&[terms.sub(next, low), terms.pow(terms.div(index, next), power.body())]);
        let rate = self.cancel_common_factors(terms.mul(&[ratio, scale])).filter(|rate| !rate.contains(index))?;
        let unweighted = terms.close(index, terms.replace(body, &[(power, terms.int(1))]));
        let values = [("f", unweighted), ("m", low), ("n", power.body()), ("r", rate)];
        self.recognise_by(term, "weighted-exp-series", &values, &mut Self::prove_without_search)
    }

    fn by_ratio(&mut self, term: Term<'a>, low: Term<'a>, high: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, f) = (self.terms, term.domain());
        let (index, body) = terms.open(f);
        let next = terms.add(&[index, terms.int(1)]);
        let ratio = self.normalise(terms.div(terms.apply_lambda(f, next), body)).to();
        let ratio = self.rewrite_thoroughly(ratio).map_or(ratio, Theorem::to);
        let count = terms.sub(next, low);
        let kinds = match high.is_infinite() {
            true => vec![
                ("geometric-series", terms.int(1)),
                ("exp-series", count),
                ("exp-series-tail", terms.add(&[count, terms.int(1)])),
                ("log-series", terms.div(terms.add(&[count, terms.int(1)]), count)),
                ("weighted-series", terms.div(index, next)),
                ("twice-weighted-series", terms.pow(terms.div(index, next), terms.int(2))),
            ],
            false => vec![("geometric-sum", terms.int(1)), ("binomial-sum", terms.div(count, terms.sub(high, index)))],
        };
        let summed = kinds.into_iter().find_map(|(name, scale)| {
            let fixed =
                self.cancel_common_factors(terms.mul(&[ratio, scale])).filter(|fixed| !fixed.contains(index))?;
            self.apply_named_rule(name, term, &[("r", fixed)], &mut |prover, claim| match claim.op() {
                Op::ForAll => prover.prove_without_search(claim),
                _ => prover
                    .prove_side_condition(claim)
                    .or_else(|| prover.run_recursive_strategy(|prover| prover.prove_inequality(claim))),
            })
        });
        let summed = summed.or_else(|| high.is_infinite().then(|| self.lower_weight(term, ratio))?);
        // A first term that is zero hides the ratio of the rest.
        summed.or_else(|| {
            (body.has(Op::Gamma) && self.normalise(terms.apply_lambda(f, low)).to().is_zero())
                .then(|| self.by_name("sum-first", term))
                .flatten()
        })
    }

    /// The normal form of a quotient, with common factors cancelled.
    pub fn cancel_common_factors(&mut self, term: Term<'a>) -> Option<Term<'a>> {
        let normal = self.normalise(term).to();
        let factored =
            if normal.op() == Op::Add { self.factorise_sum(normal, false).unwrap_or(normal) } else { normal };
        let (sums, others): (TermList, TermList) =
            factored.parts(Op::Mul).iter().copied().partition(|factor| factor.op() == Op::Add);
        let Some(mut top) = sums.first().and_then(|&sum| self.read_polynomial(sum)) else { return Some(factored) };
        let mut rest = TermList::new();
        for factor in others {
            let mut power = if factor.op() == Op::Pow && factor.domain().op() == Op::Add {
                factor.body().integer().unwrap_or(0)
            } else {
                0
            };
            let before = power;
            while power < 0
                && let Some(quotient) =
                    self.read_polynomial(factor.domain()).and_then(|divisor| self.divide_exactly(&top, &divisor))
            {
                (top, power) = (quotient, power + 1);
            }
            rest.extend(if power == before {
                Some(factor)
            } else {
                (power != 0).then(|| self.terms.pow(factor.domain(), self.terms.int(power)))
            });
        }
        rest.push(top.to_term(self.terms, crate::term::Shape::Scalar));
        rest.extend(sums[1..].iter().copied());
        Some(self.terms.mul(&rest))
    }

    /// Splits a term off a sum or product whose range reaches a little beyond that of another.
    pub fn align_ranges(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let ranged = |part: &Term<'a>| part.loose_depth() == 0 && part.domain().domain().op() == Op::Range;
        let all: Vec<Term<'a>> =
            term.find_all(Op::Sum).into_iter().chain(term.find_all(Op::Product)).filter(ranged).collect();
        for (&wide, &narrow) in all
            .iter()
            .flat_map(|a| all.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.domain().domain() != b.domain().domain() && a.op() == b.op())
        {
            let (&[low, high], &[other_low, other_high]) =
                (wide.domain().domain().args(), narrow.domain().domain().args())
            else {
                continue;
            };
            let mut gap = |a: Term<'a>, b: Term<'a>| {
                if a == b { Some(0) } else { self.normalise(self.terms.sub(a, b)).to().integer() }
            };
            let kind = if wide.op() == Op::Sum { "sum" } else { "product" };
            let step = match (gap(other_low, low), gap(high, other_high)) {
                (Some(1..=MAX_SPLIT_OFF), Some(_)) => self.by_name(&format!("{kind}-first"), wide),
                (Some(_), Some(1..=MAX_SPLIT_OFF)) => self.by_name(&format!("{kind}-last"), wide),
                (Some(0), None) => {
                    self.apply_named_rule(&format!("{kind}-split"), wide, &[("k", other_high)], &mut Self::prove_goal)
                }
                _ => None,
            };
            if let Some(step) = step.and_then(|step| self.replace_subterms(term, step)) {
                return Some(step);
            }
        }
        None
    }

    /// Where a function has two arguments that differ by a small whole number, steps one toward the other.
    pub fn raise_arguments(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        for (op, name) in [
            (Op::Gamma, "gamma-step"),
            (Op::Digamma, "digamma-step"),
            (Op::Pow, "power-step"),
            (Op::Binomial, "pascal"),
        ] {
            let all: Vec<Term<'a>> = term
                .find_all(op)
                .into_iter()
                .filter(|part| part.loose_depth() == 0 && (op != Op::Pow || part.body().op() != Op::Number))
                .collect();
            for (&a, &b) in all
                .iter()
                .flat_map(|a| all.iter().map(move |b| (a, b)))
                .filter(|(a, b)| a != b && (op != Op::Pow || a.domain() == b.domain()))
            {
                let varying = |part: Term<'a>| if op == Op::Binomial { part.domain() } else { part.body() };
                if !matches!(
                    self.normalise(self.terms.sub(varying(b), varying(a))).to().integer(),
                    Some(1..=MAX_SPLIT_OFF)
                ) {
                    continue;
                }
                let lowered = matches!(op, Op::Pow | Op::Binomial);
                let step =
                    self.by_name(name, if lowered { b } else { a }).and_then(|step| self.replace_subterms(term, step));
                if step.is_some() {
                    return step;
                }
            }
        }
        None
    }
}

/// The least `c` among the positions where `index + c` is an argument of a function or a denominator.
fn least_offset<'a>(body: Term<'a>, index: Term<'a>) -> Option<Number> {
    let mut offsets = Vec::new();
    body.walk(&mut |part| {
        let opaque = !matches!(part.op(), Op::Add | Op::Mul | Op::Lambda | Op::Range)
            && (part.op() != Op::Pow
                || part.domain() != index
                || !part.body().number().is_some_and(Number::is_positive));
        for arg in part.args().iter().filter(|_| opaque && part != index) {
            let parts = arg.parts(Op::Add);
            if parts.contains(&index) && parts.iter().all(|&other| other == index || !other.contains(index)) {
                let offset = parts.iter().find_map(|other| other.number()).cloned().unwrap_or(Number::ZERO);
                offsets.extend(offset.is_integer().then_some(offset));
            }
        }
        part.may_contain(index)
    });
    offsets.into_iter().min()
}
