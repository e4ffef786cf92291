//! Reports for a terminal.

use super::diagnostic::{self, Diagnostic, collect_diagnostics, group_repeats};
use super::escape::{collapse_whitespace, escape_controls, escape_path};
use super::proof;
use super::snippet::{self, SourceLocation};
use super::summary::{self, format_count};
use crate::check::outcome::{FileOutcome, Outcome, Severity, Step, Verdict};
use crate::document::Format;
use anstyle::{AnsiColor, Style};
use std::collections::BTreeSet;

/// Past these counts, errors take one line each and warnings are only counted. Notes are listed only if all fit.
const MAX_FULL_ERRORS: usize = 20;
const MAX_FULL_WARNINGS: usize = 10;
const MAX_LISTED_NOTES: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct TextOptions {
    pub colour: bool,
    /// Leave out no error, warning or note.
    pub verbose: bool,
    /// Show the steps that hold as well.
    pub explain: bool,
}

impl TextOptions {
    /// `text` in the colour of a verdict.
    pub fn apply_colour(self, verdict: Verdict, text: impl std::fmt::Display) -> String {
        let style = match verdict {
            _ if !self.colour => Style::new(),
            Verdict::Proved => AnsiColor::Green.on_default().bold(),
            Verdict::Conditional => AnsiColor::Yellow.on_default().bold(),
            Verdict::Refuted => AnsiColor::Red.on_default().bold(),
            Verdict::Tested => AnsiColor::Cyan.on_default(),
            Verdict::Assumed | Verdict::Unknown => Style::new(),
        };
        format!("{style}{text}{style:#}")
    }
}

/// The answer to one claim.
pub fn render_claim(text: &str, outcome: &Outcome, options: TextOptions) -> String {
    let Some(severity) = diagnostic::get_claim_severity(outcome) else {
        return render_explanation(&collapse_whitespace(text), outcome, options);
    };
    let location = SourceLocation { path: None, text, range: 0..text.len(), line: 1 };
    let (code, title) = (outcome.verdict.name(), diagnostic::get_title(outcome));
    snippet::render_snippet(
        severity,
        code,
        title,
        &location,
        &diagnostic::list_evidence(outcome),
        Some(outcome),
        options.colour,
    )
}

/// A step that holds, with what it rests on.
pub fn render_explanation(heading: &str, outcome: &Outcome, options: TextOptions) -> String {
    let mut lines = diagnostic::list_evidence(outcome);
    lines.extend((!outcome.reason.is_empty()).then(|| outcome.reason.clone()));
    let citation =
        (outcome.proof.is_empty() && !outcome.rules.is_empty()).then(|| format!("by {}", outcome.rules.join(", ")));
    let body: String = lines.iter().chain(&citation).map(|line| format!("  {}\n", collapse_whitespace(line))).collect();
    let proof = proof::render_text(&outcome.proof, "  ");
    format!(
        "{}: {heading}\n{}{body}",
        options.apply_colour(outcome.verdict, outcome.verdict.name()),
        escape_controls(&proof)
    )
}

/// The errors and warnings of each file, then the summary.
pub fn render_files(files: &[FileOutcome], options: TextOptions) -> String {
    let groups: Vec<_> = files.iter().map(|file| group_repeats(collect_diagnostics(file))).collect();
    let total = |severity| groups.iter().flatten().filter(|(diagnostic, _)| diagnostic.severity == severity).count();
    let (shows_all, notes) = (options.verbose || options.explain, total(Severity::Note));
    let (mut report, mut counts) = (String::new(), [0; 3]);
    for (file, file_groups) in files.iter().zip(&groups) {
        let mut entries = Vec::new();
        for (diagnostic, repeats) in file_groups {
            counts[diagnostic.severity as usize] += 1;
            let entry = match (diagnostic.severity, counts[diagnostic.severity as usize]) {
                _ if shows_all => render_full(file, diagnostic, repeats, options),
                (Severity::Error, ..=MAX_FULL_ERRORS) | (Severity::Warning, ..=MAX_FULL_WARNINGS) => {
                    render_full(file, diagnostic, repeats, options)
                }
                (Severity::Error, _) => render_brief(file, diagnostic),
                (Severity::Note, _) if notes <= MAX_LISTED_NOTES => render_brief(file, diagnostic),
                _ => continue,
            };
            entries.push((diagnostic.range.start, entry));
        }
        entries.extend(render_successes(file, options));
        entries.sort_by_key(|entry| entry.0);
        report.extend(entries.into_iter().map(|entry| entry.1));
    }
    let hidden = [
        (total(Severity::Warning).saturating_sub(MAX_FULL_WARNINGS), "more warning"),
        (if notes > MAX_LISTED_NOTES { notes } else { 0 }, "note"),
    ];
    let hidden: Vec<_> =
        hidden.iter().filter(|part| part.0 > 0).map(|&(count, noun)| format_count(count, noun)).collect();
    if !report.is_empty() && !report.ends_with("\n\n") {
        report.push('\n');
    }
    if !shows_all && !hidden.is_empty() {
        report += &format!("{} not shown: pass --verbose to see them\n", hidden.join(" and "));
    }
    report + &render_summary(files, options)
}

