//! The random variables of a problem: their values, their given densities, and what depends on what.

use crate::refute::model::{Clause, Head};
use crate::term::budget;
use crate::term::distributions;
use crate::term::{Op, Shape, Term, TermArena, TermList};

/// `p(heads | conditions)` is the clause's atom. Heads and conditions are `At` terms.
pub struct Factor<'a> {
    pub clause: Clause<'a>,
    pub measure: Head<'a>,
    pub heads: &'a [Term<'a>],
    pub conditions: &'a [Term<'a>],
    /// The support, if the density is a named distribution's.
    pub support: Option<Term<'a>>,
}

/// All variables with one name and number of indices.
pub struct Node<'a> {
    pub name: &'a str,
    pub arity: usize,
    pub shape: Shape<'a>,
    /// The symbol of that name, whose bounds the values keep.
    pub symbol: Option<Term<'a>>,
    pub set: Option<Term<'a>>,
    /// Whether, if no set is known, it takes a few values and not all reals.
    pub is_listed: bool,
    /// Whether the problem integrates over all its values, and whether it sums over them.
    pub is_integrated: bool,
    pub is_summed: bool,
    /// Whether something depends on its values other than through their densities.
    pub is_measured: bool,
    /// Values that must be among those few.
    pub mentions: Vec<Term<'a>>,
    pub factors: Vec<usize>,
    /// Where no factor applies, it depends on this hidden class and on the variables with these labels.
    pub class: Option<u64>,
    pub parents: Vec<Term<'a>>,
}

#[derive(Default)]
pub struct Network<'a> {
    pub nodes: Vec<Node<'a>>,
    pub factors: Vec<Factor<'a>>,
    /// Each is two sets of events and their conditions.
    pub(super) independences: Vec<[Vec<Term<'a>>; 3]>,
    /// The `At` terms whose values are symbols, which had best be drawn from the support.
    pub(super) evidence: Vec<Term<'a>>,
    pub(super) densities: Vec<Term<'a>>,
    /// Laws, each with a node, whose masses on the node's set add up to less than 1 for all that is known.
    partial: Vec<(Term<'a>, usize)>,
    pub(super) left_out: Option<&'static str>,
    /// Whether a fact states the covariance of two variables that are independent in this network.
    pub omits_correlation: bool,
}

pub(super) const SHARED_CLASS: u64 = 0;

impl Factor<'_> {
    /// Whether it gives the density at every value, and not at one alone.
    pub fn is_general(&self) -> bool {
        self.heads
            .iter()
            .all(|at| at.body().op() == Op::Bound || at.body().loose_depth() > 0 && !at.body().has(Op::Symbol))
    }
}

/// Whether a bound variable occurs only as the value in a density.
fn only_names(term: Term<'_>, index: usize) -> bool {
    match term.view() {
        _ if term.loose_depth() <= index => true,
        (Op::At, &[label, value]) if value.op() == Op::Bound => only_names(label, index),
        (Op::Bound, _) => term.index() != index,
        (Op::Lambda, &[domain, body]) => only_names(domain, index) && only_names(body, index + 1),
        _ => term.visit_args().iter().all(|&part| only_names(part, index)),
    }
}

/// `x ~ law` as the density at every value of `x` and of the conditions.
fn generalise_draw<'a>(
    terms: &TermArena<'a>,
    clause: &Clause<'a>,
    at: Term<'a>,
    distribution: Term<'a>,
    given: Term<'a>,
) -> Clause<'a> {
    let events: Vec<Term> = given.args().iter().copied().chain([at]).filter(|event| event.op() == Op::At).collect();
    let count = events.len();
    let lift = |term: Term<'a>| terms.shift_bound_variables(term, count);
    let parameter =
        |k: usize, depth: usize| terms.make_variable(Op::Bound, depth + count - 1 - k, events[k].body().shape());
    let distribution = terms.map(lift(distribution), &mut |part, depth| {
        let is_value = |event: &Term<'a>| {
            event.body().has(Op::Symbol) && terms.shift_bound_variables(lift(event.body()), depth) == part
        };
        events.iter().position(is_value).map(|k| parameter(k, depth))
    });
    let open: TermList = (0..count).map(|k| terms.make(Op::At, &[lift(events[k].domain()), parameter(k, 0)])).collect();
    let (heads, conditions) = (terms.make(Op::Events, &open[count - 1..]), terms.make(Op::Events, &open[..count - 1]));
    let prob = terms.make(Op::Prob, &[terms.default_measure(), heads, conditions]);
    Clause {
        domains: clause
            .domains
            .iter()
            .copied()
            .chain(events.iter().map(|event| terms.make_space(event.body().shape())))
            .collect(),
        guards: clause.guards.iter().map(|&guard| lift(guard)).collect(),
        atom: terms.make(Op::Eq, &[prob, terms.make(Op::Density, &[distribution, parameter(count - 1, 0)])]),
    }
}

