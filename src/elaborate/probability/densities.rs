//! `p(a | b)`, `P(X < 1)` and the densities of named distributions.

use super::labels::describe_expression;
use crate::conventions::Convention;
use crate::elaborate::AmbiguityKind;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, reject};
use crate::elaborate::expressions::shape_inference::get_owner;
use crate::elaborate::trees::ellipsis;
use crate::elaborate::trees::name::Name;
use crate::syntax::queries::{self, is_capital, list_items, single_link, split_conditions, strip_scripts};
use crate::syntax::{BigOperator, Kind, Operator, Relation, Separator, Sign, Tree};
use crate::term::distributions;
use crate::term::{Op, Role, Shape, Term, TermList};

/// A distribution, and what its subscript says of it.
#[derive(Clone)]
pub struct Measure<'a> {
    pub symbol: Term<'a>,
    /// The `θ` of `p_θ`, as events.
    pub parameters: TermList<'a>,
    /// The `X` and `Y` of `p_{X|Y}`.
    labels: TermList<'a>,
}

/// Whether `next` is `previous` plus 1, as with `t` and `t - 1`.
fn is_successor(next: &Tree, previous: &Tree) -> bool {
    let is_shifted = |sum: &Tree, base: &Tree, sign: Sign| {
        matches!(&sum.parts[..], [first, shift] if sum.kind == Kind::Sum
            && first == base
            && shift.kind == Kind::Signed(sign)
            && queries::is_number(queries::strip_sign(shift), "1"))
    };
    is_shifted(next, previous, Sign::Plus) || is_shifted(previous, next, Sign::Minus)
}

fn is_set_operator(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Operator(Operator::Intersection | Operator::Union | Operator::Without))
}

fn is_event_name(tree: &Tree) -> bool {
    get_complemented(tree).is_some()
        || tree.kind != Kind::Sup
            && strip_scripts(tree)
                .name()
                .is_some_and(|name| is_capital(name) && !Convention::RandomCapital.contains(name))
}

/// `A B` for the intersection of two events.
fn is_juxtaposition(tree: &Tree) -> bool {
    tree.kind == Kind::Product && tree.parts.iter().all(is_event_name)
}

/// The `A` of `A^c` or `Ā`.
fn get_complemented(tree: &Tree) -> Option<Tree> {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sup, [event, mark]) if Convention::Complement.contains_some(mark.name()) => Some(event.clone()),
        (Kind::Not | Kind::Accent(_), [event]) if !queries::any(event, &|node| node.kind == Kind::Chain) => {
            Some(event.clone())
        }
        (Kind::Letter(name), _) => name
            .strip_prefix("\\bar{")?
            .strip_suffix('}')
            .filter(|letter| ("A".."X").contains(letter))
            .map(|letter| queries::make_letter(letter, tree.span)),
        _ => None,
    }
}

impl<'a, 'r> Elaborator<'a, 'r> {
    /// Whether the problem calls this letter with one argument only, which always goes by the same name.
    fn is_one_function(&self, base: &str) -> bool {
        let (mut letters, mut is_plain) = (Vec::new(), true);
        for tree in self.statements.iter().map(|statement| statement.tree).chain([self.claim]) {
            tree.walk(&mut |node| {
                for two in queries::list_factors(node)
                    .windows(2)
                    .filter(|two| queries::is_named(&two[0], base) && queries::is_arguments(strip_scripts(&two[1])))
                {
                    let inside = &strip_scripts(&two[1]).parts;
                    is_plain &= inside.len() == 1 && inside[0].kind != Kind::Chain;
                    letters.extend(strip_scripts(&inside[0]).name().map(|name| queries::plain_letter(name).to_owned()));
                }
            });
        }
        is_plain && letters.windows(2).all(|two| two[0] == two[1])
    }

