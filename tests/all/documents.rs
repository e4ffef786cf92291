//! Steps, context and repairs in documents.

use crate::support::{check_steps, run_claim};
use serde_json::Value;

pub fn get_verdicts(text: &str) -> Vec<String> {
    check_steps("note.md", text).iter().map(|step| step["verdict"].as_str().unwrap().to_owned()).collect()
}

pub fn get_last_step(text: &str) -> Value {
    check_steps("note.md", text).pop().unwrap()
}

/// Asserts that each relation outside brackets is a step that was read, and that none is refuted.
pub fn assert_quiet(text: &str) {
    let found = check_steps("note.md", text);
    let (mut depth, mut relation_count) = (0, 0);
    let formulas = text.replace("$$", "$").split('$').skip(1).step_by(2).collect::<String>();
    for character in formulas.chars() {
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        relation_count += usize::from(depth == 0 && "=<>".contains(character));
    }
    relation_count += [r"\sim", r"\in ", r"\le ", r"\ge ", r"\approx"]
        .map(|name| formulas.matches(name).count())
        .iter()
        .sum::<usize>();
    assert!(relation_count > 0 && found.len() == relation_count, "{text}: {found:?}");
    for step in found {
        let is_unread =
            ["unknown-macro", "syntax-error", "unsupported-notation"].iter().any(|code| step["code"] == *code);
        assert!(step["verdict"] != "refuted" && !is_unread, "{text}: {step}");
    }
}

/// Asserts that the last step was read, and is neither proved nor tested.
pub fn assert_unconfirmed(text: &str) {
    let step = get_last_step(text);
    assert!(
        step["verdict"] != "proved" && step["verdict"] != "tested" && step["code"] != "syntax-error",
        "{text}: {step}"
    );
}

/// The one refuted step.
pub fn get_only_error(text: &str) -> Value {
    let mut refuted = check_steps("note.md", text);
    refuted.retain(|step| step["verdict"] == "refuted");
    assert_eq!(refuted.len(), 1, "{text}: {refuted:?}");
    refuted.remove(0)
}

#[test]
fn a_definition_is_assumed_and_its_chain_is_checked() {
    assert_eq!(get_verdicts(r"$$r = (u + v)^2 - v^2 = u^2 + 2 u v$$"), ["assumed", "proved"]);
}

#[test]
fn a_chain_goes_on_after_prose_and_outside_the_dollars() {
    assert_eq!(get_last_step("$$r = (u + 1)^2$$\n\nand expanding,\n\n$$= u^2 + 2 u + 1$$")["verdict"], "proved");
    assert_eq!(get_last_step("$r = (u + 1)^2$\n\n= $u^2 + 2 u + 1$")["verdict"], "proved");
}

#[test]
fn the_same_left_side_again_is_a_step_that_uses_the_first() {
    let step = get_last_step("$$r = (u + 3)^2$$\n\nThus\n\n$$r = u^2 + 6 u + 9$$");
    assert_eq!((&step["verdict"], &step["uses"]), (&"proved".into(), &vec![1].into()));
    assert_eq!(get_only_error("$$r = (u + 3)^2$$\n\nThus\n\n$$r = u^2 - 6 u + 9$$")["fix"], "u^2 + 6 u + 9");
}

#[test]
fn one_equation_turns_into_the_next() {
    let rows = |second: &str| format!("$$\\begin{{aligned}} 3 u + k &= u + m \\\\ {second} \\end{{aligned}}$$");
    assert_eq!(get_last_step(&rows("2 u &= m - k"))["verdict"], "proved");
    assert_eq!(get_last_step(&rows("2 u &= m + k"))["verdict"], "refuted");
}

#[test]
fn nothing_follows_from_a_false_identity() {
    let next = "\n\n$$(u + 3 v)^2 = u^2 - 6 u v + 9 v^2$$";
    assert_eq!(get_verdicts(&format!("$$(u + 2 v)^2 = u^2 - 4 u v + 4 v^2$${next}")), ["refuted", "refuted"]);
    let chain = "$$(u + 2 v)^2 = (u + 2 v)(2 v + u) = u^2 - 4 u v + 4 v^2$$";
    assert_eq!(get_verdicts(&format!("{chain}{next}")), ["proved", "refuted", "refuted"]);
    // An error in solving an equation is still reported once.
    let solved = r"$$\begin{aligned} 3 u + k &= u + m \\ 2 u &= m + k \\ u &= \frac{m + k}{2} \end{aligned}$$";
    assert_eq!(get_verdicts(solved), ["assumed", "refuted", "proved"]);
}

