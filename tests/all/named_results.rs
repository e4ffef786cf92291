//! Results that the prose names, compared with what follows from the model or the objective above.

use crate::documents::get_last_step;
use crate::support::run;

/// Asserts that `template` holds with `right` for `@`, and is refuted with `wrong`.
fn assert_decided(template: &str, right: &str, wrong: &str) {
    let step = get_last_step(&template.replace('@', right));
    assert!(step["verdict"] == "proved" || step["verdict"] == "tested", "{template}: {step}");
    let step = get_last_step(&template.replace('@', wrong));
    assert_eq!(step["verdict"], "refuted", "{template}: {step}");
}

#[test]
fn a_log_likelihood_follows_from_its_model() {
    let model = r"We observe $$u_j \sim N(c, 1).$$ The log-likelihood is $$\ell(c) = @ \sum_{j=1}^m (u_j - c)^2 - \frac{m}{2} \log(2 \pi)$$";
    assert_decided(model, r"-\frac{1}{2}", r"\frac{1}{2}");
    let other = model.replace("The log-", "The penalised log-").replace('@', "-3");
    assert_eq!(get_last_step(&other)["verdict"], "assumed");
    let model =
        r"We observe $$u_j \sim \mathrm{Laplace}(c, 1).$$ The negative log-likelihood is $$L(c) = @ + m \log 2$$";
    assert_decided(model, r"\sum_{j=1}^m |u_j - c|", r"-\sum_{j=1}^m |u_j - c|");
}

#[test]
fn a_hessian_or_a_descent_step_follows_from_its_objective() {
    let objective = r"Take $$J(u) = u^4 + k u^2.$$";
    assert_decided(&format!("{objective} Its second derivative is $$h = @$$"), "12 u^2 + 2 k", "4 u^2 + k");
    let step = format!(r"{objective} Gradient descent computes $$u_{{t+1}} = u_t - \eta (@)$$");
    assert_decided(&step, "4 u_t^3 + 2 k u_t", "4 u_t^3 - 2 k u_t");
}

#[test]
fn a_map_objective_has_the_mode_of_its_posterior() {
    let model = r"Take $t_j \sim N(v^\top u_j, s^2)$ and priors $v_k \sim N(0, \tau^2)$. The MAP estimate minimises
$$J(v) = \sum_{j=1}^m (t_j - v^\top u_j)^2 + @ \sum_{k=1}^d v_k^2$$";
    assert_decided(model, r"\frac{s^2}{\tau^2}", r"\frac{s^2}{2 \tau^2}");
    assert_eq!(
        get_last_step(&model.replace("minimises", "maximises").replace('@', r"\frac{s^2}{\tau^2}"))["verdict"],
        "refuted"
    );
}

#[test]
fn a_posterior_is_proportional_to_prior_times_likelihood() {
    let model = r"Take $\mu \sim N(0, 1)$ and $u \mid \mu \sim N(\mu, 1)$. The posterior is $$\mu \mid u \sim N(@)$$";
    assert_decided(model, "u / 2, 1 / 2", "u, 1 / 2");
}

#[test]
fn the_summary_gives_the_share_of_derived_steps_that_are_decided() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("note.md");
    std::fs::write(&path, "$$r = 2 (u + v) = 2 u + 2 v = k m$$").unwrap();
    assert!(run(&["check", path.to_str().unwrap()]).stdout.ends_with("; 50% of 2 derived steps decided\n"));
}
