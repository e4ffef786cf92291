//! Maps a replacement in a document's text to the smallest edits of its file.

use super::Origin;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::ops::Range;

/// `text` in place of the bytes in `range`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// Applies `edits`, which are sorted and disjoint. `None` if a range is not within `text`.
pub fn apply_edits(text: &str, edits: &[Edit]) -> Option<String> {
    let (mut edited, mut offset) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited += text.get(offset..edit.range.start)?;
        edited += &edit.text;
        offset = edit.range.end;
    }
    Some(edited + text.get(offset..)?)
}

impl Origin {
    /// The edits of `file_text` that put `replacement` in place of `range` in `checked_text`.
    ///
    /// Comments, quote markers and carriage returns are blanks in `checked_text`, so only real spaces are deleted.
    pub fn map_edits(&self, file_text: &str, checked_text: &str, range: Range<usize>, replacement: &str) -> Vec<Edit> {
        let Some(original) = checked_text.get(range.clone()) else { return Vec::new() };
        let (offsets, old): (Vec<usize>, Vec<char>) = original.char_indices().unzip();
        let new: Vec<char> = replacement.chars().collect();
        let get_offset = |index: usize| offsets.get(index).map_or(range.end, |offset| range.start + offset);
        let mut edits: Vec<Edit> = Vec::new();
        let mut push_edit = |edit: Edit| match edits.last_mut() {
            Some(last) if last.range.end >= edit.range.start => {
                last.range.end = last.range.end.max(edit.range.end);
                last.text += &edit.text;
            }
            _ => edits.push(edit),
        };
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, deleted, inserted) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                continue;
            }
            if !inserted.is_empty() {
                let offset = get_offset(deleted.start);
                push_edit(Edit {
                    range: self.map_range(offset..offset),
                    text: self.escape_replacement(new[inserted].iter().collect()),
                });
            }
            for index in deleted {
                let range = self.map_range(get_offset(index)..get_offset(index + 1));
                if !old[index].is_whitespace() || file_text.get(range.clone()) == Some(" ") {
                    push_edit(Edit { range, text: String::new() });
                }
            }
        }
        edits
    }

    /// `text` as the file spells it: in a notebook, as part of a JSON string.
    pub fn escape_replacement(&self, text: String) -> String {
        if !self.is_notebook() {
            return text;
        }
        let quoted = serde_json::Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleting_a_term_keeps_the_comment_and_the_line_end_inside_it() {
        let (file_text, checked_text) = ("a + b %c\r\n> d + e", "a + b    \n  d + e");
        let edits = Origin::default().map_edits(file_text, checked_text, 0..checked_text.len(), "a + e");
        let edited = apply_edits(file_text, &edits).unwrap();
        assert_eq!(edited.replace([' ', '+'], ""), "a%c\r\n>e");
    }
}
