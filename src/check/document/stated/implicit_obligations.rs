//! Steps that no relation sign marks, such as an objective that is said to be equivalent to the one before.

use crate::check::decide::{Decision, decide};
use crate::check::document::checker::DocumentChecker;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::obligation::{Obligation, ObligationKind};
use crate::check::document::link::premise_selection::PremiseSelection;
use crate::check::document::link::term_queries::count_unmatched_symbols;
use crate::check::findings::StepResult;
use crate::check::isolation::isolate_step;
use crate::hir::{FormulaBlock, Marker, predicates};
use crate::syntax::{BigOperator, Bracket, Kind, Relation, Tree};
use crate::term::TermArena;

impl<'t> DocumentChecker<'t> {
    /// Checks what a display implies, once its steps from `first_step` on are recorded.
    pub fn check_implicit_obligations(&mut self, block: &'t FormulaBlock, first_step: usize) {
        let statements = &block.statements;
        if statements.iter().any(|statement| statement.tree.error().is_some()) {
            return;
        }
        let aim =
            block.discourse.aim.zip(statements.first()).and_then(|(big, first)| self.build_optimum(big, &first.tree));
        if let Some(((earlier, _), (current, variable))) = self.continuation.aim.zip(aim)
            && block.discourse.paragraph.contains(Marker::Same)
            && earlier.parts.first() == Some(variable)
        {
            let checker = self.get_step_checker(current);
            let obligation = checker.build_obligation(
                ObligationKind::Written,
                (earlier, Relation::Equal, current),
                PremiseSelection::Differing,
            );
            let result = isolate_step(|| checker.compare_optima(&obligation));
            self.replace_assumed(first_step, result.ok().flatten());
        }
        self.continuation.aim = aim;
        self.check_posterior(block, first_step);
        self.check_named_result(block, first_step);
    }

    /// The arg max or arg min of `J(w) = …`, and its variable.
    fn build_optimum(&self, big: BigOperator, statement: &'t Tree) -> Option<(&'t Tree, &'t Tree)> {
        let link = statement.links().next().filter(|link| link.relation == Relation::Equal)?;
        let &[variable] = &predicates::collect_arguments(link.left).0[..] else { return None };
        let span = link.right.span;
        let body = Tree::node(Kind::Group(Bracket::Round, Bracket::Round), span, vec![link.right.clone()]);
        let parts = vec![variable.clone(), Tree::leaf(Kind::Missing, span), body];
        let is_used = predicates::any(link.right, &|node| node == variable);
        is_used.then(|| (&*self.trees.alloc(Tree { kind: Kind::BigOperator(big), span, parts }), variable))
    }
}

impl<'t> StepChecker<'_, 't> {
    /// A weight that nothing defines may be rescaled without comment, so only a defined one can be wrong.
    fn compare_optima(&self, obligation: &Obligation<'t>) -> Option<StepResult> {
        TermArena::scope(|terms| {
            let checked = obligation.check_quickly(terms).ok()?;
            if checked.holds == Some(true) {
                return obligation.confirm_holding(terms, &checked.reading, self.readings).ok();
            }
            let is_weight = |name: &Tree| {
                let [before, current] =
                    [obligation.left, obligation.right].map(|side| predicates::any(side, &|node| node == name));
                current && !before
            };
            obligation.equations.iter().filter_map(|fact| fact.get_equation()).find(|(name, ..)| is_weight(name))?;
            self.find_unit_symbol(terms, obligation, "this has the same optimum as the objective before").or_else(
                || {
                    let decision @ Decision::Refuted(_) = decide(terms, &checked.reading.problem) else { return None };
                    let is_closed = count_unmatched_symbols(&checked.reading.problem) == 0;
                    let mut result = obligation.build_result(terms, decision, checked.reading, self.readings);
                    result.outcome.reason = "this does not have the same optimum as the objective before".into();
                    is_closed.then_some(result)
                },
            )
        })
    }
}
