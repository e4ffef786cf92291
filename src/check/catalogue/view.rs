//! The forms in which a statement is compared with the catalogue: as written, without its outer scaling, and with
//! subexpressions as atoms.

use super::expression::{Atom, AtomKind, Expression, Function, Operation};
use super::lowering::{Lowering, Reading};
use crate::hir::predicates;
use crate::syntax::{BigOperator, Relation, Tree, queries};

const MAX_VIEWS: usize = 24;

/// `left relation right`, or an expression that stands alone.
#[derive(Clone, Copy)]
pub struct Statement<'t> {
    pub left: Option<&'t Tree>,
    pub relation: Relation,
    pub right: &'t Tree,
}

/// What the expression of a view is the value of.
#[derive(Clone, Debug)]
pub enum Subject {
    Absent,
    /// A name, with the id of its first argument if that is a symbol.
    Name(Atom, Option<usize>),
    /// `log p(x)` or `-log p(x)`.
    Logarithm {
        is_negated: bool,
    },
    /// The expression is the whole relation.
    Relation,
}

#[derive(Clone, Debug)]
pub struct View {
    pub expression: Expression,
    pub subject: Subject,
    /// All atoms by id, and the ids that the expression has.
    pub atoms: Vec<Atom>,
    pub ids: Vec<usize>,
    /// The upper limits of its sums that are single letters.
    pub limits: Vec<Expression>,
    pub has_functions: bool,
    pub is_approximate: bool,
    pub is_unscaled: bool,
    pub is_abstracted: bool,
}

/// The `x` of `f(x | θ)` and of `P(X = x)`.
fn find_argument(name: &Tree) -> Option<&Tree> {
    let first = predicates::split_call(name)?.1.parts.first()?;
    Some(queries::single_link(first).map_or(first, |(.., value)| value))
}

/// `expression` without one outer positive factor, sum, mean or optimiser.
fn remove_scaling(expression: &Expression) -> Option<Expression> {
    let is_scale = |factor: &Expression, rest: &[usize]| {
        let ids = factor.collect_atoms();
        let is_monomial = |node: &&Expression| !matches!(node.operation, Operation::Negate | Operation::Fold(_));
        ids.len() <= 1 && !ids.iter().any(|id| rest.contains(id)) && factor.collect_nodes().iter().all(is_monomial)
    };
    match (expression.operation, &expression.operands[..]) {
        (
            Operation::Fold(BigOperator::Sum | BigOperator::Min | BigOperator::ArgMin)
            | Operation::Call(Function::Expectation),
            [body],
        ) => Some(body.clone()),
        (Operation::Fold(BigOperator::Max | BigOperator::ArgMax), [body]) => {
            Some(Operation::Negate.apply([body.clone()]))
        }
        (Operation::Negate, [inner]) => Some(Expression { operands: vec![remove_scaling(inner)?], ..*expression }),
        (Operation::Divide, [inner, scale]) => is_scale(scale, &inner.collect_atoms()).then(|| inner.clone()),
        (Operation::Multiply, [scale, rest @ ..]) => {
            let inner = if let [only] = rest { only.clone() } else { Operation::Multiply.apply(rest) };
            let is_coefficient = matches!(scale.operation, Operation::Number(_) | Operation::Divide);
            (is_coefficient && is_scale(scale, &inner.collect_atoms())).then_some(inner)
        }
        _ => None,
    }
}

impl View {
    pub fn new(Statement { left, relation, right }: Statement<'_>, reading: Reading) -> View {
        let mut lowering = Lowering::new(left, right, reading);
        let name = left.filter(|_| !relation.is_order()).and_then(|left| {
            let lowered = lowering.lower_tree(left);
            let unsigned = if lowered.operation == Operation::Negate { &lowered.operands[0] } else { &lowered };
            if let (Operation::Call(Function::Log), [density]) = (unsigned.operation, &unsigned.operands[..])
                && density.get_atom().is_some()
            {
                return Some(Subject::Logarithm { is_negated: lowered.operation == Operation::Negate });
            }
            let is_square = lowered.operation == Operation::Power && lowered.operands[1] == 2.0.into();
            let atom = lowering.atoms[if is_square { &lowered.operands[0] } else { &lowered }.get_atom()?].clone();
            let argument = find_argument(left).and_then(|argument| lowering.lower_tree(argument).get_atom());
            (atom.kind != AtomKind::Subexpression).then_some(Subject::Name(atom, argument))
        });
        let (expression, subject) = match (left, name) {
            (Some(left), None) => (lowering.lower_relation(left, relation, right), Subject::Relation),
            (_, name) => (lowering.lower_tree(right), name.unwrap_or(Subject::Absent)),
        };
        let limits = std::mem::take(&mut lowering.limits).into_iter().filter(|limit| limit.name().is_some());
        View {
            limits: limits.map(|limit| lowering.lower_tree(limit)).collect(),
            ids: expression.collect_atoms(),
            expression,
            subject,
            atoms: lowering.atoms,
            has_functions: reading.has_functions,
            is_approximate: relation == Relation::Approximate,
            is_unscaled: false,
            is_abstracted: false,
        }
    }

    /// The right side.
    pub fn get_value(&self) -> &Expression {
        self.expression
            .operands
            .last()
            .filter(|_| matches!(self.subject, Subject::Relation))
            .unwrap_or(&self.expression)
    }

    pub fn with_expression(&self, expression: Expression) -> View {
        View { ids: expression.collect_atoms(), expression, ..self.clone() }
    }

    /// The view in which `part` is an atom, if its atoms occur nowhere else.
    fn abstract_part(&self, part: &Expression) -> Option<View> {
        let ids = Some(part.collect_atoms()).filter(|ids| (2..self.ids.len()).contains(&ids.len()))?;
        let is_opaque =
            matches!(part.operation, Operation::Add | Operation::Multiply | Operation::Fold(BigOperator::Sum));
        // The sign of a term stays visible.
        if !is_opaque || part.operands.len() == 1 && part.operation == Operation::Add {
            return None;
        }
        let atom = Operation::Atom { id: self.atoms.len(), binders: part.get_binders() };
        let replace = |node: &Expression| (node == part).then(|| Expression { span: node.span, ..atom.apply([]) });
        let mut view = self.with_expression(self.expression.substitute(&replace));
        view.atoms.push(Atom { key: 0, stem: String::new(), kind: AtomKind::Subexpression, has_accent: false });
        view.is_abstracted = true;
        ids.iter().all(|id| !view.ids.contains(id)).then_some(view)
    }

    /// The views of `statement`, the most literal first.
    pub fn collect_all(statement: Statement<'_>, has_functions: bool) -> Vec<View> {
        let mut views: Vec<View> = Vec::new();
        let add_view = |views: &mut Vec<View>, view: View| {
            if views.len() < MAX_VIEWS && views.iter().all(|known| known.expression != view.expression) {
                views.push(view);
            }
        };
        for is_greedy in [false, true] {
            let mut next = Some(View::new(statement, Reading { has_functions, is_greedy }));
            while let Some(view) = next {
                next = remove_scaling(&view.expression)
                    .map(|inner| View { is_unscaled: true, ..view.with_expression(inner) });
                add_view(&mut views, view);
            }
        }
        for index in 0..MAX_VIEWS {
            let Some(view) = views.get(index) else { break };
            let parts = view.expression.collect_nodes();
            let abstractions: Vec<View> = parts.into_iter().filter_map(|part| view.abstract_part(part)).collect();
            abstractions.into_iter().for_each(|view| add_view(&mut views, view));
        }
        views
    }
}
