//! Grades an answer against a reference: equivalent forms, rounded decimals, lists and labels such as `g =`.

mod compare;
mod domain;
mod error;
mod evaluated;
mod extract;
mod form;
mod rounding;
mod value;

pub use error::{FormulaError, GradeError};

use crate::check::isolation::isolate_step;
use crate::refute::Counterexample;
use crate::syntax::{self, Macros, Tree};

/// How to grade.
#[derive(Clone, Copy, Debug)]
pub struct GradeOptions<'o> {
    /// Facts about the symbols, such as `sigma > 0` or `A in R^{n x n}`.
    pub givens: &'o [&'o str],
    /// Rejects an answer that leaves a derivative, an integral, a sum or arithmetic to work out.
    pub evaluated: bool,
    /// The fewest significant digits of a rounded decimal. The default is 2.
    pub min_digits: usize,
    /// Searches for the one edit that corrects a wrong answer, and names it in the reason. This is slower.
    pub hint: bool,
}

impl Default for GradeOptions<'_> {
    fn default() -> Self {
        GradeOptions { givens: &[], evaluated: false, min_digits: 2, hint: false }
    }
}

/// The ground of a [`Grade`]. The first three are correct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GradeStatus {
    /// It is proved equal to the reference.
    Equivalent,
    /// It equals the reference at every sampled point, and no proof was found.
    Tested,
    /// One is the other, rounded to the digits shown.
    Rounded,
    /// Neither a proof nor a counterexample was found.
    Undecided,
    /// It is not evaluated, and the options demand that.
    NotEvaluated,
    /// It has a symbol that neither the reference nor a given has.
    UnknownSymbol,
    /// It differs from the reference.
    Wrong,
    /// It is not a formula that can be read.
    Unreadable,
}

impl GradeStatus {
    /// The kebab-case name in JSON and Python.
    pub fn get_name(self) -> &'static str {
        match self {
            GradeStatus::Equivalent => "equivalent",
            GradeStatus::Tested => "tested",
            GradeStatus::Rounded => "rounded",
            GradeStatus::Undecided => "undecided",
            GradeStatus::NotEvaluated => "not-evaluated",
            GradeStatus::UnknownSymbol => "unknown-symbol",
            GradeStatus::Wrong => "wrong",
            GradeStatus::Unreadable => "unreadable",
        }
    }
}

/// The result of grading one answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    pub status: GradeStatus,
    /// One sentence, with no full stop.
    pub reason: String,
    /// A point at which the reference (`left`) and the answer (`right`) differ.
    pub counterexample: Option<Counterexample>,
}

impl Grade {
    fn new(status: GradeStatus, reason: impl Into<String>) -> Self {
        Grade { status, reason: reason.into(), counterexample: None }
    }

    pub fn is_correct(&self) -> bool {
        self.status <= GradeStatus::Rounded
    }
}

/// What the comparisons of one answer share.
struct Grader<'g> {
    options: &'g GradeOptions<'g>,
    givens: &'g [&'g Tree],
    /// The reference and then the answer. The spans of both point into it.
    text: &'g str,
}

/// Grades `answer` against `reference`. It does no I/O, and its work is bounded whatever the answer is.
///
/// ```
/// use derivcheck::{GradeOptions, GradeStatus, grade};
///
/// let options = GradeOptions::default();
/// assert!(grade("(x + 1)^2", "g = x^2 + 2x + 1", &options)?.is_correct());
/// assert_eq!(grade(r"\frac{1}{6}", "16.7%", &options)?.status, GradeStatus::Rounded);
/// assert_eq!(grade("2 x", "2 y", &options)?.status, GradeStatus::UnknownSymbol);
/// # Ok::<(), derivcheck::GradeError>(())
/// ```
///
/// # Errors
///
/// If the reference or a given can't be read.
pub fn grade(reference: &str, answer: &str, options: &GradeOptions<'_>) -> Result<Grade, GradeError> {
    isolate_step(|| grade_texts(reference, answer, options))
        .unwrap_or_else(|outcome| Ok(Grade::new(GradeStatus::Undecided, outcome.reason)))
}

fn grade_texts(reference: &str, answer: &str, options: &GradeOptions<'_>) -> Result<Grade, GradeError> {
    let givens: Vec<Tree> = options.givens.iter().map(|given| syntax::parse_statement(given)).collect();
    if let Some((given, source_message)) =
        options.givens.iter().zip(&givens).find_map(|(text, tree)| Some((text, tree.error()?)))
    {
        let cause = FormulaError::Unreadable { diagnostic: source_message.message.clone() };
        return Err(GradeError::InvalidGiven { given: (*given).into(), cause });
    }
    let mut text = String::new();
    let reference = parse_formula(reference, &mut text).map_err(|cause| GradeError::InvalidReference { cause })?;
    let answer = match parse_formula(answer, &mut text) {
        Ok(answer) => answer,
        Err(cause) => return Ok(Grade::new(GradeStatus::Unreadable, cause.to_string())),
    };
    let grader = Grader { options, givens: &Vec::from_iter(&givens), text: &text };
    grader.compare_forms(&form::Form::new(&reference), &form::Form::new(&answer))
}

/// Appends the formula in `source` to `text`, and parses it there.
fn parse_formula(source: &str, text: &mut String) -> Result<Tree, FormulaError> {
    let offset = text.len();
    *text += &extract::extract_formula(source)?;
    let formula = syntax::parse(&text[offset..], offset, &Macros::default());
    text.push('\n');
    // A note may qualify or retract the value before it.
    if let Some(note) = formula.annotations.first() {
        return Err(FormulaError::UnexpectedRemark { remark: text.get(note.span.range()).unwrap_or_default().into() });
    }
    let mut tree = formula.into_tree();
    form::resolve_mixed_numbers(&mut tree);
    match tree.error() {
        Some(source_message) => Err(FormulaError::Unreadable { diagnostic: source_message.message.clone() }),
        None => Ok(tree),
    }
}
