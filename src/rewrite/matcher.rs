//! Matching a pattern, whatever the order and grouping of sums and products.

use crate::term::{Op, OpSet, Term, TermArena, TermList};
use smallvec::SmallVec;

/// The value of each metavariable so far.
pub type Values<'a> = SmallVec<Option<Term<'a>>, 8>;

/// Takes a match, and says whether to stop there.
type MatchCallback<'f, 'a> = &'f mut dyn FnMut(&Values<'a>) -> bool;

pub struct Matcher<'m, 'a> {
    pub terms: &'a TermArena<'a>,
    /// Whether a metavariable may take a value.
    pub fit: &'m dyn Fn(usize, Term<'a>, &mut Values<'a>) -> bool,
}

/// False only if a pattern with these heads can't match `target`, which lacks one of them.
#[inline]
pub fn may_match(pattern: OpSet, target: Term<'_>) -> bool {
    // A metavariable may be applied to variables, and a sum or the like may have just one part.
    const EXEMPT_OPS: OpSet =
        OpSet::of(&[Op::Metavariable, Op::Apply, Op::Bound, Op::Add, Op::Mul, Op::And, Op::Or, Op::Events]);
    pattern.is_subset(target.heads().union(EXEMPT_OPS))
}

impl<'a> Matcher<'_, 'a> {
    /// Offers each match until one is taken. A sum or product with no lone metavariable may match a part of `target`.
    pub fn find_matches(
        &self,
        pattern: Term<'a>,
        target: Term<'a>,
        metavariables: usize,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        let none: Values<'_> = smallvec::from_elem(None, metavariables);
        match pattern.op() {
            op @ (Op::Add | Op::Mul) if !pattern.args().iter().any(|&arg| get_metavariable(arg).is_some()) => {
                self.match_unordered(op, pattern.args(), target.parts(op), true, &none, found)
            }
            _ => self.match_term(pattern, target, &none, found),
        }
    }

    fn match_term(
        &self,
        pattern: Term<'a>,
        target: Term<'a>,
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        if let Some(metavariable) = get_metavariable(pattern) {
            return self
                .abstract_target(pattern, target)
                .is_some_and(|value| self.bind_metavariable(metavariable, value, values, found));
        }
        match pattern.view() {
            // `t + 1` matches anything, as in a recurrence.
            (Op::Add, &[metavariable, offset])
                if metavariable.op() == Op::Metavariable && offset.op() == Op::Number && target.loose_depth() == 0 =>
            {
                let value = match target.number().zip(offset.number()) {
                    Some((total, offset)) => self.terms.number(&(total - offset)),
                    None => self
                        .terms
                        .add(&[target, self.terms.number(&-offset.number().unwrap_or(&crate::term::Number::ZERO))]),
                };
                let offset_there =
                    target.op() == Op::Number || target.parts(Op::Add).iter().any(|part| part.op() == Op::Number);
                offset_there && self.bind_metavariable(metavariable.index(), value, values, found)
            }
            _ if !may_match(pattern.heads(), target) => false,
            (op, parts) if op.is_commutative() => {
                self.match_unordered(op, parts, target.parts(op), false, values, found)
            }
            _ if pattern.op() != target.op() => false,
            (Op::Number, _) => pattern.number() == target.number() && found(values),
            (Op::Symbol | Op::Local, _) => pattern == target && found(values),
            (Op::MatMul, parts) => self.in_runs(parts, target.args(), values, found),
            (op, parts) => {
                let named = !matches!(op, Op::Label | Op::Distribution) || pattern.name() == target.name();
                named
                    && pattern.index() == target.index()
                    && parts.len() == target.args().len()
                    && self.match_in_order(parts, target.args(), values, found)
            }
        }
    }

    fn match_in_order(
        &self,
        patterns: &[Term<'a>],
        targets: &[Term<'a>],
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        match patterns {
            [] => found(values),
            [first, rest @ ..] => self.match_term(*first, targets[0], values, &mut |values| {
                self.match_in_order(rest, &targets[1..], values, found)
            }),
        }
    }

    /// Each metavariable of a matrix product takes a run of factors.
    fn in_runs(
        &self,
        patterns: &[Term<'a>],
        targets: &[Term<'a>],
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        let Some((&first, rest)) = patterns.split_first() else { return targets.is_empty() && found(values) };
        let longest = targets.len().saturating_sub(rest.len());
        (if rest.is_empty() { longest.max(1) } else { 1 }..=longest).any(|length| {
            let run = self.terms.product(&targets[..length]);
            self.match_term(first, run, values, &mut |values| self.in_runs(rest, &targets[length..], values, found))
        })
    }

    /// Each rigid pattern takes one part, and the metavariables share what is left.
    fn match_unordered(
        &self,
        op: Op,
        patterns: &[Term<'a>],
        targets: &[Term<'a>],
        partly: bool,
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        let (metavariables, rigid): (TermList, TermList) =
            patterns.iter().copied().partition(|&pattern| get_metavariable(pattern).is_some());
        let may_be_unit = !rigid.is_empty() && metavariables.len() == 1;
        self.match_rigid_operands(&rigid, targets, values, &mut |values, left| match (&metavariables[..], left) {
            ([], left) => (partly || left.is_empty()) && found(values),
            (_, []) if !may_be_unit => false,
            _ => self.distribute_remainder(op, &metavariables, left, values, found),
        })
    }

    fn match_rigid_operands(
        &self,
        rigid: &[Term<'a>],
        targets: &[Term<'a>],
        values: &Values<'a>,
        found: &mut dyn FnMut(&Values<'a>, &[Term<'a>]) -> bool,
    ) -> bool {
        let Some((&first, rest)) = rigid.split_first() else { return found(values, targets) };
        (0..targets.len()).any(|position| {
            self.match_term(first, targets[position], values, &mut |values| {
                self.match_rigid_operands(rest, &remove_at(targets, position), values, found)
            })
        })
    }

    fn distribute_remainder(
        &self,
        op: Op,
        metavariables: &[Term<'a>],
        targets: &[Term<'a>],
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        let join = |parts: &[Term<'a>]| self.terms.make(op, parts);
        match *metavariables {
            [only] => self.match_term(only, join(targets), values, found),
            _ if targets.len() < metavariables.len() => false,
            // Under a binder, a plain metavariable takes all that is free of the variable.
            [a, b] if (a.op() == Op::Metavariable) != (b.op() == Op::Metavariable) => {
                let (fixed, varying): (TermList, TermList) =
                    targets.iter().copied().partition(|target| target.loose_depth() == 0);
                let order = if a.op() == Op::Metavariable { [a, b] } else { [b, a] };
                !fixed.is_empty()
                    && !varying.is_empty()
                    && self.match_in_order(&order, &[join(&fixed), join(&varying)], values, found)
            }
            // Trying each part first would only repeat the same split, unless some part does not fit the hole.
            _ => {
                let mut fitted = false;
                (0..targets.len()).any(|position| {
                    !fitted
                        && self.match_term(metavariables[0], targets[position], values, &mut |values| {
                            fitted = targets.len() > 2;
                            self.distribute_remainder(
                                op,
                                &metavariables[1..],
                                &remove_at(targets, position),
                                values,
                                found,
                            )
                        })
                })
            }
        }
    }

    /// The value that makes `pattern`, a metavariable or a metavariable applied to bound variables, equal to `target`.
    fn abstract_target(&self, pattern: Term<'a>, target: Term<'a>) -> Option<Term<'a>> {
        let variables = pattern.args().get(1..).unwrap_or_default();
        if variables.is_empty() {
            return (target.loose_depth() == 0).then_some(target);
        }
        let mut escapes = false;
        let body = self.terms.map(target, &mut |part, depth| match part.op() {
            _ if part.loose_depth() <= depth => Some(part),
            Op::Bound => {
                let position = variables.iter().rev().position(|variable| variable.index() + depth == part.index());
                escapes |= position.is_none();
                Some(self.terms.make_variable(Op::Bound, depth + position.unwrap_or(0), part.shape()))
            }
            _ => None,
        });
        (!escapes).then(|| variables.iter().fold(body, |body, _| self.terms.raw_lambda("x", self.terms.reals(), body)))
    }

    fn bind_metavariable(
        &self,
        metavariable: usize,
        value: Term<'a>,
        values: &Values<'a>,
        found: MatchCallback<'_, 'a>,
    ) -> bool {
        if let Some(earlier) = values[metavariable] {
            return earlier == value && found(values);
        }
        let mut values = values.clone();
        values[metavariable] = Some(value);
        (self.fit)(metavariable, value, &mut values) && found(&values)
    }
}

fn get_metavariable(pattern: Term<'_>) -> Option<usize> {
    match pattern.view() {
        (Op::Metavariable, _) => Some(pattern.index()),
        (Op::Apply, [head, variables @ ..])
            if head.op() == Op::Metavariable && variables.iter().all(|variable| variable.op() == Op::Bound) =>
        {
            Some(head.index())
        }
        _ => None,
    }
}

fn remove_at<'a>(terms: &[Term<'a>], position: usize) -> TermList<'a> {
    let mut rest = TermList::from(terms);
    rest.remove(position);
    rest
}