    /// Whether the claim has both `∫^x p(t) dt` and `p(x)`, so that `t` and `x` are values of one variable.
    fn has_running_bound(&self, base: &str) -> bool {
        let is_called = |letter: &Tree| {
            let is_call =
                |two: &[Tree]| queries::is_named(&two[0], base) && two[1].parts == std::slice::from_ref(letter);
            queries::any(self.claim, &|node| queries::list_factors(node).windows(2).any(is_call))
        };
        queries::any(self.claim, &|node| {
            matches!((&node.kind, &node.parts[..]), (Kind::BigOperator(_), [low, high, _, variable])
                if is_called(variable) && [low, high].into_iter().any(|end| end != variable && is_called(end)))
        })
    }

    /// The distribution that this name before a bracket stands for, if it is a density.
    pub fn resolve_measure(&mut self, name: &Name<'_>) -> Elaborated<Option<Measure<'a>>> {
        let (terms, usage) = (self.terms, self.usages.get_usage(name.stem()));
        let scripts = name
            .sub
            .map(|sub| list_items(if sub.kind == Kind::Product { &sub.parts } else { queries::split_list(sub) }))
            .unwrap_or_default();
        let has_labels = !scripts.is_empty()
            && scripts.iter().all(|script| {
                matches!(script.kind, Kind::Letter(_))
                    && script.name().is_some_and(is_capital)
                    && !script.name().is_some_and(|name| name.contains("cal"))
            });
        let has_parameters = !scripts.is_empty()
            && !has_labels
            && scripts.iter().all(|script| {
                strip_scripts(script)
                    .name()
                    .is_some_and(|name| queries::is_greek(name) || Convention::Weight.contains(name))
            });
        let is_density = |right: &Tree| {
            queries::any(right, &|node| {
                node.name().is_some_and(|name| {
                    Convention::DensityFormula.contains(name) || distributions::find(name).is_some() && name.len() > 1
                })
            })
        };
        let is_bayesian = |letter| self.usages.get_letter_usage(letter).conditioned;
        let is_joint = match name.base {
            _ if name.primes > 0 || name.upper.is_some() => return Ok(None),
            base if Convention::ValueFunction.contains(base)
                && !usage.conditioned
                && matches!(
                    name.sub.or(name.mark).and_then(|script| strip_scripts(script).name()),
                    Some("\\pi" | "*")
                )
                && usage.arguments.is_some_and(|group| group.parts.len() > 1) =>
            {
                return Ok(None);
            }
            base if Convention::Probability.contains(base) => true,
            base if Convention::DefinedDensity.contains(base)
                && usage.defines_call
                && has_labels
                && !self.known.has_means
                && !usage.conditioned =>
            {
                return Ok(None);
            }
            base if Convention::Density.contains(base)
                && usage.defines_call
                && !usage.conditioned
                && !self.known.has_means
                && (name.sub.is_some() || self.is_one_function(name.base)) =>
            {
                return Ok(None);
            }
            base if Convention::Density.contains(base)
                && !queries::is_capital(base)
                && name.sub.is_none()
                && !usage.conditioned
                && self.has_running_bound(name.base) =>
            {
                return Ok(None);
            }
            base if Convention::Density.contains(base) => Convention::JointDensity.contains(base),
            "f" if has_labels || usage.conditioned && usage.definition.is_none_or(is_density) => true,
            "\\pi"
                if name.sub.is_none() && Convention::BayesianDensity.get_names().iter().copied().any(is_bayesian) =>
            {
                true
            }
            base if Convention::ConditionalDensity.contains(base)
                && usage.conditioned
                && usage.definition.is_none_or(is_density) =>
            {
                false
            }
            _ => return Ok(None),
        };
        let (mut parameters, mut labels) = (TermList::new(), TermList::new());
        for script in scripts.iter().filter(|_| has_labels || has_parameters) {
            if let (true, Some(letter)) = (has_labels, script.name()) {
                self.note_variable(letter);
                labels.push(terms.make_named(Op::Label, letter, &[]));
            } else {
                parameters.push(self.elaborate_event(script, None)?);
            }
        }
        // In `p_θ(x | z) p(z)`, the prior is free of `θ` only by its notation.
        if name.sub.is_none()
            && let Some(script) = self.find_shared_parameter(name.base)
            && self.select_alternative(AmbiguityKind::SharedParameter)
        {
            parameters.push(self.elaborate_event(script, None)?);
        }
        let symbol = match (name.sub.is_none() || has_labels || has_parameters, is_joint && name.mark.is_none()) {
            (true, true) => terms.default_measure(),
            (true, false) => terms.symbol(&name.get_spelling(&[]), Role::Function, Shape::Scalar, false),
            _ => return self.other_measure(name).map(Some),
        };
        Ok(Some(Measure { symbol, parameters, labels }))
    }

    /// The `θ` of a `p_θ` in the claim.
    fn find_shared_parameter(&self, base: &str) -> Option<&'r Tree> {
        let mut found = None;
        if self.usages.get_usage((base, true)).arguments.is_some() {
            self.claim.walk(&mut |node| {
                if let (Kind::Sub, [head, script]) = (&node.kind, &node.parts[..])
                    && queries::is_named(head, base)
                    && script.name().is_some_and(queries::is_greek)
                {
                    found = Some(script);
                }
            });
        }
        found
    }

