//! A proof holds only where both sides are defined, so it would accept `ln x` for `ln |x|`.

use super::{Grade, GradeStatus};
use crate::print;
use crate::refute::{self, Effort, Finding};
use crate::rewrite;
use crate::term::{Fact, Op, Problem, Role, Term, TermArena};

/// The propositions that the logarithms, roots and inverse sines in `term` need, up to isolated points.
fn list_conditions<'a>(terms: &'a TermArena<'a>, term: Term<'a>) -> Vec<(Term<'a>, Term<'a>)> {
    let mut conditions = Vec::new();
    term.walk(&mut |part| {
        let margin = match part.view() {
            (Op::Log, &[argument]) => Some(argument),
            (Op::Pow, &[base, exponent]) if exponent.number().is_some_and(|number| number.has_even_denominator()) => {
                Some(base)
            }
            (Op::Arcsin | Op::Arccos, &[argument]) => Some(terms.sub(terms.int(1), terms.pow(argument, terms.int(2)))),
            _ => None,
        };
        let margin = margin.filter(|margin| margin.is_scalar() && margin.loose_depth() == 0 && margin.has(Op::Symbol));
        conditions.extend(margin.map(|margin| (part, terms.make(Op::Ge, &[margin, terms.int(0)]))));
        true
    });
    conditions
}

/// A grade of `wrong`, if `actual` is undefined at a point where `expected` is defined.
pub fn find_undefined_point<'a>(
    terms: &'a TermArena<'a>,
    problem: &Problem<'a>,
    expected: Term<'a>,
    actual: Term<'a>,
) -> Option<Grade> {
    let mut needed = list_conditions(terms, actual);
    let mut known: Vec<_> = list_conditions(terms, expected).into_iter().map(|(_, condition)| condition).collect();
    needed.retain(|(_, condition)| !known.contains(condition));
    needed.first()?;
    // `log a + log b` is a usual answer for `log(a b)`, so signs count only if the reference speaks of them.
    if ![Op::Abs, Op::Sign, Op::Max, Op::Min, Op::If, Op::Indicator].into_iter().any(|op| expected.has(op)) {
        let is_declared = |symbol: Term<'a>| problem.facts.iter().any(|fact| fact.proposition.contains(symbol));
        let symbols = problem.claim.find_all(Op::Symbol).into_iter();
        let numbers =
            symbols.filter(|&symbol| symbol.role() == Some(Role::Value) && symbol.is_scalar() && !is_declared(symbol));
        known.extend(numbers.map(|symbol| terms.make(Op::Gt, &[symbol, terms.int(0)])));
    }
    let assumed = known.into_iter().map(|proposition| Fact { proposition, source: None, implied: false });
    let facts: Vec<_> = problem.facts.iter().copied().chain(assumed).collect();
    needed.into_iter().find_map(|(part, claim)| {
        let problem = Problem { facts: facts.clone(), claim };
        // Most conditions have a short proof, which spares the search.
        rewrite::prove_quickly(terms, &problem).err()?;
        let Finding::Refuted(found) = refute::search(terms, &problem, Effort::Thorough) else {
            return None;
        };
        let reason =
            format!("{}the reference is defined and `{}` is not", found.describe_point(), print::unicode(part));
        Some(Grade::new(GradeStatus::Wrong, reason))
    })
}
