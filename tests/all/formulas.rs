//! Standard formulas and well-formedness in documents.

use crate::support::check_steps;
use serde_json::Value;

fn find_findings(text: &str) -> Vec<Value> {
    let all = check_steps("notes.md", text);
    assert!(!all.is_empty(), "{text}");
    all.into_iter()
        .filter(|step| {
            step["severity"] == "error" || step["code"].as_str().is_some_and(|code| code.starts_with("suspect"))
        })
        .collect()
}

/// The only finding of `text` has this `code`, and its fix contains `correction`.
fn assert_finding(text: &str, code: &str, correction: &str) -> Value {
    let findings = find_findings(text);
    assert_eq!(findings.iter().map(|step| &step["code"]).collect::<Vec<_>>(), [code], "{text}");
    assert!(findings[0]["fix"].to_string().replace("\\\\", "\\").contains(correction), "{text}: {}", findings[0]);
    findings[0].clone()
}

#[test]
fn a_near_miss_has_a_fix_in_the_spelling_of_the_text() {
    for (text, correction) in [
        (r"The gamma density is $$g(u) = \frac{r^k}{\Gamma(k)} u^{k+1} e^{-r u}$$", "u^{k- 1}"),
        (r"The Cauchy density is $$g(u) = \frac{1}{\pi w (1 + \frac{u - c}{w^2})}$$", "(u - c)^2"),
        (r"泊松分布的概率为 $$P(N = m) = \frac{r^m e^{-r}}{m}$$", "m!"),
        (r"The binomial law is $$g(j) = \binom{m}{j} q^j (1 - q)^m$$", "m - j"),
        (r"The sample variance is $$v = \frac{1}{m} \sum_{j=1}^n (u_j - c)^2$$", r"\sum_{j=1}^m"),
        (r"The ridge estimate is $$c = (A^\top A + r I)^{-1} A b$$", r"A^\top b"),
        (
            r"A normal sample has $$\ln g(u) = -\frac{m}{2} \ln(2 \pi s^2) + \frac{1}{2 s^2} \sum_j (u_j - c)^2$$",
            r"- \frac{1}{2 s^2}",
        ),
        (r"For convex $g$, $$(\nabla g(u) - \nabla g(v))^\top (u + v) \ge 0$$", "u - v"),
        (r"$$\text{specificity} = \frac{TN}{TN + FN}$$", "TN + FP"),
        (r"Take $m$ counts. The Poisson law is $$g(m) = \frac{r^m e^{-r}}{z!}$$ with mean $r$.", "m!"),
    ] {
        assert_finding(text, "misstated-formula", correction);
    }
}

#[test]
fn a_near_miss_has_a_counterexample() {
    let finding = assert_finding(r"The log-normal mean is $$E[U] = e^{m - s^2 / 2}$$", "misstated-formula", "+ s^2");
    assert!(finding["counterexample"].is_object(), "{finding}");
}

#[test]
fn a_derived_entry_holds_and_a_definition_stays_assumed() {
    for (text, verdict) in [
        (r"The Rayleigh density is $$g(u) = u w^{-2} e^{-(u / w)^2 / 2}$$", "tested"),
        (r"The sample variance is $$v = \frac{1}{m - 1} \sum_{j=1}^m (u_j - c)^2$$", "assumed"),
        (r"A gamma variable with shape $\alpha$ has $$E[U] = \frac{\beta}{\alpha}$$", "assumed"),
        (r"The hyperbolic tangent has the inverse $$v = \tanh^{-1} u$$", "assumed"),
        (r"Let $$g(u) = u w^{-2} e^{-(u / w)^2 / 2}$$", "assumed"),
    ] {
        assert_eq!(check_steps("notes.md", text).last().unwrap()["verdict"], verdict, "{text}");
    }
}

