//! One point of the search: every number that was chosen freely, drawn when it is first read.

use crate::refute::number::{EvalError, EvalResult, Interval, Value};
use crate::term::Term;
use rustc_hash::FxHashMap;

/// What kind of numbers a point is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleKind {
    Positive,
    Negative,
    Mixed,
    /// Between 0 and 1.
    Fractions,
    /// Small integers and halves, so often zero or equal.
    Round,
    /// As near to this number as the bounds allow.
    All(f64),
    /// Half of the numbers are at or just inside a bound, or zero.
    Edges,
    /// Exponents are 2 or 1/2, and other numbers negative.
    Powers,
    /// Half of the numbers are this many times larger.
    Scaled(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub draw: SampleKind,
    /// The least and the greatest size of a vector or length of a sum, unless the facts demand more.
    pub sizes: (u32, u32),
    /// The most rows or columns that are drawn freely.
    pub widest: u32,
}

/// The values that one number may take.
#[derive(Clone, Copy, Debug)]
pub struct ValueRange {
    pub low: f64,
    pub high: f64,
    pub is_integer: bool,
    pub is_size: bool,
    pub is_exponent: bool,
    /// It picks an element of a finite set.
    pub is_choice: bool,
}

pub struct Cell<'a> {
    pub owner: Term<'a>,
    /// A single point, unless it is the solution of an equation.
    pub value: Interval,
    pub allowed: ValueRange,
    pub is_read: bool,
}

pub struct Assignment<'a> {
    pub seed: u64,
    pub style: Style,
    pub cells: Vec<Cell<'a>>,
    positions: FxHashMap<u64, usize>,
}

