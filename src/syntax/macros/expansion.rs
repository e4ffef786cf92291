//! Replaces macros by their bodies, as TeX does.

use super::arguments::get_nesting;
use super::conditions::{self, ConditionForm};
use super::{Macro, Macros, Parameter};
use crate::syntax::limits::{MACRO_DEPTH, PIECES};
use crate::syntax::scan::{Piece, scan};
use crate::syntax::table::{self, Action};
use crate::syntax::token::Class;
use crate::syntax::{SourceMessage, Span};

/// The tokens that one expansion may read. An argument is read once for each macro that it passes through.
const MAX_READ_COUNT: usize = 20 * PIECES;
/// What `\csname` gives for a name without a definition. `\ifx` equates it with `\relax`.
pub(super) const UNDEFINED_NAME: &str = "\\@relax";

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub piece: Piece<'s>,
    /// The number of nested expansions that produced it.
    pub depth: usize,
    /// It has its built-in meaning, whatever the user has defined.
    pub is_built_in: bool,
}

impl<'s> Token<'s> {
    fn new(piece: Piece<'s>) -> Self {
        Token { piece, depth: 0, is_built_in: false }
    }

    /// A token that the expansion of this one produces.
    pub fn with_text(self, text: &'s str) -> Self {
        Token { piece: Piece { text, ..self.piece }, depth: self.depth + 1, is_built_in: false }
    }

    pub fn create_error(self, predicate: &str) -> SourceMessage {
        SourceMessage::new(format!("the macro `{}` {predicate}", self.piece.text), self.piece.span)
    }

    pub fn create_unsupported(self, predicate: &str) -> SourceMessage {
        SourceMessage::unsupported(self.create_error(predicate).message, self.piece.span)
    }
}

/// The pieces of a definition, in which `@` is a letter.
fn scan_definition(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = scan(text, 0);
    if text.contains('@') {
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'@';
        pieces.dedup_by(|next, name| {
            let is_continuation = name.span.end == next.span.start
                && text[name.span.start..].starts_with('\\')
                && text[name.span.start + 1..next.span.end].bytes().next().is_some_and(is_letter)
                && text[next.span.range()].bytes().all(is_letter);
            if is_continuation {
                name.span.end = next.span.end;
                name.text = &text[name.span.range()];
            }
            is_continuation
        });
    }
    pieces
}

/// The tokens of a part of the definition of `name`, with its span.
pub(super) fn tokenize<'s>(text: &'s str, name: Token<'s>) -> Vec<Token<'s>> {
    let create_token = |piece| Token { piece: Piece { span: name.piece.span, ..piece }, ..name.with_text("") };
    scan_definition(text).into_iter().map(create_token).collect()
}

/// Text that scans to the same tokens.
pub(super) fn render_tokens(tokens: &[Token<'_>]) -> String {
    let (mut text, mut follows_word) = (String::new(), false);
    for Token { piece, .. } in tokens {
        if !text.is_empty() && piece.spaced || follows_word && piece.is_letter() {
            text.push(' ');
        }
        text.push_str(piece.text);
        follows_word = piece.text.starts_with('\\');
    }
    text
}

/// Whether the expander itself implements this command.
pub(super) fn is_primitive(name: &str) -> bool {
    matches!(name, "\\expandafter" | "\\noexpand" | "\\csname" | "\\else" | "\\or" | "\\fi")
        || get_kernel_macro(name).is_some()
        || conditions::get_form(name).is_some()
}

/// The argument count and body of the LaTeX kernel's selectors, which definitions with conditionals use.
fn get_kernel_macro(name: &str) -> Option<(usize, &'static str)> {
    match name {
        "\\empty" | "\\@empty" => Some((0, "")),
        "\\@gobble" => Some((1, "")),
        "\\@firstofone" => Some((1, "#1")),
        "\\@firstoftwo" => Some((2, "#1")),
        "\\@secondoftwo" => Some((2, "#2")),
        _ => None,
    }
}

fn get_built_in_macro(name: &str) -> Option<(usize, &'static str)> {
    match table::lookup(name) {
        Some(table::Entry { action: Action::Macro(argument_count), text }) => Some((argument_count, text)),
        _ => get_kernel_macro(name),
    }
}

/// One use of a macro in running text.
pub struct Invocation {
    /// The macro's body with the arguments in place, not expanded further.
    pub expansion: String,
    /// The bytes that the name and the arguments take.
    pub length: usize,
}

pub(super) struct Expander<'s> {
    pub macros: &'s Macros,
    /// The tokens still to read, the next one last.
    pub input: Vec<Token<'s>>,
    pub is_math_mode: bool,
    /// Conditionals whose `\fi` has not been read.
    pub open_conditional_count: usize,
    /// Where the tokens that have been read end in the source.
    pub source_end: usize,
    last_span: Span,
    read_count: usize,
    output_count: usize,
    recursion_depth: usize,
}

