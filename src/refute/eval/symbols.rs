//! The value of a symbol at its arguments: from its definition, or drawn within what the facts allow.

use super::{Eval, Extent, Mode, Region, Values};
use crate::refute::model::{Head, Rule, SymbolProperties, ValueRange, key_of, mix_hash};
use crate::refute::number::{EvalError, EvalResult, Interval, Real, Value, simplest_fraction};
use crate::term::{Number, Op, Role, Term};

/// A symbol at its arguments, or one entry of that.
pub struct SymbolLocation<'a, 'p, 'v> {
    pub symbol: Term<'a>,
    pub traits: &'p SymbolProperties<'a>,
    pub arguments: &'v [Value],
    /// Row and column, from 0.
    pub entry: Option<(usize, usize)>,
    /// Tells apart the possible values of a random symbol.
    pub outcome: u64,
}

impl SymbolLocation<'_, '_, '_> {
    /// What a rule's pattern is matched against, if the rule can apply.
    fn arguments_for(&self, rule: &Rule<'_>) -> Option<Values> {
        let position = self.entry.filter(|_| rule.is_entry).map(|(i, j)| [i, j].map(|k| Value::from(k as f64 + 1.0)));
        let applies = rule.is_entry == position.is_some();
        applies.then(|| self.arguments.iter().cloned().chain(position.into_iter().flatten()).collect())
    }

    /// A key for all but the arguments.
    pub fn key(&self) -> u64 {
        let (row, column) = self.entry.unwrap_or((0, 0));
        mix_hash(self.symbol.fingerprint(), self.outcome << 32 | (row << 16 | column) as u64)
    }
}

impl<'a, 'p> Eval<'a, 'p> {
    /// A freely chosen number.
    pub fn sample_cell(
        &mut self,
        key: u64,
        owner: Term<'a>,
        allowed: impl FnOnce(&mut Self) -> EvalResult<ValueRange>,
    ) -> EvalResult<Real> {
        let position = match self.assignment.find_cell(key) {
            Some(position) => position,
            None => {
                let allowed = allowed(self)?;
                self.assignment.sample_cell(key, owner, allowed)?
            }
        };
        let cell = &mut self.assignment.cells[position];
        cell.is_read = true;
        let rough = Real::Rough(cell.value);
        Ok(match self.mode {
            Mode::Slope(moved) if moved == position => Real::dual(1, rough, Real::ONE),
            Mode::Ball { snap } => {
                let fraction = (snap && !cell.value.is_point()).then(|| simplest_fraction(cell.value)).flatten();
                fraction.and_then(|(n, d)| Number::fraction(n, d)).map_or_else(|| rough.to_precise(), Real::from_exact)
            }
            Mode::Everywhere => Real::Rough(self.whole_range(owner)),
            _ => rough,
        })
    }

    /// All that the bounds by plain numbers allow a symbol to be.
    fn whole_range(&self, symbol: Term<'a>) -> Interval {
        let bounds = self
            .plan
            .get_traits(symbol)
            .bounds
            .iter()
            .filter(|(_, rule)| rule.clause.domains.is_empty() && rule.pattern.is_empty());
        bounds.fold(Interval::ENTIRE, |range, (op, rule)| match rule.clause.atom.number().map(Interval::of) {
            Some(bound) if matches!(op, Op::Gt | Op::Ge) => range.clamp(bound.low, f64::INFINITY),
            Some(bound) => range.clamp(f64::NEG_INFINITY, bound.high),
            None => range,
        })
    }

