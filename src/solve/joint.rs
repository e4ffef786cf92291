//! Optima over several variables, as a sequence of optima over one.

use super::derivative::build_derivative;
use super::equation::{isolate_unknown, push_isolation, solve_system};
use super::evaluate::extend_to_closed_form;
use super::optimum::{Program, solve_program};
use super::simplify::{push_simplified, shorten_term};
use super::{SolveError, Worksheet};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::print;
use crate::term::{Op, Role, Term};

const BACK_SUBSTITUTION: &str = "Back substitution";

/// Each variable with its value.
type Point<'a> = Vec<(Term<'a>, Term<'a>)>;

#[derive(Clone)]
struct JointProgram<'a> {
    sense: Op,
    variables: Vec<Term<'a>>,
    objective: Term<'a>,
    constraints: Vec<Term<'a>>,
}

pub fn find_joint_optimizer<'a>(worksheet: &mut Worksheet<'a>, optimizer: Term<'a>) -> Result<Point<'a>, SolveError> {
    let (terms, function) = (worksheet.terms, optimizer.domain());
    let unsolved = SolveError::from_unevaluated(optimizer);
    let (mut domain, mut predicates) = (function.domain(), Vec::new());
    while let (Op::Such, &[predicate]) = domain.view() {
        predicates.push(predicate);
        domain = predicate.domain();
    }
    let create = |(name, set): (&str, &Term<'a>)| terms.symbol(name, Role::Value, set.shape(), false);
    let variables: Vec<_> = function.name().split(';').zip(domain.args()).map(create).collect();
    if domain.op() != Op::Cartesian || variables.len() != domain.args().len() {
        return Err(unsolved);
    }
    let point = terms.make(Op::Tuple, &variables);
    let mut constraints: Vec<_> = predicates
        .into_iter()
        .flat_map(|predicate| terms.apply_lambda(predicate, point).parts(Op::And).to_vec())
        .collect();
    for (&variable, &set) in variables.iter().zip(domain.args()) {
        match set.view() {
            (Op::Reals | Op::Space, _) => {}
            (Op::Such, &[predicate]) if matches!(predicate.domain().op(), Op::Reals | Op::Space) => {
                constraints.extend(terms.apply_lambda(predicate, variable).parts(Op::And))
            }
            _ => return Err(unsolved),
        }
    }
    let program =
        JointProgram { sense: optimizer.op(), variables, objective: terms.apply_lambda(function, point), constraints };
    let mut values = program.optimize_jointly(worksheet, &unsolved)?;
    values.sort_by_key(|pair| program.variables.iter().position(|&variable| variable == pair.0));
    Ok(values)
}

impl<'a> JointProgram<'a> {
    fn optimize_jointly(&self, worksheet: &mut Worksheet<'a>, unsolved: &SolveError) -> Result<Point<'a>, SolveError> {
        if let Some(&equality) = self.constraints.iter().find(|constraint| constraint.op() == Op::Eq) {
            if let Some((reduced, eliminated, root)) = self.eliminate_variable(worksheet, equality) {
                let mut values = reduced.optimize_jointly(worksheet, unsolved)?;
                worksheet.begin_chain(BACK_SUBSTITUTION, worksheet.terms.replace(root, &values));
                push_simplified(worksheet);
                values.push((eliminated, worksheet.get_last_line()));
                return Ok(values);
            }
            return self.apply_multiplier(worksheet, equality).ok_or_else(|| unsolved.clone());
        }
        let select = |&variable: &Term<'a>| {
            (variable, self.constraints.iter().copied().filter(|bound| bound.contains(variable)).collect::<Vec<_>>())
        };
        let blocks: Vec<_> = self.variables.iter().map(select).collect();
        // Each constraint must be about exactly one variable.
        let is_separate = |bound: &Term<'a>| blocks.iter().filter(|block| block.1.contains(bound)).count() == 1;
        if blocks.is_empty() || !self.constraints.iter().all(is_separate) {
            return Err(unsolved.clone());
        }
        optimize_sequentially(worksheet, self.sense, self.objective, &blocks)
    }

    /// The program without a variable that `equality` determines, that variable, and its value.
    fn eliminate_variable(
        &self,
        worksheet: &mut Worksheet<'a>,
        equality: Term<'a>,
    ) -> Option<(Self, Term<'a>, Term<'a>)> {
        let terms = worksheet.terms;
        let others: Vec<_> = self.constraints.iter().copied().filter(|&other| other != equality).collect();
        self.variables.iter().rev().find_map(|&variable| {
            let mut trial = worksheet.clone();
            others.iter().filter(|other| other.op() != Op::Eq).for_each(|&bound| trial.declare_fact(bound));
            let isolation = isolate_unknown(&trial, equality, variable).ok()?;
            let &[root] = &isolation.roots[..] else { return None };
            trial.assume_defined(root);
            let is_restrictive = |condition: &Term<'a>| self.variables.iter().any(|&other| condition.contains(other));
            (!trial.get_conditions().iter().any(is_restrictive)).then_some(())?;
            trial.begin_chain("Solve the constraint", equality);
            push_isolation(&mut trial, variable, &isolation).then_some(())?;
            let substitute = |term| simplify_display(terms, terms.replace(term, &[(variable, root)]));
            let mut constraints: Vec<_> = others.iter().map(|&other| substitute(other)).collect();
            constraints.retain(|&constraint| {
                constraint.op() == Op::Eq || !trial.proves_condition(constraint) || others.contains(&constraint)
            });
            let variables = self.variables.iter().copied().filter(|&other| other != variable).collect();
            *worksheet = trial;
            Some((
                JointProgram { variables, objective: substitute(self.objective), constraints, ..*self },
                variable,
                root,
            ))
        })
    }

    /// A feasible point that is the only optimum of the Lagrangian, for some multiplier, is the constrained optimum.
    fn apply_multiplier(&self, worksheet: &mut Worksheet<'a>, equality: Term<'a>) -> Option<Point<'a>> {
        let terms = (self.constraints.len() == 1 && equality.domain().is_scalar()).then_some(worksheet.terms)?;
        let multiplier = terms.scalar(&worksheet.context.make_fresh_name(Convention::Multiplier.get_names()));
        let residual = terms.sub(equality.domain(), equality.body());
        let lagrangian = terms.sub(self.objective, terms.mul(&[multiplier, residual]));
        let mut equations = Vec::new();
        for &variable in &self.variables {
            worksheet.begin_chain("A derivative of the Lagrangian", build_derivative(terms, lagrangian, variable));
            let value = extend_to_closed_form(&mut worksheet.clone())?;
            worksheet.push_line(value, "differentiate").then_some(())?;
            equations.push(terms.make(Op::Eq, &[value, terms.int(0)]));
        }
        worksheet.declare_fact(terms.make(Op::Ne, &[multiplier, terms.int(0)]));
        worksheet.begin_chain("Set them to zero", terms.make(Op::And, &equations));
        let stationary = solve_system(worksheet, &equations, &self.variables).ok()?;
        let constraint = simplify_display(terms, terms.replace(equality, &stationary));
        let isolation = isolate_unknown(worksheet, constraint, multiplier).ok()?;
        worksheet.begin_chain("Substitute into the constraint", constraint);
        push_isolation(worksheet, multiplier, &isolation);
        let blocks: Vec<_> = self.variables.iter().map(|&variable| (variable, Vec::new())).collect();
        isolation.roots.iter().find_map(|&root| {
            let (mut trial, start) = (worksheet.clone(), worksheet.count_chains());
            let objective = simplify_display(terms, terms.replace(lagrangian, &[(multiplier, root)]));
            let point = optimize_sequentially(&mut trial, self.sense, objective, &blocks).ok()?;
            let is_restrictive = |condition: &Term<'a>| condition.contains(multiplier);
            (!trial.get_conditions().iter().any(is_restrictive)).then_some(())?;
            trial.begin_chain("The point is feasible", terms.replace(equality.domain(), &point));
            trial.retain_chains(start, |chain| {
                let is_optimum = chain.start.op() == self.sense;
                chain.title = if is_optimum { "The optimum of the Lagrangian in one variable" } else { chain.title };
                is_optimum || chain.title == BACK_SUBSTITUTION
            });
            trial.push_line(shorten_term(worksheet, equality.body()), "simplify").then_some(())?;
            *worksheet = trial;
            Some(point)
        })
    }
}

