//! The lines of a proof, each with its reason: for a terminal, for LaTeX and for Markdown.

use crate::explain::Line;
use crate::print;

/// Reasons stand in a column beside the lines if that fits in this many characters, and else under them.
const MAX_LINE_WIDTH: usize = 120;
/// A typeset reason stands in the margin up to this length, and else in a note under the display.
const MAX_MARGIN_LENGTH: usize = 40;
/// How many letters fit across the page of a LaTeX article.
const PAGE_WIDTH: usize = 64;

/// Each line starts with `indent`.
pub fn render_text(lines: &[Line], indent: &str) -> String {
    let relation_width = lines.iter().map(|line| measure_width(line.relation)).max().unwrap_or(0).min(1);
    let formulas: Vec<_> =
        lines.iter().map(|line| format!("{indent}{:relation_width$} {}", line.relation, line.unicode)).collect();
    let max_reason_width = lines.iter().map(|line| measure_width(&line.reason)).max().unwrap_or(0);
    let needed = formulas.iter().zip(lines).filter(|(_, line)| !line.reason.is_empty());
    let (fitting, wide): (Vec<_>, Vec<_>) = needed
        .map(|(formula, _)| measure_width(formula) + 3)
        .partition(|column| column + max_reason_width <= MAX_LINE_WIDTH);
    let reason_column = fitting.iter().max().copied().filter(|_| fitting.len() > wide.len());
    let column = reason_column.unwrap_or(indent.len() + 6);
    let row = |(formula, line): (&String, &Line)| match reason_column
        .and_then(|column| column.checked_sub(measure_width(formula) + 1))
    {
        _ if line.reason.is_empty() => format!("{formula}\n"),
        Some(gap) => format!("{formula} {:gap$}{}\n", "", line.reason),
        None => format!("{formula}\n{:column$}{}\n", "", line.reason),
    };
    formulas.iter().zip(lines).map(row).collect()
}

/// Combining accents take no room.
fn measure_width(text: &str) -> usize {
    text.chars().filter(|character| !matches!(character, '\u{300}'..='\u{36f}' | '\u{20d7}')).count()
}

/// An `align*` display, which needs only `amsmath` and `amssymb`. LaTeX moves a reason down where it has no room.
pub fn render_latex(lines: &[Line]) -> String {
    let (rows, notes) = render_rows(lines, |reason| format!(" \\tag{{{reason}}}"), escape_latex);
    format!("\\begin{{align*}}\n{rows}\n\\end{{align*}}\n{notes}")
}

/// A display that MathJax and KaTeX both typeset.
pub fn render_markdown(lines: &[Line]) -> String {
    let (rows, notes) = render_rows(lines, |reason| format!(" && \\text{{({reason})}}"), str::to_owned);
    format!("$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$\n{}{notes}", if notes.is_empty() { "" } else { "\n" })
}

/// The rows of an alignment, and the notes that hold the reasons if they are too long for its margin.
fn render_rows(lines: &[Line], margin: impl Fn(&str) -> String, escape: fn(&str) -> String) -> (String, String) {
    let uses_footnotes = lines.iter().any(|line| line.reason.len() > MAX_MARGIN_LENGTH);
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    for line in lines {
        let label = match line.reason.as_str() {
            "" => String::new(),
            reason if uses_footnotes => {
                let letter = char::from(b'a' + notes.len().min(25) as u8);
                notes.push(format!("Step ({letter}): {}.\n", escape(reason)));
                margin(&letter.to_string())
            }
            reason => margin(&escape_latex(reason)),
        };
        let relation = if line.latex_relation.is_empty() { String::new() } else { format!("{} ", line.latex_relation) };
        let formula = print::break_into_rows(&line.latex, PAGE_WIDTH).join(" \\\\\n  &\\qquad ");
        rows.push(format!("  &{relation}{formula}{label}"));
    }
    (rows.join(" \\\\\n"), notes.concat())
}

/// A rule's description as LaTeX text.
fn escape_latex(text: &str) -> String {
    let escaped = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        '^' | '~' => format!("\\{character}{{}}"),
        'Γ' => "$\\Gamma$".into(),
        _ => character.into(),
    };
    text.chars().map(escaped).collect()
}
