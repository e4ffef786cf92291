//! `check --baseline` and `--update-baseline`

use crate::support::{Project, Run, build_command, run_command};

const SQUARE: &str = "$$r = (a + b)^2 = a^2 - 2 a b + b^2$$\n\n";
const PRODUCT: &str = "$$s = 12 \\cdot 12 = 124$$\n\n";

fn run_check(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["check", "--baseline", "baseline.toml"], args].concat())
}

fn record_book() -> Project {
    let project = Project::new(&[("b.md", PRODUCT), ("part/a.md", SQUARE), ("prose.md", "No formulas.\n")]);
    assert_eq!(run_check(&project, &[".", "--update-baseline"]).code, 0);
    project
}

fn read_baseline(project: &Project) -> String {
    String::from_utf8(project.read("baseline.toml")).unwrap()
}

#[test]
fn a_baseline_is_sorted_and_has_a_version_and_no_positions() {
    let expected = r#"version = 1

[files."b.md"]
wrong-arithmetic = ['12 \cdot 12 = 124']

[files."part/a.md"]
false-step = ["(a + b)^2 = a^2 - 2 a b + b^2"]
"#;
    assert_eq!(read_baseline(&record_book()).split_once('\n').unwrap().1, expected);
}

#[test]
fn only_a_new_finding_fails() {
    let project = record_book();
    project.write("part/a.md", format!("# Moved\r\n\r\n{}", SQUARE.replace(" + ", "+")));
    let run = run_check(&project, &["."]);
    assert_eq!((run.code, &*run.stderr), (0, "note: 2 findings recorded in baseline.toml and not reported\n"));
    project.write("part/a.md", format!("{PRODUCT}{SQUARE}"));
    let run = run_check(&project, &["."]);
    assert!(
        run.code == 1 && run.stdout.matches("error[").count() == 1 && run.stdout.contains("part/a.md:1:"),
        "{run:?}"
    );
    let results = run_check(&project, &[".", "--format", "sarif"]).json()["runs"][0]["results"].take();
    assert_eq!(results.as_array().unwrap().len(), 1);
}

#[test]
fn a_second_copy_of_a_recorded_finding_is_new() {
    let project = record_book();
    project.write("b.md", format!("{PRODUCT}{}", PRODUCT.replace("s =", "t =")));
    let run = run_check(&project, &["."]);
    assert!(run.code == 1 && run.stdout.matches("error[").count() == 1, "{run:?}");
}

#[test]
fn stale_entries_are_reported_and_an_update_removes_them() {
    let project = record_book();
    project.write("b.md", PRODUCT.replace("124", "144"));
    std::fs::remove_file(project.path().join("part/a.md")).unwrap();
    let run = run_check(&project, &["."]);
    assert!(run.code == 0 && run.stderr.contains("2 findings of baseline.toml no longer occur"), "{run:?}");
    assert!(run.stderr.contains(r"b.md: wrong-arithmetic: 12 \cdot 12 = 124"), "{run:?}");
    run_check(&project, &[".", "--update-baseline"]);
    assert!(read_baseline(&project).ends_with("version = 1\n"));
}

#[test]
fn a_partial_run_from_another_directory_keeps_the_other_entries() {
    let project = record_book();
    let recorded = read_baseline(&project);
    for update in [&[][..], &["--update-baseline"]] {
        let args = [&["check", ".", "--baseline", "../baseline.toml"], update].concat();
        let run = run_command(build_command(&args).current_dir(project.path().join("part")), b"");
        assert!(run.code == 0 && !run.stderr.contains("no longer"), "{run:?}");
    }
    assert_eq!(read_baseline(&project), recorded);
}

#[test]
fn a_missing_baseline_is_an_error_and_no_other_file_is_overwritten() {
    let project = Project::new(&[("a.md", SQUARE)]);
    let run = run_check(&project, &["."]);
    assert!(run.code == 2 && run.stderr.contains("--update-baseline"), "{run:?}");
    for (text, cause) in [("My notes.\n", "not a baseline"), ("version = 2\nnew = 1\n", "format version 2")] {
        project.write("baseline.toml", text);
        let run = run_check(&project, &[".", "--update-baseline"]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
        assert_eq!(read_baseline(&project), text);
    }
}
