//! Finds one small edit of the author's own text that makes a failing step hold.

mod edit;
mod generator;
mod mutations;
mod search;
mod symbols;
mod tree_diff;

pub use edit::EditKind;
pub use search::Search;

use super::decide::{Decision, decide_unless};
use crate::elaborate::{self, Claim, IncrementalElaborator, Interpretation, Request};
use crate::refute::{self, Effort, Finding};
use crate::rewrite;
use crate::syntax::{self, Kind, Relation, Span, SubtreeIndex, Tree};
use crate::term::{Op, Problem, Role, Term, TermArena};
use edit::{Edit, quote_source};
use generator::MutationGenerator;
use rustc_hash::FxHashSet;

/// How many second readings of an edited step are tried.
const MAX_READINGS: usize = 3;
/// A repair that is not proved is evidence only after this many points.
const MIN_SAMPLES: usize = 4;

/// A verified correction of one side.
#[derive(Clone, Debug)]
pub struct Repair {
    pub kind: EditKind,
    /// The difference in words, such as "the sign of `b` is wrong".
    pub reason: String,
    /// The erroneous part.
    pub error: Span,
    /// The side that `fix` replaces.
    pub side: Span,
    pub fix: String,
}

/// The likeliest small edit after which a [`Claim::Step`] is proved, or is an equation that holds on every sample.
pub fn find_repair<'a>(terms: &'a TermArena<'a>, request: &Request<'_>, search: &Search<'_>) -> Option<Repair> {
    let Claim::Step(left, relation, right) = request.claim else { return None };
    let (left_subtree_index, right_subtree_index) = (SubtreeIndex::of(left), SubtreeIndex::of(right));
    let mut candidates =
        generate_edits(search, (right, &right_subtree_index), (left, &left_subtree_index), request.givens);
    if search.may_edit_left {
        let more = generate_edits(search, (left, &left_subtree_index), (right, &right_subtree_index), request.givens);
        // The left side is less often wrong, but a short one must not wait for a long right side.
        let rank_penalty = if 2 * left.span.range().len() < right.span.range().len() { 0 } else { 2 };
        candidates.extend(more.into_iter().map(|edit| Edit { rank: edit.rank + rank_penalty, ..edit }));
    }
    let is_redundant =
        |edit: &Edit| relation == Relation::Proportional && edit.error == edit.side && edit.splices.len() == 1;
    candidates.retain(|edit| !is_redundant(edit) && Some(edit.error) != search.excluded);
    candidates.sort_by_key(|edit| edit.rank);
    let mut seen = FxHashSet::default();
    let is_new = |edit: &Edit| {
        seen.insert(edit.splices.iter().map(|(span, new)| (span.range(), new.clone())).collect::<Vec<_>>())
    };
    let candidates: Vec<Edit> = candidates.into_iter().filter(is_new).take(search.max_edit_count).collect();
    // Nearly all edits fail, and one point shows that. A step whose shapes don't fit has none, but most edits don't fit
    // either.
    let mut search_incrementally =
        |mut problem: Problem<'a>, incremental_elaborator: &mut IncrementalElaborator<'a, '_>| {
            (search.apply_defaults)(terms, &mut problem);
            let (mut fuel, has_shape_mismatch) = (search.fuel, terms.find_mismatch(problem.claim).is_some());
            let witness_result = (!has_shape_mismatch).then(|| {
                refute::with_witness(terms, &problem, &mut fuel, |witness| {
                    let mut may_hold = |step: Claim<'_>, is_left| {
                        let claims =
                            (witness.fuel > 0).then(|| incremental_elaborator.elaborate_claims(step, is_left))?;
                        Some(
                            claims
                                .is_none_or(|claims| !claims.into_iter().all(|claim| witness.contradicts_claim(claim))),
                        )
                    };
                    find_first_verified(terms, request, search, &candidates, search.fuel, &mut may_hold)
                })
            });
            witness_result.flatten().unwrap_or_else(|| {
                let mut matches_shape = |step: Claim<'_>, is_left| {
                    Some(
                        !has_shape_mismatch
                            || incremental_elaborator.elaborate_claims(step, is_left).is_none_or(|all| !all.is_empty()),
                    )
                };
                find_first_verified(terms, request, search, &candidates, fuel, &mut matches_shape)
            })
        };
    let found = (candidates.len() > 2)
        .then(|| elaborate::elaborate_incrementally(terms, request, 1 + MAX_READINGS, &mut search_incrementally));
    found.flatten().unwrap_or_else(|| {
        find_first_verified(terms, request, search, &candidates, search.fuel, &mut |_, _| Some(true))
    })
}

/// The candidate edits of `side`, which `other` and `givens` guide. Each side comes with the index of its subtrees.
fn generate_edits(
    search: &Search<'_>,
    side: (&Tree, &SubtreeIndex),
    other: (&Tree, &SubtreeIndex),
    givens: &[&Tree],
) -> Vec<Edit> {
    let mut generator = MutationGenerator::new(search, side, other, givens);
    generator.mutate_symbols();
    generator.copy_from_similar();
    generator.mutate_expression(side.0);
    generator.edits
}

