//! Maxima and minima, and whether two objectives have the same optimisers.

use super::descent::{self, Trial};
use crate::refute::eval::{Eval, Extent, Region, Truth};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::{Op, Term};
use std::cmp::Ordering;
use std::rc::Rc;

const MAX_UNKNOWNS: usize = 8;
/// How much worse than the best a point must be to count as no optimiser, as a fraction of the objective's size.
const OPTIMUM_MARGIN: f64 = 1e-6;

/// A function to be made least.
#[derive(Clone)]
struct Objective<'a> {
    f: Term<'a>,
    /// -1 for a maximum.
    sign: f64,
    region: Region<'a>,
}

/// The best point found.
struct BestPoint {
    point: Value,
    cost: Real,
    /// Each search that got this low ended here, and not far out.
    is_unique: bool,
    /// A second search came as low.
    is_confirmed: bool,
    has_escaped: bool,
}

fn is_optimiser_set(term: Term<'_>) -> bool {
    matches!(term.op(), Op::ArgMax | Op::ArgMin)
}

fn get_coordinates(point: &Value) -> Vec<f64> {
    let mut all = Vec::with_capacity(point.entries().len());
    point.visit_numbers(&mut |real| all.push(real.midpoint()));
    all
}

/// The equality constraints of a region.
fn iter_equality_constraints<'r, 'a>(region: &'r Region<'a>) -> impl Iterator<Item = Term<'a>> + 'r {
    let conditions = region.filters.iter().flat_map(|f| f.args()[1].parts(Op::And));
    conditions.copied().filter(|condition| condition.op() == Op::Eq)
}

/// Whether `a` exceeds `b` by more than the fraction `margin` of their size.
fn clearly_exceeds(a: &Real, b: &Real, margin: f64) -> bool {
    a.range().low - b.range().high > margin * a.midpoint().abs().min(b.midpoint().abs()) + 1e-280
}

