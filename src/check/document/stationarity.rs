//! The equation that "setting the derivative to zero" refers to.

use crate::hir::predicates;
use crate::syntax::{Kind, Relation, Tree, queries};

/// The variable that `estimate` is a value of: `w` for `\hat{w}`, `w^*` and `w_{MLE}`.
fn remove_decorations(estimate: &Tree) -> Tree {
    let is_label = |script: &Tree| {
        matches!(&script.kind, Kind::Word(word) if word.len() > 1)
            || matches!(script.name(), Some("*" | "\\bullet"))
            || script.kind == Kind::Product
                && script.parts.iter().all(|part| part.name().is_some_and(queries::is_capital))
    };
    match (&estimate.kind, &estimate.parts[..]) {
        (Kind::Letter(name), _) => {
            let inner = name.strip_prefix("\\hat{").and_then(|rest| rest.strip_suffix('}'));
            queries::make_letter(inner.unwrap_or(name), estimate.span)
        }
        (Kind::Sub | Kind::Sup, [base, script]) if is_label(script) => remove_decorations(base),
        (Kind::Sub | Kind::Sup, [base, script]) => {
            Tree { parts: vec![remove_decorations(base), script.clone()], ..estimate.clone() }
        }
        _ => estimate.clone(),
    }
}

pub fn replace_symbol(tree: &Tree, old: &Tree, new: &Tree) -> Tree {
    match tree.kind {
        _ if tree == old => Tree { span: tree.span, ..new.clone() },
        _ => {
            let parts = tree.parts.iter().map(|part| replace_symbol(part, old, new)).collect();
            Tree { kind: tree.kind.clone(), span: tree.span, parts }
        }
    }
}

/// `equation` with its unknown spelled as `left` spells it, if `left` is an estimate that `equation` lacks.
pub fn rename_unknown(equation: &Tree, left: &Tree) -> Option<Tree> {
    let variable = remove_decorations(left);
    let has_symbol = |symbol: &Tree| queries::any(equation, &|node| node == symbol);
    // `w_j` stays as it is, and so would no longer be an entry of the unknown.
    let has_entries = queries::any(equation, &|node| node.kind == Kind::Sub && node.parts[0] == variable);
    (predicates::is_symbol(left) && !has_symbol(left) && has_symbol(&variable) && !has_entries)
        .then(|| replace_symbol(equation, &variable, left))
}

/// That the derivative vanishes which `equation` computes, or of the objective which it states. `left` starts the
/// result.
pub fn build_condition(equation: &Tree, left: &Tree) -> Option<Tree> {
    let (head, Relation::Equal, value) = queries::single_link(equation)? else { return None };
    let zero = Tree::leaf(Kind::Number("0".into()), value.span);
    if queries::list_factors(head).first().is_some_and(queries::is_derivative) {
        return (!predicates::is_zero(value)).then(|| predicates::make_chain(value, Relation::Equal, &zero));
    }
    let (variables, objective) = match &value.parts[..] {
        [lower, _, body] if predicates::is_objective(value) && value.kind != Kind::Sum => (vec![lower], body),
        _ if predicates::is_name(head) && !predicates::is_objective(value) => {
            (predicates::collect_arguments(head).0, value)
        }
        _ => return None,
    };
    let own = remove_decorations(left);
    let variable = match variables[..] {
        _ if predicates::is_symbol(left) => &own,
        [only] => only,
        _ => return None,
    };
    if !predicates::is_symbol(variable) || !queries::any(objective, &|node| node == variable) {
        return None;
    }
    let partial = queries::make_letter("\\partial", value.span);
    let below = Tree { kind: Kind::Product, span: value.span, parts: vec![partial.clone(), variable.clone()] };
    let operator = Tree { kind: Kind::Fraction, span: value.span, parts: vec![partial, below] };
    let operand = Tree::node(queries::ROUND, value.span, vec![objective.clone()]);
    let derivative = Tree { kind: Kind::Product, span: value.span, parts: vec![operator, operand] };
    Some(predicates::make_chain(&derivative, Relation::Equal, &zero))
}