/// Optimises each variable for all values of the later ones, which gives the joint optimum by back substitution.
pub fn optimize_sequentially<'a>(
    worksheet: &mut Worksheet<'a>,
    sense: Op,
    mut objective: Term<'a>,
    blocks: &[(Term<'a>, Vec<Term<'a>>)],
) -> Result<Point<'a>, SolveError> {
    let terms = worksheet.terms;
    let mut values: Point<'a> = Vec::new();
    blocks.iter().flat_map(|block| &block.1).for_each(|&constraint| worksheet.declare_fact(constraint));
    for (position, (variable, constraints)) in blocks.iter().enumerate() {
        let program = Program { sense, variable: *variable, objective, constraints: constraints.clone() };
        let title = match position {
            0 if blocks.len() == 1 => "The optimum",
            0 => "The optimum in the first variable",
            _ => "The optimum in the next variable, with that value substituted",
        };
        worksheet.begin_chain(title, program.close(worksheet.terms));
        let condition_count = worksheet.get_conditions().len();
        let value = solve_program(worksheet, program)?;
        // A condition on a later variable would restrict the joint optimum.
        let is_restrictive = |condition: &&Term<'a>| blocks.iter().any(|block| condition.contains(block.0));
        if let Some(&condition) = worksheet.get_conditions()[condition_count..].iter().find(is_restrictive) {
            return Err(SolveError::Unproved { claim: print::plain(condition) });
        }
        objective = simplify_display(terms, terms.replace(objective, &[(*variable, value)]));
        for earlier in values.iter_mut().filter(|earlier| earlier.1.contains(*variable)) {
            worksheet.begin_chain(BACK_SUBSTITUTION, terms.replace(earlier.1, &[(*variable, value)]));
            push_simplified(worksheet);
            earlier.1 = worksheet.get_last_line();
        }
        values.push((*variable, value));
    }
    Ok(values)
}
