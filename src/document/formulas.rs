//! Where a formula starts and ends, in Markdown and LaTeX alike.

use super::BlockKind;
use super::markup::is_math_environment;
use super::scanner::{Dialect, Scanner};
use super::tex::{get_command_length, is_note, iter_commands, take_braced, take_command, take_optional};
use std::ops::Range;

/// What HTML and Markdown make authors write in a formula, and what they mean.
const ESCAPES: [(&str, &str); 12] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
    ("&nbsp;", ""),
    ("&#124;", "|"),
    ("<br>", ""),
    ("<br/>", ""),
    ("<br />", ""),
    ("{% raw %}", ""),
    ("{% endraw %}", ""),
    ("\\*", "*"),
    ("\\\\\\\\", "\\\\"),
];

impl Scanner<'_, '_> {
    /// Reads what a `$` starts.
    pub(super) fn scan_dollar(&mut self, at: usize) -> usize {
        let (source, is_latex) = (self.source, self.dialect == Dialect::Latex);
        if source[at..].starts_with("$$") {
            return self.scan_delimited(BlockKind::Display, at..at + 2, "$$");
        }
        if !is_latex && source[at..].starts_with("$`") {
            return self.scan_delimited(BlockKind::Inline, at..at + 2, "`$");
        }
        match self.find_closing(at..at + 1, "$", BlockKind::Inline) {
            Some(end) if is_latex || !is_money(&source[..at], &source[at + 1..end], &source[end + 1..]) => {
                self.add_formula(BlockKind::Inline, at..end + 1, at + 1..end)
            }
            None if is_latex || starts_like_formula(&source[at + 1..]) => self.report_unclosed(at..at + 1),
            _ => at + 1,
        }
    }

    /// Reads what a backslash starts: a formula, a definition, or a command that is part of the prose.
    pub(super) fn scan_backslash(&mut self, at: usize) -> usize {
        let source = self.source;
        let name = take_command(&source[at..]);
        let (end, is_markdown) = (at + name.len(), self.dialect == Dialect::Markdown);
        match name {
            "\\(" => self.scan_delimited(BlockKind::Inline, at..end, "\\)"),
            "\\[" => self.scan_delimited(BlockKind::Display, at..end, "\\]"),
            "\\\\" if is_markdown && source[end..].starts_with('(') => {
                self.scan_delimited(BlockKind::Inline, at..end + 1, "\\\\)")
            }
            "\\\\" if is_markdown && source[end..].starts_with('[') => {
                self.scan_delimited(BlockKind::Display, at..end + 1, "\\\\]")
            }
            _ => self.execute_command(at..end).unwrap_or(end),
        }
    }

    /// Reads the formula that `opening` starts, up to the end of `environment` or to a macro that stands for it.
    pub(super) fn scan_math_environment(&mut self, opening: Range<usize>, environment: &str) -> usize {
        let (source, closing) = (self.source, format!("\\end{{{environment}}}"));
        let opening_command = take_command(&source[opening.start..]);
        let (mut at, mut depth) = (opening.end, 0);
        while let Some(length) = source[at..].find(['\\', '%']) {
            at += length;
            let (name, mut rest) = source[at..].split_at(take_command(&source[at..]).len());
            if name.starts_with('%') {
                at = if self.dialect == Dialect::Latex { self.find_line_end(at) } else { at + 1 };
                continue;
            }
            let is_same =
                matches!(name, "\\begin" | "\\end") && take_braced(&mut rest).map(str::trim) == Some(environment);
            let body = self.context.scopes.get_body(name).unwrap_or_default();
            // A macro for `$$` both opens and closes.
            let is_closing = is_same && name == "\\end"
                || environment == "displaymath" && (name == "\\]" || body.trim() == "\\begin{displaymath}")
                || body.trim_end().ends_with(&closing) && !body.contains("\\begin");
            at = self.get_offset(rest).max(at + self.measure_command(&source[at..]));
            if is_closing && depth == 0 {
                let kind = if environment == "math" { BlockKind::Inline } else { BlockKind::Display };
                return self.add_formula(kind, opening.start..at, opening.start..at);
            } else if is_closing {
                depth -= 1;
            } else if is_same && !super::markup::is_member("display", environment) && is_math_environment(environment) {
                depth += 1;
            } else if is_same || name == opening_command && name != "\\begin" {
                break;
            }
        }
        self.report_unclosed(opening)
    }

