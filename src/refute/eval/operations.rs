//! What each operation makes of its operands.

use super::matrix_functions::is_matrix_function;
use super::{Eval, Mode, Region};
use crate::refute::model::mix_hash;
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::refute::numeric::Integrand;
use crate::term::{Op, Role, Term};
use std::cmp::Ordering;
use std::rc::Rc;

impl<'a> Eval<'a, '_> {
    #[inline(always)]
    pub(super) fn compute_operation(&mut self, term: Term<'a>) -> EvalResult<Value> {
        match term.view() {
            (op @ (Op::Add | Op::Mul | Op::MatMul), &[first, ref rest @ ..]) => {
                let mut total = self.evaluate_operand(first)?;
                for &part in rest {
                    match (&mut total, self.evaluate_operand(part)?) {
                        (Value::Scalar(Real::Rough(a)), Value::Scalar(Real::Rough(b))) => {
                            *a = if op == Op::Add { *a + b } else { *a * b }
                        }
                        (_, next) => {
                            total = if op == Op::Add { total.add(&next)? } else { self.multiply_values(&total, &next)? }
                        }
                    }
                }
                Ok(total)
            }
            (Op::Symbol | Op::Apply | Op::Local, _) => self.evaluate_application(term),
            (Op::Pow, &[base, exponent]) => self.evaluate_power(base, exponent),
            (op, &[argument]) if op.is_entrywise() => self.evaluate_entrywise(op, argument),
            (op, _) if op < Op::MatMul => self.scalar_operation(term),
            (op, _) if op < Op::Lambda => self.matrix_operation(term),
            _ => self.evaluate_binder(term),
        }
    }

    pub(super) fn multiply_values(&mut self, a: &Value, b: &Value) -> EvalResult<Value> {
        if let (Value::Scalar(a), Value::Scalar(b)) = (a, b) {
            return Ok((a * b).into());
        }
        self.spend_fuel(a.entries().len() * b.dimensions().1 / 2)?;
        a.multiply(b)
    }

    #[inline(never)]
    fn evaluate_entrywise(&mut self, op: Op, argument: Term<'a>) -> EvalResult<Value> {
        let is_matrix_function = self.plan.uses_matrix_functions && is_matrix_function(op, argument);
        let argument = self.evaluate_operand(argument)?;
        if is_matrix_function && matches!(argument, Value::Matrix(_)) {
            return self.evaluate_matrix_function(op, &argument);
        }
        if let (Op::Exp | Op::Log, Value::Scalar(Real::Rough(range)), false) = (op, &argument, self.is_precise()) {
            self.spend_fuel(2)?;
            return Ok(Real::Rough(range.apply_function(op)?).into());
        }
        argument.try_map(&mut |real| {
            match op {
                Op::Abs | Op::Sign => self.record_branch(real.midpoint() < 0.0),
                Op::Floor | Op::Ceil => self.notes.branches ^= real.midpoint().floor().to_bits() | 1,
                Op::Gamma | Op::Factorial if self.is_precise() => {
                    self.spend_fuel(real.size().min(3e3) as usize / 16)?
                }
                _ => self.spend_fuel(if self.is_precise() { 60 } else { 2 })?,
            }
            real.apply_function(op)
        })
    }

    #[inline(always)]
    pub(super) fn scalar_power(&mut self, base: &Real, exponent: Term<'a>) -> EvalResult<Real> {
        if let Some((numerator, denominator)) = exponent.number().and_then(|number| number.to_small_fraction()) {
            self.spend_fuel(if denominator == 1 { numerator.unsigned_abs().max(1).ilog2() as usize } else { 4 })?;
            if numerator < 0 && base.midpoint() < 0.0 {
                // Quadrature splits where a divisor changes sign, and so notices a pole.
                self.record_branch(true);
            }
            return base.pow_fraction(numerator, denominator);
        }
        let exponent = self.evaluate_real(exponent)?;
        self.spend_fuel(if self.is_precise() { 100 } else { 4 })?;
        base.pow(&exponent)
    }

    #[inline(never)]
    fn evaluate_power(&mut self, base: Term<'a>, exponent: Term<'a>) -> EvalResult<Value> {
        let matrix = match self.evaluate_operand(base)? {
            Value::Scalar(base) => return Ok(self.scalar_power(&base, exponent)?.into()),
            matrix => matrix,
        };
        let count =
            self.evaluate_real(exponent)?.integer().ok_or(EvalError::Unsupported("a fractional power of a matrix"))?;
        let factor = if count < 0 { matrix.inverse()? } else { matrix };
        (0..count.abs())
            .try_fold(Value::identity(factor.get_square_size()?)?, |power, _| self.multiply_values(&power, &factor))
    }

    #[inline(never)]
    fn scalar_operation(&mut self, term: Term<'a>) -> EvalResult<Value> {
        Ok(match term.view() {
            (Op::Pi, _) => Real::pi(self.is_precise()).into(),
            (Op::Infinity, _) => f64::INFINITY.into(),
            (Op::Identity, _) => Value::identity(self.evaluate_dimensions(term.shape())?.0)?,
            (Op::Zero, _) => self.zero(term.shape())?,
            (Op::Indicator, &[proposition]) => f64::from(u8::from(self.decide_proposition(proposition)?)).into(),
            (Op::If, &[proposition, then, otherwise]) => {
                let chosen = if self.decide_proposition(proposition)? { then } else { otherwise };
                self.value(chosen)?
            }
            (op @ (Op::Binomial | Op::Beta | Op::Max | Op::Min), &[a, b]) => {
                let (a, b) = (self.evaluate_real(a)?, self.evaluate_real(b)?);
                match op {
                    Op::Binomial => self.spend_fuel(b.size().min(3e3) as usize).and_then(|()| a.binomial(&b))?.into(),
                    Op::Beta => a.beta(&b)?.into(),
                    _ => {
                        self.record_branch(a.midpoint() < b.midpoint());
                        a.select_extremum(&b, if op == Op::Max { Ordering::Greater } else { Ordering::Less })?.into()
                    }
                }
            }
            _ => return Err(EvalError::Unsupported("a pattern")),
        })
    }

    #[inline(never)]
    fn matrix_operation(&mut self, term: Term<'a>) -> EvalResult<Value> {
        if let (Op::Stack, &[f]) = term.view() {
            let rows = self.list_points(f.domain())?.into_iter().map(|index| self.evaluate_at(f, index));
            return Value::from_blocks(&rows.collect::<EvalResult<Vec<_>>>()?, 1);
        }
        if let (Op::Transpose, &[matrix]) = term.view() {
            let matrix = self.evaluate_operand(matrix)?;
            return self.spend_fuel(matrix.entries().len() / 2).and_then(|()| matrix.transpose());
        }
        let operands = self.evaluate_all(term.args())?;
        let (rows, columns) = operands.first().map_or((0, 0), Value::dimensions);
        self.spend_fuel(rows * columns * if matches!(term.op(), Op::Inverse | Op::Det) { rows } else { 1 } / 2)?;
        Ok(match (term.op(), &operands[..]) {
            (Op::Inverse, [matrix]) => matrix.inverse()?,
            (Op::Det, [matrix]) => matrix.determinant()?.into(),
            (Op::Trace, [matrix]) => {
                (0..matrix.get_square_size()?).try_fold(Real::ZERO, |sum, i| Ok(&sum + &matrix.entry(i, i)?))?.into()
            }
            (Op::Entry, [matrix, Value::Scalar(row), Value::Scalar(column)]) => {
                let position = |index: &Real| usize::try_from(index.integer()? - 1).ok();
                let (row, column) = position(row).zip(position(column)).ok_or(EvalError::Unmet)?;
                matrix.entry(row, column).or(Err(EvalError::Unmet))?.into()
            }
            (Op::Norm, [matrix, Value::Scalar(order)]) => self.compute_norm(matrix.entries(), order)?.into(),
            (Op::Hadamard, [a, b]) => a.zip(b, |a, b| a * b)?,
            (Op::Diagonal, [vector]) => {
                Value::build(rows, rows, |i, j| if i == j { vector.entry(i, 0) } else { Ok(Real::ZERO) })?
            }
            (Op::Block, blocks) => Value::from_blocks(blocks, term.index())?,
            _ => return Err(EvalError::Unsupported("operands whose shapes don't fit")),
        })
    }

    fn compute_norm(&mut self, entries: &[Real], order: &Real) -> EvalResult<Real> {
        let total = entries.iter().try_fold(Real::ZERO, |total, entry| {
            if order.integer() == Some(2) {
                return Ok(&total + &entry.powi(2)?);
            }
            self.record_branch(entry.midpoint() < 0.0);
            match order.midpoint() {
                f64::INFINITY => total.select_extremum(&entry.abs()?, Ordering::Greater),
                0.0 => Ok(&total + &entry.apply_function(Op::Sign)?.abs()?),
                _ => Ok(&total + &entry.abs()?.pow(order)?),
            }
        })?;
        if order.is_zero() || order.midpoint().is_infinite() { Ok(total) } else { total.pow(&order.recip()?) }
    }

    #[inline(never)]
    fn evaluate_binder(&mut self, term: Term<'a>) -> EvalResult<Value> {
        match term.view() {
            (Op::Integral, &[f]) if let Some(key) = self.explicit_key(term) => {
                if let Some(known) = self.integrals.get(&key) {
                    self.notes.numerical = true;
                    return Ok(known.clone());
                }
                let total = self.compute_sum(term, f)?;
                self.integrals.extend((!self.notes.uncertainty).then(|| (key, total.clone())));
                Ok(total)
            }
            (Op::Sum | Op::Integral, &[f]) => self.compute_sum(term, f),
            (Op::Product, &[f]) => {
                let identity = Value::identity(self.evaluate_dimensions(f.shape())?.0)?;
                self.list_points(f.domain())?
                    .into_iter()
                    .try_fold(identity, |product, point| product.multiply(&self.evaluate_at(f, point)?))
            }
            (Op::Derivative, &[f, point]) => self.evaluate_derivative(f, point),
            (Op::Limit, &[f, point]) => self.evaluate_limit(f, point),
            (op, &[f]) if op.is_optimiser() => self.evaluate_optimum(op, f),
            // Two distributions of one name are equal if their parameters are.
            (Op::Tuple | Op::Distribution, parts) => Ok(Value::Tuple(Rc::new(self.evaluate_all(parts)?.into_vec()))),
            (Op::Part, &[tuple]) => match self.value(tuple)? {
                Value::Tuple(parts) => parts.get(term.index()).cloned().ok_or(EvalError::Undefined),
                _ => Err(EvalError::Unsupported("a part of what is no tuple")),
            },
            (Op::Prob | Op::Expect | Op::Covariance | Op::Density, _) => self.evaluate_probabilistic(term),
            (op, _) if op.is_proposition() => Ok(f64::from(u8::from(self.decide_proposition(term)?)).into()),
            _ => Err(EvalError::Unsupported("a set or a function used as a value")),
        }
    }

    fn compute_sum(&mut self, term: Term<'a>, f: Term<'a>) -> EvalResult<Value> {
        let region = self.evaluate_region(f.domain())?;
        self.notes.uncertainty |= is_vague_integral(term, f);
        // Quadrature would settle on one peak of a mixture, and miss a narrow one.
        let body = f.body();
        let parts = body.parts(Op::Add);
        let total = if term.op() == Op::Integral && parts.iter().filter(|part| part.has(Op::Density)).count() > 1 {
            parts.iter().try_fold(Value::from(0.0), |total, &part| {
                total.add(&self.total_of(&region, self.terms.raw_lambda(f.name(), f.domain(), part))?)
            })
        } else {
            self.total_of(&region, f)
        }?;
        if f.is_scalar() || total.entries().len() > 1 { Ok(total) } else { total.add(&self.zero(f.shape())?) }
    }

    fn total_of(&mut self, region: &Region<'a>, f: Term<'a>) -> EvalResult<Value> {
        let body: Integrand = &mut |this, point| this.evaluate_at(f, point);
        let is_weight = |factor: &&Term<'a>| {
            factor.op() == Op::Density && factor.body().op() == Op::Bound && factor.body().index() == 0
        };
        // Along a line, plain quadrature finds any peak that is near zero.
        let needs_fit = !f.domain().is_scalar() || self.plan.reference_points.iter().any(|&mean| mean > 8.0);
        match f.body().parts(Op::Mul).iter().find(is_weight).filter(|_| needs_fit) {
            Some(&density) => self.total_against(
                region,
                &mut |this, point| this.run_with_bound(point, |this| this.value(density)),
                body,
            ),
            None => self.sum_over_region(region, body),
        }
    }

    /// A key for the value of a term that depends on nothing but the plain values of its symbols.
    fn explicit_key(&mut self, term: Term<'a>) -> Option<u64> {
        let is_implicit = [Op::Apply, Op::Label, Op::Expect, Op::Covariance, Op::Local].map(|op| term.has(op));
        if term.loose_depth() > 0 || term.is_random() || is_implicit.contains(&true) || self.mode == Mode::Everywhere {
            return None;
        }
        let mut key = mix_hash(term.fingerprint(), (self.mode == Mode::Careful).into());
        for symbol in term.find_all(Op::Symbol) {
            let value = Some(symbol)
                .filter(|symbol| symbol.role() == Some(Role::Value))
                .and_then(|symbol| self.value(symbol).ok())?;
            for real in value.entries() {
                let Real::Rough(range) = real else { return None };
                key = mix_hash(mix_hash(key, range.low.to_bits()), range.high.to_bits());
            }
        }
        Some(key)
    }

    /// By dual numbers: one pass for each entry of the point.
    fn evaluate_derivative(&mut self, f: Term<'a>, point: Term<'a>) -> EvalResult<Value> {
        let point = self.value(point)?;
        self.level += 1;
        let level = self.level;
        let slopes = (0..point.entries().len()).map(|moved| {
            let mut positions = 0..;
            let nudged = point.map(|real| match positions.next() == Some(moved) {
                true => Real::dual(level, real.clone(), Real::ONE),
                false => real.clone(),
            });
            Ok(self.evaluate_at(f, nudged)?.map(|real| real.get_derivative(level)))
        });
        let slopes = slopes.collect::<EvalResult<Vec<_>>>();
        self.level -= 1;
        match point.dimensions() {
            (0, _) => Err(EvalError::Unsupported("a derivative by a tuple or a family")),
            (_, columns) if f.is_scalar() => Value::from_blocks(&slopes?, columns),
            (rows, _) => Value::from_blocks(&slopes?, rows),
        }
    }
}

/// An integral of an explicit formula over a set that is only a name: the author knows more of that set than we do.
fn is_vague_integral<'a>(term: Term<'a>, f: Term<'a>) -> bool {
    let unspecified = f.body().has(Op::Apply) || f.body().has(Op::Prob);
    term.op() == Op::Integral
        && matches!(f.domain().op(), Op::Symbol | Op::Apply)
        && (!unspecified || f.has(Op::Distribution))
}
