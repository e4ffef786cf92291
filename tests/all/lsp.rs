//! The language server, over its real protocol.

use crate::editor::Editor;
use crate::support::{Project, build_command, check_steps, run_command};
use serde_json::{Value, json};

const URI: &str = "untitled:note";
const RIGHT: &str = "$$(a + b)^2 = a^2 + 2 a b + b^2$$\n";
const WRONG: &str = "$$(a + b)^2 = a^2 - 2 a b + b^2$$\n";

fn start_editor() -> Editor {
    Editor::start(json!({"capabilities": {}}))
}

fn list_codes(published: &Value) -> Vec<&str> {
    published["diagnostics"].as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap_or("")).collect()
}

fn build_position_params(line: u32, character: u32) -> Value {
    let position = json!({"line": line, "character": character});
    json!({"textDocument": {"uri": URI}, "position": position, "range": {"start": position, "end": position}})
}

/// Applies an edit within one line, as an editor does: in UTF-16 units.
fn apply_edit(text: &str, edit: &Value) -> String {
    let number = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
    let mut lines: Vec<Vec<u16>> = text.split_inclusive('\n').map(|line| line.encode_utf16().collect()).collect();
    let units = number("start", "character")..number("end", "character");
    lines[number("start", "line")].splice(units, edit["newText"].as_str().unwrap().encode_utf16());
    String::from_utf16(&lines.concat()).unwrap()
}

#[test]
fn diagnostics_follow_the_text_in_each_language() {
    let derivation = "derivation square\n    (a + b)^2\n  = a^2 - 2 a b + b^2\n";
    let paper = "\\begin{align}\n(a + b)^2 &= a^2 - 2 a b + b^2\n\\end{align}\n";
    for (language, text, line) in [("markdown", WRONG, 0), ("latex", paper, 1), ("deriv", derivation, 2)] {
        let mut editor = start_editor();
        editor.open_document(URI, language, text);
        let published = editor.wait_for_diagnostics();
        assert_eq!(list_codes(&published), ["refuted"], "{language}");
        let found = &published["diagnostics"][0];
        assert_eq!((&found["severity"], &found["range"]["start"]["line"]), (&json!(1), &json!(line)));
        editor.change_document(URI, 1, &text.replace('-', "+"));
        assert_eq!(editor.wait_for_diagnostics(), json!({"uri": URI, "version": 1, "diagnostics": []}));
    }
}

#[test]
fn a_quick_fix_lands_in_place_after_cjk_and_emoji() {
    for start in ["", "\u{feff}", "正则化 🎲👩‍🔬 "] {
        let (mut editor, text) = (start_editor(), format!("{start}{WRONG}\r\n正文 🎲\r\n"));
        editor.open_document(URI, "markdown", &text);
        let actions = editor.send_request("textDocument/codeAction", build_position_params(0, 0));
        let repaired = apply_edit(&text, &actions["result"][0]["edit"]["changes"][URI][0]);
        assert_eq!(repaired, text.replace('-', "+"));
    }
}

#[test]
fn a_hover_gives_the_verdict_the_reading_and_the_grounds() {
    let mut editor = start_editor();
    editor.open_document(URI, "markdown", &format!("$$\\log(e^x e^y) = x + y$$\n\n{WRONG}\nProse.\n"));
    let mut hover = |line| {
        editor.send_request("textDocument/hover", build_position_params(line, 20))["result"]["contents"]["value"]
            .to_string()
    };
    for (line, parts) in [(0, ["proved", "read as", "= x + y"]), (2, ["refuted", "the left side is", "fix"])] {
        let shown = hover(line);
        assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
    }
    assert_eq!(hover(4), "null");
}

