//! YAML, TOML and JSON front matter, of which only macros count.

use crate::document::get_extension;
use crate::document::project::{parse_yaml, read_settings};
use crate::document::scanner::{Scanner, get_range};
use crate::document::tex::iter_commands;

impl Scanner<'_, '_> {
    /// Reads the front matter that starts at this byte, if any does, and says where the text starts.
    pub(super) fn scan_front_matter(&mut self, at: usize) -> usize {
        let source = self.source;
        let mut json_values = serde_json::Deserializer::from_str(source).into_iter::<serde_json::Value>();
        if at == 0 && source.starts_with('{') && json_values.next().is_some_and(|value| value.is_ok()) {
            return self.blank_range(0..json_values.byte_offset());
        }
        let mut lines = source[at..].split_inclusive('\n').skip_while(|line| line.trim().is_empty());
        let Some(opening) = lines.next().filter(|line| matches!(line.trim(), "---" | "+++")) else { return at };
        let is_toml = opening.starts_with('+');
        let Some(closing) =
            lines.find(|line| line.trim_end() == opening.trim() || !is_toml && line.trim_end() == "...")
        else {
            return at;
        };
        let content = get_range(source, opening).end..get_range(source, closing).start;
        let text = &source[content.clone()];
        let settings = if is_toml { toml::from_str(text).ok() } else { parse_yaml(text) };
        // In a notebook, and after a blank line, `---` is usually a horizontal rule.
        let is_in_notebook = get_extension(self.context.get_current_file()) == "ipynb";
        let first_entry = text.lines().find(|line| !line.starts_with('#'));
        let key =
            first_entry.and_then(|line| line.split_once(if is_toml { '=' } else { ':' })).map(|(key, _)| key.trim());
        let has_key =
            key.is_some_and(|key| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_.\"'".contains(c)));
        match settings {
            _ if is_in_notebook && (self.base > 0 || !has_key) => return at,
            Some(settings @ serde_json::Value::Object(_)) if has_key || is_toml || settings.get("title").is_some() => {
                for error in read_settings(self.context, &settings) {
                    let source_message =
                        self.make_source_message(error.to_string(), get_range(source, opening.trim_end()));
                    self.document.source_messages.push(source_message);
                }
                self.context.is_myst |=
                    settings.get("jupytext").or(settings.get("math")).is_some_and(|value| value.is_object());
            }
            // Site generators accept much invalid YAML.
            _ if has_key && !is_in_notebook => {
                let mut end = 0;
                for (start, _) in iter_commands(text) {
                    if content.start + start >= end {
                        end = self.execute_definition(content.start + start).unwrap_or(end);
                    }
                }
            }
            _ => return at,
        }
        self.blank_range(at..get_range(source, closing).end)
    }
}
