//! What the way a symbol is used says about it.

use super::{Head, Plan};
use crate::term::distributions;
use crate::term::{Op, Shape, Term, TermArena};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Visits the symbols, with those in their sizes, and the labels. One may be visited twice.
pub fn each_leaf<'a>(term: Term<'a>, visit: &mut impl FnMut(Term<'a>)) {
    match term.op() {
        Op::Symbol | Op::Label => {
            visit(term);
            if let Shape::Matrix(rows, columns) = term.shape() {
                each_leaf(rows, visit);
                each_leaf(columns, visit);
            }
        }
        _ if term.size() > 500 => {
            let leaves = [Op::Symbol, Op::Label].into_iter().flat_map(|op| term.find_all(op));
            return leaves.for_each(|leaf| each_leaf(leaf, visit));
        }
        _ => {}
    }
    term.visit_args()
        .iter()
        .filter(|arg| !arg.is_constant() || arg.has(Op::Label))
        .for_each(|&arg| each_leaf(arg, visit));
}

/// Splits the facts into those that share a name with the claim, even indirectly, and the rest.
pub fn partition_connected<'a>(claim: Term<'a>, facts: &[Term<'a>]) -> (Vec<Term<'a>>, Vec<Term<'a>>) {
    if facts.is_empty() {
        return Default::default();
    }
    let mut users: FxHashMap<&str, SmallVec<usize, 4>> = FxHashMap::with_capacity_and_hasher(14, Default::default());
    for (position, &fact) in facts.iter().enumerate() {
        each_leaf(fact, &mut |leaf| users.entry(leaf.name()).or_default().push(position));
    }
    let (mut reached, mut pending) = (vec![false; facts.len()], vec![claim]);
    while let Some(term) = pending.pop() {
        each_leaf(term, &mut |leaf| {
            for position in users.remove(leaf.name()).unwrap_or_default() {
                if !std::mem::replace(&mut reached[position], true) {
                    pending.push(facts[position]);
                }
            }
        });
    }
    let mut reached = reached.into_iter();
    facts.iter().partition(|_| reached.next() == Some(true))
}

/// 0 if `symbol` does not occur, 1 if the term is linear in it, and otherwise more.
pub fn get_degree<'a>(term: Term<'a>, symbol: Term<'a>) -> usize {
    let parts = term.visit_args().iter().map(|&part| get_degree(part, symbol));
    match term.op() {
        _ if term == symbol => 1,
        _ if !term.may_contain(symbol) => 0,
        Op::Mul | Op::MatMul | Op::Hadamard => parts.fold(0, usize::saturating_add),
        Op::Add | Op::Eq | Op::Apply | Op::Entry | Op::Transpose | Op::Trace | Op::Block | Op::Stack => {
            parts.max().unwrap_or(0)
        }
        Op::Lambda | Op::Sum | Op::Integral | Op::Expect | Op::Derivative => parts.max().unwrap_or(0),
        _ => parts.max().unwrap_or(0).saturating_mul(2),
    }
}

/// What encloses a subterm.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct EnclosingContext {
    /// Bit `k` says that `Bound` `k` moves continuously.
    moving: u64,
    /// The same for a variable that runs to infinity in a sum or an integral.
    infinite: u64,
}

fn mentions_any(term: Term<'_>, bits: u64) -> bool {
    (0..term.loose_depth().min(64)).any(|index| bits >> index & 1 == 1 && term.mentions_bound(index))
}

fn is_countable(set: Term<'_>) -> bool {
    match set.view() {
        (Op::Such, &[f]) => is_countable(f.domain()),
        (Op::Support, &[_, known]) => is_countable(known),
        (op, _) => matches!(op, Op::Range | Op::Integers | Op::Finite | Op::Image),
    }
}

const CALCULUS: [Op; 9] = [
    Op::Derivative,
    Op::Limit,
    Op::Integral,
    Op::ArgMax,
    Op::ArgMin,
    Op::Supremum,
    Op::Infimum,
    Op::Convex,
    Op::Distribution,
];

