//! Settles how far each big operator reaches, and spells ellipses and `dy/dx` in one way.

use super::ellipsis;
use super::name::is_count;
use super::usage_analysis::implicit_index;
use crate::conventions::Convention;
use crate::elaborate::{AmbiguityKind, Disambiguation};
use crate::syntax::queries::{
    self, INVISIBLE, ROUND, any, differential_order, is_named, is_optimiser, join_trees, list_factors, list_variables,
    strip_scripts,
};
use crate::syntax::{BigOperator, Kind, Operator, Relation, Sign, Tree};
use crate::term::distributions;
use std::borrow::Cow;

pub fn desugar<'t>(tree: &'t Tree, choices: &mut Disambiguation) -> Cow<'t, Tree> {
    let needs_work = |node: &Tree| match node.kind {
        Kind::Dots | Kind::BigOperator(BigOperator::Product) | Kind::Operator(Operator::Divide | Operator::Circle) => {
            true
        }
        Kind::Sup => ellipsis::expand_family(node).is_some(),
        Kind::BigOperator(BigOperator::Sum) => meant_index(node).is_some(),
        Kind::Sum => {
            starts_with_derivative(node)
                || node.parts.iter().rev().skip(1).any(|term| find_trailing_operator(term).is_some())
        }
        Kind::Product => (0..node.parts.len()).any(|start| word_length(&node.parts[start..]) > 0),
        _ => false,
    };
    if !any(tree, &needs_work) {
        return Cow::Borrowed(tree);
    }
    let mut arranged = tree.clone();
    desugar_node(&mut arranged, tree, choices, 0);
    Cow::Owned(arranged)
}

fn desugar_node(tree: &mut Tree, whole: &Tree, choices: &mut Disambiguation, depth: usize) {
    if tree.kind == Kind::Product {
        join_words(tree);
        slashed_derivative(tree);
        apply_composition(tree);
    }
    if let Some(family) = ellipsis::expand_family(tree) {
        *tree = family;
    }
    ellipsis::separate_dots(tree);
    if starts_with_derivative(tree) {
        widen_derivative(tree, whole, choices);
    }
    if let Some(index) = meant_index(tree) {
        let lower = &mut tree.parts[0];
        *if lower.kind == Kind::Chain { &mut lower.parts[0] } else { lower } = index;
    }
    // Each extension nests the tree deeper, so their number is bounded.
    let extended = tree.kind == Kind::Sum && depth < 16 && extend(tree, whole, choices);
    tree.parts.iter_mut().for_each(|part| desugar_node(part, whole, choices, depth + usize::from(extended)));
    ellipsis::generalise_ellipsis(tree);
    if tree.kind == Kind::BigOperator(BigOperator::Product) {
        narrow_operator_scope(tree, choices);
    }
    if matches!(tree.kind, Kind::Sum | Kind::Product) && tree.parts.len() == 1 {
        *tree = tree.parts.remove(0);
    } else if tree.kind == Kind::Product && tree.parts.iter().any(|part| part.kind == Kind::Product) {
        tree.parts = tree.parts.iter().flat_map(list_factors).cloned().collect();
    }
}

/// The index that a sum means but does not write: `i` for an `i` that is bold only under the sign, and for
/// the samples `(x_i, y_i) ∈ D`.
fn meant_index(sum: &Tree) -> Option<Tree> {
    let (Kind::BigOperator(BigOperator::Sum | BigOperator::Product), [lower, _, body]) = (&sum.kind, &sum.parts[..])
    else {
        return None;
    };
    let written = if lower.kind == Kind::Chain { &lower.parts[0] } else { lower };
    if let Some(bold) = written.name().filter(|name| queries::is_bold(name) && !queries::mentions_name(body, name)) {
        let plain = queries::plain_letter(bold);
        return queries::mentions_name(body, plain).then(|| queries::make_letter(plain, written.span));
    }
    let (_, Relation::In, set) = queries::single_link(lower)? else { return None };
    let sample = if written.kind == ROUND { written.parts.first()? } else { written };
    let is_data = Convention::DataSet.contains_some(strip_scripts(set).name().map(queries::plain_letter));
    let index = sample.parts.get(1).filter(|index| sample.kind == Kind::Sub && is_count(index))?;
    (is_data && Convention::DataPoint.contains_some(strip_scripts(sample).name().map(queries::plain_letter)))
        .then(|| index.clone())
}