fn render_full(
    file: &FileOutcome,
    diagnostic: &Diagnostic<'_>,
    repeats: &BTreeSet<usize>,
    options: TextOptions,
) -> String {
    let path = escape_path(&file.path);
    let location = SourceLocation {
        path: Some(&path),
        text: &file.text,
        range: diagnostic.range.clone(),
        line: diagnostic.start.line,
    };
    let outcome = diagnostic.step.map(|step| &step.outcome);
    let title = format!("{}{}", diagnostic.title, format_cell(diagnostic.step));
    let mut notes = outcome.map(diagnostic::list_evidence).unwrap_or_default();
    notes.extend(summary::format_line_numbers(repeats).map(|lines| format!("the same on {lines}")));
    if file.strict && outcome.is_some_and(|outcome| matches!(outcome.verdict, Verdict::Conditional | Verdict::Tested)) {
        notes.push("a strict check needs a proof from the givens alone".into());
    }
    snippet::render_snippet(diagnostic.severity, diagnostic.code, &title, &location, &notes, outcome, options.colour)
        + "\n"
}

fn render_brief(file: &FileOutcome, diagnostic: &Diagnostic<'_>) -> String {
    let Diagnostic { severity, code, title, start, step, .. } = diagnostic;
    let severity = severity.get_name();
    collapse_whitespace(&format!(
        "{}:{}:{}: {severity}[{code}]: {title}{}",
        escape_path(&file.path),
        start.line,
        start.column,
        format_cell(*step)
    )) + "\n"
}

fn format_cell(step: Option<&Step>) -> String {
    step.and_then(|step| step.cell).map_or(String::new(), |(cell, line)| format!(" (cell {cell}, line {line})"))
}

/// What holds in a file, each entry with its offset: every step if asked for, and the result of each derivation.
fn render_successes(file: &FileOutcome, options: TextOptions) -> Vec<(usize, String)> {
    let is_passing = |step: &&Step| step.outcome.code.is_none();
    let mut entries = Vec::new();
    for step in file.steps.iter().filter(is_passing).filter(|_| options.explain) {
        let heading = collapse_whitespace(&format!("{}:{}: {}", escape_path(&file.path), step.start.line, step.claim));
        entries.push((step.range.start, render_explanation(&heading, &step.outcome, options) + "\n"));
    }
    let derivations =
        file.steps.chunk_by(|a, b| a.heading == b.heading).filter(|_| Format::of(&file.path) == Format::Derivation);
    for steps in derivations.filter(|steps| steps.iter().all(|step| is_passing(&step))) {
        let (Some(last), proved) = (steps.last(), summary::count_verdicts(steps)[Verdict::Proved as usize].1) else {
            continue;
        };
        let results = steps.iter().filter(|step| !step.outcome.penalties.is_empty());
        let results: String = results.map(|step| format!(", {}", step.outcome.reason)).collect();
        let name = collapse_whitespace(&format!(
            "{} ({}, {}){results}",
            last.heading,
            escape_path(&file.path),
            format_count(proved, "step")
        ));
        entries.extend(
            (proved > 0)
                .then(|| (last.range.end, format!("{} {name}\n", options.apply_colour(Verdict::Proved, "proved")))),
        );
    }
    entries
}

/// How many steps got each verdict, and what would decide more.
pub fn render_summary(files: &[FileOutcome], options: TextOptions) -> String {
    let mut report = String::new();
    for (suggestion, count) in summary::rank_suggestions(files) {
        report += &format!("help: {} ({})\n", collapse_whitespace(suggestion), format_count(count, "step"));
    }
    let verdict_counts = summary::count_verdicts(summary::iter_steps(files));
    let verdicts = summary::format_verdict_counts(verdict_counts, |verdict, text| options.apply_colour(verdict, text))
        + &summary::describe_coverage(verdict_counts);
    format!("{report}{}{}{verdicts}\n", summary::describe_totals(files), if verdicts.is_empty() { "" } else { ": " })
}
