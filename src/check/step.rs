//! From the trees of one step and its givens to an outcome, with no other premises.

use super::code::Code;
use super::decide::{Decision, decide};
use super::defaults;
use super::outcome::{self, Applicability, Fix, Outcome, Verdict};
use super::repair::{self, Repair};
use super::rounding::{self, Agreement};
use crate::elaborate::{self, Claim, ElaborationError, Interpretation, Request};
use crate::explain::explain;
use crate::print::{self, Style};
use crate::refute::{self, Effort, Finding};
use crate::rewrite::Proof;
use crate::syntax::{Cause, Macros, Relation, SourceMessage};
use crate::term::budget::run_phase;
use crate::term::{Op, Term, TermArena};

/// The text that a step's trees were read from, and how much to say about the step.
#[derive(Clone, Copy)]
pub struct StepContext<'s> {
    pub text: &'s str,
    pub macros: &'s Macros,
    /// Whether to say how it was read, and to write out its proof.
    pub readings: bool,
}

pub struct CheckedStep<'a> {
    pub outcome: Outcome,
    /// The reading that the outcome is about.
    pub reading: Interpretation<'a>,
    /// The positions of the givens that its proof uses.
    pub givens: Vec<usize>,
}

/// Decides the standard reading and, unless that holds, any others.
pub fn decide_request<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    readings: bool,
) -> Result<CheckedStep<'a>, ElaborationError> {
    if let Claim::Step(left, Relation::Approximate, right) = request.claim
        && let Some(outcome) = rounding::check_approximation(terms, request)
    {
        let exact = Request { claim: Claim::Step(left, Relation::Equal, right), ..*request };
        let givens = (0..request.givens.len()).collect();
        return Ok(CheckedStep { outcome, reading: elaborate::elaborate(terms, &exact)?.standard, givens });
    }
    let interpretations = elaborate::elaborate(terms, request)?;
    let check_reading =
        |reading: Interpretation<'a>| build_checked_step(terms, decide(terms, &reading.problem), reading, readings);
    let holds =
        |checked_step: &CheckedStep<'a>| matches!(checked_step.outcome.verdict, Verdict::Proved | Verdict::Tested);
    let standard = check_reading(interpretations.standard);
    let mut checked_step = if holds(&standard) {
        standard
    } else {
        interpretations.others.map(check_reading).find(holds).unwrap_or(standard)
    };
    let is_refuted = checked_step.outcome.verdict == Verdict::Refuted;
    let uncertainty = match checked_step.reading.uninterpreted {
        Some(notation) if is_refuted => {
            Some(Outcome::unknown(format!("no proof was found, and the properties of {notation} are not known")))
        }
        _ if is_refuted && holds_after_rounding(terms, request) => Some(Outcome {
            conditions: vec!["\\text{after rounding}".into()],
            ..Outcome::new(Verdict::Conditional, "it holds only to the digits shown: write `\\approx`")
        }),
        _ if is_refuted || holds(&checked_step) => {
            defaults::find_decisive_default(terms, request, &checked_step.reading, !is_refuted, |_, _| {})
        }
        _ => None,
    };
    if let Some(uncertainty) = uncertainty {
        checked_step.outcome = Outcome {
            reading: checked_step.outcome.reading,
            assumptions: checked_step.outcome.assumptions,
            ..uncertainty
        };
    }
    Ok(checked_step)
}

fn holds_after_rounding<'a>(terms: &'a TermArena<'a>, request: &Request<'_>) -> bool {
    matches!(request.claim, Claim::Step(left, Relation::Equal, right) if [left, right].into_iter().any(rounding::has_decimal))
        && rounding::compare_rounded(terms, request) == Some(Agreement::ToDigitsShown)
}

/// Like [`decide_request`], and a refuted step gets its fix if a small edit makes it hold.
pub fn decide_and_repair<'a>(
    terms: &'a TermArena<'a>,
    request: &Request<'_>,
    context: StepContext<'_>,
) -> Result<CheckedStep<'a>, ElaborationError> {
    let mut checked_step = decide_request(terms, request, context.readings)?;
    if checked_step.outcome.verdict == Verdict::Refuted
        && checked_step.outcome.fix.is_none()
        && let Ok(Some(found)) =
            run_phase(|| repair::find_repair(terms, request, &repair::Search::new_quick(context.text, context.macros)))
    {
        add_repair(&mut checked_step.outcome, found);
    }
    Ok(checked_step)
}

pub fn add_repair(outcome: &mut Outcome, found: Repair) {
    outcome.fix = Some(Fix { range: found.side.range(), text: found.fix, applicability: Applicability::Suggestion });
    (outcome.reason, outcome.error) = (found.reason, Some(found.error.range()));
}

