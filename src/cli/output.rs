//! Standard output, standard error and the exit code.

use crate::report::escape_controls;
use anstream::{AutoStream, ColorChoice};
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;

/// The exit code. Of several, the worst counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    Failed = 1,
    /// The call is wrong, or a file can't be read.
    Error = 2,
}

impl Status {
    pub fn failed_if(failed: bool) -> Status {
        if failed { Status::Failed } else { Status::Success }
    }
}

/// Whether to colour standard output, by the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn uses_colour() -> bool {
    matches!(AutoStream::choice(&io::stdout()), ColorChoice::Always | ColorChoice::AlwaysAnsi)
}

/// Writes and flushes. It breaks if no more can be written, with success for a closed pipe.
pub fn write_chunk(text: &str) -> ControlFlow<Status> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ControlFlow::Break(Status::Success),
        Err(error) => ControlFlow::Break(print_error(format!("can't write the output: {error}"))),
    }
}

pub fn write_stdout(text: &str) -> Status {
    write_chunk(text).break_value().unwrap_or(Status::Success)
}

pub fn write_result(result: Result<String, impl Display>) -> Status {
    result.map_or_else(print_error, |text| write_stdout(&text))
}

/// Says what is wrong with the call or with a file.
pub fn print_error(message: impl Display) -> Status {
    print_message("error", message);
    Status::Error
}

pub fn print_message(level: &str, message: impl Display) {
    // A failure to write to standard error can't be reported.
    let _ = writeln!(io::stderr(), "{level}: {}", escape_controls(&message.to_string()));
}
