//! `expect`: the form of a derivation's last line, and its λ.

use crate::check::decide::decide;
use crate::check::outcome::{Fix, Outcome, Penalty, Verdict};
use crate::check::step::{self, CheckedStep};
use crate::elaborate::{self, Claim, ElaborationError, Mode, Request};
use crate::hir::predicates;
use crate::print::{self, Style};
use crate::rewrite::Stepper;
use crate::syntax::{Bracket, Kind, Qualifier, Relation, Sign, Tree};
use crate::term::{Op, Problem, Term, TermArena};

/// Placeholders for the unknowns, whatever their own spelling would mean.
const PLACEHOLDER_NAMES: [&str; 4] = ["\\aleph", "\\beth", "\\gimel", "\\daleth"];

#[derive(Debug, thiserror::Error)]
pub enum ExpectationError {
    #[error("`expect` needs a form, as in `expect loss + lambda ||w||_1`")]
    MissingForm,
    #[error("`where` gives a symbol of the form its value, as in `where lambda = 1/b`")]
    InvalidWhereClause,
    #[error("`expect` takes an expression with at most four unknown weights")]
    UnsupportedForm,
}

pub struct Expectation<'t> {
    /// The last line, without its arg min.
    objective: Tree,
    /// What the arg min is over.
    variables: Vec<&'t str>,
    form: Tree,
    /// Each λ, with the value that `where` gives it.
    unknowns: Vec<(&'t Tree, Option<&'t Tree>)>,
}

/// The objective of an arg max or arg min, and its variables.
fn split_objective(side: &Tree) -> (Tree, Vec<&str>) {
    match (&side.kind, &side.parts[..]) {
        (Kind::Constrained, [first, ..]) => split_objective(first),
        (Kind::BigOperator(_), [lower, _, body]) if predicates::is_objective(side) => {
            let named = lower.links().next().map_or(lower, |link| link.left);
            (body.clone(), predicates::collect_letters(named).into_iter().collect())
        }
        // The tree of `argmin a + b` has only `a` under the operator.
        (Kind::Sum | Kind::Signed(Sign::Plus), [first, rest @ ..]) if predicates::is_objective(side) => {
            let (first, variables) = split_objective(first);
            let parts = [first].into_iter().chain(rest.iter().cloned()).collect();
            (Tree { kind: side.kind.clone(), span: side.span, parts }, variables)
        }
        _ => (side.clone(), Vec::new()),
    }
}

