//! Validates each entry of the catalogue.

use super::entries::{ENTRIES, Entry, Variant};
use super::evaluation::Override;
use super::matching::{collect_views, find_matches};
use super::naming::Proximity;
use super::{Comparison, Statement};
use crate::check::outcome::{Outcome, Verdict};
use crate::syntax::{self, Kind, Macros, Tree, queries};
use rayon::prelude::*;

fn collect_failures(find_failure: impl Fn(&'static Entry, &Variant) -> Option<String> + Sync) -> String {
    let variants: Vec<_> =
        ENTRIES.iter().flat_map(|entry| entry.variants.iter().map(move |variant| (entry, variant))).collect();
    let describe = |&(entry, variant): &(&'static Entry, &Variant)| {
        Some(format!("{}: {}\n", variant.formula, find_failure(entry, variant)?))
    };
    variants.par_iter().filter_map(describe).collect()
}

/// Puts an accent on each letter that is no notation.
fn rename_letters(tree: &mut Tree) {
    if let Kind::Letter(name) = &mut tree.kind
        && !["e", "d", "\\pi", "I", "T", "B", "E", "P", "\\Gamma", "\\nabla", "\\partial", "*"].contains(&&**name)
    {
        *name = format!("\\breve{{{name}}}").into();
    }
    tree.parts.iter_mut().for_each(rename_letters);
}

#[test]
fn every_entry_has_names_and_readable_variants() {
    assert!(ENTRIES.len() >= 150, "{}", ENTRIES.len());
    for entry in ENTRIES.iter() {
        assert!(!entry.names.is_ascii() && entry.names.to_lowercase() == entry.names, "{}", entry.title);
        assert!(!entry.variants.is_empty(), "{}", entry.title);
    }
    let failures = collect_failures(|entry, variant| {
        entry.iter_patterns().all(|pattern| pattern.variant.formula != variant.formula).then(|| "unreadable".into())
    });
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_variant_matches_itself_renamed() {
    let failures = collect_failures(|entry, variant| {
        let mut tree = syntax::parse_statement(variant.formula);
        rename_letters(&mut tree);
        let (left, relation, right) = queries::single_link(&tree)?;
        let pattern = entry.iter_patterns().find(|pattern| pattern.variant.formula == variant.formula)?;
        let (statement, patterns) = (Statement { left: Some(left), relation, right }, [(pattern, Proximity::Sentence)]);
        let views = collect_views(statement, &patterns);
        let mut matches = views.iter().flat_map(|view| find_matches(view, Override::None, &patterns));
        if !matches
            .any(|found| found.has_same_products(Override::None) && pattern.keeps_roles(found.view, &found.renaming))
        {
            return Some("no match".into());
        }
        let entries = [(entry, Proximity::Sentence)];
        let comparison = Comparison {
            statement,
            entries: &entries,
            text: variant.formula,
            macros: &Macros::default(),
            is_used_nearby: &|_| true,
        };
        comparison.compare().filter(|outcome| outcome.verdict != Verdict::Tested).map(|outcome| outcome.reason)
    });
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_derivation_holds() {
    let failures = collect_failures(|entry, variant| {
        let mut facts: Vec<&str> =
            entry.givens.split(';').chain(variant.derivation?.split(';')).map(str::trim).collect();
        let right = syntax::parse_statement(variant.formula).parts.last()?.span;
        let claim = facts.pop()?;
        facts.retain(|fact| !fact.is_empty());
        let (start, value) = variant.formula.split_at(right.start);
        let check_scaled = |factor: &str| {
            let value = format!("({factor} ({value}))");
            let claim = if claim.is_empty() { format!("{start}{value}") } else { claim.replace('?', &value) };
            crate::check::check_claim_text(&claim, &facts, &[], false)
        };
        let holds = |outcome: &Outcome| matches!(outcome.verdict, Verdict::Proved | Verdict::Tested);
        // A derivation that accepts any right side shows nothing.
        if ["3", "-3"].into_iter().all(|factor| holds(&check_scaled(factor))) {
            return Some("the derivation is vacuous".into());
        }
        let outcome = check_scaled("");
        (!holds(&outcome)).then(|| format!("{:?}: {}", outcome.verdict, outcome.reason))
    });
    assert!(failures.is_empty(), "{failures}");
}
