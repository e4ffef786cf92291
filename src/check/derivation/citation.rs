//! `by`: whether the rule that a step names is one that does it.

use crate::check::step::CheckedStep;
use crate::kernel::axioms;
use crate::rewrite::Stepper;
use crate::term::{Term, TermArena};
use std::sync::LazyLock;

const ALIAS_SOURCE: &str = include_str!("../../../grammar/citations.table");

/// A citation in plain words.
struct Alias {
    stems: Vec<String>,
    /// Rules, chapters, `facts` or `any`.
    targets: Vec<&'static str>,
}

fn get_alias_rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    ALIAS_SOURCE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
}

static IGNORED_WORDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| get_alias_rows().filter(|row| row.0 == "ignored").flat_map(|row| row.1.split(", ")).collect());

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let rows = get_alias_rows().filter(|row| row.0 != "ignored");
    rows.flat_map(|(targets, phrases)| {
        phrases.split(", ").map(|phrase| Alias { stems: split_stems(phrase), targets: targets.split(' ').collect() })
    })
    .collect()
});

/// The words of `phrase` that matter, without their inflection.
fn split_stems(phrase: &str) -> Vec<String> {
    let phrase = phrase.to_lowercase();
    let words = phrase.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let strip_ending = |word, ending| str::strip_suffix(word, ending).filter(|stem| stem.len() > 2).unwrap_or(word);
    let words = words.filter(|word| {
        !IGNORED_WORDS.contains(&word.strip_suffix('s').unwrap_or(word)) && !IGNORED_WORDS.contains(word)
    });
    words.map(|word| ["s", "ing", "ed", "e"].into_iter().fold(word, strip_ending).to_owned()).collect()
}

/// What is wrong with a citation.
pub enum CitationError {
    /// It names something that does not do the step, or it is a name that does not exist.
    Rejected(String),
    /// It is a phrase that can't be matched with the proof.
    Unchecked(String),
}

/// The names after `by`, between commas or `and`.
pub fn split_citations(by: &str) -> Vec<&str> {
    let names = by.split(',').flat_map(|part| part.split(" and ")).map(|name| name.trim_matches([' ', '\t', '.']));
    names.filter(|name| !name.is_empty()).collect()
}

/// Checks one `citation` against the proof of a step.
pub fn find_citation_error<'a>(
    terms: &'a TermArena<'a>,
    citation: &str,
    checked_step: &CheckedStep<'a>,
) -> Option<CitationError> {
    let (name, stems) = (citation.to_lowercase().replace([' ', '_'], "-"), split_stems(citation));
    let get_targets = |matches: &dyn Fn(&[String]) -> bool| -> Vec<&str> {
        let aliases = ALIASES.iter().filter(|alias| matches(&alias.stems)).flat_map(|alias| alias.targets.clone());
        let names = axioms::get_all().iter().flat_map(|rule| [rule.name, rule.chapter]);
        let mut targets: Vec<_> =
            names.filter(|&own| own == name || matches(&split_stems(own))).chain(aliases).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    };
    let is_justified = |targets: &[&str]| targets.iter().any(|target| justifies_step(terms, target, checked_step));
    let exact_targets = get_targets(&|own| own == stems);
    if is_justified(&exact_targets) {
        return None;
    }
    if !exact_targets.is_empty() {
        let used: Vec<_> =
            checked_step.outcome.rules.iter().map(String::as_str).filter(|&rule| rule != "logic").collect();
        let alternative = if used.is_empty() { String::new() } else { format!("; it takes {}", used.join(", ")) };
        return Some(CitationError::Rejected(format!("the step holds, but not by `{name}`{alternative}")));
    }
    if !citation.contains(' ') {
        return Some(CitationError::Rejected(describe_unknown_name(&name)));
    }
    let partial_targets = get_targets(&|own| !own.is_empty() && stems.windows(own.len()).any(|run| run == own));
    (!is_justified(&partial_targets))
        .then(|| CitationError::Unchecked(format!("the step is proved, but its citation `{citation}` was not checked")))
}

fn justifies_step<'a>(terms: &'a TermArena<'a>, target: &str, checked_step: &CheckedStep<'a>) -> bool {
    let used = &checked_step.outcome.rules;
    match target {
        "any" => true,
        "facts" => !checked_step.givens.is_empty(),
        _ => {
            used.iter()
                .filter_map(|rule| axioms::find_by_name(rule))
                .any(|rule| rule.name == target || rule.chapter == target)
                || used.is_empty() && target == "algebra"
                || is_applied(terms, target, checked_step)
        }
    }
}

/// The prover may have found another proof, so a rule also counts if it changes what only one side has.
fn is_applied<'a>(terms: &'a TermArena<'a>, name: &str, checked_step: &CheckedStep<'a>) -> bool {
    let problem = &checked_step.reading.problem;
    let &[left, right] = problem.claim.args() else { return false };
    let rewrites_side = |stepper: &mut Stepper<'_, 'a>, side: Term<'a>, other: Term<'a>| {
        let own = side.parts(other.op()).iter().filter(|part| !other.parts(side.op()).contains(part));
        let parts: Vec<_> =
            if side.op().is_commutative() && side.op() == other.op() { own.copied().collect() } else { vec![side] };
        parts.into_iter().any(|part| stepper.apply(part, &[name]).is_some())
    };
    Stepper::run(terms, problem, |stepper| rewrites_side(stepper, left, right) || rewrites_side(stepper, right, left))
        == Some(true)
}

fn describe_unknown_name(name: &str) -> String {
    let names: Vec<_> = axioms::get_all().iter().map(|rule| rule.name).collect();
    let suggestion = match similar::get_close_matches(name, &names, 1, 0.7).first() {
        Some(close) => format!("did you mean `{close}`?"),
        None => "`derivcheck rules` lists them".to_owned(),
    };
    format!("the step holds, but no rule or derivation is called `{name}`; {suggestion}")
}

#[test]
fn every_alias_has_words_and_existing_targets() {
    for alias in ALIASES.iter() {
        assert!(!alias.stems.is_empty(), "{:?}", alias.targets);
        for &target in &alias.targets {
            let is_in_rule_set = axioms::get_all().iter().any(|rule| rule.name == target || rule.chapter == target);
            assert!(is_in_rule_set || matches!(target, "facts" | "any"), "{target}");
        }
    }
}
