//! Results that open a chain: numbers, derivatives, optima, cited equations and inequalities.

use crate::documents::{assert_quiet, get_last_step};
use crate::support::run_claim;

/// Asserts that `template` holds with `right` for its `?`, and is refuted with `wrong`.
fn assert_decided(template: &str, right: &str, wrong: &str) {
    let [holding, refuted] = [right, wrong].map(|part| get_last_step(&template.replace('?', part)));
    assert!(holding["verdict"] == "proved" || holding["verdict"] == "tested", "{template}: {holding}");
    assert_eq!(refuted["verdict"], "refuted", "{template}: {refuted}");
}

#[test]
fn arithmetic_is_decided_to_the_digits_shown() {
    assert_decided("$$3 + 4 = ?$$", "7", "8");
    assert_decided(r"$$\frac{3}{7} \approx ?$$", "0.43", "0.34");
    assert_decided(r"$$\frac{3}{7} \approx ?\%$$", "42.8", "4.28");
    assert_decided(r"$$1.41^2 \cdot 3 = ?$$", "6.0", "6.4");
    assert_decided(
        r"$$\begin{pmatrix} 3 & 0 \\ 1 & 7 \end{pmatrix}^{-1} \approx \begin{pmatrix} 0.33 & 0 \\ ? & 0.14 \end{pmatrix}$$",
        "-0.05",
        "0.05",
    );
    assert_decided("Let $c = 0.3$. Then $$c (1 + c) = ?$$", "0.39", "0.57");
    assert_quiet(r"$$3 \cdot 341 = 10^3$$");
    assert_quiet(r"$$\log 1000 \approx 3$$");
}

#[test]
fn an_equation_in_a_claim_is_exact() {
    for (step, expected) in
        [("2/7 = 0.286", "conditional"), (r"2/7 \approx 0.286", "tested"), (r"2/7 \approx 0.35", "refuted")]
    {
        assert_eq!(run_claim(&[], step)["verdict"], expected, "{step}");
    }
}

#[test]
fn the_value_of_an_explicit_derivative_or_integral_is_checked() {
    assert_decided(r"$$\frac{d}{du} \log(5 u) = ?$$", r"\frac{1}{u}", r"\frac{5}{u}");
    assert_decided(r"$$\int_0^k (u + 1) \, du = ?$$", r"\frac{k^2}{2} + k", "k^3");
    assert_decided(r"Let $G(u) = (u - k)^2$. $$\frac{dG}{du} = ?$$", "2 (u - k)", "2 (u + k)");
    assert_quiet(r"At the optimum $$\frac{d}{du} (u^2 - k u) = 0$$");
}

#[test]
fn an_optimum_is_a_stationary_point_of_the_objective_before_it() {
    for lead_in in ["Setting the derivative to zero gives", "This is minimised by", "令导数为零，得"] {
        assert_decided(
            &format!("$$G(u) = (u - k)^2 + 3 u^2$$ {lead_in} $$\\hat{{u}} = ?$$"),
            r"\frac{k}{4}",
            r"-\frac{k}{4}",
        );
    }
}

#[test]
fn a_cited_equation_is_a_premise_outside_its_section() {
    let note = "## One\n\n$$c = u - 2 v \\tag{4}$$\n\n$$g = k + c \\tag{5}$$\n\n## Two\n\nSubstituting (4) into (5) gives $$g = ?$$";
    assert_decided(note, "k + u - 2 v", "k + u + 2 v");
}

#[test]
fn a_reversed_inequality_is_refuted() {
    assert_decided(r"$$r = (u + v)^2 ? 2 u^2 + 2 v^2$$", r"\le", r"\ge");
    assert_quiet(r"Suppose $$(u + v)^2 \ge 2 u^2 + 2 v^2$$");
}

#[test]
fn an_undecided_result_is_not_assumed() {
    assert_eq!(get_last_step("The integral therefore gives $$g = k u$$")["code"], "unchecked-result");
    assert_eq!(get_last_step("The area is $$g = k u$$")["verdict"], "assumed");
}

#[test]
fn a_symbol_that_looks_like_another_is_reported() {
    assert_eq!(get_last_step("$$r = c_0 (u + 2) = c_o u + 2 c_0$$")["fix"], "c_0 u + 2 c_0");
    assert_eq!(get_last_step(r"With $\nu$ degrees, $$g = \frac{\nu + 1}{v - 2}$$")["code"], "suspect-step");
}

#[test]
fn a_result_is_refuted_and_its_correction_holds() {
    for (template, wrong, right) in [
        (r"Let $g(u, v) = a u + b u v$. Then $$\frac{\partial g(u, v)}{\partial v} = b #$$", "v", "u"),
        (r"$$\sum_{j=1}^m (u_j - \bar{u}_m)^2 = \sum_{j=1}^m u_j^2 # m \bar{u}_m^2$$", "+", "-"),
        (r"$$s = \log \frac{p(u | m_1)}{p(u | m_2)} + c = c + \log p(u | m_1) - \log p(u | m_#)$$", "1", "2"),
        (r"$$s = \operatorname{Beta}(u; a, b) = \frac{u^{a # 1} (1 - u)^{b - 1}}{B(a, b)}$$", "+", "-"),
        (r"$$s = e^{(u - a)(u + b)}$$ Sorting the terms, we get $$s = e^{u^2 + (b - a) u} e^{# a b}$$", "+", "-"),
        (r"Let $$F(v) = (a v - t)^2 + c v^2$$ Its second derivative is $$h = 2 a^2 + #$$", "a c", "2 c"),
        (r"$$s = \sum_{i=1}^m \sum_{j=1, i \ne j}^m u_j = (m # 1) \sum_{j=1}^m u_j$$", "+", "-"),
    ] {
        let get_verdict = |part| crate::documents::get_last_step(&template.replace('#', part))["verdict"].clone();
        assert_eq!(get_verdict(wrong), "refuted", "{template}");
        assert!(matches!(get_verdict(right).as_str(), Some("proved" | "tested")), "{template}");
    }
}
