//! Finds the entries that the text near a formula names.

use super::entries::{ENTRIES, Entry, MODIFIERS};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::ops::Range;
use std::sync::LazyLock;

/// How many bytes before and after a formula a name may be, unless it is in the heading.
const MAX_DISTANCE_BEFORE: usize = 600;
const MAX_DISTANCE_AFTER: usize = 120;

/// Where a name is, from the weakest evidence to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Proximity {
    Passage,
    Sentence,
    LeftSide,
}

/// Each name with the index of its entry, and an automaton with a pattern for each.
static NAMES: LazyLock<(Vec<usize>, Option<AhoCorasick>)> = LazyLock::new(|| {
    let names =
        ENTRIES.iter().enumerate().flat_map(|(index, entry)| entry.names.split(", ").map(move |name| (index, name)));
    let (indices, names): (Vec<usize>, Vec<&str>) = names.unzip();
    (indices, AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(names).ok())
});

/// The offset of each name in a text, in ascending order, with the index of its entry.
pub struct Mentions<'t> {
    text: &'t str,
    offsets: Vec<(usize, usize)>,
}

impl<'t> Mentions<'t> {
    pub fn find_in(text: &'t str) -> Self {
        let normalise = |byte: u8| if b"-_~\n".contains(&byte) { b' ' } else { byte.to_ascii_lowercase() };
        let bytes: Vec<u8> = text.bytes().map(normalise).collect();
        let is_letter = |offset: usize| bytes.get(offset).is_some_and(u8::is_ascii_alphabetic);
        // A name may have a plural `s`. Chinese has no spaces between words.
        let is_word = |Range { start, end }| {
            !(is_letter(start) && is_letter(start.wrapping_sub(1)))
                && !(is_letter(end - 1) && is_letter(end + usize::from(bytes.get(end) == Some(&b's'))))
        };
        let is_command = |Range::<usize> { start, end }| {
            text.get(start.wrapping_sub(1)..end)
                .is_some_and(|name| name.starts_with('\\') && crate::syntax::is_notation(name))
        };
        let is_modified = |start: usize| {
            let before = bytes[..start].trim_ascii_end();
            // An adjective may follow an article, as in "unlike the mean squared error".
            let earlier = &before[..before
                .iter()
                .rev()
                .take_while(|byte| byte.is_ascii_alphabetic())
                .fold(before.len(), |end, _| end - 1)];
            let ends_with = |text: &[u8], word: &str| {
                text.ends_with(word.as_bytes()) && is_word(text.len() - word.len()..text.len())
            };
            MODIFIERS
                .iter()
                .any(|word| ends_with(before, word) || word.contains(' ') && ends_with(earlier.trim_ascii_end(), word))
        };
        let matches = NAMES.1.iter().flat_map(|automaton| automaton.find_overlapping_iter(&bytes));
        let words =
            matches.filter(|found| is_word(found.range()) && !is_command(found.range()) && !is_modified(found.start()));
        let mut offsets: Vec<_> = words.map(|found| (found.start(), NAMES.0[found.pattern().as_usize()])).collect();
        offsets.sort_unstable();
        Mentions { text, offsets }
    }

    /// The entries named in the `left` side of a `formula`, in the text around it or in its `heading`, nearest first.
    pub fn find_entries(
        &self,
        left: Range<usize>,
        formula: &Range<usize>,
        heading: &Range<usize>,
    ) -> Vec<(&'static Entry, Proximity)> {
        let start = self.text.floor_char_boundary(formula.start.saturating_sub(MAX_DISTANCE_BEFORE).max(heading.start));
        let before = self.text.get(start..formula.start).unwrap_or_default();
        // The full stop of a run-in title, and the delimiters of the formula, do not end the sentence.
        let before =
            before.rsplit_once("\\begin").filter(|(_, rest)| !rest.contains(' ')).map_or(before, |(text, _)| text);
        let before = before.trim_end_matches(|c: char| !c.is_alphabetic());
        let stops =
            [". ", ".\n", "。", "\n\n", "$$", "\\]", "\\end{"].into_iter().filter_map(|stop| before.rfind(stop));
        let regions = [
            (left, Proximity::LeftSide),
            (start + stops.max().unwrap_or(0)..formula.start, Proximity::Sentence),
            (start..formula.end + MAX_DISTANCE_AFTER, Proximity::Passage),
            (heading.clone(), Proximity::Passage),
        ];
        let mut entries: Vec<(&'static Entry, Proximity)> = Vec::new();
        for (region, proximity) in regions {
            let later = &self.offsets[self.offsets.partition_point(|&(offset, _)| offset < region.start)..];
            for &(_, index) in later.iter().take_while(|&&(offset, _)| offset < region.end).take(MAX_DISTANCE_BEFORE) {
                if !entries.iter().any(|&(entry, _)| std::ptr::eq(entry, &ENTRIES[index])) {
                    entries.push((&ENTRIES[index], proximity));
                }
            }
            // A name on the left side says which of several entries nearby is meant.
            if proximity == Proximity::LeftSide && !entries.is_empty() {
                break;
            }
        }
        entries
    }
}
