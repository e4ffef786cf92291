//! The Coq text under `grammar/coq`: definitions, lemmas, tactics, and a lemma for each rule that can be exported.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

pub const PRELUDE: [&str; 4] = [
    include_str!("../../../grammar/coq/definitions.v"),
    include_str!("../../../grammar/coq/lemmas.v"),
    include_str!("../../../grammar/coq/signs.v"),
    include_str!("../../../grammar/coq/tactics.v"),
];

const RULES: &str = include_str!("../../../grammar/coq/rules.v");

/// A paragraph of `rules.v`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lemma {
    pub name: &'static str,
    /// Its variables, which have the names of the rule's.
    binders: &'static str,
    pub text: &'static str,
}

impl Lemma {
    pub fn iter_all() -> impl Iterator<Item = Lemma> {
        RULES.split("\n\n").filter_map(|text| {
            let header = text.strip_prefix("Lemma ")?;
            let is_end = |&at: &usize| !header[at..].starts_with(" : T -> Prop)");
            let header = &header[..header.match_indices(" :").map(|(at, _)| at).find(is_end)?];
            let (name, binders) = header.split_once(' ').unwrap_or((header, ""));
            Some(Lemma { name, binders, text: text.trim_end() })
        })
    }

    pub fn get_rule_name(self) -> String {
        self.name.trim_start_matches("rule_").replace('_', "-")
    }

    pub fn iter_variables(self) -> impl Iterator<Item = &'static str> {
        self.binders.split(|c: char| !c.is_alphabetic()).filter(|word| !matches!(*word, "" | "T" | "Prop"))
    }

    /// Whether its sets are predicates on any type, and not lists of numbers.
    pub fn takes_predicates(self) -> bool {
        self.binders.starts_with("{T}")
    }
}

pub fn has_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let code = PRELUDE.into_iter().chain([RULES]).flat_map(str::lines).filter(|line| !line.starts_with("(*"));
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
    });
    WORDS.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::axioms;

    #[test]
    fn each_lemma_has_the_name_and_the_variables_of_a_rule() {
        assert_eq!(Lemma::iter_all().count(), RULES.matches("Lemma ").count());
        for lemma in Lemma::iter_all() {
            let statement =
                axioms::find_by_name(&lemma.get_rule_name()).and_then(|rule| rule.statement()).expect(lemma.name);
            for variable in lemma.iter_variables() {
                assert!(
                    statement.metavariables.iter().any(|metavariable| metavariable.name == variable),
                    "{variable} in {}",
                    lemma.name
                );
            }
        }
    }
}
