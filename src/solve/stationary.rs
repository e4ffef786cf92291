//! Candidates for an optimum: the stationary points of its objective or of its Lagrangian.

use super::derivative::build_derivative;
use super::equation::{Isolation, isolate_unknown};
use super::evaluate::extend_to_closed_form;
use super::operators::compute_value;
use super::optimum::Program;
use super::simplify::{map_bottom_up, shorten_term};
use super::vectorize::vectorize;
use super::{SolveError, Worksheet};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::rewrite::separable::{create_row_index, get_entry, split_entry_sums};
use crate::term::{Op, Role, Term, TermArena};

/// An equation to show, with its solution.
#[derive(Clone)]
pub struct Equation<'a> {
    pub title: &'static str,
    pub statement: Term<'a>,
    pub unknown: Term<'a>,
    pub isolation: Isolation<'a>,
}

pub struct Candidate<'a> {
    pub equations: Vec<Equation<'a>>,
    /// The value of the variable.
    pub value: Term<'a>,
    /// The value of [`Stationarity::unknown`].
    pub root: Term<'a>,
    /// The Lagrangian at the candidate's multiplier, if there is an equality constraint.
    pub lagrangian: Option<Term<'a>>,
}

/// The condition that a derivative is zero.
pub struct Stationarity<'a> {
    variable: Term<'a>,
    /// The variable or, if the objective is separable, a symbol that prints as its entry at `index`.
    pub unknown: Term<'a>,
    index: Option<Term<'a>>,
    /// The inequalities that confine `unknown`.
    pub bounds: Vec<Term<'a>>,
    pub derivative: Term<'a>,
    lagrangian: Term<'a>,
    /// The multiplier, with its equality constraint.
    multiplier: Option<(Term<'a>, Term<'a>)>,
}

