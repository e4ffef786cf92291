//! Hostile input ends soon and in bounded memory, and what follows it is still checked.

#![cfg(target_os = "linux")]

use crate::support::{Project, Run, run_command};
use serde_json::{Value, json};
use std::process::{Command, Stdio};

const SOUND: &str = "(a + b)^2 = a^2 + 2 a b + b^2";

/// Runs with 1 GB of address space. Processor time is capped, as time on the clock depends on the machine's load.
fn run_with_limits(project: &Project, args: &[&str], input: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 1000000 && ulimit -t 60 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_derivcheck")]);
    shell.args(args).args(["--jobs", "1"]).current_dir(project.path());
    let run = run_command(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), input.as_bytes());
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    run
}

/// The result of a claim, after which the stream must go on.
fn run_limited_claim(givens: &[String], claim: &str) -> Value {
    let input = format!("{}\n{}\n", json!({"given": givens, "claim": claim}), json!({"claim": SOUND}));
    let run = run_with_limits(&Project::new(&[]), &["batch"], &input);
    let answers: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers[1]["verdict"], "proved");
    answers[0].clone()
}

#[test]
fn a_formula_past_a_limit_is_refused_with_its_reason() {
    let cases = [
        ("(", 100_000, "nested"),
        ("{", 100_000, "nested"),
        ("-", 100_000, "nested"),
        (r"\sum_i ", 20_000, "nested"),
        (r"\log ", 30_000, "too involved"),
        ("x/", 50_000, "too involved"),
        ("9", 100_000, "digits"),
        ("x + ", 100_000, "long"),
    ];
    for (piece, count, reason) in cases {
        let result = run_limited_claim(&[], &(piece.repeat(count) + "x = x"));
        assert!(result["verdict"] == "unknown" && result["reason"].as_str().unwrap().contains(reason), "{result}");
    }
}

#[test]
fn huge_values_end_and_are_never_misjudged() {
    let derivatives = r"\frac{d}{dx}".repeat(30) + r" e^{x^2} \sin x = x";
    let falsehoods = [
        "10^{10^{10}} = 1",
        "1000000! = 1",
        "(a+b+c+d)^{500} = a^{500} + 1",
        r"\sum_{i=1}^{10^{12}} \sin(i x) = x",
        r"\binom{1000000000}{500000000} = 2",
        &derivatives,
    ];
    for claim in falsehoods {
        assert!(matches!(run_limited_claim(&[], claim)["verdict"].as_str(), Some("refuted" | "unknown")), "{claim}");
    }
    for claim in [r"1000000! = 1000000 \cdot 999999!", "(a+b+c+d)^{500} = (a+b+c+d)^{499} (a+b+c+d)"] {
        assert_ne!(run_limited_claim(&[], claim)["verdict"], "refuted", "{claim}");
    }
}

#[test]
fn a_spent_work_budget_is_named() {
    let result = run_limited_claim(&[], r"\sum_{j=2}^{190} j^{-1100} = 2^{-1100}");
    assert!(result["verdict"] == "unknown" && result["reason"].as_str().unwrap().contains("work budget"), "{result}");
}

#[test]
fn a_recurrence_between_random_variables_ends() {
    for (given, claim) in [("z_k = c z_{k-1} + v_k", "E[z_k^2] = 1"), ("z_1 = V", "Var(z_{k+1}) = c")] {
        let verdict = &run_limited_claim(&[given.into()], claim)["verdict"];
        assert!(verdict == "unknown" || verdict == "refuted", "{claim}: {verdict}");
    }
}

#[test]
fn a_step_past_a_limit_leaves_the_rest_of_a_derivation_file_checked() {
    let nested = |inner: String| format!("{}{inner}{}", "sin(".repeat(12), ")".repeat(12));
    let definitions: String =
        (0..60).map(|k| format!("let a_{{{}}} = {}\n", k + 1, nested(format!("a_{{{k}}}")))).collect();
    let project = Project::new(&[("a.deriv", &format!("{definitions}a_{{60}} = 1\n{SOUND}\n"))]);
    let report = run_with_limits(&project, &["check", "--format", "json", "a.deriv"], "").json();
    let steps = &report["files"][0]["steps"];
    assert!(steps[0]["verdict"] != "proved" && steps[0]["code"] != "internal-error", "{steps}");
    assert_eq!(steps[1]["verdict"], "proved");
}

#[test]
fn circular_doubling_and_endless_definitions_prove_nothing() {
    assert_eq!(run_limited_claim(&["a = b + 1".into(), "b = a + 1".into()], "a = 1")["verdict"], "unknown");
    for count in [60, 200, 5000] {
        let givens: Vec<_> = (0..count).map(|k| format!(r"a_{{{}}} = \sin(a_{{{k}}}) + a_{{{k}}}", k + 1)).collect();
        assert_ne!(run_limited_claim(&givens, &format!("a_{{{count}}} = 1"))["verdict"], "proved");
    }
}

#[test]
fn a_fault_in_a_document_is_reported_and_the_rest_is_checked() {
    let doubling = format!(r"\def\a#1{{#1#1}} $${}x{} = 1$$", r"\a{".repeat(50), "}".repeat(50));
    let brackets = format!("$${} x = x$$", "(".repeat(100_000));
    let cases = [
        ("a.tex", r"\def\a{\a} $$\a = 1$$", "does not stop expanding"),
        ("a.tex", r"\def\a{\a\a} $$\a = 1$$", "does not stop expanding"),
        ("a.tex", &doubling, "does not stop expanding"),
        ("a.tex", r"\input{a} \input{a}", "circle"),
        ("a.md", "$$ x = ", "never closed"),
        ("a.md", &brackets, "nested"),
    ];
    for (name, text, reason) in cases {
        let project = Project::new(&[(name, &format!("{text}\n\n$${SOUND}$$\n"))]);
        let run = run_with_limits(&project, &["check", "--format", "json", name], "");
        assert!(run.stdout.contains(reason) && run.json()["summary"]["proved"] == 1, "{reason}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_are_checked() {
    let project =
        Project::new(&[("sound.md", &format!("$${SOUND}$$")), ("cut.ipynb", r#"{"cells": [{"source": ["$$"#)]);
    project.write("deep.ipynb", "[".repeat(100_000));
    project.write("binary.md", (0..=255).cycle().take(100_000).collect::<Vec<u8>>());
    project.write("large.md", " ".repeat((64 << 20) + 1));
    let run = run_with_limits(&project, &["check", "--format", "json", "."], "");
    assert_eq!((run.code, &run.json()["summary"]["proved"]), (2, &json!(1)));
    assert!(["cut.ipynb", "deep.ipynb", "binary.md", "large.md"].iter().all(|name| run.stderr.contains(name)));
}

#[test]
fn a_file_of_millions_of_formulas_is_cut_short() {
    let run = run_with_limits(
        &Project::new(&[("a.md", &"$x$ ".repeat(2_000_000))]),
        &["check", "--format", "json", "a.md"],
        "",
    );
    assert!(run.stdout.contains("the rest of the file was not read"));
}