impl<'t> Expectation<'t> {
    /// `is_known` says whether the last line or a given has a symbol, which is then no unknown.
    pub fn new(
        last: &'t Tree,
        statements: &'t [Tree],
        is_known: impl Fn(&'t Tree) -> bool,
    ) -> Result<Self, ExpectationError> {
        let (first, later_statements) = statements.split_first().ok_or(ExpectationError::MissingForm)?;
        let (form, clauses) = match (&first.kind, &first.parts[..]) {
            (Kind::Qualified(Qualifier::Where), [form, clause]) if clause.kind == Kind::And => {
                (form, &clause.parts[..])
            }
            (Kind::Qualified(Qualifier::Where), [form, clause]) => (form, std::slice::from_ref(clause)),
            _ => (first, &[][..]),
        };
        let mut unknowns = Vec::new();
        for clause in clauses.iter().chain(later_statements) {
            let link = clause.links().next().filter(|link| link.relation == Relation::Equal && clause.parts.len() == 3);
            let link = link
                .filter(|link| predicates::is_symbol(link.left) && predicates::any(form, &|part| part == link.left));
            let link = link.ok_or(ExpectationError::InvalidWhereClause)?;
            unknowns.push((link.left, Some(link.right)));
        }
        add_weights(form, &is_known, &mut unknowns);
        let (form, (objective, variables)) = (split_objective(form).0, split_objective(last));
        match unknowns.len() <= PLACEHOLDER_NAMES.len() && form.kind != Kind::Chain {
            true => Ok(Expectation { objective, variables, form, unknowns }),
            false => Err(ExpectationError::UnsupportedForm),
        }
    }

    /// The form, with each unknown replaced by its given value if `uses_values`, and else by its placeholder.
    fn fill_unknowns(&self, tree: &Tree, uses_values: bool) -> Tree {
        match self.unknowns.iter().zip(PLACEHOLDER_NAMES).find(|((name, _), _)| *name == tree) {
            Some((&(_, Some(value)), _)) if uses_values => {
                Tree { kind: Kind::Group(Bracket::Round, Bracket::Round), span: value.span, parts: vec![value.clone()] }
            }
            Some((_, letter)) => Tree::leaf(Kind::Letter(letter.into()), tree.span),
            None => {
                let parts = tree.parts.iter().map(|part| self.fill_unknowns(part, uses_values)).collect();
                Tree { kind: tree.kind.clone(), span: tree.span, parts }
            }
        }
    }

    pub fn decide_form<'a>(
        &self,
        terms: &'a TermArena<'a>,
        givens: &[&Tree],
        text: &str,
        readings: bool,
    ) -> Result<CheckedStep<'a>, ElaborationError> {
        let attempt = |uses_values: bool| {
            let claim = Claim::Step(&self.objective, Relation::Equal, &self.fill_unknowns(&self.form, uses_values));
            let mut reading =
                elaborate::elaborate(terms, &Request { givens, claim, wrt: &[], mode: Mode::Strict })?.standard;
            let weights = self.solve_weights(terms, &reading.problem);
            let values: Vec<_> = weights.iter().map(|weight| (weight.symbol, weight.value)).collect();
            reading.problem.claim = terms.replace(reading.problem.claim, &values);
            Ok((step::build_checked_step(terms, decide(terms, &reading.problem), reading, readings), weights))
        };
        let (solved, weights) = attempt(false)?;
        let is_solved = solved.outcome.verdict == Verdict::Proved;
        let is_valued = self.unknowns.iter().any(|(_, value)| value.is_some());
        let mut checked_step = if is_valued { attempt(true)?.0 } else { solved };
        let outcome = &mut checked_step.outcome;
        let named = |weight: &Weight<'a>| {
            let name = &text[self.unknowns[weight.position].0.span.range()];
            let name =
                print::name(&name.replacen("lambda", "\\lambda", usize::from(name.starts_with('l'))), Style::Unicode);
            format!("{name} = {}", print::unicode(weight.value))
        };
        let values = weights.iter().map(named).collect::<Vec<_>>().join(", ");
        match outcome.verdict {
            Verdict::Proved if is_solved => {
                outcome.reason = values;
                let penalty = |weight: &Weight<'a>| Penalty {
                    lambda: print::latex(weight.value),
                    term: print::latex(weight.term),
                };
                outcome.penalties = weights.iter().map(penalty).collect();
            }
            Verdict::Refuted if is_solved => {
                outcome.reason = format!("the last line has {values}");
                if let ([(_, Some(written))], [weight]) = (&self.unknowns[..], &weights[..]) {
                    outcome.error = Some(written.span.range());
                    outcome.fix = Some(Fix {
                        range: written.span.range(),
                        text: print::plain(weight.value),
                        applicability: crate::Applicability::Suggestion,
                    });
                }
            }
            Verdict::Refuted if self.unknowns.iter().all(|(_, value)| value.is_some()) => {
                outcome.reason = "the last line does not have this form".into();
            }
            Verdict::Refuted => *outcome = Outcome::unknown("no weight was found that gives the last line this form"),
            _ => {}
        }
        Ok(checked_step)
    }

    /// For each placeholder, the sum of the objective's terms that are constant multiples of its penalty.
    fn solve_weights<'a>(&self, terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Vec<Weight<'a>> {
        let (Op::Eq, &[objective, form]) = problem.claim.view() else { return Vec::new() };
        let solve_weight = |stepper: &mut Stepper<'_, 'a>, position: usize, symbol: Term<'a>| {
            let weighted: Vec<_> = form.parts(Op::Add).iter().copied().filter(|part| part.contains(symbol)).collect();
            let remove_weight = |part: &Term<'a>| {
                terms.mul(&part.parts(Op::Mul).iter().copied().filter(|&factor| factor != symbol).collect::<Vec<_>>())
            };
            let term = terms.add(&weighted.iter().map(remove_weight).collect::<Vec<_>>());
            let mut variables = term.find_all(Op::Symbol);
            if variables.iter().any(|variable| self.variables.contains(&variable.name())) {
                variables.retain(|variable| self.variables.contains(&variable.name()));
            }
            let is_constant = |value: &Term<'a>| !variables.iter().any(|&variable| value.contains(variable));
            let rest: Vec<_> = form.parts(Op::Add).iter().copied().filter(|part| !is_weighted(*part)).collect();
            let remainder = terms.sub(objective, terms.add(&rest));
            let mut own: Vec<_> =
                objective.parts(Op::Add).iter().copied().filter(|part| !rest.contains(part)).collect();
            if own.len() != self.unknowns.len()
                || own
                    .iter()
                    .any(|part| part.parts(Op::Mul).iter().any(|factor| factor.op() == Op::Add && !is_constant(factor)))
            {
                own = stepper.expand(remainder).parts(Op::Add).to_vec();
                own.push(remainder);
            }
            let mut ratio = |part: Term<'a>| {
                Some(cancel_quotient(terms, part, term))
                    .filter(is_constant)
                    .or_else(|| Some(stepper.simplify(terms.div(part, term))).filter(is_constant))
            };
            let whole = own.pop_if(|last| *last == remainder).and_then(&mut ratio);
            let value = whole.unwrap_or_else(|| terms.add(&own.into_iter().filter_map(ratio).collect::<Vec<_>>()));
            Weight { position, symbol, term, value: print::order_for_display(terms, value) }
        };
        let symbols = form.find_all(Op::Symbol);
        let found = PLACEHOLDER_NAMES
            .iter()
            .enumerate()
            .filter_map(|(position, name)| Some((position, *symbols.iter().find(|symbol| symbol.name() == *name)?)));
        Stepper::run(terms, problem, |stepper| {
            found.map(|(position, symbol)| solve_weight(stepper, position, symbol)).collect()
        })
        .unwrap_or_default()
    }
}

