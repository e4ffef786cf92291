//! A result that the prose names: "the log-likelihood is", "the Hessian is", "the MAP estimate minimises".
//! Its expected value is built from the model or the objective above, and the author's formula is compared with that.

use super::posteriors::split_subject;
use crate::check::code::Code;
use crate::check::document::checker::DocumentChecker;
use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::obligation::ObligationKind;
use crate::check::document::link::premise_selection::PremiseSelection;
use crate::check::document::stationarity;
use crate::check::findings::StepResult;
use crate::check::isolation::isolate_step;
use crate::check::outcome::Verdict;
use crate::conventions::Convention;
use crate::hir::{FormulaBlock, MAX_CLAUSE_LENGTH, Marker, Role, Statement, predicates};
use crate::resolve::Fact;
use crate::syntax::{self, BigOperator, Kind, Link, Operator, Relation, Sign, Tree, queries};
use crate::term::TermArena;

/// What a formula is said to be.
struct Expectation<'t> {
    /// Its name in a message.
    name: &'static str,
    /// The values that the name may stand for, each with its relation to the formula. The first is the likeliest.
    variants: Vec<(&'t Tree, Relation)>,
    /// The relation to the first variant under which a failure is an error even without a repair.
    binding_relation: Option<Relation>,
    /// The text may follow a convention that no variant has, so a failure shows nothing.
    is_ambiguous: bool,
    /// The offsets of the formulas that it follows from.
    uses: Vec<usize>,
}

/// A distribution that the passage states.
#[derive(Clone, Copy)]
struct StatedDistribution<'t> {
    subject: &'t Tree,
    distribution: &'t Tree,
    offset: usize,
}

impl<'t> DocumentChecker<'t> {
    pub fn check_named_result(&mut self, block: &'t FormulaBlock, first_step: usize) {
        let Some(statement) = block.statements.first() else { return };
        let Some(link) = statement.tree.links().next().filter(|link| predicates::is_name(link.left)) else { return };
        let is_open = |verdict| matches!(verdict, Verdict::Assumed | Verdict::Unknown);
        let is_unchecked = self.findings.steps.get(first_step).is_some_and(|step| is_open(step.outcome.verdict));
        let is_stated =
            matches!(statement.role, Role::Definition | Role::Derived | Role::Assignment) && !statement.is_conditional;
        if is_unchecked
            && is_stated
            && !block.discourse.paragraph.contains(Marker::Contrast)
            && matches!(link.relation, Relation::Equal | Relation::Assigned)
        {
            let check = || {
                let expectation = self.expect_likelihood(link).or_else(|| self.expect_derivative(link));
                let result = expectation.and_then(|expectation| {
                    self.get_step_checker(link.right).compare_result(statement, link, expectation)
                });
                result.or_else(|| self.check_posterior_mode(link))
            };
            if let Ok(Some(StepResult { outcome, uses })) = isolate_step(check) {
                let step = &mut self.findings.steps[first_step];
                (step.outcome, step.uses) = (outcome, uses);
            }
        }
        if predicates::split_call(link.left).is_some()
            || Convention::Objective.contains(predicates::get_stem(link.left))
        {
            let is_mode = block.discourse.paragraph.contains(Marker::PosteriorMode)
                && !block.discourse.paragraph.contains(Marker::Contrast);
            self.continuation.function = (link.relation == Relation::Equal)
                .then_some((link, is_mode.then_some(block.discourse.aim)))
                .or(self.continuation.function);
        }
    }

