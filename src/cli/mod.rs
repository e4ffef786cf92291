//! The `derivcheck` program: arguments, files, threads and exit codes.

mod args;
mod atomic_write;
mod baseline;
mod batch;
mod check;
mod claim;
mod content;
mod derive;
mod explain;
mod file_reader;
mod fix;
mod graph;
mod inputs;
mod lsp;
mod output;
mod project;
mod project_files;
mod rules;
mod snapshots;
mod solve;

use crate::check::isolation::catch_panic;
use crate::parallel;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use output::Status;
use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    ExitCode::from(run_program(std::env::args_os()))
}

/// Runs the program on `arguments`, which start with its name, and returns the exit code.
pub fn run_program(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Cli::parse_from(arguments).command;
    let status =
        stacker::grow(parallel::STACK_BYTES, || catch_panic(|| run(command))).unwrap_or_else(output::print_error);
    status as u8
}

fn run(command: Command) -> Status {
    match command {
        Command::Check(args) => check::run(&args),
        Command::Claim(args) => claim::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Derive(args) => derive::run(&args),
        Command::Solve(args) => solve::run(&args),
        Command::Rules { name } => rules::run(name.as_deref()),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Test(args) => snapshots::run(&args),
        Command::Graph(args) => graph::run(&args),
        Command::Lsp { .. } => lsp::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "derivcheck", &mut script);
            output::write_stdout(&String::from_utf8_lossy(&script))
        }
    }
}
