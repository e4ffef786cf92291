//! Derivation files: the library in `derivations/`, the wrong versions in `tests/wrong/`, `by` and `expect`.

use crate::support::{Project, check_steps, run};
use serde_json::Value;
use std::path::Path;

fn list_verdicts(steps: &[Value]) -> Vec<&str> {
    steps.iter().map(|step| step["verdict"].as_str().unwrap()).collect()
}

/// Compares each file of a directory with the snapshot beside it, which `derivcheck test` reads too.
fn match_snapshots(directory: &str) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join(directory);
    let paths = std::fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "deriv")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let copy = Project::new(&[(name, &std::fs::read_to_string(&path).unwrap())]);
        assert_eq!(copy.run(&["test", "--update", name]).code, 0);
        let now = insta::Snapshot::from_file(&copy.path().join(format!("{name}.snap"))).unwrap();
        insta::with_settings!({snapshot_path => &directory, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, now.as_text().unwrap().to_string());
        });
    }
}

#[test]
fn the_library_is_proved_and_states_its_weights() {
    let check = run(&["check", "derivations"]);
    assert!(check.code == 0 && !check.stdout.contains("warning"), "{}", check.stdout);
    assert!(check.stdout.contains("ridge.deriv, 9 steps), λ = 1/(2σ²)"), "{}", check.stdout);
    assert!(check.stdout.contains("lasso.deriv, 9 steps), λ = 1/b"), "{}", check.stdout);
}

#[test]
fn the_library_matches_its_snapshots() {
    match_snapshots("derivations");
}

#[test]
fn the_wrong_versions_match_their_snapshots() {
    match_snapshots("tests/wrong");
}

#[test]
fn a_slip_fails_at_its_own_line_with_a_counterexample() {
    for name in ["lost-half", "lost-square", "lost-sign", "extra-half", "wrong-sense", "dropped-term"] {
        let check = run(&["check", "--format", "json", &format!("tests/wrong/{name}.deriv")]);
        let steps = check.json()["files"][0]["steps"].as_array().unwrap().clone();
        assert_eq!((check.code, list_verdicts(&steps)), (1, vec!["proved", "proved", "proved", "refuted"]), "{name}");
        assert_eq!(steps[3]["line"], 12, "{name}");
        assert!(steps[3]["counterexample"]["d"].is_string(), "{name}: {}", steps[3]);
    }
}

#[test]
fn by_must_name_a_rule_that_does_the_step() {
    let step = |by: &str| {
        check_steps("a.deriv", &format!("given x > 0, y > 0\nlog(x y) = log x + log y  by {by}\n")).remove(0)
    };
    assert_eq!(step("log-product")["verdict"], "proved");
    assert_eq!(step("logs")["verdict"], "proved");
    for (by, reason) in [("bayes", "not by `bayes`"), ("log-prodct", "did you mean `log-product`?")] {
        assert_eq!(step(by)["verdict"], "unknown");
        assert!(step(by)["reason"].as_str().unwrap().contains(reason), "{}", step(by));
    }
    assert_eq!(Project::new(&[("a.deriv", "x + x = 2 x  by bayes\n")]).run(&["check", "a.deriv"]).code, 1);
}

#[test]
fn expect_finds_and_checks_weights() {
    let chain = "given w in R^d, b > 0
    argmin_w f(w) / b + ||w||_1 + 3 ||w||_2^2
  = argmin_w f(w) + b ||w||_1 + 3 b ||w||_2^2";
    let expect = |form: &str| check_steps("a.deriv", &format!("{chain}\nexpect {form}\n")).remove(1);
    assert_eq!(expect("f(w) + lambda_1 ||w||_1 + lambda_2 ||w||_2^2")["reason"], "λ₁ = b, λ₂ = 3b");
    assert_eq!(expect("argmin_w f(w) + b ||w||_1 + lambda ||w||_2^2 where lambda = 3 b")["verdict"], "proved");
    let wrong = expect("f(w) + b ||w||_1 + lambda ||w||_2^2 where lambda = 3");
    assert_eq!((&wrong["verdict"], &wrong["fix"]), (&"refuted".into(), &"3 b".into()));
    assert_eq!(expect("f(w) + lambda ||w||_1")["verdict"], "unknown");
}

