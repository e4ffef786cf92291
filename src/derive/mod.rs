//! From a model to its derivation: the arg max of the posterior, rewritten as `loss + λ·penalty`.

mod chain;
mod error;
mod groups;
mod inference;
mod model;
mod parameters;
mod statement;
mod tactics;

pub use error::{DeriveError, ModelArgument, StatementError};
pub use inference::{derive_estimate, derive_posterior};

use crate::rewrite::Proof;
use crate::solve::Given;
use crate::term::{Op, Problem, Term, TermArena};

/// A model, in any spelling that the parser reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'r> {
    /// Such as `w_j ~ Laplace(0, b)` or `p(w_j) propto exp(-a |w_j|)`, one for each parameter.
    pub priors: &'r [&'r str],
    /// Such as `y_i ~ Normal(w^T x_i, s^2)`. Without one, the loss is `-log p(D | w)`.
    pub likelihood: Option<&'r str>,
    /// A positive multiple of the negative log-likelihood, up to a constant.
    pub loss: Option<&'r str>,
    /// More facts, such as `w in R^p`.
    pub givens: &'r [&'r str],
}

/// A chain of equal arg max and arg min terms.
pub struct Derivation<'a> {
    /// All that the steps rest on. `Fact::source` counts in this list.
    pub givens: Vec<Given>,
    /// Those of the givens that confine the parameters.
    pub support: Vec<Term<'a>>,
    pub start: Term<'a>,
    pub steps: Vec<Step<'a>>,
    /// The last line is the arg min of the loss plus each `lambda` times its `term`.
    pub loss: Term<'a>,
    pub penalties: Vec<Penalty<'a>>,
}

pub struct Step<'a> {
    pub line: Term<'a>,
    /// The rule in words.
    pub reason: String,
    /// Its claim is that the line before equals this one, as read back from their printed forms.
    pub problem: Problem<'a>,
    pub proof: Proof<'a>,
}

pub struct Penalty<'a> {
    /// `λ`, or another letter if the model uses that one.
    pub name: Term<'a>,
    pub lambda: Term<'a>,
    pub term: Term<'a>,
}

/// The derivation, or what is wrong with the model.
pub fn derive<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Result<Derivation<'a>, DeriveError> {
    chain::build_derivation(terms, model::Model::new(terms, request)?)
}

impl<'a> Derivation<'a> {
    /// The loss plus each penalty, with letters for their weights.
    pub fn build_objective(&self, terms: &TermArena<'a>) -> Term<'a> {
        let weighted = self.penalties.iter().map(|penalty| match penalty.term.parts(Op::Mul) {
            [sign, rest @ ..] if sign.integer() == Some(-1) => terms.neg(terms.mul(&[penalty.name, terms.mul(rest)])),
            _ => terms.mul(&[penalty.name, penalty.term]),
        });
        terms.add(&[self.loss].into_iter().chain(weighted).collect::<Vec<_>>())
    }
}
