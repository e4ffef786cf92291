//! Means, variances and covariances, and which symbols are random in them.

use crate::conventions::Convention;
use crate::elaborate::elaborator::reject_ambiguous;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, reject};
use crate::elaborate::expressions::shape_inference::{base_of, get_owner};
use crate::elaborate::trees::name::Name;
use crate::elaborate::{AmbiguityKind, Mode};
use crate::syntax::queries::{self, SQUARE, is_capital, list_items, single_link, split_conditions, strip_scripts};
use crate::syntax::{Kind, Relation, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};
use rustc_hash::FxHashSet;

impl<'a> Elaborator<'a, '_> {
    pub fn is_expectation(&self, name: &Name<'_>, group: &Tree) -> bool {
        let is_random = |node: &Tree| {
            node.name()
                .is_some_and(|name| is_capital(name) || self.known.random.contains(name) || name.contains("epsilon"))
        };
        let usage = self.usages.get_usage(name.stem());
        match name.base {
            "\\mathbb{E}" | "\\mathbf{E}" => true,
            "E" => {
                name.upright
                    || name.mark.is_none()
                        && (group.kind == SQUARE
                            || name.sub.is_none() && !usage.value && queries::any(group, &is_random))
            }
            _ => false,
        }
    }

    /// `V(X)` or `D(X)`, beside a mean or a distribution.
    fn is_plain_variance(&self, name: &Name<'_>, group: &Tree) -> bool {
        let (usage, is_used) =
            (self.usages.get_letter_usage(name.base), |letter| self.usages.get_letter_usage(letter).count > 0);
        name.is_plain()
            && !usage.value
            && !usage.defines_call
            && Convention::RandomCapital.get_names().iter().any(|letter| queries::mentions_name(group, letter))
            && (self.known.has_draws || (is_used("E") || is_used("\\mathbb{E}")) && !is_used("G"))
    }

    /// `E`, `Var`, `Cov` and their kin, before a bracket.
    pub fn elaborate_moment(&mut self, name: &Name<'_>, group: &Tree) -> Elaborated<Option<Term<'a>>> {
        let (terms, (operands, conditions)) = (self.terms, split_conditions(&group.parts));
        let is_variance = matches!(name.base, "Var" | "var" | "\\mathbb{V}" | "Cov" | "cov")
            || name.base == "V" && (name.upright || group.kind == SQUARE && !self.usages.get_letter_usage("V").value)
            || Convention::PlainVariance.contains(name.base) && self.is_plain_variance(name, group);
        let mut covariance = |a: &Tree, b: &Tree| -> Elaborated<Term<'a>> {
            let (pair, mut conditions) = (self.elaborate_values([a, b])?, self.elaborate_conditions(&conditions)?);
            if let Some(script) = name.sub {
                conditions = self.add_information(conditions, script, pair[0])?.unwrap_or(conditions);
            }
            match name.sub.filter(|sub| {
                queries::any(sub, &|node| {
                    matches!(node.kind, Kind::Chain | queries::ROUND)
                        || Convention::VariationalDensity.contains_some(node.name())
                })
            }) {
                Some(distribution) => {
                    reject("a variance under a distribution in a subscript is not understood", distribution)
                }
                None => Ok(terms.make(Op::Covariance, &[pair[0], pair[1], conditions])),
            }
        };
        Ok(Some(match (name.base, &operands[..]) {
            (_, [only]) if is_variance => covariance(only, only)?,
            ("Cov" | "cov", [a, b]) => covariance(a, b)?,
            ("std" | "SD" | "sd" | "Std", [only]) => terms.sqrt(covariance(only, only)?),
            ("Corr" | "corr" | "Cor", [a, b]) => {
                terms.div(covariance(a, b)?, terms.mul(&[terms.sqrt(covariance(a, a)?), terms.sqrt(covariance(b, b)?)]))
            }
            (_, [only]) if self.is_expectation(name, group) => self.build_expectation(name, only, &conditions)?,
            _ => return Ok(None),
        }))
    }

    pub fn build_expectation(&mut self, name: &Name<'_>, body: &Tree, conditions: &[&Tree]) -> Elaborated<Term<'a>> {
        match name.sub {
            Some(script) => self.mean_under(script, body, conditions),
            None => self.make_expectation(body, conditions),
        }
    }

    pub fn make_expectation(&mut self, body: &Tree, conditions: &[&Tree]) -> Elaborated<Term<'a>> {
        let parts = [self.value(body)?, self.elaborate_conditions(conditions)?];
        Ok(self.make(Op::Expect, &parts))
    }

    pub fn elaborate_conditions(&mut self, conditions: &[&Tree]) -> Elaborated<Term<'a>> {
        let mut events = TermList::new();
        for tree in conditions {
            events.push(if self.is_test(tree) {
                self.elaborate_proposition(tree)?
            } else {
                self.elaborate_event(tree, None)?
            });
            let subject = single_link(tree).map_or(*tree, |link| link.0);
            if strip_scripts(subject)
                .name()
                .is_some_and(|name| is_capital(name) || tree.kind == Kind::Chain && Convention::Random.contains(name))
                && self.usages.name(subject).is_some()
            {
                let subject = self.value(subject)?;
                if subject.is_scalar() || subject.shape().is_column() {
                    self.make_random(subject)?;
                }
            }
        }
        Ok(self.make(Op::Events, &events))
    }

    pub fn make_random(&mut self, value: Term<'a>) -> Elaborated<()> {
        match get_owner(value) {
            Some(symbol) if !self.bound.contains(&value) && self.known.random.insert(symbol.name().to_owned()) => {
                self.is_stale = true;
                Err(Interrupt::Restart)
            }
            _ => Ok(()),
        }
    }

    /// `E_q`, `E_{x ~ p}` and `E_{p(z | x)}` are integrals against that density. `E_x` only names what is random.
    pub fn mean_under(&mut self, script: &Tree, body: &Tree, conditions: &[&Tree]) -> Elaborated<Term<'a>> {
        let (subjects, distribution) = match single_link(script) {
            Some((subjects, Relation::Follows, distribution)) => (
                list_items(if subjects.kind == queries::ROUND {
                    &subjects.parts
                } else {
                    queries::split_list(subjects)
                }),
                distribution,
            ),
            _ => (Default::default(), script),
        };
        let is_distribution = !subjects.is_empty()
            || script.kind == Kind::Product && script.parts[1].kind == queries::ROUND
            || Convention::Distribution.contains_some(strip_scripts(script).name());
        if !is_distribution {
            return self.partial_mean(script, body, conditions);
        }
        if !conditions.is_empty() {
            return reject("a conditional mean under a distribution in a subscript is not understood", script);
        }
        let (density, variables) = self.elaborate_weight(distribution, &subjects, body)?;
        let body = self.run_with_bound(&variables, |elaborator| elaborator.value(body))?;
        self.check_averaged(&variables, body, script)?;
        self.integrate_density(density, &variables, self.terms.mul(&[density, body]))
    }

    /// `events` and the information at a time, if `script` is one, as the `t` of `E_t[x_{t+1}]` is.
    fn add_information(&mut self, events: Term<'a>, script: &Tree, body: Term<'a>) -> Elaborated<Option<Term<'a>>> {
        let time = if script.kind == Kind::Sum { &script.parts[0] } else { script };
        let is_time = |letter: &&str| {
            let usage = self.usages.get_letter_usage(letter);
            let is_operand = body.contains(self.symbol(letter, Role::Value, 0)) && (usage.value || usage.argument);
            Convention::Time.contains(letter) && (usage.stepped || !is_operand && Convention::Counter.contains(letter))
        };
        if time.name().filter(is_time).is_none() || self.is_literal() {
            return Ok(None);
        }
        self.uninterpreted.get_or_insert("the information at a time");
        let (terms, time) = (self.terms, self.value(script)?);
        let history = terms.apply(terms.symbol("\\mathcal{F}", Role::Subscripted, Shape::Scalar, true), &[time]);
        let event = self.make(Op::At, &[terms.make_named(Op::Label, "\\mathcal{F}", &[time]), history]);
        Ok(Some(self.make(Op::Events, &[events.args(), &[event]].concat())))
    }

    fn partial_mean(&mut self, script: &Tree, body: &Tree, conditions: &[&Tree]) -> Elaborated<Term<'a>> {
        let mean = self.make_expectation(body, conditions)?;
        if let Some(events) = self.add_information(mean.body(), script, mean.domain())? {
            return Ok(self.make(Op::Expect, &[mean.domain(), events]));
        }
        let (names, given) = split_conditions(queries::split_list(script));
        let mut own = TermList::new();
        for name in names.into_iter().filter(|name| self.usages.name(name).is_some()) {
            let value = self.value(name)?;
            own.extend(get_owner(value).filter(|&symbol| {
                mean.domain().contains(symbol) && !Convention::FixedParameter.contains_some(name.name())
                    || symbol.is_random()
            }));
        }
        let is_varied = |variable: &Term<'a>| {
            !own.contains(variable)
                && get_owner(*variable).is_some_and(|symbol| queries::mentions_name(script, symbol.name()))
        };
        if given.is_empty() && self.bound.iter().any(is_varied) {
            return reject_ambiguous(
                "can't tell how this mean depends on its subscript: write it as `E_{x ~ p(x | t)}`",
                script,
            );
        }
        // A subscript that the body lacks names the distribution, and two such distributions can't be told apart.
        let (written, list) = match own.is_empty() {
            true => (vec![queries::to_latex(script)], &mut self.known.unexplained),
            false => (own.iter().map(|symbol| symbol.name().to_owned()).collect(), &mut self.known.averaged),
        };
        for name in written.into_iter().filter(|name| !list.contains(name)).collect::<Vec<_>>() {
            self.is_stale |= !list.is_empty();
            list.push(name);
        }
        if self.known.unexplained.len() > 1 {
            return reject_ambiguous(
                "can't tell which distribution this mean is under: write it, as in `E_{x ~ p(x)}`",
                script,
            );
        }
        own.iter().try_for_each(|&symbol| self.make_random(symbol))?;
        let mut events: TermList =
            mean.body().args().iter().chain(self.elaborate_conditions(&given)?.args()).copied().collect();
        for symbol in mean.domain().find_all(Op::Symbol) {
            if !own.is_empty() && !own.contains(&symbol) && self.known.averaged.iter().any(|name| name == symbol.name())
            {
                let event = self.make(Op::At, &[self.terms.make_named(Op::Label, symbol.name(), &[]), symbol]);
                events.extend((!events.contains(&event)).then_some(event));
            }
        }
        Ok(self.make(Op::Expect, &[mean.domain(), self.make(Op::Events, &events)]))
    }

    /// Decides which symbols are random where no given says so, and starts again if that is news.
    pub fn settle_randomness(&mut self, claim: Term<'a>) -> Elaborated<()> {
        let all: TermList = self.facts.iter().map(|fact| fact.proposition).chain([claim]).collect();
        let whole = self.make(Op::Tuple, &all);
        let means = [whole.find_all(Op::Expect), whole.find_all(Op::Covariance)].concat();
        let drawn =
            self.draws.iter().flat_map(|draw| draw.value.parts(Op::Block)).filter_map(|&value| get_owner(value));
        let mut found: Vec<Term<'a>> = drawn.chain(self.sampled.iter().copied()).collect();
        // A claimed distribution is that of a function of the draws.
        let is_about_draws = matches!(claim.view(), (Op::Follows, &[_, distribution, given])
            if !found.is_empty() && found.iter().all(|&draw| !distribution.contains(draw) || given.contains(draw)));
        if means.is_empty() && (!is_about_draws || self.mode == Mode::Document) {
            return Ok(());
        }
        let mut defined = Vec::new();
        for definition in self.definitions.iter().flatten().flatten() {
            defined.extend(get_owner(definition.left));
            found.extend(get_owner(definition.left).filter(|_| definition.right.is_random()));
        }
        let is_new = |symbol: &Term<'a>| !symbol.is_random();
        if !found.iter().any(is_new) && (self.mode == Mode::Document || !self.known.declares_random) {
            let mut outside = FxHashSet::default();
            claim.walk(&mut |part| {
                outside.insert(part);
                !matches!(part.op(), Op::Expect | Op::Covariance)
            });
            for mean in &means {
                let operands = self.make(Op::Tuple, &mean.args()[..mean.args().len() - 1]);
                let mut likely = self.likely_random(operands, !mean.body().args().is_empty(), &outside, &defined);
                let is_noise = |symbol: &Term<'a>| symbol.name().contains("epsilon");
                if likely.iter().any(is_noise)
                    && !likely.iter().all(is_noise)
                    && self.choices.select_alternative(AmbiguityKind::OnlyNoise)
                {
                    likely.retain(is_noise);
                }
                self.known.random_by_default.extend(likely.iter().map(|symbol| symbol.name().to_owned()));
                found.extend(likely);
            }
        }
        found.retain(is_new);
        let is_first = !std::mem::replace(&mut self.known.has_means, true);
        let is_read_otherwise = is_first
            && Convention::SamplingDistribution.get_names().iter().any(|letter| {
                [false, true].iter().any(|&scripted| self.usages.get_usage((letter, scripted)).defines_call)
            });
        let count = self.known.random.len();
        self.known.random.extend(found.iter().map(|symbol| symbol.name().to_owned()));
        self.is_stale |= self.known.random.len() > count || is_read_otherwise;
        self.known.random.clone().iter().for_each(|name| self.note_variable(name));
        if self.is_stale { Err(Interrupt::Restart) } else { Ok(()) }
    }

    fn likely_random(
        &self,
        body: Term<'a>,
        is_conditional: bool,
        outside: &FxHashSet<Term<'a>>,
        defined: &[Term<'a>],
    ) -> Vec<Term<'a>> {
        let mut symbols = body.find_all(Op::Symbol);
        // What a definition stands for may hold the random part.
        for definition in self.definitions.iter().flatten().flatten() {
            if get_owner(definition.left).is_some_and(|own| symbols.contains(&own))
                && !definition.right.has(Op::Expect)
                && !definition.right.has(Op::Covariance)
            {
                symbols.extend(definition.right.find_all(Op::Symbol));
            }
        }
        let has_random = symbols.iter().any(|symbol| symbol.is_random());
        // Nobody takes the expectation of a constant such as `f(0)`, so a capital there is a random function.
        let is_process = |symbol: Term<'a>| {
            !has_random && Convention::RandomCapital.contains(base_of(symbol.name())) && !defined.contains(&symbol)
        };
        symbols.retain(|symbol| {
            let usage = self.usages.get_letter_usage(symbol.name());
            let is_fixed = usage.size
                || self.usages.is_index_letter(symbol.name())
                || self.known.fixed.iter().any(|name| name == symbol.name());
            !is_fixed
                && !defined.contains(symbol)
                && symbol.role() != Some(Role::Set)
                && (symbol.role() != Some(Role::Function) || symbol.name().starts_with("\\hat") || is_process(*symbol))
        });
        let looks_random = |symbol: &&Term<'a>| {
            let is_design = matches!(symbol.shape(), Shape::Matrix(_, columns) if !columns.is_one() && !self.is_unknown_size(columns));
            !is_design
                && (Convention::Random.contains(queries::plain_letter(base_of(symbol.name())))
                    || symbol.name().starts_with("\\hat"))
        };
        let is_inside = |symbol: &&Term<'a>| !outside.contains(*symbol);
        // The last term of `β x + u`
        let is_noise = |symbol: &&Term<'a>| {
            let mut lasts = body.args().iter().filter(|part| part.op() == Op::Add).map(|sum| sum.body());
            Convention::Noise.contains(base_of(symbol.name())) && lasts.any(|last| get_owner(last) == Some(**symbol))
        };
        let choices: [Vec<&Term<'a>>; 4] = [
            symbols
                .iter()
                .filter(|symbol| looks_random(symbol) || is_noise(symbol))
                .filter(|symbol| is_inside(symbol) || is_capital(symbol.name()) && symbol.is_scalar())
                .collect(),
            symbols.iter().filter(is_inside).filter(|_| !has_random).collect(),
            symbols.iter().filter(looks_random).filter(|_| !has_random).collect(),
            // Nobody takes a conditional mean of what is known.
            symbols
                .iter()
                .filter(|symbol| {
                    is_conditional
                        && !has_random
                        && body.args() == [**symbol]
                        && !Convention::ConstantInExpectation.contains(symbol.name())
                })
                .collect(),
        ];
        choices.into_iter().find(|chosen| !chosen.is_empty()).unwrap_or_default().into_iter().copied().collect()
    }
}
