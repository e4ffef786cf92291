//! One step, as the prover and the refuter both see it.

use super::Term;

/// A closed proposition that may be taken as true.
#[derive(Clone, Copy, Debug)]
pub struct Fact<'a> {
    pub proposition: Term<'a>,
    /// Which given it comes from, or `None` for a convention, such as that a size is a positive integer.
    pub source: Option<usize>,
    /// It follows from the other facts (the mean of a named distribution), so a search need not check it.
    pub implied: bool,
}

/// A claim is true if it holds wherever the facts hold and it is defined, and such a point exists.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub facts: Vec<Fact<'a>>,
    pub claim: Term<'a>,
}
