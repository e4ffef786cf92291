//! Rows, alignment marks, gaps and punctuation: where one statement ends and the next begins.

use super::token::{Class, TIGHT_COMMA, Token};
use super::{BigOperator, Bracket, Formula, Operator, Relation, Separator, Sign, SourceMessage};

/// Leaves `Row` and `Cell` only in matrices and cases, and puts a `Break` between statements.
pub(super) fn lay_out(mut tokens: Vec<Token>, is_latex: bool, formula: &mut Formula) -> Vec<Token> {
    let mut layout =
        Layout { done: Vec::with_capacity(tokens.len()), open: Vec::new(), has_relation: false, plain_row_end: None };
    let mut index = 0;
    while index < tokens.len() {
        let class = tokens[index].class;
        if matches!(class, Class::Open(_) | Class::Close(_) | Class::Digit | Class::Sub | Class::Sup | Class::Fraction)
        {
            layout.push(tokens[index].take());
            index += 1;
            continue;
        }
        let in_grid = matches!(layout.open.last(), Some(Class::BeginMatrix | Class::BeginCases));
        let before = layout.done.last().map(|token| token.class);
        let after = tokens.get(index + 1).map(|token| token.class);
        match class {
            Class::Row | Class::Cell if in_grid => {}
            // A row of dots alone stands for steps that are left out.
            Class::Row
                if layout.open.is_empty()
                    && let Some(length) = measure_elided_row(&tokens[index + 1..]) =>
            {
                index += 1 + length;
                continue;
            }
            // `Σ_{i=1}` and `Π_{i=1}`
            Class::Letter if after == Some(Class::Sub) && starts_bound(&tokens[index + 2..]) => {
                match &*tokens[index].text {
                    "\\Sigma" => tokens[index].class = Class::BigOperator(BigOperator::Sum),
                    "\\Pi" => tokens[index].class = Class::BigOperator(BigOperator::Product),
                    _ => {}
                }
            }
            Class::Separator(Separator::Comma) if tokens[index].text == TIGHT_COMMA && after == Some(Class::Digit) => {}
            Class::Point if is_decimal(&layout.done, &tokens[index..]) => {
                // After a factor, only a digit starts a number.
                if before.is_some_and(|class| class.ends_operand() && class != Class::Digit) {
                    layout.push(Token { class: Class::Digit, text: "0".into(), ..tokens[index] });
                    tokens[index].spaced = false;
                }
            }
            // NumPy's `X.T`
            Class::Point
                if !is_latex
                    && !tokens[index].spaced
                    && tokens.get(index + 1).is_some_and(|next| next.text == "T" && !next.spaced) =>
            {
                tokens[index].class = Class::Sup;
            }
            Class::Point if before.is_some_and(Class::ends_operand) && after.is_some_and(Class::starts_operand) => {
                tokens[index].class = Class::Operator(Operator::Times);
            }
            _ if class.is_spacing() || class == Class::Point || class.is_punctuation() && layout.open.is_empty() => {
                index += layout.skip_punctuation(&mut tokens[index..], in_grid);
                continue;
            }
            Class::Operator(Operator::Times) if is_placeholder(before, after) => {
                let token = &mut tokens[index];
                token.class = Class::Letter;
                token.text = if before == Some(Class::Sup) || token.span.len() == 1 { "*" } else { "\\bullet" }.into();
            }
            Class::Sign(Sign::Minus) if is_latex && before == Some(Class::Sup) && after == Some(Class::Fraction) => {
                let message = "only the minus sign is raised here: put the whole exponent in braces";
                formula.warnings.push(SourceMessage::new(message, tokens[index].span));
            }
            _ => {}
        }
        layout.push(tokens[index].take());
        index += 1;
    }
    layout.done
}

/// The number of tokens before the next row, if they are only dots and no sum or product continues after them.
fn measure_elided_row(tokens: &[Token]) -> Option<usize> {
    let is_blank = |token: &&Token| matches!(token.class, Class::Cell | Class::Gap | Class::Dots);
    let (row, rest) = tokens.split_at(tokens.iter().take_while(is_blank).count());
    let next = rest.iter().take(8).map(|token| token.class).find(|class| !class.is_spacing());
    let is_elided = row.iter().any(|token| token.class == Class::Dots)
        && rest.first().is_none_or(|token| token.class == Class::Row)
        && !matches!(next, Some(Class::Sign(_) | Class::Operator(_)));
    is_elided.then_some(row.len())
}

fn starts_bound(script: &[Token]) -> bool {
    matches!(script, [open, _, relation, ..] if open.class.get_depth_change() > 0 && matches!(relation.class, Class::Relation(Relation::Equal | Relation::In)))
}

fn is_decimal(before: &[Token], rest: &[Token]) -> bool {
    let follows = matches!(rest, [_, digit, ..] if digit.class == Class::Digit && !digit.spaced);
    let in_script = matches!(before, [.., mark, _] if mark.class.is_script());
    follows
        && before.last().is_none_or(|last| {
            let stands_apart = last.class != Class::Digit && (rest[0].spaced || rest[1].text == "0");
            last.class == Class::Digit && (!in_script || !rest[0].spaced) || !last.class.ends_operand() || stands_apart
        })
}

