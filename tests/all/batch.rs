//! The `batch` protocol.

use crate::support::{build_command, run_command};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};

fn run_batch(args: &[&str], input: &[u8]) -> Vec<Value> {
    let run = run_command(&mut build_command(args), input);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_bad_line_gets_its_reason_and_the_stream_goes_on() {
    let long = format!("{{\"claim\": \"{}\"}}\n", "x".repeat(5 << 20));
    let lines: [&[u8]; 7] = [
        b"not json\n",
        b"\n",
        b"\xff\xfe\n",
        b"{\"id\": \"a\"}\n",
        b"{\"id\": [1], \"claim\": \"x = x\", \"given\": [3]}\n",
        long.as_bytes(),
        b"{\"id\": 7, \"claim\": \"x + x = 3 x\", \"other\": true}",
    ];
    let answers = run_batch(&["batch"], &lines.concat());
    let causes = ["JSON", "JSON", "JSON", "`claim`", "`given`", "limit"];
    for (answer, cause) in answers.iter().zip(causes) {
        assert_eq!(answer["verdict"], "unknown");
        assert!(answer["reason"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!((&answers[3]["id"], &answers[4]["id"]), (&json!("a"), &json!([1])));
    assert_eq!((&answers[6]["id"], &answers[6]["verdict"]), (&json!(7), &json!("refuted")));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let line = r#"{"claim": "2 (a + b) = 2 a + b"}"#;
    assert_eq!(run_batch(&["batch"], format!("\u{feff}{line}\r\n").as_bytes()), run_batch(&["batch"], line.as_bytes()));
}

#[test]
fn answers_are_the_same_at_any_number_of_jobs() {
    let claim = |n: usize| json!({"id": n, "claim": format!("(x + {n})^2 = x^2 + {} x + {}", 2 * n, n * n + n % 2)});
    let input: String = (0..300).map(|n| format!("{}\n", claim(n))).collect();
    let alone = run_batch(&["batch", "--jobs", "1"], input.as_bytes());
    assert!(alone.iter().enumerate().all(|(n, answer)| answer["id"] == n));
    assert_eq!(alone.len(), 300);
    assert_eq!(alone, run_batch(&["batch", "--jobs", "5"], input.as_bytes()));
}

#[test]
fn each_answer_arrives_before_the_next_question() {
    for jobs in ["1", "3"] {
        let mut child = build_command(&["batch", "--jobs", jobs]).spawn().unwrap();
        let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        for id in 0..4 {
            writeln!(input, r#"{{"id": {id}, "claim": "x = x"}}"#).unwrap();
            let mut line = String::new();
            output.read_line(&mut line).unwrap();
            assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["id"], id);
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_stream_quietly() {
    for jobs in ["1", "3"] {
        let mut child = build_command(&["batch", "--jobs", jobs]).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        drop(child.stdout.take());
        while writeln!(input, r#"{{"claim": "x = x"}}"#).is_ok() {}
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
