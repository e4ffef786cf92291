//! What an export states. `.ci/coq` has Coq check the proofs.

use crate::support::{Run, run};

fn export_claim(claim: &str, givens: &[&str]) -> Run {
    let givens = givens.iter().flat_map(|given| ["--given", given]);
    run(&["claim", claim, "--format", "coq"].into_iter().chain(givens).collect::<Vec<_>>())
}

/// From `Theorem` to `Proof`, on one line.
fn extract_theorem(run: &Run) -> String {
    let (_, rest) = run.stdout.split_once("\nTheorem ").unwrap_or_else(|| panic!("{}", run.stderr));
    rest.split_once("\nProof.").unwrap().0.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_theorem_is_the_claim_under_its_givens_where_it_is_defined() {
    assert_eq!(
        extract_theorem(&export_claim("log(u^2 v) = 2 log u + log v", &["u > 1"])),
        "claim (u v : R) : (* Given *) u > 1 -> (* Where it is defined *) u ^ 2 * v > 0 -> u > 0 -> v > 0 -> \
         (* Then *) ln (u ^ 2 * v) = 2 * ln u + ln v."
    );
}

#[test]
fn a_chain_states_each_of_its_steps() {
    assert!(
        extract_theorem(&export_claim("t + t = 2 t < 2 t + 1", &[])).ends_with("t + t = 2 * t /\\ 2 * t < 2 * t + 1.")
    );
}

#[test]
fn a_derivation_states_bayes_rule_and_ends_with_the_penalty() {
    let lasso = run(&["derive", "--prior", "w_j ~ Laplace(0, s)", "--format", "coq"]);
    let theorem = extract_theorem(&lasso);
    assert!(theorem.contains("(* Bayes' rule *)") && theorem.ends_with("+ 1 / s * norm 1 d w)."), "{theorem}");
    assert!(["Admitted", "admit", "Axiom"].iter().all(|word| !lasso.stdout.contains(word)));
}

#[test]
fn a_step_outside_the_fragment_is_named() {
    let refused = export_claim("2 t = t + t = d/dt t^2", &[]);
    assert_eq!((refused.code, &*refused.stdout), (2, ""));
    assert!(refused.stderr.contains("can't carry step 2"), "{}", refused.stderr);
}

#[test]
fn only_a_proof_is_exported() {
    let refused = export_claim("sqrt(t^2) = t", &[]);
    assert_eq!((refused.code, &*refused.stdout), (1, ""));
    assert!(refused.stderr.contains("refuted"), "{}", refused.stderr);
}

#[test]
fn a_name_can_neither_hide_a_definition_nor_become_code() {
    let sum = |name: &str| extract_theorem(&export_claim(&format!("{name} + {name} = 2 {name}"), &[]));
    assert!(sum("R").starts_with("claim (R' : R)"));
    assert!(sum(r"\mathit{range}").starts_with("claim (range' : R)"));
    assert!(sum(r"x_{\text{a. Qed. b}}").starts_with("claim (x_a_Qed_b : R)"));
}

#[test]
fn each_listed_claim_is_exported() {
    for line in include_str!("../coq/claims.txt").lines().filter(|line| !line.starts_with('#')) {
        let parts: Vec<_> = line.split(" ;; ").collect();
        let exported = export_claim(parts[0], &parts[1..]);
        assert!(exported.stdout.ends_with("Qed.\n\nPrint Assumptions claim.\n"), "{line}: {}", exported.stderr);
    }
}
