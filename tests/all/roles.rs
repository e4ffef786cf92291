//! What a statement is a premise for, and what its symbols refer to.

use crate::documents::{assert_quiet, assert_unconfirmed, get_last_step};
use crate::support::run_claim;

#[test]
fn only_a_definition_or_a_hypothesis_is_a_premise() {
    let general = "\n\nIn general, $$r = (u + k)^2 = u^2 + k^2$$";
    for context in [
        "The plot shows $k = 0$.",
        "For example, take $k = 0$.",
        "We test the null hypothesis $k = 0$.",
        "We do not assume $k = 0$.",
        "It is wrong to write $k = 0$.",
        "Show that $k = 0$.",
        "The sum is a square if and only if $k = 0$.",
        r"There is a root: $\exists k \colon k = 0$.",
        "初始化 $k = 0$。",
    ] {
        assert_unconfirmed(&format!("{context}{general}"));
    }
    assert_eq!(get_last_step("Let $k = 0$. Then $$r = (u + k)^2 = u^2 + k^2$$")["verdict"], "proved");
}

#[test]
fn statements_that_assert_no_identity_raise_no_alarm() {
    assert_quiet("Update $$u = u - 2 u$$");
    assert_quiet("A common mistake is $$(u + v)^2 = u^2 + v^2$$");
    assert_quiet("We have $$(u + v)^2 = u^2 + v^2$$ if and only if $u v = 0$.");
    assert_quiet("If $u = v$, then $u / v = 1$, and otherwise $u / v = -1$.");
    assert_quiet(r"$$r = u^2 + u = 2 u \quad \text{because labels are binary}$$");
    assert_quiet(r"The $u_k$ are centred, so $$r = \sum_{k=1}^n (u_k + 2)^2 = \sum_{k=1}^n u_k^2 + 4 n$$");
    assert_quiet(r"Let $U \sim N(0, t)$ with precision $t$. Then $$\operatorname{Var}(U) = 1 / t$$");
    assert_quiet(r"$$u_t = k u_{t+1} = k (k u_{t+2})$$");
}

#[test]
fn a_definition_applies_under_a_derivative_even_if_ignoring_it_gives_a_proof() {
    assert_unconfirmed(r"Let $c = u^2$. Then $$\frac{d}{du} (c u) = c$$");
    assert_eq!(get_last_step(r"Let $c = u^2$. Then $$\frac{d}{du} (c u) = 3 c$$")["verdict"], "proved");
    assert_unconfirmed(r"The curve is $u v = 9$, so $$\frac{d}{du} (2 u + v) = 2$$");
}

#[test]
fn a_reused_symbol_loses_the_facts_about_the_old_one() {
    assert_unconfirmed("Let $c = 2 u$ and $g = c + 1$. Now let $c = v^2$. Then $$r = g - c = 1$$");
}

#[test]
fn a_function_of_two_arguments_does_not_replace_one_of_one() {
    assert_eq!(get_last_step("Let $g(u) = 2 u$ and $g(u, v) = u v$. Then $$r = g(k) + k = 3 k$$")["verdict"], "proved");
}

#[test]
fn a_side_note_is_a_hypothesis_of_its_row() {
    let step = r"3 \sqrt{c^2} = 3 c \quad \text{since } c > 0";
    assert_eq!(get_last_step(&format!("$$r = {step}$$"))["verdict"], "proved");
    assert_eq!(run_claim(&[], step)["verdict"], "proved");
}

#[test]
fn notation_is_never_read_as_idle() {
    for (givens, step) in [
        (&[][..], "3^T = 3"),
        (&[], r"\operatorname{Var}(x + r) = \operatorname{Var}(x)"),
        (&[], r"\operatorname{Var}(U + c) = \operatorname{Var}(U) + 2 \operatorname{Cov}(U, c)"),
        (&[], r"E_t[U_{t+2}] = E_{t+1}[U_{t+2}]"),
        (&[], r"\operatorname{Var}_t(U_{t+1}) = \operatorname{Var}(U_{t+1})"),
        (&[], r"\frac{d}{dt} E_t[U] = 0"),
        (&[], r"\int_0^1 t \, dm(t) = m / 2"),
        (&[], r"\int U \, dG = U G"),
        (&["g(u_0) = h(u_0)"], "g(u_0 + 2) = h(u_0 + 2)"),
        (&[], r"a \oplus b \otimes c = (a \oplus b) \otimes c"),
        (&[], r"\limsup_{n \to \infty} (a_n + b_n) = \limsup_{n \to \infty} a_n + \limsup_{n \to \infty} b_n"),
        (&[], r"\int u \, dF(u) = \int u \, dG(u)"),
    ] {
        let verdict = run_claim(givens, step)["verdict"].clone();
        assert!(verdict == "unknown" || verdict == "refuted", "{step}: {verdict}");
    }
}

#[test]
fn notation_without_a_model_is_carried_along_and_never_refuted() {
    for part in
        [r"(a \oplus b)", r"\|g\|_*", r"(\limsup_{n \to \infty} a_n)", r"\int u \, dF(u)", "cbrt(v)", r"(A \cup B)"]
    {
        assert_eq!(run_claim(&[], &format!("2 {part} + k - {part} = k + {part}"))["verdict"], "proved", "{part}");
        assert_eq!(run_claim(&[], &format!("{part} = k"))["verdict"], "unknown", "{part}");
    }
    assert_eq!(run_claim(&[], r"\frac{d^6}{du^6} e^u = e^u")["verdict"], "unknown");
}

#[test]
fn shorthand_is_written_out() {
    for step in [
        r"(f \circ g)(u) = f(g(u))",
        r"(3 - 1) .25 = 0.5",
        "d/dtheta (k log theta) = k / theta",
        r"u_1 + u_2 + \ldots u_n = \sum_{k=1}^n u_k",
    ] {
        assert_eq!(run_claim(&[], step)["verdict"], "proved", "{step}");
    }
    let rows = r"$$\begin{aligned} r &= u + u \\ &\vdots \\ &= 2 u \end{aligned}$$";
    assert_eq!(get_last_step(rows)["verdict"], "proved");
}
