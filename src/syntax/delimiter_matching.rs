//! What only the neighbours tell: whether a bar opens, closes or separates, and which `d` ends which integral.

use super::token::{Class, Side, Token};
use super::{BigOperator, Bracket, Relation, Separator};

/// What is still open inside one pair of brackets, as positions in the output.
#[derive(Default)]
struct Level {
    bars: Vec<usize>,
    integrals: Vec<usize>,
    null_open: Option<usize>,
}

pub(super) fn match_delimiters(tokens: Vec<Token>) -> Vec<Token> {
    let needs_pairing = |token: &Token| {
        matches!(token.class, Class::Bar(..) | Class::NullOpen | Class::BigOperator(BigOperator::Integral))
    };
    if !tokens.iter().any(needs_pairing) {
        return tokens;
    }
    let mut pairing =
        DelimiterMatcher { done: Vec::with_capacity(tokens.len()), level: Level::default(), outer: Vec::new() };
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += match token.class {
            Class::Bar(..) => pairing.match_bar(&tokens[index..]),
            _ => pairing.match_other(token.clone(), &tokens[index + 1..]),
        };
    }
    pairing.end_bars();
    pairing.done.retain(|token| token.class != Class::NullOpen);
    pairing.done
}

struct DelimiterMatcher {
    done: Vec<Token>,
    level: Level,
    outer: Vec<Level>,
}

/// No absolute value reaches over one of these.
fn ends_bars(class: Class) -> bool {
    matches!(
        class,
        Class::Relation(_) | Class::Separator(_) | Class::Break | Class::Row | Class::Cell | Class::Qualifier(_)
    ) || matches!(class, Class::And | Class::Or | Class::SubjectTo)
}

fn classify_separator(bracket: Bracket) -> Class {
    Class::Separator(if bracket == Bracket::Bar { Separator::Bar } else { Separator::DoubleBar })
}

impl DelimiterMatcher {
    /// A bar that was never closed is a separator after all.
    fn end_bars(&mut self) {
        for index in self.level.bars.drain(..) {
            if let Class::Open(bracket) = self.done[index].class {
                self.done[index].class = classify_separator(bracket);
            }
        }
    }

    fn match_other(&mut self, mut token: Token, rest: &[Token]) -> usize {
        match token.class {
            Class::NullOpen => self.level.null_open = Some(self.done.len()),
            Class::BigOperator(BigOperator::Integral) => self.level.integrals.push(self.done.len()),
            Class::Letter | Class::Word if token.text == "d" && self.is_differential(&token, rest) => {
                if let Some(integral) = self.level.integrals.pop() {
                    self.done[integral].class = Class::ClosedIntegral;
                    token.class = Class::Differential;
                }
            }
            class if class.get_depth_change() > 0 => self.outer.push(std::mem::take(&mut self.level)),
            class if class.get_depth_change() < 0 => {
                self.end_bars();
                self.level = self.outer.pop().unwrap_or_default();
            }
            class if ends_bars(class) => {
                self.end_bars();
                self.level.integrals.clear();
            }
            _ => {}
        }
        self.done.push(token);
        1
    }

    fn is_differential(&self, d: &Token, rest: &[Token]) -> bool {
        let before = self.done.last().map(|token| token.class);
        let next = rest.first().map(|token| token.class);
        let is_derivative = matches!(before, Some(Class::Operator(super::Operator::Divide) | Class::Fraction))
            || rest.get(1).is_some_and(|after| after.class == Class::Operator(super::Operator::Divide));
        !before.is_some_and(Class::is_script)
            && !is_derivative
            && match next {
                Some(Class::Letter | Class::Accent) => rest[0].text != "d",
                Some(Class::Open(_) | Class::Word) => {
                    d.class == Class::Word
                        || before != Some(Class::BigOperator(BigOperator::Integral)) && ends_after_group(rest)
                }
                _ => false,
            }
    }

    /// Reads the bar or bars that `tokens` starts with, and says how many tokens they are.
    fn match_bar(&mut self, tokens: &[Token]) -> usize {
        let Class::Bar(mut bracket, mut side) = tokens[0].class else { return 1 };
        let innermost = self.level.bars.last().map(|&index| self.done[index].class);
        let before = self.done.last().map(|token| token.class);
        let is_script_end = matches!(&self.done[..], [.., big, mark, _] if mark.class.is_script() && matches!(big.class, Class::BigOperator(_) | Class::Function));
        let after_operand = before.is_some_and(Class::ends_operand) && !is_script_end;
        let doubled = bracket == Bracket::Bar
            && matches!(tokens.get(1), Some(next) if matches!(next.class, Class::Bar(Bracket::Bar, other) if other == side) && (!next.spaced || side != Side::Either))
            && !(after_operand && innermost == Some(Class::Open(Bracket::Bar)))
            && (after_operand || is_norm(&tokens[2..]));
        let length = 1 + usize::from(doubled);
        bracket = if doubled { Bracket::DoubleBar } else { bracket };
        let next = tokens.get(length).map(|token| token.class);
        if side == Side::Either && !after_operand {
            side = Side::Left;
        }
        let class = match side {
            Side::Right | Side::Either if innermost == Some(Class::Open(bracket)) => {
                self.level.bars.pop();
                Class::Close(bracket)
            }
            _ if next.is_some_and(Class::is_script) && bracket == Bracket::Bar => {
                if let Some(start) = self.level.null_open.take() {
                    self.done[start].class = Class::Open(Bracket::Invisible);
                    self.done.push(Token { class: Class::Close(Bracket::Invisible), ..tokens[0].clone() });
                }
                Class::Evaluate
            }
            Side::Right => classify_separator(bracket),
            Side::Either
                if bracket == Bracket::Bar
                    && innermost.is_none()
                    && later_bars(&tokens[length..]).is_multiple_of(2) =>
            {
                classify_separator(bracket)
            }
            _ => {
                self.level.bars.push(self.done.len());
                Class::Open(bracket)
            }
        };
        self.done.push(Token { class, span: tokens[0].span.to(tokens[length - 1].span), ..tokens[0].clone() });
        length
    }
}

/// The tokens of this level, up to where no absolute value reaches. The look ahead is bounded to stay linear.
fn iter_reachable(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let mut depth = 0;
    let leveled = tokens.iter().take(400).map(move |token| {
        depth += token.class.get_depth_change();
        (depth, token)
    });
    leveled
        .take_while(|&(depth, token)| depth > 0 || depth == 0 && !ends_bars(token.class))
        .filter_map(|(depth, token)| (depth == 0).then_some(token))
}

fn later_bars(tokens: &[Token]) -> usize {
    iter_reachable(tokens).filter(|token| matches!(token.class, Class::Bar(Bracket::Bar, _))).count()
}

/// After an opening `||`: whether the next bar is doubled too, unlike in `||a| - |b||`.
fn is_norm(tokens: &[Token]) -> bool {
    let is_bar = |token: &Token| matches!(token.class, Class::Bar(Bracket::Bar, _));
    let mut rest = iter_reachable(tokens).skip_while(|token| !is_bar(token)).skip(1);
    rest.next().is_some_and(is_bar) || later_bars(tokens) == 0
}

/// Whether the side ends after the bracket that `tokens` starts with.
fn ends_after_group(tokens: &[Token]) -> bool {
    tokens[0].class == Class::Open(Bracket::Round)
        && iter_reachable(tokens)
            .nth(1)
            .is_none_or(|next| matches!(next.class, Class::Sign(_) | Class::Relation(Relation::Equal)))
}
