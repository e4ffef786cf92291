//! Scalars, vectors and matrices: the shape of each term, and where shapes don't fit.

use super::{Op, Term, TermArena};

/// Sizes are closed terms, compared as they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shape<'a> {
    Scalar,
    /// Rows and columns, not both 1.
    Matrix(Term<'a>, Term<'a>),
}

impl<'a> Shape<'a> {
    pub fn new(rows: Term<'a>, columns: Term<'a>) -> Self {
        if rows.is_one() && columns.is_one() { Shape::Scalar } else { Shape::Matrix(rows, columns) }
    }

    pub fn transposed(self) -> Self {
        match self {
            Shape::Scalar => self,
            Shape::Matrix(rows, columns) => Shape::Matrix(columns, rows),
        }
    }

    pub fn is_column(self) -> bool {
        matches!(self, Shape::Matrix(_, columns) if columns.is_one())
    }

    pub fn is_row(self) -> bool {
        self.transposed().is_column()
    }

    pub fn is_square(self) -> bool {
        self == self.transposed()
    }
}

/// The operands of `term` have shapes that don't fit.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch<'a> {
    pub term: Term<'a>,
    pub left: Shape<'a>,
    /// `None` if one operand alone is at fault, as in the inverse of a matrix that is not square.
    pub right: Option<Shape<'a>>,
}

impl<'a> TermArena<'a> {
    /// Rows and columns.
    pub fn get_dimensions(&self, shape: Shape<'a>) -> (Term<'a>, Term<'a>) {
        match shape {
            Shape::Scalar => (self.int(1), self.int(1)),
            Shape::Matrix(rows, columns) => (rows, columns),
        }
    }

