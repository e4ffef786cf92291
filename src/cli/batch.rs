//! One claim or answer a line in, one result a line out.

use super::args;
use super::output::{self, Status};
use crate::check::outcome::Outcome;
use crate::grade::{Grade, GradeError, GradeOptions};
use crate::parallel;
use crate::report::json;
use serde::de::{Deserialize, DeserializeOwned};
use serde_json::{Map, Value};
use std::io::{self, BufRead, Read};

/// A longer line is skipped as it is read, so that memory stays flat.
const MAX_LINE_LENGTH: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
enum RequestError {
    #[error("the line is longer than the limit of {} MiB", MAX_LINE_LENGTH >> 20)]
    TooLong,
    #[error(r#"the line is not a JSON object in UTF-8, such as {{"claim": "x + x = 2x"}}: {0}"#)]
    InvalidJson(#[source] serde_json::Error),
    #[error("the line needs a `claim`, as a string")]
    MissingClaim,
    #[error("the line needs `{key}`, as a string or a number")]
    MissingFormula { key: &'static str },
    #[error("in `{key}`: {source}")]
    InvalidOption { key: &'static str, source: serde_json::Error },
    #[error("`{key}` must be a list of strings")]
    ExpectedStrings { key: &'static str },
    #[error(transparent)]
    Grade(#[from] GradeError),
}

pub fn run(args: &args::Jobs) -> Status {
    let (mut status, mut input_status) = (Status::Success, Status::Success);
    let lines = std::iter::from_fn(|| {
        read_line()
            .map_err(|error| input_status = output::print_error(format!("can't read standard input: {error}")))
            .ok()?
    });
    parallel::map_in_order(
        args.jobs,
        lines,
        |line| answer_request(&line),
        |response| output::write_chunk(&response).map_break(|final_status| status = final_status),
    );
    status.max(input_status)
}

fn read_line() -> io::Result<Option<Vec<u8>>> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    (&mut input).take(MAX_LINE_LENGTH as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE_LENGTH && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

fn answer_request(line: &[u8]) -> String {
    let render_error = |id, error: RequestError| json::render_claim(id, &Outcome::unknown(error.to_string()));
    let request = match parse_request(line) {
        Ok(request) => request,
        Err(error) => return render_error(None, error),
    };
    let id = request.get("id");
    if !request.contains_key("claim") && (request.contains_key("reference") || request.contains_key("answer")) {
        return json::render_grade(id, &grade_request(&request));
    }
    check_request(&request).map_or_else(|error| render_error(id, error), |outcome| json::render_claim(id, &outcome))
}

fn parse_request(line: &[u8]) -> Result<Map<String, Value>, RequestError> {
    if line.len() > MAX_LINE_LENGTH {
        return Err(RequestError::TooLong);
    }
    serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)).map_err(RequestError::InvalidJson)
}

fn check_request(request: &Map<String, Value>) -> Result<Outcome, RequestError> {
    let claim = request.get("claim").and_then(Value::as_str).ok_or(RequestError::MissingClaim)?;
    let (givens, wrt) = (get_strings(request, "given")?, get_strings(request, "wrt")?);
    Ok(crate::check::check_claim_text(claim, &givens, &wrt, false))
}

fn grade_request(request: &Map<String, Value>) -> Result<Grade, RequestError> {
    let get_formula = |key| match request.get(key) {
        Some(Value::String(formula)) => Ok(formula.clone()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        _ => Err(RequestError::MissingFormula { key }),
    };
    let options = GradeOptions {
        givens: &get_strings(request, "given")?,
        evaluated: parse_option(request, "evaluated")?.unwrap_or_default(),
        min_digits: parse_option(request, "min_digits")?.unwrap_or(GradeOptions::default().min_digits),
        hint: parse_option(request, "hint")?.unwrap_or_default(),
    };
    Ok(crate::grade(&get_formula("reference")?, &get_formula("answer")?, &options)?)
}

fn parse_option<T: DeserializeOwned>(
    request: &Map<String, Value>,
    key: &'static str,
) -> Result<Option<T>, RequestError> {
    Option::deserialize(request.get(key).unwrap_or(&Value::Null))
        .map_err(|source| RequestError::InvalidOption { key, source })
}

/// A list of strings, which may be left out or be a lone string.
fn get_strings<'r>(request: &'r Map<String, Value>, key: &'static str) -> Result<Vec<&'r str>, RequestError> {
    let values = match request.get(key) {
        None | Some(Value::Null) => &[],
        Some(Value::Array(values)) => &values[..],
        Some(value) => std::slice::from_ref(value),
    };
    values.iter().map(Value::as_str).collect::<Option<_>>().ok_or(RequestError::ExpectedStrings { key })
}
