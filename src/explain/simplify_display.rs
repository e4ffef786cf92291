//! The small tidying that a writer does without saying so. It proves nothing: each line is proved after it.

use crate::print;
use crate::term::{Number, Op, Term, TermArena, TermList};

/// Powers of numbers are worked out up to this exponent.
const MAX_EXPONENT: i64 = 8;

/// `term` with no `+ 0`, `1 ·` or stacked fractions, and like terms and factors merged. Sums keep their order.
pub fn simplify_display<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    print::tidy_products(terms, remove_identities(terms, term))
}

fn remove_identities<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Term<'a> {
    if term.op().is_leaf() {
        return term;
    }
    let term =
        terms.rebuild(term, &term.visit_args().iter().map(|&arg| remove_identities(terms, arg)).collect::<TermList>());
    match term.view() {
        (Op::Add, parts) => simplify_sum(terms, term, parts),
        (Op::Mul | Op::Pow, _) => simplify_product(terms, term),
        (Op::MatMul, letters) => {
            let factors = letters.iter().flat_map(|letter| letter.parts(Op::Mul)).copied();
            let factors: TermList = factors.filter(|factor| factor.op() != Op::Identity).collect();
            Some(terms.product(&factors)).filter(|word| word.shape() == term.shape()).unwrap_or(term)
        }
        (Op::Log, &[one]) if one.is_one() => terms.int(0),
        _ => term,
    }
}

fn simplify_sum<'a>(terms: &'a TermArena<'a>, whole: Term<'a>, parts: &[Term<'a>]) -> Term<'a> {
    let mut multiples: Vec<(Number, Term<'a>)> = Vec::new();
    for &part in parts {
        let factors = part.parts(Op::Mul);
        let (count, unit) =
            factors[0].number().map_or((Number::ONE, part), |count| (count.clone(), terms.mul(&factors[1..])));
        match multiples.iter_mut().find(|(_, earlier)| *earlier == unit) {
            Some((earlier, _)) => *earlier = &*earlier + &count,
            None => multiples.push((count, unit)),
        }
    }
    let kept = multiples.iter().filter(|(count, unit)| !count.is_zero() && !unit.is_zero());
    let kept: TermList = kept.map(|(count, unit)| terms.scale(count, *unit)).collect();
    if kept.is_empty() { terms.zero(whole.shape()) } else { terms.add(&kept) }
}

fn simplify_product<'a>(terms: &'a TermArena<'a>, whole: Term<'a>) -> Term<'a> {
    let (mut coefficient, mut powers) = (Number::ONE, Vec::new());
    collect_powers(whole, 1, &mut coefficient, &mut powers);
    if coefficient.is_zero() || powers.iter().any(|(base, _)| base.op() == Op::Zero) {
        return terms.zero(whole.shape());
    }
    let factors = powers.iter().filter(|(_, exponent)| *exponent != 0);
    let factors =
        factors.map(|&(base, exponent)| if exponent == 1 { base } else { terms.pow(base, terms.int(exponent)) });
    terms.scale(&coefficient, terms.mul(&factors.collect::<TermList>()))
}

/// Adds `term^exponent` to a product of whole powers.
fn collect_powers<'a>(term: Term<'a>, exponent: i64, coefficient: &mut Number, powers: &mut Vec<(Term<'a>, i64)>) {
    let small =
        |whole: Term<'a>| whole.integer()?.checked_mul(exponent).filter(|n| (-MAX_EXPONENT..=MAX_EXPONENT).contains(n));
    match term.view() {
        (Op::Number, _) if let Some(value) = term.number().and_then(|number| number.pow(exponent)) => {
            *coefficient = &*coefficient * &value;
        }
        (Op::Pow, &[one, _]) if one.is_one() => {}
        (Op::Pow, &[base, half])
            if half.number().and_then(Number::to_small_fraction) == Some((1, 2)) && exponent % 2 == 0 =>
        {
            collect_powers(base, exponent / 2, coefficient, powers)
        }
        (Op::Mul, factors) => factors.iter().for_each(|&factor| collect_powers(factor, exponent, coefficient, powers)),
        (Op::Pow, &[base, inner])
            if base.is_scalar()
                && let Some(both) = small(inner) =>
        {
            collect_powers(base, both, coefficient, powers)
        }
        _ => match powers.iter_mut().find(|(base, _)| *base == term) {
            Some((_, earlier)) => *earlier += exponent,
            None => powers.push((term, exponent)),
        },
    }
}

/// `-term`, with the sign taken into a sum.
pub fn negate_term<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Term<'a> {
    terms.add(&term.parts(Op::Add).iter().map(|&part| terms.neg(part)).collect::<TermList>())
}