impl<'a> Plan<'a> {
    /// Notes which symbols are sizes, and which functions must be smooth or die away.
    pub(super) fn analyse_usage(&mut self, all: &[Term<'a>]) {
        let has = |op: Op| all.iter().any(|term| term.has(op));
        let calculus = CALCULUS.into_iter().any(has);
        self.is_costly = CALCULUS[2..7].iter().copied().any(has) || has(Op::Expect) || has(Op::Covariance);
        self.is_costly |= has(Op::Prob) && has(Op::Distribution);
        self.is_numerical = self.is_costly || has(Op::Limit) || has(Op::Sum) && has(Op::Infinity);
        let mut seen = FxHashSet::default();
        for &term in all {
            self.study_term(term, EnclosingContext::default(), calculus, &mut seen);
        }
    }

    pub(super) fn note_reference_points<'t>(&mut self, terms: impl Iterator<Item = &'t Term<'a>>)
    where
        'a: 't,
    {
        let means = terms.flat_map(|term| term.find_all(Op::Distribution)).map(Term::domain);
        for size in means.flat_map(|mean| mean.find_all(Op::Number)).filter_map(Term::number).map(|x| x.to_f64().abs())
        {
            if size > 0.0 && self.reference_points.len() < 8 && !self.reference_points.contains(&size) {
                self.reference_points.push(size);
            }
        }
    }

    fn mark_sizes(&mut self, sizes: &[Term<'a>]) {
        for &size in sizes {
            each_leaf(size, &mut |leaf| {
                let traits = self.traits_mut(leaf);
                (traits.is_size, traits.is_integer) = (true, true);
            });
        }
    }

    fn study_term(
        &mut self,
        term: Term<'a>,
        around: EnclosingContext,
        calculus: bool,
        seen: &mut FxHashSet<(Term<'a>, EnclosingContext)>,
    ) {
        if !term.has(Op::Symbol) || term.size() > 64 && !seen.insert((term, around)) {
            return;
        }
        match (term.view(), term.shape()) {
            ((Op::Symbol | Op::Identity | Op::Zero | Op::Space, _), Shape::Matrix(rows, columns)) => {
                self.mark_sizes(&[rows, columns]);
            }
            ((Op::Range, ends) | (Op::Entry, [_, ends @ ..]), _) => {
                for head in ends.iter().flat_map(|end| end.parts(Op::Add)).filter_map(|&part| Head::of(part)) {
                    self.traits_mut(head.symbol).is_integer = true;
                }
            }
            ((Op::Pow, &[_, power]), _) if power.op() == Op::Symbol => self.traits_mut(power).is_exponent = true,
            ((Op::Apply, _), _) if let Some(Head { symbol, arguments, .. }) = Head::of(term) => {
                let traits = self.traits_mut(symbol);
                let moves = |&argument: &Term<'a>| mentions_any(argument, around.moving) || argument.is_random();
                traits.is_smooth |= calculus && arguments.iter().any(moves);
                traits.dies_away |= arguments.iter().any(|&argument| mentions_any(argument, around.infinite));
            }
            _ => {}
        }
        for &part in term.visit_args() {
            let (Op::Lambda, &[domain, body]) = part.view() else {
                self.study_term(part, around, calculus, seen);
                continue;
            };
            let unbounded =
                domain.has(Op::Infinity) || [Op::Reals, Op::Space, Op::Support].map(|op| domain.has(op)) != [false; 3];
            let infinite = matches!(term.op(), Op::Sum | Op::Integral) && unbounded;
            let moving = !is_countable(domain) && term.op() != Op::Sum;
            let inside = EnclosingContext {
                moving: around.moving << 1 | u64::from(moving),
                infinite: around.infinite << 1 | u64::from(infinite),
            };
            self.study_term(domain, around, calculus, seen);
            self.study_term(body, inside, calculus, seen);
        }
    }

    /// Keeps the parameters of the distributions in `term` within their ranges.
    pub(super) fn steer_parameters(&mut self, terms: &'a TermArena<'a>, term: Term<'a>) {
        let distributions =
            term.find_all(Op::Distribution).into_iter().filter(|distribution| distribution.loose_depth() == 0);
        let conditions: Vec<Term> = distributions
            .filter_map(|distribution| distributions::parameter_conditions(terms, distribution))
            .flatten()
            .collect();
        for clause in super::split_clauses(terms, &conditions) {
            self.add_constraint(terms, &clause);
        }
    }

    /// Steers the drawing of symbols towards points where the logarithms and roots in `term` are defined.
    pub(super) fn steer_into_domain(&mut self, terms: &'a TermArena<'a>, term: Term<'a>) {
        for part in [Op::Log, Op::Pow, Op::Arcsin, Op::Arccos].into_iter().flat_map(|op| term.find_all(op)) {
            let (op, inner, limit) = match part.view() {
                (Op::Log, &[inner]) => (Op::Gt, inner, 0),
                (Op::Pow, &[base, power]) if power.number().is_some_and(|n| !n.is_integer()) => (Op::Gt, base, 0),
                (Op::Arcsin | Op::Arccos, &[inner]) => (Op::Lt, terms.make(Op::Abs, &[inner]), 1),
                _ => continue,
            };
            if inner.is_scalar() && inner.size() < 40 {
                let atom = terms.make(op, &[inner, terms.int(limit)]);
                let domains = vec![terms.reals(); inner.loose_depth()];
                self.add_bounds(terms, &super::Clause { domains, guards: Vec::new(), atom });
            }
        }
    }
}
