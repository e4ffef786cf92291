//! The defaults that a verdict rests on: which are listed, and whether one of them decides the verdict.

use super::code::Code;
use super::outcome::Outcome;
use crate::elaborate::{self, Assumption, Effect, Interpretation, Request};
use crate::print::{self, Style};
use crate::refute::{self, Effort, Finding};
use crate::term::{Op, Problem, Term, TermArena};

/// Adds the caller's default assumptions to a problem.
pub type Completion = for<'a> fn(&'a TermArena<'a>, &mut Problem<'a>);

/// An `unknown` outcome, if a plausible alternative to a default of `reading` reverses `holds`.
pub fn find_decisive_default<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    reading: &Interpretation<'a>,
    holds: bool,
    apply_defaults: Completion,
) -> Option<Outcome> {
    let effect = if holds { Effect::BlocksProof } else { Effect::BlocksRefutation };
    let decisive = elaborate::override_defaults(terms, request, reading, effect).find_map(|mut alternative| {
        apply_defaults(terms, &mut alternative.problem);
        let is_reversed = match refute::search(terms, &alternative.problem, Effort::Thorough) {
            Finding::Refuted(_) => holds,
            Finding::Held { .. } => !holds,
            // Matrices that can't be evaluated still need not commute.
            _ => holds && crate::rewrite::prove_quickly(terms, &alternative.problem).is_err(),
        };
        is_reversed.then_some(alternative.name)
    })?;
    let reason = format!("it {} if {decisive}: declare the symbols", if holds { "may fail" } else { "holds" });
    Some(Outcome::with_code(Code::AmbiguousNotation, reason))
}

/// The assumptions of `reading` in words. `used_facts` has the indices of the facts that its proof uses.
pub fn describe_assumptions(reading: &Interpretation<'_>, used_facts: &[usize]) -> Vec<String> {
    let quote = |symbol: Term<'_>| format!("`{}`", print::name(symbol.name(), Style::Unicode));
    let types = reading.assumptions.iter().map(|&assumption| match assumption {
        Assumption::Shape(symbol) if symbol.shape().is_column() || symbol.shape().is_row() => {
            format!("{} is a vector", quote(symbol))
        }
        Assumption::Shape(symbol) => format!("{} is a matrix", quote(symbol)),
        Assumption::Random(symbol) => format!("{} is random", quote(symbol)),
        Assumption::Deterministic(symbol) => format!("{} is not random", quote(symbol)),
        Assumption::Observed { data, variable } => {
            format!("{} is observed, and does not vary with {}", quote(data), quote(variable))
        }
    });
    let conventions = used_facts.iter().filter_map(|&index| reading.problem.facts.get(index));
    let conventions =
        conventions.filter(|fact| fact.source.is_none() && !reading.own_conditions.contains(&fact.proposition));
    let conventions = conventions.map(|fact| match fact.proposition.view() {
        (Op::In, &[element, set]) if set.op() == Op::Integers => format!("`{}` is an integer", print::unicode(element)),
        _ => format!("`{}`", print::unicode(fact.proposition)),
    });
    let mut used = used_facts.iter().filter_map(|&index| reading.problem.facts.get(index));
    let independence = used
        .any(|fact| fact.implied && fact.proposition.has(Op::Independent))
        .then(|| "variables that are given a distribution each are independent".to_owned());
    let mut all: Vec<String> = types.chain(conventions).chain(independence).collect();
    all.dedup();
    all
}
