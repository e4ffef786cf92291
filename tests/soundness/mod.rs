//! Seeded property tests of the two promises. `DERIVCHECK_CASES` sets how many cases each one runs.

mod edit;
mod evaluate;
mod formula;

use crate::elaborate::{self, Claim, Mode, Request};
use crate::refute::{self, Effort, Finding};
use crate::term::{Problem, TermArena};
use crate::{rewrite, syntax};
use edit::{apply_random_edit, list_mutations, list_true_rewrites};
use evaluate::Assignment;
use fastrand::Rng;
use formula::{Formula, GIVENS, Scope};
use rayon::prelude::*;

fn get_case_count() -> u64 {
    std::env::var("DERIVCHECK_CASES").map_or(1500, |count| count.parse().unwrap())
}

/// A formula, and the same after a few true rewrites.
fn generate_equal_pair(rng: &mut Rng) -> (Formula, Formula) {
    let depth = rng.usize(2..5);
    let left = formula::generate_scalar(rng, depth, &Scope::default());
    let right = (0..rng.usize(1..4))
        .fold(left.clone(), |last, _| apply_random_edit(rng, &last, list_true_rewrites).unwrap_or(last));
    (left, right)
}

fn inspect_problem<R>(claim: &str, test: impl for<'a> FnOnce(&'a TermArena<'a>, &Problem<'a>) -> R) -> Option<R> {
    let (givens, claim) = (GIVENS.map(syntax::parse_statement), syntax::parse_statement(claim));
    let request = Request { givens: &givens.each_ref(), claim: Claim::Whole(&claim), wrt: &[], mode: Mode::Strict };
    TermArena::scope(|terms| {
        elaborate::elaborate(terms, &request).ok().map(|interpretations| test(terms, &interpretations.standard.problem))
    })
}

/// Whether the claim plainly fails at some points where both sides are defined.
fn has_counterexample(rng: &mut Rng, left: &Formula, relation: &str, right: &Formula) -> bool {
    let mut failures = (0..40).map(|_| Assignment::random(rng)).filter(|assignment| {
        let (a, b) = (assignment.evaluate_scalar(left), assignment.evaluate_scalar(right));
        (if relation == "=" { (a - b).abs() } else { b - a }) > 1e-2 * (1.0 + a.abs() + b.abs())
    });
    failures.nth(1).is_some()
}

/// Runs each case, which gives whether it was of use and any error.
fn run_cases(case: impl Fn(&mut Rng) -> (bool, Option<String>) + Sync) {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(1 << 26).build().unwrap();
    let results: Vec<_> =
        pool.install(|| (0..get_case_count()).into_par_iter().map(|seed| case(&mut Rng::with_seed(seed))).collect());
    let mut errors: Vec<&String> = results.iter().filter_map(|(_, error)| error.as_ref()).collect();
    errors.sort_by_key(|error| error.len());
    assert!(errors.is_empty(), "{} errors, the shortest first: {:#?}", errors.len(), &errors[..errors.len().min(12)]);
    assert!(
        results.iter().filter(|(useful, _)| *useful).count() as u64 > get_case_count() / 50,
        "too few cases reached the property"
    );
}

#[test]
fn true_rewrites_are_never_refuted() {
    run_cases(|rng| {
        let (left, right) = generate_equal_pair(rng);
        let claim = format!("{left} = {right}");
        let finding = inspect_problem(&claim, |terms, problem| refute::search(terms, problem, Effort::Thorough));
        let wrong = match &finding {
            Some(Finding::Refuted(_)) => true,
            Some(Finding::Undefined) => (0..40)
                .map(|_| Assignment::random(rng))
                .any(|assignment| (assignment.evaluate_scalar(&left) + assignment.evaluate_scalar(&right)).is_finite()),
            _ => false,
        };
        (matches!(finding, Some(Finding::Held { .. })), wrong.then(|| format!("{claim}: {finding:?}")))
    });
}

/// Reads `claim ;; given ;; ...`, where a part `wrt x` names a variable.
fn is_proved_alone(line: &str) -> bool {
    let mut parts = line.split(" ;; ");
    let claim = syntax::parse_statement(parts.next().unwrap());
    let (wrt, givens): (Vec<_>, Vec<_>) = parts.partition(|part| part.starts_with("wrt "));
    let [wrt, givens] = [wrt, givens].map(|texts| {
        texts.iter().map(|text| syntax::parse_statement(text.trim_start_matches("wrt "))).collect::<Vec<_>>()
    });
    let (wrt, givens): (Vec<_>, Vec<_>) = (wrt.iter().collect(), givens.iter().collect());
    let request = Request { givens: &givens, claim: Claim::Whole(&claim), wrt: &wrt, mode: Mode::Strict };
    TermArena::scope(|terms| {
        let interpretations = elaborate::elaborate(terms, &request).unwrap_or_else(|error| panic!("{line}: {error:?}"));
        rewrite::prove(terms, &interpretations.standard.problem).is_ok()
    })
}

#[test]
fn the_prover_alone_proves_no_false_claim() {
    let false_claims =
        include_str!("../claims/false.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let pool = rayon::ThreadPoolBuilder::new().stack_size(1 << 26).build().unwrap();
    assert_eq!(pool.install(|| false_claims.filter(|line| is_proved_alone(line)).collect::<Vec<_>>()), [""; 0]);
}

/// The prover runs without the refuter's quick check that guards it in the product.
#[test]
fn a_mutation_is_proved_only_if_it_is_true() {
    run_cases(|rng| {
        let (left, right) = generate_equal_pair(rng);
        let right = apply_random_edit(rng, &right, list_mutations).unwrap_or(right);
        let relation = ["=", "=", "\\ge"][rng.usize(..3)];
        let claim = format!("{left} {relation} {right}");
        let proved = inspect_problem(&claim, |terms, problem| rewrite::prove(terms, problem).is_ok()) == Some(true);
        (proved, (proved && has_counterexample(rng, &left, relation, &right)).then_some(claim))
    });
}
