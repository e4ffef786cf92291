//! The dependency graph of the steps, and the propagation of cycles and defects to dependent steps.

use super::findings::{Findings, RawStep};
use super::outcome::{Outcome, Severity, Support, Verdict};
use crate::syntax::{SourceMessage, Span};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most characters of a fact that are quoted, and the most lines of a cycle that are listed.
const MAX_QUOTE_LENGTH: usize = 120;
const MAX_CYCLE_LENGTH: usize = 8;

/// Returns the dependencies of each step, and withdraws the verdict of a step that depends on a cycle or on an unproved result.
/// `get_line` gives the line of a byte of `text`.
pub fn connect_steps(
    findings: &mut Findings,
    text: &str,
    is_derivation: bool,
    get_line: &dyn Fn(usize) -> usize,
) -> Vec<Vec<Support>> {
    let supports = find_supports(&findings.steps, text, get_line);
    let lines: Vec<usize> = findings.steps.iter().map(|step| get_line(step.range.start)).collect();
    let defects = vec![None; lines.len()];
    let mut analysis = GraphAnalysis { steps: &mut findings.steps, supports: &supports, lines, is_derivation, defects };
    for component in find_components(&supports) {
        analysis.break_cycle(&component);
        component.into_iter().for_each(|step| analysis.inherit_defect(step));
    }
    findings
        .source_messages
        .extend(analysis.report_tainted_results().into_iter().map(|source_message| (Severity::Note, source_message)));
    supports
}

fn find_supports(steps: &[RawStep], text: &str, get_line: &dyn Fn(usize) -> usize) -> Vec<Vec<Support>> {
    let by_right: BTreeMap<usize, usize> = steps.iter().zip(0..).map(|(step, n)| (step.range.start, n)).collect();
    let by_left: FxHashMap<usize, usize> = steps.iter().zip(0..).map(|(step, n)| (step.left, n)).collect();
    let find_step_at =
        |offset: usize| by_right.range(..=offset).next_back().map(|(_, &n)| n).filter(|&n| offset < steps[n].range.end);
    let collect_supports = |(step, own): (&RawStep, usize)| {
        let previous = find_step_at(step.left).filter(|&previous| previous < own);
        let mut supports: Vec<_> = previous.map(Support::Previous).into_iter().collect();
        let mut uses = step.uses.clone();
        uses.sort_unstable();
        for offset in uses {
            let support = match find_step_at(offset).or(by_left.get(&offset).copied().filter(|&other| other != own)) {
                Some(other) if Some(other) == previous => continue,
                Some(other) => Support::Step(other),
                None => Support::Fact { line: get_line(offset), text: quote_fact(text, offset) },
            };
            supports.push(support);
        }
        supports.dedup();
        supports
    };
    steps.iter().zip(0..).map(collect_supports).collect()
}

/// The fact that starts at a byte, as far as its line or its formula goes.
fn quote_fact(text: &str, offset: usize) -> String {
    let start: String = text.get(offset..).unwrap_or_default().trim_start().chars().take(MAX_QUOTE_LENGTH).collect();
    let ends = ["\n", "$", "\\)", "\\]", "-->", " #"].iter().filter_map(|end| start.find(end));
    start[..ends.min().unwrap_or(start.len())].trim_end().to_owned()
}

/// The strongly connected components. A component comes after all those that it depends on.
fn find_components(supports: &[Vec<Support>]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let nodes: Vec<_> = supports.iter().map(|_| graph.add_node(())).collect();
    for (&node, supports) in nodes.iter().zip(supports) {
        graph.extend_with_edges(supports.iter().filter_map(Support::step).map(|other| (node, nodes[other])));
    }
    // Kosaraju's algorithm, unlike Tarjan's, does not recurse along a long chain.
    let sorted = |component: Vec<NodeIndex<usize>>| {
        let mut steps: Vec<_> = component.into_iter().map(NodeIndex::index).collect();
        steps.sort_unstable();
        steps
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(sorted).collect()
}

struct GraphAnalysis<'f> {
    steps: &'f mut [RawStep],
    supports: &'f [Vec<Support>],
    lines: Vec<usize>,
    is_derivation: bool,
    /// For each step, the worst one among itself and all that it rests on, if any has a defect.
    defects: Vec<Option<usize>>,
}