    pub fn rows(&self, term: Term<'a>) -> Term<'a> {
        self.get_dimensions(term.shape()).0
    }

    pub fn columns(&self, term: Term<'a>) -> Term<'a> {
        self.get_dimensions(term.shape()).1
    }

    /// A sum of sizes, written in one way whatever their order.
    pub fn total_size(&self, sizes: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        let (mut count, mut symbolic) = (0_i64, Vec::new());
        for size in sizes {
            for &part in size.parts(Op::Add) {
                match part.integer() {
                    Some(n) => count = count.saturating_add(n),
                    None => symbolic.push(part),
                }
            }
        }
        symbolic.sort();
        symbolic.extend((count != 0).then(|| self.int(count)));
        self.add(&symbolic)
    }

    pub(super) fn infer_shape(&self, op: Op, index: usize, args: &[Term<'a>]) -> Shape<'a> {
        match (op, args) {
            (Op::Identity, &[n]) => Shape::new(n, n),
            (Op::Zero | Op::Space, &[rows, columns]) => Shape::new(rows, columns),
            (Op::Add | Op::Mul | Op::Finite, _) => {
                args.iter().find(|arg| !arg.is_scalar()).map_or(Shape::Scalar, |arg| arg.shape())
            }
            (Op::MatMul, &[first, .., last]) => Shape::new(self.rows(first), self.columns(last)),
            (Op::Transpose, &[matrix]) => matrix.shape().transposed(),
            (Op::Diagonal, &[vector]) => Shape::new(self.rows(vector), self.rows(vector)),
            (Op::Block, _) => Shape::new(
                self.total_size(args.iter().step_by(index.max(1)).map(|&block| self.rows(block))),
                self.total_size(args.iter().take(index).map(|&block| self.columns(block))),
            ),
            (Op::Stack, &[f]) => Shape::new(f.domain().body(), self.columns(f)),
            (Op::Derivative, &[f, point]) if f.is_scalar() => point.shape(),
            (Op::Derivative, &[f, point]) if !point.is_scalar() => Shape::new(self.rows(f), self.rows(point)),
            (Op::Covariance, &[a, b, _]) => Shape::new(self.rows(a), self.rows(b)),
            (Op::ArgMax | Op::ArgMin | Op::Such, &[f]) => f.domain().shape(),
            (Op::Lambda | Op::Support | Op::If, &[.., last]) => last.shape(),
            (
                Op::Local
                | Op::Pow
                | Op::Apply
                | Op::Inverse
                | Op::Hadamard
                | Op::Sum
                | Op::Product
                | Op::Integral
                | Op::Derivative
                | Op::Limit
                | Op::Expect
                | Op::Image,
                &[first, ..],
            ) => first.shape(),
            (_, &[only]) if op.is_entrywise() => only.shape(),
            _ => Shape::Scalar,
        }
    }

    /// The first position in `term` where shapes don't fit.
    pub fn find_mismatch(&self, term: Term<'a>) -> Option<Mismatch<'a>> {
        term.0.summary.misfit.then_some(())?;
        let here = self.find_shape_conflict(term.op(), term.index(), term.args());
        here.map(|(left, right)| Mismatch { term, left, right })
            .or_else(|| term.visit_args().iter().find_map(|&arg| self.find_mismatch(arg)))
    }

    pub(super) fn find_shape_conflict(
        &self,
        op: Op,
        index: usize,
        args: &[Term<'a>],
    ) -> Option<(Shape<'a>, Option<Shape<'a>>)> {
        let pair = |a: Term<'a>, b: Term<'a>| (a.shape(), Some(b.shape()));
        let lone = |a: Term<'a>, fits: bool| (!fits).then_some((a.shape(), None));
        let neighbours = |args: &[Term<'a>], fit: &dyn Fn(Term<'a>, Term<'a>) -> bool| {
            args.windows(2).find(|two| !fit(two[0], two[1])).map(|two| pair(two[0], two[1]))
        };
        match (op, args) {
            (_, args) if args.iter().all(|arg| arg.is_scalar()) => None,
            (Op::Add | Op::Hadamard | Op::Eq | Op::Ne | Op::Proportional | Op::UpToConstant, args)
            | (Op::If, [_, args @ ..]) => neighbours(args, &|a, b| a.shape() == b.shape()),
            (Op::Mul, args) => {
                let mut matrices = args.iter().filter(|arg| !arg.is_scalar());
                Some(pair(*matrices.next()?, *matrices.next()?))
            }
            (Op::MatMul, args) => neighbours(args, &|a, b| self.columns(a) == self.rows(b)),
            (Op::Pow, &[base, exponent]) => {
                lone(base, base.shape().is_square()).or(lone(exponent, exponent.is_scalar()))
            }
            (
                Op::Inverse | Op::Trace | Op::Det | Op::Product | Op::PositiveDefinite | Op::PositiveSemidefinite,
                &[a],
            ) => lone(a, a.shape().is_square()),
            (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Max | Op::Min | Op::Binomial | Op::Beta, &[a, b]) => {
                Some(pair(a, b))
            }
            (op, &[f]) if op.is_optimiser() => lone(f, false),
            (Op::Diagonal, &[a]) => lone(a, a.shape().is_column()),
            (Op::Stack, &[f]) => lone(f, f.shape().is_row()),
            (Op::Derivative, &[f, point]) if !f.is_scalar() && !point.is_scalar() => {
                (!f.shape().is_column() || !point.shape().is_column()).then(|| pair(f, point))
            }
            (Op::Covariance, &[a, b, _]) => {
                (!self.columns(a).is_one() || !self.columns(b).is_one()).then(|| pair(a, b))
            }
            (Op::Block, blocks) => {
                let width = index.max(1);
                let across = blocks.chunks(width).find_map(|row| neighbours(row, &|a, b| self.rows(a) == self.rows(b)));
                let mut down = blocks.iter().zip(blocks.iter().skip(width));
                across.or_else(|| down.find(|(a, b)| self.columns(**a) != self.columns(**b)).map(|(a, b)| pair(*a, *b)))
            }
            _ => None,
        }
    }
}
