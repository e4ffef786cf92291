//! Integrals against a density: means under a distribution, entropies and divergences.

use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::expressions::shape_inference::get_owner;
use crate::elaborate::trees::name::Name;
use crate::syntax::queries::{self, ROUND, is_capital, list_items, split_conditions, strip_scripts};
use crate::syntax::{BigOperator, Kind, Relation, Separator, Tree};
use crate::term::distributions;
use crate::term::{Op, Role, Term, TermList};

/// `(a, b)` from its items.
fn make_bracketed(items: &[&Tree], at: &Tree) -> Tree {
    let comma = Tree::leaf(Kind::Separator(Separator::Comma), at.span);
    Tree {
        kind: ROUND,
        span: at.span,
        parts: items.iter().flat_map(|&item| [comma.clone(), item.clone()]).skip(1).collect(),
    }
}

impl<'a> Elaborator<'a, '_> {
    /// A density with its variables, from `q(z | x)`, `N(0, 1)` or the bare name `q`.
    pub fn elaborate_weight(
        &mut self,
        distribution: &Tree,
        subjects: &[&Tree],
        body: &Tree,
    ) -> Elaborated<(Term<'a>, TermList<'a>)> {
        let distribution = queries::strip_grouping(distribution);
        // `q = Normal(μ, σ²)` binds a name to a distribution.
        if let Some(usage) = self.usages.name(distribution).map(|name| self.usages.get_usage(name.stem()))
            && let Some(named) =
                usage.definition.filter(|right| !usage.defines_call && crate::elaborate::is_distribution(right))
        {
            return self.run_bounded(distribution, |elaborator| elaborator.elaborate_weight(named, subjects, body));
        }
        let (head, group) = match queries::list_factors(distribution) {
            [head, group] if queries::is_arguments(group) => (head, group.clone()),
            [head] if let Some(name) = self.usages.name(head) => {
                let used = |letter: &str| self.usages.get_letter_usage(letter).arguments;
                let usual = self.usages.get_usage(name.stem()).arguments.or(used("q")).or(used("p"));
                let x = queries::make_letter(
                    Convention::AveragedVariable
                        .get_names()
                        .iter()
                        .copied()
                        .find(|letter| queries::mentions_name(body, letter))
                        .unwrap_or("x"),
                    distribution.span,
                );
                (
                    head,
                    if subjects.is_empty() {
                        usual.cloned().unwrap_or_else(|| make_bracketed(&[&x], distribution))
                    } else {
                        // `a ~ π` is drawn from the conditional density `π(a | s)` that the step has.
                        let own = self.usages.get_usage(name.stem()).arguments;
                        let is_conditional = |group: &&Tree| *split_conditions(&group.parts).0 == *subjects;
                        own.filter(is_conditional).cloned().unwrap_or_else(|| make_bracketed(subjects, distribution))
                    },
                )
            }
            _ => return reject("this law is not understood", distribution),
        };
        // The dot of `q(· | x)` is the subject.
        let mut group = group;
        if let (Some(first), [subject]) = (group.parts.first_mut(), subjects)
            && matches!(first.name(), Some("\\bullet" | "*"))
        {
            *first = (*subject).clone();
        }
        let has_point = !split_conditions(&group.parts).1.is_empty();
        if let Some(named) = self.distribution_call(head, &group, !has_point)? {
            if named.op() == Op::Density {
                return Ok((named, TermList::from([named.body()])));
            }
            let drawn = self.draws.iter().find(|draw| draw.distribution == named).map(|draw| draw.value);
            let point = match subjects {
                [subject] => self.elaborate_variable(subject)?,
                _ if let Some(value) = drawn => value,
                _ if body.is_missing() => self.terms.symbol(
                    "x",
                    Role::Set,
                    distributions::build_mean(self.terms, named).unwrap_or(named).shape(),
                    false,
                ),
                _ => self.value(body).and_then(|whole| self.likely_variable(whole, distribution))?,
            };
            let named = self.fit_distribution(named, point)?;
            return Ok((self.make(Op::Density, &[named, point]), TermList::from([point])));
        }
        let Some(name) = self.usages.name(head) else { return reject("this law is not understood", distribution) };
        let variables = split_conditions(&group.parts)
            .0
            .iter()
            .map(|variable| self.elaborate_variable(variable))
            .collect::<Elaborated<TermList>>()?;
        let usage = self.usages.get_usage(name.stem());
        let density = self.run_with_bound(&variables, |elaborator| match elaborator.resolve_measure(&name)? {
            Some(measure) => elaborator.elaborate_density(&measure, &group),
            None if usage.arguments.is_some() => elaborator.elaborate_call(head, &group),
            None if name.sub.is_none() && name.base == "Q" => {
                elaborator.elaborate_call(&queries::make_letter("q", head.span), &group)
            }
            None => elaborator.other_measure(&name).and_then(|measure| elaborator.elaborate_density(&measure, &group)),
        })?;
        Ok((density, variables))
    }

    /// The integral of `body` over all values of the density's variables.
    pub fn integrate_density(
        &mut self,
        density: Term<'a>,
        variables: &[Term<'a>],
        mut body: Term<'a>,
    ) -> Elaborated<Term<'a>> {
        for &variable in variables.iter().rev() {
            let (op, domain) = match density.view() {
                (Op::Density, &[distribution, _])
                    if let Some(set) = distributions::build_support(self.terms, distribution) =>
                {
                    (if distributions::is_discrete(distribution) { Op::Sum } else { Op::Integral }, set)
                }
                _ if let Some(all) = self.build_support(variable, None, body, true) => (Op::Integral, all),
                _ if let Some(written) = self.written_range(variable)? => written,
                _ => (Op::Integral, self.build_bounded_interval(variable)),
            };
            body = self.bind_variable(variable, domain, body).map(|f| self.make(op, &[f]))?;
        }
        Ok(body)
    }

    /// The sum or integral over a set that the claim itself has for this variable.
    fn written_range(&mut self, variable: Term<'a>) -> Elaborated<Option<(Op, Term<'a>)>> {
        let mut found = None;
        self.claim.walk(&mut |node| {
            let is_own = |name: &Tree| queries::is_named(name, variable.name());
            found = found.or(match (&node.kind, &node.parts[..]) {
                (Kind::BigOperator(BigOperator::Integral), [set, upper, _, name])
                    if is_own(name) && upper.is_missing() && set.name().is_some() && !is_own(set) =>
                {
                    Some((Op::Integral, set))
                }
                (Kind::BigOperator(BigOperator::Sum), [lower, ..])
                    if let Some((name, Relation::In, set)) = queries::single_link(lower)
                        && is_own(name) =>
                {
                    Some((Op::Sum, set))
                }
                _ => None,
            });
        });
        found.map(|(op, set)| Ok((op, self.set_of(set, variable.shape())?))).transpose()
    }

    /// `KL(p || q)`, `H(X | Y)`, `H(p, q)` and `I(X; Y)`.
    pub fn elaborate_information(
        &mut self,
        name: &Name<'_>,
        head: &Tree,
        group: &Tree,
    ) -> Elaborated<Option<Term<'a>>> {
        let (terms, arguments) = (self.terms, list_items(&group.parts));
        let is_divergence = name.base == "KL"
            || Convention::Divergence.contains(queries::plain_letter(name.base))
                && (queries::to_latex(head).contains("KL") || queries::has_separator(group, Separator::DoubleBar));
        let is_entropy = Convention::Entropy.contains(name.base) || name.base == "h" && name.upright;
        if !is_divergence
            && (!is_entropy && !Convention::MutualInformation.contains(name.base)
                || name.sub.is_some()
                || self.usages.get_usage(name.stem()).defines_call)
        {
            return Ok(None);
        }
        let is_distribution = |tree: &&Tree| {
            strip_scripts(&queries::list_factors(tree)[0]).name().is_some_and(|name| {
                (Convention::Distribution.contains(name)
                    || Convention::PlainDensity.contains(name) && group.kind == queries::SQUARE)
                    && !self.usages.get_letter_usage(name).value
                    || distributions::find(name).is_some() && name.len() > 1
            })
        };
        let is_variable = |tree: &&Tree| {
            strip_scripts(tree)
                .name()
                .is_some_and(|name| Convention::RandomCapital.contains(name) || self.known.random.contains(name))
        };
        let (log, nothing) = (|term| terms.make(Op::Log, &[term]), Tree::leaf(Kind::Missing, group.span));
        if let [first, ref second @ ..] = arguments[..]
            && (is_divergence && second.len() == 1
                || is_entropy && second.len() < 2 && arguments.iter().all(is_distribution))
        {
            let (own, variables) = self.elaborate_weight(first, &[], &nothing)?;
            let other = match second {
                [second] => {
                    let weight = self.elaborate_weight(second, &[], &nothing);
                    // The size of a bare `I` comes from the other distribution.
                    if let (Ok((_, its)), [own]) = (&weight, &variables[..])
                        && let [point] = its[..]
                        && point.shape().is_column()
                        && own.shape().is_column()
                    {
                        self.unify_shapes(terms.rows(*own), terms.rows(point));
                    }
                    weight.and_then(|(other, its)| match its.len() == variables.len() {
                        true => Ok(terms.replace(
                            other,
                            &its.iter()
                                .copied()
                                .zip(variables.iter().copied())
                                .filter(|(its, _)| !variables.contains(its))
                                .collect::<Vec<_>>(),
                        )),
                        false if variables.iter().all(|&variable| other.contains(variable)) => Ok(other),
                        false => reject("these two densities have different variables", group),
                    })
                }
                _ => Ok(own),
            };
            let other = match (other, second) {
                (Err(_), [product]) if product.parts.len() > 2 => self.value(product)?,
                (other, _) => other?,
            };
            let integral = self.integrate_density(
                own,
                &variables,
                terms.mul(&[own, log(if is_divergence { terms.div(own, other) } else { other })]),
            )?;
            return Ok(Some(if is_divergence { integral } else { terms.neg(integral) }));
        }
        if is_divergence || !arguments.iter().all(is_variable) {
            return Ok(None);
        }
        let bar = group
            .parts
            .iter()
            .position(|part| part.kind == Kind::Separator(Separator::Bar))
            .unwrap_or(group.parts.len());
        let (mut events, mut variables) = (TermList::new(), TermList::new());
        for argument in &arguments {
            let variable = self.elaborate_variable(argument)?;
            let (Some(symbol), Some(label)) = (get_owner(variable), self.label_of(variable)) else { return Ok(None) };
            self.note_variable(symbol.name());
            let name = if is_capital(symbol.name()) && symbol.name().len() == 1 {
                symbol.name().to_lowercase()
            } else {
                symbol.name().to_owned()
            };
            let value = terms.make_local(&name, terms.make_space(variable.shape()), variables.len());
            events.extend(
                (!events.iter().any(|event| event.domain() == label)).then(|| self.make(Op::At, &[label, value])),
            );
            variables.push(value);
        }
        if events.len() != arguments.len() {
            return reject("a variable occurs twice here", group);
        }
        let (own, given) = events.split_at(list_items(&group.parts[..bar]).len());
        let density = |own: &[Term<'a>], given: &[Term<'a>]| {
            terms.make(Op::Prob, &[terms.default_measure(), terms.make(Op::Events, own), terms.make(Op::Events, given)])
        };
        let semicolon = group.parts.iter().position(|part| part.kind == Kind::Separator(Separator::Semicolon));
        let (first, second) =
            own.split_at(semicolon.map_or(1, |at| list_items(&group.parts[..at]).len()).min(own.len()));
        if !is_entropy && second.is_empty() || own.is_empty() {
            return Ok(None);
        }
        let inner = if is_entropy {
            density(own, given)
        } else {
            terms.div(density(own, given), terms.mul(&[density(first, given), density(second, given)]))
        };
        let mut body = terms.mul(&[density(&events, &[]), log(inner)]);
        for event in events.iter().rev() {
            let all = self.all_values(event.domain(), event.body());
            body = self.make(Op::Integral, &[terms.lambda(event.body().name(), event.body(), all, body)]);
        }
        Ok(Some(if is_entropy { terms.neg(body) } else { body }))
    }
}
