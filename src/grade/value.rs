//! Compares two values or two statements, with the prover and the refuter.

use super::error::FormulaError;
use super::form::has_double_sign;
use super::{Grade, GradeError, GradeStatus, Grader, domain, evaluated, rounding};
use crate::check::code::Code;
use crate::check::outcome::{Outcome, Verdict};
use crate::check::repair;
use crate::check::step::{self, CheckedStep};
use crate::elaborate::{self, Claim, ElaborationError, Mode, Request};
use crate::print::{self, Style};
use crate::syntax::{BigOperator, Kind, Macros, Relation, Tree, queries};
use crate::term::budget::run_phase;
use crate::term::{Op, Problem, Term, TermArena};

pub const EQUIVALENT: &str = "it equals the reference";

fn is_statement(tree: &Tree) -> bool {
    matches!(
        queries::strip_grouping(tree).kind,
        Kind::Chain | Kind::And | Kind::Or | Kind::Not | Kind::Property(_) | Kind::Qualified(_) | Kind::Constrained
    )
}

/// The checker accepts a step if one sign of a `±` fits, and takes a clause for a hypothesis.
fn has_alternatives(tree: &Tree) -> bool {
    has_double_sign(tree) || queries::any(tree, &|node| matches!(node.kind, Kind::Qualified(_)))
}

impl Grader<'_> {
    fn build_request<'t>(&'t self, claim: Claim<'t>) -> Request<'t> {
        Request { givens: self.givens, claim, wrt: &[], mode: Mode::Strict }
    }

    /// With `is_approximate`, the reference is a rounded value.
    pub(super) fn compare_values(
        &self,
        reference: &Tree,
        answer: &Tree,
        is_approximate: bool,
    ) -> Result<Grade, GradeError> {
        if is_statement(reference) || is_statement(answer) || has_alternatives(answer) {
            return self.compare_statements(reference, answer);
        }
        if reference == answer && !self.options.evaluated {
            return Ok(Grade::new(GradeStatus::Equivalent, EQUIVALENT));
        }
        TermArena::scope(|terms| {
            let request = self.build_request(Claim::Step(reference, Relation::Equal, answer));
            let CheckedStep { outcome, reading, .. } = match step::decide_request(terms, &request, false) {
                Ok(checked_step) => checked_step,
                Err(error) => return self.attribute_error(terms, error, reference),
            };
            let problem = &reading.problem;
            if matches!(outcome.verdict, Verdict::Proved | Verdict::Tested) && !reading.name.is_empty() {
                let reason = format!("it equals the reference only with this reading: {}", reading.name);
                return Ok(Grade::new(GradeStatus::Undecided, reason));
            }
            let (Op::Eq, &[expected, actual]) = problem.claim.view() else {
                return Ok(self.convert_compound(outcome, problem.claim, reference, answer));
            };
            // This overrides a proof: an undefined `y` is a constant, so `dy/dx` would equal 0.
            if let Some(grade) = find_unknown_symbol(problem, expected, actual, answer) {
                return Ok(grade);
            }
            let sides = [(reference, expected), (answer, actual)];
            let special_grade = match outcome.verdict {
                Verdict::Proved | Verdict::Tested => self
                    .find_commuted_capitals(problem, reference, answer)
                    .or_else(|| domain::find_undefined_point(terms, problem, expected, actual)),
                _ => rounding::compare_rounded(terms, sides, is_approximate, self.options.min_digits),
            };
            let mut grade = special_grade.unwrap_or_else(|| convert_outcome(outcome));
            if grade.is_correct()
                && self.options.evaluated
                && let Some(part) = evaluated::find_unevaluated_part(problem, sides)
            {
                grade = Grade::new(GradeStatus::NotEvaluated, format!("it leaves {part} to work out"));
            }
            if grade.status == GradeStatus::Wrong
                && self.options.hint
                && let Ok(Some(repair)) = run_phase(|| {
                    repair::find_repair(terms, &request, &repair::Search::new_quick(self.text, &Macros::default()))
                })
            {
                grade.reason = format!("{}: {}", repair.reason, grade.reason);
            }
            Ok(grade)
        })
    }

    /// The grade for a `claim` that is no plain equation: one between distributions, or up to a constant.
    fn convert_compound(&self, outcome: Outcome, claim: Term<'_>, reference: &Tree, answer: &Tree) -> Grade {
        let leaves_constant =
            |node: &Tree| node.kind == Kind::BigOperator(BigOperator::Integral) || queries::is_named(node, "const");
        match convert_outcome(outcome) {
            grade if !grade.is_correct() => grade,
            _ if claim.has(Op::UpToConstant) && !queries::any(reference, &leaves_constant) => {
                Grade::new(GradeStatus::Wrong, "it leaves open a constant that the reference fixes")
            }
            _ if self.options.evaluated && evaluated::has_operator(answer) => {
                Grade::new(GradeStatus::NotEvaluated, "it leaves an operator to work out")
            }
            grade => grade,
        }
    }

    /// Two statements match only if they are proved equivalent: at most sampled points both are false.
    pub(super) fn compare_statements(&self, reference: &Tree, answer: &Tree) -> Result<Grade, GradeError> {
        if reference == answer {
            return Ok(Grade::new(GradeStatus::Equivalent, EQUIVALENT));
        }
        if has_alternatives(answer) || has_alternatives(reference) {
            return Ok(Grade::new(GradeStatus::Undecided, "a clause or `±` in this position can't be graded"));
        }
        if is_statement(reference) != is_statement(answer) {
            return Ok(Grade::new(GradeStatus::Wrong, "one of the two is a statement, and the other a value"));
        }
        TermArena::scope(|terms| {
            let request = self.build_request(Claim::Step(reference, Relation::Iff, answer));
            let CheckedStep { outcome, reading, .. } = match step::decide_request(terms, &request, false) {
                Ok(checked_step) => checked_step,
                Err(error) => return self.attribute_error(terms, error, reference),
            };
            // Any two identities are equivalent.
            let is_identity = || {
                step::decide_request(terms, &self.build_request(Claim::Whole(reference)), false)
                    .is_ok_and(|checked_step| matches!(checked_step.outcome.verdict, Verdict::Proved | Verdict::Tested))
            };
            Ok(match outcome.verdict {
                Verdict::Refuted => convert_outcome(outcome),
                Verdict::Proved if reading.name.is_empty() && !is_identity() => convert_outcome(outcome),
                _ => Grade::new(GradeStatus::Undecided, "the two statements were not proved equivalent"),
            })
        })
    }

    /// Attributes `error` to the answer only if the reference and the givens can be read without it.
    fn attribute_error<'a>(
        &self,
        terms: &'a TermArena<'a>,
        error: ElaborationError,
        reference: &Tree,
    ) -> Result<Grade, GradeError> {
        let Some(ElaborationError { source_message, given }) =
            elaborate::elaborate(terms, &self.build_request(Claim::Whole(reference))).err()
        else {
            let is_ambiguous = Code::from(&error.source_message.cause) == Code::AmbiguousNotation;
            return Ok(Grade::new(
                if is_ambiguous { GradeStatus::Undecided } else { GradeStatus::Unreadable },
                error.source_message.message,
            ));
        };
        let cause = FormulaError::Unreadable { diagnostic: source_message.message };
        Err(match given.and_then(|index| self.options.givens.get(index)) {
            Some(&given) => GradeError::InvalidGiven { given: given.into(), cause },
            None => GradeError::InvalidReference { cause },
        })
    }

    /// Undeclared capitals are read as numbers, but `B A` is no answer for `A B` if they are matrices.
    fn find_commuted_capitals(&self, problem: &Problem<'_>, reference: &Tree, answer: &Tree) -> Option<Grade> {
        let list_pairs = |tree: &'_ Tree| {
            let mut pairs = Vec::new();
            tree.walk(&mut |node| {
                let names =
                    queries::list_factors(node).iter().filter_map(|factor| queries::strip_scripts(factor).name());
                let capitals: Vec<_> = names.filter(|name| queries::is_capital(name)).collect();
                pairs.extend(capitals.windows(2).map(|pair| [pair[0].to_owned(), pair[1].to_owned()]));
            });
            pairs
        };
        let is_guessed = |name: &String| {
            !self.givens.iter().any(|given| queries::mentions_name(given, name))
                && problem
                    .claim
                    .find_all(Op::Symbol)
                    .iter()
                    .any(|symbol| symbol.name() == name && symbol.is_scalar() && !symbol.is_random())
        };
        let (expected, actual) = (list_pairs(reference), list_pairs(answer));
        let is_commuted = |pair: &&[String; 2], others: &[[String; 2]]| {
            !others.contains(pair)
                && others.contains(&[pair[1].clone(), pair[0].clone()])
                && pair.iter().all(is_guessed)
        };
        let [first, second] = actual
            .iter()
            .find(|pair| is_commuted(pair, &expected))
            .or_else(|| expected.iter().find(|pair| is_commuted(pair, &actual)))?;
        let reason =
            format!("it is correct only if `{first}` and `{second}` commute: give their shapes, as in `{first} in R`");
        Some(Grade::new(GradeStatus::Undecided, reason))
    }
}

