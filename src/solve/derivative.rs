//! Derivatives in the form that the chain rule gives them. The prover's normal form would multiply them out.

use super::simplify::map_bottom_up;
use super::vectorize::{get_indexed_vector, vectorize};
use crate::explain::simplify_display;
use crate::rewrite::separable::{create_row_index, get_entry};
use crate::term::{Op, Term, TermArena, TermList, budget};

/// Differentiates by one variable: forward for scalar variables and Jacobians, and in reverse for matrix gradients.
pub struct Differentiator<'a> {
    terms: &'a TermArena<'a>,
    variable: Term<'a>,
    /// The rules that were applied, in words.
    pub reasons: Vec<&'static str>,
}

/// The unevaluated derivative of `term` by `variable`.
pub fn build_derivative<'a>(terms: &TermArena<'a>, term: Term<'a>, variable: Term<'a>) -> Term<'a> {
    let function = terms.lambda(variable.name(), variable, terms.make_space(variable.shape()), term);
    terms.make(Op::Derivative, &[function, variable])
}

/// The complete derivative of `term`. What no rule covers stays a derivative.
pub fn differentiate<'a>(terms: &'a TermArena<'a>, term: Term<'a>, variable: Term<'a>) -> Term<'a> {
    simplify_display(terms, Differentiator::new(terms, variable).apply_rules(term, usize::MAX))
}

impl<'a> Differentiator<'a> {
    pub fn new(terms: &'a TermArena<'a>, variable: Term<'a>) -> Self {
        Differentiator { terms, variable, reasons: Vec::new() }
    }

    fn depends_on_variable(&self, term: Term<'a>) -> bool {
        term.contains(self.variable)
    }

    fn is_affine(&self, term: Term<'a>) -> bool {
        let mut varying = term.args().iter().filter(|&&arg| self.depends_on_variable(arg));
        match term.op() {
            _ if term == self.variable || !self.depends_on_variable(term) => true,
            Op::Add | Op::Transpose | Op::Trace => varying.all(|&arg| self.is_affine(arg)),
            Op::Mul | Op::MatMul => varying.next().is_some_and(|&arg| self.is_affine(arg)) && varying.next().is_none(),
            _ => false,
        }
    }

