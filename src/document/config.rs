//! `derivcheck.toml`: a project's macros, givens, excludes and encoding.

use crate::syntax::{self, Macro, Macros, SourceMessage, Tree};
use encoding_rs::Encoding;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}", .0.to_string().trim_end())]
    InvalidToml(#[from] toml::de::Error),
    #[error("`{name}` can't be the name of a macro: use letters only")]
    InvalidMacroName { name: String },
    #[error("in the given `{given}`: {}", cause.message)]
    InvalidGiven { given: String, cause: SourceMessage },
    #[error("unknown encoding `{label}`: expected a label such as utf-8, latin1, windows-1251, gbk or shift_jis")]
    UnknownEncoding { label: String },
    #[error("{formula:?} holds a control character: write LaTeX in 'single quotes'")]
    ControlCharacter { formula: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawConfig {
    #[serde(default)]
    macros: BTreeMap<String, String>,
    #[serde(default, alias = "givens")]
    given: Vec<String>,
    #[serde(default, alias = "excludes")]
    exclude: Vec<String>,
    #[serde(default)]
    ignore: Vec<String>,
    encoding: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub macros: Macros,
    /// Facts that hold in every file.
    pub givens: Vec<Tree>,
    /// Patterns as in `.gitignore`, from the directory of the configuration.
    pub exclude: Vec<String>,
    /// The names of the codes that are not reported.
    pub ignore: Vec<String>,
    /// `None` stands for UTF-8.
    pub encoding: Option<&'static Encoding>,
}

impl Config {
    pub fn parse(text: &str) -> Result<Config, ConfigError> {
        let raw: RawConfig = toml::from_str(text)?;
        let encoding = raw.encoding.as_deref().map(parse_encoding).transpose()?;
        let mut config = Config { exclude: raw.exclude, ignore: raw.ignore, encoding, ..Config::default() };
        for (name, body) in &raw.macros {
            let letters = name.strip_prefix('\\').unwrap_or(name);
            if letters.is_empty() || !letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                return Err(ConfigError::InvalidMacroName { name: name.clone() });
            }
            config.macros.define(letters, Macro::from_body(reject_control_characters(body)?));
        }
        raw.given.iter().try_for_each(|fact| config.add_given(reject_control_characters(fact)?))?;
        Ok(config)
    }

    /// Adds a fact, which may use the project's macros.
    pub fn add_given(&mut self, fact: &str) -> Result<(), ConfigError> {
        let tree = syntax::parse(fact, 0, &self.macros).into_tree();
        if let Some(source_message) = tree.error() {
            return Err(ConfigError::InvalidGiven { given: fact.into(), cause: source_message.clone() });
        }
        self.givens.push(tree);
        Ok(())
    }
}

/// The encoding with this WHATWG label.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding, ConfigError> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| ConfigError::UnknownEncoding { label: label.into() })
}

/// In double quotes, TOML takes the `\b` of `\beta` for a control character.
fn reject_control_characters(formula: &str) -> Result<&str, ConfigError> {
    match formula.contains(['\u{8}', '\u{c}', '\u{1b}', '\t', '\r']) {
        true => Err(ConfigError::ControlCharacter { formula: formula.into() }),
        false => Ok(formula),
    }
}
