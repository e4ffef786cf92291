//! Removes the prose from a `.deriv` file: comments, remarks and the filler words of facts. Every byte keeps its
//! offset.

use super::vocabulary::{self, is_clause_word, is_remark_word, split_keyword};
use super::{Keyword, is_incomplete};
use crate::syntax::{self, Kind};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// `n // 2` and `a -- b` are formulas, so these start a comment only before prose or after a wide gap.
const AMBIGUOUS_COMMENT_MARKS: [&str; 2] = ["//", "--"];
/// A longer line is not searched for remarks, as the search takes quadratic time.
const MAX_REMARK_LINE_LENGTH: usize = 4096;

/// `source` with its prose blanked.
pub fn blank_prose(source: &str) -> String {
    let uncommented = blank_comments(source);
    let lines = || uncommented.split_inclusive('\n');
    let formulas = lines().filter(|line| get_keyword(line) != Some(Keyword::Derivation)).map(get_certain_formula);
    let words = formulas.flat_map(|formula| formula.split(|letter: char| !letter.is_alphabetic()));
    let context = Context { formula_words: words.collect() };
    lines().map(|line| context.blank_line(line)).collect()
}

fn get_keyword(line: &str) -> Option<Keyword> {
    split_keyword(line.trim()).0
}

fn blank_range(text: &mut String, range: Range<usize>) {
    let spaces: String = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(range, &spaces);
}

/// The width of the space at the end of `text`. A tab, or the start of the line, counts as wide.
fn measure_gap(text: &str) -> usize {
    let gap = &text[text.trim_end().len()..];
    if gap.len() == text.len() || gap.contains('\t') { usize::MAX } else { gap.len() }
}

/// Blanks `# …`, `% …` and `/* … */`.
fn blank_comments(source: &str) -> String {
    let (mut text, mut is_in_block) = (String::with_capacity(source.len()), false);
    let last_block_end = source.rfind("*/");
    for line in source.split_inclusive('\n') {
        let (offset, mut position) = (text.len(), 0);
        // The name of a derivation may hold a percentage.
        let min_gap = if get_keyword(line) == Some(Keyword::Derivation) { 2 } else { 1 };
        text.push_str(line);
        while position < line.len() {
            let rest = &line[position..];
            let length = if is_in_block {
                let end = rest.find("*/");
                is_in_block = end.is_none();
                end.map_or(rest.len(), |end| end + 2)
            } else if rest.starts_with('#') || rest.starts_with('%') && measure_gap(&line[..position]) >= min_gap {
                rest.len()
            } else if rest.starts_with("/*") && last_block_end >= Some(offset + position + 2) {
                is_in_block = true;
                2
            } else {
                position += rest.ceil_char_boundary(1);
                continue;
            };
            blank_range(&mut text, offset + position..offset + position + length);
            position += length;
        }
    }
    text
}

/// The offset of the bracket that closes at the end of `line`, if space comes before it.
fn find_trailing_bracket(line: &str) -> Option<usize> {
    let mut depth = 0;
    let start = line.trim_end().strip_suffix([')', ']'])?.rfind(|character| {
        depth += i32::from(matches!(character, ')' | ']')) - i32::from(matches!(character, '(' | '['));
        depth < 0
    })?;
    (measure_gap(&line[..start]) > 0).then_some(start)
}

/// The part of `line` before anything that may be a remark or a citation.
fn get_certain_formula(line: &str) -> &str {
    let marks = AMBIGUOUS_COMMENT_MARKS.into_iter().chain([" by "]).filter_map(|mark| line.find(mark));
    &line[..marks.chain(find_trailing_bracket(line)).min().unwrap_or(line.len())]
}

fn starts_with_operator(text: &str) -> bool {
    text.starts_with(['+', '-', '−', '*', '/', '·', '^', '=', '<', '>', '|'])
}

struct Context<'t> {
    /// The runs of letters in the file's formulas. Such a word is a name wherever it occurs.
    formula_words: FxHashSet<&'t str>,
}

