//! Every kind of term, with its arguments and what it means.

use serde::{Deserialize, Serialize};

/// The head of a term. `f` and `g` below stand for [`Op::Lambda`] terms, the only binder.
///
/// A term is undefined wherever one of its arguments is, except in the branch that [`Op::If`] does
/// not take. There is no minus, quotient or root: `-a` is `(-1) a`, `a / b` is `a b^-1`, `√a` is
/// `a^(1/2)` and `e` is `exp(1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(u8)]
pub enum Op {
    // Leaves.
    /// An exact rational.
    Number,
    /// A named value, family, function or set. For the last three, the shape is that of their values.
    Symbol,
    /// The variable of the `index`-th enclosing lambda, counted from the inside.
    Bound,
    /// `[domain]`: the variable of an opened lambda, which stands for any element of its domain.
    Local,
    /// The `index`-th variable of a rule.
    Metavariable,
    Pi,
    /// Only as a bound, a limit or the order of a norm: it is not a number.
    Infinity,
    /// `[n]`
    Identity,
    /// `[rows, columns]`: the zero vector or matrix.
    Zero,

    // Arithmetic.
    /// `[terms..]`, all of one shape.
    Add,
    /// `[factors..]`, of which at most one is not a scalar.
    Mul,
    /// `[base, exponent]`. `0^0 = 1`. A negative base needs a rational exponent with an odd
    /// denominator, and a square matrix a natural one.
    Pow,
    /// `[head, arguments..]`: `f(x)`, `x_i` or `x^{(i)}`, by the head's role. `φ_j(x)` nests two.
    /// An unspecified function is smooth and defined everywhere.
    Apply,

    // Functions of one argument, taken entry by entry on a vector or matrix.
    Exp,
    Log,
    Abs,
    Sign,
    Floor,
    Ceil,
    Sigmoid,
    Sin,
    Cos,
    Tan,
    Arcsin,
    Arccos,
    Arctan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    /// Undefined at 0, -1, -2, ...
    Gamma,
    Digamma,
    Trigamma,
    /// `Γ(x + 1)`
    Factorial,

    // Functions of two scalars.
    /// `[n, k]`: for an integer `k`, `n (n-1) ... (n-k+1) / k!`, and 0 if `k < 0`. Else by `Γ`.
    Binomial,
    /// `[a, b]`, both positive.
    Beta,
    Max,
    Min,
    /// `[proposition]`: 1 where it holds, else 0.
    Indicator,
    /// `[proposition, then, otherwise]`
    If,

    // Matrices. A vector is a column, and a 1 × 1 matrix is a scalar.
    /// `[factors..]` in order, none a scalar.
    MatMul,
    Transpose,
    Inverse,
    Trace,
    Det,
    /// `[matrix, row, column]`, from 1. A vector's `x_i` is `[x, i, 1]`.
    Entry,
    /// `[x, p]`: the entrywise p-norm, so Frobenius for `p = 2`. `p = 0` counts non-zero entries.
    Norm,
    /// `[a, b]`: the entrywise product.
    Hadamard,
    /// `[vector]`: the square matrix with this diagonal.
    Diagonal,
    /// `[blocks..]` row by row, `index` to a row. A block may be a scalar.
    Block,
    /// `[f]` over `Range(1, n)`: the matrix whose i-th row is `f(i)`, a scalar or a row vector.
    Stack,

    // Binders.
    /// `[domain, body]`
    Lambda,
    /// `[f]`. Zero over an empty range; over an infinite one, the limit of the partial sums.
    Sum,
    /// `[f]`
    Product,
    /// `[f]`. Over a [`Op::Support`] it is the same thing as [`Op::Sum`].
    Integral,
    /// `[f, point]`. By a scalar, it has the body's shape. Of a scalar, it has the variable's shape
    /// (the gradient). Of a vector by a vector, it is the Jacobian: one row for each entry of the body.
    Derivative,
    /// `[f, point]`, approached from within the domain of `f`. The point may be `±∞`.
    Limit,
    /// `[f]`: the set of maximisers, among the points of the domain where the body is defined.
    /// Equated with a value, it says that the value is the only one.
    ArgMax,
    ArgMin,
    /// `[f]`: `max` or `sup`, over the same points as [`Op::ArgMax`].
    Supremum,
    Infimum,
    /// `[parts..]`: an element of a [`Op::Cartesian`], or any list that is not a vector.
    Tuple,
    /// `[tuple]`: its `index`-th part, from 0. `argmax_{w,b}` binds one variable with two parts.
    Part,

