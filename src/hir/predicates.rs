//! What a side looks like before it has a meaning: a name, a call, an objective.

use crate::conventions::Convention;
pub use crate::syntax::queries::any;
use crate::syntax::queries::{self, list_factors, plain_letter};
use crate::syntax::{BigOperator, Bracket, Kind, Operator, Relation, Separator, Tree};
use std::collections::BTreeSet;

pub fn size(tree: &Tree) -> usize {
    1 + tree.parts.iter().map(size).sum::<usize>()
}

/// The letters of a tree, without those that are only notation.
pub fn collect_letters(tree: &Tree) -> BTreeSet<&str> {
    let mut found = BTreeSet::new();
    tree.walk(&mut |node| match &node.kind {
        Kind::Letter(name) if !matches!(&**name, "\\pi" | "\\top" | "\\partial" | "\\mathbb{R}" | "\\mathbb{N}") => {
            found.insert(&**name);
        }
        _ => {}
    });
    found
}

/// A letter or word with any scripts: `\hat{\sigma}^2`, `\mathrm{SS}_{res}`.
pub fn is_symbol(tree: &Tree) -> bool {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Letter(_) | Kind::Word(_), _) => true,
        (Kind::Sub | Kind::Sup | Kind::Prime | Kind::Accent(_), [base, ..]) => is_symbol(base),
        _ => tree.in_braces().is_some_and(is_symbol),
    }
}

/// The head and the bracket of `f(x)`.
pub fn split_call(tree: &Tree) -> Option<(&Tree, &Tree)> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Product, [head, bracket]) if is_symbol(head) && is_bracket(bracket) => {
            // `p(1 - p)` is a product.
            let terms = if let [Tree { kind: Kind::Sum, parts, .. }] = &bracket.parts[..] { &parts[..] } else { &[] };
            terms.iter().all(|term| queries::strip_sign(term) != head).then_some((head, bracket))
        }
        _ => None,
    }
}

pub fn is_bracket(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Group(Bracket::Round | Bracket::Square, _))
}

/// The letter or word under a symbol's scripts.
pub fn get_stem(tree: &Tree) -> &str {
    tree.name().or_else(|| tree.parts.first().map(get_stem)).unwrap_or_default()
}

/// The letter of a symbol without its font or accents.
pub fn plain(symbol: &Tree) -> &str {
    plain_letter(get_stem(symbol))
}

pub fn is_zero(tree: &Tree) -> bool {
    matches!(&tree.kind, Kind::Number(digits) if digits == "0")
}

/// `\frac{df}{dx}`, or `\frac{d}{dx}` and what it takes.
pub fn is_derivative(tree: &Tree) -> bool {
    list_factors(tree).first().is_some_and(|first| first.kind == Kind::Fraction && is_name(first))
}

pub fn is_operator(head: &Tree) -> bool {
    Convention::Operator.contains(get_stem(head))
}

/// Whether a head names a number that sums up a whole distribution.
pub fn is_moment(head: &Tree) -> bool {
    Convention::Moment.contains(get_stem(head))
}

/// Whether a `∏` is followed by factors that may or may not be under it.
pub fn has_loose_product(tree: &Tree) -> bool {
    any(tree, &|node| match (&node.kind, &node.parts[..]) {
        (Kind::BigOperator(BigOperator::Product), [lower, _, Tree { kind: Kind::Product, parts, .. }]) => parts
            .last()
            .is_some_and(|last| collect_letters(last).is_disjoint(&collect_letters(lower)) || last.kind == node.kind),
        _ => false,
    })
}

/// The side with its `∏` closed before a last density that has no index, if the side before ends in that density
/// and has no `∏`: in `p(D | w) p(w) = ∏ p(x_i | w) p(w)`, the prior stays outside.
pub fn with_closed_product(side: &Tree, before: &Tree) -> Option<Tree> {
    let (Kind::BigOperator(BigOperator::Product), [lower, upper, body]) = (&side.kind, &side.parts[..]) else {
        let last = side.parts.last()?;
        let closed = with_closed_product(last, before)?;
        let parts = side.parts[..side.parts.len() - 1].iter().cloned().chain([closed]).collect();
        return Some(Tree { kind: side.kind.clone(), span: side.span, parts });
    };
    let (inside, density @ [head, bracket]) = list_factors(body).split_last_chunk::<2>()?;
    let is_prior =
        is_operator(head) && is_bracket(bracket) && collect_letters(bracket).is_disjoint(&collect_letters(lower));
    let stood_outside = any(before, &|node| node.kind == Kind::Product && node.parts.ends_with(density))
        && !any(before, &|node| node.kind == side.kind);
    (is_prior && stood_outside && inside.len() > 1 && !collect_letters(lower).is_empty()).then(|| {
        let body = Tree::node(Kind::Product, inside[0].span, inside.to_vec());
        let product = Tree::node(side.kind.clone(), side.span, vec![lower.clone(), upper.clone(), body]);
        let closed = Tree::node(Kind::Group(Bracket::Round, Bracket::Round), side.span, vec![product]);
        Tree::node(Kind::Product, side.span, vec![closed, head.clone(), bracket.clone()])
    })
}

