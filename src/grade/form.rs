//! The outer structure of a reference or an answer: its label, and whether it is a value, a list or a statement.

use crate::syntax::queries::{self, CURLY, INVISIBLE, ROUND};
use crate::syntax::{Bracket, Kind, Link, Relation, Separator, Sign, Span, Tree};

/// Deeper lists are compared as values.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Debug)]
pub struct Form {
    /// The whole of it, as written.
    pub tree: Tree,
    /// The `g` of `g = 2 x`.
    pub label: Option<Tree>,
    /// The sides of a chain between the label and the last one.
    pub intermediate_sides: Vec<Tree>,
    /// Whether `≈` comes before the last side.
    pub is_approximate: bool,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Value(Tree),
    /// In no order: `{1, 2}`, `1, 2`, `x = 1 or x = 2` or `±1`.
    Set(Vec<Form>),
    /// A tuple, a vector, a matrix or an interval, with this many items in a row.
    Sequence {
        items: Vec<Form>,
        column_count: usize,
        brackets: Option<(Bracket, Bracket)>,
    },
    /// An inequality or another proposition.
    Statement,
}

impl Form {
    pub fn new(tree: &Tree) -> Form {
        Form::build(tree, 0)
    }

    fn build(tree: &Tree, depth: usize) -> Form {
        let unlabelled = |content| Form {
            tree: tree.clone(),
            label: None,
            intermediate_sides: Vec::new(),
            is_approximate: false,
            content,
        };
        let links: Vec<_> = tree.links().collect();
        let is_equality = |relation| matches!(relation, Relation::Equal | Relation::Defined | Relation::Approximate);
        let is_membership = |link: &Link<'_>| match link.relation {
            Relation::In => {
                links.len() == 1 && !matches!(queries::strip_sign(link.right).kind, Kind::Number(_) | Kind::Fraction)
            }
            relation => links.len() == 1 && relation == Relation::Follows,
        };
        match (links.first(), links.last()) {
            (Some(first), Some(last))
                if is_membership(first) || links.iter().all(|link| is_equality(link.relation)) =>
            {
                let label = Some(first.left).filter(|side| is_label(side));
                let sides = links.iter().map(|link| link.left).skip(label.iter().count());
                Form {
                    label: label.cloned(),
                    intermediate_sides: sides.filter(|side| !side.is_missing()).cloned().collect(),
                    is_approximate: last.relation == Relation::Approximate,
                    ..unlabelled(build_content(last.right, depth))
                }
            }
            (Some(_), _) => match convert_to_interval(tree) {
                Some((variable, content)) => Form { label: Some(variable.clone()), ..unlabelled(content) },
                None => unlabelled(Content::Statement),
            },
            _ => unlabelled(build_content(tree, depth)),
        }
    }
}

fn build_content(tree: &Tree, depth: usize) -> Content {
    let build_all = |trees: &[&Tree]| trees.iter().map(|tree| Form::build(tree, depth + 1)).collect::<Vec<_>>();
    let inner = queries::strip_grouping(tree);
    let items = queries::list_items(&inner.parts);
    let has_commas =
        inner.parts.iter().all(|part| !queries::is_separator(part) || part.kind == Kind::Separator(Separator::Comma));
    let is_list = has_commas && !items.iter().any(|item| item.kind == Kind::Dots);
    match inner.kind {
        _ if depth >= MAX_DEPTH => Content::Value(tree.clone()),
        _ if is_list
            && (matches!(inner.kind, Kind::And | Kind::Or | CURLY) || inner.kind == INVISIBLE && items.len() > 1) =>
        {
            let mut members = Vec::new();
            for member in build_all(&items) {
                match member.content {
                    Content::Set(signs) if has_double_sign(&member.tree) => members.extend(signs),
                    // `x < 1 or x > 2` is not `x < 1 and x > 2`.
                    _ if member.tree.links().any(|link| link.relation.is_order()) => return Content::Statement,
                    Content::Statement => return Content::Statement,
                    _ => members.push(member),
                }
            }
            Content::Set(members)
        }
        Kind::Group(open @ (Bracket::Round | Bracket::Square), close) if is_list && items.len() > 1 => {
            // Only two items can be the ends of an interval.
            let brackets = (items.len() == 2).then_some((open, close));
            Content::Sequence { items: build_all(&items), column_count: 1, brackets }
        }
        Kind::Matrix(column_count) if !queries::any(inner, &|node| matches!(node.kind, Kind::Dots | Kind::Missing)) => {
            Content::Sequence { items: build_all(&items), column_count, brackets: None }
        }
        Kind::Property(_) | Kind::Not | Kind::Qualified(_) | Kind::Constrained | Kind::Chain => Content::Statement,
        _ if has_double_sign(tree) => Content::Set(build_all(&[&choose_signs(tree, true), &choose_signs(tree, false)])),
        _ => Content::Value(tree.clone()),
    }
}