#[test]
fn an_objective_restated_is_a_step() {
    let note = |last: &str| format!("$$\\arg\\max_u f(u) - u^2$$\n\nthat is,\n\n$${last}$$");
    assert_eq!(get_last_step(&note(r"\arg\min_u -f(u) + u^2"))["verdict"], "proved");
    assert!(get_only_error(&note(r"\arg\max_u -f(u) + u^2"))["fix"].as_str().unwrap().contains("min"));
}

#[test]
fn facts_come_from_before_the_step_and_from_a_clause_after_it() {
    assert_eq!(get_last_step("Let $c = u - v$. Then $$r = c (u + v) = u^2 - v^2$$")["verdict"], "proved");
    assert_eq!(get_verdicts("We get $$r = c (u + v) = u^2 - v^2$$ where $c = u - v$.")[1], "proved");
}

#[test]
fn a_sign_comes_from_maths_prose_or_a_directive() {
    let step = r"$$r = 3 \sqrt{c^2} = 3 c$$";
    assert_eq!(get_last_step(step)["verdict"], "conditional");
    for sign in ["Let $c > 0$.", "Let $c$ be a positive constant.", "<!-- derivcheck: given c > 0 -->"] {
        assert_eq!(get_last_step(&format!("{sign}\n\n{step}"))["verdict"], "proved", "{sign}");
    }
    assert_eq!(get_last_step(r"$$r = 3 \sqrt{\sigma^2} = 3 \sigma$$")["verdict"], "proved");
}

#[test]
fn a_newer_definition_hides_an_older_one() {
    assert_eq!(get_last_step("Let $c = 2 u$. Now let $c = 5 u$. $$r = c + u = 6 u$$")["verdict"], "proved");
    assert_ne!(get_last_step("Let $c = 2 u$. Now let $c = 5 v$. $$r = c + u = 3 u$$")["verdict"], "proved");
}

#[test]
fn a_section_ends_its_facts_and_a_subsection_does_not() {
    let note = |heading: &str| format!("## One\n\nLet $c = 2 u$.\n\n{heading} Two\n\n$$r = c + u = 3 u$$");
    assert_eq!(get_last_step(&note("###"))["verdict"], "proved");
    assert_eq!(get_last_step(&note("##"))["verdict"], "unknown");
}

#[test]
fn a_theorem_lends_its_proof_the_hypotheses_but_not_the_claim() {
    let theorem = "**Theorem.** Let $c = 2 u$. Then $$g = u^3$$\n\n**Proof.** ";
    assert_eq!(get_last_step(&format!("{theorem}$$r = c + u = 3 u$$"))["verdict"], "proved");
    assert_eq!(get_last_step(&format!("{theorem}$$r = g + u = u^3 + u$$"))["verdict"], "unknown");
}

#[test]
fn an_error_is_reported_once_where_it_enters() {
    let rows = |third: &str| {
        format!("$$\\begin{{aligned}} r &= (u - 2)(u + 5) \\\\\n&= u^2 - 3 u - 10 \\\\\n&= {third} \\end{{aligned}}$$")
    };
    for carried_or_not in ["u (u - 3) - 10", "u (u + 3) - 10"] {
        assert_eq!(get_only_error(&rows(carried_or_not))["line"], 2);
    }
}

#[test]
fn a_refuted_step_is_no_fact() {
    let note = "$$r = (u + 3)^2 = u^2 - 6 u + 9$$\n\nSo $$s = 2 r = 2 u^2 - 12 u + 18$$";
    assert_eq!(get_verdicts(note), ["assumed", "refuted", "assumed", "unknown"]);
}

#[test]
fn a_false_identity_is_refuted_without_a_repair() {
    assert_eq!(get_last_step(r"Clearly $$(u + v)^3 = u^3 + v^3$$")["verdict"], "refuted");
}

#[test]
fn equations_that_are_not_identities_raise_no_alarm() {
    assert_quiet("Solve $$u^2 + 6 = 5 u$$");
    assert_quiet("Suppose that $$u^2 + v^2 = u v + 1$$");
    assert_quiet("By independence, $$p(u, v) = p(u) p(v)$$");
    assert_quiet(r"$$\begin{aligned} a_1 &= a_0 + t \\ b_1 &= b_0 + t \end{aligned}$$");
    assert_quiet("If $u > 0$, $$g(u) = u^2 + u$$ If $u < 0$, $$g(u) = u^2 - u$$");
    assert_quiet("The estimate $m$ replaces $c$: $$r = (u - c)^2 + 1 = (u - m)^2 + 1$$");
    assert_quiet(r"$$r = \frac{2}{3} = 0.67$$");
}

