//! Objectives that are sums of one term for each entry of a vector.

use crate::term::{Op, Term, TermArena, TermList};

/// The entry of the column `vector` at `index`.
pub fn get_entry<'a>(terms: &TermArena<'a>, vector: Term<'a>, index: Term<'a>) -> Term<'a> {
    terms.make(Op::Entry, &[vector, index, terms.int(1)])
}

/// A fresh local that ranges over the rows of `vector`, and does not occur in `scope`.
pub fn create_row_index<'a>(terms: &TermArena<'a>, vector: Term<'a>, scope: Term<'a>) -> Term<'a> {
    terms.make_local("j", terms.make(Op::Range, &[terms.int(1), terms.rows(vector)]), scope.level().max(vector.level()))
}

/// `g(index)`, if `term` is `Σ_j g(j)` plus terms without `vector`, and `g(j)` has no entry of `vector` but the `j`-th.
pub fn split_entry_sums<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    vector: Term<'a>,
    index: Term<'a>,
) -> Option<Term<'a>> {
    let recurse = |part: Term<'a>| split_entry_sums(terms, part, vector, index);
    let entry = get_entry(terms, vector, index);
    let summand = match term.view() {
        _ if !term.contains(vector) => terms.int(0),
        (Op::Add, parts) => terms.add(&parts.iter().map(|&part| recurse(part)).collect::<Option<TermList>>()?),
        (Op::Mul, factors) => {
            let (varying, fixed): (TermList, TermList) =
                factors.iter().copied().partition(|part| part.contains(vector));
            let &[only] = &varying[..] else { return None };
            terms.mul(&[terms.mul(&fixed), recurse(only)?])
        }
        (Op::Sum, &[function]) if function.domain() == index.domain() => terms.apply_lambda(function, index),
        (Op::Norm, &[inner, order]) if order.is_one() => terms.make(Op::Abs, &[distribute_entry(terms, inner, index)]),
        (Op::Pow, &[norm, order]) if norm.op() == Op::Norm && norm.body() == order && order.integer() == Some(2) => {
            terms.pow(distribute_entry(terms, norm.domain(), index), order)
        }
        (Op::MatMul, &[row, column]) if row.op() == Op::Transpose => {
            terms.mul(&[row.body(), column].map(|side| distribute_entry(terms, side, index)))
        }
        (Op::MatMul, [row @ .., last]) if *last == vector => {
            let weights = row
                .iter()
                .rev()
                .map(|&letter| if letter.op() == Op::Transpose { letter.body() } else { terms.transpose(letter) });
            terms.mul(&[get_entry(terms, terms.product(&weights.collect::<TermList>()), index), entry])
        }
        (Op::MatMul, [first, column @ ..]) if *first == terms.transpose(vector) => {
            terms.mul(&[get_entry(terms, terms.product(column), index), entry])
        }
        _ => return None,
    };
    (!terms.replace(summand, &[(entry, terms.int(1))]).contains(vector)).then_some(summand)
}

/// The entry of `vector` at `index`, taken inside sums, scalar multiples and entrywise functions.
pub fn distribute_entry<'a>(terms: &TermArena<'a>, vector: Term<'a>, index: Term<'a>) -> Term<'a> {
    match vector.view() {
        _ if vector.is_scalar() => vector,
        (op, parts) if matches!(op, Op::Add | Op::Mul) || op.is_entrywise() => {
            terms.make(op, &parts.iter().map(|&part| distribute_entry(terms, part, index)).collect::<TermList>())
        }
        _ => get_entry(terms, vector, index),
    }
}
