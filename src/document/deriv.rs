//! A `.deriv` file, cut into its items. One item may run over several lines.

mod prose;
mod vocabulary;

use super::normalize_spaces;
use crate::syntax::{self, Kind, Tree};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Given,
    Let,
    /// Facts about one chain. It is written after the chain, and listed before it.
    Where,
    /// Names the variables of `∝` and `+ C`.
    Wrt,
    Derivation,
    Expect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// `None` for a row of a chain.
    pub keyword: Option<Keyword>,
    /// What follows the keyword, up to any `by`.
    pub range: Range<usize>,
    /// What follows `by`.
    pub by: Option<Range<usize>>,
    /// The bytes of space before it.
    pub indent: usize,
}

/// The text with its comments and remarks blanked, and the items in it.
pub fn read_items(source: &str) -> (String, Vec<Item>) {
    let source = normalize_spaces(source);
    let (text, mut items) = (prose::blank_prose(&source), Vec::<Item>::new());
    // The number of open brackets in the last item, while more lines may join it.
    let mut open_bracket_count = None;
    // A keyword alone on its line, with its indent, while the lines under it take that keyword.
    let mut block_header: Option<(Keyword, usize)> = None;
    // Where the last chain starts in `items`, until a blank line or a keyword ends it.
    let mut chain_start = None;
    let (mut offset, mut last_index) = (0, 0);
    for (line, source_line) in text.split_inclusive('\n').zip(source.split_inclusive('\n')) {
        let parsed = parse_item(line, offset);
        offset += line.len();
        let Some(mut item) = parsed else {
            if source_line.trim().is_empty() {
                (open_bracket_count, block_header, chain_start) = (None, None, None);
            }
            continue;
        };
        let body = &text[item.range.clone()];
        if let (Some(last), Some(count)) = (items.get_mut(last_index), open_bracket_count)
            && is_continuation(&text, last, count, &item, block_header.is_some())
        {
            last.range.end = if body.is_empty() { last.range.end } else { item.range.end };
            (last.by, open_bracket_count) = (item.by, Some(count + count_open_brackets(body)));
            continue;
        }
        block_header = block_header.filter(|&(_, indent)| item.keyword.is_none() && item.indent > indent);
        if let Some((keyword, indent)) = block_header {
            (item.keyword, item.indent) = (Some(keyword), indent);
        }
        if let Some(keyword @ (Keyword::Given | Keyword::Let | Keyword::Where)) = item.keyword
            && body.is_empty()
            && text[offset..].lines().next().is_some_and(|next| next.len() - next.trim_start().len() > item.indent)
        {
            (block_header, open_bracket_count) = (Some((keyword, item.indent)), None);
            continue;
        }
        open_bracket_count = Some(count_open_brackets(body));
        last_index = items.len();
        match item.keyword {
            None if find_leading_relation(body).is_some() => {}
            None => chain_start = Some(items.len()),
            // It is about the chain above it, so it is checked first.
            Some(Keyword::Where) if let Some(start) = chain_start => {
                (last_index, chain_start) = (start, Some(start + 1))
            }
            Some(Keyword::Where) => item.keyword = Some(Keyword::Given),
            Some(_) => chain_start = None,
        }
        items.insert(last_index, item);
    }
    (text, items)
}

/// The names of several letters that `let` defines, as in `let nll(w) = …, lr = 1/10`.
pub fn find_defined_names<'t>(text: &'t str, items: &[Item]) -> impl Iterator<Item = &'t str> {
    let definitions = items.iter().filter(|item| item.keyword == Some(Keyword::Let)).flat_map(|item| {
        let mut depth = 0;
        text[item.range.clone()].split(move |character| {
            depth += i32::from(matches!(character, '(' | '[' | '{')) - i32::from(matches!(character, ')' | ']' | '}'));
            depth == 0 && matches!(character, ',' | ';')
        })
    });
    definitions.flat_map(|definition| definition.split(" and ")).filter_map(|definition| {
        let left_side = definition.split_once(['=', '≔', '≜'])?.0.trim_end_matches(':').trim();
        let call = left_side.split_once('(').filter(|_| left_side.ends_with(')'));
        find_name(call.map_or(left_side, |(head, _)| head.trim_end()), call.is_some())
    })
}

