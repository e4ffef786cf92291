//! Integrals along a line, by double-exponential quadrature, split wherever the integrand changes branch.

use super::{Integrand, compute_distance, get_max_error};
use crate::refute::eval::{Eval, Mode};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

/// Keeps nodes off round numbers, where integrands have their holes.
const OFFSET: f64 = 0.013_813_702;
const FIRST_STEP: f64 = 0.5;
/// How many first steps are taken to each side.
const INITIAL_STEP_COUNT: i32 = 9;
const MAX_BREAKS: usize = 12;

struct Node {
    t: f64,
    x: f64,
    /// The integrand times the substitution's derivative.
    term: Value,
    size: f64,
    branches: u64,
}

impl Node {
    fn is_inside(&self, from: f64, to: f64) -> bool {
        [from, to].iter().all(|end| (self.x - end).abs() > 1e-9 * (1.0 + self.x.abs()))
    }
}

/// The point that `t` stands for, and `dx / dt`. As `t` leaves 0 the point rushes to an end.
fn substitute_variable(from: &Real, to: &Real, t: f64) -> (Real, Real) {
    let rise = libm::exp(t);
    let (u, du) = (FRAC_PI_2 * 0.5 * (rise - 1.0 / rise), FRAC_PI_2 * 0.5 * (rise + 1.0 / rise));
    let grown = libm::exp(u);
    match (from.midpoint().is_finite(), to.midpoint().is_finite()) {
        (true, true) => {
            let (length, near) = (to - from, 1.0 / (1.0 + (grown * grown).max(1.0 / (grown * grown))));
            let step = &length * &near.into();
            (if t < 0.0 { from + &step } else { to - &step }, &length * &(2.0 * du * near * (1.0 - near)).into())
        }
        (true, false) => (from + &grown.into(), (du * grown).into()),
        (false, true) => (to - &(1.0 / grown).into(), (du / grown).into()),
        (false, false) => ((grown - 1.0 / grown).into(), (du * (grown + 1.0 / grown)).into()),
    }
}

/// The nodes on `[0, 1]` and the weights of three Gauss–Legendre rules.
fn legendre_rules() -> &'static [Vec<(f64, f64)>; 3] {
    static RULES: LazyLock<[Vec<(f64, f64)>; 3]> = LazyLock::new(|| {
        [5, 8, 14].map(|n| {
            let with_slope = |x: f64| {
                let next =
                    |(last, before): (f64, f64), k: f64| (((2.0 * k + 1.0) * x * last - k * before) / (k + 1.0), last);
                let (last, before) = (0..n).map(f64::from).fold((1.0, 0.0), next);
                (last, f64::from(n) * (x * last - before) / (x * x - 1.0))
            };
            let guesses = (0..n).map(|k| libm::cos(PI * (f64::from(k) + 0.75) / (f64::from(n) + 0.5)));
            let roots = guesses.map(|guess| (0..5).fold(guess, |x, _| x - with_slope(x).0 / with_slope(x).1));
            roots.map(|x| (0.5 + 0.5 * x, 1.0 / ((1.0 - x * x) * with_slope(x).1 * with_slope(x).1))).collect()
        })
    });
    &RULES
}

impl<'a, 'p> Eval<'a, 'p> {
    pub(super) fn integrate_line(&mut self, from: &Real, to: &Real, f: Integrand<'_, 'a, 'p>) -> EvalResult<Value> {
        let (from, to) = (from.to_interval_only(), to.to_interval_only());
        if [&from, &to].iter().any(|end| !end.range().is_finite() && !end.range().is_point()) {
            return Err(EvalError::Unsure);
        }
        if from.compare(&to) == Some(Ordering::Greater) {
            return Ok(self.integrate_line(&to, &from, f)?.map(|real| -real));
        }
        let is_careful = self.mode == Mode::Careful && self.nesting == 1;
        if !is_careful && let Some(total) = self.along_smooth(&from, &to, f)? {
            return Ok(total);
        }
        let (mut pieces, mut total, mut breaks) = (vec![(from, to)], Value::from(0.0), 0);
        while let Some((from, to)) = pieces.pop() {
            match self.integrate_segment(&from, &to, f)? {
                Ok(part) => total = total.add(&part)?,
                Err(_) if breaks == MAX_BREAKS => return Err(EvalError::Unsure),
                Err(x) => {
                    breaks += 1;
                    pieces.extend([(from, x.into()), (x.into(), to)]);
                }
            }
        }
        // A jump that moves with the variable of a derivative adds a term that the pieces don't see.
        if breaks > 0 && (self.level > 1 || total.entries().iter().any(|real| real.level() > 0)) {
            return Err(EvalError::Unsure);
        }
        Ok(total)
    }

