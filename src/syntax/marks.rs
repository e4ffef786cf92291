//! Symbols whose class depends on their neighbours: a sign or a star that is a name, `<x, y>`, `~`, and a trailing
//! "and" or "?".

use super::token::{Class, Token};
use super::vocabulary::WordClass;
use super::{BigOperator, Bracket, Operator, Relation, Separator, Sign, Span};

/// How many tokens around a symbol are examined. The bound keeps the pass linear.
const MAX_LOOKAROUND: usize = 100;
const TIMES: Class = Class::Operator(Operator::Times);
const COMMA: Class = Class::Separator(Separator::Comma);

pub(super) fn resolve_marks(mut tokens: Vec<Token>) -> Vec<Token> {
    let mut output: Vec<Token> = Vec::with_capacity(tokens.len());
    // For each open bracket, whether it holds a script.
    let mut open: Vec<bool> = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        let mut token = tokens[index].take();
        index += 1;
        let rest = &mut tokens[index..];
        let (before, after) = (output.last().map(|last| last.class), rest.first().map(|next| next.class));
        let in_script = open.last() == Some(&true);
        match token.class {
            // `u^\perp`
            Class::Relation(_) if before.is_some_and(Class::is_script) => token.class = Class::Word,
            Class::Relation(Relation::Less) if let Some(close) = find_closing_angle(&output, &token, rest) => {
                (token.class, rest[close].class) = (Class::Open(Bracket::Angle), Class::Close(Bracket::Angle));
            }
            Class::Tilde => match classify_tilde(&output, &token, rest, open.is_empty()) {
                Some(Class::Unsupported) => {
                    (token.class, token.text) = (Class::Unsupported, "a `~` that may mean `\\sim`".into())
                }
                Some(class) => token.class = class,
                None => continue,
            },
            Class::Operator(operator @ (Operator::Union | Operator::Intersection))
                if after == Some(Class::Sub) && !before.is_some_and(Class::is_script) =>
            {
                token.class = Class::BigOperator(if operator == Operator::Union {
                    BigOperator::Union
                } else {
                    BigOperator::Intersection
                });
            }
            // `\cdot \cdot \cdot`
            TIMES if matches!(rest, [second, third, ..] if [second.class, third.class] == [TIMES; 2]) && !in_script => {
                (token.class, token.span) = (Class::Dots, token.span.to(rest[1].span));
                index += 2;
            }
            Class::Sign(_) | Class::Operator(_) if !before.is_some_and(Class::is_script) => {
                resolve_operator(&mut output, &mut token, rest, in_script)
            }
            Class::And if ends_clause(rest, !open.is_empty()) => continue,
            Class::Unknown if token.text == "?" && open.is_empty() && ends_clause(rest, true) => {
                token.class = Class::Remark
            }
            _ => {}
        }
        match token.class.get_depth_change() {
            1 => open.push(before.is_some_and(Class::is_script) && token.class == Class::Open(Bracket::Invisible)),
            -1 => _ = open.pop(),
            _ => {}
        }
        output.push(token);
    }
    output
}

/// Whether nothing but punctuation follows in the formula or, if `is_row_enough`, in the row.
fn ends_clause(rest: &[Token], is_row_enough: bool) -> bool {
    let is_blank =
        |class: &Class| class.is_punctuation() || class.is_spacing() && !(is_row_enough && *class == Class::Row);
    let mut classes = rest.iter().take(MAX_LOOKAROUND).map(|token| token.class);
    matches!(classes.find(|class| !is_blank(class)), None | Some(Class::Row | Class::End))
}

