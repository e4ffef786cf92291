//! The hard limits on one step. Exceeding one unwinds to the nearest [`run_step`] or [`run_phase`], so that term
//! constructors and arithmetic stay infallible. The unwinding does not invoke the panic hook.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

/// Bounds every structural recursion over a term.
pub const MAX_TERM_DEPTH: u16 = 500;
/// The memory of one arena: its nodes, its numbers and its hash table.
const MAX_ARENA_BYTES: usize = 48 << 20;
/// The part of an arena that a phase may not use, so that the step can still be reported.
const RESERVED_ARENA_BYTES: usize = 8 << 20;
/// The stack of one step. The depth limits keep far below it; it catches a recursion that lacks one.
pub const MAX_STACK_BYTES: usize = 32 << 20;
/// The work of one step, in the units of [`cost`].
pub const MAX_STEP_WORK: u64 = 600_000_000;
/// A phase may use the remaining work divided by this, so that later phases and the report always have some.
const PHASE_DIVISOR: u64 = 3;

/// The work units of each kind of operation. A unit is about one multiplication of machine words.
pub mod cost {
    pub const NODE_VISIT: u64 = 8;
    pub const NODE_LOOKUP: u64 = 30;
    pub const EVALUATION_STEP: u64 = 40;
    pub const FRACTION_REDUCTION: u64 = 40;
    /// For each factor of a new monomial. It bounds the memory of polynomials, which lie outside the arena.
    pub const MONOMIAL_FACTOR: u64 = 60;
    /// The allocations of one operation on big integers, besides the product of its operands' word counts.
    pub const BIG_OPERATION: u64 = 100;
    pub const PROOF_STEP: u64 = 250;
    pub const PRINTED_NODE: u64 = 500;
}

/// The limit that was exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExceededLimit {
    TermDepth,
    ArenaMemory,
    Stack,
    Work,
}

impl ExceededLimit {
    #[cold]
    pub(super) fn unwind(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}

impl fmt::Display for ExceededLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ExceededLimit::TermDepth => write!(out, "a term exceeds the depth limit of {MAX_TERM_DEPTH}"),
            ExceededLimit::ArenaMemory => {
                write!(out, "its terms exceed the memory limit of {} MiB", MAX_ARENA_BYTES >> 20)
            }
            ExceededLimit::Stack => write!(out, "it exceeds the stack limit of {} MiB", MAX_STACK_BYTES >> 20),
            ExceededLimit::Work => write!(out, "the work budget for operations on terms and numbers was spent"),
        }
    }
}

#[derive(Clone, Copy)]
struct Meter {
    remaining_work: u64,
    /// The lowest stack address that may be used.
    stack_floor: usize,
    is_in_phase: bool,
}

const UNLIMITED: Meter = Meter { remaining_work: u64::MAX, stack_floor: 0, is_in_phase: false };

thread_local! {
    static METER: Cell<Meter> = const { Cell::new(UNLIMITED) };
}

#[inline(always)]
fn get_stack_address() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

/// Takes `work` from the current step's budget, and unwinds if the budget or the stack limit is exceeded.
#[inline]
pub fn charge(work: u64) {
    let Meter { remaining_work, stack_floor, .. } = METER.with(|meter| {
        let before = meter.get();
        meter.replace(Meter { remaining_work: before.remaining_work.saturating_sub(work), ..before })
    });
    if work > remaining_work {
        ExceededLimit::Work.unwind();
    }
    if get_stack_address() < stack_floor {
        ExceededLimit::Stack.unwind();
    }
}

/// Unwinds if an arena may not grow to `used_bytes`.
#[inline]
pub(super) fn check_arena_size(used_bytes: usize) {
    if used_bytes > MAX_ARENA_BYTES - RESERVED_ARENA_BYTES && (used_bytes > MAX_ARENA_BYTES || METER.get().is_in_phase)
    {
        ExceededLimit::ArenaMemory.unwind();
    }
}

/// Charges one pass over `item_count` terms or nodes.
#[inline]
pub fn charge_scan(item_count: usize) {
    charge(cost::NODE_VISIT * item_count as u64);
}

/// Runs `work` on the full budget of one step. More than [`MAX_STACK_BYTES`] of stack must be free.
pub fn run_step<R>(work: impl FnOnce() -> R) -> Result<R, ExceededLimit> {
    let stack_floor = get_stack_address().saturating_sub(MAX_STACK_BYTES);
    run_metered(Meter { remaining_work: MAX_STEP_WORK, stack_floor, is_in_phase: false }, work).0
}

/// Runs one search, whose failure the step survives, on a part of the step's remaining budget.
pub fn run_phase<R>(work: impl FnOnce() -> R) -> Result<R, ExceededLimit> {
    let outer = METER.get();
    let remaining_work = outer.remaining_work.min(MAX_STEP_WORK) / PHASE_DIVISOR;
    let (result, used_work) = run_metered(Meter { remaining_work, is_in_phase: true, ..outer }, work);
    METER.set(Meter { remaining_work: outer.remaining_work - used_work, ..outer });
    result
}

/// Returns the result with the work used. Any other panic propagates.
fn run_metered<R>(meter: Meter, work: impl FnOnce() -> R) -> (Result<R, ExceededLimit>, u64) {
    let outer = METER.replace(meter);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let used_work = meter.remaining_work - METER.replace(outer).remaining_work;
    (result.map_err(|payload| *payload.downcast().unwrap_or_else(|payload| panic::resume_unwind(payload))), used_work)
}

/// Runs `work` free of charge. Lazy initialisation needs it, or a verdict would depend on which step came first.
pub fn run_unmetered<R>(work: impl FnOnce() -> R) -> R {
    run_metered(UNLIMITED, work).0.unwrap_or_else(|limit| limit.unwind())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_survives_a_phase_that_spends_its_budget() {
        let result = run_step(|| {
            assert_eq!(run_phase(|| charge(MAX_STEP_WORK)), Err(ExceededLimit::Work));
            charge(MAX_STEP_WORK / 2);
            assert_eq!(run_phase(|| charge(1)), Ok(()));
        });
        assert_eq!(result, Ok(()));
        assert_eq!(run_step(|| (0..3).for_each(|_| charge(MAX_STEP_WORK / 2))), Err(ExceededLimit::Work));
    }
}
