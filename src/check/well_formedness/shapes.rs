//! Products whose factors have declared shapes that do not conform.

use super::context::{Context, iter_neighbours};
use super::defect::build_outcome;
use crate::check::code::Code;
use crate::check::outcome::Outcome;
use crate::hir::predicates;
use crate::resolve::{Fact, Origin};
use crate::syntax::{Kind, Relation, Tree, queries};

/// The rows and columns of a matrix. A vector may be a row or a column, so it has its length as both.
#[derive(Clone, Copy)]
struct Shape<'t> {
    rows: &'t Tree,
    columns: &'t Tree,
    is_vector: bool,
}

/// The set in `symbol ∈ set`.
fn find_set<'t>(declaration: &'t Tree, symbol: &Tree) -> Option<&'t Tree> {
    queries::single_link(declaration).filter(|link| (link.0, link.1) == (symbol, Relation::In)).map(|link| link.2)
}

/// The shape of `symbol`, unless a second declaration near the first or near the statement contradicts it.
fn find_declared_shape<'t>(symbol: &Tree, declarations: &[Fact<'t>], context: &Context<'_, '_>) -> Option<Shape<'t>> {
    // A later distribution may make it another variable.
    let is_drawn = |fact: &&Fact<'t>| fact.is_distribution() && fact.tree.unqualified().parts.first() == Some(symbol);
    let current = declarations.iter().rev().take_while(|fact| !is_drawn(fact));
    let mut facts = current.filter(|fact| fact.origin != Origin::Inferred && fact.is_type());
    facts.find_map(|fact| {
        let set = find_set(fact.tree, symbol)?;
        let mut nearby = [fact.formula.min(context.position), context.position]
            .into_iter()
            .flat_map(|position| iter_neighbours(context.blocks, position));
        if nearby.any(|tree| {
            find_set(tree, symbol).is_some_and(|other| {
                other.parts.get(1).map(queries::strip_grouping) != set.parts.get(1).map(queries::strip_grouping)
            })
        }) {
            return None;
        }
        let size = queries::strip_grouping(set.parts.get(1)?);
        Some(match queries::list_factors(size) {
            [rows, times, columns] if times.is_times() => Shape {
                rows: queries::strip_grouping(rows),
                columns: queries::strip_grouping(columns),
                is_vector: false,
            },
            _ if queries::any(size, &Tree::is_times) => return None,
            _ => Shape { rows: size, columns: size, is_vector: true },
        })
    })
}

fn find_shape<'t>(factor: &Tree, declarations: &[Fact<'t>], context: &Context<'_, '_>) -> Option<Shape<'t>> {
    match (&factor.kind, &factor.parts[..]) {
        (Kind::Sup, [base, script]) if queries::is_transpose_mark(script) => find_shape(base, declarations, context)
            .map(|shape| Shape { rows: shape.columns, columns: shape.rows, ..shape }),
        _ => find_declared_shape(factor, declarations, context),
    }
}

/// The letters of a subscript, as in `K_{X X}`, are no factors.
fn collect_adjacent_factors<'t>(tree: &'t Tree, pairs: &mut Vec<(&'t Tree, &'t Tree)>) {
    pairs.extend(queries::list_factors(tree).windows(2).map(|pair| (&pair[0], &pair[1])));
    let operand_count = if tree.kind == Kind::Sub { 1 } else { tree.parts.len() };
    tree.parts.iter().take(operand_count).for_each(|part| collect_adjacent_factors(part, pairs));
}

pub fn find_nonconforming_product(context: &Context<'_, '_>) -> Option<Outcome> {
    let tree = &context.statement.tree;
    let mut pairs = Vec::new();
    collect_adjacent_factors(tree, &mut pairs);
    pairs.retain(|(left, right)| predicates::is_symbol(left) && predicates::is_symbol(right));
    let declarations = if pairs.is_empty() { Vec::new() } else { context.symbols.find_declarations(&[tree]) };
    pairs.into_iter().find_map(|(left, right)| {
        let (first, second) = (find_shape(left, &declarations, context)?, find_shape(right, &declarations, context)?);
        let sizes = [first.columns, second.rows];
        // A size with a value, or a name beside a number, may be the other size.
        let is_comparable = predicates::is_literal(sizes[0]) == predicates::is_literal(sizes[1])
            && sizes.iter().all(|size| !context.symbols.has_equation_about(size, None));
        if sizes[0] == sizes[1] || !is_comparable || first.is_vector && second.is_vector {
            return None;
        }
        let get_source = |tree: &Tree| context.text.get(tree.span.range()).unwrap_or_default();
        let transpose = |factor: &Tree| match &factor.parts[..] {
            [base, script] if factor.kind == Kind::Sup && queries::is_transpose_mark(script) => get_source(base).into(),
            _ if factor.kind == Kind::Sup => format!("({})^\\top", get_source(factor)),
            _ => format!("{}^\\top", get_source(factor)),
        };
        let (a, b) = (get_source(left), get_source(right));
        // Only a product that another order or a transpose repairs is known to be about these declarations.
        let replacement = match () {
            () if first.rows == second.rows => format!("{} {b}", transpose(left)),
            () if first.columns == second.columns => format!("{a} {}", transpose(right)),
            () if second.columns == first.rows => format!("{b} {a}"),
            () => return None,
        };
        let [columns, rows] = sizes.map(queries::to_latex);
        let reason = format!("as declared, the last dimension of `{a}` is {columns}, but the first of `{b}` is {rows}");
        Some(build_outcome(Code::NonconformingProduct, reason, left.span.to(right.span), Some(replacement)))
    })
}
