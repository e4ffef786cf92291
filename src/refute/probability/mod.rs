//! Probabilities and means, in a Bayesian network that honours the given distributions and independences.
//!
//! A variable with a given density depends on that density's conditions. All others depend on one hidden class,
//! so that they are related in no special way. A query sums over just the variables that it turns out to need.

mod conditional_distribution;
mod dependence;
mod joint_normal;
mod network;
mod query;
mod random_symbols;

pub use network::Network;
pub use random_symbols::prepare_draws;

use super::eval::{Region, Values};
use super::number::Value;
use crate::term::Term;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// One random variable: a member of a node of the network, or a hidden class.
#[derive(Debug)]
pub struct Variable {
    /// `None` for a class.
    node: Option<usize>,
    indices: Values,
    key: u64,
}

struct SampledValue {
    variable: Rc<Variable>,
    value: Value,
    is_read: bool,
}

/// The joint distribution that a query is about, and where its variables start among those drawn.
struct Query<'a> {
    measure: Option<Term<'a>>,
    arguments: Values,
    key: u64,
    start: usize,
}

#[derive(Default)]
pub struct SampledValues<'a> {
    queries: Vec<Query<'a>>,
    drawn: Vec<SampledValue>,
    /// The variable that the last `EvalError::Undrawn` asks for.
    expected: Option<Rc<Variable>>,
    /// Counts the reads of drawn values, so that what depends on one is not remembered.
    pub reads: usize,
    /// The random symbols read within a mean, if readings are being noted.
    summed: Vec<Rc<Variable>>,
    supports: FxHashMap<u64, Rc<Region<'a>>>,
    /// For each `Density` term, the formula and the conditions for it, over its parameters and point.
    formulas: FxHashMap<Term<'a>, Option<Rc<conditional_distribution::Formula<'a>>>>,
}

impl SampledValues<'_> {
    pub fn is_averaging(&self) -> bool {
        !self.queries.is_empty()
    }

    pub fn clear_cache(&mut self) {
        self.supports.clear();
        self.summed.clear();
    }
}