#[test]
fn an_indented_given_holds_for_its_derivation_only() {
    let text = "derivation a\n  given x > 0\n    |x| = x\nderivation b\n    |x| = x\n";
    assert_eq!(list_verdicts(&check_steps("a.deriv", text)), ["proved", "refuted"]);
}

#[test]
fn let_defines_one_new_name() {
    for (definitions, message) in [
        ("let mle = k / n\nlet mle = 1", "already defined"),
        ("let a = 1\nlet a = 2", "already defined"),
        ("let a = b + 1\nlet b = a", "circular"),
        ("let a + 1", "an expression, not a fact"),
    ] {
        let run = Project::new(&[("a.deriv", &format!("{definitions}\nx + x = 2 x\n"))]).run(&["check", "a.deriv"]);
        assert!(run.code == 1 && run.stdout.contains(message) && run.stdout.contains("1 proved"), "{run:?}");
    }
}

#[test]
fn a_wrong_line_is_reported_once() {
    let text = "    (a + 1)^2\n  = a^2 + 1\n  = a^2 + 2 a + 1\n";
    assert_eq!(list_verdicts(&check_steps("a.deriv", text)), ["refuted", "proved"]);
}

#[test]
fn an_unreadable_line_leaves_the_rest_checked() {
    assert_eq!(list_verdicts(&check_steps("a.deriv", "a + a = 2 \\frac{a}\nb + b = 2 b\n")), ["unknown", "proved"]);
}

#[test]
fn a_given_density_must_integrate_to_one() {
    let steps = check_steps("a.deriv", "given p(w) = exp(-w^2)\nw + w = 2 w\n");
    assert_eq!(list_verdicts(&steps), ["refuted", "proved"]);
}

#[test]
fn only_convexity_takes_a_constraint_back_to_a_penalty() {
    let step = &run(&["check", "--format", "json", "tests/wrong/converse.deriv"]).json()["files"][0]["steps"][0];
    assert_eq!(step["verdict"], "conditional");
    assert!(step["conditions"][0].as_str().unwrap().contains("convex"), "{step}");
}