/// `may_hold` takes an edited step and whether the edit is on its left, and gives `None` to end the search.
fn find_first_verified<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    search: &Search<'_>,
    candidates: &[Edit],
    mut fuel: i64,
    may_hold: &mut dyn FnMut(Claim<'_>, bool) -> Option<bool>,
) -> Option<Repair> {
    let Claim::Step(left, relation, right) = request.claim else { return None };
    let mut holds = |edit: &Edit| {
        // Where no point decides, or no fuel is left, a proof is tried only for the likeliest edits.
        let allows_proof = search.is_evidence && edit.kind == EditKind::Sign && edit.rank <= 2;
        let fix = edit.apply_edit(search.text).filter(|_| fuel > 0 || allows_proof)?;
        let tree = syntax::parse(&fix, edit.side.start, search.macros).into_tree();
        let is_left = edit.side != right.span;
        let (unedited, left, right) = if is_left { (right, &tree, right) } else { (left, left, &tree) };
        let verdict = may_hold(Claim::Step(left, relation, right), is_left);
        fuel = if verdict.is_some() { fuel } else { 0 };
        verdict.unwrap_or(allows_proof).then_some(())?;
        if search.is_evidence && SubtreeIndex::hash_tree(left) == SubtreeIndex::hash_tree(right) {
            return None;
        }
        let interpretations =
            elaborate::elaborate(terms, &Request { claim: Claim::Step(left, relation, right), ..*request }).ok()?;
        let is_verified = |Interpretation { mut problem, .. }: Interpretation<'a>| {
            (search.apply_defaults)(terms, &mut problem);
            let is_enough = |samples| {
                !is_inequality(problem.claim)
                    && (!search.is_evidence || samples >= MIN_SAMPLES && !has_free_function(&problem))
            };
            terms.find_mismatch(problem.claim).is_none()
                && (fuel > 0)
                    .then(|| refute::seems_to_hold(terms, &problem, &mut fuel))
                    .flatten()
                    .unwrap_or_else(|| allows_proof && rewrite::prove_quickly(terms, &problem).is_ok())
                && !(search.is_evidence && is_trivial(terms, &problem, &edit.kind, unedited))
                && match decide_unless(terms, &problem, is_enough) {
                    Decision::Proved(_) => true,
                    Decision::Tested { samples } => is_enough(samples),
                    _ => false,
                }
        };
        // A new factor and another parse together are two changes, which can repair a correct step by chance.
        let other_count = if search.is_evidence && edit.kind == EditKind::Detail { 0 } else { MAX_READINGS };
        std::iter::once(interpretations.standard)
            .chain(interpretations.others.take(other_count))
            .any(is_verified)
            .then_some(fix)
    };
    candidates.iter().find_map(|edit| {
        let fix = holds(edit)?;
        // If any factor does as well as the sign, the edit changed how the step is read, not what it says.
        let is_parse_artifact =
            search.is_evidence && edit.build_control_edit().is_some_and(|control| holds(&control).is_some());
        let reason = edit.reason.replacen('#', &quote_source(search.text, edit.error), 1);
        (!is_parse_artifact).then_some(Repair {
            reason,
            kind: edit.kind.clone(),
            error: edit.error,
            side: edit.side,
            fix,
        })
    })
}

/// Any loose enough bound holds at all samples, so only a proof shows that an inequality is repaired.
fn is_inequality(claim: Term<'_>) -> bool {
    match claim.view() {
        (Op::Implies | Op::Iff, &[_, conclusion]) => is_inequality(conclusion),
        (op, _) => op.is_comparison() && op != Op::Eq,
    }
}

/// Whether the claim has a function that no fact mentions.
fn has_free_function(problem: &Problem<'_>) -> bool {
    let mut functions = problem.claim.find_all(Op::Symbol);
    functions.retain(|symbol| symbol.role() == Some(Role::Function));
    functions
        .iter()
        .any(|&function| problem.facts.iter().all(|fact| fact.source.is_none() || !fact.proposition.contains(function)))
}

fn is_unspecified(claim: Term<'_>) -> bool {
    claim.find_all(Op::Symbol).iter().any(|symbol| symbol.role() == Some(Role::Function))
}

/// Whether a claim holds only because an edit made its sides the same or zero, or its conclusion a tautology.
fn is_trivial<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, kind: &EditKind, unedited: &Tree) -> bool {
    // A sum is there to cancel, but facts that make both sides zero may contradict each other.
    let has_equations = problem.facts.iter().any(|fact| fact.proposition.has(Op::Eq));
    let may_cancel = unedited.kind == Kind::Sum && (*kind == EditKind::Sign || !has_equations);
    let claim = match problem.claim.view() {
        (Op::Implies, &[_, conclusion]) => conclusion,
        // A step that only reorders terms or spells out a notation may still lose a sign.
        (Op::Eq, &[left, right]) if left == right => {
            let is_plain = ![Op::Add, Op::Sum].iter().any(|&op| left.has(op));
            return *kind != EditKind::Sign || is_unspecified(left) && is_plain;
        }
        (Op::Eq, &[left, right]) if !may_cancel && left.is_scalar() && !left.is_zero() && !right.is_zero() => {
            terms.make(Op::Eq, &[left, terms.int(0)])
        }
        _ => return false,
    };
    // A probability is zero at most points, so a quick check alone would not do.
    let problem = Problem { claim, facts: problem.facts.clone() };
    [Effort::Quick, Effort::Thorough]
        .into_iter()
        .all(|effort| matches!(refute::search(terms, &problem, effort), Finding::Held { .. }))
}
