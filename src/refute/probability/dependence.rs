//! Makes the variables of a network as dependent as the given distributions and independences allow.

use super::network::{Network, Node, SHARED_CLASS};
use crate::refute::model::{Clause, Head, Plan, Rule};
use crate::term::budget;
use crate::term::{Op, Term, TermArena};

impl<'a> Network<'a> {
    /// What every density is conditional on is a parameter: the others depend on it directly.
    fn find_parameters(&mut self) {
        let is_random = |node: &Node<'a>| node.symbol.is_some_and(Term::is_random);
        if !self.factors.is_empty() || self.nodes.iter().any(is_random) {
            return;
        }
        let Some(first) = self.densities.first() else { return };
        let names = |events: Term<'a>, label: Term<'a>| events.args().iter().any(|at| at.domain() == label);
        let is_parameter = |&label: &Term<'a>| {
            let is_given = |prob: &Term<'a>| names(prob.body(), label) && !names(prob.args()[1], label);
            label.op() == Op::Label && label.args().is_empty() && self.densities.iter().all(is_given)
        };
        let parameters: Vec<Term> = first.body().args().iter().map(|at| at.domain()).filter(is_parameter).collect();
        for node in &mut self.nodes {
            match parameters.iter().any(|label| label.name() == node.name) {
                true => node.class = node.class.filter(|_| node.arity > 0),
                false => node.parents.extend(&parameters),
            }
        }
    }

    /// A variable with no distribution depends on those with one that it shares a density with.
    fn tie_to_distributions(&mut self, exempt: &[usize]) {
        for prob in if self.factors.is_empty() { Vec::new() } else { self.densities.clone() } {
            let labels = prob.find_all(Op::Label);
            for (&label, &parent) in labels.iter().flat_map(|label| labels.iter().map(move |parent| (label, parent))) {
                let Some(node) = self.node_of(label).filter(|node| !exempt.contains(node)) else { continue };
                let has_distribution =
                    |label: Term<'a>| self.with_entries(label).any(|node| !self.nodes[node].factors.is_empty());
                let is_later = self.with_entries(parent).any(|other| self.is_descendant(other, node));
                let own = &self.nodes[node];
                let is_new = !own.parents.contains(&parent) && !own.symbol.is_some_and(Term::is_random);
                if is_new
                    && parent.args().is_empty()
                    && has_distribution(parent)
                    && !has_distribution(label)
                    && !is_later
                {
                    self.nodes[node].parents.push(parent);
                }
            }
        }
    }
}

impl<'a> Plan<'a> {
    /// The nodes that events are about. A defined symbol stands for those in its definition.
    fn nodes_in(&self, events: &[Term<'a>]) -> Vec<usize> {
        let network = &self.network;
        let is_defined = |node: usize| {
            network.nodes[node]
                .symbol
                .is_some_and(|symbol| symbol.is_random() && !self.get_traits(symbol).definitions.is_empty())
        };
        let mentioned = |node: usize| {
            budget::charge_scan(events.len());
            let name = network.nodes[node].name;
            let through_definition = |event: &Term<'a>| {
                let random = network.random_nodes(event.body()).into_iter();
                random.filter(|&node| is_defined(node)).any(|node| {
                    network.nodes[node]
                        .symbol
                        .is_some_and(|symbol| self.depends_on(symbol, &|leaf| leaf.is_random() && leaf.name() == name))
                })
            };
            events.iter().any(|event| {
                event.op() == Op::At && event.domain().name() == name
                    || network.random_nodes(*event).contains(&node)
                    || through_definition(event)
            })
        };
        (0..network.nodes.len()).filter(|&node| !is_defined(node) && mentioned(node)).collect()
    }

