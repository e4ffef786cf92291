//! Reports for programs. The keys are fixed: docs/commands.md lists them.

use super::escape::is_control_character;
use super::{diagnostic, summary};
use crate::check::code::Code;
use crate::check::outcome::{
    Applicability, Counterexample, FileOutcome, Message, Outcome, Penalty, Position, Severity, Step,
};
use crate::grade::Grade;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// Pairs as an object, in their own order.
struct Object<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Serialize)]
struct OutcomeEntry<'o> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'o Value>,
    verdict: &'static str,
    code: Option<&'static str>,
    severity: Option<Severity>,
    reason: &'o str,
    rules: &'o [String],
    conditions: &'o [String],
    assumptions: &'o [String],
    counterexample: Option<Object<&'o String, &'o String>>,
    /// The two sides at the counterexample.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Values<'o>>,
    fix: Option<&'o str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_applicability: Option<Applicability>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'o [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    penalties: &'o [Penalty],
}

#[derive(Serialize)]
struct GradeEntry<'o> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'o Value>,
    correct: bool,
    status: &'static str,
    reason: &'o str,
    counterexample: Option<Object<&'o String, &'o String>>,
}

#[derive(Serialize)]
struct Values<'o> {
    left: &'o str,
    right: &'o str,
    exact: bool,
}

#[derive(Serialize)]
struct Span {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct StepEntry<'o> {
    #[serde(flatten)]
    answer: OutcomeEntry<'o>,
    claim: &'o str,
    uses: &'o [usize],
    #[serde(flatten)]
    span: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell_line: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    baselined: bool,
}

#[derive(Serialize)]
struct MessageEntry<'o> {
    severity: &'static str,
    message: &'o str,
    #[serde(flatten)]
    span: Span,
}

#[derive(Serialize)]
struct FileEntry<'o> {
    path: &'o str,
    steps: Vec<StepEntry<'o>>,
    messages: Vec<MessageEntry<'o>>,
}

#[derive(Serialize)]
struct Report<'o> {
    files: Vec<FileEntry<'o>>,
    summary: Object<&'static str, usize>,
    /// Why each path that is not among `files` could not be read.
    errors: &'o [String],
}

fn build_outcome_entry<'o>(
    id: Option<&'o Value>,
    outcome: &'o Outcome,
    severity: Option<Severity>,
) -> OutcomeEntry<'o> {
    let counterexample = outcome.counterexample.as_ref();
    OutcomeEntry {
        id,
        verdict: outcome.verdict.name(),
        code: outcome.code.map(Code::get_name),
        severity,
        reason: &outcome.reason,
        rules: &outcome.rules,
        conditions: &outcome.conditions,
        assumptions: &outcome.assumptions,
        counterexample: counterexample.map(get_assignment),
        values: counterexample.map(|counterexample| Values {
            left: &counterexample.left,
            right: &counterexample.right,
            exact: counterexample.exact,
        }),
        fix: outcome.fix.as_ref().map(|fix| fix.text.as_str()),
        fix_applicability: outcome.fix.as_ref().map(|fix| fix.applicability),
        notes: &outcome.notes,
        penalties: &outcome.penalties,
    }
}

fn get_assignment(counterexample: &Counterexample) -> Object<&String, &String> {
    Object(counterexample.assignment.iter().map(|(name, value)| (name, value)).collect())
}

fn build_span(start: Position, end: Position) -> Span {
    Span { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
}

fn build_step_entry<'o>(file: &FileOutcome, step: &'o Step) -> StepEntry<'o> {
    let (cell, cell_line) = step.cell.unzip();
    let (answer, span) =
        (build_outcome_entry(None, &step.outcome, file.get_severity(step)), build_span(step.start, step.end));
    StepEntry { answer, claim: &step.claim, uses: &step.uses, span, cell, cell_line, baselined: step.is_baselined }
}

fn build_message_entry(message: &Message) -> MessageEntry<'_> {
    let severity = message.severity.get_name();
    MessageEntry { severity, message: &message.text, span: build_span(message.start, message.end) }
}

/// One line of JSON. It also escapes the control characters that JSON allows bare.
pub fn serialize_line(value: &impl Serialize) -> String {
    // Only a map with keys that are no strings can fail, and there is none here.
    let json = serde_json::to_string(value).unwrap_or_default();
    let escaped = |character: char| match is_control_character(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.to_string(),
    };
    (if json.contains(is_control_character) { json.chars().map(escaped).collect() } else { json }) + "\n"
}

pub fn render_claim(id: Option<&Value>, outcome: &Outcome) -> String {
    serialize_line(&build_outcome_entry(id, outcome, diagnostic::get_claim_severity(outcome)))
}

/// The error is why the request was not graded.
pub fn render_grade(id: Option<&Value>, grade: &Result<Grade, impl std::error::Error>) -> String {
    let (correct, status, reason, counterexample) = match grade {
        Ok(grade) => (grade.is_correct(), grade.status.get_name(), &grade.reason, grade.counterexample.as_ref()),
        Err(error) => (false, "invalid-request", &error.to_string(), None),
    };
    serialize_line(&GradeEntry { id, correct, status, reason, counterexample: counterexample.map(get_assignment) })
}

pub fn render_files(files: &[FileOutcome], errors: &[String]) -> String {
    let entries = files.iter().map(|file| FileEntry {
        path: &file.path,
        steps: file.steps.iter().map(|step| build_step_entry(file, step)).collect(),
        messages: file.messages.iter().map(build_message_entry).collect(),
    });
    let counts = summary::count_verdicts(summary::iter_steps(files)).map(|(verdict, count)| (verdict.name(), count));
    serialize_line(&Report { files: entries.collect(), summary: Object(counts.into()), errors })
}
