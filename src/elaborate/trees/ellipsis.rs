//! `x_1 + ... + x_n`: the general term that the ends of an ellipsis share.

use super::series;
use crate::conventions::Convention;
use crate::syntax::queries::{
    self, INVISIBLE, ROUND, is_number, is_separator, join_trees, make_letter, mentions_name, strip_grouping, strip_sign,
};
use crate::syntax::{BigOperator, Kind, Relation, Separator, Sign, Tree};
use std::ops::Range;

/// Replaces each run with dots among the parts by one node with `[k = low, high, term]`: a sum, a product,
/// or in a list `Dots`. Dots with no pattern stay as they are.
pub fn generalise_ellipsis(tree: &mut Tree) {
    expand_repetition(tree);
    if !tree.parts.iter().any(is_dots) {
        return;
    }
    split_digits(tree);
    let (kind, stride) = match tree.kind {
        Kind::Sum => (Kind::BigOperator(BigOperator::Sum), 1),
        Kind::Product => (Kind::BigOperator(BigOperator::Product), 1),
        Kind::Group(..) => (Kind::Dots, 2),
        Kind::Matrix(width) if width == 1 || width == tree.parts.len() => (Kind::Dots, 1),
        Kind::Matrix(width) => return expand_grid(tree, width).into_iter().for_each(|whole| *tree = whole),
        _ => return,
    };
    if tree.kind == Kind::Product {
        regroup_product(tree);
    }
    for _ in 0..8 {
        let Some(dots) = tree.parts.iter().position(is_dots) else { break };
        if let Some(middle) = (tree.kind == Kind::Sum).then(|| middle_terms(&tree.parts, dots)).flatten() {
            tree.parts[dots] = middle;
            continue;
        }
        let found = find_run(&tree.parts, dots, stride, &kind)
            .or_else(|| irregular_run(&tree.parts, dots, stride, &kind))
            .or_else(|| constant_run(&tree.parts, dots, stride).filter(|_| kind == Kind::Dots));
        let Some((range, run)) = found else { break };
        tree.parts.splice(range, [run]);
    }
}

/// `a ... a` under a brace that counts the factors or terms.
fn expand_repetition(tree: &mut Tree) {
    let is_counted = |part: &Tree| strip_plus(part).kind == Kind::Sub && is_dots(&strip_plus(part).parts[0]);
    let Some(dots) = tree.parts.iter().position(is_counted).filter(|_| tree.parts.len() > 1) else { return };
    let count = strip_plus(&tree.parts[dots]).parts[1].clone();
    tree.parts[dots] = Tree::leaf(Kind::Dots, count.span);
    let is_operand = |part: &&Tree| !part.is_times();
    let Some(each) = tree.parts[..dots].iter().rfind(is_operand).map(strip_plus) else { return };
    let is_same = |part: &&Tree| strip_plus(part) == each || !is_operand(part);
    let before = tree.parts[..dots].iter().rev().take_while(is_same).count();
    let after = tree.parts[dots + 1..].iter().take_while(is_same).count();
    let whole = match tree.kind {
        _ if tree.parts[dots + 1..].iter().find(is_operand).map(strip_plus) != Some(each) => return,
        Kind::Sum => vec![count, Tree::node(INVISIBLE, each.span, vec![each.clone()])],
        Kind::Product => vec![each.clone(), count],
        _ => return,
    };
    let whole = join_trees(if tree.kind == Kind::Sum { Kind::Product } else { Kind::Sup }, whole);
    tree.parts.splice(dots - before..=dots + after, [whole]);
}

/// `x_{1:n}` as the run `x_1, ..., x_n`.
pub fn expand_slice(tree: &Tree) -> Option<Tree> {
    let (Kind::Sub, [base, script]) = (&tree.kind, &tree.parts[..]) else { return None };
    let [low, Tree { kind: Kind::Separator(Separator::Colon), .. }, high] = &script.parts[..] else { return None };
    let index = fresh_index(&tree.parts, 1)?;
    let term = Tree::node(Kind::Sub, tree.span, vec![base.clone(), index.clone()]);
    Some(build_sequence(&Kind::Dots, &index, low.clone(), high.clone(), term))
}

