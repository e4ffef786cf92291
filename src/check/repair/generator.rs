//! Collects and ranks the candidate edits of one side.

use super::edit::{Edit, EditKind, is_one_token, strip_braces};
use super::search::Search;
use crate::conventions::Convention;
use crate::syntax::{Kind, Span, SubtreeIndex, Tree};
use std::cell::Cell;

/// How many nodes of the other side and the facts may be inspected to rank edits. It keeps a long sum linear.
const MAX_INSPECTED_NODES: usize = 30_000;
/// Above the highest rank.
const RANK_COUNT: usize = 32;

pub struct MutationGenerator<'e> {
    pub text: &'e str,
    pub side: &'e Tree,
    pub side_index: &'e SubtreeIndex,
    pub other: &'e Tree,
    pub other_index: &'e SubtreeIndex,
    /// The facts, from which a factor may have been copied wrongly.
    pub givens: &'e [&'e Tree],
    search: &'e Search<'e>,
    pub edits: Vec<Edit>,
    /// How many edits there are of each rank.
    rank_counts: [usize; RANK_COUNT],
    inspected_count: Cell<usize>,
    pub is_latex: bool,
    /// How the step writes a transpose, if it has matrices at all.
    pub transpose: Option<&'e str>,
    /// How to write a logarithm, if one may be missing, and whether the other side has more of them.
    pub logarithm: Option<(&'e str, bool)>,
    /// Added to each rank.
    pub cost_offset: u8,
}

impl<'e> MutationGenerator<'e> {
    pub fn new(
        search: &'e Search<'e>,
        (side, side_index): (&'e Tree, &'e SubtreeIndex),
        (other, other_index): (&'e Tree, &'e SubtreeIndex),
        givens: &'e [&'e Tree],
    ) -> Self {
        let text = search.text;
        let mut generator = MutationGenerator {
            text,
            side,
            side_index,
            other,
            other_index,
            givens,
            search,
            edits: Vec::new(),
            rank_counts: [0; RANK_COUNT],
            inspected_count: Cell::new(0),
            is_latex: false,
            transpose: None,
            logarithm: None,
            cost_offset: 0,
        };
        for tree in [other, side] {
            generator.is_latex |= generator.get_source(tree.span).contains('\\');
            tree.walk(&mut |node| {
                if let (Kind::Sup, [base, script]) = (&node.kind, &node.parts[..])
                    && is_transpose(script)
                {
                    generator.transpose = text.get(base.span.end..node.span.end);
                }
            });
        }
        let [own, others] = [side, other].map(find_logarithms);
        let is_information = Convention::Information.contains_some(other.parts.first().and_then(Tree::name));
        let written = others.first().or(own.first()).map(|word| generator.get_source(word.span));
        generator.logarithm =
            written.or(is_information.then_some("\\log")).map(|name| (name, own.len() < others.len().max(1)));
        generator
    }

    pub fn get_source(&self, span: Span) -> &'e str {
        self.text.get(strip_braces(self.text, span).range()).unwrap_or_default()
    }

    pub fn add_edit(&mut self, rank: u8, kind: EditKind, error: Span, reason: &str, splices: &[(Span, &str)]) {
        if self.has_capacity(rank) && (self.search.allows)(&kind) {
            let splices = splices.iter().map(|&(span, new)| self.fit_splice(span, new, error)).collect();
            let (rank, reason) = (rank + self.cost_offset, reason.to_owned());
            self.rank_counts[usize::from(rank).min(RANK_COUNT - 1)] += 1;
            self.edits.push(Edit { rank, kind, splices, reason, error, side: self.side.span });
        }
    }

    /// Keeps an edit within the argument or script that it is meant for, as in `\frac{x^2}{2}` and `e^{x_1}`.
    fn fit_splice(&self, span: Span, new: &str, error: Span) -> (Span, String) {
        let inner = strip_braces(self.text, error);
        let span = match span.range().is_empty() {
            true if span.start == error.start => Span { end: inner.start, ..inner },
            true if span.start == error.end => Span { start: inner.end, ..inner },
            _ if new.is_empty() => span,
            _ => strip_braces(self.text, span),
        };
        let is_script =
            !span.range().is_empty() && self.text.get(..span.start).is_some_and(|before| before.ends_with(['^', '_']));
        let is_whole = new.is_empty() || is_one_token(new) || new.starts_with('{') && new.ends_with('}');
        (span, if is_script && !is_whole { format!("{{{new}}}") } else { new.to_owned() })
    }

    /// Whether the search could still reach an edit of this rank. Some edits turn out to be the same.
    pub fn has_capacity(&self, rank: u8) -> bool {
        self.rank_counts.iter().take(usize::from(rank + self.cost_offset) + 1).sum::<usize>()
            < self.search.max_edit_count * 3 / 2 + 2
    }

    /// Walks a tree that guides the edits, until `MAX_INSPECTED_NODES` is reached.
    pub fn inspect_nodes(&self, tree: &'e Tree, mut visit: impl FnMut(&'e Tree)) {
        if self.inspected_count.get() < MAX_INSPECTED_NODES {
            tree.walk(&mut |node| {
                self.inspected_count.set(self.inspected_count.get() + 1);
                visit(node)
            });
        }
    }

    pub fn add_detail_edit(&mut self, rank: u8, node: &Tree, reason: &str, splices: &[(Span, &str)]) {
        self.add_edit(rank, EditKind::Detail, node.span, reason, splices);
    }

    pub fn is_shared(&self, node: &Tree) -> bool {
        self.side_index.count_surplus(node, self.other_index) == 0
    }

    /// Whether the other side has a node of this kind around a copy of `node`, more often than this side.
    pub fn lacks_wrapper(&self, node: &Tree, get_inner: impl Fn(&Tree) -> Option<&Tree>) -> bool {
        let (key, mut found) = (self.side_index.key_of(node), false);
        if self.other_index.count_occurrences(key) > 0 {
            self.inspect_nodes(self.other, |outer| {
                found |= get_inner(outer).is_some_and(|inner| self.other_index.key_of(inner) == key)
                    && self.other_index.count_surplus(outer, self.side_index) > 0;
            });
        }
        found
    }
}

fn find_logarithms(side: &Tree) -> Vec<&Tree> {
    let mut found = Vec::new();
    side.walk(&mut |node| found.extend(matches!(node.name(), Some("log" | "ln")).then_some(node)));
    found
}

/// A tree without TeX's braces around it.
pub fn strip_braces_of(tree: &Tree) -> &Tree {
    tree.in_braces().map_or(tree, strip_braces_of)
}

pub fn is_transpose(script: &Tree) -> bool {
    Convention::Transpose.contains_some(strip_braces_of(script).name())
}

pub(super) fn get_transpose_kind(matrix: &Tree) -> EditKind {
    EditKind::Transpose(matrix.name().unwrap_or_default().to_owned())
}

pub fn get_members(tree: &Tree, kind: Kind) -> &[Tree] {
    if tree.kind == kind { &tree.parts } else { std::slice::from_ref(tree) }
}
