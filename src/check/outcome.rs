//! What checking found, as plain data that outlives the terms.

use super::code::Code;
pub use super::verdict::{Severity, Verdict};
pub use crate::refute::Counterexample;
use std::ops::Range;

/// The verdict on one claim or step, with its evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The kind of finding. It is `None` for a plain proof or definition.
    pub code: Option<Code>,
    /// One sentence, with no full stop. It may be empty for a proof.
    pub reason: String,
    /// The names in the rule set of all that the proof uses.
    pub rules: Vec<String>,
    /// In LaTeX.
    pub conditions: Vec<String>,
    /// The defaults that the verdict rests on, in words.
    pub assumptions: Vec<String>,
    /// For most refuted steps, a point at which the step fails.
    pub counterexample: Option<Counterexample>,
    /// For a refuted step, a small edit that makes it hold.
    pub fix: Option<Fix>,
    /// The bytes of the error (a syntax error, a wrong term), in the claim's text or the file's.
    pub error: Option<Range<usize>>,
    /// Warnings about notation, and which of two readings was taken.
    pub notes: Vec<String>,
    /// How it was read, in the printer's LaTeX. Only if the options ask for it.
    pub reading: Option<Reading>,
    /// The proof in steps of textbook size. Only if the options ask for readings.
    pub proof: Vec<crate::explain::Line>,
    /// For `expect loss + λ penalty`.
    pub penalties: Vec<Penalty>,
}

impl Outcome {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Outcome {
            verdict,
            code: Code::get_default(verdict),
            reason: reason.into(),
            rules: Vec::new(),
            conditions: Vec::new(),
            assumptions: Vec::new(),
            counterexample: None,
            fix: None,
            error: None,
            notes: Vec::new(),
            reading: None,
            proof: Vec::new(),
            penalties: Vec::new(),
        }
    }

    pub fn with_code(code: Code, reason: impl Into<String>) -> Self {
        Outcome { code: Some(code), ..Outcome::new(code.get_verdict(), reason) }
    }

    /// Changes the code, and with it the verdict.
    pub(crate) fn set_code(&mut self, code: Code, reason: impl Into<String>) {
        (self.verdict, self.code, self.reason) = (code.get_verdict(), Some(code), reason.into());
    }

    /// Whether the step is reported as wrong, or as probably wrong.
    pub(crate) fn is_wrong(&self) -> bool {
        self.verdict == Verdict::Refuted || self.code == Some(Code::SuspectStep)
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Outcome::new(Verdict::Unknown, reason)
    }
}

/// A repair that was checked: `text` in place of the bytes in `range`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub range: Range<usize>,
    pub text: String,
    pub applicability: Applicability,
}

/// Whether a [`Fix`] is known to be the edit that the author needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Applicability {
    /// The neighbouring steps show that this side is the wrong one.
    Safe,
    /// It makes the step hold, but the error may be elsewhere.
    Suggestion,
}

/// A statement that has no two sides is all in `right`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub left: String,
    pub relation: String,
    pub right: String,
}

impl Reading {
    /// Whether the statement only declares a shape, which leaves the proposition `true`.
    pub(crate) fn is_declaration(&self) -> bool {
        self.left.is_empty() && self.right == r"\text{true}"
    }
}

/// In LaTeX.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Penalty {
    /// The weight.
    pub lambda: String,
    /// What the weight multiplies.
    pub term: String,
}

/// From 1. Columns count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// One step of a file, with its position and its outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub outcome: Outcome,
    /// As the author wrote it.
    pub claim: String,
    /// The name of its derivation or section.
    pub heading: String,
    /// The lines of the earlier facts that it rests on.
    pub uses: Vec<usize>,
    /// The same as edges of the step graph, with the step before it in its chain first.
    pub supports: Vec<Support>,
    /// The bytes of its right side in the file's text.
    pub range: Range<usize>,
    /// Where its right side starts.
    pub start: Position,
    /// Where its right side ends.
    pub end: Position,
    /// In a notebook: the cell, and the line in it.
    pub cell: Option<(usize, usize)>,
    /// Its fix as the smallest edits of the file's text, which keep the comments and line ends inside the side.
    pub edits: Vec<crate::document::Edit>,
    /// Whether a baseline records its finding, which is then not reported.
    pub is_baselined: bool,
}

/// Something that a step rests on. Other steps go by their index in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Support {
    /// The step that led to its left side.
    Previous(usize),
    /// A step whose result it uses.
    Step(usize),
    /// A given, a definition or a statement in the text.
    Fact { line: usize, text: String },
}

impl Support {
    /// The index of the step, if it is one.
    pub fn step(&self) -> Option<usize> {
        match *self {
            Support::Previous(step) | Support::Step(step) => Some(step),
            Support::Fact { .. } => None,
        }
    }
}

/// Something to say about a file that is no step: an unclosed `$$`, a cycle of steps, a bad directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub text: String,
    /// The bytes that it is about.
    pub range: Range<usize>,
    pub start: Position,
    pub end: Position,
}

/// All that checking one file found.
#[derive(Clone, Debug, PartialEq)]
pub struct FileOutcome {
    pub path: String,
    /// The decoded text that ranges point into.
    pub text: String,
    /// Every step must be proved or assumed.
    pub strict: bool,
    /// The codes that are not reported.
    pub ignored_codes: Vec<Code>,
    /// In the order of the file.
    pub steps: Vec<Step>,
    pub messages: Vec<Message>,
    /// Each unknown macro or missing fact, as advice, once for each step that it would help to decide.
    pub suggestions: Vec<String>,
}

impl Counterexample {
    /// `at x = 1, y = 2, `, or nothing if it has no symbols.
    pub(crate) fn describe_point(&self) -> String {
        let values: String = self.assignment.iter().map(|entry| spell_assignment(entry) + ", ").collect();
        if values.is_empty() { values } else { format!("at {values}") }
    }

    /// `, at x = 1, y = 2`, with a table of sampled probabilities and function values only counted.
    pub(crate) fn summarize_point(&self) -> String {
        const MAX_SAMPLED_VALUES: usize = 4;
        let is_sampled = |entry: &&(String, String)| entry.0.contains('(');
        let sampled_count = self.assignment.iter().filter(is_sampled).count();
        let is_table = sampled_count > MAX_SAMPLED_VALUES;
        let shown = self.assignment.iter().filter(|entry| !is_table || !is_sampled(entry));
        let values = shown.map(spell_assignment).collect::<Vec<_>>().join(", ");
        let point = if values.is_empty() { values } else { format!(", at {values}") };
        if is_table {
            format!("{point}, with {sampled_count} sampled values that `--format json` lists")
        } else {
            point
        }
    }
}

fn spell_assignment((name, value): &(String, String)) -> String {
    format!("{} = {value}", crate::print::name(name, crate::print::Style::Unicode).replace(r"\mid", "|"))
}
