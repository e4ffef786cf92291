//! Probabilities and means: sums over the variables that they turn out to need.

use super::{Query, SampledValue, Variable};
use crate::refute::eval::{Eval, Extent, Mode, SymbolLocation, Truth, Values};
use crate::refute::model::{Head, ValueRange, key_of, mix_hash};
use crate::refute::number::{EvalError, EvalResult, Real, Value};
use crate::term::distributions;
use crate::term::{Op, Term, TermList};
use std::rc::Rc;

type Body<'f, 'a, 'p> = &'f dyn Fn(&mut Eval<'a, 'p>) -> EvalResult<Value>;
type Evidence = Vec<(Rc<Variable>, Value)>;

const MAX_TABLE_LENGTH: usize = 27;

/// What a mean is conditional on.
struct Given<'a> {
    /// The variables whose densities don't cancel.
    weighed: Evidence,
    propositions: TermList<'a>,
}

impl<'a, 'p> Eval<'a, 'p> {
    pub(super) fn get_member(&self, name: &str, indices: Values) -> EvalResult<Rc<Variable>> {
        let node =
            self.plan.network.find_node(name, indices.len()).ok_or(EvalError::Unsupported("this random variable"))?;
        Ok(Rc::new(Variable { key: key_of(mix_hash(1, node as u64), &indices)?, node: Some(node), indices }))
    }

    pub(super) fn get_variable(&mut self, label: Term<'a>) -> EvalResult<Rc<Variable>> {
        let indices = self.evaluate_all(label.args())?;
        self.get_member(label.name(), indices)
    }

    pub(super) fn is_defined(&self, variable: &Variable) -> bool {
        let symbol = variable.node.and_then(|node| self.plan.network.nodes[node].symbol);
        symbol.is_some_and(|symbol| {
            symbol.is_random() && self.plan.get_traits(symbol).definitions.iter().any(|rule| !rule.is_entry)
        })
    }

    /// The entries of a vector are the variables if the problem speaks of them and gives no density for the whole.
    fn entries_of(&self, variable: &Variable, count: usize) -> Option<EvalResult<Vec<Rc<Variable>>>> {
        let network = &self.plan.network;
        let whole = &network.nodes[variable.node?];
        network.find_node(whole.name, whole.arity + 1).filter(|_| whole.factors.is_empty())?;
        let indices = |k: usize| variable.indices.iter().cloned().chain([(k as f64).into()]).collect();
        Some((1..=count).map(|k| self.get_member(whole.name, indices(k))).collect())
    }

    pub(super) fn drawn_value(&mut self, variable: Rc<Variable>) -> EvalResult<Value> {
        let start = self.draws.queries.last().map_or(0, |query| query.start);
        self.draws.reads += 1;
        if let Some(drawn) = self.draws.drawn[start..].iter_mut().find(|drawn| drawn.variable.key == variable.key) {
            drawn.is_read = true;
            return Ok(drawn.value.clone());
        }
        if let Some(node) = variable.node.map(|node| &self.plan.network.nodes[node]) {
            if let Some(symbol) = node.symbol.filter(|_| self.is_defined(&variable)) {
                return self.run_nested(|this| this.symbol(symbol, &variable.indices));
            }
            let (rows, columns) = self.evaluate_dimensions(node.shape)?;
            if let Some(entries) = self.entries_of(&variable, rows * columns).filter(|_| node.shape.is_column()) {
                let entries = entries?.into_iter().map(|entry| self.drawn_value(entry));
                return Value::from_blocks(&entries.collect::<EvalResult<Vec<_>>>()?, 1);
            }
        }
        self.draws.expected = Some(variable);
        Err(if self.draws.is_averaging() { EvalError::Undrawn } else { EvalError::Circular })
    }

