//! The codes of findings, their explanations and the `ignore` key.

use crate::support::{Project, check_steps, run};
use derivcheck::Code;

#[test]
fn the_example_of_each_code_gives_that_code() {
    let mut failures = Vec::new();
    for code in Code::ALL.iter().filter(|code| **code != Code::InternalError) {
        let (_, example) = code.get_explanation().split_once("```").unwrap_or_else(|| panic!("{code:?}"));
        let (extension, text) = example.split("```").next().unwrap().split_once('\n').unwrap();
        let found = check_steps(&format!("example.{extension}"), text);
        if !found.iter().any(|step| step["code"] == code.get_name()) {
            failures.push((code, found.iter().map(|step| step["code"].to_string()).collect::<Vec<_>>()));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn explain_prints_a_code_and_rejects_an_unknown_one() {
    let known = run(&["explain", "false-step"]);
    assert!(known.code == 0 && known.stdout.contains("two sides differ"), "{known:?}");
    assert_eq!(run(&["explain", "no-such-code"]).code, 2);
}

#[test]
fn an_ignored_code_neither_shows_nor_fails() {
    let project = Project::new(&[("note.md", "$$r = 12 \\cdot 12 = 124$$")]);
    assert_eq!(project.run(&["check", "note.md"]).code, 1);
    project.write("derivcheck.toml", "ignore = [\"wrong-arithmetic\"]");
    let ignored = project.run(&["check", "note.md"]);
    assert!(ignored.code == 0 && !ignored.stdout.contains("error["), "{ignored:?}");
    project.write("derivcheck.toml", "ignore = [\"wrong-sum\"]");
    assert_eq!(project.run(&["check", "note.md"]).code, 2);
}

#[test]
fn a_result_lists_the_defaults_that_it_rests_on() {
    let step = check_steps("note.md", r"$$r = \mathbb{E}[2 X] = 2 \mathbb{E}[X]$$").pop().unwrap();
    assert_eq!((&step["verdict"], &step["assumptions"][0]), (&"proved".into(), &"`X` is random".into()));
}

#[test]
fn a_fix_is_safe_only_between_sides_that_agree() {
    let get_applicability = |text: &str| {
        let found = check_steps("note.md", text);
        found.iter().find(|step| step["verdict"] == "refuted").unwrap()["fix_applicability"].clone()
    };
    assert_eq!(get_applicability("$$r = (u + 2)^2 = u^2 - 4 u + 4 = u (u + 4) + 4$$"), "safe");
    assert_eq!(get_applicability("$$r = (u + 2)^2 = u^2 - 4 u + 4$$"), "suggestion");
}
