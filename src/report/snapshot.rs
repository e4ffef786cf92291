//! A file's steps and verdicts as text that is independent of comments and of the proofs found.

use super::escape::{collapse_whitespace, escape_controls};
use super::text::TextOptions;
use crate::check::outcome::{FileOutcome, Severity, Verdict};
use crate::document::Format;
use similar::{Algorithm, TextDiff};

/// With this in front, insta reads a snapshot as one of its own.
const HEADER: &str = "---\nsource: derivcheck test\n---\n";

/// It has no line numbers, rules, reasons or sampled values. It is empty if the file has nothing to check.
pub fn render_snapshot(file: &FileOutcome) -> String {
    let entry =
        |label: &str, text: &str| format!("{label:<11} {}", collapse_whitespace(text)).trim_end().to_owned() + "\n";
    // A document's headings are prose, which may change freely.
    let (has_names, mut name) = (Format::of(&file.path) == Format::Derivation, "");
    let mut entries = Vec::new();
    for step in &file.steps {
        let mut text = String::new();
        if has_names && step.heading != name {
            name = &step.heading;
            text += &format!("\n[{}]\n", collapse_whitespace(name));
        }
        text += &entry(step.outcome.verdict.name(), &step.claim);
        text.extend(step.outcome.conditions.iter().map(|condition| entry("  if", condition)));
        for penalty in &step.outcome.penalties {
            text += &(entry("  lambda", &penalty.lambda) + &entry("  penalty", &penalty.term));
        }
        entries.push((step.range.start, text));
    }
    for message in file.messages.iter().filter(|message| message.severity == Severity::Error) {
        entries.push((message.range.start, entry("error", file.text.get(message.range.clone()).unwrap_or_default())));
    }
    entries.sort_by_key(|entry| entry.0);
    entries.into_iter().map(|entry| entry.1).collect::<String>().trim_start().to_owned()
}

/// What to write to a snapshot's file.
pub fn encode_snapshot(snapshot: &str) -> String {
    format!("{HEADER}{snapshot}")
}

/// The snapshot in such a file, whatever an editor or a checkout did to the ends of its lines.
pub fn decode_snapshot(stored: &str) -> String {
    let lines: String = stored.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let body = lines.strip_prefix("---\n").and_then(|rest| rest.split_once("---\n")).map_or(&*lines, |parts| parts.1);
    if body.trim().is_empty() { String::new() } else { format!("{}\n", body.trim()) }
}

/// A unified diff.
pub fn render_difference(recorded: &str, actual: &str, options: TextOptions) -> String {
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(recorded, actual);
    let diff = diff.unified_diff().context_radius(2).header("recorded", "now").to_string();
    let colourize = |line: &str| match line.chars().next() {
        Some('-') => options.apply_colour(Verdict::Refuted, line) + "\n",
        Some('+') => options.apply_colour(Verdict::Proved, line) + "\n",
        _ => format!("{line}\n"),
    };
    escape_controls(&diff).lines().map(colourize).collect()
}
