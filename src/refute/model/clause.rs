//! Facts split into their simplest parts.

use crate::term::{Op, Term, TermArena, TermList};

/// For all values of the parameters, one from each domain, that meet the guards, the atom holds.
/// The last parameter is `Bound` 0.
#[derive(Clone, Debug)]
pub struct Clause<'a> {
    pub domains: Vec<Term<'a>>,
    pub guards: Vec<Term<'a>>,
    pub atom: Term<'a>,
}

/// A symbol with all its arguments: `x`, `φ_j(x)`, or an entry of such a vector or matrix.
#[derive(Clone, Debug)]
pub struct Head<'a> {
    pub symbol: Term<'a>,
    /// For an entry, the row and column come last.
    pub arguments: TermList<'a>,
    pub is_entry: bool,
}

impl<'a> Head<'a> {
    pub fn of(term: Term<'a>) -> Option<Head<'a>> {
        match term.view() {
            (Op::Symbol, _) => Some(Head { symbol: term, arguments: TermList::new(), is_entry: false }),
            (op @ (Op::Apply | Op::Entry), [inner, rest @ ..]) => {
                let mut head = Head::of(*inner)?;
                head.arguments.extend_from_slice_copy(rest);
                head.is_entry = op == Op::Entry;
                Some(head)
            }
            _ => None,
        }
    }

    /// Whether the arguments are distinct parameters, so that it stands for the symbol at any arguments.
    pub fn is_general(&self) -> bool {
        let mut arguments = self.arguments.iter().enumerate();
        arguments.all(|(position, argument)| match argument.op() {
            Op::Bound => !self.arguments[..position].contains(argument),
            _ => self.is_entry && argument.is_one() && position + 2 >= self.arguments.len() && self.is_vector(),
        })
    }

    fn is_vector(&self) -> bool {
        self.symbol.shape().is_column() || self.symbol.shape().is_row()
    }
}

impl<'a> Clause<'a> {
    pub fn with_atom(&self, atom: Term<'a>) -> Clause<'a> {
        Clause { atom, ..self.clone() }
    }

    /// `p(x) < 1 for all x` speaks of the values that `x` takes.
    pub fn within_supports(mut self, terms: &TermArena<'a>) -> Clause<'a> {
        let sides = self.atom.args().iter().filter(|side| side.op() == Op::Prob);
        for at in sides.flat_map(|prob| prob.find_all(Op::At)).filter(|at| at.body().op() == Op::Bound) {
            let domain = self.domains.iter_mut().rev().nth(at.body().index());
            if let Some(domain) =
                domain.filter(|domain| matches!(domain.op(), Op::Reals | Op::Space) && at.domain().loose_depth() == 0)
            {
                *domain = terms.make(Op::Support, &[at.domain()]);
            }
        }
        self
    }

    /// The clause as a closed proposition.
    pub fn to_proposition(&self, terms: &TermArena<'a>) -> Term<'a> {
        let body = match self.guards.is_empty() {
            true => self.atom,
            false => terms.make(Op::If, &[terms.make(Op::And, &self.guards), self.atom, terms.make(Op::True, &[])]),
        };
        self.domains.iter().rev().fold(body, |body, &domain| match body.mentions_bound(0) {
            true => terms.make(Op::ForAll, &[terms.raw_lambda("x", domain, body)]),
            false => terms.apply_lambda(terms.raw_lambda("x", domain, body), domain),
        })
    }

    fn split(self, terms: &TermArena<'a>, found: &mut Vec<Clause<'a>>) {
        let mut part = |atom: Term<'a>| self.with_atom(atom).split(terms, found);
        match self.atom.view() {
            (Op::True | Op::Regular, _) => {}
            (Op::And, parts) => parts.iter().copied().for_each(part),
            (Op::ForAll, &[f]) => {
                let guards = self.guards.iter().map(|&guard| terms.shift_bound_variables(guard, 1)).collect();
                let domains = self.domains.iter().copied().chain([f.domain()]).collect();
                Clause { domains, guards, atom: f.body() }.split(terms, found);
            }
            (Op::Implies, &[guard, atom]) if !self.domains.is_empty() => {
                let mut guarded = self.with_atom(atom);
                guarded.guards.push(guard);
                guarded.split(terms, found);
            }
            // `x = 2 or x = 3`
            (Op::Or, parts)
                if parts.iter().all(|one| one.op() == Op::Eq && one.domain() == parts[0].domain())
                    && Head::of(parts[0].domain()).is_some() =>
            {
                let values: TermList = parts.iter().map(|one| one.body()).collect();
                part(terms.make(Op::In, &[parts[0].domain(), terms.make(Op::Finite, &values)]));
            }
            (Op::Not, &[inner]) if let Some(op) = negate_comparison(inner.op()) => part(terms.make(op, inner.args())),
            (Op::In, &[element, set]) => {
                let mut between = |low: Term<'a>, high: Term<'a>| {
                    for (op, bound) in [(Op::Ge, low), (Op::Le, high)] {
                        if !bound.has(Op::Infinity) {
                            part(terms.make(op, &[element, bound]));
                        }
                    }
                };
                match set.view() {
                    (Op::Reals | Op::Space, _) => {}
                    (Op::Span, &[low, high]) if low.has(Op::Infinity) || high.has(Op::Infinity) => between(low, high),
                    (Op::Span, &[a, b]) if let Some((x, y)) = a.number().zip(b.number()) => {
                        if x <= y {
                            between(a, b)
                        } else {
                            between(b, a)
                        }
                    }
                    (Op::Range, &[low, high]) => {
                        between(low, high);
                        part(terms.make(Op::In, &[element, terms.make(Op::Integers, &[])]));
                    }
                    (Op::Such, &[f]) => {
                        part(terms.make(Op::In, &[element, f.domain()]));
                        part(terms.apply_lambda(f, element));
                    }
                    (Op::Support, &[_, known]) => part(terms.make(Op::In, &[element, known])),
                    _ => found.push(self),
                }
            }
            _ => found.push(self),
        }
    }
}

/// The comparison that holds exactly when this one fails.
fn negate_comparison(op: Op) -> Option<Op> {
    let pairs = [(Op::Eq, Op::Ne), (Op::Lt, Op::Ge), (Op::Le, Op::Gt)];
    pairs.into_iter().find_map(|(a, b)| (op == a).then_some(b).or((op == b).then_some(a)))
}

pub fn split_clauses<'a>(terms: &TermArena<'a>, propositions: &[Term<'a>]) -> Vec<Clause<'a>> {
    let mut found = Vec::new();
    for &atom in propositions {
        Clause { domains: Vec::new(), guards: Vec::new(), atom }.split(terms, &mut found);
    }
    found
}
