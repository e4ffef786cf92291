//! A plain evaluator, written apart from the refuter so that the two can't share an error. Undefined is NaN.

use super::formula::Formula;
use fastrand::Rng;
use std::collections::HashMap;

type Matrix = Vec<Vec<f64>>;

#[derive(Clone)]
pub struct Assignment {
    values: HashMap<String, Matrix>,
    /// Three equally likely outcomes of `X` and `Y`, and a joint table of the bits `f`, `g` and `h`.
    outcomes: [[f64; 2]; 3],
    table: [f64; 8],
    seed: u64,
}

fn build_matrix(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Matrix {
    (0..rows).map(|row| (0..columns).map(|column| entry(row, column)).collect()).collect()
}

fn transpose(a: &Matrix) -> Matrix {
    build_matrix(a[0].len(), a.len(), |row, column| a[column][row])
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    build_matrix(a.len(), b[0].len(), |row, column| (0..b.len()).map(|k| a[row][k] * b[k][column]).sum())
}

fn compute_cofactor(a: &Matrix, row: usize, column: usize) -> f64 {
    let minor =
        build_matrix(a.len() - 1, a.len() - 1, |r, c| a[r + usize::from(r >= row)][c + usize::from(c >= column)]);
    compute_determinant(&minor) * if (row + column).is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn compute_determinant(a: &Matrix) -> f64 {
    if a.is_empty() { 1.0 } else { (0..a.len()).map(|column| a[0][column] * compute_cofactor(a, 0, column)).sum() }
}

impl Assignment {
    pub fn random(rng: &mut Rng) -> Assignment {
        let (size, count, seed) = (rng.usize(2..4), rng.u8(1..5), rng.u64(..));
        let mut draw = || rng.f64() * 4.0 - 2.0;
        let mut values: HashMap<String, Matrix> = HashMap::new();
        for (names, rows, columns) in [("xyas", 1, 1), ("uv", size, 1), ("AMS", size, size)] {
            values.extend(names.chars().map(|name| (name.to_string(), build_matrix(rows, columns, |_, _| draw()))));
        }
        values
            .insert("S".into(), build_matrix(size, size, |row, column| values["S"][row.min(column)][row.max(column)]));
        let (outcomes, table) = ([(); 3].map(|()| [draw(), draw()]), [(); 8].map(|()| draw() + 2.1));
        let scale = values["s"][0][0].abs();
        Assignment { values, outcomes, table, seed }.bind_variable("s", scale).bind_variable("n", count.into())
    }

    fn bind_variable(&self, name: &str, value: f64) -> Assignment {
        let mut assignment = self.clone();
        assignment.values.insert(name.into(), vec![vec![value]]);
        assignment
    }

    /// The probability that each named bit is 1.
    fn compute_probability(&self, names: &str) -> f64 {
        let mask: usize =
            ['f', 'g', 'h'].iter().enumerate().map(|(bit, name)| usize::from(names.contains(*name)) << bit).sum();
        (0..8).filter(|outcome| outcome & mask == mask).map(|outcome| self.table[outcome]).sum::<f64>()
            / self.table.iter().sum::<f64>()
    }

    pub fn evaluate_scalar(&self, formula: &Formula) -> f64 {
        Some(self.evaluate_matrix(formula)[0][0]).filter(|value| value.abs() < 1e6).unwrap_or(f64::NAN)
    }

    fn evaluate_matrix(&self, Formula(head, args): &Formula) -> Matrix {
        let (number, value) =
            (|at: usize| self.evaluate_scalar(&args[at]), |at: usize| self.evaluate_matrix(&args[at]));
        let apart = |value: f64| if value.abs() < 1e-6 { f64::NAN } else { value };
        let scalar = match head.as_str() {
            name if args.is_empty() => {
                return name.parse().map_or_else(|_| self.values[name].clone(), |number| vec![vec![number]]);
            }
            sign @ ("+" | "-") => {
                let (a, b) = (value(0), value(1));
                return build_matrix(a.len(), a[0].len(), |row, column| {
                    a[row][column] + b[row][column] * if sign == "+" { 1.0 } else { -1.0 }
                });
            }
            "scale" => return value(1).iter().map(|row| row.iter().map(|entry| entry * number(0)).collect()).collect(),
            "@" => return multiply(&value(0), &value(1)),
            "dot" => return multiply(&transpose(&value(0)), &value(1)),
            "T" => return transpose(&value(0)),
            "inv" => {
                let a = value(0);
                return build_matrix(a.len(), a.len(), |row, column| {
                    compute_cofactor(&a, column, row) / apart(compute_determinant(&a))
                });
            }
            "*" => number(0) * number(1),
            "/" => number(0) / apart(number(1)),
            "^" => apart(number(0)).powf(number(1)) + 0.0 * (number(0) + number(1)),
            "exp" => number(0).exp(),
            "log" => apart(number(0)).ln(),
            "sqrt" => apart(number(0)).sqrt(),
            "abs" => apart(number(0)).abs(),
            "max" => number(0).max(number(1)) + 0.0 * apart(number(0) - number(1)),
            "sum" | "prod" => {
                let each = (number(1) as i64..=number(2) as i64)
                    .map(|index| self.bind_variable(&args[0].0, index as f64).evaluate_scalar(&args[3]));
                if head == "sum" { each.sum() } else { each.product() }
            }
            "d" => {
                let at = |step: f64| self.bind_variable("x", self.values["x"][0][0] + step).evaluate_scalar(&args[0]);
                let slope = |step: f64| (at(step) - at(-step)) / (2.0 * step);
                Some(slope(1e-3))
                    .filter(|fine| (fine - slope(2e-3)).abs() < 1e-4 * (1.0 + fine.abs()))
                    .unwrap_or(f64::NAN)
            }
            "int" => {
                let weight = |k: u8| if k == 0 || k == 32 { 1.0 } else { 2.0 + 2.0 * f64::from(k % 2) };
                (0..=32)
                    .map(|k| weight(k) * self.bind_variable("t", f64::from(k) / 32.0).evaluate_scalar(&args[0]))
                    .sum::<f64>()
                    / 96.0
            }
            "E" => {
                self.outcomes
                    .iter()
                    .map(|[x, y]| self.bind_variable("X", *x).bind_variable("Y", *y).evaluate_scalar(&args[0]))
                    .sum::<f64>()
                    / 3.0
            }
            "norm" => value(0).iter().map(|row| row[0] * row[0]).sum::<f64>().sqrt(),
            "tr" => value(0).iter().enumerate().map(|(at, row)| row[at]).sum(),
            "det" => compute_determinant(&value(0)),
            "p" => {
                self.compute_probability(&format!("{}{}", args[0].0, args[1].0)) / self.compute_probability(&args[1].0)
            }
            family => {
                Rng::with_seed(self.seed ^ ((number(0) + 9.0) as u64 * 131 + u64::from(family == "c"))).f64() * 4.0
                    - 1.0
            }
        };
        vec![vec![scalar]]
    }
}
