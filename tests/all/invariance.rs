//! Seeded property tests: edits of a document that must change no other verdict.

use crate::support::check_steps;

/// Paragraphs in the declared symbols `#1`, `#2` and `#3`, with the verdict of their last step.
const PARAGRAPHS: [(&str, &str); 8] = [
    ("Let $#1, #2 \\in \\mathbb{R}$. $$r_1 = (#1 + #2)^2 = {#1}^2 + 2 #1 #2 + {#2}^2$$", "proved"),
    ("Let $#1, #2 \\in \\mathbb{R}$. $$r_2 = (#1 - #2)^2 = {#1}^2 + 2 #1 #2 + {#2}^2$$", "refuted"),
    ("Let $#1 > 0$. $$r_3 = \\sqrt{4 {#1}^2} = 2 #1$$", "proved"),
    ("Let $#1 \\in \\mathbb{R}$ and $#3 = {#1}^3$. $$r_4 = \\frac{d}{d #1} (#1 + #3) = 1 + 3 {#1}^2$$", "proved"),
    ("Let $#1, #2 \\in \\mathbb{R}^5$. $$r_5 = (#1 + #2)^T #2 = \\|#2\\|^2 + {#2}^T #1$$", "proved"),
    (
        "Let $#1$ be a random variable and $#2$ a constant. $$r_6 = \\operatorname{Var}(#2 #1) = {#2}^2 \\operatorname{Var}(#1)$$",
        "proved",
    ),
    (
        "Let $#1$ and $#2$ be random variables. $$r_7 = \\operatorname{Var}(#1 + #2) = \\operatorname{Var}(#1)$$",
        "unknown",
    ),
    ("Let $#1, #2 \\in \\mathbb{R}^{3 \\times 3}$. $$r_8 = (#1 #2)^T = {#2}^T {#1}^T$$", "proved"),
];
const NAMES: [&str; 16] =
    ["a", "b", "c", "m", "q", "s", "u", "w", "x", "y", "z", "A", "X", "\\alpha ", "\\mu ", "\\theta "];
const UNRELATED: [&str; 3] = [
    "The history of this method is long. We have $$h_1 = h_2 + h_3$$",
    "Suppose that $h_4 > 0$. The code is in the appendix.",
    "这是另一个话题，其中 $h_5 = 2 h_6$。",
];
const CASE_COUNT: u64 = 24;

fn instantiate(template: &str, names: &[&str]) -> String {
    names
        .iter()
        .enumerate()
        .fold(template.to_owned(), |text, (index, name)| text.replace(&format!("#{}", index + 1), name))
}

fn get_last_verdict(text: &str) -> String {
    check_steps("note.md", text).pop().unwrap()["verdict"].as_str().unwrap().to_owned()
}

/// Runs `check` on each paragraph with random names, and the verdict that it must have.
fn for_each_case(mut check: impl FnMut(&mut fastrand::Rng, &str, &[&str], &str)) {
    for seed in 0..CASE_COUNT {
        let (mut random, mut names) = (fastrand::Rng::with_seed(seed), NAMES);
        random.shuffle(&mut names);
        let (template, expected) = PARAGRAPHS[seed as usize % PARAGRAPHS.len()];
        check(&mut random, template, &names[..3], expected);
    }
}

#[test]
fn renaming_a_declared_symbol_changes_no_verdict() {
    for_each_case(|_, template, names, expected| {
        let text = instantiate(template, names);
        assert_eq!(get_last_verdict(&text), expected, "{text}");
    });
}

#[test]
fn an_unrelated_paragraph_changes_no_verdict() {
    for_each_case(|random, template, names, expected| {
        let (declarations, step) = template.split_once(" $$").unwrap();
        let paragraph = random.choice(UNRELATED).unwrap();
        let text = instantiate(&format!("{paragraph}\n\n{declarations}\n\n{paragraph}\n\nNext, $${step}"), names);
        assert_eq!(get_last_verdict(&text), expected, "{text}");
    });
}

#[test]
fn a_worked_example_changes_no_verdict() {
    for_each_case(|random, template, names, expected| {
        let (declarations, step) = template.split_once(" $$").unwrap();
        let opening = random.choice(["For example, take", "The plot shows", "Initialise"]).unwrap();
        let example = format!("{opening} $#1 = {}$ and $#2 = 0$.", random.u8(0..3));
        let text = instantiate(&format!("{declarations}\n\n{example}\n\nIn general, $${step}"), names);
        assert_eq!(get_last_verdict(&text), expected, "{text}");
    });
}
