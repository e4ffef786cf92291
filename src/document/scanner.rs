//! One pass over a source, which cuts it into blocks and blanks what is neither prose nor formula.

use super::constructs::Construct;
use super::context::Context;
use super::tex::{Branch, Group};
use super::{Block, BlockKind, Document, Region, normalize_spaces};
use crate::syntax::{SourceMessage, Span};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A search for a closing mark may run to the end of the file, so only this many may fail.
const MAX_ERROR_COUNT: usize = 100;
/// Formulas, headings and the spans of prose between them. It bounds the memory that one file takes.
const MAX_BLOCK_COUNT: usize = 400_000;
/// Definitions, and their removals at the end of a group.
const MAX_DEFINITION_COUNT: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Markdown,
    Latex,
    RestructuredText,
}

/// Offsets here are bytes of `source`.
pub(super) struct Scanner<'s, 'w> {
    /// It ends where the range that is being scanned does.
    pub source: &'s str,
    pub dialect: Dialect,
    pub document: &'s mut Document,
    pub context: &'s mut Context<'w>,
    /// The block constructs still ahead, the nearest last.
    pub constructs: Vec<Construct>,
    /// The open TeX groups and environments, the innermost last.
    pub groups: Vec<Group>,
    /// The branches of the open TeX conditionals, the innermost last.
    pub branches: Vec<Branch>,
    /// How many `>` start the current line.
    pub quotes: usize,
    /// Where `source` starts in the document's text.
    pub base: usize,
    /// `source`, as it is being blanked.
    pub text: Vec<u8>,
    /// Where the prose starts that is in no block yet.
    pub prose: usize,
    /// Closing marks that the rest of `source` is known to lack, with its length.
    absent_marks: FxHashSet<(String, usize)>,
    error_count: usize,
}