impl Context<'_> {
    fn blank_line(&self, line: &str) -> String {
        let mut text = line.to_owned();
        let keyword = get_keyword(line);
        if line.len() > MAX_REMARK_LINE_LENGTH {
            return text;
        }
        if let Some(start) = self.find_comment(line, keyword) {
            blank_range(&mut text, start..line.len());
        }
        if keyword == Some(Keyword::Derivation) {
            return text;
        }
        if let Some(start) = find_unbracketed_remark(&text) {
            blank_range(&mut text, start..line.len());
        }
        while self.blank_trailing_bracket(&mut text) {}
        if matches!(keyword, Some(Keyword::Given | Keyword::Let | Keyword::Where)) {
            replace_filler_words(&mut text);
        }
        text
    }

    fn find_comment(&self, line: &str, keyword: Option<Keyword>) -> Option<usize> {
        let marks = AMBIGUOUS_COMMENT_MARKS.into_iter().flat_map(|mark| line.match_indices(mark));
        let comments = marks.filter(|&(start, mark)| {
            let (gap, rest) = (measure_gap(&line[..start]), line[start..].trim_start_matches(['/', '-']));
            let is_prose = rest.split_whitespace().take(2).any(|word| is_remark_word(word) || self.is_prose_word(word));
            let is_rule = rest.trim().is_empty() && gap == usize::MAX;
            match keyword {
                Some(Keyword::Derivation) => gap >= 2,
                _ => gap >= 2 && mark == "//" || gap >= 1 && (is_prose || is_rule),
            }
        });
        comments.map(|(start, _)| start).min()
    }

    /// Whether `word` is neither notation, nor a name in a formula, nor a product of the file's variables.
    fn is_prose_word(&self, word: &str) -> bool {
        word.trim_end_matches([',', '.', ':', ';', '!']).split(['-', '\'', '’']).any(|part| {
            let is_new = part.len() >= 3 && part.chars().all(char::is_alphabetic) && !self.formula_words.contains(part);
            is_new && !syntax::is_notation(part) && {
                let tree = syntax::parse_statement(part);
                let is_variable =
                    |letter: &syntax::Tree| letter.name().is_some_and(|name| self.formula_words.contains(name));
                let are_letters = tree.parts.iter().all(|letter| matches!(letter.kind, Kind::Letter(_)));
                matches!(tree.kind, Kind::Word(_))
                    || tree.kind == Kind::Product && are_letters && !tree.parts.iter().all(is_variable)
            }
        })
    }

    /// Blanks a remark in brackets at the end of `line`, or only the brackets of a clause. True if it was a remark.
    fn blank_trailing_bracket(&self, line: &mut String) -> bool {
        let Some(start) = find_trailing_bracket(line) else { return false };
        let (formula, end) = (&line[..start], line.trim_end().len());
        let content = &line[start + 1..end - 1];
        let words: Vec<&str> = content.split_whitespace().collect();
        if is_incomplete(formula) {
            return false;
        }
        if let [first, second, ..] = words[..]
            && is_clause_word(first)
            && !starts_with_operator(second)
        {
            blank_range(line, start..start + 1);
            blank_range(line, end - 1..end);
            return false;
        }
        let is_label = content.parse::<u16>().is_ok() && measure_gap(formula) >= 3 && !formula.trim().is_empty();
        let is_remark = is_label || self.is_remark(&words, measure_gap(formula) >= 2);
        if is_remark {
            blank_range(line, start..end);
        }
        is_remark
    }

    fn is_remark(&self, words: &[&str], is_after_wide_gap: bool) -> bool {
        let Some((&first, rest)) = words.split_first() else { return false };
        if rest.first().is_some_and(|second| starts_with_operator(second)) {
            return false;
        }
        let is_text = |word: &&str| {
            word.starts_with(char::is_alphanumeric)
                && word.chars().all(|c| c.is_alphanumeric() || "-'’,.:;!".contains(c))
        };
        let prose_word_count = words.iter().filter(|word| self.is_prose_word(word)).count();
        is_remark_word(first) && (!self.formula_words.contains(first) || prose_word_count > 0)
            || is_after_wide_gap && self.is_prose_word(first)
            || words.iter().all(is_text) && prose_word_count >= if is_after_wide_gap { 1 } else { 2 }
    }
}

/// The offset of a remark such as `since x > 0`, outside brackets and after a complete formula.
fn find_unbracketed_remark(line: &str) -> Option<usize> {
    let body_start = line.trim_end().len() - split_keyword(line.trim()).1.len();
    line.match_indices([' ', '\t']).map(|(space, _)| space + 1).filter(|&start| start > body_start).find(|&start| {
        let (formula, mut words) = (&line[..start], line[start..].split(char::is_whitespace));
        let first = words.next().unwrap_or_default();
        let is_start = vocabulary::is_connective_word(first) || is_remark_word(first) && measure_gap(formula) >= 3;
        is_start
            && !words.find(|word| !word.is_empty()).is_some_and(starts_with_operator)
            && !is_incomplete(formula)
            && !formula.trim_end().ends_with(" by")
            && super::count_open_brackets(formula) == 0
    })
}

fn replace_filler_words(line: &mut String) {
    for replacement in vocabulary::get_replacements() {
        let starts: Vec<usize> = line.match_indices(&replacement.phrase).map(|(start, _)| start).collect();
        for start in starts {
            let end = start + replacement.phrase.len();
            let (before, after) = (&line[..start], &line[end..]);
            let has_subject =
                before.ends_with(' ') && !is_incomplete(before) && !split_keyword(before.trim()).1.is_empty();
            let fits = match replacement.is_ending {
                true => after.trim().is_empty() || after.starts_with([',', ';']),
                false => {
                    after.starts_with(' ') && after.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '\\')
                }
            };
            if has_subject && fits {
                line.replace_range(start..end, &format!("{:1$}", replacement.text, end - start));
            }
        }
    }
}
