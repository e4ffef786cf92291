//! Finds macro tables and TeX preambles among the literals of JavaScript and Python. It runs no code.

use super::read_settings;
use crate::document::Format;
use crate::document::context::Context;
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 16;

/// Whether the text may hold a TeX definition.
pub(super) fn mentions_definition(text: &str) -> bool {
    ["def", "command", "Command", "\\Declare", "\\let", "nviron"].iter().any(|word| text.contains(word))
        && text.contains('\\')
}

/// Reads a header or a template, which may mix HTML, scripts and TeX.
pub fn read_page(context: &mut Context<'_>, text: &str) {
    let is_html = ["<script", "<div", "<span"].iter().any(|tag| text.contains(tag));
    if !is_html && (text.contains("MathJax") || text.contains("acros")) {
        read_script(context, text);
    }
    if is_html || mentions_definition(text) {
        // Indentation must not make a script code, and TeX's groups must not end a definition.
        let lines: Vec<_> = text.lines().map(str::trim_start).collect();
        let is_tex = !is_html && !text.contains('$') && !text.contains("\\(") && !text.contains("```");
        _ = context.execute_definitions(
            &lines.join("\n"),
            if is_tex { Format::Latex } else { Format::Markdown },
            false,
        );
    }
}

pub fn read_script(context: &mut Context<'_>, source: &str) {
    let (mut tokens, mut name) = (Tokens { rest: source }, String::new());
    while let Some(token) = tokens.take_token() {
        match token {
            Token::String(text) if mentions_definition(&text) => {
                _ = context.execute_definitions(&text, Format::Markdown, false)
            }
            Token::String(text) | Token::Word(text) => name = text,
            Token::Punctuation(':' | '=') => {
                let value = tokens.rest.trim_start();
                let is_macro_table = name.to_ascii_lowercase().ends_with("macros");
                if (is_macro_table || name == "environments") && (value.starts_with('{') || value.starts_with("dict("))
                {
                    tokens.rest = value.trim_start_matches("dict");
                    let key = if is_macro_table { "macros" } else { "environments" };
                    let table = tokens.take_value(0).0;
                    _ = read_settings(context, &Value::Object(Map::from_iter([(key.to_owned(), table)])));
                }
            }
            // As in `config["macros"] = {...}`.
            Token::Punctuation(']') => {}
            Token::Punctuation(_) => name.clear(),
        }
    }
}

enum Token {
    String(String),
    Word(String),
    Punctuation(char),
}

struct Tokens<'t> {
    rest: &'t str,
}

impl Tokens<'_> {
    fn take_token(&mut self) -> Option<Token> {
        loop {
            self.rest = self.rest.trim_start();
            let comments = [("//", "\n"), ("#", "\n"), ("/*", "*/")];
            let Some((_, end)) = comments.iter().find(|(start, _)| self.rest.starts_with(start)) else { break };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
        let length = self.rest.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(length);
        let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| self.rest.starts_with(quote));
        match (word, quote) {
            ("" | "u" | "r" | "R" | "String.raw", Some(quote)) => {
                Some(self.take_string(quote, !matches!(word, "" | "u")))
            }
            ("", None) => {
                let mut characters = self.rest.chars();
                let token = characters.next().map(Token::Punctuation);
                self.rest = characters.as_str();
                token
            }
            _ => Some(Token::Word(word.to_owned())),
        }
    }

    fn take_string(&mut self, quote: &str, is_raw: bool) -> Token {
        let (mut text, mut characters) = (String::new(), self.rest[quote.len()..].chars());
        while !characters.as_str().starts_with(quote) {
            match characters.next() {
                Some('\\') => match characters.next() {
                    Some(escaped @ ('\\' | '"' | '\'' | '`')) if !is_raw => text.push(escaped),
                    Some('n' | '\n') if !is_raw => text.push('\n'),
                    // Python keeps the backslash of an unknown escape.
                    escaped => text.extend(['\\'].into_iter().chain(escaped)),
                },
                // The quote was an apostrophe in a pattern or in markup.
                Some('\n') if quote == "'" || quote == "\"" => break,
                Some(character) => text.push(character),
                None => break,
            }
        }
        self.rest = characters.as_str().strip_prefix(quote).unwrap_or(characters.as_str());
        Token::String(text)
    }

    /// Takes a literal and the punctuation that ends it. An expression that is no literal is `null`.
    fn take_value(&mut self, depth: usize) -> (Value, Option<char>) {
        let mut parts = Vec::new();
        while let Some(token) = self.take_token() {
            match token {
                Token::Punctuation(end @ (',' | ':' | '=' | '}' | ']' | ')')) => return (join_parts(parts), Some(end)),
                Token::Punctuation('{' | '[' | '(') if depth < MAX_DEPTH => {
                    parts.push(self.take_collection(depth + 1));
                    if depth == 0 {
                        break;
                    }
                }
                Token::Punctuation('+') => {}
                Token::Punctuation(_) => parts.push(Value::Null),
                Token::String(text) => parts.push(text.into()),
                Token::Word(word) if self.rest.trim_start().starts_with([':', '=']) => parts.push(word.into()),
                Token::Word(word) => parts.push(word.parse::<u8>().map_or(Value::Null, Value::from)),
            }
        }
        (join_parts(parts), None)
    }

    fn take_collection(&mut self, depth: usize) -> Value {
        let (mut items, mut entries, mut key) = (Vec::new(), Map::new(), None);
        loop {
            let (value, end) = self.take_value(depth);
            match (end, key.take()) {
                (Some(':' | '='), _) => key = value.as_str().map(str::to_owned),
                (_, Some(key)) => _ = entries.insert(key, value),
                _ => items.push(value),
            }
            if !matches!(end, Some(',' | ':' | '=')) {
                return if !entries.is_empty() { Value::Object(entries) } else { Value::Array(items) };
            }
        }
    }
}

/// Adjacent strings are concatenated.
fn join_parts(mut parts: Vec<Value>) -> Value {
    match parts.len() {
        0 | 1 => parts.pop().unwrap_or_default(),
        _ => parts.iter().map(Value::as_str).collect::<Option<String>>().into(),
    }
}
