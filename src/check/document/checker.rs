//! The state of the check of a document.

use super::chain::Chain;
use super::link::chain_step::ChainStep;
use super::link::checker::StepChecker;
use crate::check::catalogue::Mentions;
use crate::check::findings::{Findings, StepResult};
use crate::check::outcome::Verdict;
use crate::check::step_cache::StepCache;
use crate::document::Document;
use crate::hir::{FormulaBlock, Role, Statement};
use crate::infer::SectionTypes;
use crate::resolve::{Fact, Origin, SymbolTable};
use crate::syntax::{BigOperator, Link, Tree};
use typed_arena::Arena;

pub struct DocumentChecker<'t> {
    pub document: &'t Document,
    pub blocks: &'t [FormulaBlock],
    /// The trees that are built from the author's.
    pub trees: &'t Arena<Tree>,
    /// The index of the formula that is being checked.
    pub position: usize,
    pub symbols: SymbolTable<'t>,
    pub types: SectionTypes<'t>,
    pub findings: Findings,
    pub continuation: ContinuationState<'t>,
    /// The equations that the open theorem states.
    pub goals: Vec<Goal<'t>>,
    /// What each formula states, for the references to it.
    pub stated_facts: Vec<Vec<Fact<'t>>>,
    pub mentions: Mentions<'t>,
    pub cache: Option<&'t StepCache>,
    /// Whether to report how each step was read, and to write out its proof.
    pub readings: bool,
    /// Only the cache is filled, so checks that are not cached are left out.
    pub is_prefetching: bool,
    /// Another thread checks the current formula.
    pub is_skipping: bool,
}

/// What a formula may continue. A heading, a slide or a new example resets it.
#[derive(Default)]
pub struct ContinuationState<'t> {
    pub chain: Option<Chain<'t>>,
    /// The last displayed equation, and the role that it has.
    pub equation: Option<(&'t Tree, Role)>,
    pub objective: Option<&'t Tree>,
    /// The last display that defines a function, and its optimum if the text calls it the objective of MAP estimation.
    pub function: Option<(Link<'t>, Option<Option<BigOperator>>)>,
    /// The optimum that the last display was said to seek, and its variable.
    pub aim: Option<(&'t Tree, &'t Tree)>,
}

/// An equation that a theorem states.
#[derive(Clone, Copy)]
pub struct Goal<'t> {
    pub step: ChainStep<'t>,
    /// Its index among the document's steps.
    pub step_index: usize,
    pub sentence: usize,
}

impl<'t> DocumentChecker<'t> {
    pub fn new(
        document: &'t Document,
        blocks: &'t [FormulaBlock],
        trees: &'t Arena<Tree>,
        givens: &'t [Tree],
        readings: bool,
        cache: Option<&'t StepCache>,
    ) -> Self {
        let mut symbols = SymbolTable::default();
        givens.iter().for_each(|tree| symbols.add_fact(Fact::new_implicit(tree, Origin::Directive, usize::MAX)));
        DocumentChecker {
            document,
            blocks,
            trees,
            position: 0,
            symbols,
            types: SectionTypes::default(),
            findings: Findings::default(),
            continuation: ContinuationState::default(),
            goals: Vec::new(),
            stated_facts: vec![Vec::new(); blocks.len()],
            mentions: Mentions::find_in(&document.text),
            readings,
            cache,
            is_prefetching: false,
            is_skipping: false,
        }
    }

    pub fn get_block(&self) -> &'t FormulaBlock {
        &self.blocks[self.position]
    }

    pub fn get_step_checker(&self, side: &Tree) -> StepChecker<'_, 't> {
        StepChecker {
            text: &self.document.text,
            macros: self.document.get_macros_at(side.span.start),
            symbols: &self.symbols,
            types: &self.types,
            trees: self.trees,
            block: &self.blocks[self.position.min(self.blocks.len() - 1)],
            readings: self.readings,
        }
    }

    /// A fact that `statement` of the current formula states.
    pub fn build_fact(&self, tree: &'t Tree, statement: &Statement, origin: Origin) -> Fact<'t> {
        Fact {
            tree,
            origin,
            offset: Some(self.get_block().range.start),
            formula: self.position,
            scope_end: statement.scope_end,
            is_conditional: statement.is_conditional,
        }
    }

    /// Replaces the result of a step that was only assumed.
    pub fn replace_assumed(&mut self, step_index: usize, result: Option<StepResult>) {
        let step = self.findings.steps.get_mut(step_index).filter(|step| step.outcome.verdict == Verdict::Assumed);
        if let (Some(StepResult { outcome, uses }), Some(step)) = (result, step) {
            (step.outcome, step.uses) = (outcome, uses);
        }
    }
}
