//! Searches for the edit that makes a failed obligation hold.

use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::default_assumptions;
use crate::check::document::link::failure::{FailedObligation, RepairedFailure};
use crate::check::document::link::obligation::{self, Obligation, ObligationKind};
use crate::check::document::link::term_queries::{count_unmatched_symbols, has_probability};
use crate::check::repair::{self, EditKind, Search};
use crate::elaborate;
use crate::hir::predicates;
use crate::syntax::queries;
use crate::term::Op;
use crate::term::TermArena;

/// How many signs are flipped in each of the closest failed obligations, and how many other edits are tried there.
const SIGN_BUDGETS: [usize; 4] = [32, 20, 16, 12];
const EDIT_BUDGETS: [usize; 3] = [48, 24, 12];
/// The steps of evaluation that an edit may take on average.
const FUEL_PER_EDIT: i64 = 1000;
/// One edit removes one symbol and adds one, so it can't repair a step with more unmatched symbols.
const MAX_UNMATCHED_SYMBOLS: usize = 2;

impl<'t> StepChecker<'_, 't> {
    /// The likeliest edit that makes one of `failures` hold. Signs come first: they are few, and the commonest error.
    pub fn find_repair<'f, 'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failures: &[&'f FailedObligation<'t, 'a>],
        is_sign_only: bool,
    ) -> Option<RepairedFailure<'f, 't, 'a>> {
        let mut candidates = failures.to_vec();
        candidates.retain(|failure| count_unmatched_symbols(&failure.reading.problem) <= MAX_UNMATCHED_SYMBOLS);
        let search = |failure, budget, allows: &dyn Fn(&EditKind) -> bool| {
            self.search_repair(terms, step, failure, budget, false, allows)
        };
        let sign = candidates
            .iter()
            .zip(SIGN_BUDGETS)
            .find_map(|(failure, budget)| search(failure, budget, &|kind| *kind == EditKind::Sign));
        candidates.retain(|failure| {
            let Obligation { left, right, omits_distributions, .. } = failure.obligation;
            !is_sign_only && !omits_distributions && ![left, right].into_iter().any(predicates::has_loose_product)
            // A step that fails only at a special point, such as `0^0`, is repaired by any edit that avoids the point.
            && obligation::seems_to_hold(terms, &failure.reading.problem) != Some(true)
        });
        let search_other = |(failure, budget): (&&'f FailedObligation<'t, 'a>, usize)| {
            let is_mismatched = terms.find_mismatch(failure.reading.problem.claim).is_some();
            let allows = |kind: &EditKind| match kind {
                EditKind::Sign => false,
                EditKind::Transpose(_) if is_mismatched => true,
                // The text may have said that two symbols are equal, but not of one that it never introduces.
                EditKind::Renaming(old) => {
                    let usage = self.types.get_usage(old);
                    let is_unmatched = !usage.is_introduced
                        && !usage.is_applied
                        && !old.contains('{')
                        && ![step.left, step.right].into_iter().all(|side| {
                            predicates::collect_letters(side).iter().any(|letter| queries::plain_letter(letter) == old)
                        });
                    is_unmatched && is_rewriting(step, failure) && !has_probability(failure.reading.problem.claim)
                }
                _ => is_evidence(step, failure, kind),
            };
            search(failure, budget, &allows)
        };
        sign.or_else(|| candidates.iter().zip(EDIT_BUDGETS).find_map(search_other))
    }

    /// Any edit of the right side, which its neighbours show to be wrong.
    pub fn find_enclosed_repair<'f, 'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &'f FailedObligation<'t, 'a>,
    ) -> Option<RepairedFailure<'f, 't, 'a>> {
        self.search_repair(terms, step, failure, EDIT_BUDGETS[0], true, &|_| true)
    }

    /// Whether no edit of the same kind in another part of the side repairs it too.
    pub fn is_only_repair<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        RepairedFailure { failure, repair }: &RepairedFailure<'_, 't, 'a>,
    ) -> bool {
        let allows = |kind: &EditKind| *kind == repair.kind;
        let search =
            Search { excluded: Some(repair.error), ..self.build_search(step, failure, EDIT_BUDGETS[0], true, &allows) };
        failure
            .obligation
            .with_request(|request| repair::find_repair(terms, request, &search))
            .is_none_or(|other| other.fix == repair.fix)
    }

    fn search_repair<'f, 'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &'f FailedObligation<'t, 'a>,
        max_edit_count: usize,
        is_enclosed: bool,
        allows: &dyn Fn(&EditKind) -> bool,
    ) -> Option<RepairedFailure<'f, 't, 'a>> {
        let search = self.build_search(step, failure, max_edit_count, is_enclosed, allows);
        Some(RepairedFailure {
            failure,
            repair: failure.obligation.with_request(|request| repair::find_repair(terms, request, &search))?,
        })
    }

    fn build_search<'s>(
        &'s self,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, '_>,
        max_edit_count: usize,
        is_enclosed: bool,
        allows: &'s dyn Fn(&EditKind) -> bool,
    ) -> Search<'s> {
        let is_left_fixed = step.left_holds || is_enclosed || step.opens_chain() && predicates::is_name(step.left);
        Search {
            excluded: None,
            text: self.text,
            macros: self.macros,
            max_edit_count,
            fuel: FUEL_PER_EDIT * max_edit_count as i64 * obligation::estimate_cost(&failure.reading.problem),
            may_edit_left: failure.obligation.kind == ObligationKind::Written && !is_left_fixed,
            is_evidence: !is_enclosed,
            allows,
            apply_defaults: default_assumptions::apply_defaults,
        }
    }
}

/// Whether no unstated fact would explain an edit of this kind.
fn is_evidence(step: &ChainStep<'_>, failure: &FailedObligation<'_, '_>, kind: &EditKind) -> bool {
    let unmatched_count = count_unmatched_symbols(&failure.reading.problem);
    match kind {
        EditKind::Sign => true,
        EditKind::Font | EditKind::Lookalike => !step.opens_chain() || is_rewriting(step, failure),
        // The text may have said that the term is zero.
        EditKind::Part | EditKind::Renaming(_) => false,
        EditKind::Detail | EditKind::Transpose(_) => unmatched_count == 0,
        // Between densities or moments, one variable for another may be an independence or a substitution.
        // Between moments, one member for another may be an identical distribution.
        EditKind::Index | EditKind::Symbol => {
            let claim = failure.reading.problem.claim;
            let has_moment = claim.has(Op::Expect) || claim.has(Op::Covariance);
            let is_ambiguous = has_moment || *kind == EditKind::Symbol && has_probability(claim);
            is_rewriting(step, failure) && unmatched_count <= 1 && !is_ambiguous
        }
        EditKind::Density => !step.opens_chain() && unmatched_count == 0,
    }
}

/// Whether the two sides are one quantity in two forms. An opening equation is more often a new fact about its symbols.
fn is_rewriting(step: &ChainStep<'_>, failure: &FailedObligation<'_, '_>) -> bool {
    let has_name =
        [step.left, step.right].into_iter().any(|side| predicates::is_name(side) && !elaborate::is_distribution(side));
    !step.opens_chain() && !has_name || failure.obligation.kind == ObligationKind::Restatement
}
