//! reStructuredText: directives, comments, literal blocks, section titles and roles.

use super::constructs::{Construct, ConstructKind};
use super::markup;
use super::scanner::{Dialect, Scanner, get_range};

/// Directives inside one another. The text of a deeper one is still read, but has no region.
const MAX_DEPTH: usize = 64;

fn get_indent(line: &str) -> usize {
    let space = &line[..line.len() - line.trim_start().len()];
    space.len() + 7 * space.matches('\t').count()
}

/// The number of lines that are blank or indented by more than `indent`, less the blank ones at the end.
fn count_indented(lines: &[&str], indent: usize) -> usize {
    let block = lines.iter().take_while(|line| line.is_empty() || get_indent(line) > indent);
    block.enumerate().filter(|(_, line)| !line.is_empty()).last().map_or(0, |(index, _)| index + 1)
}

/// The character of a line that underlines or overlines a title.
fn get_adornment(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() >= 3 && line.chars().all(|other| other == mark)).then_some(mark)
}

impl Scanner<'_, '_> {
    /// Finds the block constructs, and says where the text starts.
    pub(super) fn start_rst(&mut self, at: usize) -> usize {
        let source = self.source;
        let lines: Vec<&str> = source[at..].split('\n').map(str::trim_end).collect();
        let (mut constructs, mut title_styles, mut region_ends) = (Vec::new(), Vec::new(), Vec::new());
        let get_end = |index: usize| get_range(source, lines[index]).end;
        let mut index = 0;
        while let Some(&line) = lines.get(index) {
            let (text, following) = (line.trim_start(), &lines[index + 1..]);
            let item_text = text.trim_start_matches(|c: char| "-*+#) ".contains(c) || c.is_ascii_digit());
            let item_text = item_text.strip_prefix(". ").unwrap_or(item_text).trim_start();
            let item_indent = get_indent(line) + text.len() - item_text.len();
            let text = if item_text.starts_with(".. ") { item_text } else { text };
            let start = get_range(source, text).start;
            let mut add = |last_index: usize, kind| {
                constructs.push(Construct { range: start..get_end(last_index), kind });
                last_index
            };
            let last_index = if let Some(markup) = text.strip_prefix(".. ").or((text == "..").then_some("")) {
                let directive = markup.split_once("::").filter(|(name, _)| !name.trim().contains(' '));
                let is_footnote = markup.starts_with('[');
                region_ends.retain(|&end| end >= index);
                let is_too_deep = region_ends.len() >= MAX_DEPTH;
                // An empty comment only ends the construct before it.
                let is_empty = markup.is_empty() && following.first().is_none_or(|next| next.is_empty());
                let block_end =
                    index + if is_empty || is_too_deep { 0 } else { count_indented(following, item_indent) };
                let is_option = |line: &&&str| line.trim_start().starts_with(':') && !line.contains('`');
                let options_end = index + lines[index + 1..=block_end].iter().take_while(is_option).count();
                let content = get_end(options_end)..get_end(block_end);
                match directive.map(|(name, argument)| (name.trim(), argument.trim())) {
                    Some(("math", "")) => add(block_end, ConstructKind::Displays(content)),
                    Some(("math", argument)) => {
                        let end = get_end(if options_end == index { block_end } else { index });
                        add(block_end, ConstructKind::Displays(get_range(source, argument).start..end))
                    }
                    Some(("include", name)) if !name.starts_with('<') && options_end == index => {
                        add(block_end, ConstructKind::Include(get_range(source, name)))
                    }
                    Some(("raw", format)) => {
                        let dialect = if format.contains("tex") { Dialect::Latex } else { Dialect::Markdown };
                        add(block_end, ConstructKind::Embedded(dialect, content))
                    }
                    Some(("default-role", role)) => {
                        self.context.is_math_default_role = role == "math";
                        add(block_end, ConstructKind::Skipped)
                    }
                    Some((name, _)) if markup::is_member("code", name) => add(block_end, ConstructKind::Skipped),
                    // A substitution's definition is text that is shown elsewhere.
                    None if markup.starts_with('|') => index,
                    None if !is_footnote => add(block_end, ConstructKind::Comment(start + 2..get_end(block_end))),
                    directive => {
                        let name =
                            directive.map_or("footnote", |(name, _)| if name == "figure" { "caption" } else { name });
                        self.add_region(markup::get_region_name(name), start..get_end(block_end));
                        region_ends.push(block_end);
                        let title_start = get_range(source, directive.map_or(markup, |(_, title)| title)).start;
                        let skipped = [start..title_start, get_end(index)..get_end(options_end)];
                        constructs.extend(skipped.map(|range| Construct { range, kind: ConstructKind::Skipped }));
                        options_end
                    }
                }
            } else if text.starts_with(">>> ") {
                add(index + following.iter().take_while(|line| !line.is_empty()).count(), ConstructKind::Skipped)
            } else if let Some(mark) =
                following.first().and_then(|next| get_adornment(next)).filter(|_| !text.is_empty())
            {
                let style = (mark, index > 0 && get_adornment(lines[index - 1]) == Some(mark));
                title_styles.extend((!title_styles.contains(&style)).then_some(style));
                let level = 1 + title_styles.iter().take_while(|other| **other != style).count();
                add(index + 1, ConstructKind::Heading(level, get_range(source, text)))
            } else if text.ends_with("::") && following.first().is_some_and(|next| next.is_empty()) {
                let block_end = index + count_indented(following, item_indent);
                constructs.push(Construct { range: get_end(index)..get_end(block_end), kind: ConstructKind::Skipped });
                block_end
            } else {
                index
            };
            index = last_index + 1;
        }
        self.set_constructs(constructs);
        at
    }

    /// Reads what starts at this byte, if anything does, and says where it ends.
    pub(super) fn scan_rst(&mut self, at: usize) -> Option<usize> {
        let (before, rest) = self.source.split_at(at);
        match rest.as_bytes()[0] {
            b':' if rest.starts_with(":math:`") => self.scan_math_role(at..at + ":math:`".len()),
            b'`' if rest.starts_with("``") => self.find_mark(at + 2, "``").map(|end| self.blank_range(at..end + 2)),
            b'`' => {
                let end = self.find_mark(at + 1, "`").filter(|&end| !self.source[at..end].contains("\n\n"))?;
                let after = &self.source[end + 1..];
                let has_default_role = !before.ends_with(':') && !after.starts_with('_');
                if after.starts_with(":math:") || self.context.is_math_default_role && has_default_role {
                    return self.scan_math_role(at..at + 1);
                }
                // nbsphinx and Pandoc pass LaTeX through these roles.
                let is_latex = before.ends_with(":nbsphinx-math:") || before.ends_with(":raw-latex:");
                Some(if is_latex { self.scan_as(Dialect::Latex, at + 1..end) + 1 } else { end + 1 })
            }
            b'$' => Some(self.scan_dollar(at)),
            b'\\' if rest.starts_with("\\$") => Some(at + 2),
            _ => None,
        }
    }
}
