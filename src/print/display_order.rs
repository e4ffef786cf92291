//! Puts sums and products into the order that a textbook would write them in.

use super::arithmetic::is_negative;
use crate::term::{Number, Op, Term, TermArena, TermList};
use rustc_hash::FxHashMap;

/// The same value wherever `term` is defined, with its sums and products in textbook order and its
/// negative powers gathered under one fraction bar.
pub fn order_for_display<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    TermSorter { terms, orders_sums: true, done: FxHashMap::default() }.order_term(term)
}

/// As [`order_for_display`], but sums and lists stay in the order that they have.
pub fn tidy_products<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    TermSorter { terms, orders_sums: false, done: FxHashMap::default() }.order_term(term)
}

struct TermSorter<'a> {
    terms: &'a TermArena<'a>,
    orders_sums: bool,
    done: FxHashMap<Term<'a>, Term<'a>>,
}

/// Factors from [`Rank::Beside`] on stand beside a fraction, not above its bar.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Constant,
    Greek,
    Letter,
    Indexed,
    Bracket,
    Function,
    Beside,
    Logarithm,
    Operator,
    Matrix,
}

fn rank(factor: Term<'_>) -> Rank {
    match factor.view() {
        _ if !factor.is_scalar() => Rank::Matrix,
        (Op::Number | Op::Pi, _) => Rank::Constant,
        (Op::Pow, &[base, _]) if base.op() == Op::Mul => {
            base.visit_args().iter().map(|&part| rank(part)).min().unwrap_or(Rank::Bracket)
        }
        (Op::Pow, &[base, _]) => rank(base),
        (Op::Symbol, _) if factor.name().starts_with('\\') => Rank::Greek,
        (Op::Symbol, _) => Rank::Letter,
        (Op::Bound | Op::Local | Op::Entry | Op::Part, _) => Rank::Indexed,
        (Op::Apply, &[head, ..]) if head.role() != Some(crate::term::Role::Function) => Rank::Indexed,
        (Op::Add, _) => Rank::Bracket,
        (Op::Exp | Op::Norm | Op::MatMul | Op::Trace | Op::Expect | Op::Covariance | Op::Indicator, _) => Rank::Beside,
        (Op::Log, _) => Rank::Logarithm,
        (Op::Sum | Op::Product | Op::Integral | Op::Derivative | Op::Limit | Op::If, _) => Rank::Operator,
        _ => Rank::Function,
    }
}

/// The first few names in a term, for alphabetical order.
fn collect_names<'a>(term: Term<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    term.walk(&mut |part| {
        names.extend(matches!(part.op(), Op::Symbol | Op::Local | Op::Label).then(|| part.name()));
        names.len() < 4
    });
    names
}

/// The degree of a monomial, with anything that is not a number counted as a variable.
fn get_degree(term: Term<'_>) -> i64 {
    let of = |factor: &Term<'_>| match factor.view() {
        (Op::Number, _) => 0,
        (Op::Pow, &[_, exponent]) => exponent.integer().unwrap_or(1).clamp(0, 1 << 20),
        _ => 1,
    };
    term.parts(Op::Mul).iter().map(of).sum()
}

impl<'a> TermSorter<'a> {
    fn order_term(&mut self, term: Term<'a>) -> Term<'a> {
        if term.op().is_leaf() {
            return term;
        }
        if let Some(&known) = self.done.get(&term) {
            return known;
        }
        let tidied = match term.op() {
            Op::Mul | Op::Pow => self.order_product(term.parts(Op::Mul)),
            op => {
                let mut args: TermList = term.visit_args().iter().map(|&arg| self.order_term(arg)).collect();
                match op {
                    _ if !self.orders_sums => {}
                    Op::Add => order_sum(&mut args),
                    Op::Events => args.sort_by_cached_key(|&event| collect_names(event)),
                    _ => {}
                }
                self.terms.rebuild(term, &args)
            }
        };
        self.done.insert(term, tidied);
        tidied
    }

    fn order_product(&mut self, factors: &[Term<'a>]) -> Term<'a> {
        let mut coefficient = Number::ONE;
        let (mut above, mut below) = (TermList::new(), TermList::new());
        for &factor in factors {
            match (factor.number(), factor.view()) {
                (Some(number), _) => coefficient = &coefficient * number,
                (_, (Op::Pow, &[base, exponent])) => {
                    let base = self.order_term(base);
                    match exponent.number().filter(|number| number.is_negative() && base.is_scalar()) {
                        Some(number) if number.abs().is_one() => below.extend_from_slice_copy(base.parts(Op::Mul)),
                        Some(number) => below.push(self.terms.pow(base, self.terms.number(&number.abs()))),
                        None => above.push(self.terms.pow(base, self.order_term(exponent))),
                    }
                }
                _ => above.push(self.order_term(factor)),
            }
        }
        above.sort_by_cached_key(|&factor| (rank(factor), collect_names(factor)));
        // A count leads its denominator: 2 n σ², but 2 π σ².
        below.sort_by_cached_key(|&factor| {
            (rank(factor) != Rank::Constant, rank(factor) != Rank::Letter, rank(factor), collect_names(factor))
        });
        self.order_fraction(&coefficient, &above, &below)
    }

    fn order_fraction(&self, coefficient: &Number, above: &[Term<'a>], below: &[Term<'a>]) -> Term<'a> {
        let terms = self.terms;
        // A softmax keeps its exponential over its sum.
        let first_beside = if below.iter().any(|factor| factor.has(Op::Exp)) { Rank::Logarithm } else { Rank::Beside };
        let (numerator, beside) = above.split_at(above.partition_point(|&factor| rank(factor) < first_beside));
        // One or two factors go over a number, as in α/2. More stand beside it.
        let short = (1..=2).contains(&numerator.len());
        if below.is_empty() && (coefficient.is_integer() || !short) {
            return terms.scale(coefficient, terms.mul(above));
        }
        let denominator = terms.scale(&coefficient.denominator(), terms.mul(below));
        let factors: TermList = numerator.iter().chain(&[terms.recip(denominator)]).chain(beside).copied().collect();
        terms.scale(&coefficient.numerator(), terms.mul(&factors))
    }
}

/// Losses before penalties, high powers before low ones, numbers last, and no minus in front where that can be helped.
fn order_sum(summands: &mut [Term<'_>]) {
    let weighty = |term: Term<'_>| term.has(Op::Prob) || term.has(Op::Density) || term.has(Op::Sum);
    summands.sort_by_cached_key(|&term| {
        let conditional = term.find_all(Op::Prob).iter().any(|density| !density.body().args().is_empty());
        let powers = term
            .parts(Op::Mul)
            .iter()
            .map(|&factor| -get_degree(factor))
            .filter(|&degree| degree != 0)
            .collect::<Vec<_>>();
        let first = collect_names(term).first().copied();
        (
            term.op() == Op::Number,
            !conditional,
            !weighty(term),
            term.has(Op::Norm),
            -get_degree(term),
            first,
            powers.first().copied(),
            collect_names(term),
        )
    });
    let leads = summands.first().is_some_and(|&first| weighty(first));
    if let Some(positive) = summands.iter().position(|&term| !is_negative(term)).filter(|_| !leads) {
        summands[..=positive].rotate_right(1);
    }
}
