//! The conditionals of TeX, the LaTeX kernel, xparse, ifthen and etoolbox.

use super::arguments::{BOOLEAN_TRUE, NO_VALUE};
use super::expansion::{Expander, Token, UNDEFINED_NAME};
use super::{Macro, Macros};
use crate::syntax::SourceMessage;
use std::cmp::Ordering;

/// Commands that the engine or the output format defines or not, which the sources can't tell.
const ENGINE_PREFIXES: [&str; 7] = ["\\pdf", "\\XeTeX", "\\luatex", "\\directlua", "\\HCode", "\\eTeX", "\\chapter"];

/// Where the branches of a conditional are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionForm {
    /// They end at `\else` and `\fi`.
    Primitive,
    /// They are the next arguments, each of which runs if the test has this value.
    Arguments(&'static [bool]),
}

/// The test of a conditional in running text.
pub struct Condition {
    pub form: ConditionForm,
    /// `None` if the sources do not decide it.
    pub value: Option<bool>,
    /// The branch that `\ifcase` selects, if that is decided.
    pub case_number: Option<i64>,
    /// The bytes that the command and its test take.
    pub length: usize,
}

pub(super) fn get_form(name: &str) -> Option<ConditionForm> {
    let name = name.strip_prefix('\\')?;
    if let Some(test) = name.strip_prefix("If") {
        let suffix = ["NoValue", "Value", "Boolean", "Blank"].iter().find_map(|kind| test.strip_prefix(kind))?;
        let branches: [(&str, &[bool]); 3] = [("TF", &[true, false]), ("T", &[true]), ("F", &[false])];
        return branches.iter().find(|(text, _)| *text == suffix).map(|(_, values)| ConditionForm::Arguments(values));
    }
    match name {
        "if" | "ifx" | "ifnum" | "ifodd" | "ifdim" | "ifcase" | "ifcat" | "iftrue" | "iffalse" | "ifmmode"
        | "ifinner" | "ifdefined" | "ifcsname" | "unless" => Some(ConditionForm::Primitive),
        "ifthenelse" | "ifstrempty" | "ifblank" | "ifstrequal" | "ifdef" | "ifcsdef" | "ifdefempty" | "iftoggle"
        | "ifbool" | "@ifstar" | "@ifnextchar" | "@ifmtarg" => Some(ConditionForm::Arguments(&[true, false])),
        "notblank" | "ifundef" | "ifcsundef" | "@ifundefined" | "nottoggle" | "notbool" => {
            Some(ConditionForm::Arguments(&[false, true]))
        }
        _ => None,
    }
}

impl Macros {
    /// The form of the conditional that the command `name` starts, if it starts one.
    pub fn get_condition_form(&self, name: &str) -> Option<ConditionForm> {
        match self.get_meaning(name) {
            Some(Macro::BuiltIn(original)) => get_form(original),
            Some(Macro::Template { .. }) => None,
            // A class or a package that is not in the project may declare any switch.
            _ => get_form(name).or_else(|| {
                (name.starts_with("\\if") && !Macros::is_built_in(name)).then_some(ConditionForm::Primitive)
            }),
        }
    }

    /// Evaluates the conditional that starts `text`, outside a formula.
    pub fn evaluate_condition(&self, text: &str) -> Option<Condition> {
        let mut expander = Expander::from_text(self, text);
        let command = expander.take_token()?;
        let form = self.get_condition_form(command.piece.text)?;
        let case_number = (command.piece.text == "\\ifcase").then(|| expander.take_number(command).ok()).flatten();
        let value = expander.evaluate_test(command).ok();
        // A number is only known to end once the token after it has been read.
        let unread_start = expander.input.last().map_or(text.len(), |token| token.piece.span.start);
        Some(Condition {
            form,
            value,
            case_number,
            length: expander.source_end.min(unread_start).max(command.piece.span.end),
        })
    }
}

