//! Text, JSON, SARIF, workflow commands and HTML.

use crate::support::Project;
use serde_json::json;

const WRONG: &str = "# Squares\n\n$$(a + b)^2 = a^2 - 2 a b + b^2$$\n";
const FORMATS: [&str; 5] = ["text", "json", "sarif", "github", "html"];

#[test]
fn an_error_shows_its_line_its_counterexample_and_its_fix() {
    let text = Project::new(&[("a.md", WRONG)]).run(&["check", "a.md"]).stdout;
    let parts =
        ["error[refuted]", "a.md:3:", "3 | $$(a + b)^2 = a^2 - 2 a b", "^^^", "the right side is", "a^2 + 2 a b"];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    assert!(text.ends_with("1 step in 1 file: 1 refuted\n"), "{text}");
}

#[test]
fn json_places_the_right_side() {
    let report = Project::new(&[("a.md", WRONG)]).run(&["check", "a.md", "--format", "json"]).json();
    let step = &report["files"][0]["steps"][0];
    assert_eq!(json!([step["line"], step["column"], step["end_line"]]), json!([3, 15, 3]));
    assert!(step["counterexample"]["a"].is_string() && step["fix"].is_string() && step["uses"].is_array());
    assert_eq!(
        report["summary"],
        json!({"proved": 0, "conditional": 0, "tested": 0, "refuted": 1, "assumed": 0, "unknown": 0})
    );
}

#[test]
fn a_long_book_gives_a_short_report_that_still_lists_every_error() {
    let book = "$$a \\nosuchmacro = a + 1 - 1$$\n\n".repeat(300) + &WRONG.repeat(30);
    let project = Project::new(&[("book.md", &book)]);
    let text = project.run(&["check", "book.md"]).stdout;
    assert_eq!(text.matches("error[refuted]").count(), 30);
    assert!(text.lines().count() < 330 && text.contains("--verbose") && text.contains("\\nosuchmacro"), "{text}");
    assert_eq!(project.run(&["check", "book.md", "--verbose"]).stdout.matches("note[unknown]").count(), 300);
}

#[test]
fn every_format_is_the_same_at_any_number_of_jobs() {
    let project = Project::new(&[]);
    (0..12).for_each(|n| project.write(&format!("{n}.md"), WRONG.repeat(12 - n)));
    for format in FORMATS {
        let with = |jobs| project.run(&["check", ".", "--format", format, "--jobs", jobs]);
        assert_eq!(with("1"), with("4"), "{format}");
    }
}

#[test]
fn control_characters_reach_no_output() {
    let noise = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\r";
    let text = format!(
        "# {noise}\n\n{noise} $$(a + b)^2 = a^2 - 2 a b + b^2$$ {noise}\n\n$$x \\text{{{noise}}} = {noise} y$$\n"
    );
    let project = Project::new(&[("a.md", &text)]);
    for format in FORMATS {
        let run = project.run(&["check", "a.md", noise, "--explain", "--format", format]);
        assert!(run.stdout.contains("refuted"), "{format}");
        assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']), "{format}");
    }
}

#[test]
fn sarif_has_a_rule_a_uri_and_a_region() {
    let report = Project::new(&[("my notes/é.md", WRONG)]).run(&["check", ".", "--format", "sarif"]).json();
    let (run, result) = (&report["runs"][0], &report["runs"][0]["results"][0]);
    assert_eq!((&result["ruleId"], &result["level"]), (&run["tool"]["driver"]["rules"][0]["id"], &json!("error")));
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20notes/%C3%A9.md");
    assert_eq!(location["region"]["startLine"], 3);
}

#[test]
fn a_workflow_command_stays_on_its_line() {
    let out = Project::new(&[("a,100%.md", WRONG)]).run(&["check", ".", "--format", "github"]).stdout;
    let lines: Vec<_> = out.lines().collect();
    assert!(lines[0].starts_with("::error file=a%2C100%25.md,line=3,endLine=3,col=15,"), "{out}");
    assert!(lines.len() == 2 && lines[0].contains("%0Afix: "), "{out}");
}

#[test]
fn the_page_is_typeset_and_a_documents_markup_stays_text() {
    let script = "<script>alert(1)</script>";
    let text = format!(
        "{WRONG}\n# {script}\n\n{script}\n\n$$\\operatorname{{{script}}}(x) + 0 = \\operatorname{{{script}}}(x)$$\n\n$$\\text{{{script}}} + 0 = \\text{{{script}}}$$\n"
    );
    let page = Project::new(&[("a.md", &text)]).run(&["check", "a.md", "--format", "html"]).stdout;
    assert!(page.contains("<msup>") && page.contains("&lt;script&gt;") && page.contains("default-src 'none'"));
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("url("));
}

#[test]
fn a_repeated_warning_is_given_once_with_its_lines() {
    let text = Project::new(&[("a.md", &"$$y = e^-\\frac{a}{b}$$\n\n".repeat(3))]).run(&["check", "a.md"]).stdout;
    assert!(text.matches("warning[document]").count() == 1 && text.contains("the same on lines 3, 5"), "{text}");
}

#[test]
fn sarif_doubles_braces_and_describes_every_rule() {
    let project = Project::new(&[("a.md", "$$(a + b)^{2} = a^{2} - 2 a b + b^{2}$$\n")]);
    let report = project.run(&["check", "a.md", "{0}.md", "--format", "sarif"]).json();
    let run = &report["runs"][0];
    let get_text = |owner: &serde_json::Value| owner["text"].as_str().unwrap().to_owned();
    assert!(get_text(&run["results"][0]["message"]).ends_with("fix: a^{{2}} + 2 a b + b^{{2}}"), "{report}");
    assert!(get_text(&run["invocations"][0]["toolExecutionNotifications"][0]["message"]).contains("{{0}}.md"));
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(
            ["fullDescription", "help"].iter().all(|key| (1..1024).contains(&get_text(&rule[key]).len())),
            "{rule}"
        );
    }
}

#[test]
fn github_is_told_how_many_annotations_it_leaves_out() {
    let check =
        |count| Project::new(&[("a.md", &WRONG.repeat(count))]).run(&["check", ".", "--format", "github"]).stdout;
    assert!(!check(10).contains("left out"));
    let out = check(13);
    assert!(out.starts_with("::notice title=derivcheck::3 errors left out"), "{out}");
    assert_eq!((out.matches("\n::error ").count(), out.matches("::a.md:").count()), (13, 3));
}

#[test]
fn the_page_starts_with_its_errors_and_shows_no_declaration_as_true() {
    let project =
        Project::new(&[("a.md", "$$r = a + a = 2 a$$\n\n$$W \\in \\mathbb{R}^{n \\times d}$$\n"), ("b.md", WRONG)]);
    let page = project.run(&["check", ".", "--format", "html"]).stdout;
    let offsets = ["1 error", "step refuted", "id=\"index\"", "step proved"].map(|part| page.find(part).expect(part));
    assert!(offsets.is_sorted(), "{offsets:?}");
    assert!(page.contains("formula written") && page.contains("formula reading") && !page.contains(">true<"), "{page}");
}
