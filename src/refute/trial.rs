//! What one point says about a claim.

use super::eval::{Eval, Mode, Truth};
use super::model::{EquationStrategy, FactStatus, Plan, SampleKind};
use super::number::{EvalError, EvalResult};
use super::solve::{Solution, Solver};
use crate::term::{Op, Shape, Term, TermArena};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    /// The facts hold and the claim does not, beyond doubt.
    Fails,
    /// The claim fails, but something keeps that from being certain.
    Suspect,
    /// Rounding hides the answer.
    TooClose,
    /// The point does not meet the facts.
    Outside,
    /// The facts hold, but the claim has no truth value.
    Faulty(EvalError),
}

/// A claim, and a point that can be moved about.
pub struct Trial<'a, 'p> {
    pub eval: Eval<'a, 'p>,
    pub claim: Term<'a>,
    /// The equations that are solved numerically.
    pub equations: Vec<Term<'a>>,
    pub at_random: bool,
    /// The steps that one point may take.
    pub quota: i64,
    pub solution: Solution,
    /// Why a fact was passed over at the last point.
    pub left_out: Option<&'static str>,
    /// Whether an equation was only seen to hold within rounding.
    pub is_approximate: bool,
    /// Whether the claim itself was decided with no allowance for rounding.
    pub is_certain: bool,
}

impl<'a, 'p> Trial<'a, 'p> {
    pub fn new(terms: &'a TermArena<'a>, plan: &'p Plan<'a>, claim: Term<'a>, quota: i64) -> Self {
        let solved = plan.checks.iter().filter(|check| check.standing == FactStatus::Solved);
        Trial {
            eval: Eval::new(terms, plan),
            claim,
            equations: solved.map(|check| check.proposition).collect(),
            at_random: false,
            quota,
            solution: Solution::default(),
            left_out: None,
            is_approximate: false,
            is_certain: false,
        }
    }

    pub fn has_sizes(&self) -> bool {
        self.eval.assignment.cells.iter().any(|cell| cell.allowed.is_size)
    }

    /// Whether there is a matrix that is no vector, and yet every size is 1.
    pub fn has_only_tiny_matrices(&self) -> bool {
        let (cells, is_matrix) = (&self.eval.assignment.cells, |shape: Shape| {
            shape != Shape::Scalar && !shape.is_column() && !shape.is_row()
        });
        let mut sizes = cells.iter().filter(|cell| cell.allowed.is_size).peekable();
        sizes.peek().is_some()
            && sizes.all(|cell| cell.value.high <= 1.0)
            && cells.iter().any(|cell| is_matrix(cell.owner.shape()))
    }

    pub fn reset_fuel(&mut self) {
        self.eval.fuel = self.quota;
    }

    /// The steps taken since [`Self::reset_fuel`].
    pub fn get_spent_fuel(&self) -> i64 {
        self.quota - self.eval.fuel.max(0)
    }

    /// Solves the equations, and then judges the point.
    pub fn solve_and_judge(&mut self, mode: Mode) -> Verdict {
        if !self.equations.is_empty() {
            if self.eval.notes.indices.is_none() && self.equations.iter().any(|equation| equation.op() == Op::ForAll) {
                // The members of families that the claim reads are those that an equation must hold for.
                self.eval.restart_evaluation(Mode::Rough);
                self.eval.evaluate_truth(self.claim).ok();
            }
            match (Solver { eval: &mut self.eval, equations: &self.equations, at_random: self.at_random })
                .solve_equations()
            {
                Ok(solution) => self.solution = solution,
                Err(_) => return Verdict::Outside,
            }
        }
        self.judge_point(mode)
    }

    pub fn judge_point(&mut self, mode: Mode) -> Verdict {
        let readings = self.eval.notes.readings.take().map(|_| Vec::new());
        self.eval.restart_evaluation(mode);
        self.eval.notes.readings = readings;
        (self.left_out, self.is_approximate) = (self.eval.plan.left_out, false);
        let mut uncertainty = false;
        if !self.facts_hold(false, &mut uncertainty) {
            return Verdict::Outside;
        }
        (self.eval.notes.blame, self.eval.notes.uncertain) = (None, None);
        let truth = self.eval.evaluate_truth(self.claim);
        // What the remaining checks read is of no interest to a reader of the counterexample.
        let notes = &mut self.eval.notes;
        let kept = (notes.sides.take(), notes.readings.take(), notes.blame, notes.uncertain);
        let inside = self.facts_hold(true, &mut uncertainty);
        let notes = &mut self.eval.notes;
        (notes.sides, notes.readings, notes.blame, notes.uncertain) = kept;
        self.is_certain = truth.is_ok_and(|truth| truth.certain);
        match truth {
            _ if !inside => Verdict::Outside,
            Err(EvalError::Unmet) => Verdict::Outside,
            Err(error) => Verdict::Faulty(error),
            Ok(Truth { holds: true, .. }) => Verdict::Holds,
            Ok(Truth::FALSE) if self.left_out.is_some() => Verdict::Suspect,
            Ok(Truth::FALSE) if !uncertainty && !notes.uncertainty => Verdict::Fails,
            Ok(Truth::FALSE) if !uncertainty || notes.numerical => Verdict::Suspect,
            Ok(_) => Verdict::TooClose,
        }
    }

