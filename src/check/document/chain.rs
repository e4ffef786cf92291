//! The state of an open chain of relations.

use super::link::chain_step::ChainStep;
use super::link::verification::REPEATED;
use crate::check::findings::RawStep;
use crate::check::outcome::Verdict;
use crate::hir::{Role, predicates};
use crate::resolve::Origin;
use crate::syntax::{Relation, Tree};

/// The chain that a formula continues if it starts with a relation.
#[derive(Clone, Copy)]
pub struct Chain<'t> {
    pub head: &'t Tree,
    pub last: &'t Tree,
    /// The role of its first link.
    pub role: Role,
    /// How `head` relates to `last`, while that is `=` or `∝`.
    pub overall: Option<Relation>,
    /// The link that led to `last` is an equality that holds.
    pub holds: bool,
    /// The side before `last` selected its interpretation, so that its text alone does not.
    pub is_pinned: bool,
    /// The side before `last`, if `last` is refuted.
    pub before_error: Option<&'t Tree>,
    pub has_error: bool,
    /// Each link so far was decided without a fact from the text.
    pub is_identity: bool,
    /// Its first link restates an earlier value of `head`, which therefore stays the same symbol.
    pub is_restatement: bool,
}

impl<'t> Chain<'t> {
    pub fn new(head: &'t Tree, role: Role) -> Self {
        Chain {
            head,
            last: head,
            role,
            overall: Some(Relation::Equal),
            holds: false,
            is_pinned: false,
            before_error: None,
            has_error: false,
            is_identity: true,
            is_restatement: false,
        }
    }

    pub fn advance_chain(&mut self, step: &ChainStep<'t>, result: &RawStep) {
        let verdict = result.outcome.verdict;
        let (holds, is_wrong) = (matches!(verdict, Verdict::Proved | Verdict::Tested), result.outcome.is_wrong());
        self.holds = holds && !step.relation.is_order();
        self.before_error = (is_wrong && step.relation == Relation::Equal).then_some(step.left);
        self.has_error |= is_wrong;
        self.is_identity &= (holds || is_wrong) && result.uses.is_empty();
        self.is_restatement |= step.opens_chain() && verdict != Verdict::Assumed || result.outcome.reason == REPEATED;
        self.overall = match (self.overall, step.relation) {
            (overall, Relation::Equal | Relation::Defined | Relation::Demanded) => overall,
            (Some(_), Relation::Proportional) => Some(step.relation),
            _ => None,
        };
    }

    /// The origin of what it states, or `None` if it is a premise for nothing.
    pub fn get_origin(&self, value: &Tree) -> Option<Origin> {
        Some(match self.role {
            Role::Condition | Role::Assignment | Role::Goal | Role::Quotation => return None,
            _ if self.has_error => Origin::Refuted,
            Role::Instance => Origin::Instance,
            Role::Hypothesis => Origin::Hypothesis,
            Role::Definition
                if !predicates::is_literal(value) || std::ptr::eq(value, self.last) && !self.is_restatement =>
            {
                Origin::Definition
            }
            Role::Definition | Role::Derived => Origin::Derived,
        })
    }
}
