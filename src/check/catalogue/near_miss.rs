//! The search for one edit that makes a statement a standard formula, and for a benign explanation of the
//! difference.

use super::edits::{EditKind, propose_edits, write_latex};
use super::entries::{ENTRIES, Entry, Scaling};
use super::evaluation::{Override, is_close};
use super::expression::{AtomKind, Expression, Operation};
use super::matching::{Match, NamedPattern, find_matches};
use super::naming::Proximity;
use super::pattern::{Pattern, Shape, compute_fingerprint};
use super::view::View;
use crate::syntax::{BigOperator, Span, queries};
use crate::term::budget;

/// The evidence, as in [`Match::count_evidence`], for an error. One less gives a warning.
const MIN_ERROR_EVIDENCE: usize = 2;

/// What an instance or another parametrisation may have in the position of a parameter: `2λ`, `n - 1`, `1 - p`.
const AFFINE_MAPS: [fn(f64) -> f64; 7] =
    [|x| 2.0 * x, |x| x / 2.0, |x| 4.0 * x, |x| x / 4.0, |x| x + 1.0, |x| x - 1.0, |x| 1.0 - x];
/// A scale for a rate, a variance for a standard deviation, or a logarithm. A symbol with the entry's letter is none of
/// these.
const POWER_MAPS: [fn(f64) -> f64; 4] = [f64::recip, f64::sqrt, |x| x * x, f64::exp];

pub struct NearMiss {
    pub pattern: &'static Pattern,
    /// The text to replace, in ascending order.
    pub spans: Vec<Span>,
    pub replacement: Expression,
    pub is_certain: bool,
}

struct Candidate<'v> {
    found: Match<'v>,
    kind: EditKind,
    has_opposite_sign: bool,
    spans: Vec<Span>,
    replacement: Expression,
}

fn collect_spans(view: &View, id: usize) -> Vec<Span> {
    let nodes = view.expression.collect_nodes().into_iter();
    let mut spans: Vec<Span> = nodes.filter(|node| node.get_atom() == Some(id)).filter_map(|node| node.span).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// One occurrence of each atom that the author could have written anywhere.
fn collect_leaves(view: &View) -> Vec<&Expression> {
    let mut leaves = view.expression.collect_nodes();
    leaves.retain(|node| node.get_atom().is_some_and(|id| view.atoms[id].kind != AtomKind::Subexpression));
    leaves.sort_by_key(|leaf| (leaf.get_atom(), leaf.get_binders()));
    leaves.dedup();
    leaves
}

/// Whether the edit takes the square, the reciprocal, the logarithm or the complement of the whole value, or undoes
/// that. The text then means another quantity.
fn is_other_quantity(view: &View, change: Override<'_>) -> bool {
    let value = view.get_value();
    let [Some(old), Some(new)] = [Override::None, change].map(|change| compute_fingerprint(view, value, change)) else {
        return false;
    };
    let is_image =
        |a: f64, b: f64| [a * a, a.recip(), a.exp(), 1.0 - a, a + 1.0].into_iter().any(|image| is_close(image, b));
    is_image(old, new) || is_image(new, old)
}

/// Whether an edit of this `kind` is a likely correction, given that it leads to `found`.
fn is_plausible(found: &Match<'_>, kind: EditKind, change: Override<'_>) -> bool {
    let (Match { pattern, view, .. }, is_named) = (*found, found.proximity == Proximity::LeftSide);
    let Override::Node(node, replacement) = change else { return false };
    let occurrence_count =
        view.expression.count_occurrences() + replacement.count_occurrences() - node.count_occurrences();
    // A value that is one symbol is one edit from too many formulas.
    let is_trivial = |view: &View| {
        view.get_value().operands.is_empty()
            && !matches!(view.expression.operation, Operation::AtMost | Operation::AtLeast)
    };
    let is_long_scalar = found.is_distinctive() && !pattern.is_matrix_algebra();
    let is_allowed = match kind {
        // The terms of a loss may be weighted at will.
        EditKind::Number => match pattern.entry.scaling {
            Scaling::Exact => true,
            Scaling::Loss => false,
            Scaling::Objective => found.is_distinctive() && !view.is_unscaled,
        },
        // These edits relate too many short formulas, and too many products of matrices.
        EditKind::Function => is_named || is_long_scalar,
        EditKind::Factor | EditKind::Term => {
            (is_named || is_long_scalar)
                && !view.is_abstracted
                && occurrence_count <= pattern.view.expression.count_occurrences()
        }
        _ => true,
    };
    // The left side of a relation says which quantity it is about.
    let is_explicit = is_named && !view.is_unscaled || view.expression.operation == Operation::Equal;
    is_allowed
        && !(view.is_abstracted && pattern.is_matrix_algebra())
        && ![view, &pattern.view].into_iter().any(is_trivial)
        && pattern.has_similar_form(view, occurrence_count)
        && (is_explicit || kind <= EditKind::Negation || !is_other_quantity(view, change))
        && pattern.keeps_roles(view, &found.renaming)
        && found.has_same_products(change)
}

fn search_edits<'v>(view: &'v View, patterns: &[NamedPattern], is_scalar_match: bool) -> Vec<Candidate<'v>> {
    let patterns: Vec<_> = patterns.iter().copied().filter(|(pattern, _)| pattern.is_comparable(view)).collect();
    // A text without transposes may be about scalars.
    if patterns.is_empty() || is_scalar_match && !view.expression.contains_operation(Operation::Transpose) {
        return Vec::new();
    }
    let root = if view.expression.operation == Operation::Equal { view.get_value() } else { &view.expression };
    let (leaves, mut candidates) = (collect_leaves(view), Vec::new());
    let evaluation_cost = budget::cost::EVALUATION_STEP * view.expression.collect_nodes().len() as u64;
    for node in root.collect_nodes() {
        let edits = propose_edits(node, &leaves).into_iter();
        for (kind, replacement) in edits.filter(|&(kind, _)| is_scalar_match == (kind == EditKind::Transposition)) {
            budget::charge(evaluation_cost);
            let change = Override::Node(node, &replacement);
            for found in
                find_matches(view, change, &patterns).into_iter().filter(|found| is_plausible(found, kind, change))
            {
                candidates.push(Candidate {
                    found,
                    kind,
                    has_opposite_sign: found.pattern.has_opposite_sign(view, change, &found.renaming),
                    spans: node.span.into_iter().collect(),
                    replacement: replacement.clone(),
                });
            }
        }
    }
    candidates
}

