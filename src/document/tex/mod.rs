//! The commands of TeX and LaTeX in running text.

mod arguments;
mod bodies;
mod conditionals;
mod declarations;
mod definitions;
mod environments;
mod hooks;
mod includes;
mod invocations;
mod parameters;
mod scopes;
mod wrappers;

pub use arguments::{get_command_length, iter_commands, strip_comments, take_braced, take_command, take_optional};
pub use bodies::{BodyKind, is_note, mentions_display, normalize_body};
pub use conditionals::Branch;
pub use environments::Group;
pub use scopes::{Policy, Scopes};

use super::BlockKind;
use super::scanner::{Dialect, Scanner, get_range};
use arguments::{skip_space, take_if};
use std::ops::Range;

const SECTIONS: [&str; 5] = ["\\chapter", "\\section", "\\subsection", "\\subsubsection", "\\paragraph"];

impl Scanner<'_, '_> {
    /// Reads what starts at this byte of a LaTeX source, if anything does, and says where it ends.
    pub(super) fn scan_latex(&mut self, at: usize) -> Option<usize> {
        match self.source.as_bytes()[at] {
            b'$' => Some(self.scan_dollar(at)),
            b'%' => Some(self.scan_comment(at..self.find_line_end(at), at..self.find_line_end(at))),
            b'\\' => Some(self.scan_backslash(at)),
            // A column of mathematics in a table's preamble: `>{$}c<{$}`.
            b'{' if self.source[at..].starts_with("{$}") => Some(at + "{$}".len()),
            b'{' => {
                self.begin_group("{", None, at);
                None
            }
            b'}' => Some(self.end_group("{", at + 1)),
            b'&' => {
                self.end_table_cell();
                None
            }
            b'<' => self.skip_knitr_chunk(at),
            _ => None,
        }
    }

    /// Reads a command in running text, and says where it ends if it is more than prose.
    pub(super) fn execute_command(&mut self, command: Range<usize>) -> Option<usize> {
        let is_latex = self.dialect == Dialect::Latex;
        let mut rest = &self.source[command.end..];
        match &self.source[command.clone()] {
            "\\begin" => self.begin_environment(command),
            "\\end" => match take_braced(&mut rest)?.trim() {
                "document" if is_latex => self.end_input(command.start),
                name => Some(self.end_group(name, self.get_offset(rest))),
            },
            // Pandoc hides this too.
            "\\iffalse" | "\\else" | "\\fi" => self.execute_conditional(command),
            "\\ensuremath" => {
                let inner = get_range(self.source, take_braced(&mut rest)?);
                Some(self.add_formula(BlockKind::Inline, command.start..inner.end + 1, inner))
            }
            _ => self
                .execute_definition(command.start)
                .or_else(|| self.execute_include(command.clone()))
                .or_else(|| is_latex.then(|| self.execute_latex_command(command.clone())).flatten())
                .or_else(|| self.invoke_macro(command)),
        }
    }

    /// The commands that Markdown does not pass to TeX.
    fn execute_latex_command(&mut self, command: Range<usize>) -> Option<usize> {
        let source = self.source;
        let (name, mut rest) = (&source[command.clone()], &source[command.end..]);
        match name {
            "\\verb" | "\\Verb" | "\\lstinline" | "\\mintinline" | "\\Sexpr" => {
                rest = rest.trim_start_matches('*');
                if name != "\\verb" {
                    take_optional(&mut rest);
                }
                if name == "\\mintinline" {
                    take_braced(&mut rest)?;
                }
                let mark = rest.chars().next()?;
                let start = self.get_offset(rest) + mark.len_utf8();
                Some(self.skip_in_line(command.start..start, if mark == '{' { '}' } else { mark }))
            }
            "\\url" | "\\href" => Some(self.skip_in_line(command, '}')),
            "\\begingroup" | "\\bgroup" => {
                self.begin_group(if name == "\\bgroup" { "{" } else { name }, None, command.start);
                Some(command.end)
            }
            "\\endgroup" => Some(self.end_group("\\begingroup", command.end)),
            "\\egroup" => Some(self.end_group("{", command.end)),
            // TeX still reads the rest of the line.
            "\\endinput" if self.context.scopes.undecided_depth == 0 => {
                let line_end = self.blank_range(command.clone()).max(self.find_line_end(command.end));
                self.scan_range(command.end..line_end);
                self.end_input(line_end).or(Some(line_end))
            }
            "\\\\" => {
                self.end_table_cell();
                None
            }
            "\\foreach" => self.execute_foreach(command),
            "\\captionof" => {
                take_braced(&mut rest).and_then(|_| self.begin_argument_region("caption", command.start, rest))
            }
            "\\caption" | "\\frame" => self.begin_argument_region(&name[1..], command.start, rest),
            _ if is_note(name, &self.context.scopes.macros) => {
                self.begin_argument_region("footnote", command.start, rest)
            }
            _ => match SECTIONS.iter().position(|section| *section == name) {
                Some(index) => {
                    take_if(&mut rest, "*");
                    take_optional(&mut rest);
                    let title = get_range(source, take_braced(&mut rest)?);
                    let end = self.add_heading(index + 1, command.start..title.end + 1, title.clone());
                    // A title that is scanned as prose ends with a brace.
                    (end == title.start).then(|| self.begin_group("{", None, end));
                    Some(end)
                }
                None => self.execute_hook(command.clone()).or_else(|| self.execute_conditional(command)),
            },
        }
    }

    /// Blanks from `opening` to the next `closing`, or else to the end of the line.
    fn skip_in_line(&mut self, opening: Range<usize>, closing: char) -> usize {
        let rest = &self.source[opening.end..];
        let length = rest.find([closing, '\n']).unwrap_or(rest.len());
        self.blank_range(opening.start..self.source.ceil_char_boundary(opening.end + length + 1))
    }

    /// Enters the argument in braces that `rest` starts with, after any star and options.
    fn begin_argument_region(&mut self, region_name: &str, start: usize, mut rest: &str) -> Option<usize> {
        take_if(&mut rest, "*");
        while take_optional(&mut rest).is_some() {}
        let inside = skip_space(rest).strip_prefix('{')?;
        self.begin_group("{", Some(region_name.into()), start);
        Some(self.get_offset(inside))
    }

    /// Blanks the rest of the source, unless a conditional may keep TeX from stopping here.
    fn end_input(&mut self, at: usize) -> Option<usize> {
        (!self.branches.contains(&Branch::Undecided)).then(|| self.blank_range(at..self.source.len()))
    }

    /// Skips the code between `<<options>>=` and `@`, each on a line of its own.
    fn skip_knitr_chunk(&mut self, at: usize) -> Option<usize> {
        let is_line_start = at == 0 || self.source.as_bytes()[at - 1] == b'\n';
        let opening = at..if is_line_start { self.find_line_end(at) } else { at };
        let line = self.source[opening.clone()].trim_end();
        (line.starts_with("<<") && line.ends_with(">>=")).then(|| self.skip_to(opening, "\n@"))
    }
}