impl<'a> Network<'a> {
    pub fn new(terms: &'a TermArena<'a>, all: &[Term<'a>], facts: &[Clause<'a>], implied: &[Clause<'a>]) -> Self {
        let mut network = Network::default();
        let random = |term: &Term<'a>| {
            term.is_random() || [Op::Label, Op::Expect, Op::Covariance].into_iter().any(|op| term.has(op))
        };
        if !all.iter().any(random) {
            return network;
        }
        all.iter().for_each(|&term| network.collect_variables(term));
        for clause in implied {
            if let (Op::Eq, &[prob, value]) = clause.atom.view()
                && prob.op() == Op::Prob
                && !value.has(Op::Prob)
            {
                network.add_density(terms, clause, prob, value);
            }
        }
        for clause in facts {
            match clause.atom.view() {
                (Op::Follows, &[at, distribution, given]) => {
                    network.add_distribution(terms, clause, [at, distribution, given])
                }
                (Op::Independent, &[a, b, given]) => {
                    network.independences.push([a, b, given].map(|side| side.args().to_vec()))
                }
                (Op::Lt | Op::Le, &[sum, one]) | (Op::Gt | Op::Ge, &[one, sum]) if one.is_one() => {
                    network.partial.extend(network.whole_mass(sum));
                }
                _ => {}
            }
        }
        network
    }

    /// The distribution and the node, if this is the sum or integral of one variable's density over all its values.
    fn whole_mass(&self, sum: Term<'a>) -> Option<(Term<'a>, usize)> {
        let (Op::Sum | Op::Integral, &[f]) = sum.view() else { return None };
        let (Op::Prob, &[measure, events, conditions]) = f.body().view() else { return None };
        let (Op::At, &[label, value]) = events.domain().view() else { return None };
        let node = self.node_of(label)?;
        let is_all =
            f.domain().op() == Op::Support && f.domain().domain() == label || self.nodes[node].set == Some(f.domain());
        let is_summed = value.op() == Op::Bound && value.index() == 0 && !conditions.mentions_bound(0);
        (is_all && is_summed && events.args().len() == 1 && measure.op() == Op::Symbol).then_some((measure, node))
    }

    /// Whether the equation says only that a density which we choose adds up to 1.
    pub fn is_normalisation(&self, equation: Term<'a>) -> bool {
        let mass = self.whole_mass(equation.domain()).filter(|mass| !self.partial.contains(mass));
        equation.body().is_one() && mass.is_some_and(|(_, node)| self.nodes[node].factors.is_empty())
    }

    /// Takes `p(y = 0) = 1 - p(y = 1)` to say which values `y` has. False for any other kind of equation.
    pub fn add_complement(&mut self, terms: &TermArena<'a>, left: Term<'a>, right: Term<'a>) -> bool {
        let (a, b) = match (left.view(), right.view()) {
            ((Op::Add, &[a, b]), _) if right.is_one() => (a, b),
            ((Op::Prob, _), (Op::Add, &[one, minus])) if one.is_one() && minus == terms.neg(minus.body()) => {
                (left, minus.body())
            }
            _ => return false,
        };
        let ((Op::Prob, &[measure, first, given]), (Op::Prob, &[distribution, second, conditions])) =
            (a.view(), b.view())
        else {
            return false;
        };
        let (&[first], &[second]) = (first.args(), second.args()) else { return false };
        let values = [first.body(), second.body()];
        let fits = (measure, given, first.domain()) == (distribution, conditions, second.domain())
            && values[0] != values[1]
            && values.iter().all(|value| value.op() == Op::Number);
        let Some(node) = self.node_of(first.domain()).filter(|_| fits).map(|node| &mut self.nodes[node]) else {
            return false;
        };
        let is_free =
            node.set.is_none() && node.mentions.iter().all(|value| values.contains(value) || value.op() != Op::Number);
        node.set = node.set.or(is_free.then(|| terms.make(Op::Finite, &values)));
        is_free
    }

