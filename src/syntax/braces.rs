//! Braces that group but are not printed: the author of `a - {b + c}` and its reader see different formulas.

use super::expression::{Parsed, fail};
use super::{Kind, Tree};

pub(super) fn unseen_braces<'t>(group: &Tree) -> Parsed<'t> {
    fail("these braces are not printed: write brackets if they group", group.span)
}

/// A factor that falls apart in print. After the name of a function, braces plainly hold its argument.
pub(super) fn loose_factor(factors: &[Tree]) -> Option<&Tree> {
    let is_loose = |&(position, factor): &(usize, &Tree)| {
        let Some(inside) = factor.in_braces() else { return false };
        let before = position.checked_sub(1).map(|before| &factors[before]);
        let head = std::iter::successors(before, |tree| tree.parts.first().filter(|_| is_scripted(tree))).last();
        match (&inside.kind, head.map(|head| &head.kind)) {
            (_, Some(Kind::Word(_))) => false,
            (_, Some(Kind::Letter(name))) if name == "\\mathbb{E}" => false,
            (Kind::Signed(_), before) => !matches!(before, None | Some(Kind::Operator(_))),
            (kind, _) => *kind == Kind::Sum,
        }
    };
    factors.iter().enumerate().find(is_loose).map(|(_, factor)| factor).filter(|_| factors.len() > 1)
}

fn is_scripted(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Sub | Kind::Sup)
}

/// Whether a power after these braces is printed on their last part alone, as in `{a + b}^2`, `{-1}^n` and `{2x}^2`.
pub(super) fn is_loose_base(base: &Tree) -> bool {
    base.in_braces().is_some_and(|inside| match (&inside.kind, &inside.parts[..]) {
        (Kind::Product, [first, .., last]) => !matches!(first.kind, Kind::Word(_)) && last.parts.is_empty(),
        (kind, _) => matches!(kind, Kind::Sum | Kind::Signed(_)),
    })
}
