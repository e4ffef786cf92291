//! One page that needs nothing else: a summary, the errors, a file index, and every step behind a filter.

mod inline;
mod mathml;
mod plot;
mod step;

use super::diagnostic::{self, Diagnostic, collect_diagnostics, group_repeats};
use super::escape::{escape_html, escape_path};
use super::summary::{self, format_count};
use crate::check::outcome::{FileOutcome, Severity, Verdict};
use inline::{render_badge, render_sentence};
use mathml::Typesetter;
use std::collections::BTreeSet;
use step::render_step;

/// No script runs and nothing is fetched, even if a document's text were ever to get through as markup.
const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>derivcheck report</title>
"#;

/// The order of the filter, from the most urgent.
const VERDICTS: [Verdict; 6] =
    [Verdict::Refuted, Verdict::Conditional, Verdict::Unknown, Verdict::Tested, Verdict::Proved, Verdict::Assumed];

type VerdictCounts = [(Verdict, usize); 6];

pub fn render_files(files: &[FileOutcome], errors: &[String]) -> String {
    let typesetter = Typesetter::default();
    let mut page =
        format!("{HEAD}<style>\n{}{}</style>\n</head>\n<body>\n", include_str!("style.css"), render_filter_rules());
    page += &render_header(files, errors);
    page += &render_findings(files, Severity::Error, &typesetter);
    page += &render_findings(files, Severity::Warning, &typesetter);
    page += "<main>\n";
    page += &render_filter(files);
    page += &render_index(files);
    page.extend(files.iter().enumerate().map(|(file_index, file)| render_file(file_index, file, &typesetter)));
    page + "</main>\n</body>\n</html>\n"
}

fn iter_counts(verdict_counts: VerdictCounts) -> impl Iterator<Item = (Verdict, usize)> {
    VERDICTS.into_iter().map(move |verdict| verdict_counts[verdict as usize]).filter(|&(_, count)| count > 0)
}

fn render_path(file: &FileOutcome) -> String {
    escape_html(&escape_path(&file.path))
}

fn render_header(files: &[FileOutcome], errors: &[String]) -> String {
    let counts = iter_counts(summary::count_verdicts(summary::iter_steps(files)));
    let (bar, badges): (String, String) = counts
        .map(|(verdict, count)| {
            let name = verdict.name();
            (
                format!("<i class=\"{name}\" style=\"flex-grow:{count}\"></i>"),
                render_badge(verdict, &format!("{count} {name}")) + " ",
            )
        })
        .unzip();
    let mut items: String =
        errors.iter().map(|error| format!("<li class=\"error\">{}</li>\n", escape_html(error))).collect();
    for (advice, count) in summary::rank_suggestions(files) {
        items += &format!("<li class=\"note\">{} ({})</li>\n", render_sentence(advice), format_count(count, "step"));
    }
    format!(
        "<header><h1>{}</h1>\n<div class=\"bar\">{bar}</div>\n<p>{badges}<a href=\"#index\">Go to the files</a></p>\n<ul>\n{items}</ul></header>\n",
        summary::describe_totals(files)
    )
}

/// The findings of one `severity` in all files. Only errors start unfolded.
fn render_findings(files: &[FileOutcome], severity: Severity, typesetter: &Typesetter) -> String {
    let open = if severity == Severity::Error { " open" } else { "" };
    let mut entries = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (diagnostic, repeats) in group_repeats(collect_diagnostics(file))
            .into_iter()
            .filter(|(diagnostic, _)| diagnostic.severity == severity)
        {
            let path = render_path(file);
            entries.push(match diagnostic.step {
                Some(step) => {
                    let link = format!("<a href=\"#f{file_index}\">{path}</a>:{}", step.start.line);
                    render_step(file, step, &link, open, typesetter)
                }
                None => render_message(&format!("<a href=\"#f{file_index}\">{path}</a>, "), &diagnostic, repeats),
            });
        }
    }
    match (entries.len(), severity) {
        (0, Severity::Error) => "<h2>No errors</h2>\n".into(),
        (0, _) => String::new(),
        (count, _) => format!(
            "<details class=\"findings\"{open}><summary><h2>{}</h2></summary>\n{}</details>\n",
            format_count(count, severity.get_name()),
            entries.concat()
        ),
    }
}

