//! Sets: their points, their bounds, and what lies in them.

use super::{Eval, Truth};
use crate::refute::model::{Head, ValueRange, key_of, mix_hash};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::{Op, Term};
use std::cmp::Ordering;
use std::rc::Rc;

#[derive(Clone)]
pub enum Extent<'a> {
    Points(Vec<Value>),
    /// With `None` for no bound.
    Integers(Option<i64>, Option<i64>),
    Line(Real, Real),
    Space(usize, usize),
    /// The vectors with this many positive entries that add up to 1.
    Simplex(usize),
    Product(Vec<Region<'a>>),
    /// No fact says where the value lies.
    Unknown,
}

#[derive(Clone)]
pub struct Region<'a> {
    pub extent: Extent<'a>,
    /// Lambdas that a point of the extent must also satisfy.
    pub filters: Vec<Term<'a>>,
    /// The measure of each point of a finite extent: 1, unless the points are the bins of a histogram.
    pub point_measure: f64,
}

impl<'a> From<Extent<'a>> for Region<'a> {
    fn from(extent: Extent<'a>) -> Self {
        Region { extent, filters: Vec::new(), point_measure: 1.0 }
    }
}

fn in_order<'r>(a: &'r Real, b: &'r Real) -> (&'r Real, &'r Real) {
    if a.midpoint() > b.midpoint() { (b, a) } else { (a, b) }
}

impl Extent<'_> {
    pub fn from_shape(rows: usize, columns: usize) -> Self {
        match (rows, columns) {
            (1, 1) => Extent::Line(f64::NEG_INFINITY.into(), f64::INFINITY.into()),
            _ => Extent::Space(rows, columns),
        }
    }

    pub fn of(allowed: ValueRange) -> Self {
        let end = |x: f64| Real::from((x * 1e9).round() / 1e9);
        let whole = |x: f64| x.is_finite().then_some(x as i64);
        match allowed.is_integer {
            true => Extent::Integers(whole(allowed.low.ceil()), whole(allowed.high.floor())),
            false => Extent::Line(end(allowed.low), end(allowed.high)),
        }
    }

    /// Narrows `allowed` to the inside of a line or a run of integers.
    pub fn restrict_range(&self, allowed: &mut ValueRange) {
        match self {
            Extent::Line(from, to) => {
                let (low, high) = in_order(from, to);
                allowed.bound_below(low.range(), low.midpoint().is_finite());
                allowed.bound_above(high.range(), high.midpoint().is_finite());
            }
            Extent::Integers(low, high) => {
                allowed.is_integer = true;
                allowed.low = low.map_or(allowed.low, |low| allowed.low.max(low as f64));
                allowed.high = high.map_or(allowed.high, |high| allowed.high.min(high as f64));
            }
            _ => {}
        }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Extent::Product(parts) => parts.iter().all(|part| part.extent.is_finite()),
            _ => matches!(self, Extent::Points(_) | Extent::Integers(Some(_), Some(_))),
        }
    }
}

