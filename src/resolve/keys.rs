//! Hashes under which a name is declared and looked up.

use crate::conventions::Convention;
use crate::hir::predicates;
use crate::syntax::{Kind, SubtreeIndex, Tree};

/// A key that [`collect_keys`] gives for each tree in which this left side, or an instance of it, occurs.
pub fn get_name_key(left: &Tree) -> u64 {
    match (&left.kind, &left.parts[..]) {
        (Kind::Sub, [base, index]) if is_index(index) => combine_keys(SubtreeIndex::hash_tree(base), 1),
        (Kind::Product, [head, bracket]) if predicates::is_bracket(bracket) && !predicates::is_operator(head) => {
            get_function_key(head)
        }
        (Kind::Product, [.., last_but_one, last]) => {
            combine_keys(SubtreeIndex::hash_tree(last_but_one), SubtreeIndex::hash_tree(last))
        }
        // What is said of `σ^2` is about `σ`, and so about `σ^{-2}`.
        (Kind::Sup, [base, Tree { kind: Kind::Number(_), .. }]) if predicates::is_symbol(base) => get_name_key(base),
        (Kind::Sum | Kind::Signed(_), [first, ..]) => get_name_key(first),
        _ => SubtreeIndex::hash_tree(left),
    }
}

/// The key of the definition of `name(…)`.
pub fn get_function_key(name: &Tree) -> u64 {
    combine_keys(SubtreeIndex::hash_tree(name), 2)
}

/// The keys of everything that a tree mentions, once for each mention.
pub fn collect_keys(tree: &Tree) -> Vec<u64> {
    let (subtree_index, mut found) = (SubtreeIndex::of(tree), Vec::new());
    tree.walk(&mut |node| {
        found.push(subtree_index.key_of(node));
        match (&node.kind, &node.parts[..]) {
            (Kind::Sub, [base, _]) => found.push(combine_keys(subtree_index.key_of(base), 1)),
            (Kind::Product, parts) => {
                for two in parts.windows(2) {
                    found.push(combine_keys(subtree_index.key_of(&two[0]), subtree_index.key_of(&two[1])));
                    found.extend(
                        predicates::is_bracket(&two[1]).then(|| combine_keys(subtree_index.key_of(&two[0]), 2)),
                    );
                }
            }
            _ => {}
        }
    });
    found
}

/// Like [`collect_keys`], without the `m` of `m_1`: `m = m_1 + m_2` is no circle.
pub fn collect_dependencies(value: &Tree) -> Vec<u64> {
    let mut found = collect_keys(value);
    value.walk(&mut |node| {
        if let (Kind::Sub, [base, Tree { kind: Kind::Number(_), .. }]) = (&node.kind, &node.parts[..])
            && let Some(position) = found.iter().position(|&key| key == SubtreeIndex::hash_tree(base))
        {
            found.remove(position);
        }
    });
    found
}

fn is_index(script: &Tree) -> bool {
    let letters = predicates::collect_letters(script);
    !letters.is_empty() && letters.iter().all(|letter| Convention::Index.contains(letter))
}

fn combine_keys(a: u64, b: u64) -> u64 {
    a.rotate_left(17).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ b
}
