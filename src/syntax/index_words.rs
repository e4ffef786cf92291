//! A word in a subscript that is the value of an index, as `gold` is in `z_\textit{gold}` beside `\sum_j e^{z_j}`.

use super::{Bracket, Kind, Span, Tree};
use rustc_hash::FxHashSet;

/// Puts each such word of `statement` in round brackets, since a bare word is a label that is part of the name.
/// `is_italic` tells whether the text at a span is set in italics, as variables are.
pub(super) fn mark_index_words(statement: &mut Tree, is_italic: &impl Fn(Span) -> bool) {
    let mut words = FxHashSet::default();
    statement.walk(&mut |node| words.extend(get_subscript_word(node)));
    if words.is_empty() {
        return;
    }
    let mut index_words = FxHashSet::<String>::default();
    let mut insert =
        |word: Option<&str>| index_words.extend(word.filter(|word| words.contains(word)).map(str::to_owned));
    statement.walk(&mut |node| match (&node.kind, &node.parts[..]) {
        // `softmax(z)_\text{gold}`
        (Kind::Sub, [base, word])
            if matches!(base.kind, Kind::Group(Bracket::Round | Bracket::Square, _)) || is_italic(word.span) =>
        {
            insert(get_subscript_word(node))
        }
        // `\partial z_\text{gold}`
        (Kind::Product, [mark, variable]) if mark.name() == Some("\\partial") => insert(get_subscript_word(variable)),
        // `\sum_{j \ne \text{gold}}`
        (Kind::Chain, [index, _, word]) if matches!(index.kind, Kind::Letter(_)) => insert(word.name()),
        _ => {}
    });
    let mut indexed_names = FxHashSet::<String>::default();
    collect_indexed_names(statement, &mut Vec::new(), &mut indexed_names);
    bracket_words(statement, &index_words, &indexed_names);
}

fn get_subscript_word(tree: &Tree) -> Option<&str> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sub, [_, Tree { kind: Kind::Word(word), .. }]) => Some(word),
        _ => None,
    }
}

/// Collects the names that have a subscript which a big operator binds. `bound` holds the indices in scope.
fn collect_indexed_names<'t>(tree: &'t Tree, bound: &mut Vec<&'t str>, names: &mut FxHashSet<String>) {
    let outer_count = bound.len();
    match (&tree.kind, &tree.parts[..]) {
        (Kind::BigOperator(_), [lower, ..]) => bound.extend(lower.parts.first().unwrap_or(lower).name()),
        (Kind::Sub, [base, index]) if index.name().is_some_and(|index| bound.contains(&index)) => {
            names.extend(base.name().map(str::to_owned))
        }
        _ => {}
    }
    tree.parts.iter().for_each(|part| collect_indexed_names(part, bound, names));
    bound.truncate(outer_count);
}

fn bracket_words(tree: &mut Tree, index_words: &FxHashSet<String>, indexed_names: &FxHashSet<String>) {
    tree.parts.iter_mut().for_each(|part| bracket_words(part, index_words, indexed_names));
    if get_subscript_word(tree).is_some_and(|word| index_words.contains(word))
        && tree.parts[0].name().is_some_and(|name| indexed_names.contains(name))
        && let Some(word) = tree.parts.pop()
    {
        tree.parts.push(Tree::node(Kind::Group(Bracket::Round, Bracket::Round), word.span, vec![word]));
    }
}
