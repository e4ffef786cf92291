//! Checks that need no derivation: a formula is well-formed, and agrees with the standard formula that the text names.

use crate::check::catalogue::{Comparison, Statement};
use crate::check::document::checker::DocumentChecker;
use crate::check::findings::RawStep;
use crate::check::isolation::isolate_step;
use crate::check::outcome::{Outcome, Verdict};
use crate::check::well_formedness::{self, Context};
use crate::hir::{FormulaBlock, Marker, Role, predicates};
use crate::syntax::{Kind, Relation, Tree, queries};
use std::collections::BTreeSet;

impl<'t> DocumentChecker<'t> {
    /// Runs once the steps of `block`, from `first_step` on, are recorded.
    pub fn check_stated_formulas(&mut self, block: &'t FormulaBlock, first_step: usize) {
        if block.is_silenced || block.discourse.markers.contains(Marker::Denial) {
            return;
        }
        for statement in block.statements.iter().filter(|statement| statement.role != Role::Quotation) {
            let tree = statement.tree.unqualified();
            if tree.links().any(|link| link.relation.is_connective()) {
                continue;
            }
            let context = Context {
                statement,
                blocks: self.blocks,
                position: self.position,
                symbols: &self.symbols,
                text: &self.document.text,
            };
            let defect = isolate_step(|| well_formedness::find_defect(&context)).ok().flatten();
            if let Some(outcome) = defect {
                let error = outcome.error.clone().unwrap_or_default();
                let side = tree.links().map(|link| link.right).find(|side| side.span.end >= error.end);
                self.report_side(side.unwrap_or(tree), outcome, first_step);
            } else if !matches!(statement.role, Role::Condition | Role::Instance) {
                self.compare_with_catalogue(tree, first_step);
            }
        }
    }

    fn compare_with_catalogue(&mut self, tree: &'t Tree, first_step: usize) {
        let block = self.get_block();
        let head = tree.links().next().map(|link| link.left).filter(|head| !head.is_missing());
        let left = head.filter(|head| predicates::is_name(head)).map_or(0..0, |head| head.span.range());
        let entries = self.mentions.find_entries(left, &block.range, &block.heading);
        let mut statements = Vec::new();
        if tree.kind != Kind::Chain && block.is_display {
            statements.push(Statement { left: None, relation: Relation::Equal, right: tree });
        }
        // The head is the left side of each link up to the first inequality.
        let mut subject = head;
        for link in tree.links() {
            let is_equation = matches!(
                link.relation,
                Relation::Equal | Relation::Defined | Relation::Assigned | Relation::Approximate
            );
            let left = subject.or(Some(link.left).filter(|left| link.relation.is_order() && !left.is_missing()));
            // A long formula is recognised without its left side.
            if is_equation && left.is_some_and(|left| left.error().is_some()) {
                statements.push(Statement { left: None, relation: link.relation, right: link.right });
            } else if (is_equation || link.relation.is_order()) && left.is_some() {
                statements.push(Statement { left, relation: link.relation, right: link.right });
            }
            subject = subject.filter(|_| is_equation && link.relation != Relation::Approximate);
        }
        for statement in statements.into_iter().filter(|_| !entries.is_empty()) {
            let step = self.find_step(statement.right, first_step).map(|index| &self.findings.steps[index].outcome);
            if step.is_some_and(|outcome| !matches!(outcome.verdict, Verdict::Assumed | Verdict::Unknown)) {
                continue;
            }
            let mut nearby_letters = BTreeSet::new();
            for neighbour in well_formedness::iter_neighbours(self.blocks, self.position) {
                neighbour.walk(&mut |node| {
                    let is_outside = node.span.to(statement.right.span) != statement.right.span;
                    nearby_letters.extend(node.name().filter(|_| is_outside).map(queries::plain_letter));
                });
            }
            let is_used_nearby = |letter: &str| nearby_letters.contains(letter);
            let (text, macros) = (&self.document.text, self.document.get_macros_at(tree.span.start));
            let comparison = Comparison { statement, entries: &entries, text, macros, is_used_nearby: &is_used_nearby };
            // A match says nothing of the link from the side before.
            let is_first_link = tree.links().next().is_some_and(|link| std::ptr::eq(link.right, statement.right));
            let compare = || isolate_step(|| comparison.compare()).ok().flatten();
            let outcome = self.cache.map_or_else(compare, |cache| {
                let sides = [statement.left.unwrap_or(statement.right), statement.right];
                let names: Vec<_> =
                    entries.iter().map(|&(entry, proximity)| (std::ptr::from_ref(entry), proximity)).collect();
                let sources = sides.map(|side| text.get(side.span.range()));
                cache.compare_cached(
                    sides,
                    (statement.relation, statement.left.is_some(), sources, names, &nearby_letters),
                    compare,
                )
            });
            if let Some(outcome) = outcome
                && (is_first_link && !block.discourse.paragraph.contains(Marker::Scale)
                    || outcome.verdict != Verdict::Tested)
            {
                self.report_side(statement.right, outcome, first_step);
            }
        }
    }

    fn find_step(&self, side: &Tree, first_step: usize) -> Option<usize> {
        (first_step..self.findings.steps.len()).find(|&index| self.findings.steps[index].range == side.span.range())
    }

    /// Gives `outcome` to the step that leads to `side`, or to a new step. An error there already explains the formula.
    fn report_side(&mut self, side: &Tree, mut outcome: Outcome, first_step: usize) {
        let is_refuted = |step: &RawStep| step.outcome.verdict == Verdict::Refuted;
        if self.findings.steps[first_step..]
            .iter()
            .any(|step| is_refuted(step) && step.left <= side.span.start && step.range.end >= side.span.start)
        {
            return;
        }
        let get_text = |range: std::ops::Range<usize>| {
            self.document.text.get(range).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        match self.find_step(side, first_step) {
            Some(index) => {
                let step = &mut self.findings.steps[index];
                if !step.outcome.is_wrong() || outcome.verdict == Verdict::Refuted {
                    outcome.reading = step.outcome.reading.take();
                    step.outcome = outcome;
                }
            }
            None if outcome.verdict != Verdict::Tested => {
                let (claim, heading) = (get_text(side.span.range()), get_text(self.get_block().heading.clone()));
                let found = RawStep {
                    outcome,
                    claim,
                    heading,
                    uses: Vec::new(),
                    left: side.span.start,
                    range: side.span.range(),
                };
                let later =
                    self.findings.steps[first_step..].iter().position(|step| step.range.start > side.span.start);
                // The goals of a theorem refer to earlier steps by index.
                if later.is_none() {
                    self.findings.steps.push(found);
                }
            }
            None => {}
        }
    }
}
