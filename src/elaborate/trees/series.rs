//! The general term of a run whose terms are not built alike, as in `1 + x + x^2/2 + ...`.
//!
//! Candidates come from the last written term. One counts only if it gives the earlier terms too, which is
//! tested by giving every name an arbitrary value.

use crate::syntax::queries::{self, ROUND, strip_grouping};
use crate::syntax::{Kind, Operator, Sign, Tree};
use std::hash::{BuildHasher, Hash};

/// The most numbers in a term that may be the counter in disguise.
const NUMBERS: usize = 4;

pub struct Series {
    pub term: Tree,
    pub low: i32,
    /// How many of the terms before the dots it gives.
    pub covered: usize,
}

/// The run from the terms `before` the dots to `last`, and the letter in `last` at which it ends.
pub fn fit_finite_series<'t>(before: &[&Tree], last: &'t Tree, index: &Tree) -> Option<(Series, &'t Tree)> {
    let mut letters = Vec::new();
    last.walk(&mut |node| {
        letters.extend((matches!(node.kind, Kind::Letter(_)) && !letters.contains(&node)).then_some(node))
    });
    let near = before.last()?;
    let ends = letters.into_iter().filter(|end| !queries::any(near, &|node| node == *end)).take(NUMBERS);
    let fits = ends.flat_map(|end| {
        let term = replace_nodes(last, &mut |node| (node == end).then(|| index.clone()));
        (0..12).filter_map(move |at| Some((fit_series(before, &term, index, at)?, end)))
    });
    fits.filter(|(series, _)| series.covered >= before.len().min(2))
        .min_by_key(|(series, _)| before.len() - series.covered)
}

/// The infinite run that starts with these terms, if all that fit them best go on in the same way.
pub fn fit_infinite_series(before: &[&Tree], index: &Tree) -> Option<Series> {
    let (last, mut count) = (*before.last()?, 0);
    last.walk(&mut |node| count += u32::from(matches!(node.kind, Kind::Number(_))));
    if count as usize > NUMBERS {
        return None;
    }
    let at = i32::try_from(before.len()).ok()? - 1;
    let mut fits = Vec::new();
    for choice in 0..5_usize.pow(count) * 2 {
        let (mut digits, mut is_possible) = (choice / 2, true);
        let mut term = replace_nodes(last, &mut |node| {
            let Kind::Number(text) = &node.kind else { return None };
            let guess = text.parse().ok().and_then(|value| build_counter(value, digits % 5, at, index));
            digits /= 5;
            is_possible &= guess.is_some();
            guess
        });
        if choice % 2 == 1 {
            let sign = Tree::node(ROUND, index.span, vec![make_number(-1, index)]);
            let sign = Tree::node(Kind::Sup, index.span, vec![sign, build_linear(1, at % 2, index)]);
            term = Tree::node(
                Kind::Product,
                index.span,
                vec![sign, Tree::node(queries::INVISIBLE, index.span, vec![term])],
            );
        }
        fits.extend(is_possible.then(|| fit_series(before, &term, index, at)).flatten());
    }
    let best = fits.iter().map(|series| series.covered).max().filter(|&best| best >= 3)?;
    fits.retain(|series| series.covered == best);
    let next = |series: &Series| value(&series.term, index, f64::from(at + 1));
    let agrees = fits.iter().all(|series| is_close(next(series), next(&fits[0])));
    fits.into_iter().next().filter(|_| agrees)
}

/// The `way`-th formula of the index that is `value` where the index is `at`.
fn build_counter(value: i32, way: usize, at: i32, index: &Tree) -> Option<Tree> {
    let shifted = |root: i32| build_linear(1, root - at, index);
    Some(match way {
        0 => make_number(value, index),
        1 => build_linear(1, value - at, index),
        2 => build_linear(2, value - 2 * at, index),
        3 => {
            let root = (2..12).find(|&root| (1..=root).product::<i32>() == value)?;
            Tree::node(Kind::Factorial, index.span, vec![shifted(root)])
        }
        _ => {
            let mut powers = [2_i32, 3, 10].into_iter().flat_map(|base| (2..9).map(move |root| (base, root)));
            let (base, root) = powers.find(|&(base, root)| base.pow(root) == value)?;
            Tree::node(Kind::Sup, index.span, vec![make_number(base, index), shifted(root as i32)])
        }
    })
}

