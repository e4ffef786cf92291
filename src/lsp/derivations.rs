//! The "insert derivation" action: a step's proof, a prior's penalty, or the closed form of an expression.

use super::positions::Positions;
use crate::check::outcome::{FileOutcome, Step, Verdict};
use crate::derive::{self, DeriveError, derive};
use crate::document::{BlockKind, Document, Edit, Format, Workspace};
use crate::explain::Line;
use crate::report::{derivation, proof, solution};
use crate::solve::{self, run_isolated, solve};
use crate::syntax::{self, Kind, Relation, queries};
use lsp_types::Position;

/// A title, and the insertion after the paragraph at `cursor`. `step` is the proved step there, with its proof.
pub fn find_insertion(
    file: &FileOutcome,
    positions: &Positions,
    cursor: Position,
    step: Option<&Step>,
) -> Option<(&'static str, Edit)> {
    let is_latex = match Format::of(&file.path) {
        Format::Latex => true,
        Format::Markdown => false,
        _ => return None,
    };
    let render_proof: fn(&[Line]) -> String = if is_latex { proof::render_latex } else { proof::render_markdown };
    let proved = step.filter(|step| step.outcome.verdict == Verdict::Proved && step.outcome.proof.len() > 1);
    let (title, formula_end, text) = match proved {
        Some(step) => ("Insert derivation of this step", step.range.end, render_proof(&step.outcome.proof)),
        None => {
            let document = Document::read(&file.path, &file.text, &Workspace::default()).ok()?;
            let formulas =
                document.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Display | BlockKind::Inline));
            let range = formulas.map(|block| block.range.clone()).find(|range| {
                let range = positions.get_range(range);
                range.start <= cursor && cursor <= range.end
            })?;
            let (title, text) = compute_derivation(document.text.get(range.clone())?, is_latex)?;
            (title, range.end, text)
        }
    };
    let offset = find_paragraph_end(&file.text, formula_end)?;
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    Some((title, Edit { range: offset..offset, text: format!("\n\n{}", text.trim_end()).replace('\n', line_end) }))
}

fn compute_derivation(formula: &str, is_latex: bool) -> Option<(&'static str, String)> {
    let formula = formula.trim().trim_end_matches(['.', ',', '?', '=', ' ']);
    let computed = run_isolated(|terms| {
        let tree = syntax::parse_statement(formula);
        Ok::<_, DeriveError>(match queries::single_link(&tree) {
            Some((_, Relation::Follows | Relation::Proportional, _)) => {
                let render = if is_latex { derivation::render_latex } else { derivation::render_markdown };
                let derived = derive(terms, &derive::Request { priors: &[formula], ..Default::default() })?;
                Some(("Insert derivation of this prior's penalty", render(terms, &derived)))
            }
            _ if tree.kind == Kind::Chain => None,
            _ => {
                let render = if is_latex { solution::render_latex } else { solution::render_markdown };
                let solved = solve(terms, &solve::Request { expression: formula, unknowns: &[], givens: &[] })?;
                let has_steps = solved.chains.iter().any(|chain| !chain.steps.is_empty());
                has_steps.then(|| ("Insert derivation of the closed form", render(&solved)))
            }
        })
    });
    computed.ok().flatten()
}

/// The end of the last line before the first blank line or `\end{document}` after `offset`.
fn find_paragraph_end(text: &str, offset: usize) -> Option<usize> {
    let mut lines = text.get(offset..)?.split_inclusive('\n');
    let first_length = lines.next().map_or(0, str::len);
    let paragraph = lines.take_while(|line| !line.trim().is_empty() && !line.contains(r"\end{document}"));
    let end = offset + first_length + paragraph.map(str::len).sum::<usize>();
    Some(text[..end].trim_end_matches(['\r', '\n']).len())
}