/// Makes a sign or an operator that has no operand a name or a mark.
fn resolve_operator(output: &mut Vec<Token>, token: &mut Token, rest: &[Token], in_script: bool) {
    let before = output.last().map(|last| last.class);
    let is_operator = |class: &Class| matches!(class, Class::Sign(_) | Class::Operator(_));
    let mut classes = rest.iter().take(4).map(|next| next.class);
    let after = if in_script { classes.find(|class| !is_operator(class)) } else { classes.next() };
    let ends_item = matches!(after, Some(Class::Close(_) | Class::Separator(_)));
    let follows_operand = before.is_some_and(Class::ends_operand);
    let follows_mark = output.last().is_some_and(|last| matches!(&*last.text, "+" | "-" | "*"));
    let is_star = token.text == "*" && token.span.len() == 1;
    let is_cell_edge = |class| matches!(class, Some(Class::Cell | Class::Row | Class::BeginMatrix | Class::End));
    let is_superscript = match token.class {
        // `X_{t-}`, `\lim_{x \to 0+}` and `F(x-)`
        Class::Sign(Sign::Plus | Sign::Minus) => {
            let is_argument = matches!(&output[..], [.., name, open, _] if name.class == Class::Letter && open.class == Class::Open(Bracket::Round));
            matches!(after, Some(Class::Close(_))) && (in_script || is_argument)
        }
        // `\theta* = 1`
        _ => is_star && !in_script && !token.spaced && (ends_item || matches!(after, Some(Class::Relation(_)))),
    };
    match token.class {
        _ if is_superscript && follows_operand && !follows_mark => {
            let span = Span { end: token.span.start, ..token.span };
            output.push(Token { class: Class::Sup, text: "^".into(), span, ..*token });
            token.class = Class::Letter;
        }
        // `P(+)`, `\{-, +\}` and `S_{++}`
        Class::Sign(_)
            if ends_item
                && (follows_mark && in_script
                    || matches!(before, Some(Class::Open(_) | Class::Separator(_) | Class::Relation(_)))) =>
        {
            token.class = Class::Letter
        }
        // `x_{\setminus i}`
        Class::Operator(Operator::Without)
            if in_script && matches!(&output[..], [.., mark, _] if mark.class == Class::Sub) =>
        {
            token.class = Class::Letter
        }
        TIMES if is_cell_edge(before) && is_cell_edge(after) && !is_star => token.class = Class::Dots,
        // `\|\cdot\|` and `x^{(i\cdot)}`
        TIMES
            if matches!(after, Some(Class::Bar(..))) && ends_with_opening_bar(output)
                || !is_star && after == Some(Class::Close(Bracket::Round)) =>
        {
            (token.class, token.text) = (Class::Letter, "\\bullet".into())
        }
        _ => {}
    }
}

/// Whether `output` ends with bars that no operand precedes.
pub(super) fn ends_with_opening_bar(output: &[Token]) -> bool {
    let bar_count = output.iter().rev().take(2).take_while(|token| matches!(token.class, Class::Bar(..))).count();
    bar_count > 0 && output.iter().rev().nth(bar_count).is_none_or(|token| !token.class.ends_operand())
}

/// Iterates over the tokens outside inner brackets, up to the end of the enclosing one, with their indices.
/// `direction` is 1 if `tokens` runs forwards and -1 if it runs backwards.
fn iterate_level<'t>(
    tokens: impl Iterator<Item = &'t Token>,
    direction: isize,
) -> impl Iterator<Item = (usize, &'t Token)> {
    let mut depth = 0;
    let levels = tokens.take(MAX_LOOKAROUND).enumerate().map_while(move |(index, token)| {
        depth += direction * token.class.get_depth_change();
        (depth >= 0).then_some((depth, index, token))
    });
    levels.filter_map(|(depth, index, token)| (depth == 0).then_some((index, token)))
}

fn ends_statement(class: Class) -> bool {
    matches!(class, Class::Separator(_) | Class::And | Class::Or | Class::Qualifier(_) | Class::Remark)
        || class.is_connective()
}

/// The first relation among `tokens` before the statement ends.
fn find_relation<'t>(tokens: impl Iterator<Item = &'t Token>, direction: isize) -> Option<Class> {
    let classes = iterate_level(tokens, direction).map(|(_, token)| token.class);
    classes.take_while(|&class| !ends_statement(class)).find(|class| matches!(class, Class::Relation(_)))
}