fn render_message(prefix: &str, diagnostic: &Diagnostic<'_>, mut lines: BTreeSet<usize>) -> String {
    lines.insert(diagnostic.start.line);
    let (severity, lines) = (diagnostic.severity.get_name(), summary::format_line_numbers(&lines).unwrap_or_default());
    format!("<p class=\"{severity}\">{prefix}{lines}: {}</p>\n", render_sentence(diagnostic.title))
}

/// The filter needs no script: a checked box displays each element that holds a step with its verdict.
fn render_filter_rules() -> String {
    let render_rule =
        |verdict: Verdict| format!("main:has(#show-{0}:checked) .has-{0} {{ display: block; }}\n", verdict.name());
    VERDICTS.map(render_rule).concat()
}

fn render_filter(files: &[FileOutcome]) -> String {
    let boxes = iter_counts(summary::count_verdicts(summary::iter_steps(files))).map(|(verdict, count)| {
        let (name, checked) = (verdict.name(), if verdict == Verdict::Assumed { "" } else { " checked" });
        let meaning = diagnostic::describe_verdict(verdict);
        format!("<label class=\"{name}\" title=\"{meaning}\"><input type=\"checkbox\" id=\"show-{name}\"{checked}>{name} {count}</label>\n")
    });
    format!(
        "<nav class=\"filter\" aria-label=\"Verdicts to show\">\n{}<a href=\"#index\">Files</a></nav>\n",
        boxes.collect::<String>()
    )
}

/// The classes that show an element if the filter selects a verdict of `verdict_counts`.
fn render_filter_classes(verdict_counts: VerdictCounts) -> String {
    iter_counts(verdict_counts)
        .fold("filtered".into(), |classes, (verdict, _)| format!("{classes} has-{}", verdict.name()))
}

fn render_index(files: &[FileOutcome]) -> String {
    let rows = files.iter().enumerate().map(|(file_index, file)| {
        let verdict_counts = summary::count_verdicts(&file.steps);
        let badges: String = iter_counts(verdict_counts).map(|(verdict, count)| render_badge(verdict, &format!("{count} {}", verdict.name()))).collect();
        let (classes, path) = (render_filter_classes(verdict_counts), render_path(file));
        format!("<li class=\"{classes}\"><div><a href=\"#f{file_index}\">{path}</a><span class=\"badges\">{badges}</span></div></li>\n")
    });
    format!("<nav id=\"index\"><h2>Files</h2>\n<ul>\n{}</ul></nav>\n", rows.collect::<String>())
}

fn render_file(file_index: usize, file: &FileOutcome, typesetter: &Typesetter) -> String {
    let messages =
        group_repeats(collect_diagnostics(file)).into_iter().filter(|(diagnostic, _)| diagnostic.step.is_none());
    let mut body: String = messages.map(|(diagnostic, repeats)| render_message("On ", &diagnostic, repeats)).collect();
    // A message has no verdict, so its file is never filtered out.
    let classes =
        if body.is_empty() { render_filter_classes(summary::count_verdicts(&file.steps)) } else { String::new() };
    for steps in file.steps.chunk_by(|first, second| first.heading == second.heading) {
        if !steps[0].heading.is_empty() {
            body += &format!(
                "<h3 class=\"{}\">{}</h3>\n",
                render_filter_classes(summary::count_verdicts(steps)),
                escape_html(&steps[0].heading)
            );
        }
        for step in steps {
            let open = if step.outcome.penalties.is_empty() { "" } else { " open" };
            let rendered = render_step(file, step, &step.start.line.to_string(), open, typesetter);
            body +=
                &format!("<div class=\"{}\">{rendered}</div>", render_filter_classes(summary::count_verdicts([step])));
        }
    }
    format!("<section class=\"file {classes}\" id=\"f{file_index}\"><h2>{}</h2>\n{body}</section>\n", render_path(file))
}
