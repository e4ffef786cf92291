//! Builds the obligations of a link: each goal with each selection of premises.

use super::chain_step::ChainStep;
use super::checker::StepChecker;
use super::obligation::{Obligation, ObligationKind};
use super::premise_selection::{PremiseSelection, PremiseSelector};
use crate::conventions::Convention;
use crate::elaborate::Interpretation;
use crate::hir::{Marker, Role, predicates};
use crate::resolve::keys::get_name_key;
use crate::resolve::{Fact, Origin};
use crate::syntax::{Kind, Relation, Tree, queries};
use crate::term::{Op, Term};

/// How many earlier values of a name a link is compared with.
const MAX_RESTATED_VALUES: usize = 3;

impl<'t> StepChecker<'_, 't> {
    /// The obligations of a link, from the fewest premises to the most. They are built on demand.
    pub fn iter_obligations(&self, step: &ChainStep<'t>) -> impl Iterator<Item = Obligation<'t>> {
        let mut goals = vec![(ObligationKind::Written, (step.left, step.relation, step.right))];
        if step.opens_chain() {
            let values = self.symbols.find_values(step.left);
            for (_, relation, value) in values.iter().take(MAX_RESTATED_VALUES).filter_map(Fact::get_equation) {
                let relation = if relation == Relation::Proportional { relation } else { step.relation };
                goals.push((ObligationKind::Restatement, (value, relation, step.right)));
            }
            // `0 = A` may turn into `0 = B` where `A` is not `B`.
            let is_new = |(previous, _): &(&Tree, &Tree)| {
                goals.len() == 1 || predicates::is_zero(step.left) || previous.parts.first() != Some(step.left)
            };
            let implication = step.implication.filter(is_new);
            goals.extend(
                implication.map(|(previous, own)| (ObligationKind::Implication, (previous, Relation::Implies, own))),
            );
            goals.retain(|(kind, _)| step.role != Role::Assignment || *kind == ObligationKind::Implication);
        }
        // The value of the left side is a goal of its own, and so no premise of the others.
        let is_restated = goals.iter().any(|(kind, _)| *kind == ObligationKind::Restatement);
        let selectors: Vec<_> = goals
            .into_iter()
            .map(|(kind, goal)| {
                let selector = PremiseSelector {
                    excluded_name: is_restated.then(|| get_name_key(step.left)),
                    ..self.build_selector(goal)
                };
                let required = selector.select_required();
                (kind, goal, selector, required)
            })
            .collect();
        let selections = [
            PremiseSelection::None,
            PremiseSelection::Differing,
            PremiseSelection::Minimal,
            PremiseSelection::Transitive,
        ];
        let mut built: Vec<Obligation<'t>> = Vec::new();
        let pairs = selections.into_iter().flat_map({
            let count = selectors.len();
            move |selection| (0..count).map(move |index| (selection, index))
        });
        pairs
            .map(move |(selection, index)| {
                let (kind, goal, selector, required) = &selectors[index];
                self.assemble_obligation(*kind, *goal, selector.select_premises(required, selection), required.len())
            })
            .filter(|obligation| {
                !(obligation.kind == ObligationKind::Written
                    && step.opens_chain()
                    && obligation.equations.is_empty()
                    && is_name_definition(step))
            })
            .flat_map(|obligation| {
                let options = self.find_variables(step.head, obligation.relation, obligation.right);
                options.into_iter().map(move |wrt| Obligation { wrt, ..obligation.clone() })
            })
            .filter(move |obligation| {
                let is_new = !built.iter().any(|earlier| earlier.is_same(obligation));
                built.extend(is_new.then(|| obligation.clone()));
                is_new
            })
    }

    pub fn build_written(&self, step: &ChainStep<'t>) -> Obligation<'t> {
        self.build_obligation(ObligationKind::Written, (step.left, step.relation, step.right), PremiseSelection::None)
    }

    pub fn build_obligation(
        &self,
        kind: ObligationKind,
        goal: (&'t Tree, Relation, &'t Tree),
        selection: PremiseSelection,
    ) -> Obligation<'t> {
        let selector = self.build_selector(goal);
        let required = selector.select_required();
        self.assemble_obligation(kind, goal, selector.select_premises(&required, selection), required.len())
    }

    fn build_selector(&self, (left, _, right): (&'t Tree, Relation, &'t Tree)) -> PremiseSelector<'_, 't> {
        let is_arithmetic = predicates::is_literal(left) || predicates::is_literal(right);
        let instances_from = is_arithmetic.then_some(self.block.passage_start);
        PremiseSelector { symbols: self.symbols, sides: [left, right], excluded_name: None, instances_from }
    }

    fn assemble_obligation(
        &self,
        kind: ObligationKind,
        (left, relation, right): (&'t Tree, Relation, &'t Tree),
        mut equations: Vec<Fact<'t>>,
        mut required_count: usize,
    ) -> Obligation<'t> {
        if kind == ObligationKind::Implication {
            let is_restated = |fact: &Fact<'t>| {
                fact.get_equation()
                    .is_some_and(|(name, ..)| [left, right].iter().any(|side| side.parts.first() == Some(name)))
            };
            required_count -= equations[..required_count].iter().filter(|fact| is_restated(fact)).count();
            equations.retain(|fact| !is_restated(fact));
        }
        let trees: Vec<&Tree> = [left, right].into_iter().chain(equations.iter().map(|fact| fact.tree)).collect();
        let declarations = self.symbols.find_declarations(&trees);
        Obligation {
            kind,
            left,
            relation,
            right,
            declarations,
            omits_distributions: false,
            equations,
            required_count,
            wrt: Vec::new(),
        }
    }

    /// What `∝` or a closing `+ C` may be about: the arguments of `head` before its bar, or a likelihood's parameters.
    fn find_variables(&self, head: &'t Tree, relation: Relation, right: &Tree) -> Vec<Vec<&'t Tree>> {
        let is_constant = |term: &Tree| {
            term.parts
                .first()
                .and_then(Tree::name)
                .is_some_and(|name| Convention::AdditiveConstant.contains(name) || name.starts_with("const"))
        };
        let has_constant = matches!(relation, Relation::Proportional | Relation::UpToConstant)
            || right.kind == Kind::Sum && right.parts.last().is_some_and(is_constant);
        if let Some(variable) = self
            .block
            .variable
            .as_ref()
            .filter(|variable| has_constant && queries::any(head, &|node| node == *variable))
        {
            return vec![vec![variable]];
        }
        let (before, mut after) = predicates::collect_arguments(head);
        let is_parameter = |symbol: &&Tree| {
            let letter = predicates::plain(symbol);
            queries::is_greek(letter) || Convention::ModelParameter.contains(letter)
        };
        if !self.block.discourse.paragraph.contains(Marker::Likelihood)
            && (before.iter().any(is_parameter) || !after.iter().any(is_parameter))
        {
            after.clear();
        }
        let options: Vec<_> = [before, after].into_iter().filter(|option| has_constant && !option.is_empty()).collect();
        if options.is_empty() { vec![Vec::new()] } else { options }
    }

    /// `obligation` with the types that other scopes give the symbols which `reading` takes for plain scalars.
    pub fn add_suggested_types(
        &self,
        obligation: &Obligation<'t>,
        reading: &Interpretation<'_>,
    ) -> Option<Obligation<'t>> {
        let sides = [obligation.left, obligation.right];
        let mut scalars = reading.problem.claim.find_all(Op::Symbol);
        scalars.retain(|symbol| symbol.is_scalar() && symbol.role() == Some(crate::term::Role::Value));
        let is_declared = |letter: &str| {
            obligation
                .iter_premises()
                .any(|fact| fact.tree.parts.first().is_some_and(|subject| queries::mentions_name(subject, letter)))
        };
        let letters: Vec<&str> = scalars.into_iter().map(Term::name).filter(|letter| !is_declared(letter)).collect();
        let is_applied = |letter: &str| {
            let has_call = |node: &Tree| {
                queries::list_factors(node).array_windows().any(|[head, group]| {
                    queries::is_named(head, letter) && predicates::is_bracket(queries::strip_scripts(group))
                })
            };
            sides.iter().any(|side| queries::any(side, &has_call))
        };
        let is_relevant = |tree: &Tree| {
            let subject = tree.parts.first().and_then(Tree::name).filter(|letter| letters.contains(letter));
            subject.is_some_and(|letter| {
                if tree.kind == Kind::Property("function".into()) {
                    is_applied(letter)
                } else {
                    queries::is_capital(letter)
                }
            })
        };
        let mut facts = self.symbols.find_expired_types(&letters);
        facts.retain(|fact| is_relevant(fact.tree));
        let inferred = self.types.suggest_types(&sides).into_iter().filter(is_relevant);
        facts.extend(inferred.map(|tree| Fact::new_implicit(self.trees.alloc(tree), Origin::Inferred, usize::MAX)));
        (!facts.is_empty())
            .then(|| Obligation { declarations: [&obligation.declarations[..], &facts].concat(), ..obligation.clone() })
    }
}

/// Whether a link names its right side, so that nothing but an earlier equation could decide it.
fn is_name_definition(step: &ChainStep<'_>) -> bool {
    let name = predicates::get_stem(step.left);
    predicates::is_symbol(step.left) && !predicates::collect_letters(step.right).contains(name) && name != "e"
        || predicates::split_call(step.left).is_some_and(|(head, _)| {
            matches!(head.kind, Kind::Letter(_) | Kind::Sup | Kind::Prime) && Convention::DefinedFunction.contains(name)
        })
}
