//! Looks up the result of a link in the [`StepCache`], and stores it there.

use super::chain_step::ChainStep;
use super::checker::StepChecker;
use crate::check::findings::StepResult;
use crate::check::step_cache::{Entry, StepCache};
use crate::hir::{Discourse, predicates};
use crate::resolve::{Fact, Query, hash_tree};
use crate::syntax::Tree;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// The offsets that a result may name in `uses`.
fn collect_anchors(trees: &[Option<&Tree>], facts: &[Fact<'_>]) -> Vec<usize> {
    let get_value_start = |fact: &Fact<'_>| fact.get_equation().map(|(.., value)| value.span.start);
    let own = trees.iter().map(|tree| tree.map(|tree| tree.span.start));
    own.chain(facts.iter().flat_map(|fact| [fact.offset, get_value_start(fact)])).flatten().collect()
}

impl<'t> StepChecker<'_, 't> {
    /// The result that `cache` has for `step`, or else that of `check`, which checks it.
    pub fn check_cached(
        &self,
        cache: &StepCache,
        step: &ChainStep<'t>,
        before_error: Option<&'t Tree>,
        check: Option<impl FnOnce() -> StepResult>,
    ) -> Option<StepResult> {
        let previous = step.implication.map(|(previous, _)| previous);
        let trees = [Some(step.left), Some(step.right), Some(step.head), step.next, previous, before_error];
        let (key, sides) = (self.hash_step(step, &trees), [step.left.span.range(), step.right.span.range()]);
        let hash_context = |queries: &[Query]| {
            let mut hasher = DefaultHasher::new();
            let facts = self.symbols.hash_answers(queries, self.block.passage_start, &mut hasher);
            // An earlier value of the left side may stand in for it.
            let values = facts.iter().map(|fact| fact.tree).filter(|tree| {
                tree.unqualified()
                    .parts
                    .first()
                    .is_some_and(|name| predicates::get_stem(name) == predicates::get_stem(step.left))
            });
            self.types.hash_usages(trees.into_iter().flatten().chain(values), &mut hasher);
            (hasher.finish(), collect_anchors(&trees, &facts))
        };
        let reuse = |entry: Arc<Entry>| {
            let (context, anchors) = hash_context(&entry.queries);
            entry.relocate_spans(&anchors, &sides).filter(|_| context == entry.context)
        };
        cache.get_entries(key).into_iter().find_map(reuse).or_else(|| {
            let (result, queries) = self.symbols.record_queries(check?);
            let (context, anchors) = hash_context(&queries);
            cache.insert(key, Entry { queries, context, result: result.clone(), anchors, sides });
            Some(result)
        })
    }

    /// Hashes all that the check of `step` reads, except the symbol table and the types of its section.
    fn hash_step(&self, step: &ChainStep<'t>, trees: &[Option<&Tree>]) -> u64 {
        let ChainStep { relation, role, statement, left_holds, has_ignored_text, .. } = *step;
        let (block, mut hasher) = (self.block, DefaultHasher::new());
        let is_last = statement.tree.parts.last().is_some_and(|last| last.span == step.right.span);
        (relation, role, left_holds, has_ignored_text, step.opens_chain(), self.is_first_row(step), is_last)
            .hash(&mut hasher);
        (statement.is_conditional, statement.is_consequence, statement.conditions.is_empty()).hash(&mut hasher);
        statement.tree.links().for_each(|link| link.relation.hash(&mut hasher));
        let discourse = Discourse { sentence: 0, ..block.discourse };
        (discourse, block.is_display, block.is_silenced, block.references.is_empty(), self.readings).hash(&mut hasher);
        for tree in trees.iter().copied().chain([block.variable.as_ref()]) {
            // A fix is printed in the author's spelling.
            tree.map(|tree| self.text.get(tree.span.range())).hash(&mut hasher);
            tree.into_iter().for_each(|tree| hash_tree(tree, &mut hasher));
        }
        hasher.finish()
    }
}