/// The only function in which a decision about a reading becomes an outcome.
pub fn build_checked_step<'a>(
    terms: &'a TermArena<'a>,
    decision: Decision<'a>,
    reading: Interpretation<'a>,
    readings: bool,
) -> CheckedStep<'a> {
    let (mut givens, mut lines) = (reading.inlined.clone(), Vec::new());
    if let Decision::Proved(proof) | Decision::Conditional(proof) = &decision {
        givens.extend(proof.facts.iter().filter_map(|&fact| reading.problem.facts.get(fact)?.source));
        if readings {
            lines = explain(terms, &reading.problem, proof);
        }
    }
    let used_facts =
        if let Decision::Proved(proof) | Decision::Conditional(proof) = &decision { &proof.facts[..] } else { &[] };
    let assumptions = defaults::describe_assumptions(&reading, used_facts);
    let mut outcome = Outcome { proof: lines, assumptions, ..build_outcome(decision) };
    outcome.notes.extend((!reading.name.is_empty()).then(|| format!("read as: {}", reading.name)));
    outcome.reading = readings.then(|| render_reading(reading.problem.claim));
    CheckedStep { outcome, reading, givens }
}

pub fn render_reading(claim: Term<'_>) -> outcome::Reading {
    let relation = match claim.op() {
        Op::Eq => "=",
        Op::Ne => "\\neq",
        Op::Lt => "<",
        Op::Le => "\\leq",
        Op::Gt => ">",
        Op::Ge => "\\geq",
        Op::Implies => "\\implies",
        Op::Iff => "\\iff",
        _ => "",
    };
    let (left, right) = match claim.args() {
        &[left, right] if !relation.is_empty() => (print::latex(left), print::latex(right)),
        _ => (String::new(), print::latex(claim)),
    };
    outcome::Reading { left, relation: relation.into(), right }
}

/// The outcome of a step that has an error in its own text.
pub fn report_unreadable(source_message: &SourceMessage) -> Outcome {
    Outcome {
        error: Some(source_message.span.range()),
        ..Outcome::with_code(Code::from(&source_message.cause), &source_message.message)
    }
}

/// What the closing summary should ask for, so that this error goes away.
pub fn get_suggestion(source_message: &SourceMessage) -> Option<String> {
    let Cause::UnknownMacro(name) = &source_message.cause else { return None };
    Some(format!("define {name} under [macros] in derivcheck.toml"))
}

/// A counterexample to the ends of a chain whose steps all hold: a line between them is defined at fewer points.
pub fn describe_narrowing(ends: &Request<'_>) -> Option<String> {
    TermArena::scope(|terms| {
        let mut interpretations = elaborate::elaborate(terms, ends).ok()?;
        if interpretations.others.next().is_some() {
            return None;
        }
        let Finding::Refuted(found) = refute::search(terms, &interpretations.standard.problem, Effort::Quick) else {
            return None;
        };
        let values =
            found.assignment.iter().map(|(name, value)| format!("{} = {value}", print::name(name, Style::Unicode)));
        Some(format!(
            "the first and last sides agree only where every side between them is defined, and not at {}",
            values.collect::<Vec<_>>().join(", ")
        ))
    })
}

pub fn build_outcome(decision: Decision<'_>) -> Outcome {
    let proved = |verdict, reason: String, proof: Proof<'_>| Outcome {
        rules: proof.rules.into_iter().map(String::from).collect(),
        conditions: proof.conditions.into_iter().map(print::latex).collect(),
        ..Outcome::new(verdict, reason)
    };
    match decision {
        Decision::Proved(proof) => proved(Verdict::Proved, String::new(), proof),
        Decision::Conditional(proof) => {
            let conditions: Vec<_> = proof.conditions.iter().map(|&condition| print::unicode(condition)).collect();
            proved(Verdict::Conditional, format!("it holds if {}", conditions.join(" and ")), proof)
        }
        Decision::Tested { samples: 1 } => {
            Outcome::new(Verdict::Tested, "no proof was found, but it held when evaluated")
        }
        Decision::Tested { samples } => {
            Outcome::new(Verdict::Tested, format!("no proof was found, but it held at {samples} points"))
        }
        Decision::Refuted(found) => {
            Outcome { counterexample: Some(found), ..Outcome::new(Verdict::Refuted, "the step does not hold") }
        }
        Decision::Mismatched(mismatch) => {
            let shapes = [mismatch.left].into_iter().chain(mismatch.right);
            let shapes: Vec<_> = shapes.map(|shape| print::shape(shape, Style::Unicode)).collect();
            let location = print::unicode(mismatch.term);
            Outcome::with_code(
                Code::ShapeMismatch,
                format!("the shapes don't fit in {location}: {}", shapes.join(" and ")),
            )
        }
        Decision::Undefined => Outcome::with_code(Code::UndefinedExpression, "a side is defined nowhere"),
        Decision::Unknown(reason) => Outcome::unknown(reason),
    }
}
