//! Projects on disk: their boundary, their encoding and the names of their files.

use crate::support::Project;
use serde_json::Value;

/// The verdicts of the first file, and the exit code.
fn run_check(project: &Project, arguments: &[&str]) -> (Vec<Value>, i32) {
    let run = project.run(&[&["check", "--format", "json"], arguments].concat());
    let steps = run.json()["files"][0]["steps"].as_array().unwrap().clone();
    (steps.iter().map(|step| step["verdict"].clone()).collect(), run.code)
}

#[test]
fn undecodable_bytes_are_an_error_and_the_rest_is_checked() {
    let project = Project::new(&[]);
    // In Latin-1, these bytes are the superscripts 2 and 3.
    project.write("a.md", b"$$2 x\xb2 = x\xb3 + x\xb3 \\text{ here}$$\n\n$$2 y = y + y$$\n");
    assert_eq!(run_check(&project, &["a.md"]), (vec!["unknown".into(), "proved".into()], 2));
    let message = project.run(&["check", "a.md"]).stderr;
    assert!(["a.md:1", "--encoding", "derivcheck.toml"].iter().all(|part| message.contains(part)), "{message}");

    project.write("a.md", b"$$2 x\xb2 = x x + x x$$\n");
    assert_eq!(run_check(&project, &["a.md", "--encoding", "latin1"]), (vec!["proved".into()], 0));
    project.write("derivcheck.toml", "encoding = 'windows-1252'");
    assert_eq!(run_check(&project, &["a.md"]), (vec!["proved".into()], 0));
    assert_eq!(run_check(&project, &["a.md", "--encoding", "utf-8"]).1, 2);
    project.write("derivcheck.toml", "encoding = 'klingon'");
    assert!(project.run(&["check", "a.md"]).stderr.contains("unknown encoding `klingon`"));
}

#[test]
fn undecodable_bytes_in_a_macro_make_its_formulas_unknown() {
    let project = Project::new(&[("a.tex", "\\input{defs}\n\\[ 2 \\p = \\q + \\q \\]")]);
    project.write("defs.tex", b"\\def\\p{\\text{\xe4}} \\def\\q{\\text{\xf6}}");
    assert_eq!(run_check(&project, &["a.tex"]).0, ["unknown"]);
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_file_name_are_escaped() {
    let name = "a\n\u{1b}[2J.md";
    let project = Project::new(&[(name, "$$(a + b)^2 = a^2 + b^2$$\n"), ("b\n\u{1b}[2J.ipynb", "{")]);
    let formats = ["text", "json", "sarif", "github", "html"].map(|format| vec!["check", ".", "--format", format]);
    for arguments in formats.into_iter().chain([vec!["test", "."], vec!["check", ".", "--explain"]]) {
        let run = project.run(&arguments);
        let output = run.stdout + &run.stderr;
        assert!(output.contains("2J") && !output.contains('\u{1b}'), "{output}");
        assert!(!output.contains("a\n\u{fffd}") && !output.contains("b\n\u{fffd}"), "{output}");
    }
}

#[test]
fn the_top_of_another_tools_project_is_a_root() {
    let settings = "project:\n  math:\n    '\\twice': '2 #1'\n";
    let project = Project::new(&[("myst.yml", settings), ("part/a.rst", ".. math:: \\twice{a} + 0 = a + a\n")]);
    assert_eq!(run_check(&project, &["part"]), (vec!["proved".into()], 0));
}

#[cfg(unix)]
#[test]
fn no_macro_comes_from_outside_the_project() {
    let page =
        "---\ninclude-in-header: ../outer/defs.tex\n---\n{{< include link/defs.tex >}}\n\n$$\\twice{a} + 0 = a + a$$";
    let files =
        [("outer/defs.tex", "\\newcommand{\\twice}[1]{2 #1}"), ("book/derivcheck.toml", ""), ("book/a.qmd", page)];
    let project = Project::new(&files);
    for link in ["book/link", "book/_includes"] {
        std::os::unix::fs::symlink("../outer", project.path().join(link)).unwrap();
    }
    assert_eq!(run_check(&project, &["book"]).0, ["unknown"]);
    assert_eq!(project.run(&["check", "book"]).stdout.matches("outside the project").count(), 2);
}
