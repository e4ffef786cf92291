use super::{Effort, Finding, estimate_value, search, seems_to_hold};
use crate::elaborate::{self, Claim, Mode, Request};
use crate::syntax::{self, Tree};
use crate::term::distributions;
use crate::term::{Fact, Op, Problem, Term, TermArena};

/// Reads `claim ;; given ;; wrt variable`.
fn read_problem<'a>(terms: &'a TermArena<'a>, text: &str) -> Problem<'a> {
    let (variables, statements): (Vec<&str>, Vec<&str>) = text.split(" ;; ").partition(|part| part.starts_with("wrt "));
    let variables: Vec<Tree> = variables.iter().map(|part| syntax::parse_statement(&part["wrt ".len()..])).collect();
    let statements: Vec<Tree> = statements.into_iter().map(syntax::parse_statement).collect();
    let (givens, wrt): (Vec<&Tree>, Vec<&Tree>) = (statements[1..].iter().collect(), variables.iter().collect());
    let request = Request { givens: &givens, claim: Claim::Whole(&statements[0]), wrt: &wrt, mode: Mode::Strict };
    elaborate::elaborate(terms, &request).unwrap_or_else(|unreadable| panic!("{text}: {unreadable:?}")).standard.problem
}

fn search_text(text: &str, effort: Effort) -> Finding {
    TermArena::scope(|terms| search(terms, &read_problem(terms, text), effort))
}

#[test]
fn each_case_gets_its_finding() {
    let cases = include_str!("cases.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(": "));
    let mut wrong = Vec::new();
    for (expected, text) in cases {
        let (quick_check, found) = (search_text(text, Effort::Quick), search_text(text, Effort::Thorough));
        let is_refuted = |finding: &Finding| matches!(finding, Finding::Refuted(_));
        let is_right = match (expected, &found) {
            ("exact" | "numerical", Finding::Refuted(counterexample)) => counterexample.exact == (expected == "exact"),
            ("held", Finding::Held { .. }) | ("undefined", Finding::Undefined) | ("nopoint", Finding::NoPoint) => {
                !is_refuted(&quick_check)
            }
            ("shaky", Finding::Unsupported { satisfiable: false, .. }) => {
                matches!(quick_check, Finding::Unsupported { satisfiable: false, .. })
            }
            ("open", Finding::Unsupported { .. }) => !is_refuted(&quick_check),
            _ => false,
        };
        wrong.extend((!is_right).then(|| format!("{expected}: {text}\n    {found:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_counterexample_is_small_and_shows_both_sides() {
    let Finding::Refuted(found) = search_text(r"\frac{1}{u + v} = \frac{1}{u} + \frac{1}{v}", Effort::Quick) else {
        panic!()
    };
    assert_eq!(found.assignment, [("u", "1"), ("v", "1")].map(|(name, value)| (name.into(), value.into())));
    assert_eq!((found.left.as_str(), found.right.as_str()), ("1/2", "2"));
}

#[test]
fn a_long_sum_gets_the_steps_that_it_needs() {
    let sum = (1..=1500).map(|k| format!(r"\log(t + {k})")).collect::<Vec<_>>().join(" + ");
    assert!(matches!(search_text(&format!("{sum} = {sum} + t"), Effort::Quick), Finding::Refuted(_)));
    assert!(matches!(search_text(&format!("t + {sum} = {sum} + t"), Effort::Quick), Finding::Held { .. }));
}

#[test]
fn an_arg_max_counterexample_shows_a_function_only_at_the_optimisers() {
    let text = r"\arg\max_t f(t) - t^2 = \arg\max_t f(t) - 9 t^2";
    let Finding::Refuted(found) = search_text(text, Effort::Thorough) else { panic!() };
    assert_eq!(found.assignment.len(), 2, "{found:?}");
}

#[test]
fn the_cheap_test_tells_a_repair_from_a_slip() {
    let seems = |text: &str| TermArena::scope(|terms| seems_to_hold(terms, &read_problem(terms, text), &mut 100_000));
    assert_eq!(seems("(u - v)^2 = u^2 - 2 u v + v^2"), Some(true));
    assert_eq!(seems("(u - v)^2 = u^2 - 2 u v - v^2"), Some(false));
    assert_eq!(seems(r"\log(-u^2) = 0"), None);
}

#[test]
fn an_integral_gets_a_value() {
    TermArena::scope(|terms| {
        let problem = read_problem(terms, r"\int_0^\infty t e^{-2 t} dt = 1");
        let found = estimate_value(terms, &problem.facts, problem.claim.args()[0]).unwrap();
        assert!((found.value - 0.25).abs() <= found.error && found.error < 1e-4, "{found:?}");
    });
}

/// Whether `claim` holds for a variable that follows the distribution, or why not.
fn under_distribution<'a>(terms: &'a TermArena<'a>, distribution: Term<'a>, claim: Term<'a>) -> Finding {
    let mut conditions = distributions::parameter_conditions(terms, distribution).unwrap();
    // A moment may exist for some parameters only.
    conditions.extend(Some(claim.body()).filter(|stated| stated.op() == Op::If).map(|stated| stated.args()[0]));
    let facts = conditions.into_iter().map(|proposition| Fact { proposition, source: None, implied: false }).collect();
    search(terms, &Problem { facts, claim }, Effort::Thorough)
}

#[test]
fn every_distribution_has_mass_one_and_its_stated_moments() {
    TermArena::scope(|terms| {
        let mut wrong = Vec::new();
        for distribution in distributions::list_all(terms) {
            let support = distributions::build_support(terms, distribution).unwrap();
            let x = terms.symbol("point", crate::term::Role::Value, support.shape(), false);
            let mean_of = |body: Term<'_>| {
                let body = terms
                    .product(&[terms.make(Op::Density, &[distribution, x]), terms.instantiate(body, &[]).unwrap()]);
                terms.make(Op::Integral, &[terms.lambda("x", x, support, body)])
            };
            let mut claims = vec![("mass", mean_of(terms.int(1)), terms.int(1))];
            if let Some(mean) = distributions::build_mean(terms, distribution) {
                let offset = terms.sub(x, mean);
                claims.push(("mean", mean_of(x), mean));
                let spread = mean_of(terms.product(&[offset, terms.transpose(offset)]));
                claims.extend(
                    distributions::build_variance(terms, distribution).map(|variance| ("variance", spread, variance)),
                );
            }
            for (what, computed, stated) in claims {
                let found = under_distribution(terms, distribution, terms.make(Op::Eq, &[computed, stated]));
                // Quadrature over matrices is out of reach beyond 1 × 1.
                let is_matrix = !x.is_scalar() && !x.shape().is_column();
                let holds = match &found {
                    Finding::Unsupported { reason, .. } => is_matrix && reason.starts_with("only 1 × 1"),
                    found => matches!(found, Finding::Held { .. }),
                };
                wrong.extend((!holds).then(|| format!("{} {what}: {found:?}", distribution.name())));
            }
        }
        assert!(wrong.is_empty() && distributions::list_all(terms).len() > 10, "{}", wrong.join("\n"));
    });
}
