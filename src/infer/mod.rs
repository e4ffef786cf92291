//! What a section's use of a symbol shows about it, where nothing declares it. Knows no terms.

use crate::conventions::Convention;
use crate::hir::{FormulaBlock, Marker, Markers, Statement, predicates};
use crate::syntax::{self, BigOperator, Bracket, Kind, Relation, Tree, queries};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// The markers that hold for a whole section.
const SECTION_MARKERS: [Marker; 3] = [Marker::BinaryLogarithm, Marker::OtherLogarithm, Marker::Centred];

/// The uses of the letters of one section.
#[derive(Default)]
pub struct SectionTypes<'t> {
    letters: FxHashMap<&'t str, LetterUsage>,
    markers: Markers,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct LetterUsage {
    /// It is transposed somewhere.
    pub is_transposed: bool,
    /// It is applied to one symbol or to a list somewhere, where brackets would be idle in a product.
    pub is_applied: bool,
    /// The prose mentions it, or a statement has it as its subject.
    pub is_introduced: bool,
    pub is_subscripted: bool,
}

impl<'t> SectionTypes<'t> {
    pub fn infer(blocks: &'t [FormulaBlock]) -> Self {
        let mut types = SectionTypes::default();
        for block in blocks {
            types.markers = types.markers.union(block.discourse.markers).union(block.discourse.paragraph);
            for Statement { tree, .. } in &block.statements {
                tree.walk(&mut |node| types.record_node(node));
                let is_declaration = tree.links().any(|link| matches!(link.relation, Relation::Follows | Relation::In));
                let subject = tree.links().next().map(|link| link.left).filter(|left| predicates::is_symbol(left));
                let letters = match block.is_display && !is_declaration {
                    true => subject.map(predicates::get_stem).into_iter().collect(),
                    false => predicates::collect_letters(tree),
                };
                letters.into_iter().for_each(|letter| types.letters.entry(letter).or_default().is_introduced = true);
            }
        }
        types.markers = types.markers.select_markers(&SECTION_MARKERS);
        types
    }