#[test]
fn a_stale_check_never_follows_a_newer_one() {
    let mut editor = start_editor();
    editor.open_document(URI, "markdown", &WRONG.repeat(200));
    (1..40).for_each(|version| editor.change_document(URI, version, &WRONG.repeat(200)));
    editor.change_document(URI, 40, RIGHT);
    let mut versions = Vec::new();
    while versions.last() != Some(&40) {
        versions.push(editor.wait_for_diagnostics()["version"].as_i64().unwrap());
    }
    assert!(versions.is_sorted(), "{versions:?}");
    editor.change_document(URI, 41, RIGHT);
    assert_eq!(editor.wait_for_diagnostics(), json!({"uri": URI, "version": 41, "diagnostics": []}));
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let mut editor = start_editor();
    editor.open_document(URI, "markdown", WRONG);
    assert_eq!(list_codes(&editor.wait_for_diagnostics()), ["refuted"]);
    editor.send_notification("textDocument/didClose", json!({"textDocument": {"uri": URI}}));
    assert!(list_codes(&editor.wait_for_diagnostics()).is_empty());
}

#[test]
fn a_saved_configuration_takes_effect() {
    let project = Project::new(&[("my notes/derivcheck.toml", "")]);
    let uri = format!("file://{}/my%20notes/a.md", project.path().display());
    let mut editor = Editor::start(json!({"capabilities": {}, "initializationOptions": {"strict": true}}));
    editor.open_document(&uri, "markdown", "$$\\twice{a} + 0 = a + a$$\n");
    assert_eq!(list_codes(&editor.wait_for_diagnostics()), ["unknown"]);
    project.write("my notes/derivcheck.toml", "[macros]\ntwice = '2 #1'\n");
    editor.send_notification("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert!(list_codes(&editor.wait_for_diagnostics()).is_empty());
}

#[test]
fn a_new_or_changed_macro_file_takes_effect() {
    let project = Project::new(&[("derivcheck.toml", "")]);
    let uri = format!("file://{}/a.md", project.path().display());
    let mut editor = Editor::start(json!({"capabilities": {}, "initializationOptions": {"strict": true}}));
    editor.open_document(&uri, "markdown", "$$\\twice{a} + 0 = a + a$$\n");
    assert_eq!(list_codes(&editor.wait_for_diagnostics()), ["unknown"]);
    project.write("_quarto.yml", "include-in-header: macros.tex");
    for (body, is_readable) in [("2 #1", true), (r"\nosuchmacro #1", false)] {
        project.write("macros.tex", format!(r"\newcommand{{\twice}}[1]{{{body}}}"));
        editor.send_notification("workspace/didChangeWatchedFiles", json!({"changes": []}));
        assert_eq!(list_codes(&editor.wait_for_diagnostics()).is_empty(), is_readable);
    }
}

#[test]
fn a_bad_request_is_refused_and_the_server_goes_on() {
    let mut editor = start_editor();
    assert_eq!(editor.send_request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.send_request("textDocument/hover", json!({}))["error"]["code"], -32602);
    editor.send_notification("textDocument/didOpen", json!({"textDocument": 7}));
    editor.open_document(URI, "markdown", WRONG);
    assert_eq!(editor.send_request("textDocument/hover", build_position_params(900, 900))["result"], Value::Null);
    editor.send_request("shutdown", Value::Null);
    assert_eq!(editor.exit(), Some(0));
}

#[test]
fn the_exit_code_tells_how_the_editor_left() {
    assert_eq!(start_editor().exit(), Some(1));
    assert_eq!(run_command(&mut build_command(&["lsp"]), b"").code, 1);
    assert_eq!(run_command(&mut build_command(&["lsp"]), b"no header\r\n\r\n").code, 1);
}

#[test]
fn a_uri_may_have_raw_brackets_spaces_and_cjk() {
    let project = Project::new(&[("[id] 正则 #1/derivcheck.toml", "[macros]\ntwice = '2 #1'\n")]);
    let uri = format!("file://{}/[id] 正则 #1/a%20b.md", project.path().display());
    let mut editor = start_editor();
    editor.open_document(&uri, "markdown", "$$r = \\twice{a} + 0 = a + a$$\n");
    assert_eq!(editor.wait_for_diagnostics(), json!({"uri": uri, "version": 0, "diagnostics": []}));
    editor.change_document(&uri, 1, WRONG);
    assert_eq!(list_codes(&editor.wait_for_diagnostics()), ["refuted"]);
}

fn build_frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

#[test]
fn a_lone_surrogate_keeps_the_positions_after_it() {
    let mut editor = start_editor();
    let document = json!({"uri": URI, "languageId": "markdown", "version": 0, "text": format!("@ {WRONG}")});
    let body = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send_bytes(build_frame(&body.to_string().replace('@', r"\ud83c")).as_bytes());
    let actions = editor.send_request("textDocument/codeAction", build_position_params(0, 0));
    let edit = &actions["result"][0]["edit"]["changes"][URI][0];
    assert_eq!(apply_edit(&format!("@ {WRONG}"), edit), format!("@ {RIGHT}"));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = start_editor();
    let truncated = "Content-Length: 3\r\n\r\n{\"id\": 9}".to_owned();
    for (frame, code) in [(build_frame("{\"id\": "), -32700), (truncated, -32700), (build_frame("[1]"), -32600)] {
        editor.send_bytes(frame.as_bytes());
        assert_eq!(editor.wait_for(|message| message["error"].is_object())["error"]["code"], code, "{frame}");
    }
    editor.send_bytes(b"\xff\xfe no header\r\n\r\nContent-Length: many\r\n\r\n");
    editor.open_document(URI, "markdown", WRONG);
    assert_eq!(list_codes(&editor.wait_for_diagnostics()), ["refuted"]);
}

#[test]
fn inlay_hints_are_refreshed_when_a_macro_file_changes() {
    let project = Project::new(&[("derivcheck.toml", "")]);
    let uri = format!("file://{}/a.md", project.path().display());
    let mut editor = Editor::start(json!({"capabilities": {"workspace": {"inlayHint": {"refreshSupport": true}}}}));
    editor.open_document(&uri, "markdown", "$$\\twice{a} + 0 = a + a$$\n");
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}});
    let params = json!({"textDocument": {"uri": uri}, "range": range});
    assert_eq!(editor.send_request("textDocument/inlayHint", params.clone())["result"], json!([]));
    project.write("derivcheck.toml", "[macros]\ntwice = '2 #1'\n");
    editor.send_notification("workspace/didChangeWatchedFiles", json!({"changes": []}));
    editor.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(editor.send_request("textDocument/inlayHint", params)["result"][0]["label"], "✓");
}

