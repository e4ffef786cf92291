//! `derivcheck derive`

use crate::support::{Project, Run, run, run_claim};
use serde_json::Value;

const GAUSSIAN: &str = "w_j ~ Normal(0, sigma^2)";
const LAPLACE: &str = "w_j ~ Laplace(0, b)";
const NOISE: &str = "y_i ~ Normal(w^T x_i, s^2)";
const SQUARES: &str = "sum_{i=1}^n (y_i - w^T x_i)^2";
const L2: &str = r"\|w\|_2^2";
const L1: &str = r"\|w\|_1";

fn run_derive(model: &[&str], format: &str) -> Run {
    run(&[&["derive", "--format", format], model].concat())
}

/// Checks each λ and its penalty, and that each format passes a strict check. Gives the loss.
#[track_caller]
fn assert_penalties(model: &[&str], penalties: &[(&str, &str)]) -> String {
    let result = run_derive(model, "json").json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let found = result["penalties"].as_array().unwrap();
    assert_eq!(found.len(), penalties.len(), "{result}");
    for (found, (lambda, term)) in found.iter().zip(penalties) {
        assert_eq!(run_claim(&[], &format!("{} = {lambda}", text(&found["lambda"])))["verdict"], "proved", "{found}");
        assert_eq!(found["term"], *term);
    }
    for (format, name) in [("deriv", "map.deriv"), ("latex", "map.tex"), ("markdown", "map.md")] {
        let written = run_derive(model, format).stdout;
        let check = Project::new(&[(name, &written)]).run(&["check", "--strict", "--format", "json", name]);
        assert_eq!(check.code, 0, "{written}\n{}", check.stdout);
        let proved = check.json()["summary"]["proved"].as_u64().unwrap() as usize;
        assert!(proved + 1 >= result["steps"].as_array().unwrap().len(), "{written}\n{}", check.stdout);
    }
    text(&result["loss"])
}

#[test]
fn ridge_and_lasso_read_like_a_textbook() {
    insta::assert_snapshot!("ridge", run_derive(&["--prior", GAUSSIAN], "text").stdout);
    insta::assert_snapshot!("lasso", run_derive(&["--prior", LAPLACE], "text").stdout);
    let regression = ["--prior", GAUSSIAN, "--likelihood", NOISE, "--loss", SQUARES];
    insta::assert_snapshot!("latex", run_derive(&regression, "latex").stdout);
}

#[test]
fn a_normal_prior_gives_a_squared_penalty() {
    assert_eq!(assert_penalties(&["--prior", GAUSSIAN], &[("1/(2 sigma^2)", L2)]), r"-\log p(D \mid w)");
    assert_penalties(&["--prior", "w_j ~ Normal(0, 4)"], &[("1/8", L2)]);
    assert_penalties(&["--prior", "w_j ~ Normal(0, 1/alpha)"], &[("alpha/2", L2)]);
    assert_penalties(&["--prior", "w_j ~ Normal(m, v)"], &[("1/(2 v)", r"\sum_{j=1}^d (w_j - m)^2")]);
    assert_penalties(&["--prior", "w ~ Normal(0, tau^2 I)"], &[("1/(2 tau^2)", L2)]);
    assert_penalties(&["--prior", "w ~ Normal(m, Sigma)"], &[("1/2", r"(w - m)^\top \Sigma^{-1} (w - m)")]);
    let bold = r"\mathbf{w} \sim \mathcal{N}(\mathbf{0}, \boldsymbol{\Lambda}^{-1})";
    assert_penalties(&["--prior", bold], &[("1/2", r"\mathbf{w}^\top \boldsymbol{\Lambda} \mathbf{w}")]);
}

#[test]
fn a_heavy_tailed_prior_gives_a_gentler_penalty() {
    assert_penalties(&["--prior", "w_j ~ Laplace(0, 3/tau)"], &[("tau/3", L1)]);
    assert_penalties(&["--prior", "w_j ~ Laplace(0, 1/lambda)"], &[("lambda", L1)]);
    assert_penalties(&["--prior", "w_j ~ Laplace(m, b)"], &[("1/b", r"\sum_{j=1}^d |w_j - m|")]);
    assert_penalties(&["--prior", "t ~ StudentT(nu)"], &[(r"(\nu + 1)/2", r"\log\left(1 + \frac{t^2}{\nu}\right)")]);
    assert_penalties(&["--prior", "t ~ Cauchy(0, c)"], &[("1", r"\log\left(1 + \frac{t^2}{c^2}\right)")]);
    assert_penalties(&["--prior", "w_j ~ GeneralisedNormal(0, a, q)"], &[("1/a^q", r"\|w\|_q^q")]);
}