    fn record_node(&mut self, node: &'t Tree) {
        match (&node.kind, &node.parts[..]) {
            (Kind::Sup, [base, script])
                if queries::is_transpose_mark(script)
                    && let Some(letter) = base.name() =>
            {
                self.letters.entry(letter).or_default().is_transposed = true;
            }
            (Kind::Sub, [Tree { kind: Kind::Letter(letter), .. }, _]) => {
                self.letters.entry(letter).or_default().is_subscripted = true
            }
            // The upper bound of a sum needs no introduction.
            (Kind::BigOperator(_), [_, upper, ..]) if let Some(letter) = queries::strip_grouping(upper).name() => {
                self.letters.entry(letter).or_default().is_introduced = true
            }
            (Kind::Product, factors) => {
                for [head, group] in factors.array_windows().filter(|[_, group]| group.kind == queries::ROUND) {
                    let is_argument_list =
                        group.parts.len() > 1 || group.parts.iter().all(|only| only.name().is_some());
                    if let Some(letter) = head.name().filter(|_| is_argument_list) {
                        self.letters.entry(letter).or_default().is_applied = true;
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether the prose around some formula of the section has this `marker`, one of [`SECTION_MARKERS`].
    pub fn has_marker(&self, marker: Marker) -> bool {
        self.markers.contains(marker)
    }

    /// Hashes all that a step with these `trees` can learn from the section.
    pub fn hash_usages<'a>(&self, trees: impl Iterator<Item = &'a Tree>, hasher: &mut impl Hasher) {
        self.markers.hash(hasher);
        for letter in trees.flat_map(predicates::collect_letters) {
            [letter, queries::plain_letter(letter)].map(|name| self.get_usage(name)).hash(hasher);
        }
    }

    pub fn get_usage(&self, letter: &str) -> LetterUsage {
        self.letters.get(letter).copied().unwrap_or_default()
    }

    /// A letter of `side` that the section never introduces, and the introduced letter of `side` that it looks like.
    pub fn find_lookalike<'s>(&self, side: &'s Tree) -> Option<(&'s Tree, &'static str)> {
        let is_called = |letter: &str| {
            let is_call = |[head, group]: &[Tree; 2]| queries::is_named(head, letter) && queries::is_arguments(group);
            queries::any(side, &|node| queries::list_factors(node).array_windows().any(is_call))
        };
        let mut found = None;
        side.walk(&mut |node| {
            let Kind::Letter(letter) = &node.kind else { return };
            let usage = self.get_usage(letter);
            let is_meant = |&&[typed, meant]: &&[&'static str; 2]| {
                typed == letter && self.get_usage(meant).is_introduced && queries::mentions_name(side, meant)
            };
            if found.is_none()
                && !usage.is_introduced
                && !usage.is_subscripted
                && !Convention::Counter.contains(letter)
                && queries::is_free(side, letter)
                && !is_called(letter)
            {
                found =
                    Convention::Lookalike.get_names().as_chunks().0.iter().find(is_meant).map(|pair| (node, pair[1]));
            }
        });
        found
    }

    /// The types that the rest of the section suggests for the letters of `trees`.
    pub fn suggest_types(&self, trees: &[&Tree]) -> Vec<Tree> {
        let letters: BTreeSet<&str> = trees.iter().flat_map(|tree| predicates::collect_letters(tree)).collect();
        let suggest_type = |letter: &str| {
            let usage = self.get_usage(letter);
            let is_matrix =
                usage.is_transposed && queries::is_capital(letter) && !Convention::ScalarFactor.contains(letter);
            let property = if is_matrix {
                "matrix"
            } else if usage.is_applied {
                "function"
            } else {
                return None;
            };
            let subject = queries::make_letter(letter, trees.first()?.span);
            Some(Tree::node(Kind::Property(property.into()), subject.span, vec![subject]))
        };
        letters.into_iter().filter_map(suggest_type).collect()
    }
}

/// A definition of `\bar{x}` as the mean of the `x_i`, for each barred letter whose plain letter is summed in `tree`.
pub fn infer_sample_means(tree: &Tree) -> Vec<Tree> {
    let is_indexed = |node: &Tree, letter: &str| node.kind == Kind::Sub && predicates::get_stem(node) == letter;
    let mut means = BTreeSet::new();
    tree.walk(&mut |sum| {
        let (Kind::BigOperator(BigOperator::Sum), [lower, upper, body]) = (&sum.kind, &sum.parts[..]) else { return };
        let (Some(start), Some(count)) =
            (queries::strip_grouping(lower).links().next(), queries::strip_grouping(upper).name())
        else {
            return;
        };
        let Some(index) = start.left.name().filter(|_| queries::is_number(start.right, "1")) else { return };
        body.walk(&mut |entry| {
            if let (Kind::Sub, [base, script]) = (&entry.kind, &entry.parts[..])
                && let (Some(letter), true) = (base.name(), queries::is_named(script, index))
                && let mean = format!("\\bar{{{letter}}}")
                && queries::mentions_name(tree, &mean)
                && !queries::any(tree, &|node| is_indexed(node, &mean) && !queries::is_named(&node.parts[1], count))
            {
                // The size of the sample may label its mean.
                let is_labelled = queries::any(tree, &|node| is_indexed(node, &mean));
                let mean = if is_labelled { format!("{mean}_{{{count}}}") } else { mean };
                means.insert(format!(
                    "{mean} = \\frac{{1}}{{{count}}} \\sum_{{{index}=1}}^{{{count}}} {letter}_{{{index}}}"
                ));
            }
        });
    });
    means.iter().map(|text| syntax::parse_statement(text)).collect()
}

/// A determinant beside `(2π)^n`, as in a normal density, is that of an `n × n` matrix.
pub fn infer_covariance_shape(tree: &Tree) -> Option<Tree> {
    let (mut sizes, mut matrices) = (BTreeSet::new(), BTreeSet::new());
    tree.walk(&mut |node| match (&node.kind, &node.parts[..]) {
        (Kind::Sup, [base, script])
            if predicates::collect_letters(base).is_empty() && queries::mentions_name(base, "\\pi") =>
        {
            sizes.extend(predicates::collect_letters(script));
        }
        (Kind::Group(Bracket::Bar, _), [inside]) => {
            matrices.extend(
                queries::list_factors(inside).last().and_then(Tree::name).filter(|name| queries::is_capital(name)),
            );
        }
        _ => {}
    });
    let (size, matrix) = sizes.first().zip(matrices.first()).filter(|_| sizes.len() == 1 && matrices.len() == 1)?;
    Some(syntax::parse_statement(&format!("{matrix} \\in \\mathbb{{R}}^{{{size} \\times {size}}}")))
}
