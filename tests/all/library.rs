//! The public API, beyond its doctests.

use derivcheck::{
    DeriveError, DocumentError, Model, ModelArgument, ScanError, SolveError, StatementError, Verdict, check_claim,
    check_document, derive, derive_posterior,
};

/// A test runs on a thread with Rust's default stack, as a caller's code may.
#[test]
fn deep_formulas_fit_an_ordinary_thread() {
    let nestings = [("(", ")"), (r"\frac{1}{1 + ", "}"), (r"\sin(1 + ", ")"), ("e^{-", "}"), (r"\sqrt{1 + 2 ", "}")];
    for (open, close) in nestings {
        for depth in [10, 20, 30, 60, 1000] {
            let side = format!("{}x{}", open.repeat(depth), close.repeat(depth));
            let outcome = check_claim(&format!("{side} + y = y + {side}"), &[]);
            assert_ne!(outcome.verdict, Verdict::Refuted, "{depth} of {open}");
        }
    }
}

#[test]
fn an_error_carries_its_cause() {
    let error = check_document("a.ipynb", "{}").unwrap_err();
    assert!(matches!(error, DocumentError::Malformed { cause: ScanError::MissingCells, .. }));
    assert_eq!(error.to_string(), "can't read a.ipynb: it is not a Jupyter notebook: it has no `cells`");

    let error = derive(&Model { priors: &["w ~ Poisson(1)"], ..Model::default() }).unwrap_err();
    let argument = ModelArgument::Prior("w ~ Poisson(1)".into());
    assert_eq!(error, DeriveError::InvalidStatement { argument, cause: StatementError::DiscretePrior });

    let model = Model { priors: &["t ~ Cauchy(0, 1)"], likelihood: Some("x ~ Normal(t, 1)"), ..Model::default() };
    assert!(matches!(derive_posterior(&model), Err(DeriveError::Unsolved(SolveError::UnrecognizedKernel { .. }))));
}
