//! From bytes of a text to lines, columns and notebook cells.

use std::ops::Range;

/// Characters are precounted in chunks of this many bytes, so that a column costs little in a long line.
const CHUNK_BYTES: usize = 256;

pub struct Lines<'t> {
    bytes: &'t [u8],
    starts: Vec<usize>,
    /// The characters before each chunk.
    characters: Vec<usize>,
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let counts = text.as_bytes().chunks(CHUNK_BYTES).scan(0, |count, chunk| {
            *count += count_characters(chunk);
            Some(*count)
        });
        Lines { bytes: text.as_bytes(), starts, characters: std::iter::once(0).chain(counts).collect() }
    }

    /// From 1.
    pub fn get_line(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at)
    }

    /// From 1, in characters.
    pub fn get_column(&self, at: usize) -> usize {
        let before =
            |at: usize| self.characters[at / CHUNK_BYTES] + count_characters(&self.bytes[at - at % CHUNK_BYTES..at]);
        let at = at.min(self.bytes.len());
        before(at) - before(self.starts[self.get_line(at) - 1]) + 1
    }
}

/// Where a document's text lies in its file. Only in a notebook do the two differ.
#[derive(Debug, Default)]
pub struct Origin {
    /// Pairs of a byte of the text and one of the file, from which the two are identical.
    pub(super) anchors: Vec<(usize, usize)>,
    /// Where each cell starts in the text, and its number from 1.
    pub(super) cells: Vec<(usize, usize)>,
}

impl Origin {
    pub fn is_notebook(&self) -> bool {
        !self.cells.is_empty()
    }

    /// The bytes of the file for those of the text.
    pub fn map_range(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |anchor: Option<&(usize, usize)>, at: usize| anchor.map_or(at, |(text, file)| file + (at - text));
        let up_to = |at: usize| self.anchors.partition_point(|&(text, _)| text < at);
        let start = shifted(self.anchors[..up_to(range.start + 1)].last(), range.start);
        // Where two strings meet, an end belongs to the first.
        let (before, rest) = self.anchors.split_at(up_to(range.end));
        let end = shifted(rest.first().filter(|(text, _)| *text == range.end).or(before.last()), range.end);
        start..end.max(start)
    }

    /// The cell that holds a byte of the text, and the line in it. `lines` are those of the text.
    pub fn find_cell(&self, at: usize, lines: &Lines<'_>) -> Option<(usize, usize)> {
        let &(start, number) = self.cells[..self.cells.partition_point(|&(start, _)| start <= at)].last()?;
        Some((number, lines.get_line(at) - lines.get_line(start) + 1))
    }
}
