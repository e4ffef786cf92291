//! What is known. A fact is only worked on once a question about its symbols comes up.

use super::matcher::{Matcher, Values};
use super::prover::{Prover, View};
use crate::kernel::{Polynomial, Signs, Theorem};
use crate::term::budget;
use crate::term::{Op, Shape, Term, TermArena};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Default)]
pub struct Facts<'a> {
    /// The givens and assumptions.
    pub starting: Vec<Theorem<'a>>,
    /// Each fact by its proposition.
    pub stated: FxHashMap<Term<'a>, Theorem<'a>>,
    /// The facts `term ⋈ 0`, other than equations, by their terms as written.
    pub stated_signs: FxHashMap<Term<'a>, SmallVec<Theorem<'a>, 2>>,
    /// Comparisons that are not yet in normal form.
    pub unread: Vec<Theorem<'a>>,
    /// What is known of the sign of a term in normal form.
    pub signs: FxHashMap<Term<'a>, Vec<Theorem<'a>>>,
    /// The facts among them that are about sums.
    pub sums: Vec<Rc<Comparison<'a>>>,
    /// Independence, membership, alternatives and the like.
    pub others: Vec<Theorem<'a>>,
    general: Vec<Rc<UniversalFact<'a>>>,
    met: FxHashSet<Term<'a>>,
    /// The signs and conditions that stayed open while a fact was being read, perhaps for want of it.
    pub provisional: Vec<Term<'a>>,
    granted: bool,
    /// While a fact is being read, the size of those that may be read meanwhile.
    reading: Option<usize>,
}

impl Facts<'_> {
    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn has_general(&self, op: Op) -> bool {
        self.general.iter().any(|general| general.body.has(op))
    }
}

/// A fact `sum ⋈ 0`.
pub struct Comparison<'a> {
    pub theorem: Theorem<'a>,
    pub sum: Term<'a>,
    pub polynomial: Polynomial<'a>,
    pub signs: Signs,
}

/// A fact about all values of some variables.
pub struct UniversalFact<'a> {
    pub theorem: Theorem<'a>,
    /// What it says, with a metavariable for each variable.
    pub body: Term<'a>,
    shapes: Vec<Shape<'a>>,
    /// Its parts that have all the metavariables. A term that matches one calls for that instance.
    triggers: Vec<Term<'a>>,
    /// It gives one member of a family by another, so that each instance would call for the next.
    is_recurrence: bool,
}

const INDEX_KEYS: [Op; 9] =
    [Op::Apply, Op::Entry, Op::Prob, Op::Expect, Op::Covariance, Op::Sum, Op::Integral, Op::Derivative, Op::Density];

impl<'a> UniversalFact<'a> {
    pub fn new(terms: &TermArena<'a>, theorem: Theorem<'a>) -> Self {
        let (mut body, mut shapes, mut triggers) = (theorem.from(), Vec::new(), Vec::new());
        while let (Op::ForAll, &[f]) = body.view() {
            body = terms.apply_lambda(f, terms.make_variable(Op::Metavariable, shapes.len(), f.domain().shape()));
            shapes.push(f.domain().shape());
        }
        body.walk(&mut |part| {
            let complete = part.has(Op::Metavariable) && part.find_all(Op::Metavariable).len() == shapes.len();
            if complete && part.loose_depth() == 0 && INDEX_KEYS.contains(&part.op()) {
                triggers.push(part);
                if let (Op::Prob, &[measure, events, given]) = part.view() {
                    let (both, none) = (terms.make(Op::Events, &[events, given]), terms.make(Op::Events, &[]));
                    triggers.extend((given != none).then(|| terms.make(Op::Prob, &[measure, both, none])));
                }
            }
            complete
        });
        let left = body.domain();
        let is_recurrence =
            body.op() == Op::Eq && left.op() == Op::Apply && !shapes.is_empty() && body.body().contains(left.domain());
        triggers.retain(|&trigger| !is_recurrence || trigger == left);
        UniversalFact { theorem, body, shapes, triggers, is_recurrence }
    }

