//! A proof as a few lines of textbook size. It is worked out afresh, only when someone asks to see it.

mod reasons;
mod sides;
mod simplify_display;
mod subgoal;

pub use reasons::describe_reason;
pub use simplify_display::{negate_term, simplify_display};

use crate::print::{self, Style};
use crate::rewrite::{Proof, Stepper};
use crate::term::budget::run_phase;
use crate::term::{Fact, Op, Problem, Term, TermArena};
use sides::Sides;
use subgoal::Subgoal;

/// Past this many steps, or this many nodes in the claim, what is left is one step.
const MAX_STEPS: usize = 7;
const MAX_SIZE: usize = 600;

/// One line of a proof.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Line {
    /// How it stands to the line before, in Unicode. Empty on the first line.
    pub relation: &'static str,
    #[serde(skip)]
    pub latex_relation: &'static str,
    pub latex: String,
    pub unicode: String,
    /// In words. The first line has none, unless it is the only one.
    pub reason: String,
}

impl Line {
    /// `relation` is `None` on the first line, whose term is `first`.
    pub fn new(relation: Option<Op>, term: Term<'_>, first: Term<'_>, reason: impl Into<String>) -> Self {
        let [relation, latex_relation] = relation.and_then(sides::spell_relation).unwrap_or(["", ""]);
        let [latex, unicode] = [Style::Latex, Style::Unicode].map(|style| print::render_like(term, first, style));
        Line { relation, latex_relation, latex, unicode, reason: reason.into() }
    }
}

/// The lines from the left side of a proved claim to its right side. The kernel has accepted each step.
/// There are none if the proof is too large to print.
pub fn explain<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, proof: &Proof<'a>) -> Vec<Line> {
    run_phase(|| build_lines(terms, problem, proof)).unwrap_or_default()
}

fn build_lines<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, proof: &Proof<'a>) -> Vec<Line> {
    let claim = problem.claim;
    let Some(sides) = Sides::of(terms, claim) else {
        return vec![Line::new(
            None,
            claim,
            claim,
            reasons::describe_reason(&proof.rules, &[claim], !proof.facts.is_empty()),
        )];
    };
    let (first, equality) = (sides.ends[0], sides.get_equivalence());
    let mut problem = problem.clone();
    let conditions = proof.conditions.iter().map(|&proposition| Fact { proposition, source: None, implied: false });
    problem.facts.extend(conditions);
    let mut gap = Subgoal::new(terms, &problem.facts, sides, proof);
    if claim.size() <= MAX_SIZE {
        Stepper::run(terms, &problem, |stepper| (0..MAX_STEPS).try_for_each(|_| gap.narrow_subgoal(stepper)));
    }
    let mut steps = gap.list_steps();
    // Two steps for one reason are one step.
    steps.dedup_by(|later, earlier| {
        let is_same = (later.0, &later.2) == (equality, &earlier.2);
        earlier.1 = if is_same { later.1 } else { earlier.1 };
        is_same
    });
    let lines = steps.into_iter().map(|(relation, term, reason)| Line::new(Some(relation), term, first, reason));
    [Line::new(None, first, first, "")].into_iter().chain(lines).collect()
}