/// The part of `head` that is a new name: all of `log_lik`, the `err` of `err_1`, and none of `x_new` or `x2`.
fn find_name(head: &str, is_called: bool) -> Option<&str> {
    let letter_count = head.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (stem, subscript) = head.split_once('_').unwrap_or((head, ""));
    let is_identifier = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if letter_count < 2 || !is_identifier(stem) || subscript.contains(' ') && !subscript.ends_with('}') {
        return None;
    }
    let letters = &head[..letter_count];
    let kind = syntax::parse_statement(letters).kind;
    if matches!(&kind, Kind::Letter(spelling) if spelling.strip_prefix('\\') == Some(letters)) {
        return None;
    }
    let is_word = subscript.bytes().take_while(u8::is_ascii_alphabetic).count() > 2 && is_identifier(subscript);
    let name = if is_word { head } else { stem };
    // `let sqrt(x) = y` is a fact about the built-in function.
    let is_built_in = is_called && syntax::is_notation(name) && !matches!(kind, Kind::Letter(_));
    (!is_built_in).then_some(name)
}

fn count_open_brackets(formula: &str) -> isize {
    formula.matches(['(', '[', '{']).count() as isize - formula.matches([')', ']', '}']).count() as isize
}

fn parse_item(line: &str, offset: usize) -> Option<Item> {
    let content = Some(line.trim()).filter(|content| !content.is_empty())?;
    let indent = line.len() - line.trim_start().len();
    let (keyword, body) = vocabulary::split_keyword(content);
    let end = offset + indent + content.len();
    let start = end - body.len();
    let is_word = |&(at, _): &(usize, &str)| {
        let (before, after) = (&body[..at], &body[at + 2..]);
        // In `ax + by + c` it is a product.
        let is_name = after.trim_start().starts_with(char::is_alphabetic) && after.starts_with([' ', '\t']);
        keyword.is_none() && (at == 0 || before.ends_with([' ', '\t']) && !is_incomplete(before)) && is_name
    };
    Some(match body.match_indices("by").find(is_word) {
        Some((at, _)) => {
            let by = Some(end - body[at + 2..].trim_start().len()..end);
            Item { keyword, range: start..start + body[..at].trim_end().len(), by, indent }
        }
        None => Item { keyword, range: start..end, by: None, indent },
    })
}

fn is_incomplete(formula: &str) -> bool {
    let formula = formula.trim_end();
    formula.ends_with(['+', '-', '−', '/', '·', '=', ',', '<', '>']) || formula.ends_with(" *")
}

/// Whether a line goes on with the item before it, in which `depth` brackets are open.
fn is_continuation(text: &str, last: &Item, depth: isize, next: &Item, is_in_block: bool) -> bool {
    let line = &text[next.range.clone()];
    if next.keyword == Some(Keyword::Where) {
        return matches!(last.keyword, Some(Keyword::Given | Keyword::Let | Keyword::Expect));
    }
    if next.keyword.is_some() || last.by.is_some() || last.keyword == Some(Keyword::Derivation) {
        return false;
    }
    let is_deeper = next.indent > last.indent;
    if find_leading_relation(line).is_some() {
        return matches!(last.keyword, Some(Keyword::Given | Keyword::Let)) && is_deeper;
    }
    let starts_with_operator = line.starts_with(['+', '*', '/', '·']);
    let is_signed = line.starts_with(['-', '−']) && (is_deeper || line.starts_with("- "));
    line.is_empty()
        || depth > 0
        || is_incomplete(&text[last.range.clone()])
        || starts_with_operator
        || is_signed && !is_in_block
        || is_deeper && last.keyword.is_none()
}

/// The relation that a row starts with, if it starts with one.
fn find_leading_relation(row: &str) -> Option<syntax::Relation> {
    if row.starts_with("= ") {
        return Some(syntax::Relation::Equal);
    }
    let word = row.split_whitespace().next()?;
    let tree = syntax::parse_statement(&format!("{} x", &word[..word.ceil_char_boundary(32)]));
    let chain: &Tree = Some(&tree).filter(|tree| tree.kind == Kind::Chain)?;
    chain.links().next().filter(|link| link.left.is_missing()).map(|link| link.relation)
}