    /// The values for which `pattern` is `term`.
    pub fn match_pattern(&self, terms: &'a TermArena<'a>, pattern: Term<'a>, term: Term<'a>) -> Option<Vec<Term<'a>>> {
        let fit = |index: usize, value: Term<'a>, _: &mut Values<'a>| {
            self.shapes[index] == value.shape() && !value.is_infinite()
        };
        let mut found = None;
        (pattern.op() == term.op()).then(|| {
            Matcher { terms, fit: &fit }.find_matches(pattern, term, self.shapes.len(), &mut |values| {
                found = values.iter().copied().collect();
                found.is_some()
            })
        });
        found
    }
}

/// A fact about a local is only of use where that local is in scope.
pub fn is_applicable<'a>(fact: Theorem<'a>, term: Term<'a>) -> bool {
    let about_local = |hypothesis: &&Term<'a>| hypothesis.op() == Op::In && hypothesis.domain().op() == Op::Local;
    fact.hypotheses().iter().filter(about_local).all(|membership| term.contains(membership.domain()))
}

impl<'a> Prover<'_, 'a> {
    pub fn start_from(&mut self, fact: Theorem<'a>) {
        self.facts.starting.push(fact);
        self.add_fact(fact);
    }

    pub fn add_fact(&mut self, fact: Theorem<'a>) {
        let (kernel, claim) = (self.kernel, fact.from());
        if claim.op() == Op::True || self.facts.stated.contains_key(&claim) {
            return;
        }
        self.facts.stated.insert(claim, fact);
        match claim.view() {
            (Op::And, parts) => (0..parts.len())
                .filter_map(|index| kernel.extract_conjunct(fact, index))
                .for_each(|part| self.add_fact(part)),
            (Op::ForAll, _) => self.facts.general.push(Rc::new(UniversalFact::new(self.terms, fact))),
            (op, &[left, right]) if op.is_comparison() => {
                if op != Op::Eq && right.is_zero() {
                    self.facts.stated_signs.entry(left).or_default().push(fact);
                }
                self.equations.stated.extend((op == Op::Eq).then_some(fact));
                self.facts.unread.extend(left.is_scalar().then_some(fact));
            }
            (Op::Implies, &[premise, _]) if self.facts.granted => {
                let step = self
                    .prove_goal(premise)
                    .and_then(|truth| self.rewrite_arguments(claim, &mut |_, arg| (arg == premise).then_some(truth)));
                let step = step.and_then(|step| kernel.compose(step, kernel.compute(step.to())?));
                step.and_then(|step| kernel.rewrite_fact(fact, step))
                    .into_iter()
                    .for_each(|conclusion| self.add_fact(conclusion));
            }
            _ => {
                self.facts.others.push(fact);
                kernel
                    .compute(claim)
                    .and_then(|step| kernel.rewrite_fact(fact, step))
                    .into_iter()
                    .for_each(|plainer| self.add_fact(plainer));
            }
        }
    }

    /// A general fact at these values.
    pub fn specialise_fact(&mut self, fact: Theorem<'a>, values: &[Term<'a>]) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        values
            .iter()
            .try_fold(fact, |fact, &value| kernel.specialise(fact, value, &mut |member| self.prove_goal(member)))
    }

    /// Learns all that the general facts say of `term` and of the locals in it.
    pub fn instantiate_facts_for(&mut self, term: Term<'a>) {
        if !std::mem::replace(&mut self.facts.granted, true) {
            self.kernel.get_granted().iter().for_each(|&condition| self.add_fact(condition));
        }
        let relevant = term.op() == Op::Local || INDEX_KEYS.contains(&term.op());
        if term.op().is_leaf() && !relevant || !self.facts.met.insert(term) {
            return;
        }
        if term.level() > 0 {
            term.find_all(Op::Local).into_iter().for_each(|local| self.instantiate_facts_for(local));
        }
        if term.op() == Op::Local {
            self.add_fact(self.kernel.assume_membership(term));
        }
        for general in if relevant { self.facts.general.clone() } else { Vec::new() } {
            if general.is_recurrence
                && !(term.op() == Op::Apply
                    && term.domain() == general.body.domain().domain()
                    && self.follows_another(term))
            {
                continue;
            }
            let whole_domain = term.op() == Op::Local
                && general.shapes.len() == 1
                && general.theorem.from().body().domain() == term.domain();
            let mut instances: Vec<_> = general
                .triggers
                .iter()
                .filter_map(|&trigger| general.match_pattern(self.terms, trigger, term))
                .collect();
            instances.extend((whole_domain && general.triggers.is_empty()).then(|| vec![term]));
            for values in instances {
                self.specialise_fact(general.theorem, &values).into_iter().for_each(|instance| self.add_fact(instance));
            }
        }
    }

    /// Whether the problem also has an earlier member of this family, or a call with a smaller argument.
    fn follows_another(&mut self, member: Term<'a>) -> bool {
        let premises = self.facts.starting.iter().filter(|fact| !fact.hypotheses().is_empty()).map(|fact| fact.from());
        let others: Vec<_> = premises.chain([self.kernel.claim]).flat_map(|whole| whole.find_all(Op::Apply)).collect();
        let is_ahead = |index: Term<'a>| index.parts(Op::Add).iter().any(|part| part.integer() > Some(0));
        let mut is_before = |other: &Term<'a>| match other.loose_depth() {
            0 if member.body().is_scalar() && other.body().is_scalar() => {
                let gap = self.normalise(self.terms.sub(member.body(), other.body())).to();
                matches!(gap.integer(), Some(1..=8)) || gap.integer().is_none() && self.kernel.claim.contains(member)
            }
            _ => member.level() > 0 && is_ahead(member.body()) || self.kernel.claim.contains(member),
        };
        others.iter().filter(|other| other.domain() == member.domain() && **other != member).any(&mut is_before)
    }

    /// Learns what the facts about two different members of a family say of each pair of these.
    pub fn meet_pairs(&mut self, members: &[Term<'a>]) {
        let indices: Vec<Term<'a>> =
            members.iter().filter(|member| member.op() == Op::Apply).map(|member| member.body()).collect();
        for general in self
            .facts
            .general
            .clone()
            .into_iter()
            .filter(|general| general.shapes.len() == 2 && general.body.has(Op::Independent))
        {
            for pair in indices.iter().flat_map(|&i| indices.iter().map(move |&j| [i, j])).filter(|[i, j]| i != j) {
                self.specialise_fact(general.theorem, &pair).into_iter().for_each(|instance| self.add_fact(instance));
            }
        }
    }

    pub fn read_facts_on(&mut self, term: Term<'a>, enough: &dyn Fn(Signs) -> bool) {
        self.read_facts_up_to(usize::MAX, term, enough);
    }

    /// Reads the comparisons up to a size that may bear on `term`, shortest first, until `enough` is known of its sign.
    pub fn read_facts_up_to(&mut self, size: usize, term: Term<'a>, enough: &dyn Fn(Signs) -> bool) {
        while !enough(Signs::from_theorem(self.known_sign(term), term)) {
            budget::charge_scan(self.facts.unread.len());
            // A longer fact waits for the one that is being read, on which its normal form may depend.
            let longest = self.facts.reading.unwrap_or(usize::MAX).min(size);
            let bears = |(_, fact): &(usize, &Theorem<'a>)| {
                fact.from().size() <= longest && fact.from().may_overlap(term) && is_applicable(**fact, term)
            };
            let Some((position, _)) =
                self.facts.unread.iter().enumerate().filter(bears).min_by_key(|(_, fact)| fact.from().size())
            else {
                return;
            };
            let fact = self.facts.unread.swap_remove(position);
            let outer = self.facts.reading.replace(fact.from().size() + 4);
            self.in_view(View::Plain, |prover| prover.read_fact(fact));
            self.facts.reading = outer;
            for open in std::mem::take(&mut self.facts.provisional) {
                self.signs.remove(&open);
                self.decided.remove(&open);
            }
        }
    }

    pub fn known_sign(&self, term: Term<'a>) -> Option<Theorem<'a>> {
        let known = self.facts.signs.get(&term)?.iter().copied().filter(|&fact| is_applicable(fact, term));
        known.map(Some).fold(None, |all, fact| self.combine_signs(term, all, fact))
    }

    fn read_fact(&mut self, fact: Theorem<'a>) -> Option<()> {
        let (kernel, op) = (self.kernel, fact.from().op());
        let fact = kernel.rewrite_fact(fact, kernel.rewrite_as_difference(fact.from())?)?;
        let written = fact.from().domain();
        // Factors are read as they are written too, since multiplying out hides them.
        if matches!(written.op(), Op::Mul | Op::Pow) {
            self.record_factors(fact);
        }
        let unfolded = (op != Op::Eq)
            .then(|| self.unfold_definitions(written))
            .flatten()
            .and_then(|step| self.normalise_after(step));
        let joint = written
            .has(Op::Prob)
            .then(|| self.in_view(View::Expanded, |prover| prover.try_normalise(written)))
            .flatten();
        for step in [Some(self.normalise(written)), unfolded, joint].into_iter().flatten() {
            let step = self.left_side(op, step)?;
            self.record_fact(kernel.rewrite_fact(fact, step)?);
        }
        Some(())
    }

    /// Keeps a fact `term ⋈ 0` in normal form, and what it says of the factors of `term`.
    fn record_fact(&mut self, fact: Theorem<'a>) -> Option<()> {
        let (op, term) = (fact.from().op(), fact.from().domain());
        let signs = Signs::of_relation(op)?;
        if term.op() == Op::Number {
            self.facts
                .others
                .extend(self.kernel.compute(fact.from()).and_then(|verdict| self.kernel.rewrite_fact(fact, verdict)));
            return None;
        }
        (!Signs::from_theorem(self.known_sign(term), term).is_subset(signs)).then_some(())?;
        self.facts.signs.entry(term).or_default().push(fact);
        self.signs.remove(&term);
        if term.op() != Op::Add {
            return self.record_factors(fact);
        }
        let polynomial = self.read_polynomial(term)?;
        budget::charge_scan(self.facts.sums.len());
        // Each fact that is kept for adding makes every later search wider.
        let repeated = self.facts.sums.iter().filter(|other| is_applicable(other.theorem, term)).find_map(|other| {
            polynomial
                .ratio_to(&other.polynomial)
                .filter(|ratio| Signs::of_number(ratio).multiply(other.signs).is_subset(signs))
        });
        let is_strict = matches!(op, Op::Lt | Op::Gt) && !repeated.as_ref().is_some_and(|ratio| ratio.abs().is_one());
        let may_be_whole = is_strict && self.has_whole_parts(&polynomial);
        if repeated.is_none() {
            self.facts.sums.push(Rc::new(Comparison { theorem: fact, sum: term, polynomial, signs }));
        }
        if let Some(whole) = may_be_whole.then(|| self.one_apart(fact)).flatten() {
            self.read_fact(whole);
        }
        let factors = self.factorise_sum(term, false)?;
        let step = self.restate(term, factors)?;
        let step = self.left_side(op, step)?;
        self.record_factors(self.kernel.rewrite_fact(fact, step)?)
    }

    fn record_factors(&mut self, fact: Theorem<'a>) -> Option<()> {
        let whole = Some(fact.from().domain()).filter(|whole| matches!(whole.op(), Op::Mul | Op::Pow | Op::Abs))?;
        let varying = whole.args().iter().filter(|arg| arg.op() != Op::Number).count();
        let known: Vec<_> =
            whole.args().iter().map(|&arg| (varying > 1).then(|| self.prove_sign(arg)).flatten()).collect();
        for (index, &part) in whole.args().iter().enumerate().filter(|(_, part)| !part.is_constant()) {
            let Some(about_part) = self.kernel.sign_of_part(fact, index, &known) else { continue };
            if !Signs::from_theorem(known[index], part).is_subset(Signs::from_theorem(Some(about_part), part)) {
                self.equations.stated.extend((about_part.from().op() == Op::Eq).then_some(about_part));
                self.run_nested(|prover| prover.read_fact(about_part));
            }
        }
        Some(())
    }

    fn has_whole_parts(&mut self, sum: &Polynomial<'a>) -> bool {
        let integers = self.terms.make(Op::Integers, &[]);
        let mut factors = sum.0.iter().flat_map(|(monomial, _)| &monomial.factors);
        sum.0.iter().all(|(_, coefficient)| coefficient.is_integer())
            && factors.all(|(atom, _)| self.prove_goal(self.terms.make(Op::In, &[*atom, integers])).is_some())
    }

    /// A strict comparison of integers, as the weak one that is tighter by 1.
    fn one_apart(&mut self, fact: Theorem<'a>) -> Option<Theorem<'a>> {
        let name = if fact.from().op() == Op::Gt { "integer-above" } else { "integer-below" };
        let truth = self.instantiate_named_rule(name, &[("n", fact.from().domain())], &mut |prover, claim| {
            if claim == fact.from() { Some(fact) } else { prover.prove_goal(claim) }
        })?;
        let kernel = self.kernel;
        kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition))
    }
}
