//! The context in which a link is checked.

use super::chain_step::ChainStep;
use crate::hir::{FormulaBlock, Marker};
use crate::infer::SectionTypes;
use crate::resolve::SymbolTable;
use crate::syntax::{Macros, Tree};
use typed_arena::Arena;

pub struct StepChecker<'c, 't> {
    pub text: &'c str,
    pub macros: &'c Macros,
    pub symbols: &'c SymbolTable<'t>,
    pub types: &'c SectionTypes<'t>,
    pub trees: &'t Arena<Tree>,
    pub block: &'t FormulaBlock,
    pub readings: bool,
}

impl<'t> StepChecker<'_, 't> {
    /// Whether the sentence of the formula, or its paragraph before it, has this `marker`.
    pub fn has_marker(&self, marker: Marker) -> bool {
        self.block.discourse.markers.union(self.block.discourse.paragraph).contains(marker)
    }

    pub fn is_first_row(&self, step: &ChainStep<'t>) -> bool {
        self.block.statements.first().is_some_and(|first| std::ptr::eq(first, step.statement))
    }
}
