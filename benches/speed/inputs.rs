//! Generated claims and documents. No two steps are alike, so that no cache can answer for another.

/// A true step of one of several kinds, and a false one that differs from it by a sign.
fn build_sides(number: usize) -> (String, String, String) {
    let (k, twice, square) = (number + 2, 2 * (number + 2), (number + 2).pow(2));
    let (left, right) = match number % 6 {
        0 => (format!("(a + {k} b)^2"), format!("a^2 ± {twice} a b + {square} b^2")),
        1 => (format!(r"\log({k} e^{{x}} y^2)"), format!(r"\log {k} ± x + \log y^2")),
        2 => (format!(r"\sum_{{i=1}}^n ({k} z_i + c)"), format!(r"{k} \sum_{{i=1}}^n z_i ± n c")),
        3 => (format!(r"\frac{{d}}{{dt}} (t^2 + {k} e^{{3 t}})"), format!(r"2 t ± 3 \cdot {k} e^{{3 t}}")),
        4 => (format!(r"\frac{{1}}{{r}} + \frac{{{k}}}{{s}}"), format!(r"\frac{{s ± {k} r}}{{r s}}")),
        _ => (format!(r"(u + {k} v)^\top u"), format!(r"u^\top u ± {k} v^\top u")),
    };
    (left, right.replace('±', "+"), right.replace('±', "-"))
}

pub fn build_claim(number: usize, is_true: bool) -> String {
    let (left, right, wrong) = build_sides(number);
    format!("{left} = {}", if is_true { right } else { wrong })
}

/// One claim in four is false.
pub fn build_json_lines(claims: usize) -> String {
    (0..claims)
        .map(|id| format!("{}\n", serde_json::json!({"id": id, "claim": build_claim(id, id % 4 != 3)})))
        .collect()
}

/// Markdown with a heading for each ten steps. One step in twenty-five is false.
pub fn build_page(steps: usize) -> String {
    let step = |number: usize| {
        let heading = if number.is_multiple_of(10) { format!("## Part {number}\n\n") } else { String::new() };
        format!("{heading}A short calculation shows that\n\n$$\n{}\n$$\n\n", build_claim(number, number % 25 != 24))
    };
    (0..steps).map(step).collect()
}

/// Markdown that defines this many symbols, and uses each in one step.
pub fn build_definitions(count: usize) -> String {
    let define = |k| format!("Let\n\n$$c_{{{k}}} := x + {k}$$\n\n");
    let use_symbol = |k| format!("Then\n\n$$2 c_{{{k}}} - x = x + {}$$\n\n", 2 * k);
    (1..=count).map(define).chain((1..=count).map(use_symbol)).collect()
}

/// `(x_1 + 1) + (x_2 + 2) + …`
pub fn build_sum(terms: usize) -> String {
    (1..=terms).map(|k| format!("(x_{{{k}}} + {k})")).collect::<Vec<_>>().join(" + ")
}

/// That sum, set equal to its terms in another order plus `error`.
pub fn build_long_claim(terms: usize, error: usize) -> String {
    let symbols: String = (1..=terms).rev().map(|k| format!("x_{{{k}}} + ")).collect();
    format!("{} = {symbols}{}", build_sum(terms), terms * (terms + 1) / 2 + error)
}
