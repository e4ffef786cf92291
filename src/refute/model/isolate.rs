//! Rearranges a comparison so that one symbol stands alone on the left.

use super::Head;
use crate::term::{Op, Term, TermArena, TermList};

/// Sums with more terms are not rearranged, which would take quadratic time.
const MAX_TERMS: usize = 12;

/// `head op value`
pub struct Isolated<'a> {
    pub head: Head<'a>,
    pub op: Op,
    pub value: Term<'a>,
    /// How many operations were undone to get there.
    pub steps: usize,
}

fn mirror_comparison(op: Op) -> Op {
    match op {
        Op::Lt => Op::Gt,
        Op::Le => Op::Ge,
        Op::Gt => Op::Lt,
        Op::Ge => Op::Le,
        _ => op,
    }
}

/// The ways to rearrange `left op right`, the most direct first. Each implies the original where it is defined.
pub fn isolate_symbols<'a>(terms: &TermArena<'a>, op: Op, left: Term<'a>, right: Term<'a>) -> Vec<Isolated<'a>> {
    let mut found = Vec::new();
    invert_outer_operation(terms, op, left, right, 0, &mut found);
    invert_outer_operation(terms, mirror_comparison(op), right, left, 0, &mut found);
    found.sort_by_key(|isolated| isolated.steps);
    found
}

fn invert_outer_operation<'a>(
    terms: &TermArena<'a>,
    op: Op,
    side: Term<'a>,
    value: Term<'a>,
    steps: usize,
    found: &mut Vec<Isolated<'a>>,
) {
    if let Some(head) = Head::of(side) {
        return found.push(Isolated { head, op, value, steps });
    }
    if steps == 3 || !side.has(Op::Symbol) || side.args().len() > MAX_TERMS {
        return;
    }
    let mut undo =
        |op: Op, inner: Term<'a>, value: Term<'a>| invert_outer_operation(terms, op, inner, value, steps + 1, found);
    let without = |position: usize| {
        let others = side.args().iter().enumerate().filter(|(other, _)| *other != position);
        terms.make(side.op(), &others.map(|(_, &part)| part).collect::<TermList>())
    };
    match side.view() {
        (Op::Add, parts) => {
            for (position, &part) in parts.iter().enumerate().filter(|(_, part)| part.has(Op::Symbol)) {
                undo(op, part, terms.sub(value, without(position)));
            }
        }
        (Op::Mul, parts) => {
            for (position, &part) in parts.iter().enumerate() {
                let factor = without(position);
                match factor.number() {
                    Some(number) if number.is_negative() => undo(mirror_comparison(op), part, terms.div(value, factor)),
                    Some(_) => undo(op, part, terms.div(value, factor)),
                    None if op == Op::Eq && factor.is_scalar() && !value.is_zero() => {
                        undo(op, part, terms.div(value, factor));
                    }
                    None => {}
                }
            }
        }
        (Op::Log, &[inner]) => undo(op, inner, terms.make(Op::Exp, &[value])),
        (Op::Exp, &[inner]) if op == Op::Eq => undo(op, inner, terms.make(Op::Log, &[value])),
        (Op::Inverse | Op::Transpose, &[inner]) => undo(op, inner, terms.make(side.op(), &[value])),
        (Op::Pow, &[inner, power]) if op == Op::Eq && power.integer() == Some(-1) && inner.is_scalar() => {
            undo(op, inner, terms.recip(value));
        }
        (Op::Pow, &[inner, power]) if op == Op::Eq && power.integer() == Some(2) && inner.is_scalar() => {
            undo(op, inner, terms.sqrt(value));
        }
        (Op::Abs | Op::Pow, &[inner, ref power @ ..])
            if matches!(op, Op::Lt | Op::Le) && power.iter().all(|power| power.integer() == Some(2)) =>
        {
            let limit = if power.is_empty() { value } else { terms.sqrt(value) };
            undo(op, inner, limit);
            undo(mirror_comparison(op), inner, terms.neg(limit));
        }
        _ => {}
    }
}
