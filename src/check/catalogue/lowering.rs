//! Syntax trees to expressions. It never fails: unknown notation becomes an atom.

use super::entries::find_count;
use super::expression::{Atom, AtomKind, Expression, Function, Operation};
use crate::conventions::Convention;
use crate::hir::predicates;
use crate::syntax::queries::{self, is_number, strip_scripts};
use crate::syntax::{BigOperator, Bracket, Kind, Operator, Relation, Separator, Sign, Tree};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

/// Evaluation is exponential in the depth of nested folds.
const MAX_FOLD_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// `f(x)` is an unspecified function of `x`, and no atom.
    pub has_functions: bool,
    /// `/` and `log` reach over the following factors, as in `x / 2σ`.
    pub is_greedy: bool,
}

#[derive(Default)]
pub struct Lowering<'t> {
    pub atoms: Vec<Atom>,
    /// The upper limits of the sums that start at 1.
    pub limits: Vec<&'t Tree>,
    reading: Reading,
    binders: Vec<Option<&'t Tree>>,
    /// The symbols that occur without a bracket after them, and so are no functions.
    values: Vec<&'t Tree>,
    /// The left side is `θ^{t+1}`, so that such a superscript is no exponent.
    is_iteration: bool,
}

fn is_bracket(tree: &Tree) -> bool {
    queries::is_arguments(strip_scripts(tree))
}

fn is_step_number(script: &Tree) -> bool {
    let first = queries::strip_grouping(script);
    Convention::Iteration.contains_some(if first.kind == Kind::Sum { first.parts[0].name() } else { first.name() })
}

/// The function that `head` names, if `bracket` follows it.
fn find_function(head: &Tree, bracket: Option<&Tree>) -> Option<Function> {
    let arguments =
        bracket.map(|bracket| queries::split_conditions(&strip_scripts(bracket).parts).0).unwrap_or_default();
    let is_event = |tree: &Tree| queries::single_link(tree).is_some_and(|(_, relation, _)| relation.is_order());
    // `tanh^{-1}` and `log^3` are other functions.
    if head.kind == Kind::Sup && predicates::is_literal(&head.parts[1]) && !is_number(&head.parts[1], "2") {
        return None;
    }
    Some(match (strip_scripts(head).name()?, &arguments[..]) {
        ("log" | "ln" | "lg" | "log2", _) => Function::Log,
        ("exp", _) => Function::Exp,
        ("det", _) => Function::Abs,
        ("tr" | "Tr" | "trace", _) => Function::Trace,
        ("tanh", _) => Function::Tanh,
        ("\\mathbb{E}", _) | ("E" | "\\mathbf{E}", [_]) => Function::Expectation,
        ("Var" | "var" | "\\mathbb{V}", _) => Function::Variance,
        ("Cov" | "cov", [_, _]) => Function::Covariance,
        ("max", [_, _]) => Function::Max,
        ("min", [_, _]) => Function::Min,
        ("\\Gamma", [_]) => Function::Gamma,
        ("B" | "Beta", [_, _]) => Function::Beta,
        (name, [event]) if is_event(event) && Convention::Operator.contains(name) => Function::Probability,
        _ => return None,
    })
}

