//! Errors in documents that take more than a counterexample to the two sides.

use crate::documents::{assert_quiet, get_last_step, get_only_error, get_verdicts};

#[test]
fn a_sign_that_makes_an_integral_diverge_is_refuted_by_its_integrand() {
    let note = |sign: &str| {
        format!(r"$$r = \int_0^\infty 3 e^{{-u}} e^{{-u^3}} du = 3 \int_0^\infty e^{{-u {sign} u^3}} du$$")
    };
    assert_eq!(get_last_step(&note("-"))["verdict"], "proved");
    let step = get_only_error(&note("+"));
    assert_eq!(step["fix"], r"3 \int_0^\infty e^{-u - u^3} du");
    assert!(step["counterexample"].to_string().contains("\"u\""), "{step}");
}

#[test]
fn a_sign_that_leaves_a_root_no_domain_is_refuted_by_its_radicand() {
    let step = get_only_error(r"$$r = \sqrt{(u + 1)^2 - 2 u - u^2 + 4 v^2} = \sqrt{-1 - 4 v^2 + 2 + 0 u}$$");
    assert_eq!(step["fix"], r"\sqrt{-1 + 4 v^2 + 2 + 0 u}");
}

#[test]
fn the_sign_before_dots_is_that_of_the_terms_they_stand_for() {
    let note =
        |signs: [&str; 2]| format!(r"$$r = 2 \sum_{{i=1}}^m u_i = 2 u_1 {} \ldots {} 2 u_m$$", signs[0], signs[1]);
    assert_eq!(get_last_step(&note(["+", "+"]))["verdict"], "proved");
    for signs in [["-", "+"], ["+", "-"]] {
        assert_eq!(get_last_step(&note(signs))["verdict"], "refuted", "{signs:?}");
    }
}

#[test]
fn a_call_at_zero_does_not_join_a_run_of_zeros() {
    assert_ne!(get_last_step(r"$$r = g(0) + 0 + 0 + \ldots = 0$$")["verdict"], "proved");
}

#[test]
fn a_sign_in_an_event_is_refuted_though_most_points_miss_the_event() {
    assert_eq!(
        get_only_error(r"Let $U$ and $V$ be random variables. $$r = \Pr(U + 2 V = k) = \Pr(U = k + 2 V)$$")["verdict"],
        "refuted"
    );
}

#[test]
fn a_symbol_may_be_defined_by_its_numbered_namesakes() {
    assert_eq!(get_last_step("Let $m = m_1 + 2 m_2$. $$r = m - m_1 = 2 m_2$$")["verdict"], "proved");
}

#[test]
fn an_error_in_an_integrand_is_found_where_the_integral_has_no_value() {
    let step = get_only_error(
        r"$$r = \int \frac{\sqrt{4 u}}{\sqrt{k + 1}} e^{-u} du = \int \frac{2 \sqrt{u}}{k + 1} e^{-u} du$$",
    );
    assert_eq!(step["fix"], r"\frac{2 \sqrt{u}}{\sqrt{k + 1}} e^{-u}");
}

#[test]
fn a_distribution_that_makes_a_step_unreadable_hides_no_error() {
    let distribution = r"Let $c \sim \mathcal{N}(m, S)$ with $m \in \mathbb{R}^3$.";
    let step =
        get_only_error(&format!(r"{distribution} $$r = \frac{{u - v}}{{c}} = \frac{{u}}{{c}} + \frac{{v}}{{c}}$$"));
    assert_eq!(step["fix"], r"\frac{u}{c} - \frac{v}{c}");
}

#[test]
fn a_model_equation_does_not_hide_an_error_in_a_derivative() {
    let model = r"Let $z = c + w$ and $$G(c) = (z - c)^4$$ Then";
    assert_eq!(get_only_error(&format!(r"{model} $$\frac{{dG(c)}}{{dc}} = -4 (z + c)^3$$"))["fix"], "-4 (z - c)^3");
}

#[test]
fn an_equation_set_to_zero_turns_into_the_next() {
    let rows = |sign: &str| {
        format!("$$\\begin{{aligned}} 0 &= \\frac{{u - 3 v}}{{k}} \\\\ 0 &= u {sign} 3 v \\end{{aligned}}$$")
    };
    assert_eq!(get_last_step(&rows("-"))["verdict"], "proved");
    assert_eq!(get_last_step(&rows("+"))["verdict"], "refuted");
}

#[test]
fn solving_for_a_symbol_opens_no_case() {
    let note = "$$3 u + k = u + m$$\n\nThus we obtain for $u$:\n\n$$2 u = m + k$$";
    assert_eq!(get_last_step(note)["verdict"], "refuted");
}

#[test]
fn a_new_sign_error_after_an_error_is_reported() {
    let note = r"$$r = (u - 2)(u + 5) = u^2 + 4 u - 10 = u (u + 3) + 10$$";
    assert_eq!(get_verdicts(note), ["assumed", "refuted", "refuted"]);
}