    /// A random symbol's value: the drawn one within a mean, and otherwise any that it can take.
    pub fn random_symbol(&mut self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<Value> {
        let variable = self.get_member(location.symbol.name(), location.arguments.into())?;
        if self.draws.is_averaging() {
            let is_new = || self.draws.summed.iter().all(|known| known.key != variable.key);
            if self.notes.readings.is_some() && is_new() {
                self.draws.summed.push(variable.clone());
            }
            return self.drawn_value(variable);
        }
        let support = self.evaluate_support(&variable)?;
        let value = self.value_within(location, &support)?;
        if self.lies_in(&support, &value)?.holds { Ok(value) } else { Err(EvalError::Unmet) }
    }

    fn build_evidence(&mut self, events: Term<'a>) -> EvalResult<Evidence> {
        let mut evidence = Evidence::new();
        for &at in events.args().iter().filter(|event| event.op() == Op::At) {
            let (variable, value) = (self.get_variable(at.domain())?, self.value(at.body())?);
            match self.entries_of(&variable, value.entries().len()) {
                Some(entries) if at.body().shape().is_column() || at.body().shape().is_row() => {
                    evidence.extend(entries?.into_iter().zip(value.entries().iter().map(|entry| entry.clone().into())));
                }
                entries => {
                    self.notes.uncertainty |= entries.is_some();
                    evidence.push((variable, value));
                }
            }
        }
        Ok(evidence)
    }

    /// Runs `work` in a fresh query, in which only the conditions are drawn.
    fn run_query(
        &mut self,
        measure: Option<Term<'a>>,
        conditions: Term<'a>,
        work: impl FnOnce(&mut Self, Evidence) -> EvalResult<Value>,
    ) -> EvalResult<Value> {
        let head = measure
            .map(|measure| Head::of(measure).ok_or(EvalError::Unsupported("a distribution that is a bound variable")))
            .transpose()?;
        let arguments = head.as_ref().map_or(Ok(Values::new()), |head| self.evaluate_all(&head.arguments))?;
        let key = head.as_ref().filter(|head| head.symbol.name() != "p").map_or(0, |head| head.symbol.fingerprint());
        let evidence = self.build_evidence(conditions)?;
        let (start, reads) = (self.draws.drawn.len(), self.draws.reads);
        self.draws.queries.push(Query { measure: head.map(|head| head.symbol), arguments, key, start });
        evidence.iter().for_each(|(variable, value)| self.assign_variable(variable, value));
        let result = work(self, evidence);
        self.draws.queries.pop();
        self.draws.drawn.truncate(start);
        self.draws.reads = reads;
        result
    }

    fn assign_variable(&mut self, variable: &Rc<Variable>, value: &Value) {
        self.draws.drawn.push(SampledValue { variable: variable.clone(), value: value.clone(), is_read: false });
    }

    fn with_drawn<T>(&mut self, variable: &Rc<Variable>, value: &Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.assign_variable(variable, value);
        let result = work(self);
        self.draws.drawn.pop();
        result
    }

    /// The mean of `body` times the densities of `weighed`, over all variables that are not drawn.
    fn compute_average(&mut self, weighed: &[(Rc<Variable>, Value)], body: Body<'_, 'a, 'p>) -> EvalResult<Value> {
        let error = match weighed.split_last() {
            None => match body(self) {
                Err(error) => error,
                value => return value,
            },
            Some(((variable, value), rest)) => match self.evaluate_conditional_density(variable, value) {
                Ok(weight) if weight.is_zero() => return Ok(0.0.into()),
                Ok(weight) => return Ok(self.compute_average(rest, body)?.scale(&weight)),
                Err(error) => error,
            },
        };
        self.sum_out(error, &mut Vec::new(), weighed, body)
    }

    /// Sums over the variable that `error` asks for, or first over one that its density needs.
    fn sum_out(
        &mut self,
        error: EvalError,
        waiting: &mut Vec<u64>,
        weighed: &[(Rc<Variable>, Value)],
        body: Body<'_, 'a, 'p>,
    ) -> EvalResult<Value> {
        let variable = self.draws.expected.take().filter(|_| error == EvalError::Undrawn).ok_or(error)?;
        waiting.push(variable.key);
        if waiting.len() > 30 {
            return Err(EvalError::Budget);
        }
        let support = match self.evaluate_support(&variable) {
            Ok(support) => support,
            Err(error) => return self.sum_out(error, waiting, weighed, body),
        };
        let trial = self.sample_extent(&support.extent, 0)?;
        let is_ready =
            self.with_drawn(&variable, &trial, |this| this.evaluate_conditional_density(&variable, &trial)).err()
                != Some(EvalError::Undrawn);
        if !is_ready && self.draws.expected.as_ref().is_some_and(|expected| !waiting.contains(&expected.key)) {
            return self.sum_out(EvalError::Undrawn, waiting, weighed, body);
        }
        let mut density = |this: &mut Self, value: Value| {
            Ok(this.with_drawn(&variable, &value, |this| this.evaluate_conditional_density(&variable, &value))?.into())
        };
        let has_formula =
            self.find_density_factors(&variable).iter().any(|factor| factor.support.is_none() && factor.is_general());
        if has_formula && is_ready && weighed.is_empty() {
            let mass = self.sum_over_region(&support, &mut density)?;
            self.notes.uncertainty |= !self.evaluate_equality(&mass, &1.0.into())?.holds;
        }
        self.notes.uncertainty |= matches!(support.extent, Extent::Space(..)) && !support.filters.is_empty();
        let term = |this: &mut Self, value: Value| {
            let weighed = [weighed, &[(variable.clone(), value.clone())]].concat();
            this.with_drawn(&variable, &value, |this| this.run_nested(|this| this.compute_average(&weighed, body)))
        };
        match is_ready && weighed.is_empty() {
            true => self.total_against(&support, &mut density, &mut { term }),
            false if self.mode == Mode::Careful => self.sum_over_region(&support, &mut { term }),
            false => self.total_against(&support, &mut { term }, &mut { term }),
        }
    }

    /// Drops the conditions whose densities need nothing more, since they cancel.
    fn select_weighted_evidence(&mut self, conditions: Evidence) -> EvalResult<Evidence> {
        let mut kept = Evidence::new();
        for (variable, value) in conditions {
            match self.evaluate_conditional_density(&variable, &value) {
                Ok(density) if density.is_zero() => return Err(EvalError::Undefined),
                Ok(_) => {}
                Err(EvalError::Undrawn) => kept.push((variable, value)),
                Err(error) => return Err(error),
            }
        }
        Ok(kept)
    }

    /// Whether the events' own densities are the answer: they need only the conditions, which don't depend on them.
    fn evaluate_directly(&mut self, events: &Evidence, conditions: &Evidence) -> EvalResult<Option<Real>> {
        let start = self.draws.drawn.len();
        events.iter().for_each(|(variable, value)| self.assign_variable(variable, value));
        let product = events.iter().try_fold(Real::ONE, |product, (variable, value)| {
            Ok(&product * &self.evaluate_conditional_density(variable, value)?)
        });
        self.draws.drawn.truncate(start);
        let network = &self.plan.network;
        let is_earlier = |drawn: &SampledValue| {
            let nodes = events.iter().filter_map(|event| drawn.variable.node.zip(event.0.node));
            drawn.is_read && events.len() == 1
                || !self.is_defined(&drawn.variable)
                    && nodes.into_iter().all(|(condition, event)| !network.is_descendant(condition, event))
        };
        match product {
            Err(EvalError::Undrawn) => Ok(None),
            product => product
                .map(|product| self.draws.drawn[start - conditions.len()..].iter().all(is_earlier).then_some(product)),
        }
    }

    /// The density of evidence whose variables are drawn. It is remembered, as the same evidence often comes again.
    fn compute_marginal(&mut self, weighed: &Evidence) -> EvalResult<Real> {
        let query = self.draws.queries.last().ok_or(EvalError::Unsure)?;
        let (mut key, mut is_plain) = (query.key, true);
        let mut absorb = |key: &mut u64, value: &Value| {
            value.visit_numbers(&mut |real| {
                (*key, is_plain) = (mix_hash(*key, real.midpoint().to_bits()), is_plain && real.level() == 0)
            });
        };
        query.arguments.iter().for_each(|argument| absorb(&mut key, argument));
        for drawn in &self.draws.drawn[query.start..] {
            let mut part =
                mix_hash(drawn.variable.key, weighed.iter().any(|pair| pair.0.key == drawn.variable.key).into());
            absorb(&mut part, &drawn.value);
            key = key.wrapping_add(part);
        }
        if let Some(known) = self.keyed.get(&key).filter(|_| is_plain) {
            return known.clone().scalar();
        }
        let density = self.compute_average(weighed, &|_| Ok(1.0.into()))?;
        self.keyed.extend(is_plain.then(|| (key, density.clone())));
        density.scalar()
    }

    /// In `p(x_t | x_0)` the author means two variables, so `t = 0` is no fair point.
    fn require_distinct(&mut self, labels: impl Iterator<Item = Term<'a>>) -> EvalResult<()> {
        let mut seen = Vec::new();
        for label in labels.filter(|label| !label.args().is_empty() && label.loose_depth() == 0) {
            let key = self.get_variable(label)?.key;
            if seen.iter().any(|&(other, known)| known == key && other != label) {
                return Err(EvalError::Unmet);
            }
            seen.push((label, key));
        }
        Ok(())
    }

    fn evaluate_probability(
        &mut self,
        term: Term<'a>,
        [measure, events, conditions]: [Term<'a>; 3],
    ) -> EvalResult<Value> {
        if events.args().iter().chain(conditions.args()).any(|event| event.op() != Op::At) {
            return Err(EvalError::Unsupported("a density given a statement"));
        }
        let all = || events.args().iter().chain(conditions.args());
        self.require_distinct(all().map(|at| at.domain()))?;
        let is_shown = self.nesting == 0 && self.notes.readings.is_some();
        let parts = all().filter(|_| is_shown).flat_map(|at| at.domain().args().iter().copied().chain([at.body()]));
        let shown = self.evaluate_all(&parts.collect::<TermList>())?;
        let is_free = |at: &&Term<'a>| conditions.args().iter().all(|condition| condition.domain() != at.domain());
        let bin_volume: f64 = events.args().iter().filter(is_free).map(|at| self.get_bin_width(at.domain())).product();
        let events = self.build_evidence(events)?;
        self.run_query(Some(measure), conditions, |this, conditions| {
            let mut fresh = Evidence::new();
            for (variable, value) in events {
                match conditions.iter().chain(&fresh).find(|known| known.0.key == variable.key) {
                    Some(known) if this.are_same_arguments(&known.1, &value)? => {}
                    Some(_) => return Ok(0.0.into()),
                    None => fresh.push((variable, value)),
                }
            }
            let mass = match this.evaluate_directly(&fresh, &conditions)? {
                Some(direct) => direct,
                None => {
                    let mut weighed = this.select_weighted_evidence(conditions)?;
                    let below = this.compute_marginal(&weighed)?;
                    fresh.iter().for_each(|(variable, value)| this.assign_variable(variable, value));
                    weighed.extend(fresh);
                    this.compute_marginal(&weighed)?.divide(&below)?
                }
            };
            let probability = if bin_volume == 1.0 { mass } else { &mass * &bin_volume.recip().into() }.into();
            if is_shown {
                this.record_read(term, &shown, &probability);
            }
            Ok(probability)
        })
    }

    fn run_conditional(
        &mut self,
        conditions: Term<'a>,
        work: impl FnOnce(&mut Self, &Given<'a>, &Real) -> EvalResult<Value>,
    ) -> EvalResult<Value> {
        self.run_query(None, conditions, |this, evidence| {
            let propositions = conditions.args().iter().copied().filter(|event| event.op() != Op::At).collect();
            let given = Given { weighed: this.select_weighted_evidence(evidence)?, propositions };
            let scale = this.evaluate_weighted(&given, &|_| Ok(1.0.into()))?.scalar()?.recip()?;
            work(this, &given, &scale)
        })
    }

    fn evaluate_weighted(&mut self, given: &Given<'a>, body: Body<'_, 'a, 'p>) -> EvalResult<Value> {
        self.compute_average(&given.weighed, &|this| {
            let holds = given
                .propositions
                .iter()
                .try_fold(true, |all, &one| Ok::<_, EvalError>(all && this.decide_proposition(one)?))?;
            if holds { body(this) } else { Ok(0.0.into()) }
        })
    }

    /// Takes sums term by term, so that each term is summed over its own few variables.
    fn weighted_sum(&mut self, given: &Given<'a>, term: Term<'a>) -> EvalResult<Value> {
        let mut random = term.args().iter().filter(|part| part.is_random());
        match (term.view(), random.next(), random.next()) {
            ((Op::Add, parts), ..) if given.propositions.is_empty() => {
                parts.iter().try_fold(Value::from(0.0), |sum, &part| sum.add(&self.weighted_sum(given, part)?))
            }
            ((Op::Sum, &[f]), ..) if given.propositions.is_empty() && !f.domain().is_random() => {
                let region = self.evaluate_region(f.domain())?;
                self.sum_over_region(&region, &mut |this, point| {
                    this.run_with_bound(point, |this| this.weighted_sum(given, f.body()))
                })
            }
            ((Op::Mul, parts), Some(&only), None) => {
                let mut others = parts.iter().filter(|&&part| part != only);
                match others.try_fold(Value::from(1.0), |product, &part| product.multiply(&self.value(part)?)) {
                    Err(EvalError::Undrawn) => self.evaluate_weighted(given, &|this| this.value(term)),
                    factor => factor?.multiply(&self.weighted_sum(given, only)?),
                }
            }
            _ => self.evaluate_weighted(given, &|this| this.value(term)),
        }
    }

    #[inline(never)]
    pub fn evaluate_probabilistic(&mut self, term: Term<'a>) -> EvalResult<Value> {
        match term.view() {
            (Op::Density, &[distribution, point]) => self.evaluate_density(term, distribution, point),
            (Op::Prob, &[measure, events, conditions]) => {
                self.evaluate_probability(term, [measure, events, conditions])
            }
            (Op::Expect, &[body, conditions]) => {
                self.run_conditional(conditions, |this, given, scale| Ok(this.weighted_sum(given, body)?.scale(scale)))
            }
            (Op::Covariance, &[a, b, conditions]) => self.run_conditional(conditions, |this, given, scale| {
                let first = this.weighted_sum(given, a)?.scale(scale);
                let second = if a == b { first.clone() } else { this.weighted_sum(given, b)?.scale(scale) };
                let product = this.evaluate_weighted(given, &|this| {
                    let left = this.value(a)?;
                    left.multiply(&if a == b { left.clone() } else { this.value(b)? }.transpose()?)
                })?;
                product.scale(scale).subtract(&first.multiply(&second.transpose()?)?)
            }),
            _ => Err(EvalError::Unsupported("this probability")),
        }
    }

    /// The joint distribution of the random variables that were summed over, as names and masses, if it is a short
    /// table.
    pub fn joint_table(&mut self) -> EvalResult<Vec<(String, Value)>> {
        let (variables, rows) = (self.draws.summed.clone(), std::cell::RefCell::new(Vec::<Evidence>::new()));
        let nothing = self.terms.make(Op::Events, &[]);
        let mut count = 1;
        for variable in &variables {
            let Extent::Points(points) = &self.evaluate_support(variable)?.extent else {
                return Err(EvalError::Budget);
            };
            count = Some(count * points.len()).filter(|&count| count <= MAX_TABLE_LENGTH).ok_or(EvalError::Budget)?;
        }
        let mut table = Vec::new();
        self.run_query(None, nothing, |this, _| {
            this.compute_average(&[], &|this| {
                let row = variables.iter().map(|variable| Ok((variable.clone(), this.drawn_value(variable.clone())?)));
                let row = row.collect::<EvalResult<_>>()?;
                rows.borrow_mut().push(row);
                Ok(0.0.into())
            })?;
            for row in rows.take().into_iter().filter(|row| !row.is_empty()) {
                let names =
                    row.iter().map(|(variable, value)| format!("{} = {}", this.name_of(variable), value.text(6)));
                let name = format!("P({})", names.collect::<Vec<_>>().join(", "));
                if table.iter().all(|(known, _)| *known != name) {
                    row.iter().for_each(|(variable, value)| this.assign_variable(variable, value));
                    table.push((name, this.compute_marginal(&row)?.into()));
                    this.draws.drawn.clear();
                }
            }
            Ok(0.0.into())
        })?;
        Ok(table)
    }

    fn name_of(&self, variable: &Variable) -> String {
        let name = variable.node.map_or("", |node| self.plan.network.nodes[node].name);
        let indices: Vec<String> = variable.indices.iter().map(|index| index.text(6)).collect();
        if indices.is_empty() { name.into() } else { format!("{name}_{{{}}}", indices.join(", ")) }
    }

    /// Whether a statement about random symbols holds at each of their values.
    pub fn almost_surely(&mut self, proposition: Term<'a>) -> EvalResult<Truth> {
        let all = std::cell::Cell::new(Truth::TRUE);
        self.run_query(None, self.terms.make(Op::Events, &[]), |this, _| {
            this.compute_average(&[], &|this| {
                all.set(all.get().and(this.evaluate_truth(proposition)?));
                Ok(1.0.into())
            })
        })?;
        Ok(all.get())
    }

    /// Whether this is a bound on a variable that its law breaks at one end, so that it can't hold almost surely.
    pub fn cuts_support(&mut self, bound: Term<'a>) -> EvalResult<bool> {
        let (op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), &[a, b]) = bound.view() else { return Ok(false) };
        let (side, limit) = if a.is_random() { (a, b) } else { (b, a) };
        let Some(head) = Head::of(side).filter(|head| !head.is_entry && !limit.is_random()) else { return Ok(false) };
        let indices = self.evaluate_all(&head.arguments)?;
        let variable = self.get_member(head.symbol.name(), indices)?;
        if self.is_defined(&variable) {
            return Ok(false);
        }
        let mut allowed = ValueRange::ANY;
        let support = self.evaluate_support(&variable)?;
        support.extent.restrict_range(&mut allowed);
        let (is_lower, limit) = (matches!(op, Op::Gt | Op::Ge) == (side == a), self.evaluate_real(limit)?.range());
        let is_named = self.find_density_factors(&variable).iter().any(|factor| factor.support.is_some());
        let is_run = is_named && matches!(support.extent, Extent::Line(..) | Extent::Integers(..));
        Ok(is_run && if is_lower { allowed.low < limit.low } else { allowed.high > limit.high })
    }

    /// Tests a claimed distribution or independence by one of its consequences.
    pub fn distribution_holds(&mut self, claim: Term<'a>) -> EvalResult<Truth> {
        let terms = self.terms;
        let events = |parts: &[Term<'a>]| terms.make(Op::Events, parts);
        let prob = |events: Term<'a>, given: Term<'a>| terms.make(Op::Prob, &[terms.default_measure(), events, given]);
        // A bounded function that tells most distributions apart.
        let probe = |x: Term<'a>| {
            let norm = terms.make(Op::Norm, &[terms.make(Op::Exp, &[terms.div(x, terms.int(3))]), terms.int(2)]);
            terms.make(Op::Sigmoid, &[terms.make(Op::Log, &[norm])])
        };
        let probes = |side: Term<'a>| terms.mul(&side.args().iter().map(|at| probe(at.body())).collect::<TermList>());
        let sides = match claim.view() {
            (Op::Follows, &[at, distribution, given]) if at.is_random() => {
                // A wrong mean or variance is cheaper to find, and says more to a reader.
                let moments = [
                    (terms.make(Op::Expect, &[at.body(), given]), distributions::build_mean(terms, distribution)),
                    (
                        terms.make(Op::Covariance, &[at.body(), at.body(), given]),
                        distributions::build_variance(terms, distribution),
                    ),
                ];
                for (actual, expected) in moments {
                    if let Some(expected) = expected.filter(|expected| expected.shape() == actual.shape())
                        && matches!(self.evaluate_truth(terms.make(Op::Eq, &[actual, expected])), Ok(Truth::FALSE))
                    {
                        return Ok(Truth::FALSE);
                    }
                }
                let x = terms.make_variable(Op::Bound, 0, at.body().shape());
                let support = distributions::build_support(terms, distribution)
                    .ok_or(EvalError::Unsupported("a distribution with no density"))?;
                let power = |x: Term<'a>| terms.pow(probe(x), terms.int(3));
                let body =
                    terms.mul(&[terms.make(Op::Density, &[terms.shift_bound_variables(distribution, 1), x]), power(x)]);
                [
                    terms.make(Op::Expect, &[power(at.body()), given]),
                    terms.make(Op::Integral, &[terms.raw_lambda("x", support, body)]),
                ]
            }
            (Op::Follows, &[at, distribution, given]) => {
                [prob(events(&[at]), given), terms.make(Op::Density, &[distribution, at.body()])]
            }
            (_, &[a, b, given]) if a.is_random() && b.is_random() => {
                [terms.make(Op::Covariance, &[probes(a), probes(b), given]), terms.int(0)]
            }
            (_, &[a, b, given]) => [prob(events(&[a, b]), given), terms.mul(&[prob(a, given), prob(b, given)])],
            _ => return Err(EvalError::Unsupported("this kind of statement")),
        };
        Ok(self.evaluate_truth(terms.make(Op::Eq, &sides))?.and(Truth::LIKELY))
    }
}
