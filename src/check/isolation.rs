//! Confines a panic or an exhausted budget to the step in which it occurs.

use super::code::Code;
use super::outcome::Outcome;
use crate::term::budget::{self, ExceededLimit};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether a panic on this thread is reported as an outcome, and so must not be printed.
    static IS_ISOLATED: Cell<bool> = const { Cell::new(false) };
}

/// Why a computation ended without a result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AbortError {
    #[error("the step is too large to check: {0}")]
    StepTooLarge(ExceededLimit),
    #[error("the input is too large: {0}")]
    InputTooLarge(ExceededLimit),
    /// `message` is the first line of the panic's payload.
    #[error("internal error in derivcheck ({message}): please report this input")]
    Panic { message: String },
}

/// Runs `work` on a large stack, with the budget of one step.
pub fn run_with_budget<R>(work: impl FnOnce() -> R) -> Result<R, AbortError> {
    catch_panic(|| crate::stack::run_on_large_stack(|| budget::run_step(work)))?.map_err(AbortError::StepTooLarge)
}

/// Runs the `work` of one step. The error is `internal-error` after a panic, or names the exhausted budget.
#[expect(clippy::result_large_err, reason = "the error is the result of the step, and is returned once")]
pub fn isolate_step<R>(work: impl FnOnce() -> R) -> Result<R, Outcome> {
    run_with_budget(work).map_err(|error| match error {
        AbortError::StepTooLarge(_) => Outcome::unknown(error.to_string()),
        _ => Outcome::with_code(Code::InternalError, error.to_string()),
    })
}

/// Runs `work`, and turns a panic or an exhausted budget into an error. It prints nothing.
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Result<R, AbortError> {
    install_panic_hook();
    let was_isolated = IS_ISOLATED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_ISOLATED.set(was_isolated);
    result.map_err(|payload| {
        if let Some(&limit) = payload.downcast_ref::<ExceededLimit>() {
            return AbortError::InputTooLarge(limit);
        }
        let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let first_line = message.and_then(|message| message.lines().next()).unwrap_or("no message");
        AbortError::Panic { message: first_line.into() }
    })
}

/// Keeps the previous hook for all other panics. `RUST_BACKTRACE=full` and the fuzzer get every panic.
fn install_panic_hook() {
    static INSTALLED: Once = Once::new();
    if cfg!(fuzzing) || std::thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_ISOLATED.get() || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value == "full") {
                previous_hook(info);
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::outcome::Verdict;
    use crate::term::{Op, TermArena};

    #[test]
    fn a_panic_is_an_internal_error_of_that_step_alone() {
        let outcome = isolate_step(|| Vec::<u8>::new().remove(0)).unwrap_err();
        assert_eq!((outcome.verdict, outcome.code), (Verdict::Unknown, Some(Code::InternalError)));
        assert!(!IS_ISOLATED.get());
        assert_eq!(isolate_step(|| 1), Ok(1));
    }

    #[test]
    fn an_exceeded_limit_is_named() {
        let nest =
            || TermArena::scope(|terms| (0..1000).fold(terms.scalar("x"), |x, _| terms.make(Op::Exp, &[x])).size());
        let outcome = isolate_step(nest).unwrap_err();
        assert_eq!(outcome.code, Some(Code::UndecidedStep));
        assert!(outcome.reason.contains("depth limit"), "{}", outcome.reason);

        let fill = || TermArena::scope(|terms| (0..i64::MAX).map(|n| terms.int(n).size()).sum::<usize>());
        assert!(isolate_step(fill).unwrap_err().reason.contains("memory limit"));

        fn recurse(depth: usize) -> usize {
            budget::charge(1);
            if depth == usize::MAX { 0 } else { std::hint::black_box(recurse(depth + 1)) }
        }
        assert!(isolate_step(|| recurse(0)).unwrap_err().reason.contains("stack limit"));
    }
}
