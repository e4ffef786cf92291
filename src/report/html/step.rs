//! One step: what the author wrote beside how it was read, with its grounds folded under it.

use super::inline::{render_badge, render_sentence};
use super::mathml::Typesetter;
use super::plot;
use crate::check::outcome::{Applicability, FileOutcome, Outcome, Reading, Step};
use crate::document::Format;
use crate::explain::Line;
use crate::report::escape::escape_html;
use crate::report::{diagnostic, summary};

/// `location` is markup for the summary's first cell, and `attributes` are those of the step's element.
pub(super) fn render_step(
    file: &FileOutcome,
    step: &Step,
    location: &str,
    attributes: &str,
    typesetter: &Typesetter,
) -> String {
    let verdict = step.outcome.verdict;
    let written = match Format::of(&file.path) {
        Format::Derivation => format!("<code>{}</code>", escape_html(&step.claim)),
        _ => typesetter.typeset_formula(&step.claim),
    };
    let reading = render_reading(&step.outcome, typesetter)
        .map(|reading| format!("<span class=\"formula reading\">{reading}</span>"));
    let baseline = if step.is_baselined { "<span class=\"badge\">in baseline</span>" } else { "" };
    format!(
        "<details class=\"step {}\"{attributes}><summary><span class=\"location\">{location}</span>\
         <span class=\"formulas\"><span class=\"formula written\">{written}</span>{}</span>\
         <span class=\"badges\">{}{baseline}</span></summary>\n<div class=\"why\">{}</div></details>\n",
        verdict.name(),
        reading.unwrap_or_default(),
        render_badge(verdict, verdict.name()),
        render_evidence(step, typesetter),
    )
}

/// `None` for a formula that was not read, and for a declaration, which types its symbol and leaves no proposition.
fn render_reading(outcome: &Outcome, typesetter: &Typesetter) -> Option<String> {
    match outcome.reading.as_ref().filter(|reading| !reading.is_declaration())? {
        Reading { left, right, .. } if left.is_empty() || !outcome.penalties.is_empty() => {
            Some(typesetter.typeset_formula(right))
        }
        // Two elements can wrap between them.
        Reading { left, relation, right } => Some(format!(
            "{} {}",
            typesetter.typeset_formula(left),
            typesetter.typeset_formula(&format!("{relation} {right}"))
        )),
    }
}

fn render_evidence(step: &Step, typesetter: &Typesetter) -> String {
    let Outcome { code, rules, conditions, assumptions, counterexample, fix, notes, penalties, proof, .. } =
        &step.outcome;
    let mut rows = Vec::new();
    if let Some(counterexample) = counterexample {
        let values = counterexample
            .assignment
            .iter()
            .map(|(name, value)| format!("{} = {}", typesetter.typeset_formula(name), escape_html(value)));
        rows.push(("At", values.collect::<Vec<_>>().join(", ")));
        let (first, second) = diagnostic::get_sides(counterexample);
        rows.extend([(first, escape_html(&counterexample.left)), (second, escape_html(&counterexample.right))]);
    }
    rows.push(("Needs", Vec::from_iter(conditions.iter().map(|latex| typesetter.typeset_formula(latex))).join(", ")));
    match &proof[..] {
        _ if !penalties.is_empty() => {}
        [] => rows.push(("Rules", escape_html(&rules.join(", ")))),
        proof => rows.push(("Proof", proof.iter().map(|line| render_proof_line(line, typesetter)).collect())),
    }
    rows.push(("Assumes", render_sentence(&assumptions.join(", "))));
    if step
        .outcome
        .reading
        .iter()
        .any(|reading| [&reading.left, &reading.right].iter().any(|side| side.contains(r"{count}_")))
    {
        rows.push(("Note", "“count” with an index is the number of its values, which the text does not name".into()));
    }
    rows.push(("Uses", summary::format_line_numbers(&step.uses).unwrap_or_default()));
    rows.extend(notes.iter().map(|note| ("Note", render_sentence(note))));
    rows.extend(step.cell.map(|(cell, line)| ("Cell", format!("{cell}, line {line}"))));
    rows.push(("Source", format!("<code>{}</code>", escape_html(&step.claim))));
    rows.extend(fix.iter().map(|fix| {
        let label = if fix.applicability == Applicability::Safe { "Safe fix" } else { "Suggestion" };
        (label, format!("<code class=\"fix\">{}</code>", escape_html(&fix.text)))
    }));
    rows.extend(code.map(|code| ("Code", format!("<code>{}</code>", code.get_name()))));
    let rows =
        rows.iter().filter(|row| !row.1.is_empty()).map(|(name, value)| format!("<dt>{name}</dt><dd>{value}</dd>"));
    let title = render_sentence(diagnostic::get_title(&step.outcome));
    format!("<p>{title}</p><dl>{}</dl>{}", rows.collect::<String>(), plot::render_figure(penalties, typesetter))
}

fn render_proof_line(line: &Line, typesetter: &Typesetter) -> String {
    let formula = typesetter.typeset_formula(&format!("{} {}", line.latex_relation, line.latex));
    format!("<div class=\"proof\">{formula}<span class=\"note\">{}</span></div>", escape_html(&line.reason))
}