#[test]
fn a_constant_left_out_is_conditional_and_a_wrong_one_is_refuted() {
    let note = |log: &str| format!("$$L(u) = 3 \\exp(-u^2)$$ so $$\\log L(u) = {log}$$");
    assert_eq!(get_last_step(r"$$L(u) \propto \exp(-u^2)$$ so $$\log L(u) = -u^2$$")["verdict"], "conditional");
    assert_eq!(get_last_step(&note(r"-\log 3 - u^2"))["verdict"], "refuted");
}

#[test]
fn a_density_must_integrate_to_one() {
    assert!(
        get_only_error(r"$$p(u) = \frac{1}{3} \exp(-|u|)$$")["reason"].as_str().unwrap().contains("integrate to 1")
    );
    assert_quiet(r"$$p(u) = \frac{1}{2} \exp(-|u|)$$");
    assert_quiet(r"$$p(u) = 3 \exp(-3 u)$$");
}

#[test]
fn a_directive_silences_a_step() {
    assert_eq!(get_verdicts("<!-- derivcheck: assume -->\n$$(u + v)^3 = u^3 + v^3$$"), ["assumed"]);
}

#[test]
fn repairs_keep_the_authors_spelling() {
    let cases = [
        ("(u - v)^2 = u^2 + 2 u v + v^2", "u^2 - 2 u v + v^2"),
        (r"\frac{d}{du} u^3 = 2 u^2", "3 u^2"),
        (r"\sum_{i=1}^K 2 u_i = 2 \sum_{i=1}^M u_i", r"2 \sum_{i=1}^K u_i"),
        (r"\log \frac{u}{v} + 1 = 1 - \log \frac{u}{v}", r"1 + \log \frac{u}{v}"),
        ("u (u + v) = u + u v", "u^2 + u v"),
    ];
    for (wrong, fix) in cases {
        assert_eq!(run_claim(&[], wrong)["fix"], fix, "{wrong}");
    }
}

#[test]
fn a_bar_is_the_mean_of_what_is_summed() {
    let note = |sign: &str| format!(r"$$r = \sum_{{k=1}}^K (u_k + 3 \bar{{u}}) = K \bar{{u}} {sign} 3 K \bar{{u}}$$");
    assert_eq!(get_last_step(&note("+"))["verdict"], "proved");
    assert_eq!(get_last_step(&note("-"))["verdict"], "refuted");
}

#[test]
fn a_distribution_written_twice_has_the_same_parameters() {
    let note =
        |variance: &str| format!(r"$$U \sim \mathcal{{N}}(c + c, (1 + s)^2) \sim \mathcal{{N}}(2 c, {variance})$$");
    assert_eq!(get_last_step(&note("1 + 2 s + s^2"))["verdict"], "proved");
    assert_eq!(get_last_step(&note("1 - 2 s + s^2"))["verdict"], "refuted");
}

#[test]
fn a_theorem_is_held_against_the_end_of_its_proof() {
    let note =
        |claim: &str| format!("**Theorem.** Then $$g = {claim}$$\n\n**Proof.** $$g = (u + 4)^2 - 16 = u (u + 8)$$");
    assert_quiet(&note("u^2 + 8 u"));
    let step = get_only_error(&note("u^2 - 8 u"));
    assert_eq!((&step["line"], &step["fix"]), (&1.into(), &"u^2 + 8 u".into()));
}

#[test]
fn a_statement_gives_a_symbol_one_value() {
    let note = |second: &str| {
        format!("**Theorem.** Then $$\\begin{{aligned}} g &= c + 2 u \\\\ {second} &= c + 2 v \\end{{aligned}}$$")
    };
    assert_quiet(&note("h"));
    assert!(get_only_error(&note("g"))["reason"].as_str().unwrap().contains("another value"));
}

#[test]
fn a_bound_is_refuted_only_if_it_holds_nowhere() {
    assert_eq!(get_last_step("Thus $$u^2 + v^2 + 1 < 0$$")["verdict"], "refuted");
    assert_quiet("Suppose $$u^2 + v^2 + 1 < 0$$");
    assert_quiet("Thus $$u^2 - v^2 > 0$$");
}

