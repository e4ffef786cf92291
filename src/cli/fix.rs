//! `check --fix` and `check --diff`: applies the safe fixes that a second check confirms.

use super::atomic_write::{WriteError, replace_file};
use super::content::{Content, EncodeError};
use super::inputs::{Source, SourceError};
use super::output;
use crate::check::code::Code;
use crate::check::outcome::{Applicability, FileOutcome, Severity, Step, Verdict};
use crate::document::apply_edits;
use crate::report::{escape_path, format_count, patch};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Write,
    Diff,
}

/// Why the fixed text was not saved.
#[derive(Debug, thiserror::Error)]
pub enum FixError {
    #[error("can't fix {}: {source}", escape_path(path))]
    Encode { path: PathBuf, source: EncodeError },
    #[error("can't fix {}: {source}", escape_path(path))]
    Write { path: PathBuf, source: WriteError },
}

/// Why one fix was not applied.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("its position is invalid")]
    InvalidRange,
    #[error(transparent)]
    Check(#[from] SourceError),
    #[error("it makes the step on line {line} worse")]
    Regression { line: usize },
    #[error("the step still fails with it")]
    Ineffective,
    #[error("it causes a new warning or error")]
    NewDiagnostic,
}

/// What fixing one file did.
#[derive(Default)]
pub struct FixReport {
    /// Empty unless the mode is [`Mode::Diff`].
    pub diff: String,
    applied_count: usize,
    suggestion_count: usize,
    /// Why each safe fix was left out.
    warnings: Vec<String>,
    /// Why the file was not written.
    pub error: Option<FixError>,
}

/// Fixes one file. Returns the outcome of the text that is on disk afterwards.
pub fn fix_file(
    source: &Source,
    name: &Path,
    mode: Mode,
    check_text: impl Fn(&Content, &str) -> Result<FileOutcome, SourceError>,
) -> Result<(FileOutcome, FixReport), SourceError> {
    let content = source.read(name)?;
    let original = check_text(&content, &content.text)?;
    let (mut report, mut text, mut fixed) = (FixReport::default(), content.text.clone(), original.clone());
    let mut next_index = 0;
    // One at a time, since a fix changes the left side of the next step.
    while let Some(index) = (next_index..fixed.steps.len()).find(|&index| has_fix(&fixed, index, Applicability::Safe)) {
        next_index = index + 1;
        let step = &fixed.steps[index];
        let attempt = apply_edits(&text, &step.edits).ok_or(Rejection::InvalidRange).and_then(|edited| {
            let outcome = check_text(&content, &edited)?;
            find_regression(&fixed, step, &outcome).map_or(Ok((edited, outcome)), Err)
        });
        match attempt {
            Ok(accepted) => {
                (text, fixed) = accepted;
                report.applied_count += 1;
            }
            Err(cause) => {
                report.warnings.push(format!("{}:{}: fix not applied: {cause}", escape_path(name), step.start.line));
            }
        }
    }
    report.suggestion_count =
        (0..fixed.steps.len()).filter(|&index| has_fix(&fixed, index, Applicability::Suggestion)).count();
    if report.applied_count == 0 {
        return Ok((original, report));
    }
    let encoded = content.encode_edited(&text).map_err(|source| FixError::Encode { path: name.into(), source });
    let written = encoded.and_then(|bytes| match mode {
        Mode::Write => replace_file(&source.path, &bytes, Some(&content.bytes))
            .map_err(|source| FixError::Write { path: name.into(), source }),
        Mode::Diff => {
            let mark = if content.has_utf8_mark() { "\u{feff}" } else { "" };
            let [old, new] = [&original, &fixed].map(|outcome| format!("{mark}{}", outcome.text));
            report.diff = patch::render_patch(name, &old, &new);
            Ok(())
        }
    });
    if let Err(error) = written {
        (report.applied_count, report.error) = (0, Some(error));
    }
    Ok((if mode == Mode::Write && report.error.is_none() { fixed } else { original }, report))
}

fn has_fix(file: &FileOutcome, index: usize, applicability: Applicability) -> bool {
    let step = &file.steps[index];
    step.outcome.fix.as_ref().is_some_and(|fix| fix.applicability == applicability) && file.get_severity(step).is_some()
}

