//! `derivcheck solve`, and `derive` with the goals that end in a closed form.

use crate::support::{Project, Run, run, run_claim};
use derivcheck::{Question, SolveError};
use serde_json::Value;

/// The arguments and the expected components of the result, from a line of `tests/problems`.
fn parse_problem(line: &str) -> (Vec<&str>, Vec<&str>) {
    let mut fields = line.split(";;").map(str::trim);
    let mut args = match fields.next().unwrap() {
        goal @ ("estimate" | "posterior") => vec!["derive", "--goal", goal],
        expression => vec!["solve", expression],
    };
    let expected = fields.next().unwrap().split(" & ").collect();
    for field in fields {
        args.extend(match field.split_once(' ') {
            Some(("for", name)) => ["--for", name],
            Some(("prior", distribution)) => ["--prior", distribution],
            Some(("likelihood", distribution)) => ["--likelihood", distribution],
            _ => ["--given", field],
        });
    }
    (args, expected)
}

fn run_with_format(args: &[&str], format: &str) -> Run {
    run(&[args, &["--format", format]].concat())
}

fn get_strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[track_caller]
fn assert_reads_back(args: &[&str], format: &str, file_name: &str) {
    let text = run_with_format(args, format).stdout;
    let check = Project::new(&[(file_name, &text)]).run(&["check", "--strict", "--format", "json", file_name]);
    assert_eq!(check.code, 0, "{text}\n{}", check.stdout);
    assert!(check.json()["summary"]["proved"].as_u64() > Some(0), "{text}\n{}", check.stdout);
}

fn assert_all_solved(problems: &str) {
    for line in problems.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (args, expected) = parse_problem(line);
        let solution = run_with_format(&args, "json").json();
        let mut components = get_strings(&solution["parameters"]);
        components.extend(solution["result"].as_str().filter(|_| components.is_empty()));
        assert_eq!(components.len(), expected.len(), "{line}: {solution}");
        for (actual, expected) in components.into_iter().zip(expected) {
            let outcome = run_claim(&get_strings(&solution["givens"]), &format!("{actual} = {expected}"));
            assert!(matches!(outcome["verdict"].as_str(), Some("proved" | "tested")), "{line}: {actual}: {outcome}");
        }
        assert_reads_back(&args, "deriv", "solution.deriv");
    }
}

#[test]
fn textbook_problems_have_the_expected_results_and_read_back() {
    assert_all_solved(include_str!("../problems/solve.txt"));
}

#[test]
fn textbook_models_have_the_expected_estimates_and_posteriors() {
    assert_all_solved(include_str!("../problems/derive.txt"));
}

#[test]
fn typeset_proofs_pass_a_strict_check() {
    let problems = [
        "KL(Normal(a, s^2) || Normal(b, t^2)) ;; ;; s > 0 ;; t > 0",
        "d/dx (x / (1 + x^2)) ;;",
        "argmin_w ||y - X w||^2 + lambda ||w||^2 ;; ;; X in R^{n x d} ;; w in R^d ;; y in R^n ;; lambda > 0",
        "estimate ;; ;; likelihood x_i ~ Poisson(lambda)",
        "posterior ;; ;; likelihood k ~ Binomial(n, theta) ;; prior theta ~ Beta(a, b)",
    ];
    for (args, _) in problems.map(parse_problem) {
        assert_reads_back(&args, "latex", "solution.tex");
        assert_reads_back(&args, "markdown", "solution.md");
    }
}

#[test]
fn an_optimum_shows_its_gradient_its_equation_and_its_conditions() {
    let solution = run_with_format(&["solve", "argmin_x (a x^2 + b x + c)"], "json").json();
    assert_eq!(get_strings(&solution["conditions"]), ["a > 0"]);
    let steps = solution["steps"].as_array().unwrap();
    let titles: Vec<_> = steps.iter().filter(|step| step["relation"] == "").map(|step| &step["reason"]).collect();
    assert_eq!(titles, ["The derivative", "Set it to zero", "The optimum"]);
    assert!(steps.iter().all(|step| (step["relation"] == "") == get_strings(&step["rules"]).is_empty()), "{solution}");
}