/// The big operator whose body ends this term, unless a differential closes it.
fn find_trailing_operator(term: &Tree) -> Option<&Tree> {
    match term.kind {
        Kind::BigOperator(big) => (big != BigOperator::Integral).then_some(term),
        Kind::Signed(_) | Kind::Product => find_trailing_operator(term.parts.last()?),
        _ => None,
    }
}

/// Moves later terms into the body of an operator that must be meant to cover them.
fn extend(sum: &mut Tree, whole: &Tree, choices: &mut Disambiguation) -> bool {
    let (mut position, mut extended) = (0, false);
    while position + 1 < sum.parts.len() && sum.parts.len() < 200 {
        let (mut candidate, later) = (find_trailing_operator(&sum.parts[position]), &sum.parts[position + 1..]);
        let mut depth = 0;
        while let Some(big) = candidate {
            let count = count_covered_terms(big, later, whole, choices);
            if count > 0 {
                let taken: Vec<Tree> = sum.parts.drain(position + 1..=position + count).collect();
                append_term(&mut sum.parts[position], depth, taken);
                extended = true;
                break;
            }
            (candidate, depth) = (find_trailing_operator(&big.parts[2]), depth + 1);
        }
        position += 1;
    }
    extended
}

/// How many of the later terms the operator covers.
fn count_covered_terms(big: &Tree, later: &[Tree], whole: &Tree, choices: &mut Disambiguation) -> usize {
    let Kind::BigOperator(kind) = big.kind else { return 0 };
    let is_competitor = |term: &Tree| matches!(find_trailing_operator(term), Some(Tree { kind: Kind::BigOperator(other), .. }) if *other == kind);
    if matches!(kind, BigOperator::ArgMax | BigOperator::ArgMin) {
        return later.iter().take_while(|term| !is_competitor(term)).count();
    }
    let variables = list_variables(big);
    let uses = |tree: &Tree| variables.iter().any(|variable| queries::has_variable(tree, variable));
    let count = later.iter().rposition(uses).map_or(0, |last| last + 1);
    // A body that has no brackets although it needs them may go on to the end.
    let is_unbracketed = count > 0 || matches!(big.parts[2].kind, Kind::Signed(_));
    if !is_unbracketed {
        return 0;
    }
    let all = later.iter().take_while(|term| find_trailing_operator(term).is_none()).count().max(count);
    // A letter that is free on another side too does not escape from here.
    let is_outside = |side: &&Tree| side.span.end <= big.span.start || side.span.start >= big.span.end;
    let is_free_anyway = whole.kind == Kind::Chain
        && whole
            .parts
            .iter()
            .filter(is_outside)
            .any(|side| uses(side) && !any(side, &|node| find_trailing_operator(node).is_some()));
    let counts = if is_free_anyway { [0, count, all] } else { [count, 0, all] };
    if is_optimiser(kind) { counts[0] } else { choices.choose_alternative(AmbiguityKind::SumReach, big, &counts) }
}

/// Adds terms to the body of the `depth`-th operator that ends `term`.
fn append_term(term: &mut Tree, depth: usize, mut terms: Vec<Tree>) {
    term.span = terms.iter().fold(term.span, |span, added| span.to(added.span));
    let is_big = matches!(term.kind, Kind::BigOperator(_));
    let Some(last) = term.parts.last_mut() else { return };
    if is_big && depth == 0 {
        terms.insert(0, std::mem::replace(last, Tree::leaf(Kind::Missing, term.span)));
        *last = join_trees(Kind::Sum, terms);
    } else {
        append_term(last, depth - usize::from(is_big), terms);
    }
}

