//! Random formulas of every kind, in a tree that owes nothing to the product's terms.

use fastrand::Rng;
use std::fmt;

/// What every formula may take for granted.
pub const GIVENS: [&str; 9] = [
    "s > 0",
    "n \\in \\mathbb{N}",
    "u \\in \\mathbb{R}^m",
    "v \\in \\mathbb{R}^m",
    "A \\in \\mathbb{R}^{m \\times m}",
    "M \\in \\mathbb{R}^{m \\times m}",
    "S \\in \\mathbb{R}^{m \\times m}",
    "S = S^\\top",
    "X, Y \\text{ random}",
];

/// A head such as `+`, `sum` or `x`, with its arguments.
#[derive(Clone, PartialEq)]
pub struct Formula(pub String, pub Vec<Formula>);

pub fn node(head: &str, args: &[&Formula]) -> Formula {
    Formula(head.into(), args.iter().map(|&arg| arg.clone()).collect())
}

pub fn leaf(name: &str) -> Formula {
    node(name, &[])
}

/// The bound variables in scope, and whether this is inside a mean.
#[derive(Clone, Default)]
pub struct Scope {
    indices: Vec<&'static str>,
    integrated: bool,
    random: bool,
}

pub fn generate_scalar(rng: &mut Rng, depth: usize, scope: &Scope) -> Formula {
    let Some(below) = depth.checked_sub(1).filter(|_| rng.u8(..8) > 0) else { return generate_scalar_leaf(rng, scope) };
    let heads = [
        "+", "+", "-", "*", "*", "/", "^", "^", "exp", "log", "sqrt", "abs", "max", "sum", "sum", "prod", "d", "int",
        "E", "dot", "tr", "det", "norm", "p",
    ];
    let head = heads[rng.usize(..heads.len())];
    let mut inner = scope.clone();
    let args = match head {
        "+" | "-" | "*" | "/" | "max" => vec![generate_scalar(rng, below, scope), generate_scalar(rng, below, scope)],
        "^" => {
            vec![
                generate_scalar(rng, below, scope),
                leaf(["2", "2", "3", "-1", "-2", "0.5", "1.5", "n", "a"][rng.usize(..9)]),
            ]
        }
        "sum" | "prod" if scope.indices.len() < 2 => {
            let index = ["i", "j"][scope.indices.len()];
            let low = if rng.u8(..6) == 0 { scope.indices.first().copied().unwrap_or("2") } else { "1" };
            let high = [leaf("n"), leaf("n"), leaf("3"), node("+", &[&leaf("n"), &leaf("1")])][rng.usize(..4)].clone();
            inner.indices.push(index);
            vec![leaf(index), leaf(low), high, generate_scalar(rng, below, &inner)]
        }
        "int" if !scope.integrated => {
            inner.integrated = true;
            vec![generate_polynomial(rng, below, &inner)]
        }
        "E" => {
            inner.random = true;
            vec![generate_scalar(rng, below, &inner)]
        }
        "dot" => vec![generate_vector(rng, below), generate_vector(rng, below)],
        "norm" => vec![generate_vector(rng, below)],
        "tr" | "det" => vec![generate_matrix(rng, below)],
        "p" => [["f", ""], ["f", "g"], ["f,g", ""], ["g", "f,h"], ["f,h", "g"], ["h", "g"]][rng.usize(..6)]
            .map(leaf)
            .to_vec(),
        "exp" | "log" | "sqrt" | "abs" | "d" => vec![generate_scalar(rng, below, scope)],
        _ => return generate_scalar_leaf(rng, scope),
    };
    Formula(head.into(), args)
}

/// An integrand that is sure to be integrable.
fn generate_polynomial(rng: &mut Rng, depth: usize, scope: &Scope) -> Formula {
    match depth.checked_sub(1) {
        Some(below) => node(
            ["+", "*", "-"][rng.usize(..3)],
            &[&generate_polynomial(rng, below, scope), &generate_polynomial(rng, below, scope)],
        ),
        None if rng.bool() => leaf("t"),
        None => generate_scalar_leaf(rng, scope),
    }
}

fn generate_scalar_leaf(rng: &mut Rng, scope: &Scope) -> Formula {
    match rng.u8(..4) {
        0 | 1 if !scope.indices.is_empty() => {
            let index = leaf(scope.indices[rng.usize(..scope.indices.len())]);
            if rng.u8(..5) == 0 { index } else { node(["c", "z"][rng.usize(..2)], &[&index]) }
        }
        1 | 2 if scope.random => leaf(["X", "Y"][rng.usize(..2)]),
        _ => leaf(["x", "x", "y", "a", "s", "n", "1", "2", "-1", "3"][rng.usize(..10)]),
    }
}

