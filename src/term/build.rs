//! Constructors. They merge nested sums and products, but keep the author's order and work nothing out.

use super::node::Data;
use super::{Number, Op, Role, Shape, Term, TermArena};
use smallvec::SmallVec;

/// A short list of terms that needs no allocation.
pub type TermList<'a> = SmallVec<Term<'a>, 8>;

impl<'a> TermArena<'a> {
    /// Any term whose head carries no number or name.
    #[inline]
    pub fn make(&self, op: Op, args: &[Term<'a>]) -> Term<'a> {
        let is_as_given = match op {
            Op::Add | Op::Mul => args.len() > 1 && args.iter().all(|arg| arg.op() != op),
            _ => op == Op::Pow || op.is_entrywise() || (Op::Lt..=Op::Not).contains(&op),
        };
        if is_as_given { self.make_compound(op, args) } else { self.make_normalised(op, args) }
    }

    #[inline(never)]
    fn make_compound(&self, op: Op, args: &[Term<'a>]) -> Term<'a> {
        self.intern(op, Data::None, args, None, "")
    }

    fn make_normalised(&self, op: Op, args: &[Term<'a>]) -> Term<'a> {
        match (op, args) {
            (Op::MatMul, _) => self.product(args),
            (Op::Add, []) => self.int(0),
            (Op::Mul, []) => self.int(1),
            (Op::And, []) => self.make(Op::True, &[]),
            (Op::Or, []) => self.make(Op::False, &[]),
            (Op::Add | Op::Mul | Op::And | Op::Or, &[only]) => only,
            _ if op.is_associative() && args.iter().any(|arg| arg.op() == op) => {
                let mut flat = TermList::new();
                args.iter().flat_map(|arg| arg.parts(op)).for_each(|&part| flat.push(part));
                self.make(op, &flat)
            }
            // A 1 × 1 matrix is a scalar.
            (Op::Transpose | Op::Trace | Op::Det | Op::Diagonal | Op::Entry, &[a, ..]) if a.is_scalar() => a,
            (Op::Inverse, &[a]) if a.is_scalar() => self.recip(a),
            (Op::Hadamard, &[a, b]) if a.is_scalar() && b.is_scalar() => self.mul(args),
            (Op::Eq | Op::Ne, &[a, b]) if b.integer() == Some(0) && !a.is_scalar() => {
                self.make(op, &[a, self.zero(a.shape())])
            }
            (Op::Identity, &[n]) if n.is_one() => n,
            (Op::Zero, &[rows, columns]) if rows.is_one() && columns.is_one() => self.int(0),
            (Op::Space, &[rows, columns]) if rows.is_one() && columns.is_one() => self.reals(),
            (Op::Apply, &[f, first, ref rest @ ..]) if f.op() == Op::Lambda => match rest {
                [] => self.apply_lambda(f, first),
                _ => self.apply(self.apply_lambda(f, first), rest),
            },
            _ => self.make_compound(op, args),
        }
    }

    /// `term` with other arguments.
    pub fn rebuild(&self, term: Term<'a>, args: &[Term<'a>]) -> Term<'a> {
        match (term.op(), args) {
            _ if term.args() == args => term,
            (Op::Part, &[tuple]) => self.make_part(tuple, term.index(), term.shape()),
            (Op::Lambda | Op::Local | Op::Block | Op::Label | Op::Distribution, _) => {
                self.intern(term.op(), term.0.data, args, None, term.0.hint)
            }
            (op, _) => self.make(op, args),
        }
    }

    #[inline]
    pub fn int(&self, n: i64) -> Term<'a> {
        self.number(&n.into())
    }

    /// The number of values of `index`, where the text does not name it.
    pub fn make_implicit_count(&self, index: &str) -> Term<'a> {
        self.scalar(&format!(r"\mathrm{{count}}_{{{index}}}"))
    }

    /// A real scalar that is not random.
    pub fn scalar(&self, name: &str) -> Term<'a> {
        self.symbol(name, Role::Value, Shape::Scalar, false)
    }

    /// The joint distribution that `p`, `P` and `Pr` speak of.
    pub fn default_measure(&self) -> Term<'a> {
        self.symbol("p", Role::Function, Shape::Scalar, false)
    }