    /// A distribution of its own, such as `p_data`.
    pub fn other_measure(&mut self, name: &Name<'_>) -> Elaborated<Measure<'a>> {
        let sorted = self.split_indices(name)?;
        let symbol = self.apply_indices(self.terms.symbol(&sorted.text, Role::Function, Shape::Scalar, false), &sorted);
        Ok(Measure { symbol, parameters: TermList::new(), labels: TermList::new() })
    }

    pub fn probability_call(&mut self, name: &Name<'_>, head: &Tree, group: &Tree) -> Elaborated<Option<Term<'a>>> {
        if let Some(moment) = self.elaborate_moment(name, group)? {
            return Ok(Some(moment));
        }
        if let Some(information) = self.elaborate_information(name, head, group)? {
            return Ok(Some(information));
        }
        match self.resolve_measure(name)? {
            Some(measure) => self.elaborate_density(&measure, group).map(Some),
            None => Ok(None),
        }
    }

    /// `x`, or `X = x`. A number or a formula takes the label `usual`.
    pub fn elaborate_event(&mut self, tree: &Tree, usual: Option<Term<'a>>) -> Elaborated<Term<'a>> {
        let (subject, value) = match single_link(queries::strip_grouping(tree)) {
            Some((subject, Relation::Equal, value)) => (self.value(subject)?, Some(self.value(value)?)),
            _ if tree.kind == Kind::Dots => (self.whole_of(tree)?, None),
            _ if let Some(run) = ellipsis::expand_slice(tree)
                .filter(|_| self.usages.get_index_usage((strip_scripts(tree).name().unwrap_or(""), 1, 0)).is_some())
                .filter(|_| !self.has_other_slice(tree)) =>
            {
                match self.whole_of(&run) {
                    Err(Interrupt::Error(_)) => (self.value(tree)?, None),
                    whole => (whole?, None),
                }
            }
            _ => (self.value(tree)?, None),
        };
        if value.is_some() && subject.op() == Op::Symbol {
            self.note_variable(subject.name());
        }
        let inside = || {
            subject.find_all(Op::Symbol).into_iter().find(|symbol| {
                symbol.role() == Some(Role::Value) && self.known.labelled.iter().any(|(value, _)| value == symbol)
            })
        };
        let label = match usual {
            Some(label) => label,
            None if let Some(label) = self.label_of(subject) => label,
            None if let Some(label) =
                inside().filter(|_| subject.op() == Op::Add).and_then(|symbol| self.label_of(symbol)) =>
            {
                label
            }
            None => self.terms.make_named(Op::Label, &describe_expression(subject), &[]),
        };
        // The `x` of `f_X(x)` has the shape of `X`.
        let point = value.unwrap_or(subject);
        if point.op() == Op::Symbol && point.name() != label.name() && point.name().eq_ignore_ascii_case(label.name()) {
            self.align_shapes(&mut [self.symbol(label.name(), Role::Value, 0), point])?;
        }
        Ok(self.make_event(label, point))
    }

    /// Whether the claim has another slice of the family that `slice` is of, so that neither is the whole family.
    fn has_other_slice(&self, slice: &Tree) -> bool {
        queries::any(self.claim, &|node| {
            node.kind == Kind::Sub
                && queries::is_slice(&node.parts[1])
                && node.parts[0] == slice.parts[0]
                && node != slice
        })
    }

    /// `x_{1:t-1}` and `x_t` for `x_{1:t}`, if the claim has that shorter slice.
    fn split_slice(&self, slice: &Tree) -> Option<[Tree; 2]> {
        let (Kind::Sub, [base, script]) = (&slice.kind, &slice.parts[..]) else { return None };
        let [low, _, high] = &script.parts[..] else { return None };
        let mut shorter = None;
        self.claim.walk(&mut |node| {
            if let (Kind::Sub, [other_base, other]) = (&node.kind, &node.parts[..])
                && let [other_low, _, other_high] = &other.parts[..]
                && queries::is_slice(script)
                && queries::is_slice(other)
                && (other_base, other_low) == (base, low)
                && is_successor(high, other_high)
            {
                shorter = Some(node.clone());
            }
        });
        Some([shorter?, Tree::node(Kind::Sub, slice.span, vec![base.clone(), high.clone()])])
    }

    fn split_slices(&self, group: &Tree) -> Option<Tree> {
        let splits: Vec<_> = group.parts.iter().map(|part| self.split_slice(part)).collect();
        splits.iter().any(Option::is_some).then(|| {
            let parts =
                group.parts.iter().zip(splits).flat_map(|(part, split)| split.map_or(vec![part.clone()], Vec::from));
            Tree { kind: group.kind.clone(), span: group.span, parts: parts.collect() }
        })
    }

    /// The vector `x` for `x_1, ..., x_n`.
    fn whole_of(&mut self, dots: &Tree) -> Elaborated<Term<'a>> {
        let f = self.elaborate_sequence(dots)?;
        let (member, Some(symbol)) = (f.body(), get_owner(f.body())) else {
            return reject("this list is not understood in a density", dots);
        };
        if member.op() == Op::Apply && member.is_scalar() {
            self.link_entries(self.symbol(symbol.name(), Role::Value, 0))?;
        }
        match member.op() == Op::Entry && f.domain() == self.range_to(self.terms.rows(symbol)) {
            true => Ok(symbol),
            false if self.is_stale => Err(Interrupt::Restart),
            false => reject("a part of a family is not understood in a density", dots),
        }
    }

    /// Whether this says more than that a variable without a definition has a value.
    pub fn is_test(&self, tree: &Tree) -> bool {
        match single_link(queries::strip_grouping(tree)) {
            Some((subject, Relation::Equal, value)) => {
                let is_random = |node: &Tree| {
                    node.name().is_some_and(|name| {
                        self.known.random.contains(name) || self.known.variables.iter().any(|known| known == name)
                    })
                };
                self.usages
                    .name(subject)
                    .is_none_or(|name| self.usages.get_usage(name.stem()).definition.is_some() && is_capital(name.base))
                    || queries::any(value, &is_random)
            }
            _ if let (Kind::Dots, [_, _, each]) = (&tree.kind, &tree.parts[..]) => each.kind == Kind::Chain,
            _ => matches!(queries::strip_grouping(tree).kind, Kind::Chain | Kind::And | Kind::Or | Kind::Not),
        }
    }

    pub fn elaborate_density(&mut self, measure: &Measure<'a>, group: &Tree) -> Elaborated<Term<'a>> {
        let split = self.split_slices(group);
        let (heads, conditions) = split_conditions(&split.as_ref().unwrap_or(group).parts);
        let all: Vec<&Tree> = heads.iter().chain(&conditions).copied().collect();
        let is_event = |tree: &&Tree| {
            get_complemented(tree).is_some()
                || queries::list_factors(queries::strip_grouping(tree)).iter().any(is_set_operator)
                || is_juxtaposition(queries::strip_grouping(tree))
                || matches!(
                    queries::strip_grouping(tree).kind,
                    Kind::BigOperator(BigOperator::Union | BigOperator::Intersection)
                )
                || matches!(tree.kind, Kind::And | Kind::Or) && tree.parts.iter().all(is_event_name)
        };
        if all.iter().any(is_event) && !std::mem::replace(&mut self.known.has_events, true) {
            self.is_stale = true;
        }
        if heads.is_empty() {
            return reject("this density has no variable", group);
        }
        if self.known.has_events
            && all.iter().all(|tree| is_event(tree) || strip_scripts(tree).name().is_some_and(is_capital))
        {
            let (joint, given) = (self.elaborate_probability(&all)?, self.elaborate_probability(&conditions)?);
            return Ok(if conditions.is_empty() { joint } else { self.terms.div(joint, given) });
        }
        if all.iter().any(|tree| self.is_test(tree)) {
            if measure.symbol != self.terms.default_measure() || !measure.parameters.is_empty() {
                // One subscript throughout only names the distribution of the step.
                let parameters: TermList = measure.parameters.iter().map(|event| event.body()).collect();
                let distribution = self.make(Op::Tuple, &[&[measure.symbol], &parameters[..]].concat());
                let is_varied = self.bound.iter().any(|&variable| distribution.contains(variable));
                if is_varied
                    || *self.event_distribution.get_or_insert(distribution) != distribution
                    || self.source.is_some()
                {
                    return reject("the probabilities of events under several distributions are not understood", group);
                }
                self.uninterpreted.get_or_insert("the subscript of a probability");
            } else if self.source.is_none() && *self.event_distribution.get_or_insert(measure.symbol) != measure.symbol
            {
                return reject("the probabilities of events under several distributions are not understood", group);
            }
            let tests = heads.iter().map(|test| self.elaborate_proposition(test)).collect::<Elaborated<TermList>>()?;
            let conditions = self.elaborate_conditions(&conditions)?;
            return Ok(self.make(Op::Expect, &[self.make(Op::Indicator, &[self.make(Op::And, &tests)]), conditions]));
        }
        let mut events = TermList::new();
        for (position, tree) in all.iter().enumerate() {
            let is_number = position == 0 && heads.len() == 1 && !queries::any(tree, &|node| node.name().is_some());
            let usual = is_number.then(|| {
                self.known.labelled.first().map_or(self.terms.make_named(Op::Label, "x", &[]), |&(_, label)| label)
            });
            events.push(self.elaborate_event(tree, measure.labels.get(position).copied().or(usual))?);
        }
        events.extend(measure.parameters.iter().copied());
        self.note_clashes(&events);
        let (heads, conditions) = events.split_at(heads.len());
        Ok(self.make(Op::Prob, &[measure.symbol, self.make(Op::Events, heads), self.make(Op::Events, conditions)]))
    }

    /// The probability that all these events happen, as the mean of a product of indicators.
    fn elaborate_probability(&mut self, events: &[&Tree]) -> Elaborated<Term<'a>> {
        let indicators =
            events.iter().map(|event| self.elaborate_event_condition(event)).collect::<Elaborated<TermList>>()?;
        Ok(self.make(Op::Expect, &[self.terms.mul(&indicators), self.make(Op::Events, &[])]))
    }

    fn elaborate_event_condition(&mut self, event: &Tree) -> Elaborated<Term<'a>> {
        let (terms, event) = (self.terms, queries::strip_grouping(event));
        let not = |indicator| terms.sub(terms.int(1), indicator);
        match (get_complemented(event), queries::list_factors(event)) {
            (Some(inner), _) => self.elaborate_event_condition(&inner).map(not),
            (_, [earlier @ .., operator, last]) if is_set_operator(operator) => {
                let (a, b) = (
                    self.elaborate_event_condition(&queries::join_trees(Kind::Product, earlier.to_vec()))?,
                    self.elaborate_event_condition(last)?,
                );
                Ok(match operator.kind {
                    Kind::Operator(Operator::Union) => terms.sub(terms.add(&[a, b]), terms.mul(&[a, b])),
                    Kind::Operator(Operator::Without) => terms.mul(&[a, not(b)]),
                    _ => terms.mul(&[a, b]),
                })
            }
            _ if let Kind::BigOperator(big @ (BigOperator::Union | BigOperator::Intersection)) = event.kind => {
                self.combine_events(big, event)
            }
            _ if is_juxtaposition(event) || matches!(event.kind, Kind::And | Kind::Or) => {
                let indicators = event
                    .parts
                    .iter()
                    .map(|part| self.elaborate_event_condition(part))
                    .collect::<Elaborated<TermList>>()?;
                Ok(match event.kind {
                    Kind::Or => not(terms.mul(&indicators.into_iter().map(not).collect::<TermList>())),
                    _ => terms.mul(&indicators),
                })
            }
            _ if event.kind == Kind::Chain || event.kind == queries::CURLY => {
                self.elaborate_proposition(event).map(|test| self.make(Op::Indicator, &[test]))
            }
            _ if queries::is_named(event, "\\Omega") => Ok(terms.int(1)),
            _ if queries::is_named(event, "\\emptyset") => Ok(terms.int(0)),
            _ => {
                let value = self.elaborate_variable(event)?;
                self.make_random(get_owner(value).unwrap_or(value))?;
                Ok(self.make(Op::Indicator, &[self.make(Op::Le, &[value, terms.int(0)])]))
            }
        }
    }

    /// The indicator of `⋃_i A_i` or `⋂_i A_i`. That of a disjoint union is a sum.
    fn combine_events(&mut self, big: BigOperator, tree: &Tree) -> Elaborated<Term<'a>> {
        let (terms, [lower, upper, member]) = (self.terms, &tree.parts[..]) else {
            return reject("this operator is not understood", tree);
        };
        let scope = self.build_scope(&queries::list_variables(tree), lower, Some(upper))?;
        let (&[index], &[set], true) = (&scope.variables[..], &scope.sets[..], scope.tests.is_empty()) else {
            return reject("this union or intersection needs one index and its range", tree);
        };
        let indicator = self.run_with_bound(&[index], |elaborator| elaborator.elaborate_event_condition(member))?;
        let range = set.map_or_else(|| self.index_range(index, indicator), Ok)?;
        let is_disjoint = self.statements.iter().any(|statement| {
            let has_family = |subject: &Tree| strip_scripts(queries::general_term(subject)) == strip_scripts(member);
            statement.tree.kind == Kind::Property("disjoint".into())
                && member.kind == Kind::Sub
                && statement.tree.parts.iter().flat_map(queries::split_list).any(has_family)
        });
        let complement = |indicator| terms.sub(terms.int(1), indicator);
        let mut accumulate =
            |op, body| self.bind_variable(index, range, body).map(|function| terms.make(op, &[function]));
        match big {
            BigOperator::Union if is_disjoint => accumulate(Op::Sum, indicator),
            BigOperator::Union => accumulate(Op::Product, complement(indicator)).map(complement),
            _ => accumulate(Op::Product, indicator),
        }
    }

