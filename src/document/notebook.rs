//! A Jupyter notebook: its text cells in order, as one text with its offsets in the JSON.

use super::context::Context;
use super::error::ScanError;
use super::project::{read_script, read_settings};
use super::scanner::{Dialect, Scanner};
use super::{Block, BlockKind, Document, Format};
use crate::syntax::{SourceMessage, Span};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::borrow::Cow;

/// Version 4 has `cells`, and version 3 has `worksheets` that have them.
#[derive(Deserialize)]
struct Notebook<'j> {
    #[serde(borrow)]
    cells: Option<Vec<Cell<'j>>>,
    #[serde(borrow)]
    worksheets: Option<Vec<Worksheet<'j>>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Worksheet<'j> {
    #[serde(borrow)]
    cells: Vec<Cell<'j>>,
}

#[derive(Deserialize)]
struct Cell<'j> {
    cell_type: String,
    #[serde(borrow, alias = "input")]
    source: Option<&'j RawValue>,
    /// Of a heading cell.
    level: Option<usize>,
    #[serde(default)]
    metadata: Value,
}

enum CellContent {
    Text(Dialect),
    Heading(usize),
    /// A raw cell without a format, which a notebook does not render.
    Definitions,
    Script,
}

impl Cell<'_> {
    /// `None` for code. `first_string` is still in JSON's quotes.
    fn classify_cell(&self, first_string: &str) -> Option<CellContent> {
        let format = ["raw_mimetype", "format"].iter().find_map(|key| self.metadata[key].as_str()).unwrap_or_default();
        let magic = first_string.strip_prefix("\"%%").and_then(|rest| rest.split(['\\', ' ', '"']).next());
        Some(match (&*self.cell_type, magic, format) {
            ("code", Some("latex" | "markdown" | "html" | "HTML"), _) => CellContent::Text(Dialect::Markdown),
            ("code", Some("javascript" | "js"), _) => CellContent::Script,
            ("code", ..) => return None,
            ("heading", ..) => CellContent::Heading(self.level.unwrap_or(1).clamp(1, 6)),
            ("raw", _, "text/latex" | "latex" | "tex") => CellContent::Text(Dialect::Latex),
            ("raw", _, "text/restructuredtext" | "text/x-rst" | "rst") => CellContent::Text(Dialect::RestructuredText),
            ("raw", None, "" | "text/x-python") => CellContent::Definitions,
            _ => CellContent::Text(Dialect::Markdown),
        })
    }
}

pub(super) fn read_notebook(text: &str, document: &mut Document, context: &mut Context<'_>) -> Result<(), ScanError> {
    let json = replace_non_finite_numbers(text);
    let notebook: Notebook<'_> = serde_json::from_str(&json).map_err(ScanError::InvalidNotebook)?;
    let worksheet_cells =
        notebook.worksheets.map(|sheets| sheets.into_iter().flat_map(|worksheet| worksheet.cells).collect());
    let cells = notebook.cells.or(worksheet_cells).ok_or(ScanError::MissingCells)?;
    // MyST takes the metadata for front matter.
    _ = read_settings(context, &json!({"math": notebook.metadata["math"]}));
    for (index, cell) in cells.iter().enumerate() {
        let Some(source) = cell.source else { continue };
        let strings = serde_json::from_str(source.get()).unwrap_or_else(|_| vec![source]);
        let Some(content) = cell.classify_cell(strings.first().map_or("", |first| first.get())) else { continue };
        let (start, mut source) = (document.text.len(), String::new());
        for string in strings.into_iter().map(RawValue::get) {
            let offset = super::scanner::get_range(&json, string).start;
            let anchor = |text: usize, file: usize| document.origin.anchors.push((start + text, offset + file));
            unescape_string(string, &mut source, anchor)
                .ok_or(ScanError::InvalidCellSource { cell_number: index + 1 })?;
        }
        document.origin.cells.push((start, index + 1));
        let span = Span { start, end: start + source.len() };
        source += "\n\n";
        match content {
            CellContent::Text(dialect) => Scanner::append_source(document, &source, dialect, context),
            CellContent::Heading(level) => {
                document.blocks.push(Block { kind: BlockKind::Heading(level), range: span.range() });
                document.text += &source;
            }
            CellContent::Script | CellContent::Definitions => {
                if matches!(content, CellContent::Script) {
                    read_script(context, &source);
                } else if context.execute_definitions(&source, Format::Markdown, false)?.has_display() {
                    let message = "this raw cell has no format, so the mathematics in it is not checked";
                    document.notes.push(SourceMessage::new(message, Span { end: start, ..span }));
                }
                document.text.extend(source.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            }
        }
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They become zeros of the same length.
fn replace_non_finite_numbers(json: &str) -> Cow<'_, str> {
    let (mut replaced, mut is_in_string, mut at) = (Cow::Borrowed(json), false, 0);
    while let Some(&byte) = json.as_bytes().get(at) {
        match byte {
            b'\\' => at += 1,
            b'"' => is_in_string = !is_in_string,
            b'N' | b'I' if !is_in_string => {
                if let Some(word) = ["NaN", "Infinity"].iter().find(|word| json[at..].starts_with(*word)) {
                    replaced.to_mut().replace_range(at..at + word.len(), &format!("{:<1$}", 0, word.len()));
                    at += word.len() - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    replaced
}

/// Appends a JSON string to `text`, and reports each pair of positions from which the two texts are identical.
fn unescape_string(string: &str, text: &mut String, mut anchor: impl FnMut(usize, usize)) -> Option<()> {
    let mut rest = string.strip_prefix('"')?.strip_suffix('"')?;
    loop {
        anchor(text.len(), string.len() - 1 - rest.len());
        let Some(escape) = rest.find('\\') else { break };
        text.push_str(&rest[..escape]);
        rest = &rest[escape..];
        // A character beyond the basic plane takes two `\u` escapes.
        let decoded = |length| serde_json::from_str::<char>(&format!("\"{}\"", rest.get(..length)?)).ok();
        let found = [2, 6, 12].into_iter().find_map(|length| Some((length, decoded(length)?)));
        // Only half of a surrogate pair is left.
        let (length, character) = found.or_else(|| rest.get(..6).map(|_| (6, char::REPLACEMENT_CHARACTER)))?;
        text.push(character);
        rest = &rest[length..];
    }
    text.push_str(rest);
    anchor(text.len(), string.len() - 1);
    Some(())
}
