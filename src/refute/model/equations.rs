//! Meets the equations among the facts: as definitions where possible, and else by the solver.

use super::isolate::{Isolated, isolate_symbols};
use super::plan::{determines_parameters, iter_uses, sum_offsets};
use super::{Clause, Curve, EquationStrategy, FactStatus, Head, Plan, Rule};
use crate::term::{Op, Term, TermArena};
use rustc_hash::FxHashSet;

/// The functions in `a(b(t)) = t`.
fn find_inverse_pair<'a>(clause: &Clause<'a>) -> Option<[Term<'a>; 2]> {
    let (Op::Apply, &[a, inner]) = clause.atom.domain().view() else { return None };
    let (Op::Apply, &[b, argument]) = inner.view() else { return None };
    let are_plain = [a, b].iter().all(|function| function.op() == Op::Symbol && function.is_scalar());
    (are_plain && a != b && argument == clause.atom.body()).then_some([a, b])
}

/// Gives `F(t) = P(T ≤ t)` a skewed logistic curve, which has an inverse, if nothing else speaks of `T`.
fn continuous_distribution<'a>(terms: &TermArena<'a>, equation: Term<'a>, all: &[Term<'a>]) -> Option<Term<'a>> {
    let (Op::Expect, &[indicator, conditions]) = equation.body().view() else { return None };
    let (Op::Le | Op::Lt, &[variable, bound]) = indicator.body().view() else { return None };
    let is_plain = indicator.op() == Op::Indicator && conditions.args().is_empty() && bound.op() == Op::Bound;
    let is_free = variable.op() == Op::Symbol && all.iter().filter(|term| term.contains(variable)).count() == 1;
    let curve = || terms.pow(terms.make(Op::Sigmoid, &[terms.div(bound, terms.int(2))]), terms.int(3));
    (is_plain && is_free && variable.is_random()).then(|| terms.make(Op::Eq, &[equation.domain(), curve()]))
}