#[test]
fn an_edit_that_makes_a_step_trivial_is_no_evidence() {
    assert_quiet("We have $$V = g(U) = k U$$");
    assert_quiet("Thus $$r = h(u) = h(u^{-1})$$");
    assert_quiet(r"Setting $$g'(u) = 0 = (u - c) \exp(u)$$");
}

#[test]
fn an_equation_from_before_a_heading_refutes_nothing() {
    let note = |heading: &str| format!("$$g(u) = u^3 - 5 u$$\n\n{heading}\n\nThus $$r = 2 g(u) = 2 u^3 + 10 u$$");
    assert_eq!(get_last_step(&note(""))["verdict"], "refuted");
    assert_quiet(&note("### Another example"));
}

#[test]
fn the_formulas_of_a_sentence_that_sets_the_scene_are_hypotheses() {
    assert_eq!(get_verdicts(r"Let $u \sim \mathcal{N}(0, 1)$ and $p(u, v) = p(u) p(v)$."), ["assumed", "assumed"]);
}

#[test]
fn a_stray_accent_is_an_error_and_an_estimate_put_in_everywhere_is_not() {
    let note = |value: &str| format!(r"With the estimate $\hat{{c}}$ of $c$: $$r = c (c + 3) = {value}$$");
    assert_eq!(get_only_error(&note(r"c^2 + 3 \hat{c}"))["fix"], "c^2 + 3 c");
    assert_quiet(&note(r"\hat{c}^2 + 3 \hat{c}"));
}

#[test]
fn a_second_error_is_reported_too() {
    let note = r"$$r = (u - 2)(u + 5) = u^2 - 3 u - 10 = u (u - 3) + 10$$";
    assert_eq!(get_verdicts(note), ["assumed", "refuted", "refuted"]);
}

#[test]
fn a_matrix_or_a_vector_may_be_called_one_in_words() {
    let verdict = |words: &str, step: &str| get_last_step(&format!("{words} Then $$r = {step}$$"))["verdict"].clone();
    for words in ["Take the matrix $U$.", "Here $U$ is a sparse matrix.", "Take the matrices $U, V$.", "设矩阵 $U$。"]
    {
        assert_ne!(verdict(words, "U V + U = V U + U"), "proved", "{words}");
        assert_eq!(verdict(words, "U (V + U) = U V + U U"), "proved", "{words}");
    }
    assert_ne!(verdict("Take the weight vectors $u$ and $v$.", r"(u \cdot v) u = (u \cdot u) v"), "proved");
    assert_eq!(verdict("Take the matrix entry $U$.", "U V + U = V U + U"), "proved");
}

#[test]
fn a_singular_noun_describes_one_symbol_of_a_list() {
    let words = "Here $q$ counts the columns of the matrix $U$ and $s$ its rows.";
    assert_eq!(get_last_step(&format!(r"{words} Then $$r = \frac{{s q}}{{s}} = q$$"))["verdict"], "proved");
}

#[test]
fn a_description_said_again_crowds_out_no_fact() {
    let note = format!("Let $U = U^T$. {} Then $$r = (U V)^T = V^T U$$", "See the matrix $U$. ".repeat(9));
    assert_eq!(get_last_step(&note)["verdict"], "proved");
}

#[test]
fn symmetric_matrices_in_a_list_are_not_equal() {
    let note = |step: &str| format!("Take the symmetric matrices $U, V$. Then $$r = {step}$$");
    assert_eq!(get_last_step(&note("(U V)^T = V U"))["verdict"], "proved");
    assert_ne!(get_last_step(&note("U + V = 2 U"))["verdict"], "proved");
}

#[test]
fn one_file_gives_the_same_report_on_any_number_of_threads() {
    let write_passage = |index: usize| {
        let heading = if index.is_multiple_of(25) { "## Part\n\n" } else { "" };
        let sign = if index.is_multiple_of(7) { '-' } else { '+' };
        format!(
            "{heading}Let $u = a + {index}$.\n\n$$s = u + b = a {sign} b + {index}$$\n\nThus $$s = b + a + {index}$$\n\n"
        )
    };
    let project = crate::support::Project::new(&[("long.md", &(1..=80).map(write_passage).collect::<String>())]);
    let [one, four] = ["1", "4"].map(|jobs| project.run(&["check", "--format", "json", "--jobs", jobs, "long.md"]));
    assert!(one.stdout.contains("\"refuted\"") && one.stdout.contains("\"proved\""));
    assert_eq!(one.stdout, four.stdout);
}