/// Whether `view` is the entry of `found` with another expression in the position of one parameter.
fn is_reparametrisation(found: &Match<'_>) -> bool {
    let patterns: Vec<_> = found.pattern.entry.iter_patterns().map(|pattern| (pattern, found.proximity)).collect();
    let pairs = found.pattern.pair_atoms(found.view, &found.renaming).into_iter().zip(found.pair_letters());
    pairs.zip(&found.pattern.shapes).filter(|(_, shape)| **shape == Shape::Scalar).any(|(((_, id), letters), _)| {
        let is_parameter = letters.0 != letters.1 && found.view.atoms[id].kind == AtomKind::Symbol;
        let mut maps = AFFINE_MAPS.iter().chain(POWER_MAPS.iter().filter(|_| is_parameter));
        maps.any(|&map| !find_matches(found.view, Override::Atom(id, map), &patterns).is_empty())
    })
}

/// Each view in which a symbol that the text never uses is replaced by another, with the spans and the replacement.
fn merge_unmatched_symbols(view: &View, is_used_nearby: &dyn Fn(&str) -> bool) -> Vec<(View, Vec<Span>, Expression)> {
    let symbols: Vec<_> = collect_leaves(view).into_iter().filter_map(|leaf| Some((leaf.get_atom()?, leaf))).collect();
    let mut merged = Vec::new();
    for &(id, _) in symbols.iter().filter(|(id, _)| view.atoms[*id].kind == AtomKind::Symbol) {
        let stem = &view.atoms[id].stem;
        if view.atoms.iter().filter(|atom| atom.stem == *stem).count() > 1 || is_used_nearby(stem) {
            continue;
        }
        for &(_, leaf) in symbols.iter().filter(|&&(other, _)| other != id && is_used_nearby(&view.atoms[other].stem)) {
            let expression = view.expression.substitute(&|node| (node.get_atom() == Some(id)).then(|| leaf.clone()));
            merged.push((view.with_expression(expression), collect_spans(view, id), leaf.clone()));
        }
    }
    merged
}