fn find_unknown_symbol<'a>(
    problem: &Problem<'a>,
    expected: Term<'a>,
    actual: Term<'a>,
    answer: &Tree,
) -> Option<Grade> {
    let known = [expected]
        .into_iter()
        .chain(problem.facts.iter().filter(|fact| fact.source.is_some()).map(|fact| fact.proposition));
    let known: Vec<&str> = known.flat_map(|term| term.find_all(Op::Symbol)).map(Term::name).collect();
    // The elaborator also invents symbols, for sizes.
    let is_written = |name: &str| queries::any(answer, &|node| node.name().is_some_and(|part| name.contains(part)));
    let unknown = actual
        .find_all(Op::Symbol)
        .into_iter()
        .find(|symbol| !known.contains(&symbol.name()) && is_written(symbol.name()))?;
    let name = print::name(&unknown.get_display_name(), Style::Unicode);
    Some(Grade::new(GradeStatus::UnknownSymbol, format!("`{name}` is in neither the reference nor a given")))
}

fn convert_outcome(outcome: Outcome) -> Grade {
    match (outcome.verdict, outcome.counterexample) {
        (Verdict::Proved, _) => Grade::new(GradeStatus::Equivalent, EQUIVALENT),
        (Verdict::Tested, _) => Grade::new(GradeStatus::Tested, outcome.reason),
        (Verdict::Refuted, Some(counterexample)) => {
            let reason = format!(
                "{}the reference is {} and the answer is {}",
                counterexample.describe_point(),
                counterexample.left,
                counterexample.right
            );
            Grade { status: GradeStatus::Wrong, reason, counterexample: Some(counterexample) }
        }
        (Verdict::Refuted, None) => Grade::new(GradeStatus::Wrong, outcome.reason),
        _ => Grade::new(GradeStatus::Undecided, outcome.reason),
    }
}
