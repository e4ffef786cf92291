//! A proof as one Coq file that needs only the standard library. See `docs/coq.md`.

mod domains;
mod error;
mod formula;
mod library;
mod names;
mod replay;
mod shorten;

pub use error::ExportError;

use crate::derive::Derivation;
use crate::kernel::collect_conditions;
use crate::print;
use crate::rewrite::Proof;
use crate::term::{Op, Problem, Term, TermArena};
use formula::{ANY, ExportResult, Formulas, PREMISE};
use replay::Replay;

type Step<'s, 'a> = (&'s Problem<'a>, &'s Proof<'a>);

/// The theorem that each step of a claim holds, or which step can't be exported.
pub fn export_claim<'a>(terms: &'a TermArena<'a>, steps: &[Problem<'a>]) -> Result<String, ExportError> {
    let steps: Vec<_> = steps.iter().map(|step| domains::make_domains_explicit(terms, step)).collect();
    let claims: Vec<_> = steps.iter().map(|step| step.claim).collect();
    export_file(terms, "claim", terms.make(Op::And, &claims), &steps.iter().collect::<Vec<_>>())
}

/// The theorem that the first line of a derivation equals its last, or which step can't be exported.
pub fn export_derivation<'a>(terms: &'a TermArena<'a>, derivation: &Derivation<'a>) -> Result<String, ExportError> {
    let steps: Vec<_> = derivation.steps.iter().map(|step| &step.problem).collect();
    let (first, last) = steps.first().zip(steps.last()).ok_or(ExportError::EmptyDerivation)?;
    export_file(terms, "derivation", terms.make(Op::Eq, &[first.claim.domain(), last.claim.body()]), &steps)
}

fn export_file<'a>(
    terms: &'a TermArena<'a>,
    name: &str,
    goal: Term<'a>,
    problems: &[&Problem<'a>],
) -> Result<String, ExportError> {
    let proofs: Option<Vec<_>> = problems.iter().map(|problem| shorten::shorten_proof(terms, problem)).collect();
    let proofs = proofs.ok_or(ExportError::UnsupportedClaim)?;
    let steps: &[_] = &problems.iter().copied().zip(&proofs).collect::<Vec<_>>();
    let mut replay = Replay::new(Formulas::new(terms));
    // The hypotheses come first so that the user's symbols keep their names.
    let (givens, defined) = export_hypotheses(&mut replay.formulas, goal, steps);
    let mut proved = Vec::new();
    for (index, (problem, proof)) in steps.iter().enumerate() {
        replay.write_line(&format!("(* Step {} *)", index + 1));
        let statement = replay.formulas.export_term(problem.claim, ANY);
        let name = statement
            .and_then(|text| replay.write_block(format!("step ({text})"), |this| this.finish_proof(proof.theorem)));
        proved.push(name.map_err(|source| ExportError::UnsupportedStep {
            step_number: index + 1,
            claim: print::plain(problem.claim),
            source,
        })?);
    }
    replay.write_line(&format!("generalize {}; join_steps.", proved.join(", ")));

    let Replay { mut formulas, script, lemmas, bayes, .. } = replay;
    let conclusion = export_conclusion(&mut formulas, goal)?;
    let densities = export_density_signs(&mut formulas, goal)?;
    let mut text = library::PRELUDE.join("\n");
    text.extend(lemmas.iter().map(|lemma| format!("\n{}\n", lemma.text)));
    text += &format!("\nTheorem {name}");
    for group in formulas.names.variables.chunk_by(|a, b| a.sort == b.sort) {
        let names: Vec<_> = group.iter().map(|variable| variable.name.as_str()).collect();
        text += &format!("\n  ({} : {})", names.join(" "), group[0].sort);
    }
    text += " :\n";
    let groups =
        [("Given", givens), ("Densities", densities), ("Bayes' rule", bayes), ("Where it is defined", defined)];
    for (title, group) in groups.iter().filter(|(_, group)| !group.is_empty()) {
        text += &format!("  (* {title} *)\n");
        text.extend(group.iter().map(|hypothesis| format!("  {hypothesis} ->\n")));
    }
    let intros = "? ".repeat(groups.iter().map(|(_, group)| group.len()).sum());
    let start = if intros.is_empty() { String::new() } else { format!("  intros {intros}; split_facts.\n") };
    Ok(format!("{text}  (* Then *)\n  {conclusion}.\nProof.\n{start}{script}Qed.\n\nPrint Assumptions {name}.\n"))
}

/// The givens, and the conditions for the goal and the givens to be defined. To leave out one that Coq can't
/// state only makes the theorem stronger.
fn export_hypotheses<'a>(
    formulas: &mut Formulas<'a>,
    goal: Term<'a>,
    steps: &[Step<'_, 'a>],
) -> (Vec<String>, Vec<String>) {
    let (terms, mut facts) = (formulas.terms, Vec::new());
    for (problem, proof) in steps {
        let expected = problem.facts.iter().enumerate().filter(|(at, fact)| !fact.implied || proof.facts.contains(at));
        facts.extend(expected.map(|(_, fact)| fact.proposition));
    }
    let sources = facts.iter().filter(|fact| !fact.has(Op::ForAll)).chain([&goal]);
    let needed: Vec<_> = sources.flat_map(|&source| collect_conditions(terms, source)).collect();
    let needed = needed.iter().filter(|condition| condition.necessary).map(|condition| condition.proposition);
    let is_stated = |condition: &Term<'a>| condition.domain().op() == Op::Prob && is_positive(goal);
    let needed = needed.filter(|condition| !condition.is_constant() && !is_stated(condition));
    let mut seen = vec!["True".to_string()];
    let mut state = |proposition: Term<'a>| {
        let text = formulas.try_export(proposition).filter(|text| !seen.contains(text))?;
        seen.push(text.clone());
        Some(text)
    };
    (facts.iter().copied().filter_map(&mut state).collect(), needed.filter_map(&mut state).collect())
}

/// As in the kernel, a claim about optimisers or constants takes its densities to be positive.
fn is_positive(goal: Term<'_>) -> bool {
    [Op::ArgMax, Op::ArgMin, Op::Proportional, Op::UpToConstant].iter().any(|&op| goal.has(op))
}

fn export_density_signs<'a>(formulas: &mut Formulas<'a>, goal: Term<'a>) -> ExportResult<Vec<String>> {
    let (terms, op) = (formulas.terms, if is_positive(goal) { Op::Gt } else { Op::Ge });
    let signs: Vec<_> =
        formulas.densities.iter().map(|&(_, density)| terms.make(op, &[density, terms.int(0)])).collect();
    signs.into_iter().map(|sign| formulas.export_universal(sign)).collect()
}

fn export_conclusion<'a>(formulas: &mut Formulas<'a>, goal: Term<'a>) -> ExportResult {
    match goal.view() {
        (Op::Eq, &[left, right]) => {
            Ok(format!("{}\n  = {}", formulas.export_term(left, ANY)?, formulas.export_term(right, ANY)?))
        }
        _ => formulas.export_term(goal, PREMISE),
    }
}