    /// A named distribution, or its density if a point comes first. After `~` a single letter may name it.
    pub fn distribution_call(&mut self, head: &Tree, group: &Tree, is_drawn: bool) -> Elaborated<Option<Term<'a>>> {
        let (base, script) = match (&head.kind, &head.parts[..]) {
            (Kind::Sup, [chi, _]) if queries::is_named(strip_scripts(chi), "\\chi") => ("\\chi^{2}", chi.parts.get(1)),
            (Kind::Sub, [name, script]) => (name.name().unwrap_or(""), Some(script)),
            _ => (head.name().unwrap_or(""), None),
        };
        let Some(mut distribution) = distributions::find(base) else { return Ok(None) };
        let (before, after) = split_conditions(&group.parts);
        let has_point =
            before.len() == 1 && !after.is_empty() && !queries::has_separator(group, Separator::DoubleBar) && !is_drawn;
        let is_ambiguous = base.len() == 1 || Convention::AmbiguousDistribution.contains(base);
        if is_ambiguous
            && !is_drawn
            && (!has_point || base == "B")
            && !(base == "N" && self.known.has_draws && before.len() == 2)
        {
            return Ok(None);
        }
        let mut values = self.elaborate_values(before.into_iter().chain(after))?;
        let mut point =
            (has_point || !is_drawn && values.len() == distribution.parameters.len() + 1).then(|| values.remove(0));
        if let Some(script) = script.filter(|_| matches!(distribution.name, "ChiSquared" | "StudentT")) {
            values.insert(0, self.value(script)?);
        }
        if let ("Normal" | "MultivariateNormal", [mean, variance]) = (distribution.name, &mut values[..]) {
            let mut located: TermList = [*mean].into_iter().chain(point).collect();
            located.extend(
                (!variance.is_scalar())
                    .then(|| self.terms.zero(Shape::new(self.terms.rows(*variance), self.terms.int(1)))),
            );
            self.align_shapes(&mut located)?;
            *mean = located[0];
            point = point.map(|_| located[1]);
            // A density with a mean and a plain variance is that of a number, even beside a transpose.
            if variance.op() == Op::Pow
                && variance.is_scalar()
                && !self.is_literal()
                && !queries::is_capital(variance.domain().name())
            {
                let ends: Vec<_> = located
                    .iter()
                    .filter(|end| end.op() == Op::Symbol && end.is_scalar() && !queries::is_bold(end.name()))
                    .collect();
                if let [mean, point] = ends[..] {
                    self.keep_scalar(*mean, 0);
                    self.keep_scalar(*point, 0);
                }
            }
            if !mean.is_scalar() {
                distribution = distributions::find("MultivariateNormal").unwrap_or(distribution);
                *variance = self.covariance_for(*mean, *variance)?;
            }
        }
        let Some(mut values) = distribution.complete_parameters(self.terms, &values) else {
            return reject(
                format!("the {} distribution takes {}", distribution.name, distribution.parameters.join(", ")),
                group,
            );
        };
        for (value, name) in
            values.iter_mut().zip(distribution.parameters.iter().copied()).chain(point.iter_mut().zip(["x"]))
        {
            if distribution.rank(name) > 0 {
                self.give_shape(*value, distribution.rank(name) == 2)?;
            } else if !value.is_scalar() {
                return reject(
                    format!("the {} distribution is for scalars: write it for one entry", distribution.name),
                    group,
                );
            }
        }
        let distribution = self.terms.make_named(Op::Distribution, distribution.name, &values);
        Ok(Some(point.map_or(distribution, |point| self.make(Op::Density, &[distribution, point]))))
    }

    /// A scalar variance is that of each entry.
    pub fn covariance_for(&mut self, mean: Term<'a>, variance: Term<'a>) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        if variance.find_all(Op::Symbol).iter().any(|symbol| is_capital(symbol.name())) {
            self.require_square(variance)?;
        }
        self.unify_shapes(terms.rows(mean), if variance.is_scalar() { terms.rows(mean) } else { terms.rows(variance) });
        Ok(if variance.is_scalar() {
            terms.mul(&[variance, self.make(Op::Identity, &[terms.rows(mean)])])
        } else {
            variance
        })
    }
}
