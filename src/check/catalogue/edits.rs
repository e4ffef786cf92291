//! The small edits that may turn an expression into a standard formula, and their LaTeX.

use super::entries::get_counts;
use super::expression::{Expression, Function, Operation};
use crate::syntax::{BigOperator, Span};
use Operation::{Add, Call, Divide, Multiply, Negate, Number, Power, Transpose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EditKind {
    Sign,
    Direction,
    Negation,
    Transposition,
    Exponent,
    Number,
    Symbol,
    Function,
    Factor,
    Term,
}

/// Whether `operand` may be an unmatched term or factor. Other constants and longer operands are written on purpose.
fn is_droppable(operand: &Expression) -> bool {
    match (operand.operation, &operand.operands[..]) {
        (Add | Negate, [inner]) | (Power, [inner, Expression { operation: Number(_), .. }]) => is_droppable(inner),
        (Number(value), _) => [1.0, 2.0, std::f64::consts::PI].contains(&value),
        (operation, _) => matches!(operation, Operation::Atom { .. } | Operation::Count(_)),
    }
}

/// The replacements for `node`. `leaves` has an occurrence of each atom that may be written in its position.
pub fn propose_edits(node: &Expression, leaves: &[&Expression]) -> Vec<(EditKind, Expression)> {
    let mut edits = Vec::new();
    let mut add = |kind, replacement| edits.push((kind, replacement));
    let copy = || node.clone();
    let with_operands = |operands: Vec<Expression>| node.operation.apply(operands);
    match (node.operation, &node.operands[..]) {
        (Operation::AtMost, operands) => return vec![(EditKind::Direction, Operation::AtLeast.apply(operands))],
        (Operation::AtLeast, operands) => return vec![(EditKind::Direction, Operation::AtMost.apply(operands))],
        (Operation::Equal, _) => return Vec::new(),
        (Negate, [inner]) => return vec![(EditKind::Sign, inner.clone())],
        (Add, [inner]) => return vec![(EditKind::Sign, Negate.apply([inner.clone()]))],
        (Number(value), _) => {
            let others = [value + 1.0, value - 1.0, value * 2.0, value / 2.0];
            others
                .into_iter()
                .filter(|other| other.fract() == 0.0 && *other > 0.0)
                .for_each(|other| add(EditKind::Number, other.into()));
        }
        (Operation::Count(_), _) => {
            (0..get_counts().len()).for_each(|other| add(EditKind::Symbol, Operation::Count(other).apply([])));
        }
        (Operation::Atom { .. }, _) => leaves.iter().for_each(|&leaf| add(EditKind::Symbol, leaf.clone())),
        (Transpose, [inner]) => add(EditKind::Transposition, inner.clone()),
        (Power | Call(Function::Sqrt), [base, ..]) => add(EditKind::Exponent, base.clone()),
        (Call(Function::Log | Function::Exp | Function::Factorial | Function::Abs), [inner]) => {
            add(EditKind::Function, inner.clone());
        }
        // `1 - log p` for `log(1 - p)`.
        (Add, [one @ Expression { operation: Number(1.0), .. }, Expression { operation: Negate, operands, .. }])
            if let [Expression { operation: Call(Function::Log), operands: argument, .. }] = &operands[..] =>
        {
            let complement = Add.apply([one.clone(), Negate.apply(argument.clone())]);
            add(EditKind::Exponent, Call(Function::Log).apply([complement]));
        }
        (Call(Function::Max), operands) => add(EditKind::Direction, Call(Function::Min).apply(operands)),
        (Call(Function::Min), operands) => add(EditKind::Direction, Call(Function::Max).apply(operands)),
        (Divide | Call(Function::Binomial | Function::Unspecified(_)), [first, second]) => {
            add(EditKind::Symbol, with_operands(vec![second.clone(), first.clone()]));
        }
        _ => {}
    }
    for (index, operand) in node.operands.iter().enumerate() {
        let mut others = node.operands.clone();
        // The exponent belongs outside the bracket.
        if let (Add | Operation::Fold(BigOperator::Sum) | Call(Function::Expectation), Power) =
            (node.operation, operand.operation)
        {
            others[index] = operand.operands[0].clone();
            add(EditKind::Exponent, Power.apply([with_operands(others.clone()), operand.operands[1].clone()]));
        }
        others.remove(index);
        let is_small = is_droppable(operand);
        match node.operation {
            Add if is_small => add(EditKind::Term, with_operands(others)),
            Multiply if is_small => add(EditKind::Factor, with_operands(others)),
            Divide if index == 1 && is_small => add(EditKind::Factor, others.remove(0)),
            Power
                if index == 0
                    && matches!(operand.operation, Operation::Fold(BigOperator::Sum) | Call(Function::Expectation)) =>
            {
                let power = Power.apply([operand.operands[0].clone(), others.remove(0)]);
                add(EditKind::Exponent, operand.operation.apply([power]));
            }
            _ => {}
        }
    }
    add(EditKind::Negation, Negate.apply([copy()]));
    if !matches!(node.operation, Number(_)) {
        add(EditKind::Transposition, Transpose.apply([copy()]));
        add(EditKind::Exponent, Power.apply([copy(), 2.0.into()]));
        add(EditKind::Exponent, Power.apply([copy(), (-1.0).into()]));
        add(EditKind::Exponent, Call(Function::Sqrt).apply([copy()]));
        add(EditKind::Number, Multiply.apply([2.0.into(), copy()]));
        add(EditKind::Number, Divide.apply([copy(), 2.0.into()]));
        add(EditKind::Term, Add.apply([copy(), Negate.apply([1.0.into()])]));
        add(EditKind::Term, Add.apply([copy(), 1.0.into()]));
        add(EditKind::Term, Add.apply([1.0.into(), Negate.apply([copy()])]));
        [Function::Log, Function::Factorial]
            .into_iter()
            .for_each(|name| add(EditKind::Function, Call(name).apply([copy()])));
    }
    for &leaf in leaves {
        [leaf.clone(), Negate.apply([leaf.clone()])]
            .into_iter()
            .for_each(|term| add(EditKind::Term, Add.apply([copy(), term])));
    }
    let factors = leaves.iter().flat_map(|&leaf| [leaf.clone(), Power.apply([leaf.clone(), 2.0.into()])]);
    for factor in factors.chain([std::f64::consts::PI.into()]) {
        add(EditKind::Factor, Multiply.apply([factor.clone(), copy()]));
        add(EditKind::Factor, Divide.apply([copy(), factor]));
    }
    edits
}

/// `expression` in LaTeX. A node that the author wrote keeps its spelling in `text`.
pub fn write_latex(expression: &Expression, text: &str) -> Option<String> {
    if let Some(span) = expression.span {
        return text.get(span.range()).map(|source| strip_braces(source).unwrap_or(source).to_owned());
    }
    let parts: Vec<String> =
        expression.operands.iter().map(|operand| write_latex(operand, text)).collect::<Option<_>>()?;
    let enclose = |index: usize, is_base: bool| {
        let (operand, part) = (&expression.operands[index], &parts[index]);
        let needs_brackets = matches!(operand.operation, Add | Negate) || is_base && !operand.operands.is_empty();
        if needs_brackets && !is_enclosed(part) { format!("({part})") } else { part.clone() }
    };
    Some(match (expression.operation, &parts[..]) {
        (Number(std::f64::consts::PI), _) => "\\pi".into(),
        (Number(value), _) => value.to_string(),
        (Operation::Count(index), _) => (*get_counts().get(index)?).into(),
        (Add, [first, rest @ ..]) => rest.iter().fold(first.clone(), |sum, term| {
            format!("{sum} {}{term}", if term.starts_with(['+', '-', '−']) { "" } else { "+ " })
        }),
        (Negate, [_]) => format!("- {}", enclose(0, false)),
        (Multiply, _) => (0..parts.len()).map(|index| enclose(index, false)).collect::<Vec<_>>().join(" "),
        (Divide, [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
        (Power, [_, exponent]) if exponent.len() == 1 => format!("{}^{exponent}", enclose(0, true)),
        (Power, [_, exponent]) => format!("{}^{{{exponent}}}", enclose(0, true)),
        (Transpose, [_]) => format!("{}^\\top", enclose(0, true)),
        (Call(Function::Sqrt), [radicand]) => format!("\\sqrt{{{radicand}}}"),
        (Call(Function::Log), [_]) => format!("\\log {}", enclose(0, false)),
        (Call(Function::Factorial), [_]) => format!("{}!", enclose(0, true)),
        (Call(Function::Expectation), [inner]) => format!("\\mathbb{{E}}[{inner}]"),
        (Call(Function::Binomial), [above, below]) => format!("\\binom{{{above}}}{{{below}}}"),
        (Call(Function::Max), [first, second]) => format!("\\max({first}, {second})"),
        (Call(Function::Min), [first, second]) => format!("\\min({first}, {second})"),
        (Operation::AtMost | Operation::AtLeast, [left, right]) => {
            let between = Span { start: expression.operands[0].span?.end, end: expression.operands[1].span?.start };
            let between = text.get(between.range())?;
            let pairs =
                [("\\le", "\\ge"), ("<", ">"), ("≤", "≥"), ("⩽", "⩾")].into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            let (old, new) = pairs.into_iter().find(|(old, _)| between.contains(old))?;
            format!("{left}{}{right}", between.replacen(old, new, 1))
        }
        _ => return None,
    })
}

/// The contents of `latex`, if it is one group in braces.
pub fn strip_braces(latex: &str) -> Option<&str> {
    let inner = latex.strip_prefix('{')?.strip_suffix('}')?;
    let track_depth =
        |depth: usize, byte: u8| (depth + usize::from(byte == b'{')).checked_sub(usize::from(byte == b'}'));
    inner.bytes().try_fold(0, track_depth).map(|_| inner)
}

/// Whether `latex` is one bracket.
fn is_enclosed(latex: &str) -> bool {
    crate::syntax::queries::is_arguments(&crate::syntax::parse_statement(latex))
}
