//! Prose without its markup, as lower-case words between single spaces.

use super::phrases::{WordClass, is_word_of};

pub const FULL_STOP: &str = ".";
pub const PAUSE: &str = ",";
pub const PARAGRAPH_BREAK: &str = "¶";

/// Words, with [`FULL_STOP`], [`PAUSE`] and [`PARAGRAPH_BREAK`] for punctuation.
#[derive(Clone, Debug, Default)]
pub struct ProseTokens(String);

impl ProseTokens {
    pub fn append_prose(&mut self, prose: &str) {
        let mut rest = prose;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if rest.starts_with("](") => rest.find([')', '\n']).unwrap_or(2).max(2),
                '\\' => self.skip_command(rest),
                _ if first.is_alphanumeric() => {
                    let length = rest.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(rest.len());
                    // Authors often leave out the full stop after a display.
                    if first.is_uppercase() && self.0.ends_with(PARAGRAPH_BREAK) {
                        self.0.insert_str(self.0.len() - PARAGRAPH_BREAK.len(), ". ");
                    }
                    // Chinese has no space after its copula.
                    let copula_length = Some(first.len_utf8())
                        .filter(|&end| !first.is_ascii() && is_word_of(WordClass::Copula, &rest[..end]));
                    let length = copula_length.unwrap_or(length);
                    self.push_token(&rest[..length].to_lowercase());
                    length
                }
                _ => {
                    let after = &rest[first.len_utf8()..];
                    match first {
                        '.' if after.starts_with(|c: char| c.is_ascii_digit()) || self.ends_in_abbreviation() => {}
                        '.' | '。' | '!' | '?' | '？' | '！' => self.push_token(FULL_STOP),
                        ',' | ';' | ':' | '，' | '；' | '：' | '、' => self.push_token(PAUSE),
                        '\n' if after.trim_start_matches([' ', '\t', '\r']).starts_with('\n') => {
                            self.push_token(PARAGRAPH_BREAK)
                        }
                        _ => {}
                    }
                    first.len_utf8()
                }
            };
            rest = &rest[length..];
        }
    }

    /// Returns the length of the LaTeX command that `text` starts with, with an argument that is no prose.
    fn skip_command(&mut self, text: &str) -> usize {
        let length = text[1..].find(|c: char| !c.is_ascii_alphabetic()).map_or(text.len(), |end| end + 1);
        let name = &text[1..length];
        if matches!(name, "begin" | "item" | "par") {
            self.push_token(PARAGRAPH_BREAK);
        }
        let has_key = matches!(name, "begin" | "end" | "ref" | "eqref" | "cref" | "label" | "cite" | "vspace");
        if has_key && text[length..].starts_with('{') { text.find(['}', '\n']).unwrap_or(length) } else { length }
    }

    fn ends_in_abbreviation(&self) -> bool {
        self.iter().next_back().is_some_and(|last| {
            last.len() == 1 && last.starts_with(char::is_alphabetic) || is_word_of(WordClass::Abbreviation, last)
        })
    }

    pub fn push_token(&mut self, token: &str) {
        if !self.0.is_empty() {
            self.0.push(' ');
        }
        self.0.push_str(token);
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has_words(&self) -> bool {
        self.0.contains(char::is_alphabetic)
    }

    pub fn has_token(&self, token: &str) -> bool {
        self.iter().any(|other| other == token)
    }

    /// Whether these tokens only join the items of a list.
    pub fn is_conjunction(&self) -> bool {
        self.iter().all(|token| [PAUSE, PARAGRAPH_BREAK].contains(&token) || is_word_of(WordClass::Conjunction, token))
    }

    /// The tokens up to the first full stop.
    pub fn get_first_sentence(&self) -> &str {
        self.0.split(FULL_STOP).next().unwrap_or_default().trim()
    }

    /// The tokens after the last full stop.
    pub fn get_last_sentence(&self) -> &str {
        self.0.rsplit(FULL_STOP).next().unwrap_or_default().trim()
    }

    /// The last paragraph that has words.
    pub fn get_last_paragraph(&self) -> &str {
        self.0.rsplit(PARAGRAPH_BREAK).find(|paragraph| paragraph.contains(char::is_alphabetic)).unwrap_or_default()
    }

    /// The first token of each paragraph that starts here. `starts_paragraph` says that the first one does.
    pub fn iter_paragraph_openers(&self, starts_paragraph: bool) -> impl Iterator<Item = &str> {
        let paragraphs = self.0.split(PARAGRAPH_BREAK).skip(usize::from(!starts_paragraph));
        paragraphs.filter_map(|paragraph| paragraph.split_ascii_whitespace().find(|token| *token != FULL_STOP))
    }
}