/// From the best result to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Proved,
    Tested,
    Undecided,
    Warning,
    Error,
}

fn get_rank(step: &Step) -> Rank {
    match (step.outcome.verdict, step.outcome.code.map(Code::get_severity)) {
        (Verdict::Proved, _) => Rank::Proved,
        (Verdict::Tested, _) => Rank::Tested,
        (_, Some(Severity::Error)) => Rank::Error,
        (_, Some(Severity::Warning)) => Rank::Warning,
        _ => Rank::Undecided,
    }
}

/// What is worse in `after`, the outcome of `before` with the fix of `target`.
fn find_regression(before: &FileOutcome, target: &Step, after: &FileOutcome) -> Option<Rejection> {
    let shift_offset = |offset: usize| {
        let earlier = target.edits.iter().filter(|edit| edit.range.start < offset);
        earlier.fold(offset, |offset, edit| (offset + edit.text.len()).saturating_sub(edit.range.len()))
    };
    // For each start of a right side: its line, and its rank before and after. A side that is no step is undecided.
    let mut ranks: HashMap<usize, (usize, [Option<Rank>; 2])> = HashMap::new();
    let old_steps = before.steps.iter().map(|step| (0, shift_offset(step.range.start), step));
    for (version, start, step) in old_steps.chain(after.steps.iter().map(|step| (1, step.range.start, step))) {
        let rank = &mut ranks.entry(start).or_insert((step.start.line, [None; 2])).1[version];
        *rank = Some(get_rank(step)).max(*rank);
    }
    let get_ranks = |ranks: [Option<Rank>; 2]| ranks.map(|rank| rank.unwrap_or(Rank::Undecided));
    let worse = ranks.values().filter(|(_, ranks)| matches!(get_ranks(*ranks), [old, new] if new > old));
    if let Some(line) = worse.map(|(line, _)| line).min() {
        return Some(Rejection::Regression { line: *line });
    }
    let count_wrong = |file: &FileOutcome| file.steps.iter().filter(|step| step.outcome.is_wrong()).count();
    let count_messages =
        |file: &FileOutcome| file.messages.iter().filter(|message| message.severity != Severity::Note).count();
    if count_wrong(after) >= count_wrong(before) {
        return Some(Rejection::Ineffective);
    }
    (count_messages(after) > count_messages(before)).then_some(Rejection::NewDiagnostic)
}

/// Writes the warnings and the counts to standard error.
pub fn print_summary(reports: &[FixReport], mode: Mode) {
    reports.iter().flat_map(|report| &report.warnings).for_each(|warning| output::print_message("warning", warning));
    let step_count = reports.iter().map(|report| report.applied_count).sum();
    let file_count = reports.iter().filter(|report| report.applied_count > 0).count();
    let verb = if mode == Mode::Write { "fixed" } else { "would fix" };
    let mut summary = format!("{verb} {} in {}", format_count(step_count, "step"), format_count(file_count, "file"));
    let suggestion_count = reports.iter().map(|report| report.suggestion_count).sum();
    if suggestion_count > 0 {
        summary += &format!(
            "; {} left to review, since the error may be elsewhere",
            format_count(suggestion_count, "suggestion")
        );
    }
    output::print_message("note", summary);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check_document;

    fn check_fix(text: &str) -> Option<Rejection> {
        let before = check_document("a.deriv", text).unwrap();
        let target = before.steps.iter().find(|step| !step.edits.is_empty()).unwrap();
        let after = check_document("a.deriv", &apply_edits(text, &target.edits).unwrap()).unwrap();
        find_regression(&before, target, &after)
    }

    #[test]
    fn a_fix_that_breaks_the_next_step_is_a_regression() {
        let chain = "derivation square\n    (a + b)^2\n  = a^2 - 2 a b + b^2\n";
        assert!(check_fix(chain).is_none());
        let regression = check_fix(&format!("{chain}  = (a - b)^2\n"));
        assert!(matches!(regression, Some(Rejection::Regression { line: 4 })));
    }
}
