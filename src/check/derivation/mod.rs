//! A `.deriv` file: givens, definitions, chains of steps and their expected results.

mod chain;
mod checker;
mod citation;
mod expect;
mod facts;
mod results;

use super::claim::is_statement;
use super::density;
use super::findings::{Findings, StepResult};
use super::isolation::isolate_step;
use super::options::Options;
use super::outcome::{Outcome, Severity, Verdict};
use super::step::{self, StepContext};
use crate::document::deriv::{self, Item, Keyword};
use crate::elaborate::{self, Claim, Mode, Request};
use crate::hir::predicates;
use crate::syntax::{self, Formula, Kind, Link, Relation, SourceMessage, Span, Tree};
use crate::term::TermArena;
use checker::{Chain, Checker};
use expect::Expectation;
use facts::Facts;
use results::Results;
use rustc_hash::FxHashMap;
use std::ops::Range;

fn to_span(range: &Range<usize>) -> Span {
    Span { start: range.start, end: range.end }
}

pub fn check_derivation(source: &str, options: &Options<'_>) -> Findings {
    let (text, items) = deriv::read_items(source);
    let mut macros = options.config.macros.clone();
    macros.names.extend(deriv::find_defined_names(&text, &items).map(str::to_owned));
    let context = StepContext { text: &text, macros: &macros, readings: options.readings };
    let parse = |item: &Item| match item.keyword {
        Some(Keyword::Derivation) => Formula::default(),
        _ => syntax::parse(&text[item.range.clone()], item.range.start, context.macros),
    };
    let rows: Vec<_> = items.iter().map(|item| (item, parse(item))).collect();
    let mut checker = Checker {
        context,
        facts: Facts::default(),
        results: Results::default(),
        invalid_given_count: 0,
        wrt: Vec::new(),
        outer: None,
        before_where: None,
        title: "",
        titles: FxHashMap::default(),
        chain: Chain::default(),
        findings: Findings::default(),
    };
    options.config.givens.iter().for_each(|given| checker.facts.add(given, None));
    checker.find_titles(&rows);
    for (position, (item, formula)) in rows.iter().enumerate() {
        checker
            .findings
            .source_messages
            .extend(formula.warnings.iter().map(|warning| (Severity::Warning, warning.clone())));
        let next = rows.get(position + 1).filter(|(next, _)| next.keyword.is_none());
        checker.check_item(item, &formula.statements, next.and_then(|(_, formula)| formula.statements.first()));
    }
    checker.close_chain();
    if checker.findings.steps.is_empty() && checker.findings.source_messages.is_empty() {
        checker
            .findings
            .source_messages
            .push((Severity::Warning, SourceMessage::new("the file has no steps", Span::default())));
    }
    checker.findings
}

/// The relation with which a row continues the row before.
fn get_continuation(row: &Tree) -> Option<Relation> {
    let link = row.unqualified().links().next()?;
    if link.left.is_missing() { Some(link.relation) } else { get_continuation(link.left) }
}

fn get_last_side(statement: &Tree) -> &Tree {
    statement.unqualified().links().last().map_or(statement, |link| get_last_side(link.right))
}

