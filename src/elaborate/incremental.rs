//! Reads other versions of one side of a step, with all that was learnt from the step and its givens.
//!
//! This is several times quicker than reading each version as a problem of its own. It is only nearly the same,
//! so it serves to rule versions out, never to accept one.

use super::ambiguity::Disambiguation;
use super::elaborator::{Elaborator, InferenceContext};
use super::trees::desugar::desugar;
use super::{Claim, Request, read_standard};
use crate::syntax::Tree;
use crate::term::{Op, Problem, Term, TermArena, TermList};

const PASSES: usize = 4;

pub struct IncrementalElaborator<'a, 'r> {
    elaborator: Elaborator<'a, 'r>,
    /// What was known after the step itself.
    known: InferenceContext<'a>,
    /// Where each side reads the same alone: the relation, and the readings of the left side and of the right.
    sides: Option<(Op, [TermList<'a>; 2])>,
    most_readings: usize,
}

/// Runs `work` on the step's standard reading. `None` if its versions must be read in full.
pub fn elaborate_incrementally<'a, R>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    most_readings: usize,
    work: &mut dyn FnMut(Problem<'a>, &mut IncrementalElaborator<'a, '_>) -> R,
) -> Option<R> {
    let (Claim::Step(left, _, right), step) = (request.claim, request.claim.to_tree()) else { return None };
    let mut finish = |mut elaborator: Elaborator<'a, '_>, problem: Problem<'a>| {
        let (claim, offered, known) = (problem.claim, elaborator.choices.clone(), elaborator.known.clone());
        // No point tells two optimisers apart for less than a whole search.
        (!claim.has(Op::ArgMax) && !claim.has(Op::ArgMin)).then_some(())?;
        // The facts give bound variables their domains.
        elaborator.facts.clone_from(&problem.facts);
        let mut incremental_elaborator = IncrementalElaborator { elaborator, known, sides: None, most_readings };
        incremental_elaborator.sides =
            incremental_elaborator.elaborate_sides(claim, [left, right], &offered).map(|sides| (claim.op(), sides));
        if incremental_elaborator.sides.is_none() {
            let (all, choices) = incremental_elaborator.list_interpretations(&step, true)?;
            (all.first() == Some(&claim) && offered.is_covered_by(&[choices])).then_some(())?;
        }
        Some(work(problem, &mut incremental_elaborator))
    };
    read_standard(terms, request, &step, &mut Vec::new(), &mut finish).ok()?
}

impl<'a> IncrementalElaborator<'a, '_> {
    /// All that a step may say in which only one side differs. `None` if only a full reading can tell.
    pub fn elaborate_claims(&mut self, step: Claim<'_>, is_left_new: bool) -> Option<TermList<'a>> {
        let mut claims = TermList::new();
        if let (Some((op, mut sides)), Claim::Step(left, _, right)) = (self.sides.clone(), step) {
            let new = if is_left_new { left } else { right };
            sides[usize::from(!is_left_new)] = self.list_interpretations(new, !op.is_comparison())?.0;
            for &left in &sides[0] {
                claims.extend(sides[1].iter().map(|&right| self.elaborator.make(op, &[left, right])));
            }
        } else {
            claims = self.list_interpretations(&step.to_tree(), true)?.0;
        }
        // Shapes that were guessed may be guessed otherwise.
        let fits = |claim: &Term<'a>| self.elaborator.terms.find_mismatch(*claim).is_none();
        claims
            .first()
            .is_none_or(|claim| fits(claim) || self.elaborator.collect_guessed_shapes(*claim).is_empty())
            .then_some(())?;
        claims.retain(|claim| fits(claim));
        Some(claims)
    }

    /// The readings of each side alone, if they make up those of the claim.
    fn elaborate_sides(
        &mut self,
        claim: Term<'a>,
        sides: [&Tree; 2],
        offered: &Disambiguation,
    ) -> Option<[TermList<'a>; 2]> {
        let is_logic = matches!(claim.op(), Op::Implies | Op::Iff);
        (is_logic || claim.op().is_comparison()).then_some(())?;
        let (left, right) =
            (self.list_interpretations(sides[0], is_logic)?, self.list_interpretations(sides[1], is_logic)?);
        let is_same = claim.args() == [*left.0.first()?, *right.0.first()?];
        (is_same && offered.is_covered_by(&[left.1, right.1])).then_some([left.0, right.0])
    }

    /// The standard reading comes first, and with it the choices that it offered.
    fn list_interpretations(&mut self, tree: &Tree, is_statement: bool) -> Option<(TermList<'a>, Disambiguation)> {
        let Some(standard) = self.elaborate_side(tree, is_statement, Disambiguation::default())? else {
            return Some(Default::default());
        };
        let (mut all, offered) = (TermList::from([standard]), std::mem::take(&mut self.elaborator.choices));
        for choices in offered.list_alternatives() {
            if all.len() < self.most_readings {
                all.extend(
                    self.elaborate_side(tree, is_statement, choices).flatten().filter(|other| !all.contains(other)),
                );
            }
        }
        Some((all, offered))
    }

    /// `None` if the tree keeps showing something new, and `Some(None)` if it means nothing.
    fn elaborate_side(&mut self, tree: &Tree, is_statement: bool, choices: Disambiguation) -> Option<Option<Term<'a>>> {
        let (elaborator, mut has_learnt) = (&mut self.elaborator, false);
        elaborator.choices = choices;
        let facts = elaborator.facts.len();
        let arranged = desugar(tree, &mut elaborator.choices);
        let term = (0..PASSES).find_map(|_| {
            elaborator.bound.clear();
            let term =
                if is_statement { elaborator.elaborate_proposition(&arranged) } else { elaborator.value(&arranged) };
            has_learnt |= elaborator.is_stale;
            (!std::mem::take(&mut elaborator.is_stale)).then_some(term.ok())
        });
        elaborator.facts.truncate(facts);
        if has_learnt {
            elaborator.known.clone_from(&self.known);
        }
        // What was learnt may have made sense of the other side too.
        term.filter(|term| !has_learnt || term.is_some())
    }
}
