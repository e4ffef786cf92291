//! Which step rests on which.

use crate::support::{Project, check_steps};
use serde_json::json;

const REFUTED_CHAIN: &str = "given x > 0
given y > 0
derivation slip
    (|x| + 1)^2
  = (x + 1)^2
  = x^2 + 1
  = 1 + x^2
";

fn render_graph(text: &str, format: &str) -> String {
    Project::new(&[("a.deriv", text)]).run(&["graph", "a.deriv", "--format", format]).stdout
}

#[test]
fn a_step_uses_only_the_givens_that_it_needs() {
    let uses: Vec<_> = check_steps("a.deriv", REFUTED_CHAIN).iter().map(|step| step["uses"].clone()).collect();
    assert_eq!(uses, [json!([1]), json!([]), json!([])]);
}

#[test]
fn a_result_names_the_refuted_step_that_it_rests_on() {
    let out = Project::new(&[("a.deriv", REFUTED_CHAIN)]).run(&["check", "a.deriv"]).stdout;
    assert!(out.contains("a.deriv:7:5") && out.contains("this result rests on the refuted step at line 6"), "{out}");
    let citing =
        check_steps("a.deriv", &format!("{REFUTED_CHAIN}derivation next\n    x + x = 2 x  by slip\n")).remove(3);
    assert_eq!(citing["verdict"], "unknown");
    assert_eq!(citing["reason"], "this result rests on the refuted step at line 6");
}

#[test]
fn circular_reasoning_is_an_error() {
    let text = "derivation a\n    x + x = 2 x  by b\nderivation b\n    2 x = x + x  by a\n";
    let run = Project::new(&[("a.deriv", text)]).run(&["check", "a.deriv"]);
    assert_eq!(run.code, 1);
    assert_eq!(run.stdout.matches("circular reasoning: the steps at lines 2, 4 rest on each other").count(), 2);
}

#[test]
fn the_graph_is_drawn_in_both_formats() {
    insta::assert_snapshot!("dot", render_graph(REFUTED_CHAIN, "dot"));
    insta::assert_snapshot!("mermaid", render_graph(REFUTED_CHAIN, "mermaid"));
}

#[test]
fn an_authors_text_stays_text() {
    let text = "derivation \"]; <b>&amp;\\N $$\n    x + x = 2 x\n";
    assert!(render_graph(text, "dot").contains(r#"label="\"]; <b>&amp;amp;\\N $$, line 2"#));
    assert!(render_graph(text, "mermaid").contains(r##"["#34;#93;#59; #60;b#62;#38;amp#59;#92;N #36;#36;, line 2"##));
}