    pub fn is_partial(&self, measure: Option<Term<'a>>, node: Option<usize>) -> bool {
        measure.zip(node).is_some_and(|pair| self.partial.contains(&pair))
    }

    fn add_distribution(
        &mut self,
        terms: &'a TermArena<'a>,
        clause: &Clause<'a>,
        [at, distribution, given]: [Term<'a>; 3],
    ) {
        let general = generalise_draw(terms, clause, at, distribution, given);
        let (prob, density) = (general.atom.domain(), general.atom.body());
        let is_same_distribution = |&factor: &usize| {
            let known = self.factors[factor].clause.atom;
            known.op() == Op::Density && known.domain().name() == distribution.name()
        };
        let is_known =
            self.node_of(at.domain()).is_some_and(|node| self.nodes[node].factors.iter().any(is_same_distribution));
        let is_compound = at.body().is_random() && Head::of(at.body()).is_none();
        // `σ²` is a variable in its own right; `2 X` and `y - μ` are not.
        let is_square = at.body().op() == Op::Pow && at.body().body().integer() == Some(2);
        let is_variable = Head::of(if is_square { at.body().domain() } else { at.body() }).is_some();
        let is_modelled = !is_compound
            && distribution.op() == Op::Distribution
            && (self.add_density(terms, &general, prob, density) || is_known);
        if !is_modelled || !is_variable {
            self.left_out = Some("a distribution that is given beside another, or for a formula in random variables");
        }
    }

    pub fn find_node(&self, name: &str, arity: usize) -> Option<usize> {
        budget::charge_scan(self.nodes.len());
        self.nodes.iter().position(|node| node.arity == arity && node.name == name)
    }

    pub fn node_of(&self, label: Term<'a>) -> Option<usize> {
        self.find_node(label.name(), label.args().len())
    }

    /// Whether a density that is constant on a few bins will do, which turns its integrals into short sums.
    pub fn is_histogram(&self, label: Term<'a>) -> bool {
        self.node_of(label).is_some_and(|node| self.has_histogram(&self.nodes[node]))
    }

    pub fn has_histogram(&self, node: &Node<'a>) -> bool {
        let is_open = node.set.is_some_and(|set| {
            matches!(set.op(), Op::Reals | Op::Space) || set.op() == Op::Span && set.has(Op::Infinity)
        });
        is_open && self.factors.is_empty() && !node.is_measured && !node.symbol.is_some_and(Term::is_random)
    }

    fn node_mut(&mut self, name: &'a str, arity: usize, shape: Shape<'a>) -> &mut Node<'a> {
        let position = self.find_node(name, arity).unwrap_or(self.nodes.len());
        if position == self.nodes.len() {
            let (mentions, factors, parents, class) = (Vec::new(), Vec::new(), Vec::new(), Some(SHARED_CLASS));
            self.nodes.push(Node {
                name,
                arity,
                shape,
                symbol: None,
                set: None,
                is_listed: false,
                is_integrated: false,
                is_summed: false,
                is_measured: false,
                mentions,
                factors,
                class,
                parents,
            });
        }
        &mut self.nodes[position]
    }

