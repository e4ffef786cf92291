//! One variable: the values that it takes, and its density given those that it depends on.

use super::Variable;
use super::network::{Factor, Node};
use crate::refute::eval::{Eval, Extent, Region, SymbolLocation, Values};
use crate::refute::model::{SampleKind, ValueRange, mix_hash};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::distributions;
use crate::term::{Op, Term, TermList};
use std::cmp::Ordering;
use std::rc::Rc;

const CLASSES: u32 = 2;

/// A named distribution's density, in which the distribution's parameters and then the point are the innermost bound
/// variables.
pub struct Formula<'a> {
    in_range: Vec<Term<'a>>,
    in_support: Vec<Term<'a>>,
    density: Term<'a>,
}

impl<'a, 'p> Eval<'a, 'p> {
    fn build_density_formula(&self, distribution: Term<'a>, point: Term<'a>) -> Option<Formula<'a>> {
        let (terms, count) = (self.terms, distribution.args().len());
        let metavariable = |(k, like): (usize, &Term<'a>)| terms.make_variable(Op::Metavariable, k, like.shape());
        let metavariables: TermList =
            distribution.args().iter().chain([&point]).enumerate().map(metavariable).collect();
        let (distribution, point) = (terms.rebuild(distribution, &metavariables[..count]), metavariables[count]);
        let bind = |term: Term<'a>| {
            let parameter = |part: Term<'a>, depth: usize| {
                terms.make_variable(Op::Bound, depth + count - part.index(), part.shape())
            };
            terms.map(term, &mut |part, depth| (part.op() == Op::Metavariable).then(|| parameter(part, depth)))
        };
        Some(Formula {
            in_range: distributions::parameter_conditions(terms, distribution)?.into_iter().map(bind).collect(),
            in_support: distributions::support_conditions(terms, distribution, point)?.into_iter().map(bind).collect(),
            density: bind(distributions::build_density(terms, distribution, point)?),
        })
    }

    /// The value of a `Density` term.
    pub(super) fn evaluate_density(
        &mut self,
        term: Term<'a>,
        distribution: Term<'a>,
        point: Term<'a>,
    ) -> EvalResult<Value> {
        if !self.draws.formulas.contains_key(&term) {
            let formula = (distribution.op() == Op::Distribution)
                .then(|| self.build_density_formula(distribution, point))
                .flatten();
            self.draws.formulas.insert(term, formula.map(Rc::new));
        }
        let formula = self
            .draws
            .formulas
            .get(&term)
            .cloned()
            .flatten()
            .ok_or(EvalError::Unsupported("a distribution with no density"))?;
        let (parameters, point, outside) =
            (self.evaluate_all(distribution.args())?, self.value(point)?, self.scope.len());
        self.scope.extend(parameters.into_iter().chain([point]));
        let all_hold = |this: &mut Self, conditions: &[Term<'a>]| {
            conditions.iter().try_fold(true, |all, &condition| Ok(all && this.decide_proposition(condition)?))
        };
        let branches = self.notes.branches;
        let density = all_hold(self, &formula.in_range).and_then(|in_range| {
            self.notes.branches = branches;
            match (in_range, in_range && all_hold(self, &formula.in_support)?) {
                (false, _) => Err(EvalError::Undefined),
                (_, false) => Ok(0.0.into()),
                _ => self.value(formula.density),
            }
        });
        self.scope.truncate(outside);
        density
    }

    fn get_node(&self, variable: &Variable) -> Option<&'p Node<'a>> {
        self.plan.network.nodes.get(variable.node?)
    }

    /// The given densities of the variable under the distribution in question, those for single values first.
    pub(super) fn find_density_factors(&self, variable: &Variable) -> Vec<&'p Factor<'a>> {
        let network = &self.plan.network;
        let measure = self.draws.queries.last().and_then(|query| query.measure);
        let applies = |factor: &&Factor<'a>| {
            measure.map_or(factor.measure.symbol.name() == "p", |own| own == factor.measure.symbol)
        };
        let all = self.get_node(variable).map_or(&[][..], |node| &node.factors);
        let mut factors: Vec<_> = all.iter().map(|&factor| &network.factors[factor]).filter(applies).collect();
        factors.sort_by_key(|factor| factor.is_general());
        factors
    }

    /// Runs `work` with a factor's parameters set from the drawn values, if it speaks of `variable` at `value`.
    /// `work` is told whether the variable is the factor's first head.
    fn in_factor<T>(
        &mut self,
        factor: &'p Factor<'a>,
        variable: &Variable,
        value: Option<&Value>,
        work: impl FnOnce(&mut Self, bool) -> EvalResult<T>,
    ) -> EvalResult<Option<T>> {
        for (position, head) in factor.heads.iter().enumerate() {
            if self.plan.network.node_of(head.domain()) != variable.node {
                continue;
            }
            let mut pattern: TermList = head.domain().args().iter().chain(&factor.measure.arguments).copied().collect();
            let mut arguments = variable.indices.clone();
            arguments.extend(self.draws.queries.last().into_iter().flat_map(|query| query.arguments.iter().cloned()));
            let others = || factor.heads.iter().chain(factor.conditions).filter(|other| *other != head);
            let found = self.matching_loosely(&factor.clause, &pattern, &arguments, |this, _| {
                others().map(|at| this.get_variable(at.domain())).collect::<EvalResult<Vec<_>>>().map(Some)
            })?;
            let Some(found) = found else { continue };
            for (at, other) in others().zip(found) {
                pattern.push(at.body());
                arguments.push(self.drawn_value(other)?);
            }
            pattern.extend(value.map(|_| head.body()));
            arguments.extend(value.cloned());
            return self.run_with_match(&factor.clause, &pattern, &arguments, |this| work(this, position == 0));
        }
        Ok(None)
    }

    /// What the facts say the density is. A density of several variables is counted with the first.
    fn given_density(
        &mut self,
        factors: &[&'p Factor<'a>],
        variable: &Variable,
        value: &Value,
    ) -> EvalResult<Option<Real>> {
        for &factor in factors {
            let density = |this: &mut Self, is_first| {
                if is_first { this.evaluate_real(factor.clause.atom) } else { Ok(Real::ONE) }
            };
            if let Some(density) = self.in_factor(factor, variable, Some(value), density)? {
                return if density.sign() == Some(Ordering::Less) { Err(EvalError::Unmet) } else { Ok(Some(density)) };
            }
        }
        Ok(None)
    }

    /// The values of the variable that a label names.
    pub fn support_of(&mut self, label: Term<'a>) -> EvalResult<Region<'a>> {
        let variable = self.get_variable(label)?;
        let region = (*self.evaluate_support(&variable)?).clone();
        Ok(Region { point_measure: self.get_bin_width(label), ..region })
    }

    /// The width of the bins if the variable's density is a histogram, and else 1. A density is a mass divided by it,
    /// so narrow bins give densities above 1. Powers of 2 keep the arithmetic exact.
    pub(super) fn get_bin_width(&mut self, label: Term<'a>) -> f64 {
        let network = &self.plan.network;
        let has_declared_set =
            |symbol| self.plan.get_traits(symbol).sets.iter().any(|rule| rule.clause.atom.op() != Op::Support);
        let is_continuous = |node: &Node<'a>| {
            let is_free = node.set.is_none() && node.factors.is_empty() && !node.symbol.is_some_and(has_declared_set);
            network.has_histogram(node) || is_free && node.is_integrated && !node.is_summed
        };
        let is_histogram = network.node_of(label).is_some_and(|node| is_continuous(&network.nodes[node]));
        // The densities of a vector and of its entries would need matching widths.
        let has_other_arity = || network.nodes.iter().filter(|node| node.name == label.name()).count() > 1;
        let width = match self.assignment.style.draw {
            _ if !is_histogram || has_other_arity() => return 1.0,
            SampleKind::Mixed | SampleKind::Negative => 0.125,
            SampleKind::Fractions => 4.0,
            _ => return 1.0,
        };
        if self.notes.readings.is_some() {
            self.record_read(self.terms.scalar(&format!("\\Delta {}", label.name())), &[], &width.into());
        }
        width
    }

    pub(super) fn evaluate_support(&mut self, variable: &Variable) -> EvalResult<Rc<Region<'a>>> {
        if let Some(known) = self.draws.supports.get(&variable.key) {
            return Ok(known.clone());
        }
        let reads = self.draws.reads;
        let mut region = self.run_nested(|this| this.find_support(variable))?;
        if region.extent.is_finite() {
            region = Extent::Points(self.points_of(&region)?).into();
        }
        let region = Rc::new(region);
        if reads == self.draws.reads {
            self.draws.supports.insert(variable.key, region.clone());
        }
        Ok(region)
    }

    fn find_support(&mut self, variable: &Variable) -> EvalResult<Region<'a>> {
        let Some(node) = self.get_node(variable) else {
            return Ok(Extent::Integers(Some(1), Some(CLASSES.into())).into());
        };
        if self.is_defined(variable) {
            return Err(EvalError::Unsupported("the values of a random variable that is a formula in others"));
        }
        let factors = node.factors.iter().map(|&factor| &self.plan.network.factors[factor]);
        for (factor, set) in factors.clone().filter_map(|factor| Some((factor, factor.support?))) {
            let region = match set.loose_depth() {
                0 => Some(self.evaluate_region(set)?),
                _ if !self.draws.is_averaging() && !factor.conditions.is_empty() => None,
                _ => self.in_factor(factor, variable, None, |this, _| this.evaluate_region(set))?,
            };
            if let Some(region) = region.filter(|region| region.filters.iter().all(|filter| filter.loose_depth() == 0))
            {
                return Ok(region);
            }
        }
        let location = node.symbol.map(|symbol| SymbolLocation {
            symbol,
            traits: self.plan.get_traits(symbol),
            arguments: &variable.indices,
            entry: None,
            outcome: 0,
        });
        if self.plan.network.has_histogram(node) {
            return Ok(Extent::Points(self.listed_values(node, variable, location)?).into());
        }
        if let Some(region) = location.as_ref().map(|location| self.declared_set(location)).transpose()?.flatten() {
            return Ok(region);
        }
        if let Some(set) = node.set {
            return self.evaluate_region(set);
        }
        let has_formula = factors.clone().any(|factor| factor.is_general() && !factor.clause.atom.has(Op::Prob));
        if node.is_listed && !has_formula {
            return Ok(Extent::Points(self.listed_values(node, variable, location)?).into());
        }
        let (rows, columns) = self.evaluate_dimensions(node.shape)?;
        let allowed = location
            .filter(|_| rows * columns == 1)
            .map_or(Ok(ValueRange::ANY), |location| self.find_allowed_range(&location))?;
        Ok(if rows * columns == 1 { Extent::of(allowed) } else { Extent::Space(rows, columns) }.into())
    }

    /// A few values: those that the problem mentions, and some more.
    fn listed_values(
        &mut self,
        node: &Node<'a>,
        variable: &Variable,
        location: Option<SymbolLocation<'a, 'p, '_>>,
    ) -> EvalResult<Vec<Value>> {
        let mut values = Vec::<Value>::new();
        let mut add = |this: &mut Self, value: Value| {
            let is_new = !values
                .iter()
                .try_fold(false, |any, known| Ok::<_, EvalError>(any || this.are_same_arguments(known, &value)?))?;
            values.extend(is_new.then_some(value));
            Ok::<_, EvalError>(values.len())
        };
        for &mention in &node.mentions {
            let value = self.value(mention)?;
            if location.as_ref().is_none_or(|location| self.kept_within(location, value.clone()).is_ok()) {
                add(self, value)?;
            }
        }
        let expected = if node.arity > 0 || self.assignment.style.sizes.1 < 3 { 2 } else { 3 };
        for outcome in 1..=6 {
            let value = match &location {
                Some(location) => self.free_value(&SymbolLocation { outcome, ..*location })?,
                None => {
                    let (rows, columns) = self.evaluate_dimensions(node.shape)?;
                    let entry = |i: usize, j: usize| {
                        self.pick_fixed_number(mix_hash(variable.key, outcome << 32 | (i << 16 | j) as u64), -2.0, 2.0)
                    };
                    Value::build(rows, columns, |i, j| {
                        Ok(if i + j == 0 { (outcome as f64).into() } else { entry(i, j) })
                    })?
                }
            };
            if add(self, value)? >= expected {
                break;
            }
        }
        Ok(values)
    }

    /// The density of a drawn variable at its value.
    pub(super) fn evaluate_conditional_density(&mut self, variable: &Rc<Variable>, value: &Value) -> EvalResult<Real> {
        self.spend_fuel(6)?;
        if let Some(symbol) = self.get_node(variable).and_then(|node| node.symbol).filter(|_| self.is_defined(variable))
        {
            let actual = self.symbol(symbol, &variable.indices)?;
            if self.nesting > 0 {
                return Err(EvalError::Unsupported("the density of a formula in random variables"));
            }
            return Ok(f64::from(u8::from(self.are_same_arguments(&actual, value)?)).into());
        }
        let factors = self.find_density_factors(variable);
        if let Some(density) = self.given_density(&factors, variable, value)? {
            return Ok(density);
        }
        let support = self.evaluate_support(variable)?;
        let (key, parents) = self.find_influences(variable)?;
        match &support.extent {
            Extent::Points(points) => {
                let masses = self.remembered_table(variable, &factors, (key, &parents), points)?;
                for (point, mass) in points.iter().zip(masses.entries()) {
                    if self.are_same_arguments(point, value)? {
                        return Ok(mass.clone());
                    }
                }
                Ok(Real::ZERO)
            }
            _ if !self.lies_in(&support, value)?.holds => Ok(Real::ZERO),
            extent => self.free_density(extent, (key, &parents), value),
        }
    }

    /// A key for the distribution in question, the variable and its class, and the numbers that it depends on besides.
    fn find_influences(&mut self, variable: &Variable) -> EvalResult<(u64, Vec<Real>)> {
        let mut key = mix_hash(variable.key, self.draws.queries.last().map_or(0, |query| query.key));
        let mut numbers = Vec::new();
        let Some(node) = self.get_node(variable) else { return Ok((key, numbers)) };
        if let Some(class) = node.class {
            let class = self.drawn_value(Rc::new(Variable { node: None, indices: Values::new(), key: class }))?;
            key = mix_hash(key, class.size() as u64);
        }
        for &label in &node.parents {
            let parent = match label.loose_depth() {
                0 => self.get_variable(label)?,
                _ if label.args().len() == node.arity => self.get_member(label.name(), variable.indices.clone())?,
                _ => continue,
            };
            numbers.extend(self.drawn_value(parent)?.collect_numbers());
        }
        if let Some(query) = self.draws.queries.last() {
            numbers.extend(query.arguments.iter().flat_map(Value::collect_numbers));
        }
        Ok((key, numbers))
    }

    fn remembered_table(
        &mut self,
        variable: &Variable,
        factors: &[&'p Factor<'a>],
        (key, parents): (u64, &[Real]),
        points: &[Value],
    ) -> EvalResult<Value> {
        let is_plain = factors.is_empty() && parents.iter().all(|parent| parent.level() == 0);
        let numbers = parents.iter().map(|parent| parent.midpoint().to_bits());
        let memory = is_plain.then(|| numbers.fold(mix_hash(!key, points.len() as u64), mix_hash));
        if let Some(known) = memory.and_then(|memory| self.keyed.get(&memory)) {
            return Ok(known.clone());
        }
        let masses = self.sample_mass_table(variable, factors, (key, parents), points)?;
        self.keyed.extend(memory.map(|memory| (memory, masses.clone())));
        Ok(masses)
    }

    /// Random masses for the values whose masses are not given, and zero for the others.
    fn sample_mass_table(
        &mut self,
        variable: &Variable,
        factors: &[&'p Factor<'a>],
        (key, parents): (u64, &[Real]),
        points: &[Value],
    ) -> EvalResult<Value> {
        self.spend_fuel((3 + 3 * parents.len()) * points.len())?;
        let (mut weights, mut left) = (Vec::with_capacity(points.len()), Real::ONE);
        let owner = self.terms.reals();
        if self.plan.network.is_partial(self.draws.queries.last().and_then(|query| query.measure), variable.node) {
            let distribution = self.draws.queries.last().map_or(0, |query| query.key);
            left = self.sample_cell(mix_hash(distribution, variable.key), owner, |_| {
                Ok(ValueRange { high: 1.0, ..ValueRange::WEIGHT })
            })?;
        }
        for (k, point) in (0..).zip(points) {
            if let Some(mass) = self.given_density(factors, variable, point)? {
                left = &left - &mass;
                weights.push(Real::ZERO);
                continue;
            }
            let mut weight = self.sample_cell(mix_hash(key, k), owner, |_| Ok(ValueRange::WEIGHT))?;
            for (position, parent) in (0..).zip(parents) {
                let offset = parent - &self.pick_fixed_number(mix_hash(mix_hash(!key, k), position), -3.0, 4.0);
                weight = &weight * &(&Real::ONE + &Real::from(8.0).divide(&(&Real::ONE + &offset.powi(2)?))?);
            }
            weights.push(weight);
        }
        // The masses of several variables at once leave the rest unknown.
        self.notes.uncertainty |= factors.iter().any(|factor| factor.heads.len() > 1);
        if left.sign() == Some(Ordering::Less) {
            return Err(EvalError::Unmet);
        }
        let total = Real::sum(&weights);
        let mass = |weight: &Real| if weight.is_zero() { Ok(Real::ZERO) } else { (weight * &left).divide(&total) };
        Value::build(points.len(), 1, |k, _| mass(&weights[k]))
    }

    /// A normal density, carried onto the extent. On the integers, a geometric one.
    fn free_density(&mut self, extent: &Extent<'a>, (key, parents): (u64, &[Real]), value: &Value) -> EvalResult<Real> {
        let mut density = Real::ONE;
        for (position, x) in (0..).zip(value.entries()) {
            self.spend_fuel(8 + parents.len())?;
            let key = mix_hash(key, position);
            let pulls =
                (0..).zip(parents).map(|(k, parent)| parent * &self.pick_fixed_number(mix_hash(key, k), 0.5, 1.3));
            let centre = pulls.fold(self.pick_fixed_number(key, -1.5, 1.5), |centre, pull| &centre + &pull);
            let (z, rate) = match extent {
                &Extent::Integers(low, high) => {
                    let ratio = &centre.apply_function(Op::Sigmoid)? * &0.6.into();
                    let steps = (x.midpoint() - low.or(high).unwrap_or(0) as f64).abs() as i64;
                    let mass = &(&Real::ONE - &ratio) * &ratio.powi(steps)?;
                    return if low.or(high).is_some() { Ok(mass) } else { mass.divide(&(&Real::ONE + &ratio)) };
                }
                Extent::Line(low, high) if low.midpoint().is_finite() || high.midpoint().is_finite() => {
                    let gaps = [(low, x - low, 1.0), (high, high - x, -1.0)]
                        .into_iter()
                        .filter(|gap| gap.0.midpoint().is_finite());
                    gaps.into_iter().try_fold((Real::ZERO, Real::ZERO), |(z, rate), (_, gap, sign)| {
                        Ok::<_, EvalError>((
                            &z + &(&gap.apply_function(Op::Log)? * &sign.into()),
                            &rate + &gap.recip()?,
                        ))
                    })?
                }
                _ => (x.clone(), Real::ONE),
            };
            let sharpness = self.pick_fixed_number(!key, 0.5, 0.9);
            let transform = (-&(&(&z - &centre) * &sharpness).powi(2)?).apply_function(Op::Exp)?;
            density = &(&density * &(&transform * &rate)) * &sharpness.divide(&Real::pi(false).pow_fraction(1, 2)?)?;
        }
        Ok(density)
    }
}