    fn get_source(&self, tree: &Tree) -> Option<&'t str> {
        self.document.text.get(tree.span.range())
    }

    fn parse_at(&self, text: &str, anchor: &Tree) -> Option<&'t Tree> {
        let tree = syntax::parse(text, anchor.span.start, self.document.get_macros_at(anchor.span.start)).into_tree();
        tree.error().is_none().then(|| &*self.trees.alloc(tree))
    }

    /// The newest distribution in this passage for each letter of `formula`, in either case.
    fn find_distributions(&self, formula: &Tree) -> Vec<StatedDistribution<'t>> {
        let capitals: Vec<Tree> = predicates::collect_letters(formula)
            .iter()
            .map(|letter| queries::make_letter(&letter.to_uppercase(), formula.span))
            .collect();
        let facts = self.symbols.find_declarations(&[formula].into_iter().chain(&capitals).collect::<Vec<_>>());
        let is_local = |fact: &&Fact<'t>| {
            let is_qualified = |block: &FormulaBlock| {
                [Marker::Modified, Marker::Dependence].iter().any(|&marker| block.discourse.markers.contains(marker))
            };
            fact.formula >= self.get_block().passage_start
                && fact.is_distribution()
                && !self.blocks.get(fact.formula).is_some_and(is_qualified)
        };
        let mut distributions: Vec<StatedDistribution<'t>> = Vec::new();
        for fact in facts.iter().rev().filter(is_local) {
            let Some((left, _, distribution)) = queries::single_link(fact.tree.unqualified()) else { continue };
            let listed = split_subject(left).0;
            // `x_1, …, x_n` is a family.
            let subject =
                if listed.kind == queries::INVISIBLE { listed.parts.first().unwrap_or(listed) } else { listed };
            if predicates::is_symbol(subject)
                && distributions
                    .iter()
                    .all(|stated| predicates::get_stem(stated.subject) != predicates::get_stem(subject))
            {
                distributions.extend(fact.offset.map(|offset| StatedDistribution { subject, distribution, offset }));
            }
        }
        distributions
    }

    /// The source of the log-density of `stated`, summed over its family as `formula` sums it.
    fn write_log_density(&self, stated: StatedDistribution<'t>, formula: &Tree) -> Option<(String, Option<&'t str>)> {
        let (name, bracket) = predicates::split_call(stated.distribution)?;
        let parameters: String = bracket.parts.iter().map(|part| self.get_source(part)).collect::<Option<_>>()?;
        let stem = predicates::get_stem(stated.subject);
        let is_datum = |node: &Tree| match stated.subject.kind {
            Kind::Sub => node.kind == Kind::Sub && predicates::get_stem(node).eq_ignore_ascii_case(stem),
            _ => node.name().is_some_and(|letter| letter.eq_ignore_ascii_case(stem)),
        };
        let mut found = None;
        formula.walk(&mut |node| match (&node.kind, &node.parts[..]) {
            (Kind::BigOperator(BigOperator::Sum), [lower, upper, body])
                if found.is_none() && stated.subject.kind == Kind::Sub =>
            {
                body.walk(&mut |datum| found = found.or(is_datum(datum).then_some((datum, Some((lower, upper))))));
            }
            _ if stated.subject.kind != Kind::Sub && is_datum(node) => found = found.or(Some((node, None))),
            _ => {}
        });
        let (datum, range) = found?;
        let density = format!("\\log {}({}; {parameters})", self.get_source(name)?, self.get_source(datum)?);
        let Some((lower, upper)) = range else { return Some((density, None)) };
        // The parameters must have the index of the sum, if they have one.
        let index = &stated.subject.parts[1];
        (index == &datum.parts[1] || !queries::any(bracket, &|node| node == index) || predicates::is_literal(index))
            .then_some(())?;
        let [lower, upper] =
            [lower, upper].map(|bound| self.get_source(queries::strip_grouping(bound)).filter(|text| !text.is_empty()));
        Some((format!("\\sum_{{{}}}^{{{}}} {density}", lower?, upper?), upper))
    }

    /// The one distribution of data in `formula` whose parameters include one of `parameters`.
    fn find_likelihood(&self, formula: &Tree, parameters: &[&Tree]) -> Option<StatedDistribution<'t>> {
        let is_parameter = |tree: &Tree| {
            parameters.iter().any(|parameter| queries::mentions_name(tree, predicates::get_stem(parameter)))
        };
        let mut distributions = self.find_distributions(formula);
        let letters = predicates::collect_letters(formula);
        distributions.retain(|stated| {
            let stem = predicates::get_stem(stated.subject);
            is_parameter(stated.distribution)
                && !is_parameter(stated.subject)
                && letters.iter().any(|letter| letter.eq_ignore_ascii_case(stem))
        });
        if let [only] = distributions[..] { Some(only) } else { None }
    }

    fn expect_likelihood(&self, link: Link<'t>) -> Option<Expectation<'t>> {
        let lead_in = self.get_block().discourse.lead_in;
        let is_modified = [Marker::Modified, Marker::Gradient, Marker::Hessian, Marker::Maximised, Marker::Minimised]
            .iter()
            .any(|&marker| lead_in.contains(marker))
            || queries::any(link.left, &|node| queries::is_derivative(node) || node.kind == Kind::Prime);
        (lead_in.contains(Marker::LogLikelihood) && !is_modified).then_some(())?;
        let (before, after) = predicates::collect_arguments(link.left);
        let is_density =
            predicates::collect_letters(link.left).iter().any(|letter| Convention::Density.contains(letter));
        let parameters = if is_density && !after.is_empty() { after } else { before };
        let stated = self.find_likelihood(link.right, &parameters)?;
        // With several parameters, terms that are constant in one of them may have been dropped.
        let binding_relation = (parameters.len() == 1 && !is_density).then_some(Relation::UpToConstant);
        let (density, count) = self.write_log_density(stated, link.right)?;
        // The left side may carry the sign, as in `-\log p`.
        let is_negated = link.left.kind == Kind::Signed(Sign::Minus);
        let is_negative = is_negated || lead_in.contains(Marker::Negative) && !is_density;
        let total = format!("{} \\left( {density} \\right)", if is_negative { "-" } else { "" });
        let (name, total) = (
            if is_negative { "negative log-likelihood" } else { "log-likelihood" },
            self.parse_at(&total, link.right)?,
        );
        let mean = count.and_then(|count| {
            self.parse_at(
                &format!("{} \\frac{{1}}{{{count}}} {density}", if is_negative { "-" } else { "" }),
                link.right,
            )
        });
        let relations = [Relation::Equal, Relation::UpToConstant];
        let variants = [total].into_iter().chain(mean).flat_map(|value| relations.map(|relation| (value, relation)));
        let is_ambiguous = predicates::is_reparametrised(stated.distribution);
        Some(Expectation {
            name,
            binding_relation,
            is_ambiguous,
            variants: variants.collect(),
            uses: vec![stated.offset],
        })
    }

    /// The gradient or the Hessian of the function above, or a step of gradient descent on it.
    fn expect_derivative(&self, link: Link<'t>) -> Option<Expectation<'t>> {
        let (block, (function, _)) = (self.get_block(), self.continuation.function?);
        let markers = block.discourse.paragraph;
        (predicates::is_symbol(link.left) && !markers.contains(Marker::Negative) && link.left != function.left)
            .then_some(())?;
        let earlier =
            self.blocks[..self.position].iter().rev().take(MAX_CLAUSE_LENGTH).take_while(|earlier| !earlier.is_display);
        let named = earlier
            .filter(|earlier| earlier.discourse.lead_in.contains(Marker::Differentiated))
            .find_map(|earlier| earlier.statements.first());
        let variable = match (named, &predicates::collect_arguments(function.left).0[..]) {
            (Some(named), _) => Some(&named.tree).filter(|tree| predicates::is_symbol(tree))?,
            (None, &[only]) => only,
            _ => return None,
        };
        let span = link.right.span;
        let differentiate = |operand: &Tree, variable: &Tree| {
            let nabla =
                Tree { kind: Kind::Sub, span, parts: vec![queries::make_letter("\\nabla", span), variable.clone()] };
            Tree {
                kind: Kind::Product,
                span,
                parts: vec![nabla, Tree::node(queries::ROUND, span, vec![operand.clone()])],
            }
        };
        let (name, values) = match &link.right.parts[..] {
            [iterate, descent] if markers.contains(Marker::Descent) && link.right.kind == Kind::Sum => {
                let (iterate, rate) =
                    (queries::strip_sign(iterate), queries::list_factors(queries::strip_sign(descent)).first()?);
                let is_update = [iterate, link.left].iter().all(|own| {
                    predicates::is_symbol(own) && predicates::get_stem(own) == predicates::get_stem(variable)
                });
                (is_update && predicates::is_symbol(rate) && !queries::any(descent, &queries::is_derivative))
                    .then_some(())?;
                let gradient = differentiate(&stationarity::replace_symbol(function.right, variable, iterate), iterate);
                // The factor 2 of a square is often absorbed into the step size.
                let build_step = |scale: &str| {
                    let scale = Tree::leaf(Kind::Number(scale.to_owned().into()), span);
                    let parts = vec![
                        scale,
                        rate.clone(),
                        Tree::leaf(Kind::Operator(Operator::Times), span),
                        Tree::node(queries::ROUND, span, vec![gradient.clone()]),
                    ];
                    let step =
                        Tree::node(Kind::Signed(Sign::Minus), span, vec![Tree { kind: Kind::Product, span, parts }]);
                    Tree { kind: Kind::Sum, span, parts: vec![link.right.parts[0].clone(), step] }
                };
                ("step of gradient descent", vec![build_step("1"), build_step("0.5")])
            }
            _ if markers.contains(Marker::Hessian) => {
                ("Hessian", vec![differentiate(&differentiate(function.right, variable), variable)])
            }
            _ if markers.contains(Marker::Gradient) => ("derivative", vec![differentiate(function.right, variable)]),
            _ => return None,
        };
        let variants = values.into_iter().map(|value| (&*self.trees.alloc(value), Relation::Equal)).collect();
        let binding_relation = markers.contains(Marker::Hessian).then_some(Relation::Equal);
        Some(Expectation {
            name,
            variants,
            binding_relation,
            is_ambiguous: false,
            uses: vec![function.right.span.start],
        })
    }

    /// Compares an objective of MAP estimation with the posterior, at the objective or at the definition of its weight.
    fn check_posterior_mode(&self, link: Link<'t>) -> Option<StepResult> {
        let discourse = self.get_block().discourse;
        let (objective, aim) = match self.continuation.function {
            Some((function, Some(aim)))
                if predicates::is_symbol(link.left) && queries::any(function.right, &|node| node == link.left) =>
            {
                (function, aim)
            }
            _ if discourse.paragraph.contains(Marker::PosteriorMode) => (link, discourse.aim),
            _ => return None,
        };
        let &[variable] = &predicates::collect_arguments(objective.left).0[..] else { return None };
        let likelihood = self.find_likelihood(objective.right, &[variable])?;
        let prior = self
            .find_distributions(objective.right)
            .into_iter()
            .find(|stated| predicates::get_stem(stated.subject) == predicates::get_stem(variable))?;
        let [(data, _), (penalty, _)] =
            [self.write_log_density(likelihood, objective.right)?, self.write_log_density(prior, objective.right)?];
        let (variable, body) = (self.get_source(variable)?, self.get_source(objective.right)?);
        let mode = self.parse_at(
            &format!("\\arg\\max_{{{variable}}} \\left( \\left( {data} \\right) + {penalty} \\right)"),
            link.right,
        )?;
        let checker = self.get_step_checker(link.right);
        let compare = |optimiser: &str| {
            let optimum =
                self.parse_at(&format!("\\arg\\{optimiser}_{{{variable}}} \\left( {body} \\right)"), link.right)?;
            let mut obligation = checker.build_obligation(
                ObligationKind::Written,
                (mode, Relation::Equal, optimum),
                PremiseSelection::Differing,
            );
            obligation.declarations.retain(|fact| !fact.is_distribution());
            let reason = "this does not have the optimum of the posterior that the prior and likelihood above give";
            TermArena::scope(|terms| checker.decide_closed(terms, &obligation, reason))
        };
        // The text may not say which optimum it takes.
        let minimum = compare(if aim == Some(BigOperator::ArgMax) { "max" } else { "min" });
        let is_proved = |result: &StepResult| !result.outcome.is_wrong();
        let mut result = minimum
            .clone()
            .filter(is_proved)
            .or_else(|| aim.is_none().then(|| compare("max"))?.filter(is_proved))
            .or(minimum)?;
        result.uses = vec![likelihood.offset, prior.offset];
        let has_variants = [likelihood, prior].iter().any(|stated| predicates::is_reparametrised(stated.distribution));
        (is_proved(&result) || !has_variants && !discourse.paragraph.contains(Marker::Modified)).then_some(result)
    }
}

impl<'t> StepChecker<'_, 't> {
    /// The verdict on `link`, if a variant of `expectation` holds, or the first one that can be repaired fails.
    fn compare_result(
        &self,
        statement: &'t Statement,
        link: Link<'t>,
        expectation: Expectation<'t>,
    ) -> Option<StepResult> {
        let check = |&(left, relation): &(&'t Tree, Relation)| {
            self.check_step(&ChainStep {
                left,
                relation,
                right: link.right,
                head: link.left,
                role: Role::Derived,
                statement,
                left_holds: true,
                next: None,
                implication: None,
                has_ignored_text: statement.has_ignored_clause,
            })
        };
        let (mut wrong, is_rescaled) = (None, self.has_marker(Marker::Rescaled));
        let holding = expectation.variants.iter().find_map(|variant| {
            let result = check(variant);
            if matches!(result.outcome.verdict, Verdict::Proved | Verdict::Tested) {
                return Some((result, variant.1));
            }
            wrong = wrong
                .take()
                .or(Some(result).filter(|result| result.outcome.is_wrong() && result.outcome.fix.is_some()));
            None
        });
        let refute = || {
            let goal = (expectation.variants.first()?.0, expectation.binding_relation?, link.right);
            let mut obligation = self.build_obligation(ObligationKind::Written, goal, PremiseSelection::Differing);
            obligation.wrt = predicates::collect_arguments(link.left).0;
            let reason = format!("this is not the {}", expectation.name);
            TermArena::scope(|terms| self.decide_closed(terms, &obligation, &reason))
                .filter(|result| result.outcome.is_wrong())
        };
        let mut result = match holding {
            Some((result, relation)) if relation == Relation::Equal || is_rescaled => result,
            // Only its constant is wrong, or is left out without comment.
            Some(_) => {
                let mut result = wrong?;
                let reason = format!("its constant term is not that of the {}", expectation.name);
                result.outcome.set_code(Code::SuspectStep, reason);
                result
            }
            None if is_rescaled || expectation.is_ambiguous => return None,
            None => wrong.or_else(refute)?,
        };
        result
            .outcome
            .notes
            .push(format!("it is compared with the {} that follows from the text above", expectation.name));
        result.uses.extend(expectation.uses);
        Some(result)
    }
}
