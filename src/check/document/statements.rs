//! Joins statements into chains, checks each link, and records the facts that a chain states.

use super::chain::Chain;
use super::checker::DocumentChecker;
use super::link::chain_step::ChainStep;
use super::link::verification::STATED;
use super::stationarity;
use crate::check::findings::{RawStep, StepResult};
use crate::check::isolation::isolate_step;
use crate::check::outcome::{Outcome, Verdict};
use crate::check::step;
use crate::hir::predicates::{self, is_fact, is_list};
use crate::hir::{self, MAX_CLAUSE_LENGTH, Marker, Role, Statement};
use crate::resolve::keys::get_name_key;
use crate::resolve::{Fact, Origin};
use crate::syntax::{Kind, Link, Relation, SourceMessage, Tree};

impl<'t> DocumentChecker<'t> {
    pub(super) fn check_statement(&mut self, statement: &'t Statement) {
        let (tree, block) = (&statement.tree, self.get_block());
        let is_first = block.statements.first().is_some_and(|first| std::ptr::eq(first, statement));
        let leading_relation =
            block.discourse.leading_relation.filter(|relation| is_first && !relation.is_connective());
        match (&tree.kind, &tree.parts[..]) {
            (Kind::Chain, [first, ..]) => {
                let mut sides: Vec<(Relation, &'t Tree)> =
                    tree.links().map(|link| (link.relation, link.right)).collect();
                match leading_relation {
                    _ if first.is_missing() => {}
                    Some(relation) => sides.insert(0, (relation, first)),
                    None => self.continuation.chain = Some(Chain::new(first, statement.role)),
                }
                sides.retain(|(_, side)| !side.is_missing());
                // In "its variance $= 4$" the left side is in the prose.
                if first.is_missing() && is_first && !block.is_display && !block.discourse.is_adjacent {
                    let subject = self.trees.alloc(Tree::leaf(Kind::Dots, first.span));
                    self.continuation.chain = Some(Chain::new(subject, Role::Goal));
                }
                self.check_links(statement, &sides);
            }
            (Kind::Error(source_message), _) if block.is_display => self.record_unreadable(tree, tree, source_message),
            (Kind::Property(_), _) if statement.role == Role::Hypothesis => {
                self.symbols.add_fact(self.build_fact(tree, statement, Origin::Hypothesis))
            }
            _ if leading_relation.is_some() => self.check_links(statement, &[(Relation::Equal, tree)]),
            _ if block.is_display && predicates::is_objective(tree) => {
                if let Some(earlier) = self.continuation.objective {
                    // The earlier objective is no name, so the link is checked as one in the middle of a chain.
                    let head = self.trees.alloc(Tree::leaf(Kind::Missing, earlier.span));
                    let role = if statement.role == Role::Derived { Role::Derived } else { Role::Quotation };
                    self.continuation.chain =
                        Some(Chain { last: earlier, overall: None, holds: true, ..Chain::new(head, role) });
                    self.check_links(statement, &[(Relation::Equal, tree)]);
                }
                self.continuation.objective = Some(tree);
            }
            _ => {}
        }
    }

    /// Checks each link that continues the open chain.
    fn check_links(&mut self, statement: &'t Statement, sides: &[(Relation, &'t Tree)]) {
        let Some(mut chain) = self.continuation.chain else {
            let outcome = Outcome::unknown("this row continues a formula that was not found");
            return self.record_step(&statement.tree, &statement.tree, outcome.into());
        };
        let (clause_facts, mut stated) = (self.collect_clause_facts(statement), Vec::new());
        for position in 0..sides.len() {
            let step = self.build_step(statement, &chain, &sides[position..]);
            let hypotheses = self.find_row_notes(&step, sides.get(position + 1)).flat_map(|note| &note.hypotheses);
            let row_facts = hypotheses.map(|tree| Fact {
                offset: Some(tree.span.start),
                ..self.build_fact(tree, statement, Origin::Hypothesis)
            });
            self.symbols.set_local_facts(row_facts.chain(clause_facts.iter().copied()).collect());
            self.check_link(&step, chain.before_error);
            self.record_goal(&step);
            if let Some(result) = self.findings.steps.last() {
                chain.advance_chain(&step, result);
            }
            let pinned = predicates::with_closed_product(step.right, step.left).filter(|_| !step.opens_chain());
            chain.is_pinned = pinned.is_some();
            chain.last = pinned.map_or(step.right, |closed| self.trees.alloc(closed));
            if step.right.error().is_none() && step.left.error().is_none() {
                self.collect_stated_facts(&step, &chain, position + 1 == sides.len(), &mut stated);
            }
        }
        self.symbols.set_local_facts(Vec::new());
        let is_new_chain = statement.tree.parts.first().is_some_and(|first| std::ptr::eq(first, chain.head));
        if is_new_chain && !stated.is_empty() && self.is_declaration(statement, &chain) {
            self.symbols.declare_symbol(chain.head, statement.scope_end);
        }
        stated.iter().for_each(|&fact| self.symbols.add_fact(fact));
        self.stated_facts[self.position].extend(stated.into_iter().take(MAX_CLAUSE_LENGTH));
        if predicates::is_objective(chain.last) {
            self.continuation.objective = Some(chain.last);
        }
        self.continuation.chain = Some(chain);
    }

    /// Whether the chain makes its head a new symbol.
    fn is_declaration(&self, statement: &Statement, chain: &Chain<'t>) -> bool {
        match statement.tree.links().next().map(|link| link.relation) {
            Some(Relation::Follows) => predicates::is_symbol(chain.head) && !statement.is_consequence,
            _ => {
                // `f(0) = 1` is about the current `f`.
                let has_parameters = predicates::split_call(chain.head).is_none_or(|(head, group)| {
                    !predicates::is_operator(head)
                        && group.parts.iter().all(|part| {
                            !matches!(
                                part.kind,
                                Kind::Number(_) | Kind::Sum | Kind::Product | Kind::Signed(_) | Kind::Fraction
                            )
                        })
                });
                let is_name = predicates::is_symbol(chain.head) || predicates::split_call(chain.head).is_some();
                // `M^2 = …` is about the `M` that is already defined.
                let is_power = chain.head.kind == Kind::Sup
                    && predicates::is_literal(&chain.head.parts[1])
                    && !self.symbols.find_values(&chain.head.parts[0]).is_empty();
                // `H(q, p)` does not replace `H(p)`.
                let count_arguments = |name: &Tree| predicates::split_call(name).map(|(_, group)| group.parts.len());
                let earlier = self.symbols.find_equations(get_name_key(chain.head));
                let mut names = earlier.iter().filter_map(Fact::get_equation).map(|(name, ..)| name);
                let is_overload =
                    !earlier.is_empty() && names.all(|name| count_arguments(name) != count_arguments(chain.head));
                chain.role == Role::Definition
                    && !is_overload
                    && !is_power
                    && is_name
                    && has_parameters
                    && !chain.is_restatement
                    && !statement.is_consequence
            }
        }
    }

    /// The link from the end of `chain` to the first of the remaining `sides`.
    fn build_step(&self, statement: &'t Statement, chain: &Chain<'t>, sides: &[(Relation, &'t Tree)]) -> ChainStep<'t> {
        let (left, (written, right)) = (chain.last, sides[0]);
        let opens_chain = std::ptr::eq(left, chain.head);
        // `X ~ A ~ B` says that the two distributions are the same.
        let is_reparametrisation = written == Relation::Follows && !opens_chain && chain.overall.is_none();
        let relation = if is_reparametrisation { Relation::Equal } else { written };
        let continuation = || {
            let link = self
                .find_next_link()
                .filter(|link| chain.overall == Some(Relation::Equal) && link.left == chain.head)?;
            Some((link.relation, link.right))
        };
        let next = sides.get(1).copied().or_else(continuation).filter(|(relation, _)| *relation == Relation::Equal);
        let is_own_head = statement.tree.parts.first().is_some_and(|first| std::ptr::eq(first, left));
        let previous =
            self.find_previous_equation(left, chain.role).filter(|_| is_own_head && self.get_block().is_display);
        let mut step = ChainStep {
            left,
            relation,
            right,
            head: chain.head,
            role: chain.role,
            statement,
            left_holds: chain.holds || chain.is_pinned,
            next: next.map(|(_, side)| side),
            implication: previous
                .map(|previous| (previous, &*self.trees.alloc(predicates::make_chain(left, relation, right)))),
            has_ignored_text: statement.has_ignored_clause,
        };
        step.has_ignored_text |= self.find_row_notes(&step, sides.get(1)).any(|note| note.has_ignored_text);
        step
    }

    /// The notes from the relation of `step` to the start of the side after it.
    fn find_row_notes(
        &self,
        step: &ChainStep<'t>,
        next: Option<&(Relation, &'t Tree)>,
    ) -> impl Iterator<Item = &'t crate::hir::RowNote> + use<'t> {
        let block = self.get_block();
        let later_statement = block
            .statements
            .iter()
            .map(|statement| statement.tree.span.start)
            .find(|&start| start >= step.right.span.end);
        let end = next.map(|(_, side)| side.span.start).or(later_statement).unwrap_or(usize::MAX);
        // A note after the left side may explain the row that it ends, or the row that follows.
        let [first, last] =
            [step.left.span.start, end].map(|offset| block.notes.partition_point(|note| note.offset < offset));
        block.notes[first..last.max(first)].iter()
    }

    /// The equation from which one with this `left` side may follow. `0 = …` after a derivative sets that to zero.
    fn find_previous_equation(&self, left: &Tree, role: Role) -> Option<&'t Tree> {
        let (previous, _) = self
            .continuation
            .equation
            .filter(|&(_, earlier)| (earlier, role) != (Role::Assignment, Role::Assignment))?;
        let is_set_to_zero = self.get_block().discourse.lead_in.contains(Marker::Stationarity)
            || predicates::is_zero(left) && previous.parts.first().is_some_and(predicates::is_derivative);
        let condition = is_set_to_zero.then(|| stationarity::build_condition(previous, left)).flatten();
        let previous = condition.map_or(previous, |condition| self.trees.alloc(condition));
        Some(stationarity::rename_unknown(previous, left).map_or(previous, |renamed| self.trees.alloc(renamed)))
    }

    /// `chain` already ends with `step`.
    fn collect_stated_facts(
        &mut self,
        step: &ChainStep<'t>,
        chain: &Chain<'t>,
        is_last: bool,
        stated: &mut Vec<Fact<'t>>,
    ) {
        let ChainStep { left, relation, right, statement, .. } = *step;
        let (trees, opens_chain) = (self.trees, step.opens_chain());
        let relate = |left: &Tree, relation: Relation, right: &Tree| {
            &*trees.alloc(predicates::make_chain(left, relation, right))
        };
        let mut facts: Vec<&'t Tree> = Vec::new();
        match chain.overall {
            Some(overall) if (opens_chain || is_last) && chain.head.error().is_none() && !is_list(&statement.tree) => {
                facts.push(relate(chain.head, overall, right))
            }
            None if (opens_chain || relation.is_order()) && is_last && !chain.has_error && is_fact(&statement.tree) => {
                facts.push(&statement.tree)
            }
            None if relation == Relation::Follows && predicates::is_symbol(chain.head) => {
                facts.push(relate(chain.head, relation, right))
            }
            _ => {}
        }
        if !opens_chain && relation == Relation::Equal && !chain.holds {
            let sides = [(left, right), (right, left)].into_iter().find(|(name, _)| predicates::is_name(name));
            facts.extend(sides.map(|(name, value)| relate(name, relation, value)));
        }
        if let Some(origin) = chain.get_origin(right) {
            stated.extend(
                facts
                    .into_iter()
                    .map(|tree| Fact { offset: Some(right.span.start), ..self.build_fact(tree, statement, origin) }),
            );
        }
        if self.get_block().is_display && is_last {
            let overall = chain.overall.or(opens_chain.then_some(relation));
            let overall = overall.filter(|relation| *relation == Relation::Equal || relation.is_order());
            let starts_at_left =
                predicates::is_name(chain.head) && predicates::is_name(left) || predicates::is_zero(left);
            // A false identity would make the next one with the same error follow from it.
            let is_premise =
                !matches!(chain.role, Role::Goal | Role::Quotation) && !(chain.has_error && chain.is_identity);
            let start = if starts_at_left { left } else { chain.head };
            self.continuation.equation =
                overall.filter(|_| is_premise).map(|overall| (relate(start, overall, right), chain.role));
        }
    }

    fn check_link(&mut self, step: &ChainStep<'t>, before_error: Option<&'t Tree>) {
        let block = self.get_block();
        if let Some(source_message) = step.right.error().or(step.left.error()).filter(|_| !block.is_silenced) {
            return self.record_unreadable(step.left, step.right, source_message);
        }
        let is_checkable = step.relation.is_order()
            || matches!(step.relation, Relation::Equal | Relation::Proportional | Relation::UpToConstant);
        // The last link of `1 ≤ k ≤ K` is a bound too.
        let is_bound = step.opens_chain() || predicates::is_symbol(step.right) || predicates::is_literal(step.right);
        let is_range =
            step.relation.is_order() && predicates::is_symbol(step.left) && is_bound && is_fact(&step.statement.tree);
        let is_premise = !block.is_display && (is_range || step.opens_chain() && step.is_stipulated(block));
        let reason = match step.role {
            _ if block.is_silenced => Some("a directive says to assume it"),
            Role::Quotation => Some("the text does not assert it"),
            _ if step.relation == Relation::Approximate => None,
            _ if !is_checkable || is_premise || [step.left, step.right].iter().any(|side| side.kind == Kind::Dots) => {
                Some(STATED)
            }
            _ => None,
        };
        let checker = self.get_step_checker(step.right);
        let compute = || {
            let mut result = match reason {
                Some(reason) => Outcome::new(Verdict::Assumed, reason).into(),
                None => checker.check_after(step, before_error),
            };
            if self.readings && !self.is_skipping && result.outcome.reading.is_none() {
                checker.add_reading(step, &mut result.outcome);
            }
            result
        };
        let check = || isolate_step(compute).unwrap_or_else(StepResult::from);
        let result = match self.cache.filter(|_| reason.is_none()) {
            Some(cache) => checker
                .check_cached(cache, step, before_error, (!self.is_skipping).then_some(check))
                .unwrap_or_else(|| Outcome::new(Verdict::Assumed, STATED).into()),
            None => check(),
        };
        self.record_step(step.left, step.right, result);
    }

    /// The hypotheses that the sentence gives `statement`, as in "by (3), …, where `c = 2`".
    fn collect_clause_facts(&self, statement: &'t Statement) -> Vec<Fact<'t>> {
        let own = statement
            .conditions
            .iter()
            .map(|tree| Fact { offset: Some(tree.span.start), ..self.build_fact(tree, statement, Origin::Hypothesis) });
        let later = self.blocks[self.get_block().clauses.clone()].iter().flat_map(|block| {
            // A display about the same quantity is the next step, and no clause.
            let is_clause = move |clause: &&Statement| {
                clause.tree.error().is_none()
                    && predicates::is_fact(&clause.tree)
                    && (matches!(clause.role, Role::Definition | Role::Hypothesis | Role::Instance)
                        || clause.role == Role::Derived && block.discourse.cue == Some(hir::DiscourseRole::Citation))
                    && (clause.tree.parts.first() != statement.tree.parts.first()
                        || clause.tree.links().next().is_none())
            };
            block.statements.iter().filter(is_clause).chain(&block.descriptions).map(move |clause| (block, clause))
        });
        let later = later.map(|(block, clause)| {
            let origin = if clause.role == Role::Definition { Origin::Definition } else { Origin::Hypothesis };
            Fact { offset: Some(block.range.start), ..self.build_fact(&clause.tree, statement, origin) }
        });
        let cited = self.get_block().references.iter().flat_map(|&index| self.stated_facts[index].iter().rev());
        let cited =
            cited.map(|&fact| Fact { formula: self.position, scope_end: usize::MAX, is_conditional: false, ..fact });
        own.chain(later).chain(cited).collect()
    }

    /// The first link of the next display, if the text leads on to it.
    fn find_next_link(&self) -> Option<Link<'t>> {
        let own = self.get_block();
        let later =
            self.blocks[self.position + 1..].iter().take_while(|later| later.passage_start == own.passage_start);
        let statement = later.take(hir::MAX_CLAUSE_LENGTH).find(|later| later.is_display)?.statements.first()?;
        let is_continuation = matches!(statement.role, Role::Definition | Role::Derived) && !statement.is_conditional;
        statement.tree.links().next().filter(|_| is_continuation)
    }

    fn record_unreadable(&mut self, left: &Tree, right: &Tree, source_message: &SourceMessage) {
        self.findings.suggestions.extend(step::get_suggestion(source_message));
        self.record_step(left, right, step::report_unreadable(source_message).into());
    }

    fn record_step(&mut self, left: &Tree, right: &Tree, StepResult { outcome, uses }: StepResult) {
        let get_text = |range| self.document.text.get(range).unwrap_or_default();
        let whole = match std::ptr::eq(left, right) {
            true => get_text(right.span.range()).to_owned(),
            false => {
                let relation = find_written_relation(get_text(left.span.end..right.span.start));
                format!("{} {relation} {}", get_text(left.span.range()), get_text(right.span.range()))
            }
        };
        let facts = outcome.conditions.iter().filter(|condition| !condition.starts_with("\\text"));
        self.findings.suggestions.extend(facts.map(|fact| format!("add `derivcheck: given {fact}` in a comment")));
        self.findings.steps.push(RawStep {
            outcome,
            claim: whole.split_whitespace().collect::<Vec<_>>().join(" "),
            heading: get_text(self.get_block().heading.clone()).trim().to_owned(),
            uses,
            left: left.span.start,
            range: right.span.range(),
        });
    }
}

/// The relation in the text between two sides, without its layout and notes. Sides that lie apart are equal.
fn find_written_relation(between: &str) -> String {
    let bare = between.replace("\\\\", " ").replace('&', " ");
    match bare.split_whitespace().collect::<Vec<_>>()[..] {
        [only] if !only.contains(['{', '$']) => only.to_owned(),
        _ => ["\\propto", "\\leq", "\\geq", "\\approx", "\\sim"]
            .into_iter()
            .find(|sign| !bare.contains('=') && bare.contains(sign))
            .unwrap_or("=")
            .to_owned(),
    }
}
