//! Edits that undo a mistake of copying: a part is nearly one that the other side, or a fact, has.

use super::edit::{EditKind, quote_source};
use super::generator::{MutationGenerator, get_members, get_transpose_kind, is_transpose, strip_braces_of};
use crate::syntax::{Kind, Tree};

/// How many parts of each side are paired up, and how many edits are kept.
const MAX_PARTS: usize = 60;
const MAX_SIMILAR_SUBTREES: usize = 6;

impl<'e> MutationGenerator<'e> {
    pub(super) fn copy_from_similar(&mut self) {
        let (mut copies, mut originals) = (Vec::new(), Vec::new());
        self.other.walk(&mut |node| {
            originals.extend((self.other_index.count_surplus(node, self.side_index) > 0).then_some(node))
        });
        // What stands under a root on the other side is shared, and may have lost that root.
        let roots = originals.iter().filter(|node| node.kind == Kind::Root).take(MAX_SIMILAR_SUBTREES);
        let radicands: Vec<&Tree> = roots.filter_map(|root| root.parts.first()).collect();
        let is_copy = |node: &Tree| !node.parts.is_empty() && (!self.is_shared(node) || radicands.contains(&node));
        self.side.walk(&mut |node| copies.extend(is_copy(node).then_some(node)));
        // A fact that the text did not write has no position in it.
        for given in self.givens.iter().filter(|given| given.span.start > 0) {
            given.walk(&mut |node| originals.extend((node.parts.len() > 1).then_some(node)));
        }
        let mut found: Vec<(usize, &Tree, &Tree)> = Vec::new();
        for copy in copies.iter().take(MAX_PARTS) {
            let pairs = originals.iter().take(2 * MAX_PARTS).filter_map(|original| find_difference(copy, original));
            found.extend(pairs.filter(|&(context, ..)| context >= 3));
        }
        found.sort_by_key(|&(context, ..)| std::cmp::Reverse(context));
        let mut kept: Vec<(&Tree, &Tree)> = Vec::new();
        for (_, old, new) in found {
            let is_new = !kept.iter().any(|&(before, after)| before.span == old.span && after == new);
            if let Some(kind) = classify_change(old, new).filter(|_| is_new && kept.len() < MAX_SIMILAR_SUBTREES) {
                kept.push((old, new));
                let reason = format!("# should be {}", quote_source(self.text, new.span));
                self.add_edit(3, kind, old.span, &reason, &[(old.span, self.get_source(new.span))]);
            }
        }
    }
}

fn count_nodes(tree: &Tree) -> usize {
    1 + tree.parts.iter().map(count_nodes).sum::<usize>()
}

/// The one position at which two trees differ, if what differs is small, and how many nodes they share.
fn find_difference<'t>(copy: &'t Tree, original: &'t Tree) -> Option<(usize, &'t Tree, &'t Tree)> {
    let (copy, original) = (strip_braces_of(copy), strip_braces_of(original));
    if copy.kind == original.kind && copy.parts.len() == original.parts.len() {
        let mut differing = copy.parts.iter().zip(&original.parts).filter(|(a, b)| a != b);
        let (a, b) = differing.next().filter(|_| differing.next().is_none())?;
        let (shared, old, new) = find_difference(a, b)?;
        return Some((shared + count_nodes(copy) - count_nodes(a), old, new));
    }
    classify_change(copy, original).map(|_| (count_nodes(copy).min(count_nodes(original)), copy, original))
}

/// What kind of edit puts `new` for `old`, if it is a small one that the edits of symbols don't cover.
fn classify_change(old: &Tree, new: &Tree) -> Option<EditKind> {
    [(old, new), (new, old)].into_iter().find_map(|(small, large)| match (&large.kind, &large.parts[..]) {
        (Kind::Root, [inner]) if strip_braces_of(inner) == small => Some(EditKind::Detail),
        (Kind::Sup, [base, script]) if strip_braces_of(base) == small && is_transpose(script) => {
            Some(get_transpose_kind(base))
        }
        (Kind::Sup, [base, script]) if strip_braces_of(base) == small && is_number(script) => Some(EditKind::Detail),
        (Kind::Product, [first, rest @ ..]) if rest == get_members(small, Kind::Product) => {
            (is_number(first) || matches!(first.name(), Some("log" | "ln" | "exp"))).then_some(EditKind::Detail)
        }
        _ => None,
    })
}

pub(super) fn is_number(tree: &Tree) -> bool {
    match &tree.kind {
        Kind::Number(_) => true,
        _ => !tree.parts.is_empty() && tree.parts.iter().all(is_number),
    }
}