impl<'a> Plan<'a> {
    pub(super) fn plan_equations(&mut self, terms: &'a TermArena<'a>, equations: Vec<Clause<'a>>, all: &[Term<'a>]) {
        let general = equations.iter().filter(|clause| clause.atom.body().op() == Op::Bound);
        let pairs: Vec<[Term; 2]> = general.filter_map(find_inverse_pair).collect();
        let (inversions, mut equations): (Vec<_>, Vec<_>) = equations.into_iter().partition(|clause| {
            find_inverse_pair(clause).is_some_and(|[a, b]| pairs.contains(&[a, b]) || pairs.contains(&[b, a]))
        });
        for clause in equations.iter_mut().filter(|_| !pairs.is_empty()) {
            clause.atom = continuous_distribution(terms, clause.atom, all).unwrap_or(clause.atom);
        }
        // Of two equations for one function, the one with fewer other symbols to define goes first.
        let head = |clause: &Clause<'a>| Head::of(clause.atom.domain()).map(|head| head.symbol);
        let mut heads = FxHashSet::default();
        if !equations.iter().filter(|clause| !clause.domains.is_empty()).filter_map(head).all(|head| heads.insert(head))
        {
            equations.sort_by_cached_key(|clause| {
                let options = isolate_symbols(terms, Op::Eq, clause.atom.domain(), clause.atom.body());
                options.iter().filter(|option| option.head.is_general() && !option.head.arguments.is_empty()).count()
            });
        }
        // What plainly is a definition has the first claim on its symbol.
        equations.retain(|clause| !self.add_definition(terms, clause, 0));
        for clause in equations {
            if !self.add_definition(terms, &clause, usize::MAX) {
                self.leave_to_solver(terms, clause);
            }
        }
        for clause in inversions {
            if !find_inverse_pair(&clause).is_some_and(|pair| self.invert_equations(pair)) {
                self.add_check(terms, clause, FactStatus::Checked);
            }
        }
    }

    /// Makes one of two functions the inverse of the other. False if both are settled otherwise.
    fn invert_equations(&mut self, [a, b]: [Term<'a>; 2]) -> bool {
        if self.get_traits(a).inverse_of == Some(b) || self.get_traits(b).inverse_of == Some(a) {
            return true;
        }
        let is_free = |function| {
            self.get_traits(function).definitions.is_empty() && self.get_traits(function).inverse_of.is_none()
        };
        let (inverse, function) = match (is_free(a), is_free(b)) {
            (false, false) => return false,
            (true, true) if a.name().len() < b.name().len() => (b, a),
            (true, _) => (a, b),
            (false, true) => (b, a),
        };
        if is_free(function) {
            let traits = self.traits_mut(function);
            (traits.is_smooth, traits.curve) = (true, traits.curve.or(Some((Curve::Increasing, false))));
        }
        self.traits_mut(inverse).inverse_of = Some(function);
        self.is_numerical = true;
        true
    }

    /// Whether some equation is not met by construction, and is of a kind that the solver may well fail on.
    pub fn has_hard_equations(&self) -> bool {
        self.checks.iter().any(|check| {
            let (atom, is_universal) = (check.clause.atom, !check.clause.domains.is_empty());
            let is_open = matches!(check.standing, FactStatus::Solved | FactStatus::Checked);
            let is_unspecified = [Op::Apply, Op::Expect, Op::Covariance].into_iter().any(|op| atom.has(op));
            let has_unknowns = atom.has(Op::Prob) || is_unspecified && (is_universal || atom.has(Op::Integral));
            atom.op() == Op::Eq && is_open && has_unknowns
        })
    }

    fn can_define(&self, clause: &Clause<'a>, Isolated { head, value, steps, .. }: &Isolated<'a>) -> bool {
        let (symbol, traits) = (head.symbol, self.get_traits(head.symbol));
        let clashes = |rule: &Rule<'a>| {
            let general = Head { symbol, arguments: rule.pattern.clone(), is_entry: rule.is_entry }.is_general();
            let unguarded = rule.clause.guards.is_empty() && rule.pattern.len() == head.arguments.len();
            unguarded && (general || rule.pattern == head.arguments) || rule.pattern.is_empty()
        };
        let pins_a_curve = traits.is_smooth
            && !head.arguments.iter().any(|arg| arg.parts(Op::Add).iter().any(|part| part.op() == Op::Bound));
        let discrete = traits.is_integer || !traits.sets.is_empty();
        let recurs = value.contains(symbol);
        // `L(y) = ∏ L(y_i)` ends too, if `y` is one fixed symbol.
        let is_elsewhere = |used: &Head<'a>| {
            head.arguments
                .iter()
                .zip(&used.arguments)
                .any(|(own, other)| own.op() == Op::Symbol && other.op() == Op::Apply)
        };
        let ends = |used: Head<'a>| {
            is_elsewhere(&used)
                || !clause.domains.is_empty() && sum_offsets(&used.arguments) < sum_offsets(&head.arguments)
        };
        let descends = || !head.is_entry && !head.arguments.is_empty() && iter_uses(*value, symbol).all(ends);
        determines_parameters(&head.arguments, *value)
            && !(traits.definitions.iter().any(clashes)
                || pins_a_curve
                || traits.total.is_some()
                || traits.curve.is_some())
            && !(discrete && *steps > 0 || head.arguments.iter().any(|arg| arg.contains(symbol)))
            && (symbol.is_random() || !value.is_random() || *steps == 0 && traits.bounds.is_empty())
            && !(symbol.is_random()
                && (self.network.has_distribution(symbol)
                    || *steps > 0 && !value.is_random() && clause.atom.has(Op::Expect)))
            && if recurs { descends() } else { !self.depends_on(*value, &|leaf| leaf == symbol) }
    }

    /// Meets an equation by construction, undoing at most `most_steps` operations.
    fn add_definition(&mut self, terms: &'a TermArena<'a>, clause: &Clause<'a>, most_steps: usize) -> bool {
        let &[left, right] = clause.atom.args() else { return false };
        let solvable = clause.domains.is_empty() && !clause.atom.is_random();
        for (side, other) in [(left, right), (right, left)] {
            if let Some(head) = Head::of(side).filter(|_| other.view() == (Op::Transpose, &[side])) {
                self.traits_mut(head.symbol).is_symmetric = true;
                self.add_check(terms, clause.clone(), FactStatus::Built);
                return true;
            }
            if self.add_normalization(terms, &clause.with_atom(terms.make(Op::Eq, &[side, other]))) {
                return true;
            }
        }
        if left.has(Op::Prob) && self.network.add_complement(terms, left, right) {
            self.add_check(
                terms,
                clause.clone(),
                if clause.domains.is_empty() { FactStatus::Defined } else { FactStatus::Built },
            );
            return true;
        }
        // A given density is no definition of a symbol in it, but `p_i = P(X = i)` is.
        if left.op() == Op::Prob && self.add_density(terms, clause, left, right) {
            return true;
        }
        let mut options = isolate_symbols(terms, Op::Eq, left, right);
        options.retain(|option| option.steps <= most_steps);
        if self.approach == EquationStrategy::Solve && solvable {
            options.retain(|option| {
                let traits = self.get_traits(option.head.symbol);
                let free = traits.bounds.is_empty() && traits.sets.is_empty() && !traits.is_integer;
                option.steps == 0 && (free || !option.value.has(Op::Symbol))
            });
        }
        options.sort_by_key(|option| {
            (option.steps > 0, option.steps > 0 && !self.get_traits(option.head.symbol).bounds.is_empty())
        });
        let Some(chosen) = options.iter().find(|option| self.can_define(clause, option)) else {
            return most_steps > 0 && right.op() == Op::Prob && self.add_density(terms, clause, right, left);
        };
        let definitions = &mut self.traits_mut(chosen.head.symbol).definitions;
        let general = chosen.head.is_general() || !clause.domains.is_empty() && definitions.is_empty();
        let overridden = !chosen.head.is_general() || definitions.is_empty();
        definitions.push(Rule::new(clause, &chosen.head, chosen.value));
        if !clause.domains.is_empty() && general && overridden
            || chosen.head.arguments.is_empty() && chosen.value.is_random()
        {
            return true;
        }
        self.add_check(terms, clause.clone(), FactStatus::Defined);
        true
    }

    fn add_density(&mut self, terms: &'a TermArena<'a>, clause: &Clause<'a>, prob: Term<'a>, value: Term<'a>) -> bool {
        let added = determines_parameters(&[prob], value) && self.network.add_density(terms, clause, prob, value);
        if added && clause.domains.is_empty() {
            self.add_check(terms, clause.clone(), FactStatus::Defined);
        }
        added
    }

    /// Meets `Σ_x q(x) = 1` by dividing `q` by its total.
    fn add_normalization(&mut self, terms: &'a TermArena<'a>, clause: &Clause<'a>) -> bool {
        let &[sum, total] = clause.atom.args() else { return false };
        let (Op::Sum | Op::Integral, &[f]) = sum.view() else { return false };
        let Some(head) = Head::of(f.body()).filter(|_| total.is_one() && f.body().mentions_bound(0)) else {
            return false;
        };
        let traits = self.traits_mut(head.symbol);
        let free =
            traits.definitions.is_empty() && traits.sets.is_empty() && traits.total.is_none() && !traits.is_integer;
        if free
            && !head.symbol.is_random()
            && determines_parameters(&head.arguments, terms.shift_bound_variables(f.domain(), 1))
        {
            traits.total = Some(clause.clone());
            if f.domain().op() != Op::Support {
                self.add_check(
                    terms,
                    clause.clone(),
                    if clause.domains.is_empty() { FactStatus::Defined } else { FactStatus::Built },
                );
            }
            return true;
        }
        false
    }

    fn leave_to_solver(&mut self, terms: &'a TermArena<'a>, clause: Clause<'a>) {
        if self.network.is_normalisation(clause.atom) {
            return;
        }
        let numeric =
            !clause.atom.args().iter().any(|side| matches!(side.op(), Op::ArgMax | Op::ArgMin | Op::Distribution));
        let standing = if numeric && !clause.atom.is_random() { FactStatus::Solved } else { FactStatus::Checked };
        self.add_check(terms, clause, standing);
    }
}
