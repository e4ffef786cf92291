//! The Python module `derivcheck._native`. It only converts arguments and results, and releases the GIL.

mod errors;
mod functions;
mod results;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::errors::{DerivcheckError, DocumentError, InputError, NoClosedFormError};
    #[pymodule_export]
    use crate::functions::{
        check_claim, check_claims, check_document, derive, derive_estimate, derive_posterior, grade, run_program, solve,
    };
    #[pymodule_export]
    use crate::results::{Derivation, Document, Grade, Line, Message, Outcome, Penalty, Solution, Step};

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "the name is Python's convention")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
