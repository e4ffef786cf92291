//! The proofs that `claim` and `check --explain` print.

use crate::support::{Project, run};

const CLAIMS: [&[&str]; 7] = [
    &["(a + b)^2 = a^2 + 2 a b + b^2"],
    &["log Laplace(x; 0, b) = -log(2 b) - |x| / b"],
    &["d/dx log(1 + exp(x)) = sigmoid(x)"],
    &["Var(a X + b) = a^2 Var(X)", "--given", "X random"],
    &["argmax_t prod_{i=1}^n p(x_i | t) = argmax_t sum_{i=1}^n log p(x_i | t)"],
    &[r"\|\mathbf{u}\|_2^2 = \sum_{i=1}^d u_i^2", "--given", r"\mathbf{u} \in \mathbb{R}^d"],
    &["log(x^2 y) = log(x^2) + log y = 2 log x + log y", "--given", "x > 0"],
];

#[test]
fn a_proof_is_a_few_lines_with_reasons() {
    insta::assert_snapshot!("proofs", CLAIMS.map(|claim| run(&[&["claim"], claim].concat()).stdout).join("\n"));
}

#[test]
fn a_typeset_proof_passes_a_strict_check() {
    for claim in CLAIMS {
        for (format, name) in [("latex", "proof.tex"), ("markdown", "proof.md")] {
            let proof = run(&[&["claim", "--format", format], claim].concat()).stdout;
            let check = Project::new(&[(name, &proof)]).run(&[&["check", "--strict", name], &claim[1..]].concat());
            assert!(check.code == 0 && check.stdout.contains("proved"), "{proof}\n{}", check.stdout);
        }
    }
}

#[test]
fn a_false_claim_is_not_typeset() {
    let run = run(&["claim", "--format", "latex", "sqrt(x^2) = x"]);
    assert!(run.code == 1 && run.stdout.contains("refuted") && !run.stdout.contains("align"), "{run:?}");
}

#[test]
fn check_explains_only_when_asked() {
    let project = Project::new(&[("a.md", r"$$\log \prod_{i=1}^n e^{x_i} = \sum_{i=1}^n x_i$$")]);
    let reason = "the logarithm of a product is the sum of the logarithms";
    assert!(project.run(&["check", "--explain", "a.md"]).stdout.contains(reason));
    assert!(!project.run(&["check", "a.md"]).stdout.contains(reason));
}