    /// By Gauss–Legendre rules, which take few nodes. `None` unless the line is short and the integrand smooth on it.
    fn along_smooth(&mut self, from: &Real, to: &Real, f: Integrand<'_, 'a, 'p>) -> EvalResult<Option<Value>> {
        let (length, mut previous) = (to - from, None::<Value>);
        for rule in legendre_rules().iter().filter(|_| length.range().magnitude() <= 16.0) {
            let (mut sum, mut scale) = (Value::from(0.0), 0.0);
            for &(share, weight) in rule {
                self.spend_fuel(3)?;
                let term = match self.probe_integrand(from + &(&length * &share.into()), f) {
                    Ok((value, 0)) => value.scale(&(&length * &weight.into())),
                    Ok(_) | Err(EvalError::Undefined | EvalError::Unsure) => return Ok(None),
                    Err(error) => return Err(error),
                };
                (sum, scale) = (sum.add(&term)?, scale + term.size());
            }
            match previous.map(|previous| compute_distance(&sum, &previous)).transpose()? {
                Some(change) if change < 1e-7 * scale && scale > 1e-200 => {
                    return Ok(Some(sum.map(|real| real.widen(20.0 * change + 1e-11 * scale))));
                }
                Some(change) if change > 1e-3 * scale => break,
                _ => previous = Some(sum),
            }
        }
        Ok(None)
    }

    /// The integrand at one point with the branches that it took. Doubt about one point is no doubt about the integral.
    fn probe_integrand(&mut self, x: Real, f: Integrand<'_, 'a, 'p>) -> EvalResult<(Value, u64)> {
        let uncertainty = self.notes.uncertainty;
        self.notes.branches = 0;
        let value = f(self, x.into());
        self.notes.uncertainty = uncertainty || self.notes.uncertainty && self.notes.branches == 0;
        Ok((value?, self.notes.branches))
    }

    fn node_at(&mut self, (from, to): (&Real, &Real), t: f64, f: Integrand<'_, 'a, 'p>) -> EvalResult<Node> {
        self.spend_fuel(6)?;
        let (x, rate) = substitute_variable(from, to, t);
        let (value, branches) = self.probe_integrand(x.clone(), f)?;
        let term = value.scale(&rate);
        let size = term.size();
        if size.is_finite() { Ok(Node { t, x: x.midpoint(), term, size, branches }) } else { Err(EvalError::Unsure) }
    }

