//! Finds macros in the settings of Quarto, R Markdown, Pandoc, MyST, Sphinx, MathJax and KaTeX.

use super::{parse_yaml, read_page};
use crate::document::context::Context;
use crate::document::error::NamedIncludeError;
use crate::document::tex::{BodyKind, Policy, normalize_body, take_command};
use crate::syntax::{Macro, Parameter};
use serde_json::Value;

/// Settings files that one set of settings may extend, directly or not.
const MAX_EXTENDED_FILE_COUNT: usize = 32;

/// Defines the macros that the settings give or include. Returns why each included file was not read.
pub fn read_settings(context: &mut Context<'_>, settings: &Value) -> Vec<NamedIncludeError> {
    let mut reader = SettingsReader { context, errors: Vec::new(), extended_file_count: 0 };
    reader.read_value(settings);
    reader.errors
}

struct SettingsReader<'c, 'w> {
    context: &'c mut Context<'w>,
    errors: Vec<NamedIncludeError>,
    extended_file_count: usize,
}

/// A setting may be one value or a list.
fn iter_items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

impl SettingsReader<'_, '_> {
    /// The parsers bound the depth of a value.
    fn read_value(&mut self, value: &Value) {
        let Value::Object(entries) = value else {
            return value.as_array().into_iter().flatten().for_each(|item| self.read_value(item));
        };
        // What a file extends comes first, so that its own definitions win.
        let extended = ["extends", "metadata-files"].iter().filter_map(|key| entries.get(*key)).flat_map(iter_items);
        for name in extended.filter_map(Value::as_str) {
            self.extended_file_count += 1;
            if self.extended_file_count <= MAX_EXTENDED_FILE_COUNT
                && let Some(settings) =
                    self.context.load_file(&[name.into()]).ok().and_then(|file| parse_yaml(&file.text))
            {
                self.read_value(&settings);
            }
        }
        for (key, value) in entries {
            match (key.to_ascii_lowercase().replace('_', "-").as_str(), value) {
                ("include-in-header" | "include-before-body" | "in-header" | "before-body" | "extra-javascript", _) => {
                    iter_items(value).for_each(|item| self.read_include(item, key == "extra_javascript"));
                }
                (
                    "header-includes" | "include-before" | "preamble" | "latex-preamble" | "katex-macros",
                    Value::String(_) | Value::Array(_),
                ) => {
                    iter_items(value).filter_map(Value::as_str).for_each(|text| read_page(self.context, text));
                }
                ("math" | "macros" | "katex-macros" | "mathjax-macros" | "latex-macros", Value::Object(macros)) => {
                    // Under `math`, other tools keep settings that are not macros.
                    let macros = macros.iter().filter(|(name, _)| key != "math" || name.starts_with('\\'));
                    macros.for_each(|(name, definition)| self.define_macro(name, definition));
                    self.read_value(value);
                }
                // The file of mdBook's KaTeX preprocessor has one `\name:body` a line.
                ("macros", Value::String(name)) => {
                    let text =
                        self.context.load_file(std::slice::from_ref(name)).map(|file| file.text).unwrap_or_default();
                    let definitions =
                        text.lines().filter(|line| line.starts_with('\\')).filter_map(|line| line.split_once(':'));
                    definitions.for_each(|(name, body)| self.define_macro(name, &body.into()));
                }
                ("environments", Value::Object(environments)) => {
                    environments.iter().for_each(|(name, definition)| _ = self.define_environment(name, definition));
                }
                _ => self.read_value(value),
            }
        }
    }

    /// A file's name, `file: NAME` or `text: TEXT`.
    fn read_include(&mut self, item: &Value, is_optional: bool) {
        item["text"].as_str().into_iter().for_each(|text| read_page(self.context, text));
        if let Some(name) = item.as_str().or(item["file"].as_str())
            && let Err(source) = self.context.include_by_name(name)
            && !is_optional
        {
            self.errors.push(NamedIncludeError { name: name.into(), source });
        }
    }

    /// A body, MyST's `{macro: body}`, or MathJax's `[body, argument_count, default]`.
    fn define_macro(&mut self, name: &str, definition: &Value) {
        let name = format!("\\{}", name.strip_prefix('\\').unwrap_or(name));
        let Some(body) = definition.as_str().or(definition["macro"].as_str()).or(definition[0].as_str()) else {
            return;
        };
        let body = normalize_body(body, BodyKind::Command, &self.context.scopes.macros);
        let meaning = match &definition[1] {
            Value::Null => Macro::from_body(&body),
            // MathJax's other form of the third element is a list of delimiters.
            _ if definition[2].is_array() => Macro::ElaborationError("has a definition that can't be read"),
            count => match parse_count(count) {
                Some(count) => Macro::new(count, definition[2].as_str(), &body),
                None => return,
            },
        };
        if name.len() > 1 && take_command(&name) == name {
            self.context.scopes.define_macro(&name, Some(meaning), Policy::New, false);
        }
    }

    /// MathJax's `[begin, end, argument_count, default]`.
    fn define_environment(&mut self, name: &str, definition: &Value) -> Option<()> {
        let (begin, end) = (definition[0].as_str()?, definition[1].as_str()?);
        let mut parameters = vec![Parameter::Mandatory; parse_count(&definition[2]).unwrap_or(0)];
        if let (Some(first), Some(default)) = (parameters.first_mut(), definition[3].as_str()) {
            *first = Parameter::new_optional(Some(default));
        }
        self.context.scopes.define_environment(name, parameters, begin, end);
        Some(())
    }
}

/// YAML scalars are kept as strings.
fn parse_count(value: &Value) -> Option<usize> {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned).parse().ok().filter(|&count| count <= 9)
}