impl<'a> Eval<'a, '_> {
    pub fn evaluate_region(&mut self, set: Term<'a>) -> EvalResult<Region<'a>> {
        let extent = match set.view() {
            (Op::Reals | Op::Space, _) => {
                let (rows, columns) = self.evaluate_dimensions(set.shape())?;
                Extent::from_shape(rows, columns)
            }
            (Op::Integers, _) => Extent::Integers(None, None),
            (Op::Range, &[low, high]) => {
                let mut end =
                    |end: Term<'a>| if end.has(Op::Infinity) { Ok(None) } else { self.evaluate_integer(end).map(Some) };
                Extent::Integers(end(low)?, end(high)?)
            }
            (Op::Span, &[from, to]) => Extent::Line(self.evaluate_real(from)?, self.evaluate_real(to)?),
            (Op::Such, &[f]) => return self.narrow_region(f),
            (Op::Finite, elements) => {
                Extent::Points(self.remove_duplicates(|this| Ok(this.evaluate_all(elements)?.into_vec()))?)
            }
            (Op::Image, &[f]) => Extent::Points(self.remove_duplicates(|this| {
                this.list_points(f.domain())?.into_iter().map(|index| this.evaluate_at(f, index)).collect()
            })?),
            (Op::Support, &[label, known]) if !self.plan.network.is_histogram(label) => {
                return self.evaluate_region(known);
            }
            (Op::Support, &[label, ..]) => return self.support_of(label),
            (Op::Cartesian, sets) => {
                let parts: Vec<_> = sets.iter().map(|&set| self.evaluate_region(set)).collect::<EvalResult<_>>()?;
                let point_measure = parts.iter().map(|part| part.point_measure).product();
                return Ok(Region { point_measure, ..Extent::Product(parts).into() });
            }
            (Op::Symbol | Op::Apply, _) if let Some(head) = Head::of(set) => return self.named_set(&head),
            _ => return Err(EvalError::Unsupported("this kind of set")),
        };
        Ok(extent.into())
    }

    fn remove_duplicates(
        &mut self,
        elements: impl FnOnce(&mut Self) -> EvalResult<Vec<Value>>,
    ) -> EvalResult<Vec<Value>> {
        let elements = elements(self)?;
        let mut keys =
            elements.iter().map(|one| key_of(0, std::slice::from_ref(one))).collect::<EvalResult<Vec<_>>>()?;
        keys.sort_unstable();
        if keys.windows(2).any(|pair| pair[0] == pair[1]) { Err(EvalError::Unmet) } else { Ok(elements) }
    }

    /// A set that is only a name has two to four elements. Scalars are small integers, which serve as indices too.
    fn named_set(&mut self, head: &Head<'a>) -> EvalResult<Region<'a>> {
        let arguments = self.evaluate_all(&head.arguments)?;
        for rule in &self.plan.get_traits(head.symbol).definitions {
            let defined = |this: &mut Self| this.run_nested(|this| this.evaluate_region(rule.clause.atom));
            if let Some(region) = self.run_with_match(&rule.clause, &rule.pattern, &arguments, defined)? {
                return Ok(region);
            }
        }
        let key = key_of(head.symbol.fingerprint(), &arguments)?;
        let (rows, columns) = self.evaluate_dimensions(head.symbol.shape())?;
        let rejection = self.assignment.get_random_bits(key);
        let (count, skipped) =
            (2 + rejection % u64::from(self.assignment.style.sizes.1.clamp(1, 3)), (rejection >> 8) % 5);
        let elements = (0..count).map(|k| match head.symbol.is_scalar() {
            true => Ok(Value::from((1 + k + u64::from(k >= skipped)) as f64)),
            false => Value::build(rows, columns, |i, j| {
                self.sample_cell(mix_hash(mix_hash(key, k), (i << 16 | j) as u64), head.symbol, |_| Ok(ValueRange::ANY))
            }),
        });
        let elements = elements.collect::<EvalResult<Vec<_>>>()?;
        self.record_read(head.symbol, &arguments, &Value::Tuple(Rc::new(elements.clone())));
        Ok(Extent::Points(elements).into())
    }

    /// Conditions such as `x > 0` move the ends of a line. All conditions stay as a filter.
    fn narrow_region(&mut self, f: Term<'a>) -> EvalResult<Region<'a>> {
        let mut region = self.evaluate_region(f.domain())?;
        if let Some(simplex) = self.find_simplex(f)? {
            return Ok(simplex);
        }
        let is_variable = |side: Term<'a>| side.op() == Op::Bound && side.index() == 0;
        for &condition in f.body().parts(Op::And) {
            if let (Op::PositiveDefinite, Extent::Line(low, _)) = (condition.op(), &mut region.extent)
                && is_variable(condition.body())
            {
                *low = low.select_extremum(&Real::ZERO, Ordering::Greater)?;
            }
            let (op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), &[a, b]) = condition.view() else { continue };
            let (variable, bound) = if is_variable(a) { (a, b) } else { (b, a) };
            if !is_variable(variable) || bound.mentions_bound(0) {
                continue;
            }
            let is_upper = matches!(op, Op::Lt | Op::Le) == is_variable(a);
            let bound = self.run_with_bound(0.0.into(), |this| this.evaluate_real(bound))?;
            let (floor, ceiling) = (bound.range().low.floor() as i64, bound.range().high.ceil() as i64);
            match &mut region.extent {
                Extent::Line(_, high) if is_upper => *high = high.select_extremum(&bound, Ordering::Less)?,
                Extent::Line(low, _) => *low = low.select_extremum(&bound, Ordering::Greater)?,
                Extent::Integers(..) if bound.size() > 1e15 => {}
                Extent::Integers(_, high) if is_upper => *high = Some(high.map_or(ceiling, |high| high.min(ceiling))),
                Extent::Integers(low, _) => *low = Some(low.map_or(floor, |low| low.max(floor))),
                _ => {}
            }
        }
        if matches!(&region.extent, Extent::Line(low, high) if low.compare(high) == Some(Ordering::Greater)) {
            region.extent = Extent::Points(Vec::new());
        }
        region.filters.push(f);
        Ok(region)
    }

    /// The vectors whose entries have a given sum, and are all positive or all counts.
    fn find_simplex(&mut self, f: Term<'a>) -> EvalResult<Option<Region<'a>>> {
        let is_entry = |term: Term<'a>| matches!(term.view(), (Op::Entry, &[x, j, _]) if [x, j].map(|v| (v.op(), v.index())) == [(Op::Bound, 1), (Op::Bound, 0)]);
        let (&[each, equation], Op::Space) = (f.body().parts(Op::And), f.domain().op()) else { return Ok(None) };
        let ((Op::ForAll, &[each]), (Op::Eq, &[sum, total])) = (each.view(), equation.view()) else { return Ok(None) };
        let each = each.body().parts(Op::And)[0];
        if sum.op() != Op::Sum || !is_entry(sum.body().body()) || !is_entry(each.domain()) || total.mentions_bound(0) {
            return Ok(None);
        }
        let (count, _) = self.evaluate_dimensions(f.domain().shape())?;
        if each.op() != Op::In {
            let is_simplex = matches!(each.op(), Op::Gt | Op::Ge) && each.body().is_zero() && total.is_one();
            return Ok(is_simplex.then(|| Extent::Simplex(count).into()));
        }
        let total = self.run_with_bound(0.0.into(), |this| this.evaluate_integer(total))?;
        let counts = Extent::Product(vec![Extent::Integers(Some(0), Some(total)).into(); count]).into();
        let vectors = self
            .points_of(&counts)?
            .iter()
            .map(|tuple| Value::from_entries(count, 1, tuple.collect_numbers()))
            .collect();
        Ok(Some(Extent::Points(self.filter_points(&[f], vectors)?).into()))
    }

    pub fn passes_filters(&mut self, filters: &[Term<'a>], point: &Value) -> EvalResult<bool> {
        filters.iter().try_fold(true, |all, f| {
            Ok(all && self.run_with_bound(point.clone(), |this| this.decide_proposition(f.body()))?)
        })
    }

    /// All points of a finite set.
    pub fn list_points(&mut self, set: Term<'a>) -> EvalResult<Vec<Value>> {
        let region = self.evaluate_region(set)?;
        self.points_of(&region)
    }

    pub fn points_of(&mut self, region: &Region<'a>) -> EvalResult<Vec<Value>> {
        let all = match &region.extent {
            Extent::Points(points) => points.clone(),
            &Extent::Integers(Some(low), Some(high)) => {
                self.spend_fuel(high.saturating_sub(low).max(0) as usize)?;
                (low..=high).map(|index| Value::from(index as f64)).collect()
            }
            Extent::Product(parts) => {
                let mut tuples = vec![Vec::new()];
                for part in parts {
                    let points = self.points_of(part)?;
                    self.spend_fuel(tuples.len() * points.len())?;
                    let longer = |start: &Vec<Value>, last: &Value| [start, std::slice::from_ref(last)].concat();
                    tuples =
                        tuples.iter().flat_map(|start| points.iter().map(move |last| longer(start, last))).collect();
                }
                tuples.into_iter().map(|parts| Value::Tuple(Rc::new(parts))).collect()
            }
            _ => return Err(EvalError::Unsupported("a product or a list that has no end")),
        };
        self.filter_points(&region.filters, all)
    }

    pub fn filter_points(&mut self, filters: &[Term<'a>], all: Vec<Value>) -> EvalResult<Vec<Value>> {
        if filters.is_empty() {
            return Ok(all);
        }
        let kept = all.into_iter().map(|point| Ok(self.passes_filters(filters, &point)?.then_some(point)));
        kept.filter_map(Result::transpose).collect()
    }

    /// Some point of the extent, which may fail the filters.
    pub fn sample_extent(&mut self, extent: &Extent<'a>, key: u64) -> EvalResult<Value> {
        let mut allowed = ValueRange::ANY;
        extent.restrict_range(&mut allowed);
        match extent {
            Extent::Points(points) => points
                .get(self.assignment.get_random_bits(key) as usize % points.len().max(1))
                .cloned()
                .ok_or(EvalError::Unmet),
            Extent::Integers(..) | Extent::Line(..) => Ok(self.assignment.sample_value(key, allowed)?.into()),
            &Extent::Space(rows, columns) => Value::build(rows, columns, |i, j| {
                Ok(self.assignment.sample_value(mix_hash(key, (i << 16 | j) as u64), allowed)?.into())
            }),
            &Extent::Simplex(count) => {
                let mut left = 1.0;
                Value::build(count, 1, |i, _| {
                    let share = if i + 1 == count {
                        left
                    } else {
                        left * self.pick_fixed_number(mix_hash(key, i as u64), 0.2, 0.7).midpoint()
                    };
                    left -= share;
                    Ok(share.into())
                })
            }
            Extent::Product(parts) => {
                let parts = (0..).zip(parts).map(|(k, part)| self.sample_region(part, mix_hash(key, k)));
                Ok(Value::Tuple(Rc::new(parts.collect::<EvalResult<_>>()?)))
            }
            Extent::Unknown => Err(EvalError::Unsupported("this kind of set")),
        }
    }

    /// Some point of the region.
    pub fn sample_region(&mut self, region: &Region<'a>, key: u64) -> EvalResult<Value> {
        for attempt in 0..12 {
            let mut point = self.sample_extent(&region.extent, mix_hash(key, attempt))?;
            if let (Extent::Space(..), 4..) = (&region.extent, attempt) {
                point = self.typical_constrained(point, attempt)?;
            }
            if self.passes_filters(&region.filters, &point)? {
                return Ok(point);
            }
        }
        Err(EvalError::Unmet)
    }

    /// Reshapes a point to meet one of the usual constraints: positive definite, small, or positive with sum 1.
    pub(super) fn typical_constrained(&mut self, point: Value, attempt: u64) -> EvalResult<Value> {
        let positive = point.try_map(&mut Real::abs)?;
        match (point.get_square_size(), attempt % 3) {
            (Ok(n), _) => point.multiply(&point.transpose()?)?.add(&Value::identity(n)?),
            (_, 0) => Ok(point.scale(&0.125.into())),
            (_, 1) => Ok(positive),
            _ => Ok(positive.scale(&Real::sum(positive.entries()).recip()?)),
        }
    }

    pub fn contains(&mut self, set: Term<'a>, element: &Value) -> EvalResult<Truth> {
        match set.view() {
            (op, &[f]) if op.is_optimiser() => return self.is_optimal(op, f, element),
            (Op::Such, &[f]) => {
                let inside = self.contains(f.domain(), element)?;
                return if inside.holds {
                    Ok(inside.and(self.run_with_bound(element.clone(), |this| this.evaluate_truth(f.body()))?))
                } else {
                    Ok(inside)
                };
            }
            (Op::Finite, elements) => {
                let region = Extent::Points(self.evaluate_all(elements)?.into_vec()).into();
                return self.lies_in(&region, element);
            }
            _ => {}
        }
        let region = self.evaluate_region(set)?;
        self.lies_in(&region, element)
    }

    pub fn lies_in(&mut self, region: &Region<'a>, element: &Value) -> EvalResult<Truth> {
        let inside = match (&region.extent, element) {
            (Extent::Points(points), _) => points
                .iter()
                .try_fold(Truth::FALSE, |any, point| Ok(any.or(self.evaluate_equality(point, element)?)))?,
            (&Extent::Integers(low, high), Value::Scalar(x)) => {
                let nearest = x.midpoint().round();
                let within =
                    low.is_none_or(|low| low as f64 <= nearest) && high.is_none_or(|high| nearest <= high as f64);
                self.evaluate_order(Op::Eq, x, &nearest.into())?.and(Truth::from(within))
            }
            (Extent::Line(from, to), Value::Scalar(x)) => {
                let (low, high) = in_order(from, to);
                self.evaluate_order(Op::Le, low, x)?.and(self.evaluate_order(Op::Le, x, high)?)
            }
            (Extent::Product(sets), Value::Tuple(parts)) => sets
                .iter()
                .zip(parts.iter())
                .try_fold(Truth::TRUE, |all, (set, part)| Ok(all.and(self.lies_in(set, part)?)))?,
            (Extent::Simplex(_), _) => {
                let positive = element.entries().iter().all(|entry| entry.midpoint() >= 0.0);
                self.evaluate_order(Op::Eq, &Real::sum(element.entries()), &Real::ONE)?.and(positive.into())
            }
            (Extent::Space(..) | Extent::Unknown, _) => Truth::TRUE,
            _ => return Err(EvalError::Unsupported("an element whose shape is not its set's")),
        };
        if matches!(region.extent, Extent::Line(..)) {
            self.record_branch(inside.holds);
        }
        Ok(if inside.holds { inside.and(self.passes_filters(&region.filters, element)?.into()) } else { inside })
    }
}