#[test]
fn a_theorems_claim_is_no_fact_after_an_aside_or_a_displayed_premise() {
    let proof = "$$g = u^3$$\n\n**Proof.** $$r = g + u = u^3 + u$$";
    for opening in ["Then the cost with $k = 0$ at the start is", "Given the model $$k = 2 m$$ the cost is"] {
        assert_eq!(get_last_step(&format!("**Theorem.** {opening} {proof}"))["verdict"], "unknown", "{opening}");
    }
}

#[test]
fn a_lost_root_or_logarithm_is_put_back() {
    let cases = [
        (r"\frac{v + v}{\sqrt{u + 7}} = \frac{2 v}{\sqrt{u + 7}} = \frac{3 v - v}{u + 7}", r"\sqrt{u + 7}"),
        (r"w \log u - w \log v = w \frac{u}{v}", r"w \log \frac{u}{v}"),
    ];
    for (step, mended) in cases {
        let found = get_only_error(&format!("$$r = {step}$$"));
        assert!(found["fix"].as_str().is_some_and(|fix| fix.contains(mended)), "{found}");
    }
}

#[test]
fn a_prior_that_stood_outside_a_product_counts_once() {
    let note = |sum: &str| {
        let product = r"\arg\max_c p(D | c) p(c) = \arg\max_c \prod_{j=1}^m p(u_j | c) p(c)";
        format!(r"$$r = {product} = \arg\max_c \sum_{{j=1}}^m {sum}$$")
    };
    assert_eq!(get_last_step(&note(r"\log p(u_j | c) + \log p(c)"))["verdict"], "proved");
    let step = get_only_error(&note(r"(\log p(u_j | c) + \log p(c))"));
    assert!(step["reason"].as_str().unwrap().contains("outside the sum"), "{step}");
}

#[test]
fn an_objective_called_equivalent_must_have_the_same_optimum() {
    let note = |link: &str, weight: &str| {
        let first = r"We maximise $$F(c) = -\frac{(u - c)^2}{s^2} - \frac{c^2}{t^2}$$";
        format!("{first}\n\n{link} minimising, where $k = {weight}$,\n\n$$G(c) = (u - c)^2 + k c^2$$")
    };
    let same = "This is equivalent to";
    assert_eq!(get_last_step(&note(same, "s^2 / t^2"))["verdict"], "proved");
    assert_eq!(get_last_step(&note(same, "1 / t^2"))["conditions"][0], "s = 1");
    assert_eq!(get_last_step(&note(same, "t^2 / s^2"))["verdict"], "refuted");
    assert_eq!(get_last_step(&note("Another method is", "t^2 / s^2"))["verdict"], "assumed");
}

#[test]
fn a_posterior_is_held_against_its_prior_and_likelihood() {
    let note = |prior: &str| {
        let model = r"Let $c \sim \mathcal{N}(0, t^2)$ and $u | c \sim \mathcal{N}(c, s^2)$. Then";
        let variance = format!(r"\frac{{1}}{{s^{{-2}} + {prior}}}");
        let rows = format!(r"c | u &\sim \mathcal{{N}}(m, v) \\ m &= {variance} \frac{{u}}{{s^2}} \\ v &= {variance}");
        format!(r"{model} $$\begin{{aligned}} {rows} \end{{aligned}}$$")
    };
    assert_eq!(get_last_step(&note("t^{-2}"))["verdict"], "proved");
    assert_eq!(get_last_step(&note("1"))["conditions"][0], "t = 1");
}

#[test]
fn an_undefined_macro_whose_name_says_what_it_does_is_read() {
    let shapes = r"Let $\mat{A} \in \mathbb{R}^{k \times k}$.";
    let note = format!(r"{shapes} $$R = (\inv{{\mat{{A}}}})^\top = \inv{{(\mat{{A}}^\top)}}$$");
    assert_eq!(get_last_step(&note)["verdict"], "proved");
    assert_eq!(get_last_step(r"$$r = \bu^T \btheta = \btheta^T \bu. \nn$$")["verdict"], "proved");
    assert_eq!(get_last_step(r"$$r = \bmu + \mbu = 2 \mbu$$")["verdict"], "unknown");
    assert_eq!(get_last_step(r"$$r = \nn + u = u$$")["code"], "unknown-macro");
    assert_eq!(get_last_step(r"$$r = 2 u\inv v = 2 u / v$$")["verdict"], "unknown");
    assert_quiet(r"$\newcommand{\inv}[1]{-#1}$ $$r = 2 (\inv{u}) + v = v - 2 u$$");
}

#[test]
fn a_fix_stays_within_the_argument_or_script_that_it_edits() {
    let fix = |text: &str| crate::support::run_claim(&[], text)["fix"].clone();
    assert_eq!(fix(r"\frac{s s}{2} + y = \frac{s}{2} + y"), r"\frac{s^2}{2} + y");
    assert_eq!(fix(r"e^{u_1} + y = e^z + y"), r"e^{u_1} + y");
    assert_eq!(fix(r"\frac{u + v}{c} = \frac{c}{v + u}"), r"\frac{v + u}{c}");
}
