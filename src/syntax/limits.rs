//! How large a formula may be. Each limit is far above real use, and `docs/notation.md` states it.

/// The bytes of one formula.
pub(super) const LENGTH: usize = 200_000;
/// Brackets, scripts and operators inside one another.
pub(super) const NESTING: usize = 64;
/// Macros inside one another.
pub(super) const MACRO_DEPTH: usize = 64;
/// The commands and characters that the macros of one formula may produce.
pub(super) const PIECES: usize = 100_000;
/// The digits of one number.
pub(super) const DIGITS: usize = 1_000;
/// The commands and characters that the rules of `commands.table` may scan or copy in one formula.
pub(super) const MAX_REWRITE_WORK: usize = 2_000_000;
/// The cells of one matrix, with the blank ones.
pub(super) const MAX_CELL_COUNT: usize = 100_000;
