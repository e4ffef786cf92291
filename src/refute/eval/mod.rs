//! The value of a term at one point.

mod fast_path;
mod inverse;
mod matching;
mod matrix_functions;
mod operations;
mod region;
mod symbols;
mod truth;
mod unspecified;

pub use matrix_functions::contains_matrix_function;
pub use region::{Extent, Region};
pub use symbols::SymbolLocation;
pub use truth::Truth;

use super::model::{Assignment, Plan, SampleKind, Style};
use super::number::{EvalError, EvalResult, Interval, Real, Value};
use super::probability::SampledValues;
use crate::term::budget::{self, cost};
use crate::term::{Op, Shape, Term, TermArena};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How deep terms and the definitions in them may nest.
const MAX_DEPTH: usize = 250;
/// The most rows or columns of a matrix.
const MAX_MATRIX_SIZE: i64 = 40;
/// What a step in precise arithmetic costs, in ordinary steps.
const PRECISE_COST: i64 = 20;

pub type Values = SmallVec<Value, 4>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Rough,
    /// Quadrature looks much harder for what it may have missed.
    Careful,
    /// With `snap`, the solution of an equation is taken to be a simple fraction if one is near enough.
    Ball {
        snap: bool,
    },
    /// Every result carries its derivative by this cell, at level 1.
    Slope(usize),
    /// Every symbol stands for all values that its bounds allow.
    Everywhere,
}

/// What one evaluation has noticed so far.
#[derive(Default)]
pub struct EvalFlags<'a> {
    /// Some decision may have gone the wrong way, so the result refutes nothing.
    pub uncertainty: bool,
    /// An error was estimated and not bounded.
    pub numerical: bool,
    /// A hash of the branches taken. Where it changes, an integrand has a kink or a jump.
    pub branches: u64,
    /// The lowest and highest index at which a family was read.
    pub indices: Option<(i64, i64)>,
    /// The operation that was found undefined.
    pub blame: Option<Term<'a>>,
    /// The operation, outside all numerical methods, that was given no value although it may have one.
    pub uncertain: Option<Term<'a>>,
    /// The two sides of the last comparison.
    pub sides: Option<(Value, Value)>,
    /// If wanted, each symbol that was read, with its arguments and its value.
    pub readings: Option<Vec<Reading<'a>>>,
}

pub struct Reading<'a> {
    /// A symbol, a probability, or the lambda whose variable is meant.
    pub source: Term<'a>,
    pub arguments: Values,
    pub value: Value,
}

pub struct Eval<'a, 'p> {
    pub terms: &'a TermArena<'a>,
    pub plan: &'p Plan<'a>,
    pub assignment: Assignment<'a>,
    pub mode: Mode,
    pub notes: EvalFlags<'a>,
    /// The steps left.
    pub fuel: i64,
    /// The values of the bound variables, innermost last.
    pub scope: Vec<Value>,
    pub draws: SampledValues<'a>,
    /// How many derivatives are in progress.
    pub level: usize,
    /// How many integrals, limits and optimisers are in progress.
    pub nesting: usize,
    /// Varies the instances at which a universal statement is tried.
    pub salt: u64,
    /// Whether to remember the values of sums and products too, as when many claims share their parts.
    pub keeps_all: bool,
    closed: FxHashMap<Term<'a>, Value>,
    /// Values that are known by a key: members of families, and marginal probabilities.
    pub keyed: FxHashMap<u64, Value>,
    /// Integrals of explicit formulas, by the values of their symbols. They outlast changes to the assignment.
    integrals: FxHashMap<u64, Value>,
    in_progress: Vec<u64>,
    depth: usize,
}

impl<'a, 'p> Eval<'a, 'p> {
    pub fn new(terms: &'a TermArena<'a>, plan: &'p Plan<'a>) -> Self {
        Eval {
            terms,
            plan,
            assignment: Assignment::new(0, Style { draw: SampleKind::Mixed, sizes: (1, 1), widest: 1 }),
            mode: Mode::Rough,
            notes: EvalFlags::default(),
            fuel: 0,
            scope: Vec::new(),
            draws: SampledValues::default(),
            level: 1,
            nesting: 0,
            salt: 0,
            keeps_all: false,
            closed: FxHashMap::with_capacity_and_hasher(24, Default::default()),
            keyed: FxHashMap::default(),
            integrals: FxHashMap::default(),
            in_progress: Vec::new(),
            depth: 0,
        }
    }

    /// Forgets all that was worked out, as it must after any change to the assignment.
    pub fn restart_evaluation(&mut self, mode: Mode) {
        (self.mode, self.notes) = (mode, EvalFlags { indices: self.notes.indices, ..EvalFlags::default() });
        self.closed.clear();
        self.keyed.clear();
        self.draws.clear_cache();
    }

    pub fn is_precise(&self) -> bool {
        matches!(self.mode, Mode::Ball { .. }) && self.nesting == 0
    }

    #[inline(always)]
    pub fn spend_fuel(&mut self, steps: usize) -> EvalResult<()> {
        let is_plain = self.level <= 3 && !matches!(self.mode, Mode::Ball { .. });
        let steps = steps.min(u32::MAX as usize) as i64 * if is_plain { 1 } else { self.cost_of_step() };
        self.fuel = self.fuel.saturating_sub(steps);
        if self.fuel < 0 {
            return Err(EvalError::Budget);
        }
        budget::charge(cost::EVALUATION_STEP * steps as u64);
        Ok(())
    }

