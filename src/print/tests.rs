use super::*;
use crate::term::{Op, Role, TermArena};

fn render_all_styles(term: Term<'_>) -> [String; 3] {
    [plain(term), unicode(term), latex(term)]
}

#[test]
fn a_penalised_loss_is_written_as_in_a_textbook() {
    TermArena::scope(|terms| {
        let (one, two) = (terms.int(1), terms.int(2));
        let w = terms.symbol("w", Role::Value, Shape::new(terms.scalar("d"), one), false);
        let at = |value: Term<'_>| {
            terms
                .make(Op::At, &[terms.make_named(Op::Label, value.name(), &[]), terms.instantiate(value, &[]).unwrap()])
        };
        let events = [terms.scalar("D"), w].map(|value| terms.make(Op::Events, &[at(value)]));
        let likelihood = terms.make(Op::Prob, &[terms.default_measure(), events[0], events[1]]);
        let norm = terms.pow(terms.make(Op::Norm, &[w, two]), two);
        let penalty = terms.mul(&[norm, terms.pow(terms.scalar(r"\sigma"), terms.int(-2)), terms.div(one, two)]);
        let objective = terms.sub(penalty, terms.make(Op::Log, &[likelihood]));
        let best = terms.make(Op::ArgMin, &[terms.lambda("w", w, terms.make_space(w.shape()), objective)]);
        assert_eq!(
            render_all_styles(order_for_display(terms, best)),
            [
                "argmin_w -log p(D | w) + 1/(2 sigma^2) ||w||_2^2",
                "argmin_w −log p(D | w) + 1/(2σ²) ‖w‖₂²",
                r"\operatorname*{arg\,min}_w \left[-\log p(D \mid w) + \frac{1}{2 \sigma^2} \|w\|_2^2\right]",
            ]
        );
    });
}

#[test]
fn a_bound_variable_never_captures_a_symbol() {
    TermArena::scope(|terms| {
        let (i, k) = (terms.scalar("i"), terms.scalar("k"));
        let range = terms.make(Op::Range, &[terms.int(1), terms.scalar("n")]);
        let sum = terms.make(Op::Sum, &[terms.lambda("i", k, range, terms.mul(&[i, k]))]);
        assert_eq!(plain(sum), "sum_{j=1}^n i j");
    });
}

#[test]
fn a_long_sum_breaks_before_its_signs() {
    TermArena::scope(|terms| {
        let squares: Vec<_> = ["a", "b", "c", "d", "u"].map(|name| terms.pow(terms.scalar(name), terms.int(2))).into();
        assert_eq!(render_wrapped(terms.add(&squares), Style::Plain, 16), "a^2 + b^2 + c^2\n  + d^2 + u^2");
    });
}

#[test]
fn names_have_three_spellings() {
    let spelled = [Style::Plain, Style::Unicode, Style::Latex].map(|style| name(r"\beta_{0}", style));
    assert_eq!(spelled, ["beta_0", "β₀", r"\beta_0"]);
    assert_eq!([r"\mathbf{w}", r"\boldsymbol{\Sigma}_{0}"].map(|bold| name(bold, Style::Unicode)), ["𝐰", "𝚺₀"]);
    assert_eq!(name(r"\hat{\theta}_{\mathrm{MAP}}", Style::Unicode), "θ̂_{MAP}");
}

#[test]
fn a_wide_objective_breaks_between_its_terms() {
    let wide = r"\operatorname*{arg\,min}_w \left[\|y - X w\|_2^2 + \frac{a + b}{2} (w - m)\right]";
    assert_eq!(break_into_rows(wide, 80), [wide]);
    assert_eq!(
        break_into_rows(wide, 10),
        [r"\operatorname*{arg\,min}_w \Biggl[\|y - X w\|_2^2", r"+ \frac{a + b}{2} (w - m)\Biggr]"]
    );
}

#[test]
fn the_hash_in_the_label_of_an_expression_is_not_printed() {
    use crate::term::{Op, TermArena};
    TermArena::scope(|terms| {
        let (label, sum) =
            (terms.make_named(Op::Label, "a,b\\#4711", &[]), terms.add(&[terms.scalar("a"), terms.scalar("b")]));
        assert_eq!(super::unicode(terms.make(Op::At, &[label, sum])), "a + b");
        assert_eq!(super::unicode(label), "expr(a,b)");
    });
}
