//! Statements: comparisons, memberships, properties and what joins them.

use super::double_sign::has_double_sign;
use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::expressions::binders::Scope;
use crate::syntax::queries::{self, INVISIBLE, list_items, split_list};
use crate::syntax::{Kind, Link, Qualifier, Relation, Tree};
use crate::term::{Op, Term, TermList};

impl<'a> Elaborator<'a, '_> {
    /// A conjunction without its parts that say nothing.
    pub fn make_conjunction(&self, parts: &[Term<'a>]) -> Term<'a> {
        self.make(Op::And, &parts.iter().copied().filter(|part| part.op() != Op::True).collect::<TermList>())
    }

    pub fn elaborate_proposition(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        self.run_bounded(tree, |elaborator| elaborator.elaborate_statement(tree))
    }

    fn elaborate_propositions<'t>(&mut self, trees: impl IntoIterator<Item = &'t Tree>) -> Elaborated<TermList<'a>> {
        trees.into_iter().map(|tree| self.elaborate_proposition(tree)).collect()
    }

    fn elaborate_statement(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        match (&tree.kind, &tree.parts[..]) {
            (Kind::Chain, _) => tree
                .links()
                .map(|link| self.elaborate_link(link))
                .collect::<Elaborated<TermList>>()
                .map(|links| self.make_conjunction(&links)),
            (Kind::And | Kind::Qualified(Qualifier::Where), parts) | (Kind::Group(..), parts @ [_, ..]) => {
                self.elaborate_propositions(list_items(parts)).map(|parts| self.make_conjunction(&parts))
            }
            (Kind::Dots, [lower, upper, each]) if !lower.is_missing() => {
                self.elaborate_universal(each, lower, Some(upper))
            }
            (Kind::Or, parts) => self.elaborate_propositions(parts).map(|parts| self.make(Op::Or, &parts)),
            (Kind::Not, parts) => self.elaborate_propositions(parts).map(|parts| self.make(Op::Not, &parts)),
            (Kind::Qualified(Qualifier::If), [body, test]) => {
                self.elaborate_propositions([test, body]).map(|parts| self.make(Op::Implies, &parts))
            }
            (Kind::Qualified(Qualifier::For), [body, range]) => self.elaborate_universal(body, range, None),
            (Kind::Property(name), parts) => self.elaborate_property(&name.replace('_', " "), parts, tree),
            (Kind::Word(word), _) if word == "true" || word == "false" => {
                Ok(self.make(if word == "true" { Op::True } else { Op::False }, &[]))
            }
            (Kind::Missing | Kind::Error(_) | Kind::Exists, _) => self.value(tree),
            _ => reject("expected a statement, such as an equation", tree),
        }
    }

    pub(super) fn elaborate_link(&mut self, link: Link<'_>) -> Elaborated<Term<'a>> {
        let Link { left, relation, right, .. } = link;
        let op = match relation {
            Relation::Implies => {
                let parts = self.elaborate_propositions([left, right])?;
                // Nothing false follows from a premise that means nothing.
                if self.terms.find_mismatch(parts[0]).is_some() && !self.is_stale {
                    return reject("the shapes in this premise don't fit", left);
                }
                return Ok(self.make(Op::Implies, &parts));
            }
            Relation::ImpliedBy => {
                return self.elaborate_propositions([right, left]).map(|parts| self.make(Op::Implies, &parts));
            }
            Relation::Iff => return self.elaborate_propositions([left, right]).map(|parts| self.make(Op::Iff, &parts)),
            // Each use of the name is replaced by the distribution.
            Relation::Equal | Relation::Defined
                if self.source.is_some()
                    && left.name().is_some()
                    && crate::elaborate::is_distribution(right)
                    && !queries::has_separator(&right.parts[1], crate::syntax::Separator::Bar)
                    && !queries::has_separator(&right.parts[1], crate::syntax::Separator::Semicolon)
                    && Convention::Distribution.contains_some(left.name()) =>
            {
                return Ok(self.make(Op::True, &[]));
            }
            Relation::Follows if crate::elaborate::is_distribution(left) => Op::Eq,
            Relation::Follows => return self.elaborate_sampling_statement(left, right),
            Relation::Independent => return self.elaborate_independence(left, right),
            Relation::Proportional | Relation::UpToConstant => return self.loose_equation(link),
            Relation::Equal if self.is_loose(link) => return self.loose_equation(link),
            Relation::Equal
                if right.kind == INVISIBLE
                    && left.kind != INVISIBLE
                    && right.parts.iter().any(|item| item.kind == Kind::Dots || queries::is_separator(item)) =>
            {
                Op::In
            }
            Relation::Equal | Relation::Defined | Relation::Demanded => Op::Eq,
            Relation::Unequal => Op::Ne,
            Relation::Less => Op::Lt,
            Relation::AtMost => Op::Le,
            Relation::Greater => Op::Gt,
            Relation::AtLeast => Op::Ge,
            Relation::In | Relation::NotIn => Op::In,
            Relation::Succeeds => Op::PositiveDefinite,
            Relation::SucceedsOrEqual => Op::PositiveSemidefinite,
            // That one set lies in another says nothing of any value.
            Relation::Subset if self.source.is_some() => return Ok(self.make(Op::True, &[])),
            Relation::Approximate => return reject("an approximation is not checked", right),
            _ => return reject("this relation is not understood", &Tree::leaf(Kind::Missing, link.relation_span)),
        };
        if op == Op::Eq && self.lower_sign.is_none() && (has_double_sign(left) || has_double_sign(right)) {
            return self.with_both_signs(link);
        }
        let said = self.of_each(left, &mut |elaborator, subject| match op {
            Op::In => {
                let set = elaborator.set_of(right, subject.shape())?;
                elaborator.align_shapes(&mut [elaborator.terms.zero(set.shape()), subject])?;
                Ok(elaborator.make_membership(subject, set))
            }
            _ => elaborator.of_each(right, &mut |elaborator, other| elaborator.make_comparison(op, [subject, other])),
        })?;
        Ok(if relation == Relation::NotIn { self.make(Op::Not, &[said]) } else { said })
    }

    /// What is said of each item in `a, b` or `x_1, ..., x_n`.
    pub fn of_each(
        &mut self,
        list: &Tree,
        says: &mut dyn FnMut(&mut Self, Term<'a>) -> Elaborated<Term<'a>>,
    ) -> Elaborated<Term<'a>> {
        if queries::has_separator(list, crate::syntax::Separator::Bar) && list.kind == INVISIBLE {
            return reject("this bar is not understood", list);
        }
        let mut said = TermList::new();
        for item in list_items(split_list(list)) {
            said.push(match item.kind {
                Kind::Dots => {
                    let (index, member) = self.elaborate_sequence(item).map(|f| self.terms.open(f))?;
                    match says(self, member)? {
                        nothing if nothing.op() == Op::True => nothing,
                        something => self.make(Op::ForAll, &[self.terms.close(index, something)]),
                    }
                }
                _ => self.value(item).and_then(|value| says(self, value))?,
            });
        }
        Ok(self.make_conjunction(&said))
    }

    pub(super) fn make_comparison(&mut self, op: Op, mut sides: [Term<'a>; 2]) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        match (op, sides) {
            (Op::PositiveDefinite | Op::PositiveSemidefinite, [left, right]) => {
                let matrix = self.require_square(left)?;
                return Ok(self.make(op, &[if right.is_zero() { matrix } else { terms.sub(matrix, right) }]));
            }
            (Op::Eq, [left, right])
                if left.op() == Op::Distribution && right.op() == Op::Distribution && left.name() == right.name() =>
            {
                let pairs = left.args().iter().zip(right.args());
                let equal = pairs.map(|(&a, &b)| self.make_comparison(op, [a, b])).collect::<Elaborated<TermList>>()?;
                return Ok(self.make_conjunction(&equal));
            }
            // `p(w) = N(0, 1)` leaves out the point.
            (Op::Eq, [density, distribution])
                if distribution.op() == Op::Distribution
                    && density.op() == Op::Prob
                    && let &[event] = density.args()[1].args() =>
            {
                sides[1] = self
                    .fit_distribution(distribution, event.body())
                    .map(|distribution| self.make(Op::Density, &[distribution, event.body()]))?;
            }
            // A point of several variables is a tuple, and no vector.
            (Op::Eq, [optimizer, point] | [point, optimizer])
                if matches!(optimizer.op(), Op::ArgMax | Op::ArgMin)
                    && optimizer.domain().name().contains(';')
                    && point.op() == Op::Block =>
            {
                sides = [optimizer, self.make(Op::Tuple, point.args())];
            }
            (Op::Eq | Op::Ne, _) => self.align_shapes(&mut sides)?,
            (_, [whole, bound]) if bound.is_constant() && bound.is_scalar() => {
                return Ok(self.each_entry(whole, &|entry| self.make(op, &[entry, bound])));
            }
            (_, [bound, whole]) if bound.is_constant() && bound.is_scalar() => {
                return Ok(self.each_entry(whole, &|entry| self.make(op, &[bound, entry])));
            }
            _ => {}
        }
        Ok(self.make(op, &sides))
    }

    fn elaborate_property(&mut self, name: &str, parts: &[Tree], at: &Tree) -> Elaborated<Term<'a>> {
        let (terms, zero) = (self.terms, self.terms.int(0));
        let subject = match (name, parts) {
            ("regular", _) => return Ok(self.make(Op::Regular, &[])),
            ("random" | "constant" | "differentiable" | "continuous" | "function" | "disjoint", _)
                if self.source.is_some() =>
            {
                return Ok(self.make(Op::True, &[]));
            }
            ("independent" | "iid", [list]) => return self.mutual_independence(list, name == "iid"),
            ("convex" | "concave", [function, variable @ ..]) => {
                return self.elaborate_convexity(function, variable.first(), name == "concave");
            }
            (_, [subject]) => subject,
            _ => return reject("this property is not understood", at),
        };
        self.of_each(subject, &mut |elaborator, value| {
            let mut equal = |left: Term<'a>, right: Term<'a>| {
                elaborator.require_square(value).map(|_| terms.make(Op::Eq, &[left, right]))
            };
            match name {
                "symmetric" => equal(value, terms.transpose(value)),
                "idempotent" => equal(terms.product(&[value, value]), value),
                "orthogonal" => {
                    let identity = terms.make(Op::Identity, &[terms.rows(value)]);
                    let both = [
                        equal(terms.product(&[terms.transpose(value), value]), identity)?,
                        equal(terms.product(&[value, terms.transpose(value)]), identity)?,
                    ];
                    Ok(terms.make(Op::And, &both))
                }
                "diagonal" => elaborator.require_square(value).map(|matrix| elaborator.state_diagonal(matrix)),
                "one-hot" => match elaborator.give_kind(value, false)? {
                    () if value.shape().is_column() || elaborator.is_stale => Ok(elaborator.state_one_hot(value)),
                    () => reject("only a column vector can be one-hot", at),
                },
                "invertible" => elaborator
                    .require_square(value)
                    .map(|matrix| terms.make(Op::Ne, &[terms.make(Op::Det, &[matrix]), zero])),
                "positive definite" => elaborator.make_comparison(Op::PositiveDefinite, [value, zero]),
                "positive semidefinite" => elaborator.make_comparison(Op::PositiveSemidefinite, [value, zero]),
                "positive" => elaborator.make_comparison(Op::Gt, [value, zero]),
                "negative" => elaborator.make_comparison(Op::Lt, [value, zero]),
                "nonnegative" => elaborator.make_comparison(Op::Ge, [value, zero]),
                "matrix" | "vector" if elaborator.source.is_some() => {
                    elaborator.give_kind(value, name == "matrix").map(|()| terms.make(Op::True, &[]))
                }
                "integer" => Ok(terms.make(Op::In, &[value, terms.make(Op::Integers, &[])])),
                _ => reject("this property is not understood", at),
            }
        })
    }

    /// A given symbol is defined by a new vector, to which the rules about `diag` apply. Else the entries are
    /// constrained.
    fn state_diagonal(&self, matrix: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        if self.source.is_some() && matrix.op() == Op::Symbol {
            let shape = crate::term::Shape::new(terms.rows(matrix), terms.int(1));
            let name = format!("\\mathrm{{diag}}({})", matrix.name());
            let entries = terms.symbol(&name, crate::term::Role::Value, shape, matrix.is_random());
            return self.make(Op::Eq, &[matrix, self.make(Op::Diagonal, &[entries])]);
        }
        self.each_entry(matrix, &|entry| match entry.view() {
            (Op::Entry, &[_, row, column]) => {
                self.make(Op::Implies, &[self.make(Op::Ne, &[row, column]), self.make(Op::Eq, &[entry, terms.int(0)])])
            }
            _ => self.make(Op::True, &[]),
        })
    }

    fn state_one_hot(&self, vector: Term<'a>) -> Term<'a> {
        let (terms, one) = (self.terms, self.terms.int(1));
        let bits = self.make(Op::Finite, &[terms.int(0), one]);
        let index = terms.make_local("k", self.range_to(terms.rows(vector)), vector.level());
        let total = self.make(Op::Sum, &[terms.close(index, self.make(Op::Entry, &[vector, index, one]))]);
        self.make_conjunction(&[
            self.each_entry(vector, &|entry| self.make(Op::In, &[entry, bits])),
            self.make(Op::Eq, &[total, one]),
        ])
    }

    fn elaborate_convexity(
        &mut self,
        function: &Tree,
        variable: Option<&Tree>,
        is_concave: bool,
    ) -> Elaborated<Term<'a>> {
        let call = self.usages.name(function).and_then(|name| self.usages.get_usage(name.stem()).arguments);
        let body = match call {
            Some(group) => self.elaborate_call(function, group)?,
            None => self.value(function)?,
        };
        let variable = match variable {
            Some(variable) => self.elaborate_variable(variable)?,
            None if body.op() == Op::Apply => body.body(),
            None => self.likely_variable(body, function)?,
        };
        let scope = Scope { variables: TermList::from([variable]), sets: vec![None], tests: TermList::new() };
        self.functions_of(scope, &[if is_concave { self.terms.neg(body) } else { body }])
            .map(|f| self.make(Op::Convex, &f))
    }
}
