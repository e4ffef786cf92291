//! Markdown, LaTeX, reStructuredText and notebooks to formulas and prose in order, with positions. Knows no meaning.

mod config;
mod constructs;
mod context;
pub mod deriv;
mod edits;
mod error;
mod formulas;
mod markdown;
mod markup;
mod notebook;
mod positions;
mod project;
mod rst;
mod scanner;
#[cfg(test)]
mod tests;
mod tex;

pub use config::{Config, ConfigError, parse_encoding};
pub use edits::{Edit, apply_edits};
pub use error::{IncludeError, ScanError};
pub use positions::{Lines, Origin};
pub use project::{FileSystem, SourceFile, Workspace};

use crate::syntax::{Macros, SourceMessage};
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// A formula set on its own. An environment such as `align` keeps its `\begin` and `\end`.
    Display,
    Inline,
    /// All that lies between other blocks. `\begin{theorem}` and `\begin{proof}` stay in it.
    Prose,
    /// Its level, from 1. The range is its title.
    Heading(usize),
    /// `derivcheck: given FACT`. The range is the fact.
    Given,
    /// `derivcheck: assume`, which silences the next formula.
    Assume,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    /// Bytes of [`Document::text`], without dollars or other delimiters.
    pub range: Range<usize>,
}

/// An environment, directive, div, caption, table or footnote. It may lie inside another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// In lower case, with aliases resolved: `theorem`, `proof`, `example`, `caption`, `table`, `footnote`.
    pub name: String,
    /// Bytes of [`Document::text`].
    pub range: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Document {
    /// The file's text, with code, comments, quote markers and macro definitions turned into spaces.
    pub text: String,
    pub blocks: Vec<Block>,
    /// Sorted by start, with the outer one first.
    pub regions: Vec<Region>,
    /// Errors outside formulas: an unclosed `$$`, a bad directive, a missing `\input`.
    pub source_messages: Vec<SourceMessage>,
    /// What was not checked although it holds mathematics, and macros that were taken from unrelated files.
    pub notes: Vec<SourceMessage>,
    pub origin: Origin,
    /// Each byte of the text from which a version of the macro table is in force.
    macro_versions: Vec<(usize, usize)>,
    /// One table for each of `macro_versions`.
    macro_tables: Vec<Macros>,
    initial_macros: Macros,
}

impl Document {
    /// Fails only for a malformed notebook.
    pub fn read(path: &str, text: &str, workspace: &Workspace) -> Result<Document, ScanError> {
        let (format, mut document) = (Format::of(path), Document::default());
        let mut context = workspace.create_context(path, text);
        let initial_version = context.scopes.macros.get_version();
        context.read_document(&mut document, text, format)?;
        project::add_fallback_macros(&mut document, &mut context, format);
        let mut macros = context.scopes.macros;
        macros.set_tex(true);
        document.initial_macros = macros.at_version(initial_version);
        document.macro_tables =
            document.macro_versions.iter().map(|&(_, version)| macros.at_version(version)).collect();
        document.regions.sort_by_key(|region| (region.range.start, Reverse(region.range.end)));
        Ok(document)
    }

    fn has_display(&self) -> bool {
        self.blocks.iter().any(|block| block.kind == BlockKind::Display)
    }

    /// The macros in force at this byte of the text.
    pub fn get_macros_at(&self, at: usize) -> &Macros {
        let count = self.macro_versions.partition_point(|&(start, _)| start <= at);
        self.macro_tables[..count].last().unwrap_or(&self.initial_macros)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Derivation,
    Markdown,
    Latex,
    Notebook,
    RestructuredText,
}

impl Format {
    /// By the extension. Any other text is read as Markdown.
    pub fn of(path: &str) -> Format {
        match get_extension(path).as_str() {
            "deriv" => Format::Derivation,
            "tex" | "ltx" | "latex" | "sty" | "cls" | "rnw" => Format::Latex,
            "ipynb" => Format::Notebook,
            "rst" | "rest" => Format::RestructuredText,
            _ => Format::Markdown,
        }
    }
}

/// In lower case, and empty if there is none.
pub fn get_extension(path: impl AsRef<std::path::Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A CR alone ends a line too.
pub fn normalize_line_endings(text: String) -> String {
    match text.split('\r').skip(1).all(|rest| rest.starts_with('\n')) {
        true => text,
        false => text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n"),
    }
}

/// The text with every unusual space, and the CR of a CRLF, as plain spaces of the same length.
pub fn normalize_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut done = 0;
    let is_unusual = |c: char| c == '\r' || !c.is_ascii() && (c.is_whitespace() || c == '\u{feff}');
    for (at, space) in text.match_indices(is_unusual) {
        plain.push_str(&text[done..at]);
        plain.push_str(&"   "[..space.len()]);
        done = at + space.len();
    }
    plain + &text[done..]
}
