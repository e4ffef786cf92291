//! Decides how each fact is made to hold: by definition, by drawing within bounds, by solving, or by luck.

use super::isolate::{Isolated, isolate_symbols};
use super::usage::each_leaf;
use super::{Clause, Head, ValueRange, split_clauses};
use crate::refute::probability::Network;
use crate::term::{Op, Term, TermArena, TermList};
use rustc_hash::{FxHashMap, FxHashSet};

/// How equations are met. A search turns to the later ones when the first finds no point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EquationStrategy {
    /// Rearrange each into the definition of a symbol.
    Define,
    /// Solve numerically where that can be done, and keep to the domains of logarithms and roots.
    Solve,
    /// For facts that [`super::Opaque`] has simplified: meet a universal equation at a few instances only.
    Pretend,
}

/// Something that is known of a symbol whose arguments fit `pattern`.
#[derive(Clone, Debug)]
pub struct Rule<'a> {
    /// Its atom is the definition's value, the bound or the set.
    pub clause: Clause<'a>,
    pub pattern: TermList<'a>,
    pub is_entry: bool,
    /// Whether its atom needs the same symbol at a lower index.
    pub is_recurrence: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    Convex,
    Increasing,
}

#[derive(Debug, Default)]
pub struct SymbolProperties<'a> {
    pub definitions: Vec<Rule<'a>>,
    pub bounds: Vec<(Op, Rule<'a>)>,
    pub sets: Vec<Rule<'a>>,
    /// A sum or integral of the symbol, as an equation with its total on the right.
    pub total: Option<Clause<'a>>,
    /// With whether it is the function's negative that has this form.
    pub curve: Option<(Curve, bool)>,
    /// [`Op::PositiveDefinite`] or [`Op::PositiveSemidefinite`].
    pub definite: Option<Op>,
    pub is_symmetric: bool,
    pub is_integer: bool,
    pub is_size: bool,
    pub is_exponent: bool,
    /// What it is kept within, besides its bounds.
    pub range: Option<ValueRange>,
    pub inverse_of: Option<Term<'a>>,
    /// A function that is not smooth is a table, with an unrelated value at each argument.
    pub is_smooth: bool,
    pub dies_away: bool,
}

/// What is left to do about a fact at each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactStatus {
    /// It holds by construction. A look at one instance notices if it contradicts another.
    Built,
    /// It is an equation that holds by construction wherever no other fact gets in its way.
    Defined,
    Solved,
    Checked,
}

pub struct Check<'a> {
    pub clause: Clause<'a>,
    pub proposition: Term<'a>,
    pub standing: FactStatus,
}

pub struct Plan<'a> {
    traits: FxHashMap<Term<'a>, SymbolProperties<'a>>,
    plain: SymbolProperties<'a>,
    pub checks: Vec<Check<'a>>,
    pub network: Network<'a>,
    pub approach: EquationStrategy,
    /// Why some fact is left out. A point then proves nothing against the claim.
    pub left_out: Option<&'static str>,
    /// Whether evaluation takes quadrature or optimisation, so that sizes and values must stay small.
    pub is_costly: bool,
    /// Whether it takes those or extrapolation, none of which can be trusted at extreme values.
    pub is_numerical: bool,
    /// Whether `exp`, `log` and the like of a square matrix are matrix functions, and not entrywise.
    pub uses_matrix_functions: bool,
    /// The sizes of the first few numbers in the first parameters of distributions, which are often their means.
    pub reference_points: Vec<f64>,
}

