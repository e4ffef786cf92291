//! Moves some of a point's numbers until the remaining equations hold, and encloses the solution in intervals.

use super::eval::{Eval, Mode};
use super::model::{ValueRange, get_degree, mix_hash};
use super::number::{EvalError, EvalResult, Interval, Real, Value};
use crate::term::{Op, Role, Term};

const MAX_EQUATIONS: usize = 40;
/// The check of a universal equation uses other instances, so that only an identity passes it.
const SOLVER_SALT: u64 = 77;

/// The cells that were moved, and whether the equations certainly have a solution there.
#[derive(Clone, Default)]
pub struct Solution {
    pub cells: Vec<usize>,
    pub is_certain: bool,
}

/// The derivatives of all gaps by each of some cells.
type Jacobian = Vec<Vec<Real>>;

pub struct Solver<'s, 'a, 'p> {
    pub eval: &'s mut Eval<'a, 'p>,
    pub equations: &'s [Term<'a>],
    /// Whether to solve for any symbol, and not first for those in which the equations are linear.
    pub at_random: bool,
}

fn compute_residual_norm(gaps: &[Real]) -> f64 {
    gaps.iter().map(|gap| gap.midpoint().abs()).sum()
}

/// At every other point, a factor whose roots solve the equation. They are the roots that a division loses.
fn vanishing_factor<'a>(left: Term<'a>, right: Term<'a>, rejection: u64) -> Option<Term<'a>> {
    if left.op() != Op::Mul || rejection.is_multiple_of(2) {
        return None;
    }
    let is_shared = |factor: &Term<'a>| right.is_zero() || right.parts(Op::Mul).contains(factor);
    let can_vanish = |factor: &Term<'a>| factor.is_scalar() && matches!(factor.op(), Op::Add | Op::Symbol);
    let factors: Vec<Term> = left.args().iter().copied().filter(is_shared).filter(can_vanish).collect();
    factors.get((rejection >> 8) as usize % factors.len().max(1)).copied()
}

/// Gaussian elimination, a column at a time, which picks out a square part of full rank.
#[derive(Default)]
struct Pivots {
    rows: Vec<usize>,
    reduced: Vec<Vec<f64>>,
}

impl Pivots {
    fn add(&mut self, column: &[Real]) -> bool {
        let mut column: Vec<f64> = column.iter().map(Real::midpoint).collect();
        let size = column.iter().fold(0.0, |most, x| x.abs().max(most));
        for (&row, earlier) in self.rows.iter().zip(&self.reduced) {
            let factor = column[row] / earlier[row];
            column.iter_mut().zip(earlier).for_each(|(x, y)| *x -= factor * y);
        }
        let best = (0..column.len()).max_by(|&a, &b| column[a].abs().total_cmp(&column[b].abs()));
        let Some(row) = best.filter(|&row| column[row].abs() > 1e-6 * size + 1e-10) else { return false };
        self.rows.push(row);
        self.reduced.push(column);
        true
    }
}