    /// Whether `fact` has a covariance, or the mean of a product, of two variables that the network makes independent
    /// only because one has a named distribution.
    pub fn states_unmodelled_correlation(&self, fact: Term<'a>) -> bool {
        let network = &self.network;
        let get_node = |operand: Term<'a>| {
            let head = Head::of(operand).filter(|head| self.get_traits(head.symbol).definitions.is_empty())?;
            network.random_nodes(head.symbol).first().copied()
        };
        let is_unmodelled = |[left, right]: [Term<'a>; 2]| {
            let Some((a, b)) = get_node(left).zip(get_node(right)).filter(|_| left != right) else { return false };
            let is_stated_independent = network.independences.iter().any(|[first, second, _]| {
                let (first, second) = (self.nodes_in(first), self.nodes_in(second));
                first.contains(&a) && second.contains(&b) || first.contains(&b) && second.contains(&a)
            });
            [a, b].iter().any(|&node| !network.nodes[node].factors.is_empty())
                && !(is_stated_independent || network.is_descendant(a, b) || network.is_descendant(b, a))
        };
        let covariances = fact.find_all(Op::Covariance).into_iter().map(|moment| [moment.args()[0], moment.args()[1]]);
        let products = fact.find_all(Op::Expect).into_iter().map(Term::domain).filter(|body| body.op() == Op::Mul);
        let products = products.filter_map(|product| product.args().try_into().ok());
        covariances.chain(products).any(is_unmodelled)
    }

    /// Cuts one side loose from all but the conditions. False if its given densities forbid that.
    fn detach_side(&mut self, [side, other, given]: [&[Term<'a>]; 3], class: u64, dry: bool) -> bool {
        let (own, others, conditions) = (self.nodes_in(side), self.nodes_in(other), self.nodes_in(given));
        let labels: Vec<Term> = given.iter().filter(|event| event.op() == Op::At).map(|at| at.domain()).collect();
        let network = &mut self.network;
        let fits = |&node: &usize| {
            let influences = |&later: &usize| !own.contains(&later) && network.is_descendant(later, node);
            let is_shared = network.nodes[node].class == Some(SHARED_CLASS)
                && !network.nodes[node].factors.iter().any(|&f| network.factors[f].is_general());
            let shares_class = |&partner: &usize| {
                !own.contains(&partner)
                    && network.nodes[node]
                        .class
                        .is_some_and(|class| class != SHARED_CLASS && network.nodes[partner].class == Some(class))
            };
            network
                .find_parents(node)
                .iter()
                .all(|parent| conditions.contains(parent) || own.contains(parent) && !others.contains(parent))
                && !others.iter().chain(&conditions).any(|later| influences(later) || shares_class(later))
                && !(dry && is_shared)
        };
        if own.is_empty() || !own.iter().all(fits) {
            return false;
        }
        let related = own.iter().any(|&node| network.nodes[node].name != network.nodes[own[0]].name)
            && !own.iter().any(|node| others.contains(node));
        let known: Vec<Term> = labels
            .into_iter()
            .filter(|&label| network.node_of(label).is_some_and(|node| !own.contains(&node)))
            .collect();
        for &position in &own {
            let node = &mut network.nodes[position];
            if !dry && node.class == Some(SHARED_CLASS) {
                (node.class, node.parents) = (related.then_some(class), known.clone());
            } else if others.contains(&position) {
                node.class = None;
            }
        }
        true
    }

    /// A variable that no independence speaks of depends on those that were cut loose.
    fn tie_the_rest(&mut self, events: &[Term<'a>], spoken_of: &[usize]) {
        let network = &mut self.network;
        let is_loose = |label: &Term<'a>| {
            let node = network.node_of(*label).map(|node| &network.nodes[node]);
            label.args().is_empty()
                && node.is_some_and(|node| node.class != Some(SHARED_CLASS) && node.factors.is_empty())
        };
        let loose: Vec<Term> =
            events.iter().filter(|event| event.op() == Op::At).map(|at| at.domain()).filter(is_loose).collect();
        for node in 0..network.nodes.len() {
            // A sum is cheaper than an integral, over a variable that is only there to be summed out.
            let name = network.nodes[node].name;
            let mut labels = network.densities.iter().flat_map(|prob| prob.find_all(Op::Label));
            network.nodes[node].is_listed |= !labels.any(|label| label.name() == name);
            let is_related = |other: usize| network.nodes[other].name == network.nodes[node].name;
            let is_last = !(0..network.nodes.len()).any(|other| network.is_descendant(other, node));
            if is_last && !spoken_of.iter().any(|&other| is_related(other)) && network.nodes[node].factors.is_empty() {
                network.nodes[node].parents.extend(&loose);
            }
        }
    }

    pub fn finish_network(&mut self, terms: &'a TermArena<'a>) {
        let mut independences = std::mem::take(&mut self.network.independences);
        if independences.is_empty() {
            self.network.find_parameters();
        }
        independences.sort_by_key(|[_, _, given]| given.len());
        // A dry run changes nothing, and says whether the independence holds already.
        let mut cut = |class: u64, [a, b, given]: &[Vec<Term<'a>>; 3], dry: bool| {
            self.detach_side([a, b, given], class, dry) || self.detach_side([b, a, given], class, dry)
        };
        for (class, sides) in (1..).zip(&independences) {
            if !cut(class, sides, true) {
                cut(class, sides, false);
            }
        }
        // A later cut may have undone an earlier one.
        if !(1..).zip(&independences).all(|(class, sides)| cut(class, sides, true)) {
            self.left_out = Some("an independence that does not fit the given distributions");
        }
        let events: Vec<Term> = independences.iter().flatten().flatten().copied().collect();
        let spoken_of = self.nodes_in(&events);
        self.network.tie_to_distributions(&spoken_of);
        if !events.is_empty() {
            self.tie_the_rest(&events, &spoken_of);
        }
        self.left_out = self.left_out.or(self.network.left_out);
        for at in std::mem::take(&mut self.network.evidence) {
            let (Some(head), label) = (Head::of(at.body()), at.domain()) else { continue };
            let traits = self.traits_mut(head.symbol);
            let is_free =
                traits.sets.is_empty() && traits.definitions.is_empty() && !traits.is_smooth && !traits.is_size;
            if is_free
                && !head.is_entry
                && (head.is_general() || at.loose_depth() == 0)
                && label.loose_depth() <= at.body().loose_depth()
            {
                let domains = vec![terms.reals(); at.loose_depth()];
                let clause = Clause { domains, guards: Vec::new(), atom: at };
                traits.sets.push(Rule::new(&clause, &head, terms.make(Op::Support, &[label])));
            }
        }
    }
}