/// `{x_t}_{t=1}^T` as the list `{x_1, ..., x_T}`.
pub fn expand_family(tree: &Tree) -> Option<Tree> {
    let (Kind::Sup, [base, high]) = (&tree.kind, &tree.parts[..]) else { return None };
    let (Kind::Sub, [group, lower]) = (&base.kind, &base.parts[..]) else { return None };
    let (index, Relation::Equal, low) = queries::single_link(lower)? else { return None };
    let is_family = group.kind == queries::CURLY && index.name().is_some_and(|name| mentions_name(group, name));
    let term = match &group.parts[..] {
        _ if !is_family => return None,
        [only] => only.clone(),
        parts => Tree::node(ROUND, group.span, parts.to_vec()),
    };
    Some(Tree::node(
        queries::CURLY,
        tree.span,
        vec![build_sequence(&Kind::Dots, index, low.clone(), high.clone(), term)],
    ))
}

/// Supplies the sign or the comma that is missing beside the dots of `a_1 + ... a_n` or `1, 2 ..., n`.
pub fn separate_dots(tree: &mut Tree) {
    let is_sum = tree.kind == Kind::Sum;
    let is_list = matches!(tree.kind, Kind::Group(..)) && queries::has_separator(tree, Separator::Comma);
    let has_outer_dots = |part: &Tree| {
        let factors = queries::list_factors(strip_sign(part));
        let is_operator = |factor: &Tree| matches!(factor.kind, Kind::Operator(_));
        factors.len() > 1
            && is_dots(&factors[0]) != is_dots(&factors[factors.len() - 1])
            && !factors.iter().any(is_operator)
    };
    let Some(position) = tree.parts.iter().position(has_outer_dots).filter(|_| is_sum || is_list) else { return };
    let part = &tree.parts[position];
    let factors = queries::list_factors(strip_sign(part));
    let (first, second) = factors.split_at(if is_dots(&factors[0]) { 1 } else { factors.len() - 1 });
    let mut halves = [first, second].map(|half| join_trees(Kind::Product, half.to_vec())).to_vec();
    if is_list {
        halves.insert(1, Tree::leaf(Kind::Separator(Separator::Comma), part.span));
    } else if let Kind::Signed(_) = part.kind {
        halves = halves.into_iter().map(|half| Tree::node(part.kind.clone(), half.span, vec![half])).collect();
    } else {
        return;
    }
    tree.parts.splice(position..=position, halves);
}

fn is_dots(part: &Tree) -> bool {
    strip_sign(part).kind == Kind::Dots && strip_sign(part).parts.is_empty()
}

/// Beside `x_{1n}`, the subscript of `x_{11}` is two indices.
fn split_digits(tree: &mut Tree) {
    fn split_ellipsis(tree: &mut Tree) {
        if let (Kind::Sub, [_, script]) = (&tree.kind, &mut tree.parts[..])
            && let Kind::Number(digits) = &script.kind
            && digits.len() == 2
        {
            let digit = |digit: char| Tree::leaf(Kind::Number(digit.to_string().into()), script.span);
            *script = join_trees(Kind::Product, digits.chars().map(digit).collect());
        }
        tree.parts.iter_mut().for_each(split_ellipsis);
    }
    if queries::any(tree, &|node| node.kind == Kind::Sub && node.parts[1].kind == Kind::Product) {
        split_ellipsis(tree);
    }
}

/// A matrix with dots in several rows: a diagonal matrix, or a run of rows.
fn expand_grid(matrix: &Tree, width: usize) -> Option<Tree> {
    let node = |kind, parts| {
        let mut node = Tree::node(kind, matrix.span, parts);
        generalise_ellipsis(&mut node);
        node
    };
    let cells = || matrix.parts.iter().enumerate();
    let is_diagonal = |position: usize| position / width == position % width;
    if matrix.parts.len() == width * width
        && cells().all(|(position, cell)| is_diagonal(position) || is_dots(cell) || is_number(cell, "0"))
    {
        let comma = Tree::leaf(Kind::Separator(Separator::Comma), matrix.span);
        let entries = cells().filter(|&(position, _)| is_diagonal(position));
        let entries = node(ROUND, entries.flat_map(|(_, cell)| [comma.clone(), cell.clone()]).skip(1).collect());
        let diagonal = node(Kind::Product, vec![Tree::leaf(Kind::Word("diag".into()), matrix.span), entries]);
        return Some(node(INVISIBLE, vec![diagonal]));
    }
    let row = |cells: &[Tree]| {
        if cells.iter().all(is_dots) { cells[0].clone() } else { node(Kind::Matrix(width), cells.to_vec()) }
    };
    Some(node(Kind::Matrix(1), matrix.parts.chunks(width).map(row).collect()))
        .filter(|rows| !queries::any(rows, &is_dots))
}

