//! Local minima of a function of plain numbers, with no derivatives. An infinite cost marks a point as not allowed.

use crate::refute::number::{EvalResult, Real, Value};

/// Beyond this distance a search has run away, and there is taken to be no minimum.
pub const DIVERGENCE_DISTANCE: f64 = 1e7;

pub type Cost<'c> = &'c mut dyn FnMut(&[f64]) -> EvalResult<f64>;

#[derive(Clone, Debug)]
pub struct Trial {
    pub point: Vec<f64>,
    pub cost: f64,
}

impl Trial {
    pub fn evaluate_at(point: Vec<f64>, cost: Cost) -> EvalResult<Trial> {
        Ok(Trial { cost: cost(&point)?, point })
    }

    pub fn has_escaped(&self) -> bool {
        self.point.iter().any(|x| x.abs() >= DIVERGENCE_DISTANCE)
    }

    pub fn distance_to(&self, other: &[f64]) -> f64 {
        self.point.iter().zip(other).map(|(a, b)| (a - b).abs() / (1.0 + a.abs().min(b.abs()))).fold(0.0, f64::max)
    }
}

/// Scans the interval, more finely near its ends and near zero, and refines each of the best few dips,
/// unless the cost is known to be level between its jumps.
pub fn on_line(low: f64, high: f64, is_stepped: bool, cost: Cost) -> EvalResult<Vec<Trial>> {
    let near = [1e-9, 1e-4, 0.02, 0.2, 0.55, 1.0, 1.6, 2.4, 3.6, 6.0, 14.0, 60.0, 1e3, DIVERGENCE_DISTANCE];
    let mut grid = vec![low, high, 0.0];
    if (high - low).is_finite() {
        grid.extend((1..16).map(|k| low + (high - low) * f64::from(k) / 16.0));
        grid.extend(near[..3].iter().flat_map(|step| [low + step * (high - low), high - step * (high - low)]));
    } else {
        let origin = [low, high].into_iter().find(|end| end.is_finite()).unwrap_or(0.0);
        let steps = &near[if low.is_finite() || high.is_finite() { 0 } else { 3 }..];
        grid.extend(steps.iter().flat_map(|step| [origin + step, origin - step]));
    }
    grid.retain(|x| (low..=high).contains(x) && x.is_finite());
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    let trials = grid.into_iter().map(|x| Trial::evaluate_at(vec![x], cost)).collect::<EvalResult<Vec<_>>>()?;
    let around = |k: usize| (&trials[k.saturating_sub(1)], &trials[(k + 1).min(trials.len() - 1)]);
    let is_dip =
        |&k: &usize| trials[k].cost < f64::INFINITY && trials[k].cost <= around(k).0.cost.min(around(k).1.cost);
    let mut dips: Vec<usize> = (0..trials.len()).filter(is_dip).collect();
    // Far out, an objective is often level, and every point there looks like a dip.
    let is_level = |k: usize| around(k).0.cost.max(around(k).1.cost) - trials[k].cost <= 1e-13 * trials[k].cost.abs();
    dips.sort_by(|&a, &b| trials[a].cost.total_cmp(&trials[b].cost));
    let refine = |k: usize| {
        let (low, high) = (around(k).0.point[0], around(k).1.point[0]);
        if is_stepped || is_level(k) || trials[k].has_escaped() {
            return Ok(trials[k].clone());
        }
        let quick = run_newton(trials[k].clone(), cost)?.filter(|end| (low..=high).contains(&end.point[0]));
        quick.map_or_else(|| search_golden_section(low, trials[k].clone(), high, cost), Ok)
    };
    dips.into_iter().take(3).map(refine).collect()
}

fn search_golden_section(mut low: f64, mut best: Trial, mut high: f64, cost: Cost) -> EvalResult<Trial> {
    while high - low > 1e-7 * (0.01 + best.point[0].abs()) && !best.has_escaped() {
        let x = best.point[0];
        let far_end = if high - x > x - low { high } else { low };
        let mut other = Trial::evaluate_at(vec![x + 0.381_966 * (far_end - x)], cost)?;
        if other.cost < best.cost {
            std::mem::swap(&mut other, &mut best);
        }
        *(if other.point[0] < best.point[0] { &mut low } else { &mut high }) = other.point[0];
    }
    Ok(best)
}