    fn collect_variables(&mut self, term: Term<'a>) {
        term.walk(&mut |part| {
            match part.view() {
                (Op::At, &[label, value]) => {
                    let node = self.node_mut(label.name(), label.args().len(), value.shape());
                    node.shape = value.shape();
                    let head = Head::of(value).filter(|head| !head.is_entry);
                    if let Some(head) = head
                        .as_ref()
                        .filter(|head| head.symbol.name() == node.name && head.arguments.len() == node.arity)
                    {
                        node.symbol = node.symbol.or(Some(head.symbol));
                    }
                    if value.loose_depth() == 0 && !value.is_random() && !node.mentions.contains(&value) {
                        node.mentions.push(value);
                    }
                    self.evidence.extend((head.is_some() && !value.is_random()).then_some(part));
                }
                (Op::Prob, _) => self.densities.push(part),
                (Op::Support, &[label, ref set @ ..]) => {
                    let node = self.node_mut(label.name(), label.args().len(), part.shape());
                    node.set = set.first().copied().filter(|set| set.loose_depth() == 0).or(node.set);
                }
                (Op::Symbol | Op::Apply, _)
                    if let Some(head) = Head::of(part).filter(|head| head.symbol.is_random()) =>
                {
                    let node = self.node_mut(head.symbol.name(), head.arguments.len(), part.shape());
                    (node.symbol, node.is_listed) = (Some(head.symbol), true);
                    head.arguments.iter().for_each(|&argument| self.collect_variables(argument));
                    return false;
                }
                (op, &[f, ..]) if f.op() == Op::Lambda && op != Op::ForAll => {
                    let is_open =
                        |set: &Term<'a>| matches!(set.op(), Op::Reals | Op::Space) || set.body().op() == Op::Infinity;
                    let is_blind = op == Op::Integral
                        && f.domain().op() == Op::Support
                        && is_open(&f.domain().body())
                        && only_names(f.body(), 0);
                    let moved = part.find_all(Op::At).into_iter().filter(|at| at.body().loose_depth() > 0 && !is_blind);
                    moved.for_each(|at| {
                        self.node_mut(at.domain().name(), at.domain().args().len(), at.body().shape()).is_measured =
                            true
                    });
                    if matches!(op, Op::Sum | Op::Integral | Op::Product) || op.is_optimiser() {
                        self.survey_range(op, f);
                    }
                }
                _ => {}
            }
            true
        });
    }

    /// What an author sums a variable over is taken to be all its values.
    fn survey_range(&mut self, op: Op, f: Term<'a>) {
        if let (Op::Support, &[label]) = f.domain().view() {
            let node = self.node_mut(label.name(), label.args().len(), Shape::Scalar);
            node.is_listed = true;
            node.is_integrated |= op == Op::Integral;
            node.is_summed |= op == Op::Sum;
        } else if f.domain().loose_depth() == 0 && f.has(Op::At) && f.domain().op() != Op::Support && op != Op::Product
        {
            let mut pending = vec![(f.body(), 0)];
            while let Some((part, depth)) = pending.pop() {
                if let (Op::At, &[label, value]) = part.view()
                    && value.op() == Op::Bound
                    && value.index() == depth
                {
                    let node = self.node_mut(label.name(), label.args().len(), value.shape());
                    node.set = node.set.or(Some(f.domain()).filter(|set| !op.is_optimiser() || set.op() != Op::Such));
                }
                let inner = part
                    .visit_args()
                    .iter()
                    .enumerate()
                    .filter(|(_, inner)| inner.has(Op::At) && inner.loose_depth() > 0);
                pending
                    .extend(inner.map(|(k, &inner)| (inner, depth + usize::from(part.op() == Op::Lambda && k == 1))));
            }
        }
    }

