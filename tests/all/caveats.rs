//! Prose that forbids a default. Each case has a twin without that prose, which gets the other verdict.

use crate::documents::{assert_unconfirmed, get_last_step};

/// Asserts that `step` holds after `plain`, and not after `qualified`.
fn assert_withheld(plain: &str, qualified: &str, step: &str) {
    let verdict = get_last_step(&format!("{plain} Then $${step}$$"))["verdict"].clone();
    assert!(verdict == "proved" || verdict == "tested", "{plain} {step}: {verdict}");
    assert_unconfirmed(&format!("{qualified} Then $${step}$$"));
}

/// Asserts that `wrong` has an error, and `excused` has none.
fn assert_excused(wrong: &str, excused: &str) {
    assert_eq!(get_last_step(wrong)["verdict"], "refuted", "{wrong}");
    assert_ne!(get_last_step(excused)["verdict"], "refuted", "{excused}");
}

const PRODUCT: &str = r"E[U V] = E[U] E[V]";
const QUADRATIC: &str = r"\nabla_v (v^\top M v) = 2 M v";

#[test]
fn a_definition_or_description_replaces_a_built_in_meaning() {
    let symmetry = r"\sigma(u) + \sigma(-u) = 1";
    assert_withheld(r"Let $\sigma$ be the logistic function.", r"Let $\sigma$ be some activation function.", symmetry);
    assert_withheld(r"Let $\sigma(t) = 1 / (1 + e^{-t})$.", r"Let $\sigma(t) = t^3$.", symmetry);
    assert_withheld(
        r"Let $\Gamma(s)$ be the gamma function.",
        r"Let $\Gamma(s)$ be the boundary length.",
        r"\Gamma(s + 1) / \Gamma(s) = s",
    );
    assert_withheld("Take a unit step.", r"Let $e$ be the tracking error.", r"\log e^3 = 3");
}

#[test]
fn a_negated_or_qualified_property_is_no_fact() {
    let independent = "Let $U$ and $V$ be independent.";
    assert_withheld(independent, "We never require that $U$ and $V$ are independent.", PRODUCT);
    assert_withheld(independent, "Let $U$ and $V$ be conditionally independent given the class.", PRODUCT);
    assert_withheld("Let $M$ be a symmetric matrix.", "Let $M$ be a skew symmetric matrix.", QUADRATIC);
    assert_withheld("设 $M$ 为对称矩阵。", "设 $M$ 为非对称矩阵。", QUADRATIC);
}

#[test]
fn a_hypothesis_ends_where_the_text_drops_it() {
    let symmetric = "Let $M$ be symmetric.";
    assert_withheld(symmetric, &format!("{symmetric} That is easy.\n\nNow let $M$ be an arbitrary matrix."), QUADRATIC);
    assert_withheld(symmetric, &format!("{symmetric} That is easy.\n\nWe drop this assumption."), QUADRATIC);
    assert_unconfirmed(r"Setting $c = 0$ removes the shift. The shifted square is $$(u + c)^2 - 1 = u^2 - 1$$");
}

#[test]
fn a_stated_dependence_is_not_ignored() {
    assert_withheld("Take a gain $g$.", "The gain $g$ depends on $t$.", r"\frac{d}{dt} (t^2 g) = 2 t g");
    assert_withheld(r"Take a number $\alpha$.", r"Let $\alpha$ be an estimator.", r"E[\alpha U] = \alpha E[U]");
    let (family, sum) = (r"Let $U_j \sim N(1, 3)$", r"\operatorname{Var}\left(\sum_{j=1}^m U_j\right) = 3 m");
    assert_withheld(&format!("{family}."), &format!("{family} be correlated draws."), sum);
}

#[test]
fn a_stated_base_or_parametrisation_is_not_ignored() {
    assert_withheld("We differentiate.", "We use base 10 throughout.", r"\frac{d}{du} \log(3 u) = \frac{1}{u}");
    assert_withheld(
        r"Let $U \sim \mathrm{Gamma}(a, s)$.",
        r"Let $U \sim \mathrm{Gamma}(a, s)$, in terms of its scale.",
        r"E[3 U] = 3 a / s",
    );
}

#[test]
fn units_rounding_and_stated_reasons_excuse_a_step() {
    assert_excused("We count $3000 \\cdot 4000 = 12$ weights.", "We count $3000 \\cdot 4000 = 12$ million weights.");
    assert_excused("There are $900 / 32 = 31$ batches.", "There are $900 / 32 = 29$ batches.");
    assert_excused(r"So $\log 100 = 3$.", r"So $\log 100 = 2$.");
    let square = r"$$(u + d)^3 = u^3 + 3 u^2 d$$";
    assert_excused(&format!("Expanding, {square}"), &format!("Neglecting small terms, {square}"));
}

#[test]
fn brackets_that_separate_two_superscripts_are_no_call() {
    let step = r"$$r = H_j (c^{[m]}_j)^2 + \lambda_2 (c^{[m]}_j)^2 = (H_j + \lambda_2) (c^{[m]}_j)^2$$";
    assert_eq!(get_last_step(step)["verdict"], "proved");
}

#[test]
fn an_integral_over_a_random_variable_keeps_its_support() {
    let note = r"$$s \sim \mathrm{Gamma}(2, 1)$$ $$r = \int_0^\infty s^3 e^{-s} ds = 6$$";
    assert_eq!(get_last_step(note)["verdict"], "proved");
}

#[test]
fn a_symbol_described_by_another_is_no_constant_of_a_derivative() {
    let step = r"\frac{\partial}{\partial u} (u - m) / s = 1 / s";
    assert_withheld("Take numbers $m$ and $s$.", "Let $m$ and $s$ be the running statistics of $u$.", step);
    assert_withheld("Take a number $m$.", "The offset $m$ grows with $u$.", step);
    assert_withheld("Take a number $g$.", "The gain $g$ is sampled in each trial.", "E[g X] = g E[X]");
}

#[test]
fn a_symbol_that_denotes_something_new_loses_its_properties() {
    let before = "Let $M$ be a symmetric matrix.\n\n";
    assert_withheld(before, &format!("{before}From here on $M$ denotes the rotation matrix."), QUADRATIC);
}

#[test]
fn a_property_in_a_case_and_a_dropped_factor_excuse_a_step() {
    let step = "$$(I - G)^2 = I - G$$";
    assert_eq!(get_last_step(&format!("If $G$ is a projection matrix, then {step}"))["verdict"], "proved");
    assert_unconfirmed(&format!("If $G$ is a projection matrix, it is singular.\n\nIn general, $$s = {}", &step[2..]));
    let gradient = r"$$\nabla F(v) = v - 3$$";
    assert_excused(
        &format!("Let $F(v) = (v - 3)^2$. The gradient is {gradient}"),
        &format!("Let $F(v) = (v - 3)^2$. Omitting a factor, the gradient is {gradient}"),
    );
}

#[test]
fn a_definition_of_the_entropy_keeps_its_built_in_meaning() {
    let text = r"Let $H(Z) = -\sum_z p(z) \log p(z)$. Then $$H(Z, Y) = H(Z) + H(Y | Z)$$";
    assert_eq!(get_last_step(text)["verdict"], "proved");
}