impl Macros {
    pub(in crate::syntax) fn expand<'s>(&'s self, pieces: Vec<Piece<'s>>) -> Result<Vec<Piece<'s>>, SourceMessage> {
        let is_inert = |piece: &Piece<'_>| match piece.text {
            text if text.len() == 1 => true,
            "\\begin" | "\\end" | "\u{fffd}" => false,
            text => self.get_meaning(text).is_none() && get_built_in_macro(text).is_none() && !is_primitive(text),
        };
        if pieces.iter().all(is_inert) {
            return Ok(pieces);
        }
        let mut output = Vec::with_capacity(pieces.len());
        let mut expander = Expander::new(self, pieces, true);
        while let Some(token) = expander.take_expanded()? {
            match token.piece.text {
                "\u{fffd}" => {
                    return Err(SourceMessage::new("the formula contains undecodable bytes", token.piece.span));
                }
                UNDEFINED_NAME => return Err(token.with_text("\\csname").create_error("names an undefined command")),
                text if text.len() > 1 => expander.brace_macro_arguments(token),
                _ => {}
            }
            output.push(token.piece);
        }
        Ok(output)
    }

    /// Expands the user's macros in `text`, as `\edef` does. Fails if one of them can't be expanded.
    pub fn expand_text(&self, text: &str) -> Option<String> {
        let (mut expander, mut output) = (Expander::from_text(self, text), Vec::new());
        while let Some(token) = expander.take_expanded().ok()? {
            output.push(token);
        }
        Some(render_tokens(&output))
    }

    /// Applies the template `name` to the arguments at the start of `text`.
    pub fn invoke_macro(&self, name: &str, text: &str) -> Option<Invocation> {
        let Macro::Template { parameters, body } = self.get_meaning(name)? else { return None };
        let mut expander = Expander::from_text(self, text);
        let name = Token::new(Piece { text: name, span: Span::default(), spaced: false });
        let tokens = expander.substitute_parameters(name, parameters, body).ok()?;
        Some(Invocation { expansion: render_tokens(&tokens), length: expander.source_end })
    }
}

impl<'s> Expander<'s> {
    fn new(macros: &'s Macros, pieces: Vec<Piece<'s>>, is_math_mode: bool) -> Self {
        Expander {
            macros,
            input: pieces.into_iter().rev().map(Token::new).collect(),
            is_math_mode,
            open_conditional_count: 0,
            source_end: 0,
            last_span: Span::default(),
            read_count: 0,
            output_count: 0,
            recursion_depth: 0,
        }
    }

    pub fn from_text(macros: &'s Macros, text: &'s str) -> Self {
        Expander::new(macros, scan_definition(text), false)
    }

