//! Block constructs that a first pass over Markdown or reStructuredText finds, and what the scanner does with each.

use super::BlockKind;
use super::formulas::contains_formula;
use super::scanner::{Dialect, Scanner};
use std::cmp::Reverse;
use std::ops::Range;

pub(super) struct Construct {
    pub range: Range<usize>,
    pub kind: ConstructKind,
}

/// Ranges here are the content, without fences and options.
pub(super) enum ConstructKind {
    /// Code, or the markup around a directive's text.
    Skipped,
    /// Code with no language, which may be text that is indented or fenced by mistake.
    PlainCode,
    /// A code fence that runs to the end of the text.
    UnclosedFence,
    Comment(Range<usize>),
    Heading(usize, Range<usize>),
    /// One display, or several with blank lines between them.
    Displays(Range<usize>),
    /// Text in another format.
    Embedded(Dialect, Range<usize>),
    /// Text that is not shown, but whose definitions count.
    Hidden(Range<usize>),
    /// The name of a file to take macros from.
    Include(Range<usize>),
}

impl Scanner<'_, '_> {
    pub(super) fn set_constructs(&mut self, constructs: Vec<Construct>) {
        self.constructs = constructs;
        self.constructs.sort_by_key(|construct| (Reverse(construct.range.start), construct.range.end));
    }

    /// Reads the construct that starts at this byte, if one does, and says where it ends.
    pub(super) fn take_construct(&mut self, at: usize) -> Option<usize> {
        while let Some(Construct { range, kind }) = self.constructs.pop_if(|construct| construct.range.start <= at) {
            if range.start == at && range.end <= self.source.len() && !range.is_empty() {
                return Some(self.apply_construct(range, kind));
            }
        }
        None
    }

    fn apply_construct(&mut self, range: Range<usize>, kind: ConstructKind) -> usize {
        let source = self.source;
        if source[..range.start].ends_with('\n') {
            self.quotes = 0;
        }
        let first_line = range.start..self.find_line_end(range.start).min(range.end);
        match kind {
            ConstructKind::PlainCode if contains_formula(&source[range.clone()]) => {
                self.add_note("this is a code block, so the mathematics in it is not checked".into(), first_line);
            }
            ConstructKind::UnclosedFence if contains_formula(&source[range.clone()]) => {
                _ = self.report_unclosed(first_line)
            }
            ConstructKind::Skipped | ConstructKind::PlainCode | ConstructKind::UnclosedFence => {}
            ConstructKind::Comment(content) => return self.scan_comment(range, content),
            ConstructKind::Heading(level, title) => return self.add_heading(level, range, title),
            ConstructKind::Displays(content) => return self.scan_displays(range, content),
            ConstructKind::Embedded(dialect, content) => {
                self.blank_range(range.start..content.start);
                let end = self.scan_as(dialect, content);
                return self.blank_range(end..range.end);
            }
            ConstructKind::Hidden(content) => return self.scan_hidden(range, content),
            ConstructKind::Include(name) => self.include_markup(source[name].trim(), first_line),
        }
        self.blank_range(range)
    }

    /// Takes the definitions in `content`, and blanks `range`.
    pub(super) fn scan_hidden(&mut self, range: Range<usize>, content: Range<usize>) -> usize {
        let format = match self.dialect {
            Dialect::RestructuredText => super::Format::RestructuredText,
            _ => super::Format::Markdown,
        };
        let first_line = range.start..self.find_line_end(range.start).min(range.end);
        match self.context.execute_definitions(&self.source[content], format, false) {
            Ok(hidden) if hidden.has_display() => {
                self.add_note("this text is hidden, so the mathematics in it is not checked".into(), first_line);
            }
            Ok(_) => {}
            Err(cause) => self.record_error(format!("this text was not read: {cause}"), first_line),
        }
        self.blank_range(range)
    }

    /// In a math directive, a blank line separates equations.
    pub(super) fn scan_displays(&mut self, outer: Range<usize>, content: Range<usize>) -> usize {
        let source = self.source;
        let text = source[self.skip_quote_markers(content.start, self.quotes).0.min(content.end)..content.end].trim();
        let delimited = [("$$", "$$"), ("\\[", "\\]")].iter().find_map(|(open, close)| {
            text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(open))
        });
        let content = super::scanner::get_range(source, delimited.unwrap_or(text));
        let (mut outer_start, mut start, mut at) = (outer.start, content.start, content.start);
        let (mut depth, mut previous_line, mut follows_blank_line) = (0, "", false);
        for line in source[content.clone()].split_inclusive('\n') {
            let trimmed = if self.quotes > 0 { line.trim_start_matches([' ', '>']).trim() } else { line.trim() };
            if follows_blank_line && !trimmed.is_empty() && depth == 0 && !continues_formula(previous_line, trimmed) {
                outer_start = self.add_formula(BlockKind::Display, outer_start..at, start..at);
                start = at;
            }
            let count = |marks: [&str; 2]| marks.iter().map(|mark| line.matches(mark).count() as isize).sum::<isize>();
            depth += count(["{", "\\begin{"]) - count(["}", "\\end{"]);
            follows_blank_line = trimmed.is_empty();
            previous_line = if follows_blank_line { previous_line } else { trimmed };
            at += line.len();
        }
        self.add_formula(BlockKind::Display, outer_start..outer.end, start..content.end)
    }
}

fn continues_formula(previous_line: &str, line: &str) -> bool {
    previous_line.ends_with(['\\', '+', '-', '=', '&', '(', '['])
        || line.starts_with(['+', '=', '&', '<', '>', ')', ']'])
        || ["- ", "\\right", "\\cdot", "\\times"].iter().any(|operator| line.starts_with(operator))
        || line.starts_with('-') && !line.contains('=')
}
