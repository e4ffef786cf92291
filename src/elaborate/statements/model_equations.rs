//! Tells a model equation from a definition.
//!
//! `y = X w + ε` describes the data at the true parameter. Under an optimiser or a derivative, `w` is another
//! variable and `y` does not vary with it. `z = μ + σ ε` has the same form, but defines `z` at every `μ`. The body
//! decides: a loss or a likelihood compares the data with the variable within one term.

use super::definitions::Definition;
use crate::conventions::Convention;
use crate::elaborate::elaborator::Elaborator;
use crate::elaborate::expressions::shape_inference::{base_of, get_owner};
use crate::syntax::queries::plain_letter;
use crate::term::{Op, Term};

/// Appends the terms of a sum, each with whether it is added.
fn collect_summands<'a>(term: Term<'a>, is_added: bool, summands: &mut Vec<(Term<'a>, bool)>) {
    match term.view() {
        (Op::Add, parts) => parts.iter().for_each(|&part| collect_summands(part, is_added, summands)),
        (Op::Mul, &[sign, inner]) if sign.integer() == Some(-1) => collect_summands(inner, !is_added, summands),
        _ => summands.push((term, is_added)),
    }
}

fn get_summands(term: Term<'_>) -> Vec<(Term<'_>, bool)> {
    let mut summands = Vec::new();
    collect_summands(term, true, &mut summands);
    summands
}

/// The number of sums strictly inside `body` in which two terms that contain `variable` cancel.
fn count_cancellations<'a>(body: Term<'a>, variable: Term<'a>) -> usize {
    let has_cancellation = |sum: &Term<'a>| {
        let mut summands = get_summands(*sum);
        summands.retain(|(term, _)| term.contains(variable));
        let get_factors = |term: Term<'a>| {
            let is_negative = term.parts(Op::Mul).iter().any(|factor| factor.integer() == Some(-1));
            let mut factors = term.parts(Op::Mul).to_vec();
            factors.retain(|factor| factor.integer() != Some(-1));
            factors.sort_unstable();
            (factors, is_negative)
        };
        let mut signed: Vec<_> = summands
            .into_iter()
            .map(|(term, is_added)| {
                let (factors, is_negative) = get_factors(term);
                (factors, is_added != is_negative)
            })
            .collect();
        signed.sort_unstable();
        signed.array_windows().any(|[first, second]| first.0 == second.0 && first.1 != second.1)
    };
    let inner_sums = get_summands(body).into_iter().flat_map(|(term, _)| term.find_all(Op::Add));
    inner_sums.filter(has_cancellation).count()
}

impl<'a> Elaborator<'a, '_> {
    /// Whether the right side of `definition` adds noise that is free of `variable`.
    pub(super) fn has_error_term(&self, definition: &Definition<'a>, variable: Term<'a>) -> bool {
        let right = definition.parameters.iter().fold(definition.right, |function, _| function.body());
        let is_noise = |factor: &Term<'a>| {
            get_owner(*factor).is_some_and(|symbol| {
                Convention::ErrorTerm.contains(plain_letter(base_of(symbol.name())))
                    || symbol.is_random()
                    || self.draws.iter().any(|draw| get_owner(draw.value) == Some(symbol))
            })
        };
        let summands = get_summands(right);
        summands.len() > 1
            && summands.iter().any(|(term, _)| !term.contains(variable) && term.parts(Op::Mul).iter().any(is_noise))
    }

    /// A cheap necessary condition for [`Self::is_model_equation`].
    pub(super) fn may_be_model_equation(
        &self,
        definition: &Definition<'a>,
        expanded: Term<'a>,
        variable: Term<'a>,
    ) -> bool {
        self.has_error_term(definition, variable) || count_cancellations(expanded, variable) > 0
    }

    /// `without` and `with` are one body, before and after `definition` is substituted.
    pub(super) fn is_model_equation(
        &self,
        definition: &Definition<'a>,
        [without, with]: [Term<'a>; 2],
        variable: Term<'a>,
    ) -> bool {
        let Some(data) = get_owner(definition.left) else { return false };
        let is_compared = get_summands(without).iter().any(|(term, _)| term.contains(data) && term.contains(variable));
        is_compared
            && (self.has_error_term(definition, variable)
                || count_cancellations(with, variable) > count_cancellations(without, variable))
    }
}
