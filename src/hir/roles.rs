//! Gives each statement of a formula its role, from its form and from the words around it.

use super::Markers;
use super::predicates::{self, is_fact};
use super::{Discourse, DiscourseRole, Marker, Role, ScopeKind, Statement};
use crate::syntax::{Kind, Qualifier, Relation, Tree, queries};

/// What the role of a statement depends on, besides its form.
#[derive(Clone, Copy)]
pub struct RoleContext {
    pub discourse: Discourse,
    pub scope: Option<ScopeKind>,
    /// It is in the conclusion of a theorem.
    pub is_conclusion: bool,
}

/// The state that a statement passes to its parts.
#[derive(Clone)]
struct Inherited {
    cue: Option<DiscourseRole>,
    role: Option<Role>,
    conditions: Vec<Tree>,
    is_consequence: bool,
    is_conditional: bool,
    has_ignored_clause: bool,
}

/// Splits the `trees` of one formula into statements. `text` is the document's. Scopes are set later.
pub fn classify_statements(trees: Vec<Tree>, text: &str, context: RoleContext) -> Vec<Statement> {
    let discourse = context.discourse;
    let (mut statements, mut label_end, mut has_witness) = (Vec::new(), None, false);
    for (row, tree) in trees.into_iter().enumerate() {
        // What follows `∃` holds for some value only.
        has_witness |= queries::any(&tree, &|node| node.kind == Kind::Exists && node.parts.len() == 1);
        // `H_0: μ = 0`
        let separator = label_end.and_then(|end| text.get(end..tree.span.start));
        let is_labelled = separator.is_some_and(|separator| separator.contains(':') || separator.contains("\\colon"));
        label_end = (tree.kind == Kind::Sub && predicates::is_symbol(&tree)).then_some(tree.span.end);
        let is_implied = discourse.leading_relation == Some(Relation::Implies);
        let inherited = Inherited {
            cue: discourse.cue,
            role: (is_labelled || has_witness).then_some(Role::Condition),
            conditions: Vec::new(),
            is_consequence: row > 0
                || is_implied
                || discourse.cue == Some(DiscourseRole::Result)
                || [Marker::Rewriting, Marker::Stationarity].iter().any(|&marker| discourse.lead_in.contains(marker)),
            is_conditional: false,
            has_ignored_clause: false,
        };
        split_statement(tree, inherited, context, &mut statements);
    }
    statements
}

fn split_statement(mut tree: Tree, mut inherited: Inherited, context: RoleContext, statements: &mut Vec<Statement>) {
    match tree.kind {
        Kind::Qualified(qualifier)
            if let Ok([body, clause]) = <[Tree; 2]>::try_from(std::mem::take(&mut tree.parts)) =>
        {
            let clauses = if clause.kind == Kind::And { clause.parts } else { vec![clause] };
            let is_range = |clause: &Tree| {
                predicates::is_list(clause)
                    || queries::split_list(clause).iter().all(|item| {
                        predicates::is_symbol(item) && item.name().is_none_or(|_| matches!(item.kind, Kind::Letter(_)))
                            || queries::is_separator(item)
                    })
            };
            let (facts, others): (Vec<Tree>, Vec<Tree>) = clauses.into_iter().partition(is_fact);
            inherited.has_ignored_clause |= !others.iter().all(is_range);
            let restricts = facts.iter().any(|fact| fact.links().any(|link| link.relation != Relation::In));
            inherited.is_conditional |= qualifier == Qualifier::If || qualifier == Qualifier::For && restricts;
            if qualifier == Qualifier::If {
                inherited.role = inherited.role.or(Some(Role::Goal));
            }
            let definitions = if qualifier == Qualifier::Where { facts.clone() } else { Vec::new() };
            inherited.conditions.extend(facts);
            split_statement(body, inherited, context, statements);
            statements.extend(definitions.into_iter().map(Statement::new_clause));
        }
        Kind::Exists => {
            tree.parts.into_iter().for_each(|part| split_statement(part, inherited.clone(), context, statements))
        }
        Kind::And => {
            inherited.is_consequence = false;
            tree.parts.into_iter().for_each(|part| split_statement(part, inherited.clone(), context, statements));
        }
        Kind::Chain if tree.links().any(|link| link.relation.is_connective()) => {
            // A distribution and its consequence, quoted together, are a general rule and say nothing of this text's
            // symbols.
            let is_rule = tree.parts[0].links().any(|link| link.relation == Relation::Follows);
            let is_equivalence = tree.links().all(|link| link.relation == Relation::Iff) && !tree.parts[0].is_missing();
            let is_start_free = !tree.parts[0].is_missing();
            for (position, part) in tree.parts.into_iter().step_by(2).enumerate().filter(|(_, part)| !part.is_missing())
            {
                let mut own = inherited.clone();
                if position > 0 {
                    (own.cue, own.is_consequence) = (Some(DiscourseRole::Result), true);
                }
                // The first operand is a premise of the others.
                let is_premise = is_equivalence
                    || position == 0 && is_start_free && !inherited.is_consequence && part.parts.len() == 3;
                let is_definition = part.links().next().is_some_and(|link| predicates::is_name(link.left));
                own.role = own
                    .role
                    .or(is_rule.then_some(Role::Goal))
                    .or((is_premise && !is_definition).then_some(Role::Condition));
                own.is_conditional |= is_equivalence;
                split_statement(part, own, context, statements);
            }
        }
        _ => {
            let role = select_role(&tree, &inherited, context);
            let Inherited { conditions, is_consequence, is_conditional, has_ignored_clause, .. } = inherited;
            statements.push(Statement {
                tree,
                role,
                conditions,
                scope_end: 0,
                is_conditional,
                is_consequence,
                has_ignored_clause,
            });
        }
    }
}

