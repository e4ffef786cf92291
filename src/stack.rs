//! Gives a step the stack that its recursion needs, on whatever thread the library is called.

use crate::term::budget::MAX_STACK_BYTES;

/// The step's own limit, and a reserve for the frames between two checks of it.
const MIN_FREE_BYTES: usize = MAX_STACK_BYTES + (8 << 20);
const STACK_BYTES: usize = 2 * MAX_STACK_BYTES;

/// Mapping a stack takes longer than most steps do, so each thread keeps one.
#[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn run_on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    use corosensei::stack::{DefaultStack, Stack};
    use std::cell::Cell;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    thread_local! {
        static SPARE_STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        /// The lowest address of the stack in use, unless that is the thread's own.
        static STACK_LIMIT: Cell<Option<usize>> = const { Cell::new(None) };
    }
    let outer_limit = STACK_LIMIT.get();
    let free_bytes = outer_limit.map(|limit| (&raw const outer_limit).addr().saturating_sub(limit));
    if free_bytes.or_else(stacker::remaining_stack).is_some_and(|free_bytes| free_bytes >= MIN_FREE_BYTES) {
        return work();
    }
    let mut stack =
        SPARE_STACK.take().unwrap_or_else(|| DefaultStack::new(STACK_BYTES).expect("no memory for a stack"));
    STACK_LIMIT.set(Some(stack.limit().get()));
    let result = corosensei::on_stack(&mut stack, || catch_unwind(AssertUnwindSafe(work)));
    STACK_LIMIT.set(outer_limit);
    SPARE_STACK.set(Some(stack));
    result.unwrap_or_else(|payload| resume_unwind(payload))
}

/// corosensei does not support every target.
#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn run_on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(MIN_FREE_BYTES, STACK_BYTES, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each level takes 64 KiB or more, so 1500 levels outgrow one stack.
    fn count_levels(depth: usize) -> usize {
        run_on_large_stack(|| {
            let frame = std::hint::black_box([1_u8; 64 << 10]);
            if depth == 0 { 0 } else { count_levels(depth - 1) + usize::from(std::hint::black_box(&frame)[depth]) }
        })
    }

    #[test]
    fn nested_calls_get_further_stacks_and_a_panic_leaves_them_usable() {
        assert!(std::panic::catch_unwind(|| run_on_large_stack(|| Vec::<u8>::new().remove(0))).is_err());
        assert_eq!(count_levels(1500), 1500);
    }
}