    #[inline(never)]
    pub(super) fn evaluate_application(&mut self, term: Term<'a>) -> EvalResult<Value> {
        let (mut head, mut arguments) = (term, Values::new());
        while let (Op::Apply, &[inner, ref rest @ ..]) = head.view() {
            let values = self.evaluate_all(rest)?;
            if arguments.is_empty() {
                arguments = values
            } else {
                drop(arguments.splice(0..0, values))
            }
            head = inner;
        }
        if head.op() == Op::Local {
            let region = self.evaluate_region(head.domain())?;
            let value = self.sample_region(&region, head.fingerprint())?;
            return if arguments.is_empty() { Ok(value) } else { self.member_of(&value, &arguments, term) };
        }
        if head.op() != Op::Symbol {
            let family = self.value(head)?;
            return self.member_of(&family, &arguments, term);
        }
        if head.role() != Some(Role::Function) {
            for index in arguments.iter().filter_map(|argument| argument.clone().scalar().ok()?.integer()) {
                let (first, last) = self.notes.indices.unwrap_or((index, index));
                self.notes.indices = Some((first.min(index), last.max(index)));
            }
        }
        let is_index =
            |argument: &Value| matches!(argument, Value::Scalar(real) if real.level() == 0 && real.integer().is_some());
        let key = arguments.iter().all(is_index).then(|| key_of(head.fingerprint(), &arguments)).transpose()?;
        let member = key.filter(|_| !arguments.is_empty() && !head.is_random());
        if let Some(known) = member.and_then(|key| self.keyed.get(&key)) {
            return Ok(known.clone());
        }
        if key.is_some_and(|key| self.in_progress.contains(&key)) && !(head.is_random() && self.draws.is_averaging()) {
            return Err(EvalError::Circular);
        }
        let reads = self.draws.reads;
        self.in_progress.extend(key);
        let value = self.symbol(head, &arguments);
        self.in_progress.truncate(self.in_progress.len() - usize::from(key.is_some()));
        let value = value?;
        if reads == self.draws.reads && (key.is_some() || self.nesting == 0) {
            // The many positions at which a numerical method probes a function are of no interest.
            let is_probe = |traits: &SymbolProperties| traits.is_smooth || !traits.definitions.is_empty();
            if self.nesting == 0
                || arguments.is_empty()
                || self.notes.readings.is_some() && !is_probe(self.plan.get_traits(head))
            {
                self.record_read(head, &arguments, &value);
            }
            self.keyed.extend(member.map(|key| (key, value.clone())));
        }
        Ok(value)
    }