fn select_role(tree: &Tree, inherited: &Inherited, context: RoleContext) -> Role {
    let markers = context.discourse.markers;
    if markers.contains(Marker::Denial) {
        return Role::Quotation;
    }
    if let Some(role) = inherited.role {
        return role;
    }
    let link = tree
        .links()
        .next()
        .filter(|link| !link.left.is_missing() && context.discourse.leading_relation != Some(Relation::Equal));
    let Some(link) = link else {
        let is_property = matches!(tree.kind, Kind::Property(_));
        return if context.is_conclusion {
            Role::Goal
        } else if is_property {
            Role::Hypothesis
        } else {
            Role::Derived
        };
    };
    let is_equation = matches!(link.relation, Relation::Equal | Relation::Defined | Relation::Proportional);
    let is_named = is_equation && predicates::is_name(link.left);
    let is_value = is_equation && predicates::is_symbol(link.left) && predicates::is_literal(link.right);
    let is_update = link.relation == Relation::Equal && predicates::is_update(link.left, link.right);
    match inherited.cue {
        _ if link.relation == Relation::Assigned || is_update => Role::Assignment,
        // `X | Y = y` names a conditional variable.
        _ if link.relation == Relation::Equal && predicates::is_conditioned(link.left) && tree.parts.len() == 3 => {
            Role::Quotation
        }
        // The parameters may not be those of the table.
        _ if link.relation == Relation::Follows && has_other_parameters(link.right, markers) => Role::Condition,
        _ if markers.contains(Marker::Equivalence) || link.relation == Relation::Demanded => Role::Condition,
        Some(DiscourseRole::Goal) => Role::Goal,
        Some(DiscourseRole::Condition) if !is_named || predicates::is_literal(&tree.parts[tree.parts.len() - 1]) => {
            Role::Condition
        }
        _ if context.scope == Some(ScopeKind::Figure) => Role::Instance,
        _ if context.is_conclusion && !matches!(inherited.cue, Some(DiscourseRole::Define | DiscourseRole::Assume)) => {
            Role::Goal
        }
        Some(DiscourseRole::Instance) if is_value => Role::Instance,
        Some(DiscourseRole::Case)
            if !is_named
                || is_value
                || predicates::is_symbol(link.right)
                || !context.discourse.lead_in.contains(Marker::General) =>
        {
            Role::Hypothesis
        }
        Some(DiscourseRole::Define | DiscourseRole::Assume) if is_named => Role::Definition,
        Some(DiscourseRole::Define | DiscourseRole::Assume) => Role::Hypothesis,
        _ if is_value => Role::Instance,
        _ if is_named || link.relation == Relation::Defined => Role::Definition,
        _ if !is_equation && !link.relation.is_order() => Role::Hypothesis,
        _ => Role::Derived,
    }
}

/// Whether the sentence describes the parameters of `distribution` otherwise than `distributions.laws` does.
fn has_other_parameters(distribution: &Tree, markers: Markers) -> bool {
    let name = predicates::plain(distribution).trim_start_matches('\\');
    let has_variants = predicates::is_reparametrised(distribution);
    let spread = predicates::split_call(distribution).and_then(|(_, group)| group.parts.get(2));
    let is_variance = |spread: &Tree| predicates::any(spread, &|node| node.kind == Kind::Sup);
    !predicates::has_reciprocal(distribution)
        && (markers.contains(Marker::Parametrisation) || markers.contains(Marker::Scale) && has_variants)
        || markers.contains(Marker::Deviation)
            && name.starts_with('N')
            && spread.is_some_and(|spread| !is_variance(spread) && !crate::syntax::queries::is_number(spread, "1"))
}

impl Statement {
    /// A statement of a `where` clause, or one in words.
    pub(super) fn new_clause(tree: Tree) -> Statement {
        let is_definition = tree.links().next().is_some_and(|link| {
            matches!(link.relation, Relation::Equal | Relation::Defined) && predicates::is_name(link.left)
        });
        Statement {
            tree,
            role: if is_definition { Role::Definition } else { Role::Hypothesis },
            conditions: Vec::new(),
            scope_end: 0,
            is_conditional: false,
            is_consequence: false,
            has_ignored_clause: false,
        }
    }
}
