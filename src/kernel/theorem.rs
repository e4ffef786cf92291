//! What the kernel has proved, and how.

use super::axioms::Rule;
use crate::term::{Op, Term};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Wherever the givens and `hypotheses` hold and `from` is defined, `to` is defined and equal to it.
///
/// Unlike "equal where both are defined", this is transitive. A proposition is proved by taking it to `True`.
#[derive(Clone, Copy)]
pub struct Theorem<'a>(pub(super) &'a Inference<'a>);

#[derive(Clone, Copy)]
pub(super) struct Inference<'a> {
    pub from: Term<'a>,
    pub to: Term<'a>,
    pub reason: InferenceRule<'a>,
    pub premises: &'a [Theorem<'a>],
    /// Assumptions that are still to be discharged.
    pub hypotheses: &'a [Term<'a>],
    /// The converse holds too: wherever `to` is defined, so is `from`.
    pub exact: bool,
}

/// The last inference of a proof.
#[derive(Clone, Copy)]
pub enum InferenceRule<'a> {
    Reflexivity,
    Transitivity,
    /// One premise for each argument.
    Congruence,
    /// The premise rewrites some terms of a sum, or some factors of a product.
    Within,
    /// The premise rewrites the body of a lambda at this local.
    Under(Term<'a>),
    /// The fact at this position.
    Given(usize),
    /// A condition for the claim or a given to be defined.
    Defined,
    Assumed,
    /// A step of logic, by name.
    Logic(&'static str),
    /// A rule with the values of its variables, and a premise for each condition.
    Rule(&'static Rule, &'a [Option<Term<'a>>]),
    /// One of the kernel's own procedures, by its name in the rule set.
    BuiltIn(&'static str),
}

impl<'a> Theorem<'a> {
    pub fn from(self) -> Term<'a> {
        self.0.from
    }

    pub fn to(self) -> Term<'a> {
        self.0.to
    }

    pub fn reason(self) -> InferenceRule<'a> {
        self.0.reason
    }

    pub fn premises(self) -> &'a [Theorem<'a>] {
        self.0.premises
    }

    pub fn hypotheses(self) -> &'a [Term<'a>] {
        self.0.hypotheses
    }

    pub fn is_change(self) -> bool {
        self.0.from != self.0.to
    }

    pub fn is_truth(self) -> bool {
        self.0.to.op() == Op::True
    }

    pub fn proves(self, proposition: Term<'a>) -> bool {
        self.0.from == proposition && self.is_truth()
    }

    /// Whether `from` is known to be defined, and true.
    pub fn is_certain(self) -> bool {
        self.is_truth() && self.0.exact
    }

    /// Visits each inference once, premises first.
    pub fn walk(self, visit: &mut impl FnMut(Theorem<'a>)) {
        let (mut seen, mut pending) = (FxHashSet::with_capacity_and_hasher(200, FxBuildHasher), vec![(self, false)]);
        while let Some((theorem, ready)) = pending.pop() {
            if ready {
                visit(theorem);
            } else if seen.insert(std::ptr::from_ref(theorem.0)) {
                pending.push((theorem, true));
                pending.extend(theorem.premises().iter().rev().map(|&premise| (premise, false)));
            }
        }
    }
}