impl<'a> Stationarity<'a> {
    /// Adds the chain that differentiates the objective of `program`.
    pub fn differentiate(worksheet: &mut Worksheet<'a>, program: &Program<'a>) -> Result<Self, SolveError> {
        let (terms, variable) = (worksheet.terms, program.variable);
        let (equalities, mut bounds): (Vec<_>, Vec<_>) =
            program.list_domain_conditions(terms).into_iter().partition(|condition| condition.op() == Op::Eq);
        for &bound in &bounds {
            if !worksheet.context.proves_condition(bound) {
                worksheet.declare_fact(bound);
            }
        }
        let multiplier = match equalities[..] {
            [] => None,
            [only] if (only.domain().is_scalar() || only.domain().shape().is_column()) && !variable.is_scalar() => {
                let name = worksheet.context.make_fresh_name(Convention::Multiplier.get_names());
                let symbol = terms.symbol(&name, Role::Value, only.domain().shape(), false);
                worksheet.context.declare_all(symbol);
                Some((symbol, only))
            }
            _ => return Err(SolveError::from_unevaluated(program.close(terms))),
        };
        let lagrangian = multiplier.map_or(program.objective, |(symbol, constraint)| {
            let residual = terms.sub(constraint.domain(), constraint.body());
            simplify_display(terms, terms.sub(program.objective, terms.product(&[terms.transpose(symbol), residual])))
        });
        let (mut unknown, mut function, mut index) = (variable, lagrangian, None);
        let row = create_row_index(terms, variable, variable);
        let has_entries = lagrangian.find_all(Op::Entry).iter().any(|entry| entry.domain() == variable)
            || lagrangian.find_all(Op::Norm).iter().any(|norm| norm.body().is_one());
        if variable.shape().is_column()
            && has_entries
            && let Some(summand) = split_entry_sums(terms, lagrangian, variable, row)
        {
            let letter = terms.scalar(&worksheet.context.find_free_index(lagrangian));
            unknown = terms.scalar(&format!("{}_{{{}}}", variable.name(), letter.name()));
            let select = |term| {
                terms.replace(terms.replace(term, &[(row, letter)]), &[(get_entry(terms, variable, letter), unknown)])
            };
            let instantiate = |bound: Term<'a>| {
                if bound.op() == Op::ForAll { terms.apply_lambda(bound.domain(), row) } else { bound }
            };
            bounds = bounds.into_iter().map(|bound| select(instantiate(bound))).collect();
            (function, index) = (simplify_display(terms, select(summand)), Some(letter));
        }
        bounds.iter().for_each(|&bound| worksheet.assume_for_calculation(bound));
        let title = match (index.is_some(), multiplier.is_some()) {
            (true, true) => "The derivative of the Lagrangian's terms in one entry",
            (true, false) => "The derivative of the terms in one entry",
            (false, true) => "The gradient of the Lagrangian",
            (false, false) if variable.is_scalar() => "The derivative",
            (false, false) => "The gradient",
        };
        let start = build_derivative(terms, function, unknown);
        worksheet.begin_chain(title, start);
        let derivative = extend_to_closed_form(worksheet).ok_or_else(|| SolveError::from_unevaluated(start))?;
        Ok(Stationarity { variable, unknown, index, bounds, derivative, lagrangian, multiplier })
    }

    pub fn list_candidates(&self, worksheet: &Worksheet<'a>) -> Result<Vec<Candidate<'a>>, SolveError> {
        let terms = worksheet.terms;
        let sign = terms.make(Op::Sign, &[self.unknown]);
        if self.derivative.contains(sign) && self.multiplier.is_none() {
            return Ok(vec![self.find_threshold(worksheet, sign)?]);
        }
        let equation = self.solve_for_zero(worksheet, "Set it to zero", self.derivative)?;
        let mut candidates = Vec::new();
        for &root in &equation.isolation.roots {
            let Some((symbol, constraint)) = self.multiplier else {
                candidates.push(self.create_candidate(worksheet, vec![equation.clone()], root, None));
                continue;
            };
            let statement = simplify_display(terms, self.substitute_root(worksheet, constraint, root));
            let isolation = isolate_unknown(worksheet, statement, symbol)?;
            for &multiplier in &isolation.roots {
                let title = "Substitute it into the constraint";
                let equations = vec![
                    equation.clone(),
                    Equation { title, statement, unknown: symbol, isolation: isolation.clone() },
                ];
                let [root, lagrangian] = [root, self.lagrangian]
                    .map(|term| simplify_display(terms, terms.replace(term, &[(symbol, multiplier)])));
                let root = shorten_term(worksheet, compute_value(worksheet, root).unwrap_or(root));
                candidates.push(self.create_candidate(worksheet, equations, root, Some(lagrangian)));
            }
        }
        Ok(candidates)
    }

    fn solve_for_zero(
        &self,
        worksheet: &Worksheet<'a>,
        title: &'static str,
        derivative: Term<'a>,
    ) -> Result<Equation<'a>, SolveError> {
        let statement = worksheet.terms.make(Op::Eq, &[derivative, worksheet.terms.zero(derivative.shape())]);
        Ok(Equation {
            title,
            statement,
            unknown: self.unknown,
            isolation: isolate_unknown(worksheet, statement, self.unknown)?,
        })
    }

    /// Soft thresholding: the stationary point on either side of zero, where `|x|` has no derivative, or else zero.
    fn find_threshold(&self, worksheet: &Worksheet<'a>, sign: Term<'a>) -> Result<Candidate<'a>, SolveError> {
        let terms = worksheet.terms;
        let solve_side = |title, side| {
            self.solve_for_zero(
                worksheet,
                title,
                simplify_display(terms, terms.replace(self.derivative, &[(sign, terms.int(side))])),
            )
        };
        let equations = vec![
            solve_side("Set it to zero for a positive value", 1)?,
            solve_side("Set it to zero for a negative value", -1)?,
        ];
        let [positive, negative] = [0, 1].map(|side| equations[side].isolation.roots[0]);
        let [center, threshold] = [terms.add(&[positive, negative]), terms.sub(negative, positive)]
            .map(|twice| shorten_term(worksheet, terms.div(twice, terms.int(2))));
        let excess = terms.make(Op::Max, &[terms.sub(terms.make(Op::Abs, &[center]), threshold), terms.int(0)]);
        Ok(self.create_candidate(worksheet, equations, terms.mul(&[terms.make(Op::Sign, &[center]), excess]), None))
    }

    /// `term` with the variable set to the value that `root` describes.
    fn substitute_root(&self, worksheet: &Worksheet<'a>, term: Term<'a>, root: Term<'a>) -> Term<'a> {
        let terms = worksheet.terms;
        let by_entries = map_bottom_up(terms, term, &mut |part| match (part.view(), self.index) {
            ((Op::Entry, &[vector, row, _]), Some(letter)) if vector == self.variable => {
                terms.replace(root, &[(letter, row)])
            }
            _ => part,
        });
        terms.replace(by_entries, &[(self.variable, self.build_value(worksheet, root))])
    }

    /// A `condition` on one entry, for all entries.
    pub fn generalize_condition(&self, terms: &TermArena<'a>, condition: Term<'a>) -> Term<'a> {
        let Some(letter) = self.index.filter(|&letter| condition.contains(letter)) else { return condition };
        let row = create_row_index(terms, self.variable, condition);
        terms.make(Op::ForAll, &[terms.close(row, terms.replace(condition, &[(letter, row)]))])
    }

    fn build_value(&self, worksheet: &Worksheet<'a>, root: Term<'a>) -> Term<'a> {
        let (terms, Some(letter)) = (worksheet.terms, self.index) else { return root };
        let row = create_row_index(terms, self.variable, root);
        simplify_display(terms, vectorize(terms, row, terms.replace(root, &[(letter, row)])))
    }

    fn create_candidate(
        &self,
        worksheet: &Worksheet<'a>,
        equations: Vec<Equation<'a>>,
        root: Term<'a>,
        lagrangian: Option<Term<'a>>,
    ) -> Candidate<'a> {
        Candidate { equations, value: self.build_value(worksheet, root), root, lagrangian }
    }
}