    /// The first rule that applies at `location`, put to `work`.
    fn first_match<T>(
        &mut self,
        rules: &'p [Rule<'a>],
        location: &SymbolLocation<'a, 'p, '_>,
        work: impl Fn(&mut Self, Term<'a>) -> EvalResult<T>,
    ) -> EvalResult<Option<T>> {
        // A rule for one member comes before a rule for all.
        for for_all in [false, true] {
            for rule in rules.iter().filter(|rule| rule.clause.domains.is_empty() != for_all) {
                let Some(arguments) =
                    location.arguments_for(rule).filter(|_| rule.is_entry == location.entry.is_some())
                else {
                    continue;
                };
                if rule.is_recurrence {
                    // A recurrence starts from a free value at 0.
                    match arguments.iter().flat_map(Value::entries).map(Real::midpoint).fold(f64::INFINITY, f64::min) {
                        ..=-1.0 => return Err(EvalError::Unmet),
                        ..=0.0 => continue,
                        _ => {}
                    }
                }
                let found =
                    self.run_with_match(&rule.clause, &rule.pattern, &arguments, |this| work(this, rule.clause.atom))?;
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    pub fn symbol(&mut self, symbol: Term<'a>, arguments: &[Value]) -> EvalResult<Value> {
        let location =
            SymbolLocation { symbol, traits: self.plan.get_traits(symbol), arguments, entry: None, outcome: 0 };
        if let Some(value) = self.first_match(&location.traits.definitions, &location, Self::value)? {
            return if arguments.is_empty() && !symbol.is_random() {
                Ok(value)
            } else {
                self.kept_within(&location, value)
            };
        }
        if let (Some(function), [Value::Scalar(image)]) = (location.traits.inverse_of, arguments) {
            let value = self.invert_function(function, image)?;
            return self.kept_within(&location, value.into());
        }
        if symbol.is_random() {
            return self.random_symbol(&location);
        }
        let value = self.free_value(&location)?;
        match location.traits.total {
            Some(_) => self.normalise_value(&location, value).and_then(|value| self.kept_within(&location, value)),
            None => Ok(value),
        }
    }

    /// Refuses a computed value that breaks a bound. Facts about all members are checked nowhere else.
    pub fn kept_within(&mut self, location: &SymbolLocation<'a, 'p, '_>, value: Value) -> EvalResult<Value> {
        let mut fits = location.traits.definite.is_none() || value.cholesky().is_ok();
        if let Value::Scalar(real) = &value {
            let (allowed, range) = (self.find_allowed_range(location)?, real.range());
            fits &= range.high >= allowed.low.min(if allowed.low < 1e-100 { 0.0 } else { f64::MAX })
                && range.low <= allowed.high;
            fits &= !range.is_point() || allowed.admits_value(range.low);
        }
        let member = self.first_match(&location.traits.sets, location, |this, set| {
            if set.op() == Op::Support { Ok(true.into()) } else { this.contains(set, &value) }
        })?;
        if fits && member.is_none_or(|truth| truth.holds) { Ok(value) } else { Err(EvalError::Unmet) }
    }

    /// The set that a fact puts the symbol in, other than its own support.
    pub fn declared_set(&mut self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<Option<Region<'a>>> {
        let region =
            |this: &mut Self, set: Term<'a>| (set.op() != Op::Support).then(|| this.evaluate_region(set)).transpose();
        Ok(self.first_match(&location.traits.sets, location, region)?.flatten())
    }

    /// The set that the value is drawn from, unless that set is made from this very value.
    fn find_domain(&mut self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<Option<Region<'a>>> {
        let sets = if location.outcome == 0 { &location.traits.sets[..] } else { &[] };
        match self.first_match(sets, location, Self::evaluate_region) {
            Err(EvalError::Circular | EvalError::Unsupported(_)) => Ok(None),
            region => region,
        }
    }

    /// A value of a symbol that has no definition as a whole.
    pub fn free_value(&mut self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<Value> {
        let home = self.find_domain(location)?.unwrap_or(Extent::Unknown.into());
        self.value_within(location, &home)
    }

    pub fn value_within(&mut self, location: &SymbolLocation<'a, 'p, '_>, home: &Region<'a>) -> EvalResult<Value> {
        if let Extent::Points(_) = home.extent {
            return self.sample_value(location, home);
        }
        if location.symbol.is_scalar() || location.entry.is_some() {
            return self.free_number(location, &home.extent);
        }
        let ((rows, columns), traits) = (self.evaluate_dimensions(location.symbol.shape())?, location.traits);
        let entries = Value::build(rows, columns, |row, column| {
            let entry = if traits.is_symmetric { (row.max(column), row.min(column)) } else { (row, column) };
            let location = SymbolLocation { entry: Some(entry), ..*location };
            match self.first_match(&traits.definitions, &location, Self::evaluate_real)? {
                Some(defined) => Ok(defined),
                None if traits.definite.is_some() && column > row => Ok(Real::ZERO),
                None => self.free_value(&location)?.scalar(),
            }
        })?;
        match home.extent {
            Extent::Simplex(_) => {
                let positive = entries.try_map(&mut Real::abs)?;
                Ok(positive.scale(&Real::sum(positive.entries()).recip().or(Err(EvalError::Unmet))?))
            }
            _ if traits.definite.is_some() => entries.multiply(&entries.transpose()?),
            _ => Ok(entries),
        }
    }

    fn free_number(&mut self, location: &SymbolLocation<'a, 'p, '_>, home: &Extent<'a>) -> EvalResult<Value> {
        let traits = location.traits;
        let allowed = |this: &mut Self| {
            let mut allowed = this.find_allowed_range(location)?;
            home.restrict_range(&mut allowed);
            Ok(allowed)
        };
        if traits.is_smooth && !traits.is_integer && !location.arguments.is_empty() {
            let allowed = allowed(self)?;
            return Ok(self.evaluate_smooth_function(location, allowed)?.into());
        }
        let value = self.sample_cell(self.table_key(location)?, location.symbol, allowed)?;
        match location.arguments.last() {
            Some(Value::Scalar(index)) if traits.dies_away && !traits.is_integer && location.outcome == 0 => {
                let faded = &value * &Real::from(libm::exp2(-index.midpoint().abs().round()));
                self.kept_within(location, faded.into())
            }
            _ => Ok(value.into()),
        }
    }

    fn table_key(&self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<u64> {
        match location.arguments.iter().any(|argument| argument.entries().iter().any(|real| real.level() > 1)) {
            true => Err(EvalError::Unsupported("the derivative of a function that takes separate values")),
            false => key_of(location.key(), location.arguments),
        }
    }

    fn sample_value(&mut self, location: &SymbolLocation<'a, 'p, '_>, finite: &Region<'a>) -> EvalResult<Value> {
        let mut elements = self.points_of(finite)?;
        let allowed = self.find_allowed_range(location)?;
        elements
            .retain(|element| element.entries().len() != 1 || allowed.admits_value(element.entries()[0].midpoint()));
        let choice =
            self.sample_cell(!self.table_key(location)?, location.symbol, |_| Ok(ValueRange::one_of(elements.len())))?;
        let position = choice.integer().ok_or(EvalError::Unsure)? as usize % elements.len().max(1);
        elements.get(position).cloned().ok_or(EvalError::Unmet)
    }

    /// What the bounds allow. One that needs this very value is left to the other symbols in it.
    pub fn find_allowed_range(&mut self, location: &SymbolLocation<'a, 'p, '_>) -> EvalResult<ValueRange> {
        let traits = location.traits;
        let mut allowed = traits.range.unwrap_or(ValueRange::ANY);
        (allowed.is_integer, allowed.is_size, allowed.is_exponent) =
            (traits.is_integer, traits.is_size, traits.is_exponent);
        if traits.is_size {
            allowed.low = 1.0;
        }
        if traits.definite.is_some() && location.entry.is_none_or(|(row, column)| row == column) {
            allowed.bound_below(Interval::point(0.0), traits.definite == Some(Op::PositiveDefinite));
        }
        for (op, rule) in &traits.bounds {
            let Some(arguments) = location.arguments_for(rule) else { continue };
            let bound = match self
                .run_with_match(&rule.clause, &rule.pattern, &arguments, |this| this.evaluate_real(rule.clause.atom))
            {
                Ok(Some(bound)) => bound.range(),
                Ok(None) | Err(EvalError::Circular | EvalError::Undefined | EvalError::Unsure) => continue,
                Err(error) => return Err(error),
            };
            match op {
                Op::Gt | Op::Ge => allowed.bound_below(bound, *op == Op::Gt),
                _ => allowed.bound_above(bound, *op == Op::Lt),
            }
        }
        Ok(allowed)
    }

    /// Divides by the sum or integral that a fact says is 1.
    fn normalise_value(&mut self, location: &SymbolLocation<'a, 'p, '_>, value: Value) -> EvalResult<Value> {
        let Some(clause) = &location.traits.total else { return Ok(value) };
        let f = clause.atom.args()[0].args()[0];
        let Some(head) = Head::of(f.body()) else { return Ok(value) };
        let fixed = head.arguments.iter().zip(location.arguments).filter(|(pattern, _)| !pattern.mentions_bound(0));
        let lowered =
            |pattern: Term<'a>| self.terms.apply_lambda(self.terms.raw_lambda("x", f.domain(), pattern), f.domain());
        let (pattern, arguments): (Vec<_>, Values) =
            fixed.map(|(&pattern, value)| (lowered(pattern), value.clone())).unzip();
        let constant = arguments.iter().flat_map(Value::entries).all(|real| real.level() == 0) && self.nesting == 0
            || arguments.is_empty();
        let key = constant.then(|| key_of(f.fingerprint(), &arguments)).transpose()?;
        if let Some(scale) = key.and_then(|key| self.keyed.get(&key)) {
            return value.multiply(scale);
        }
        let total = self.run_with_match(clause, &pattern, &arguments, |this| {
            let region = this.evaluate_region(f.domain())?;
            this.sum_over_region(&region, &mut |this, point| {
                let all = this.run_with_bound(point, |this| this.evaluate_all(&head.arguments))?;
                let (arguments, position) = all.split_at(all.len() - if head.is_entry { 2 } else { 0 });
                let raw = this.free_value(&SymbolLocation { arguments, ..*location })?;
                match position {
                    [row, column] => Ok(raw.entry(row.size() as usize - 1, column.size() as usize - 1)?.into()),
                    _ => Ok(raw),
                }
            })
        })?;
        let scale =
            Value::from(total.map_or(Ok(Real::ONE), |total| total.scalar()?.recip().or(Err(EvalError::Unmet)))?);
        self.keyed.extend(key.map(|key| (key, scale.clone())));
        value.multiply(&scale)
    }
}
