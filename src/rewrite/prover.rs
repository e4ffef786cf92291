//! The prover's state, and the ways in which it walks a term.

use super::equations::Equations;
use super::facts::Facts;
use super::signs::Progress;
use crate::kernel::{Algebra, Kernel, Polynomial, Theorem};
use crate::term::{Op, Term, TermArena};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// How deep the prover's own calls may nest.
const MAX_DEPTH: usize = 600;

/// How far a normal form goes. Each view does all that the one before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum View {
    Plain,
    /// Densities are joint, and nested sums are in one order.
    Expanded,
    /// Matrix products are sums over entries.
    Entries,
    /// Means are integrals.
    Integrals,
}

pub struct Prover<'k, 'a> {
    pub kernel: &'k Kernel<'a>,
    pub terms: &'a TermArena<'a>,
    pub view: View,
    pub facts: Facts<'a>,
    pub equations: Equations<'a>,
    pub normal_forms: FxHashMap<(View, Term<'a>), Theorem<'a>>,
    /// The sums, products and powers to which no rule applies.
    pub combined: FxHashSet<(View, Term<'a>)>,
    pub decided: FxHashMap<Term<'a>, Option<Theorem<'a>>>,
    pub attempted: FxHashMap<Term<'a>, Option<Theorem<'a>>>,
    pub signs: FxHashMap<Term<'a>, Progress<'a>>,
    pub symmetries: FxHashMap<Term<'a>, Option<Theorem<'a>>>,
    /// Conditions that would have helped, had they been given.
    pub abduced_conditions: Vec<Term<'a>>,
    /// How many costly strategies are under way, one inside another.
    pub effort: usize,
    /// Whether nested sums are being put in order, which must not start again meanwhile.
    pub reordering: bool,
    depth: usize,
}

/// Rewrites one term, or leaves it.
pub type Step<'s, 'k, 'a> = &'s mut dyn FnMut(&mut Prover<'k, 'a>, Term<'a>) -> Option<Theorem<'a>>;

impl<'k, 'a> Prover<'k, 'a> {
    pub fn new(kernel: &'k Kernel<'a>, facts: impl IntoIterator<Item = Theorem<'a>>) -> Self {
        let mut prover = Prover {
            kernel,
            terms: kernel.terms,
            view: View::Plain,
            facts: Facts::default(),
            equations: Equations::default(),
            normal_forms: FxHashMap::with_capacity_and_hasher(100, FxBuildHasher),
            combined: FxHashSet::with_capacity_and_hasher(50, FxBuildHasher),
            decided: FxHashMap::default(),
            attempted: FxHashMap::default(),
            signs: FxHashMap::default(),
            symmetries: FxHashMap::default(),
            abduced_conditions: Vec::new(),
            effort: 0,
            reordering: false,
            depth: 0,
        };
        facts.into_iter().for_each(|fact| prover.start_from(fact));
        prover
    }

    /// Proves `premise ⟹ goal` with a fresh prover, since what this one remembers would be out of date.
    pub fn prove_assuming(&mut self, premise: Term<'a>, goal: Term<'a>) -> Option<Theorem<'a>> {
        self.kernel.spend_fuel(20 + 4 * self.facts.starting.len())?;
        // The premise comes first, so that it is the first to be solved for a symbol.
        let mut inner = Prover::new(
            self.kernel,
            [self.kernel.assume(premise)].into_iter().chain(self.facts.starting.iter().copied()),
        );
        (inner.effort, inner.depth) = (self.effort, self.depth);
        let truth = inner.prove(goal).or_else(|| inner.prove_by_contradiction(premise, goal));
        self.abduced_conditions.append(&mut inner.abduced_conditions);
        self.kernel.introduce_implication(premise, truth?)
    }

    /// Runs `work` one level deeper and for one step of the budget, if there is room.
    pub fn run_nested<R>(&mut self, work: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        self.kernel.spend_fuel(1).filter(|()| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn in_view<R>(&mut self, view: View, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.view, view);
        let result = work(self);
        self.view = outer;
        result
    }

    /// Follows `first` with whatever `next` makes of its result.
    pub fn continue_with(
        &mut self,
        first: Theorem<'a>,
        next: impl FnOnce(&mut Self, Term<'a>) -> Option<Theorem<'a>>,
    ) -> Option<Theorem<'a>> {
        let second = next(self, first.to())?;
        self.kernel.compose(first, second)
    }

    /// Applies `step` to each argument. `None` if that changes nothing.
    pub fn rewrite_arguments(&mut self, term: Term<'a>, step: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        match term.op() {
            Op::Lambda => {
                // A stack's bound is a size, and sizes are compared as they are written.
                let bounded = matches!(term.domain().op(), Op::Range | Op::Span | Op::Finite);
                let domain = bounded.then(|| step(self, term.domain())).flatten().filter(|domain| domain.is_change());
                let moved = domain.and_then(|domain| {
                    kernel.rewrite_under_binder(term, domain, kernel.prove_reflexivity(self.terms.open(term).1))
                });
                let body = self.body(moved.map_or(term, Theorem::to), step);
                moved.zip(body).and_then(|(moved, body)| kernel.compose(moved, body)).or(moved).or(body)
            }
            op if op.is_leaf() || op == Op::Such || op == Op::Support => None,
            op => {
                // It stays empty until an argument changes, which is seldom.
                let mut steps = SmallVec::<Theorem<'a>, 8>::new();
                let unchanged = |steps: &mut SmallVec<_, _>, end| {
                    term.args()[steps.len()..end].iter().for_each(|&arg| steps.push(kernel.prove_reflexivity(arg)))
                };
                for (position, &arg) in term.args().iter().enumerate() {
                    let found = if op == Op::Stack { self.body(arg, step) } else { step(self, arg) };
                    if let Some(found) = found.filter(|found| found.is_change()) {
                        unchanged(&mut steps, position);
                        steps.push(found);
                    }
                }
                (!steps.is_empty()).then_some(())?;
                unchanged(&mut steps, term.args().len());
                kernel.apply_congruence(term, &steps, &mut |condition| self.prove_side_condition(condition))
            }
        }
    }

    /// Applies `step` to the body of a lambda.
    pub fn body(&mut self, lambda: Term<'a>, step: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let body = step(self, self.terms.open(lambda).1).filter(|body| body.is_change())?;
        self.kernel.rewrite_under_binder(lambda, self.kernel.prove_reflexivity(lambda.domain()), body)
    }

    /// Applies `step` to what a sum, integral, derivative or mean acts on.
    pub fn rewrite_operand(&mut self, term: Term<'a>, step: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        let first = term.domain();
        self.rewrite_arguments(term, &mut |prover, arg| match arg.op() {
            _ if arg != first => None,
            Op::Lambda => prover.body(arg, step),
            _ => step(prover, arg),
        })
    }

    /// Applies `step` to the outermost subterms where it works, looking only into those that `may_apply`.
    pub fn rewrite_outermost(
        &mut self,
        term: Term<'a>,
        may_apply: &dyn Fn(Term<'a>) -> bool,
        step: Step<'_, 'k, 'a>,
    ) -> Option<Theorem<'a>> {
        may_apply(term).then_some(())?;
        self.run_nested(|prover| {
            let here = (term.op() != Op::Lambda).then(|| step(prover, term)).flatten();
            here.or_else(|| {
                prover.rewrite_arguments(term, &mut |prover, arg| prover.rewrite_outermost(arg, may_apply, step))
            })
        })
    }

    /// Uses one theorem wherever its left side occurs.
    pub fn replace_subterms(&mut self, term: Term<'a>, step: Theorem<'a>) -> Option<Theorem<'a>> {
        self.rewrite_outermost(term, &|part| part.may_contain(step.from()), &mut |_, part| {
            (part == step.from()).then_some(step)
        })
    }

    /// Runs polynomial arithmetic, to work out what to propose.
    pub fn run_algebra<R>(&mut self, work: impl FnOnce(&mut Algebra<'_, 'a>) -> Option<R>) -> Option<R> {
        let kernel = self.kernel;
        work(&mut Algebra::new(kernel, &mut |claim| self.prove_symmetric(claim.body())))
    }

    pub fn read_polynomial(&mut self, term: Term<'a>) -> Option<Polynomial<'a>> {
        self.run_algebra(|algebra| algebra.expand_term(term))
    }

    /// `from` rewritten as `to`, where they are the same rational function.
    pub fn restate(&mut self, from: Term<'a>, to: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        kernel.rearrange(from, to).or_else(|| kernel.restate(from, to, &mut |condition| self.prove_goal(condition)))
    }

    /// `term ⋈ 0`
    pub fn against_zero(&self, op: Op, term: Term<'a>) -> Term<'a> {
        self.terms.make(op, &[term, self.terms.zero(term.shape())])
    }

    /// Rewrites the left side of `step.from() ⋈ 0`.
    pub fn left_side(&mut self, op: Op, step: Theorem<'a>) -> Option<Theorem<'a>> {
        let comparison = self.against_zero(op, step.from());
        self.kernel
            .apply_congruence(comparison, &[step, self.kernel.prove_reflexivity(comparison.body())], &mut |_| None)
    }
}
