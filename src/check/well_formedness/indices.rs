//! Indices of sums and products that are unused, unbound, bound twice, or used outside their sum.

use super::context::{Context, iter_neighbours};
use super::defect::build_outcome;
use crate::check::code::Code;
use crate::check::outcome::Outcome;
use crate::conventions::Convention;
use crate::hir::predicates;
use crate::syntax::queries::{self, any, plain_letter};
use crate::syntax::{BigOperator, Kind, Relation, Span, Tree};

/// A sum or a product, with one of the variables that it binds.
struct Binder<'t> {
    operator: &'t Tree,
    variable: &'t Tree,
    /// The later terms of the sum that it is in. Authors often mean them to be in its body.
    later_terms: &'t [Tree],
}

/// A letter that no operator around it binds.
struct FreeLetter<'t> {
    letter: &'t Tree,
    is_subscript: bool,
}

/// The operators and the free letters of one side of a chain.
#[derive(Default)]
struct Side<'t> {
    binders: Vec<Binder<'t>>,
    free_letters: Vec<FreeLetter<'t>>,
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.to(inner) == outer
}

fn is_comparison(relation: Relation) -> bool {
    relation.is_order() || relation == Relation::Unequal
}

/// Whether an index in `tree` may stand for any value, as in `E[X_i]`, `{p : p_i ≥ 0}` and the condition of a case.
fn has_generic_indices(tree: &Tree) -> bool {
    let is_operator = |factor: &Tree| {
        predicates::is_symbol(factor)
            && predicates::is_operator(factor)
            && !matches!(predicates::get_stem(factor), "log" | "ln" | "exp")
    };
    matches!(tree.kind, Kind::Cases | Kind::Matrix(_))
        || tree.kind == queries::CURLY && tree.parts.len() > 1
        || tree.kind == Kind::Product
            && tree
                .parts
                .windows(2)
                .any(|pair| is_operator(&pair[0]) && queries::is_arguments(queries::strip_scripts(&pair[1])))
}

/// Whether `tree` has the letter of `variable`, in any font, or as part of a label such as `\mathrm{ij}`.
fn uses_letter(tree: &Tree, variable: &Tree) -> bool {
    let letter = predicates::plain(variable);
    any(tree, &|node| match &node.kind {
        Kind::Letter(name) => plain_letter(name) == letter,
        Kind::Word(word) => word.contains(letter) && !crate::syntax::is_notation(word),
        kind => *kind == Kind::Dots,
    })
}

impl<'t> Side<'t> {
    fn visit_tree(&mut self, tree: &'t Tree, bound: &mut Vec<&'t Tree>, is_subscript: bool, later_terms: &'t [Tree]) {
        let depth = bound.len();
        match (&tree.kind, &tree.parts[..]) {
            (Kind::Letter(_), _) if !bound.contains(&tree) => {
                self.free_letters.push(FreeLetter { letter: tree, is_subscript })
            }
            (Kind::BigOperator(big), [lower, upper, body, ..]) => {
                // In `Σ_{k = 1, i ≠ k}` the second item is a condition.
                let mut variables = queries::list_variables(tree);
                let conditions = queries::split_list(lower)
                    .iter()
                    .skip(1)
                    .flat_map(Tree::links)
                    .filter(|link| is_comparison(link.relation));
                let compared: Vec<&Tree> = conditions.map(|link| link.left).collect();
                variables.retain(|variable| !compared.iter().any(|left| std::ptr::eq(*left, *variable)));
                if matches!(big, BigOperator::Sum | BigOperator::Product) {
                    self.binders.extend(variables.iter().map(|&variable| Binder {
                        operator: tree,
                        variable,
                        later_terms,
                    }));
                }
                self.visit_tree(upper, bound, false, &[]);
                // An operator without a variable, or over `x_i`, may bind any index.
                if variables.is_empty() {
                    body.walk(&mut |node| bound.push(node));
                }
                variables.iter().for_each(|variable| variable.walk(&mut |node| bound.push(node)));
                self.visit_tree(lower, bound, false, &[]);
                self.visit_tree(body, bound, is_subscript, later_terms);
            }
            (Kind::Sub, [base, script]) | (Kind::Sup, [base, script @ Tree { kind: queries::ROUND, .. }]) => {
                // `\{x_i\}_{i=1}^n` binds its index.
                if !predicates::is_symbol(base) && any(script, &|node| matches!(node.kind, Kind::Chain)) {
                    script.walk(&mut |node| bound.push(node));
                }
                self.visit_tree(base, bound, is_subscript, &[]);
                self.visit_tree(script, bound, true, &[]);
            }
            (Kind::Sum, terms) => {
                (0..terms.len())
                    .for_each(|index| self.visit_tree(&terms[index], bound, is_subscript, &terms[index + 1..]));
            }
            (kind, parts) => {
                let is_open = matches!(kind, Kind::Product | Kind::Signed(_));
                parts.iter().for_each(|part| {
                    self.visit_tree(part, bound, is_subscript, if is_open { later_terms } else { &[] })
                });
            }
        }
        bound.truncate(depth);
    }

