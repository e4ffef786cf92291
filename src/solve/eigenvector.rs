//! The optimum of a quadratic form on the unit sphere, as in principal component analysis.

use super::derivative::differentiate;
use super::evaluate::extend_to_closed_form;
use super::optimum::Program;
use super::simplify::shorten_term;
use super::{Answer, SolveError, Worksheet};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::term::{Op, Role, Term};

/// The optimum in terms of an extreme eigenvalue and its eigenvector, which the conditions define. `None` if `input`
/// is another kind of problem.
pub fn optimize_quadratic_form<'a>(
    worksheet: &mut Worksheet<'a>,
    input: Term<'a>,
) -> Option<Result<Answer<'a>, SolveError>> {
    let (terms, program) = (worksheet.terms, input.op().is_optimiser().then(|| Program::open(worksheet, input))??);
    let variable = Some(program.variable).filter(|variable| variable.shape().is_column())?;
    let &[constraint] = &program.constraints[..] else { return None };
    let square_norm = terms.product(&[terms.transpose(variable), variable]);
    let is_sphere = constraint.op() == Op::Eq
        && constraint.body().is_one()
        && [square_norm, terms.sqrt(square_norm)].contains(&worksheet.expand_term(constraint.domain()));
    is_sphere.then_some(())?;
    // The form of `S` is that of its symmetric part.
    let mut symmetric = worksheet.clone();
    if let (Op::MatMul, &[_, matrix, _]) = program.objective.view()
        && matrix.op() == Op::Symbol
    {
        symmetric.assume_condition(terms.make(Op::Eq, &[terms.transpose(matrix), matrix]));
    }
    let (original, worksheet) = (worksheet, &mut symmetric);
    let hessian =
        differentiate(terms, worksheet.expand_term(differentiate(terms, program.objective, variable)), variable);
    let matrix = shorten_term(worksheet, worksheet.expand_term(terms.div(hessian, terms.int(2))));
    let form = terms.product(&[terms.transpose(variable), matrix, variable]);
    (!matrix.contains(variable) && worksheet.expand_term(terms.sub(program.objective, form)).is_zero()).then_some(())?;
    let answer = push_eigenvector(worksheet, &program, matrix);
    *original = symmetric;
    Some(answer.ok_or_else(|| SolveError::from_unevaluated(input)))
}

fn push_eigenvector<'a>(worksheet: &mut Worksheet<'a>, program: &Program<'a>, matrix: Term<'a>) -> Option<Answer<'a>> {
    let (terms, variable) = (worksheet.terms, program.variable);
    let is_maximum = matches!(program.sense, Op::ArgMax | Op::Supremum);
    let multiplier = terms.scalar(&worksheet.context.make_fresh_name(Convention::Multiplier.get_names()));
    let eigenvalue = terms.scalar(&format!("{}_{{{}}}", multiplier.name(), if is_maximum { "1" } else { "0" }));
    let eigenvector = terms.symbol(
        &worksheet.context.make_fresh_name(Convention::Eigenvector.get_names()),
        Role::Value,
        variable.shape(),
        false,
    );
    [variable, eigenvector].into_iter().for_each(|vector| worksheet.context.declare_all(vector));
    let equate = |left, right| terms.make(Op::Eq, &[simplify_display(terms, left), right]);
    let square_norm = |vector| terms.product(&[terms.transpose(vector), vector]);
    let lagrangian =
        terms.sub(program.objective, terms.mul(&[multiplier, terms.sub(square_norm(variable), terms.int(1))]));
    let function = terms.lambda(variable.name(), variable, terms.make_space(variable.shape()), lagrangian);
    worksheet.begin_chain("The gradient of the Lagrangian", terms.make(Op::Derivative, &[function, variable]));
    let gradient = extend_to_closed_form(worksheet)?;
    worksheet.begin_chain("Set it to zero", equate(gradient, terms.int(0)));
    worksheet.push_line(
        equate(terms.product(&[matrix, variable]), terms.mul(&[multiplier, variable])),
        "an eigenvalue equation",
    );

    let shift = terms.mul(&[eigenvalue, terms.make(Op::Identity, &[terms.rows(variable)])]);
    let gap = if is_maximum { terms.sub(shift, matrix) } else { terms.sub(matrix, shift) };
    worksheet.assume_condition(equate(terms.product(&[matrix, eigenvector]), terms.mul(&[eigenvalue, eigenvector])));
    worksheet.assume_condition(equate(square_norm(eigenvector), terms.int(1)));
    worksheet.assume_condition(terms.make(Op::PositiveSemidefinite, &[gap]));
    let sense = if is_maximum { Op::Supremum } else { Op::Infimum };
    worksheet.begin_chain("The optimal value", Program { sense, ..program.clone() }.close(terms));
    worksheet
        .push_line(terms.replace(program.objective, &[(variable, eigenvector)]), "no eigenvalue is beyond this one")
        .then_some(())?;
    worksheet.push_line(terms.mul(&[eigenvalue, square_norm(eigenvector)]), "the eigenvalue equation");
    worksheet.push_line(eigenvalue, "the constraint").then_some(())?;
    let (value, description) = match program.sense {
        Op::Supremum => (eigenvalue, "the largest eigenvalue"),
        Op::Infimum => (eigenvalue, "the smallest eigenvalue"),
        Op::ArgMax => (eigenvector, "any unit eigenvector of the largest eigenvalue"),
        _ => (eigenvector, "any unit eigenvector of the smallest eigenvalue"),
    };
    Some(Answer::Described { value, description })
}
