//! Computes closed forms. No computation here is trusted: a line is kept only once the kernel has proved it.

mod antiderivative;
mod calculation;
mod context;
mod conventions;
mod derivative;
mod distribution;
mod eigenvector;
mod equation;
mod error;
mod evaluate;
mod factor;
mod joint;
mod moments;
mod operators;
mod optimum;
mod sampling;
mod simplify;
mod softmax;
mod stationary;
mod variable;
mod vectorize;
mod worksheet;

pub use calculation::derive_claim;
pub use context::{Context, Given};
pub use distribution::list_distributions;
pub use error::{InputError, SolveError};
pub use evaluate::{generalize_locals, make_strict};
pub use joint::optimize_sequentially;
pub use operators::{count_selections, expand_logarithm, simplify_normalizers};
pub use optimum::{Program, solve_program};
pub use simplify::{cancel_inverses, extract_sum_factors, split_powers};
pub use variable::split_variable;
pub use worksheet::{Chain, Worksheet, format_relation, has_satisfying_point};

use crate::check::isolation::run_with_budget;
use crate::print;
use crate::syntax::{self, queries};
use crate::term::{Op, Term, TermArena};

/// Elaboration takes the cube of the number of givens, and each line is elaborated.
const MAX_GIVENS: usize = 50;

/// What to compute, in any spelling that the parser reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'r> {
    /// An expression such as `grad_w ||y - X w||^2`, or equations if there are `unknowns`.
    pub expression: &'r str,
    /// The symbols to solve the equations for.
    pub unknowns: &'r [&'r str],
    /// Facts, such as `w in R^d`.
    pub givens: &'r [&'r str],
}

pub enum Answer<'a> {
    Value(Term<'a>),
    /// A value with what the last sentence says of it, as in "up to an additive constant".
    Described {
        value: Term<'a>,
        description: &'static str,
    },
    /// All solutions of one equation.
    Roots {
        unknown: Term<'a>,
        roots: Vec<Term<'a>>,
    },
    /// Each unknown with its value.
    Assignments(Vec<(Term<'a>, Term<'a>)>),
    /// `variable` is that of `∝` in a posterior, and `None` for the distribution of an expression.
    Distribution {
        variable: Option<Term<'a>>,
        distribution: Term<'a>,
    },
}

/// A closed form, with the kernel's theorem for each step towards it.
pub struct Solution<'a> {
    /// All that the steps rest on, including `conditions`.
    pub givens: Vec<Given>,
    /// What had to be assumed beyond the input.
    pub conditions: Vec<Term<'a>>,
    pub chains: Vec<Chain<'a>>,
    pub answer: Answer<'a>,
}

/// Runs `work` in a fresh arena, on the budget of one step.
pub fn run_isolated<R, E: From<SolveError>>(
    work: impl for<'a> FnOnce(&'a TermArena<'a>) -> Result<R, E>,
) -> Result<R, E> {
    run_with_budget(|| TermArena::scope(work)).map_err(SolveError::Aborted)?
}

/// A context with the givens of `request`.
fn read_givens<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Result<Context<'a>, SolveError> {
    if request.givens.len() > MAX_GIVENS {
        return Err(InputError::TooManyGivens { max_count: MAX_GIVENS }.into());
    }
    let mut context = Context::new(terms, request.givens.iter().copied().chain([request.expression]));
    request.givens.iter().try_for_each(|given| context.add_user_given(given))?;
    Ok(context)
}

