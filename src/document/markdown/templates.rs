//! The tags of Liquid, Jinja, kramdown and MDX, and the shortcodes of Hugo and Quarto.

use crate::document::scanner::{Scanner, get_range};
use crate::document::{BlockKind, markup};
use std::ops::Range;

/// A tag that is longer is taken for text.
const MAX_TAG_LENGTH: usize = 512;

struct Tag<'t> {
    range: Range<usize>,
    name: &'t str,
    arguments: &'t str,
    is_shortcode: bool,
    /// It starts with `/`.
    is_closing: bool,
}

fn parse_tag(source: &str, at: usize) -> Option<Tag<'_>> {
    let rest = &source[at..source.floor_char_boundary(at + MAX_TAG_LENGTH)];
    let (open, close) =
        [("{%", "%}"), ("{{<", ">}}"), ("{{%", "%}}")].into_iter().find(|(open, _)| rest.starts_with(open))?;
    let (inside, _) = rest[open.len()..].split_once(close)?;
    let words = inside.trim_matches([' ', '\n', '-']);
    let (is_closing, words) = words.strip_prefix('/').map_or((false, words), |rest| (true, rest.trim_start()));
    let (name, arguments) = words.split_at(words.find([' ', '\n']).unwrap_or(words.len()));
    let range = at..at + open.len() + inside.len() + close.len();
    Some(Tag { range, name, arguments: arguments.trim(), is_shortcode: open != "{%", is_closing })
}

impl<'s> Scanner<'s, '_> {
    /// Reads what a `{` starts, if it is a tag or a comment.
    pub(super) fn scan_template_tag(&mut self, at: usize) -> Option<usize> {
        let rest = &self.source[at..];
        if rest.starts_with("{/*") {
            return Some(self.marked_comment(at..at + 3, "*/}"));
        } else if rest.starts_with("{# ") {
            return self.find_mark(at, "#}").map(|end| self.scan_comment(at..end + 2, at + 2..end));
        } else if rest.starts_with("{::comment}") {
            let opening = at..at + "{::comment}".len();
            let end = self.find_mark(opening.end, "{:/");
            let is_short = end.is_some_and(|end| self.source[end..].starts_with("{:/}"));
            return Some(self.marked_comment(opening, if is_short { "{:/}" } else { "{:/comment}" }));
        }
        let tag = parse_tag(self.source, at).filter(|tag| !tag.is_closing)?;
        let is_math = markup::is_member("math-tag", tag.name) || matches!(tag.name, "m" | "mi");
        match tag.name {
            "#" | "raw" | "endraw" | "katexmm" | "endkatexmm" => return Some(self.blank_range(tag.range)),
            "include" | "include_relative" => {
                let name = tag.arguments.split(' ').next().unwrap_or_default().trim_matches(['"', '\'']);
                if tag.is_shortcode {
                    self.include_markup(name, tag.range.clone());
                    return Some(self.blank_range(tag.range));
                }
                // The file may belong to a theme, and the tag's parameters may hold formulas.
                _ = self
                    .context
                    .include_by_name(name)
                    .or_else(|_| self.context.include_by_name(&format!("_includes/{name}")));
                return None;
            }
            "if" if tag.arguments == "false" => {
                let closing = self.find_closing_tag(&tag)?;
                let end = self.source[..closing.start][at..].find("{% els").map_or(closing.end, |length| at + length);
                return Some(self.blank_range(at..end));
            }
            name if !is_math && !markup::is_member("code-tag", name) && !markup::is_member("comment-tag", name) => {
                return None;
            }
            _ => {}
        }
        let Some(closing) = self.find_closing_tag(&tag) else {
            let argument = tag.arguments.trim_matches(['"', '\'', '`']);
            if is_math && argument.contains(['\\', '^', '_', '=']) && !argument.starts_with("display") {
                return Some(self.add_formula(BlockKind::Inline, tag.range, get_range(self.source, argument)));
            }
            // Some themes have a shortcode of the same name that only loads the renderer.
            return Some(if tag.is_shortcode { self.blank_range(tag.range) } else { self.report_unclosed(tag.range) });
        };
        let (outer, inner) = (at..closing.end, tag.range.end..closing.start);
        let content = self.source[inner.clone()].trim();
        Some(if !is_math {
            self.scan_comment(outer, inner)
        } else if content.contains('$') || content.starts_with("\\[") || content.starts_with("\\(") {
            self.blank_range(tag.range);
            self.scan_range(inner);
            self.blank_range(closing)
        } else {
            let is_display = tag.arguments.contains("display") && !tag.arguments.contains("false")
                || self.source[inner].contains('\n') && !tag.arguments.contains("inline")
                || matches!(tag.name, "math" | "equation") && (at == 0 || self.source[..at].ends_with('\n'));
            let inner = get_range(self.source, content);
            self.add_formula(if is_display { BlockKind::Display } else { BlockKind::Inline }, outer, inner)
        })
    }

    /// The tag that closes `opening`, unless another of its name comes first.
    fn find_closing_tag(&mut self, opening: &Tag<'s>) -> Option<Range<usize>> {
        let mut at = opening.range.end;
        loop {
            at = self.find_mark(at, if opening.is_shortcode { "{{" } else { "{%" })?;
            if let Some(tag) = parse_tag(self.source, at) {
                // Tufte-Jekyll closes `{% m %}` with `{% em %}`.
                let prefixes: &[&str] = if tag.is_closing { &[""] } else { &["end", "e"] };
                if prefixes.iter().any(|prefix| tag.name.strip_prefix(prefix) == Some(opening.name)) {
                    return Some(tag.range);
                } else if tag.name == opening.name {
                    return None;
                }
            }
            at += 1;
        }
    }
}
