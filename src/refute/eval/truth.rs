//! Whether a proposition holds at one point, and whether that is certain.

use super::{Eval, Extent, Mode, Region};
use crate::refute::model::{Head, mix_hash};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::{Op, Term};
use std::cmp::Ordering;
use std::rc::Rc;

/// How many points of an infinite set a universal statement is tried at.
const INSTANCES: u64 = 4;

/// What is not `certain` is what would be so if numbers that agree within their error were equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truth {
    pub holds: bool,
    pub certain: bool,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Truth {
        Truth { holds, certain: true }
    }
}

impl Truth {
    pub const TRUE: Truth = Truth { holds: true, certain: true };
    pub const FALSE: Truth = Truth { holds: false, certain: true };
    pub const LIKELY: Truth = Truth { holds: true, certain: false };

    fn not(self) -> Truth {
        Truth { holds: !self.holds, ..self }
    }

    pub fn and(self, other: Truth) -> Truth {
        let settled = self == Truth::FALSE || other == Truth::FALSE;
        Truth { holds: self.holds && other.holds, certain: settled || self.certain && other.certain }
    }

    pub fn or(self, other: Truth) -> Truth {
        self.not().and(other.not()).not()
    }
}

impl<'a> Eval<'a, '_> {
    /// The truth of a condition on which a value depends.
    pub fn decide_proposition(&mut self, proposition: Term<'a>) -> EvalResult<bool> {
        let truth = self.evaluate_truth(proposition)?;
        self.notes.uncertainty |= !truth.certain;
        Ok(truth.holds)
    }

    pub fn evaluate_truth(&mut self, proposition: Term<'a>) -> EvalResult<Truth> {
        self.spend_fuel(1)?;
        self.run_nested(|this| this.evaluate_proposition(proposition))
    }

    fn evaluate_proposition(&mut self, proposition: Term<'a>) -> EvalResult<Truth> {
        Ok(match proposition.view() {
            (Op::True | Op::Regular, _) => Truth::TRUE,
            (Op::False, _) => Truth::FALSE,
            (op, &[a, b]) if op.is_comparison() => self.evaluate_comparison(op, a, b)?,
            (Op::Not, &[inner]) => self.evaluate_truth(inner)?.not(),
            (Op::And, parts) => {
                let mut all = Truth::TRUE;
                let mut failing = None;
                for &part in parts {
                    all = all.and(self.evaluate_truth(part)?);
                    failing = failing.or_else(|| self.notes.sides.take_if(|_| all == Truth::FALSE));
                }
                self.notes.sides = failing;
                all
            }
            (Op::Or, parts) => {
                parts.iter().try_fold(Truth::FALSE, |any, &part| Ok(any.or(self.evaluate_truth(part)?)))?
            }
            (Op::Implies, &[a, b]) => self.evaluate_truth(a)?.not().or(self.evaluate_truth(b)?),
            (Op::Iff, &[a, b]) => {
                let (a, b) = (self.evaluate_truth(a)?, self.evaluate_truth(b)?);
                a.and(b).or(a.not().and(b.not()))
            }
            (Op::If, &[guard, then, otherwise]) => {
                let chosen = if self.decide_proposition(guard)? { then } else { otherwise };
                self.evaluate_truth(chosen)?
            }
            (Op::In, &[element, set]) => {
                let element = self.value(element)?;
                self.contains(set, &element)?
            }
            (Op::ForAll, &[f]) => self.for_all(f)?,
            (op @ (Op::Proportional | Op::UpToConstant), &[f, g]) => self.differ_by_constant(op, f, g)?,
            (op @ (Op::PositiveDefinite | Op::PositiveSemidefinite), &[matrix]) => {
                self.evaluate_definiteness(op, matrix)?
            }
            (Op::Convex, &[f]) => self.evaluate_convexity(f)?,
            (Op::Independent | Op::Follows, _) => self.distribution_holds(proposition)?,
            (Op::Symbol | Op::Apply, _) => (self.evaluate_real(proposition)?.midpoint() > 0.0).into(),
            _ => return Err(EvalError::Unsupported("this kind of statement")),
        })
    }

    fn evaluate_comparison(&mut self, op: Op, left: Term<'a>, right: Term<'a>) -> EvalResult<Truth> {
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let (left, right) = (self.mirrored_optimiser(left), self.mirrored_optimiser(right));
        let special = |side: Term<'a>| matches!(side.op(), Op::ArgMax | Op::ArgMin);
        let (is_set, is_distribution) =
            (|side: Term<'a>| (Op::Reals..=Op::Cartesian).contains(&side.op()), left.op() == Op::Distribution);
        let truth = if is_equality && (special(left) || special(right)) {
            self.same_optimisers(left, right)?
        } else if is_equality && (is_set(left) || is_set(right)) {
            self.evaluate_subset(left, right)?.and(self.evaluate_subset(right, left)?)
        } else if is_distribution && (right.op() != Op::Distribution || left.name() != right.name()) {
            return Err(EvalError::Unsupported("an equation between different kinds of distribution"));
        } else {
            let (a, b) = (self.value(left)?, self.value(right)?);
            let truth = match (&a, &b) {
                _ if left == right => Truth::from(!matches!(op, Op::Lt | Op::Gt)),
                _ if is_equality => self.evaluate_equality(&a, &b)?,
                (Value::Scalar(a), Value::Scalar(b)) => self.evaluate_order(op, a, b)?,
                _ => return Err(EvalError::Unsupported("an inequality between matrices")),
            };
            if !is_equality {
                self.record_branch(truth.holds);
            }
            self.notes.sides = Some((a, b));
            truth
        };
        Ok(if op == Op::Ne { truth.not() } else { truth })
    }

    fn evaluate_subset(&mut self, part: Term<'a>, whole: Term<'a>) -> EvalResult<Truth> {
        let region = self.evaluate_region(part)?;
        let start = Truth { holds: true, certain: region.extent.is_finite() };
        self.list_instances(&region, 0)?.iter().try_fold(start, |all, point| Ok(all.and(self.contains(whole, point)?)))
    }

    /// `a op b`, where `op` is not `≠`.
    pub fn evaluate_order(&self, op: Op, a: &Real, b: &Real) -> EvalResult<Truth> {
        self.order_at_scale(op, a, b, 0.0)
    }

    fn order_at_scale(&self, op: Op, a: &Real, b: &Real, scale: f64) -> EvalResult<Truth> {
        let holds = |order: Ordering| match op {
            Op::Lt => order.is_lt(),
            Op::Le => order.is_le(),
            Op::Gt => order.is_gt(),
            Op::Ge => order.is_ge(),
            _ => order.is_eq(),
        };
        if let Some(order) = a.compare(b) {
            return Ok(holds(order).into());
        }
        let (a, b) = (a.range(), b.range());
        let (relative, absolute) = if self.notes.numerical { (1e-3, 1e-4) } else { (1e-7, 1e-8) };
        let error = a.width() + b.width();
        // Two results that have both underflowed say nothing about each other.
        let near_zero = a.contains(0.0) && b.contains(0.0) && (1e-250..absolute).contains(&error);
        let close = error.is_finite() && error <= relative * a.magnitude().max(scale) || near_zero;
        match close && self.mode != Mode::Everywhere || self.is_precise() && error < 1e-250 {
            true => Ok(Truth { holds: holds(Ordering::Equal), certain: false }),
            false => Err(EvalError::Unsure),
        }
    }

    pub fn evaluate_equality(&self, a: &Value, b: &Value) -> EvalResult<Truth> {
        if let (Value::Scalar(a), Value::Scalar(b)) = (a, b) {
            return self.evaluate_order(Op::Eq, a, b);
        }
        let (first, second, scale) = (a.collect_numbers(), b.collect_numbers(), a.size());
        let listed = a.dimensions().0 == 0 || b.dimensions().0 == 0;
        if first.len() != second.len() || !listed && a.dimensions() != b.dimensions() {
            return Err(EvalError::Unsupported("sides whose shapes differ"));
        }
        let mut all = Ok(Truth::TRUE);
        for (a, b) in first.iter().zip(&second) {
            match self.order_at_scale(Op::Eq, a, b, scale) {
                Ok(Truth::FALSE) => return Ok(Truth::FALSE),
                next => all = all.and_then(|all| Ok(all.and(next?))),
            }
        }
        all
    }

    /// Whether two arguments are one, as far as can be told.
    pub fn are_same_arguments(&mut self, a: &Value, b: &Value) -> EvalResult<bool> {
        Ok(a.dimensions() == b.dimensions() && self.evaluate_equality(a, b)?.holds)
    }

    /// All points of a finite region, the indices in use among infinite integers, and else a few at random.
    pub fn list_instances(&mut self, region: &Region<'a>, key: u64) -> EvalResult<Vec<Value>> {
        match region.extent {
            _ if region.extent.is_finite() => self.points_of(region),
            Extent::Integers(low, high) => {
                let indices = self.indices_in_use(low, high);
                self.filter_points(&region.filters, indices)
            }
            _ => {
                let key = mix_hash(mix_hash(key, self.salt), self.scope.len() as u64);
                let count = if self.scope.len() > 1 { 1 } else { INSTANCES >> self.scope.len() };
                let key = self.scope.last().map_or(key, |outer| mix_hash(key, outer.size().to_bits()));
                let instance = |k: u64| match (self.sample_region(region, mix_hash(key, k))?, &region.extent) {
                    // Many formulas in a square matrix are defined only where it is positive definite.
                    (point, Extent::Space(rows, columns))
                        if rows == columns && k.is_multiple_of(2) && region.filters.is_empty() =>
                    {
                        self.typical_constrained(point, 0)
                    }
                    (point, _) => Ok(point),
                };
                (0..count).map(instance).collect()
            }
        }
    }

    /// A universal statement at one value of each variable.
    pub fn first_instance(&mut self, proposition: Term<'a>) -> EvalResult<Truth> {
        let (Op::ForAll, &[f]) = proposition.view() else { return self.evaluate_truth(proposition) };
        let region = self.evaluate_region(f.domain())?;
        let point = match region.extent {
            Extent::Integers(low, high)
                if low.is_none_or(|low| low <= high.unwrap_or(low)) && region.filters.is_empty() =>
            {
                Ok((1.max(low.unwrap_or(1)).min(high.unwrap_or(i64::MAX)) as f64).into())
            }
            _ => self.sample_region(&region, 0),
        };
        point.map_or(Ok(Truth::TRUE), |point| self.run_with_bound(point, |this| this.first_instance(f.body())))
    }

    fn for_all(&mut self, f: Term<'a>) -> EvalResult<Truth> {
        let region = self.evaluate_region(f.domain())?;
        // What holds for the members of a family that are in use can be made to hold for the rest.
        let of_members = matches!(region.extent, Extent::Integers(..)) && f.body().has(Op::Apply);
        let mut all = Truth { holds: true, certain: region.extent.is_finite() || of_members };
        let mut defined = false;
        let instances = self.list_instances(&region, 1)?;
        for point in &instances {
            match self.run_with_bound(point.clone(), |this| this.evaluate_truth(f.body())) {
                Ok(Truth::FALSE) => {
                    self.record_read(f, &[], point);
                    return Ok(Truth::FALSE);
                }
                Err(EvalError::Undefined) => continue,
                Err(EvalError::Unsure) if !region.extent.is_finite() && !of_members => continue,
                truth => all = all.and(truth?),
            }
            defined = true;
        }
        if defined || instances.is_empty() { Ok(all) } else { Err(EvalError::Unsure) }
    }

    /// Compares the ratio or the difference of two functions at one point with that at others.
    fn differ_by_constant(&mut self, op: Op, f: Term<'a>, g: Term<'a>) -> EvalResult<Truth> {
        let region = self.evaluate_region(f.domain())?;
        let points = match region.extent.is_finite() {
            true => self.points_of(&region)?,
            false => (0..INSTANCES)
                .map(|k| self.sample_region(&region, mix_hash(self.salt, k)))
                .collect::<EvalResult<_>>()?,
        };
        let (mut seen, mut all, mut error) = (Vec::<[Value; 3]>::new(), Truth::LIKELY, EvalError::Unsure);
        for point in points {
            let (a, b) =
                match self.evaluate_at(f, point.clone()).and_then(|a| Ok((a, self.evaluate_at(g, point.clone())?))) {
                    Err(problem @ (EvalError::Undefined | EvalError::Unsure)) => {
                        error = problem;
                        continue;
                    }
                    both => both?,
                };
            let [first, first_a, first_b] = seen.first().cloned().unwrap_or([point.clone(), a.clone(), b.clone()]);
            if !seen.is_empty() && self.are_same_arguments(&first, &point)? {
                continue;
            }
            all = all.and(match op {
                Op::UpToConstant => self.evaluate_equality(&a.add(&first_b)?, &b.add(&first_a)?)?,
                _ => self.evaluate_proportionality([&first_a, &a], [&first_b, &b])?,
            });
            if all == Truth::FALSE {
                let pair = |a: Value, b: Value| Value::Tuple(Rc::new(vec![a, b]));
                self.record_read(f, &[], &pair(first, point));
                self.notes.sides = Some((pair(first_a, a), pair(first_b, b)));
                return Ok(all);
            }
            seen.push([point, a, b]);
        }
        if seen.len() > 1 { Ok(all) } else { Err(if seen.is_empty() { error } else { EvalError::Unsure }) }
    }

    /// Whether the first two values together are a non-zero multiple of the other two.
    fn evaluate_proportionality(&self, left: [&Value; 2], right: [&Value; 2]) -> EvalResult<Truth> {
        let (left, right) = (left.map(Value::collect_numbers).concat(), right.map(Value::collect_numbers).concat());
        let pairs = || left.iter().zip(&right);
        let (a, b) = pairs().max_by(|x, y| x.1.size().total_cmp(&y.1.size())).ok_or(EvalError::Unsure)?;
        pairs().try_fold(Truth::TRUE, |all, (x, y)| {
            let lone_zero = x.sign().zip(y.sign()).is_some_and(|(x, y)| x.is_eq() != y.is_eq());
            Ok(if lone_zero { Truth::FALSE } else { all.and(self.evaluate_order(Op::Eq, &(x * b), &(y * a))?) })
        })
    }

    fn evaluate_definiteness(&mut self, op: Op, term: Term<'a>) -> EvalResult<Truth> {
        let matrix = self.value(term)?;
        let traits = Head::of(term).map(|head| self.plan.get_traits(head.symbol));
        if traits
            .is_some_and(|traits| traits.definite.is_some_and(|built| built <= op) && traits.definitions.is_empty())
        {
            return Ok(Truth::TRUE);
        }
        let n = matrix.get_square_size()?;
        self.spend_fuel(n * n * n)?;
        let symmetric = Truth::from(self.evaluate_equality(&matrix, &matrix.transpose()?)?.holds);
        let shifted = || matrix.add(&Value::identity(n)?.scale(&(1e-9 * (1.0 + matrix.size())).into()))?.cholesky();
        Ok(symmetric.and(match (matrix.cholesky(), op) {
            (Ok(_), _) => Truth::TRUE,
            (Err(EvalError::Undefined), Op::PositiveDefinite) => Truth::FALSE,
            _ => match shifted() {
                Err(EvalError::Undefined) => Truth::FALSE,
                result => Truth { holds: result.map(|_| op == Op::PositiveSemidefinite)?, certain: false },
            },
        }))
    }

    fn evaluate_convexity(&mut self, f: Term<'a>) -> EvalResult<Truth> {
        let (region, half) = (self.evaluate_region(f.domain())?, Real::from(0.5));
        (0..2 * INSTANCES).try_fold(Truth::LIKELY, |all, k| {
            let (a, b) = (self.sample_region(&region, 2 * k)?, self.sample_region(&region, 2 * k + 1)?);
            let middle = self.evaluate_at(f, a.add(&b)?.scale(&half))?.scalar()?;
            let chord = self.evaluate_at(f, a)?.add(&self.evaluate_at(f, b)?)?.scale(&half).scalar()?;
            Ok(all.and(self.evaluate_order(Op::Le, &middle, &chord)?))
        })
    }
}
