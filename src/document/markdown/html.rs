//! HTML in Markdown: comments, code, headings, formulas, hidden elements and regions.

use crate::document::project::read_script;
use crate::document::scanner::Scanner;
use crate::document::{BlockKind, markup};
use std::ops::Range;

/// A tag that is longer is taken for text.
const MAX_TAG_LENGTH: usize = 1024;

impl Scanner<'_, '_> {
    pub(super) fn scan_html(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        let rest = &source[at + 1..source.floor_char_boundary(at + MAX_TAG_LENGTH)];
        if rest.starts_with("!--") {
            return Some(self.marked_comment(at..at + 4, "-->"));
        }
        let length = rest.find(['>', '<', '$']).filter(|&length| rest[length..].starts_with('>'))?;
        let (tag, opening) = (&rest[..length], at..at + length + 2);
        let (name, attributes) = tag.split_once([' ', '\n']).unwrap_or((tag, ""));
        let level = name.strip_prefix('h').and_then(|digit| digit.parse().ok()).filter(|level| (1..=6).contains(level));
        match name {
            "div" | "span" | "p" | "section" if is_hidden(attributes) => {
                return self.scan_hidden_element(name, opening);
            }
            "div" | "details" | "table" | "figcaption" | "caption" => {
                let classes = attributes.split(['"', '\'', ' ', '=']).skip_while(|word| *word != "class");
                let region_name = classes.chain([name]).find(|name| markup::is_known_region(name));
                self.begin_group(&format!("<{name}"), region_name.map(markup::get_region_name), at);
                return None;
            }
            _ if name.starts_with('/') => {
                self.end_group(&format!("<{}", &name[1..]), opening.end);
                return None;
            }
            _ if level.is_none() && name != "d-math" && !markup::is_member("html-code", name) => return None,
            _ => {}
        }
        let closing = format!("</{name}>");
        let Some(end) = self.find_mark(opening.end, &closing) else { return Some(self.report_unclosed(opening)) };
        let (outer, inner) = (at..end + closing.len(), opening.end..end);
        Some(match level {
            Some(level) => self.add_heading(level, outer, inner),
            None if attributes.contains("math/tex") || name == "d-math" => {
                let is_display = attributes.contains("display") || attributes.contains("block");
                let inner = self.strip_cdata(inner);
                self.add_formula(if is_display { BlockKind::Display } else { BlockKind::Inline }, outer, inner)
            }
            None => {
                if name == "script" {
                    read_script(self.context, &source[inner]);
                }
                self.blank_range(outer)
            }
        })
    }

    /// kramdown wraps a formula that has a `<` in `% <![CDATA[ ... %]]>`.
    fn strip_cdata(&self, inner: Range<usize>) -> Range<usize> {
        let text = self.source[inner.clone()].trim_matches([' ', '\n', '%']);
        let inside = text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        inside.map_or(inner, |inside| crate::document::scanner::get_range(self.source, inside))
    }

    fn scan_hidden_element(&mut self, name: &str, opening: Range<usize>) -> Option<usize> {
        let (mut depth, rest) = (0, &self.source[opening.end..]);
        let closing = rest.match_indices(name).find(|&(at, _)| {
            let is_whole_name = rest[at + name.len()..].starts_with(['>', ' ', '\n']);
            depth += i32::from(is_whole_name)
                * (i32::from(rest[..at].ends_with('<')) - i32::from(rest[..at].ends_with("</")));
            depth < 0
        });
        let Some(end) = closing.map(|(at, _)| opening.end + at - "</".len()) else {
            return Some(self.report_unclosed(opening));
        };
        Some(self.scan_hidden(opening.start..end + "</>".len() + name.len(), opening.end..end))
    }
}

/// An element with an `id` is usually shown by a button.
fn is_hidden(attributes: &str) -> bool {
    let mut words = attributes.split(['"', '\'', ' ', '=']);
    let hides = attributes.replace(' ', "").contains("display:none") || words.clone().any(|word| word == "hidden");
    hides && !words.any(|word| word == "id")
}