pub fn has_double_sign(tree: &Tree) -> bool {
    queries::any(tree, &|node| matches!(node.kind, Kind::Signed(Sign::PlusMinus | Sign::MinusPlus)))
}

fn choose_signs(tree: &Tree, is_upper: bool) -> Tree {
    let kind = match tree.kind {
        Kind::Signed(sign @ (Sign::PlusMinus | Sign::MinusPlus)) => {
            Kind::Signed(if (sign == Sign::PlusMinus) == is_upper { Sign::Plus } else { Sign::Minus })
        }
        _ => tree.kind.clone(),
    };
    Tree { kind, span: tree.span, parts: tree.parts.iter().map(|part| choose_signs(part, is_upper)).collect() }
}

/// Whether `side` names a quantity, as `g`, `f'(x)`, `σ²` and `dy/dx` do, and `2 x` and `x²` do not.
fn is_label(side: &Tree) -> bool {
    let is_name = |tree: &Tree| match (&tree.kind, &tree.parts[..]) {
        (Kind::Sup, [base, Tree { kind: Kind::Number(_), .. }]) => {
            queries::strip_scripts(base).name().is_some_and(|name| queries::is_greek(name) || queries::is_capital(name))
        }
        _ => queries::strip_scripts(tree).name().is_some(),
    };
    match queries::list_factors(side) {
        [first, ..] if queries::is_derivative(first) || matches!(first.kind, Kind::BigOperator(_)) => true,
        [name] => is_name(name),
        [name, arguments] => is_name(name) && (queries::is_arguments(arguments) || matches!(name.kind, Kind::Word(_))),
        _ => false,
    }
}

/// `x ≤ 3` or `0 < x < 1`, as the variable and its interval.
fn convert_to_interval(chain: &Tree) -> Option<(&Tree, Content)> {
    let is_variable = |side: &Tree| matches!(side.kind, Kind::Letter(_));
    let (variable, links) = match chain.links().collect::<Vec<_>>()[..] {
        [link] if is_variable(link.left) != is_variable(link.right) => {
            (if is_variable(link.left) { link.left } else { link.right }, vec![link])
        }
        [first, second] if is_variable(first.right) => (first.right, vec![first, second]),
        _ => return None,
    };
    let mut bounds = [None, None];
    for link in links {
        let is_ascending = matches!(link.relation, Relation::Less | Relation::AtMost);
        let is_left = std::ptr::eq(link.left, variable);
        let bound = if is_left { link.right } else { link.left };
        let is_strict = matches!(link.relation, Relation::Less | Relation::Greater);
        let bracket = if is_strict { Bracket::Round } else { Bracket::Square };
        let previous = bounds[usize::from(is_ascending == is_left)].replace((bound.clone(), bracket));
        if previous.is_some() || !link.relation.is_order() || queries::mentions_name(bound, variable.name()?) {
            return None;
        }
    }
    let infinity = Tree::leaf(Kind::Infinity, Span::default());
    let [lower, upper] = bounds;
    let negated = Tree::node(Kind::Signed(Sign::Minus), Span::default(), vec![infinity.clone()]);
    let (lower, upper) = (lower.unwrap_or((negated, Bracket::Round)), upper.unwrap_or((infinity, Bracket::Round)));
    let items = vec![Form::new(&lower.0), Form::new(&upper.0)];
    Some((variable, Content::Sequence { items, column_count: 1, brackets: Some((lower.1, upper.1)) }))
}

/// In an answer, `3 \frac{1}{2}` is a mixed number and no product.
pub fn resolve_mixed_numbers(tree: &mut Tree) {
    tree.parts.iter_mut().for_each(resolve_mixed_numbers);
    let get_integer = |tree: &Tree| match &queries::strip_grouping(tree).kind {
        Kind::Number(digits) => digits.parse::<u64>().ok(),
        _ => None,
    };
    if let (Kind::Product, [whole @ Tree { kind: Kind::Number(_), .. }, fraction]) = (&tree.kind, &tree.parts[..])
        && let (Kind::Fraction, [numerator, denominator]) = (&fraction.kind, &fraction.parts[..])
        && let [Some(_), Some(numerator), Some(denominator)] = [whole, numerator, denominator].map(get_integer)
        && numerator < denominator
    {
        let added = Tree::node(Kind::Signed(Sign::Plus), fraction.span, vec![fraction.clone()]);
        *tree = Tree::node(ROUND, tree.span, vec![Tree::node(Kind::Sum, tree.span, vec![whole.clone(), added])]);
    }
}
