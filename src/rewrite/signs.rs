//! The sign of a term: from its parts, from the rule set and from the facts, the cheapest source first.

use super::factor::atoms_of;
use super::facts::is_applicable;
use super::prover::{Prover, Step, View};
use crate::kernel::axioms::{self, RuleKind};
use crate::kernel::{Algebra, Signs, Theorem};
use crate::term::{Op, Term};
use smallvec::SmallVec;

/// How many facts may be added up for a side condition.
const MAX_SIDE_CONDITION_FACTS: usize = 2;

/// A fact is short if it has at most this many nodes more than the term that it is asked about.
const SHORT_FACT: usize = 6;

pub fn is_settled(signs: Signs) -> bool {
    [Signs::POSITIVE, Signs::NEGATIVE, Signs::ZERO].contains(&signs)
}

/// Where a sign may come from, in the order in which they are asked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    EvidentForm,
    Stated,
    ShortFacts,
    Form,
    Rewriting,
    Adding,
    LongFacts,
}

const SOURCES: [Source; 7] = [
    Source::EvidentForm,
    Source::Stated,
    Source::ShortFacts,
    Source::Form,
    Source::Rewriting,
    Source::Adding,
    Source::LongFacts,
];

/// How far the search for one term's sign has got. It goes on from there when more is wanted.
#[derive(Clone, Copy, Default)]
pub struct Progress<'a> {
    best: Option<Theorem<'a>>,
    /// How many sources have been asked.
    asked: usize,
}

/// Whether as much is known of a sign as the asker needs.
type SignPredicate<'e> = &'e dyn Fn(Signs) -> bool;

impl<'k, 'a> Prover<'k, 'a> {
    pub fn signs_of(&mut self, term: Term<'a>) -> Signs {
        Signs::from_theorem(self.prove_sign(term), term)
    }

    /// A proof of `term ⋈ 0` that says as much as can be found cheaply. A number needs none.
    pub fn prove_sign(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.sign_until(term, Source::LongFacts, &is_settled)
    }

    /// A proof about the sign of `term` that, if it can, says whether the sign is among these.
    pub fn sign_against(&mut self, term: Term<'a>, allowed: Signs) -> Option<Theorem<'a>> {
        self.sign_until(term, Source::LongFacts, &|signs| {
            signs.is_subset(allowed) || signs.is_subset(allowed.complement())
        })
    }

    pub fn has_sign(&mut self, term: Term<'a>, allowed: Signs) -> bool {
        Signs::from_theorem(self.sign_against(term, allowed), term).is_subset(allowed)
    }

    #[inline]
    fn sign_until(&mut self, term: Term<'a>, last: Source, enough: SignPredicate<'_>) -> Option<Theorem<'a>> {
        if term.op() == Op::Number || !term.is_scalar() {
            return None;
        }
        let known = self.signs.get(&term).copied().unwrap_or_default();
        if known.asked > last as usize || known.best.is_some() && enough(Signs::from_theorem(known.best, term)) {
            return known.best;
        }
        self.run_nested(|prover| prover.in_view(View::Plain, |prover| prover.find_sign(term, known, last, enough)))
            .or(known.best)
    }