/// The step to the lowest point of a quadratic that is fitted over this distance, if it has one.
fn quadratic_step(at: &Trial, reach: f64, cost: Cost) -> EvalResult<Option<(Vec<f64>, Value)>> {
    let (n, mut point) = (at.point.len(), at.point.clone());
    let rise = |moves: &[(usize, f64)]| {
        point.copy_from_slice(&at.point);
        moves.iter().for_each(|&(axis, by)| point[axis] += by * reach);
        Ok(cost(&point)? - at.cost)
    };
    let (slope, bend) = super::compute_finite_differences(n, rise)?;
    let is_bowl = bend.size().is_finite() && bend.cholesky().is_ok();
    let step = bend.eliminate_rows(&slope).ok().filter(|_| is_bowl);
    Ok(step.map(|(step, _)| (step.entries().iter().map(|by| -by.midpoint() * reach).collect(), bend)))
}

/// Newton's method. `None` unless it ends at the bottom of a smooth bowl.
fn run_newton(mut best: Trial, cost: Cost) -> EvalResult<Option<Trial>> {
    for _ in 0..12 {
        let reach = 2e-4 * best.point.iter().fold(0.1, |most, x| x.abs().max(most));
        let Some((step, bend)) = quadratic_step(&best, reach, cost)? else { break };
        let moved = |share: f64| best.point.iter().zip(&step).map(|(x, by)| x + share * by).collect::<Vec<_>>();
        if step.iter().all(|by| by.abs() < reach) {
            // At a kink, the bend over twice the distance is not four times as large.
            let wider = quadratic_step(&best, 2.0 * reach, cost)?.map(|fit| fit.1.scale(&Real::from(0.25)));
            let is_smooth =
                wider.and_then(|wider| wider.subtract(&bend).ok()).is_some_and(|gap| gap.size() < 0.01 * bend.size());
            return is_smooth.then(|| Trial::evaluate_at(moved(1.0), cost)).transpose();
        }
        let mut tries = [1.0, 0.4, 0.1].into_iter().map(|share| Trial::evaluate_at(moved(share), cost));
        let Some(next) = tries.find(|next| next.as_ref().map_or(true, |next| next.cost < best.cost)) else { break };
        best = next?;
    }
    Ok(None)
}

/// Newton's method, or else Nelder and Mead's, started afresh until that no longer helps.
pub fn from_point(mut best: Trial, cost: Cost) -> EvalResult<Trial> {
    if let Some(end) = run_newton(best.clone(), cost)? {
        return Ok(end);
    }
    for reach in [0.7, -0.05, 0.004, -0.02] {
        let next = run_nelder_mead(&best, reach, cost)?;
        let settled = reach != 0.7 && best.cost - next.cost <= 1e-11 * next.cost.abs();
        best = next;
        if settled || best.has_escaped() {
            break;
        }
    }
    Ok(best)
}

fn run_nelder_mead(start: &Trial, reach: f64, cost: Cost) -> EvalResult<Trial> {
    let n = start.point.len();
    let mut corners = vec![start.clone()];
    for axis in 0..n {
        let mut point = start.point.clone();
        point[axis] += reach;
        corners.push(Trial::evaluate_at(point, cost)?);
    }
    let between =
        |from: &[f64], to: &[f64], t: f64| from.iter().zip(to).map(|(a, b)| a + t * (b - a)).collect::<Vec<_>>();
    for _ in 0..100 * n {
        corners.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let extent = corners.iter().map(|corner| corner.distance_to(&corners[0].point)).fold(0.0, f64::max);
        if extent < 1e-5 * reach.abs().min(0.1) || corners[0].has_escaped() {
            break;
        }
        let centre: Vec<f64> =
            (0..n).map(|k| corners[..n].iter().map(|c| c.point[k]).sum::<f64>() / n as f64).collect();
        let mut step = |t: f64| Trial::evaluate_at(between(&centre, &corners[n].point, t), cost);
        let reflected = step(-1.0)?;
        corners[n] = if reflected.cost < corners[0].cost {
            Some(step(-2.5)?).filter(|further| further.cost < reflected.cost).unwrap_or(reflected)
        } else if reflected.cost < corners[n - 1].cost {
            reflected
        } else {
            let contracted = step(if reflected.cost < corners[n].cost { -0.5 } else { 0.5 })?;
            if contracted.cost >= reflected.cost.min(corners[n].cost) {
                for k in 1..=n {
                    corners[k] = Trial::evaluate_at(between(&corners[0].point, &corners[k].point, 0.5), cost)?;
                }
                continue;
            }
            contracted
        };
    }
    Ok(corners.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or_else(|| start.clone()))
}
