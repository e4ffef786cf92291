//! Benign explanations of a failed step: a condition or a convention that the text leaves to the reader.

use crate::check::code::Code;
use crate::check::decide::{Decision, decide, find_conditional_proof};
use crate::check::document::link::caveats;
use crate::check::document::link::chain_step::ChainStep;
use crate::check::document::link::checker::StepChecker;
use crate::check::document::link::failure::{FailedObligation, RepairedFailure};
use crate::check::document::link::obligation::{self, Obligation};
use crate::check::document::link::term_queries::count_unmatched_symbols;
use crate::check::findings::StepResult;
use crate::check::outcome::Outcome;
use crate::check::repair::EditKind;
use crate::check::rounding::{self, Agreement};
use crate::check::signs::{self, make_convention};
use crate::conventions::Convention;
use crate::hir::{Marker, Role, predicates};
use crate::print;
use crate::syntax::{Relation, queries};
use crate::term::{self, Op, Problem, Term, TermArena};

/// An explanation that is not proved must hold at this many points.
const MIN_SAMPLES: usize = 6;
/// The most families that are tried as weights.
const MAX_WEIGHT_FAMILIES: usize = 4;

const ROUNDED: &str = "it holds only if the right side is rounded: write `\\approx`";

/// A proof under conditions that nothing states.
pub struct MissingCondition<'a> {
    pub result: StepResult,
    conditions: Vec<Term<'a>>,
}