/// The dot of `f(·)` or `x_{i·}`, or the star of `x^*`.
fn is_placeholder(before: Option<Class>, after: Option<Class>) -> bool {
    matches!(before, Some(Class::Open(_) | Class::Separator(_) | Class::Sub | Class::Sup))
        || matches!(after, Some(Class::Close(Bracket::Invisible) | Class::Separator(_)))
}

struct Layout {
    done: Vec<Token>,
    open: Vec<Class>,
    /// Whether the current statement has a relation yet.
    has_relation: bool,
    /// The number of tokens after the last row that was found to have no more relations, so that it is scanned once.
    plain_row_end: Option<usize>,
}

impl Layout {
    #[inline]
    fn push(&mut self, token: Token) {
        match token.class.get_depth_change() {
            1 => self.open.push(token.class),
            -1 => drop(self.open.pop()),
            _ if self.open.is_empty() && matches!(token.class, Class::Relation(_) | Class::Property) => {
                self.has_relation = true
            }
            _ if token.class == Class::Break => self.has_relation = false,
            _ => {}
        }
        self.done.push(token);
    }

    /// Deals with a run of spacing and punctuation, and says how many tokens that took.
    fn skip_punctuation(&mut self, tokens: &mut [Token], in_grid: bool) -> usize {
        let belongs = |class: Class| match class {
            Class::Row | Class::Cell => !in_grid,
            _ => class.is_spacing() || class == Class::Point || class.is_punctuation() && self.open.is_empty(),
        };
        let before = self.done.last().map_or(Class::Break, |token| token.class);
        let is_part = |(index, token): &(usize, &Token)| {
            let is_number = token.class == Class::Point
                && tokens.get(index + 1).is_some_and(|next| next.class == Class::Digit && !next.spaced);
            *index == 0 || belongs(token.class) && !is_number
        };
        let length = tokens.iter().enumerate().take_while(is_part).count();
        let (pause, rest) = tokens.split_at_mut(length);
        let has = |class: Class| pause.iter().any(|token| token.class == class);
        let Some(next) = rest.first_mut().map(|next| {
            next.leads_row = has(Class::Row);
            next.spaced = true;
            next.class
        }) else {
            return length;
        };
        let mark = |class| Token { class, ..pause[0].clone() };
        if let Class::Relation(_) = next
            && has(Class::Row)
        {
            self.open.clear();
        }
        if has(Class::Row)
            && before == next
            && matches!(next, Class::Relation(_) | Class::Operator(_) | Class::Sign(Sign::Plus))
        {
            return length + 1;
        }
        if !self.open.is_empty()
            || !before.ends_operand()
            || !(next.starts_operand() || matches!(next, Class::Sign(_) | Class::Not | Class::Exists))
        {
            return length;
        }
        let (row_length, relations) = match self.plain_row_end {
            Some(after_count) if after_count < rest.len() => (rest.len() - after_count, false),
            _ => measure_row(rest),
        };
        self.plain_row_end = (!relations).then_some(rest.len() - row_length);
        let apart = has(Class::Gap) || has(Class::Cell) && self.has_relation;
        let punctuation = pause.iter().find(|token| matches!(token.class, Class::Separator(_)));
        let is_signed = matches!(next, Class::Sign(_));
        let follows_note = has(Class::Remark) && (!is_signed || relations && next != Class::Sign(Sign::Plus));
        let ends = if follows_note || has(Class::Point) && !is_signed {
            true
        } else if has(Class::Row) {
            let is_left_side =
                pause.last().is_some_and(|last| last.class == Class::Row) && next_row_continues(&rest[row_length..]);
            next != Class::Sign(Sign::Plus)
                && (relations || punctuation.is_some() || is_left_side && next.starts_operand() && self.has_relation)
        } else {
            apart && self.has_relation && relations && (punctuation.is_some() || next.starts_operand())
        };
        match punctuation {
            _ if ends => self.push(mark(Class::Break)),
            Some(punctuation) => self.push(punctuation.clone()),
            None => {}
        }
        length
    }
}

/// The number of tokens to the end of the row, and whether a relation is among them outside brackets.
fn measure_row(tokens: &[Token]) -> (usize, bool) {
    let (mut depth, mut relations, mut grids) = (0, false, 0);
    for (index, token) in tokens.iter().enumerate() {
        match token.class {
            Class::Row if grids == 0 => return (index, relations),
            Class::BeginMatrix | Class::BeginCases => grids += 1,
            Class::End => grids -= 1,
            Class::Relation(_) | Class::Property if depth <= 0 => relations = true,
            // The answer is known, and a long line of statements must not be scanned once for each.
            Class::Separator(_) | Class::Gap if depth <= 0 && relations => return (index, true),
            _ => {}
        }
        depth += token.class.get_depth_change();
    }
    (tokens.len(), relations)
}

fn next_row_continues(tokens: &[Token]) -> bool {
    matches!(tokens.iter().map(|token| token.class).find(|&class| !class.is_spacing()), Some(Class::Relation(_)))
}
