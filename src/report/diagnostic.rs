//! The diagnostics of a file, in the one form that text, SARIF and workflow commands share.

use crate::check::outcome::{Applicability, Counterexample, FileOutcome, Outcome, Position, Severity, Step, Verdict};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub struct Diagnostic<'f> {
    pub severity: Severity,
    /// A verdict's name, or [`DOCUMENT`].
    pub code: &'static str,
    pub title: &'f str,
    pub range: Range<usize>,
    pub start: Position,
    pub end: Position,
    pub step: Option<&'f Step>,
}

/// The code of a message that is no verdict.
pub(super) const DOCUMENT: &str = "document";

/// `None` for an outcome that has no code.
pub(super) fn get_severity(outcome: &Outcome, strict: bool) -> Option<Severity> {
    outcome.code.map(|code| if strict { Severity::Error } else { code.get_severity() })
}

/// The severity of the answer to one claim, which fails if it is unknown.
pub(super) fn get_claim_severity(outcome: &Outcome) -> Option<Severity> {
    get_severity(outcome, outcome.verdict == Verdict::Unknown)
}

pub(super) fn get_title(outcome: &Outcome) -> &str {
    if outcome.reason.is_empty() { describe_verdict(outcome.verdict) } else { &outcome.reason }
}

pub(super) fn describe_verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "the kernel accepted a proof",
        Verdict::Conditional => "the step holds only under extra conditions",
        Verdict::Tested => "no proof was found, but the step held on every sample",
        Verdict::Refuted => "the step is false",
        Verdict::Assumed => "a definition, hypothesis or statement",
        Verdict::Unknown => "the step could not be decided",
    }
}

/// In order of position.
pub fn collect_diagnostics(file: &FileOutcome) -> Vec<Diagnostic<'_>> {
    let steps = file.steps.iter().filter_map(|step| {
        Some(Diagnostic {
            severity: file.get_severity(step)?,
            code: step.outcome.verdict.name(),
            title: get_title(&step.outcome),
            range: step.range.clone(),
            start: step.start,
            end: step.end,
            step: Some(step),
        })
    });
    let messages = file.messages.iter().map(|message| Diagnostic {
        severity: message.severity,
        code: DOCUMENT,
        title: &message.text,
        range: message.range.clone(),
        start: message.start,
        end: message.end,
        step: None,
    });
    let mut all: Vec<_> = steps.chain(messages).collect();
    all.sort_by_key(|diagnostic| diagnostic.range.start);
    all
}

/// A warning about notation is given once, with the other lines that it is about.
pub(super) fn group_repeats(all: Vec<Diagnostic<'_>>) -> Vec<(Diagnostic<'_>, BTreeSet<usize>)> {
    let (mut kept, mut firsts) = (Vec::new(), HashMap::new());
    for diagnostic in all {
        let may_repeat = diagnostic.step.is_none() && diagnostic.severity == Severity::Warning;
        let first = if may_repeat { *firsts.entry(diagnostic.title).or_insert(kept.len()) } else { kept.len() };
        match kept.get_mut(first) {
            None => kept.push((diagnostic, BTreeSet::new())),
            Some((_, repeats)) => repeats.extend([diagnostic.start.line]),
        }
    }
    kept
}

impl Diagnostic<'_> {
    /// The title and its evidence, a sentence a line.
    pub fn format_full(&self) -> String {
        let mut lines = vec![self.title.to_string()];
        if let Some(Step { outcome, .. }) = self.step {
            lines.extend(list_evidence(outcome));
            lines.extend(outcome.fix.iter().map(|fix| format!("fix: {}", fix.text)));
        }
        lines.join("\n")
    }
}

/// The counterexample, the conditions and the notes of an outcome, as far as its reason does not give them.
pub(super) fn list_evidence(outcome: &Outcome) -> Vec<String> {
    let mut lines: Vec<_> = outcome.counterexample.iter().map(format_counterexample).collect();
    if !outcome.conditions.is_empty() && outcome.reason.is_empty() {
        lines.push(format!("it needs: {}", outcome.conditions.join(", ")));
    }
    lines.extend(outcome.notes.iter().cloned());
    if outcome.verdict == Verdict::Refuted && !outcome.assumptions.is_empty() {
        lines.push(format!("it is assumed that {}", outcome.assumptions.join(", ")));
    }
    lines
}

fn format_counterexample(counterexample: &Counterexample) -> String {
    let point = counterexample.summarize_point();
    let method = if counterexample.exact { "" } else { " (found numerically)" };
    let (first, second) = get_sides(counterexample);
    format!("the {first} is {} and the {second} is {}{method}{point}", counterexample.left, counterexample.right)
}

/// What to call the two things that differ at a counterexample.
pub(super) fn get_sides(counterexample: &Counterexample) -> (&'static str, &'static str) {
    match counterexample.left.as_str() {
        "true" | "false" => ("statement before", "statement here"),
        _ => ("left side", "right side"),
    }
}

impl Severity {
    /// The word that reports use.
    pub fn get_name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

impl Applicability {
    /// The word that reports use.
    pub fn get_name(self) -> &'static str {
        match self {
            Applicability::Safe => "safe",
            Applicability::Suggestion => "suggestion",
        }
    }
}

impl FileOutcome {
    /// Whether checking this file fails.
    pub fn has_errors(&self) -> bool {
        collect_diagnostics(self).iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The severity of one of its steps. `None` if the step holds, its code is ignored or a baseline records it.
    pub fn get_severity(&self, step: &Step) -> Option<Severity> {
        let is_ignored = step.outcome.code.is_some_and(|code| self.ignored_codes.contains(&code));
        get_severity(&step.outcome, self.strict).filter(|_| !is_ignored && !step.is_baselined)
    }
}