impl<'t> StepChecker<'_, 't> {
    /// A sign, a symmetry or an independence under which the step is proved.
    pub fn find_missing_condition<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<MissingCondition<'a>> {
        let is_derived = !step.opens_chain()
            || step.role == Role::Derived && step.statement.is_consequence
            || failure.reading.problem.claim.has(Op::Derivative)
                && failure.obligation.equations.is_empty()
                && !predicates::is_symbol(step.left);
        if !is_derived || count_unmatched_symbols(&failure.reading.problem) > 0 {
            return None;
        }
        let proof = find_conditional_proof(terms, &failure.reading.problem)?;
        let conditions = proof.conditions.clone();
        let mut result = failure.obligation.build_result(
            terms,
            Decision::Conditional(proof),
            failure.reading.clone(),
            self.readings,
        );
        result.outcome.code = Some(Code::UnstatedCondition);
        Some(MissingCondition { result, conditions })
    }

    /// Whether the repair is the better explanation. An event that may be impossible, or a term that vanishes under an
    /// independence, still has a sign. An author who transposes a matrix elsewhere does not take it for symmetric.
    pub fn is_repair_preferred<'a>(
        &self,
        repaired: &RepairedFailure<'_, 't, 'a>,
        missing: &MissingCondition<'a>,
    ) -> bool {
        let are_all = |op: Op| missing.conditions.iter().all(|condition| condition.has(op));
        let is_about = |letter: &str| {
            missing
                .conditions
                .iter()
                .all(|condition| condition.find_all(Op::Symbol).iter().any(|symbol| symbol.name() == letter))
        };
        match &repaired.repair.kind {
            EditKind::Sign => repaired.failure.reading.problem.claim.has(Op::Indicator) || are_all(Op::Independent),
            EditKind::Transpose(letter) if Convention::SymmetricMatrix.contains(queries::plain_letter(letter)) => false,
            EditKind::Transpose(letter) if letter.is_empty() => are_all(Op::Transpose),
            EditKind::Transpose(letter) => self.types.get_usage(letter).is_transposed && is_about(letter),
            _ => false,
        }
    }

    pub fn find_benign_explanation<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        let FailedObligation { obligation, reading } = failure;
        let problem = &reading.problem;
        if let Some(ambiguous) = obligation.find_decisive_default(terms, reading, false) {
            return Some(ambiguous.into());
        }
        if terms.find_mismatch(problem.claim).is_some() {
            return None;
        }
        if let Some(result) = self
            .explain_by_logarithm_base(terms, step, failure)
            .or_else(|| explain_by_partial_derivative(terms, obligation))
        {
            return Some(result);
        }
        let is_about_values = ![Op::ArgMax, Op::ArgMin, Op::Indicator].iter().any(|&op| problem.claim.has(op));
        let ranges = [(false, "its symbols are positive"), (true, "its symbols are between 0 and 1")]
            .into_iter()
            .filter(|_| is_about_values);
        let ranges = ranges
            .map(|(is_small, description)| (signs::assume_positive(terms, problem, is_small), description.to_owned()));
        let constraints = find_standard_constraints(terms, problem.claim, self.types.has_marker(Marker::Centred))
            .into_iter()
            .map(|constraint| {
                let facts =
                    problem.facts.iter().copied().chain(constraint.parts(Op::And).iter().copied().map(make_convention));
                (Problem { facts: facts.collect(), claim: problem.claim }, print::unicode(constraint))
            });
        // A constraint that makes both sides zero explains nothing.
        let is_trivial = |narrowed: &Problem<'a>| match narrowed.claim.view() {
            (Op::Eq, &[left, right]) if !right.is_zero() => {
                let claim = terms.make(Op::Eq, &[left, terms.zero(left.shape())]);
                is_satisfied(terms, &Problem { claim, facts: narrowed.facts.clone() })
            }
            _ => false,
        };
        let (_, description) =
            ranges.chain(constraints).find(|(narrowed, _)| is_satisfied(terms, narrowed) && !is_trivial(narrowed))?;
        Some(
            Outcome::unknown(format!(
                "it fails in general, but held where {description}; give that in a `derivcheck: given` comment"
            ))
            .into(),
        )
    }

    /// `tested` if the sides differ by no more than rounding or truncating each decimal explains.
    pub fn explain_by_rounding<'a>(
        &self,
        terms: &'a TermArena<'a>,
        FailedObligation { obligation, reading }: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        let sides = [obligation.left, obligation.right];
        let mut trees = sides.into_iter().chain(obligation.equations.iter().map(|fact| fact.tree));
        (obligation.relation == Relation::Equal
            && (sides.into_iter().any(predicates::is_literal) || trees.any(rounding::has_decimal)))
        .then_some(())?;
        match obligation.with_request(|request| rounding::compare_rounded(terms, request))? {
            Agreement::ToDigitsShown => {
                let mut result =
                    obligation.build_result(terms, Decision::Tested { samples: 1 }, reading.clone(), self.readings);
                result.outcome.reason = "it holds to the digits shown".into();
                Some(result)
            }
            Agreement::ToLeadingDigits => Some(Outcome::unknown(ROUNDED).into()),
            // A count in running text, such as that of batches, is rounded without comment.
            _ if !self.block.is_display
                && obligation.with_request(|request| rounding::is_rounded_to_integer(terms, request)) =>
            {
                Some(Outcome::unknown(ROUNDED).into())
            }
            _ => None,
        }
    }

    /// `log` may be to base 2 or 10. The step is accepted if the text says so.
    fn explain_by_logarithm_base<'a>(
        &self,
        terms: &'a TermArena<'a>,
        step: &ChainStep<'t>,
        failure: &FailedObligation<'t, 'a>,
    ) -> Option<StepResult> {
        [step.left, step.right].iter().any(|side| queries::mentions_name(side, "log")).then_some(())?;
        let (base, mut result) = [2, 10].into_iter().find_map(|base| {
            let mut reading = failure.reading.clone();
            reading.problem = caveats::change_base(terms, &reading.problem, base);
            obligation::seems_to_hold(terms, &reading.problem).filter(|&holds| holds)?;
            Some((base, failure.obligation.confirm_holding(terms, &reading, self.readings).ok()?))
        })?;
        if base != 2 || !self.types.has_marker(Marker::BinaryLogarithm) {
            return Some(
                Outcome::with_code(
                    Code::AmbiguousNotation,
                    format!("it holds only if `log` is to base {base}: write `\\log_{{{base}}}`"),
                )
                .into(),
            );
        }
        result.outcome.notes.push("read as: logarithms are to base 2".into());
        Some(result)
    }
}