    #[cold]
    fn cost_of_step(&self) -> i64 {
        // Each further derivative in progress triples the work of a product.
        3_i64.pow(self.level.saturating_sub(3).min(12) as u32) * if self.is_precise() { PRECISE_COST } else { 1 }
    }

    pub fn record_branch(&mut self, taken: bool) {
        self.notes.branches = self.notes.branches.rotate_left(1).wrapping_add(0x9e37_79b9 << u32::from(taken));
    }

    pub fn record_read(&mut self, source: Term<'a>, arguments: &[Value], value: &Value) {
        if let Some(readings) = self.notes.readings.as_mut().filter(|readings| readings.len() < 400) {
            readings.push(Reading { source, arguments: arguments.into(), value: value.clone() });
        }
    }

    /// Runs `work` with one more bound variable.
    pub fn run_with_bound<T>(&mut self, value: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.push(value);
        let result = work(self);
        self.scope.pop();
        result
    }

    /// The body of a lambda at a value.
    pub fn evaluate_at(&mut self, lambda: Term<'a>, value: Value) -> EvalResult<Value> {
        self.run_with_bound(value, |this| {
            match (this.nesting > 0).then(|| this.evaluate_fast(lambda.body())).flatten() {
                Some(range) => Ok(Real::Rough(range).into()),
                None => this.value(lambda.body()),
            }
        })
    }

    pub fn evaluate_real(&mut self, term: Term<'a>) -> EvalResult<Real> {
        self.value(term)?.scalar()
    }

    pub fn evaluate_all(&mut self, terms: &[Term<'a>]) -> EvalResult<Values> {
        let mut values = Values::new();
        for &term in terms {
            values.push(self.value(term)?);
        }
        Ok(values)
    }

    pub fn evaluate_integer(&mut self, term: Term<'a>) -> EvalResult<i64> {
        let real = self.evaluate_real(term)?;
        let (range, nearest) = (real.range(), real.midpoint().round());
        match real.integer() {
            Some(n) => Ok(n),
            None if nearest.abs() >= 1e15 => Err(EvalError::Budget),
            None if !range.contains(nearest) => Err(EvalError::Unmet),
            None if range.width() > 1e-9 => Err(EvalError::Unsure),
            None => {
                self.notes.uncertainty = true;
                Ok(nearest as i64)
            }
        }
    }

    fn size(&mut self, term: Term<'a>) -> EvalResult<usize> {
        match self.evaluate_integer(term)? {
            ..1 => Err(EvalError::Unmet),
            n @ 1..=MAX_MATRIX_SIZE => Ok(n as usize),
            _ => Err(EvalError::Unsupported("a matrix with more than 40 rows or columns")),
        }
    }

    pub fn evaluate_dimensions(&mut self, shape: Shape<'a>) -> EvalResult<(usize, usize)> {
        let Shape::Matrix(rows, columns) = shape else { return Ok((1, 1)) };
        let (rows, columns) = (self.size(rows)?, self.size(columns)?);
        self.spend_fuel(rows * columns)?;
        Ok((rows, columns))
    }

    pub fn zero(&mut self, shape: Shape<'a>) -> EvalResult<Value> {
        let (rows, columns) = self.evaluate_dimensions(shape)?;
        Value::build(rows, columns, |_, _| Ok(Real::ZERO))
    }

    pub fn value(&mut self, term: Term<'a>) -> EvalResult<Value> {
        self.evaluate_operand(term)
    }

    /// [`Self::value`] for the hottest loops: most operands are leaves or known already, and take no call.
    #[inline(always)]
    fn evaluate_operand(&mut self, term: Term<'a>) -> EvalResult<Value> {
        self.spend_fuel(1)?;
        let op = term.op();
        if let Some(number) = term.number() {
            let real =
                if self.is_precise() { Real::from_exact(number.clone()) } else { Real::Rough(Interval::of(number)) };
            return Ok(real.into());
        }
        if op == Op::Bound {
            let value = self.scope.iter().rev().nth(term.index()).ok_or(EvalError::Unsupported("an open term"))?;
            return Ok(if self.is_precise() { value.map(Real::to_precise) } else { value.clone() });
        }
        let keep = term.loose_depth() == 0
            && !term.is_random()
            && (op >= Op::MatMul
                || op == Op::Symbol
                || self.keeps_all
                || !self.scope.is_empty()
                || self.draws.is_averaging());
        if keep && let Some(known) = self.closed.get(&term) {
            let blunts = self.nesting > 0 && matches!(self.mode, Mode::Ball { .. });
            return Ok(if blunts { known.map(Real::to_interval_only) } else { known.clone() });
        }
        self.work_out(term, keep)
    }

    #[inline(never)]
    fn work_out(&mut self, term: Term<'a>, keep: bool) -> EvalResult<Value> {
        let (reads, branches) = (self.draws.reads, self.notes.branches);
        let result = self.run_nested(|this| this.compute_operation(term));
        match &result {
            Ok(value) if keep && reads == self.draws.reads => {
                self.notes.branches = branches;
                self.closed.insert(term, value.clone());
            }
            Err(EvalError::Undefined) if self.notes.blame.is_none() => self.notes.blame = Some(term),
            Err(EvalError::Unsure) if self.nesting == 0 && self.notes.uncertain.is_none() => {
                self.notes.uncertain = Some(term)
            }
            _ => {}
        }
        result
    }

    #[inline]
    pub fn run_nested<T>(&mut self, work: impl FnOnce(&mut Self) -> EvalResult<T>) -> EvalResult<T> {
        if self.depth == MAX_DEPTH {
            return Err(EvalError::Circular);
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
