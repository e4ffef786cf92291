//! `cargo bench`. Each benchmark asserts its verdicts, since less checking is not speed.

#[expect(dead_code, reason = "only the tests send raw bytes")]
#[path = "../../tests/all/editor.rs"]
mod editor;
mod inputs;

use derivcheck::{Model, Question, Verdict, check_claim, check_document};
use divan::Bencher;
use serde_json::json;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// Enough claims to hold each kind ten times.
const CLAIM_COUNT: usize = 60;

fn main() {
    divan::main();
}

fn bench_claims(bencher: Bencher, claims: &[String], verdict: Verdict) {
    bencher.counter(claims.len()).bench(|| {
        claims.iter().for_each(|claim| assert_eq!(check_claim(claim, &[]).verdict, verdict, "{claim}"));
    });
}

/// An expression with no relation is parsed, and goes no further.
#[divan::bench(args = [10, 100, 1000])]
fn parse_terms(bencher: Bencher, terms: usize) {
    let sum = inputs::build_sum(terms);
    bencher.counter(terms).bench(|| assert!(check_claim(&sum, &[]).reason.contains("not a claim")));
}

#[divan::bench]
fn prove(bencher: Bencher) {
    bench_claims(
        bencher,
        &Vec::from_iter((0..CLAIM_COUNT).map(|number| inputs::build_claim(number, true))),
        Verdict::Proved,
    );
}

#[divan::bench(args = [10, 100, 1000], max_time = 2)]
fn prove_terms(bencher: Bencher, terms: usize) {
    bench_claims(bencher, &[inputs::build_long_claim(terms, 0)], Verdict::Proved);
}

#[divan::bench(max_time = 2)]
fn refute(bencher: Bencher) {
    bench_claims(
        bencher,
        &Vec::from_iter((0..CLAIM_COUNT).map(|number| inputs::build_claim(number, false))),
        Verdict::Refuted,
    );
}

#[divan::bench(args = [10, 100, 1000], max_time = 2)]
fn refute_terms(bencher: Bencher, terms: usize) {
    bench_claims(bencher, &[inputs::build_long_claim(terms, 1)], Verdict::Refuted);
}

fn bench_document(bencher: Bencher, text: &str, steps: usize, proved: usize) {
    bencher.counter(steps).bench(|| {
        let file = check_document("page.md", text).unwrap();
        assert_eq!(file.steps.iter().filter(|step| step.outcome.verdict == Verdict::Proved).count(), proved);
    });
}

#[divan::bench(args = [100, 1000, 10_000], max_time = 3)]
fn check_steps(bencher: Bencher, steps: usize) {
    bench_document(bencher, &inputs::build_page(steps), steps, steps - steps / 25);
}

#[divan::bench(args = [10, 100, 1000], max_time = 3)]
fn check_definitions(bencher: Bencher, count: usize) {
    bench_document(bencher, &inputs::build_definitions(count), count, count);
}

#[divan::bench(args = ["ridge", "regression"], max_time = 2)]
fn derive(name: &str) {
    let likelihood = (name == "regression").then_some("y_i ~ Normal(w^T x_i, s^2)");
    let model = Model { priors: &["w_j ~ Normal(0, sigma^2)"], likelihood, ..Model::default() };
    assert_eq!(derivcheck::derive(&model).unwrap().penalties.len(), 1);
}

#[divan::bench(args = ["gradient", "divergence", "optimum", "equation"], max_time = 2)]
fn solve(name: &str) {
    let shapes = &["X in R^{n x d}", "w in R^d", "y in R^n", "lambda > 0"];
    let (question, expected) = match name {
        "gradient" => (Question { expression: "grad_w ||y - X w||^2", givens: shapes, unknowns: &[] }, r"X^\top"),
        "divergence" => (Question { expression: "KL(Normal(m, v) || Normal(0, 1))", ..Question::default() }, r"\log v"),
        "optimum" => {
            (Question { expression: "argmin_w ||y - X w||^2 + lambda ||w||^2", givens: shapes, unknowns: &[] }, "^{-1}")
        }
        _ => (Question { expression: "k / t = (n - k) / (1 - t)", givens: &[], unknowns: &["t"] }, r"\frac{k}{n}"),
    };
    assert!(derivcheck::solve(&question).unwrap().result.contains(expected));
}

fn build_command(directory: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_derivcheck"));
    command.current_dir(directory).args(args);
    command
}

/// What the program prints, which must hold `expected`.
fn assert_output(command: &mut Command, expected: &str) {
    let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(stdout.contains(expected), "{stdout}");
}

/// Pages of 25 steps, of which one is false.
fn create_book(files: usize) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    (0..files)
        .for_each(|number| fs::write(directory.path().join(format!("{number}.md")), inputs::build_page(25)).unwrap());
    directory
}

#[divan::bench(max_time = 2)]
fn start() {
    assert_output(&mut build_command(Path::new("."), &["claim", "log(e^x) = x"]), "proved");
}

#[divan::bench(consts = [1, 2], args = [10, 100], max_time = 3)]
fn check_files<const JOBS: usize>(bencher: Bencher, files: usize) {
    let (book, jobs, summary) =
        (create_book(files), JOBS.to_string(), format!("{} proved, {files} refuted", 24 * files));
    bencher
        .counter(files)
        .bench(|| assert_output(&mut build_command(book.path(), &["check", ".", "--jobs", &jobs]), &summary));
}

#[divan::bench(args = [10, 100], max_time = 3)]
fn test_files(bencher: Bencher, files: usize) {
    let (book, summary) = (create_book(files), format!("{files} unchanged"));
    assert_output(&mut build_command(book.path(), &["test", ".", "--update"]), "written");
    bencher
        .counter(files)
        .bench(|| assert_output(&mut build_command(book.path(), &["test", ".", "--jobs", "1"]), &summary));
}

#[divan::bench(consts = [1, 2], args = [1000, 10_000], max_time = 3)]
fn batch_lines<const JOBS: usize>(bencher: Bencher, lines: usize) {
    let (file, jobs) = (tempfile::NamedTempFile::new().unwrap(), JOBS.to_string());
    fs::write(&file, inputs::build_json_lines(lines)).unwrap();
    let last = format!(r#"{{"id":{},"verdict":"refuted""#, lines - 1);
    bencher.counter(lines).bench(|| {
        assert_output(
            build_command(Path::new("."), &["batch", "--jobs", &jobs]).stdin(File::open(&file).unwrap()),
            &last,
        );
    });
}

/// From sending a changed formula to receiving the page's diagnostics.
#[divan::bench(args = [100, 1000], max_time = 3)]
fn lsp_edit(bencher: Bencher, steps: usize) {
    let (uri, page, mut version) = ("untitled:page", inputs::build_page(steps - 1), 0);
    let mut editor = editor::Editor::start(json!({"capabilities": {}}));
    editor.open_document(uri, "markdown", &page);
    let errors = editor.wait_for_diagnostics()["diagnostics"].as_array().unwrap().len();
    bencher.bench_local(|| {
        version += 1;
        editor.change_document(
            uri,
            version,
            &format!("$${}$$\n\n{page}", inputs::build_claim(steps + version as usize, false)),
        );
        assert_eq!(editor.wait_for_diagnostics()["diagnostics"].as_array().unwrap().len(), errors + 1);
    });
    editor.exit();
}
