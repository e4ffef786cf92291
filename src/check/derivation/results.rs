//! What earlier derivations have proved, as facts for later steps.

use super::facts::{Facts, Name, collect_names};
use crate::elaborate::{self, Claim, Mode, Request};
use crate::kernel;
use crate::rewrite::Stepper;
use crate::syntax::{Link, Tree};
use crate::term::{Fact, Op, Problem, Term, TermArena};
use rustc_hash::FxHashMap;

/// A longer chain is not used, since each of its lines has to be read again.
pub const MAX_LENGTH: usize = 64;
/// How many results one step is offered.
const MAX_OFFERED_RESULTS: usize = 4;

/// A chain whose steps were all proved.
pub struct Lemma<'t> {
    pub name: &'t str,
    /// Each step, with the givens that it was read under.
    pub links: Vec<(Link<'t>, Vec<&'t Tree>)>,
    /// Where its last side starts.
    pub offset: usize,
}

#[derive(Default)]
pub struct Results<'t> {
    all: Vec<Lemma<'t>>,
    index: FxHashMap<Name<'t>, Vec<usize>>,
    by_title: FxHashMap<&'t str, Vec<usize>>,
}

impl<'t> Results<'t> {
    pub fn add(&mut self, lemma: Lemma<'t>) {
        let (Some((first, _)), Some((last, _))) = (lemma.links.first(), lemma.links.last()) else { return };
        for name in collect_names(&[first.left, last.right]) {
            self.index.entry(name).or_default().push(self.all.len());
        }
        self.by_title.entry(lemma.name).or_default().push(self.all.len());
        self.all.push(lemma);
    }

    /// Those that a step names or, if it names none, the newest about its symbols, the ones with givens first.
    pub fn select_lemmas(&self, sides: &[&'t Tree], cited: &[&'t str], facts: &Facts<'t>) -> Vec<&Lemma<'t>> {
        let list_newest = |ids: Option<&Vec<usize>>| {
            ids.into_iter().flatten().rev().take(MAX_OFFERED_RESULTS).copied().collect::<Vec<_>>()
        };
        let mut ids: Vec<_> = cited.iter().flat_map(|title| list_newest(self.by_title.get(title))).collect();
        if ids.is_empty() {
            let mut names = collect_names(sides);
            names.sort_by_key(|&name| (!facts.mentions_name(name), self.index.get(&name).map_or(0, Vec::len)));
            for id in names.iter().flat_map(|name| list_newest(self.index.get(name))) {
                if ids.len() < MAX_OFFERED_RESULTS && !ids.contains(&id) {
                    ids.push(id);
                }
            }
        }
        ids.into_iter().map(|id| &self.all[id]).collect()
    }
}

impl Lemma<'_> {
    /// Its first side in relation to its last, if all that it was proved under holds in this problem too.
    ///
    /// That includes that every line is defined: `√(x²) = (√x)² = x` says nothing of a negative `x`.
    pub fn get_overall_relation<'a>(&self, terms: &'a TermArena<'a>, problem: &Problem<'a>) -> Option<Term<'a>> {
        let (mut overall, mut preconditions) = (None, Vec::new());
        for (link, givens) in &self.links {
            let claim = Claim::Step(link.left, link.relation, link.right);
            let own = elaborate::elaborate(terms, &Request { givens, claim, wrt: &[], mode: Mode::Strict })
                .ok()?
                .standard
                .problem;
            preconditions.extend(own.facts.iter().filter(|fact| !fact.implied).map(|fact| fact.proposition));
            preconditions
                .extend(kernel::collect_conditions(terms, own.claim).iter().map(|condition| condition.proposition));
            overall = Some(overall.map_or(Some(own.claim), |before| compose_relations(terms, before, own.claim))?);
        }
        preconditions.retain(|&precondition| problem.facts.iter().all(|fact| fact.proposition != precondition));
        Stepper::run(terms, problem, |stepper| {
            preconditions.iter().all(|&precondition| stepper.is_evident(precondition))
        })?
        .then_some(overall?)
    }
}

/// `a ≤ b` and `b = c` give `a ≤ c`.
fn compose_relations<'a>(terms: &'a TermArena<'a>, first: Term<'a>, second: Term<'a>) -> Option<Term<'a>> {
    let op = match (first.op(), second.op()) {
        (Op::Eq, op) | (op, Op::Eq) if op.is_comparison() => op,
        (Op::Lt, Op::Le) | (Op::Le, Op::Lt) => Op::Lt,
        (Op::Gt, Op::Ge) | (Op::Ge, Op::Gt) => Op::Gt,
        (Op::Iff, Op::Implies) | (Op::Implies, Op::Iff) => Op::Implies,
        (op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Implies | Op::Iff), other) if op == other => op,
        _ => return None,
    };
    let (&[left, middle], &[same, right]) = (first.args(), second.args()) else { return None };
    (middle == same).then(|| terms.make(op, &[left, right]))
}

/// A result as a fact whose source is this position.
pub fn make_fact(proposition: Term<'_>, source: usize) -> Fact<'_> {
    Fact { proposition, source: Some(source), implied: true }
}