#[test]
fn a_bounded_prior_keeps_its_support() {
    assert_penalties(&["--prior", "w_j ~ Exponential(r)"], &[("r", r"\sum_{j=1}^d w_j")]);
    assert_penalties(&["--prior", "t ~ Gamma(a, b)"], &[("a - 1", r"-\log t"), ("b", "t")]);
    assert_penalties(&["--prior", "t ~ Beta(a, b)"], &[("a - 1", r"-\log t"), ("b - 1", r"-\log(1 - t)")]);
    assert_penalties(&["--prior", "v ~ InverseGamma(a, b)"], &[("a + 1", r"\log v"), ("b", r"\frac{1}{v}")]);
    let uniform = ["--prior", "w_j ~ Uniform(-c, c)"];
    assert_penalties(&uniform, &[]);
    assert!(run_derive(&uniform, "text").stdout.contains("subject to wⱼ ≥ −c and wⱼ ≤ c"));
}

#[test]
fn a_prior_may_be_a_written_density() {
    assert_penalties(&["--prior", r"p(w_j) \propto \exp(-a |w_j| - c w_j^2)"], &[("a", L1), ("c", L2)]);
    assert_penalties(&["--prior", "p(w_j) = 1/(2 b) exp(-|w_j| / b)"], &[("1/b", L1)]);
    assert_penalties(&["--prior", "p(w) propto 1"], &[]);
}

#[test]
fn each_parameter_has_its_own_weight() {
    assert_penalties(&["--prior", GAUSSIAN, "--prior", "c ~ Laplace(0, t)"], &[("1/(2 sigma^2)", L2), ("1/t", "|c|")]);
}

#[test]
fn each_likelihood_gives_its_loss() {
    let sigmoid = r"\operatorname{sigmoid}(w^\top x_i)";
    for (likelihood, loss) in [
        (NOISE, r"\frac{1}{2 s^2} \sum_{i=1}^n (y_i - w^\top x_i)^2"),
        ("y ~ Normal(X w, s^2 I)", r"\frac{1}{2 s^2} \|y - X w\|_2^2"),
        ("y_i ~ Laplace(w^T x_i, s)", r"\frac{1}{s} \sum_{i=1}^n |y_i - w^\top x_i|"),
        ("y_i ~ Poisson(exp(w^T x_i))", r"-\sum_{i=1}^n [y_i w^\top x_i - \exp(w^\top x_i)]"),
        (
            "y_i ~ Bernoulli(sigmoid(w^T x_i))",
            &format!(r"-\sum_{{i=1}}^n [y_i \log {sigmoid} + (1 - y_i) \log(1 - {sigmoid})]"),
        ),
    ] {
        assert_eq!(assert_penalties(&["--prior", LAPLACE, "--likelihood", likelihood], &[("1/b", L1)]), loss);
    }
}

#[test]
fn softmax_regression_has_a_matrix_of_weights() {
    let model = ["--prior", "W_{kj} ~ Normal(0, sigma^2)", "--likelihood", "y_i ~ Categorical(softmax(W x_i))"];
    assert!(assert_penalties(&model, &[("1/(2 sigma^2)", r"\|W\|_F^2")]).contains(r"\log \sum"));
}

#[test]
fn the_weight_follows_the_scale_of_the_loss() {
    let mean = &format!("1/n {SQUARES}");
    for (prior, loss, penalty) in [
        (GAUSSIAN, SQUARES, ("s^2/sigma^2", L2)),
        (LAPLACE, SQUARES, ("2 s^2/b", L1)),
        (GAUSSIAN, mean, ("s^2/(n sigma^2)", L2)),
        (LAPLACE, mean, ("2 s^2/(n b)", L1)),
        (GAUSSIAN, r"\frac{1}{2N} \sum_{i=1}^N (w^T x_i - y_i)^2", ("s^2/(2 N sigma^2)", L2)),
    ] {
        assert_penalties(&["--prior", prior, "--likelihood", NOISE, "--loss", loss], &[penalty]);
    }
}

#[test]
fn a_faulty_model_is_named() {
    for (model, message) in [
        (&["--prior", "p(w_j) = 1/b exp(-|w_j| / b)"][..], "it integrates to 2"),
        (&["--prior", "w"], "must be one distribution or density"),
        (&["--prior", "w ~ Normal(0,"], "can't read"),
        (&["--prior", "w ~ Foo(1)"], "names no known distribution"),
        (&["--prior", "w_k ~ Normal(0, sigma^2 I)"], "give the distribution of each entry"),
        (&["--prior", "w ~ Poisson(1)"], "must be a continuous distribution"),
        (&["--prior", "w ~ Normal(0, v)", "--given", "v < 0"], "needs v > 0"),
        (&["--prior", GAUSSIAN, "--prior", LAPLACE], "has two priors"),
        (&["--prior", GAUSSIAN, "--likelihood", "y ~ Normal(0, 1)"], "in terms of w"),
        (&["--prior", GAUSSIAN, "--likelihood", NOISE, "--loss", "sum_{i=1}^n |y_i - w^T x_i|"], "positive multiple"),
        (&["--prior", GAUSSIAN, "--likelihood", NOISE, "--loss", &format!("-{SQUARES}")], "positive multiple"),
    ] {
        let run = run_derive(model, "text");
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(message), "{model:?}: {run:?}");
    }
}
