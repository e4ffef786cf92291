//! Restores the name `softmax`, which elaboration replaces by its formula.

use super::factor::Product;
use super::simplify::map_bottom_up;
use super::vectorize::get_indexed_vector;
use crate::term::{Op, Role, Term, TermArena};

/// `term` for display: it has a call that prints as `softmax(z)`, and so reads back as `exp(z) / Σ_j exp(z_j)`.
pub fn name_softmax<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    if !term.has(Op::Exp) || !term.has(Op::Sum) {
        return term;
    }
    map_bottom_up(terms, term, &mut |part| {
        (part.op() == Op::Mul).then(|| fold_product(terms, part)).flatten().unwrap_or(part)
    })
}

fn fold_product<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Option<Term<'a>> {
    let mut product = Product::from_term(term);
    let get_logits = |sum: Term<'a>| {
        let (index, summand) = (sum.op() == Op::Sum).then(|| terms.open(sum.domain()))?;
        (summand.op() == Op::Exp).then(|| get_indexed_vector(summand.body(), index))?
    };
    let (position, logits) =
        product.powers.iter().enumerate().find_map(|(position, power)| Some((position, get_logits(power.0)?)))?;
    let mut remaining = -product.powers[position].1.to_i64()?;
    let exponential = terms.make(Op::Exp, &[logits]);
    let call = terms.apply(terms.symbol(r"\operatorname{softmax}", Role::Function, logits.shape(), false), &[logits]);
    for letter in &mut product.word {
        let is_wrapped = matches!(letter.op(), Op::Transpose | Op::Diagonal) && letter.body() == exponential;
        if remaining > 0 && (*letter == exponential || is_wrapped) {
            (*letter, remaining) = (terms.replace(*letter, &[(exponential, call)]), remaining - 1);
        }
    }
    for (base, _) in product.powers.iter_mut().filter(|(base, exponent)| base.op() == Op::Exp && exponent.is_one()) {
        let entries = base.body().parts(Op::Add).to_vec();
        if entries.len() as i64 <= remaining
            && entries.iter().all(|entry| entry.op() == Op::Entry && entry.domain() == logits)
        {
            remaining -= entries.len() as i64;
            *base = terms.replace(terms.mul(&entries), &[(logits, call)]);
        }
    }
    let exponent = std::mem::replace(&mut product.powers[position].1, (-remaining).into());
    (exponent != product.powers[position].1).then(|| product.build_term(terms))
}
