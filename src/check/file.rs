//! One file of any format, from its text to its steps.

use super::code::Code;
use super::findings::RawStep;
use super::options::Options;
use super::outcome::{FileOutcome, Message, Position, Severity, Step, Support};
use crate::document::{Document, Format, Lines, Origin, ScanError, normalize_line_endings};
use std::ops::Range;

/// The path's extension says what format the text has. Fails, with the cause, if it is not of that format.
pub fn check_file(path: &str, text: String, options: &Options<'_>) -> Result<FileOutcome, ScanError> {
    let text = normalize_line_endings(text);
    let is_derivation = Format::of(path) == Format::Derivation;
    let strict = options.strict || is_derivation;
    let (mut findings, document) = if is_derivation {
        (super::derivation::check_derivation(&text, options), Document::default())
    } else {
        let document = Document::read(path, &text, options.workspace)?;
        (super::document::check_document(&document, options), document)
    };
    let severity = if strict { Severity::Error } else { Severity::Warning };
    findings
        .source_messages
        .extend(document.source_messages.iter().map(|source_message| (severity, source_message.clone())));
    findings
        .source_messages
        .extend(document.notes.iter().map(|source_message| (Severity::Note, source_message.clone())));

    let locations =
        PositionMap { file: Lines::new(&text), cells: Lines::new(&document.text), origin: &document.origin };
    let checked = if is_derivation { &text } else { &document.text };
    let supports =
        super::graph::connect_steps(&mut findings, checked, is_derivation, &|offset| locations.get_line(offset));
    let steps = findings
        .steps
        .into_iter()
        .zip(supports)
        .map(|(found, supports)| locations.build_step(found, supports, &text, checked))
        .collect();
    let source_messages = findings.source_messages.into_iter();
    let mut messages: Vec<_> = source_messages
        .map(|(severity, source_message)| {
            locations.build_message(
                severity,
                source_message.message,
                locations.origin.map_range(source_message.span.range()),
            )
        })
        .collect();
    messages.extend(text.find(char::REPLACEMENT_CHARACTER).map(|offset| {
        let message = "this character stands for bytes that could not be decoded, so a formula that has it is not read";
        locations.build_message(
            Severity::Warning,
            message.into(),
            offset..offset + char::REPLACEMENT_CHARACTER.len_utf8(),
        )
    }));
    Ok(FileOutcome {
        path: path.into(),
        text,
        strict,
        ignored_codes: options.config.ignore.iter().filter_map(|name| Code::from_name(name)).collect(),
        steps,
        messages,
        suggestions: findings.suggestions,
    })
}

/// Turns offsets in the checked text into positions in the file.
struct PositionMap<'t> {
    file: Lines<'t>,
    cells: Lines<'t>,
    origin: &'t Origin,
}

impl PositionMap<'_> {
    fn get_position(&self, offset: usize) -> Position {
        Position { line: self.file.get_line(offset), column: self.file.get_column(offset) }
    }

    /// The file's line for a byte of the checked text.
    fn get_line(&self, offset: usize) -> usize {
        self.file.get_line(self.origin.map_range(offset..offset).start)
    }

    fn build_message(&self, severity: Severity, text: String, range: Range<usize>) -> Message {
        Message { severity, text, start: self.get_position(range.start), end: self.get_position(range.end), range }
    }

    fn build_step(
        &self,
        RawStep { mut outcome, claim, heading, uses, range, .. }: RawStep,
        supports: Vec<Support>,
        text: &str,
        checked: &str,
    ) -> Step {
        let edits = outcome.fix.as_ref().map(|fix| self.origin.map_edits(text, checked, fix.range.clone(), &fix.text));
        outcome.error = outcome.error.map(|error| self.origin.map_range(error));
        if let Some(fix) = outcome.fix.as_mut().filter(|_| self.origin.is_notebook()) {
            (fix.range, fix.text) =
                (self.origin.map_range(fix.range.clone()), self.origin.escape_replacement(fix.text.clone()));
        }
        let mut uses: Vec<_> = uses.into_iter().map(|offset| self.get_line(offset)).collect();
        uses.sort_unstable();
        uses.dedup();
        let (cell, range) = (self.origin.find_cell(range.start, &self.cells), self.origin.map_range(range));
        Step {
            outcome,
            claim,
            heading,
            uses,
            supports,
            start: self.get_position(range.start),
            end: self.get_position(range.end),
            range,
            cell,
            edits: edits.unwrap_or_default(),
            is_baselined: false,
        }
    }
}
