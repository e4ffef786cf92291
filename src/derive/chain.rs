//! The lines of a derivation, each proposed from the last and kept once it is proved.

use super::model::{Factor, Model};
use super::tactics::{Tactics, WeightedTerm};
use super::{Derivation, DeriveError, Penalty, Step};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::print;
use crate::rewrite::{self, Stepper};
use crate::solve::has_satisfying_point;
use crate::term::{Op, Term, TermArena, TermList};

struct Chain<'m, 'a> {
    terms: &'a TermArena<'a>,
    model: &'m Model<'a>,
    tactics: Tactics<'m, 'a>,
    start: Term<'a>,
    steps: Vec<Step<'a>>,
    /// Intermediate lines. One that is not proved is skipped.
    optional_lines: Vec<(Term<'a>, &'static str)>,
}

pub fn build_derivation<'a>(terms: &'a TermArena<'a>, mut model: Model<'a>) -> Result<Derivation<'a>, DeriveError> {
    let letter = model.context.make_fresh_name(Convention::PenaltyWeight.get_names());
    let tactics = Tactics { terms, unknowns: &model.unknowns };
    let start = model.make_optimiser(Op::ArgMax, model.posterior);
    let mut chain = Chain { terms, model: &model, tactics, start, steps: Vec::new(), optional_lines: Vec::new() };
    let (loss, penalties) = Stepper::run(terms, &model.build_setting()?, |stepper| {
        chain.apply_bayes();
        let logs = chain.expand_logarithms(stepper);
        chain.build_minimization(stepper, &logs)
    })
    .ok_or(DeriveError::ShapeMismatch)??;
    // Contradictory givens would prove every line.
    if chain.steps.first().is_some_and(|step| !has_satisfying_point(terms, &step.problem)) {
        return Err(DeriveError::Unsatisfiable);
    }
    let lambda = terms.scalar("\\lambda");
    let name = |at: usize| if penalties.len() == 1 { letter.clone() } else { format!("{letter}_{{{}}}", at + 1) };
    let penalty = |(at, part): (usize, &WeightedTerm<'a>)| Penalty {
        name: if part.weight == lambda { lambda } else { terms.scalar(&name(at)) },
        lambda: part.weight,
        term: part.term,
    };
    let (steps, penalties) = (chain.steps, penalties.iter().enumerate().map(penalty).collect());
    Ok(Derivation { givens: model.context.givens, support: model.support, start, steps, loss, penalties })
}

