//! True rewrites, and the mistakes that people make.

use super::formula::{Formula, leaf, node};
use fastrand::Rng;

type Edits = fn(&Formula) -> Vec<Formula>;

/// Applies one of the edits that fit somewhere in `formula`, if any does.
pub fn apply_random_edit(rng: &mut Rng, formula: &Formula, edits: Edits) -> Option<Formula> {
    rng.choice(list_all_edits(formula, edits))
}

fn list_all_edits(formula: &Formula, edits: Edits) -> Vec<Formula> {
    let mut all = edits(formula);
    let fixed = match formula.0.as_str() {
        "sum" | "prod" => 3,
        "p" | "c" | "z" => 2,
        _ => 0,
    };
    for at in fixed..formula.1.len() - usize::from(formula.0 == "^") {
        all.extend(list_all_edits(&formula.1[at], edits).into_iter().map(|arg| replace_argument(formula, at, arg)));
    }
    all
}

fn replace_argument(formula: &Formula, at: usize, arg: Formula) -> Formula {
    let mut changed = formula.clone();
    changed.1[at] = arg;
    changed
}

fn make_binary(head: &str, a: &Formula, b: &Formula) -> Formula {
    node(head, &[a, b])
}

/// The head of a formula, the head of its last argument, and that argument's own arguments.
fn split_formula(formula: &Formula) -> (&str, &str, &[Formula]) {
    formula.1.last().map_or((&formula.0, "", &[]), |last| (&formula.0, &last.0, &last.1))
}

/// Each result is defined, and equal, wherever `formula` is defined.
pub fn list_true_rewrites(formula: &Formula) -> Vec<Formula> {
    let (args, one) = (&formula.1, leaf("1"));
    let wrap = |inner: &Formula| replace_argument(formula, args.len() - 1, inner.clone());
    let size = |a: &Formula| node("abs", &[a]);
    let fixed = |a: &Formula| match formula.0.as_str() {
        "sum" => !a.contains_symbol(&args[0].0) && args[1] == one,
        "int" => !a.contains_symbol("t"),
        "d" => !a.contains_symbol("x"),
        _ => !a.contains_symbol("X") && !a.contains_symbol("Y"),
    };
    let mut all = match split_formula(formula) {
        ("sum" | "int" | "E" | "tr" | "T" | "dot" | "@" | "*" | "scale", sign @ ("+" | "-"), [a, b]) => {
            vec![make_binary(sign, &wrap(a), &wrap(b))]
        }
        ("sum" | "int" | "E", "*", [a, b]) if fixed(a) => vec![make_binary("*", a, &wrap(b))],
        ("prod" | "abs" | "det", "*" | "@", [a, b]) => vec![make_binary("*", &wrap(a), &wrap(b))],
        ("prod", "exp", [a]) => vec![node("exp", &[&node("sum", &[&args[0], &args[1], &args[2], a])])],
        ("sum", "sum", [j, low, high, body]) if *low == one => vec![node("sum", &[j, low, high, &wrap(body)])],
        ("log", "*", [a, b]) => vec![make_binary("+", &wrap(&size(a)), &wrap(&size(b)))],
        ("log", "/", [a, b]) => vec![make_binary("-", &wrap(&size(a)), &wrap(&size(b)))],
        ("log", "exp", [a]) | ("exp", "log", [a]) | ("T", "T", [a]) | ("inv", "inv", [a]) => vec![a.clone()],
        ("log", "prod", [i, low, high, a]) => vec![node("sum", &[i, low, high, &wrap(&size(a))])],
        ("exp", "+", [a, b]) => vec![make_binary("*", &wrap(a), &wrap(b))],
        ("sqrt", "*", [a, b]) => vec![make_binary("*", &wrap(&size(a)), &wrap(&size(b)))],
        ("sqrt", "^", [a, power]) if power.0 == "2" => vec![size(a)],
        ("d", "exp", [a]) => vec![make_binary("*", &args[0], &wrap(a))],
        ("d", "log", [a]) => vec![make_binary("/", &wrap(a), a)],
        ("T" | "inv", "@", [a, b]) => vec![make_binary("@", &wrap(b), &wrap(a))],
        ("tr", "@", [a, b]) => vec![wrap(&make_binary("@", b, a))],
        ("tr" | "det", "T", [a]) => vec![wrap(a)],
        ("dot", "@", [a, b]) => vec![make_binary("dot", &make_binary("@", &node("T", &[a]), &args[0]), b)],
        ("norm", ..) => vec![node("sqrt", &[&make_binary("dot", &args[0], &args[0])])],
        ("p", given, _) if !given.is_empty() => vec![make_binary(
            "/",
            &make_binary("p", &leaf(&format!("{},{given}", args[0].0)), &leaf("")),
            &make_binary("p", &args[1], &leaf("")),
        )],
        ("^", "2", _) => vec![make_binary("*", &args[0], &args[0])],
        ("S", ..) => vec![node("T", &[formula])],
        _ => Vec::new(),
    };
    match formula.0.as_str() {
        head @ ("+" | "*" | "max" | "dot") => all.push(make_binary(head, &args[1], &args[0])),
        "/" => all.push(make_binary("*", &args[0], &make_binary("^", &args[1], &leaf("-1")))),
        "sum" => {
            let (index, shift) = (&args[0], |bound: &Formula| make_binary("+", bound, &one));
            all.push(node(
                "sum",
                &[
                    index,
                    &shift(&args[1]),
                    &shift(&args[2]),
                    &args[3].substitute(&index.0, &make_binary("-", index, &one)),
                ],
            ));
        }
        _ => {}
    }
    all
}

