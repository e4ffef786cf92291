//! `derivcheck explain`

use super::output::{self, Status};
use crate::check::code::Code;

#[derive(Debug, thiserror::Error)]
#[error("`{name}` is not a code; `derivcheck explain` lists them all")]
pub struct UnknownCodeError {
    name: String,
}

pub fn run(name: Option<&str>) -> Status {
    let describe = |code: &Code| {
        format!("{} ({}, {})\n", code.get_name(), code.get_verdict().name(), code.get_severity().get_name())
    };
    match name.map(parse_code) {
        None => output::write_stdout(&Code::ALL.iter().map(describe).collect::<String>()),
        Some(Ok(code)) => output::write_stdout(&format!("{}\n{}\n", describe(&code), code.get_explanation())),
        Some(Err(error)) => output::print_error(error),
    }
}

pub fn parse_code(name: &str) -> Result<Code, UnknownCodeError> {
    Code::from_name(name).ok_or_else(|| UnknownCodeError { name: name.into() })
}
