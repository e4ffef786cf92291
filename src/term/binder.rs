//! Binding and substitution. Bound variables are nameless, so capture can't happen.

use super::node::Data;
use super::{Op, Shape, Term, TermArena, TermList};
use rustc_hash::FxHashMap;

/// Below this size, walking a shared subterm again is cheaper than remembering it.
const MIN_MEMOIZED_SIZE: usize = 64;

impl<'a> TermArena<'a> {
    /// Rebuilds `term` from the top. `change` gets each subterm with the number of lambdas around it,
    /// and gives its replacement, or `None` to look inside.
    pub fn map(&self, term: Term<'a>, change: &mut impl FnMut(Term<'a>, usize) -> Option<Term<'a>>) -> Term<'a> {
        self.map_from(term, 0, change, &mut FxHashMap::default())
    }

    #[inline(always)]
    fn map_from(
        &self,
        term: Term<'a>,
        depth: usize,
        change: &mut impl FnMut(Term<'a>, usize) -> Option<Term<'a>>,
        done: &mut FxHashMap<(Term<'a>, usize), Term<'a>>,
    ) -> Term<'a> {
        change(term, depth).unwrap_or_else(|| self.map_inside(term, depth, change, done))
    }

    fn map_inside(
        &self,
        term: Term<'a>,
        depth: usize,
        change: &mut impl FnMut(Term<'a>, usize) -> Option<Term<'a>>,
        done: &mut FxHashMap<(Term<'a>, usize), Term<'a>>,
    ) -> Term<'a> {
        let large = term.size() > MIN_MEMOIZED_SIZE;
        if large && let Some(&known) = done.get(&(term, depth)) {
            return known;
        }
        let mut args = TermList::new();
        for (position, &arg) in term.visit_args().iter().enumerate() {
            let binds = term.op() == Op::Lambda && position == 1;
            args.push(self.map_from(arg, depth + usize::from(binds), change, done));
        }
        let result = self.rebuild(term, &args);
        if large {
            done.insert((term, depth), result);
        }
        result
    }

    /// Replaces closed subterms, all at once.
    pub fn replace(&self, term: Term<'a>, pairs: &[(Term<'a>, Term<'a>)]) -> Term<'a> {
        self.map(term, &mut |part, _| match pairs.iter().find(|(old, _)| *old == part) {
            Some(&(_, new)) => Some(new),
            None => (!pairs.iter().any(|&(old, _)| part.may_contain(old))).then_some(part),
        })
    }

    /// A lambda whose `body` already speaks of `Bound` 0.
    pub fn raw_lambda(&self, name: &str, domain: Term<'a>, body: Term<'a>) -> Term<'a> {
        self.intern(Op::Lambda, Data::None, &[domain, body], None, name)
    }

    /// Binds each occurrence in `body` of `variable`, which is any closed term: usually a symbol or a local.
    pub fn lambda(&self, name: &str, variable: Term<'a>, domain: Term<'a>, body: Term<'a>) -> Term<'a> {
        let body = self.map(body, &mut |part, depth| match part == variable {
            true => Some(self.make_variable(Op::Bound, depth, variable.shape())),
            false => (!part.may_contain(variable)).then_some(part),
        });
        self.raw_lambda(name, domain, body)
    }

    /// Binds a local again, over its own domain.
    pub fn close(&self, local: Term<'a>, body: Term<'a>) -> Term<'a> {
        self.lambda(local.name(), local, local.domain(), body)
    }

    /// A local that occurs in no term whose level is at most `above`.
    pub fn make_local(&self, name: &str, domain: Term<'a>, above: usize) -> Term<'a> {
        let level = above.max(domain.level()) + 1;
        self.intern(Op::Local, Data::Index(level as u32), &[domain], None, name)
    }

    /// The variable of a closed lambda as a fresh local, and the body in terms of it.
    pub fn open(&self, lambda: Term<'a>) -> (Term<'a>, Term<'a>) {
        let slot = &self.opened[lambda.fingerprint() as usize % self.opened.len()];
        if let Some([_, local, body]) = slot.get().filter(|known| known[0] == lambda) {
            return (local, body);
        }
        let local = self.make_local(lambda.name(), lambda.domain(), lambda.level());
        let body = self.apply_lambda(lambda, local);
        slot.set(Some([lambda, local, body]));
        (local, body)
    }

    /// The body of a lambda at `value`.
    pub fn apply_lambda(&self, lambda: Term<'a>, value: Term<'a>) -> Term<'a> {
        self.map(lambda.body(), &mut |part, depth| match part.op() {
            _ if part.loose_depth() <= depth => Some(part),
            Op::Bound if part.index() == depth => Some(self.shift_bound_variables(value, depth)),
            Op::Bound => Some(self.make_variable(Op::Bound, part.index() - 1, part.shape())),
            _ => None,
        })
    }

    /// `term` as it reads under `by` more lambdas.
    pub fn shift_bound_variables(&self, term: Term<'a>, by: usize) -> Term<'a> {
        self.map(term, &mut |part, depth| match part.op() {
            _ if by == 0 || part.loose_depth() <= depth => Some(part),
            Op::Bound => Some(self.make_variable(Op::Bound, part.index() + by, part.shape())),
            _ => None,
        })
    }

    /// Copies a term of any arena into this one, with `values[k]` for `Metavariable` k. A metavariable that is applied
    /// takes a lambda. `None` if a metavariable has no value.
    pub fn instantiate(&self, pattern: Term<'_>, values: &[Option<Term<'a>>]) -> Option<Term<'a>> {
        self.copy_pattern(pattern, values, &mut Vec::new())
    }

    fn copy_pattern(
        &self,
        pattern: Term<'_>,
        values: &[Option<Term<'a>>],
        bound: &mut Vec<Shape<'a>>,
    ) -> Option<Term<'a>> {
        let (op, node) = (pattern.op(), pattern.0);
        let mut args = TermList::new();
        match pattern.view() {
            (Op::Metavariable, _) => return *values.get(pattern.index())?,
            (Op::Bound, _) => {
                return Some(self.make_variable(op, pattern.index(), *bound.iter().rev().nth(pattern.index())?));
            }
            (Op::Lambda, &[domain, body]) => {
                let domain = self.copy_pattern(domain, values, bound)?;
                bound.push(domain.shape());
                let body = self.copy_pattern(body, values, bound)?;
                bound.pop();
                return Some(self.raw_lambda(node.hint, domain, body));
            }
            (_, parts) => {
                for &part in parts {
                    args.push(self.copy_pattern(part, values, bound)?);
                }
            }
        }
        let shape = match (op, pattern.shape()) {
            (Op::Symbol | Op::Part, Shape::Matrix(rows, columns)) => {
                Some(Shape::new(self.copy_pattern(rows, values, bound)?, self.copy_pattern(columns, values, bound)?))
            }
            (Op::Symbol | Op::Part | Op::Number, _) => Some(Shape::Scalar),
            _ => None,
        };
        Some(match node.data {
            Data::None => self.make(op, &args),
            data => self.intern(op, data, &args, shape, node.hint),
        })
    }

    /// Turns `symbols[k]` into `Metavariable` k, in the sizes of shapes too: the inverse of [`Self::instantiate`].
    pub fn with_metavariables(&self, term: Term<'a>, symbols: &[Term<'a>]) -> Term<'a> {
        self.map(term, &mut |part, _| {
            let index = symbols.iter().position(|&symbol| symbol == part)?;
            let shape = match part.shape() {
                Shape::Scalar => Shape::Scalar,
                Shape::Matrix(rows, columns) => {
                    Shape::Matrix(self.with_metavariables(rows, symbols), self.with_metavariables(columns, symbols))
                }
            };
            Some(self.make_variable(Op::Metavariable, index, shape))
        })
    }
}
