//! Numbers that know their own error, and the vectors and matrices made of them.

mod ball;
mod functions;
mod interval;
mod real;
mod special;
#[cfg(test)]
mod tests;
mod value;

pub use ball::simplest_fraction;
pub use interval::Interval;
pub use real::Real;
pub use value::Value;

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvalError {
    /// Certainly outside the domain of an operation.
    Undefined,
    /// Rounding, overflow or slow convergence hides the answer.
    Unsure,
    /// The facts leave a symbol no value at this point.
    Unmet,
    /// A symbol's value is needed to work out that same value.
    Circular,
    /// A random variable has no value yet. The nearest mean catches this and gives it each in turn.
    Undrawn,
    Budget,
    Unsupported(&'static str),
}

pub type EvalResult<T> = Result<T, EvalError>;