#[test]
fn an_inserted_derivation_follows_its_paragraph_and_is_proved() {
    let cases = [
        (r"$\log(e^x e^y) = x + y$", "this step"),
        (r"$w_j \sim \mathrm{Laplace}(0, b)$", "penalty"),
        (r"$\frac{d}{dx} x^2 \log x = ?$", "closed form"),
    ];
    for (formula, title) in cases {
        for (language, name, ending) in [("markdown", "a.md", "\nNext.\n"), ("latex", "a.tex", "\\end{document}\n")] {
            let (mut editor, paragraph) = (start_editor(), format!("{formula} holds\nin general."));
            let text = format!("{paragraph}\n{ending}");
            editor.open_document(URI, language, &text);
            editor.wait_for_diagnostics();
            let action =
                editor.send_request("textDocument/codeAction", build_position_params(0, 3))["result"][0].take();
            assert!(action["title"].as_str().is_some_and(|actual| actual.ends_with(title)), "{formula}: {action}");
            let inserted = apply_edit(&text, &action["edit"]["changes"][URI][0]);
            assert!(inserted.starts_with(&format!("{paragraph}\n\n")) && inserted.ends_with(ending), "{inserted}");
            let new_steps: Vec<_> =
                check_steps(name, &inserted).into_iter().filter(|step| step["line"].as_u64() > Some(2)).collect();
            assert!(new_steps.iter().any(|step| step["verdict"] == "proved"), "{inserted}");
            assert!(new_steps.iter().all(|step| step["severity"].is_null()), "{inserted}");
        }
    }
}

#[test]
fn no_derivation_is_computed_when_the_cursor_only_moves() {
    let mut editor = start_editor();
    editor.open_document(URI, "markdown", RIGHT);
    for (trigger_kind, action_count) in [(2, 0), (1, 1)] {
        let mut params = build_position_params(0, 20);
        params["context"] = json!({"diagnostics": [], "triggerKind": trigger_kind});
        assert_eq!(
            editor.send_request("textDocument/codeAction", params)["result"].as_array().unwrap().len(),
            action_count
        );
    }
}