#[test]
fn a_variant_an_instance_or_another_quantity_is_no_finding() {
    for text in [
        r"The exponential density with scale $w$ is $$g(u) = \frac{1}{w} e^{-u / w}$$",
        r"An exponential variable with twice the rate has $$G(u) = 1 - e^{-2 r u}$$",
        r"The cross-entropy is $$C = -\frac{1}{2 m} \sum_j [t_j \ln q_j + (1 - t_j) \ln(1 - q_j)]$$",
        r"The negative entropy is $$N = \sum_j q_j \ln q_j$$",
        r"After least squares, the prediction is $$p = A^\top c$$",
        r"The Kalman gain for scalars is $$k = \frac{v h}{h^2 v + r}$$",
        r"Recall that the precision is $$m = \frac{TP}{TP + FP}$$",
        r"The mass function is $$P(N = m) = \frac{r^m e^{r}}{m!}$$",
        r"It is wrong to write the Poisson law as $$P(N = m) = \frac{r^m e^{r}}{m!}$$",
    ] {
        assert!(find_findings(text).is_empty(), "{text}");
    }
}

#[test]
fn an_ill_formed_definition_is_reported() {
    for (text, code, correction) in [
        (r"$$s = \sum_{k=1}^m u_j^2$$", "unbound-index", "u_k^2"),
        (r"$$r_i = \sum_{i=1}^m a_{ij}$$", "unbound-index", ""),
        (r"$$w_k = u_k / \sum_{j=1}^m u_k$$", "unused-index", "u_j"),
        (r"$$s = \sum_{j=1}^m t u_j - \sum_{j=1}^m \ln u$$", "unused-index", "u_j"),
        (r"$$s = \sum_{k=1}^m \sum_{k=1}^n a_{jk}$$", "repeated-index", ""),
        (r"$$s = u_j \sum_{j=1}^m v_j$$", "escaped-index", ""),
        (r"$$s = \sum_{j=1}^m u_j v_k$$", "suspect-index", ""),
        (r"$$s = \int_0^c g(u) \, du = 1 - e^{-u}$$", "escaped-index", ""),
        (r"$$s = \frac{\partial g}{u}$$", "incomplete-derivative", r"\partial u"),
        (r"$$s = \frac{(u^2 + 1)}{\partial u}$$", "incomplete-derivative", r"\partial (u^2 + 1)"),
        (r"$$s = \sum_j v_j^\top v_j^\top$$", "nonconforming-product", "v_j"),
        (r"$$s = h^\top(u) h^\top(u)$$", "nonconforming-product", "h"),
        (r"$$u_k \sim \operatorname{Normal}(a u_k, 1)$$", "circular-distribution", ""),
        (
            r"Let $A \in \mathbb{R}^{m \times k}$, $B \in \mathbb{R}^{r \times m}$ and $$C = A B$$",
            "nonconforming-product",
            "B A",
        ),
    ] {
        assert_finding(text, code, correction);
    }
}

#[test]
fn loose_but_usual_notation_is_well_formed() {
    for text in [
        r"$$s = \sum_{j=1}^m u_j + v_j$$",
        r"$$w_j = u_j / \sum_j u_j$$",
        r"$$s = \int_0^u g(u) \, du = 1 - e^{-u}$$",
        r"$$s = \frac{\partial g / \partial u}{g}$$",
        r"$$S = A^\top A^\top$$",
        r"$$s = w^\top (u + v) w^\top$$",
        r"$$u_k \sim \operatorname{Normal}(a u_{k-1}, 1)$$",
        r"$$u_k \sim \operatorname{Normal}(u_k \mid m, 1)$$",
        r"$$s = \sum_j u_j \sum_j v_j$$",
        r"$$s = \sum_{j=1}^m u_k = m u_k$$",
        r"$$s = \sum_{i \ne j} u_j$$",
        r"$$s = E[U_j] - \frac{1}{m} \sum_j U_j$$",
        r"$$S = \{ q : q_j \ge 0, \sum_j q_j = 1 \}$$",
        r"Let $A \in \mathbb{R}^{m \times k}$, $u \in \mathbb{R}^m$ and $$v = u A$$",
        r"Let $A \in \mathbb{R}^{m \times k}$ and $$G = K_{A A}$$",
    ] {
        assert!(find_findings(text).is_empty(), "{text}");
    }
}