    pub(super) fn scan_delimited(&mut self, kind: BlockKind, opening: Range<usize>, closing: &str) -> usize {
        // Markdown escapes its brackets with the same marks: `\[1\]`.
        let may_be_text = self.dialect == Dialect::Markdown && closing.ends_with(']');
        match self.find_closing(opening.clone(), closing, kind) {
            Some(end) if !may_be_text || has_mathematics(&self.source[opening.end..end]) => {
                self.add_formula(kind, opening.start..end + closing.len(), opening.end..end)
            }
            None if !may_be_text || starts_like_formula(&self.source[opening.end..]) => self.report_unclosed(opening),
            _ => opening.end,
        }
    }

    /// The length of a command in a formula, with the text or the note that it takes, which may hold formulas.
    fn measure_command(&self, text: &str) -> usize {
        let (name, mut rest) = text.split_at(take_command(text).len());
        let has_note = rest.starts_with(['{', '[']) && is_note(name, &self.context.scopes.macros) && {
            take_optional(&mut rest);
            take_braced(&mut rest).is_some()
        };
        if has_note { text.len() - rest.len() } else { get_command_length(text) }
    }

    /// Where `closing` starts, unless prose or another `opening` comes first.
    fn find_closing(&self, opening: Range<usize>, closing: &str, kind: BlockKind) -> Option<usize> {
        let (source, is_latex) = (self.source, self.dialect == Dialect::Latex);
        let (mut at, mut after_gap) = (opening.end, false);
        loop {
            at += source[at..].find(['\\', '$', '%', '\n', '`'])?;
            let rest = &source[at..];
            let is_whole = || !closing.ends_with(char::is_alphabetic) || take_command(rest) == closing;
            if rest.starts_with(closing) && is_whole() {
                return Some(at);
            }
            at += match rest.as_bytes()[0] {
                _ if rest.starts_with(&source[opening.clone()]) && take_command(rest).len() <= opening.len() => {
                    return None;
                }
                b'\\' => self.measure_command(rest),
                b'%' if is_latex => self.find_line_end(at) - at,
                b'`' if kind == BlockKind::Inline && !is_latex => return None,
                b'\n' => {
                    let line = rest[1..].trim_start_matches([' ', '\t', '>']);
                    let is_blank = line.starts_with('\n');
                    let ends = match kind {
                        BlockKind::Inline => is_blank,
                        _ => closing == "$$" && is_interruption(line, after_gap),
                    };
                    if ends {
                        return None;
                    }
                    after_gap = is_blank;
                    1
                }
                _ => 1,
            };
        }
    }

    /// Adds a formula, less the comments, definitions, labels, quote markers and escapes in it.
    pub(super) fn add_formula(&mut self, kind: BlockKind, outer: Range<usize>, inner: Range<usize>) -> usize {
        let (source, is_markdown) = (&self.source[..inner.end], self.dialect == Dialect::Markdown);
        let is_doubled = self.source[outer.start..].starts_with("\\\\");
        let doubles_braces = is_markdown && source[inner.start..].contains("\\\\}");
        self.add_block(kind, outer.clone(), inner.start..inner.start);
        let scope = self.context.scopes.begin_scope();
        // The scope that starts at the first definition with mathematics before it.
        let mut late_scope = None;
        // The expander decides a formula's conditionals, after its definitions have been taken.
        let conditional_depth = usize::from(iter_commands(&source[inner.start..]).any(|(_, name)| name == "\\fi"));
        self.context.scopes.undecided_depth += conditional_depth;
        let (mut at, mut definitions_end) = (inner.start, inner.start);
        while let Some(length) = source.get(at..).and_then(|rest| rest.find(['\\', '%', '\n', '&', '<', '(', '{'])) {
            at += length;
            let rest = &source[at..];
            let escape = ESCAPES.iter().find(|(escape, _)| is_markdown && rest.starts_with(escape));
            at = match (escape, rest.as_bytes()) {
                (Some((escape, meant)), _) => self.replace_spelling(at..at + escape.len(), meant),
                (_, [b'\\', b'\\', next, ..])
                    if is_doubled && !next.is_ascii_whitespace() && *next != b'&'
                        || doubles_braces && matches!(next, b'{' | b'}') =>
                {
                    self.blank_range(at..at + 1)
                }
                (_, [b'\\', b'\n', ..]) => at + 1,
                (_, [b'\\', ..]) => {
                    let before = self.context.scopes.begin_scope();
                    let end = self.execute_definition(at).inspect(|&end| {
                        if !is_layout(&self.text[std::mem::replace(&mut definitions_end, end)..at]) {
                            late_scope.get_or_insert(before);
                        }
                    });
                    end.unwrap_or(at + take_command(rest).len())
                }
                (_, [b'%', ..]) => {
                    let end = at + rest.find('\n').unwrap_or(rest.len());
                    self.scan_formula_comment(at..end)
                }
                (_, [b'\n', ..]) => self.skip_quote_markers(at + 1, self.quotes).0,
                _ => self.blank_range(at..at + get_bookdown_label_length(rest)).max(at + 1),
            };
        }
        self.context.scopes.undecided_depth -= conditional_depth;
        let masking_scope = self.context.scopes.begin_scope();
        late_scope.into_iter().for_each(|scope| self.context.scopes.mask_redefinitions(scope));
        self.record_macros(outer.start);
        // MathJax keeps a definition for the rest of the page, and TeX only for the formula.
        self.context.scopes.end_scope(if self.dialect == Dialect::Latex { scope } else { masking_scope });
        self.add_block(kind, outer, inner)
    }

