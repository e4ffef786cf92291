//! GitHub's workflow commands, which put errors and warnings beside the lines of a pull request.

use super::diagnostic::collect_diagnostics;
use super::escape::{escape_controls, escape_path};
use super::summary::{self, format_count};
use crate::check::outcome::{FileOutcome, Severity};

/// GitHub shows this many annotations of each severity for one workflow step.
const MAX_ANNOTATIONS: usize = 10;

fn escape_data(text: &str) -> String {
    escape_controls(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Notes are left out unless `verbose`: GitHub shows few annotations, and they would displace the errors.
pub fn render_files(files: &[FileOutcome], errors: &[String], verbose: bool) -> String {
    let mut commands: String =
        errors.iter().map(|error| format!("::error title=derivcheck::{}\n", escape_data(error))).collect();
    let mut counts = [errors.len(), 0, 0];
    for file in files {
        for diagnostic in
            collect_diagnostics(file).iter().filter(|diagnostic| verbose || diagnostic.severity != Severity::Note)
        {
            let (start, end) = (diagnostic.start, diagnostic.end);
            // GitHub ignores an annotation that has columns and spans lines.
            let columns = if start.line == end.line {
                format!(",col={},endColumn={}", start.column, end.column)
            } else {
                String::new()
            };
            let properties = format!(
                "file={},line={},endLine={}{columns}",
                escape_property(&escape_path(&file.path)),
                start.line,
                end.line
            );
            let command = if diagnostic.severity == Severity::Note { "notice" } else { diagnostic.severity.get_name() };
            counts[diagnostic.severity as usize] += 1;
            // The log shows only the message of a command.
            let location = match counts[diagnostic.severity as usize] {
                ..=MAX_ANNOTATIONS => String::new(),
                _ => format!("{}:{}: ", escape_path(&file.path), start.line),
            };
            commands += &format!(
                "::{command} {properties},title={}::{}\n",
                diagnostic.code,
                escape_data(&(location + &diagnostic.format_full()))
            );
        }
    }
    let omitted = counts.iter().zip(["error", "warning", "note"]).filter(|(count, _)| **count > MAX_ANNOTATIONS);
    let omitted: Vec<_> = omitted.map(|(count, noun)| format_count(count - MAX_ANNOTATIONS, noun)).collect();
    if !omitted.is_empty() {
        // It comes first, so that it is not itself left out.
        let notice = format!(
            "{} left out: GitHub annotates {MAX_ANNOTATIONS} of each kind, and the log has the rest",
            omitted.join(" and ")
        );
        commands.insert_str(0, &format!("::notice title=derivcheck::{notice}\n"));
    }
    let verdicts = summary::format_verdict_counts(summary::count_verdicts(summary::iter_steps(files)), |_, text| text);
    commands + format!("{}: {verdicts}", summary::describe_totals(files)).trim_end_matches([':', ' ']) + "\n"
}