impl<'w> Scanner<'_, 'w> {
    /// Reads `source` onto the end of the document.
    pub fn append_source(document: &mut Document, source: &str, dialect: Dialect, context: &mut Context<'w>) {
        let source = &normalize_spaces(source);
        let (base, text) = (document.text.len(), source.as_bytes().to_vec());
        let undecided_depth = context.scopes.undecided_depth;
        let mut scanner = Scanner {
            source,
            dialect,
            document,
            context,
            constructs: Vec::new(),
            groups: Vec::new(),
            branches: Vec::new(),
            quotes: 0,
            base,
            text,
            prose: 0,
            absent_marks: FxHashSet::default(),
            error_count: 0,
        };
        scanner.scan_as(dialect, 0..source.len());
        scanner.end_prose(source.len());
        scanner.end_open_regions();
        scanner.context.scopes.undecided_depth = undecided_depth;
        // Only whole characters are blanked, so nothing is lost here.
        scanner.document.text.push_str(&String::from_utf8_lossy(&scanner.text));
    }

    /// Scans a range that has block constructs of its own.
    pub fn scan_as(&mut self, dialect: Dialect, range: Range<usize>) -> usize {
        let outer = (self.source, self.dialect, std::mem::take(&mut self.constructs));
        (self.source, self.dialect) = (&self.source[..range.end], dialect);
        let start = match dialect {
            Dialect::Markdown => self.start_markdown(range.start),
            Dialect::RestructuredText => self.start_rst(range.start),
            Dialect::Latex => range.start,
        };
        self.scan_range(start..range.end);
        (self.source, self.dialect, self.constructs) = outer;
        range.end
    }

    pub fn scan_range(&mut self, range: Range<usize>) -> usize {
        if let Err(cause) = self.context.enter_nested(0) {
            self.record_error(format!("this text was not read: {cause}"), range.start..range.start);
            return self.blank_range(range);
        }
        let (outer_source, mut at) = (self.source, range.start);
        self.source = &outer_source[..range.end];
        self.record_macros(at);
        while at < self.source.len() {
            if let Some(excess) = self.find_exceeded_limit() {
                self.record_error(format!("after {excess}, the rest of the file was not read"), at..at);
                self.blank_range(at..range.end);
                break;
            }
            let next = self.take_construct(at).or_else(|| match self.dialect {
                Dialect::Markdown => self.scan_markdown(at),
                Dialect::Latex => self.scan_latex(at),
                Dialect::RestructuredText => self.scan_rst(at),
            });
            at = next.inspect(|&end| self.record_macros(end)).unwrap_or_else(|| self.source.ceil_char_boundary(at + 1));
        }
        self.source = outer_source;
        self.context.leave_nested();
        range.end
    }

    fn find_exceeded_limit(&self) -> Option<String> {
        let (limit, name) = match () {
            _ if self.error_count >= MAX_ERROR_COUNT => (MAX_ERROR_COUNT, "faults"),
            _ if self.document.blocks.len() >= MAX_BLOCK_COUNT => (MAX_BLOCK_COUNT, "formulas and passages"),
            _ if self.context.scopes.macros.get_version() >= MAX_DEFINITION_COUNT => {
                (MAX_DEFINITION_COUNT, "definitions")
            }
            _ => return None,
        };
        Some(format!("{limit} {name}"))
    }

    /// Makes the current macros those of the text from this byte on.
    pub fn record_macros(&mut self, at: usize) {
        let (versions, version) = (&mut self.document.macro_versions, self.context.scopes.macros.get_version());
        match versions.last() {
            Some(&(_, last_version)) if last_version == version => {}
            last => versions.push((last.map_or(0, |&(start, _)| start).max(self.base + at), version)),
        }
    }

    /// Where `mark` next starts. A search that fails is not repeated.
    pub fn find_mark(&mut self, from: usize, mark: &str) -> Option<usize> {
        let key = (mark.to_owned(), self.source.len());
        if self.absent_marks.contains(&key) {
            return None;
        }
        let found = self.source[from..].find(mark).map(|length| from + length);
        self.absent_marks.extend(found.is_none().then_some(key));
        found
    }

    /// The offset of `rest`, which is a suffix of the source.
    pub fn get_offset(&self, rest: &str) -> usize {
        self.source.len() - rest.len()
    }

    pub fn add_region(&mut self, name: String, range: Range<usize>) {
        self.document.regions.push(Region { name, range: self.base + range.start..self.base + range.end });
    }

    pub fn add_note(&mut self, message: String, range: Range<usize>) {
        let note = self.make_source_message(message, range);
        self.document.notes.push(note);
    }

    pub fn find_line_end(&self, at: usize) -> usize {
        self.source[at..].find('\n').map_or(self.source.len(), |length| at + length)
    }

    /// Turns all but line breaks into spaces, and gives the end of the range.
    pub fn blank_range(&mut self, range: Range<usize>) -> usize {
        self.text[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        range.end
    }

    /// Writes ASCII over the start of a range, and blanks the rest of it.
    pub fn replace_spelling(&mut self, range: Range<usize>, spelling: &str) -> usize {
        self.blank_range(range.clone());
        self.text[range.start..range.start + spelling.len()].copy_from_slice(spelling.as_bytes());
        range.end
    }

    /// Blanks from `opening` to the end of the next `closing`. Without one, that is an error.
    pub fn skip_to(&mut self, opening: Range<usize>, closing: &str) -> usize {
        match self.source[opening.end..].find(closing) {
            Some(length) => self.blank_range(opening.start..opening.end + length + closing.len()),
            None => self.report_unclosed(opening),
        }
    }

    pub fn report_unclosed(&mut self, opening: Range<usize>) -> usize {
        self.record_error(format!("this `{}` is never closed", &self.source[opening.clone()]), opening.clone());
        opening.end
    }

    pub fn make_source_message(&self, message: String, range: Range<usize>) -> SourceMessage {
        SourceMessage::new(message, Span { start: self.base + range.start, end: self.base + range.end })
    }

    pub fn record_error(&mut self, message: String, range: Range<usize>) {
        self.error_count += 1;
        let source_message = self.make_source_message(message, range);
        self.document.source_messages.push(source_message);
    }

    /// Adds a block whose marks span `outer`, unless it is empty, and gives their end.
    pub fn add_block(&mut self, kind: BlockKind, outer: Range<usize>, inner: Range<usize>) -> usize {
        self.end_prose(outer.start);
        let content = self.text[inner.clone()].trim_ascii_start();
        let start = self.base + inner.end - content.len();
        if !content.is_empty() {
            self.document.blocks.push(Block { kind, range: start..start + content.trim_ascii_end().len() });
        }
        self.prose = self.prose.max(outer.end);
        outer.end
    }

    pub fn end_prose(&mut self, end: usize) {
        if self.prose < end {
            let range = self.base + self.prose..self.base + end;
            self.document.blocks.push(Block { kind: BlockKind::Prose, range });
            self.prose = end;
        }
    }

    /// Blanks a comment, and applies it if it starts with `derivcheck:`.
    pub fn scan_comment(&mut self, outer: Range<usize>, inner: Range<usize>) -> usize {
        let source = self.source;
        self.blank_range(outer.clone());
        let (name, orders) = source[inner.clone()].split_once(':').unwrap_or_default();
        if !name.trim_matches([' ', '\t', '\n', '%', '-']).eq_ignore_ascii_case("derivcheck") {
            return outer.end;
        }
        let order = orders.trim_start();
        let start = inner.end - order.len();
        let word = order.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let fact = order[word.len()..].trim_start_matches([':', ' ', '\t', '\n']);
        match word.to_ascii_lowercase().as_str() {
            "given" if !fact.is_empty() => self.add_given(outer.start, inner.end - fact.len()..inner.end),
            "assume" => self.add_assume_marker(outer.start, start..start + word.len()),
            _ => self.record_error("expected `derivcheck: given FACT` or `derivcheck: assume`".into(), outer.clone()),
        }
        outer.end
    }

    fn add_given(&mut self, at: usize, fact: Range<usize>) {
        self.end_prose(at);
        let shown = self.source[fact.clone()].bytes().map(|byte| if byte == b'$' { b' ' } else { byte });
        self.text[fact.clone()].iter_mut().zip(shown).for_each(|(blank, byte)| *blank = byte);
        self.add_block(BlockKind::Given, fact.clone(), fact);
    }

    /// After a formula on the same line, it is about that one.
    fn add_assume_marker(&mut self, at: usize, word: Range<usize>) {
        let block = Block { kind: BlockKind::Assume, range: self.base + word.start..self.base + word.end };
        let is_formula = |last: &Block| matches!(last.kind, BlockKind::Display | BlockKind::Inline);
        let is_beside = self.source.get(self.prose..at).is_some_and(|gap| gap.trim_matches([' ', '.', ',']).is_empty());
        if is_beside && self.document.blocks.last().is_some_and(is_formula) {
            self.document.blocks.insert(self.document.blocks.len() - 1, block);
        } else {
            self.end_prose(at);
            self.document.blocks.push(block);
        }
    }
}

/// The offsets of `part`, which is a slice of `text`.
pub(super) fn get_range(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