impl<'a> Chain<'_, 'a> {
    /// Adds `optional_lines`, then this one.
    fn push_objective(&mut self, sense: Op, objective: Term<'a>, reason: &str) -> Result<(), DeriveError> {
        let line = self.model.make_optimiser(sense, objective);
        for (line, reason) in std::mem::take(&mut self.optional_lines) {
            self.push_line(line, reason).ok();
        }
        self.push_line(line, reason)
    }

    /// Adds a line if it is new and, as it reads back from print, provably equal to the last.
    fn push_line(&mut self, line: Term<'a>, reason: &str) -> Result<(), DeriveError> {
        let last = self.steps.last().map_or(self.start, |step| step.line);
        if line == last {
            return Ok(());
        }
        let problem = self.model.context.read_problem(&format!("{} = {}", print::latex(last), print::latex(line)))?;
        let proof = rewrite::prove(self.terms, &problem).map_err(|_| DeriveError::UnprovedStep {
            left: print::plain(last),
            right: print::plain(line),
            reason: reason.into(),
        })?;
        self.steps.push(Step { line, reason: reason.into(), problem, proof });
        Ok(())
    }

    /// Its proof is deferred, since a sum keeps the name of the index that it was first made with.
    fn propose_line(&mut self, objective: Term<'a>, reason: &'static str) {
        self.optional_lines.push((self.model.make_optimiser(Op::ArgMax, objective), reason));
    }

    fn apply_bayes(&mut self) {
        let (terms, posterior) = (self.terms, self.model.posterior);
        let densities: TermList = self.model.factors.iter().map(|factor| factor.density).collect();
        let evidence = terms.make(Op::Prob, &[posterior.domain(), posterior.body(), terms.make(Op::Events, &[])]);
        let quotient = terms.div(terms.mul(&densities), evidence);
        let reason = if self.model.unknowns.len() > 1 && !self.model.is_hierarchical() {
            "Bayes' rule, independent priors"
        } else {
            "Bayes' rule"
        };
        self.propose_line(quotient, reason);
        let joint = self.tactics.remove_constant_factors(quotient);
        self.propose_line(joint, "drop the evidence");
        self.propose_line(terms.make(Op::Log, &[joint]), "take logs");
    }

    /// The log of each factor of the posterior, fully expanded.
    fn expand_logarithms(&mut self, stepper: &mut Stepper<'_, 'a>) -> Vec<Term<'a>> {
        let (terms, tactics, factors) = (self.terms, self.tactics, &self.model.factors);
        let log = |term: Term<'a>| terms.make(Op::Log, &[term]);

        let mut line = |reason: &'static str, part: &mut dyn FnMut(&Factor<'a>) -> Term<'a>| {
            let parts: Vec<_> = factors.iter().map(part).collect();
            let shown: TermList = parts.iter().copied().filter(|part| !part.is_zero()).collect();
            self.propose_line(terms.add(&shown), reason);
            parts
        };
        line("log of a product", &mut |factor| log(factor.density));
        let has_draws = factors.iter().any(|factor| !factor.indices.is_empty());
        line(if has_draws { "independent draws" } else { "the likelihood" }, &mut |factor| {
            factor.sum_draws(terms, log(factor.draw))
        });
        let reason = if factors.iter().any(|factor| factor.is_proportional) {
            "the density, up to a factor"
        } else {
            "write out the density"
        };
        let written =
            line(reason, &mut |factor| factor.sum_draws(terms, log(tactics.expand_density(stepper, factor.formula))));
        let has_exp = written.iter().any(|part| part.has(Op::Exp));
        line(if has_exp { "log of exp" } else { "expand the logs" }, &mut |factor| {
            let formula = tactics.expand_density(stepper, factor.formula);
            Some(tactics.expand_logarithm(stepper, formula))
                .filter(|log| !log.is_zero())
                .map_or(terms.int(0), |log| factor.sum_draws(terms, log))
        })
    }

    /// From the log likelihood and the log priors to the loss and the penalties.
    fn build_minimization(
        &mut self,
        stepper: &mut Stepper<'_, 'a>,
        logs: &[Term<'a>],
    ) -> Result<(Term<'a>, Vec<WeightedTerm<'a>>), DeriveError> {
        let (terms, tactics) = (self.terms, self.tactics);
        let objective = |loss: Term<'a>, penalties: &[WeightedTerm<'a>]| match penalties {
            [] => loss,
            _ => terms.add(&[loss, tactics.sum_weighted(penalties)]),
        };
        let fit = tactics.list_varying_terms(logs[0], false);
        let priors = tactics.list_varying_terms(terms.add(&logs[1..]), true);
        self.propose_line(objective(tactics.sum_weighted(&fit), &priors), "drop constants");

        let flip =
            |parts: Vec<WeightedTerm<'a>>| parts.into_iter().map(|part| tactics.flip_sign(part)).collect::<Vec<_>>();
        let (mut fit, mut penalties) = (flip(fit), flip(priors));
        self.push_objective(Op::ArgMin, objective(tactics.sum_weighted(&fit), &penalties), "flip the sign")?;

        let to_norms = |parts: &[WeightedTerm<'a>]| {
            parts
                .iter()
                .map(|&part| WeightedTerm { term: tactics.convert_to_norm(part.term).unwrap_or(part.term), ..part })
                .collect::<Vec<_>>()
        };
        let normed = (to_norms(&fit), to_norms(&penalties));
        if self
            .push_objective(Op::ArgMin, objective(tactics.sum_weighted(&normed.0), &normed.1), "write as a norm")
            .is_ok()
        {
            (fit, penalties) = normed;
        }
        let mut loss = tactics.sum_weighted(&fit);
        if let Some(expected) = self.model.loss {
            let rescaled = tactics.guess_ratios(stepper, loss, expected).into_iter().find_map(|ratio| {
                let divided = |part: &WeightedTerm<'a>| WeightedTerm {
                    weight: simplify_display(terms, terms.div(part.weight, ratio)),
                    ..*part
                };
                let (scaled, factor): (Vec<_>, _) =
                    (penalties.iter().map(divided).collect(), simplify_display(terms, terms.recip(ratio)));
                let reason = if factor.is_one() { "restate the loss" } else { "rescale to the loss" };
                self.push_objective(Op::ArgMin, objective(expected, &scaled), reason).is_ok().then_some(scaled)
            });
            penalties = rescaled.ok_or_else(|| DeriveError::LossMismatch {
                loss: print::plain(expected),
                expected: print::plain(loss),
            })?;
            loss = expected;
        }
        Ok((loss, penalties.into_iter().map(|part| tactics.make_weight_positive(part)).collect()))
    }
}
