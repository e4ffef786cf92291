//! The diagnostics, hovers, code actions and inlay hints of a checked document.

use super::derivations::find_insertion;
use super::positions::Positions;
use super::protocol::{CodeAction, TextDocumentEdit, VersionedUri, WorkspaceEdit};
use super::settings::Settings;
use crate::check::isolation::catch_panic;
use crate::check::outcome::{Applicability, FileOutcome, Severity, Step, Verdict};
use crate::document::Edit;
use crate::report::diagnostic::{self, collect_diagnostics};
use crate::report::{self, collapse_whitespace, escape_controls, text};
use lsp_types::{
    CodeActionKind, Diagnostic, DiagnosticSeverity, Hover, HoverContents, InlayHint, MarkupContent, MarkupKind,
    NumberOrString, Position, Range, TextEdit,
};

pub const SOURCE: &str = "derivcheck";
pub const INSERTION_KIND: CodeActionKind = CodeActionKind::REFACTOR_REWRITE;

pub struct Responses {
    file: FileOutcome,
    positions: Positions,
    /// Whether the steps have their readings and proofs.
    pub explains: bool,
}

impl Responses {
    pub fn new(file: FileOutcome, explains: bool) -> Self {
        Responses { positions: Positions::new(&file.text), file, explains }
    }

    pub fn build_diagnostics(&self, settings: &Settings) -> Vec<Diagnostic> {
        let diagnostics = collect_diagnostics(&self.file);
        let shown = diagnostics.iter().filter(|diagnostic| settings.notes || diagnostic.severity != Severity::Note);
        shown.map(|diagnostic| self.convert_diagnostic(diagnostic)).collect()
    }

    fn convert_diagnostic(&self, diagnostic: &diagnostic::Diagnostic<'_>) -> Diagnostic {
        let error = diagnostic.step.and_then(|step| step.outcome.error.as_ref()).filter(|error| !error.is_empty());
        Diagnostic {
            range: self.positions.get_range(error.unwrap_or(&diagnostic.range)),
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(diagnostic.code.into())),
            source: Some(SOURCE.into()),
            message: escape_controls(&diagnostic.format_full()).into(),
            ..Diagnostic::default()
        }
    }

    /// The step whose right side is at this position, or else the next one on its line, whose left side may be.
    fn find_step(&self, at: Position) -> Option<(&Step, Range)> {
        let iter_ranges = || self.file.steps.iter().map(|step| (step, self.positions.get_range(&step.range)));
        iter_ranges()
            .find(|(_, range)| range.start <= at && at <= range.end)
            .or_else(|| iter_ranges().find(|(_, range)| range.start.line == at.line && at < range.start))
    }

    pub fn build_hover(&self, position: Position, settings: &Settings) -> Option<Hover> {
        let (step, range) = self.find_step(position)?;
        let description = describe_step(step);
        let content = match settings.shows_markdown {
            // The fence is longer than any run of backticks, so the document's text is never rendered as markup.
            true => {
                let fence = "`".repeat(3 + description.split(|c| c != '`').map(str::len).max().unwrap_or(0));
                MarkupContent { kind: MarkupKind::Markdown, value: format!("{fence}text\n{description}{fence}") }
            }
            false => MarkupContent { kind: MarkupKind::PlainText, value: description },
        };
        Some(Hover { contents: HoverContents::Markup(content), range: Some(range) })
    }

    /// The fixes of the steps on `lines`.
    pub fn build_quick_fixes(&self, lines: Range, document: &VersionedUri, settings: &Settings) -> Vec<CodeAction> {
        let overlaps_lines = |bytes| {
            let range = self.positions.get_range(bytes);
            range.start.line <= lines.end.line && lines.start.line <= range.end.line
        };
        let diagnostics = collect_diagnostics(&self.file);
        let actions = diagnostics.iter().filter_map(|diagnostic| {
            let step = diagnostic.step?;
            let fix =
                step.outcome.fix.as_ref().filter(|fix| overlaps_lines(&fix.range) || overlaps_lines(&step.range))?;
            let action = lsp_types::CodeAction {
                title: format!("Change to {}", collapse_whitespace(&fix.text)),
                kind: Some(CodeActionKind::QUICKFIX),
                is_preferred: Some(fix.applicability == Applicability::Safe),
                diagnostics: Some(vec![self.convert_diagnostic(diagnostic)]),
                ..Default::default()
            };
            Some(CodeAction { action, edit: self.build_edit(&step.edits, document, settings) })
        });
        actions.collect()
    }

    fn build_edit(&self, edits: &[Edit], document: &VersionedUri, settings: &Settings) -> WorkspaceEdit {
        let edits =
            edits.iter().map(|edit| TextEdit::new(self.positions.get_range(&edit.range), edit.text.clone())).collect();
        match settings.takes_versioned_edits {
            true => WorkspaceEdit::DocumentChanges([TextDocumentEdit { text_document: document.clone(), edits }]),
            false => WorkspaceEdit::Changes([(document.uri.clone(), edits)].into()),
        }
    }

    /// Whether the step at `cursor` has a proof that this check did not write out.
    pub fn lacks_proof(&self, cursor: Position) -> bool {
        !self.explains && self.find_step(cursor).is_some_and(|(step, _)| step.outcome.verdict == Verdict::Proved)
    }

    /// The action that inserts a derivation for the formula at `cursor`.
    pub fn build_insertion(
        &self,
        cursor: Position,
        document: &VersionedUri,
        settings: &Settings,
    ) -> Option<CodeAction> {
        let step = self.find_step(cursor).map(|(step, _)| step);
        let (title, edit) = catch_panic(|| find_insertion(&self.file, &self.positions, cursor, step)).ok()??;
        let action = lsp_types::CodeAction { title: title.into(), kind: Some(INSERTION_KIND), ..Default::default() };
        Some(CodeAction { action, edit: self.build_edit(&[edit], document, settings) })
    }

    /// An inlay hint after each proved step, which tells it from one that was never found.
    pub fn build_inlay_hints(&self, within: Range) -> Vec<InlayHint> {
        let proved = self.file.steps.iter().filter(|step| step.outcome.verdict == Verdict::Proved);
        let ends = proved.map(|step| self.positions.get_position(step.range.end));
        let visible = ends.filter(|&end| within.start <= end && end <= within.end);
        let build_hint = |position| InlayHint {
            position,
            label: String::from("✓").into(),
            tooltip: Some(String::from("proved").into()),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        };
        visible.map(build_hint).collect()
    }
}

/// The verdict, the proof or the counterexample, how the step was read, and its repair.
fn describe_step(step: &Step) -> String {
    let outcome = &step.outcome;
    let reading = outcome
        .reading
        .iter()
        .filter(|reading| !reading.is_declaration())
        .map(|reading| format!("read as: {} {} {}", reading.left, reading.relation, reading.right));
    let uses = report::format_line_numbers(&step.uses).map(|lines| format!("uses {lines}"));
    let details = reading.chain(uses).chain(outcome.fix.iter().map(|fix| format!("fix: {}", fix.text)));
    let details: String = details.map(|line| format!("  {}\n", collapse_whitespace(&line))).collect();
    text::render_explanation(&collapse_whitespace(&step.claim), outcome, text::TextOptions::default()) + &details
}
