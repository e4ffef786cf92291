//! Random smooth functions, which stand in for those that the facts don't define.

use super::Eval;
use super::symbols::SymbolLocation;
use crate::refute::model::{Curve, SampleKind, ValueRange, key_of, mix_hash};
use crate::refute::number::{EvalResult, Real, Value};
use crate::term::{Op, Term};

const COMPONENT_COUNT: u64 = 3;
/// At some points, a function that integrates to 1 is compressed by this factor, so that it exceeds 1.
const NARROW_DENSITY_SCALE: f64 = 16.0;

impl<'a, 'p> Eval<'a, 'p> {
    /// A multiple of 1/16 from `low` to `high` that is no cell, so that it is never solved for.
    pub fn pick_fixed_number(&self, key: u64, low: f64, high: f64) -> Real {
        (((low + (high - low) * self.assignment.sample_fraction(key)) * 16.0).round() / 16.0).into()
    }

    /// A constant and three bell curves, whose heights are cells: an equation is linear in them.
    pub(super) fn evaluate_smooth_function(
        &mut self,
        location: &SymbolLocation<'a, 'p, '_>,
        allowed: ValueRange,
    ) -> EvalResult<Real> {
        let (key, traits) = (location.key(), location.traits);
        let mut inputs: Vec<Real> = location.arguments.iter().flat_map(Value::collect_numbers).collect();
        let is_density = traits.total.as_ref().is_some_and(|total| total.atom.domain().op() == Op::Integral);
        if is_density && traits.curve.is_none() && self.assignment.style.draw == SampleKind::Mixed {
            inputs.iter_mut().for_each(|input| *input = &*input * &NARROW_DENSITY_SCALE.into());
        }
        self.spend_fuel(8 + 3 * inputs.len())?;
        let one_sided = allowed.low.is_finite() != allowed.high.is_finite();
        let signed = if one_sided || traits.curve.is_some() || traits.total.is_some() {
            ValueRange::POSITIVE
        } else {
            ValueRange::ANY
        };
        let mut sum = match traits.dies_away {
            true => Real::ZERO,
            false => {
                self.sample_cell(key, location.symbol, |_| Ok(if one_sided { signed } else { ValueRange::ANY }))?
            }
        };
        for bump in 1..=COMPONENT_COUNT {
            let height = self.sample_cell(mix_hash(key, bump), location.symbol, |_| Ok(signed))?;
            let basis =
                self.evaluate_basis_function(mix_hash(!key, bump), &inputs, traits.curve.map(|(curve, _)| curve))?;
            sum = &sum + &(&height * &basis);
        }
        if let Some((_, negated)) = traits.curve {
            // Bending it into bounds could spoil its form.
            self.notes.uncertainty |= allowed.high.is_finite() || allowed.low > 1e-100 || negated && one_sided;
            return Ok(if negated { -&sum } else { sum });
        }
        let tidy = |bound: f64| Real::from(if bound.abs() < 1e-100 { 0.0 } else { bound });
        let (low, high) = (tidy(allowed.low), tidy(allowed.high));
        // A bound that moves with the argument was taken as a constant, which a derivative would notice.
        self.notes.uncertainty |=
            traits.bounds.iter().any(|(_, rule)| rule.clause.atom.loose_depth() > 0) && self.level > 1;
        Ok(match (allowed.low.is_finite(), allowed.high.is_finite()) {
            (false, false) => sum,
            (true, false) => &low + &sum,
            (false, true) => &high - &sum,
            (true, true) => {
                let squashed = if traits.dies_away {
                    sum.powi(2)?.apply_function(Op::Tanh)?
                } else {
                    sum.apply_function(Op::Sigmoid)?
                };
                &low + &(&(&high - &low) * &squashed)
            }
        })
    }

    /// A positive function with the given form, or else a bell curve.
    fn evaluate_basis_function(&mut self, key: u64, inputs: &[Real], curve: Option<Curve>) -> EvalResult<Real> {
        let (mut square, mut slant) = (Real::ZERO, Real::ZERO);
        for (position, input) in (0..).zip(inputs) {
            let key = mix_hash(key, position);
            let offset = &(input - &self.pick_fixed_number(key, -2.0, 2.0)) * &self.pick_fixed_number(!key, 0.3, 0.6);
            (square, slant) = (&square + &offset.powi(2)?, &slant + &offset);
        }
        match curve {
            None => (-&square).apply_function(Op::Exp),
            Some(Curve::Convex) => Ok(&square + &slant.apply_function(Op::Exp)?),
            Some(Curve::Increasing) => slant.apply_function(Op::Exp),
        }
    }

    /// A bound variable that is a family or a function, at its arguments. Its value names a random function.
    pub(super) fn member_of(&mut self, family: &Value, arguments: &[Value], term: Term<'a>) -> EvalResult<Value> {
        let (rows, columns) = self.evaluate_dimensions(term.shape())?;
        let (name, key) = (key_of(0, std::slice::from_ref(family))?, key_of(1, arguments)?);
        Value::build(rows, columns, |row, column| {
            let key = mix_hash(key, (row << 16 | column) as u64);
            Ok(self.pick_fixed_number(mix_hash(name, key), -2.0, 2.0))
        })
    }
}
