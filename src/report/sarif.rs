//! SARIF 2.1.0, for code scanning and other tools that gather findings.

use super::diagnostic::{DOCUMENT, Diagnostic, collect_diagnostics, describe_verdict};
use super::json::serialize_line;
use crate::check::code::Code;
use crate::check::outcome::{FileOutcome, Severity, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    column_kind: &'static str,
    invocations: [Invocation; 1],
    results: Vec<Finding>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: &'static str,
    short_description: Message,
    full_description: Message,
    help: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    tool_execution_notifications: Vec<Notification>,
}

#[derive(Serialize)]
struct Notification {
    level: Severity,
    message: Message,
}

/// The standard's `result` object.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding {
    rule_id: &'static str,
    level: Severity,
    message: Message,
    properties: Properties,
    locations: [Location; 1],
}

#[derive(Serialize)]
struct Properties {
    code: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

/// A path as a URI reference.
fn encode_uri(path: &str) -> String {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let relative = utf8_percent_encode(&path.replace(std::path::MAIN_SEPARATOR, "/"), ENCODED).to_string();
    if Path::new(path).is_absolute() { format!("file:///{}", relative.trim_start_matches('/')) } else { relative }
}

/// Braces would mark a placeholder (section 3.11.5 of the standard), and square brackets a link (3.11.6).
fn build_message(text: &str) -> Message {
    Message { text: text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") }
}

/// GitHub rejects a rule without `fullDescription` and `help`.
fn build_rule(id: &'static str, summary: &str, advice: &str, codes: &[&str]) -> Rule {
    let help = match codes {
        [] => advice.to_owned(),
        _ => format!("{advice} `derivcheck explain CODE` describes each kind: {}.", codes.join(", ")),
    };
    Rule {
        id,
        short_description: build_message(summary),
        full_description: build_message(&format!("derivcheck reports this when {summary}.")),
        help: build_message(&help),
    }
}

fn build_rules() -> Vec<Rule> {
    let verdicts = [
        (
            Verdict::Refuted,
            "Evaluate both sides at the counterexample. Correct the step, or state the fact that it needs.",
        ),
        (Verdict::Conditional, "State the condition in the text, or in a `derivcheck: given` comment."),
        (Verdict::Tested, "Split the step into smaller ones if it must be proved."),
        (Verdict::Unknown, "Define the macro or state the fact that the message names."),
    ];
    let rules = verdicts.map(|(verdict, advice)| {
        let codes = Code::ALL.iter().filter(|code| code.get_verdict() == verdict).map(|code| code.get_name());
        build_rule(verdict.name(), describe_verdict(verdict), advice, &Vec::from_iter(codes))
    });
    let summary = "the markup of a file, or the order of its steps, has a problem";
    rules
        .into_iter()
        .chain([build_rule(DOCUMENT, summary, "Correct the markup that the message names.", &[])])
        .collect()
}

fn build_result(file: &FileOutcome, diagnostic: &Diagnostic<'_>) -> Finding {
    let Diagnostic { start, end, .. } = diagnostic;
    let region =
        Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column };
    let artifact_location = ArtifactLocation { uri: encode_uri(&file.path) };
    Finding {
        rule_id: diagnostic.code,
        level: diagnostic.severity,
        message: build_message(&diagnostic.format_full()),
        properties: Properties { code: diagnostic.step.and_then(|step| step.outcome.code).map(Code::get_name) },
        locations: [Location { physical_location: PhysicalLocation { artifact_location, region } }],
    }
}

/// Notes are left out unless `verbose`, since each result becomes an alert that someone must close.
pub fn render_files(files: &[FileOutcome], errors: &[String], verbose: bool) -> String {
    let results = files.iter().flat_map(|file| {
        let shown =
            collect_diagnostics(file).into_iter().filter(|diagnostic| verbose || diagnostic.severity != Severity::Note);
        shown.map(|diagnostic| build_result(file, &diagnostic))
    });
    let notifications =
        errors.iter().map(|error| Notification { level: Severity::Error, message: build_message(error) });
    let run = Run {
        tool: Tool { driver: Driver { name: "derivcheck", version: env!("CARGO_PKG_VERSION"), rules: build_rules() } },
        column_kind: "unicodeCodePoints",
        invocations: [Invocation {
            execution_successful: errors.is_empty(),
            tool_execution_notifications: notifications.collect(),
        }],
        results: results.collect(),
    };
    serialize_line(&Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] })
}