fn fresh_index(parts: &[Tree], dots: usize) -> Option<Tree> {
    let is_free = |name: &&str| !parts.iter().any(|part| mentions_name(part, name));
    Convention::FreshIndex.get_names().iter().copied().find(is_free).map(|name| make_letter(name, parts[dots].span))
}

/// `a_1 + ... - a_n` and `a_1 - ... + a_n`, where nothing suggests that signs alternate: the sign before the dots is
/// that of all the terms that they stand for.
fn middle_terms(parts: &[Tree], dots: usize) -> Option<Tree> {
    let is_minus = |part: &Tree| part.kind == Kind::Signed(Sign::Minus);
    let (first, last) = (parts.get(dots.checked_sub(1)?)?, parts.get(dots + 1)?);
    let signs = [first, &parts[dots], last].map(is_minus);
    let ends = (strip_sign(first), strip_sign(last));
    let is_longer = dots > 1 && find_difference(strip_sign(&parts[dots - 2]), ends.0).is_some();
    if signs == [signs[0]; 3] || is_longer {
        return None;
    }
    let ((from, to), index) = (find_difference(ends.0, ends.1)?, fresh_index(parts, dots)?);
    let shifted = |end: &Tree, sign| {
        let one = Tree::node(Kind::Signed(sign), end.span, vec![series::make_number(1, end)]);
        join_trees(Kind::Sum, vec![end.clone(), one])
    };
    let term = abstract_difference(ends.0, ends.1, &index);
    let middle = build_sequence(
        &Kind::BigOperator(BigOperator::Sum),
        &index,
        shifted(from, Sign::Plus),
        shifted(to, Sign::Minus),
        term,
    );
    let is_ascending = matches!(from.kind, Kind::Number(_)) && !matches!(to.kind, Kind::Number(_));
    is_ascending.then(|| Tree::node(parts[dots].kind.clone(), middle.span, vec![middle]))
}

fn irregular_run(parts: &[Tree], dots: usize, stride: usize, kind: &Kind) -> Option<(Range<usize>, Tree)> {
    let index = fresh_index(parts, dots)?;
    let before: Vec<&Tree> =
        parts[dots.saturating_sub(8 * stride)..dots].iter().step_by(stride).map(strip_plus).collect();
    let last = parts.get(dots + stride).map(strip_plus);
    // One term before the dots shows no change of sign.
    if before.len() < 2 && parts[dots].kind == Kind::Signed(Sign::Minus) {
        return None;
    }
    let (series, high) = match last {
        Some(last) => series::fit_finite_series(&before, last, &index).map(|(series, end)| (series, end.clone()))?,
        None => (series::fit_infinite_series(&before, &index)?, Tree::leaf(Kind::Infinity, index.span)),
    };
    let run = build_sequence(kind, &index, series::make_number(series.low, &index), high, series.term);
    Some((dots - series.covered * stride..run_end(parts, dots, stride, last), run))
}

/// `1, ..., 1` has no bounds: its use shows its length.
fn constant_run(parts: &[Tree], dots: usize, stride: usize) -> Option<(Range<usize>, Tree)> {
    let (first, mut entries) = (parts.first()?, parts.iter().step_by(stride));
    let missing = Tree::leaf(Kind::Missing, parts[dots].span);
    (dots > 0 && dots + 1 < parts.len() && entries.all(|entry| entry == first || is_dots(entry)))
        .then(|| (0..parts.len(), Tree::node(Kind::Dots, missing.span, vec![missing.clone(), missing, first.clone()])))
}