/// Checks each text as one file, and compares the verdicts of all its steps.
fn assert_verdicts(cases: &[(&str, &[&str])]) {
    let check = |&(text, expected): &(&str, &[&str])| {
        let run = Project::new(&[("a.deriv", text)]).run(&["check", "--format", "json", "a.deriv"]);
        let report = run.json();
        let is_expected = list_verdicts(report["files"][0]["steps"].as_array().unwrap()) == expected
            && (run.code == 0) == expected.iter().all(|&verdict| verdict == "proved");
        (!is_expected).then(|| format!("{text}\nexpected {expected:?}, got {}", report["files"][0]))
    };
    let failures: Vec<String> = cases.iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn let_defines_a_name_of_several_letters() {
    assert_verdicts(&[
        ("let mse(u) = (t - u)^2\nd/du mse(u) = 2 (u - t)", &["proved"]),
        ("let mse(u) = (t - u)^2\nd/du mse(u) = 2 (t - u)", &["refuted"]),
        ("let wd = 1/4, bs = 8\nwd bs = 2\nw d = 1/4", &["proved", "refuted"]),
        ("define cost(u, v) := u v\ncost(2, z) = 2 z", &["proved"]),
        ("let snr = s^2 / v\n\\frac{snr}{2} v = s^2 / 2", &["proved"]),
        ("let err_1 = a - b\nlet err_2 = b - a\nerr_1 + err_2 = 0", &["proved"]),
        ("let KL = m^2\nlet ELBO = u - KL\nELBO + m^2 = u", &["proved"]),
        ("let pdf(t) = exp(-t)\nlet cdf(t) = 1 - exp(-t)\nd/dt cdf(t) = pdf(t)", &["proved"]),
        ("let var = 4\nlet std = 2\nstd^2 = var", &["proved"]),
        ("let mean = (a + b) / 2\n2 mean = a + b", &["proved"]),
        ("let grad(t) = 2 t\ngrad(3) = 6", &["proved"]),
        ("let log_lik(t) = -t^2\nlog_lik(2) = -4", &["proved"]),
        ("let obj2(t) = t^2\nobj2(3) = 9", &["proved"]),
    ]);
}

#[test]
fn a_fact_may_be_introduced_in_several_ways() {
    for fact in [
        "let t > 0",
        "assume t > 0",
        "Suppose that t > 0.",
        "where t > 0\n",
        "given: t > 0",
        "given\n  s < 1\n  t > 0\n",
        "let t be positive",
        "let t be a positive integer",
        "given t real, t > 0",
        "given t > 0  (the temperature)",
    ] {
        assert_verdicts(&[(&format!("{fact}\n|t| = t\n|t| = -t\n"), &["proved", "refuted"])]);
    }
}

#[test]
fn a_where_line_holds_for_its_own_chain_only() {
    assert_verdicts(&[
        (
            "    (a + b)^2\n  = z^2\n  = z z  by algebra\n  where z = a + b\n\nz = a + b",
            &["proved", "proved", "refuted"],
        ),
        ("|t| = -t\n|t| = t\n  where t > 0", &["refuted", "proved"]),
        ("2 z = 2\n  where z = 1\n2 z = 4\n  where z = 2\ngiven s > 0\n|s| = s", &["proved"; 3]),
        ("sqrt(t^2) = t  (if t > 0)", &["proved"]),
    ]);
}

#[test]
fn property_words_are_facts() {
    assert_verdicts(&[
        ("given D in R^{m x m}\ngiven D diagonal\nD D^T = D^2\nD = I", &["proved", "refuted"]),
        ("given t in R^m\ngiven t is one-hot\nsum_{j=1}^m 3 t_j = 3\nt_1 = 1", &["proved", "refuted"]),
        ("given U, V iid Normal(0, 4)\nVar(U - V) = 8\nVar(U - V) = 0", &["proved", "refuted"]),
        ("given z_1, ..., z_m ~ iid Bernoulli(q)\nE[sum_{j=1}^m z_j] = m q", &["proved"]),
    ]);
}

#[test]
fn comments_and_remarks_are_not_factors() {
    for remark in [
        "// the usual expansion",
        "  // 3 terms",
        "% by hand",
        "-- expand",
        "/* checked\n twice */",
        "(expand)",
        "(binomial coefficients again)",
        "  (Newton)",
        "  [multiply out (t + 1) (t + 1)]",
        "   (4)",
        "(since t t = t^2)",
        "because multiplication distributes",
        "   expand the square",
        "(by algebra)",
    ] {
        let text = format!("% Squares\n    (t + 1)^2\n  = t^2 + 2 t + 1 {remark}\n  = t^2 + 1 {remark}\n");
        assert_verdicts(&[(&text, &["proved", "refuted"])]);
    }
}

#[test]
fn a_trailing_factor_is_not_a_remark() {
    assert_verdicts(&[
        ("t = t (2)", &["refuted"]),
        ("t = t    (lambda)", &["refuted"]),
        ("t = t    (log s)", &["refuted"]),
        ("a b c t = t    (abc)", &["proved"]),
        ("let step = 2\n2 t = t    (step)", &["proved"]),
        ("a + b = a -- b", &["proved"]),
        ("n = n // 2", &["unknown"]),
    ]);
}

#[test]
fn by_takes_plain_words() {
    assert_verdicts(&[
        ("d/dt log(1 + t^2) = 2 t / (1 + t^2)  by the chain rule", &["proved"]),
        ("t + t = 2 t  by the chain rule", &["unknown"]),
        ("p(a | b) = p(b | a) p(a) / p(b)  by Bayes' theorem", &["proved"]),
        ("given X random\nE[2 X + 1] = 2 E[X] + 1  by linearity of expectation", &["proved"]),
        ("given X random\nE[X]^2 <= E[X^2]  by Jensen's inequality", &["proved"]),
        ("(t - 1) (t + 1) = t^2 - 1  by expanding and simplifying", &["proved"]),
        ("let sq(t) = t^2\nsq(3) = 9  by the definition of sq", &["proved"]),
        ("t + t = 2 t  by nonsense", &["unknown"]),
    ]);
    let run = Project::new(&[("a.deriv", "t + t = 2 t  by a well-known result\n")]).run(&["check", "a.deriv"]);
    assert!(run.code == 0 && run.stdout.contains("was not checked"), "{run:?}");
}
