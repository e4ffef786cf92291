//! What is still to be explained of a claim, narrowed one rule at a time from either side.

use super::reasons::{self, describe_reason, select_notable_rules};
use super::sides::{self, Sides};
use super::simplify_display::{negate_term, simplify_display};
use crate::kernel::axioms;
use crate::rewrite::{self, Proof, Stepper};
use crate::term::{Fact, Op, Problem, Term, TermArena};

/// Rules that tidy the result of any step.
const CLEANUP_RULES: [&str; 5] =
    ["abs-positive", "entry-transpose", "inverse-identity", "det-identity", "derivative-constant"];
/// Rules that put a definition in the place of a name, so that their result may hold anything.
const UNFOLDING_RULES: [&str; 4] = ["density", "sigmoid", "covariance", "mean"];
/// How many new lines are put to the prover for one claim.
const MAX_TRIALS: usize = 16;

pub struct Subgoal<'p, 'a> {
    terms: &'a TermArena<'a>,
    facts: &'p [Fact<'a>],
    sides: Sides<'a>,
    needs: ProofDependencies,
    trials: usize,
    /// For each side, its earlier forms, each with why it equals the next.
    peeled: [Vec<(Term<'a>, String)>; 2],
}

/// What a proof uses.
struct ProofDependencies {
    rules: Vec<&'static str>,
    /// How many given equations.
    equations: usize,
}

fn is_equation(fact: &Fact<'_>) -> bool {
    fact.source.is_some() && fact.proposition.has(Op::Eq)
}

impl<'p, 'a> Subgoal<'p, 'a> {
    pub fn new(terms: &'a TermArena<'a>, facts: &'p [Fact<'a>], sides: Sides<'a>, proof: &Proof<'a>) -> Self {
        let mut gap = Subgoal {
            terms,
            facts,
            sides,
            needs: ProofDependencies::of(proof, facts),
            trials: 0,
            peeled: Default::default(),
        };
        if let Some(fewer) = gap.needs_of(&gap.sides) {
            gap.needs = fewer;
        }
        gap
    }

    /// Each step after the first side: its relation, its new side and its reason.
    pub fn list_steps(self) -> Vec<(Op, Term<'a>, String)> {
        let ([from, to], equality) = (self.sides.ends, self.sides.get_equivalence());
        let is_closed = from == to && self.sides.relation == equality;
        let reason = match is_closed {
            true => "by definition".into(),
            false => {
                describe_reason(&self.needs.rules, &self.sides.find_differences(self.terms), self.needs.equations > 0)
            }
        };
        let middle = (!is_closed || self.peeled.iter().all(Vec::is_empty)).then_some((self.sides.relation, to, reason));
        let [left, right] = self.peeled;
        let results = left.iter().skip(1).map(|step| step.0).chain([from]);
        let forwards = left.iter().zip(results).map(|((_, why), term)| (equality, term, why.clone()));
        forwards.chain(middle).chain(right.into_iter().rev().map(|(term, why)| (equality, term, why))).collect()
    }

    /// Proves a claim, without the given equations if it can: the prover uses them whether it has to or not.
    fn prove_subgoal(&self, claim: Term<'a>) -> Option<ProofDependencies> {
        let from = |facts: Vec<Fact<'a>>| {
            let problem = Problem { facts, claim };
            Some(ProofDependencies::of(&rewrite::prove(self.terms, &problem).ok()?, &problem.facts))
        };
        let needs = from(self.facts.to_vec())?;
        let without = || from(self.facts.iter().filter(|fact| !is_equation(fact)).copied().collect());
        Some((needs.equations > 0).then(without).flatten().unwrap_or(needs))
    }

    /// Two optimisers of equal objectives need no rule about optima.
    fn needs_of(&self, sides: &Sides<'a>) -> Option<ProofDependencies> {
        let mut needs = self.prove_subgoal(sides.build_claim(self.terms))?;
        if sides.ends[0].op() == sides.ends[1].op() {
            needs.rules.retain(|&rule| rule != "flip-sign");
        }
        Some(
            sides
                .strip_optimisers(self.terms)
                .and_then(|inner| self.prove_subgoal(inner.build_claim(self.terms)))
                .unwrap_or(needs),
        )
    }

    /// Rewrites a side by one of the rules that are left, if the rest of the proof then does without it.
    pub fn narrow_subgoal(&mut self, stepper: &mut Stepper<'_, 'a>) -> Option<()> {
        let rules = select_notable_rules(&self.needs.rules, &self.sides.find_differences(self.terms));
        let groups = rules.into_iter().map(|rule| select_rule_group(rule.name, &self.needs.rules));
        let attempts: Vec<_> = [Vec::new()].into_iter().chain(groups).collect();
        [0, 1]
            .into_iter()
            .find_map(|side| attempts.iter().find_map(|names| self.remove_outer_step(stepper, side, names)))
    }

    /// `old` after these rules, and the reason. With no `names`, the step writes out definitions.
    fn rewrite_by_rules(
        &self,
        stepper: &mut Stepper<'_, 'a>,
        old: Term<'a>,
        names: &[&str],
    ) -> Option<(Term<'a>, String)> {
        let terms = self.terms;
        if names == ["flip-sign"] {
            let (sense, f) = match old.view() {
                (Op::ArgMax, &[f]) => (Op::ArgMin, f),
                (Op::ArgMin, &[f]) => (Op::ArgMax, f),
                _ => return None,
            };
            let flipped = terms.raw_lambda(f.name(), f.domain(), negate_term(terms, f.body()));
            return Some((
                simplify_display(terms, terms.make(sense, &[flipped])),
                describe_reason(names, &[old], false),
            ));
        }
        let mut step = if names.is_empty() { stepper.unfold(old) } else { stepper.apply(old, names) }?;
        let new = step.theorem.to();
        let new = simplify_display(terms, stepper.apply(new, &CLEANUP_RULES).map_or(new, |tidied| tidied.theorem.to()));
        step.rules.retain(|rule| names.contains(rule));
        Some((
            new,
            if names.is_empty() { "by definition".into() } else { describe_reason(&step.rules, &[old, new], false) },
        ))
    }

    fn remove_outer_step(&mut self, stepper: &mut Stepper<'_, 'a>, side: usize, names: &[&str]) -> Option<()> {
        let (terms, old, other) = (self.terms, self.sides.ends[side], self.sides.ends[1 - side]);
        let (new, reason) = self.rewrite_by_rules(stepper, old, names)?;
        let writes_out = names.is_empty() || names.iter().any(|name| UNFOLDING_RULES.contains(name));
        let fits = new.size() <= 2 * (old.size() + other.size()) + 20;
        (new != simplify_display(terms, old) && fits && (writes_out || !is_detour(new, &self.sides.ends)))
            .then_some(())?;
        self.trials += 1;
        (self.trials <= MAX_TRIALS).then_some(())?;
        let mut sides = self.sides.clone();
        sides.ends[side] = if sides::look_alike(terms, new, other) { other } else { new };
        let (rest, in_view) = (self.needs_of(&sides)?, self.sides.find_differences(terms));
        let count = |needs: &ProofDependencies| select_notable_rules(&needs.rules, &in_view).len() + needs.equations;
        (count(&rest) < count(&self.needs)).then_some(())?;
        let link = Problem { facts: self.facts.to_vec(), claim: sides.build_link(terms, old, sides.ends[side]) };
        rewrite::prove(terms, &link).ok()?;
        self.peeled[side].push((old, reason));
        (self.sides, self.needs) = (sides, rest);
        Some(())
    }
}

