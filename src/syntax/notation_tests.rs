//! Package commands, marks, digit groups and side notes.

use super::*;

fn parse_tex(text: &str) -> Formula {
    let mut macros = Macros::default();
    macros.set_tex(true);
    parse(text, 0, &macros)
}

/// Asserts that each pair of formulas has one tree, without errors.
fn assert_same_trees(pairs: &[(&str, &str)]) {
    for &(text, expected) in pairs {
        let [tree, expected] = [text, expected].map(|text| parse_tex(text).into_tree());
        assert_eq!(tree.error(), None, "{text}");
        assert_eq!(tree.to_string(), expected.to_string(), "{text}");
    }
}

#[test]
fn layout_commands_and_their_arguments_vanish() {
    assert_same_trees(&[
        (r"\begin{aligned}[t] a &= b \displaybreak[1] \\*[2pt] &= c \end{aligned}", "a = b = c"),
        (r"\begin{aligned} [u]^2 &= b \\ [v] &= c \end{aligned}", r"[u]^2 = b, [v] = c"),
        (r"\begin{bmatrix*}[l] a \\ b \end{bmatrix*}", r"\begin{bmatrix} a \\ b \end{bmatrix}"),
        (r"a \kern-1.5pt b \mskip 2mu plus 1mu c \hspace*{2pt} \smash[t]{d}", "a b c d"),
        (r"a = b \hspace{2em} c = d ~~~ e = f", "a = b, c = d, e = f"),
        (r"\mathopen{}\mathclose\bgroup\left( a \aftergroup\egroup\right)^\bgroup b c \egroup", "(a)^{b c}"),
        (r"\only<3>{a} = \uncover<4->{b} \onslide<5> + c", "a = b + c"),
        (r"\color<2>{red} a = \textcolor<2->{blue}{b}", "a = b"),
        (r"a = b. (\#eq:first-step)", "a = b"),
        (r"a {\color{blue} + b} \cancel{- c}", "a + b - c"),
        (r"{\textstyle \sum_i} a_i", r"\sum_i a_i"),
        (r"\begin{cases} {a,} & {\text{if } b > 0} \end{cases}", r"\begin{cases} a & b > 0 \end{cases}"),
        (r"\sum_{i < n \atop j < i} a", r"\sum_{\substack{i < n \\ j < i}} a"),
    ]);
}