#[test]
fn a_problem_without_a_closed_form_exits_with_1_and_the_cause() {
    let problems = [
        ("int_0^1 x^x dx ;;", "no closed form was found for"),
        ("sum_{k=1}^n 1 / k ;;", "no closed form was found for"),
        ("sum_{k=1}^infty 1 / k ;;", "no closed form was found for"),
        ("x = cos(x) ;; ;; for x", "could not be solved for `x`"),
        ("x^2 + 1 = 0 ;; ;; for x", ""),
        ("argmax_x x^2 ;;", "no closed form was proved"),
        ("argmin_x (x^3 - 3 x) ;;", "no closed form was proved"),
        ("argmin_x (x^2 - 1)^2 ;;", "no closed form was proved"),
        ("argmin_{x > 1} x^2 ;;", ""),
        ("argmin_{x, y} (x^2 - y^2) ;;", "no closed form was proved"),
        ("argmin_{x, y} x y s.t. x + y = 10 ;;", "no closed form was proved"),
        ("argmax_{x, y} x + y s.t. x^2 - y^2 = 1 ;;", "no closed form"),
        ("sum_{k=1}^infty (1 / k + 1 / 2^k) ;;", "no closed form was found for"),
        ("X + Y ;; ;; X ~ Normal(0, 1) ;; Y ~ Normal(0, 1)", "independence is not given"),
        ("Var(X) ;; ;; X ~ StudentT(2)", ""),
        ("1/0 ;;", ""),
        ("int_{-1}^1 1/x^2 dx ;;", "no closed form was found for"),
        ("argmin_n (n - 2.2)^2 ;; ;; n in Z", "no closed form was proved"),
        ("E[X] ;; ;; X ~ Cauchy(0, 1)", ""),
        ("d/dx x^2 ;; ;; x > 1 ;; x < 0", "no point was found"),
        ("estimate ;; ;; likelihood y_i ~ Bernoulli(sigmoid(w^T x_i))", "could not be solved for `w`"),
        ("estimate ;; ;; likelihood x_i ~ Uniform(0, theta)", ""),
        ("posterior ;; ;; likelihood x_i ~ Normal(mu, v) ;; prior mu ~ Laplace(0, b)", "no named distribution"),
        // The kernel is Gaussian, but the posterior is truncated.
        ("posterior ;; ;; likelihood x_i ~ Normal(mu, v) ;; prior mu ~ Uniform(0, 1)", "no named distribution"),
        ("posterior ;; ;; likelihood x_i ~ Normal(mu, v) ;; prior mu ~ Exponential(r)", "no named distribution"),
        ("posterior ;; ;; likelihood k ~ Poisson(r) ;; prior r ~ Uniform(0, 1)", "no named distribution"),
    ];
    for (line, cause) in problems {
        let result = run(&parse_problem(line).0);
        assert!(result.code == 1 && result.stdout.is_empty() && result.stderr.contains(cause), "{line}: {result:?}");
    }
}

#[test]
fn invalid_input_exits_with_2() {
    let problems = [
        ("x + ;;", "can't read"),
        ("2 int x dx ;;", "write its bounds"),
        ("2 x = 4 ;;", "name the unknown with --for"),
        ("2 x = 4 ;; ;; for y", "does not occur"),
        ("2 x < 4 ;; ;; for x", "needs an equation"),
        ("x + y = 4 ;; ;; for x ;; for y", "number of equations"),
        ("d/dx (2 a) ;;", "depend"),
        ("d^{50}/dx^{50} e^x ;;", "order above"),
        ("d^{500}/dx^{500} e^x ;;", "looks like a derivative"),
        ("estimate ;;", "needs a --likelihood"),
        ("posterior ;; ;; likelihood k ~ Poisson(r)", "exactly one --prior"),
    ];
    for (line, cause) in problems {
        let result = run(&parse_problem(line).0);
        assert!(result.code == 2 && result.stderr.contains(cause), "{line}: {result:?}");
    }
}