impl<'a> Eval<'a, '_> {
    fn build_objective(&mut self, op: Op, f: Term<'a>) -> EvalResult<Objective<'a>> {
        let sign = if matches!(op, Op::ArgMax | Op::Supremum) { -1.0 } else { 1.0 };
        Ok(Objective { f, sign, region: self.evaluate_region(f.domain())? })
    }

    /// `None` where the point is not allowed, or the objective has no value that can be told.
    fn evaluate_cost(&mut self, objective: &Objective<'a>, point: &Value) -> EvalResult<Option<Real>> {
        let uncertainty = self.notes.uncertainty;
        let inside = self.lies_in(&objective.region, point);
        self.notes.uncertainty = uncertainty;
        let value = inside.and_then(|inside| {
            inside.holds.then(|| self.evaluate_at(objective.f, point.clone())?.scalar()).transpose()
        });
        match value {
            Err(EvalError::Undefined | EvalError::Unsure) => Ok(None),
            value => Ok(value?.map(|real| &real * &objective.sign.into()).filter(|real| real.range().high.is_finite())),
        }
    }

    /// Moves a point onto the equality constraints, by Kaczmarz's method with numerical gradients.
    fn project_onto_region(&mut self, region: &Region<'a>, layout: &Value, point: &[f64]) -> EvalResult<Value> {
        let (equations, mut point): (Vec<Term>, _) = (iter_equality_constraints(region).collect(), point.to_vec());
        if let Extent::Simplex(_) = region.extent {
            let total: f64 = point.iter().map(|x| x.abs()).sum();
            point.iter_mut().for_each(|x| *x = x.abs() / total);
            return Ok(layout.with_numbers(&point).map(|real| real.widen(1e-14)));
        }
        // The gaps at the point, and then after a nudge along each axis.
        let (mut gaps, mut step) = (Vec::new(), Vec::new());
        for _ in 0..if equations.is_empty() { 0 } else { 25 } {
            gaps.clear();
            self.note_gaps(&equations, layout.with_numbers(&point), &mut gaps)?;
            let count = gaps.len();
            if gaps.iter().all(|gap| gap.abs() < 1e-13) {
                break;
            }
            for axis in 0..point.len() {
                step.clone_from(&point);
                step[axis] += 1e-7;
                self.note_gaps(&equations, layout.with_numbers(&step), &mut gaps)?;
            }
            let (start, columns) = gaps.split_at(count);
            step.fill(0.0);
            for row in (0..count).cycle().take(count * (count * 4 - 3)) {
                let slopes = || columns.iter().skip(row).step_by(count).map(|gap| (gap - start[row]) * 1e7);
                let left = start[row] + slopes().zip(&step).map(|(slope, by)| slope * by).sum::<f64>();
                let length = slopes().map(|slope| slope * slope).sum::<f64>().max(1e-12);
                slopes().zip(&mut step).for_each(|(slope, by)| *by -= left * slope / length);
            }
            point.iter_mut().zip(&step).for_each(|(x, by)| *x += by);
        }
        let slack = if equations.is_empty() { 0.0 } else { 1e-12 };
        Ok(layout.with_numbers(&point).map(|real| real.widen(slack)))
    }

    fn note_gaps(&mut self, equations: &[Term<'a>], point: Value, gaps: &mut Vec<f64>) -> EvalResult<()> {
        self.run_with_bound(point, |this| {
            equations.iter().try_for_each(|equation| {
                let gap = this.value(equation.domain())?.subtract(&this.value(equation.body())?)?;
                gap.visit_numbers(&mut |real| gaps.push(real.midpoint()));
                Ok(())
            })
        })
    }

    /// Allowed points with their costs.
    fn sample_starts(&mut self, objectives: &[&Objective<'a>], count: usize) -> EvalResult<Vec<(Value, Vec<Real>)>> {
        let (region, mut found) = (&objectives[0].region, Vec::new());
        for attempt in 0..4 * count as u64 {
            let point = self.sample_region(region, attempt).or_else(|_| self.sample_extent(&region.extent, attempt))?;
            let point = self.project_onto_region(region, &point, &get_coordinates(&point))?;
            let costs = objectives
                .iter()
                .map(|objective| self.evaluate_cost(objective, &point))
                .collect::<EvalResult<Option<Vec<_>>>>()?;
            found.extend(costs.map(|costs| (point, costs)));
            if found.len() == count {
                break;
            }
        }
        Ok(found)
    }

    /// The best of all points of a finite region, or of several searches, which start from `starts` if they need to.
    fn find_best(&mut self, objective: &Objective<'a>, starts: &[Value]) -> EvalResult<BestPoint> {
        let (region, mut ends) = (&objective.region, Vec::new());
        let is_complete = region.extent.is_finite();
        let is_integer = matches!(region.extent, Extent::Integers(..));
        let points = match (&region.extent, starts.first()) {
            _ if is_complete => self.points_of(region)?,
            (&Extent::Integers(low, high), _) => {
                let first = low.or(high.map(|high| high - 200)).unwrap_or(-100);
                (first..=first + 200).map(|k| Value::from(k as f64)).collect()
            }
            (_, None) => return Err(EvalError::Unsure),
            (_, Some(layout)) if layout.collect_numbers().len() > MAX_UNKNOWNS => return Err(EvalError::Budget),
            (Extent::Product(parts), _)
                if parts.iter().any(|part| matches!(part.extent, Extent::Points(_) | Extent::Integers(..))) =>
            {
                return Err(EvalError::Unsupported("an optimum over separate and continuous values at once"));
            }
            (extent, Some(layout)) => {
                // On a line, an equation leaves only separate points, and all that lie near one are moved onto it.
                let is_stepped = iter_equality_constraints(region).next().is_some();
                let cost: descent::Cost = &mut |point| {
                    self.spend_fuel(8)?;
                    let cost = self
                        .project_onto_region(region, layout, point)
                        .and_then(|point| self.evaluate_cost(objective, &point));
                    Ok(cost
                        .or_else(|error| if error == EvalError::Budget { Err(error) } else { Ok(None) })?
                        .map_or(f64::INFINITY, |cost| cost.range().high))
                };
                let trials = match extent {
                    Extent::Line(low, high) => descent::on_line(low.midpoint(), high.midpoint(), is_stepped, cost)?,
                    Extent::Space(..) if layout.collect_numbers().len() == 1 => {
                        descent::on_line(f64::NEG_INFINITY, f64::INFINITY, is_stepped, cost)?
                    }
                    _ => starts
                        .iter()
                        .map(|start| descent::from_point(Trial::evaluate_at(get_coordinates(start), cost)?, cost))
                        .collect::<EvalResult<_>>()?,
                };
                trials
                    .iter()
                    .map(|trial| self.project_onto_region(region, layout, &trial.point))
                    .collect::<EvalResult<_>>()?
            }
        };
        let outermost = [points.first(), points.last()].map(|end| end.map(get_coordinates));
        for point in points {
            ends.extend(self.evaluate_cost(objective, &point)?.map(|cost| (point, cost)));
        }
        ends.sort_by(|a, b| a.1.range().high.total_cmp(&b.1.range().high));
        let ((point, cost), others) = ends.split_first().ok_or(EvalError::Unsure)?;
        let location = Trial { point: get_coordinates(point), cost: 0.0 };
        let ties = || others.iter().filter(|other| !clearly_exceeds(&other.1, cost, 1e-7) || other.1.size() < 1e-12);
        let cut_short = is_integer
            && !is_complete
            && location.point[0].abs() >= 100.0
            && outermost.contains(&Some(location.point.clone()));
        // A search also stops where the objective overflows, or flattens out on its way to a bound.
        let further = point.map(|real| real * &1.1.into());
        let is_at_brink = !is_complete
            && point.size() > 3.0
            && self.evaluate_at(objective.f, further).is_err_and(|error| error == EvalError::Unsure);
        let has_escaped = is_at_brink
            || !is_complete && (location.point.iter().any(|x| x.abs() > 200.0) || cost.size() > 1e100)
            || cut_short;
        Ok(BestPoint {
            is_unique: !has_escaped && ties().all(|other| location.distance_to(&get_coordinates(&other.0)) < 1e-4),
            is_confirmed: is_complete || is_integer || location.point.len() == 1 || ties().next().is_some(),
            point: point.clone(),
            cost: cost.clone(),
            has_escaped,
        })
    }

    fn search_from_scratch(&mut self, objective: &Objective<'a>) -> EvalResult<BestPoint> {
        if objective.region.extent.is_finite() {
            return self.find_best(objective, &[]);
        }
        self.run_numerical(|this| {
            let starts: Vec<Value> = this.sample_starts(&[objective], 3)?.into_iter().map(|found| found.0).collect();
            this.find_best(objective, &starts)
        })
    }

    /// A supremum or infimum, or the only optimiser.
    pub fn evaluate_optimum(&mut self, op: Op, f: Term<'a>) -> EvalResult<Value> {
        let objective = self.build_objective(op, f)?;
        let best = self.search_from_scratch(&objective)?;
        let is_exact = objective.region.extent.is_finite();
        self.notes.uncertainty |= !best.is_confirmed || !is_exact && (self.level > 1 || best.cost.level() > 0);
        let blur =
            |real: &Real, error: f64| if is_exact { real.clone() } else { real.widen(error * (0.1 + real.size())) };
        let value = &best.cost * &objective.sign.into();
        match op {
            Op::ArgMax | Op::ArgMin if best.is_unique => Ok(best.point.map(|real| blur(real, 2e-5))),
            Op::ArgMax | Op::ArgMin => Err(EvalError::Unsure),
            _ if best.has_escaped && best.cost.midpoint() < -1e5 => Ok((value.midpoint() * f64::INFINITY).into()),
            _ => {
                self.notes.uncertainty |= best.has_escaped;
                Ok(blur(&value, 1e-5).into())
            }
        }
    }

    /// A point is certainly no optimiser if a better one is found.
    pub fn is_optimal(&mut self, op: Op, f: Term<'a>, point: &Value) -> EvalResult<Truth> {
        let objective = self.build_objective(op, f)?;
        let best = self.search_from_scratch(&objective)?;
        self.compare_with_best(&objective, &best, point)
    }

    fn compare_with_best(&mut self, objective: &Objective<'a>, best: &BestPoint, point: &Value) -> EvalResult<Truth> {
        let point = match point.collect_numbers() {
            numbers if numbers.len() == best.point.collect_numbers().len() => {
                let mut numbers = numbers.into_iter();
                best.point.map(|old| numbers.next().unwrap_or_else(|| old.clone()))
            }
            _ => return Err(EvalError::Unsupported("sides whose shapes differ")),
        };
        let outside = self.lies_in(&objective.region, &point)? == Truth::FALSE;
        let truth = match self.evaluate_cost(objective, &point)? {
            Some(cost) if clearly_exceeds(&cost, &best.cost, 1e-9) => Truth::FALSE,
            Some(_) => Truth::LIKELY,
            None if outside => Truth::FALSE,
            None => return Err(EvalError::Unsure),
        };
        self.notes.sides = Some((best.to_value(), point));
        Ok(truth)
    }

    /// `-argmin f(x)` as `argmin f(-x)`, which is a set even where there is no minimum. Any other term stays.
    pub fn mirrored_optimiser(&self, term: Term<'a>) -> Term<'a> {
        let ((Op::Mul, &[sign, set]), terms) = (term.view(), self.terms) else { return term };
        let f = set.body();
        if sign.integer() != Some(-1) || !is_optimiser_set(set) || !matches!(f.domain().op(), Op::Reals | Op::Space) {
            return term;
        }
        let mirrored = terms.apply_lambda(
            terms.shift_bound_variables(f, 1),
            terms.neg(terms.make_variable(Op::Bound, 0, f.domain().shape())),
        );
        terms.make(set.op(), &[terms.raw_lambda(f.name(), f.domain(), mirrored)])
    }

    /// `left = right`, where at least one is an arg max or arg min.
    pub fn same_optimisers(&mut self, left: Term<'a>, right: Term<'a>) -> EvalResult<Truth> {
        if !is_optimiser_set(left) {
            let truth = self.same_optimisers(right, left)?;
            self.notes.sides = self.notes.sides.take().map(|(a, b)| (b, a));
            return Ok(truth);
        }
        let first = self.build_objective(left.op(), left.body())?;
        if !is_optimiser_set(right) {
            let (point, best) = (self.value(right)?, self.search_from_scratch(&first)?);
            let truth = self.compare_with_best(&first, &best, &point)?;
            return if truth.holds && !best.is_unique { Err(EvalError::Unsure) } else { Ok(truth) };
        }
        let second = self.build_objective(right.op(), right.body())?;
        if first.region.extent.is_finite() && second.region.extent.is_finite() {
            return self.compare_optima([&first, &second], &[]);
        }
        self.run_numerical(|this| {
            let found = this.sample_starts(&[&first, &second], 5)?;
            if first.f.domain() == second.f.domain()
                && found.len() == 5
                && this.rank_alike(&found, [first.sign, second.sign])
            {
                return Ok(Truth::LIKELY);
            }
            let starts: Vec<Value> = found.into_iter().map(|found| found.0).take(2).collect();
            this.compare_optima([&first, &second], &starts)
        })
    }

    /// Whether one cost rises with the other along a straight line, perhaps after taking logarithms.
    fn rank_alike(&self, found: &[(Value, Vec<Real>)], signs: [f64; 2]) -> bool {
        let scales = |side: usize| {
            let plain: Vec<Real> = found.iter().map(|point| point.1[side].clone()).collect();
            let sign = Real::from(signs[side]);
            let logs = plain
                .iter()
                .map(|cost| Ok(&(cost * &sign).apply_function(Op::Log)? * &sign))
                .collect::<EvalResult<Vec<_>>>();
            [Some(plain), logs.ok()].into_iter().flatten()
        };
        let in_line = |a: &[Real], b: &[Real]| {
            let Some(far) = (1..a.len()).max_by(|&i, &j| (&a[i] - &a[0]).size().total_cmp(&(&a[j] - &a[0]).size()))
            else {
                return false;
            };
            let (run, rise) = (&a[far] - &a[0], &b[far] - &b[0]);
            let scale = (&run * &rise).range().low;
            let strays = |(x, y): (&Real, &Real)| {
                let gap = &(&(x - &a[0]) * &rise) - &(&(y - &b[0]) * &run);
                gap.sign().is_some_and(Ordering::is_ne) || gap.size() > 1e-3 * scale
            };
            scale > 0.0 && !a.iter().zip(b).any(strays)
        };
        scales(0).any(|a| scales(1).any(|b| in_line(&a, &b)))
    }

    /// Notes the values of unspecified functions at an optimiser, if a counterexample is being written.
    fn note_values_at(&mut self, objectives: [&Objective<'a>; 2], point: &Value) {
        if self.notes.readings.is_some() && self.nesting == 1 {
            let (uncertainty, point) =
                (self.notes.uncertainty, point.map(|real| ((real.midpoint() * 1e3).round() / 1e3).into()));
            self.nesting = 0;
            objectives.iter().for_each(|objective| drop(self.evaluate_at(objective.f, point.clone())));
            (self.nesting, self.notes.uncertainty) = (1, uncertainty);
        }
    }

    /// The sets differ if the best point of one objective is clearly not best for the other.
    fn compare_optima(&mut self, objectives: [&Objective<'a>; 2], starts: &[Value]) -> EvalResult<Truth> {
        let first = self.find_best(objectives[0], starts)?;
        let second = self.find_best(objectives[1], starts)?;
        let is_exact = objectives.iter().all(|objective| objective.region.extent.is_finite());
        let mut loses = |objective: &Objective<'a>, own: &BestPoint, other: &BestPoint| match self
            .evaluate_cost(objective, &other.point)?
        {
            Some(cost) => Ok(clearly_exceeds(&cost, &own.cost, if is_exact { 0.0 } else { OPTIMUM_MARGIN })),
            None => Ok::<_, EvalError>(
                other.has_escaped
                    || self.lies_in(&objective.region, &other.point)? == Truth::FALSE
                    || self
                        .evaluate_at(objective.f, other.point.clone())
                        .is_err_and(|error| error == EvalError::Undefined),
            ),
        };
        let lost = [loses(objectives[0], &first, &second)?, loses(objectives[1], &second, &first)?];
        let apart =
            Trial { point: get_coordinates(&first.point), cost: 0.0 }.distance_to(&get_coordinates(&second.point));
        let is_certain = |best: &BestPoint| best.is_confirmed && !best.has_escaped;
        for best in [&first, &second].into_iter().filter(|best| !best.has_escaped) {
            self.note_values_at(objectives, &best.point);
        }
        self.notes.sides = Some((first.to_value(), second.to_value()));
        let differ = match lost {
            [false, false] if first.has_escaped || second.has_escaped => return Err(EvalError::Unsure),
            // Strong penalties of any weight put the optimum at zero.
            _ if !is_exact && [&first, &second].iter().all(|best| best.point.size() < 1e-3) => {
                return Err(EvalError::Unsure);
            }
            [false, false] => return Ok(Truth::LIKELY),
            _ if is_exact => true,
            _ if apart < 1e-4 && !first.has_escaped => return Ok(Truth::LIKELY),
            [true, true] => apart > 0.01 && (is_certain(&first) || is_certain(&second)),
            [true, false] => apart > 0.2 && is_certain(&second) && !first.has_escaped,
            [false, true] => apart > 0.2 && is_certain(&first) && !second.has_escaped,
        };
        if differ { Ok(Truth::FALSE) } else { Err(EvalError::Unsure) }
    }
}

impl BestPoint {
    /// The optimiser, or the empty list if there is none.
    fn to_value(&self) -> Value {
        if self.has_escaped { Value::Tuple(Rc::default()) } else { self.point.map(|real| real.widen(1e-5)) }
    }
}
