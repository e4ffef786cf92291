//! Which step rests on which, as DOT and Mermaid.

use super::escape::collapse_whitespace;
use crate::check::outcome::{FileOutcome, Support, Verdict};
use std::collections::HashMap;

/// A label is broken into lines of this many characters, and cut short after so many.
const LABEL_WIDTH: usize = 56;
const MAX_LABEL_LINES: usize = 4;

struct Node {
    name: String,
    label: Vec<String>,
    /// `None` for a fact.
    verdict: Option<Verdict>,
}

struct Edge {
    from: String,
    to: String,
    /// It joins two steps of a chain, as opposed to a step and something that it uses.
    is_chain: bool,
}

fn build_graph(file: &FileOutcome) -> (Vec<Node>, Vec<Edge>) {
    let (mut nodes, mut edges, mut facts) = (Vec::new(), Vec::new(), HashMap::new());
    let step_name = |index: usize| format!("step{}", index + 1);
    for (index, step) in file.steps.iter().enumerate() {
        for support in &step.supports {
            let from = match support {
                Support::Previous(other) | Support::Step(other) => step_name(*other),
                Support::Fact { line, text } => {
                    let name = format!("fact{}", facts.len() + 1);
                    let add = || {
                        nodes.push(Node {
                            name: name.clone(),
                            label: wrap_label(format!("line {line}"), text),
                            verdict: None,
                        });
                        name
                    };
                    facts.entry((line, text)).or_insert_with(add).clone()
                }
            };
            edges.push(Edge { from, to: step_name(index), is_chain: matches!(support, Support::Previous(_)) });
        }
        let (verdict, continues_chain) =
            (step.outcome.verdict, matches!(step.supports.first(), Some(Support::Previous(_))));
        let heading =
            if continues_chain || step.heading.is_empty() { String::new() } else { format!("{}, ", step.heading) };
        let title = format!("{heading}line {}: {}", step.start.line, verdict.name());
        nodes.push(Node { name: step_name(index), label: wrap_label(title, &step.claim), verdict: Some(verdict) });
    }
    (nodes, edges)
}

fn wrap_label(title: String, formula: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in collapse_whitespace(formula).split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < LABEL_WIDTH => *line += &format!(" {word}"),
            _ => lines.extend(word.chars().collect::<Vec<_>>().chunks(LABEL_WIDTH).map(String::from_iter)),
        }
    }
    if lines.len() > MAX_LABEL_LINES {
        lines.splice(MAX_LABEL_LINES.., ["…".to_owned()]);
    }
    lines.insert(0, collapse_whitespace(&title));
    lines
}

fn get_fill_colour(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "#d3f0d6",
        Verdict::Conditional => "#fbeab5",
        Verdict::Tested => "#d5ebf7",
        Verdict::Refuted => "#f9cfcf",
        Verdict::Assumed => "#ffffff",
        Verdict::Unknown => "#e4e4e4",
    }
}

pub fn render_dot(file: &FileOutcome) -> String {
    // Graphviz reads `\N` and `&lt;` even in a quoted label.
    let escape = |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + "\\l";
    let (nodes, edges) = build_graph(file);
    let mut text =
        String::from("digraph steps {\n  node [shape=box, style=filled, fontname=monospace, fontsize=10];\n");
    for Node { name, label, verdict } in nodes {
        let attributes =
            verdict.map_or("style=rounded".to_owned(), |verdict| format!("fillcolor=\"{}\"", get_fill_colour(verdict)));
        text += &format!("  {name} [label=\"{}\", {attributes}];\n", label.iter().map(escape).collect::<String>());
    }
    for Edge { from, to, is_chain } in edges {
        text += &format!("  {from} -> {to} [{}];\n", if is_chain { "weight=10" } else { "style=dashed" });
    }
    text + "}\n"
}

pub fn render_mermaid(file: &FileOutcome) -> String {
    // A label may hold HTML, Markdown, `$$` maths, icons and directives, so all but the plainest marks go by number.
    let escape = |line: &String| -> String {
        let is_plain = |c: char| c.is_alphanumeric() || " ,=+/^()".contains(c) || !c.is_ascii();
        line.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
    };
    let (nodes, edges) = build_graph(file);
    let mut text = String::from("flowchart TD\n");
    for Node { name, label, verdict } in &nodes {
        let label = label.iter().map(escape).collect::<Vec<_>>().join("<br>");
        text += &match verdict {
            Some(verdict) => format!("  {name}[\"{label}\"]:::{}\n", verdict.name()),
            None => format!("  {name}(\"{label}\")\n"),
        };
    }
    for Edge { from, to, is_chain } in edges {
        text += &format!("  {from} {} {to}\n", if is_chain { "-->" } else { "-.->" });
    }
    for verdict in Verdict::ALL.into_iter().filter(|&verdict| nodes.iter().any(|node| node.verdict == Some(verdict))) {
        text += &format!("  classDef {} fill:{},color:#000\n", verdict.name(), get_fill_colour(verdict));
    }
    text
}