pub fn mix_hash(hash: u64, word: u64) -> u64 {
    let x = (hash.rotate_left(5) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A key that equal arguments share, however they were computed.
pub fn key_of(start: u64, arguments: &[Value]) -> EvalResult<u64> {
    let bin = |x: f64| ((x * 1_048_576.0 + 0.37).floor() + 0.0).to_bits();
    let (mut key, mut sure) = (start, true);
    for argument in arguments {
        argument.visit_numbers(&mut |real| {
            let range = real.range();
            sure &= range.is_point() || bin(range.low) == bin(range.high);
            key = mix_hash(key, bin(range.low));
        });
    }
    if sure { Ok(key) } else { Err(EvalError::Unsure) }
}

impl ValueRange {
    pub const ANY: ValueRange = ValueRange {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
        is_integer: false,
        is_size: false,
        is_exponent: false,
        is_choice: false,
    };
    pub const NOT_NEGATIVE: ValueRange = ValueRange { low: 0.0, ..ValueRange::ANY };
    pub const POSITIVE: ValueRange = ValueRange { low: BOUNDARY_OFFSET, ..ValueRange::ANY };

    /// The weight of one value of a random variable: never so small that the value hardly counts.
    pub const WEIGHT: ValueRange = ValueRange { low: 1.0 / 1024.0, ..ValueRange::ANY };

    pub fn one_of(count: usize) -> ValueRange {
        ValueRange { low: 0.0, high: count as f64 - 1.0, is_integer: true, is_choice: true, ..ValueRange::ANY }
    }

    pub fn bound_below(&mut self, bound: Interval, strictly: bool) {
        self.low = self.low.max(if strictly { just_above(bound.high) } else { bound.high });
    }

    pub fn bound_above(&mut self, bound: Interval, strictly: bool) {
        self.high = self.high.min(if strictly { -just_above(-bound.low) } else { bound.low });
    }

    pub fn admits_value(&self, x: f64) -> bool {
        self.low <= x && x <= self.high && (!self.is_integer || x.fract() == 0.0)
    }

    fn draw_integer(&self, style: Style, rejection: u64) -> f64 {
        let (low, high) = (self.low.ceil(), self.high.floor());
        let among = |count: f64| ((rejection >> 8) % (count as u64).max(1)) as f64;
        let (least, most) = style.sizes;
        let (least, most) =
            if self.is_size { (least.min(4).min(style.widest), most.min(style.widest)) } else { (least, most) };
        let natural = f64::from(least) + among(f64::from(most - least + 1));
        let expected = match style.draw {
            _ if self.is_choice => return among(high + 1.0),
            SampleKind::All(x) if !self.is_size => return x.round().max(low).min(high),
            SampleKind::Edges if rejection & 1 == 0 => {
                return if rejection & 2 == 0 && high < 1e3 { high } else { low.max(-1.0).min(high) };
            }
            SampleKind::Negative if low < 0.0 => -natural,
            SampleKind::Mixed | SampleKind::Round if low < 0.0 && rejection & 3 == 0 => 1.0 - natural,
            SampleKind::Round if rejection & 3 == 1 => 0.0,
            _ => natural,
        };
        match () {
            _ if high - low < 4.0 => low + among(high - low + 1.0),
            _ if expected < low => low + among(2.0),
            _ if expected > high => high - among(3.0),
            _ => expected,
        }
    }

    fn draw_real(&self, style: Style, rejection: u64) -> f64 {
        let (low, high) = (self.low, self.high);
        let fraction = (9 + 2 * ((rejection >> 8) % 56)) as f64 / 128.0;
        let magnitude = (23 + 2 * ((rejection >> 16) % 76)) as f64 / 64.0;
        let sign = if rejection & 4 == 0 { 1.0 } else { -1.0 };
        let expected = match style.draw {
            SampleKind::Positive => magnitude,
            SampleKind::Negative => -magnitude,
            SampleKind::Fractions => fraction,
            SampleKind::Round => [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 3.0, 1.0, 2.0, -0.5][(rejection >> 8) as usize % 10],
            SampleKind::All(x) => x,
            SampleKind::Powers if self.is_exponent => 1.25 + 0.75 * sign,
            SampleKind::Powers => -1.0 - ((rejection >> 8) % 3) as f64,
            SampleKind::Edges if rejection & 1 == 0 => {
                let edge = if rejection & 2 == 0 && high.is_finite() || low.is_infinite() { high } else { low };
                // A strict bound is not round, and a number a hair from it only loses precision.
                let perturbation = if (edge * 1024.0).fract() == 0.0 { 0.0 } else { (high - low).min(1.0) / 256.0 };
                if edge.is_infinite() {
                    0.0
                } else {
                    snap_to_grid(edge + if edge == low { perturbation } else { -perturbation }, 1.0 / 4096.0)
                }
            }
            SampleKind::Scaled(scale) if rejection & 3 != 0 => sign * magnitude * scale,
            _ => sign * magnitude,
        };
        let distance = if expected == 0.0 { 1.0 } else { expected.abs() };
        let moved = match (low.is_finite(), high.is_finite()) {
            _ if self.admits_value(expected) => return expected,
            (true, true) if low + distance >= high || style.draw == SampleKind::Mixed => {
                let step = libm::exp2(libm::log2(high - low).floor() - 7.0);
                snap_to_grid(
                    low + (high - low) * if matches!(style.draw, SampleKind::All(_)) { 0.5 } else { fraction },
                    step,
                )
            }
            (true, _) => snap_to_grid(low, 1.0 / 64.0) + distance,
            _ => snap_to_grid(high, 1.0 / 64.0) - distance,
        };
        if self.admits_value(moved) { moved } else { low.max(high.min(moved)) }
    }
}

const BOUNDARY_OFFSET: f64 = 1e-200;

fn just_above(x: f64) -> f64 {
    if x == 0.0 { BOUNDARY_OFFSET } else { x.next_up() }
}

fn snap_to_grid(x: f64, step: f64) -> f64 {
    (x / step).round() * step
}

impl<'a> Assignment<'a> {
    pub fn new(seed: u64, style: Style) -> Self {
        Assignment { seed, style, cells: Vec::new(), positions: FxHashMap::default() }
    }

    /// Starts on another point.
    pub fn reset_point(&mut self, seed: u64, style: Style) {
        (self.seed, self.style) = (seed, style);
        self.cells.clear();
        self.positions.clear();
    }

    pub fn find_cell(&self, key: u64) -> Option<usize> {
        self.positions.get(&key).copied()
    }

    /// Bits that depend only on the point and the key.
    pub fn get_random_bits(&self, key: u64) -> u64 {
        mix_hash(self.seed, key)
    }

    /// A number in `[0, 1)` that depends only on the point and the key.
    pub fn sample_fraction(&self, key: u64) -> f64 {
        (self.get_random_bits(key) >> 54) as f64 / 1024.0
    }

    /// A value for a bound variable. It is not kept, and differs from one key to the next in any style.
    pub fn sample_value(&self, key: u64, allowed: ValueRange) -> EvalResult<f64> {
        let draw = match self.style.draw {
            draw @ (SampleKind::Round | SampleKind::Positive | SampleKind::Fractions) => draw,
            _ => SampleKind::Mixed,
        };
        let pick = if allowed.is_integer { ValueRange::draw_integer } else { ValueRange::draw_real };
        let value = pick(&allowed, Style { draw, sizes: (1, 6), widest: 6 }, self.get_random_bits(key));
        if allowed.admits_value(value) { Ok(value) } else { Err(EvalError::Unmet) }
    }

    pub fn sample_cell(&mut self, key: u64, owner: Term<'a>, allowed: ValueRange) -> EvalResult<usize> {
        let draw = if allowed.is_integer { ValueRange::draw_integer } else { ValueRange::draw_real };
        let mut value = draw(&allowed, self.style, self.get_random_bits(key));
        let taken = |value: f64| self.cells.iter().any(|cell| cell.allowed.is_size && cell.value.low == value);
        if allowed.is_size && taken(value) {
            value = draw(&allowed, self.style, self.get_random_bits(!key));
        }
        if !allowed.admits_value(value) {
            return Err(EvalError::Unmet);
        }
        self.positions.insert(key, self.cells.len());
        self.cells.push(Cell { owner, value: Interval::point(value + 0.0), allowed, is_read: false });
        Ok(self.cells.len() - 1)
    }

    pub fn collect_values(&self) -> Vec<Interval> {
        self.cells.iter().map(|cell| cell.value).collect()
    }

    pub fn restore_values(&mut self, values: &[Interval]) {
        self.cells.iter_mut().zip(values).for_each(|(cell, &value)| cell.value = value);
    }

    /// Takes back all draws but the first `count`.
    pub fn forget_from(&mut self, count: usize) {
        if self.cells.len() > count {
            self.cells.truncate(count);
            self.positions.retain(|_, position| *position < count);
        }
    }

    /// The positions of the cells read since the last call.
    pub fn take_read(&mut self) -> Vec<usize> {
        let cells = self.cells.iter_mut().enumerate();
        cells.filter_map(|(position, cell)| std::mem::take(&mut cell.is_read).then_some(position)).collect()
    }
}
