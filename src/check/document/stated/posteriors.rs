//! A posterior that is stated after its prior and its likelihood.

use crate::check::document::checker::DocumentChecker;
use crate::check::document::link::obligation::{Obligation, ObligationKind};
use crate::check::document::link::premise_selection::PremiseSelection;
use crate::check::isolation::isolate_step;
use crate::hir::{FormulaBlock, Marker, Statement, predicates};
use crate::syntax::{self, Kind, Relation, Separator, Tree};
use crate::term::TermArena;

const WRONG_POSTERIOR: &str = "this is not proportional to the prior times the likelihood above";

impl<'t> DocumentChecker<'t> {
    pub fn check_posterior(&mut self, block: &'t FormulaBlock, first_step: usize) {
        let statements = &block.statements;
        if let Some((obligation, parameters)) = self.build_bayes_obligation(statements) {
            let checker = self.get_step_checker(&statements[0].tree);
            // The text may have changed the model, or may parametrise it in another way.
            let is_open = [Marker::Contrast, Marker::Modified, Marker::Deviation]
                .into_iter()
                .any(|marker| checker.has_marker(marker))
                || [obligation.left, obligation.right].iter().any(|side| {
                    predicates::any(side, &|node| node.name().is_some() && predicates::is_reparametrised(node))
                });
            let description = "this is the posterior of the prior and likelihood above";
            let result = isolate_step(|| {
                TermArena::scope(|terms| {
                    checker.find_unit_symbol(terms, &obligation, description).or_else(|| {
                        checker
                            .decide_closed(terms, &obligation, WRONG_POSTERIOR)
                            .filter(|result| !is_open || !result.outcome.is_wrong())
                    })
                })
            });
            let Ok(Some(mut result)) = result else { return };
            result.uses.retain(|&offset| offset < block.range.start);
            let is_definition =
                |row: &&Tree| predicates::any(parameters, &|node| find_defined_name(row, node).is_some());
            let rows = statements.iter().map(|statement| &statement.tree);
            let starts: Vec<usize> = rows.filter(is_definition).map(|row| row.span.start).collect();
            for index in first_step..self.findings.steps.len() {
                if starts.contains(&self.findings.steps[index].left) || starts.is_empty() && index == first_step {
                    self.replace_assumed(index, Some(result.clone()));
                }
            }
        }
    }

    /// For `w | y ~ D(…)`, the claim that it is proportional to prior times likelihood, and the distribution.
    fn build_bayes_obligation(&self, rows: &'t [Statement]) -> Option<(Obligation<'t>, &'t Tree)> {
        let statement = &rows.first()?.tree;
        let posterior = statement.links().next().filter(|link| link.relation == Relation::Follows)?;
        let (variable, observed) = split_subject(posterior.left);
        let is_observed = |name: &Tree| observed.iter().any(|data| predicates::plain(data) == predicates::plain(name));
        if observed.is_empty() {
            return None;
        }
        let known = self.symbols.find_declarations(&[variable]);
        let mut distributions = known.iter().rev().filter_map(|fact| fact.tree.unqualified().links().next());
        let is_distribution = |distribution: &syntax::Link<'_>| distribution.relation == Relation::Follows;
        let prior = distributions
            .clone()
            .find(|distribution| is_distribution(distribution) && distribution.left == variable)?;
        let likelihood = distributions.find(|distribution| {
            is_distribution(distribution)
                && is_observed(split_subject(distribution.left).0)
                && predicates::any(distribution.right, &|node| node == variable)
        })?;
        let text = |tree: &Tree| self.document.text.get(tree.span.range());
        let density = |point: &Tree, distribution: &Tree| {
            let (name, bracket) = predicates::split_call(distribution)?;
            let get_spelling = |parameter| {
                text(rows.iter().find_map(|row| find_defined_name(&row.tree, parameter)).unwrap_or(parameter))
            };
            let parameters: Option<String> = bracket.parts.iter().map(get_spelling).collect();
            Some(format!("{}({}; {})", text(name)?, text(point)?, parameters?))
        };
        let datum = split_subject(likelihood.left).0;
        let each = match (&datum.kind, &datum.parts[..]) {
            (Kind::Sub, [_, index]) => format!("\\prod_{{{}=1}}^{{n}}", syntax::queries::strip_grouping(index).name()?),
            _ => String::new(),
        };
        let joint = format!("{} {each} {}", density(variable, prior.right)?, density(datum, likelihood.right)?);
        let [left, right] = [density(variable, posterior.right)?, joint].map(|side| {
            let macros = self.document.get_macros_at(statement.span.start);
            &*self.trees.alloc(syntax::parse(&side, statement.span.start, macros).into_tree())
        });
        let mut obligation = self.get_step_checker(statement).build_obligation(
            ObligationKind::Written,
            (left, Relation::Proportional, right),
            PremiseSelection::Differing,
        );
        obligation.declarations.retain(|fact| !fact.is_distribution());
        obligation.wrt = vec![variable];
        Some((obligation, posterior.right))
    }
}

/// What stands before the bar of `y | x, w`, and what stands after it.
pub fn split_subject(side: &Tree) -> (&Tree, &[Tree]) {
    match &side.parts[..] {
        [first, Tree { kind: Kind::Separator(Separator::Bar), .. }, conditions @ ..] => (first, conditions),
        _ => (side, &[]),
    }
}

/// The row's left side, if it defines this parameter, perhaps in another font.
fn find_defined_name<'t>(row: &'t Tree, parameter: &Tree) -> Option<&'t Tree> {
    let name = row.links().next().filter(|link| link.relation == Relation::Equal)?.left;
    let accent = |symbol: &Tree| predicates::get_stem(symbol).split_once('{').map(|(accent, _)| accent.to_owned());
    let is_same_letter = name.parts.is_empty() && parameter.parts.is_empty() && accent(name) == accent(parameter);
    (name == parameter || is_same_letter && predicates::plain(name) == predicates::plain(parameter)).then_some(name)
}
