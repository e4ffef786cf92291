//! What Markdown has and LaTeX lacks: front matter, code, directives, quotes, headings, HTML and template tags.

mod blocks;
mod fences;
mod front_matter;
mod html;
mod templates;

use super::scanner::Scanner;
use super::{BlockKind, get_extension};
use std::ops::Range;

impl Scanner<'_, '_> {
    /// Reads the front matter and finds the block constructs. Says where the text starts.
    pub(super) fn start_markdown(&mut self, at: usize) -> usize {
        let start = self.scan_front_matter(at);
        let extension = get_extension(self.context.get_current_file());
        let mut structure = fences::find_fences(self.source, start, matches!(&*extension, "rmd" | "qmd" | "rmarkdown"));
        blocks::add_commonmark_blocks(&mut structure, start, extension != "mdx");
        self.context.is_myst |= structure.has_myst_directive;
        structure.regions.into_iter().for_each(|(name, range)| self.add_region(name, range));
        self.set_constructs(structure.constructs);
        start
    }

    /// Reads what starts at this byte, if anything does, and says where it ends.
    pub(super) fn scan_markdown(&mut self, at: usize) -> Option<usize> {
        let (source, bytes) = (self.source, self.source.as_bytes());
        if (at == 0 || bytes[at - 1] == b'\n')
            && let Some(end) = self.line_start(at)
        {
            return Some(end);
        }
        match bytes[at] {
            b'$' => Some(self.scan_dollar(at)),
            b'\\' => Some(self.scan_backslash(at)),
            b'<' => self.scan_html(at),
            b'{' if source[at..].starts_with("{math}`") => self.scan_math_role(at..at + "{math}`".len()),
            b'{' => self.scan_template_tag(at),
            b'%' => self.scan_obsidian_comment(at),
            b']' if bytes[at..].starts_with(b"](http") => {
                Some(source[at..].find([')', ' ', '\n']).map_or(source.len(), |length| at + length))
            }
            _ => None,
        }
    }

    /// Reads the formula between `opening`, which ends with a backtick, and the next backtick.
    pub(super) fn scan_math_role(&mut self, opening: Range<usize>) -> Option<usize> {
        let end = self.find_mark(opening.end, "`").filter(|&end| !self.source[opening.end..end].contains("\n\n"));
        Some(match end {
            Some(end) => self.add_formula(BlockKind::Inline, opening.start..end + 1, opening.end..end),
            None => self.report_unclosed(opening),
        })
    }

    /// MyST's `% comment`, and the link definition `[//]: # (comment)` that stands in for one.
    fn scan_comment_line(&mut self, line: Range<usize>) -> Option<usize> {
        let text = &self.source[line.clone()];
        let destination = text.strip_prefix('[').and_then(|rest| rest.split_once("]:")).map(|(_, rest)| rest.trim());
        let title = destination.and_then(|rest| rest.strip_prefix("# ").or_else(|| rest.strip_prefix("<>")));
        let content = match title {
            Some(title) => title.trim().strip_prefix(['(', '"', '\''])?.strip_suffix([')', '"', '\''])?,
            None => text.strip_prefix('%').filter(|rest| self.context.is_myst && !rest.starts_with('%'))?,
        };
        Some(self.scan_comment(line, super::scanner::get_range(self.source, content)))
    }

    /// `%%comment%%`. It may span lines only if it starts one, since `%%` is also an operator of R.
    fn scan_obsidian_comment(&mut self, at: usize) -> Option<usize> {
        let (before, rest) = self.source.split_at(at);
        let is_cell_magic = at == 0 && ["%%latex", "%%markdown", "%%html"].iter().any(|magic| rest.starts_with(magic));
        if !rest.starts_with("%%") || rest.starts_with("%%%") || before.ends_with('%') || is_cell_magic {
            return None;
        }
        let starts_line = before.is_empty() || before.ends_with('\n');
        let end = match starts_line {
            true => self.find_mark(at + 2, "%%")?,
            false => at + 2 + rest[2..].find(['%', '\n']).filter(|&length| rest[2 + length..].starts_with("%%"))?,
        };
        Some(self.scan_comment(at..end + 2, at + 2..end))
    }

    /// Blanks at most this many quote markers at the start of a line. Gives their end and their number.
    pub(super) fn skip_quote_markers(&mut self, mut at: usize, most: usize) -> (usize, usize) {
        let mut count = 0;
        while count < most
            && let Some(rest) = self.source[at..].trim_start_matches([' ', '\t']).strip_prefix('>')
        {
            at = self.blank_range(at..self.source.len() - rest.len());
            count += 1;
        }
        (at, count)
    }

    fn line_start(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        let end = self.find_line_end(at);
        let item = source[at..end].trim_start_matches([' ', '-', '*', '+']);
        let start;
        (start, self.quotes) =
            self.skip_quote_markers(if item.starts_with("> ") { end - item.len() } else { at }, usize::MAX);
        let line = source[start..end].trim_start();
        if let Some(end) = self.scan_comment_line(end - line.len()..end) {
            return Some(end);
        }
        let title = line.trim_start_matches('#');
        let level = line.len() - title.len();
        if (1..=6).contains(&level) && title.starts_with([' ', '\t']) {
            let words = title.trim_end_matches([' ', '#']);
            return Some(self.add_heading(level, at..end, end - title.len()..end - title.len() + words.len()));
        }
        let under = source.get(end + 1..).and_then(|rest| rest.lines().next()).unwrap_or_default().trim_end();
        let level = ['=', '-'].iter().position(|&mark| under.len() >= 3 && under.chars().all(|other| other == mark));
        match level.filter(|_| line.starts_with(char::is_alphanumeric) && !line.contains(['$', '\\'])) {
            Some(level) => Some(self.add_heading(level + 1, at..end + 1 + under.len(), start..end)),
            None => (start > at).then_some(start),
        }
    }

    /// A title that holds formulas or a comment is read as prose too.
    pub(super) fn add_heading(&mut self, level: usize, outer: Range<usize>, title: Range<usize>) -> usize {
        let is_plain =
            !self.source[title.clone()].contains(['$', '<']) && !self.source[title.clone()].contains(":math:");
        let end = if is_plain { outer.end } else { title.start };
        self.add_block(BlockKind::Heading(level), outer.start..end, title)
    }

    pub(super) fn marked_comment(&mut self, opening: Range<usize>, closing: &str) -> usize {
        match self.find_mark(opening.end, closing) {
            Some(end) => self.scan_comment(opening.start..end + closing.len(), opening.end..end),
            None => self.report_unclosed(opening),
        }
    }
}
