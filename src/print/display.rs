//! Breaks a formula in LaTeX into rows that fit a page.

use super::names::{split_group, split_token};

/// The rows of a formula, each about `width` letters wide at most. A row ends only before a `+` or `-` of the
/// outermost sum, which may be the bracketed objective of an arg max or arg min.
pub fn break_into_rows(latex: &str, width: usize) -> Vec<String> {
    let (head, sum) = split_objective(latex).unwrap_or(("", latex));
    let mut rows = vec![if head.is_empty() { String::new() } else { format!(r"{head}\Biggl[") }];
    for (position, summand) in split_summands(sum).into_iter().enumerate() {
        match rows.last_mut() {
            Some(row) if position == 0 || estimate_width(row) + estimate_width(summand) <= width * LETTER => {
                *row += summand
            }
            _ => rows.push(summand.trim_start().into()),
        }
    }
    match &mut rows[..] {
        [_, .., last] if !head.is_empty() => *last += r"\Biggr]",
        [only] => *only = latex.into(),
        _ => {}
    }
    rows
}

/// An arg max or arg min with its variable, and what is in the brackets after it.
fn split_objective(latex: &str) -> Option<(&str, &str)> {
    let script = split_group(latex.strip_prefix(r"\operatorname*")?).1.strip_prefix('_')?;
    let body = split_group(script).1.trim_start();
    let inside = |open, close| body.strip_prefix(open)?.strip_suffix(close);
    Some((&latex[..latex.len() - body.len()], inside(r"\left[", r"\right]").or_else(|| inside("[", "]"))?))
}

/// Each but the first starts with its sign.
fn split_summands(sum: &str) -> Vec<&str> {
    let (mut parts, mut start, mut at, mut depth, mut in_bars) = (Vec::new(), 0, 0, 0, [false; 2]);
    while at < sum.len() {
        let (rest, token) = (&sum[at..], split_token(&sum[at..]).0);
        match token {
            "{" | "(" | "[" | r"\left" | r"\begin" => depth += 1,
            "}" | ")" | "]" | r"\right" | r"\end" => depth -= 1,
            "|" => in_bars[usize::from(sum[..at].ends_with('\\'))] ^= true,
            " " if depth == 0 && in_bars == [false; 2] && (rest.starts_with(" + ") || rest.starts_with(" - ")) => {
                parts.push(&sum[std::mem::replace(&mut start, at)..at]);
            }
            _ => {}
        }
        at += token.len();
    }
    parts.push(&sum[start..]);
    parts
}

/// The unit of [`estimate_width`] is this many to a letter.
const LETTER: usize = 4;

/// Roughly how wide a formula is when typeset.
fn estimate_width(mut latex: &str) -> usize {
    let mut total = 0;
    while !latex.is_empty() {
        let token;
        (token, latex) = split_token(latex);
        let mut argument = || {
            let group;
            (group, latex) = split_group(latex);
            estimate_width(group)
        };
        total += match token {
            r"\frac" | r"\binom" => argument().max(argument()) + LETTER / 2,
            "_" | "^" => argument() / 2,
            " " | "{" | "}" | "*" | "\\" | r"\left" | r"\right" | r"\operatorname" => 0,
            _ if token.starts_with(r"\math") || token == r"\boldsymbol" => 0,
            "+" | "-" | "=" | r"\sqrt" | r"\mid" => 7 * LETTER / 4,
            r"\log" | r"\exp" | r"\det" | r"\sum" | r"\prod" => 3 * LETTER,
            _ => LETTER,
        };
    }
    total
}
