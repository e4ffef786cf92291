//! Sums, products, integrals, limits and optimisers.

use super::domains::root_of_square;
use super::shape_inference::get_owner;
use crate::conventions::Convention;
use crate::elaborate::elaborator::reject_ambiguous;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::trees::usage_analysis::implicit_index;
use crate::syntax::queries::{self, Trees, is_named, single_link, split_list};
use crate::syntax::{BigOperator, Kind, Relation, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

/// Whether the letter occurs outside every operator that has it in its lower bound.
fn is_free_outside_sums(tree: &Tree, letter: &str) -> bool {
    let is_covered = matches!(tree.kind, Kind::BigOperator(_) | Kind::Dots)
        && tree.parts.first().is_some_and(|lower| queries::mentions_name(lower, letter));
    !is_covered && (is_named(tree, letter) || tree.parts.iter().any(|part| is_free_outside_sums(part, letter)))
}

/// What the lower and upper scripts of an operator say.
pub struct Scope<'a> {
    pub variables: TermList<'a>,
    /// For each variable, its set if one is written.
    pub sets: Vec<Option<Term<'a>>>,
    pub tests: TermList<'a>,
}

impl<'a> Elaborator<'a, '_> {
    pub fn elaborate_big_operator(
        &mut self,
        big: BigOperator,
        tree: &Tree,
        constraints: &[Tree],
    ) -> Elaborated<Term<'a>> {
        match big {
            BigOperator::Sum => self.elaborate_accumulation(Op::Sum, tree),
            BigOperator::Product => self.elaborate_accumulation(Op::Product, tree),
            BigOperator::Integral => self.elaborate_integral(tree),
            BigOperator::Union | BigOperator::Intersection => {
                self.build_uninterpreted_binder("operations on sets", tree)
            }
            BigOperator::DirectSum | BigOperator::Kronecker => self.build_uninterpreted_binder("`⊕` and `⊗`", tree),
            BigOperator::UpperLimit | BigOperator::LowerLimit => {
                self.build_uninterpreted_binder("an upper or lower limit", tree)
            }
            BigOperator::Limit => self.elaborate_limit(tree),
            BigOperator::ArgMax => self.elaborate_optimiser(Op::ArgMax, tree, constraints),
            BigOperator::ArgMin => self.elaborate_optimiser(Op::ArgMin, tree, constraints),
            BigOperator::Max => self.elaborate_optimiser(Op::Supremum, tree, constraints),
            BigOperator::Min => self.elaborate_optimiser(Op::Infimum, tree, constraints),
        }
    }

    /// The general term of a list with dots.
    pub fn elaborate_sequence(&mut self, dots: &Tree) -> Elaborated<Term<'a>> {
        let [lower, upper, term] = &dots.parts[..] else { return reject("can't tell the pattern of these dots", dots) };
        if lower.is_missing() {
            let (size, term) = (self.size_at(dots), self.value(term)?);
            return Ok(self.terms.raw_lambda("i", self.range_to(size), term));
        }
        let scope = self.build_scope(&queries::list_variables(dots), lower, Some(upper))?;
        let (&[index], &[Some(range)]) = (&scope.variables[..], &scope.sets[..]) else {
            return reject("can't tell the pattern of these dots", dots);
        };
        self.run_with_bound(&[index], |elaborator| elaborator.value(term))
            .map(|term| self.abstract_variable(index, range, term))
    }

    pub fn elaborate_variable(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let variable = self.value(tree)?;
        match get_owner(root_of_square(variable).unwrap_or(variable)) {
            Some(_) => Ok(variable),
            None => reject("this can't be a variable", tree),
        }
    }

    pub fn build_scope(&mut self, names: &[&Tree], lower: &Tree, upper: Option<&Tree>) -> Elaborated<Scope<'a>> {
        let terms = self.terms;
        let variables = names.iter().map(|name| self.elaborate_variable(name)).collect::<Elaborated<TermList>>()?;
        let high = upper
            .filter(|upper| !upper.is_missing())
            .map(|upper| {
                self.value(single_link(upper).filter(|link| link.1 == Relation::Equal).map_or(upper, |link| link.2))
            })
            .transpose()?;
        let mut scope = Scope {
            sets: vec![high.map(|high| self.range_to(high)); variables.len()],
            variables,
            tests: TermList::new(),
        };
        // In `i, j = 1` and `x, y in S`, the bound is for both.
        let mut pending = Vec::new();
        for item in split_list(lower).iter().filter(|item| !queries::is_separator(item) && !item.is_missing()) {
            let positions = |side: &Tree| -> Vec<usize> {
                split_list(side).iter().filter_map(|name| names.iter().position(|known| *known == name)).collect()
            };
            let is_counted = upper.is_some();
            let range = |elaborator: &Self, low, high: Option<Term<'a>>| {
                elaborator.make(Op::Range, &[low, high.unwrap_or(elaborator.make(Op::Infinity, &[]))])
            };
            let set = match (single_link(item), &item.parts[..]) {
                _ if item.kind != Kind::Chain && (!positions(item).is_empty() || item.kind == queries::ROUND) => {
                    pending.extend(positions(item));
                    continue;
                }
                (Some((left, Relation::In | Relation::Equal, set)), _)
                    if let [first, ..] = positions(left)[..]
                        && (item.parts[1].kind == Kind::Relation(Relation::In) || set.kind == queries::INVISIBLE) =>
                {
                    self.set_of(set, scope.variables[first].shape())?
                }
                (Some((left, Relation::Equal, low)), _) if high.is_some() && !positions(left).is_empty() => {
                    self.value(low).map(|low| range(self, low, high))?
                }
                (Some((left, Relation::AtLeast, low)), _)
                    if is_counted && !positions(left).is_empty() && matches!(low.kind, Kind::Number(_)) =>
                {
                    self.value(low).map(|low| range(self, low, high))?
                }
                (None, [low, first, .., last, high])
                    if is_counted
                        && item.kind == Kind::Chain
                        && [first, last]
                            .iter()
                            .all(|order| matches!(order.kind, Kind::Relation(Relation::AtMost | Relation::Less))) =>
                {
                    let ends = self.elaborate_values([low, high])?;
                    let inward = |end: Term<'a>, order: &Tree, step| {
                        if order.kind == Kind::Relation(Relation::Less) {
                            terms.add(&[end, terms.int(step)])
                        } else {
                            end
                        }
                    };
                    let middle = Tree::node(Kind::Chain, item.span, item.parts[2..item.parts.len() - 2].to_vec());
                    pending.extend(middle.parts.iter().flat_map(positions));
                    if middle.parts.len() > 1 {
                        scope.tests.push(self.elaborate_proposition(&middle)?);
                    }
                    range(self, inward(ends[0], first, 1), Some(inward(ends[1], last, -1)))
                }
                _ if item.kind != Kind::Chain && high.is_some() && scope.variables.len() == 1 => {
                    pending.push(0);
                    self.value(item).map(|low| range(self, low, high))?
                }
                _ => {
                    scope.tests.push(
                        self.run_with_bound(&scope.variables, |elaborator| elaborator.elaborate_proposition(item))?,
                    );
                    continue;
                }
            };
            pending
                .drain(..)
                .chain(item.parts.first().map(positions).unwrap_or_default())
                .for_each(|position| scope.sets[position] = Some(set));
        }
        Ok(scope)
    }

    fn elaborate_accumulation(&mut self, op: Op, tree: &Tree) -> Elaborated<Term<'a>> {
        let (terms, [lower, upper, body]) = (self.terms, &tree.parts[..]) else {
            return reject("this operator is not understood", tree);
        };
        if let Some((members, Relation::In, set)) = single_link(lower)
            && members.kind == queries::ROUND
            && members.parts.len() > 1
        {
            return self.over_records(op, &queries::list_items(&members.parts), set, body);
        }
        // `Σ_{z_1, …, z_m}` has a variable number of variables.
        if split_list(lower).iter().any(|item| item.kind == Kind::Dots) {
            return self.build_uninterpreted_binder("a sum over a list of variables", tree);
        }
        let implicit = implicit_index(body).map(|name| queries::make_letter(name, tree.span));
        let mut names = queries::list_variables(tree);
        if names.is_empty() {
            names.extend(&implicit);
        }
        // `i < j` runs over pairs, unless `j` is fixed from outside.
        if let Some((first, Relation::Less | Relation::Unequal, second)) = single_link(lower)
            && let Some(letter) = second.name().filter(|letter| {
                upper.is_missing() && first.name() < Some(letter) && self.usages.is_index_letter(letter)
            })
            && !self.bound.iter().any(|outer| outer.name() == letter)
            && !self.is_restricted(letter)
            && !is_free_outside_sums(self.claim, letter)
        {
            names.push(second);
        }
        if names.is_empty() {
            return reject_ambiguous("can't tell what this runs over: write its index", tree);
        }
        let scope = self.build_scope(&names, lower, Some(upper))?;
        let mut body = self.run_with_bound(&scope.variables, |elaborator| elaborator.value(body))?;
        if !scope.tests.is_empty() {
            let test = self.make(Op::And, &scope.tests);
            body = match op {
                Op::Sum
                    if !body.has(Op::Log)
                        && body.find_all(Op::Pow).iter().all(|power| power.body().integer() > Some(0)) =>
                {
                    terms.mul(&[self.make(Op::Indicator, &[test]), body])
                }
                Op::Sum => self.make(Op::If, &[test, body, terms.zero(body.shape())]),
                _ => self.make(Op::If, &[test, body, terms.int(1)]),
            };
        }
        for (&variable, &set) in scope.variables.iter().zip(&scope.sets).rev() {
            let support = if op == Op::Sum { self.build_support(variable, set, body, false) } else { None };
            let domain = match (support, set) {
                (Some(domain), _) | (_, Some(domain)) => domain,
                _ if variable.op() == Op::Symbol && variable.is_scalar() => self.index_range(variable, body)?,
                _ => terms.symbol(
                    &format!("\\mathcal{{S}}_{{{}}}", get_owner(variable).map_or("", Term::name)),
                    Role::Set,
                    variable.shape(),
                    false,
                ),
            };
            body = self.bind_variable(variable, domain, body).map(|f| self.make(op, &[f]))?;
        }
        Ok(body)
    }

    /// Over `(x, y) ∈ D`, each element of `D` has an `x` and a `y` of its own.
    fn over_records(&mut self, op: Op, fields: &[&Tree], set: &Tree, body: &Tree) -> Elaborated<Term<'a>> {
        let (terms, domain) = (self.terms, self.elaborate_set(set)?);
        let fields = fields.iter().map(|field| self.elaborate_variable(field)).collect::<Elaborated<TermList>>()?;
        if domain.op() != Op::Symbol || fields.iter().any(|field| field.op() != Op::Symbol) {
            return reject("this set of pairs is not understood", set);
        }
        let mut body = self.run_with_bound(&fields, |elaborator| elaborator.value(body))?;
        let record = self.make_placeholder(Shape::Scalar);
        for &field in &fields {
            let family = terms.symbol(
                &format!("{}^{{{}}}", field.name(), domain.name()),
                Role::Subscripted,
                field.shape(),
                false,
            );
            body = terms.replace(self.inline_definitions(body, field)?, &[(field, terms.apply(family, &[record]))]);
        }
        Ok(self.make(op, &[terms.lambda("k", record, domain, body)]))
    }

    fn elaborate_integral(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let [_, upper, ..] = &tree.parts[..] else { return reject("this integral is not understood", tree) };
        let names: Trees =
            if tree.parts.len() == 4 || upper.is_missing() { queries::list_variables(tree) } else { Trees::new() };
        let name = match names[..] {
            [name] => name,
            [] if let Some(name) = self.find_omitted_differential(tree) => {
                self.uninterpreted.get_or_insert("an integral without a differential");
                name
            }
            _ => return reject("this integral has no differential", tree),
        };
        // `dF(x)` is a weight of which nothing is known, times `dx`.
        if let [mark, group] = queries::list_factors(name)
            && is_named(mark, "measure")
            && let [measure, arguments] = queries::list_factors(queries::strip_grouping(group))
            && let [variable, ..] = &arguments.parts[..]
            && self.usages.name(variable).is_some()
        {
            self.uninterpreted.get_or_insert("an integral against a measure");
            let density = queries::make_letter(&format!("d{{{}}}", queries::to_latex(measure)), measure.span);
            let mut parts = arguments.parts.clone();
            parts.retain(|part| !queries::is_separator(part));
            parts.extend(measure.parts.get(1).cloned());
            let arguments = self.elaborate_values(&parts)?;
            let weight = self.terms.apply(self.symbol(&queries::to_latex(&density), Role::Function, 0), &arguments);
            return self.elaborate_integral_over(tree, variable, weight);
        }
        self.elaborate_integral_over(tree, name, self.terms.int(1))
    }

    /// The only usual variable of integration in an integrand that has no differential at all.
    fn find_omitted_differential<'t>(&self, integral: &'t Tree) -> Option<&'t Tree> {
        let (mut variables, body) = (Trees::new(), integral.parts.get(2)?);
        body.walk(&mut |node| {
            let is_variable = Convention::IntegrationVariable.contains_some(node.name()) && !variables.contains(&node);
            variables.extend(is_variable.then_some(node));
        });
        let has_differential =
            queries::any(body, &|node| is_named(node, "d") || node.kind == Kind::BigOperator(BigOperator::Integral));
        variables.pop().filter(|_| variables.is_empty() && !has_differential && !self.is_literal())
    }

    /// The integral `tree` over the variable `name`, with its integrand multiplied by `weight`.
    fn elaborate_integral_over(&mut self, tree: &Tree, name: &Tree, weight: Term<'a>) -> Elaborated<Term<'a>> {
        let [lower, upper, body, ..] = &tree.parts[..] else { return reject("this integral is not understood", tree) };
        let ends = match (lower.is_missing(), upper.is_missing()) {
            (false, false) => Some(self.elaborate_values([
                single_link(lower).map_or(lower, |link| link.2),
                single_link(upper).map_or(upper, |link| link.2),
            ])?),
            (true, false) => return reject("this integral has only an upper bound", tree),
            _ => None,
        };
        // Over the whole line, `d(z + μ)` is `dz`.
        let is_infinite = ends.as_ref().is_some_and(|ends| ends.iter().all(|end| end.is_infinite()));
        let name = match &queries::strip_grouping(name).parts[..] {
            [first, shift]
                if queries::strip_grouping(name).kind == Kind::Sum
                    && is_infinite
                    && first.name().is_some_and(|own| !queries::mentions_name(shift, own)) =>
            {
                first
            }
            _ => name,
        };
        let written = self.value(name)?;
        let variable = match get_owner(root_of_square(written).unwrap_or(written)) {
            Some(_) => written,
            None => self.inner_variable(written, ends.as_deref(), name)?,
        };
        if get_owner(variable).is_some_and(|symbol| symbol.role() == Some(Role::Function)) {
            return reject("an integral against a measure is not understood", name);
        }
        let mut body = self.run_with_bound(&[variable], |elaborator| elaborator.value(body))?;
        if !weight.is_one() {
            body = self.terms.mul(&[body, weight]);
        }
        if written != variable {
            body = self.differentiate_by((variable, false), written).map(|slope| self.terms.mul(&[body, slope]))?;
        }
        let set = match (ends, single_link(lower)) {
            (Some(ends), _) => Some(self.make(Op::Span, &ends)),
            _ if lower.is_missing() || lower == name => None,
            (_, Some((_, Relation::In, set))) => Some(self.set_of(set, variable.shape())?),
            (_, Some(_)) => Some(
                self.elaborate_proposition(lower)
                    .map(|test| self.make_subset(variable, self.terms.make_space(variable.shape()), &[test]))?,
            ),
            _ => Some(self.set_of(lower, variable.shape())?),
        };
        if let Some(set) = set.filter(|set| set.shape() != variable.shape()) {
            self.align_shapes(&mut [self.terms.zero(set.shape()), variable])?;
            return reject("this variable does not have the shape of its set", name);
        }
        let domain = self
            .build_support(variable, set, body, true)
            .or(set)
            .unwrap_or_else(|| self.build_bounded_interval(variable));
        let f = self.bind_variable(variable, domain, body)?;
        self.check_subscripts(Op::Integral, variable, f.body(), tree)?;
        Ok(self.make(Op::Integral, &[f]))
    }

    /// The `x` of `d(2x + b)`. The bounds are those of `x`.
    fn inner_variable(&self, written: Term<'a>, ends: Option<&[Term<'a>]>, at: &Tree) -> Elaborated<Term<'a>> {
        let mut symbols = written.find_all(Op::Symbol);
        symbols.retain(|&symbol| {
            let is_usual = self.usages.get_letter_usage(symbol.name()).bound
                || Convention::IntegrationVariable.contains(symbol.name());
            is_usual
                && symbol.role() == Some(Role::Value)
                && ends.is_some_and(|ends| !ends.iter().any(|end| end.contains(symbol)))
        });
        match symbols[..] {
            [only] if written.is_scalar() && only.is_scalar() => Ok(only),
            _ => reject_ambiguous("can't tell the variable of this differential", at),
        }
    }

    fn elaborate_limit(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let Some((name, Relation::Tends, target)) = single_link(&tree.parts[0]) else {
            return reject("a limit needs its variable, as in `x -> 0`", tree);
        };
        let variable = self.elaborate_variable(name)?;
        let (target, side) = match &target.parts[..] {
            [point, mark] if matches!(target.kind, Kind::Sup | Kind::Sub) && is_named(mark, "+") => {
                (point, Some(Op::Gt))
            }
            [point, mark] if matches!(target.kind, Kind::Sup | Kind::Sub) && is_named(mark, "-") => {
                (point, Some(Op::Lt))
            }
            _ => (target, None),
        };
        let point = self.value(target)?;
        let body = self.run_with_bound(&[variable], |elaborator| elaborator.value(&tree.parts[2]))?;
        let domain = match side {
            Some(side) => self.make_subset(variable, self.terms.reals(), &[self.make(side, &[variable, point])]),
            None => self.build_bounded_domain(variable),
        };
        let f = self.bind_variable(variable, domain, body)?;
        self.check_subscripts(Op::Limit, variable, f.body(), tree)?;
        Ok(self.make(Op::Limit, &[f, point]))
    }

    /// The variable of an operator that names none.
    pub fn likely_variable(&mut self, body: Term<'a>, at: &Tree) -> Elaborated<Term<'a>> {
        if let [only] = self.wrt {
            return self.elaborate_variable(only);
        }
        let mut symbols = body.find_all(Op::Symbol);
        symbols.retain(|symbol| symbol.role() == Some(Role::Value));
        let is_letter = |symbol: &&Term<'a>, letter: &str| queries::plain_letter(symbol.name()) == letter;
        let bound_elsewhere = symbols.iter().find(|symbol| {
            self.usages.get_letter_usage(symbol.name()).bound && !self.usages.get_letter_usage(symbol.name()).runs
        });
        let usual = || {
            Convention::DefaultVariable
                .get_names()
                .iter()
                .find_map(|letter| symbols.iter().find(|symbol| is_letter(symbol, letter)))
        };
        let found = bound_elsewhere.or_else(usual).or(symbols.first().filter(|_| symbols.len() == 1));
        found.map_or_else(
            || reject_ambiguous("can't tell the variable: write it as a subscript", at),
            |&variable| Ok(variable),
        )
    }

    /// The variable in the font that the body has it in: a bold `θ` under an operator may be plain after it.
    pub fn as_spelled_in(&mut self, body: Term<'a>, variable: Term<'a>) -> Elaborated<Term<'a>> {
        if variable.op() != Op::Symbol || self.inline_definitions(body, variable)?.contains(variable) {
            return Ok(variable);
        }
        let is_font_of =
            |a: Term<'a>, b: Term<'a>| queries::list_whole_spellings(a.name()).iter().any(|name| name == b.name());
        let is_variant = |symbol: &Term<'a>| {
            symbol.role() == Some(Role::Value) && (is_font_of(*symbol, variable) || is_font_of(variable, *symbol))
        };
        Ok(body.find_all(Op::Symbol).into_iter().find(is_variant).unwrap_or(variable))
    }

    fn elaborate_optimiser(&mut self, op: Op, tree: &Tree, constraints: &[Tree]) -> Elaborated<Term<'a>> {
        let mut scope = self.build_scope(&queries::list_variables(tree), &tree.parts[0], None)?;
        let body = self.run_with_bound(&scope.variables, |elaborator| elaborator.value(&tree.parts[2]))?;
        if scope.variables.is_empty() {
            scope.variables.push(self.likely_variable(body, tree)?);
            scope.sets.push(None);
        }
        for position in 0..scope.variables.len() {
            scope.variables[position] = self.as_spelled_in(body, scope.variables[position])?;
        }
        for constraint in constraints {
            scope.tests.push(
                self.run_with_bound(&scope.variables, |elaborator| elaborator.elaborate_proposition(constraint))?,
            );
        }
        for (position, &variable) in scope.variables.iter().enumerate() {
            let is_index = self.indices.iter().any(|(index, _)| *index == variable)
                && self.usages.get_letter_usage(variable.name()).runs;
            if is_index && scope.sets[position].is_none() {
                scope.sets[position] = Some(self.index_range(variable, body)?);
            }
        }
        let variables = scope.variables.clone();
        let functions = self.functions_of(scope, &[body])?;
        self.check_objective(&variables, functions[0].body(), &tree.parts[2])?;
        Ok(self.make(op, &functions))
    }

    /// Each body as a function of the variables, over all the values that the givens allow them.
    pub fn functions_of(&mut self, mut scope: Scope<'a>, bodies: &[Term<'a>]) -> Elaborated<TermList<'a>> {
        let (terms, variables, mut bodies) = (self.terms, scope.variables, TermList::from(bodies));
        for &variable in &variables {
            self.link_entries(variable)?;
            for part in bodies.iter_mut().chain(&mut scope.tests) {
                *part = self.inline_definitions(*part, variable)?;
            }
        }
        let unset: TermList =
            variables.iter().zip(&scope.sets).filter(|(_, set)| set.is_none()).map(|(&variable, _)| variable).collect();
        let implied = if self.is_literal() { TermList::new() } else { self.collect_constraints(&unset) };
        let tests: TermList =
            implied.into_iter().filter(|test| !scope.tests.contains(test)).chain(scope.tests.iter().copied()).collect();
        let sets: TermList = variables
            .iter()
            .zip(&scope.sets)
            .map(|(variable, set)| set.unwrap_or(terms.make_space(variable.shape())))
            .collect();
        if let [variable] = variables[..] {
            let domain = self.make_subset(variable, sets[0], &tests);
            return bodies.iter().map(|&body| self.bind_member(variable, domain, body)).collect();
        }
        let tuple = self.make_placeholder(Shape::Scalar);
        let mut parts = Vec::new();
        for (position, &variable) in variables.iter().enumerate() {
            let part = terms.make_part(tuple, position, variable.shape());
            parts.push((variable, part));
            parts.extend(root_of_square(variable).map(|root| (root, terms.sqrt(part))));
        }
        let names: Vec<&str> = variables
            .iter()
            .map(|&variable| get_owner(root_of_square(variable).unwrap_or(variable)).map_or("u", Term::name))
            .collect();
        let over = |domain, body| terms.lambda(&names.join(";"), tuple, domain, terms.replace(body, &parts));
        let product = self.make(Op::Cartesian, &sets);
        let domain =
            if tests.is_empty() { product } else { self.make(Op::Such, &[over(product, self.make(Op::And, &tests))]) };
        Ok(bodies.iter().map(|&body| over(domain, body)).collect())
    }
}