    fn has_free(&self, letter: &Tree) -> bool {
        self.free_letters.iter().any(|free| free.letter == letter)
    }

    /// The free subscripts within `span` that are indices by convention.
    fn iter_free_indices(&self, span: Span) -> impl Iterator<Item = &'t Tree> {
        let subscripts = self.free_letters.iter().filter(|free| free.is_subscript).map(|free| free.letter);
        subscripts.filter(move |letter| contains(span, letter.span) && Convention::Index.contains_some(letter.name()))
    }

    /// Whether the author may mean a sum over `letter` to reach to it. One does not reach into a sum over its own
    /// index.
    fn is_bound_by_earlier_term(&self, letter: &Tree) -> bool {
        self.binders.iter().filter(|binder| binder.variable == letter).any(|binder| {
            let Some(term) = binder.later_terms.iter().find(|term| contains(term.span, letter.span)) else {
                return false;
            };
            let is_enclosing = |inner: &&Binder<'_>| {
                contains(term.span, inner.operator.span) && contains(inner.operator.span, letter.span)
            };
            let nested = self.binders.iter().filter(|other| other.operator.span.end == binder.operator.span.end);
            !self
                .binders
                .iter()
                .filter(is_enclosing)
                .any(|inner| nested.clone().any(|other| other.variable == inner.variable))
        })
    }
}

struct IndexChecker<'c, 't> {
    context: &'c Context<'c, 't>,
    trees: Vec<&'t Tree>,
    sides: Vec<Side<'t>>,
}

pub fn find_index_defect<'t>(context: &Context<'_, 't>) -> Option<Outcome> {
    let tree = context.statement.tree.unqualified();
    if !any(tree, &|node| matches!(node.kind, Kind::BigOperator(BigOperator::Sum | BigOperator::Product))) {
        return None;
    }
    let trees: Vec<&Tree> = if tree.kind == Kind::Chain { tree.parts.iter().step_by(2).collect() } else { vec![tree] };
    let analyse = |&tree: &&'t Tree| {
        let mut side = Side::default();
        side.visit_tree(tree, &mut Vec::new(), false, &[]);
        side
    };
    let checker = IndexChecker { context, sides: trees.iter().map(analyse).collect(), trees };
    let mut binders = checker
        .sides
        .iter()
        .enumerate()
        .flat_map(|(index, side)| side.binders.iter().map(move |binder| (index, binder)));
    binders.find_map(|(index, binder)| {
        find_repeated_index(&checker.sides[index], binder)
            .or_else(|| checker.find_unused_index(index, binder))
            .or_else(|| checker.find_escaped_index(index, binder))
            .or_else(|| checker.find_summed_index(index, binder))
            .or_else(|| checker.find_unbound_index(index, binder))
    })
}

/// `Σ_i Σ_i`. With a factor between them, the inner sum may be a second factor or a mean.
fn find_repeated_index(side: &Side<'_>, outer: &Binder<'_>) -> Option<Outcome> {
    let mut body = &outer.operator.parts[2];
    while let Kind::BigOperator(BigOperator::Sum | BigOperator::Product) = body.kind {
        let is_repeated = |inner: &&Binder<'_>| std::ptr::eq(inner.operator, body) && inner.variable == outer.variable;
        // `Σ_i Σ_{i < j}` states a condition on the outer index.
        let is_condition = body.parts[0].links().any(|link| is_comparison(link.relation));
        if let Some(inner) = side.binders.iter().find(is_repeated).filter(|_| !is_condition) {
            let reason = format!("two nested sums or products run over `{}`", queries::to_latex(inner.variable));
            return Some(build_outcome(Code::RepeatedIndex, reason, inner.variable.span, None));
        }
        body = &body.parts[2];
    }
    None
}

