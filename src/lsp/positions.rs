//! Between bytes and the protocol's positions, which count lines from 0 and UTF-16 units within a line.

use lsp_types::Position;
use std::ops::Range;

pub struct Positions {
    /// The byte at which each line starts.
    starts: Vec<usize>,
    /// After each character outside ASCII: its end in bytes, and how many more bytes than units the text has up to it.
    excess_bytes: Vec<(usize, usize)>,
}

impl Positions {
    pub fn new(text: &str) -> Self {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let non_ascii = text.char_indices().filter(|(_, character)| !character.is_ascii());
        let excess_bytes = non_ascii.scan(0, |excess_bytes, (at, character)| {
            *excess_bytes += character.len_utf8() - character.len_utf16();
            Some((at + character.len_utf8(), *excess_bytes))
        });
        Positions { starts: [0].into_iter().chain(ends).collect(), excess_bytes: excess_bytes.collect() }
    }

    /// The units before a byte.
    fn count_utf16_units(&self, at: usize) -> usize {
        at - self.excess_bytes[..self.excess_bytes.partition_point(|&(end, _)| end <= at)]
            .last()
            .map_or(0, |last| last.1)
    }

    pub fn get_position(&self, at: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= at) - 1;
        Position {
            line: line as u32,
            character: (self.count_utf16_units(at) - self.count_utf16_units(self.starts[line])) as u32,
        }
    }

    pub fn get_range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.get_position(bytes.start), end: self.get_position(bytes.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_counts_the_utf16_units_of_its_line() {
        let text = "σ² 正则 🎲x\r\n\n👩‍🔬 é = 1";
        let positions = Positions::new(text);
        for at in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
            let line = text[..at].rsplit('\n').next().unwrap();
            let expected = Position::new(text[..at].matches('\n').count() as u32, line.encode_utf16().count() as u32);
            assert_eq!(positions.get_position(at), expected, "at byte {at}");
        }
    }
}