/// A derivative may be partial, with the defined names held constant.
fn explain_by_partial_derivative<'a>(terms: &'a TermArena<'a>, obligation: &Obligation<'_>) -> Option<StepResult> {
    let (required, optional) = obligation.equations.split_at(obligation.required_count);
    let names: Vec<String> =
        required.iter().filter_map(|fact| Some(format!("`{}`", queries::to_latex(fact.get_equation()?.0)))).collect();
    let is_written = |fact: &crate::resolve::Fact<'_>| {
        fact.get_equation()
            .is_some_and(|(name, ..)| queries::mentions_name(obligation.right, predicates::get_stem(name)))
    };
    required.iter().any(is_written).then_some(())?;
    Obligation { equations: optional.to_vec(), required_count: 0, ..obligation.clone() }
        .verify_interpretations(terms, false)?;
    Some(
        Outcome::with_code(
            Code::AmbiguousNotation,
            format!("it holds only if {} is held constant, against its definition", names.join(", ")),
        )
        .into(),
    )
}

/// That a family which is summed has the sum 1, or 0 if the text `is_centred`, and that the matrices which are
/// symmetric by convention are so.
fn find_standard_constraints<'a>(terms: &'a TermArena<'a>, claim: Term<'a>, is_centred: bool) -> Vec<Term<'a>> {
    let mut constraints = Vec::new();
    for function in claim.find_all(Op::Sum).into_iter().map(Term::body).filter(|function| function.loose_depth() == 0) {
        let is_member = |factor: &&Term<'a>| match factor.view() {
            (Op::Apply, &[family, index]) => family.role() == Some(term::Role::Subscripted) && index.op() == Op::Bound,
            (op, arguments) => op == Op::Entry && arguments[0].op() == Op::Symbol && factor.loose_depth() == 1,
        };
        // A weight multiplies something.
        let summand = function.body();
        let factors = summand.parts(Op::Add).iter().filter(|term| term.op() == Op::Mul).flat_map(|term| term.args());
        let weights =
            factors.filter(|factor| factor.is_scalar()).filter(is_member).map(|&weight| (weight, terms.int(1)));
        let samples = if is_centred { summand.find_all(Op::Apply) } else { Vec::new() };
        let samples = samples.iter().filter(is_member).map(|&sample| (sample, terms.zero(sample.shape())));
        for (member, value) in weights.chain(samples) {
            let total = terms.make(Op::Sum, &[terms.raw_lambda(function.name(), function.domain(), member)]);
            let constraint = terms.make(Op::Eq, &[total, value]);
            constraints.extend((!constraints.contains(&constraint)).then_some(constraint));
        }
    }
    constraints.truncate(MAX_WEIGHT_FAMILIES);
    let is_symmetric = |symbol: &Term<'a>| {
        let base = symbol.name().split(['_', '^']).next().unwrap_or_default();
        symbol.role() == Some(term::Role::Value)
            && !symbol.is_scalar()
            && symbol.shape().is_square()
            && Convention::SymmetricMatrix.contains(queries::plain_letter(base))
    };
    let matrices = claim.find_all(Op::Symbol).into_iter().filter(is_symmetric);
    let symmetries: Vec<_> = matrices.map(|matrix| terms.make(Op::Eq, &[matrix, terms.transpose(matrix)])).collect();
    constraints.extend((!symmetries.is_empty()).then(|| terms.make(Op::And, &symmetries)));
    constraints
}

fn is_satisfied<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> bool {
    obligation::seems_to_hold(terms, problem) == Some(true)
        && matches!(decide(terms, problem), Decision::Proved(_) | Decision::Tested { samples: MIN_SAMPLES.. })
}