/// In `∏_i p(x_i | θ) p(θ)` and `∏_i a_i ∏_j b_j`, the last factor stands outside the product.
fn narrow_operator_scope(big: &mut Tree, choices: &mut Disambiguation) {
    let body = list_factors(&big.parts[2]);
    let is_indexed = |factor: &Tree| match &list_variables(big)[..] {
        [] => implicit_index(factor).is_some(),
        names => names.iter().any(|name| queries::has_variable(factor, name)),
    };
    let last_indexed = body.iter().rposition(is_indexed);
    let last = last_indexed.unwrap_or(0);
    let starts_factor = |&cut: &usize| match body[cut].kind {
        _ if matches!(body[cut - 1].kind, Kind::Operator(_)) => false,
        _ if body[cut].is_times() => true,
        _ if last_indexed.is_none() => false,
        Kind::Operator(Operator::Divide) => starts_own_factor(&body[cut + 1..]),
        _ => starts_own_factor(&body[cut..]),
    };
    let usual = (last + 1..body.len()).find(starts_factor).unwrap_or(body.len());
    let is_followed = body[usual..].iter().any(|factor| matches!(factor.kind, Kind::BigOperator(_)));
    let bracketed = if last == 0 && queries::is_arguments(&body[0]) { 1 } else { usual };
    // A single factor may be one that the author forgot to repeat. Several are a density of their own.
    let before_several = |cut: usize| {
        if body.iter().skip(cut).filter(|factor| queries::strip_scripts(factor).name() != Some("exp")).count() > 1
            && cut < usual
            && is_unit_start(body, cut)
        {
            cut
        } else {
            usual
        }
    };
    let cuts = [
        usual,
        if is_followed { usual } else { body.len() },
        bracketed,
        before_several(last + 1),
        before_several(last + 2),
    ];
    let cut = choices.choose_alternative(AmbiguityKind::ProductReach, big, &cuts);
    if cut < body.len() {
        let mut inside = std::mem::take(&mut big.parts[2].parts);
        let outside = inside.split_off(cut);
        big.parts[2] = join_trees(Kind::Product, inside);
        let closed = Tree::node(INVISIBLE, big.span, vec![big.clone()]);
        *big = join_trees(Kind::Product, [closed].into_iter().chain(outside).collect());
    }
}

/// Whether this factor is neither an argument nor the operand of an operator.
fn is_unit_start(body: &[Tree], position: usize) -> bool {
    let before = &body[position - 1];
    let is_argument = queries::is_arguments(&body[position]) && strip_scripts(before).name().is_some();
    !is_argument && !matches!(before.kind, Kind::Operator(_) | Kind::Word(_))
}

/// Whether the factors start with an operator or a density, such as a prior after a likelihood.
fn starts_own_factor(rest: &[Tree]) -> bool {
    match rest {
        [Tree { kind: Kind::BigOperator(_), .. }, ..] => true,
        [Tree { kind: Kind::Fraction | INVISIBLE, parts, .. }, ..] if !parts.is_empty() => {
            starts_own_factor(list_factors(&parts[0]))
        }
        [head, group, ..] if group.kind == ROUND => {
            let is_density = |name| {
                Convention::LikelyDensity.contains(name)
                    || name.len() > 1 && distributions::find(name).is_some() && name != "\\Gamma"
            };
            strip_scripts(head).name().is_some_and(is_density)
                && !any(group, &|node| node.kind == Kind::Signed(Sign::Minus))
        }
        _ => false,
    }
}

/// Whether the sum starts with `d/dx` or `∇` and its operand.
fn starts_with_derivative(sum: &Tree) -> bool {
    let is_operator = |first: &Tree| {
        queries::is_derivative(first) && (first.kind != Kind::Fraction || first.parts[0].kind != Kind::Product)
    };
    sum.kind == Kind::Sum
        && matches!(list_factors(&sum.parts[0]), [first, operand, ..] if is_operator(first) && !queries::is_arguments(operand))
}

/// In a second reading, the only derivative of a step covers the sum after it.
fn widen_derivative(sum: &mut Tree, whole: &Tree, choices: &mut Disambiguation) {
    let mut count = 0;
    whole.walk(&mut |node| {
        count += usize::from(is_named(node, "\\nabla") || queries::derivative_variables(node).is_some())
    });
    if count <= 1 && choices.select_alternative(AmbiguityKind::DerivativeReach) {
        let operator = sum.parts[0].parts.remove(0);
        *sum = join_trees(Kind::Product, vec![operator, Tree::node(ROUND, sum.span, vec![sum.clone()])]);
    }
}