    pub fn reals(&self) -> Term<'a> {
        self.make(Op::Reals, &[])
    }

    pub fn zero(&self, shape: Shape<'a>) -> Term<'a> {
        match shape {
            Shape::Scalar => self.int(0),
            Shape::Matrix(rows, columns) => self.make(Op::Zero, &[rows, columns]),
        }
    }

    /// All values of a shape.
    pub fn make_space(&self, shape: Shape<'a>) -> Term<'a> {
        match shape {
            Shape::Scalar => self.reals(),
            Shape::Matrix(rows, columns) => self.make(Op::Space, &[rows, columns]),
        }
    }

    pub fn add(&self, terms: &[Term<'a>]) -> Term<'a> {
        self.make(Op::Add, terms)
    }

    /// Scalars times at most one vector or matrix.
    pub fn mul(&self, factors: &[Term<'a>]) -> Term<'a> {
        self.make(Op::Mul, factors)
    }

    /// Factors of any shapes, side by side. Each run from a row to a column becomes a scalar.
    pub fn product(&self, factors: &[Term<'a>]) -> Term<'a> {
        if factors.iter().all(|factor| factor.is_scalar()) {
            return self.mul(factors);
        }
        let (mut scalars, mut word) = (TermList::new(), TermList::new());
        let close = |word: &[Term<'a>]| match word {
            &[only] => only,
            _ => self.make_compound(Op::MatMul, word),
        };
        for factor in factors {
            if factor.is_scalar() {
                scalars.push(*factor);
                continue;
            }
            for &matrix in factor.parts(Op::MatMul) {
                word.push(matrix);
                if matrix.shape().is_column()
                    && let Some(start) = word.iter().rposition(|earlier| earlier.shape().is_row())
                {
                    scalars.push(close(&word[start..]));
                    word.truncate(start);
                }
            }
        }
        scalars.extend((!word.is_empty()).then(|| close(&word)));
        self.mul(&scalars)
    }

    pub fn neg(&self, term: Term<'a>) -> Term<'a> {
        self.scale(&(-1).into(), term)
    }

    /// `factor * term`, merged with a number that leads `term`.
    pub fn scale(&self, factor: &Number, term: Term<'a>) -> Term<'a> {
        let factors = term.parts(Op::Mul);
        let (coefficient, rest) = match factors[0].number() {
            Some(number) => (factor * number, &factors[1..]),
            None => (factor.clone(), factors),
        };
        if coefficient.is_one() { self.mul(rest) } else { self.mul(&prepend_term(self.number(&coefficient), rest)) }
    }

    pub fn sub(&self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        self.add(&[a, self.neg(b)])
    }

    pub fn pow(&self, base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
        self.make(Op::Pow, &[base, exponent])
    }

    pub fn recip(&self, term: Term<'a>) -> Term<'a> {
        self.pow(term, self.int(-1))
    }

    /// `a / b` for a scalar `b`. A quotient of numbers is a number.
    pub fn div(&self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        match (a.number(), b.number().and_then(Number::recip)) {
            (Some(a), Some(inverse)) => self.number(&(a * &inverse)),
            _ if a.is_one() => self.recip(b),
            _ => self.mul(&[a, self.recip(b)]),
        }
    }

    pub fn sqrt(&self, term: Term<'a>) -> Term<'a> {
        self.pow(term, self.div(self.int(1), self.int(2)))
    }

    pub fn transpose(&self, term: Term<'a>) -> Term<'a> {
        self.make(Op::Transpose, &[term])
    }

    pub fn apply(&self, head: Term<'a>, args: &[Term<'a>]) -> Term<'a> {
        self.make(Op::Apply, &prepend_term(head, args))
    }
}

fn prepend_term<'a>(first: Term<'a>, rest: &[Term<'a>]) -> TermList<'a> {
    let mut all = TermList::new();
    all.push(first);
    rest.iter().for_each(|&term| all.push(term));
    all
}
