//! Finds counterexamples. It shares nothing with the prover but terms.

mod boundary_values;
mod eval;
mod model;
mod number;
mod numeric;
mod probability;
mod search;
mod shrink;
mod solve;
#[cfg(test)]
mod tests;
mod trial;
mod undefined;
mod witness;

pub use witness::with_witness;

use crate::term::budget::run_phase;
use crate::term::{Fact, Op, Problem, Term, TermArena};
use search::{Budget, Goal, Search};

/// How hard to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A few ordinary points, and more only while none fits the facts.
    Quick,
    /// Also boundaries, zeros, equal values, large values and sizes, and tiny gaps.
    Thorough,
}

/// A point at which the facts hold and the claim is defined and false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// Each symbol's name in LaTeX, with its value as text.
    pub assignment: Vec<(String, String)>,
    /// The value of the left side there: a number, a matrix, or `true` or `false`.
    pub left: String,
    pub right: String,
    /// Whether rationals or intervals confirmed it, with no quadrature, series, limit or optimiser.
    pub exact: bool,
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Refuted(Counterexample),
    /// The claim held at this many points, at each of which the facts hold and it is defined.
    Held {
        samples: usize,
    },
    /// The facts can be met, but a side is defined at no point.
    Undefined,
    /// No point was found at which the facts hold and the claim is defined.
    NoPoint,
    /// Something can't be evaluated. `satisfiable` says that the facts that can be were met, at a point where
    /// nothing suggests that the claim is undefined.
    Unsupported {
        reason: String,
        satisfiable: bool,
    },
}

/// The ways in which a claim can fail: each is some premises, and a conclusion to be false under them.
fn split_failure_cases<'a>(claim: Term<'a>, premises: &[Term<'a>], found: &mut Vec<(Vec<Term<'a>>, Term<'a>)>) {
    let with = |premise: Term<'a>| [premises, &[premise]].concat();
    match claim.view() {
        (Op::Implies, &[premise, conclusion]) => split_failure_cases(conclusion, &with(premise), found),
        (Op::Iff, &[left, right]) => {
            split_failure_cases(right, &with(left), found);
            split_failure_cases(left, &with(right), found);
        }
        (Op::And, _) if claim.has(Op::Implies) || claim.has(Op::Iff) => {
            claim.visit_args().iter().for_each(|&part| split_failure_cases(part, premises, found));
        }
        _ => found.push((premises.to_vec(), claim)),
    }
}

/// The facts that bear on the claim, and those that only have to be satisfiable.
fn partition_facts<'a>(facts: &[Fact<'a>], claim: Term<'a>) -> (Goal<'a>, Vec<Term<'a>>) {
    let those = |implied: bool| facts.iter().filter(move |fact| fact.implied == implied).map(|fact| fact.proposition);
    let (bearing, rest) = model::partition_connected(claim, &those(false).collect::<Vec<_>>());
    (Goal::new(bearing, those(true).collect(), claim), rest)
}

fn is_satisfiable<'a>(terms: &'a TermArena<'a>, mut facts: Vec<Term<'a>>, effort: Effort) -> bool {
    while let Some(first) = facts.pop() {
        let (mut group, rest) = model::partition_connected(first, &facts);
        group.push(first);
        let goal = Goal::new(group, Vec::new(), terms.make(Op::True, &[]));
        let has_point = |budget| Search::run(terms, &goal, budget, false).build_finding() != Finding::NoPoint;
        if !has_point(Budget::QUICK) && (effort == Effort::Quick || !has_point(Budget::THOROUGH)) {
            return false;
        }
        facts = rest;
    }
    true
}

/// Looks for a point at which the facts hold and the claim fails.
pub fn search<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, effort: Effort) -> Finding {
    let search_interpretations = || {
        let marked = probability::prepare_draws(terms, problem);
        let problem = marked.as_ref().unwrap_or(problem);
        match search_cases(terms, problem, effort, false) {
            // `e^A` is entrywise in a term, but its author may mean the matrix exponential.
            Finding::Refuted(_) | Finding::Undefined if has_matrix_function(problem) => {
                search_cases(terms, problem, effort, true)
            }
            finding => finding,
        }
    };
    run_phase(search_interpretations)
        .unwrap_or_else(|limit| Finding::Unsupported { reason: limit.to_string(), satisfiable: false })
}

fn has_matrix_function(problem: &Problem<'_>) -> bool {
    problem.facts.iter().map(|fact| fact.proposition).chain([problem.claim]).any(eval::contains_matrix_function)
}