    /// The first nodes, out to where the integrand can no longer be evaluated well.
    fn first_nodes(&mut self, ends: (&Real, &Real), f: Integrand<'_, 'a, 'p>) -> EvalResult<Vec<Node>> {
        let mut nodes = Vec::<Node>::new();
        for direction in [-1, 1] {
            nodes.reverse();
            for k in i32::from(direction > 0)..=INITIAL_STEP_COUNT {
                let largest = nodes.iter().map(|node| node.size).fold(0.0, f64::max);
                // Beside zeros a node is its own measure, unless it may have been rounded onto a jump at an end.
                let own =
                    |node: &Node| if node.is_inside(ends.0.midpoint(), ends.1.midpoint()) { node.size } else { 0.0 };
                let is_sharp = |node: &Node| get_max_error(&node.term) <= 1e-4 * largest.max(own(node)).max(1e-280);
                match self.node_at(ends, f64::from(k * direction) * FIRST_STEP + OFFSET, f) {
                    Ok(node) if k < 3 || is_sharp(&node) => nodes.push(node),
                    Ok(_) | Err(EvalError::Unsure) if k >= 2 => break,
                    Err(EvalError::Undefined) if k >= 6 => break,
                    Ok(_) => return Err(EvalError::Unsure),
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(nodes)
    }

    /// The integral, or else a point at which it must be split.
    fn integrate_segment(
        &mut self,
        from: &Real,
        to: &Real,
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Result<Value, f64>> {
        if from.compare(to).is_none_or(Ordering::is_eq) {
            let (value, _) = self.probe_integrand(from.clone(), f).or(Err(EvalError::Unsure))?;
            return Ok(Ok(value.scale(&(to - from))));
        }
        let careful = self.mode == Mode::Careful && self.nesting == 1;
        let fuel = self.fuel;
        let mut nodes = self.first_nodes((from, to), f)?;
        let finest = if fuel - self.fuel < 600 { 0.02 } else { 0.125 };
        let (mut step, mut previous) = (FIRST_STEP, None::<Value>);
        loop {
            if let Some(x) = self.first_break(&nodes, (from.midpoint(), to.midpoint()), f)? {
                return Ok(Err(x));
            }
            let sum = nodes.iter().try_fold(Value::from(0.0), |sum, node| sum.add(&node.term))?.scale(&step.into());
            let scale = step * nodes.iter().map(|node| node.size).sum::<f64>();
            let tails = nodes.first().zip(nodes.last()).map_or(0.0, |(first, last)| first.size + last.size);
            let change = previous.map_or(Ok(f64::INFINITY), |previous| compute_distance(&sum, &previous))?;
            let is_last = step < 0.005;
            // Two rules can agree by chance on a peak that one or two nodes carry.
            let is_spread = nodes.iter().all(|node| step * node.size <= 0.35 * scale);
            let coarsest = if scale == 0.0 { 0.125 } else { 0.25 };
            let enough = is_spread && step <= if careful { finest } else { coarsest };
            if enough && change <= scale * if is_last { 1e-4 } else { 3e-6 } {
                let error = 10.0 * change + 1e-11 * scale + 3.0 * tails * step.max(0.1);
                // All may have underflowed because the nodes missed a narrow peak.
                let seen = tails <= 1e-3 * scale && (scale == 0.0 || scale > 1e-200);
                return if seen { Ok(Ok(sum.map(|real| real.widen(error)))) } else { Err(EvalError::Unsure) };
            }
            if is_last || step < 0.1 && tails > 0.1 * scale {
                return Err(EvalError::Unsure);
            }
            let negligible =
                if careful || step == FIRST_STEP && scale < 1e-8 || scale == 0.0 { -1.0 } else { 1e-17 * scale };
            // Steps that run out on an integral that is far from settling may have been spent on a pole.
            let is_unsettled = step <= 0.125 && change > 0.01 * scale;
            let blame = |fault| if is_unsettled && fault == EvalError::Budget { EvalError::Unsure } else { fault };
            nodes = self.refine_nodes(nodes, (from, to), (step, negligible), f).map_err(blame)?;
            (step, previous) = (step / 2.0, Some(sum));
        }
    }

    /// Adds a node between each two, but not where both are negligible, and goes on at the ends as far as it can.
    fn refine_nodes(
        &mut self,
        nodes: Vec<Node>,
        ends: (&Real, &Real),
        (step, negligible): (f64, f64),
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Vec<Node>> {
        let matters = |node: &Node| node.size > negligible;
        let first = nodes.iter().position(matters).unwrap_or(0).saturating_sub(1);
        let last = nodes.iter().rposition(matters).map_or(nodes.len(), |last| last + 2);
        let (mut finer, mut outermost) = (Vec::with_capacity((2 * nodes.len() + 1).next_power_of_two()), None);
        for node in nodes.into_iter().take(last).skip(first) {
            let between = self.node_at(ends, node.t - step / 2.0, f);
            match outermost {
                Some(_) => finer.push(between?),
                None => finer.extend(between.ok().filter(|outer| matters(&node) && outer.size < node.size)),
            }
            outermost = Some((node.t, node.size));
            finer.push(node);
        }
        if let Some((t, size)) = outermost.filter(|&(_, size)| size > negligible) {
            finer.extend(self.node_at(ends, t + step / 2.0, f).ok().filter(|outer| outer.size < size));
        }
        Ok(finer)
    }

    fn first_break(
        &mut self,
        nodes: &[Node],
        (from, to): (f64, f64),
        f: Integrand<'_, 'a, 'p>,
    ) -> EvalResult<Option<f64>> {
        let inner: Vec<&Node> = nodes.iter().filter(|node| node.is_inside(from, to)).collect();
        let Some(pair) = inner.windows(2).find(|pair| pair[0].branches != pair[1].branches) else { return Ok(None) };
        let (mut low, mut high) = (pair[0].x, pair[1].x);
        while high - low > 1e-13 * (1.0 + low.abs()) {
            let middle = 0.5 * (low + high);
            match self.probe_integrand(middle.into(), f) {
                Ok((_, branches)) if branches == pair[0].branches => low = middle,
                Ok(_) => high = middle,
                Err(EvalError::Unsure | EvalError::Undefined) => return Ok(Some(middle)),
                Err(error) => return Err(error),
            }
        }
        let round = (low * 1024.0).round() / 1024.0;
        Ok(Some(if (round - low).abs() < 1e-12 { round } else { low }))
    }
}