/// Common algebraic errors. Most results are false.
pub fn list_mutations(formula: &Formula) -> Vec<Formula> {
    let args = &formula.1;
    let wrap = |inner: &Formula| replace_argument(formula, args.len() - 1, inner.clone());
    let mut all = match split_formula(formula) {
        ("log" | "sqrt" | "abs" | "exp" | "det" | "inv" | "prod" | "norm", "+", [a, b]) => {
            vec![make_binary("+", &wrap(a), &wrap(b))]
        }
        ("sum" | "E" | "int" | "d" | "tr" | "sqrt", "*" | "@", [a, b]) => vec![make_binary("*", &wrap(a), &wrap(b))],
        ("T" | "inv", "@", [a, b]) => vec![make_binary("@", &wrap(a), &wrap(b))],
        ("sqrt", "^", [a, _]) => vec![a.clone()],
        ("det" | "norm", "scale", [c, a]) => vec![make_binary("*", c, &wrap(a))],
        ("E" | "d", inner @ ("exp" | "log" | "abs" | "sqrt"), [a]) => vec![node(inner, &[&wrap(a)])],
        ("@", ..) if args[1].contains_symbol("u") || args[1].contains_symbol("v") => {
            vec![make_binary("@", &node("T", &[&args[0]]), &args[1])]
        }
        ("@" | "-" | "/", ..) => vec![make_binary(&formula.0, &args[1], &args[0])],
        ("p", given, _) if !given.is_empty() => vec![make_binary("p", &args[1], &args[0]), wrap(&leaf(""))],
        _ => Vec::new(),
    };
    match (formula.0.as_str(), &args[..]) {
        ("+", [a, b]) => all.extend([make_binary("-", a, b), a.clone()]),
        ("abs" | "T" | "inv" | "max", [a, ..]) => all.push(a.clone()),
        ("^", [Formula(head, inner), power]) if head == "^" => {
            all.push(make_binary("^", &inner[0], &make_binary("*", &inner[1], power)))
        }
        ("sum" | "prod", [_, low, high, _]) => all.extend(
            [(1, low), (2, high)].map(|(at, bound)| replace_argument(formula, at, make_binary("+", bound, &leaf("1")))),
        ),
        ("c", [index]) => all.push(node("z", &[index])),
        (_, []) if formula.is_scalar() => {
            all.extend([leaf("y"), make_binary("*", &leaf("2"), formula), node("abs", &[formula])])
        }
        _ => {}
    }
    all
}