impl<'t> Lowering<'t> {
    pub fn new(left: Option<&'t Tree>, right: &'t Tree, reading: Reading) -> Self {
        fn collect_values<'t>(tree: &'t Tree, values: &mut Vec<&'t Tree>) {
            for (index, part) in tree.parts.iter().enumerate() {
                if tree.kind != Kind::Product || !tree.parts.get(index + 1).is_some_and(is_bracket) {
                    values.extend(predicates::is_symbol(part).then_some(part));
                    if part.kind != Kind::Sub {
                        collect_values(part, values);
                    }
                }
            }
        }
        let is_iteration = left.is_some_and(|left| left.kind == Kind::Sup && is_step_number(&left.parts[1]));
        let mut lowering = Lowering { reading, is_iteration, ..Lowering::default() };
        collect_values(right, &mut lowering.values);
        lowering
    }

    fn hash_spelling(&self, tree: &Tree, hasher: &mut FxHasher, binders: &mut u8) {
        // `\mathbf{x_i}` has a bold index.
        let index = tree.name().map(queries::plain_letter).filter(|letter| Convention::Index.contains(letter));
        let is_bound = |binder: &Tree| binder == tree || index.is_some() && binder.name() == index;
        if let Some(depth) = self.binders.iter().rev().position(|binder| binder.is_some_and(is_bound)) {
            *binders |= 1 << depth;
            return 0.hash(hasher);
        }
        match (&tree.kind, &tree.parts[..]) {
            (&queries::INVISIBLE, [only]) => self.hash_spelling(only, hasher, binders),
            (_, []) | (Kind::Prime, [Tree { kind: Kind::Letter(_), .. }]) => queries::to_latex(tree).hash(hasher),
            (kind, parts) => {
                (std::mem::discriminant(kind), *kind == Kind::Signed(Sign::Minus), parts.len()).hash(hasher);
                if let Kind::Accent(accent) = kind {
                    accent.hash(hasher);
                }
                parts.iter().for_each(|part| self.hash_spelling(part, hasher, binders));
            }
        }
    }

    /// The atom that is spelled `first`, then `rest`.
    fn build_atom(&mut self, first: &Tree, rest: &[&Tree]) -> Expression {
        let (mut hasher, mut binders) = (FxHasher::default(), 0);
        [first].iter().chain(rest).for_each(|tree| self.hash_spelling(tree, &mut hasher, &mut binders));
        let key = hasher.finish();
        let id = self.atoms.iter().position(|atom| atom.key == key).unwrap_or(self.atoms.len());
        if id == self.atoms.len() {
            let kind = match rest.first() {
                _ if queries::is_derivative(first) => AtomKind::Derivative,
                Some(_) if first.kind == Kind::Prime => AtomKind::Derivative,
                Some(bracket) if queries::has_separator(bracket, Separator::DoubleBar) => AtomKind::Divergence,
                _ if queries::mentions_name(first, "KL") => AtomKind::Divergence,
                Some(_) => AtomKind::Call,
                None if strip_scripts(first).name().is_some() || matches!(first.kind, Kind::Accent(_)) => {
                    AtomKind::Symbol
                }
                None => AtomKind::Subexpression,
            };
            let stem = queries::plain_letter(strip_scripts(first).name().unwrap_or("?")).to_owned();
            let has_accent = strip_scripts(first)
                .name()
                .is_some_and(|name| ["\\hat", "\\bar"].iter().any(|accent| name.contains(accent)));
            self.atoms.push(Atom { key, stem, kind, has_accent });
        }
        Operation::Atom { id, binders }.apply([]).with_span(first.span.to(rest.last().unwrap_or(&first).span))
    }

    fn lower_all(&mut self, operation: Operation, trees: impl IntoIterator<Item = &'t Tree>) -> Expression {
        operation.apply(trees.into_iter().map(|tree| self.lower_tree(tree)).collect::<Vec<_>>())
    }

    pub fn lower_relation(&mut self, left: &'t Tree, relation: Relation, right: &'t Tree) -> Expression {
        let operation = match relation {
            Relation::Less | Relation::AtMost => Operation::AtMost,
            Relation::Greater | Relation::AtLeast => Operation::AtLeast,
            _ => Operation::Equal,
        };
        self.lower_all(operation, [left, right]).with_span(left.span.to(right.span))
    }

    pub fn lower_tree(&mut self, tree: &'t Tree) -> Expression {
        use Operation::{Add, Call, Divide, Multiply, Negate, Power, Transpose};
        let expression = match (&tree.kind, &tree.parts[..]) {
            (Kind::Number(digits), _) if let Ok(value) = digits.parse::<f64>() => value.into(),
            (Kind::Letter(name), _) if name == "\\pi" => std::f64::consts::PI.into(),
            (Kind::Letter(_) | Kind::Sub, _) if predicates::plain(tree) == "I" => 1.0.into(),
            (Kind::Word(word), _) if let Some(index) = find_count(word) => Operation::Count(index).apply([]),
            (Kind::Sum | Kind::Signed(Sign::Plus), parts) => self.lower_all(Add, parts),
            (Kind::Signed(Sign::Minus), parts) => self.lower_all(Negate, parts),
            (Kind::Product, parts) => self.lower_product(parts),
            (Kind::Fraction, parts) if !queries::is_derivative(tree) => self.lower_all(Divide, parts),
            (Kind::Root, parts @ [_]) => self.lower_all(Call(Function::Sqrt), parts),
            (Kind::Binomial, parts) => self.lower_all(Call(Function::Binomial), parts),
            (Kind::Factorial, parts) => self.lower_all(Call(Function::Factorial), parts),
            (Kind::Group(Bracket::Bar, _), parts @ [_]) => self.lower_all(Call(Function::Abs), parts),
            (Kind::Group(Bracket::DoubleBar, _), parts @ [_]) => self.lower_all(Call(Function::Norm), parts),
            (Kind::Group(Bracket::Angle, _), [left, _, right]) => {
                Multiply.apply([Transpose.apply([self.lower_tree(left)]), self.lower_tree(right)])
            }
            (_, [only]) if queries::is_arguments(tree) || tree.kind == queries::INVISIBLE => self.lower_tree(only),
            (Kind::Sub, [norm @ Tree { kind: Kind::Group(Bracket::DoubleBar, _), .. }, order])
                if norm.parts.len() == 1 && (is_number(order, "1") || is_number(order, "2")) =>
            {
                let function = if is_number(order, "1") { Function::OneNorm } else { Function::Norm };
                self.lower_all(Call(function), &norm.parts)
            }
            (Kind::Sup, [base, script]) if queries::is_named(base, "e") => {
                self.lower_all(Call(Function::Exp), [script])
            }
            (Kind::Sup, [base, script]) if queries::is_transpose_mark(script) => self.lower_all(Transpose, [base]),
            (Kind::Sup, parts @ [base, script]) if self.is_exponent(base, script) => self.lower_all(Power, parts),
            (Kind::Prime, parts @ [base])
                if is_bracket(base) || Convention::TransposedByPrime.contains(predicates::plain(base)) =>
            {
                self.lower_all(Transpose, parts)
            }
            (Kind::BigOperator(big), [lower, upper, body, ..]) if *big != BigOperator::Limit => {
                self.lower_fold(tree, *big, [lower, upper, body])
            }
            (Kind::Chain, [left, _, right]) if let Some((_, relation, _)) = queries::single_link(tree) => {
                self.lower_relation(left, relation, right)
            }
            // A condition is copied into the weight of "otherwise", so nesting would be exponential.
            (Kind::Cases, parts) if !parts.iter().any(|part| queries::any(part, &|node| node.kind == Kind::Cases)) => {
                return self.lower_cases(parts);
            }
            _ => self.build_atom(tree, &[]),
        };
        expression.with_span(tree.span)
    }

    fn is_exponent(&self, base: &Tree, script: &Tree) -> bool {
        let is_label = match &script.kind {
            Kind::Letter(name) => !name.contains(char::is_alphabetic) || name == "\\pi",
            Kind::Word(_) | Kind::Operator(_) | Kind::Missing => true,
            Kind::Signed(_) => script.parts.iter().all(Tree::is_missing),
            &queries::ROUND | &queries::SQUARE => !is_bracket(base),
            _ => false,
        };
        let is_step = self.is_iteration && is_step_number(script) && !is_bracket(base);
        !is_label && (!is_step || Convention::PowerBase.contains(predicates::plain(base)))
    }

    /// One branch that is not 0 stands for the whole, as in a density. Otherwise each is weighted by its condition.
    fn lower_cases(&mut self, parts: &'t [Tree]) -> Expression {
        let rows: Vec<_> = parts.as_chunks::<2>().0.iter().filter(|row| !predicates::is_zero(&row[0])).collect();
        if let [row] = rows[..] {
            return self.lower_tree(&row[0]);
        }
        let (mut terms, mut remainder) = (Vec::new(), vec![Expression::from(1.0)]);
        for row in rows {
            let weight = match row[1].is_missing() {
                true => Operation::Add.apply(remainder.clone()),
                false => self.lower_all(Operation::Call(Function::Probability), [&row[1]]),
            };
            remainder.push(Operation::Negate.apply([weight.clone()]));
            remainder.truncate(parts.len().min(MAX_FOLD_DEPTH));
            terms.push(Operation::Multiply.apply([self.lower_tree(&row[0]), weight]));
        }
        Operation::Add.apply(terms)
    }

    fn lower_fold(&mut self, tree: &'t Tree, big: BigOperator, [lower, upper, body]: [&'t Tree; 3]) -> Expression {
        let mut binders: Vec<_> = queries::list_variables(tree).into_iter().map(Some).collect();
        if binders.is_empty() {
            let mut index = None;
            body.walk(&mut |node| index = index.or(Convention::Index.contains_some(node.name()).then_some(node)));
            binders.push(index);
        }
        let depth = self.binders.len();
        if depth + binders.len() > MAX_FOLD_DEPTH {
            return self.build_atom(tree, &[]);
        }
        if big == BigOperator::Sum && queries::single_link(lower).is_some_and(|(.., start)| is_number(start, "1")) {
            self.limits.push(upper);
        }
        self.binders.extend(&binders);
        let body = self.lower_tree(body);
        self.binders.truncate(depth);
        let fold = Operation::Fold(if big == BigOperator::Integral { BigOperator::Sum } else { big });
        binders.iter().fold(body, |inner, _| fold.apply([inner]))
    }

    fn lower_product(&mut self, mut rest: &'t [Tree]) -> Expression {
        let mut factors = Vec::new();
        while let Some((first, tail)) = rest.split_first() {
            match first.kind {
                Kind::Operator(Operator::Divide) if !tail.is_empty() => {
                    rest = tail;
                    let operands = [build_product(std::mem::take(&mut factors)), self.take_operand(&mut rest)];
                    factors.push(lower_operation(Operation::Divide, operands.into()));
                }
                Kind::Operator(Operator::Times | Operator::Cross | Operator::Entrywise) => rest = tail,
                _ => factors.push(self.take_factor(&mut rest)),
            }
        }
        // The inner product in `y w^T x` is one subexpression.
        if factors.len() > 2 && factors[factors.len() - 2].operation == Operation::Transpose {
            let inner_product = build_product(factors.split_off(factors.len() - 2));
            factors.push(inner_product);
        }
        build_product(factors)
    }

    /// The operand of `/` or of a function without brackets. `rest` is not empty.
    fn take_operand(&mut self, rest: &mut &'t [Tree]) -> Expression {
        let mut factors = vec![self.take_factor(rest)];
        let is_end = |tree: &Tree| {
            matches!(tree.kind, Kind::Operator(_) | Kind::BigOperator(_)) || find_function(tree, None).is_some()
        };
        while self.reading.is_greedy && rest.first().is_some_and(|next| !is_end(next)) {
            factors.push(self.take_factor(rest));
        }
        build_product(factors)
    }

    fn is_call(&self, head: &Tree, bracket: &Tree) -> bool {
        let is_function =
            matches!(strip_scripts(head).kind, Kind::Word(_)) || Convention::Function.contains(predicates::plain(head));
        strip_scripts(head).name().is_some_and(|name| name != "e" || head.kind != Kind::Sup)
            && match &strip_scripts(bracket).parts[..] {
                [only] if only.kind != Kind::Chain => {
                    !self.values.iter().any(|&value| value == head || head.kind == Kind::Sup && *value == head.parts[0])
                        && (is_function && !(head.kind == Kind::Sup && only.kind == Kind::Sum)
                            || predicates::is_symbol(only))
                }
                _ => true,
            }
    }

    /// Takes one factor, with its arguments, from `rest`, which is not empty.
    fn take_factor(&mut self, rest: &mut &'t [Tree]) -> Expression {
        let (all, head) = (*rest, &rest[0]);
        *rest = &all[1..];
        let bracket = rest.first().filter(|next| is_bracket(next));
        let is_operator = strip_scripts(head).name() == Some("\\nabla")
            || queries::is_derivative(head) && queries::list_factors(&head.parts[0]).len() == 1;
        // `E[g^2]_t` is the name of a running average.
        let function = find_function(head, bracket).filter(|_| bracket.is_none_or(|bracket| bracket.kind != Kind::Sub));
        if self.reading.has_functions && function.is_none() {
            let (name, order) = match head.kind {
                _ if is_operator => (rest.first().unwrap_or(head), 1 + u8::from(head.kind == Kind::Sup)),
                Kind::Prime => (head, 1 + u8::from(head.parts[0].kind == Kind::Prime)),
                _ => (head, 0),
            };
            let after = &all[(1 + usize::from(is_operator)).min(all.len())..];
            if let Some(next) = after.first().filter(|next| is_bracket(next) && self.is_call(name, next)) {
                *rest = &after[1..];
                // The order of the variables on one side of a bar does not matter.
                let (variables, conditions) = queries::split_conditions(&strip_scripts(next).parts);
                let lists = [variables, conditions].into_iter().filter(|list| !list.is_empty());
                let operands: Vec<_> = lists
                    .map(|list| build_product(list.into_iter().map(|item| self.lower_tree(item)).collect()))
                    .collect();
                let call = Operation::Call(Function::Unspecified(order)).apply(operands);
                return self.apply_scripts(next, call.with_span(head.span.to(strip_scripts(next).span)));
            }
        }
        if queries::is_named(head, "E")
            && rest
                .first()
                .is_some_and(|next| predicates::is_symbol(next) && queries::is_capital(predicates::get_stem(next)))
        {
            *rest = &all[2..];
            return self
                .lower_all(Operation::Call(Function::Expectation), &all[1..2])
                .with_span(head.span.to(all[1].span));
        }
        let has_power = head.kind == Kind::Sup && is_number(&head.parts[1], "2") && !is_operator;
        let call = match (function, bracket) {
            (Some(function), Some(bracket)) => {
                *rest = &all[2..];
                self.lower_all(Operation::Call(function), queries::split_conditions(&strip_scripts(bracket).parts).0)
            }
            (Some(function), None) if !rest.is_empty() => Operation::Call(function).apply([self.take_operand(rest)]),
            (None, _) if is_operator && !rest.is_empty() => {
                let (atom_count, mut operand) = (self.atoms.len(), Vec::new());
                self.take_factor(rest);
                self.atoms.truncate(atom_count);
                operand.extend(&all[1..all.len() - rest.len()]);
                // The script of `∇f(x)^T` is about the gradient.
                let Some(last) = operand.pop_if(|last| is_bracket(last)) else {
                    return self.build_atom(head, &operand);
                };
                operand.push(strip_scripts(last));
                let derivative = self.build_atom(head, &operand);
                return self.apply_scripts(last, derivative);
            }
            (None, Some(bracket)) if bracket.kind == Kind::Sub && find_function(head, Some(bracket)).is_some() => {
                *rest = &all[2..];
                return self.build_atom(head, &[bracket]);
            }
            (None, Some(bracket)) if self.is_call(head, bracket) => {
                *rest = &all[2..];
                self.build_atom(if has_power { &head.parts[0] } else { head }, &[strip_scripts(bracket)])
            }
            _ => return self.lower_tree(head),
        };
        let last = &all[all.len() - rest.len() - 1];
        let call = if has_power { Operation::Power.apply([call, self.lower_tree(&head.parts[1])]) } else { call };
        match bracket {
            Some(bracket) => self.apply_scripts(bracket, call.with_span(head.span.to(strip_scripts(bracket).span))),
            None => call.with_span(head.span.to(last.span)),
        }
    }

    /// Applies to `call` the scripts that its `bracket` has, as in `f(x)^2`.
    fn apply_scripts(&mut self, bracket: &'t Tree, call: Expression) -> Expression {
        let span = call.span.unwrap_or(bracket.span).to(bracket.span);
        let Some(base) = bracket.parts.first().filter(|_| !queries::is_arguments(bracket)) else { return call };
        let inner = self.apply_scripts(base, call);
        let expression = match (&bracket.kind, bracket.parts.get(1)) {
            (Kind::Sup, Some(script)) if !queries::is_transpose_mark(script) => {
                Operation::Power.apply([inner, self.lower_tree(script)])
            }
            (Kind::Sup | Kind::Prime, _) => Operation::Transpose.apply([inner]),
            (Kind::Factorial, _) => Operation::Call(Function::Factorial).apply([inner]),
            _ => inner,
        };
        expression.with_span(span)
    }
}

/// A node that spans its operands.
fn lower_operation(operation: Operation, operands: Vec<Expression>) -> Expression {
    let span = operands.iter().filter_map(|operand| operand.span).reduce(|first, next| first.to(next));
    Expression { operation, operands, span }
}

fn build_product(mut factors: Vec<Expression>) -> Expression {
    if factors.len() == 1 { factors.remove(0) } else { lower_operation(Operation::Multiply, factors) }
}
