//! Checks that a density written out with `=` integrates to 1.

use super::code::Code;
use super::outcome::Outcome;
use crate::explain::simplify_display;
use crate::rewrite::Stepper;
use crate::term::{Fact, Op, Problem, Role, Term, TermArena};
use crate::{print, refute};

/// The largest deviation from 1 that is attributed to quadrature error.
const TOLERANCE: f64 = 1e-3;

/// A refutation, if the claim sets a density equal to a formula whose integral is finite and certainly not 1.
pub fn check_total_mass<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Option<Outcome> {
    let mut claim = problem.claim;
    let mut index_count = 0;
    while let (Op::ForAll, &[each]) = claim.view() {
        index_count += 1;
        claim = terms.apply_lambda(each, terms.int(index_count));
    }
    let (Op::Eq, &[density, formula]) = claim.view() else { return None };
    let (Op::Prob, &[_, events, _]) = density.view() else { return None };
    let &[event] = events.args() else { return None };
    let (Op::At, &[_, point]) = event.view() else { return None };
    let is_explicit = formula.has(Op::Exp)
        && ![Op::Prob, Op::Factorial, Op::Sum, Op::Integral, Op::If].iter().any(|&op| formula.has(op));
    // A symbol that only scales the formula, as `Z` does, is there to make the integral 1.
    let is_normaliser = |symbol: &Term<'a>| {
        formula.parts(Op::Mul).iter().all(|factor| !factor.contains(point) || !factor.contains(*symbol))
    };
    if !is_explicit
        || formula.find_all(Op::Symbol).iter().any(|symbol| symbol.role() == Some(Role::Function))
        || formula.find_all(Op::Symbol).iter().any(is_normaliser)
        || !point.is_scalar()
        || !formula.contains(point)
        || !matches!(point.op(), Op::Symbol | Op::Apply | Op::Entry)
    {
        return None;
    }
    let infinity = terms.make(Op::Infinity, &[]);
    let integrate_between = |from: Term<'a>, to: Term<'a>| {
        terms.make(Op::Integral, &[terms.lambda("x", point, terms.make(Op::Span, &[from, to]), formula)])
    };
    let integral = integrate_between(terms.neg(infinity), infinity);
    let unconstrained = Problem { facts: Vec::new(), claim: integral };
    let mut facts = super::signs::assume_positive(terms, &unconstrained, false).facts;
    // A wrong factor is often right at 1 or 2.
    for symbol in integral
        .find_all(Op::Symbol)
        .into_iter()
        .filter(|symbol| symbol.role() == Some(Role::Value) && symbol.is_scalar())
    {
        let exclusions = [1, 2].map(|value| terms.make(Op::Ne, &[symbol, terms.int(value)]));
        facts.extend(exclusions.map(|proposition| Fact { proposition, source: None, implied: false }));
    }
    let estimate_wrong_mass = |integral: Term<'a>| {
        refute::estimate_value(terms, &facts, integral)
            .filter(|mass| mass.value.is_finite() && (mass.value - 1.0).abs() > TOLERANCE + 100.0 * mass.error)
    };
    let estimate = estimate_wrong_mass(integral)?;
    // The prose may confine the variable to the positive numbers.
    estimate_wrong_mass(integrate_between(terms.int(0), infinity))?;
    let value = format!("{:.4}", estimate.value);
    let problem = Problem { facts, claim: terms.make(Op::Eq, &[integral, terms.int(1)]) };
    let evaluate_exactly = |stepper: &mut Stepper<'_, 'a>| {
        let reduced = stepper.reduce(integral, true);
        stepper.simplify(reduced)
    };
    let exact = Stepper::run(terms, &problem, evaluate_exactly).filter(|mass| !mass.has(Op::Integral));
    let mass = exact.map_or_else(|| format!("{value} here"), |mass| print::unicode(simplify_display(terms, mass)));
    let reason = format!("this density does not integrate to 1, but to {mass}");
    let found =
        refute::Counterexample { assignment: estimate.assignment, left: value, right: "1".into(), exact: false };
    Some(Outcome { counterexample: Some(found), ..Outcome::with_code(Code::UnnormalisedDensity, reason) })
}