impl<'a> Solver<'_, 'a, '_> {
    fn collect_residuals(
        eval: &mut Eval<'a, '_>,
        equation: Term<'a>,
        rejection: u64,
        gaps: &mut Vec<Real>,
    ) -> EvalResult<()> {
        match equation.view() {
            (Op::ForAll, &[f]) => {
                let region = eval.evaluate_region(f.domain())?;
                let mut points = eval.list_instances(&region, 0)?.into_iter();
                points.try_for_each(|point| {
                    match eval.run_with_bound(point, |eval| Self::collect_residuals(eval, f.body(), 0, gaps)) {
                        Err(EvalError::Undefined) => Ok(()),
                        result => result,
                    }
                })
            }
            (Op::If, &[guard, inner, _]) if eval.decide_proposition(guard)? => {
                Self::collect_residuals(eval, inner, 0, gaps)
            }
            (Op::Eq, &[left, right]) => {
                let zero = eval.terms.int(0);
                let (left, right) =
                    vanishing_factor(left, right, rejection).map_or((left, right), |factor| (factor, zero));
                let (left, right) = (eval.value(left)?.collect_numbers(), eval.value(right)?.collect_numbers());
                gaps.extend(left.iter().zip(&right).map(|(a, b)| a - b));
                if gaps.len() > MAX_EQUATIONS { Err(EvalError::Budget) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    fn compute_residuals(&mut self, mode: Mode) -> EvalResult<Vec<Real>> {
        let (salt, mut gaps) = (std::mem::replace(&mut self.eval.salt, SOLVER_SALT), Vec::new());
        self.eval.restart_evaluation(mode);
        let rejection = if self.at_random { self.eval.assignment.get_random_bits(2) } else { 0 };
        let result = self.equations.iter().try_for_each(|&equation| {
            match Self::collect_residuals(self.eval, equation, rejection, &mut gaps) {
                Err(EvalError::Unsupported(_)) => Ok(()),
                result => result,
            }
        });
        self.eval.salt = salt;
        result.map(|()| gaps)
    }

    fn compute_jacobian_column(&mut self, cell: usize, count: usize) -> EvalResult<Vec<Real>> {
        let fuel = self.eval.fuel;
        let gaps = self.compute_residuals(Mode::Slope(cell))?;
        // Slopes double the work, and each column adds to an elimination.
        self.eval.spend_fuel((fuel - self.eval.fuel) as usize / 2 + count * count)?;
        if gaps.len() == count {
            Ok(gaps.iter().map(|gap| gap.get_derivative(1)).collect())
        } else {
            Err(EvalError::Unsure)
        }
    }

    /// The cells that were read, those best solved for first.
    fn list_candidate_cells(&mut self) -> Vec<usize> {
        let mut cells = self.eval.assignment.take_read();
        let assignment = &self.eval.assignment;
        cells.retain(|&cell| !assignment.cells[cell].allowed.is_size && !assignment.cells[cell].allowed.is_choice);
        // Moving a symbol that is under an integral means working that integral out again.
        let integrals: Vec<Term> = self.equations.iter().flat_map(|equation| equation.find_all(Op::Integral)).collect();
        let is_cheap =
            |&cell: &usize| !integrals.iter().any(|integral| integral.contains(assignment.cells[cell].owner));
        if !self.at_random
            && cells.iter().any(|cell| is_cheap(cell) && assignment.cells[*cell].owner.op() == Op::Symbol)
        {
            cells.retain(is_cheap);
        }
        cells.sort_by_cached_key(|&position| {
            let cell = &assignment.cells[position];
            let degree = self.equations.iter().map(|&equation| get_degree(equation, cell.owner)).max().unwrap_or(0);
            let is_bounded = cell.allowed.low.is_finite() || cell.allowed.high.is_finite();
            // A mass can only move a mean a little.
            let degree = if cell.owner.op() == Op::Symbol { degree } else { 2 };
            let rank = if self.at_random { 0 } else { usize::from(is_bounded) + 2 * [1, 0, 2][degree.min(2)] };
            (
                cell.allowed.is_integer && !assignment.get_random_bits(0).is_multiple_of(4),
                rank,
                assignment.get_random_bits(cell.owner.fingerprint()),
                assignment.get_random_bits(mix_hash(1, position as u64)),
            )
        });
        cells
    }

    /// As few of the candidates as move the gaps in all ways that they can be moved.
    fn choose_cells(&mut self, candidates: &[usize], count: usize) -> EvalResult<(Vec<usize>, Vec<usize>, Jacobian)> {
        let (mut pivots, mut cells, mut columns) = (Pivots::default(), Vec::new(), Vec::new());
        for &cell in candidates.iter().take(3 * count + 12) {
            match self.compute_jacobian_column(cell, count) {
                Ok(column) if pivots.add(&column) => {
                    cells.push(cell);
                    columns.push(column);
                }
                Err(EvalError::Budget) => return Err(EvalError::Budget),
                _ => {}
            }
            if cells.len() == count {
                break;
            }
        }
        if cells.is_empty() { Err(EvalError::Unmet) } else { Ok((cells, pivots.rows, columns)) }
    }

    /// The shortest move that would close these rows' gaps if they were linear.
    fn newton_step(columns: &Jacobian, rows: &[usize], gaps: &[Real]) -> EvalResult<Vec<Real>> {
        let slopes = Value::build(rows.len(), columns.len(), |row, cell| Ok(columns[cell][rows[row]].clone()))?;
        let right = Value::build(rows.len(), 1, |row, _| Ok(-&gaps[rows[row]]))?;
        let step = match (&slopes, &right) {
            (Value::Scalar(slope), Value::Scalar(gap)) => gap.divide(slope)?.into(),
            _ if rows.len() == columns.len() => slopes.eliminate_rows(&right)?.0,
            _ => slopes.transpose()?.multiply(&slopes.multiply(&slopes.transpose()?)?.eliminate_rows(&right)?.0)?,
        };
        Ok(step.collect_numbers())
    }

    fn assign_cells(&mut self, cells: &[usize], values: impl IntoIterator<Item = Interval>) -> bool {
        let assignment = &mut self.eval.assignment;
        cells.iter().zip(values).fold(true, |fits, (&cell, value)| {
            let cell = &mut assignment.cells[cell];
            cell.value = value;
            // A plain symbol's bounds are checked again, so it may stand on one that is not a round number.
            let is_checked = cell.owner.role() == Some(Role::Value) && cell.owner.is_scalar();
            let slack = |bound: f64| if is_checked { 1e-9 * bound.abs() } else { 0.0 };
            let ValueRange { low, high, .. } = cell.allowed;
            fits && low - slack(low) <= value.low && value.high <= high + slack(high) && value.magnitude() < 1e9
        })
    }

    fn get_coordinates(&self, cells: &[usize]) -> Vec<f64> {
        cells.iter().map(|&cell| self.eval.assignment.cells[cell].value.midpoint()).collect()
    }

    /// Newton's method, with shorter steps where a full one does not help. It gives the gaps at the end.
    fn run_newton(
        &mut self,
        cells: &[usize],
        rows: &[usize],
        mut columns: Jacobian,
        mut gaps: Vec<Real>,
    ) -> EvalResult<Vec<Real>> {
        for round in 0..40 {
            if round > 0 || columns.is_empty() {
                columns = cells
                    .iter()
                    .map(|&cell| self.compute_jacobian_column(cell, gaps.len()))
                    .collect::<EvalResult<_>>()?;
            }
            let (start, before) = (self.get_coordinates(cells), compute_residual_norm(&gaps));
            let step = Self::newton_step(&columns, rows, &gaps).or(Err(EvalError::Unmet))?;
            let mut better = None;
            for share in [1.0, 0.5, 0.2, 0.05, 0.005] {
                let moved = start.iter().zip(&step).map(|(x, by)| Interval::point(x + share * by.midpoint()));
                better = match self.assign_cells(cells, moved).then(|| self.compute_residuals(Mode::Rough)) {
                    Some(Err(EvalError::Budget)) => return Err(EvalError::Budget),
                    next => next
                        .and_then(Result::ok)
                        .filter(|next| next.len() == gaps.len() && compute_residual_norm(next) < before),
                };
                if better.is_some() {
                    break;
                }
            }
            let Some(next) = better else {
                self.assign_cells(cells, start.into_iter().map(Interval::point));
                break;
            };
            gaps = next;
            let is_closed = |gap: &Real| gap.midpoint().abs() <= 8.0 * gap.range().width() + 1e-15 * before.min(1.0);
            let is_running_away =
                round > 3 && step.iter().any(|by| by.size() > 30.0) && compute_residual_norm(&gaps) > 0.3 * before;
            if is_running_away {
                return Err(EvalError::Unmet);
            }
            if gaps.iter().all(is_closed)
                || compute_residual_norm(&gaps) < 1e-14
                || round > 5 && compute_residual_norm(&gaps) > 0.7 * before
            {
                break;
            }
        }
        if compute_residual_norm(&gaps) < 1e-4 { Ok(gaps) } else { Err(EvalError::Unmet) }
    }

    /// Whether round numbers nearby solve the equations exactly, as they must if the root is a multiple one.
    fn snap_to_round_numbers(&mut self, cells: &[usize]) -> bool {
        let start = self.get_coordinates(cells);
        let round: Vec<f64> = start.iter().map(|x| (x * 256.0).round() / 256.0 + 0.0).collect();
        let is_near = start.iter().zip(&round).all(|(x, y)| (x - y).abs() < 1e-4);
        let exact = is_near
            && self.assign_cells(cells, round.into_iter().map(Interval::point))
            && self.compute_residuals(Mode::Rough).is_ok_and(|gaps| gaps.iter().all(Real::is_zero));
        if !exact {
            self.assign_cells(cells, start.into_iter().map(Interval::point));
        }
        exact
    }

    /// The interval Newton test: if the step from a box's centre lands inside the box, the box holds a root.
    fn enclose_root(&mut self, cells: &[usize], rows: &[usize], gaps: &[Real]) -> EvalResult<()> {
        let centre = self.get_coordinates(cells);
        let reach = 1e-11 + 1e3 * gaps.iter().map(Real::size).fold(0.0, f64::max).min(1e-6);
        let around: Vec<Interval> = centre.iter().map(|&x| Interval::point(x).widen(reach * (1.0 + x.abs()))).collect();
        self.assign_cells(cells, around.iter().copied());
        let columns =
            cells.iter().map(|&cell| self.compute_jacobian_column(cell, gaps.len())).collect::<EvalResult<_>>()?;
        let step = Self::newton_step(&columns, rows, gaps).or(Err(EvalError::Unmet))?;
        let root: Vec<Interval> = centre.iter().zip(&step).map(|(&x, by)| Interval::point(x) + by.range()).collect();
        let inside = root.iter().zip(&around).all(|(root, around)| around.low < root.low && root.high < around.high);
        if inside && self.assign_cells(cells, root) { Ok(()) } else { Err(EvalError::Unmet) }
    }

    pub fn solve_equations(&mut self) -> EvalResult<Solution> {
        self.eval.assignment.take_read();
        let gaps = self.compute_residuals(Mode::Rough)?;
        if gaps.iter().all(|gap| gap.range().contains(0.0)) {
            return Ok(Solution { cells: Vec::new(), is_certain: gaps.iter().all(Real::is_zero) });
        }
        let (candidates, start, count) =
            (self.list_candidate_cells(), self.eval.assignment.collect_values(), gaps.len());
        let (mut cells, mut rows, columns) = self.choose_cells(&candidates, count)?;
        let mut moved = cells.clone();
        let left = match self.run_newton(&cells, &rows, columns, gaps.clone()) {
            Err(error) if error != EvalError::Budget && candidates.len() > cells.len() => {
                // Moving all at once reaches what a few can't, such as a sphere from far outside.
                self.eval.assignment.restore_values(&start);
                moved = candidates
                    .iter()
                    .copied()
                    .filter(|&cell| !self.eval.assignment.cells[cell].allowed.is_integer)
                    .take(24)
                    .collect();
                let left = self.run_newton(&moved, &rows, Jacobian::new(), gaps)?;
                if self.snap_to_round_numbers(&moved) {
                    return Ok(Solution { cells: moved, is_certain: true });
                }
                (cells, rows, _) = self.choose_cells(&moved, count)?;
                left
            }
            left => left?,
        };
        let is_exact = left.iter().all(Real::is_zero) || self.snap_to_round_numbers(&cells);
        if !is_exact {
            self.enclose_root(&cells, &rows, &left)?;
        }
        let cell = |&cell: &usize| &self.eval.assignment.cells[cell];
        match moved
            .iter()
            .map(cell)
            .all(|cell| !cell.allowed.is_integer || cell.value.is_point() && cell.allowed.admits_value(cell.value.low))
        {
            true => Ok(Solution { cells: moved, is_certain: is_exact || rows.len() == count }),
            false => Err(EvalError::Unmet),
        }
    }
}