    fn build_derivative(&self, term: Term<'a>) -> Term<'a> {
        build_derivative(self.terms, term, self.variable)
    }

    fn record_reason(&mut self, reason: &'static str) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    /// The derivative of `term`, with at most `depth` rules applied inside one another.
    pub fn apply_rules(&mut self, term: Term<'a>, depth: usize) -> Term<'a> {
        budget::charge(budget::cost::PROOF_STEP);
        let terms = self.terms;
        let depth = if self.is_affine(term) { usize::MAX } else { depth };
        let derivative = match () {
            _ if !self.depends_on_variable(term) => Some(terms.zero(self.build_derivative(term).shape())),
            _ if term == self.variable && (term.is_scalar() || term.shape().is_column()) => {
                Some(terms.make(Op::Identity, &[terms.rows(term)]))
            }
            _ if depth == 0 => None,
            _ => self.apply_linearity(term, depth).or_else(|| match term.is_scalar() {
                true => self.differentiate_scalar(term, depth - 1),
                false => self.differentiate_array(term, depth - 1),
            }),
        };
        derivative.unwrap_or_else(|| self.build_derivative(term))
    }

    fn apply_linearity(&mut self, term: Term<'a>, depth: usize) -> Option<Term<'a>> {
        let terms = self.terms;
        match term.view() {
            (Op::Add, parts) => {
                let varying: TermList = parts.iter().copied().filter(|&part| self.depends_on_variable(part)).collect();
                let is_split = varying.iter().filter(|&&part| !self.is_affine(part)).count() > 1;
                if is_split {
                    self.record_reason("linearity");
                }
                let depth = depth - usize::from(is_split);
                Some(terms.add(&varying.iter().map(|&part| self.apply_rules(part, depth)).collect::<TermList>()))
            }
            (Op::Mul, factors) => {
                let (fixed, varying): (TermList, TermList) = factors
                    .iter()
                    .copied()
                    .partition(|&factor| factor.is_scalar() && !self.depends_on_variable(factor));
                (!fixed.is_empty())
                    .then(|| terms.mul(&[terms.mul(&fixed), self.apply_rules(terms.mul(&varying), depth)]))
            }
            (Op::Sum, &[function])
                if !self.depends_on_variable(function.domain()) && !function.domain().has(Op::Infinity) =>
            {
                let index = terms.make_local(function.name(), function.domain(), term.level());
                let body = terms.apply_lambda(function, index);
                if body.find_all(Op::Entry).iter().any(|entry| self.depends_on_variable(entry.domain())) {
                    return self.differentiate_entry_sum(index, body);
                }
                self.record_reason("linearity");
                Some(terms.make(Op::Sum, &[terms.close(index, self.apply_rules(body, depth - 1))]))
            }
            _ => None,
        }
    }

    /// The gradient of `Σ_j g(u_j, v_j, ..)`, through the vectors `u`, `v`, .. and any other use of the variable.
    fn differentiate_entry_sum(&mut self, index: Term<'a>, body: Term<'a>) -> Option<Term<'a>> {
        let terms = self.terms;
        let mut entries = body.find_all(Op::Entry);
        entries
            .retain(|&entry| get_indexed_vector(entry, index).is_some_and(|vector| self.depends_on_variable(vector)));
        (!entries.is_empty() && !self.variable.is_scalar()).then_some(())?;
        let create_slot = |(offset, &entry): (usize, &Term<'a>)| {
            (entry, terms.make_local("u", terms.reals(), body.level().max(index.level()) + offset))
        };
        let slots: Vec<_> = entries.iter().enumerate().map(create_slot).collect();
        let restored: Vec<_> = slots.iter().map(|&(entry, slot)| (slot, entry)).collect();
        let body = terms.replace(body, &slots);
        let mut parts = TermList::new();
        for &(entry, slot) in &slots {
            let partial = terms.replace(differentiate(terms, body, slot), &restored);
            parts.push(self.backpropagate(entry.domain(), vectorize(terms, index, partial))?);
        }
        if self.depends_on_variable(body) {
            let rest = terms.replace(self.apply_rules(body, usize::MAX), &restored);
            parts.push(terms.make(Op::Sum, &[terms.close(index, rest)]));
        }
        self.record_reason("differentiate entry by entry");
        Some(terms.add(&parts))
    }

    fn differentiate_scalar(&mut self, term: Term<'a>, depth: usize) -> Option<Term<'a>> {
        let terms = self.terms;
        if depth == 0
            && let Some(derivative) = self.introduce_jacobians(term)
        {
            return Some(derivative);
        }
        let (reason, derivative) = match term.view() {
            (Op::Mul, factors) => return Some(self.apply_product_rule(factors, depth)),
            (Op::Pow, &[base, two]) if two.integer() == Some(2) && is_euclidean_norm(base) => {
                let inner = self.contract_adjoint(base.domain(), base.domain())?;
                ("derivative of a squared norm", terms.mul(&[two, inner]))
            }
            (Op::Pow, &[base, exponent]) if !self.depends_on_variable(exponent) => {
                let lowered = match exponent.number() {
                    Some(number) => terms.number(&(number - &1.into())),
                    None => terms.sub(exponent, terms.int(1)),
                };
                let reason = if base == self.variable { "power rule" } else { "chain rule" };
                (reason, terms.mul(&[exponent, terms.pow(base, lowered), self.apply_rules(base, depth)]))
            }
            (Op::Pow, &[base, exponent]) => {
                let logarithm = terms.mul(&[exponent, terms.make(Op::Log, &[base])]);
                ("write the power as an exponential", terms.mul(&[term, self.apply_rules(logarithm, depth)]))
            }
            (Op::Log, &[inner]) if let (Op::Det, &[matrix]) = inner.view() => (
                "Jacobi's formula",
                self.contract_adjoint(matrix, terms.transpose(terms.make(Op::Inverse, &[matrix])))?,
            ),
            (Op::Det, &[matrix]) => {
                let inner = self.contract_adjoint(matrix, terms.transpose(terms.make(Op::Inverse, &[matrix])))?;
                ("Jacobi's formula", terms.mul(&[term, inner]))
            }
            (op, &[inner]) if op.is_entrywise() => {
                let reason = if inner == self.variable { "standard derivative" } else { "chain rule" };
                (reason, terms.mul(&[get_outer_derivative(terms, op, inner)?, self.apply_rules(inner, depth)]))
            }
            (Op::Norm, &[inner, _]) if is_euclidean_norm(term) => {
                ("derivative of a norm", terms.div(self.contract_adjoint(inner, inner)?, term))
            }
            (Op::Norm, &[inner, order]) if order.is_one() => {
                ("derivative of a norm", self.contract_adjoint(inner, terms.make(Op::Sign, &[inner]))?)
            }
            (Op::Trace, &[matrix]) => (
                "derivative of a trace",
                self.contract_adjoint(matrix, terms.make(Op::Identity, &[terms.rows(matrix)]))?,
            ),
            (Op::MatMul, letters) if self.variable.is_scalar() => ("product rule", self.differentiate_word(letters)),
            (Op::MatMul, _) => ("product rule", self.backpropagate(term, terms.int(1))?),
            _ => return None,
        };
        if !self.is_affine(term) {
            self.record_reason(reason);
        }
        Some(derivative)
    }

    /// The gradient of `‖u‖²` or `uᵀ v` in terms of the Jacobians of `u` and `v`, which are left for the next line.
    fn introduce_jacobians(&mut self, term: Term<'a>) -> Option<Term<'a>> {
        let terms = self.variable.shape().is_column().then_some(self.terms)?;
        let pull_back = |vector: Term<'a>, adjoint: Term<'a>| match vector == self.variable {
            true => adjoint,
            false => terms.product(&[terms.transpose(self.build_derivative(vector)), adjoint]),
        };
        let (reason, gradient) = match term.view() {
            (Op::Pow, &[norm, two])
                if two.integer() == Some(2) && is_euclidean_norm(norm) && norm.domain().shape().is_column() =>
            {
                (norm.domain() != self.variable).then_some(())?;
                ("chain rule", terms.mul(&[two, pull_back(norm.domain(), norm.domain())]))
            }
            (Op::MatMul, [row, rest @ ..]) if row.op() == Op::Transpose => {
                let (left, right) = (row.body(), terms.product(rest));
                (self.depends_on_variable(left) && self.depends_on_variable(right)).then_some(())?;
                ("product rule", terms.add(&[pull_back(left, right), pull_back(right, left)]))
            }
            _ => return None,
        };
        self.record_reason(reason);
        Some(gradient)
    }

    /// `tr(A X B)` as `tr(B A X)` and `aᵀ X b` as `tr(b aᵀ X)`, for a matrix variable `X`.
    pub fn write_as_trace(&self, term: Term<'a>) -> Option<Term<'a>> {
        let terms = (!self.variable.is_scalar() && !self.variable.shape().is_column()).then_some(self.terms)?;
        let word = match term.view() {
            (Op::Trace, &[word]) => word,
            (Op::MatMul, _) if term.is_scalar() => term,
            _ => return None,
        };
        let mut letters = word.parts(Op::MatMul).to_vec();
        let position = letters.iter().position(|&letter| self.depends_on_variable(letter))?;
        letters.rotate_left(position + 1);
        let is_only_use = letters.iter().filter(|&&letter| self.depends_on_variable(letter)).count() == 1;
        is_only_use.then(|| terms.make(Op::Trace, &[terms.product(&letters)]))
    }

    fn apply_product_rule(&mut self, factors: &[Term<'a>], depth: usize) -> Term<'a> {
        let terms = self.terms;
        let is_divisor = |factor: &Term<'a>| factor.op() == Op::Pow && factor.body().integer() == Some(-1);
        if let Some(position) = factors.iter().position(is_divisor) {
            self.record_reason("quotient rule");
            let (numerator, denominator) = (terms.mul(&remove_at(factors, position)), factors[position].domain());
            let first = terms.mul(&[denominator, self.apply_rules(numerator, depth)]);
            let second = terms.mul(&[numerator, self.apply_rules(denominator, depth)]);
            return terms.div(terms.sub(first, second), terms.pow(denominator, terms.int(2)));
        }
        self.record_reason("product rule");
        let mut summand = |position: usize| {
            terms.mul(&[terms.mul(&remove_at(factors, position)), self.apply_rules(factors[position], depth)])
        };
        terms.add(&(0..factors.len()).map(&mut summand).collect::<TermList>())
    }

    /// The derivative of a matrix product by a scalar.
    fn differentiate_word(&mut self, letters: &[Term<'a>]) -> Term<'a> {
        let mut summands = TermList::new();
        for (position, &letter) in letters.iter().enumerate() {
            if self.depends_on_variable(letter) {
                let mut word = letters.to_vec();
                word[position] = self.apply_rules(letter, usize::MAX);
                summands.push(self.terms.product(&word));
            }
        }
        self.terms.add(&summands)
    }

    /// The derivative of a vector or matrix by a scalar, or the Jacobian of a vector.
    fn differentiate_array(&mut self, term: Term<'a>, depth: usize) -> Option<Term<'a>> {
        let (terms, by_scalar) = (self.terms, self.variable.is_scalar());
        (by_scalar || term.shape().is_column() && self.variable.shape().is_column()).then_some(())?;
        let scale_rows = |factor: Term<'a>, derivative: Term<'a>| match by_scalar {
            true => terms.make(Op::Hadamard, &[factor, derivative]),
            false => terms.product(&[terms.make(Op::Diagonal, &[factor]), derivative]),
        };
        let (reason, derivative) = match term.view() {
            (Op::Mul, factors) => {
                let position = factors.iter().position(|factor| !factor.is_scalar())?;
                let (array, scalar) = (factors[position], terms.mul(&remove_at(factors, position)));
                let outer = terms.product(&[
                    array,
                    transpose_term(terms, simplify_display(terms, self.apply_rules(scalar, usize::MAX))),
                ]);
                match self.depends_on_variable(array) {
                    true => ("product rule", terms.add(&[terms.mul(&[scalar, self.apply_rules(array, depth)]), outer])),
                    false => ("chain rule", outer),
                }
            }
            (Op::MatMul, letters) if by_scalar => ("product rule", self.differentiate_word(letters)),
            (Op::MatMul, [fixed @ .., last]) if !fixed.iter().any(|&letter| self.depends_on_variable(letter)) => {
                return Some(terms.product(&[terms.product(fixed), self.apply_rules(*last, depth + 1)]));
            }
            (Op::Transpose, &[inner]) if by_scalar => {
                return Some(transpose_term(terms, self.apply_rules(inner, depth + 1)));
            }
            (Op::Inverse, &[inner]) => {
                ("derivative of an inverse", terms.neg(terms.product(&[term, self.apply_rules(inner, depth), term])))
            }
            (Op::Hadamard, &[left, right]) => {
                let first = scale_rows(right, self.apply_rules(left, depth));
                ("product rule", terms.add(&[first, scale_rows(left, self.apply_rules(right, depth))]))
            }
            (op, &[inner]) if op.is_entrywise() => {
                ("chain rule", scale_rows(get_entrywise_derivative(terms, op, inner)?, self.apply_rules(inner, depth)))
            }
            _ => return None,
        };
        if !self.is_affine(term) {
            self.record_reason(reason);
        }
        Some(derivative)
    }

    /// The derivative of `tr(adjointᵀ term)`, with `adjoint` held constant.
    fn contract_adjoint(&mut self, term: Term<'a>, adjoint: Term<'a>) -> Option<Term<'a>> {
        match self.variable.is_scalar() {
            true => Some(build_inner_product(self.terms, adjoint, self.apply_rules(term, usize::MAX))),
            false => self.backpropagate(term, adjoint),
        }
    }

    /// [`Self::contract_adjoint`] for a vector or matrix variable.
    fn backpropagate(&mut self, term: Term<'a>, adjoint: Term<'a>) -> Option<Term<'a>> {
        budget::charge(budget::cost::PROOF_STEP);
        let terms = self.terms;
        if term == self.variable {
            return Some(adjoint);
        }
        let mut parts = TermList::new();
        for (position, &arg) in term.args().iter().enumerate() {
            if !self.depends_on_variable(arg) {
                continue;
            }
            let others = remove_at(term.args(), position);
            let adjoint = match term.op() {
                Op::Add => adjoint,
                Op::Transpose => transpose_term(terms, adjoint),
                Op::Mul if arg.is_scalar() => {
                    let weight = build_inner_product(terms, adjoint, terms.mul(&others));
                    parts.push(terms.mul(&[weight, self.apply_rules(arg, usize::MAX)]));
                    continue;
                }
                Op::Mul => terms.mul(&[terms.mul(&others), adjoint]),
                Op::MatMul => {
                    let [before, after] =
                        [&others[..position], &others[position..]].map(|letters| transpose_word(terms, letters));
                    terms.product(&[before, adjoint, after])
                }
                Op::Inverse => terms.neg(terms.product(&[terms.transpose(term), adjoint, terms.transpose(term)])),
                Op::Hadamard => terms.make(Op::Hadamard, &[adjoint, others[0]]),
                op if op.is_entrywise() => {
                    let derivative = get_entrywise_derivative(terms, op, arg)?;
                    let is_ones = adjoint.op() == Op::Stack && adjoint.domain().body().is_one();
                    if is_ones { derivative } else { terms.make(Op::Hadamard, &[adjoint, derivative]) }
                }
                _ => return None,
            };
            parts.push(self.backpropagate(arg, simplify_display(terms, adjoint))?);
        }
        Some(terms.add(&parts))
    }
}

fn is_euclidean_norm(term: Term<'_>) -> bool {
    term.op() == Op::Norm && term.body().integer() == Some(2)
}

pub fn remove_at<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    [&items[..position], &items[position + 1..]].concat()
}

fn build_inner_product<'a>(terms: &'a TermArena<'a>, left: Term<'a>, right: Term<'a>) -> Term<'a> {
    terms.make(Op::Trace, &[simplify_display(terms, terms.product(&[transpose_term(terms, left), right]))])
}

/// `termᵀ`, with the transpose moved inside products.
pub fn transpose_term<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Term<'a> {
    match term.view() {
        _ if term.is_scalar() => term,
        (Op::Identity | Op::Diagonal, _) => term,
        (Op::Transpose, &[inner]) => inner,
        (op @ (Op::Mul | Op::Add), parts) => {
            terms.make(op, &parts.iter().map(|&part| transpose_term(terms, part)).collect::<TermList>())
        }
        (Op::Zero, _) => terms.zero(term.shape().transposed()),
        (Op::MatMul, letters) => transpose_word(terms, letters),
        _ => terms.transpose(term),
    }
}

/// Moves each transpose inside the product or scalar multiple that it encloses.
pub fn distribute_transposes<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    map_bottom_up(terms, term, &mut |part| match part.view() {
        (Op::Transpose, &[inner]) if inner.op() != Op::Add => transpose_term(terms, inner),
        _ => part,
    })
}

/// The transpose of a product. A letter that is a sum keeps its brackets.
fn transpose_word<'a>(terms: &TermArena<'a>, letters: &[Term<'a>]) -> Term<'a> {
    let flip = |&letter: &Term<'a>| {
        if letter.op() == Op::Add { terms.transpose(letter) } else { transpose_term(terms, letter) }
    };
    terms.product(&letters.iter().rev().map(flip).collect::<TermList>())
}

/// The derivative of the function `op` at each entry of `argument`.
fn get_entrywise_derivative<'a>(terms: &TermArena<'a>, op: Op, argument: Term<'a>) -> Option<Term<'a>> {
    if op == Op::Exp {
        return Some(terms.make(op, &[argument]));
    }
    argument.shape().is_column().then_some(())?;
    let index = create_row_index(terms, argument, argument);
    // `σ - σ²` needs no vector of ones.
    let entry = get_entry(terms, argument, index);
    let value = terms.make(op, &[entry]);
    let derivative = match op {
        Op::Sigmoid => terms.sub(value, terms.mul(&[value, value])),
        _ => get_outer_derivative(terms, op, entry)?,
    };
    Some(vectorize(terms, index, derivative))
}

/// The derivative of the function `op` at the scalar `argument`.
fn get_outer_derivative<'a>(terms: &TermArena<'a>, op: Op, argument: Term<'a>) -> Option<Term<'a>> {
    let (call, one) = (|op| terms.make(op, &[argument]), terms.int(1));
    let square = |term| terms.pow(term, terms.int(2));
    Some(match op {
        Op::Exp => call(Op::Exp),
        Op::Log => terms.recip(argument),
        Op::Abs => call(Op::Sign),
        Op::Sigmoid => terms.mul(&[call(op), terms.sub(one, call(op))]),
        Op::Sin => call(Op::Cos),
        Op::Cos => terms.neg(call(Op::Sin)),
        Op::Tan => terms.recip(square(call(Op::Cos))),
        Op::Arcsin => terms.recip(terms.sqrt(terms.sub(one, square(argument)))),
        Op::Arccos => terms.neg(terms.recip(terms.sqrt(terms.sub(one, square(argument))))),
        Op::Arctan => terms.recip(terms.add(&[one, square(argument)])),
        Op::Sinh => call(Op::Cosh),
        Op::Cosh => call(Op::Sinh),
        Op::Tanh => terms.sub(one, square(call(op))),
        Op::Gamma => terms.mul(&[call(op), call(Op::Digamma)]),
        Op::Digamma => call(Op::Trigamma),
        _ => return None,
    })
}
