//! A generated derivation in each format. All but JSON can be read back by `check`.

use super::escape::escape_controls;
use super::{json, proof};
use crate::check::outcome::Penalty;
use crate::derive::Derivation;
use crate::explain::Line;
use crate::print::{self, Style};
use crate::solve::Given;
use crate::term::{Op, TermArena};
use serde::Serialize;

/// Comments in a `.deriv` file start no further right than this.
const COMMENT_COLUMN: usize = 84;
const PROSE_WIDTH: usize = 100;

/// A derivation as plain data. Every formula is LaTeX that `claim` reads.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// All that the steps rest on, whether it was given or the model implies it.
    pub givens: Vec<String>,
    /// The first is the arg max of the posterior, and has no rules.
    pub steps: Vec<Entry>,
    /// The negative log-likelihood less its constants, or the loss that was asked for.
    pub loss: String,
    /// What the last step adds to the loss.
    pub penalties: Vec<Penalty>,
}

/// One line of a derivation. It equals the line before.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub expression: String,
    /// The names in the rule set of all that the step's proof uses.
    pub rules: Vec<&'static str>,
    /// The step's main rule, in words.
    pub reason: String,
}

pub fn summarize_derivation(derivation: &Derivation<'_>) -> Summary {
    let rules = [Vec::new()].into_iter().chain(derivation.steps.iter().map(|step| step.proof.rules.clone()));
    let entry = |(line, rules): (Line, _)| Entry { expression: line.latex, rules, reason: line.reason };
    let penalties = derivation.penalties.iter();
    Summary {
        givens: derivation.givens.iter().map(|given| given.latex.clone()).collect(),
        steps: build_lines(derivation).into_iter().zip(rules).map(entry).collect(),
        loss: print::latex(derivation.loss),
        penalties: penalties
            .map(|penalty| Penalty { lambda: print::latex(penalty.lambda), term: print::latex(penalty.term) })
            .collect(),
    }
}

pub fn render_json(derivation: &Derivation<'_>) -> String {
    json::serialize_line(&summarize_derivation(derivation))
}

fn build_lines(derivation: &Derivation<'_>) -> Vec<Line> {
    let steps = derivation.steps.iter().map(|step| Line::new(Some(Op::Eq), step.line, derivation.start, &step.reason));
    [Line::new(None, derivation.start, derivation.start, "")].into_iter().chain(steps).collect()
}

/// `λ = …` for each penalty whose weight is not already that letter.
fn describe_weights<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>, style: Style) -> Vec<String> {
    let named = derivation.penalties.iter().filter(|penalty| penalty.name != penalty.lambda);
    named
        .map(|penalty| print::render_wrapped(terms.make(Op::Eq, &[penalty.name, penalty.lambda]), style, usize::MAX))
        .collect()
}

/// `opening a, b and c`, in lines that end between the items.
pub(super) fn format_list(opening: &str, items: impl IntoIterator<Item = String>) -> String {
    let (mut text, mut items) = (opening.to_owned(), items.into_iter().enumerate().peekable());
    while let Some((position, item)) = items.next() {
        text += match items.peek() {
            _ if position == 0 => "",
            Some(_) => ",",
            None => " and",
        };
        let line_length = text.lines().last().unwrap_or_default().chars().count() + item.chars().count();
        text.push(if line_length > PROSE_WIDTH { '\n' } else { ' ' });
        text += &item;
    }
    text
}

/// What the derivation has shown, with `inline` around each formula.
fn format_conclusion<'a>(
    terms: &TermArena<'a>,
    derivation: &Derivation<'a>,
    style: Style,
    inline: fn(String) -> String,
) -> String {
    let format_term = |term| inline(print::render_wrapped(term, style, usize::MAX));
    let opening = match derivation.penalties[..] {
        [] => "The prior adds no penalty, so the MAP estimate is the maximum-likelihood estimate: it minimises",
        _ => "The MAP estimate therefore minimises",
    };
    let mut text = format_list(opening, [format_term(derivation.build_objective(terms))]);
    if !derivation.support.is_empty() {
        text += &format_list("\nsubject to", derivation.support.iter().map(|&condition| format_term(condition)));
    }
    let weights = describe_weights(terms, derivation, style);
    if !weights.is_empty() {
        text += &format_list(",\nwith", weights.into_iter().map(inline));
    }
    text + ".\n"
}

pub fn render_text<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>) -> String {
    let givens = format_list("Let", derivation.givens.iter().map(|given| given.unicode.clone()));
    let conclusion = format_conclusion(terms, derivation, Style::Unicode, |formula| formula);
    format!("{givens}. Then\n\n{}\n{conclusion}", proof::render_text(&build_lines(derivation), "  "))
}

/// The model in a sentence, the display and the conclusion, with `gap` around the display.
fn render_typeset<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>, display: String, gap: &str) -> String {
    let inline = |formula: String| format!("${formula}$");
    let givens = format_list("Let", derivation.givens.iter().map(|given| inline(given.latex.clone())));
    format!("{givens}.\nThen\n{gap}{display}{gap}{}", format_conclusion(terms, derivation, Style::Latex, inline))
}

pub fn render_latex<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>) -> String {
    render_typeset(terms, derivation, proof::render_latex(&build_lines(derivation)), "")
}

pub fn render_markdown<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>) -> String {
    render_typeset(terms, derivation, proof::render_markdown(&build_lines(derivation)), "\n")
}

pub(super) fn render_given_lines(givens: &[Given]) -> String {
    givens.iter().map(|given| format!("given {}\n", escape_controls(&given.plain))).collect()
}

/// The rows of a chain in a `.deriv` file: `prefix`, a formula, and its reason as an aligned comment.
pub(super) fn render_commented_rows(prefix: &str, rows: &[(String, &str)]) -> String {
    let column =
        rows.iter().map(|(formula, _)| formula.len()).filter(|&length| length < COMMENT_COLUMN).max().unwrap_or(0);
    rows.iter().map(|(formula, reason)| format!("  {prefix}{formula:column$}  # {reason}\n")).collect()
}

pub fn render_deriv<'a>(terms: &TermArena<'a>, derivation: &Derivation<'a>) -> String {
    let mut text = render_given_lines(&derivation.givens);
    text += &format!("\nderivation map\n    {}\n", print::plain(derivation.start));
    let rows: Vec<_> = derivation.steps.iter().map(|step| (print::plain(step.line), &*step.reason)).collect();
    text += &render_commented_rows("= ", &rows);
    if !derivation.penalties.is_empty() {
        let weights = describe_weights(terms, derivation, Style::Plain).join(", ");
        let separator = if weights.is_empty() { "" } else { " where " };
        text += &format!("expect {}{separator}{weights}\n", print::plain(derivation.build_objective(terms)));
    }
    text
}
