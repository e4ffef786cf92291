//! The statement that is examined, and the formulas around it.

use crate::hir::{FormulaBlock, Statement};
use crate::resolve::SymbolTable;
use crate::syntax::Tree;

/// How many formulas on each side are searched for other uses of a letter.
const MAX_NEIGHBOUR_DISTANCE: usize = 12;

/// A statement, and the document around it.
pub struct Context<'c, 't> {
    pub statement: &'t Statement,
    pub blocks: &'t [FormulaBlock],
    /// The index of the statement's formula.
    pub position: usize,
    pub symbols: &'c SymbolTable<'t>,
    pub text: &'c str,
}

/// The statements of the formulas around the one at `position`, and what the prose says of their symbols.
pub fn iter_neighbours(blocks: &[FormulaBlock], position: usize) -> impl Iterator<Item = &Tree> {
    let start = position.saturating_sub(MAX_NEIGHBOUR_DISTANCE);
    let nearby = blocks.iter().skip(start).take(position - start + 1 + MAX_NEIGHBOUR_DISTANCE);
    nearby.flat_map(|block| block.statements.iter().chain(&block.descriptions)).map(|statement| &statement.tree)
}
