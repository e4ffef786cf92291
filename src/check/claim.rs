//! One claim, with no premises but its givens.

use super::code::Code;
use super::isolation::isolate_step;
use super::outcome::{Outcome, Verdict};
use super::step::{self, StepContext};
use crate::elaborate::{Claim, ElaborationError, Mode, Request};
use crate::syntax::{self, Kind, Macros, Relation, Tree};
use crate::term::TermArena;
use std::convert::identity;

/// In ascending order of severity.
const SEVERITY_ORDER: [Verdict; 5] =
    [Verdict::Proved, Verdict::Tested, Verdict::Conditional, Verdict::Unknown, Verdict::Refuted];

/// Resolving the definitions among the givens takes cubic time.
const MAX_HYPOTHESES: usize = 200;

/// A chain, or a list of statements, gets the verdict of its worst step. `readings` asks how it was read.
pub fn check_claim_text(text: &str, givens: &[&str], wrt: &[&str], readings: bool) -> Outcome {
    isolate_step(|| check_links(text, givens, wrt, readings)).unwrap_or_else(identity)
}

fn check_links(text: &str, givens: &[&str], wrt: &[&str], readings: bool) -> Outcome {
    if givens.len() > MAX_HYPOTHESES {
        return Outcome::unknown(format!("a claim may have at most {MAX_HYPOTHESES} givens"));
    }
    let context = StepContext { text, macros: &Macros::default(), readings };
    let mut formula = syntax::parse(text, 0, context.macros);
    let warnings = std::mem::take(&mut formula.warnings);
    let annotations = std::mem::take(&mut formula.annotations);
    let tree = formula.into_tree();
    let parse = |texts: &[&str]| texts.iter().map(|text| syntax::parse_statement(text)).collect::<Vec<_>>();
    let (given_trees, wrt_trees) = (parse(givens), parse(wrt));
    if let Some((text, source_message)) =
        wrt.iter().zip(&wrt_trees).find_map(|(text, tree)| Some((text, tree.error()?)))
    {
        return Outcome::with_code(
            Code::from(&source_message.cause),
            format!("in the variable `{text}`: {}", source_message.message),
        );
    }
    let annotated = annotations.iter().flat_map(|annotation| &annotation.statements).take(MAX_HYPOTHESES);
    let [given_trees, wrt_trees]: [Vec<&Tree>; 2] =
        [given_trees.iter().chain(annotated).collect(), wrt_trees.iter().collect()];
    let request = |claim| Request { givens: &given_trees, claim, wrt: &wrt_trees, mode: Mode::Strict };
    let decide_link = |claim| {
        TermArena::scope(|terms| match step::decide_and_repair(terms, &request(claim), context) {
            Ok(checked_step) => checked_step.outcome,
            Err(ElaborationError { source_message, given }) => match given.and_then(|index| givens.get(index)) {
                Some(given) => Outcome::with_code(
                    Code::from(&source_message.cause),
                    format!("in the given `{given}`: {}", source_message.message),
                ),
                None => step::report_unreadable(&source_message),
            },
        })
    };
    let decide_isolated = |claim| isolate_step(|| decide_link(claim)).unwrap_or_else(identity);
    let links: Vec<_> = tree.links().collect();
    let mut outcome = match links[..] {
        [] if !is_statement(&tree) => {
            Outcome::unknown("this is an expression, not a claim: it needs a relation such as `=`")
        }
        [] => decide_isolated(Claim::Whole(&tree)),
        [link] => decide_isolated(Claim::Step(link.left, link.relation, link.right)),
        [first, .., last] => {
            let mut outcome = select_worst(
                links.iter().map(|link| decide_isolated(Claim::Step(link.left, link.relation, link.right))),
            );
            if outcome.verdict == Verdict::Proved && links.iter().all(|link| link.relation == Relation::Equal) {
                outcome.notes.extend(step::describe_narrowing(&request(Claim::Step(
                    first.left,
                    Relation::Equal,
                    last.right,
                ))));
            }
            outcome
        }
    };
    if outcome.verdict == Verdict::Refuted && annotations.iter().any(|annotation| annotation.has_unparsed_condition) {
        outcome = Outcome::unknown("it fails in general, but its text may state a condition: pass that as a given");
    }
    outcome.notes.extend(warnings.into_iter().map(|warning| warning.message));
    outcome
}

pub(super) fn is_statement(tree: &Tree) -> bool {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Group(..), [only]) => is_statement(only),
        (kind, _) => matches!(
            kind,
            Kind::Chain
                | Kind::Exists
                | Kind::Property(_)
                | Kind::And
                | Kind::Or
                | Kind::Not
                | Kind::Qualified(_)
                | Kind::Error(_)
        ),
    }
}

/// The first of the most severe outcomes. If all are proofs, it names the rules of all.
fn select_worst(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let get_severity_rank = |outcome: &Outcome| SEVERITY_ORDER.iter().position(|verdict| *verdict == outcome.verdict);
    let (mut worst, mut step_number) = (Outcome::new(Verdict::Proved, ""), 0);
    for (index, outcome) in outcomes.enumerate() {
        if index == 0 || get_severity_rank(&outcome) > get_severity_rank(&worst) {
            (worst, step_number) = (outcome, index + 1);
        } else if outcome.verdict == worst.verdict && matches!(worst.verdict, Verdict::Proved | Verdict::Conditional) {
            worst = join_outcomes(worst, outcome);
        }
        if worst.verdict == Verdict::Refuted {
            break;
        }
    }
    if worst.verdict != Verdict::Proved {
        worst.notes.push(format!("this is about step {step_number} of the chain"));
    }
    worst
}

fn join_outcomes(mut first: Outcome, second: Outcome) -> Outcome {
    for (all, additional) in [
        (&mut first.rules, second.rules),
        (&mut first.assumptions, second.assumptions),
        (&mut first.conditions, second.conditions),
        (&mut first.notes, second.notes),
    ] {
        let new: Vec<_> = additional.into_iter().filter(|item| !all.contains(item)).collect();
        all.extend(new);
    }
    let is_continuation = first.proof.last().map(|line| &line.latex) == second.proof.first().map(|line| &line.latex);
    first.proof.extend(second.proof.into_iter().skip(is_continuation.into()));
    if let (Some(whole), Some(next)) = (&mut first.reading, second.reading) {
        whole.right = format!("{} {} {}", whole.right, next.relation, next.right);
    }
    first
}