fn search_cases<'a>(
    terms: &'a TermArena<'a>,
    problem: &Problem<'a>,
    effort: Effort,
    uses_matrix_functions: bool,
) -> Finding {
    let (whole, rest) = partition_facts(&problem.facts, problem.claim);
    let whole = Goal { uses_matrix_functions, ..whole };
    if !is_satisfiable(terms, rest, effort) {
        return Finding::NoPoint;
    }
    let budget = if effort == Effort::Quick { Budget::QUICK } else { Budget::THOROUGH };
    let (mut all, mut samples, mut failure) = (Vec::new(), 0, None);
    split_failure_cases(problem.claim, &[], &mut all);
    for (position, (premises, claim)) in all.into_iter().enumerate() {
        let goal = whole.with_case(&premises, claim);
        match Search::run(terms, &goal, budget, true).build_finding() {
            Finding::Refuted(found) if premises.is_empty() => return Finding::Refuted(found),
            Finding::Refuted(found) => {
                let backwards = problem.claim.op() == Op::Iff && position > 0;
                let [left, right] = [!backwards, backwards].map(|truth| truth.to_string());
                return Finding::Refuted(Counterexample { left, right, ..found });
            }
            Finding::Held { samples: more } => samples += more,
            Finding::NoPoint | Finding::Undefined if !premises.is_empty() => {
                failure = Some(match Search::run(terms, &whole, Budget::QUICK, true).build_finding() {
                    Finding::Held { .. } => {
                        let reason = "no point was found at which the premise holds".into();
                        Finding::Unsupported { reason, satisfiable: true }
                    }
                    finding => finding,
                });
            }
            finding => failure = failure.or(Some(finding)),
        }
    }
    failure.unwrap_or(Finding::Held { samples })
}

/// Whether the claim holds at a few points, with nothing confirmed: `None` if no point decides it.
/// The steps that it takes come off `fuel`.
pub fn seems_to_hold<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, fuel: &mut i64) -> Option<bool> {
    let sample = || sample_cases(terms, probability::prepare_draws(terms, problem).as_ref().unwrap_or(problem), fuel);
    let result = run_phase(sample);
    if result.is_err() {
        *fuel = 0;
    }
    result.ok()?
}

fn sample_cases<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, fuel: &mut i64) -> Option<bool> {
    let (whole, mut all, mut is_decided) = (partition_facts(&problem.facts, problem.claim).0, Vec::new(), true);
    split_failure_cases(problem.claim, &[], &mut all);
    for (premises, claim) in all {
        let goal = whole.with_case(&premises, claim);
        let search = Search::run(terms, &goal, Budget::quick_check_within(*fuel), false);
        *fuel -= search.spent;
        if search.suspect.is_some() {
            return Some(false);
        }
        is_decided &= search.held > 0;
    }
    is_decided.then_some(true)
}

/// The value of a scalar at one point where the facts hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// A bound on the error of `value`, as far as it can be estimated.
    pub error: f64,
    /// The point, as in [`Counterexample::assignment`]. Empty if the term has no symbols.
    pub assignment: Vec<(String, String)>,
}

/// Works out a closed scalar term, such as the integral of a density.
pub fn estimate_value<'a>(terms: &'a TermArena<'a>, facts: &[Fact<'a>], term: Term<'a>) -> Option<Estimate> {
    let goal = partition_facts(facts, terms.make(Op::Eq, &[term, term])).0;
    let plan = model::Plan::new(terms, &goal.facts, &goal.implied, goal.claim, model::EquationStrategy::Define);
    let mut trial = trial::Trial::new(terms, &plan, goal.claim, 2 * Budget::THOROUGH.point);
    trial.reset_fuel();
    let draws =
        [model::SampleKind::All(2.0), model::SampleKind::Round, model::SampleKind::Positive, model::SampleKind::Mixed];
    (0..12).zip(draws.into_iter().cycle()).find_map(|(seed, draw)| {
        trial.eval.assignment.reset_point(seed, model::Style { draw, sizes: (1, 2), widest: 2 });
        trial.eval.notes.readings = Some(Vec::new());
        let holds = trial.solve_and_judge(eval::Mode::Careful) == trial::Verdict::Holds;
        let notes = &trial.eval.notes;
        let range = notes.sides.clone()?.0.scalar().ok()?.range();
        let assignment = shrink::format_assignment(notes.readings.as_deref().unwrap_or_default());
        holds.then(|| Estimate { value: range.midpoint(), error: range.width() / 2.0, assignment })
    })
}