    /// False if the density can't be part of the network, as when another is given for the same variable.
    pub fn add_density(&mut self, terms: &TermArena<'a>, clause: &Clause<'a>, prob: Term<'a>, value: Term<'a>) -> bool {
        let &[measure, heads, conditions] = prob.args() else { return false };
        if let (Op::Prob, &[other_measure, same, others]) = value.view()
            && (other_measure, same) == (measure, heads)
        {
            let (fewer, more) =
                if others.args().len() < conditions.args().len() { (others, conditions) } else { (conditions, others) };
            let (shared, extra): (Vec<_>, Vec<_>) = more.args().iter().partition(|at| fewer.args().contains(at));
            let is_independence = shared.len() == fewer.args().len();
            self.independences.extend(is_independence.then(|| [heads.args().to_vec(), extra, shared]));
            return is_independence;
        }
        let (heads, conditions) = (heads.args(), conditions.args());
        let Some(measure) = Head::of(measure).filter(|_| heads.iter().chain(conditions).all(|at| at.op() == Op::At))
        else {
            return false;
        };
        self.collect_variables(prob);
        let nodes = |events: &[Term<'a>]| events.iter().filter_map(|at| self.node_of(at.domain())).collect::<Vec<_>>();
        let (own, given) = (nodes(heads), nodes(conditions));
        let inner = value.find_all(Op::Prob).into_iter().filter(|inner| inner.domain() == prob.domain());
        let mut inner = inner.flat_map(|inner| inner.find_all(Op::Label)).filter_map(|label| self.node_of(label));
        let is_taken = |&factor: &usize| {
            let other = &self.factors[factor];
            let same_members = other
                .heads
                .iter()
                .any(|a| heads.iter().any(|b| a.domain() == b.domain() || a.domain().loose_depth() > 0));
            other.measure.symbol == measure.symbol
                && same_members
                && (other.is_general() || nodes(other.heads) != own || nodes(other.conditions) != given)
        };
        let is_circular = inner.any(|node| own.contains(&node))
            || given.iter().any(|&parent| own.iter().any(|&head| head != parent && self.is_descendant(parent, head)));
        if is_circular || own.iter().any(|&node| self.nodes[node].factors.iter().any(is_taken)) {
            return false;
        }
        let distribution = Some(value)
            .filter(|value| value.op() == Op::Density && heads.len() == 1 && value.body() == heads[0].body());
        let support = distribution.and_then(|density| distributions::build_support(terms, density.domain()));
        own.iter().for_each(|&node| self.nodes[node].factors.push(self.factors.len()));
        self.factors.push(Factor { clause: clause.with_atom(value), measure, heads, conditions, support });
        true
    }

    /// The node that a label names, and the one for its entries if it is a vector.
    pub(super) fn with_entries(&self, label: Term<'a>) -> impl Iterator<Item = usize> {
        [0, 1].into_iter().filter_map(move |more| self.find_node(label.name(), label.args().len() + more))
    }

    /// The nodes that this one depends on directly.
    pub(super) fn find_parents(&self, node: usize) -> Vec<usize> {
        let node = &self.nodes[node];
        let mut labels = node.parents.clone();
        let mut random = Vec::new();
        for factor in node.factors.iter().map(|&factor| &self.factors[factor]) {
            labels.extend(
                factor
                    .conditions
                    .iter()
                    .chain(factor.heads.iter().filter(|_| factor.heads.len() > 1))
                    .map(|at| at.domain()),
            );
            random.extend(self.random_nodes(factor.clause.atom));
        }
        labels.into_iter().flat_map(|label| self.with_entries(label)).chain(random).collect()
    }

    pub(super) fn random_nodes(&self, term: Term<'a>) -> Vec<usize> {
        if !term.is_random() {
            return Vec::new();
        }
        let symbols = term.find_all(Op::Symbol);
        budget::charge_scan(self.nodes.len() * (1 + symbols.len()));
        (0..self.nodes.len())
            .filter(|&node| {
                self.nodes[node].symbol.is_some_and(|symbol| symbol.is_random() && symbols.contains(&symbol))
            })
            .collect()
    }

    /// Whether `node` depends on `ancestor`, directly or not.
    pub fn is_descendant(&self, node: usize, ancestor: usize) -> bool {
        budget::charge_scan(self.nodes.len());
        let (mut seen, mut pending) = (vec![false; self.nodes.len()], self.find_parents(node));
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut seen[next], true) {
                pending.extend(self.find_parents(next));
            }
        }
        seen[ancestor]
    }

    /// The given densities of the variable that a label or a random symbol names.
    pub fn iter_density_formulas(&self, leaf: Term<'a>) -> impl Iterator<Item = Term<'a>> {
        let named = self
            .nodes
            .iter()
            .filter(move |node| (leaf.op() == Op::Label || leaf.is_random()) && node.name == leaf.name());
        named.flat_map(|node| &node.factors).map(|&factor| self.factors[factor].clause.atom)
    }

    pub fn has_distribution(&self, symbol: Term<'a>) -> bool {
        self.iter_density_formulas(symbol).next().is_some()
    }
}