impl<'a> Rule<'a> {
    pub fn new(clause: &Clause<'a>, head: &Head<'a>, value: Term<'a>) -> Rule<'a> {
        let is_recurrence =
            iter_uses(value, head.symbol).any(|used| sum_offsets(&used.arguments) < sum_offsets(&head.arguments));
        Rule {
            clause: clause.with_atom(value),
            pattern: head.arguments.clone(),
            is_entry: head.is_entry,
            is_recurrence,
        }
    }
}

/// Whether the arguments settle every parameter that `value` needs.
pub(super) fn determines_parameters(arguments: &[Term<'_>], value: Term<'_>) -> bool {
    let mut needed = (0..value.loose_depth()).filter(|&index| value.mentions_bound(index));
    needed.all(|index| arguments.iter().any(|argument| argument.mentions_bound(index)))
}

/// The sum of the numbers added to the arguments: 1 for `x_{t+1}`.
pub(super) fn sum_offsets(arguments: &[Term<'_>]) -> i64 {
    let numbers = arguments.iter().flat_map(|argument| argument.parts(Op::Add)).filter_map(|part| part.integer());
    numbers.fold(0, i64::saturating_add)
}

/// Each position in `term` where a family or function is read.
pub(super) fn iter_uses<'a>(term: Term<'a>, symbol: Term<'a>) -> impl Iterator<Item = Head<'a>> {
    let calls = if term.contains(symbol) { term.find_all(Op::Apply) } else { Vec::new() };
    calls.into_iter().filter_map(Head::of).filter(move |used| used.symbol == symbol)
}

impl<'a> Plan<'a> {
    /// `implied` facts are used only for the densities that they give.
    pub fn new(
        terms: &'a TermArena<'a>,
        facts: &[Term<'a>],
        implied: &[Term<'a>],
        claim: Term<'a>,
        approach: EquationStrategy,
    ) -> Self {
        let all: Vec<Term> = facts.iter().copied().chain([claim]).collect();
        let mut plan = Plan {
            traits: FxHashMap::default(),
            plain: SymbolProperties::default(),
            checks: Vec::new(),
            network: Network::default(),
            approach,
            left_out: (approach == EquationStrategy::Pretend).then_some("an equation that could not be solved"),
            is_costly: false,
            is_numerical: false,
            uses_matrix_functions: false,
            reference_points: Vec::new(),
        };
        plan.analyse_usage(&all);
        let (equations, others): (Vec<_>, Vec<_>) =
            split_clauses(terms, facts).into_iter().partition(|clause| clause.atom.op() == Op::Eq);
        let densities: Vec<Term> = implied.iter().copied().filter(|fact| fact.has(Op::Prob)).collect();
        let supports = implied.iter().filter(|fact| fact.op() == Op::In && fact.body().op() == Op::Support);
        let surveyed: Vec<Term> = all.iter().chain(supports).copied().collect();
        plan.note_reference_points(all.iter().chain(&densities));
        plan.network = Network::new(terms, &surveyed, &others, &split_clauses(terms, &densities));
        for clause in others {
            match clause.atom.op() {
                Op::Independent | Op::Follows => {}
                _ => {
                    let clause = clause.within_supports(terms);
                    let standing = plan.add_constraint(terms, &clause);
                    plan.add_check(terms, clause, standing);
                }
            }
        }
        plan.plan_equations(terms, equations, &all);
        plan.mark_formula_bounds_uncertain();
        plan.network.omits_correlation = facts.iter().any(|&fact| plan.states_unmodelled_correlation(fact));
        plan.finish_network(terms);
        plan.steer_parameters(terms, claim);
        if approach != EquationStrategy::Define {
            all.iter().for_each(|&term| plan.steer_into_domain(terms, term));
        }
        plan
    }

    pub fn get_traits(&self, symbol: Term<'a>) -> &SymbolProperties<'a> {
        self.traits.get(&symbol).unwrap_or(&self.plain)
    }

    pub fn traits_mut(&mut self, symbol: Term<'a>) -> &mut SymbolProperties<'a> {
        self.traits.entry(symbol).or_default()
    }

    pub fn iter_definitions(&self) -> impl Iterator<Item = Term<'a>> {
        self.traits.values().flat_map(|traits| &traits.definitions).map(|rule| rule.clause.atom)
    }

    pub(super) fn add_check(&mut self, terms: &TermArena<'a>, clause: Clause<'a>, standing: FactStatus) {
        self.checks.push(Check { proposition: clause.to_proposition(terms), clause, standing });
    }

    /// Takes what it can from a fact that is no equation.
    pub(super) fn add_constraint(&mut self, terms: &'a TermArena<'a>, clause: &Clause<'a>) -> FactStatus {
        let (op, args) = clause.atom.view();
        let head = args.first().and_then(|&first| Head::of(first));
        let built = match (op, args, head) {
            (Op::In, &[_, set], Some(head)) if set.op().is_optimiser() => {
                self.traits_mut(head.symbol).definitions.push(Rule::new(clause, &head, set));
                true
            }
            (Op::In, &[_, set], Some(head)) if set.op() == Op::Integers => {
                self.traits_mut(head.symbol).is_integer = true;
                true
            }
            (Op::In, &[_, set], Some(head)) if determines_parameters(&head.arguments, set) => {
                self.traits_mut(head.symbol).sets.push(Rule::new(clause, &head, set));
                true
            }
            (Op::PositiveDefinite | Op::PositiveSemidefinite, _, Some(head)) => {
                let definite = &mut self.traits_mut(head.symbol).definite;
                *definite = Some(definite.map_or(op, |earlier| earlier.min(op)));
                true
            }
            _ if self.shape_curve(clause) => return FactStatus::Built,
            (Op::Lt | Op::Le | Op::Gt | Op::Ge, ..) => self.add_bounds(terms, clause),
            _ => false,
        };
        if built && !clause.domains.is_empty() { FactStatus::Built } else { FactStatus::Checked }
    }

    /// Makes an unspecified function convex, concave or monotone if the clause says that it is.
    fn shape_curve(&mut self, clause: &Clause<'a>) -> bool {
        let function = |term: Term<'a>| {
            Head::of(term).filter(|head| head.is_general() && !head.is_entry && head.arguments.len() == 1)
        };
        let falls = |op: Op| matches!(op, Op::Lt | Op::Le);
        let (head, curve, negated) = match (clause.atom.view(), &clause.guards[..]) {
            ((Op::Convex, &[f]), _) => match f.body().view() {
                (Op::Mul, &[sign, inner]) if sign.integer() == Some(-1) => (function(inner), Curve::Convex, true),
                _ => (function(f.body()), Curve::Convex, false),
            },
            ((op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), &[slope, zero]), _)
                if zero.is_zero() && slope.loose_depth() > 0 =>
            {
                let (Op::Derivative, &[f, _]) = slope.view() else { return false };
                match f.body().view() {
                    (Op::Derivative, &[inner, _]) => (function(inner.body()), Curve::Convex, falls(op)),
                    _ => (function(f.body()), Curve::Increasing, falls(op)),
                }
            }
            ((op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), &[a, b]), &[guard])
                if (Op::Lt..=Op::Ge).contains(&guard.op()) =>
            {
                let (Some(a), Some(b)) = (function(a), function(b)) else { return false };
                let fits = a.symbol == b.symbol && guard.args() == [a.arguments[0], b.arguments[0]];
                (fits.then_some(a), Curve::Increasing, falls(op) != falls(guard.op()))
            }
            _ => return false,
        };
        let Some(traits) = head.map(|head| self.traits_mut(head.symbol)) else { return false };
        traits.is_smooth = true;
        *traits.curve.get_or_insert((curve, negated)) == (curve, negated)
    }

    /// Bounds each symbol that can be isolated. True if that alone makes the inequality hold everywhere.
    pub(super) fn add_bounds(&mut self, terms: &'a TermArena<'a>, clause: &Clause<'a>) -> bool {
        let (op, &[left, right]) = clause.atom.view() else { return false };
        let (less, more) = if matches!(op, Op::Gt | Op::Ge) { (right, left) } else { (left, right) };
        if matches!(more.op(), Op::Prob | Op::Density) && less.is_zero() {
            return true;
        }
        let mut built = false;
        for Isolated { head, op, value, steps } in isolate_symbols(terms, op, left, right) {
            if determines_parameters(&head.arguments, value) && !value.contains(head.symbol) && !value.is_random() {
                built |= steps == 0 && (head.is_general() || value.loose_depth() == 0);
                let mut rule = Rule::new(clause, &head, value);
                if value.loose_depth() == 0 && !clause.domains.is_empty() && !head.is_general() {
                    // Which arguments `f(x_i) > 0` speaks of is hard to tell, so take all.
                    let count = head.arguments.len();
                    rule.clause = Clause { domains: vec![terms.reals(); count], guards: Vec::new(), atom: value };
                    rule.pattern = (0..count).map(|k| terms.make_variable(Op::Bound, k, value.shape())).collect();
                }
                self.traits_mut(head.symbol).bounds.push((op, rule));
            }
        }
        built
    }

    /// `g(x) > 0` no longer holds by construction once `g` is defined in terms of a random curve.
    fn mark_formula_bounds_uncertain(&mut self) {
        let is_curve = |leaf: Term<'a>| self.get_traits(leaf).is_smooth && self.get_traits(leaf).definitions.is_empty();
        let is_formula = |side: &Term<'a>| {
            let definitions = Head::of(*side).map_or(&[][..], |head| &self.get_traits(head.symbol).definitions);
            definitions.iter().any(|rule| self.depends_on(rule.clause.atom, &is_curve))
        };
        let is_bound = |check: &Check<'a>| {
            check.standing == FactStatus::Built && (Op::Lt..=Op::Ge).contains(&check.clause.atom.op())
        };
        let is_doubtful =
            |&k: &usize| is_bound(&self.checks[k]) && self.checks[k].clause.atom.args().iter().any(is_formula);
        for k in (0..self.checks.len()).filter(is_doubtful).collect::<Vec<_>>() {
            self.checks[k].standing = FactStatus::Checked;
        }
    }

    /// Whether working out `term` may need `name`.
    pub fn depends_on(&self, term: Term<'a>, expected: &impl Fn(Term<'a>) -> bool) -> bool {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![term], false);
        while let Some(term) = pending.pop().filter(|_| !found) {
            each_leaf(term, &mut |leaf| {
                found |= expected(leaf);
                if seen.insert(leaf) {
                    let traits = self.get_traits(leaf);
                    pending.extend(traits.definitions.iter().map(|rule| rule.clause.atom));
                    pending.extend(self.network.iter_density_formulas(leaf));
                }
            });
        }
        found
    }
}
