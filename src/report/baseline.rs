//! The baseline format: the known errors and warnings of a project, keyed by content.

use super::diagnostic::DOCUMENT;
use super::escape::collapse_whitespace;
use crate::check::outcome::{FileOutcome, Message, Severity, Step};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

const FORMAT_VERSION: u32 = 1;
const HEADER: &str = "# Known findings. `derivcheck check --baseline FILE --update-baseline` writes this file.\n";

/// For each code, the sorted source text of each finding. A text occurs once for each finding that has it.
pub type Findings = BTreeMap<String, Vec<String>>;

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("it is not a baseline: {}", .0.to_string().trim_end())]
    InvalidToml(#[from] toml::de::Error),
    #[error("it has format version {version}, and this derivcheck reads {FORMAT_VERSION}")]
    UnsupportedVersion { version: u32 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// By path from the baseline's directory, with `/` as the separator.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Findings>,
}

impl Default for Baseline {
    fn default() -> Self {
        Baseline { version: FORMAT_VERSION, files: BTreeMap::new() }
    }
}

impl Baseline {
    pub fn parse(text: &str) -> Result<Baseline, ParseError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        match toml::from_str::<Header>(text)?.version {
            FORMAT_VERSION => Ok(toml::from_str(text)?),
            version => Err(ParseError::UnsupportedVersion { version }),
        }
    }

    pub fn render(&self) -> Result<String, toml::ser::Error> {
        toml::to_string_pretty(self).map(|body| format!("{HEADER}{body}"))
    }
}

/// A code, and a source text on one line.
type Entry = (String, String);

/// Notes never fail a check, so they have no entry.
fn get_step_entry(file: &FileOutcome, step: &Step) -> Option<Entry> {
    file.get_severity(step).filter(|&severity| severity != Severity::Note)?;
    Some((step.outcome.code?.get_name().into(), collapse_whitespace(&step.claim)))
}

fn get_message_entry(file_text: &str, message: &Message) -> Option<Entry> {
    let source = file_text.get(message.range.clone()).filter(|source| !source.trim().is_empty());
    (message.severity != Severity::Note)
        .then(|| (DOCUMENT.into(), collapse_whitespace(source.unwrap_or(&message.text))))
}

pub fn collect_findings(file: &FileOutcome) -> Findings {
    let steps = file.steps.iter().filter_map(|step| get_step_entry(file, step));
    let mut findings = Findings::new();
    for (code, text) in steps.chain(file.messages.iter().filter_map(|message| get_message_entry(&file.text, message))) {
        findings.entry(code).or_default().push(text);
    }
    findings.values_mut().for_each(|texts| texts.sort());
    findings
}

pub fn iter_entries(findings: &Findings) -> impl Iterator<Item = (&String, &String)> {
    findings.iter().flat_map(|(code, texts)| texts.iter().map(move |text| (code, text)))
}

/// Silences each finding of `file` that is `recorded`. Returns the recorded entries that did not occur.
pub fn suppress_findings(file: &mut FileOutcome, recorded: &Findings) -> Vec<Entry> {
    // Reformatting a formula does not make it a new finding.
    let get_key = |code: &str, text: &str| (code.to_owned(), text.replace(char::is_whitespace, ""));
    let mut unused_counts = HashMap::new();
    iter_entries(recorded).for_each(|(code, text)| *unused_counts.entry(get_key(code, text)).or_insert(0_usize) += 1);
    let mut take_entry = |(code, text): Entry| {
        unused_counts.get_mut(&get_key(&code, &text)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    for index in 0..file.steps.len() {
        file.steps[index].is_baselined = get_step_entry(file, &file.steps[index]).is_some_and(&mut take_entry);
    }
    file.messages.retain(|message| !get_message_entry(&file.text, message).is_some_and(&mut take_entry));
    let entries = iter_entries(recorded).map(|(code, text)| (code.clone(), text.clone()));
    entries.filter(|entry| take_entry(entry.clone())).collect()
}