impl<'t> Checker<'t> {
    fn get_title(&self, item: &Item) -> &'t str {
        self.context.text[item.range.clone()].trim_end_matches([':', ' '])
    }

    /// A step may name a derivation that comes later, and the step graph needs that edge.
    fn find_titles(&mut self, rows: &[(&Item, Formula)]) {
        for part in rows.chunk_by(|_, (next, _)| next.keyword != Some(Keyword::Derivation)) {
            let Some((header, _)) = part.first().filter(|(item, _)| item.keyword == Some(Keyword::Derivation)) else {
                continue;
            };
            let (name, location) = (self.get_title(header), to_span(&header.range));
            let mut statements =
                part.iter().filter(|(item, _)| item.keyword.is_none()).flat_map(|(_, row)| &row.statements);
            match statements.next_back().map(|last| last.unqualified().links().last().map_or(last, |link| link.right)) {
                None => self.record_error("this derivation has no steps", location),
                Some(_) if !name.is_empty() && self.titles.contains_key(name) => {
                    self.record_error("an earlier derivation has this name", location);
                }
                Some(last) => drop(self.titles.insert(name, last.span.start)),
            }
        }
    }

    fn check_item(&mut self, item: &Item, statements: &'t [Tree], next: Option<&Tree>) {
        let location = to_span(&item.range);
        match item.keyword {
            Some(Keyword::Derivation) => {
                self.close_chain();
                self.end_local_givens();
                self.title = self.get_title(item);
            }
            Some(Keyword::Expect) => self.check_expectation(statements, location),
            _ if statements.is_empty() => self.record_error("a formula is missing here", location),
            None => {
                let by = item.by.as_ref().map(|by| (&self.context.text[by.clone()], to_span(by)));
                for (position, statement) in statements.iter().enumerate() {
                    self.check_row(statement, by, statements.get(position + 1).or(next));
                }
            }
            Some(Keyword::Where) => {
                self.close_chain();
                if self.before_where.is_none() {
                    self.before_where = Some(self.save_scope());
                }
                statements.iter().for_each(|fact| self.add_given(fact, Keyword::Where));
            }
            Some(keyword) => {
                if self.before_where.is_some() {
                    self.close_chain();
                }
                if item.indent == 0 || self.title.is_empty() {
                    self.end_local_givens();
                } else if self.outer.is_none() {
                    self.outer = Some(self.save_scope());
                }
                match keyword {
                    Keyword::Wrt => self.set_variables(statements, location),
                    _ => statements.iter().for_each(|fact| self.add_given(fact, keyword)),
                }
            }
        }
    }

    fn end_local_givens(&mut self) {
        if let Some(outer) = self.outer.take() {
            self.close_chain();
            self.restore_scope(outer);
        }
    }

    fn set_variables(&mut self, statements: &'t [Tree], location: Span) {
        let items = statements.iter().flat_map(|list| match list.kind {
            Kind::Group(..) => &list.parts[..],
            _ => std::slice::from_ref(list),
        });
        self.wrt = items.filter(|item| !matches!(item.kind, Kind::Separator(_))).collect();
        if !self.wrt.iter().all(|variable| predicates::is_symbol(variable)) {
            self.wrt.clear();
            self.record_error("`wrt` takes symbols, as in `wrt w, b`", location);
        }
    }

    fn add_given(&mut self, fact: &'t Tree, keyword: Keyword) {
        let error_message = match keyword {
            _ if !is_statement(fact) => {
                Some("this is an expression, not a fact: it needs a relation such as `>` or `in`")
            }
            Keyword::Let => self.facts.explain_non_definition(fact),
            _ => None,
        };
        if let Some(source_message) =
            fact.error().cloned().or(error_message.map(|message| SourceMessage::new(message, fact.span)))
        {
            self.findings.suggestions.extend(step::get_suggestion(&source_message));
            self.findings.source_messages.push((Severity::Error, source_message));
        } else if let Some((outcome, link)) = self.check_density(fact) {
            self.record_step(
                StepResult { outcome, uses: Vec::new() },
                self.quote_source(fact.span),
                link.left.span,
                link.right.span,
            );
        } else {
            return self.facts.add(fact, Some(fact.span.start));
        }
        self.invalid_given_count += 1;
    }

    fn check_density(&self, fact: &'t Tree) -> Option<(Outcome, Link<'t>)> {
        let link = fact.links().next().filter(|link| link.relation == Relation::Equal)?;
        predicates::split_call(link.left).filter(|(head, _)| predicates::is_operator(head))?;
        let givens = self.facts.get_trees(&self.facts.select_facts(&[fact]).facts);
        let request = Request { givens: &givens, claim: Claim::Whole(fact), wrt: &[], mode: Mode::Strict };
        let check_mass = || {
            TermArena::scope(|terms| {
                density::check_total_mass(terms, &elaborate::elaborate(terms, &request).ok()?.standard.problem)
            })
        };
        isolate_step(check_mass).unwrap_or_else(Some).zip(Some(link))
    }

    /// One statement of a chain. `next` is the one after it, if no keyword comes between.
    fn check_row(&mut self, row: &'t Tree, by: Option<(&'t str, Span)>, next: Option<&Tree>) {
        let find_leading_relation = |row: &Tree| {
            get_continuation(row).or(row.error().filter(|_| self.starts_with_relation(row)).map(|_| Relation::Equal))
        };
        let leading_relation = find_leading_relation(row);
        if leading_relation.is_none() {
            self.close_chain();
            self.chain.first = Some(row.unqualified().links().next().map_or(row, |link| link.left));
        }
        let is_argument =
            |row: &Tree| row.unqualified().links().next().is_some_and(|link| link.relation.is_connective());
        let is_premise = leading_relation.is_none()
            && !is_argument(row)
            && next.and_then(get_continuation).is_some_and(Relation::is_connective);
        let clauses: Vec<_> = std::iter::successors(Some(row), |tree| tree.parts.first())
            .take_while(|tree| matches!(tree.kind, Kind::Qualified(_)))
            .collect();
        for mut link in row.unqualified().links().filter(|_| !is_premise) {
            let before = if link.relation.is_connective() { self.chain.statement } else { self.chain.last };
            link.left = before.filter(|_| link.left.is_missing()).unwrap_or(link.left);
            self.check_link(link, &clauses, by);
        }
        if !is_premise && row.unqualified().kind != Kind::Chain && is_statement(row) {
            self.check_statement(row);
        }
        self.chain.last = Some(get_last_side(row));
        let conclusion = row.unqualified().links().last().filter(|link| link.relation.is_connective());
        self.chain.statement = conclusion.map(|link| link.right).or(leading_relation.is_none().then_some(row));
    }

    fn starts_with_relation(&self, row: &Tree) -> bool {
        self.context.text.get(row.span.start..).is_some_and(|text| text.starts_with('='))
    }

    /// A row that has no two sides, such as `A positive definite`, or that can't be read at all.
    fn check_statement(&mut self, row: &'t Tree) {
        let selection = self.facts.select_facts(&[row]);
        let givens = self.facts.get_trees(&selection.facts);
        let request = Request { givens: &givens, claim: Claim::Whole(row), wrt: &[], mode: Mode::Strict };
        let result = StepResult::run_isolated(|terms| {
            self.build_result(step::decide_request(terms, &request, self.context.readings), &selection)
        });
        self.chain.step_count += 1;
        self.record_step(result, self.quote_source(row.span), row.span, row.span);
    }

    fn check_expectation(&mut self, statements: &'t [Tree], location: Span) {
        let Some(last) = self.chain.last else {
            return self.record_error("`expect` must follow the last line of a derivation", location);
        };
        let written = facts::collect_names(&[last]);
        let is_known = |symbol| {
            facts::collect_names(&[symbol])
                .first()
                .is_some_and(|name| written.contains(name) || self.facts.mentions_name(*name))
        };
        let unchecked = |outcome| StepResult { outcome, uses: Vec::new() };
        let mut result = match (statements.iter().find_map(Tree::error), Expectation::new(last, statements, is_known)) {
            (Some(source_message), _) => unchecked(step::report_unreadable(source_message)),
            _ if last.error().is_some() => unchecked(Outcome::unknown("the last line can't be read")),
            (_, Err(error)) => unchecked(Outcome::unknown(error.to_string())),
            (_, Ok(expectation)) => {
                let selection = self.facts.select_facts(&statements.iter().chain([last]).collect::<Vec<_>>());
                let (givens, StepContext { text, readings, .. }) =
                    (self.facts.get_trees(&selection.facts), self.context);
                StepResult::run_isolated(|terms| {
                    self.build_result(expectation.decide_form(terms, &givens, text, readings), &selection)
                })
            }
        };
        if result.outcome.verdict == Verdict::Refuted && self.chain.before_error.is_some() {
            result = unchecked(Outcome::unknown("the last line is refuted: correct that first"));
        }
        self.record_step(result, format!("expect {}", self.quote_source(location)), last.span, location);
    }
}