impl<'t> IndexChecker<'_, 't> {
    /// Whether a clause of the statement, or the text, gives `letter` a range.
    fn is_quantified(&self, letter: &Tree) -> bool {
        self.context.statement.conditions.iter().any(|condition| any(condition, &|node| node == letter))
            || iter_neighbours(self.context.blocks, self.context.position)
                .any(|tree| queries::collect_introduced(tree.unqualified()).contains(&letter))
    }

    /// Whether the chain has a left side, and `letter` is new in the side at `index`.
    fn is_unbound(&self, index: usize, letter: &Tree) -> bool {
        let others = if index == 0 { &self.sides[1..] } else { &self.sides[..index] };
        !others.is_empty()
            && self.trees.iter().all(|tree| !tree.is_missing() && tree.error().is_none())
            && !others.iter().any(|side| side.has_free(letter))
    }

    /// The text of `span` with `variable` for `letter`, unless a macro wrote one of them.
    fn rename_index(&self, letter: &Tree, variable: &Tree, span: Span, side: &Side<'_>) -> Option<String> {
        let (mut text, mut end) = (String::new(), span.start);
        for free in side.free_letters.iter().filter(|free| free.letter == letter && contains(span, free.letter.span)) {
            self.context.text.get(free.letter.span.range()).filter(|source| Some(*source) == letter.name())?;
            text = text + self.context.text.get(end..free.letter.span.start)? + variable.name()?;
            end = free.letter.span.end;
        }
        Some(text + self.context.text.get(end..span.end)?)
    }

    /// A sum over `i` whose body has no `i`, but has another index or a symbol that is indexed by `i` elsewhere.
    fn find_unused_index(&self, index: usize, binder: &Binder<'t>) -> Option<Outcome> {
        let (side, body, name) = (&self.sides[index], &binder.operator.parts[2], binder.variable.name()?);
        let is_single = queries::list_variables(binder.operator).len() == 1;
        let has_free_index = |term: &Tree| queries::is_free(term, name);
        if uses_letter(body, binder.variable) || binder.later_terms.iter().any(has_free_index) || !is_single {
            return None;
        }
        let Some(unmatched) = side.iter_free_indices(body.span).next() else {
            return self.find_missing_subscript(binder);
        };
        let other = unmatched.name()?;
        // A sum that was split may have a term without its index, and the next side may go on to count such terms.
        let is_split = |earlier: &Side<'_>| {
            let mut sums =
                earlier.binders.iter().filter(|sum| sum.variable == binder.variable).map(|sum| &sum.operator.parts[2]);
            sums.any(|body| {
                uses_letter(body, binder.variable) && earlier.iter_free_indices(body.span).any(|free| free == unmatched)
            })
        };
        let is_counted = self.sides.get(index + 1).is_some_and(|next| next.has_free(unmatched))
            || self.sides[..index].iter().any(is_split);
        // `Σ_{i ≠ j}` may run over `j`.
        let is_compared =
            binder.operator.parts[0].links().any(|link| is_comparison(link.relation) && link.right == unmatched)
                && !self.sides[..index].iter().any(|earlier| earlier.has_free(unmatched));
        let code = match self.is_unbound(index, unmatched) {
            _ if is_counted || is_compared => return None,
            true => Code::UnboundIndex,
            false => Code::UnusedIndex,
        };
        let reason = format!("this runs over `{name}`, but its terms have the index `{other}` and no `{name}`");
        Some(build_outcome(code, reason, body.span, self.rename_index(unmatched, binder.variable, body.span, side)))
    }

    fn find_missing_subscript(&self, binder: &Binder<'t>) -> Option<Outcome> {
        let body = &binder.operator.parts[2];
        // Identically distributed terms have the same moments.
        if any(body, &|node| matches!(node.kind, Kind::Sub) || Convention::Moment.contains_some(node.name())) {
            return None;
        }
        let is_indexed = |symbol: &Tree| {
            let is_entry =
                |node: &Tree| node.kind == Kind::Sub && node.parts[0] == *symbol && node.parts[1] == *binder.variable;
            self.trees.iter().any(|tree| any(tree, &is_entry))
        };
        let mut letters = Vec::new();
        body.walk(&mut |node| letters.extend(matches!(node.kind, Kind::Letter(_)).then_some(node)));
        let symbol = letters.into_iter().find(|symbol| is_indexed(symbol))?;
        let (source, name) = (self.context.text.get(symbol.span.range())?, binder.variable.name()?);
        let reason =
            format!("this runs over `{name}`, but its terms have `{source}` without the index that it has elsewhere");
        Some(build_outcome(Code::UnusedIndex, reason, symbol.span, Some(format!("{source}_{name}"))))
    }

    /// `s = Σ_i u_i v_j`. An index that shares a symbol with the bound one, as in `a_{ij}`, is more likely fixed by the
    /// text.
    fn find_unbound_index(&self, index: usize, binder: &Binder<'t>) -> Option<Outcome> {
        let (tree, body) = (self.trees[index], &binder.operator.parts[2]);
        let is_fixed = |letter: &Tree| {
            any(tree, &|node| {
                let is_shared = predicates::is_symbol(node)
                    && contains(node.span, letter.span)
                    && uses_letter(node, binder.variable);
                is_shared
                    || node == letter && !contains(body.span, node.span)
                    || node.kind == Kind::Sub && node.parts[0] == *letter
            })
        };
        let mut indices =
            self.sides[index].iter_free_indices(body.span).filter(|_| index > 0 && uses_letter(body, binder.variable));
        let letter = indices
            .find(|letter| self.is_unbound(index, letter) && !self.is_quantified(letter) && !is_fixed(letter))?;
        let reason = format!("no sum binds `{}`, and the left side does not have it", letter.name()?);
        predicates::is_name(self.trees[0]).then(|| build_outcome(Code::SuspectIndex, reason, letter.span, None))
    }

    /// An index that is used beside its sum, and that the other sides do not have.
    fn find_escaped_index(&self, index: usize, binder: &Binder<'t>) -> Option<Outcome> {
        let side = &self.sides[index];
        let is_generic = |letter: &Tree| {
            any(self.trees[index], &|node| contains(node.span, letter.span) && has_generic_indices(node))
        };
        // A normalising sum in a denominator reuses the index of its numerator, and a constraint holds for each index.
        let is_denominator =
            |node: &Tree| node.kind == Kind::Fraction && contains(node.parts[1].span, binder.operator.span);
        let is_statement = |node: &Tree| node.kind == Kind::Chain && contains(node.span, binder.operator.span);
        let is_constraint = |letter: &Tree| {
            any(self.trees[index], &|node| {
                node.kind == Kind::Chain && contains(node.span, letter.span) && !is_statement(node)
            })
        };
        let is_escaped = |letter: &&Tree| {
            *letter == binder.variable
                && !side.is_bound_by_earlier_term(letter)
                && !is_generic(letter)
                && !is_constraint(letter)
        };
        (!any(self.trees[index], &is_denominator)).then_some(())?;
        let letter = side.iter_free_indices(self.trees[index].span).find(is_escaped)?;
        let reason = format!("`{}` is used outside the sum or product that runs over it", letter.name()?);
        (self.is_unbound(index, letter) && !self.is_quantified(letter))
            .then(|| build_outcome(Code::EscapedIndex, reason, letter.span, None))
    }

    /// `b_i = Σ_i a_{ij}`: the left side has the index that the right side sums out, and lacks the one that remains.
    fn find_summed_index(&self, index: usize, binder: &Binder<'t>) -> Option<Outcome> {
        let side = &self.sides[index];
        // An inner sum, or one in a denominator, may reuse the letter.
        let is_operator = |node: &Tree| std::ptr::eq(node, binder.operator);
        let is_inner = |node: &Tree| {
            matches!(node.kind, Kind::BigOperator(_) | Kind::Fraction)
                && node.parts.iter().any(|part| any(part, &is_operator))
        };
        let is_equation = self
            .context
            .statement
            .tree
            .unqualified()
            .links()
            .all(|link| matches!(link.relation, Relation::Equal | Relation::Defined));
        if !is_equation || any(self.trees[index], &is_inner) {
            return None;
        }
        let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().flatten();
        let mut names = neighbours.filter(|&other| {
            self.trees.get(other).is_some_and(|tree| {
                predicates::is_name(tree) && !has_generic_indices(tree) && self.sides[other].binders.is_empty()
            })
        });
        let (other, letter) = names.find_map(|other| {
            let mut indices = self.sides[other].iter_free_indices(self.trees[other].span);
            Some((other, indices.find(|letter| *letter == binder.variable && !side.has_free(letter))?))
        })?;
        let remaining = side.iter_free_indices(self.trees[index].span).find(|free| !self.sides[other].has_free(free));
        let (name, subject) = (letter.name()?, self.context.text.get(self.trees[other].span.range())?);
        let reason = format!("`{subject}` has the index `{name}`, but its value sums over `{name}`");
        match remaining.and_then(Tree::name) {
            Some(free) => {
                Some(build_outcome(Code::UnboundIndex, format!("{reason} and depends on `{free}`"), letter.span, None))
            }
            None => self.context.blocks[self.context.position]
                .is_display
                .then(|| build_outcome(Code::SuspectIndex, reason, letter.span, None)),
        }
    }
}