pub fn make_number(value: i32, at: &Tree) -> Tree {
    let digits = Tree::leaf(Kind::Number(value.unsigned_abs().to_string().into()), at.span);
    if value < 0 { Tree::node(Kind::Signed(Sign::Minus), at.span, vec![digits]) } else { digits }
}

fn build_linear(slope: i32, shift: i32, index: &Tree) -> Tree {
    let scaled = (slope != 1).then(|| make_number(slope, index)).into_iter().chain([index.clone()]).collect();
    let terms =
        [queries::join_trees(Kind::Product, scaled)].into_iter().chain((shift != 0).then(|| make_number(shift, index)));
    match queries::join_trees(Kind::Sum, terms.collect()) {
        plain if plain.parts.is_empty() => plain,
        compound => Tree::node(queries::INVISIBLE, index.span, vec![compound]),
    }
}

fn replace_nodes(tree: &Tree, change: &mut impl FnMut(&Tree) -> Option<Tree>) -> Tree {
    change(tree).unwrap_or_else(|| Tree {
        kind: tree.kind.clone(),
        span: tree.span,
        parts: tree.parts.iter().map(|part| replace_nodes(part, change)).collect(),
    })
}

/// The run of `term`, if it gives the last of `before` where the index is `at`.
fn fit_series(before: &[&Tree], term: &Tree, index: &Tree, at: i32) -> Option<Series> {
    let gives = |&(written, at): &(&&Tree, i32)| {
        // `f(0)` is worked out as a product, but need not be zero.
        let own = value(written, index, 0.0);
        is_close(own, value(term, index, at.into())) && (own != 0.0 || written.kind != Kind::Product)
    };
    let covered = before.iter().rev().zip((0..=at).rev()).take_while(gives).count();
    (covered > 0).then(|| Series { term: term.clone(), low: at + 1 - covered as i32, covered })
}

fn is_close(a: f64, b: f64) -> bool {
    a.is_finite() && (a - b).abs() <= 1e-10 * a.abs()
}

/// A number between 1 and 2 that depends on nothing but the key.
fn get_arbitrary_number(key: impl Hash) -> f64 {
    1.0 + (rustc_hash::FxBuildHasher.hash_one(key) % 1_000_003) as f64 / 1_000_003.0
}

/// The tree's value where the index is `at`. Not a number if the tree is more than arithmetic.
fn value(tree: &Tree, index: &Tree, at: f64) -> f64 {
    let (tree, of) = (strip_grouping(tree), |part| value(part, index, at));
    match (&tree.kind, &tree.parts[..]) {
        _ if tree == index => at,
        (Kind::Number(digits), _) => digits.parse().unwrap_or(f64::NAN),
        (Kind::Letter(name) | Kind::Word(name), _) => get_arbitrary_number(name),
        (Kind::Sum, terms) => terms.iter().map(of).sum(),
        (Kind::Signed(Sign::Plus), [inner]) => of(inner),
        (Kind::Signed(Sign::Minus), [inner]) => -of(inner),
        (Kind::Product, factors) => {
            let divides =
                |position: usize| position > 0 && factors[position - 1].kind == Kind::Operator(Operator::Divide);
            let operands = factors.iter().enumerate().filter(|(_, factor)| !matches!(factor.kind, Kind::Operator(_)));
            operands.map(|(position, factor)| if divides(position) { of(factor).recip() } else { of(factor) }).product()
        }
        (Kind::Fraction, [above, below]) => of(above) / of(below),
        (Kind::Sup, [base, exponent]) => of(base).powf(of(exponent)),
        (Kind::Factorial, [inner]) => libm::tgamma(of(inner) + 1.0),
        (Kind::Root, [inner]) => of(inner).sqrt(),
        (Kind::Sub | Kind::Binomial, [a, b]) if (of(a) + of(b)).is_finite() => {
            get_arbitrary_number((of(a).to_bits(), of(b).to_bits()))
        }
        _ => f64::NAN,
    }
}
