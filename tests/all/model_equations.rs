//! Observed data do not vary with the variable of an optimiser or a derivative.

use crate::documents::get_last_step;
use crate::support::{check_steps, run_claim};

/// The prior's term of the negative log-posterior, the penalty, its right weight, and wrong ones.
const PRIORS: [(&str, &str, &str, [&str; 2]); 2] = [
    (r"\frac{\|v\|^2}{2 t^2}", r"\|v\|^2", r"\frac{s^2}{t^2}", [r"\frac{t^2}{s^2}", "1000"]),
    (r"\frac{\|v\|_1}{t}", r"\|v\|_1", r"\frac{2 s^2}{t}", [r"\frac{t}{2 s^2}", "1000"]),
];

#[test]
fn the_right_weight_is_proved_and_a_wrong_one_refuted_in_every_input() {
    for (prior, penalty, right_weight, wrong_weights) in PRIORS {
        for noise in [r"\epsilon", "e"] {
            let model = format!("z = M v + {noise}");
            let givens = [r"M \in \mathbb{R}^{n \times d}", r"v \in \mathbb{R}^d", "s > 0", "t > 0", &model];
            for weight in [right_weight].into_iter().chain(wrong_weights) {
                let expected = if weight == right_weight { "proved" } else { "refuted" };
                let left = format!(r"\arg\min_v \frac{{\|z - M v\|^2}}{{2 s^2}} + {prior}");
                let right = format!(r"\arg\min_v \|z - M v\|^2 + {weight} {penalty}");
                assert_eq!(run_claim(&givens, &format!("{left} = {right}"))["verdict"], expected, "{model}, {right}");

                let file = format!("given {}\n\nderivation map\n  {left}\n  = {right}\n", givens.join("\ngiven "));
                assert_eq!(check_steps("map.deriv", &file).pop().unwrap()["verdict"], expected, "{file}");

                let note = format!("Let ${}$.\n\n$$\\hat{{v}} = {left} = {right}$$", givens.join("$ and $"));
                let verdict = get_last_step(&note)["verdict"].clone();
                // A document may absorb a constant factor, so only a repair or a neighbour shows an error.
                assert!(verdict == expected || weight == "1000" && verdict == "unknown", "{note}: {verdict}");
            }
        }
    }
}

#[test]
fn a_gradient_keeps_its_data_term() {
    let givens = [r"M \in \mathbb{R}^{n \times d}", r"v \in \mathbb{R}^d", r"z = M v + \epsilon"];
    let check = |gradient: &str| run_claim(&givens, &format!(r"\nabla_v (\|z - M v\|^2 + k \|v\|^2) = {gradient}"));
    assert_eq!(check("2 k v")["verdict"], "refuted");
    let right = check("2 M^T (M v - z) + 2 k v");
    assert_eq!(right["verdict"], "proved");
    assert!(right["assumptions"].to_string().contains("`z` is observed"), "{right}");
}

#[test]
fn a_reparametrisation_still_defines_its_left_side() {
    let givens = [r"z = m + s \epsilon"];
    assert_eq!(run_claim(&givens, r"\frac{\partial}{\partial m} z^2 = 2 z")["verdict"], "proved");
    assert_eq!(run_claim(&givens, r"\frac{\partial}{\partial m} z^2 = 0")["verdict"], "refuted");
}