    fn find_sign(
        &mut self,
        term: Term<'a>,
        known: Progress<'a>,
        last: Source,
        enough: SignPredicate<'_>,
    ) -> Option<Theorem<'a>> {
        let Progress { mut best, mut asked } = known;
        // A multiple has no sign but that which its parts give it.
        let is_multiple = matches!(term.view(), (Op::Mul, [number, _]) if number.op() == Op::Number);
        while asked <= last as usize && !enough(Signs::from_theorem(best, term)) {
            let source = SOURCES[asked];
            asked += 1;
            if !is_multiple || matches!(source, Source::EvidentForm | Source::Stated | Source::Form) {
                // A question that leads back to this term ends there.
                self.signs.insert(term, Progress { best, asked: SOURCES.len() });
                let found = self.query_sign_source(source, term, enough);
                best = self.combine_signs(term, best, found);
                // These stop as soon as they may, so they may have more to give.
                let is_lazy = matches!(source, Source::ShortFacts | Source::Rewriting | Source::LongFacts);
                asked -= usize::from(is_lazy && enough(Signs::from_theorem(best, term)));
            }
        }
        let signs = Signs::from_theorem(best, term);
        if is_settled(signs) {
            asked = SOURCES.len();
        } else if self.facts.is_reading() {
            self.facts.provisional.push(term);
        }
        if matches!(term.op(), Op::Symbol | Op::Apply | Op::Prob | Op::Entry)
            && asked == SOURCES.len()
            && !is_settled(signs)
            && !signs.is_subset(Signs::POSITIVE.complement())
        {
            self.abduced_conditions.push(self.against_zero(Op::Gt, term));
        }
        self.signs.insert(term, Progress { best, asked });
        best
    }

    fn query_sign_source(&mut self, source: Source, term: Term<'a>, enough: SignPredicate<'_>) -> Option<Theorem<'a>> {
        let is_arithmetic = matches!(term.op(), Op::Add | Op::Mul | Op::Pow) && Algebra::is_interpreted(term);
        match source {
            Source::EvidentForm => {
                self.sign_by_form(term, &mut |prover, part| prover.sign_until(part, Source::Stated, &is_settled))
            }
            Source::Stated if term.op().is_leaf() => self.sign_by_facts(term, &is_settled),
            Source::Stated => self.stated_sign(term),
            Source::ShortFacts => (!term.op().is_leaf()).then(|| self.sign_by_facts(term, enough))?,
            Source::Form => is_arithmetic.then(|| self.sign_by_form(term, &mut Self::prove_sign))?,
            Source::Rewriting => self.sign_by_rewriting(term, enough),
            Source::Adding => self.sign_of_sum(term),
            Source::LongFacts => self.sign_by_longer_facts(term, enough),
        }
    }

    /// All that two proofs say, with only one of them if the other adds nothing.
    pub fn combine_signs(
        &self,
        term: Term<'a>,
        first: Option<Theorem<'a>>,
        second: Option<Theorem<'a>>,
    ) -> Option<Theorem<'a>> {
        let (a, b) = (Signs::from_theorem(first, term), Signs::from_theorem(second, term));
        match (a.is_subset(b), b.is_subset(a)) {
            (true, _) => first,
            (_, true) => second,
            _ => self.kernel.sign_from_both(term, first?, second?).or(first),
        }
    }

    /// `of_part` gives the signs of the parts of a sum, product or power.
    pub fn sign_by_form(&mut self, term: Term<'a>, of_part: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        let mut best = match term.op() {
            Op::Add | Op::Mul | Op::Pow if Algebra::is_interpreted(term) => {
                let parts: SmallVec<_, 8> = term.args().iter().map(|&arg| of_part(self, arg)).collect();
                kernel.sign_from_parts(term, &parts)
            }
            Op::Prob | Op::Density => kernel.density_sign(term),
            Op::Local if let (Op::Span, &[a, b]) = term.domain().view() => self.instantiate_named_rule(
                "between-positive",
                &[("x", term), ("a", a), ("b", b)],
                &mut Self::prove_goal,
            ),
            _ => None,
        };
        if matches!(term.op(), Op::MatMul | Op::Trace) {
            best = self.quadratic_form(term);
        }
        for rule in axioms::find_by_heading(RuleKind::Sign, term.op()) {
            let statement = rule.statement()?;
            let so_far = Signs::from_theorem(best, term);
            if !is_settled(so_far) && !so_far.is_subset(Signs::of_relation(statement.from.op())?) {
                let instance = self.find_instance(rule, statement.from.domain(), term, &[], &mut Self::prove_goal);
                let found = instance.and_then(|instance| {
                    kernel.compose(
                        kernel.rearrange(self.against_zero(statement.from.op(), term), instance.from())?,
                        instance,
                    )
                });
                best = self.combine_signs(term, best, found);
            }
        }
        // A sum of squares or a quadratic form shows its sign only as it is written.
        let hides = matches!(term.op(), Op::Add | Op::MatMul) && term.args().iter().any(|arg| arg.has(Op::Add));
        if let Some(fact) = best
            .filter(|_| hides)
            .and_then(|truth| kernel.prove_from_truth(truth, &mut |condition| self.prove_goal(condition)))
        {
            self.add_fact(fact);
        }
        best
    }

    /// What a fact says of this very term.
    fn stated_sign(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.instantiate_facts_for(term);
        let stated =
            self.facts.stated_signs.get(&term).into_iter().flatten().filter(|&&fact| is_applicable(fact, term));
        stated.fold(self.known_sign(term), |all, &fact| self.combine_signs(term, all, Some(fact)))
    }

    fn sign_by_facts(&mut self, term: Term<'a>, enough: SignPredicate<'_>) -> Option<Theorem<'a>> {
        let stated = self.stated_sign(term);
        if enough(Signs::from_theorem(stated, term)) || self.try_normalise(term).is_some() {
            return stated;
        }
        atoms_of(term).into_iter().for_each(|atom| self.instantiate_facts_for(atom));
        self.read_facts_up_to(term.size() + SHORT_FACT, term, enough);
        self.combine_signs(term, stated, self.known_sign(term))
    }

    /// Long facts come last: their normal forms may depend on this very sign.
    fn sign_by_longer_facts(&mut self, term: Term<'a>, enough: SignPredicate<'_>) -> Option<Theorem<'a>> {
        let unread = self.try_normalise(term).is_none().then_some(self.facts.unread.len())?;
        self.read_facts_on(term, enough);
        let known = (self.facts.unread.len() != unread).then(|| self.known_sign(term))?;
        let added = (!enough(Signs::from_theorem(known, term))).then(|| self.sign_of_sum(term)).flatten();
        self.combine_signs(term, known, added)
    }

    fn sign_by_rewriting(&mut self, term: Term<'a>, enough: SignPredicate<'_>) -> Option<Theorem<'a>> {
        let step = self.try_normalise(term).or_else(|| self.unfold_definitions(term))?;
        let found = self.sign_until(step.to(), Source::LongFacts, enough);
        self.carry_sign(step, found)
    }

    /// The sign of `step.from()`, from a proof about `step.to()`.
    pub fn carry_sign(&mut self, step: Theorem<'a>, found: Option<Theorem<'a>>) -> Option<Theorem<'a>> {
        let found = found.or_else(|| step.to().number().and_then(|_| self.kernel.sign_from_parts(step.to(), &[])))?;
        let step = self.left_side(found.from().op(), step)?;
        self.kernel.compose(step, found)
    }

    fn sign_of_sum(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.try_normalise(term).is_none().then_some(())?;
        let factored = (term.op() == Op::Add).then(|| self.factorise_sum(term, false)).flatten().and_then(|factors| {
            let step = self.restate(term, factors)?;
            let found = self.sign_by_form(factors, &mut Self::prove_sign);
            self.carry_sign(step, found)
        });
        if is_settled(Signs::from_theorem(factored, term)) {
            return factored;
        }
        let added = self.by_adding_facts(term, MAX_SIDE_CONDITION_FACTS);
        self.combine_signs(term, factored, added)
    }
}