impl GraphAnalysis<'_> {
    fn get_verdict(&self, step: usize) -> Verdict {
        self.steps[step].outcome.verdict
    }

    /// The steps whose results this one uses, as opposed to the one that it continues.
    fn iter_cited(&self, step: usize) -> impl Iterator<Item = usize> {
        self.supports[step].iter().filter(|support| matches!(support, Support::Step(_))).filter_map(Support::step)
    }

    fn break_cycle(&mut self, component: &[usize]) {
        let is_inside = |other: usize| component.binary_search(&other).is_ok();
        let mut citing_steps: Vec<_> =
            component.iter().copied().filter(|&step| self.iter_cited(step).any(is_inside)).collect();
        let mut lines: Vec<_> = citing_steps.iter().map(|&step| self.lines[step].to_string()).collect();
        lines.dedup();
        if lines.len() > MAX_CYCLE_LENGTH {
            lines.splice(MAX_CYCLE_LENGTH.., ["…".to_owned()]);
        }
        citing_steps.retain(|&step| !matches!(self.get_verdict(step), Verdict::Refuted | Verdict::Assumed));
        for step in citing_steps {
            self.steps[step].outcome = Outcome::unknown(match lines.len() {
                1 => "circular reasoning: this step uses the result that it helps to prove".to_owned(),
                _ => format!("circular reasoning: the steps at lines {} rest on each other", lines.join(", ")),
            });
        }
    }

    /// The most severe defect: a refuted step before any other, and the first of those.
    fn find_worst_defect(&self, steps: impl Iterator<Item = usize>) -> Option<usize> {
        steps
            .filter_map(|step| self.defects[step])
            .min_by_key(|&defect| (self.get_verdict(defect) != Verdict::Refuted, defect))
    }

    fn inherit_defect(&mut self, step: usize) {
        // A document often uses results from elsewhere, so only a refuted step is a defect there.
        self.defects[step] = match self.get_verdict(step) {
            Verdict::Proved | Verdict::Assumed => None,
            verdict => (self.is_derivation || verdict == Verdict::Refuted).then_some(step),
        };
        let cited = self.find_worst_defect(self.iter_cited(step));
        self.defects[step] = self.find_worst_defect(self.supports[step].iter().filter_map(Support::step).chain([step]));
        let Some(defect) = cited.filter(|&defect| defect != step && self.get_verdict(step) != Verdict::Refuted) else {
            return;
        };
        let note = self.describe_defect(defect);
        let outcome = &mut self.steps[step].outcome;
        match outcome.verdict {
            Verdict::Proved | Verdict::Tested | Verdict::Conditional if self.is_derivation => {
                *outcome = Outcome { reading: outcome.reading.take(), ..Outcome::unknown(note) };
            }
            Verdict::Unknown if self.is_derivation => {}
            _ => outcome.notes.push(note),
        }
    }

    fn describe_defect(&self, defect: usize) -> String {
        let kind = if self.get_verdict(defect) == Verdict::Refuted { "refuted" } else { "unproved" };
        format!("this result rests on the {kind} step at line {}", self.lines[defect])
    }

    /// The last step of each chain, if it holds by itself but rests on a refuted one.
    fn report_tainted_results(&self) -> Vec<SourceMessage> {
        let mut is_last = vec![true; self.steps.len()];
        for support in self.supports.iter().flatten() {
            if let Support::Previous(previous) = *support {
                is_last[previous] = false;
            }
        }
        let holding = (0..self.steps.len())
            .filter(|&step| is_last[step] && matches!(self.get_verdict(step), Verdict::Proved | Verdict::Tested));
        let source_message = |step: usize| {
            let defect = self.defects[step].filter(|&defect| self.get_verdict(defect) == Verdict::Refuted)?;
            let range = &self.steps[step].range;
            Some(SourceMessage::new(self.describe_defect(defect), Span { start: range.start, end: range.end }))
        };
        holding.filter_map(source_message).collect()
    }
}