/// In `p(x_1) p(x_2) ... p(x_n)`, makes each repeated stretch of factors one part.
fn regroup_product(product: &mut Tree) {
    let dots = product.parts.iter().position(|part| part.kind == Kind::Dots).unwrap_or(0);
    if product.parts.iter().any(|part| matches!(part.kind, Kind::Operator(_)) && !part.is_times()) {
        return;
    }
    let is_factor = |part: &&Tree| !matches!(part.kind, Kind::Operator(_));
    let before: Vec<Tree> = product.parts[..dots].iter().filter(is_factor).cloned().collect();
    let after: Vec<Tree> = product.parts[dots + 1..].iter().filter(is_factor).cloned().collect();
    let fits = |&width: &usize| {
        find_difference(
            &join_trees(Kind::Product, before[before.len() - width..].to_vec()),
            &join_trees(Kind::Product, after[..width].to_vec()),
        )
        .is_some()
    };
    let width = (1..=before.len().min(after.len()).min(8)).rev().find(fits).unwrap_or(1);
    let mut parts: Vec<Tree> =
        before.rchunks(width).rev().map(|chunk| join_trees(Kind::Product, chunk.to_vec())).collect();
    parts.push(product.parts[dots].clone());
    parts.extend(after.chunks(width).map(|chunk| join_trees(Kind::Product, chunk.to_vec())));
    product.parts = parts;
}

fn strip_plus(tree: &Tree) -> &Tree {
    if tree.kind == Kind::Signed(Sign::Plus) { &tree.parts[0] } else { tree }
}

fn find_run(parts: &[Tree], dots: usize, stride: usize, kind: &Kind) -> Option<(Range<usize>, Tree)> {
    let mut start = dots.checked_sub(stride)?;
    let near = strip_plus(&parts[start]);
    let last = parts.get(dots + stride).map(strip_plus);
    let earlier = |start: usize| start.checked_sub(stride).map(|earlier| strip_plus(&parts[earlier]));
    let other = last.or(earlier(start))?;
    let (from, to) = find_difference(near, other)?;
    let index = fresh_index(parts, dots)?;
    let term = abstract_difference(near, other, &index);
    let high = if last.is_some() { to.clone() } else { Tree::leaf(Kind::Infinity, index.span) };
    // Earlier terms belong to the run as long as they count down by one.
    let mut low = from.clone();
    while let Some(before) = earlier(start) {
        match find_difference(before, other).or_else(|| find_difference(before, near)) {
            _ if before == other && last.is_none() && get_stride(to, &low) == Some(1) => low = to.clone(),
            Some((value, _))
                if abstract_difference(before, near, &index) == term && get_stride(value, &low) == Some(1) =>
            {
                low = value.clone()
            }
            // A run with another step, such as `1 + 3 + ... + n`, is not read.
            Some((value, _))
                if abstract_difference(before, near, &index) == term
                    && start + stride == dots
                    && get_stride(value, &low) != Some(-1) =>
            {
                return None;
            }
            Some((value, _)) if abstract_difference(before, near, &index) == term && start + stride == dots => {
                let end = run_end(parts, dots, stride, last);
                return (*kind != Kind::Dots)
                    .then(|| (start - stride..end, build_sequence(kind, &index, high, value.clone(), term)));
            }
            _ => break,
        }
        start -= stride;
    }
    // Alternating signs, and an infinite run that one term can't fix, are not read either.
    let alternates =
        matches!(parts[dots].kind, Kind::Signed(Sign::Minus)) && !matches!(near.kind, Kind::Signed(Sign::Minus));
    let is_signed = |part: &Tree| matches!(part.kind, Kind::Signed(Sign::Minus));
    let flips = earlier(start)
        .is_some_and(|before| is_signed(before) != is_signed(near) && strip_sign(before).kind == strip_sign(near).kind);
    if alternates || last.is_none() && (flips || start + stride == dots) {
        return None;
    }
    // `n ... 1` counts down, and so does `n ... n - k`, which needs a formula for its term.
    let is_literal = |end: &Tree| matches!(end.kind, Kind::Number(_));
    let is_lessened =
        high.kind == Kind::Sum && high.parts.iter().filter_map(queries::strip_minus).any(|term| !is_literal(term));
    let is_reversed = is_literal(&high) && (!is_literal(&low) || get_stride(&low, &high) < Some(0));
    if is_lessened && !is_literal(&low) || is_reversed && *kind == Kind::Dots {
        return None;
    }
    let (low, high) = if is_reversed { (high, low) } else { (low, high) };
    Some((start..run_end(parts, dots, stride, last), build_sequence(kind, &index, low, high, term)))
}

