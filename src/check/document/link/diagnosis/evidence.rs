//! Whether the text asserts a failed obligation, and what shows that the failure is the author's error.

use super::modulo_constant;
use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::failure::{FailedAttempts, FailedObligation, RepairedFailure};
use crate::check::document::link::obligation::{Obligation, ObligationKind};
use crate::check::document::link::term_queries::{collect_symbols, count_unmatched_symbols, has_probability};
use crate::check::repair::EditKind;
use crate::check::rounding::{Agreement, compare_rounded, has_decimal};
use crate::conventions::Convention;
use crate::elaborate;
use crate::hir::{Marker, Role, predicates};
use crate::resolve::{Fact, Origin};
use crate::syntax::{Kind, Relation, Tree, queries};
use crate::term::{self, Op, Term, TermArena};
use std::collections::BTreeSet;

impl<'t> StepChecker<'_, 't> {
    /// Those of `failures` that the text asserts, with the fewest unmatched symbols first.
    pub fn select_asserted<'f, 'a>(
        &self,
        step: &ChainStep<'t>,
        failures: &'f [FailedObligation<'t, 'a>],
    ) -> Vec<&'f FailedObligation<'t, 'a>> {
        let mut asserted: Vec<_> = failures.iter().filter(|failure| self.is_asserted(step, failure, false)).collect();
        asserted.sort_by_cached_key(|failure| count_unmatched_symbols(&failure.reading.problem));
        asserted
    }

    /// Those of `failures` that restate an earlier value as a consequence, with no word of rewriting.
    pub fn select_consequences<'f, 'a>(
        &self,
        step: &ChainStep<'t>,
        failures: &'f [FailedObligation<'t, 'a>],
    ) -> Vec<&'f FailedObligation<'t, 'a>> {
        let is_consequence = |failure: &&FailedObligation<'t, 'a>| {
            failure.obligation.kind == ObligationKind::Restatement
                && count_unmatched_symbols(&failure.reading.problem) == 0
                && self.is_asserted(step, failure, true)
                && !self.is_asserted(step, failure, false)
        };
        failures.iter().filter(|_| self.block.is_display).filter(is_consequence).collect()
    }

    fn is_asserted(&self, step: &ChainStep<'t>, failure: &FailedObligation<'t, '_>, accepts_consequence: bool) -> bool {
        let FailedObligation { obligation, reading } = failure;
        let discourse = self.block.discourse;
        let is_other_case = discourse.lead_in.contains(Marker::Otherwise);
        // What an earlier passage or another case says may be about other things.
        let is_local = obligation.equations.iter().all(|fact| {
            let is_other_value =
                fact.get_equation().is_some_and(|(name, _, value)| name == step.left && predicates::is_literal(value))
                    || is_other_case && fact.origin == Origin::Hypothesis;
            fact.formula >= self.block.passage_start
                && (!fact.is_conditional || fact.origin == Origin::Hypothesis)
                && !is_other_value
        });
        // An author who writes `≈` or `≤` in a chain means its `=` exactly.
        let has_inexact_link =
            step.statement.tree.links().any(|link| link.relation == Relation::Approximate || link.relation.is_order());
        let distributions = reading.problem.facts.iter().flat_map(|fact| fact.proposition.find_all(Op::Distribution));
        let is_moment = step.opens_chain() && has_probability(reading.problem.claim);
        let may_be_reparametrised = distributions
            .filter(|_| is_moment)
            .chain(reading.problem.claim.find_all(Op::Distribution))
            .map(Term::name)
            .any(|name| Convention::Reparametrised.contains(name));
        if !is_local
            || may_be_reparametrised
            || reading.uninterpreted.is_some()
            || step.role == Role::Quotation
            || step.opens_chain()
                && self.block.is_display
                && self.is_first_row(step)
                && discourse.lead_in.contains(Marker::Reason)
                && reading.problem.claim.has(Op::Symbol)
                && obligation.equations.len() == obligation.required_count
            || step.opens_chain()
                && discourse.lead_in.contains(Marker::Rescaled)
                && queries::any(step.left, &queries::is_derivative)
            || discourse.markers.contains(Marker::Approximation) && !has_inexact_link
        {
            return false;
        }
        let is_closed = || count_unmatched_symbols(&reading.problem) == 0;
        let is_contrasted = discourse.paragraph.contains(Marker::Contrast) && self.is_first_row(step);
        let is_new_value = step.is_stipulated(self.block) || is_contrasted || step.statement.is_conditional;
        let claim = reading.problem.claim;
        // An equation about an unspecified function states a property of it.
        let is_property = obligation.equations.is_empty()
            && claim
                .find_all(Op::Symbol)
                .iter()
                .any(|symbol| symbol.role() == Some(term::Role::Function) && !claim.has(Op::Prob));
        match obligation.kind {
            ObligationKind::Written if step.opens_chain() && is_property => false,
            ObligationKind::Written if step.opens_chain() && !claim.has(Op::Symbol) && !claim.has(Op::Label) => {
                // Nobody stipulates the value of a definite integral.
                matches!(step.role, Role::Derived | Role::Definition | Role::Goal)
                    || step.role == Role::Hypothesis && self.block.is_display && claim.has(Op::Integral)
            }
            // `f'(x) = … = 0` and `f'(x) = 0 = …` are conditions.
            ObligationKind::Written if !step.opens_chain() => {
                let is_stationary = predicates::is_zero(step.right) && queries::any(step.head, &queries::is_derivative);
                let is_condition = step.role == Role::Condition
                    && (!self.block.is_display || [step.left, step.right].into_iter().any(is_atomic));
                !is_condition && !predicates::is_zero(step.left) && !is_stationary
            }
            ObligationKind::Written if predicates::is_name(step.left) => {
                let is_computed = queries::is_derivative(step.left)
                    || predicates::split_call(step.left).is_none_or(|(head, _)| predicates::is_moment(head))
                        && !predicates::is_symbol(step.left);
                let is_reciprocal = step.left.kind == Kind::Sup && queries::strip_minus(&step.left.parts[1]).is_some();
                // A built-in function has one definition, however the text introduces it.
                let is_built_in = predicates::split_call(step.left).is_some()
                    && obligation.equations.is_empty()
                    && step.role == Role::Definition
                    && !step.statement.is_conditional
                    && !has_probability(claim)
                    && !claim.has(Op::Density);
                (!is_new_value || is_built_in)
                    && (is_closed() || self.is_evaluation(step, failure))
                    && (is_reciprocal || is_computed || obligation.equations.is_empty() || self.is_rewritten(step))
            }
            ObligationKind::Written => {
                !step.is_stipulated(self.block) && (is_closed() || self.is_evaluation(step, failure))
            }
            ObligationKind::Restatement => {
                let is_announced = self.is_rewritten(step) || accepts_consequence && step.statement.is_consequence;
                let is_earlier = self.symbols.find_values(step.left).iter().any(|fact| {
                    fact.formula >= self.block.passage_start
                        && !fact.is_conditional
                        && fact.get_equation().is_some_and(|(.., value)| std::ptr::eq(value, obligation.left))
                });
                // Nobody writes a formula again only to change a number or a sign, unless that is the point.
                let is_variant = is_variant(obligation.left, obligation.right)
                    || modulo_constant::is_objective_name(step.head)
                        && has_same_letters(obligation.left, obligation.right);
                let are_numbers = [obligation.left, obligation.right].into_iter().any(predicates::is_literal);
                is_earlier
                    && !are_numbers
                    && !is_new_value
                    && is_announced
                    && !is_variant
                    && !predicates::is_zero(step.left)
            }
            ObligationKind::Implication => {
                let is_solving =
                    !is_contrasted && matches!(step.role, Role::Derived | Role::Definition | Role::Instance);
                let is_known = |letter: &&str| queries::mentions_name(obligation.left, letter);
                let has_no_new_symbol =
                    is_closed() || predicates::collect_letters(obligation.right).iter().all(is_known);
                // `α_t = …` after an equation in `α` may rename the unknown.
                let is_renamed =
                    predicates::is_symbol(step.left) && !queries::any(obligation.left, &|node| node == step.left);
                is_solving
                    && !is_renamed
                    && step.statement.is_consequence
                    && has_no_new_symbol
                    && !is_variant(obligation.left, obligation.right)
            }
        }
    }

    /// Whether the text presents the link as another form of what came before.
    fn is_rewritten(&self, step: &ChainStep<'t>) -> bool {
        let discourse = self.block.discourse;
        if self.is_first_row(step) {
            discourse.lead_in.contains(Marker::Rewriting)
                || discourse.is_adjacent
                || !self.block.references.is_empty() && step.statement.is_consequence
        } else {
            step.statement.is_consequence
        }
    }

    /// Whether the text introduces the link, and it has symbols that the text may give any meaning.
    fn is_stipulation(&self, step: &ChainStep<'t>, failure: &FailedObligation<'t, '_>) -> bool {
        step.opens_chain() && step.is_stipulated(self.block) && failure.reading.problem.claim.has(Op::Symbol)
    }

    /// Whether a repair is the only evidence against a step that a missed fact would explain just as well.
    pub fn is_weak_evidence(
        &self,
        step: &ChainStep<'t>,
        repaired: &RepairedFailure<'_, 't, '_>,
        attempts: &FailedAttempts<'t, '_>,
    ) -> bool {
        let (obligation, kind) = (&repaired.failure.obligation, &repaired.repair.kind);
        let is_particular = |fact: &Fact<'t>| {
            fact.get_equation()
                .is_some_and(|(name, _, value)| predicates::is_symbol(name) && predicates::is_literal(value))
        };
        let has_undecided_premises = attempts.undecided.iter().any(|open| {
            open.obligation.kind == obligation.kind && open.obligation.equations.len() > obligation.equations.len()
        });
        let is_defined_name = |side: &Tree| {
            predicates::is_symbol(side)
                || predicates::split_call(side).is_some_and(|(head, _)| !predicates::is_operator(head))
                    && !elaborate::is_distribution(side)
        };
        let names_value = !step.opens_chain() && [step.left, step.right].into_iter().any(is_defined_name);
        let is_unannounced =
            obligation.kind == ObligationKind::Restatement && !self.block.discourse.lead_in.contains(Marker::Identity);
        has_undecided_premises
            || *kind == EditKind::Font
            || self.is_stipulation(step, repaired.failure)
            || step.role == Role::Hypothesis && (step.opens_chain() || !self.block.is_display)
            || obligation.equations.iter().any(is_particular)
            || *kind != EditKind::Sign && (names_value || is_unannounced)
    }

    /// Whether the sides before and after the right side agree, so that it alone is wrong.
    pub fn is_enclosed<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> bool {
        let FailedObligation { obligation, reading } = failure;
        let is_inner_side = obligation.relation == Relation::Equal
            && !is_atomic(step.right)
            && !(step.opens_chain() && obligation.kind == ObligationKind::Written);
        let Some(next) = step.next.filter(|_| is_inner_side) else { return false };
        let is_in_neighbours =
            |name: &str| [obligation.left, next].into_iter().any(|side| queries::mentions_name(side, name));
        let skipping_obligation = Obligation { right: next, ..obligation.clone() };
        // `m` is another symbol than `m_1`.
        let is_new = |symbol: &Term<'a>| {
            symbol.role() == Some(term::Role::Value)
                && skipping_obligation
                    .elaborate_obligation(terms)
                    .is_ok_and(|skipping| !skipping.problem.claim.contains(*symbol))
        };
        !queries::any(step.right, &|node| node.name().is_some_and(|name| !is_in_neighbours(name)))
            && skipping_obligation.verify_interpretations(terms, false).is_some()
            && (count_unmatched_symbols(&reading.problem) == 0
                || !collect_symbols(reading.problem.claim).iter().any(is_new))
    }

    /// Whether nothing that the text may have said elsewhere could make the step true.
    pub fn is_self_contained(&self, step: &ChainStep<'t>, failure: &FailedObligation<'t, '_>) -> bool {
        let claim = failure.reading.problem.claim;
        let &[left, right] = claim.args() else { return false };
        if self.is_stipulation(step, failure) {
            return false;
        }
        if self.is_evaluation(step, failure) || self.is_substitution(step, failure) {
            return true;
        }
        let symbols = collect_symbols(left);
        let has_unspecified_semantics = [Op::Prob, Op::Distribution, Op::Expect, Op::Covariance, Op::MatMul, Op::Derivative].iter().any(|&op| claim.has(op))
            // A mean or an estimate is tied to the other symbols by its accent alone.
            || symbols.iter().any(|symbol| matches!(symbol.role(), Some(term::Role::Function | term::Role::Set)) || symbol.name().contains('{'));
        // An opening equation with one unknown, or after another equation, is there to be solved.
        // An opening equation between members of one family is a constraint on them.
        let has_members = symbols.iter().any(|symbol| symbol.role() != Some(term::Role::Value));
        let is_announced = self.block.discourse.markers.contains(Marker::Identity)
            && !predicates::is_symbol(step.left)
            && !step.statement.is_conditional;
        let is_identity = !step.opens_chain()
            || step.implication.is_none()
                && (is_announced || symbols.len() != 1 && !predicates::is_name(step.left) && !has_members);
        // A family may have a structure that the text states in words, which a shift of its index uses.
        let has_series = claim.has(Op::Infinity) && has_members;
        failure.obligation.kind == ObligationKind::Written
            && failure.obligation.equations.is_empty()
            && step.relation == Relation::Equal
            && is_identity
            && symbols == collect_symbols(right)
            && !has_unspecified_semantics
            && !has_series
            && !self.symbols.has_member_value(step.left)
            && !may_use_first_link(step)
            && [step.left, step.right].into_iter().all(|side| {
                !self.symbols.has_equation_about(side, None)
                    && (symbols.is_empty() && claim.op() == Op::Eq && left.is_scalar() || !has_decimal(side))
            })
    }

    /// Whether a failure with no repair is likely an error: both sides have the same symbols, and no fact applies.
    pub fn is_suspect(
        &self,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, '_>,
        attempts: &FailedAttempts<'t, '_>,
    ) -> bool {
        let FailedObligation { obligation, reading } = failure;
        let claim = reading.problem.claim;
        let is_plain = |symbol: &Term<'_>| symbol.is_scalar() && symbol.role() == Some(term::Role::Value);
        let is_compared = obligation.kind == ObligationKind::Written
            && !step.opens_chain()
            && collect_symbols(claim).iter().all(is_plain)
            && !has_probability(claim)
            && ![Op::Indicator, Op::If, Op::ArgMax, Op::ArgMin, Op::Supremum, Op::Infimum]
                .iter()
                .any(|&op| claim.has(op));
        is_compared
            && obligation.relation == Relation::Equal
            && attempts.undecided.is_empty()
            && count_unmatched_symbols(&reading.problem) == 0
            && ![obligation.left, obligation.right].into_iter().any(is_atomic)
            && !may_use_first_link(step)
    }

    /// Whether the right side is the wrong number for the values that its own example declares.
    pub fn is_wrong_arithmetic<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        obligation: &Obligation<'t>,
    ) -> bool {
        let is_own_value = |fact: &Fact<'t>| {
            fact.origin == Origin::Definition
                && fact.get_equation().is_some_and(|(.., value)| predicates::is_literal(value))
        };
        obligation.kind == ObligationKind::Written
            && self.block.is_display
            && predicates::is_literal(step.right)
            && !predicates::is_zero(step.right)
            && !predicates::is_name(step.left)
            && !obligation.equations.is_empty()
            && obligation.equations.iter().all(is_own_value)
            && matches!(
                obligation.with_request(|request| compare_rounded(terms, request)),
                Some(Agreement::Different(_))
            )
    }

    /// Whether the text says that the step substitutes the equations that it cites, and they are its premises.
    fn is_substitution(
        &self,
        step: &ChainStep<'t>,
        FailedObligation { obligation, reading }: &FailedObligation<'t, '_>,
    ) -> bool {
        let is_cited = |fact: &Fact<'t>| fact.scope_end == usize::MAX;
        let known = [obligation.left].into_iter().chain(obligation.equations.iter().map(|fact| fact.tree));
        let mut substituted: BTreeSet<&str> = known.flat_map(predicates::collect_letters).collect();
        let names =
            obligation.equations.iter().filter_map(Fact::get_equation).map(|(name, ..)| predicates::get_stem(name));
        let written = predicates::collect_letters(step.right);
        substituted.retain(|letter| written.contains(letter) || !names.clone().any(|name| name == *letter));
        obligation.kind == ObligationKind::Restatement
            && self.block.discourse.lead_in.contains(Marker::Rewriting)
            && !obligation.equations.is_empty()
            && obligation.equations.iter().all(is_cited)
            && substituted == written
            && ![Op::MatMul, Op::Sum, Op::Prob, Op::Expect].iter().any(|&op| reading.problem.claim.has(op))
    }

    /// Whether the left side is a derivative or an integral of an explicit formula, and the right side its value.
    fn is_evaluation<'a>(
        &self,
        step: &ChainStep<'t>,
        FailedObligation { obligation, reading }: &FailedObligation<'t, 'a>,
    ) -> bool {
        let claim = reading.problem.claim;
        let (Op::Eq, &[left, right]) = claim.view() else { return false };
        let operators = [Op::Derivative, Op::Integral].map(|op| left.find_all(op)).concat();
        // The definition of a function is part of the formula that calls it.
        let facts = reading.problem.facts.iter();
        let definitions = facts.filter(|fact| fact.source >= Some(obligation.declarations.len()));
        let operands: Vec<_> = definitions.map(|fact| fact.proposition).chain([left]).collect();
        let is_defined = |symbol: &Term<'a>| {
            let mut names = obligation.equations.iter().filter_map(Fact::get_equation);
            symbol.role() == Some(term::Role::Function)
                && names.any(|(name, ..)| predicates::get_stem(name) == symbol.name())
        };
        let is_explicit = |symbol: &Term<'a>| {
            matches!(symbol.role(), Some(term::Role::Value | term::Role::Subscripted | term::Role::Superscripted))
                && operands.iter().any(|operand| operand.contains(*symbol))
                // A matrix may be symmetric without a declaration.
                && (symbol.is_scalar() || symbol.shape().is_column())
        };
        let is_function_definition = |fact: &Fact<'t>| {
            fact.origin == Origin::Definition
                && fact.get_equation().is_some_and(|(name, ..)| predicates::split_call(name).is_some())
        };
        let is_plain = obligation.equations.len() == obligation.required_count
            && !obligation.equations.iter().any(is_function_definition);
        // A number on the right may be a condition on the parameters.
        let is_condition = right.is_constant() && !left.is_constant();
        obligation.kind == ObligationKind::Written
            && !operators.is_empty()
            && operators
                .iter()
                .all(|operator| operator.domain().op() == Op::Lambda && operator.domain().body().loose_depth() > 0)
            && ![Op::Derivative, Op::Integral].iter().any(|&op| right.has(op))
            // A derivative by an entry may leave a sum over repeated indices unwritten.
            && left.find_all(Op::Derivative).iter().all(|derivative| !matches!(derivative.body().op(), Op::Entry | Op::Apply))
            && !is_condition
            // A derivative of a named function by a vector may be a row or a column.
            && (is_plain || left.is_scalar() && right.is_scalar())
            && operands.iter().chain([&right]).all(|&part| {
                !has_probability(part) && collect_symbols(part).iter().all(|symbol| is_explicit(symbol) || is_defined(symbol))
            })
            && obligation.equations[obligation.required_count..].iter().all(is_function_definition)
            && !self.symbols.has_equation_about(step.right, None)
            && !has_decimal(step.right)
    }
}

fn is_atomic(side: &Tree) -> bool {
    predicates::is_literal(side) || predicates::is_name(side)
}

/// Whether a later link mentions the head of its chain, as one that unrolls a recurrence does.
fn may_use_first_link(step: &ChainStep<'_>) -> bool {
    let name = predicates::get_stem(step.head);
    !step.opens_chain()
        && predicates::is_symbol(step.head)
        && [step.left, step.right].iter().any(|side| queries::mentions_name(side, name))
}

/// Whether two trees differ only in their numbers and signs.
fn is_variant(a: &Tree, b: &Tree) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Number(_), Kind::Number(_)) => true,
        (Kind::Signed(_), Kind::Signed(_)) => is_variant(&a.parts[0], &b.parts[0]),
        _ => {
            a.kind == b.kind
                && a.parts.len() == b.parts.len()
                && a.parts.iter().zip(&b.parts).all(|(a, b)| is_variant(a, b))
        }
    }
}

/// Whether two trees have the same letters in the same order.
fn has_same_letters(a: &Tree, b: &Tree) -> bool {
    let [a, b] = [a, b].map(|side| {
        let mut names = Vec::new();
        side.walk(&mut |node| names.extend(node.name()));
        names
    });
    a == b
}
