//! The library's results as LaTeX displays, for a notebook.

use super::{derivation, proof, solution};
use crate::explain::Line;

/// `rows` are a relation, a formula and a reason each. A row with no relation starts a new chain.
fn render_rows<'r>(
    rows: impl Iterator<Item = (&'static str, &'r String, &'r String)>,
    conditions: &[String],
) -> String {
    let lines: Vec<_> = rows
        .map(|(relation, latex, reason)| Line {
            relation,
            latex_relation: relation,
            latex: latex.clone(),
            unicode: String::new(),
            reason: if relation.is_empty() { String::new() } else { reason.clone() },
        })
        .collect();
    let displays: String = lines.chunk_by(|_, next| !next.relation.is_empty()).map(proof::render_markdown).collect();
    match conditions {
        [] => displays,
        _ => format!("Let ${}$.\n{displays}", conditions.join("$, $")),
    }
}

impl derivation::Summary {
    /// The givens and the steps, as text with `$` and `$$` formulas.
    pub fn typeset(&self) -> String {
        let rows = self.steps.iter().enumerate();
        render_rows(
            rows.map(|(index, step)| (if index == 0 { "" } else { "=" }, &step.expression, &step.reason)),
            &self.givens,
        )
    }
}

impl solution::Summary {
    /// The givens and the steps, as text with `$` and `$$` formulas.
    pub fn typeset(&self) -> String {
        render_rows(self.steps.iter().map(|step| (step.relation, &step.expression, &step.reason)), &self.givens)
    }
}
