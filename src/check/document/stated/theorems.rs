//! Errors in the statement of a theorem, which follows from nothing before it.

use crate::check::document::checker::{DocumentChecker, Goal};
use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::failure::FailedObligation;
use crate::check::findings::StepResult;
use crate::check::isolation::isolate_step;
use crate::check::outcome::Verdict;
use crate::hir::{Role, ScopeKind, predicates};
use crate::syntax::{Kind, Relation, Tree};
use crate::term::TermArena;

/// How many earlier equations of one sentence a goal is compared with.
const MAX_COMPARED_GOALS: usize = 8;

impl<'t> DocumentChecker<'t> {
    /// Records `step`, which was just checked, if a theorem states it.
    pub fn record_goal(&mut self, step: &ChainStep<'t>) {
        let block = self.get_block();
        let is_goal = step.role == Role::Goal
            && matches!(block.enclosing_scope, Some((ScopeKind::Theorem, _)))
            && step.opens_chain()
            && step.relation == Relation::Equal
            && !step.statement.is_conditional
            && !block.is_silenced
            && !self.is_prefetching;
        if !is_goal {
            return;
        }
        let goal = Goal { step: *step, step_index: self.findings.steps.len() - 1, sentence: block.discourse.sentence };
        let checker = self.get_step_checker(step.right);
        let mut earlier =
            self.goals.iter().rev().take(MAX_COMPARED_GOALS).take_while(|earlier| earlier.sentence == goal.sentence);
        let conflict = isolate_step(|| earlier.find_map(|earlier| checker.compare_goals(&earlier.step, step)));
        self.replace_assumed(goal.step_index, conflict.ok().flatten());
        self.goals.push(goal);
    }

    /// Compares each goal with the end of its proof. The symbol table is still at the proof's last formula.
    pub fn close_goals(&mut self) {
        for goal in std::mem::take(&mut self.goals) {
            let checker =
                StepChecker { block: &self.blocks[self.position - 1], ..self.get_step_checker(goal.step.right) };
            let result = isolate_step(|| checker.compare_with_proof(&goal.step));
            self.replace_assumed(goal.step_index, result.ok().flatten());
        }
    }
}

impl<'t> StepChecker<'_, 't> {
    /// A refutation, if the proof ends at a value that is one small edit from the one that the theorem states.
    fn compare_with_proof(&self, goal: &ChainStep<'t>) -> Option<StepResult> {
        let values = self.symbols.find_values(goal.left);
        let later = values.iter().filter(|fact| fact.offset > Some(goal.right.span.end) && !fact.is_conditional);
        let mut reached = later.filter_map(|fact| fact.get_equation());
        let (_, relation, value) = reached.clone().next()?;
        if relation != Relation::Equal
            || reached.any(|(.., value)| value == goal.right)
            || predicates::is_name(goal.right)
            || predicates::is_literal(goal.right)
        {
            return None;
        }
        let mut result = self.check_step(&build_link(goal, value));
        result.outcome.notes.push("the proof arrives at another result".into());
        // The proof may rest on the statement, so the statement is not said to rest on the proof.
        result.uses.clear();
        (result.outcome.verdict == Verdict::Refuted && result.outcome.fix.is_some()).then_some(result)
    }

    /// A refutation, if one sentence gives a symbol two values that differ in one letter.
    fn compare_goals(&self, earlier: &ChainStep<'t>, goal: &ChainStep<'t>) -> Option<StepResult> {
        let is_same_name =
            earlier.left == goal.left && predicates::is_symbol(goal.left) && !predicates::is_symbol(goal.right);
        if !is_same_name || count_differing_letters(earlier.right, goal.right) != Some(1) {
            return None;
        }
        let reason = format!("`{}` was given another value just before", self.text.get(goal.left.span.range())?);
        let obligation = self.build_written(&build_link(goal, earlier.right));
        let mut result = TermArena::scope(|terms| {
            self.report_refuted(
                terms,
                &FailedObligation { reading: obligation.elaborate_obligation(terms).ok()?, obligation },
                &reason,
            )
        })?;
        result.uses.push(earlier.right.span.start);
        Some(result)
    }
}

/// The link from another `value` of the goal's left side to its right side.
fn build_link<'t>(goal: &ChainStep<'t>, value: &'t Tree) -> ChainStep<'t> {
    ChainStep { left: value, role: Role::Derived, left_holds: true, next: None, implication: None, ..*goal }
}

/// In how many letters two trees differ, if in nothing else.
fn count_differing_letters(a: &Tree, b: &Tree) -> Option<usize> {
    match (&a.kind, &b.kind) {
        (Kind::Letter(a), Kind::Letter(b)) => Some(usize::from(a != b)),
        _ if a.kind != b.kind || a.parts.len() != b.parts.len() => None,
        _ => a.parts.iter().zip(&b.parts).map(|(a, b)| count_differing_letters(a, b)).sum(),
    }
}