    /// Checks the universal facts, or else the others.
    fn facts_hold(&mut self, universal: bool, uncertainty: &mut bool) -> bool {
        let plan = self.eval.plan;
        for check in plan.checks.iter().filter(|check| (check.proposition.op() == Op::ForAll) == universal) {
            if universal && check.standing == FactStatus::Solved && plan.approach == EquationStrategy::Pretend {
                continue;
            }
            let is_equation = matches!(check.clause.atom.op(), Op::Eq | Op::In);
            let fuel = self.eval.fuel;
            match (self.evaluate_fact(check.proposition, check.standing), check.standing) {
                (Ok(Truth { holds: false, .. }) | Err(EvalError::Unmet | EvalError::Circular), _) => return false,
                (Ok(Truth::TRUE), _) | (_, FactStatus::Built) => {}
                (Ok(_), FactStatus::Defined) => {}
                (Ok(_), FactStatus::Solved) if self.solution.is_certain && !universal => {}
                (Ok(_), _) if is_equation => self.is_approximate = true,
                (Ok(_), _) if universal => {
                    self.left_out = Some("a fact about all values, which was only tried at some")
                }
                (Ok(_), _) => *uncertainty = true,
                (Err(EvalError::Unsupported(reason)), _) => self.left_out = Some(reason),
                (Err(EvalError::Budget), _) => {
                    self.left_out = Some("a fact that takes too many steps to check");
                    self.eval.fuel = fuel / 2;
                }
                (Err(EvalError::Unsure), _) if self.eval.notes.numerical => {
                    self.left_out = Some("a fact whose value could not be computed")
                }
                (Err(_), _) => return false,
            }
        }
        true
    }

    fn evaluate_fact(&mut self, proposition: Term<'a>, standing: FactStatus) -> EvalResult<Truth> {
        let eval = &mut self.eval;
        if standing == FactStatus::Built && proposition.op() == Op::ForAll {
            // The claim's own reading of the symbols notices a contradiction at the other instances.
            let notes = std::mem::take(&mut eval.notes);
            let truth = eval.first_instance(proposition);
            eval.notes = notes;
            return truth;
        }
        if standing == FactStatus::Solved
            && proposition.op() == Op::ForAll
            && eval.assignment.style.draw == SampleKind::Round
        {
            // Round instances are so few that the solver may have met them all.
            eval.assignment.style.draw = SampleKind::Mixed;
            let truth = eval.evaluate_truth(proposition);
            eval.assignment.style.draw = SampleKind::Round;
            return truth;
        }
        if !proposition.is_random() {
            return eval.evaluate_truth(proposition);
        }
        if !eval.plan.depends_on(proposition, &|leaf| leaf.is_random() && eval.plan.network.has_distribution(leaf)) {
            return eval.almost_surely(proposition);
        }
        if self.claim.has(Op::Expect) && eval.cuts_support(proposition)? {
            return Ok(Truth::FALSE);
        }
        let is_bound = proposition.args().iter().filter(|side| side.is_random()).map(|side| side.op()).eq([Op::Symbol]);
        let truth = eval.evaluate_truth(proposition)?;
        if is_bound || !truth.holds {
            Ok(truth)
        } else {
            Err(EvalError::Unsupported("a fact about variables that follow named distributions"))
        }
    }

    /// Looks again, more closely, at a point that is in doubt. On success the evaluator stays in the mode that decided.
    pub fn look_closer(&mut self) -> Verdict {
        let is_solved = self.eval.assignment.cells.iter().any(|cell| !cell.value.is_point());
        match self.judge_point(Mode::Ball { snap: is_solved }) {
            Verdict::Outside if is_solved => self.judge_point(Mode::Ball { snap: false }),
            verdict => verdict,
        }
    }
}