fn run_end(parts: &[Tree], dots: usize, stride: usize, last: Option<&Tree>) -> usize {
    (dots + 1 + if last.is_some() { stride } else { 0 }).min(parts.len())
}

fn build_sequence(kind: &Kind, index: &Tree, low: Tree, high: Tree, term: Tree) -> Tree {
    let lower =
        join_trees(Kind::Chain, vec![index.clone(), Tree::leaf(Kind::Relation(Relation::Equal), index.span), low]);
    let run = Tree::node(kind.clone(), index.span, vec![lower, high, term]);
    if *kind == Kind::Dots { run } else { Tree::node(INVISIBLE, index.span, vec![run]) }
}

/// A bound as a letter, if any, plus a number.
fn split_offset(tree: &Tree) -> Option<(Option<&Tree>, i64)> {
    match (&strip_grouping(tree).kind, &strip_grouping(tree).parts[..]) {
        (Kind::Number(digits), _) => Some((None, digits.parse::<i32>().ok()?.into())),
        (Kind::Signed(sign), [inner]) => split_offset(inner)
            .filter(|(base, _)| base.is_none())
            .map(|(_, n)| (None, if *sign == Sign::Minus { -n } else { n })),
        (Kind::Sum, [base, shift]) => split_offset(shift).map(|(_, n)| (Some(base), n)),
        _ => Some((Some(strip_grouping(tree)), 0)),
    }
}

fn get_stride(from: &Tree, to: &Tree) -> Option<i64> {
    let (from, to) = (split_offset(from)?, split_offset(to)?);
    (from.0 == to.0).then_some(to.1 - from.1)
}

/// Whether the trees are built alike at the top, so that a difference lies further in.
fn is_alike(a: &Tree, b: &Tree) -> bool {
    a.kind == b.kind && a.parts.len() == b.parts.len() && !a.parts.is_empty() && get_stride(a, b).is_none()
}

/// The one pair of values in which two trees differ, perhaps at several positions.
fn find_difference<'t>(a: &'t Tree, b: &'t Tree) -> Option<(&'t Tree, &'t Tree)> {
    fn collect_differences<'t>(a: &'t Tree, b: &'t Tree, pairs: &mut Vec<(&'t Tree, &'t Tree)>) {
        if a != b && is_alike(a, b) {
            a.parts.iter().zip(&b.parts).for_each(|(a, b)| collect_differences(a, b, pairs));
        } else if a != b {
            pairs.push((strip_grouping(a), strip_grouping(b)));
        }
    }
    let mut pairs = Vec::new();
    collect_differences(a, b, &mut pairs);
    let first = *pairs.first()?;
    let is_value = |tree: &Tree| {
        !is_separator(tree) && !matches!(tree.kind, Kind::Signed(_) | Kind::Operator(_) | Kind::Sup | Kind::Fraction)
    };
    // One end is a number, unless both are subscripts: `x + ... + x^n` has no such pattern.
    let counted = [first.0, first.1].iter().any(|end| matches!(end.kind, Kind::Number(_) | Kind::Sum))
        || is_alike(a, b)
        || get_stride(first.0, first.1).is_some();
    (pairs.iter().all(|&pair| pair == first) && is_value(first.0) && is_value(first.1) && counted).then_some(first)
}

fn abstract_difference(a: &Tree, b: &Tree, index: &Tree) -> Tree {
    match () {
        _ if a == b => a.clone(),
        _ if is_alike(a, b) => Tree {
            kind: a.kind.clone(),
            span: a.span,
            parts: a.parts.iter().zip(&b.parts).map(|(a, b)| abstract_difference(a, b, index)).collect(),
        },
        _ if a.kind == ROUND && b.kind == ROUND => Tree::node(ROUND, a.span, vec![index.clone()]),
        _ => Tree { span: a.span, ..index.clone() },
    }
}
