//! A computed closed form with its proof, in each format. All but JSON can be read back by `check`.

use super::derivation::{format_list, render_commented_rows, render_given_lines};

use super::{json, proof};
use crate::explain::Line;
use crate::print::{self, Style};
use crate::solve::{Answer, Chain, Given, Solution, format_relation};
use crate::term::{Op, Term};
use serde::Serialize;

/// A solution as plain data. Every formula is LaTeX that `claim` reads.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The closed form. Several unknowns give a tuple, and several roots a set.
    pub result: String,
    /// The components of a tuple, the roots, or the arguments of a distribution. Empty for a single value.
    pub parameters: Vec<String>,
    /// What the result needs beyond the input.
    pub conditions: Vec<String>,
    /// All that the steps rest on: the input's givens, inferred shapes and `conditions`.
    pub givens: Vec<String>,
    pub steps: Vec<Entry>,
}

/// One line of a proof.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Its relation to the previous line. Empty on the first line of a chain.
    pub relation: &'static str,
    pub expression: String,
    /// The names in the rule set of all that the step's proof uses.
    pub rules: Vec<&'static str>,
    /// The step's main rule in words, or the purpose of the chain that the line starts.
    pub reason: String,
}

pub fn summarize_solution(solution: &Solution<'_>) -> Summary {
    let format_all = |values: &[Term<'_>]| values.iter().map(|&value| print::latex(value)).collect::<Vec<_>>();
    let (result, parameters) = match &solution.answer {
        Answer::Value(value) | Answer::Described { value, .. } => (print::latex(*value), Vec::new()),
        Answer::Distribution { distribution, .. } => (print::latex(*distribution), format_all(distribution.args())),
        Answer::Roots { roots, .. } => join_values(format_all(roots), [r"\{", r"\}"]),
        Answer::Assignments(pairs) => join_values(pairs.iter().map(|pair| print::latex(pair.1)).collect(), ["(", ")"]),
    };
    let mut steps = Vec::new();
    for chain in &solution.chains {
        let first = chain.justification.as_ref().map_or(Vec::new(), |(_, proof)| proof.rules.clone());
        let rules = [first].into_iter().chain(chain.steps.iter().map(|step| step.proof.rules.clone()));
        steps.extend(build_lines(chain).into_iter().zip(rules).map(|(line, rules)| Entry {
            relation: line.latex_relation,
            expression: line.latex,
            rules,
            reason: if line.relation.is_empty() { chain.title.into() } else { line.reason },
        }));
    }
    let givens = solution.givens.iter().map(|given| given.latex.clone()).collect();
    Summary { result, parameters, conditions: format_all(&solution.conditions), givens, steps }
}

fn join_values(values: Vec<String>, [open, close]: [&str; 2]) -> (String, Vec<String>) {
    match &values[..] {
        [only] => (only.clone(), Vec::new()),
        _ => (format!("{open}{}{close}", values.join(", ")), values),
    }
}

pub fn render_json(solution: &Solution<'_>) -> String {
    json::serialize_line(&summarize_solution(solution))
}

fn build_lines(chain: &Chain<'_>) -> Vec<Line> {
    let steps = chain.steps.iter().map(|step| Line::new(Some(step.relation), step.line, chain.start, &step.reason));
    let reason = chain.justification.as_ref().map_or("", |(reason, _)| reason);
    [Line::new(None, chain.start, chain.start, reason)].into_iter().chain(steps).collect()
}

/// All chains as one list of lines, each chain with its title as the reason of its first line.
pub fn flatten_chains(solution: &Solution<'_>) -> Vec<Line> {
    let build_titled = |chain: &Chain<'_>| {
        let mut lines = build_lines(chain);
        if solution.chains.len() > 1 && chain.justification.is_none() {
            lines[0].reason = chain.title.to_lowercase();
        }
        lines
    };
    solution.chains.iter().flat_map(build_titled).collect()
}

/// The givens, each chain under its title, and the result. `gap` surrounds each display.
fn render_prose(solution: &Solution<'_>, style: Style, display: fn(&[Line]) -> String, gap: &str) -> String {
    let inline = |formula: String| if style == Style::Latex { format!("${formula}$") } else { formula };
    let format_text = |term: Term<'_>| print::render_wrapped(term, style, usize::MAX);
    let format_given =
        |given: &Given| inline(if style == Style::Latex { &given.latex } else { &given.unicode }.clone());
    let mut text = match solution.givens[..] {
        [] => String::new(),
        _ => format_list("Let", solution.givens.iter().map(format_given)) + ".\n",
    };
    for chain in &solution.chains {
        if solution.chains.len() > 1 {
            text += if text.ends_with(".\n") { gap } else { "" };
            text += &format!("{}:\n", chain.title);
        }
        text += if text.is_empty() { "" } else { gap };
        text += &(display(&build_lines(chain)) + gap);
    }
    let equate = |unknown, value| inline(format!("{} = {}", format_text(unknown), format_text(value)));
    text += &match &solution.answer {
        Answer::Value(value) => format_list("The result is", [inline(format_text(*value))]),
        Answer::Described { value, description } => {
            format_list("The result is", [inline(format_text(*value))]) + ", " + description
        }
        Answer::Distribution { distribution, variable } => {
            let opening = if variable.is_some() { "The posterior is" } else { "The distribution is" };
            format_list(opening, [inline(format_text(*distribution))])
        }
        Answer::Roots { unknown, roots } => {
            let opening = if roots.len() == 1 { "The solution is" } else { "The solutions are" };
            format_list(opening, roots.iter().map(|&root| equate(*unknown, root)))
        }
        Answer::Assignments(pairs) => format_list("The solution is", pairs.iter().map(|pair| equate(pair.0, pair.1))),
    };
    if !solution.conditions.is_empty() {
        text += &format_list(
            ",\nprovided that",
            solution.conditions.iter().map(|&condition| inline(format_text(condition))),
        );
    }
    text + ".\n"
}

pub fn render_text(solution: &Solution<'_>) -> String {
    render_prose(solution, Style::Unicode, |lines| proof::render_text(lines, "  "), "\n")
}

pub fn render_latex(solution: &Solution<'_>) -> String {
    render_prose(solution, Style::Latex, proof::render_latex, "")
}

pub fn render_markdown(solution: &Solution<'_>) -> String {
    render_prose(solution, Style::Latex, proof::render_markdown, "\n")
}

/// A row that has `and` outside brackets would be several chains.
fn format_line(line: Term<'_>) -> String {
    if line.op() == Op::And { format!("({})", print::plain(line)) } else { print::plain(line) }
}

pub fn render_deriv(solution: &Solution<'_>) -> String {
    let mut text = render_given_lines(&solution.givens);
    if let Answer::Distribution { variable: Some(variable), .. } = solution.answer {
        text += &format!("wrt {}\n", print::plain(variable));
    }
    for (index, chain) in solution.chains.iter().enumerate() {
        let indent = if chain.start.op().is_proposition() { "      " } else { "    " };
        text += if text.is_empty() { "" } else { "\n" };
        text += &format!("# {}.\nderivation part-{}\n{indent}{}\n", chain.title, index + 1, format_line(chain.start));
        let format_row = |relation: Op, line| format!("{} {}", format_relation(relation), format_line(line));
        let rows: Vec<_> =
            chain.steps.iter().map(|step| (format_row(step.relation, step.line), &*step.reason)).collect();
        text += &render_commented_rows("", &rows);
    }
    text
}