#[test]
fn a_prior_on_the_norm_of_each_group_gives_the_group_lasso() {
    let model = ["derive", "--prior", "p(w_g) propto exp(-a ||w_g||_2)"];
    let derivation = run_with_format(&model, "json").json();
    let penalty = derivation["penalties"][0]["term"].as_str().unwrap();
    let outcome = run_claim(&["w in R^{G x d}"], &format!("{penalty} = sum_{{k=1}}^G sqrt(sum_{{j=1}}^d w_{{k,j}}^2)"));
    assert_eq!((&outcome["verdict"], &derivation["penalties"][0]["lambda"]), (&"proved".into(), &"a".into()));
    assert_reads_back(&model, "deriv", "map.deriv");
    let result = run(&["derive", "--prior", "p(w_k) propto exp(-a ||w_k - m||_2)"]);
    assert!(result.code == 2 && result.stderr.contains("takes the norm of a scalar"), "{result:?}");
}

#[test]
fn the_distribution_of_an_expression_is_proved_and_its_false_variants_are_refuted() {
    let normal = ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)", "X _|_ Y"];
    let poisson = ["X ~ Poisson(a)", "Y ~ Poisson(b)", "X _|_ Y"];
    let gamma = ["X ~ Gamma(a, r)", "Y ~ Gamma(b, r)", "X _|_ Y"];
    let joint = ["(X, Y) ~ Normal((0, 0), [[2, 1], [1, 2]])"];
    let cases: [(&[&str], &str, &str); 6] = [
        (&normal, "X + Y ~ Normal(0, 2)", "X + Y ~ Normal(0, 1)"),
        (&normal, "X - Y ~ Normal(0, 2)", "X + X ~ Normal(0, 2)"),
        (&normal, "2 X + 1 ~ Normal(1, 4)", "2 X + 1 ~ Normal(1, 2)"),
        (&poisson, "X + Y ~ Poisson(a + b)", "X + Y ~ Poisson(a b)"),
        (&gamma, "X + Y ~ Gamma(a + b, r)", "X + Y ~ Gamma(a + b, 2 r)"),
        (&joint, "X + Y ~ Normal(0, 6)", "X + Y ~ Normal(0, 4)"),
    ];
    for (givens, correct, wrong) in cases {
        assert_eq!(run_claim(givens, correct)["verdict"], "proved", "{correct}");
        assert_eq!(run_claim(givens, wrong)["verdict"], "refuted", "{wrong}");
    }
    assert_eq!(run_claim(&joint, "X | Y = 2 ~ Normal(1, 3/2)")["verdict"], "proved");
    let unproved: [(&[&str], &str); 4] = [
        (&normal[..2], "X + Y ~ Normal(0, 2)"),
        (&poisson, "2 X ~ Poisson(2 a)"),
        (&joint, "X | Y = 2 ~ Normal(1, 2)"),
        (&joint, "X | Y = 2 ~ Normal(0, 3/2)"),
    ];
    for (givens, text) in unproved {
        let outcome = run_claim(givens, text);
        assert!(
            outcome["verdict"] != "proved" && !outcome["reason"].to_string().contains("disagree"),
            "{text}: {outcome}"
        );
    }
}

#[test]
fn a_quadratic_form_on_the_sphere_has_an_eigenvalue_as_its_maximum() {
    let problem = parse_problem("max_{w : w^T w = 1} w^T S w ;; ;; w in R^n ;; S in R^{n x n} ;; S = S^T").0;
    let solution = run_with_format(&problem, "json").json();
    assert_eq!(solution["result"], r"\lambda_1");
    assert_eq!(
        get_strings(&solution["conditions"]),
        [r"S u = \lambda_1 u", r"u^\top u = 1", r"\lambda_1 I_n - S \succeq 0"]
    );
    assert_reads_back(&problem, "deriv", "solution.deriv");
}

