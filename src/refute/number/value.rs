//! What a term evaluates to, and linear algebra on it.

use super::{EvalError, EvalResult, Real};
use std::rc::Rc;

const SHAPE_MISMATCH: EvalError = EvalError::Unsupported("operands whose shapes don't fit");

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Real),
    /// Never 1 × 1.
    Matrix(Rc<Matrix>),
    Tuple(Rc<Vec<Value>>),
}

#[derive(Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    entries: Vec<Real>,
}

impl From<Real> for Value {
    fn from(real: Real) -> Value {
        Value::Scalar(real)
    }
}

impl From<f64> for Value {
    fn from(x: f64) -> Value {
        Value::Scalar(x.into())
    }
}

impl Value {
    /// From entries row by row.
    pub fn from_entries(rows: usize, columns: usize, entries: Vec<Real>) -> Value {
        match &entries[..] {
            [only] => only.clone().into(),
            _ => Value::Matrix(Rc::new(Matrix { rows, columns, entries })),
        }
    }

    pub fn build(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> EvalResult<Real>,
    ) -> EvalResult<Value> {
        if (rows, columns) == (1, 1) {
            return Ok(entry(0, 0)?.into());
        }
        let mut entries = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            for column in 0..columns {
                entries.push(entry(row, column)?);
            }
        }
        Ok(Value::from_entries(rows, columns, entries))
    }

    pub fn identity(n: usize) -> EvalResult<Value> {
        Value::build(n, n, |row, column| Ok(if row == column { Real::ONE } else { Real::ZERO }))
    }

    #[inline]
    pub fn scalar(self) -> EvalResult<Real> {
        if let Value::Scalar(real) = self { Ok(real) } else { Err(SHAPE_MISMATCH) }
    }

    /// Rows and columns. A tuple or family has none.
    pub fn dimensions(&self) -> (usize, usize) {
        match self {
            Value::Scalar(_) => (1, 1),
            Value::Matrix(matrix) => (matrix.rows, matrix.columns),
            _ => (0, 0),
        }
    }

    pub fn entries(&self) -> &[Real] {
        match self {
            Value::Scalar(real) => std::slice::from_ref(real),
            Value::Matrix(matrix) => &matrix.entries,
            Value::Tuple(_) => &[],
        }
    }

    /// Counted from 0.
    pub fn entry(&self, row: usize, column: usize) -> EvalResult<Real> {
        let (rows, columns) = self.dimensions();
        let inside = row < rows && column < columns;
        if inside { Ok(self.entries()[row * columns + column].clone()) } else { Err(EvalError::Undefined) }
    }

    /// Visits every number, also within tuples.
    pub fn visit_numbers(&self, visit: &mut impl FnMut(&Real)) {
        match self {
            Value::Tuple(parts) => parts.iter().for_each(|part| part.visit_numbers(visit)),
            _ => self.entries().iter().for_each(visit),
        }
    }

    pub fn collect_numbers(&self) -> Vec<Real> {
        let mut all = Vec::with_capacity(self.entries().len());
        self.visit_numbers(&mut |real| all.push(real.clone()));
        all
    }

    /// The largest magnitude in it.
    pub fn size(&self) -> f64 {
        if let Value::Scalar(real) = self {
            return real.size().max(0.0);
        }
        let mut largest = 0.0_f64;
        self.visit_numbers(&mut |real| largest = largest.max(real.size()));
        largest
    }

    pub fn try_map(&self, change: &mut impl FnMut(&Real) -> EvalResult<Real>) -> EvalResult<Value> {
        Ok(match self {
            Value::Scalar(real) => change(real)?.into(),
            Value::Matrix(matrix) => {
                Value::build(matrix.rows, matrix.columns, |i, j| change(&matrix.entries[i * matrix.columns + j]))?
            }
            Value::Tuple(parts) => {
                Value::Tuple(Rc::new(parts.iter().map(|part| part.try_map(change)).collect::<EvalResult<_>>()?))
            }
        })
    }

    pub fn map(&self, mut change: impl FnMut(&Real) -> Real) -> Value {
        self.try_map(&mut |real| Ok(change(real))).unwrap_or_else(|_| self.clone())
    }

    /// The same layout with other numbers.
    pub fn with_numbers(&self, numbers: &[f64]) -> Value {
        let mut numbers = numbers.iter();
        self.map(|old| numbers.next().map_or(old.clone(), |&new| new.into()))
    }

    pub fn zip(&self, other: &Value, combine: impl Fn(&Real, &Real) -> Real) -> EvalResult<Value> {
        let ((rows, columns), a, b) = (self.dimensions(), self.entries(), other.entries());
        if (rows, columns) != other.dimensions() || rows == 0 {
            return Err(SHAPE_MISMATCH);
        }
        Value::build(rows, columns, |i, j| Ok(combine(&a[i * columns + j], &b[i * columns + j])))
    }

    #[inline]
    pub fn add(&self, other: &Value) -> EvalResult<Value> {
        match (self, other) {
            (Value::Scalar(a), Value::Scalar(b)) => Ok((a + b).into()),
            // An empty sum has no shape of its own.
            (Value::Scalar(zero), rest) | (rest, Value::Scalar(zero)) if zero.is_zero() => Ok(rest.clone()),
            _ => self.zip(other, |a, b| a + b),
        }
    }

    pub fn subtract(&self, other: &Value) -> EvalResult<Value> {
        if let (Value::Scalar(a), Value::Scalar(b)) = (self, other) {
            return Ok((a - b).into());
        }
        self.add(&other.map(|real| -real))
    }

    #[inline]
    pub fn scale(&self, factor: &Real) -> Value {
        match self {
            Value::Scalar(real) => (real * factor).into(),
            _ => self.map(|real| real * factor),
        }
    }

    #[inline]
    pub fn multiply(&self, other: &Value) -> EvalResult<Value> {
        match (self, other) {
            (Value::Scalar(factor), rest) | (rest, Value::Scalar(factor)) => Ok(rest.scale(factor)),
            (Value::Matrix(a), Value::Matrix(b)) if a.columns == b.rows => Value::build(a.rows, b.columns, |i, j| {
                let row = &a.entries[i * a.columns..][..a.columns];
                Ok(Real::dot(row.iter().zip(b.entries.iter().skip(j).step_by(b.columns))))
            }),
            _ => Err(SHAPE_MISMATCH),
        }
    }

    pub fn transpose(&self) -> EvalResult<Value> {
        if let Value::Scalar(_) = self {
            return Ok(self.clone());
        }
        let (rows, columns) = self.dimensions();
        Value::build(columns, rows, |row, column| self.entry(column, row))
    }

    /// The number of rows of a square matrix.
    pub fn get_square_size(&self) -> EvalResult<usize> {
        let (rows, columns) = self.dimensions();
        if rows == columns && rows > 0 { Ok(rows) } else { Err(SHAPE_MISMATCH) }
    }

    /// Blocks row by row, `width` to a row.
    pub fn from_blocks(blocks: &[Value], width: usize) -> EvalResult<Value> {
        let (mut entries, mut rows) = (Vec::new(), 0);
        for band in blocks.chunks(width.max(1)) {
            let height = band[0].dimensions().0;
            for row in 0..height {
                for block in band {
                    let (_, columns) =
                        Some(block.dimensions()).filter(|size| size.0 == height).ok_or(SHAPE_MISMATCH)?;
                    entries.extend_from_slice(&block.entries()[row * columns..(row + 1) * columns]);
                }
            }
            rows += height;
        }
        match rows > 0 && entries.len() % rows == 0 {
            true => Ok(Value::from_entries(rows, entries.len() / rows, entries)),
            false => Err(EvalError::Unmet),
        }
    }

    pub fn inverse(&self) -> EvalResult<Value> {
        self.eliminate_rows(&Value::identity(self.get_square_size()?)?).map(|(solution, _)| solution)
    }

    pub fn determinant(&self) -> EvalResult<Real> {
        match self.get_square_size()? {
            n @ ..=4 => Ok(self.expand_cofactors(n, 0, 0)),
            n => match self.eliminate_rows(&Value::from_entries(n, 0, Vec::new())) {
                Err(EvalError::Undefined) => Ok(Real::ZERO),
                result => result.map(|(_, determinant)| determinant),
            },
        }
    }

    /// By cofactors, from `row` down and without the columns in `used`. It never divides, so it stays exact.
    fn expand_cofactors(&self, n: usize, row: usize, used: u32) -> Real {
        let columns = (0..n).filter(|column| used >> column & 1 == 0).enumerate();
        let terms = columns.map(|(position, column)| {
            let term = &self.entries()[row * n + column] * &self.expand_cofactors(n, row + 1, used | 1 << column);
            if position % 2 == 0 { term } else { -&term }
        });
        terms.reduce(|sum, term| &sum + &term).unwrap_or(Real::ONE)
    }

    /// Gauss–Jordan elimination: the `x` with `self x = right`, and the determinant.
    pub fn eliminate_rows(&self, right: &Value) -> EvalResult<(Value, Real)> {
        let (n, extra) = (self.get_square_size()?, right.dimensions().1);
        let width = n + extra;
        let mut table = Value::from_blocks(&[self.clone(), right.clone()], 2)?.entries().to_vec();
        let mut determinant = Real::ONE;
        for column in 0..n {
            let strength = |row: &usize| table[row * width + column].range().abs();
            let best = (column..n).max_by(|a, b| {
                let (a, b) = (strength(a), strength(b));
                a.low.total_cmp(&b.low).then(a.high.total_cmp(&b.high))
            });
            if let Some(best) = best.filter(|&best| best != column) {
                (0..width).for_each(|k| table.swap(best * width + k, column * width + k));
                determinant = -&determinant;
            }
            let pivot = table[column * width + column].clone();
            let inverse = pivot.recip()?;
            determinant = &determinant * &pivot;
            for k in column + 1..width {
                let scaled = &table[column * width + k] * &inverse;
                for row in (0..n).filter(|&row| row != column) {
                    table[row * width + k] = &table[row * width + k] - &(&table[row * width + column] * &scaled);
                }
                table[column * width + k] = scaled;
            }
        }
        Ok((Value::build(n, extra, |row, column| Ok(table[row * width + n + column].clone()))?, determinant))
    }

    /// The lower triangular `L` with `L Lᵀ` equal to this symmetric matrix. Undefined unless it is positive definite.
    pub fn cholesky(&self) -> EvalResult<Value> {
        let n = self.get_square_size()?;
        let mut factor = vec![Real::ZERO; n * n];
        for row in 0..n {
            for column in 0..=row {
                let known = (0..column).map(|k| &factor[row * n + k] * &factor[column * n + k]);
                let rest = known.fold(self.entry(row, column)?, |rest, product| &rest - &product);
                factor[row * n + column] = match row == column {
                    true => rest.recip().and(rest.pow_fraction(1, 2))?,
                    false => rest.divide(&factor[column * n + column])?,
                };
            }
        }
        Ok(Value::from_entries(n, n, factor))
    }

    pub fn text(&self, digits: usize) -> String {
        let list = |reals: &[Real]| reals.iter().map(|real| real.text(digits)).collect::<Vec<_>>().join(", ");
        match self {
            Value::Scalar(real) => real.text(digits),
            Value::Matrix(matrix) if matrix.columns > 1 => {
                let rows = matrix.entries.chunks(matrix.columns).map(|row| format!("[{}]", list(row)));
                format!("[{}]", rows.collect::<Vec<_>>().join(", "))
            }
            Value::Tuple(parts) => {
                format!("({})", parts.iter().map(|part| part.text(digits)).collect::<Vec<_>>().join(", "))
            }
            _ => format!("({})", list(self.entries())),
        }
    }
}