/// How many of these factors spell one name: `Δx`, or capitals such as `LL(θ)`.
fn word_length(factors: &[Tree]) -> usize {
    let is_capital =
        |tree: &&Tree| matches!(&tree.kind, Kind::Letter(name) if name.len() == 1 && queries::is_capital(name));
    match factors {
        [delta, next, ..] if is_named(delta, "\\Delta") && strip_scripts(next).name().is_some() => 2,
        [a, b, group, ..] if is_named(a, "L") && is_named(b, "L") && strip_scripts(group).kind == ROUND => 2,
        _ => {
            let count = factors.iter().take(6).take_while(is_capital).count();
            let glued = factors[..count].windows(2).all(|two| two[0].span.end == two[1].span.start);
            let is_parameter =
                |group: &Tree| group.kind == ROUND && group.parts.iter().all(|part| part.parts.is_empty());
            if count > 2 && glued && factors.get(count).is_some_and(is_parameter) { count } else { 0 }
        }
    }
}

fn join_words(product: &mut Tree) {
    let mut start = 0;
    while start < product.parts.len() {
        let length = word_length(&product.parts[start..]);
        if length > 0 {
            let prefix: Vec<Tree> = product.parts.drain(start..start + length - 1).collect();
            prepend_prefix(&mut product.parts[start], &prefix);
        }
        start += 1;
    }
}

fn prepend_prefix(tree: &mut Tree, prefix: &[Tree]) {
    tree.span = tree.span.to(prefix[0].span);
    match tree.parts.first_mut() {
        Some(base) => prepend_prefix(base, prefix),
        None if is_named(&prefix[0], "\\Delta") => {
            tree.kind = Kind::Letter(format!("\\Delta {}", queries::to_latex(tree)).into())
        }
        None => tree.kind = Kind::Word(prefix.iter().chain([&*tree]).filter_map(Tree::name).collect::<String>().into()),
    }
}

/// Turns `(f ∘ g)(x)` into `f(g(x))`.
fn apply_composition(product: &mut Tree) {
    let is_composition = |group: &Tree| {
        let parts = list_factors(queries::strip_grouping(group));
        let is_expected = |(index, part): (usize, &Tree)| match index % 2 {
            0 => strip_scripts(part).name().is_some(),
            _ => part.kind == Kind::Operator(Operator::Circle),
        };
        group.kind == ROUND && (3..16).contains(&parts.len()) && parts.iter().enumerate().all(is_expected)
    };
    let is_applied = |[group, arguments]: &[Tree; 2]| is_composition(group) && arguments.kind == ROUND;
    let Some(position) = product.parts.array_windows().position(is_applied) else { return };
    let group = product.parts.remove(position);
    let functions = list_factors(queries::strip_grouping(&group)).iter().step_by(2).rev();
    let call = functions.fold(product.parts[position].clone(), |arguments, function| {
        Tree::node(ROUND, arguments.span, vec![join_trees(Kind::Product, vec![function.clone(), arguments])])
    });
    product.parts[position] = call;
}

/// Turns `d y / d x` and `d / d x` into fractions.
fn slashed_derivative(product: &mut Tree) {
    let parts = &mut product.parts;
    let mut slash = 0;
    while slash + 2 < parts.len() {
        let is_slash = parts[slash].kind == Kind::Operator(Operator::Divide);
        let above = || {
            parts[..slash]
                .iter()
                .rev()
                .take(5)
                .take_while(|part| !matches!(part.kind, Kind::Operator(_) | Kind::Fraction))
        };
        if is_slash
            && differential_order(&parts[slash + 1]).is_some()
            && strip_scripts(&parts[slash + 2]).name().is_some()
            && let Some(back) = above().position(|part| differential_order(part).is_some())
        {
            let start = slash - back - 1;
            let is_mixed = differential_order(&parts[start]) == Some(2)
                && parts[slash + 2].kind != Kind::Sup
                && slash + 4 < parts.len();
            let below =
                join_trees(Kind::Product, parts.drain(slash + 1..slash + if is_mixed { 5 } else { 3 }).collect());
            let above = join_trees(Kind::Product, parts.drain(start..slash).collect());
            parts[start] = join_trees(Kind::Fraction, vec![above, below]);
            slash = start;
        }
        slash += 1;
    }
}