/// `is_scalar_match` says that the statement equals a pattern but for its transposes and the order of its factors.
pub fn find_near_miss(
    views: &[View],
    patterns: &[NamedPattern],
    is_scalar_match: bool,
    is_used_nearby: &dyn Fn(&str) -> bool,
) -> Option<NearMiss> {
    let mut candidates: Vec<_> = views.iter().flat_map(|view| search_edits(view, patterns, is_scalar_match)).collect();
    let literal = views.iter().filter(|view| !view.is_abstracted && !is_scalar_match);
    let merged: Vec<_> = literal.flat_map(|view| merge_unmatched_symbols(view, is_used_nearby)).collect();
    for (view, spans, leaf) in &merged {
        let matches = find_matches(view, Override::None, patterns).into_iter().filter(|found| {
            found.is_distinctive()
                && found.pattern.has_similar_form(view, view.expression.count_occurrences())
                && found.pattern.keeps_roles(view, &found.renaming)
                && found.has_same_products(Override::None)
        });
        candidates.extend(matches.map(|found| Candidate {
            found,
            kind: EditKind::Symbol,
            has_opposite_sign: false,
            spans: spans.clone(),
            replacement: leaf.clone(),
        }));
    }
    // Of equal candidates the first is kept, which is the outermost.
    let Candidate { found, spans, replacement, .. } =
        candidates.into_iter().min_by_key(|Candidate { found, kind, has_opposite_sign, .. }| {
            let renamed_count = found.pair_letters().iter().filter(|(own, other)| own != other).count();
            let is_later_variant = !std::ptr::eq(found.pattern.variant, &found.pattern.entry.variants[0]);
            (
                std::cmp::Reverse(found.count_evidence()),
                found.view.is_abstracted,
                is_later_variant,
                *kind,
                *has_opposite_sign,
                renamed_count,
            )
        })?;
    if !is_scalar_match && is_reparametrisation(&found) {
        return None;
    }
    let mut evidence = found.count_evidence();
    // It may be another standard formula, which the text does not name.
    let all: Vec<_> =
        ENTRIES.iter().flat_map(Entry::iter_patterns).map(|pattern| (pattern, Proximity::Passage)).collect();
    let mut others = views.iter().flat_map(|view| find_matches(view, Override::None, &all));
    if others
        .any(|other| other.has_same_products(Override::None) && other.pattern.keeps_roles(other.view, &other.renaming))
    {
        evidence = evidence.min(found.proximity as usize);
    }
    let is_certain = evidence >= MIN_ERROR_EVIDENCE;
    (evidence + 1 >= MIN_ERROR_EVIDENCE).then_some(NearMiss { pattern: found.pattern, spans, replacement, is_certain })
}

/// The upper limit of a sum, if the pattern divides by its limit and the text by another letter.
pub fn find_wrong_limit(found: &Match<'_>, text: &str) -> Option<NearMiss> {
    let ([own], [limit]) = (&found.pattern.view.limits[..], &found.view.limits[..]) else { return None };
    let pairs = found.pattern.pair_atoms(found.view, &found.renaming);
    let &(_, id) = pairs.iter().find(|&&(atom, _)| Some(atom) == own.get_atom())?;
    let count = collect_leaves(found.view).into_iter().find(|leaf| leaf.get_atom() == Some(id))?;
    let nodes = found.view.expression.collect_nodes();
    let is_single_sum = nodes.iter().filter(|node| node.operation == Operation::Fold(BigOperator::Sum)).count() == 1;
    // A divisor such as `|D|` or `n_k` may be another name for the limit, and a Greek one a variance.
    let is_letter = write_latex(count, text)
        .is_some_and(|latex| latex.trim() == found.view.atoms[id].stem && !queries::is_greek(&latex));
    (is_single_sum && is_letter && count.get_atom() != limit.get_atom() && found.count_evidence() > 0).then(|| {
        NearMiss {
            pattern: found.pattern,
            spans: limit.span.into_iter().collect(),
            replacement: count.clone(),
            is_certain: found.count_evidence() >= MIN_ERROR_EVIDENCE,
        }
    })
}
