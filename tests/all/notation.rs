//! LaTeX packages, numbers, brackets and text, from the formula to its verdict.

use crate::support::{check_steps, run_claim};

fn assert_verdicts(expected: &str, formulas: &[&str]) {
    for formula in formulas {
        let result = run_claim(&[], formula);
        assert_eq!(result["verdict"], expected, "{formula}: {result}");
    }
}

fn get_verdicts(markdown: &str) -> Vec<String> {
    check_steps("note.md", markdown).iter().map(|step| step["verdict"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn package_commands_have_their_documented_meaning() {
    assert_verdicts(
        "proved",
        &[
            r"\dv[2]{t^4}{t} = 12 t^2",
            r"\dv{t^2 - t}{t} = 2 t - 1",
            r"\pdv{u^2 v^2}{u}{v} = 4 u v",
            r"\pdv[order=2]{u^3 v}{u} = 6 u v",
            r"\eval{t^3}_1^2 = 7",
            r"\cosh[2](t) - \sinh[2](t) = 1",
            r"\num{5e-1} \cdot \qty(3 + 1) = 2",
            r"{}_6C_2 + {}_4P_2 = 27",
            r"\csch(2) \sinh(2) = 1",
        ],
    );
    assert_verdicts("refuted", &[r"\dv[2]{t^4}{t} = 4 t^3", r"\num{5e-1} = 5 e - 1", r"\abs*{t - 1} = t - 1 + 2"]);
}

#[test]
fn known_notation_without_a_meaning_is_unsupported() {
    for formula in [
        r"u \boxplus v = v \boxplus u",
        r"\SI{3}{\metre} = 3",
        r"u = \only<1>{v} \only<2>{w}",
        r"u = {}^t u",
        r"(1 + t)^2 = 1 + 2 t \text{ and so on}",
        r"P(K \text{ is prime}) = P(K)",
        r"\sum_{i \text{ even}} u_i = \sum_i u_i",
    ] {
        assert_eq!(run_claim(&[], formula)["code"], "unsupported-notation", "{formula}");
    }
}

#[test]
fn a_comma_groups_thousands() {
    assert_verdicts("proved", &["640 * 480 = 307,200", r"\frac{1,500}{3} = 500", "2,000,500 - 500 = 2,000,000"]);
    assert_verdicts("refuted", &["100 + 150 = 250,250"]);
    assert_verdicts("unknown", &["3/2 = 1,5", "2 (1,250 + 250) = 3000"]);
}

#[test]
fn ascii_angle_brackets_are_an_inner_product() {
    assert_verdicts("proved", &["3 <u, v> - 1 = 3 u^T v - 1"]);
}

#[test]
fn a_column_is_a_binomial_coefficient_only_where_it_is_a_number() {
    assert_verdicts(
        "proved",
        &[
            r"\left(\begin{array}{c} 6 \\ 2 \end{array}\right) = 15",
            r"\begin{pmatrix} 5 \\ 1 \end{pmatrix} + \begin{pmatrix} 5 \\ 2 \end{pmatrix} = 15",
            r"2 \begin{pmatrix} 6 \\ 2 \end{pmatrix} = \begin{pmatrix} 12 \\ 4 \end{pmatrix}",
        ],
    );
}

#[test]
fn a_tilde_in_a_document_is_a_space_but_never_multiplies_a_distribution() {
    assert_eq!(get_verdicts("$$(u - v)^2 ~=~ u^2 - 2~u~v + v^2$$"), ["proved"]);
    assert_eq!(get_verdicts("$$U ~ N(0, 4)$$"), ["assumed"]);
    assert_eq!(get_verdicts("$$U + U = 2 U ~ N(0, 4)$$"), ["unknown"]);
}

#[test]
fn a_side_note_does_not_hide_the_rows_after_it() {
    let rows = r"$$(u + 1)^2 &= u^2 + 2 u + 1 & (u > 0) \\ &= u (u + 3) + 1 & \text{by factoring}$$";
    assert_eq!(get_verdicts(rows), ["proved", "refuted"]);
}
