//! A binomial coefficient that is typeset as a column of two entries in round brackets.

use super::vocabulary::WordClass;
use super::{BigOperator, Bracket, Kind, Operator, Relation, Tree};
use rustc_hash::FxHashSet;

/// Makes each such column of `statement` a [`Kind::Binomial`], if the statement makes no sense for vectors.
pub(super) fn resolve_binomials(statement: &mut Tree) {
    let (mut columns, mut matrix_count) = (Vec::new(), 0);
    statement.walk(&mut |node| {
        matrix_count += usize::from(matches!(node.kind, Kind::Matrix(_)));
        columns.extend(get_entries(node));
    });
    if columns.is_empty() || columns.len() != matrix_count {
        return;
    }
    let has_factorial = contains(statement, &|node| matches!(node.kind, Kind::Factorial | Kind::Binomial));
    let are_counts = columns.iter().all(|(upper, _)| is_count(upper));
    if has_factorial || are_counts && (has_scalar_use(statement) || share_count(&columns)) {
        convert_columns(statement);
    }
}

fn convert_columns(tree: &mut Tree) {
    if get_entries(tree).is_some() {
        *tree = Tree { kind: Kind::Binomial, span: tree.span, parts: tree.parts.remove(0).parts };
    }
    tree.parts.iter_mut().for_each(convert_columns);
}

/// The upper and the lower entry, if `tree` is a column that could be a binomial coefficient.
fn get_entries(tree: &Tree) -> Option<(&Tree, &Tree)> {
    let (Kind::Group(Bracket::Round, Bracket::Round), [matrix]) = (&tree.kind, &tree.parts[..]) else { return None };
    let (Kind::Matrix(1), [upper, lower]) = (&matrix.kind, &matrix.parts[..]) else { return None };
    let is_no_count = |node: &Tree| match &node.kind {
        Kind::Number(digits) => digits.contains('.'),
        Kind::Letter(name) => name.contains('{'),
        kind => !matches!(
            kind,
            Kind::Sum | Kind::Signed(_) | Kind::Product | Kind::Sub | Kind::Group(Bracket::Invisible, _)
        ),
    };
    (!contains(matrix, &|node| node.kind != Kind::Matrix(1) && is_no_count(node))).then_some((upper, lower))
}

fn contains(tree: &Tree, predicate: &impl Fn(&Tree) -> bool) -> bool {
    predicate(tree) || tree.parts.iter().any(|part| contains(part, predicate))
}

fn is_column(tree: &Tree) -> bool {
    get_entries(tree).is_some()
}

fn collect_letters(tree: &Tree) -> Vec<&str> {
    let mut letters = Vec::new();
    tree.walk(&mut |node| letters.extend(node.name()));
    letters.sort_unstable();
    letters.dedup();
    letters
}

/// Whether `entry` is a number or has a letter that counts.
fn is_count(entry: &Tree) -> bool {
    let letters = collect_letters(entry);
    letters.is_empty() || letters.iter().any(|letter| WordClass::Count.contains(letter))
}

/// Whether `statement` uses a column as only a number can be used.
fn has_scalar_use(statement: &Tree) -> bool {
    contains(statement, &|node| match (&node.kind, &node.parts[..]) {
        (Kind::Fraction, [_, denominator]) => is_column(denominator),
        (Kind::Product, factors) => {
            let is_product = |pair: &[Tree]| {
                is_column(&pair[1]) && (is_column(&pair[0]) || pair[0].kind == Kind::Operator(Operator::Divide))
            };
            let lower =
                factors.iter().find_map(get_entries).map(|(_, lower)| lower).filter(|lower| lower.name().is_some());
            factors.windows(2).any(is_product)
                || factors.iter().any(|factor| {
                    factor.kind == Kind::Sup && factor.parts.get(1) == lower && factor.parts[0].name() != Some("e")
                })
        }
        (Kind::BigOperator(BigOperator::Sum), [lower, _, body]) => {
            let index = lower.parts.first().filter(|_| lower.kind == Kind::Chain).unwrap_or(lower);
            contains(body, &|node| get_entries(node).is_some_and(|(_, bottom)| bottom == index))
        }
        (Kind::Chain, _) => node.links().any(|link| {
            link.relation != Relation::In
                && (is_scalar_beside(link.left, link.right) || is_scalar_beside(link.right, link.left))
        }),
        _ => false,
    })
}

/// Whether `column_side` has columns, and it and `side` have only numbers and the letters of those columns.
fn is_scalar_beside(side: &Tree, column_side: &Tree) -> bool {
    let mut letters = FxHashSet::default();
    let mut column_count = 0;
    column_side.walk(&mut |node| {
        if is_column(node) {
            column_count += 1;
            letters.extend(collect_letters(node));
        }
    });
    // `n = (n_1; n_2)` is a vector, and a product with a list or a transpose may be an inner one.
    let is_foreign = |node: &Tree| {
        matches!(node.kind, Kind::Separator(_) | Kind::Sub | Kind::Prime | Kind::Missing | Kind::Error(_))
            || matches!(node.kind, Kind::Group(Bracket::Bar | Bracket::DoubleBar | Bracket::Angle, _))
            || node.name().is_some_and(|name| !letters.contains(name))
    };
    let has_dot_product = column_count > 1 && contains(column_side, &Tree::is_times);
    let is_number = side.kind != Kind::Number("0".into()) && !contains(side, &is_column);
    column_count > 0
        && is_number
        && !has_dot_product
        && !contains(side, &is_foreign)
        && !contains(column_side, &is_foreign)
}

/// Whether there are several columns, each with the same count above, give or take a number: Pascal's rule.
fn share_count(columns: &[(&Tree, &Tree)]) -> bool {
    let get_count = |upper: &'_ Tree| -> Option<String> {
        let count = if upper.kind == Kind::Sum { &upper.parts[0] } else { upper };
        count
            .name()
            .filter(|name| WordClass::Count.contains(name) && collect_letters(upper).len() == 1)
            .map(str::to_owned)
    };
    let count = get_count(columns[0].0);
    columns.len() > 1 && count.is_some() && columns.iter().all(|(upper, _)| get_count(upper) == count)
}
