//! The module's exceptions.

use derivcheck::{DeriveError, SolveError};
use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, create_exception};

create_exception!(derivcheck, DerivcheckError, PyValueError, "The base class of this module's exceptions.");
create_exception!(
    derivcheck,
    InputError,
    DerivcheckError,
    "A reference, a given, an expression or a model is invalid."
);
create_exception!(derivcheck, DocumentError, DerivcheckError, "A text is not of the format that its name implies.");
create_exception!(derivcheck, NoClosedFormError, DerivcheckError, "No closed form was found and proved.");

pub fn convert_solve_error(error: SolveError) -> PyErr {
    match error {
        SolveError::InvalidInput(cause) => InputError::new_err(cause.to_string()),
        error => NoClosedFormError::new_err(error.to_string()),
    }
}

pub fn convert_derive_error(error: DeriveError) -> PyErr {
    match error {
        DeriveError::Unsolved(cause) => convert_solve_error(cause),
        error => InputError::new_err(error.to_string()),
    }
}