    /// A fact can't stay in the text of a formula, so only `assume` is applied there.
    fn scan_formula_comment(&mut self, comment: Range<usize>) -> usize {
        let text = &self.source[comment.clone()];
        if text.contains("derivcheck") && text.contains("given") {
            self.record_error("put `derivcheck: given` before the formula, not in it".into(), comment.clone());
            return self.blank_range(comment);
        }
        self.scan_comment(comment.clone(), comment)
    }
}

/// Whether the text is blank, but for the `\begin{...}` of its formula.
fn is_layout(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    text.is_empty()
        || text.starts_with(b"\\begin{") && text.iter().position(|&byte| byte == b'}') == Some(text.len() - 1)
}

/// The length of the `(\#eq:name)` that starts the text, or zero.
fn get_bookdown_label_length(text: &str) -> usize {
    let name = ["(\\#eq:", "(#eq:"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or_default();
    let rest = name.trim_start_matches(|c: char| c.is_alphanumeric() || "-_/:.".contains(c));
    rest.strip_prefix(')').map_or(0, |rest| text.len() - rest.len())
}

/// Whether skipped text holds what would be a formula: a display, or a command between dollars.
pub(super) fn contains_formula(text: &str) -> bool {
    let has_inline = |line: &str| line.split('$').skip(1).step_by(2).any(|part| part.contains(['\\', '^']));
    ["$$", "\\[", "\\begin{equation", "\\begin{align"].iter().any(|mark| text.contains(mark))
        || text.lines().any(|line| line.contains('$') && line.matches('$').count() % 2 == 0 && has_inline(line))
}

fn has_mathematics(text: &str) -> bool {
    text.contains(['\\', '^', '_', '=', '<', '>', '+']) || text.contains(|c| ('\u{2200}'..='\u{22ff}').contains(&c))
}

/// The start of the first line, which is enough to tell prose from a formula.
fn get_line_prefix(text: &str) -> &str {
    text[..text.ceil_char_boundary(120)].lines().next().unwrap_or_default()
}

fn count_words(text: &str) -> usize {
    let words = text.split_whitespace().map(|word| word.trim_end_matches([',', '.', ':', ';']));
    words.filter(|word| word.len() >= 3 && word.chars().all(char::is_alphabetic)).count()
}

fn starts_like_formula(text: &str) -> bool {
    let start = get_line_prefix(text.trim_start());
    start.contains('=')
        && count_words(start.split('=').next().unwrap_or_default()) == 0
        && !start.starts_with(char::is_numeric)
}

/// Whether a line shows that the `$$` before it was left open.
fn is_interruption(line: &str, after_gap: bool) -> bool {
    let line = get_line_prefix(line);
    let before_dollar = line.split('$').next().unwrap_or_default();
    let is_plain = !has_mathematics(before_dollar) && !before_dollar.contains(['{', '}', '%']);
    let opens = line.strip_prefix("$$").is_some_and(|rest| has_mathematics(rest) && count_words(rest) == 0);
    line.starts_with("```")
        || is_plain && count_words(before_dollar) >= if after_gap { 1 } else { 4 }
        || after_gap && opens
}

/// Whether the dollars around `inside` are those of prices or shell variables.
fn is_money(before: &str, inside: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_plain = !inside.contains(['\\', '^', '_', '=']);
    let opens_next = after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '\\');
    let is_loose = inside.ends_with(char::is_whitespace);
    if inside.starts_with(is_digit) {
        let ends_range = before.strip_suffix(['-', '–']).is_some_and(|low| low.ends_with(is_digit));
        return after.starts_with(is_digit)
            || is_loose && opens_next
            || is_plain && (ends_range || count_words(inside) > 0);
    }
    let is_padded = inside.starts_with(char::is_whitespace);
    is_padded && before.ends_with(is_digit) && (is_plain || inside.ends_with(is_digit))
        || is_loose && !is_padded && opens_next && !inside.contains('\\')
        || (is_loose || is_padded) && is_plain && count_words(inside) > 0
}