fn generate_vector(rng: &mut Rng, depth: usize) -> Formula {
    match (depth.checked_sub(1), rng.u8(..4)) {
        (Some(below), 0) => node("+", &[&generate_vector(rng, below), &generate_vector(rng, below)]),
        (Some(below), 1) => node("@", &[&generate_matrix(rng, below), &generate_vector(rng, below)]),
        (Some(below), 2) => node("scale", &[&leaf(["a", "s", "2"][rng.usize(..3)]), &generate_vector(rng, below)]),
        _ => leaf(["u", "v"][rng.usize(..2)]),
    }
}

fn generate_matrix(rng: &mut Rng, depth: usize) -> Formula {
    match (depth.checked_sub(1), rng.u8(..7)) {
        (Some(below), 0) => node("+", &[&generate_matrix(rng, below), &generate_matrix(rng, below)]),
        (Some(below), 1) => node("@", &[&generate_matrix(rng, below), &generate_matrix(rng, below)]),
        (Some(below), 2) => node("T", &[&generate_matrix(rng, below)]),
        (Some(below), 3) => node("inv", &[&generate_matrix(rng, below)]),
        (Some(below), 4) => node("scale", &[&leaf(["a", "s", "2"][rng.usize(..3)]), &generate_matrix(rng, below)]),
        _ => leaf(["A", "M", "S"][rng.usize(..3)]),
    }
}

impl Formula {
    pub fn contains_symbol(&self, name: &str) -> bool {
        self.0 == name || self.1.iter().any(|arg| arg.contains_symbol(name))
    }

    pub fn is_scalar(&self) -> bool {
        match self.0.as_str() {
            "u" | "v" | "A" | "M" | "S" | "@" | "T" | "inv" | "scale" => false,
            "+" | "-" => self.1[0].is_scalar(),
            _ => true,
        }
    }

    pub fn substitute(&self, name: &str, value: &Formula) -> Formula {
        if self.0 == name {
            value.clone()
        } else {
            Formula(self.0.clone(), self.1.iter().map(|arg| arg.substitute(name, value)).collect())
        }
    }
}

/// LaTeX, with every bracket that could matter.
impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.as_str(), &self.1[..]) {
            (name, []) if name.starts_with('-') => write!(out, "({name})"),
            (name, []) => write!(out, "{name}"),
            (sign @ ("+" | "-"), [a, b]) => write!(out, "({a} {sign} {b})"),
            ("*" | "scale" | "@", [a, b]) => write!(out, "({a} \\cdot {b})"),
            ("/", [a, b]) => write!(out, "\\frac{{{a}}}{{{b}}}"),
            ("^", [a, b]) if b.1.is_empty() => write!(out, "\\left({a}\\right)^{{{}}}", b.0),
            ("^", [a, b]) => write!(out, "\\left({a}\\right)^{{1 \\cdot {b}}}"),
            ("sqrt", [a]) => write!(out, "\\sqrt{{{a}}}"),
            ("abs", [a]) => write!(out, "\\left|({a})\\right|"),
            ("max", [a, b]) => write!(out, "\\max({a}, {b})"),
            (name @ ("sum" | "prod"), [index, low, high, body]) => {
                write!(out, "(\\{name}_{{{index}={low}}}^{{{high}}} {body})")
            }
            ("d", [a]) => write!(out, "(\\frac{{d}}{{dx}} \\left[{a}\\right])"),
            ("int", [a]) => write!(out, "(\\int_0^1 {a} \\, dt)"),
            ("E", [a]) => write!(out, "\\mathbb{{E}}[{a}]"),
            ("dot", [a, b]) => write!(out, "({a}^\\top \\cdot {b})"),
            ("norm", [a]) => write!(out, "\\left\\|{a}\\right\\|_2"),
            ("T", [a]) => write!(out, "({a}^\\top)"),
            ("inv", [a]) => write!(out, "({a}^{{-1}})"),
            ("p", [events, given]) if given.0.is_empty() => write!(out, "p({events})"),
            ("p", [events, given]) => write!(out, "p({events} \\mid {given})"),
            (name @ ("c" | "z"), [index]) => write!(out, "{name}_{{{index}}}"),
            (name, args) => write!(out, "(\\operatorname{{{name}}}({}))", args[0]),
        }
    }
}