    /// Empty at the end of the input.
    pub fn peek_text(&self) -> &'s str {
        self.input.last().map_or("", |token| token.piece.text)
    }

    pub fn take_token(&mut self) -> Option<Token<'s>> {
        let token = self.input.pop()?;
        self.read_count += 1;
        self.last_span = token.piece.span;
        self.source_end = self.source_end.max(token.piece.span.end);
        Some(token)
    }

    pub fn take_if(&mut self, text: &str) -> bool {
        self.peek_text() == text && self.take_token().is_some()
    }

    pub fn push_tokens(&mut self, tokens: Vec<Token<'s>>) {
        self.input.extend(tokens.into_iter().rev());
    }

    /// The next token that does not expand.
    pub fn take_expanded(&mut self) -> Result<Option<Token<'s>>, SourceMessage> {
        while let Some(token) = self.take_token() {
            if let Some(token) = self.expand_token(token)? {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// The user's meaning of a token.
    pub fn get_meaning(&self, token: Token<'s>) -> Option<&'s Macro> {
        self.macros.get_meaning(token.piece.text).filter(|_| !token.is_built_in)
    }

    /// Puts the expansion of `token` on the input, or returns a token that has none.
    fn expand_token(&mut self, token: Token<'s>) -> Result<Option<Token<'s>>, SourceMessage> {
        if token.piece.text.len() == 1 {
            return Ok(Some(token));
        }
        if token.depth.max(self.recursion_depth) >= MACRO_DEPTH
            || self.output_count > PIECES
            || self.read_count > MAX_READ_COUNT
        {
            return Err(token.create_error("does not stop expanding"));
        }
        self.recursion_depth += 1;
        let result = self.expand_command(token);
        self.recursion_depth -= 1;
        result
    }

    fn expand_command(&mut self, token: Token<'s>) -> Result<Option<Token<'s>>, SourceMessage> {
        const MANDATORY: &[Parameter] = &[const { Parameter::Mandatory }; 9];
        let meaning = self.get_meaning(token).or_else(|| self.take_environment(token));
        let expansion = match (meaning, token.piece.text) {
            (Some(Macro::Template { parameters, body }), _) => self.substitute_parameters(token, parameters, body)?,
            // Text must keep the name of the copy, since it can't mark a token as built in.
            (Some(Macro::BuiltIn(name)), _) if !self.is_math_mode && !is_primitive(name) => return Ok(Some(token)),
            (Some(Macro::BuiltIn(name)), _) => vec![Token { is_built_in: true, ..token.with_text(name) }],
            (Some(Macro::ElaborationError(predicate)), _) => return Err(token.create_unsupported(predicate)),
            (None, "\\noexpand") if self.is_math_mode => Vec::new(),
            (None, "\\noexpand") => return Ok(self.take_token()),
            (None, "\\expandafter") => {
                let (first, second) = (self.take_token(), self.take_token());
                let unexpanded = second.map(|second| self.expand_token(second)).transpose()?.flatten();
                first.into_iter().chain(unexpanded).collect()
            }
            (None, "\\csname") => vec![self.take_command_name(token)?],
            (None, "\\else" | "\\or" | "\\fi") if self.open_conditional_count > 0 => {
                self.end_branch(token)?;
                Vec::new()
            }
            (None, name) => match (conditions::get_form(name), get_built_in_macro(name)) {
                (Some(ConditionForm::Primitive), _) => self.enter_branch(token).map(|()| Vec::new())?,
                (Some(form), _) => self.select_branch(token, form)?,
                (_, Some((count, body))) if self.is_math_mode || get_kernel_macro(name).is_some() => {
                    self.substitute_parameters(token, &MANDATORY[..count.min(9)], body)?
                }
                _ => return Ok(Some(token)),
            },
        };
        self.push_tokens(expansion);
        Ok(None)
    }

    /// Takes the `{name}` after `\begin` or `\end`, if the user has defined that environment.
    fn take_environment(&mut self, command: Token<'s>) -> Option<&'s Macro> {
        const MAX_NAME_LENGTH: usize = 40;
        let keyword = command.piece.text.strip_prefix('\\').filter(|keyword| matches!(*keyword, "begin" | "end"))?;
        let upcoming = self.input.iter().rev().take(MAX_NAME_LENGTH).map(|token| token.piece.text);
        let length = 1 + upcoming.clone().position(|text| text == "}")?;
        let meaning =
            self.macros.get_meaning(&[keyword].into_iter().chain(upcoming.take(length)).collect::<String>())?;
        self.input.truncate(self.input.len() - length);
        Some(meaning)
    }

    /// The name between `\csname` and `\endcsname`, with a backslash.
    pub fn take_name_text(&mut self, command: Token<'s>) -> Result<String, SourceMessage> {
        let mut name = String::from("\\");
        loop {
            match self.take_expanded()?.map(|token| token.piece.text) {
                Some("\\endcsname") => return Ok(name),
                Some(text) => name.push_str(text),
                None => return Err(command.create_error("lacks its `\\endcsname`")),
            }
        }
    }

    fn take_command_name(&mut self, command: Token<'s>) -> Result<Token<'s>, SourceMessage> {
        let name = self.take_name_text(command)?;
        let defined = self.macros.histories.get_key_value(&name).filter(|_| self.macros.get_meaning(&name).is_some());
        let built_in = || table::lookup(&name).map(|entry| entry.text).filter(|text| *text == name);
        Ok(command.with_text(defined.map(|(name, _)| name.as_str()).or_else(built_in).unwrap_or(UNDEFINED_NAME)))
    }

    /// The body of the macro `name`, with its arguments taken off the input.
    fn substitute_parameters(
        &mut self,
        name: Token<'s>,
        parameters: &'s [Parameter],
        body: &'s str,
    ) -> Result<Vec<Token<'s>>, SourceMessage> {
        self.last_span = name.piece.span;
        let arguments = self.take_arguments(name, parameters)?;
        let invocation = Token { piece: Piece { span: name.piece.span.to(self.last_span), ..name.piece }, ..name };
        let (mut expansion, mut tokens) = (Vec::new(), tokenize(body, invocation).into_iter());
        while let Some(token) = tokens.next().filter(|_| expansion.len() <= PIECES) {
            let start = expansion.len();
            match (token.piece.text == "#").then(|| tokens.next()).flatten() {
                Some(next) => match next.piece.text.parse::<usize>() {
                    Ok(number) => expansion.extend(arguments.get(number.wrapping_sub(1)).into_iter().flatten()),
                    Err(_) => expansion.push(next),
                },
                None => expansion.push(token),
            }
            if let Some(first) = expansion.get_mut(start) {
                // In a formula, letters from two sources never join into one word.
                first.piece.spaced = token.piece.spaced || self.is_math_mode && (start == 0 || token.piece.text == "#");
            }
        }
        self.read_count += body.len();
        self.output_count += expansion.len() + 1;
        Ok(expansion)
    }

    /// In `\frac\a\b` each macro is a whole argument, however many tokens it expands to.
    fn brace_macro_arguments(&mut self, command: Token<'s>) {
        let argument_count = match table::lookup(command.piece.text).map(|entry| entry.action) {
            Some(Action::Emit(Class::Fraction)) => 2,
            Some(Action::Emit(Class::Root | Class::Accent) | Action::Font(_)) => 1,
            _ => return,
        };
        let mut end = self.input.len();
        for _ in 0..argument_count {
            let mut depth = 0;
            let start = self.input[..end].iter().rposition(|token| {
                self.read_count += 1;
                depth += get_nesting(token);
                depth <= 0
            });
            let Some(start) = start else { return };
            let token = self.input[start];
            if start + 1 == end
                && matches!(self.get_meaning(token), Some(Macro::Template { parameters, .. }) if parameters.is_empty())
            {
                self.input.splice(start..end, [token.with_text("}"), token, token.with_text("{")]);
            }
            end = start;
        }
    }
}
