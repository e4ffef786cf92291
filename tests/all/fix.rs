//! `check --fix` and `check --diff`

use crate::support::{Project, build_command, run_command};

/// The sides before and after the wrong one agree, which makes its fix safe. The only minus sign is the error.
const CHAIN: &str = "Café\n\n$$\n\\begin{aligned}\nr &= (a + b)^2 \\\\\n  &= a^2 - 2 a b + b^2 \\\\\n  &= a (a + 2 b) + b^2\n\\end{aligned}\n$$\n";

fn correct_text(text: &str) -> String {
    text.replace('-', "+")
}

#[test]
fn a_diff_shows_the_fix_and_changes_nothing() {
    let project = Project::new(&[("a.md", CHAIN)]);
    let run = project.run(&["check", ".", "--diff"]);
    assert!(run.stdout.starts_with("--- a/a.md\n+++ b/a.md\n@@"), "{run:?}");
    assert!(run.stdout.contains("\n-  &= a^2 - 2 a b + b^2 \\\\\n+  &= a^2 + 2 a b + b^2 \\\\\n"), "{run:?}");
    assert_eq!((run.code, &*run.stderr), (1, "note: would fix 1 step in 1 file\n"));
    assert_eq!(project.read("a.md"), CHAIN.as_bytes());
}

#[test]
fn every_safe_fix_is_applied_and_the_result_is_reported() {
    let text = format!("{CHAIN}\n# Again\n\n{}", CHAIN.replace("r &=", "s &="));
    let project = Project::new(&[("a.md", &text)]);
    let run = project.run(&["check", ".", "--fix"]);
    assert_eq!((run.code, &*run.stderr), (0, "note: fixed 2 steps in 1 file\n"), "{run:?}");
    assert_eq!(project.read("a.md"), correct_text(&text).as_bytes());
    assert_eq!(std::fs::read_dir(project.path()).unwrap().count(), 1);
}

#[test]
fn a_suggestion_is_not_applied() {
    let text = "derivation square\n    (a + b)^2\n  = a^2 - 2 a b + b^2\n  = (a - b)^2\n";
    let project = Project::new(&[("a.deriv", text)]);
    let run = project.run(&["check", ".", "--fix"]);
    assert!(run.code == 1 && run.stderr.contains("fixed 0 steps") && run.stderr.contains("1 suggestion"), "{run:?}");
    assert_eq!(project.read("a.deriv"), text.as_bytes());
}

#[test]
fn a_fix_keeps_the_encoding_and_the_line_ends() {
    type Encoder = fn(&str) -> Vec<u8>;
    let encoders: [(&str, Encoder); 6] = [
        ("utf-8", |text| text.replace('\n', "\r\n").into()),
        ("utf-8", |text| text.replace('\n', "\r").into()),
        ("utf-8", |text| format!("\u{feff}{}", text.trim_end()).into()),
        ("utf-8", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf-16be", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("latin1", |text| text.chars().map(|character| character as u8).collect()),
    ];
    for (label, encode) in encoders {
        let project = Project::new(&[]);
        project.write("a.md", encode(CHAIN));
        let run = project.run(&["check", ".", "--fix", "--encoding", label]);
        assert_eq!(project.read("a.md"), encode(&correct_text(CHAIN)), "{run:?}");
    }
}

#[test]
fn a_fix_keeps_the_comments_and_quote_markers_inside_its_side() {
    let commented =
        CHAIN.replace("$$\n", "").replace("aligned", "align").replace("b + b^2 \\", "b % mixed\r\n + b^2 \\");
    let quoted: String =
        CHAIN.replace("b + b^2 \\", "b\n + b^2 \\").lines().map(|line| format!("> {line}\n")).collect();
    for (name, text) in [("a.tex", commented), ("a.md", quoted)] {
        let project = Project::new(&[(name, &text)]);
        let run = project.run(&["check", ".", "--fix"]);
        assert_eq!(String::from_utf8(project.read(name)).unwrap(), correct_text(&text), "{run:?}");
    }
}

#[test]
fn a_fix_keeps_the_other_bytes_of_a_notebook() {
    let chain = CHAIN.replace("b + b^2 \\", "b\n + b^2 \\").replace('b', "β").replace("\\βegin", "\\begin");
    let source = serde_json::to_string_pretty(&Vec::from_iter(chain.split_inclusive('\n'))).unwrap();
    let source = source.replace('β', r"\u03b2");
    let text = format!(r#"{{"nbformat":4 , "cells": [{{"source": {source}, "cell_type": "markdown"}}], "z": 1.50}}"#);
    let project = Project::new(&[("a.ipynb", &text)]);
    let run = project.run(&["check", ".", "--fix"]);
    assert_eq!(String::from_utf8(project.read("a.ipynb")).unwrap(), correct_text(&text), "{run:?}");
}

#[test]
fn a_file_with_undecodable_bytes_is_not_written() {
    let (project, bytes) = (Project::new(&[]), [CHAIN.as_bytes(), b"\n\xe9\n"].concat());
    project.write("a.md", &bytes);
    let run = project.run(&["check", ".", "--fix"]);
    assert!(run.code == 2 && run.stderr.contains("can't fix a.md"), "{run:?}");
    assert_eq!(project.read("a.md"), bytes);
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new(&[("a.md", CHAIN)]);
    let (target, link) = (project.path().join("a.md"), project.path().join("link.md"));
    symlink(&target, &link).unwrap();
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o440)).unwrap();
    let run = project.run(&["check", "link.md", "--fix"]);
    assert!(run.code == 2 && run.stderr.contains("read-only") && run.stdout.contains("error[refuted]"), "{run:?}");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    assert_eq!(project.run(&["check", "link.md", "--fix"]).code, 0);
    assert!(link.is_symlink() && project.read("a.md") == correct_text(CHAIN).as_bytes());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn standard_input_has_a_diff_and_no_fix() {
    assert!(
        run_command(&mut build_command(&["check", "-", "--diff"]), CHAIN.as_bytes())
            .stdout
            .starts_with("--- a/stdin.md")
    );
    assert_eq!(run_command(&mut build_command(&["check", "-", "--fix"]), CHAIN.as_bytes()).code, 2);
}
