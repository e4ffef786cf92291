//! The positions where a claim is likeliest to fail although it holds at random points.

use super::search::Goal;
use crate::term::{Op, Term, TermArena};

const MAX_BOUNDARY_VALUES: usize = 6;

/// Equations that say that an inequality is tight, or that the argument of a kink is zero.
pub fn find_boundary_equations<'a>(terms: &TermArena<'a>, goal: &Goal<'a>) -> Vec<Term<'a>> {
    let mut found = Vec::new();
    for (position, &whole) in [goal.claim].iter().chain(goal.facts.iter().rev()).enumerate() {
        whole.walk(&mut |part| {
            let sides = match part.view() {
                _ if part.loose_depth() > 0 || part.is_random() => None,
                (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Ne, &[a, b]) if position == 0 || goal.claim.op() != Op::Eq => {
                    Some([a, b])
                }
                (Op::Max | Op::Min, &[a, b]) => Some([a, b]),
                (Op::Abs | Op::Sign, &[a]) if a.is_scalar() => Some([a, terms.int(0)]),
                // The root of a square is an absolute value.
                (Op::Pow, &[square, power]) if power.integer().is_none() && power.number().is_some() => {
                    let is_square = square.op() == Op::Pow && square.is_scalar();
                    is_square.then(|| [square.domain(), terms.int(0)])
                }
                _ => None,
            };
            // Drawing at the bounds covers a symbol that is compared with 0 or 1.
            let is_covered =
                |[a, b]: &[Term<'a>; 2]| position > 0 && a.op() == Op::Symbol && (b.is_zero() || b.is_one());
            // A simple root is easier to find than a multiple one.
            let simple = |[a, b]: [Term<'a>; 2]| [if a.op() == Op::Pow && b.is_zero() { a.domain() } else { a }, b];
            let edge = sides.filter(|sides| !is_covered(sides)).map(|sides| terms.make(Op::Eq, &simple(sides)));
            found.extend(edge.filter(|edge| edge.has(Op::Symbol) && !found.contains(edge)));
            found.len() < MAX_BOUNDARY_VALUES
        });
    }
    found.truncate(MAX_BOUNDARY_VALUES);
    found
}