    // Probability.
    /// `[indices..]`: which random variable is meant, by `name`. No binder captures the name.
    Label,
    /// `[label, value]`: that random variable takes this value. `p(x)` holds `At(Label x, x)`.
    At,
    /// `[events..]`, in no order: [`Op::At`] terms, and in an expectation's condition also propositions.
    Events,
    /// `[measure, events, conditions]`: a density or mass of the joint distribution that `measure` names.
    /// `p`, `P` and `Pr` are all [`super::TermArena::default_measure`]. `p(x; θ)` and `p_θ(x)` condition on `θ`.
    Prob,
    /// `[body, conditions]`: the mean over the random symbols. `P(X < 1)` is the mean of an indicator.
    Expect,
    /// `[a, b, conditions]`: `E[a bᵀ] - E[a] E[b]ᵀ`. A variance has `a = b`.
    Covariance,
    /// `[parameters..]`: the distribution in `grammar/` with this `name`.
    Distribution,
    /// `[distribution, point]`: zero outside the distribution's support.
    Density,

    // Sets. A set has the shape of its elements. A set that is only a symbol is not empty, and finite
    // if it is summed over.
    Reals,
    Integers,
    /// `[rows, columns]`: all vectors or matrices of that shape.
    Space,
    /// `[low, high]`: the integers from `low` to `high`, both integers or infinite.
    Range,
    /// `[from, to]`: the bounds of an integral, in either order. They may be infinite.
    Span,
    /// `[f]`: the elements of the domain of `f` for which its body holds.
    Such,
    /// `[elements..]`, taken to be distinct when summed over.
    Finite,
    /// `[f]`: `{x_1, ..., x_n}`, taken to be distinct when summed over.
    Image,
    /// `[label]` or `[label, set]`: all values of a random variable, with the set if it is known.
    /// Sums and integrals over it are against the variable's own measure: counting if the set is discrete.
    Support,
    /// `[sets..]`
    Cartesian,

    // Propositions. Those about random symbols hold almost surely.
    True,
    False,
    /// `[a, b]`. Only `Eq` and `Ne` compare anything other than scalars.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// `[element, set]`, where the set may be an arg max or arg min.
    In,
    Not,
    And,
    Or,
    Implies,
    Iff,
    /// `[f]`. As a given, it speaks of the points where its body is defined.
    ForAll,
    /// `[f, g]` over one domain: `f = c g` for a non-zero `c` that is free of the variable.
    Proportional,
    /// `[f, g]` over one domain: `f = g + c` for a `c` that is free of the variable.
    UpToConstant,
    /// `[matrix]`, which includes that it is symmetric.
    PositiveDefinite,
    PositiveSemidefinite,
    /// `[events, events, conditions]`. Only the labels count, and the random symbols in the values.
    Independent,
    /// `[At(label, value), distribution, conditions]`: `x | conditions ~ law`.
    Follows,
    /// `[f]`
    Convex,
    /// Derivatives may pass under integrals and expectations.
    Regular,
}

impl Op {
    /// More than the largest `op as usize`.
    pub const COUNT: usize = Op::Regular as usize + 1;

    /// Whether this is one of the functions that are taken entry by entry.
    pub fn is_entrywise(self) -> bool {
        (Op::Exp..=Op::Factorial).contains(&self)
    }

    /// Whether this is `=`, `≠`, `<`, `≤`, `>` or `≥`.
    pub fn is_comparison(self) -> bool {
        (Op::Eq..=Op::Ge).contains(&self)
    }

    pub fn is_proposition(self) -> bool {
        self >= Op::True
    }

    pub fn is_optimiser(self) -> bool {
        (Op::ArgMax..=Op::Infimum).contains(&self)
    }

    /// Whether the arguments, if any, only describe the term and are no operands.
    pub fn is_leaf(self) -> bool {
        self <= Op::Zero || self == Op::Space
    }

    /// Whether nested uses merge into one.
    pub fn is_associative(self) -> bool {
        self.is_commutative() || self == Op::MatMul
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::Events | Op::And | Op::Or)
    }
}

/// A set of [`Op`]s.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct OpSet([u64; 2]);

impl OpSet {
    pub const fn of(ops: &[Op]) -> OpSet {
        let (mut bits, mut rest) = ([0; 2], ops);
        while let [op, more @ ..] = rest {
            bits[*op as usize / 64] |= 1 << (*op as usize % 64);
            rest = more;
        }
        OpSet(bits)
    }

    pub fn has(self, op: Op) -> bool {
        self.0[op as usize / 64] >> (op as usize % 64) & 1 == 1
    }

    pub fn union(self, other: OpSet) -> OpSet {
        OpSet([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn is_subset(self, other: OpSet) -> bool {
        self.0[0] & !other.0[0] | self.0[1] & !other.0[1] == 0
    }
}