/// An empty worksheet in `context`, and the expression `text`.
fn read_problem<'a>(mut context: Context<'a>, text: &str) -> Result<(Worksheet<'a>, Term<'a>), SolveError> {
    let terms = context.terms;
    let input = context.read_problem(text)?.claim;
    if let Some(mismatch) = terms.find_mismatch(input) {
        return Err(InputError::ShapeMismatch { subterm: print::plain(mismatch.term) }.into());
    }
    // The body may depend on the variable through a definition that was not given.
    let is_redundant = |call: &Term<'a>| !call.domain().body().mentions_bound(0) && !call.domain().body().is_constant();
    if let Some(call) = input.find_all(Op::Derivative).into_iter().find(is_redundant) {
        let [expression, variable] = [input, call.body()].map(print::plain);
        return Err(InputError::IndependentOfVariable { expression, variable }.into());
    }
    if has_unread_differential(terms, input) {
        return Err(
            InputError::UnrecognizedDerivative { text: text.into(), interpretation: print::plain(input) }.into()
        );
    }
    // Later lines may lack the use from which a shape was inferred.
    context.declare_all(input);
    let input = context.read_problem(text)?.claim;
    let worksheet = Worksheet::new(terms, context, input);
    worksheet.check_round_trip(text, input)?;
    Ok((worksheet, input))
}

pub fn solve<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> Result<Solution<'a>, SolveError> {
    let mut context = read_givens(terms, request)?;
    let entropy = conventions::substitute_distribution(request.expression, request.givens);
    if request.unknowns.is_empty() && entropy.is_none() && sampling::is_random_expression(&context, request.expression)
    {
        return sampling::find_distribution(context, request.expression);
    }
    let text = &entropy.unwrap_or_else(|| conventions::widen_derivative(&context, request.expression));
    conventions::declare_variables(&mut context, text);
    let (mut worksheet, input) = read_problem(context, text)?;
    let answer = match (request.unknowns, input.op().is_proposition()) {
        ([], false) if let Some(answer) = eigenvector::optimize_quadratic_form(&mut worksheet, input) => answer?,
        ([], false) if antiderivative::is_indefinite(text, input) => antiderivative::integrate(&mut worksheet, input)?,
        ([], false) if matches!(input.op(), Op::ArgMax | Op::ArgMin) => {
            worksheet.begin_chain("The optimum", input);
            match optimum::find_optimizer(&mut worksheet)?[..] {
                [(_, value)] => Answer::Value(value),
                ref pairs => Answer::Assignments(pairs.to_vec()),
            }
        }
        ([], false) => Answer::Value(evaluate::evaluate_expression(&mut worksheet, input)?),
        ([], true) => return Err(InputError::MissingUnknown { text: text.into() }.into()),
        (names, _) => {
            let unknowns = names.iter().flat_map(|list| split_names(list));
            let unknowns = unknowns.map(|name| find_unknown(&worksheet, input, name)).collect::<Result<Vec<_>, _>>()?;
            equation::solve_equations(&mut worksheet, input, &unknowns)?
        }
    };
    worksheet.finish_solution(answer)
}

/// Whether `input` has a quotient such as `dⁿ / (d xⁿ)`, in which `d` was read as a number.
fn has_unread_differential<'a>(terms: &TermArena<'a>, input: Term<'a>) -> bool {
    let differential = terms.scalar("d");
    input.find_all(Op::Mul).iter().any(|product| {
        let is_numerator = |factor: &Term<'a>| {
            factor.op() == Op::Pow && factor.domain() == differential && !print::is_negative(factor.body())
        };
        let is_denominator = |factor: &Term<'a>| {
            factor.op() == Op::Pow && factor.domain().op() == Op::Mul && factor.domain().domain() == differential
        };
        product.args().iter().any(is_numerator) && product.args().iter().any(is_denominator)
    })
}

/// The items of `x, y`.
fn split_names(list: &str) -> Vec<&str> {
    let tree = syntax::parse_statement(list);
    queries::list_items(queries::split_list(&tree)).into_iter().filter_map(|name| list.get(name.span.range())).collect()
}

fn find_unknown<'a>(worksheet: &Worksheet<'a>, equations: Term<'a>, name: &str) -> Result<Term<'a>, SolveError> {
    if equations.parts(Op::And).iter().any(|equation| equation.op() != Op::Eq) {
        return Err(InputError::ExpectedEquation { statement: print::plain(equations) }.into());
    }
    let unknown = worksheet.context.read_expression(name)?;
    match equations.contains(unknown) && !unknown.is_constant() {
        true => Ok(unknown),
        false => Err(InputError::UnusedUnknown { unknown: name.into(), equations: print::plain(equations) }.into()),
    }
}
