//! The steps in `tests/claims`, through `batch`.

use crate::support::{build_command, run_command};
use serde_json::{Value, json};

/// The lines whose verdict is none of `allowed`, each with its result.
fn list_unexpected_verdicts(table: &str, allowed: &[&str]) -> Vec<String> {
    let lines: Vec<&str> = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let request = |line: &&str| {
        let parts: Vec<&str> = line.split(" ;; ").collect();
        let wrt: Vec<_> = parts.iter().filter_map(|part| part.strip_prefix("wrt ")).collect();
        let given: Vec<_> = parts[1..].iter().filter(|part| !part.starts_with("wrt ")).collect();
        format!("{}\n", json!({"claim": parts[0], "given": given, "wrt": wrt}))
    };
    let run = run_command(&mut build_command(&["batch"]), lines.iter().map(request).collect::<String>().as_bytes());
    assert_eq!(run.stdout.lines().count(), lines.len());
    let is_allowed =
        |result: &str| allowed.contains(&serde_json::from_str::<Value>(result).unwrap()["verdict"].as_str().unwrap());
    let wrong = lines.iter().zip(run.stdout.lines()).filter(|(_, result)| !is_allowed(result));
    wrong.map(|(line, result)| format!("{line}\n{result}")).collect()
}

#[test]
fn textbook_steps_are_proved() {
    let wrong = list_unexpected_verdicts(include_str!("../claims/true.txt"), &["proved"]);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn traps_are_never_proved() {
    let wrong =
        list_unexpected_verdicts(include_str!("../claims/false.txt"), &["refuted", "conditional", "unknown", "tested"]);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_may_hide_a_dependence_or_a_shape_is_left_undecided() {
    let wrong = list_unexpected_verdicts(include_str!("../claims/unclear.txt"), &["unknown"]);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_fix_is_found_beside_integrals_identities_premises_and_laws() {
    let cases: [(&str, &[&str], &str); 4] = [
        (
            r"\int_0^\infty t e^{-k t} (a - b) dt = \frac{2 (a - b)}{k^2}",
            &["k > 0"],
            r"\frac{1}{2} \cdot \frac{2 (a - b)}{k^2}",
        ),
        ("(A - I) (A + I) u = A A u + I u", &["A in R^{n x n}", "u in R^n"], "A A u - I u"),
        ("2 u + 3 = 5 v => u = (5 v - 3) / 3", &[], "u = (5 v - 3) / 2"),
        ("E[3 H + 5] = 516", &["H ~ N(170, 4)"], "515"),
    ];
    for (claim, givens, fix) in cases {
        let outcome = derivcheck::check_claim(claim, givens);
        assert_eq!(outcome.fix.map(|fix| fix.text).as_deref(), Some(fix), "{claim}: {}", outcome.reason);
    }
}

#[test]
fn what_the_numerical_methods_could_miss_is_not_refuted() {
    let table = r"P(Y > 1.98) = 0.01 ;; Y ~ Uniform(0, 2)
P(2 < Z < 2.05) = \Phi(2.05) - \Phi(2) ;; Z ~ N(0, 1)
P(Z > 9) > 0 ;; Z ~ N(0, 1)
P(K > 90) > 0 ;; K ~ Poisson(2)
\int_0^{80} \max(0, 2 - |t - 25|) dt = 4
\int_{-\infty}^\infty (\mathcal{N}(t; 0, 1) + \mathcal{N}(t; 12, 0.01)) dt = 2
\lim_{m\to\infty} \frac{m^{90}}{1.02^m} = 0
(-1)^{10^{16}} = 1
t^2 + b t = 1 \implies t_{1,2} = -\frac{b}{2} \pm \sqrt{\frac{b^2}{4} + 1}";
    let wrong = list_unexpected_verdicts(table, &["proved", "tested", "unknown"]);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_fix_that_only_outruns_the_samples_is_not_offered() {
    for claim in [r"\log(1 + u^2) \le 9", r"\cos u > 1", r"\sqrt{(u - 10^8)^2} = u - 10^8"] {
        let outcome = derivcheck::check_claim(claim, &[]);
        assert_eq!(outcome.verdict, derivcheck::Verdict::Refuted, "{claim}");
        assert!(outcome.fix.is_none_or(|fix| fix.text.contains('|')), "{claim}");
    }
}
