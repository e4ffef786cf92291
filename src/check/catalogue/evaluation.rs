//! Fingerprints: the value of an expression at a fixed point. Equivalent expressions have equal fingerprints.
//!
//! An operator that has no numeric value, such as `E` or `max`, is replaced by a smooth function with the same
//! symmetries. That recognises fewer equivalences, and adds none. Roots and logarithms are extended to negative
//! numbers.

use super::expression::{Expression, Function, Operation};
use crate::syntax::BigOperator;

/// The weights of the two terms of a sum. They are not 1, so that a sum is no multiple of its body.
const TERM_WEIGHTS: [f64; 2] = [0.831, 1.317];
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// A scalar, a vector of 2 entries or a 2 × 2 matrix. Unused entries are 0.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    shape: (usize, usize),
    entries: [[f64; 2]; 2],
}

impl From<f64> for Value {
    fn from(scalar: f64) -> Self {
        Value { shape: (1, 1), entries: [[scalar, 0.0], [0.0; 2]] }
    }
}

/// A reproducible number between 0.15 and 0.95, so that it is also a probability.
pub fn generate_sample(seed: usize) -> f64 {
    0.15 + 0.8 * (((seed + 1) as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0)
}

pub fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= RELATIVE_TOLERANCE * a.abs().min(b.abs())
}

impl Value {
    pub fn from_fn(shape: (usize, usize), get_entry: impl Fn(usize, usize) -> f64) -> Value {
        let get = |row, column| if row < shape.0 && column < shape.1 { get_entry(row, column) } else { 0.0 };
        Value { shape, entries: [[get(0, 0), get(0, 1)], [get(1, 0), get(1, 1)]] }
    }

    pub fn get_scalar(self) -> Option<f64> {
        (self.shape == (1, 1)).then_some(self.entries[0][0])
    }

    pub fn is_close(self, other: Value) -> bool {
        let mut pairs = self.entries.as_flattened().iter().zip(other.entries.as_flattened());
        self.shape == other.shape && pairs.all(|(&a, &b)| is_close(a, b))
    }

    pub fn transpose(self) -> Value {
        Value::from_fn((self.shape.1, self.shape.0), |row, column| self.entries[column][row])
    }

    fn map(self, function: impl Fn(f64) -> f64) -> Value {
        Value::from_fn(self.shape, |row, column| function(self.entries[row][column]))
    }

    /// A scalar beside a matrix is a multiple of the identity.
    fn add(self, other: Value) -> Option<Value> {
        let (large, small) = if self.shape < other.shape { (other, self) } else { (self, other) };
        let small = match (large.shape, small.get_scalar()) {
            ((2, 2), Some(scalar)) => Value { shape: (2, 2), entries: [[scalar, 0.0], [0.0, scalar]] },
            _ => small,
        };
        let get_entry = |row: usize, column: usize| large.entries[row][column] + small.entries[row][column];
        (large.shape == small.shape).then(|| Value::from_fn(large.shape, get_entry))
    }

    fn multiply(self, other: Value) -> Option<Value> {
        match (self.get_scalar(), other.get_scalar()) {
            (Some(scalar), _) => Some(other.map(|entry| scalar * entry)),
            (_, Some(scalar)) => Some(self.map(|entry| scalar * entry)),
            _ => (self.shape.1 == other.shape.0).then(|| {
                let get_entry =
                    |row: usize, column| (0..2).map(|k| self.entries[row][k] * other.entries[k][column]).sum();
                Value::from_fn((self.shape.0, other.shape.1), get_entry)
            }),
        }
    }

    fn raise_to_power(self, exponent: f64) -> Option<Value> {
        let [[a, b], [c, d]] = self.entries;
        match self.shape {
            (1, 1) if exponent.fract() == 0.0 => Some(a.powf(exponent).into()),
            (1, 1) => Some(a.abs().powf(exponent).copysign(a).into()),
            (2, 2) if exponent == -1.0 => {
                Some(Value { entries: [[d, -b], [-c, a]], ..self }.map(|entry| entry / (a * d - b * c)))
            }
            _ => None,
        }
    }
}

