//! Commas and spaces between digits: whether `150,528` is one number or two.

use super::token::{Class, TIGHT_COMMA, Token};
use super::{Bracket, Relation, Separator};

const COMMA: Class = Class::Separator(Separator::Comma);

/// Whether a list can stand at a position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// A side, a cell or the argument of `\frac` or `\log`, where a number is far more likely.
    Value,
    /// A round bracket that is no argument list.
    Group,
    /// A script, a set, an interval or an argument list.
    List,
}

/// Gives each comma that groups thousands the text [`TIGHT_COMMA`], and removes the space of `16 063`.
pub(super) fn join_digit_groups(tokens: &mut [Token]) {
    let is_numeric = !tokens.iter().any(|token| matches!(token.class, Class::Letter | Class::Word | Class::Dots));
    let is_arithmetic = is_numeric && tokens.iter().any(|token| token.class == Class::Relation(Relation::Equal));
    let (mut contexts, mut index) = (Vec::new(), 0);
    while let Some(token) = tokens.get(index) {
        let before = index.checked_sub(1).map(|before| tokens[before].class);
        match token.class {
            Class::Digit
                if !matches!(
                    before,
                    Some(Class::Sub | Class::Sup | Class::Fraction | Class::Binomial | Class::Root)
                ) =>
            {
                let context = contexts.last().copied().unwrap_or(Context::Value);
                index += read_number(&mut tokens[index..], before, context, is_arithmetic && contexts.is_empty());
                continue;
            }
            // The digits after the one of a script or an argument start no number.
            Class::Digit => index += count_digits(&tokens[index..]) - 1,
            class if class.get_depth_change() > 0 => {
                contexts.push(get_context(class, before, contexts.last().copied()))
            }
            class if class.get_depth_change() < 0 => _ = contexts.pop(),
            _ => {}
        }
        index += 1;
    }
}

fn get_context(open: Class, before: Option<Class>, outer: Option<Context>) -> Context {
    match (open, before) {
        (_, Some(Class::Sub | Class::Sup)) => Context::List,
        (Class::BeginMatrix | Class::BeginCases, _) | (_, Some(Class::Function | Class::Root | Class::Fraction)) => {
            Context::Value
        }
        (Class::Open(Bracket::Invisible), Some(Class::Close(Bracket::Invisible) | Class::Digit)) => Context::Value,
        (Class::Open(Bracket::Invisible), _) => outer.unwrap_or(Context::Value),
        (_, Some(Class::Letter | Class::Word | Class::BigOperator(_) | Class::Close(Bracket::Invisible))) => {
            Context::List
        }
        (Class::Open(Bracket::Round), _) => Context::Group,
        _ => Context::List,
    }
}

/// The number of digits at the start of `tokens` with no space between them.
fn count_digits(tokens: &[Token]) -> usize {
    let is_digit = |&(index, token): &(usize, &Token)| token.class == Class::Digit && (index == 0 || !token.spaced);
    tokens.iter().enumerate().take_while(is_digit).count()
}

/// Reads the run of digit groups that `tokens` starts with, and returns its length. `before` is the class before it.
fn read_number(tokens: &mut [Token], before: Option<Class>, context: Context, is_arithmetic: bool) -> usize {
    let first_length = count_digits(tokens);
    let is_decimals = before == Some(Class::Point);
    let may_lead = first_length <= 3 && tokens[0].text != "0" && !is_decimals;
    let mut end = first_length;
    while may_lead && count_digits(&tokens[end..]) == 3 {
        tokens[end].spaced = false;
        end += 3;
    }
    let (mut commas, mut has_thousands_only) = (Vec::new(), may_lead && end == first_length);
    // A full-width comma is punctuation.
    while let [comma, next, ..] = &tokens[end..]
        && comma.class == COMMA
        && comma.span.len() == 1
        && next.class == Class::Digit
        && next.span.start == comma.span.end
        && !comma.spaced
    {
        let length = count_digits(&tokens[end + 1..]);
        has_thousands_only &= length == 3;
        commas.push(end);
        end += 1 + length;
    }
    let after = tokens.get(end).map(|token| token.class);
    let is_operation = |class| matches!(class, Some(Class::Operator(_) | Class::Sign(_)));
    let is_compared = |class| matches!(class, Some(Class::Relation(relation)) if relation.is_order());
    let has_leading_zero = commas.iter().any(|&comma| tokens[comma + 1].text == "0");
    let continues_list = after == Some(COMMA) && tokens.get(end + 1).is_some_and(|next| next.class == Class::Dots);
    let is_number = has_leading_zero || !continues_list && (context == Context::Value || is_compared(before));
    let is_ambiguous = match has_thousands_only {
        true => {
            context == Context::Group
                && (is_operation(after) || matches!(before, Some(Class::Operator(_) | Class::Sign(super::Sign::Plus))))
        }
        // `1/2 = 0,5`
        false => is_arithmetic && commas.len() == 1,
    };
    for comma in commas {
        if has_thousands_only && is_number {
            tokens[comma].text = TIGHT_COMMA.into();
        } else if is_ambiguous {
            (tokens[comma].class, tokens[comma].text) =
                (Class::Unsupported, "a comma that may be part of a number".into());
        }
    }
    end
}