impl ProofDependencies {
    fn of(proof: &Proof<'_>, facts: &[Fact<'_>]) -> Self {
        let equations = proof.facts.iter().filter(|&&at| facts.get(at).is_some_and(is_equation)).count();
        ProofDependencies { rules: proof.rules.clone(), equations }
    }
}

/// Whether `line` has bars, roots or other things that neither end has, and so leads away from both.
fn is_detour(line: Term<'_>, ends: &[Term<'_>]) -> bool {
    let has_root = |term: &Term<'_>| {
        term.find_all(Op::Pow).iter().any(|power| power.body().number().is_some_and(|number| !number.is_integer()))
    };
    let has_bars = |term: &Term<'_>| term.has(Op::Abs);
    reasons::brings_in(line, ends)
        || has_root(&line) && !ends.iter().any(has_root)
        || has_bars(&line) && !ends.iter().any(has_bars)
}

/// The rules among `used` that a textbook applies together with this one.
fn select_rule_group(name: &'static str, used: &[&'static str]) -> Vec<&'static str> {
    let Some(rule) = axioms::find_by_name(name) else { return vec![name] };
    let together = |other: &&'static str| {
        axioms::find_by_name(other).is_some_and(|other| {
            other.description == rule.description
                || rule.chapter == "calculus" && (other.chapter == "calculus" || other.name == "linearity")
        })
    };
    used.iter().copied().filter(together).collect()
}
