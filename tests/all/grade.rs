//! `grade`, in the library and in `batch`.

use crate::support::{build_command, run_command};
use derivcheck::{GradeError, GradeOptions, GradeStatus, grade};
use serde_json::{Value, json};

#[test]
fn every_labelled_answer_gets_its_grade() {
    let files = [include_str!("../answers/typical.txt"), include_str!("../answers/edge_cases.txt")];
    let lines: Vec<_> = files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with('#')).collect();
    assert!(lines.len() > 300);
    let failures = lines.iter().filter_map(|line| {
        let fields: Vec<_> = line.split(" ;; ").collect();
        let givens: Vec<_> = fields[3..].iter().flat_map(|givens| givens.split(" && ")).collect();
        let options =
            GradeOptions { givens: &givens, evaluated: fields[0].ends_with("-evaluated"), ..GradeOptions::default() };
        let actual = grade(fields[1], fields[2], &options).unwrap();
        (actual.is_correct() != fields[0].starts_with("correct")).then(|| format!("{line}: {actual:?}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn an_incorrect_answer_is_told_why() {
    let cases = [
        (
            "(x + 1)^2",
            "x^2 - 2x + 1",
            GradeStatus::Wrong,
            "sign of `2x` is wrong: at x = 1, the reference is 4 and the answer is 0",
        ),
        (r"\ln |x|", r"\ln x", GradeStatus::Wrong, "the reference is defined and `log x` is not"),
        ("1/3", "0.3", GradeStatus::Wrong, "fewer than 2 significant digits"),
        ("2 x", "2 y", GradeStatus::UnknownSymbol, "`y`"),
        ("2 x", r"\twice{x}", GradeStatus::Unreadable, r"\twice"),
        ("2 x", "", GradeStatus::Unreadable, "empty"),
        ("A B", "B A", GradeStatus::Undecided, "commute"),
    ];
    for (reference, answer, status, reason) in cases {
        let actual = grade(reference, answer, &GradeOptions { hint: true, ..GradeOptions::default() }).unwrap();
        assert!(actual.status == status && actual.reason.contains(reason), "{answer}: {actual:?}");
    }
}

#[test]
fn a_faulty_question_is_an_error_and_no_grade() {
    assert!(matches!(grade("x +", "x", &GradeOptions::default()), Err(GradeError::InvalidReference { .. })));
    let options = GradeOptions { givens: &["x >"], ..GradeOptions::default() };
    assert!(matches!(grade("x", "x + 0", &options), Err(GradeError::InvalidGiven { .. })));
}

#[test]
fn an_oversized_answer_is_incorrect() {
    let answers = ["(".repeat(100_000), "1, ".repeat(2000) + "1", r"\boxed{".repeat(50_000), "9^{9^{9^{9^9}}}".into()];
    for answer in answers {
        assert!(!grade("1", &answer, &GradeOptions::default()).unwrap().is_correct());
    }
}

#[test]
fn batch_grades_a_line_with_a_reference() {
    let requests = [
        json!({"id": 1, "reference": "1/4", "answer": 0.25}),
        json!({"reference": "2 x", "answer": "d/dx x^2", "evaluated": true}),
        json!({"reference": "1/3", "answer": "0.33", "min_digits": 3}),
        json!({"reference": "x", "answer": "|x|", "given": ["x > 0"]}),
        json!({"reference": "x", "answer": "x", "evaluated": "yes"}),
        json!({"answer": "x"}),
        json!({"claim": "x + x = 2 x", "answer": "ignored"}),
    ];
    let run =
        run_command(&mut build_command(&["batch"]), requests.map(|request| format!("{request}\n")).concat().as_bytes());
    let results: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let statuses = Value::from_iter(results.iter().map(|result| result["status"].clone()));
    assert_eq!(
        statuses,
        json!(["equivalent", "not-evaluated", "wrong", "equivalent", "invalid-request", "invalid-request", null])
    );
    assert_eq!(json!([results[0]["id"], results[0]["correct"], results[6]["verdict"]]), json!([1, true, "proved"]));
}
