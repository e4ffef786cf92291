//! `x ~ Law` and independence, with the densities and moments that follow from them.

use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::shape_inference::{base_of, get_owner};
use crate::elaborate::statements::definitions::Definition;
use crate::syntax::queries::{self, list_items, split_conditions};
use crate::syntax::{Kind, Tree};
use crate::term::distributions;
use crate::term::{Op, Role, Shape, Term, TermList};

#[derive(Clone)]
pub struct SamplingStatement<'a> {
    pub value: Term<'a>,
    pub distribution: Term<'a>,
    event: Term<'a>,
    conditions: Term<'a>,
    source: Option<usize>,
    indices: Vec<(Term<'a>, (String, usize, usize))>,
}

/// `x`, `X` and bold `x` all speak of the `x_i`.
fn get_family_letter(name: &str) -> String {
    queries::plain_letter(base_of(name)).to_lowercase()
}

impl<'a> Elaborator<'a, '_> {
    pub fn elaborate_sampling_statement(&mut self, left: &Tree, right: &Tree) -> Elaborated<Term<'a>> {
        // `p(w) ~ Law` is meant as `w ~ Law`.
        let (subjects, conditions) = split_conditions(match queries::list_factors(left) {
            [density, group]
                if Convention::JointDensity.contains_some(density.name()) && group.kind == queries::ROUND =>
            {
                &group.parts
            }
            _ => queries::split_list(left),
        });
        let nothing = Tree::leaf(queries::ROUND, right.span);
        self.known.has_draws = true;
        let distribution = match queries::list_factors(right) {
            [head, group] if queries::is_arguments(group) => self.distribution_call(head, group, true)?,
            [head] if head.parts.len() == 2 => self.distribution_call(head, &nothing, true)?,
            _ => None,
        };
        let is_unnamed = Convention::SamplingDistribution
            .contains_some(queries::strip_scripts(&queries::list_factors(right)[0]).name());
        if distribution.is_none() && !(is_unnamed && self.source.is_some()) {
            return reject("this law is not known: write out its density", right);
        }
        let conditions = conditions
            .iter()
            .map(|condition| self.elaborate_event(condition, None))
            .collect::<Elaborated<TermList>>()?;
        let mut said = TermList::new();
        for subject in subjects {
            // In `x_1, ..., x_n ~ Law` the index is left free.
            let subject = queries::general_term(subject);
            let value = self.value(subject)?;
            let Some(distribution) = distribution else {
                self.sampled.extend(get_owner(value));
                continue;
            };
            // A claim about `X + Y` is about a new variable, where `p(x + c)` is the density of `x`.
            let is_sum = value.op() == Op::Add && self.source.is_none();
            let label =
                is_sum.then(|| self.terms.make_named(Op::Label, &super::labels::describe_expression(value), &[]));
            let (distribution, event) =
                (self.fit_distribution(distribution, value)?, self.elaborate_event(subject, label)?);
            said.push(self.make(Op::Follows, &[event, distribution, self.make(Op::Events, &conditions)]));
        }
        Ok(self.make_conjunction(&said))
    }

    /// The distribution for a value of this shape: `w ~ N(0, 1)` is about each entry of a vector.
    pub fn fit_distribution(&mut self, distribution: Term<'a>, value: Term<'a>) -> Elaborated<Term<'a>> {
        let mut pair = [
            distributions::build_support(self.terms, distribution).map_or(value, |set| self.terms.zero(set.shape())),
            value,
        ];
        match (distribution.name(), distribution.args()) {
            ("Normal", &[mean, variance]) if value.shape().is_column() => {
                pair[0] = mean;
                self.align_shapes(&mut pair)?;
                let variance = self.covariance_for(value, variance)?;
                let mean = if pair[0].is_scalar() {
                    self.terms.mul(&[mean, self.make_ones(self.terms.rows(value))])
                } else {
                    pair[0]
                };
                Ok(self.terms.make_named(Op::Distribution, "MultivariateNormal", &[mean, variance]))
            }
            _ if pair[0].is_scalar() && !value.is_scalar() => reject(
                format!("the {} distribution is for scalars: write it for one entry", distribution.name()),
                self.claim,
            ),
            _ => self.align_shapes(&mut pair).map(|()| distribution),
        }
    }

    /// States what a given with `~` says outright. What follows from it waits until the claim is read.
    pub fn state_draws(&mut self, said: Term<'a>) -> Elaborated<Option<Definition<'a>>> {
        let (terms, mut definition) = (self.terms, None);
        for &part in said.parts(Op::And) {
            let mut inner = part;
            while let (Op::ForAll, &[f]) = inner.view() {
                inner = terms.apply_lambda(f, terms.scalar(f.name()));
            }
            let (Op::Follows, &[event, distribution, conditions]) = inner.view() else {
                self.for_all(&[], part).map(|general| self.add_fact(general, false))?;
                continue;
            };
            let value = event.body();
            if let Some(symbol) = get_owner(value) {
                self.note_variable(symbol.name());
                if value.op() == Op::Apply && value.is_scalar() && self.usages.get_letter_usage(symbol.name()).argument
                {
                    self.link_entries(self.symbol(symbol.name(), Role::Value, 0))?;
                }
            }
            let roots =
                distribution.args().iter().flat_map(|parameter| parameter.find_all(Op::Pow)).filter_map(root_of_square);
            let scales = roots.filter(|root| {
                Convention::Scale.contains(&get_family_letter(get_owner(*root).map_or("", Term::name)))
                    || distribution.body().parts(Op::Mul).iter().any(|factor| factor.domain() == *root)
            });
            let mut said: Vec<Term<'a>> = scales.map(|scale| self.make(Op::Gt, &[scale, terms.int(0)])).collect();
            said.extend(
                distributions::parameter_conditions(terms, distribution)
                    .into_iter()
                    .flatten()
                    .filter(|condition| !condition.is_constant() && !condition.has(Op::Identity)),
            );
            said.extend(
                self.get_isotropic_variance(distribution)
                    .map(|variance| self.make(Op::Gt, &[variance, terms.int(0)]))
                    .filter(|condition| !condition.is_constant()),
            );
            let inside = distributions::support_conditions(terms, distribution, value).unwrap_or_default();
            for (fact, implied) in said
                .into_iter()
                .map(|fact| (fact, false))
                .chain(inside.into_iter().map(|fact| (fact, value.is_random())))
            {
                self.for_all(&[], fact).map(|general| self.add_fact(general, implied))?;
            }
            distributions::build_support(terms, distribution)
                .into_iter()
                .for_each(|set| self.note_support(event.domain(), set));
            let draw = SamplingStatement {
                value,
                distribution,
                event,
                conditions,
                source: self.source,
                indices: self.indices.clone(),
            };
            let density = self.make(Op::Prob, &[terms.default_measure(), self.make(Op::Events, &[event]), conditions]);
            let parameters = conditions.args().iter().map(|condition| condition.body()).chain([value]).collect();
            definition = definition.or(self.build_definition(
                density,
                self.make(Op::Density, &[distribution, value]),
                parameters,
            ));
            self.draws.push(draw);
        }
        Ok(definition)
    }

    /// The `v` of a normal distribution with covariance `v I`.
    fn get_isotropic_variance(&self, distribution: Term<'a>) -> Option<Term<'a>> {
        let (last, factors) =
            distribution.body().parts(Op::Mul).split_last().map(|(last, factors)| (*last, TermList::from(factors)))?;
        (last.op() == Op::Identity).then(|| self.terms.mul(&factors))
    }

    /// The parameters of the distribution that some density of the problem has as a variable or condition, as events.
    fn labelled_parameters(&self, distribution: Term<'a>, labels: &[Term<'a>]) -> TermList<'a> {
        let mut found = TermList::new();
        distribution.walk(&mut |part| {
            let label = self.label_of(part).filter(|label| {
                part.loose_depth() == 0
                    && labels
                        .iter()
                        .any(|known| known.name() == label.name() && known.args().len() == label.args().len())
            });
            found.extend(label.map(|label| self.make(Op::At, &[label, part])));
            label.is_none() && part.op() != Op::Apply
        });
        found
    }

    pub fn consequences_of_draws(&mut self, claim: Term<'a>) -> Elaborated<()> {
        let terms = self.terms;
        let all: TermList = self.facts.iter().map(|fact| fact.proposition).chain([claim]).collect();
        let whole = self.make(Op::Tuple, &all);
        let densities: Vec<Term<'a>> = whole
            .find_all(Op::Prob)
            .into_iter()
            .filter(|density| density.domain() == terms.default_measure())
            .collect();
        let draws = self.draws.clone();
        let heads: TermList = densities
            .iter()
            .flat_map(|density| density.args()[1].args())
            .chain(draws.iter().map(|draw| &draw.event))
            .map(|event| event.domain())
            .collect();
        for draw in &draws {
            (self.source, self.indices) = (draw.source, draw.indices.clone());
            // A parameter that has a distribution of its own is a condition, whether it is written as one or not.
            let mut needed: TermList = draw.conditions.args().into();
            needed.extend(
                self.labelled_parameters(draw.distribution, &heads)
                    .into_iter()
                    .filter(|event| !draw.conditions.args().contains(event)),
            );
            let mut variants = Vec::new();
            for density in &densities {
                let (&[event], given) = (density.args()[1].args(), density.body().args()) else { continue };
                if event.domain().name() == draw.event.domain().name() {
                    variants.extend(
                        self.conditions_for(draw, &needed, given)
                            .map(|conditions| (event.domain().args().len(), conditions)),
                    );
                }
            }
            let arity = draw.event.domain().args().len();
            let all = terms.make_named(Op::Label, draw.event.domain().name(), &[]);
            variants.extend((arity > 0 && whole.contains(all)).then(|| (0, needed.clone())));
            let first = variants
                .iter()
                .find(|(own, _)| *own == arity)
                .map_or(needed.clone(), |(_, conditions)| conditions.clone());
            let follows = self.make(Op::Follows, &[draw.event, draw.distribution, self.make(Op::Events, &first)]);
            for (own, conditions) in variants.into_iter().chain([(arity, needed.clone())]) {
                self.state_density(draw, own, &conditions)?;
            }
            self.for_all(&[], follows).map(|general| self.add_fact(general, false))?;
            if draw.value.is_random() {
                self.state_moments(draw, self.make(Op::Events, &needed))?;
            }
        }
        self.source = None;
        // A list of values in a given is all that a density of that variable allows.
        let is_listed = |&&(name, set): &&(&str, Term<'a>)| {
            set.op() == Op::Finite && whole.contains(terms.make_named(Op::Label, name, &[]))
        };
        let listed: Vec<&str> = self.known.supports.iter().filter(is_listed).map(|&(name, _)| name).collect();
        if [Op::Sum, Op::Integral].iter().any(|&op| whole.has(op)) || !self.known.supports.is_empty() {
            for symbol in whole.find_all(Op::Symbol).into_iter().filter(|symbol| {
                symbol.role() == Some(Role::Value) && (symbol.is_random() || listed.contains(&symbol.name()))
            }) {
                let all = self.all_values(terms.make_named(Op::Label, symbol.name(), &[]), symbol);
                if all.args().len() == 2 || whole.contains(all.domain()) {
                    self.add_fact(self.make(Op::In, &[symbol, all]), true);
                }
            }
        }
        Ok(())
    }

    /// The events for the conditions of a density in the problem, if the distribution is that density.
    fn conditions_for(
        &self,
        draw: &SamplingStatement<'a>,
        needed: &[Term<'a>],
        given: &[Term<'a>],
    ) -> Option<TermList<'a>> {
        let labels: TermList = given.iter().map(|event| event.domain()).collect();
        let own = self.labelled_parameters(self.make(Op::Tuple, &[draw.distribution, draw.conditions]), &labels);
        let known = self.make(Op::Tuple, &[draw.distribution, draw.conditions]).find_all(Op::Symbol);
        let event = |label: &Term<'a>| {
            let is_parameter = known.iter().any(|symbol| {
                get_family_letter(symbol.name()) == get_family_letter(label.name())
                    && symbol.role() != Some(Role::Value)
                    || symbol.name() == label.name()
            });
            let elsewhere = || {
                self.known
                    .labelled
                    .iter()
                    .find(|(_, other)| other == label)
                    .filter(|_| is_parameter)
                    .map(|&(value, _)| self.make(Op::At, &[*label, value]))
            };
            own.iter().copied().find(|event| event.domain().name() == label.name()).or_else(elsewhere)
        };
        let is_complete = needed.iter().all(|event| {
            labels.iter().any(|label| get_family_letter(label.name()) == get_family_letter(event.domain().name()))
        });
        is_complete.then(|| labels.iter().map(event).collect())?
    }

    /// The density of one draw or, with no index, of the vector of all.
    fn state_density(&mut self, draw: &SamplingStatement<'a>, arity: usize, conditions: &[Term<'a>]) -> Elaborated<()> {
        let terms = self.terms;
        let (mut event, mut formula) = (draw.event, self.make(Op::Density, &[draw.distribution, draw.value]));
        if arity != draw.event.domain().args().len() {
            let indices = self.free_indices(self.make(Op::Tuple, &[draw.value]));
            let is_shared = |condition: &Term<'a>| indices.iter().all(|&index| !condition.contains(index));
            let Some(symbol) =
                get_owner(draw.value).filter(|_| arity == 0 && !indices.is_empty() && conditions.iter().all(is_shared))
            else {
                return Ok(());
            };
            let whole = self.symbol(symbol.name(), Role::Value, 0);
            for &index in indices.iter().rev() {
                let range = match draw.value.view() {
                    (Op::Entry, &[own, row, _]) if own == whole && row == index => self.range_to(terms.rows(whole)),
                    (Op::Entry, &[own, _, column]) if own == whole && column == index => {
                        self.range_to(terms.columns(whole))
                    }
                    _ => self.index_range(index, formula)?,
                };
                formula = self.make(Op::Product, &[self.abstract_variable(index, range, formula)]);
            }
            event = self.make(Op::At, &[terms.make_named(Op::Label, draw.event.domain().name(), &[]), whole]);
        }
        let density = self.make(
            Op::Prob,
            &[terms.default_measure(), self.make(Op::Events, &[event]), self.make(Op::Events, conditions)],
        );
        let values = conditions.iter().chain([&event]).map(|event| event.body());
        let values: TermList = values
            .filter(|&value| formula.contains(value) && get_owner(root_of_square(value).unwrap_or(value)).is_some())
            .collect();
        self.for_all(&values, self.make(Op::Eq, &[density, formula])).map(|general| self.add_fact(general, true))
    }

    fn state_moments(&mut self, draw: &SamplingStatement<'a>, given: Term<'a>) -> Elaborated<()> {
        let (terms, SamplingStatement { value, distribution, .. }) = (self.terms, draw.clone());
        let argument = self.make_placeholder(value.shape());
        for moment in super::known_moments::list_moments(terms, [value, distribution, given], argument) {
            self.for_all(&[], moment).map(|general| self.add_fact(general, true))?;
        }
        if let [index] = self.free_indices(self.make(Op::Tuple, &[value]))[..] {
            if self.mode != crate::elaborate::Mode::Document && value.is_scalar() {
                let inside = terms.make(Op::In, &[value, self.all_values(draw.event.domain(), value)]);
                self.for_all(&[], inside).map(|general| self.add_fact(general, true))?;
            }
            let apart = self
                .build_pairwise_independence(terms.lambda("i", index, self.make(Op::Integers, &[]), draw.event), given);
            self.add_fact(apart, true);
        }
        Ok(())
    }

    /// That any two of a family's events are independent.
    fn build_pairwise_independence(&self, events: Term<'a>, given: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        let i = terms.make_local("i", events.domain(), events.level());
        let j = terms.make_local("j", events.domain(), i.level());
        let [a, b] = [i, j].map(|index| self.make(Op::Events, &[terms.apply_lambda(events, index)]));
        let apart = self.make(Op::Implies, &[self.make(Op::Ne, &[i, j]), self.make(Op::Independent, &[a, b, given])]);
        [j, i].into_iter().fold(apart, |body, index| self.make(Op::ForAll, &[terms.close(index, body)]))
    }

    fn elaborate_events(&mut self, trees: &[&Tree]) -> Elaborated<Term<'a>> {
        let flat = trees.iter().flat_map(|&tree| {
            if tree.kind == queries::ROUND || tree.kind == queries::CURLY {
                list_items(&tree.parts)
            } else {
                queries::Trees::from([tree])
            }
        });
        let events = flat.map(|tree| self.elaborate_event(tree, None)).collect::<Elaborated<TermList>>()?;
        self.sampled.extend(events.iter().filter_map(|event| get_owner(event.body())));
        self.note_clashes(&events);
        Ok(self.make(Op::Events, &events))
    }

    /// `a ⊥ b | c`
    pub fn elaborate_independence(&mut self, left: &Tree, right: &Tree) -> Elaborated<Term<'a>> {
        let (others, conditions) = split_conditions(queries::split_list(right));
        let (own, given) =
            (self.elaborate_events(&list_items(queries::split_list(left)))?, self.elaborate_events(&conditions)?);
        // Each member is independent of those before it, so all are of each other.
        if let ([member], [earlier]) = (own.args(), &others[..])
            && let dots = queries::strip_grouping(earlier)
            && dots.kind == Kind::Dots
            && let f = self.elaborate_sequence(dots)?
            && let &[index] = member.domain().args()
            && self.terms.apply_lambda(f, index) == member.body()
            && f.domain() == self.range_to(self.terms.sub(index, self.terms.int(1)))
        {
            let domain = self.index_range(index, member.body())?;
            return self.build_factorisation(self.terms.lambda("i", index, domain, *member), given);
        }
        let others = self.elaborate_events(&others)?;
        self.note_clashes(&[own.args(), others.args(), given.args()].concat());
        let apart = self.make(Op::Independent, &[own, others, given]);
        // `x_i ⊥ x_j` is about two different members.
        let distinct = self.build_distinctness(own.body().domain(), others.body().domain());
        Ok(distinct.map_or(apart, |distinct| self.make(Op::Implies, &[distinct, apart])))
    }

    /// The members of a family are independent, and the density of all is the product of theirs.
    fn build_factorisation(&mut self, events: Term<'a>, given: Term<'a>) -> Elaborated<Term<'a>> {
        let (terms, (index, event)) = (self.terms, self.terms.open(events));
        let Some(symbol) = get_owner(event.body()) else {
            return reject("this independence is not understood", self.claim);
        };
        let whole = self.symbol(symbol.name(), Role::Value, 0);
        if !self.usages.get_letter_usage(symbol.name()).argument && whole.shape() == Shape::Scalar
            || self.known.has_means
        {
            return Ok(self.build_pairwise_independence(events, given));
        }
        self.link_entries(whole)?;
        let density = |event| terms.make(Op::Prob, &[terms.default_measure(), terms.make(Op::Events, &[event]), given]);
        let all = self.make(Op::At, &[terms.make_named(Op::Label, event.domain().name(), &[]), whole]);
        Ok(self.make(Op::Eq, &[density(all), self.make(Op::Product, &[terms.close(index, density(event))])]))
    }

    /// `X, Y, Z independent` and `X_i iid`.
    pub fn mutual_independence(&mut self, list: &Tree, is_identical: bool) -> Elaborated<Term<'a>> {
        let (terms, (members, conditions)) = (self.terms, split_conditions(queries::split_list(list)));
        let given = self.elaborate_events(&conditions)?;
        let same_moments = |a: Term<'a>, b: Term<'a>| {
            let moments =
                |value| [terms.make(Op::Expect, &[value, given]), terms.make(Op::Covariance, &[value, value, given])];
            moments(a)
                .into_iter()
                .zip(moments(b))
                .filter(move |_| is_identical && a.is_random())
                .map(|(a, b)| terms.make(Op::Eq, &[a, b]))
        };
        if let [member] = members[..] {
            let event = self.elaborate_events(&[queries::general_term(member)])?.body();
            let &[index] = event.domain().args() else { return reject("this independence is not understood", list) };
            let events = self.index_range(index, event).map(|domain| terms.lambda("i", index, domain, event))?;
            let mut said: TermList =
                same_moments(event.body(), terms.apply_lambda(events, terms.int(1)).body()).collect();
            said.insert(0, self.build_factorisation(events, given)?);
            return Ok(self.make_conjunction(&said));
        }
        let (events, mut said) = (self.elaborate_events(&members)?.args(), TermList::new());
        for position in 1..events.len() {
            let sides = [&events[position - 1..position], &events[position..]].map(|side| self.make(Op::Events, side));
            said.push(self.make(Op::Independent, &[sides[0], sides[1], given]));
            said.extend(same_moments(events[position].body(), events[0].body()));
        }
        Ok(self.make_conjunction(&said))
    }
}
