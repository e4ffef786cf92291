//! What the variables of a rule may stand for.

use super::rule::{Guard, Metavariable, Statement};
use crate::kernel::well_definedness::may_be_empty;
use crate::term::{Op, Shape, Term, TermArena};

impl Metavariable {
    /// Whether its guards allow a value with this head.
    #[inline]
    pub fn takes_head(&self, op: Op) -> bool {
        !self.guards.contains(if op == Op::Number { &Guard::Symbolic } else { &Guard::Number })
    }
}

impl Statement {
    /// Whether a metavariable may take this value. The sizes in the metavariable's shape take their values from it.
    pub fn bind_metavariable<'a>(
        &self,
        terms: &TermArena<'a>,
        index: usize,
        value: Term<'a>,
        values: &mut [Option<Term<'a>>],
    ) -> bool {
        let metavariable = &self.metavariables[index];
        let allowed = metavariable.takes_head(value.op())
            && metavariable.guards.iter().all(|&guard| match guard {
                Guard::Finite => {
                    !value.has(Op::Infinity) && matches!(value.op(), Op::Range | Op::Finite | Op::Image | Op::Symbol)
                }
                Guard::Inhabited => {
                    matches!(
                        value.op(),
                        Op::Range | Op::Support | Op::Symbol | Op::Finite | Op::Image | Op::Reals | Op::Space
                    ) && !may_be_empty(value)
                }
                Guard::ConvexSet => is_convex(value),
                _ => true,
            });
        let mut size = |pattern: Term<'static>, size: Term<'a>| match pattern.op() {
            Op::Metavariable => *values[pattern.index()].get_or_insert(size) == size,
            _ => pattern.number().is_some() && pattern.number() == size.number(),
        };
        allowed
            && (!value.is_infinite() || metavariable.guards.contains(&Guard::Endless))
            && match metavariable.shape {
                _ if metavariable.guards.contains(&Guard::Any) => true,
                Shape::Scalar => value.is_scalar(),
                Shape::Matrix(rows, columns) => size(rows, terms.rows(value)) && size(columns, terms.columns(value)),
            }
    }
}

/// Whether `term` is an affine function of the variables that are bound outside it.
fn is_affine(term: Term<'_>) -> bool {
    let mut varying = term.args().iter().filter(|arg| arg.loose_depth() > 0);
    match term.op() {
        Op::Add => varying.all(|&arg| is_affine(arg)),
        Op::Mul => varying.next().is_none_or(|&arg| is_affine(arg)) && varying.next().is_none(),
        op => op == Op::Bound || term.loose_depth() == 0,
    }
}

/// A whole space, or a set given by affine inequalities.
fn is_convex(set: Term<'_>) -> bool {
    let bound =
        |test: &Term<'_>| (Op::Lt..=Op::Ge).contains(&test.op()) && test.args().iter().all(|&side| is_affine(side));
    match set.view() {
        (Op::Such, &[f]) => is_convex(f.domain()) && f.body().parts(Op::And).iter().all(bound),
        (op, _) => matches!(op, Op::Reals | Op::Space | Op::Span),
    }
}
