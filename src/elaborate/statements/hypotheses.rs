//! A whole problem: its declarations, its givens, its claim, and the conventions that go without saying.

use super::definitions::Definition;
use crate::elaborate::Mode;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, SymbolType, reject};
use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::sets::is_space;
use crate::elaborate::expressions::shape_inference::find_head_symbol;
use crate::elaborate::trees::usage_analysis::IndexDomain;
use crate::syntax::queries::{self, list_items, split_list};
use crate::syntax::{Kind, Relation, Tree};
use crate::term::distributions;
use crate::term::{Fact, Op, Problem, Role, Shape, Term, TermList};

/// Whether a statement binds no variable and defines nothing, so that others may build on it.
fn is_simple(tree: &Tree) -> bool {
    tree.links()
        .next()
        .is_some_and(|link| !matches!(link.relation, Relation::Equal | Relation::Defined | Relation::Proportional))
}

impl<'a> Elaborator<'a, '_> {
    pub fn elaborate_problem(&mut self) -> Elaborated<Problem<'a>> {
        let statements = self.statements;
        if !self.known.is_declared {
            for statement in statements {
                self.source = statement.source;
                self.elaborate_declaration(statement.tree.unqualified())?;
            }
            self.known.is_declared = true;
        }
        self.definitions = vec![None; statements.len()];
        for first in [true, false] {
            for number in (0..statements.len()).filter(|&number| is_simple(statements[number].tree) == first) {
                self.elaborate_hypothesis(number)?;
            }
        }
        self.source = None;
        self.own_conditions =
            self.facts.iter().filter(|fact| fact.source.is_none()).map(|fact| fact.proposition).collect();
        self.indices.clear();
        let is_statement = matches!(
            queries::strip_grouping(self.claim).kind,
            Kind::Chain | Kind::And | Kind::Or | Kind::Not | Kind::Property(_) | Kind::Qualified(_)
        );
        let claim = if is_statement { self.elaborate_proposition(self.claim)? } else { self.value(self.claim)? };
        if self.is_literal() {
            self.facts.sort_by_key(|fact| fact.source);
        } else {
            self.check_derivatives(claim)?;
            self.settle_randomness(claim)?;
            self.offer_overrides(claim)?;
            self.check_sample_means(claim);
            self.check_differentials();
            self.check_named_functions(claim);
            self.index_conventions(claim)?;
            self.consequences_of_draws(claim)?;
            self.density_conventions(claim);
            self.size_conventions(claim);
        }
        if let Some(uncertainty) = self.uncertainty.take() {
            return Err(Interrupt::Error(uncertainty));
        }
        Ok(Problem { facts: std::mem::take(&mut self.facts), claim })
    }

    /// Notes the shapes and the random symbols that a statement declares.
    fn elaborate_declaration(&mut self, tree: &Tree) -> Elaborated<()> {
        let (subjects, shape) = match (&tree.kind, tree.links().next()) {
            (_, Some(link)) if link.relation == Relation::In && is_space(link.right) => {
                (link.left, Some(self.elaborate_set(link.right)?.shape()))
            }
            (Kind::Property(name), _) if matches!(&**name, "random" | "constant") && !tree.parts.is_empty() => {
                (&tree.parts[0], None)
            }
            _ => return Ok(()),
        };
        for subject in list_items(split_list(subjects)) {
            let subject = queries::general_term(subject);
            let (name, is_call) = match queries::list_factors(subject) {
                [function, group] if queries::is_arguments(group) => (self.usages.name(function), true),
                _ => (self.usages.name(subject), false),
            };
            let Some(name) = name else { continue };
            // That `φ_j(x)` is a number leaves `φ(x)` open.
            if is_call && name.sub.is_some() && shape == Some(Shape::Scalar) {
                continue;
            }
            let sorted = self.split_indices(&name)?;
            let (role, arity) = if is_call { (Role::Function, 0) } else { (sorted.role, sorted.arity()) };
            match shape {
                Some(shape) => drop(self.set_shape(&sorted.text, SymbolType { role, arity, shape, is_guess: false })),
                None if tree.kind == Kind::Property("constant".into()) => self.known.fixed.push(sorted.text),
                None => {
                    self.known.random.insert(sorted.text);
                    self.known.declares_random = true;
                }
            }
        }
        Ok(())
    }

    /// Reads a given, once, and gives the definition that it makes.
    pub fn elaborate_hypothesis(&mut self, number: usize) -> Elaborated<Option<Definition<'a>>> {
        if let Some(&Some(known)) = self.definitions.get(number) {
            return Ok(known);
        }
        let (statement, Some(slot)) = (self.statements[number], self.definitions.get_mut(number)) else {
            return Ok(None);
        };
        *slot = Some(None);
        let outer =
            (self.source, std::mem::take(&mut self.bound), std::mem::take(&mut self.indices), self.lower_sign.take());
        self.source = statement.source;
        let said = self.elaborate_proposition(statement.tree)?;
        self.learn_from_definition(statement.tree, said)?;
        if self.terms.find_mismatch(said).is_some() && !self.is_stale {
            return reject("the shapes in this given don't fit", statement.tree);
        }
        let definition = match said.op() {
            _ if self.is_literal() => {
                self.facts.extend((said.op() != Op::True).then_some(Fact {
                    proposition: said,
                    source: self.source,
                    implied: false,
                }));
                None
            }
            _ if said.has(Op::Follows) => self.state_draws(said)?,
            _ => self.generalise_statement(said)?,
        };
        self.note_supports(said);
        self.definitions[number] = Some(definition);
        (self.source, self.bound, self.indices, self.lower_sign) = outer;
        Ok(definition)
    }

    /// What a definition shows of the shape of its left side.
    fn learn_from_definition(&mut self, tree: &Tree, said: Term<'a>) -> Elaborated<()> {
        let ((Op::Eq, &[left, right]), Some(link)) = (said.view(), tree.links().next()) else { return Ok(()) };
        if left.op() == Op::Entry
            && !right.is_scalar()
            && let Some(name) = self.usages.name(link.left).map(|name| name.get_spelling(&name.subscripts()))
            && !self.known.apart.contains(&name)
        {
            self.known.apart.push(name);
            self.is_stale = true;
            return Err(Interrupt::Restart);
        }
        let is_contracted = matches!(right.op(), Op::MatMul | Op::Norm | Op::Trace | Op::Det)
            || right.has(Op::Entry)
                && right.has(Op::Sum)
                && !right.has(Op::ArgMin)
                && !right.has(Op::ArgMax)
                && !self.can_have_shape(right)
            || right.op() == Op::Add && right.args().iter().any(|term| term.op() == Op::MatMul);
        if let Some((symbol, arity)) =
            find_head_symbol(left).filter(|_| is_contracted && left.is_scalar() && right.is_scalar())
        {
            self.keep_scalar(symbol, arity);
        }
        Ok(())
    }

    /// Adds a fact from the given that is being read.
    pub fn add_fact(&mut self, proposition: Term<'a>, implied: bool) {
        for &proposition in proposition.parts(Op::And) {
            let is_empty = proposition.op() == Op::True
                || proposition.op() == Op::Eq && proposition.domain() == proposition.body();
            if !is_empty && self.stated.insert(proposition) {
                self.facts.push(Fact { proposition, source: self.source, implied });
            }
        }
    }

    pub fn add_convention(&mut self, proposition: Term<'a>) {
        let source = self.source.take();
        self.add_fact(proposition, false);
        self.source = source;
    }

    /// An index that the claim has free is one of those that its family has.
    fn index_conventions(&mut self, claim: Term<'a>) -> Elaborated<()> {
        let (terms, usages) = (self.terms, self.usages);
        for (index, (base, count, position)) in self.indices.clone() {
            let usage = usages.get_letter_usage(index.name());
            // `s_t = x_1 + … + x_t` is defined for positive `t` only.
            if claim.contains(index) && usage.size && !usage.runs && !usage.restricted {
                self.add_convention(self.make(Op::In, &[index, self.make(Op::Integers, &[])]));
                self.add_convention(self.make(Op::Ge, &[index, terms.int(1)]));
            }
            if !claim.contains(index)
                || usage.size && !usage.runs
                || self.stated_set(index).is_some_and(|set| !set.has(Op::Infinity) && set.op() != Op::Integers)
            {
                continue;
            }
            let slot = usages.get_index_usage((&base, count, position)).filter(|slot| !slot.shifted);
            let extents = slot.map_or(&[][..], |slot| &slot.extents);
            let own = usages.extents.iter().filter(|(letter, _)| *letter == index.name()).map(|(_, extent)| extent);
            let set = match extents.iter().chain(own).next() {
                Some(extent @ IndexDomain::Within(_)) => self.elaborate_index_domain(*extent)?,
                Some(_)
                    if extents.len() == 1
                        && let Some(range) = self.known_extent(index, claim)? =>
                {
                    range
                }
                None if let Some(slot) = slot
                    && let Some(varied) = slot.letters.iter().find(|letter| usages.get_letter_usage(letter).varied) =>
                {
                    let is_listed = slot.letters.contains(&index.name());
                    self.index_range(if is_listed { index } else { terms.scalar(varied) }, claim)?
                }
                _ => self.make(Op::Integers, &[]),
            };
            if set.shape() == index.shape() && !set.contains(index) {
                self.add_convention(self.make_membership(index, set));
            }
        }
        for entry in claim.find_all(Op::Entry) {
            for (size, &at) in
                [terms.rows(entry.domain()), terms.columns(entry.domain())].into_iter().zip(&entry.args()[1..])
            {
                if at.loose_depth() == 0 && !at.is_one() && at != size && !(at.is_constant() && size.is_constant()) {
                    self.add_convention(self.make(Op::In, &[at, self.range_to(size)]));
                }
            }
        }
        Ok(())
    }

    /// The variables of a density are distinct, and a variance among them is positive. In a document,
    /// a distribution's density is taken on its support.
    fn density_conventions(&mut self, claim: Term<'a>) {
        for value in claim.find_all(Op::At).into_iter().map(Term::body) {
            if value.loose_depth() == 0 && root_of_square(value).is_some() {
                self.add_convention(self.make(Op::Gt, &[value, self.terms.int(0)]));
            }
        }
        for density in claim.find_all(Op::Prob) {
            let labels: TermList =
                density.args()[1..].iter().flat_map(|events| events.args()).map(|event| event.domain()).collect();
            for (position, &label) in labels.iter().enumerate() {
                for &other in &labels[..position] {
                    self.build_distinctness(label, other).into_iter().for_each(|apart| self.add_convention(apart));
                }
            }
        }
        if self.mode != Mode::Document || claim.has(Op::If) || claim.body().is_zero() {
            return;
        }
        for density in claim.find_all(Op::Density).into_iter().filter(|density| density.loose_depth() == 0) {
            let conditions = distributions::support_conditions(self.terms, density.domain(), density.body());
            conditions.into_iter().flatten().for_each(|condition| self.add_convention(condition));
        }
    }

    /// Sizes and upper bounds are positive integers, and lower bounds are integers.
    fn size_conventions(&mut self, claim: Term<'a>) {
        let (terms, mut sizes) = (self.terms, Vec::new());
        let whole: TermList = self.facts.iter().map(|fact| fact.proposition).chain([claim]).collect();
        self.make(Op::Tuple, &whole).walk(&mut |part| {
            match (part.view(), part.shape()) {
                ((Op::Range, &[low, high]), _) => sizes.extend([(low, false), (high, true)]),
                ((op, _), Shape::Matrix(rows, columns)) if op.is_leaf() => {
                    sizes.extend([(rows, true), (columns, true)])
                }
                _ => {}
            }
            true
        });
        while let Some((size, is_positive)) = sizes.pop() {
            match (size.view(), find_head_symbol(size)) {
                ((Op::Add, parts), _) => sizes.extend(parts.iter().map(|&part| (part, is_positive))),
                ((Op::Mul, &[factor, inner]), _) if let Some(factor) = factor.integer() => {
                    sizes.push((inner, is_positive && factor > 0))
                }
                ((Op::Symbol | Op::Apply, _), Some((symbol, _)))
                    if symbol.role() != Some(Role::Function) && (size == symbol || size.domain() == symbol) =>
                {
                    let integers = self.make(Op::Integers, &[]);
                    let count = if size.loose_depth() > 0 { size.args().len() - 1 } else { 0 };
                    let indices: TermList =
                        (0..count).rev().map(|depth| terms.make_variable(Op::Bound, depth, Shape::Scalar)).collect();
                    let member = if count == 0 { size } else { terms.apply(symbol, &indices) };
                    let zero = terms.int(0);
                    let allows_zero = self.collect_bounds(member).contains(&self.make(Op::Ge, &[member, zero]))
                        || self.stated_set(member).is_some_and(|set| set.op() == Op::Range && set.domain() == zero);
                    let positive = (is_positive && !allows_zero).then(|| self.make(Op::Ge, &[member, terms.int(1)]));
                    for said in [self.make(Op::In, &[member, integers])].into_iter().chain(positive) {
                        self.add_convention(
                            (0..count)
                                .fold(said, |said, _| self.make(Op::ForAll, &[terms.raw_lambda("i", integers, said)])),
                        );
                    }
                }
                _ => {}
            }
        }
    }
}