/// Whether a side names a quantity instead of computing one: `s^2`, `f(x)`, `\log p(y)`, `\frac{df}{dx}`.
pub fn is_name(tree: &Tree) -> bool {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Signed(_), [only]) => is_name(only),
        (Kind::Product, [log, head, bracket]) if matches!(log.name(), Some("log" | "ln")) => {
            is_symbol(head) && is_bracket(bracket)
        }
        (Kind::Fraction, [top, _]) => matches!(get_stem(top), "d" | "\\partial" | "\\mathrm{d}"),
        _ => {
            is_symbol(tree) || split_call(tree).is_some_and(|(head, _)| !matches!(get_stem(head), "log" | "ln" | "exp"))
        }
    }
}

/// Whether a side is an arg max or arg min.
pub fn is_objective(tree: &Tree) -> bool {
    match (&tree.kind, tree.parts.first()) {
        (Kind::BigOperator(big), _) => matches!(big, BigOperator::ArgMax | BigOperator::ArgMin),
        (Kind::Sum | Kind::Signed(_), Some(first)) => is_objective(first),
        _ => false,
    }
}

/// The symbols before and after the bar or semicolon of a name such as `\log p(w | D)`.
pub fn collect_arguments(name: &Tree) -> (Vec<&Tree>, Vec<&Tree>) {
    let mut name = name;
    while let (Kind::Signed(_), [only]) = (&name.kind, &name.parts[..]) {
        name = only;
    }
    let items = name.parts.last().filter(|last| is_name(name) && is_bracket(last)).map_or(&[][..], |last| &last.parts);
    let mut halves = items
        .splitn(2, |item| matches!(item.kind, Kind::Separator(Separator::Bar | Separator::Semicolon)))
        .map(|half| half.iter().filter(|item| is_symbol(item)).collect());
    (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
}

pub fn make_chain(left: &Tree, relation: Relation, right: &Tree) -> Tree {
    let parts = vec![left.clone(), Tree::leaf(Kind::Relation(relation), right.span), right.clone()];
    Tree::node(Kind::Chain, left.span, parts)
}

/// `X | Y`, outside all brackets.
pub fn is_conditioned(side: &Tree) -> bool {
    side.kind == queries::INVISIBLE && queries::has_separator(side, Separator::Bar) && is_symbol(&side.parts[0])
}

/// Whether a tree has a fraction or a negative exponent.
pub fn has_reciprocal(tree: &Tree) -> bool {
    any(tree, &|node| match (&node.kind, &node.parts[..]) {
        (Kind::Sup, [_, exponent]) => queries::strip_minus(exponent).is_some(),
        (kind, _) => matches!(kind, Kind::Fraction | Kind::Operator(Operator::Divide)),
    })
}

/// `i = 1, ..., n`
pub fn is_list(tree: &Tree) -> bool {
    tree.links().any(|link| {
        link.right.kind == Kind::Dots
            || link.right.parts.iter().any(|part| part.kind == Kind::Dots)
                && Convention::Counter.contains(get_stem(link.left))
    })
}

/// Whether a statement is an equation, or a simple sign, shape, distribution or independence.
pub fn is_fact(tree: &Tree) -> bool {
    let simple = |side: &Tree| {
        is_name(side)
            || is_literal(side)
            || side.parts.len() <= 2 && side.parts.iter().all(is_symbol)
            || size(side) <= 4
    };
    let is_usable = |link: crate::syntax::Link<'_>| match link.relation {
        Relation::Equal | Relation::Defined | Relation::Proportional => !is_list(tree),
        Relation::Follows | Relation::In | Relation::Independent | Relation::Succeeds | Relation::SucceedsOrEqual => {
            true
        }
        relation => (relation.is_order() || relation == Relation::Unequal) && simple(link.left) && simple(link.right),
    };
    matches!(tree.kind, Kind::Property(_)) || tree.kind == Kind::Chain && tree.links().all(is_usable)
}

/// A number, or arithmetic on numbers alone.
pub fn is_literal(tree: &Tree) -> bool {
    !any(tree, &|node| node.name().is_some() || matches!(node.kind, Kind::Missing | Kind::Error(_) | Kind::Dots))
}

/// Whether `left = right` updates the symbol `left` in place.
pub fn is_update(left: &Tree, right: &Tree) -> bool {
    fn mentions_symbol(tree: &Tree, symbol: &Tree) -> bool {
        match tree.kind {
            _ if tree == symbol => true,
            // `x_1` and `x'` are other symbols than `x`, and an operator may bind its own `x`.
            Kind::Sub | Kind::Prime | Kind::BigOperator(_) => false,
            Kind::Sup if !matches!(tree.parts[1].kind, Kind::Number(_)) => false,
            _ => tree.parts.iter().any(|part| mentions_symbol(part, symbol)),
        }
    }
    let is_power = left.kind == Kind::Sup && is_literal(&left.parts[1]);
    is_symbol(left) && !is_power && left != right && mentions_symbol(right, left)
}

/// Whether textbooks parametrise this distribution in several ways.
pub fn is_reparametrised(distribution: &Tree) -> bool {
    let name = plain(distribution).trim_start_matches('\\');
    name.len() > 1 && Convention::Reparametrised.get_names().iter().any(|full| full.starts_with(name))
}

/// Whether `fact` says only that a symbol is a vector, a matrix or a function.
pub fn is_type(fact: &Tree) -> bool {
    match (&fact.kind, queries::single_link(fact)) {
        (Kind::Property(name), _) => matches!(&**name, "matrix" | "vector" | "function"),
        (_, Some((_, Relation::In, set))) => set.kind == Kind::Sup && Convention::RealLine.contains(plain(set)),
        _ => false,
    }
}