fn call_function(function: Function, arguments: &[Value]) -> Option<Value> {
    let gamma = libm::tgamma;
    let [[a, b], [c, d]] = arguments.first()?.entries;
    let scalar = match (function, arguments) {
        (Function::Abs, [matrix]) if matrix.shape == (2, 2) => (a * d - b * c).abs(),
        (Function::Abs | Function::Norm, [_]) => (a * a + b * b + c * c + d * d).sqrt(),
        (Function::OneNorm, [_]) => 1.37 * (a.abs() + b.abs() + c.abs() + d.abs()).powf(0.9),
        (Function::Trace, [_]) => 1.21 * (a + d),
        (Function::Expectation, [value]) => return Some(value.map(|x| 0.7 * x.asinh() + 0.2 * x)),
        (_, [value]) if value.shape == (1, 1) => match function {
            Function::Log => a.abs().ln() + if a < 0.0 { 0.37 } else { 0.0 },
            Function::Exp => a.exp(),
            Function::Sqrt => a.abs().sqrt().copysign(a),
            Function::Gamma => gamma(a),
            Function::Factorial => gamma(a + 1.0),
            Function::Tanh => a.tanh(),
            Function::Variance => (a * a).asinh(),
            // The probabilities of an inequality and of its reverse add up to 1.
            Function::Probability => 0.5 + a.atan() / 3.3,
            Function::Unspecified(order) => (a * 1.3 + f64::from(order) * 0.9).sin() + 1.7,
            _ => return None,
        },
        (_, [first, second]) => {
            let (x, y) = (first.get_scalar()?, second.get_scalar()?);
            match function {
                Function::Beta => gamma(x) * gamma(y) / gamma(x + y),
                Function::Binomial => gamma(x + 1.0) / (gamma(y + 1.0) * gamma(x - y + 1.0)),
                Function::Max => (x.exp() + y.exp()).ln() * 1.1,
                Function::Min => ((-x).exp() + (-y).exp()).ln() * -1.1,
                Function::Unspecified(_) => (x * 1.1 + y * y * 2.3).cos() + 1.4,
                Function::Covariance => (x * y).asinh(),
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(scalar.into())
}

/// A change to an expression that takes effect while it is evaluated.
#[derive(Clone, Copy)]
pub enum Override<'e> {
    None,
    /// The first node, by identity, is replaced by the second.
    Node(&'e Expression, &'e Expression),
    /// The function is applied to each value of this atom.
    Atom(usize, fn(f64) -> f64),
}

/// `values` has a value for each atom id. Bit `k` of `indices` selects a term of the `k`-th of `depth` enclosing folds.
#[derive(Clone, Copy)]
pub struct Point<'e> {
    values: &'e [Value],
    change: Override<'e>,
    indices: u8,
    depth: u8,
}

impl<'e> Point<'e> {
    pub fn new(values: &'e [Value], change: Override<'e>) -> Self {
        Point { values, change, indices: 0, depth: 0 }
    }

    /// The value is `None` if the shapes do not fit.
    pub fn evaluate(self, mut expression: &'e Expression) -> Option<Value> {
        if let Override::Node(node, replacement) = self.change
            && std::ptr::eq(node, expression)
        {
            expression = replacement;
        }
        let mut operands = expression.operands.iter().map(|operand| self.evaluate(operand));
        let mut next = || operands.next().flatten();
        Some(match expression.operation {
            Operation::Number(number) => number.into(),
            Operation::Count(index) => generate_sample(1000 + index).into(),
            Operation::Atom { id, binders } => {
                let own = (0..self.depth).filter(|depth| binders >> depth & 1 == 1);
                let code = own.fold(0.0, |code, depth| 3.0 * code + 1.0 + f64::from(self.indices >> depth & 1));
                let value = *self.values.get(id)?;
                let value = if code == 0.0 { value } else { value.map(|x| x * (0.8 + 0.2 * (37.0 * x * code).sin())) };
                match self.change {
                    Override::Atom(changed, function) if changed == id => value.map(function),
                    _ => value,
                }
            }
            Operation::Add => operands.reduce(|sum, term| sum?.add(term?))??,
            Operation::Multiply => operands.try_fold(Value::from(1.0), |product, factor| product.multiply(factor?))?,
            Operation::Negate => next()?.map(|entry| -entry),
            Operation::Divide => next()?.multiply(next()?.raise_to_power(-1.0)?)?,
            Operation::Power => next()?.raise_to_power(next()?.get_scalar()?)?,
            Operation::Transpose => next()?.transpose(),
            Operation::Call(function) => {
                call_function(function, &operands.collect::<Option<smallvec::SmallVec<_, 2>>>()?)?
            }
            // The sides have different weights, so that an identity has a fingerprint other than 0.
            Operation::Equal => next()?.map(|entry| 1.9 * entry).add(next()?)?,
            Operation::AtLeast => next()?.map(|entry| 1.7 * entry).add(next()?.map(|entry| -entry))?,
            Operation::AtMost => next()?.map(|entry| -entry).add(next()?.map(|entry| 1.7 * entry))?,
            Operation::Fold(big) => {
                let body = expression.operands.first()?;
                let evaluate_term =
                    |index| Point { indices: self.indices << 1 | index, depth: self.depth + 1, ..self }.evaluate(body);
                let terms = [evaluate_term(0)?, evaluate_term(1)?];
                match big {
                    BigOperator::Sum => {
                        terms[0].map(|x| x * TERM_WEIGHTS[0]).add(terms[1].map(|x| x * TERM_WEIGHTS[1]))?
                    }
                    BigOperator::Product => terms[0].multiply(terms[1])?,
                    BigOperator::Max => call_function(Function::Max, &terms)?,
                    BigOperator::Min => call_function(Function::Min, &terms)?,
                    BigOperator::ArgMax => call_function(Function::Max, &terms)?.map(f64::sin),
                    BigOperator::ArgMin => call_function(Function::Min, &terms)?.map(|x| -x.sin()),
                    _ => return None,
                }
            }
        })
    }
}
