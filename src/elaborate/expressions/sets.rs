//! Sets: the number systems, spaces, intervals, lists and sets that are only a name.

use super::shape_inference::{base_of, get_owner};
use crate::conventions::Convention;
use crate::elaborate::Mode;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::trees::usage_analysis::IndexDomain;
use crate::syntax::queries::{self, CURLY, INVISIBLE, SQUARE, is_named, list_items, strip_scripts};
use crate::syntax::{BigOperator, Bracket, Kind, Relation, Separator, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

/// A set's scripts: the one that gives sizes, and the one that gives a sign or says that 0 counts.
fn split_set_scripts(tree: &Tree) -> (&Tree, Option<&Tree>, Option<&Tree>) {
    match (&tree.kind, &tree.parts[..]) {
        (Kind::Sub, [base, mark]) => (strip_scripts(base), split_set_scripts(base).1, Some(mark)),
        (Kind::Sup, [base, mark]) if is_named(mark, "+") || is_named(mark, "*") => {
            (strip_scripts(base), split_set_scripts(base).1, Some(mark))
        }
        (Kind::Sup, [base, sizes]) => (strip_scripts(base), Some(sizes), split_set_scripts(base).2),
        _ => (tree, None, None),
    }
}

pub fn is_reals(tree: &Tree) -> bool {
    Convention::RealLine.contains_some(strip_scripts(tree).name())
}

/// Whether membership says what shape a value has.
pub fn is_space(tree: &Tree) -> bool {
    let (base, sizes, _) = split_set_scripts(tree);
    is_reals(base)
        || sizes.is_some()
            && (matches!(base.kind, Kind::Group(..)) || base.name().is_some_and(|name| name.starts_with("\\mathbb")))
}

impl<'a> Elaborator<'a, '_> {
    pub fn elaborate_set(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        self.set_of(tree, Shape::Scalar)
    }

    /// A set that is only a name holds values of this shape.
    pub fn set_of(&mut self, tree: &Tree, shape: Shape<'a>) -> Elaborated<Term<'a>> {
        let (base, sizes, mark) = split_set_scripts(tree);
        match (&tree.kind, &list_items(&tree.parts)[..]) {
            _ if let Some(sizes) = sizes.filter(|_| is_space(tree)) => self.power_set(base, sizes, mark),
            _ if let Some(numbers) = self.number_system(base, mark) => Ok(numbers),
            (&CURLY | &INVISIBLE, _) => self.elaborate_enumeration(tree),
            (Kind::Group(open @ (Bracket::Round | Bracket::Square), close), [low, high]) => {
                let ends = self.elaborate_values([*low, *high])?;
                Ok(self.make_interval(ends[0], ends[1], (*open == Bracket::Square, *close == Bracket::Square)))
            }
            (&SQUARE, [count]) => self.value(count).map(|count| self.range_to(count)),
            (Kind::BigOperator(BigOperator::ArgMax | BigOperator::ArgMin) | Kind::Constrained, _) => self.value(tree),
            _ if is_named(tree, "\\emptyset") => reject("the empty set is not understood", tree),
            _ if self.mode == Mode::Strict
                && let Some(defined) =
                    self.usages.name(tree).and_then(|name| self.usages.get_usage(name.stem()).definition) =>
            {
                self.run_bounded(tree, |elaborator| elaborator.set_of(defined, shape))
            }
            _ if self.usages.name(tree).is_some()
                && !self
                    .bound
                    .iter()
                    .any(|variable| queries::mentions_name(tree, variable.name()) && tree.kind == Kind::Sub) =>
            {
                Ok(self.terms.symbol(&queries::to_latex(tree), Role::Set, shape, false))
            }
            _ if let Some(name) = self.usages.name(tree) => {
                let sorted = self.split_indices(&name)?;
                Ok(self.apply_indices(self.terms.symbol(&sorted.text, Role::Set, shape, false), &sorted))
            }
            // `Γ(x)`: a set for each value of the arguments.
            _ if let [head, group] = queries::list_factors(tree)
                && let (Some(name), true) = (self.usages.name(head), queries::is_arguments(group)) =>
            {
                self.uninterpreted.get_or_insert("a set that is a function");
                let arguments = self.elaborate_values(list_items(&group.parts))?;
                let sorted = self.split_indices(&name)?;
                let family = self.apply_indices(self.terms.symbol(&sorted.text, Role::Set, shape, false), &sorted);
                Ok(self.terms.apply(family, &arguments))
            }
            // Any other set depends on its letters in an unknown way.
            _ if !self.is_literal() && matches!(tree.kind, Kind::Sum | Kind::Product) => {
                self.uninterpreted.get_or_insert("operations on sets");
                let is_mentioned = |variable: &&Term<'a>| {
                    get_owner(**variable).is_some_and(|symbol| queries::mentions_name(tree, base_of(symbol.name())))
                };
                let variables: TermList = self.bound.iter().filter(is_mentioned).copied().collect();
                let set = self.terms.symbol(&format!("({})", queries::to_latex(tree)), Role::Set, shape, false);
                Ok(if variables.is_empty() { set } else { self.terms.apply(set, &variables) })
            }
            _ => reject("this set is not understood", tree),
        }
    }

    fn number_system(&self, base: &Tree, mark: Option<&Tree>) -> Option<Term<'a>> {
        let (terms, integers) = (self.terms, self.make(Op::Integers, &[]));
        let is_weak = |node: &Tree| node.kind == Kind::Relation(Relation::AtLeast);
        let has_zero = mark.is_some_and(|mark| queries::is_number(mark, "0") || queries::any(mark, &is_weak));
        let from = |low| self.make(Op::Range, &[terms.int(low), self.make(Op::Infinity, &[])]);
        Some(match (base.name()?, mark) {
            (base, None) if Convention::Integers.contains(base) => integers,
            (base, _) if Convention::NaturalNumbers.contains(base) || Convention::Integers.contains(base) => {
                from(i64::from(!has_zero))
            }
            (_, None) if is_reals(base) => terms.reals(),
            (_, Some(_)) if is_reals(base) => {
                self.make_interval(terms.int(0), self.make(Op::Infinity, &[]), (has_zero, false))
            }
            _ => return None,
        })
    }

    fn make_interval(&self, low: Term<'a>, high: Term<'a>, closed: (bool, bool)) -> Term<'a> {
        // In a rule, `(a, b)` is what an integral from `a` to `b` covers, whichever is larger.
        if self.is_literal() && closed == (false, false) {
            return self.make(Op::Span, &[low, high]);
        }
        let point = self.make_placeholder(Shape::Scalar);
        let ends = [(if closed.0 { Op::Ge } else { Op::Gt }, low), (if closed.1 { Op::Le } else { Op::Lt }, high)];
        let bounds: TermList =
            ends.iter().filter(|(_, end)| !end.is_infinite()).map(|&(op, end)| self.make(op, &[point, end])).collect();
        self.make_subset(point, self.terms.reals(), &bounds)
    }

    /// `R^n`, `R^{m × n}`, `{0, 1}^n` or the symmetric matrices `S^n`.
    fn power_set(&mut self, base: &Tree, sizes: &Tree, mark: Option<&Tree>) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        let is_cross = |factor: &Tree| factor.is_times() || is_named(factor, "x");
        let mut read = TermList::new();
        for size in queries::list_factors(queries::strip_grouping(sizes)).split(is_cross) {
            if size.is_empty() || read.len() == 2 {
                return reject("only vectors and matrices are understood", sizes);
            }
            read.push(terms.total_size([self.elaborate_product(size)?]));
        }
        if is_named(base, "\\mathbb{S}") {
            let matrix = self.make_placeholder(Shape::new(read[0], read[0]));
            let property = match mark.map(queries::to_latex) {
                None => self.make(Op::Eq, &[terms.transpose(matrix), matrix]),
                Some(mark) => {
                    self.make(if mark == "+" { Op::PositiveSemidefinite } else { Op::PositiveDefinite }, &[matrix])
                }
            };
            return Ok(self.make_subset(matrix, terms.make_space(matrix.shape()), &[property]));
        }
        let whole = self.make_placeholder(Shape::new(read[0], read.get(1).copied().unwrap_or(terms.int(1))));
        let entries = self.number_system(base, mark).map_or_else(|| self.elaborate_set(base), Ok)?;
        let each =
            (entries.op() != Op::Reals).then(|| self.each_entry(whole, &|entry| self.make_membership(entry, entries)));
        Ok(self.make_subset(whole, terms.make_space(whole.shape()), each.as_slice()))
    }

    /// That something holds of every entry of a vector or matrix.
    pub fn each_entry(&self, whole: Term<'a>, says: &dyn Fn(Term<'a>) -> Term<'a>) -> Term<'a> {
        let (terms, mut level) = (self.terms, whole.level());
        let indices = [("i", terms.rows(whole)), ("j", terms.columns(whole))].map(|(name, size)| {
            level += 1;
            if size.is_one() { size } else { terms.make_local(name, self.range_to(size), level) }
        });
        let locals = indices.iter().rev().filter(|index| index.op() == Op::Local);
        locals.fold(says(self.make(Op::Entry, &[whole, indices[0], indices[1]])), |body, &index| {
            self.make(Op::ForAll, &[terms.close(index, body)])
        })
    }

    fn elaborate_enumeration(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let is_bar = |part: &Tree| matches!(part.kind, Kind::Separator(Separator::Colon | Separator::Bar));
        if let [head, bar, tests @ ..] = &tree.parts[..]
            && is_bar(bar)
        {
            let (element, within) = match queries::single_link(head) {
                Some((element, Relation::In, within)) => (element, Some(within)),
                _ => (head, None),
            };
            let element = self.value(element)?;
            let within = within
                .map_or(Ok(self.terms.make_space(element.shape())), |within| self.set_of(within, element.shape()))?;
            let tests = self.run_with_bound(&[element], |elaborator| {
                list_items(tests)
                    .iter()
                    .map(|test| elaborator.elaborate_proposition(test))
                    .collect::<Elaborated<TermList>>()
            })?;
            return Ok(self.make_subset(element, within, &tests));
        }
        let is_dots = |item: &Tree| item.kind == Kind::Dots;
        match list_items(&tree.parts)[..] {
            [run] if is_dots(run) && !run.parts.is_empty() => {
                let f = self.elaborate_sequence(run)?;
                Ok(if f.body().op() == Op::Bound { f.domain() } else { self.make(Op::Image, &[f]) })
            }
            [low, dots, high] if is_dots(dots) && dots.parts.is_empty() => {
                self.elaborate_values([low, high]).map(|ends| self.make(Op::Range, &ends))
            }
            [] => reject("the empty set is not understood", tree),
            ref elements => {
                self.elaborate_values(elements.iter().copied()).map(|elements| self.make(Op::Finite, &elements))
            }
        }
    }

    pub fn make_membership(&self, element: Term<'a>, set: Term<'a>) -> Term<'a> {
        match set.view() {
            (Op::Reals | Op::Space, _) if element.shape() == set.shape() => self.make(Op::True, &[]),
            (Op::Such, &[f]) if element.shape() == set.shape() => {
                self.make_conjunction(&[self.make_membership(element, f.domain()), self.terms.apply_lambda(f, element)])
            }
            _ => self.make(Op::In, &[element, set]),
        }
    }

    /// The number of elements, if this names a set.
    pub fn elaborate_cardinality(&mut self, tree: &Tree) -> Elaborated<Option<Term<'a>>> {
        let Some(name) = self.usages.name(tree) else { return Ok(None) };
        if self.usages.extents.iter().any(|(_, extent)| *extent == IndexDomain::Within(tree)) {
            let ones = self.terms.raw_lambda("i", self.elaborate_set(tree)?, self.terms.int(1));
            return Ok(Some(self.make(Op::Sum, &[ones])));
        }
        let is_set = name.base.starts_with("\\mathcal")
            || queries::is_capital(name.base) && self.usages.get_usage(name.stem()).size;
        Ok(is_set.then(|| self.terms.scalar(&format!("|{}|", queries::to_latex(tree)))))
    }
}