struct Weight<'a> {
    /// Among the unknowns.
    position: usize,
    symbol: Term<'a>,
    /// What it multiplies.
    term: Term<'a>,
    value: Term<'a>,
}

fn is_weighted(term: Term<'_>) -> bool {
    term.find_all(Op::Symbol).iter().any(|symbol| PLACEHOLDER_NAMES.contains(&symbol.name()))
}

/// Cancels the factors that are written alike, so that the rest keeps the author's form.
fn cancel_quotient<'a>(terms: &'a TermArena<'a>, numerator: Term<'a>, denominator: Term<'a>) -> Term<'a> {
    let mut factors = numerator.parts(Op::Mul).to_vec();
    for &factor in denominator.parts(Op::Mul) {
        match factors.iter().position(|&other| other == factor) {
            Some(index) => drop(factors.remove(index)),
            None => factors.push(terms.recip(factor)),
        }
    }
    terms.mul(&factors)
}

/// The symbols that stand as factors of the form's terms, and that occur nowhere else.
fn add_weights<'t>(
    form: &'t Tree,
    is_known: &impl Fn(&'t Tree) -> bool,
    unknowns: &mut Vec<(&'t Tree, Option<&'t Tree>)>,
) {
    match &form.kind {
        Kind::Sum
        | Kind::Signed(_)
        | Kind::Product
        | Kind::Fraction
        | Kind::Group(Bracket::Round | Bracket::Invisible, _) => {
            form.parts.iter().for_each(|part| add_weights(part, is_known, unknowns));
        }
        Kind::BigOperator(_) if predicates::is_objective(form) => add_weights(&form.parts[2], is_known, unknowns),
        Kind::Letter(_) | Kind::Sub
            if predicates::is_symbol(form) && !is_known(form) && unknowns.iter().all(|(name, _)| *name != form) =>
        {
            unknowns.push((form, None));
        }
        _ => {}
    }
}