#[test]
fn package_commands_are_rewritten() {
    assert_same_trees(&[
        (r"\cfrac[r]{a}{b}", r"\frac{a}{b}"),
        (r"\qty\Big(a (b)) \qty|c| \norm*{d} \abs[\big]{e}", r"(a (b)) |c| \|d\| |e|"),
        (r"\pdv{f}{x,y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        (r"\diffp[3]{f + g}{x}", r"\frac{\partial^3 (f + g)}{\partial x^3}"),
        (r"\tan[2](x) + \log[p](x)", r"\tan^2(x) + \log {}[p](x)"),
        (r"\mqty[a & b]", r"\begin{bmatrix} a & b \end{bmatrix}"),
        (r"x \in \Re^n, \uppi \in \Re", r"x \in \mathbb{R}^n, \pi \in \mathbb{R}"),
        (r"a \xlongequal[u]{v} b \mathop{=}\limits^{\textcircled{2}} c \to_p d", r"a = b = c \to d"),
        (r"\cup_i A_i", r"\bigcup_i A_i"),
    ]);
    let mut macros = Macros::default();
    macros.define("dv", Macro::from_body("v"));
    assert_eq!(parse(r"\dv", 0, &macros).into_tree(), parse_statement("v"));
}

#[test]
fn signs_and_stars_without_an_operand_are_marks() {
    assert_same_trees(&[
        (r"f^{\prime\prime\prime} + A^{\prime -1}", "f''' + A'^{-1}"),
        (r"X_{t-} + F(u+)", "X_{t^-} + F(u^+)"),
        (r"\theta* = 1", r"\theta^* = 1"),
        (r"a \cdot \cdot \cdot b", r"a \cdots b"),
        (r"2 <a, b> + <c>", r"2 \langle a, b \rangle + \langle c \rangle"),
        (r"0 < a, b > 1", r"0 < a \text{ and } b > 1"),
        (r"n >> k", r"n \gg k"),
    ]);
    for (text, tree) in [
        ("G_{**}", "(Sub G (Product * *))"),
        (r"\{-, +\}", "(Curly - Comma +)"),
        (r"\|u^\perp\|", "(DoubleBar (Sup u '⊥'))"),
        (r"\begin{bmatrix} a & b \\ \vdots \\ & c \end{bmatrix}", "(Square (Matrix(2) a b Dots Dots Missing c))"),
        (
            r"\sum_j z_j - z_\textit{true}",
            "(Sum (BigOperator(Sum) j Missing (Sub z j)) (Minus (Sub z (Round 'true'))))",
        ),
        (r"\sum_j z_j - z_\text{total}", "(Sum (BigOperator(Sum) j Missing (Sub z j)) (Minus (Sub z 'total')))"),
    ] {
        assert_eq!(parse_tex(text).into_tree().to_string(), tree, "{text}");
    }
}

#[test]
fn a_comma_separates_items_where_a_list_can_stand() {
    assert_same_trees(&[
        (r"12,345.5 + \log(2,500) + f(3,000) + 7 250", r"12345.5 + \log(2500) + f(3000) + 7250"),
        (r"f(1,200) + [0,255] + x_{1,100}", r"f(1, 200) + [0, 255] + x_{1, 100}"),
        (r"n = 100,200,\dots", r"n = 100, 200, \dots"),
        ("n = 1,10,100", "n = 1, 10, 100"),
    ]);
}

#[test]
fn a_side_note_becomes_an_annotation() {
    for (note, statements, has_unparsed_condition) in [
        (r"& (Q = Q^\top)", &[r"Q = Q^\top"][..], false),
        (r"&& \text{since } u > 0", &["u > 0"], false),
        (r"\quad \text{if } u > 0", &["u > 0"], false),
        (r"\quad \text{(as $u > 0$ and $v = 1$)}", &["u > 0", "v = 1"], false),
        (r"\; (\text{by the chain rule})", &[], false),
        (r"\quad \mathrm{by\ algebra}", &[], false),
        (r"& \text{by \eqref{lemma:main}}", &[], false),
        (r"\quad (2.1)", &[], false),
        (r"\quad \text{because weights sum to one}", &[], true),
        (r"\quad \text{since the mean of } u = 0", &[], true),
        (r"\quad u \text{ binary}", &[], true),
        (r"\tag{by independence}", &[], true),
    ] {
        let formula = parse_tex(&format!(r"a &= b {note} \\ &= c"));
        let [annotation] = &formula.annotations[..] else { panic!("{note}: {:?}", formula.annotations) };
        assert_eq!(
            annotation.statements,
            statements.iter().map(|text| parse_statement(text)).collect::<Vec<_>>(),
            "{note}"
        );
        assert_eq!(annotation.has_unparsed_condition, has_unparsed_condition, "{note}");
        assert_eq!(formula.statements, [parse_statement("a = b = c")], "{note}");
    }
    assert!(parse_tex(r"a = b + \text{smaller terms}").annotations[0].has_unparsed_condition);
    assert_eq!(parse_tex(r"a \overset{u > 0}{=} b").annotations[0].statements, [parse_statement("u > 0")]);
}

#[test]
fn text_is_a_name_a_keyword_or_the_end_of_a_statement() {
    assert_same_trees(&[
        (r"a = b \text{ and hence } -c = d", "a = b, -c = d"),
        (r"a &= b & \text{by algebra} \\ &+ c", "a = b + c"),
        (r"\text{Note that } a = b \text{, and}", "a = b"),
        (r"\text{if } b > 0 \text{ then } a = b", "a = b if b > 0"),
        ("a = b，其中 b > 0。", "a = b where b > 0"),
    ]);
    for (text, tree) in [
        (r"\frac{\text{true alarms}}{\text{all alarms}}", "(Fraction 'true alarms' 'all alarms')"),
        (r"a = b \\ \text{test error} &= c", "(And (Chain a Equal b) (Chain 'test error' Equal c))"),
        (r"p\text{-value} = c", "(Chain 'p-value' Equal c)"),
        (r"\begin{cases} a & \text{first case} \end{cases}", "(Cases a 'first case')"),
    ] {
        assert_eq!(parse_tex(text).into_tree().to_string(), tree, "{text}");
    }
}

#[test]
fn unclosed_and_nested_arguments_end_with_an_error() {
    let nested = r"\abs{".repeat(5_000) + &"}".repeat(5_000);
    for text in [r"\qty(".repeat(20_000), r"\only<1>x".repeat(20_000), nested] {
        assert!(parse_tex(&text).into_tree().error().is_some());
    }
}
