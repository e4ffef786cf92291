//! Decides an obligation that the prose implies.

use crate::check::code::Code;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::failure::FailedObligation;
use crate::check::document::link::obligation::{Obligation, seems_to_hold};
use crate::check::document::link::term_queries::{collect_symbols, count_unmatched_symbols};
use crate::check::findings::StepResult;
use crate::check::signs::make_convention;
use crate::print;
use crate::term::{Op, Problem, Role, TermArena};

/// How many of a step's readings, and of its symbols, are tried with the value 1.
const MAX_UNIT_CANDIDATES: usize = 4;

impl<'t> StepChecker<'_, 't> {
    /// The verdict on an obligation that the prose implies. It is refuted only if every symbol is on both sides.
    pub fn decide_closed<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        reason: &str,
    ) -> Option<StepResult> {
        let checked = obligation.check_quickly(terms).ok()?;
        match checked.holds {
            Some(false) => {
                // A derivative may lack a symbol of its function.
                let is_part_of_function = matches!(checked.reading.problem.claim.args(), &[left, right]
                    if left.op() == Op::Derivative
                        && collect_symbols(left).iter().all(|symbol| symbol.role() != Some(Role::Function))
                        && collect_symbols(right).into_iter().all(|symbol| left.contains(symbol)));
                let is_closed = (is_part_of_function || count_unmatched_symbols(&checked.reading.problem) == 0)
                    && terms.find_mismatch(checked.reading.problem.claim).is_none();
                let failure = FailedObligation { obligation: obligation.clone(), reading: checked.reading };
                is_closed.then(|| self.report_refuted(terms, &failure, reason)).flatten()
            }
            _ => obligation.confirm_holding(terms, &checked.reading, self.readings).ok(),
        }
    }

    /// `conditional`, if the obligation fails but holds once a symbol that only one side has is 1.
    pub fn find_unit_symbol<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        description: &str,
    ) -> Option<StepResult> {
        obligation.check_quickly(terms).ok().filter(|checked| checked.holds == Some(false))?;
        obligation.elaborate_all(terms, MAX_UNIT_CANDIDATES).into_iter().find_map(|mut reading| {
            let Problem { claim, facts } = reading.problem.clone();
            let &[left, right] = claim.args() else { return None };
            let is_free =
                |symbol| !facts.iter().any(|fact| fact.proposition.has(Op::Eq) && fact.proposition.contains(symbol));
            let unmatched_symbols = collect_symbols(claim).into_iter().filter(|&symbol| {
                symbol.role() == Some(Role::Value)
                    && symbol.is_scalar()
                    && left.contains(symbol) != right.contains(symbol)
                    && is_free(symbol)
            });
            unmatched_symbols.take(MAX_UNIT_CANDIDATES).find_map(|symbol| {
                let condition = terms.make(Op::Eq, &[symbol, terms.int(1)]);
                reading.problem.facts = facts.iter().copied().chain([make_convention(condition)]).collect();
                seems_to_hold(terms, &reading.problem).filter(|&holds| holds)?;
                let mut result = obligation.confirm_holding(terms, &reading, self.readings).ok()?;
                result
                    .outcome
                    .set_code(Code::SpecialCase, format!("{description} only if {}", print::unicode(condition)));
                result.outcome.conditions.push(print::latex(condition));
                Some(result)
            })
        })
    }
}
