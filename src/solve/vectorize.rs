//! Converts between a vector and the formula of its entries.

use crate::term::{Op, Term, TermArena, TermList};

/// The vector whose entry at `index`, a local over `1..n`, is `entry`.
pub fn vectorize<'a>(terms: &TermArena<'a>, index: Term<'a>, entry: Term<'a>) -> Term<'a> {
    vectorize_entrywise(terms, index, entry).unwrap_or_else(|| terms.make(Op::Stack, &[terms.close(index, entry)]))
}

fn vectorize_entrywise<'a>(terms: &TermArena<'a>, index: Term<'a>, entry: Term<'a>) -> Option<Term<'a>> {
    let recurse = |part: Term<'a>| vectorize_entrywise(terms, index, part);
    match entry.view() {
        _ if !entry.contains(index) => {
            Some(terms.mul(&[entry, terms.make(Op::Stack, &[terms.close(index, terms.int(1))])]))
        }
        (Op::Entry, _) => get_indexed_vector(entry, index),
        (Op::Add, parts) => Some(terms.add(&parts.iter().map(|&part| recurse(part)).collect::<Option<TermList>>()?)),
        (Op::Mul, factors) => {
            let (varying, fixed): (TermList, TermList) = factors.iter().copied().partition(|part| part.contains(index));
            let vectors = varying.iter().map(|&part| recurse(part)).collect::<Option<Vec<_>>>()?;
            let product = vectors.into_iter().reduce(|left, right| terms.make(Op::Hadamard, &[left, right]))?;
            Some(terms.mul(&[terms.mul(&fixed), product]))
        }
        (Op::Pow, &[base, exponent]) if exponent.integer() == Some(2) => recurse(terms.mul(&[base, base])),
        (op, &[argument]) if op.is_entrywise() => Some(terms.make(op, &[recurse(argument)?])),
        _ => None,
    }
}

/// The `v` of `v_index`.
pub fn get_indexed_vector<'a>(entry: Term<'a>, index: Term<'a>) -> Option<Term<'a>> {
    let (Op::Entry, &[vector, row, _]) = entry.view() else { return None };
    let (Op::Range, &[low, high]) = index.domain().view() else { return None };
    let covers_vector = low.is_one() && matches!(vector.shape(), crate::term::Shape::Matrix(rows, _) if rows == high);
    (row == index && covers_vector && vector.shape().is_column() && !vector.contains(index)).then_some(vector)
}