/// The index in `rest` of the `>` that closes `open`, if they are the brackets of `<x, y>` or `<x>`. In
/// `0 < x, y > 1` they are not.
fn find_closing_angle(output: &[Token], open: &Token, rest: &[Token]) -> Option<usize> {
    let mut has_separator = false;
    let (close, closing) = iterate_level(rest.iter(), 1).find(|(_, token)| {
        has_separator |= matches!(token.class, COMMA | Class::Bar(..));
        token.class != COMMA
            && (ends_statement(token.class) || token.class.is_spacing() || matches!(token.class, Class::Relation(_)))
    })?;
    let is_ascii = |token: &Token, text: &str| token.text == text && token.span.len() == 1;
    if !is_ascii(open, "<") || !is_ascii(closing, ">") || !rest[..close].last()?.class.ends_operand() {
        return None;
    }
    let after = &rest[close + 1..];
    let has_left_side = output.last().is_some_and(|last| last.class.ends_operand());
    let has_right_side =
        after.first().is_some_and(|next| next.class.starts_operand() || next.class == Class::Sign(Sign::Minus));
    let is_tight = open.spaced && !rest[0].spaced && !closing.spaced && after.first().is_some_and(|next| next.spaced);
    let is_in_equation = [find_relation(output.iter().rev(), -1), find_relation(after.iter(), 1)]
        .contains(&Some(Class::Relation(Relation::Equal)));
    (!has_left_side || !has_right_side || has_separator && (is_tight || is_in_equation)).then_some(close)
}

/// TeX prints `~` as a space, for which this returns `None`, but some authors mean "is distributed as".
fn classify_tilde(output: &[Token], tilde: &Token, rest: &[Token], is_outermost: bool) -> Option<Class> {
    let next = rest.first().filter(|next| next.class.starts_operand())?;
    let is_spaced = tilde.spaced && next.spaced;
    let is_distribution = WordClass::Distribution.contains(&next.text) && has_parameters(next, &rest[1..])
        || WordClass::ScriptedDistribution.contains(&next.text)
            && is_spaced
            && rest.get(1).is_some_and(|mark| mark.class.is_script());
    // In `\min_w ~ L(w)` an operator waits for its operand.
    let is_operator = |token: &Token| {
        matches!(token.class, Class::BigOperator(_) | Class::Function)
            || matches!(&*token.text, "E" | "\\mathbb{E}" | "\\nabla")
    };
    let mut left_side = iterate_level(output.iter().rev(), -1).take_while(|(_, token)| !ends_statement(token.class));
    // In a longer formula, another relation may lie beyond the bound of the search.
    let is_relation = is_outermost
        && output.len() + rest.len() < MAX_LOOKAROUND
        && !matches!(output.last()?.class, Class::Bar(..))
        && (is_distribution
            || is_spaced && !matches!(next.class, Class::Bar(..)) && !left_side.any(|(_, token)| is_operator(token)))
        && find_relation(output.iter().rev(), -1).or_else(|| find_relation(rest.iter(), 1)).is_none();
    if is_relation { Some(Class::Relation(Relation::Follows)) } else { is_distribution.then_some(Class::Unsupported) }
}

/// Whether `rest` starts with the parameters of the distribution `name`, and not with the `x | ...` of its density.
fn has_parameters(name: &Token, rest: &[Token]) -> bool {
    let mut classes = iterate_level(rest.iter().skip(1), 1).map(|(_, token)| token.class);
    let separator = classes.find(|class| matches!(class, Class::Separator(_) | Class::Bar(..)));
    matches!(rest.first(), Some(open) if matches!(open.class, Class::Open(Bracket::Round | Bracket::Square)))
        && (separator == Some(COMMA) || separator.is_none() && name.class == Class::Word && name.text.len() > 1)
}