#[test]
fn the_optimum_over_several_variables_is_compared_with_a_tuple() {
    let get_verdict =
        |point| run_claim(&[], &format!("argmin_{{x, y}} (x^2 + x y + y^2 - 3 x) = {point}"))["verdict"].clone();
    assert_eq!([get_verdict("(2, -1)"), get_verdict("(2, 1)")], ["tested", "refuted"]);
}

#[test]
fn the_library_returns_the_subterm_that_has_no_closed_form() {
    let error = derivcheck::solve(&Question { expression: "sum_{k=1}^n 1 / k", ..Question::default() }).unwrap_err();
    assert_eq!(error, SolveError::NoClosedForm { subterm: "sum_{k=1}^n 1/k".into() });
}

#[test]
fn a_result_that_needs_a_missing_bound_names_the_index() {
    for expression in ["sum_i (x_i + 1)", "argmin_m sum_i (x_i - m)^2"] {
        let error = derivcheck::solve(&Question { expression, ..Question::default() }).unwrap_err();
        assert_eq!(error, SolveError::UnboundedIndex { index: "i".into() });
    }
}

#[test]
fn a_claimed_optimum_or_divergence_shows_its_calculation() {
    let optimum = run(&["claim", "argmin_w (w - a)^2 + c w^2 = a / (1 + c)", "--given", "c > 0"]);
    assert!(optimum.code == 0 && optimum.stdout.contains("set it to zero"), "{optimum:?}");
    assert_reads_back(&["claim", "argmin_w (w - a)^2 + c w^2 = a / (1 + c)", "--given", "c > 0"], "latex", "proof.tex");
    let divergence = run(&["claim", "KL(Normal(m, v) || Normal(0, 1)) = (v + m^2 - 1 - log v) / 2"]);
    assert!(divergence.code == 0 && divergence.stdout.contains("moments of the distribution"), "{divergence:?}");
}

#[test]
fn the_rules_for_optima_prove_no_false_variant() {
    let givens = ["w in R^d", "c in R^d", "x_i in R^d", "c_j > 0", "l > 0"];
    let false_claims = [
        "argmax_w sum_{j=1}^d (c_j log w_j - l w_j) = c",
        "argmin_w sum_{j=1}^d (c_j log w_j - l w_j) = c / l",
        "argmax_{w : sum_{j=1}^d w_j = 1} sum_{j=1}^d (c_j log w_j - l w_j) = c / l",
        "argmax_w sum_{i=1}^n (y_i - w^T x_i)^2 + l ||w||^2 = (sum_{i=1}^n x_i x_i^T + l I)^{-1} sum_{i=1}^n y_i x_i",
        "argmin_w sum_{i=1}^n (y_i - w^T x_i)^2 + l ||w||^2 = (sum_{i=1}^n x_i x_i^T + 2 l I)^{-1} sum_{i=1}^n y_i x_i",
        "argmin_u 1/2 (u - z)^2 - l |u| = sign(z) max(|z| + l, 0) + 1",
        "argmin_u (u - z)^2 + l |u| = sign(z) max(|z| - l, 0)",
    ];
    for text in false_claims {
        let outcome = run_claim(&givens, text);
        assert!(outcome["verdict"] != "proved" && !outcome["reason"].to_string().contains("disagree"), "{outcome}");
    }
}

#[test]
fn a_prior_may_depend_on_another_parameter_but_not_in_a_cycle() {
    let model = ["derive", "--prior", "w_j ~ Normal(0, 1/alpha)", "--prior", "alpha ~ Gamma(a, b)"];
    assert_eq!(run_with_format(&model, "json").json()["penalties"][3]["lambda"], "b");
    assert_reads_back(&model, "deriv", "map.deriv");
    let cycle = run(&["derive", "--prior", "u ~ Normal(v, 1)", "--prior", "v ~ Normal(u, 1)"]);
    assert!(cycle.code == 2 && cycle.stderr.contains("cycle"), "{cycle:?}");
}