/// What `\ifx` compares.
#[derive(PartialEq)]
enum Identity<'s> {
    Undefined,
    BuiltIn(&'s str),
    Empty,
    Template(&'s Macro),
}

fn create_undecidable(command: Token<'_>) -> SourceMessage {
    command.create_unsupported("is a conditional that the sources do not decide")
}

fn concatenate_tokens(tokens: &[Token<'_>]) -> String {
    tokens.iter().map(|token| token.piece.text).collect()
}

impl<'s> Expander<'s> {
    /// Skips to the branch that a primitive conditional selects.
    pub(super) fn enter_branch(&mut self, command: Token<'s>) -> Result<(), SourceMessage> {
        let skipped_count = match command.piece.text {
            "\\ifcase" => self.take_number(command)?,
            _ => i64::from(!self.evaluate_test(command)?),
        };
        let mut terminator = "\\or";
        for _ in 0..if skipped_count < 0 { i64::MAX } else { skipped_count } {
            terminator = self.skip_branch(command)?;
            if terminator != "\\or" {
                break;
            }
        }
        self.open_conditional_count += usize::from(terminator != "\\fi");
        Ok(())
    }

    /// Skips from the end of the selected branch to the `\fi`.
    pub(super) fn end_branch(&mut self, command: Token<'s>) -> Result<(), SourceMessage> {
        self.open_conditional_count -= 1;
        while command.piece.text != "\\fi" && self.skip_branch(command)? != "\\fi" {}
        Ok(())
    }

    /// Returns the `\else`, `\or` or `\fi` that ends the branch.
    fn skip_branch(&mut self, command: Token<'s>) -> Result<&'s str, SourceMessage> {
        let mut depth = 0;
        while let Some(token) = self.take_token() {
            match token.piece.text {
                terminator @ ("\\else" | "\\or" | "\\fi") if depth == 0 => return Ok(terminator),
                "\\fi" => depth -= 1,
                "\\unless" => {}
                name => depth += usize::from(self.macros.get_condition_form(name) == Some(ConditionForm::Primitive)),
            }
        }
        Err(command.create_error("lacks its `\\fi`"))
    }

    /// The argument that a conditional such as `\ifthenelse` selects.
    pub(super) fn select_branch(
        &mut self,
        command: Token<'s>,
        form: ConditionForm,
    ) -> Result<Vec<Token<'s>>, SourceMessage> {
        let ConditionForm::Arguments(branch_values) = form else { return Err(create_undecidable(command)) };
        // These two test the token after their branches.
        let expected = match command.piece.text {
            "\\@ifstar" => Some("*"),
            "\\@ifnextchar" => self.take_argument(command)?.first().map(|token| token.piece.text),
            _ => None,
        };
        let value = if expected.is_some() { false } else { self.evaluate_test(command)? };
        let branches = branch_values.iter().map(|_| self.take_argument(command)).collect::<Result<Vec<_>, _>>()?;
        let value = match expected {
            Some("*") if command.piece.text == "\\@ifstar" => self.take_if("*"),
            Some(expected) => self.peek_text() == expected,
            None => value,
        };
        let mut branches = branches.into_iter().zip(branch_values);
        Ok(branches.find(|(_, branch_value)| **branch_value == value).map(|(tokens, _)| tokens).unwrap_or_default())
    }

    fn evaluate_test(&mut self, mut command: Token<'s>) -> Result<bool, SourceMessage> {
        let is_negated = command.piece.text == "\\unless";
        if is_negated {
            command = self.take_token().ok_or_else(|| create_undecidable(command))?;
        }
        let name = match self.get_meaning(command) {
            Some(Macro::BuiltIn(original)) => original,
            _ => command.piece.text,
        };
        let value = match name.strip_prefix('\\').unwrap_or(name) {
            "iftrue" => Some(true),
            "iffalse" => Some(false),
            "ifmmode" => Some(self.is_math_mode),
            "ifdefined" | "ifdef" | "ifundef" => {
                let name = self.take_text(command)?;
                self.test_defined(&name)
            }
            "ifcsname" => {
                let name = self.take_name_text(command)?;
                self.test_defined(&name)
            }
            "ifcsdef" | "ifcsundef" | "@ifundefined" => {
                let name = self.take_text(command)?;
                self.test_defined(&format!("\\{name}"))
            }
            "ifx" => self.take_token().zip(self.take_token()).and_then(|(left, right)| self.test_same(left, right)),
            "if" => self.take_expanded()?.zip(self.take_expanded()?).and_then(|(left, right)| {
                let get_code = |token: Token<'s>| match token.piece.text {
                    "\\relax" => Some(""),
                    // After `\if0` and a space comes text to hide, and no macro of a package.
                    text => Some(text)
                        .filter(|text| !text.starts_with('\\') || Macros::is_standard(text) || token.piece.spaced),
                };
                Some(get_code(left)? == get_code(right)?)
            }),
            "ifnum" => Some(self.compare_numbers(command)?),
            "ifodd" => Some(self.take_number(command)? % 2 != 0),
            "ifthenelse" => {
                let test = self.take_argument(command)?;
                let outer_input = std::mem::take(&mut self.input);
                self.push_tokens(test);
                let value = self.evaluate_ifthen(command);
                let is_whole = std::mem::replace(&mut self.input, outer_input).is_empty();
                value.ok().filter(|_| is_whole)
            }
            "ifstrempty" | "ifblank" | "notblank" | "@ifmtarg" => Some(self.take_text(command)?.is_empty()),
            "ifstrequal" => Some(self.take_text(command)? == self.take_text(command)?),
            "ifdefempty" => {
                self.macros.get_meaning(&self.take_text(command)?).and_then(Macro::get_body).map(str::is_empty)
            }
            "iftoggle" | "nottoggle" => self.take_switch(command, "\\iftoggle@")?,
            "ifbool" | "notbool" => self.take_switch(command, "\\if")?,
            test if test.starts_with("IfNoValue") => Some(self.take_text(command)? == NO_VALUE),
            test if test.starts_with("IfValue") => Some(self.take_text(command)? != NO_VALUE),
            test if test.starts_with("IfBoolean") => Some(self.take_text(command)? == BOOLEAN_TRUE),
            test if test.starts_with("IfBlank") => Some(self.take_text(command)?.is_empty()),
            _ => None,
        };
        value.map(|value| value != is_negated).ok_or_else(|| create_undecidable(command))
    }

    /// A test of the ifthen package, with at most one `\not`.
    fn evaluate_ifthen(&mut self, command: Token<'s>) -> Result<bool, SourceMessage> {
        let is_negated = self.take_if("\\not") || self.take_if("\\NOT");
        let value = if self.take_if("\\equal") {
            let operands = [self.take_argument(command)?, self.take_argument(command)?];
            let rest = std::mem::take(&mut self.input);
            let [left, right] = operands.map(|operand| {
                self.push_tokens(operand);
                let tokens = std::iter::from_fn(|| self.take_expanded().transpose());
                tokens.map(|token| Ok(token?.piece.text)).collect::<Result<String, SourceMessage>>()
            });
            self.input = rest;
            Some(left? == right?)
        } else if self.take_if("\\boolean") {
            self.take_switch(command, "\\if")?
        } else if self.take_if("\\isempty") {
            Some(self.take_text(command)?.is_empty())
        } else if self.take_if("\\isundefined") {
            let name = self.take_text(command)?;
            self.test_defined(&name).map(|is_defined| !is_defined)
        } else {
            Some(self.compare_numbers(command)?)
        };
        value.map(|value| value != is_negated).ok_or_else(|| create_undecidable(command))
    }

    fn take_text(&mut self, command: Token<'s>) -> Result<String, SourceMessage> {
        Ok(concatenate_tokens(&self.take_argument(command)?))
    }

    fn take_switch(&mut self, command: Token<'s>, prefix: &str) -> Result<Option<bool>, SourceMessage> {
        Ok(match self.macros.get_meaning(&format!("{prefix}{}", self.take_text(command)?)) {
            Some(Macro::BuiltIn(name)) if name == "\\iftrue" || name == "\\iffalse" => Some(name == "\\iftrue"),
            _ => None,
        })
    }

    fn test_defined(&self, name: &str) -> Option<bool> {
        match self.macros.get_definition(name) {
            Some(meaning) => (!matches!(**meaning, Macro::ElaborationError(_))).then_some(true),
            None if ENGINE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || name.contains('@') => None,
            None => Some(Macros::is_standard(name)),
        }
    }

    fn test_same(&self, left: Token<'s>, right: Token<'s>) -> Option<bool> {
        let get_identity = |token: Token<'s>| match (self.get_meaning(token), token.piece.text) {
            (Some(Macro::ElaborationError(_)), _) => None,
            (Some(Macro::BuiltIn(name)), _) => Some(Identity::BuiltIn(name)),
            (Some(Macro::Template { parameters, body }), _) if parameters.is_empty() && body.is_empty() => {
                Some(Identity::Empty)
            }
            (Some(template), _) => Some(Identity::Template(template)),
            (None, "\\empty" | "\\@empty") => Some(Identity::Empty),
            (None, "\\@undefined") => Some(Identity::Undefined),
            (None, UNDEFINED_NAME) => Some(Identity::BuiltIn("\\relax")),
            (None, text) if !text.starts_with('\\') || text == "\\relax" || Macros::is_built_in(text) => {
                Some(Identity::BuiltIn(text))
            }
            (None, name) => self.test_defined(name).map(|_| Identity::Undefined),
        };
        Some(get_identity(left)? == get_identity(right)?)
    }

    fn compare_numbers(&mut self, command: Token<'s>) -> Result<bool, SourceMessage> {
        let left = self.take_number(command)?;
        let expected = match self.take_expanded()?.map(|token| token.piece.text) {
            Some("<") => Ordering::Less,
            Some("=") => Ordering::Equal,
            Some(">") => Ordering::Greater,
            _ => return Err(create_undecidable(command)),
        };
        Ok(left.cmp(&self.take_number(command)?) == expected)
    }

    /// A decimal integer, which a space ends. Registers and counters are not tracked.
    fn take_number(&mut self, command: Token<'s>) -> Result<i64, SourceMessage> {
        let mut digits = String::new();
        while digits.is_empty() || self.input.last().is_some_and(|next| !next.piece.spaced && next.piece.is_digit()) {
            match self.take_expanded()? {
                Some(token) if token.piece.is_digit() => digits.push_str(token.piece.text),
                Some(token) if token.piece.text == "-" && digits.is_empty() => digits.push('-'),
                _ => break,
            }
        }
        digits.parse().map_err(|_| create_undecidable(command))
    }
}
