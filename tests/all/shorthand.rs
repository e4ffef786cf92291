//! What authors write loosely on purpose raises no alarm.

use crate::documents::{assert_quiet, get_last_step};

#[test]
fn a_constant_dropped_from_a_loss_or_a_density_is_conditional() {
    for step in [
        r"\mathcal{L} = -\log \left( \frac{1}{2} e^{-(u - c)^4} \right) = (u - c)^4",
        r"J = (u - c)^4 + \frac{1}{2} \log 2 \pi = (u - c)^4",
        r"\log p(u) = \log(2 e^{-u^4}) = -u^4",
        r"r = \log(2 e^{-u^4}) = -u^4",
        r"p(u) = 2 u^3 (1 - u) = u^3 - u^4",
    ] {
        assert_eq!(get_last_step(&format!("$${step}$$"))["verdict"], "conditional", "{step}");
    }
}

#[test]
fn a_constant_lost_from_plain_algebra_or_written_wrongly_is_refuted() {
    assert_eq!(get_last_step(r"$$r = 2 u^3 (1 - u) = u^3 (1 - u)$$")["verdict"], "refuted");
    assert_eq!(get_last_step(r"$$p(u) = \frac{u^3}{4 k} \frac{1}{k} = \frac{u^3}{4 k^3}$$")["verdict"], "refuted");
}

#[test]
fn two_problems_with_one_solution_are_conditionally_equal() {
    assert_eq!(get_last_step(r"$$r = \min_c ((c - u)^2 + 1) = \max_c (-(c - u)^2 - 1)$$")["verdict"], "conditional");
}

#[test]
fn a_formula_set_against_the_one_before_is_no_error_in_it() {
    let note = |words: &str| format!("$$r = u (u - 3 v)$$\n\n{words}\n\n$$r = u^2 + 3 u v$$");
    assert_eq!(get_last_step(&note("Thus"))["verdict"], "refuted");
    assert_quiet(&note("Some authors write"));
    assert_quiet(&note("Instead we get"));
}

#[test]
fn a_variant_of_a_formula_is_no_error_in_it() {
    assert_quiet(r"The top is $$m = c + \frac{2 s}{k}$$ and the bottom is $$m = c - \frac{2 s}{k}$$");
    assert_quiet(r"$$J(c) = \frac{1}{2} (u - c)^4$$ Dropping the half gives $$J(c) = (u - c)^4$$");
}

#[test]
fn an_equation_set_to_zero_may_be_scaled_later() {
    assert_quiet("$$0 = 2 u^3 - 2 u v$$ Now $$w = 5$$ so that $$0 = u (u^2 - v)$$");
}

#[test]
fn an_update_in_place_is_no_identity() {
    assert_quiet(r"$$m = k m + (1 - k) u$$");
}

#[test]
fn taking_a_root_is_no_error() {
    assert_quiet("$$\\begin{aligned} 5 w &= (u - c)^2 \\\\ \\sqrt{5 w} &= u - c \\end{aligned}$$");
}
