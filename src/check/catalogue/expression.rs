//! A formula as arithmetic on atoms. An atom is whatever the arithmetic does not look into: `x_i`, `p(x | z)`, `∇J`.

use crate::syntax::{BigOperator, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Log,
    Exp,
    Sqrt,
    Abs,
    Norm,
    OneNorm,
    Trace,
    Gamma,
    Factorial,
    Beta,
    Binomial,
    Tanh,
    Max,
    Min,
    Expectation,
    Variance,
    Covariance,
    Probability,
    /// The derivative of this order of an unspecified function.
    Unspecified(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Number(f64),
    /// An index into the catalogue's counts, such as `TP`, which no renaming changes.
    Count(usize),
    /// Bit `k` of `binders` is set if the atom depends on the index of the `k`-th enclosing fold, innermost first.
    Atom {
        id: usize,
        binders: u8,
    },
    Add,
    Negate,
    Multiply,
    Divide,
    Power,
    Transpose,
    Call(Function),
    /// A sum, an integral, a product or an optimum over one index.
    Fold(BigOperator),
    Equal,
    AtMost,
    AtLeast,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub operation: Operation,
    pub operands: Vec<Expression>,
    /// It is `None` for a node that the author did not write.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomKind {
    Symbol,
    Call,
    Derivative,
    Divergence,
    Subexpression,
}

#[derive(Clone, Debug)]
pub struct Atom {
    /// A hash of its spelling, without the names of bound indices.
    pub key: u64,
    /// Its letter, without font, accents, scripts and arguments.
    pub stem: String,
    pub kind: AtomKind,
    /// It is an estimate or a mean, by its hat or bar.
    pub has_accent: bool,
}

impl Operation {
    pub fn apply(self, operands: impl Into<Vec<Expression>>) -> Expression {
        Expression { operation: self, operands: operands.into(), span: None }
    }
}

impl From<f64> for Expression {
    fn from(value: f64) -> Self {
        Operation::Number(value).apply([])
    }
}

/// Expressions are equal if they differ only in their spans.
impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation && self.operands == other.operands
    }
}

impl Expression {
    pub fn with_span(self, span: Span) -> Self {
        Expression { span: Some(span), ..self }
    }

    /// Every node, parents first.
    pub fn collect_nodes(&self) -> Vec<&Expression> {
        let (mut nodes, mut visited_count) = (vec![self], 0);
        while let Some(&node) = nodes.get(visited_count) {
            nodes.extend(&node.operands);
            visited_count += 1;
        }
        nodes
    }

    pub fn contains_operation(&self, operation: Operation) -> bool {
        self.operation == operation || self.operands.iter().any(|operand| operand.contains_operation(operation))
    }

    pub fn count_occurrences(&self) -> usize {
        usize::from(self.get_atom().is_some()) + self.operands.iter().map(Expression::count_occurrences).sum::<usize>()
    }

    /// The number of binary operations and functions. Signs and `=` are free.
    pub fn count_operations(&self) -> usize {
        let own_count = match self.operation {
            Operation::Add | Operation::Multiply => self.operands.len().saturating_sub(1),
            Operation::Negate | Operation::Equal => 0,
            _ => usize::from(!self.operands.is_empty()),
        };
        own_count + self.operands.iter().map(Expression::count_operations).sum::<usize>()
    }

    pub fn get_atom(&self) -> Option<usize> {
        if let Operation::Atom { id, .. } = self.operation { Some(id) } else { None }
    }

    /// The distinct atoms, in ascending order.
    pub fn collect_atoms(&self) -> Vec<usize> {
        let mut ids: Vec<usize> = self.collect_nodes().into_iter().filter_map(Expression::get_atom).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The enclosing folds on which it depends, as in [`Operation::Atom`].
    pub fn get_binders(&self) -> u8 {
        let inner = self.operands.iter().fold(0, |binders, operand| binders | operand.get_binders());
        match self.operation {
            Operation::Atom { binders, .. } => binders,
            Operation::Fold(_) => inner >> 1,
            _ => inner,
        }
    }

    /// A copy in which each outermost node that has a replacement is replaced.
    pub fn substitute(&self, find_replacement: &impl Fn(&Expression) -> Option<Expression>) -> Expression {
        find_replacement(self).unwrap_or_else(|| {
            let operands = self.operands.iter().map(|operand| operand.substitute(find_replacement)).collect();
            Expression { operands, ..*self }
        })
    }
}
