//! `derivcheck test`

use crate::support::Project;

const SQUARE: &str = "derivation square\n    (a + 1)^2\n  = a^2 + 2 a + 1\n";

fn record_snapshots(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    assert_eq!(project.run(&["test", "--update", "."]).code, 0);
    project
}

#[test]
fn a_missing_snapshot_fails_and_says_how_to_make_it() {
    let run = Project::new(&[("a.deriv", SQUARE)]).run(&["test", "a.deriv"]);
    assert!(
        run.code == 1 && run.stdout.contains("a.deriv.snap is missing") && run.stdout.contains("--update"),
        "{run:?}"
    );
}

#[test]
fn comments_and_line_ends_leave_a_snapshot_alone() {
    let project = record_snapshots(&[("a.deriv", SQUARE)]);
    project.write("a.deriv", format!("# A note.\n\n{SQUARE}").replace('\n', "\r\n"));
    let stored = std::fs::read_to_string(project.path().join("a.deriv.snap")).unwrap();
    project.write("a.deriv.snap", stored.replace('\n', "\r\n"));
    assert_eq!(project.run(&["test", "."]).stdout, "1 snapshot: 1 unchanged\n");
}

#[test]
fn a_changed_verdict_is_shown_as_a_diff() {
    let project = record_snapshots(&[("a.deriv", SQUARE)]);
    project.write("a.deriv", SQUARE.replace("2 a", "a"));
    let run = project.run(&["test", "."]);
    assert_eq!(run.code, 1);
    assert!(
        run.stdout.contains("-proved      (a + 1)^2 = a^2 + 2 a + 1\n+refuted     (a + 1)^2 = a^2 + a + 1"),
        "{run:?}"
    );
}

#[test]
fn a_document_with_a_known_mistake_passes() {
    let project = record_snapshots(&[("a.md", "$$(a + b)^2 = a^2 - 2ab + b^2$$\n"), ("prose.md", "No formulas.\n")]);
    assert_eq!(project.run(&["check", "."]).code, 1);
    let run = project.run(&["test", "."]);
    assert_eq!((run.code, &*run.stdout), (0, "1 snapshot: 1 unchanged\n"));
}

#[test]
fn an_update_swaps_in_a_whole_new_file() {
    let project = record_snapshots(&[("a.deriv", SQUARE)]);
    let snapshot = project.path().join("a.deriv.snap");
    let (before, reader) = (std::fs::read_to_string(&snapshot).unwrap(), std::fs::File::open(&snapshot).unwrap());
    project.write("a.deriv", "b + b = 2 b\n");
    assert_eq!(project.run(&["test", "--update", "."]).code, 0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), before);
    assert!(std::fs::read_to_string(&snapshot).unwrap().ends_with("proved      b + b = 2 b\n"));
    assert_eq!(std::fs::read_dir(project.path()).unwrap().count(), 2);
}

#[test]
fn a_snapshot_that_cannot_be_written_is_an_error() {
    let run = Project::new(&[("a.deriv", SQUARE), ("a.deriv.snap/inside", "")]).run(&["test", "--update", "a.deriv"]);
    assert!(run.code == 2 && run.stderr.contains("can't write a.deriv.snap"), "{run:?}");
}

#[test]
fn an_update_warns_about_a_file_with_errors() {
    let project = Project::new(&[("a.deriv", SQUARE), ("b.deriv", &SQUARE.replace("2 a", "a"))]);
    let run = project.run(&["test", "--update", "."]);
    assert!(run.code == 0 && run.stdout.contains("warning: b.deriv has errors"), "{run:?}");
    assert!(!run.stdout.contains("a.deriv has errors"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn an_update_keeps_the_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let project = record_snapshots(&[("a.deriv", SQUARE)]);
    let snapshot = project.path().join("a.deriv.snap");
    std::fs::set_permissions(&snapshot, PermissionsExt::from_mode(0o600)).unwrap();
    project.write("a.deriv", "b + b = 2 b\n");
    assert!(project.run(&["test", "--update", "."]).stdout.contains("1 written"));
    assert_eq!(snapshot.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
