//! Takes the arguments of a macro off the expander's input.

use super::Parameter;
use super::expansion::{Expander, Token, tokenize};
use crate::syntax::SourceMessage;

pub(super) const NO_VALUE: &str = "\\NoValue";
pub(super) const BOOLEAN_TRUE: &str = "\\BooleanTrue";
const BOOLEAN_FALSE: &str = "\\BooleanFalse";

impl<'s> Expander<'s> {
    /// One token list for each parameter number.
    pub(super) fn take_arguments(
        &mut self,
        name: Token<'s>,
        parameters: &'s [Parameter],
    ) -> Result<Vec<Vec<Token<'s>>>, SourceMessage> {
        let create_marker = |text| vec![name.with_text(text)];
        let mut arguments = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            match parameter {
                Parameter::Mandatory => arguments.push(self.take_argument(name)?),
                Parameter::Until(delimiter) => arguments.push(self.take_until(name, delimiter)?),
                Parameter::Literal(text) => {
                    if !tokenize(text, name).iter().all(|token| self.take_if(token.piece.text)) {
                        return Err(name.create_error(&format!("must be followed by `{text}`")));
                    }
                }
                Parameter::Optional { open, close, default } => arguments.push(match self.peek_text() == open {
                    true => strip_braces(self.take_enclosed(name, open, close)?),
                    false => default.as_ref().map_or_else(|| create_marker(NO_VALUE), |text| tokenize(text, name)),
                }),
                Parameter::Flag(text) => {
                    arguments.push(create_marker(if self.take_if(text) { BOOLEAN_TRUE } else { BOOLEAN_FALSE }));
                }
                Parameter::Embellishments(characters) => {
                    let mut values = vec![None; characters.chars().count()];
                    while let Some(index) = characters.chars().position(|key| self.peek_text().chars().eq([key]))
                        && values[index].is_none()
                    {
                        self.take_token();
                        values[index] = Some(self.take_argument(name)?);
                    }
                    arguments.extend(values.into_iter().map(|value| value.unwrap_or_else(|| create_marker(NO_VALUE))));
                }
            }
        }
        Ok(arguments)
    }

    /// The inside of a group, or else one token.
    pub(super) fn take_argument(&mut self, name: Token<'s>) -> Result<Vec<Token<'s>>, SourceMessage> {
        match self.peek_text() {
            "{" => self.take_enclosed(name, "{", "}"),
            "" | "}" => Err(name.create_error("lacks an argument")),
            _ => Ok(Vec::from_iter(self.take_token())),
        }
    }

    /// The input starts with `open`. A `close` inside braces does not count.
    fn take_enclosed(&mut self, name: Token<'s>, open: &str, close: &str) -> Result<Vec<Token<'s>>, SourceMessage> {
        self.take_token();
        let (mut inside, mut brace_depth, mut depth) = (Vec::new(), 0, 0);
        while let Some(token) = self.take_token() {
            match token.piece.text {
                text if text == close && brace_depth == 0 && depth == 0 => return Ok(inside),
                "{" => brace_depth += 1,
                "}" => brace_depth -= 1,
                text if brace_depth == 0 => depth += i32::from(text == open) - i32::from(text == close),
                _ => {}
            }
            inside.push(token);
        }
        Err(name.create_error(&format!("has an argument whose `{open}` is never closed")))
    }

    /// Takes the delimiter too, unless it is `{`.
    pub(super) fn take_until(&mut self, name: Token<'s>, delimiter: &'s str) -> Result<Vec<Token<'s>>, SourceMessage> {
        let expected = tokenize(delimiter, name);
        let (mut inside, mut brace_depth) = (Vec::new(), 0);
        loop {
            let upcoming = self.input.iter().rev().take(expected.len()).map(|token| token.piece.text);
            if brace_depth == 0 && upcoming.eq(expected.iter().map(|token| token.piece.text)) {
                expected.iter().filter(|_| delimiter != "{").for_each(|_| _ = self.take_token());
                return Ok(strip_braces(inside));
            }
            let Some(token) = self.take_token() else {
                return Err(name.create_error(&format!("has an argument that must end with `{delimiter}`")));
            };
            brace_depth += get_nesting(&token);
            inside.push(token);
        }
    }
}

pub(super) fn get_nesting(token: &Token<'_>) -> i32 {
    i32::from(token.piece.text == "{") - i32::from(token.piece.text == "}")
}

/// TeX removes one pair of braces around a whole delimited argument.
fn strip_braces(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut depth = 0;
    let group_end = tokens.iter().position(|token| {
        depth += get_nesting(token);
        depth == 0
    });
    if tokens.len() > 1 && group_end == Some(tokens.len() - 1) {
        tokens.pop();
        tokens.remove(0);
    }
    tokens
}
