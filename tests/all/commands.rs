//! Arguments, exit codes, and how files are found and read.

use crate::support::{Project, build_command, run, run_command};

const RIGHT: &str = "$$(a + b)^2 = a^2 + 2 a b + b^2$$\n";
const WRONG: &str = "$$(a + b)^2 = a^2 - 2 a b + b^2$$\n";

fn list_checked_paths(project: &Project, paths: &[&str]) -> Vec<String> {
    let report = project.run(&[&["check", "--format", "json"], paths].concat()).json();
    report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn exit_codes_tell_right_from_wrong_from_unusable() {
    let project =
        Project::new(&[("right.md", RIGHT), ("wrong.md", WRONG), ("open.md", "$$a \\nosuchmacro = a + 1 - 1$$")]);
    let calls: [(&[&str], i32); 10] = [
        (&["check", "right.md"], 0),
        (&["check", "right.md", "wrong.md"], 1),
        (&["check", "open.md"], 0),
        (&["check", "open.md", "--strict"], 1),
        (&["check", "wrong.md", "absent.md"], 2),
        (&["check", "right.md", "--jobs", "0"], 2),
        (&["claim", "x + x = 2 x"], 0),
        (&["claim", "x + x = 3 x"], 1),
        (&["claim"], 2),
        (&["prove"], 2),
    ];
    for (args, code) in calls {
        assert_eq!(project.run(args).code, code, "{args:?}");
    }
}

#[test]
fn a_formula_may_start_with_a_minus() {
    for claim in ["-x - x = -2 x", "-h + h = 0", "--x = x"] {
        assert_eq!(run(&["claim", claim]).code, 0, "{claim}");
    }
    assert_eq!(run(&["claim", "--given", "-x > 0", "-x = |x|", "--format", "json"]).json()["verdict"], "proved");
    assert_eq!(run(&["claim", "--formt", "json"]).code, 2);
    assert_eq!(run(&["claim", "--explain"]).code, 2);
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_is_checked() {
    let project = Project::new(&[("wrong.md", WRONG), ("binary.md", "\0\u{1}\0")]);
    let run = project.run(&["check", "absent.md", "binary.md", "wrong.md", "--format", "json"]);
    assert!(run.stderr.contains("absent.md") && run.stderr.contains("binary.md: it is binary"), "{}", run.stderr);
    assert_eq!((run.code, run.json()["summary"]["refuted"].as_u64()), (2, Some(1)));
}

#[test]
fn a_folder_is_searched_in_order_without_what_is_ignored() {
    let files = ["b.md", "a/z.tex", "a/code.py", "build/out.md", ".hidden/x.md", "C.Rmd"].map(|name| (name, RIGHT));
    let project = Project::new(&files);
    project.write(".gitignore", "build/\n");
    assert_eq!(list_checked_paths(&project, &[".", "b.md"]), ["C.Rmd", "a/z.tex", "b.md"]);
    assert_eq!(list_checked_paths(&project, &["build/out.md"]), ["build/out.md"]);
}

#[test]
fn standard_input_is_a_file() {
    let report = run_command(&mut build_command(&["check", "-", "--format", "json"]), WRONG.as_bytes()).json();
    assert_eq!(report["files"][0]["steps"][0]["verdict"], "refuted");
    let derivation = b"derivation double\n    x + x\n  = 2 x\n";
    let run = run_command(&mut build_command(&["check", "-", "--stdin-name", "a.deriv"]), derivation);
    assert!(run.code == 0 && run.stdout.contains("1 proved"), "{run:?}");
}

#[test]
fn utf16_reads_as_utf8_does() {
    let project = Project::new(&[("a.md", WRONG)]);
    let clean = project.run(&["check", "a.md"]);
    project.write("a.md", format!("\u{feff}{WRONG}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run(&["check", "a.md"]), clean);
}

#[test]
fn colour_is_off_unless_it_is_wanted() {
    let coloured = |variables: &[(&str, &str)]| {
        run_command(build_command(&["claim", "x = x + 1"]).envs(variables.iter().copied()), b"")
            .stdout
            .contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let mut child = build_command(&["check", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), WRONG.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn help_has_examples_and_completions_know_the_commands() {
    for name in ["check", "claim", "batch", "test", "graph"] {
        assert!(run(&[name, "--help"]).stdout.contains("Example"), "{name}");
        assert!(run(&["completions", "bash"]).stdout.contains(name));
    }
}

#[test]
fn a_configuration_gives_macros_and_excludes_to_the_files_below_it() {
    let config = "exclude = ['drafts/']\n[macros]\nhalf = '\\frac{#1}{2}'\n";
    let note = "$$\\half{a} + \\half{a} = 2 \\cdot \\frac{a}{2}$$\n";
    let project = Project::new(&[("derivcheck.toml", config), ("notes/a.md", note), ("notes/drafts/b.md", WRONG)]);
    assert_eq!(list_checked_paths(&project, &["notes"]), ["notes/a.md"]);
    assert_eq!(list_checked_paths(&project, &["notes/drafts/b.md"]), ["notes/drafts/b.md"]);
    assert!(list_checked_paths(&project, &["notes/drafts/b.md", "--force-exclude"]).is_empty());
    assert_eq!(project.run(&["check", "notes", "--format", "json"]).json()["summary"]["proved"], 1);
    project.write("derivcheck.toml", "exclued = []");
    let run = project.run(&["check", "notes"]);
    assert!(run.code == 2 && run.stderr.matches("derivcheck.toml").count() == 1, "{run:?}");
}

#[test]
fn input_stays_inside_the_project() {
    let paper = |file, name| format!("\\input{{{file}}}\n\\[ \\{name}{{a}} + 0 = a + a \\]\n");
    let (macros, outer_macros) = (r"\newcommand{\twice}[1]{2 #1}", r"\newcommand{\doubled}[1]{2 #1}");
    let (inside, outside) = (paper("defs", "twice"), paper("../outer", "doubled"));
    let files = [
        ("outer.tex", outer_macros),
        ("book/defs.tex", macros),
        ("book/part/a.tex", &inside),
        ("book/b.tex", &outside),
    ];
    let report = Project::new(&files).run(&["check", "book", "--format", "json"]).json();
    assert_eq!(report["files"][0]["steps"][0]["verdict"], "unknown");
    assert!(report["files"][0]["messages"].to_string().contains("outside the project"), "{report}");
    assert_eq!(report["files"][2]["steps"][0]["verdict"], "proved");
}

#[test]
fn rules_are_found_by_name_or_by_word() {
    let one = run(&["rules", "sum-squares"]).stdout;
    assert!(one.starts_with("sum-squares: ") && one.contains("\n  if "), "{one}");
    assert!(run(&["rules", "Squares"]).stdout.contains(&one) && run(&["rules"]).stdout.contains(&one));
    assert_eq!(run(&["rules", "no-such-rule"]).code, 2);
}
