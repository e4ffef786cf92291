//! Checks the formulas of a document in order, and adds what each one states to the symbol table.

use super::checker::{ContinuationState, DocumentChecker};
use super::chunks::Chunks;
use crate::check::outcome::Severity;
use crate::check::step_cache::StepCache;
use crate::hir::{self, FormulaBlock, predicates};
use crate::infer::{self, SectionTypes};
use crate::resolve::{Fact, Origin};
use crate::syntax::{Relation, Tree};

impl<'t> DocumentChecker<'t> {
    /// Checks all formulas, or those of the `chunks` that it can claim.
    pub fn check_blocks(&mut self, chunks: Option<&Chunks>) {
        self.is_prefetching = chunks.is_some();
        for section in self.blocks.chunk_by(|a, b| a.section_start == b.section_start) {
            self.types = SectionTypes::infer(section);
            for block in section {
                if let Some(is_claimed) = chunks.and_then(|chunks| chunks.claim_chunk(self.position)) {
                    self.is_skipping = !is_claimed;
                }
                let is_finished = self.is_skipping && chunks.is_some_and(Chunks::are_all_claimed);
                if is_finished || self.cache.is_some_and(StepCache::is_cancelled) {
                    return;
                }
                self.check_block(block);
                self.position += 1;
            }
        }
        self.close_goals();
    }

    fn check_block(&mut self, block: &'t FormulaBlock) {
        let previous = self.position.checked_sub(1).map(|index| &self.blocks[index]);
        if block.passage_start == self.position {
            self.close_goals();
        }
        if block.passage_start == self.position
            || previous.is_some_and(|previous| {
                previous.enclosing_scope.is_some_and(|(kind, _)| kind == hir::ScopeKind::Theorem)
                    && previous.enclosing_scope != block.enclosing_scope
            })
        {
            self.continuation = ContinuationState::default();
        }
        self.symbols.set_position(self.position);
        self.findings
            .source_messages
            .extend(block.warnings.iter().map(|source_message| (Severity::Warning, source_message.clone())));
        for tree in &block.directives {
            match tree.error() {
                Some(source_message) => self.findings.source_messages.push((Severity::Warning, source_message.clone())),
                None => {
                    let directive = Fact::new_implicit(tree, Origin::Directive, usize::MAX);
                    self.symbols.add_fact(Fact { offset: Some(tree.span.start), ..directive });
                }
            }
        }
        if let Some(letter) = block.introduced.as_ref().and_then(Tree::name) {
            let is_same_sentence = |earlier: &&FormulaBlock| earlier.discourse.sentence == block.discourse.sentence;
            let earlier_count = self.blocks[..self.position]
                .iter()
                .rev()
                .take(hir::MAX_CLAUSE_LENGTH)
                .take_while(is_same_sentence)
                .count();
            self.symbols.forget_properties(letter, self.position - earlier_count);
        }
        block.caveats.iter().for_each(|caveat| self.symbols.add_caveat(caveat, block.section_end));
        for description in &block.descriptions {
            self.symbols.add_fact(self.build_fact(&description.tree, description, Origin::Hypothesis));
        }
        let (first_step, open_chain) = (self.findings.steps.len(), self.continuation.chain);
        for statement in &block.statements {
            self.add_inferred_facts(&statement.tree);
            self.check_statement(statement);
        }
        self.add_moments(block);
        // A clause such as "where $c = 2$" does not interrupt the chain that it qualifies.
        if !block.is_display && previous.is_some() && self.blocks[self.position - 1].clauses.contains(&self.position) {
            self.continuation.chain = open_chain.or(self.continuation.chain);
        }
        if block.is_display && !block.is_silenced && !self.is_prefetching {
            self.check_implicit_obligations(block, first_step);
        }
        if !self.is_skipping {
            self.check_stated_formulas(block, first_step);
        }
    }

    fn add_inferred_facts(&mut self, tree: &Tree) {
        let mut inferred = infer::infer_sample_means(tree);
        inferred.retain(|mean| {
            !self.symbols.has_equation_about(&mean.parts[0], None)
                && !self.symbols.is_redefined(predicates::get_stem(mean))
        });
        let has_shape = |symbol: &Tree| {
            let declarations = self.symbols.find_declarations(&[symbol]);
            declarations
                .iter()
                .any(|fact| fact.tree.links().any(|link| link.relation == Relation::In && link.left == symbol))
        };
        inferred.extend(infer::infer_covariance_shape(tree).filter(|shape| !has_shape(&shape.parts[0])));
        for tree in inferred {
            let fact = Fact::new_implicit(self.trees.alloc(tree), Origin::Inferred, self.get_block().section_end);
            self.symbols.add_fact(fact);
        }
    }

    /// A moment in words selects the parametrisation. A distribution that contradicts it is not the one in the table.
    fn add_moments(&mut self, block: &'t FormulaBlock) {
        let Some(statement) = block.statements.first().filter(|_| !block.moments.is_empty()) else { return };
        let contradicts = |moment: &'t Tree| moment.links().any(|link| self.get_step_checker(moment).is_false(link));
        if block.moments.iter().any(contradicts) {
            self.symbols.retract_facts(&statement.tree);
            block
                .moments
                .iter()
                .for_each(|tree| self.symbols.add_fact(self.build_fact(tree, statement, Origin::Hypothesis)));
        }
    }
}
