//! The labels of equations, and the references to them in the prose.

use rustc_hash::FxHashMap;
use std::ops::Range;

/// The most bytes of prose before a formula that are searched for references, and after it for its label.
const MAX_CONTEXT_BYTES: usize = 400;
/// The most equations that one formula is said to follow from.
const MAX_REFERENCES: usize = 4;

/// What precedes a label in a formula, in the options of a MyST directive, and after a display in Quarto and d2l.
const LABEL_MARKS: [&str; 7] = ["\\label{", "\\tag{", "\\tag*{", "(\\#", ":label: ", "{#", ":eqlabel:`"];

fn read_key(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !":.-_".contains(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(['.', ':'])
}

/// `text` is a display with the lines that belong to it, and `after` follows the display.
fn find_labels<'t>(text: &'t str, after: &'t str) -> impl Iterator<Item = &'t str> {
    let marked = LABEL_MARKS.iter().flat_map(move |mark| text.split(mark).skip(1));
    // `$$ (label)` in MyST
    let trailing = after.strip_prefix("$$").and_then(|rest| rest.trim_start_matches(' ').strip_prefix('('));
    marked.chain(trailing).map(read_key).filter(|key| !key.is_empty())
}

/// For each of the `formulas`, with whether it is a display, the indices of the earlier ones that its lead-in cites.
pub fn resolve_references(text: &str, formulas: &[(Range<usize>, bool)]) -> Vec<Vec<usize>> {
    let (mut labels, mut prose_start) = (FxHashMap::default(), 0);
    let mut resolve = |index: usize, (range, is_display): &(Range<usize>, bool)| {
        let start = text.ceil_char_boundary(range.start.saturating_sub(MAX_CONTEXT_BYTES).max(prose_start));
        let (true, Some(before), Some(rest)) = (is_display, text.get(start..range.start), text.get(range.end..)) else {
            return Vec::new();
        };
        let sentence = before.rsplit_once('。').map_or(before, |(_, last)| last);
        let sentence = sentence
            .rmatch_indices(". ")
            .map(|(end, _)| &sentence[end + 2..])
            .find(|rest| rest.starts_with(char::is_uppercase))
            .unwrap_or(sentence);
        let keys = sentence.split(['(', '{', '`', '@', '（', '式']).skip(1).map(|rest| read_key(rest.trim_start()));
        let mut cited: Vec<usize> = keys.filter_map(|key| labels.get(key).copied()).take(MAX_REFERENCES).collect();
        cited.dedup();
        let own_start = range.start - before.rfind(":label: ").map_or(0, |option| before.len() - option);
        let after = &rest[..rest.floor_char_boundary(MAX_CONTEXT_BYTES)];
        let mut lines = after.split_inclusive('\n');
        let closing_length =
            lines.next().map_or(0, str::len) + lines.next().filter(|line| line.starts_with(':')).map_or(0, str::len);
        prose_start = range.end + if after[..closing_length].contains(['#', '`']) { closing_length } else { 0 };
        labels.extend(find_labels(&text[own_start..prose_start], after).map(|key| (key, index)));
        cited
    };
    formulas.iter().enumerate().map(|(index, formula)| resolve(index, formula)).collect()
}

#[test]
fn each_format_labels_and_cites_a_display() {
    for (opening, closing, reference) in [
        ("\\[", " \\label{eq:a}\\]", "\\eqref{eq:a}"),
        ("$$", " \\tag{2.1}$$", "式 2.1"),
        ("$$", "$$ {#eq-a}", "@eq-a"),
        ("$$", "$$ (a)", "{eq}`a`"),
        ("```{math}\n:label: a\n", "\n```", "{eq}`a`"),
        ("$$", " (\\#eq:a)$$", "\\@ref(eq:a)"),
        ("$$", "$$\n:eqlabel:`a`", ":eqref:`a`"),
    ] {
        let text = format!("{opening}x = 1{closing}\n\nBy {reference}, $$y = 2$$ and $$z = 3$$");
        let first = opening.len()..opening.len() + 5 + if closing.starts_with(' ') { closing.len() - 2 } else { 0 };
        let locate = |formula: &str| text.find(formula).map(|start| (start..start + formula.len(), true)).unwrap();
        let formulas = [(first, true), locate("y = 2"), locate("z = 3")];
        assert_eq!(resolve_references(&text, &formulas), [vec![], vec![0], vec![]], "{text}");
    }
}
