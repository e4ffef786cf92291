//! Coq names for a theorem's symbols and bound variables.

use super::library;
use crate::print::{self, Style};
use crate::term::Term;

/// Words of Coq that the library's own text does not hold.
const KEYWORDS: [&str; 18] = [
    "R",
    "Axiom",
    "CoFixpoint",
    "Hypothesis",
    "Parameter",
    "SProp",
    "Set",
    "Theorem",
    "Variable",
    "cofix",
    "exists2",
    "fix",
    "for",
    "return",
    "where",
    "fst",
    "snd",
    "unit",
];

/// Something that the theorem holds for all values of.
pub struct Variable<'a> {
    /// A symbol, or the measure of a density.
    term: Term<'a>,
    hint: String,
    pub name: String,
    pub sort: String,
}

#[derive(Default)]
pub struct Names<'a> {
    pub variables: Vec<Variable<'a>>,
    /// The locals in scope, innermost last.
    pub locals: Vec<(Term<'a>, String)>,
}

impl<'a> Names<'a> {
    pub fn name_variable(&mut self, term: Term<'a>, hint: String, sort: String) -> String {
        let is_match = |known: &&Variable<'a>| known.term == term && known.hint == hint && known.sort == sort;
        if let Some(known) = self.variables.iter().find(is_match) {
            return known.name.clone();
        }
        let name = self.make_fresh_name(&hint);
        self.variables.push(Variable { term, hint, name: name.clone(), sort });
        name
    }

    pub fn name_local(&self, local: Term<'a>) -> Option<&String> {
        self.locals.iter().rev().find(|(other, _)| *other == local).map(|(_, name)| name)
    }

    /// `hint`, with primes until it hides no other name.
    pub fn make_fresh_name(&self, hint: &str) -> String {
        let mut name = hint.to_string();
        while KEYWORDS.contains(&name.as_str())
            || name.len() > 1 && library::has_word(&name)
            || self.variables.iter().any(|variable| variable.name == name)
            || self.locals.iter().any(|(_, local)| *local == name)
        {
            name.push('\'');
        }
        name
    }
}

/// The ASCII letters and digits of a name. It starts with a letter, which leaves `_1`, `_2`, .. to the proof.
pub fn get_identifier(term: Term<'_>) -> String {
    let plain = print::name(term.name(), Style::Plain);
    let words: Vec<_> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("v{name}") }
}
