use super::*;

fn render_tree(text: &str) -> String {
    parse_statement(text).to_string()
}

#[test]
fn operators_nest_by_precedence() {
    for (text, tree) in [
        ("a + b c^2", "(Sum a (Plus (Product b (Sup c 2))))"),
        ("-x_i^2", "(Minus (Sup (Sub x i) 2))"),
        (r"\frac12 \sqrt[3]x", "(Product (Fraction 1 2) (Root x 3))"),
        ("a < b <= c", "(Chain a Less b AtMost c)"),
        ("||a| - |b||", "(Bar (Sum (Bar a) (Minus (Bar b))))"),
        ("p(a|b) |c|", "(Product p (Round a Bar b) (Bar c))"),
        ("sum_i a b + c", "(Sum (BigOperator(Sum) i Missing (Product a b)) (Plus c))"),
        ("int_0^1 a + x dx", "(BigOperator(Integral) 0 1 (Sum a (Plus x)) x)"),
        ("a = 1 => b = 2", "(Chain (Chain a Equal 1) Implies (Chain b Equal 2))"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "(Round (Matrix(2) a b c d))"),
        ("2e-1", "(Sum (Product 2 e) (Minus 1))"),
        ("1e-3", "(Invisible (Product 1 (Sup 10 (Minus 3))))"),
    ] {
        assert_eq!(render_tree(text), tree, "{text}");
    }
}

#[test]
fn spellings_give_one_tree() {
    let same: [&[&str]; 13] = [
        &["sigma^2 <= x_i", "σ² ≤ xᵢ", r"\sigma^{2} \leq x_{i}", r"\sigma^2 \le x\_i"],
        &["||w||_2^2", "‖w‖₂²", r"\|w\|^2_2", r"\left\lVert w \right\rVert_2^2", r"\norm{w}_2^2"],
        &["argmax_w log p(w)", r"\arg\max_w \log p(w)", r"\underset{w}{\operatorname{argmax}} logp(w)"],
        &["sum_{i=1}^n x_i", "∑_{i=1}^n xᵢ", r"\sum\limits^n_{i=1} x_i", r"\Sigma_{i=1}^n x_i"],
        &["a * b", "a · b", r"a \cdot b", "a.b", "a @ b"],
        &["X^T", "Xᵀ", "X.T"],
        &["x_1 + log_2(y)", "x1 + log2(y)", "x₁ + np.log2(y)"],
        &["1000", "1,000"],
        &[r"\hat{y}", "ŷ", r"\widehat y", "hat(y)"],
        &[r"\mathbf{w}", "𝐰", r"{\bf w}", r"\boldsymbol w"],
        &["f(x) = 1", "f（x）＝1。", r"\bg_white f\left(x\right) &= 1 \tag{3}", r"f\big(x\big) \overset{(2)}{=} 1."],
        &["a + b", r"\underbrace{a}_{\text{bias}} + \color{red} b", r"a + \phantom{0} \textcolor{blue}{b}"],
        &[r"E_{x \sim p} \alpha", r"E_{x ~ p} \alpha", r"\underset{x \sim p}{E} ~ \alpha"],
    ];
    for texts in same {
        assert!(parse_statement(texts[0]).error().is_none(), "{}", texts[0]);
        texts.iter().for_each(|text| assert_eq!(render_tree(text), render_tree(texts[0]), "{text}"));
    }
}

#[test]
fn rows_continue_a_chain_or_start_a_statement() {
    let count = |text| parse(text, 0, &Macros::default()).statements.len();
    assert_eq!(count(r"a &= b \\ &= c \\ &+ d"), 1);
    assert_eq!(count(r"a &= b \\ c &= d"), 2);
    assert_eq!(count(r"a = b, \quad c = d"), 2);
    assert_eq!(count(r"x_i = 0, \quad i = 1, \ldots, n"), 1);
}

#[test]
fn a_fault_has_its_place_and_spoils_only_its_side() {
    let text = r"a = b + \nosuch = c";
    let tree = parse(text, 10, &Macros::default()).into_tree();
    let source_message = tree.error().unwrap();
    assert_eq!(&text[source_message.span.start - 10..source_message.span.end - 10], r"\nosuch");
    assert_eq!(source_message.cause, Cause::UnknownMacro(r"\nosuch".into()));
    assert_eq!(tree.parts.last().unwrap().name(), Some("c"));
}

#[test]
fn a_fraction_raised_without_braces_gets_a_warning() {
    let formula = parse(r"e^-\frac{a}{b}", 0, &Macros::default());
    assert_eq!(formula.warnings.len(), 1);
    assert_eq!(formula.into_tree(), parse_statement(r"e^{-\frac{a}{b}}"));
}

#[test]
fn macros_take_arguments_and_defaults() {
    let mut macros = Macros::default();
    macros.define("pow", Macro::new(2, Some("2"), "#2^{#1}"));
    assert_eq!(parse(r"\pow{x} + \pow[3]y", 0, &macros).into_tree(), parse_statement("x^2 + y^3"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let mut macros = Macros::default();
    macros.define("loop", Macro::from_body(r"\loop\loop"));
    for (text, message) in [
        ("(".repeat(100_000), "nested"),
        ("{".repeat(100_000), "nested"),
        ("-".repeat(1_000) + "x", "nested"),
        ("9".repeat(1_001), "digits"),
        ("x".repeat(200_001), "longer"),
        (r"\loop".into(), "does not stop"),
    ] {
        let tree = parse(&text, 0, &macros).into_tree();
        assert!(
            tree.error().is_some_and(|source_message| source_message.message.contains(message)),
            "{:?}",
            tree.error()
        );
    }
}
