//! A name before a bracket: a product, a function of ours, or a function of the author's.

use super::name_resolution::IndexedName;
use super::product::ParsedFactor;
use super::templates;
use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};
use crate::elaborate::trees::name::Name;
use crate::syntax::queries::{
    self, ROUND, is_arguments, is_number, is_separator, list_items, plain_letter, strip_scripts,
};
use crate::syntax::{Bracket, Kind, Qualifier, Separator, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

const ENTRYWISE: [(&str, Op); 29] = [
    ("exp", Op::Exp),
    ("log", Op::Log),
    ("ln", Op::Log),
    ("abs", Op::Abs),
    ("sign", Op::Sign),
    ("sgn", Op::Sign),
    ("floor", Op::Floor),
    ("ceil", Op::Ceil),
    ("sigmoid", Op::Sigmoid),
    ("\\sigma", Op::Sigmoid),
    ("sin", Op::Sin),
    ("cos", Op::Cos),
    ("tan", Op::Tan),
    ("arcsin", Op::Arcsin),
    ("arccos", Op::Arccos),
    ("arctan", Op::Arctan),
    ("asin", Op::Arcsin),
    ("acos", Op::Arccos),
    ("atan", Op::Arctan),
    ("sinh", Op::Sinh),
    ("cosh", Op::Cosh),
    ("tanh", Op::Tanh),
    ("erf", Op::Erf),
    ("\\Gamma", Op::Gamma),
    ("\\psi", Op::Digamma),
    ("digamma", Op::Digamma),
    ("trigamma", Op::Trigamma),
    ("factorial", Op::Factorial),
    ("Sigmoid", Op::Sigmoid),
];

pub fn is_prefix_function(word: &str) -> bool {
    matches!(word, "log" | "ln" | "lg" | "exp" | "det" | "tr" | "Tr" | "trace" | "erf" | "erfc" | "sgn" | "sign")
        || matches!(
            word.strip_prefix("arc").unwrap_or(word),
            "sin" | "cos" | "tan" | "cot" | "sec" | "csc" | "sinh" | "cosh" | "tanh" | "coth" | "sech"
        )
}

/// The function of `f^{-1}` or `f^2`, with that exponent.
fn split_raised_function(head: &Tree) -> Option<(&Tree, &Tree)> {
    let (Kind::Sup, [function, power]) = (&head.kind, &head.parts[..]) else { return None };
    let is_numeric = !queries::any(power, &|node| node.name().is_some());
    (is_numeric || queries::is_transpose_mark(power)).then_some((function, power))
}

impl<'a> Elaborator<'a, '_> {
    pub fn is_call(&self, head: &Tree, group: &Tree) -> bool {
        let has_list = group
            .parts
            .iter()
            .any(|part| is_separator(part) || matches!(part.kind, Kind::Chain | Kind::And | Kind::Or | Kind::Not));
        let Some(name) = self.usages.name(head).or_else(|| self.usages.name(split_raised_function(head)?.0)) else {
            return is_number(head, "1")
                && group.parts.iter().all(|part| matches!(part.kind, Kind::Chain | Kind::And | Kind::Or | Kind::Not));
        };
        let usage = self.usages.get_usage(name.stem());
        let is_raised = self.usages.name(head).is_none();
        if matches!(name.base, "\\mathbb{E}" | "\\mathbb{V}" | "\\mathbb{P}")
            || name.upright && (!usage.value || name.base.len() == 1 && name.base != "e")
        {
            return true;
        }
        if self.is_literal() {
            return head.span.end == group.span.start && name.base != "\\pi" && !is_raised;
        }
        if has_list && !is_raised
            || self.is_expectation(&name, group)
            || usage.is_function && group.kind != queries::CURLY
        {
            return true;
        }
        // Brackets around one symbol are idle in a product, unless they keep two superscripts apart.
        let is_squared = |node: &Tree| node.kind == Kind::Sup && node.parts[0].span == group.span;
        let has_redundant_brackets = matches!(&group.parts[..], [only] if group.kind == ROUND
            && !(queries::any(only, &|node| node.kind == Kind::Sup) && queries::any(self.claim, &is_squared))
            && head.span.end >= group.span.start && self.usages.name(only).is_some_and(|argument| argument.base != name.base));
        let is_scalar =
            usage.restricted || usage.bound || usage.size || usage.definition.is_some() && !usage.defines_call;
        if has_redundant_brackets
            && !is_scalar
            && (name.sub.is_some() || !Convention::BracketedFactor.contains(name.base))
            && !head.parts.last().is_some_and(queries::is_transpose_mark)
        {
            return true;
        }
        if name.base.starts_with("\\mathcal") && !usage.value && !is_raised && group.kind != ROUND {
            return true;
        }
        // `C[k]` is an entry of a sequence, and so is `C[-k]` beside it.
        let is_entry = |node: &Tree| {
            queries::list_factors(node).array_windows().any(|[own, index]| {
                own == head
                    && index.kind == queries::SQUARE
                    && matches!(&index.parts[..], [only] if only.parts.is_empty())
            })
        };
        if group.kind == queries::SQUARE && !is_scalar && !is_raised && queries::any(self.claim, &is_entry) {
            return true;
        }
        let is_simple = group.parts.iter().all(|part| {
            !matches!(part.kind, Kind::Sum | Kind::Signed(_) | Kind::Fraction | Kind::Product | Kind::BigOperator(_))
        });
        let is_function = usage.arguments.is_some()
            && (name.base != "\\pi"
                || group.parts.iter().all(|part| {
                    strip_scripts(part)
                        .name()
                        .is_some_and(|name| queries::is_greek(name) || Convention::PolicyArgument.contains(name))
                }));
        if usage.value {
            // One letter in both roles: `p(x)` and `p(1 - p)`.
            let is_same_letter = group.parts.iter().any(|part| part.parts.is_empty() && part.name().is_none());
            return !is_raised
                && is_simple
                && !is_same_letter
                && is_function
                && (usage.defines_call || Convention::Function.contains(name.base) && group.kind == ROUND);
        }
        let looks_like_one =
            Convention::Function.contains(plain_letter(name.base)) || name.base.starts_with("\\mathcal");
        let is_variance = Convention::StandardDeviation.contains(plain_letter(name.base))
            && (is_raised
                || !name.is_plain() && name.primes == 0
                || !Convention::StandardDeviation.contains(name.base));
        let is_shaped = self.shape_of(&name.get_spelling(&name.subscripts()), Role::Value, 0).is_some() && !is_function;
        is_function
            || looks_like_one
                && !is_variance
                && !is_shaped
                && !usage.argument
                && group.kind == ROUND
                && !(is_raised && queries::is_capital(name.base) && !Convention::RaisedFunction.contains(name.base))
    }

    pub fn try_elaborate_call<'t>(
        &mut self,
        head: &Tree,
        after: &'t [Tree],
    ) -> Elaborated<Option<ParsedFactor<'a, 't>>> {
        let Some((next, rest)) = after.split_first() else { return Ok(None) };
        if let Some(letter) = head.name().filter(|_| next.kind == ROUND && !self.is_literal()) {
            let usage = self.usages.get_letter_usage(letter);
            match letter {
                _ if usage.value || usage.scalar || usage.defines_call => {}
                "\\delta" if queries::strip_grouping(next).kind == Kind::Sum => {
                    return reject("Dirac's delta is not understood", head);
                }
                _ if Convention::AsymptoticOrder.contains(letter) => {
                    return reject("an order of magnitude is not checked", head);
                }
                _ => {}
            }
        }
        let group = strip_scripts(next);
        if is_arguments(group) && self.is_call(head, group) {
            // `E[x]_q`
            if let (Kind::Sub, [only], true) = (
                &next.kind,
                &group.parts[..],
                Convention::Expectation.contains_some(queries::strip_scripts(head).name()),
            ) && next.parts[0] == *group
                && next.parts[1].parts.iter().any(is_arguments)
            {
                return Ok(Some((self.mean_under(&next.parts[1], only, &[])?, rest)));
            }
            if !self.is_mean_of_power(head, next) {
                let called = self.elaborate_call(head, group)?;
                return Ok(Some((self.elaborate_scripted(next, Some(called))?, rest)));
            }
        } else if is_arguments(group) {
            self.check_factor(head, group);
        }
        if self.is_unbracketed_call(head, next) {
            let length =
                1 + rest.iter().take_while(|factor| matches!(strip_scripts(factor).kind, Kind::Letter(_))).count();
            let operand = queries::join_trees(Kind::Product, after[..length].to_vec());
            let called = self.elaborate_call(head, &Tree::node(ROUND, operand.span, vec![operand]))?;
            return Ok(Some((called, &after[length..])));
        }
        // `E X`, and `E_q log p(x)`.
        match self.usages.name(head) {
            Some(name)
                if name.base == "\\mathbb{E}"
                    || name.base == "E"
                        && (name.upright || is_arguments(group) && self.is_expectation(&name, group)) =>
            {
                let is_end = |factor: &Tree| {
                    matches!(factor.kind, Kind::Operator(_)) || strip_scripts(factor) == strip_scripts(head)
                };
                let (inside, rest) = after.split_at(1 + after[1..].iter().position(is_end).unwrap_or(after.len() - 1));
                Ok(Some((
                    self.build_expectation(&name, &queries::join_trees(Kind::Product, inside.to_vec()), &[])?,
                    rest,
                )))
            }
            _ => Ok(None),
        }
    }

    /// Whether the upright name `head` is an operator on `next`, as in `Var X`. A name that stands alone is a number.
    fn is_unbracketed_call(&self, head: &Tree, next: &Tree) -> bool {
        let Kind::Word(word) = &head.kind else { return false };
        let stands_alone = |node: &Tree| {
            let is_operand = |(index, part): (usize, &Tree)| {
                strip_scripts(part) == head
                    && (node.kind != Kind::Product
                        || node.parts.get(index + 1).is_none_or(|next| matches!(next.kind, Kind::Operator(_))))
            };
            node.parts.iter().enumerate().any(is_operand)
        };
        word.len() > 2
            && !self.is_literal()
            && matches!(strip_scripts(next).kind, Kind::Letter(_))
            && self
                .usages
                .get_letter_usage(word)
                .definition
                .is_none_or(|_| self.usages.get_letter_usage(word).defines_call)
            && !self.is_restricted(word)
            && !queries::any(self.claim, &stands_alone)
            && !word.starts_with("const")
    }

    /// `E(X - μ)^2` is the mean of the square, and `E[X - μ]^2` may be, unless `(X - μ)^2` is written too.
    fn is_mean_of_power(&mut self, head: &Tree, power: &Tree) -> bool {
        let group = strip_scripts(power);
        let is_mean = self.usages.name(head).is_some_and(|name| self.is_expectation(&name, group));
        if !is_mean
            || power.kind != Kind::Sup
            || self.is_literal()
            || !matches!(&group.parts[..], [only] if only.kind == Kind::Sum)
        {
            return false;
        }
        let is_spelled_out =
            |node: &Tree| node.kind == Kind::Sup && node.parts[0].kind == ROUND && node.parts[0].parts == group.parts;
        let options =
            if group.kind == ROUND { [true, false] } else { [false, !queries::any(self.claim, &is_spelled_out)] };
        self.choose_alternative(crate::elaborate::AmbiguityKind::PowerOfCall, power, &options)
    }

    pub fn elaborate_call(&mut self, head: &Tree, group: &Tree) -> Elaborated<Term<'a>> {
        let arguments = list_items(&group.parts);
        let Some(name) = self.usages.name(head) else {
            return match split_raised_function(head) {
                _ if let Some(distribution) = self.distribution_call(head, group, false)? => Ok(distribution),
                Some((function, power)) if queries::strip_minus(power).is_some_and(|one| is_number(one, "1")) => {
                    match &group.parts[..] {
                        [argument] => self.value(argument).and_then(|value| self.inverse_at(function, value)),
                        _ => reject("this inverse is not understood", function),
                    }
                }
                Some((function, _)) => self.elaborate_call(function, group).and_then(|called| {
                    self.elaborate_scripted(
                        &Tree {
                            parts: vec![Tree::leaf(Kind::Missing, head.span), head.parts[1].clone()],
                            kind: Kind::Sup,
                            span: head.span,
                        },
                        Some(called),
                    )
                }),
                None => self.elaborate_indicator(group),
            };
        };
        let is_own = self.usages.get_usage(name.stem()).defines_call && !self.is_literal();
        if let Some(term) = self.probability_call(&name, head, group)? {
            return Ok(term);
        }
        if !is_own && let Some(term) = self.distribution_call(head, group, false)? {
            return Ok(term);
        }
        match (name.base, &arguments[..]) {
            ("if", [test, then, otherwise]) => {
                let (test, mut branches) =
                    (self.elaborate_proposition(test)?, self.elaborate_values([*then, *otherwise])?);
                self.align_shapes(&mut branches)?;
                return Ok(self.make(Op::If, &[test, branches[0], branches[1]]));
            }
            ("cases", _) => {
                let case = |case: &&Tree| match &case.parts[..] {
                    [value, test] if case.kind == Kind::Qualified(Qualifier::If) => [value.clone(), test.clone()],
                    _ => [(*case).clone(), Tree::leaf(Kind::Missing, case.span)],
                };
                return self.value(&Tree::node(Kind::Cases, group.span, arguments.iter().flat_map(case).collect()));
            }
            ("max" | "min" | "sup" | "inf", _) => {
                return self.elaborate_extremum(matches!(name.base, "max" | "sup"), &arguments, group);
            }
            (base, [point])
                if (Convention::Identity.contains(base) || base == "\\chi")
                    && let Some(interval @ Tree { kind: Kind::Group(Bracket::Round | Bracket::Square, _), .. }) =
                        name.sub
                    && interval.parts.len() == 3 =>
            {
                let (set, point) = (self.elaborate_set(interval)?, self.value(point)?);
                return Ok(self.make(Op::Indicator, &[self.make_membership(point, set)]));
            }
            ("diag", [_, _, ..] | [Tree { kind: Kind::Dots, .. }]) => {
                return self.elaborate_list(&arguments, group).map(|list| self.make(Op::Diagonal, &[list]));
            }
            (base, _)
                if base == "ind"
                    || (Convention::Identity.contains(base) || base == "\\delta")
                        && arguments.iter().all(|argument| {
                            matches!(argument.kind, Kind::Chain | Kind::And | Kind::Or | Kind::Not)
                        }) =>
            {
                return self.elaborate_indicator(group);
            }
            _ => {}
        }
        if let (Some(order), Kind::Sup) = (name.upper, &head.kind)
            && self
                .links_about(name.base)
                .any(|link| matches!(queries::list_factors(link.left), [own, _] if *own == head.parts[0]))
        {
            let Some(order @ 0..=4) = self.value(order)?.integer() else {
                return reject("a derivative of this order is not understood", head);
            };
            let primed =
                (0..order).fold(head.parts[0].clone(), |inner, _| Tree::node(Kind::Prime, head.span, vec![inner]));
            return self.elaborate_call(&primed, group);
        }
        if name.primes > 0 && !self.has_defined_prime(head) {
            let ([argument], Kind::Prime) = (&arguments[..], &head.kind) else {
                return reject("a prime on a function of several arguments is not understood", head);
            };
            let point = self.value(argument)?;
            return self.primes_at(&head.parts[0], point);
        }
        let is_name = |argument: &&Tree| self.usages.name(argument).is_some();
        let is_operator =
            group.kind != ROUND || !arguments.iter().any(is_name) || self.usages.get_usage(name.stem()).value;
        if name.base.starts_with("\\mathcal") && !is_own && is_operator {
            self.uninterpreted.get_or_insert("a calligraphic operator");
        }
        let mut values = TermList::new();
        for argument in &arguments {
            values.push(if argument.kind == Kind::Dots {
                self.elaborate_list(&[argument], group)?
            } else if argument.kind == Kind::Chain && !self.is_literal() {
                self.uninterpreted.get_or_insert("a function of a statement");
                self.encode_statement(argument)?
            } else if matches!(argument.name(), Some("\\bullet" | "*")) && !self.is_literal() {
                self.uninterpreted.get_or_insert("a placeholder argument");
                self.terms.scalar("\\cdot")
            } else {
                self.value(argument)?
            });
        }
        // An argument has the shape that the definition gives its parameter.
        let parameters =
            self.usages.get_usage(name.stem()).arguments.filter(|_| is_own).map(|group| list_items(&group.parts));
        for (parameter, &value) in parameters.iter().filter(|all| all.len() == values.len()).flatten().zip(&values) {
            let parameter = parameter.name().map(|name| self.symbol(name, Role::Value, 0));
            parameter.filter(|own| !own.is_scalar()).map_or(Ok(()), |own| self.align_shapes(&mut [own, value]))?;
        }
        self.function_at(&name, &values, head, !queries::has_separator(group, Separator::Semicolon))
    }

    /// An argument such as `X = x` or `x > 0`, as an unspecified function of its operands.
    fn encode_statement(&mut self, statement: &Tree) -> Elaborated<Term<'a>> {
        let operands = self.elaborate_values(statement.parts.iter().step_by(2))?;
        let mut name = String::from("\\cdot");
        for relation in statement.parts.iter().skip(1).step_by(2) {
            queries::write_latex(relation, &mut name);
            name += "\\cdot";
        }
        Ok(self.terms.apply(self.symbol(&format!("({name})"), Role::Function, 0), &operands))
    }

    /// Whether a given defines `f'(x)`, and none defines `f`.
    fn has_defined_prime(&self, head: &Tree) -> bool {
        self.links_about(strip_scripts(head).name().unwrap_or(""))
            .any(|link| queries::list_factors(link.left)[0] == *head)
            && self.usages.name(head).is_some_and(|name| {
                queries::is_capital(name.base)
                    && name.sub.is_none()
                    && !Convention::ScalarValuedCapital.contains(name.base)
            })
    }

    /// `f'(point)`, where `function` is `f`, or has primes itself.
    fn primes_at(&mut self, function: &Tree, point: Term<'a>) -> Elaborated<Term<'a>> {
        self.derivative_at(point, &mut |elaborator, variable| match elaborator.usages.name(function) {
            Some(_) if function.kind == Kind::Prime => elaborator.primes_at(&function.parts[0], variable),
            Some(name) => elaborator.function_at(&name, &[variable], function, true),
            None => reject("this prime is not understood", function),
        })
    }

    pub fn function_at(
        &mut self,
        name: &Name<'_>,
        values: &[Term<'a>],
        at: &Tree,
        may_be_ours: bool,
    ) -> Elaborated<Term<'a>> {
        let usage = self.usages.get_usage(name.stem());
        let is_own = usage.defines_call && name.base != "\\Gamma" && !self.is_literal();
        if name.is_plain()
            && may_be_ours
            && !is_own
            && let Some(term) = self.elaborate_built_in(name.base, values, at)?
        {
            return Ok(term);
        }
        if let (Some(size), "\\Gamma", &[value], false) = (name.sub, name.base, values, usage.defines_call) {
            let size = self.value(size)?;
            return self
                .elaborate_built_in("multigamma", &[size, value], at)?
                .map_or_else(|| reject("this function is not understood", at), Ok);
        }
        if let (&[n, k], true) = (values, self.is_combinations(name)) {
            return Ok(self.make(Op::Binomial, &[n, k]));
        }
        // `softmax_i(z)`
        if let (Some(sub), "softmax", false) = (name.sub, name.base, is_own)
            && let Some(whole) = self.elaborate_built_in(name.base, values, at)?
        {
            let index = self.index(sub, ("", 0, 0))?;
            return Ok(self.make(Op::Entry, &[whole, index, self.terms.int(1)]));
        }
        let mut sorted = self.split_indices(name)?;
        // The `θ` of `f_θ(x)` is an argument once anything varies it.
        if let Some(sub) = name.sub.filter(|sub| sorted.indices.is_empty() && self.is_parameter(sub)) {
            let parameter = self.value(sub)?;
            if !values.iter().any(|value| value.contains(parameter)) || queries::is_greek(parameter.name()) {
                sorted = IndexedName { text: name.get_spelling(&[]), indices: TermList::from([parameter]), ..sorted };
            }
        }
        if Convention::Summary.contains(name.base)
            && (name.upright || name.base.len() > 1)
            && values.iter().any(|value| value.is_random() || value.op() == Op::Distribution)
            && !self.is_literal()
        {
            let names: Vec<String> =
                values.iter().map(|&value| crate::elaborate::probability::labels::describe_expression(value)).collect();
            return Ok(self.symbol(&format!("{}({})", sorted.text, names.join(",")), Role::Value, 0));
        }
        let function = self.symbol(&sorted.text, Role::Function, 0);
        // `φ_j(x)` is an entry of `φ(x)`.
        let whole = |base: &String| {
            let whole = self.symbol(base, Role::Function, 0);
            (whole.shape().is_column() && self.usages.get_letter_usage(base).arguments.is_some()).then_some(whole)
        };
        if let (&[index], None, true) = (&sorted.indices[..], sorted.upper, sorted.text == name.base)
            && self.usages.get_index_usage((name.base, 1, 0)).is_some()
            && let Some(whole) = queries::list_whole_spellings(name.base).iter().find_map(whole)
        {
            let index = if self.starts_at_zero((name.base, 1, 0)) { self.make_successor(index) } else { index };
            return Ok(self.entry_of(self.terms.apply(whole, values), &[index], (name.base, 1)));
        }
        Ok(self.terms.apply(self.apply_indices(function, &sorted), values))
    }

    /// Whether this is the `C` of `C(n, k)` or `C_n^k`, beside factorials.
    pub fn is_combinations(&self, name: &Name<'_>) -> bool {
        name.base == "C"
            && self.usages.get_usage(name.stem()).definition.is_none()
            && queries::any(self.claim, &|node| matches!(node.kind, Kind::Factorial | Kind::Binomial))
    }

    /// Whether this subscript is a symbol that an operator binds.
    pub fn is_parameter(&self, sub: &Tree) -> bool {
        self.usages.name(sub).is_some_and(|name| {
            self.usages.get_letter_usage(name.base).bound && !self.known.random.contains(name.base)
                || queries::is_greek(name.base) && self.usages.get_letter_usage(name.base).count > 1
        })
    }

    pub fn inverse_at(&mut self, function: &Tree, value: Term<'a>) -> Elaborated<Term<'a>> {
        let (terms, Some(name)) = (self.terms, self.usages.name(function)) else {
            return reject("this inverse is not understood", function);
        };
        let text = name.get_spelling(&name.subscripts());
        if text == "\\sigma"
            && !self.usages.get_letter_usage("\\sigma").defines_call
            && let Some(logit) = self.elaborate_built_in("logit", &[value], function)?
        {
            return Ok(logit);
        }
        let inverse = self.symbol(&format!("{text}^{{-1}}"), Role::Function, 0);
        if !value.is_scalar() {
            return Ok(terms.apply(inverse, &[value]));
        }
        // The facts speak only of this point: the inverse need not exist everywhere.
        let y = terms.symbol("y", Role::Set, value.shape(), false);
        let there = self.function_at(&name, &[terms.apply(inverse, &[value])], function, true)?;
        let back = terms.apply(inverse, &[self.function_at(&name, &[y], function, true)?]);
        let is_closed = !self.bound.iter().any(|&variable| value.contains(variable));
        let undone = self.make(Op::ForAll, &[terms.lambda("y", y, terms.reals(), self.make(Op::Eq, &[back, y]))]);
        let is_inverse = |head: &Tree| split_raised_function(head).is_some_and(|(own, _)| own == function);
        let is_defined = self.links_about(name.base).any(|link| is_inverse(&queries::list_factors(link.left)[0]));
        if !self.is_literal() && self.source.is_none() && !is_defined {
            is_closed
                .then(|| self.make(Op::Eq, &[there, value]))
                .into_iter()
                .chain([undone])
                .for_each(|fact| self.add_convention(fact));
        }
        Ok(terms.apply(inverse, &[value]))
    }

    fn elaborate_indicator(&mut self, group: &Tree) -> Elaborated<Term<'a>> {
        let tests = list_items(&group.parts)
            .iter()
            .map(|test| self.elaborate_proposition(test))
            .collect::<Elaborated<TermList>>()?;
        Ok(self.make(Op::Indicator, &[self.make(Op::And, &tests)]))
    }

    fn elaborate_extremum(&mut self, is_max: bool, arguments: &[&Tree], at: &Tree) -> Elaborated<Term<'a>> {
        let (pair, whole) = if is_max { (Op::Max, Op::Supremum) } else { (Op::Min, Op::Infimum) };
        let mut values = TermList::new();
        for argument in arguments.iter().take(64) {
            values.push(if argument.kind == Kind::Dots {
                self.elaborate_sequence(argument).map(|f| self.make(whole, &[f]))?
            } else {
                self.value(argument)?
            });
        }
        let result = values
            .into_iter()
            .reduce(|a, b| self.apply_entrywise(&[a, b], &|pair_of| Some(self.make(pair, pair_of))).unwrap_or(a));
        result.filter(|_| arguments.len() <= 64).map_or_else(|| reject("this takes from 1 to 64 arguments", at), Ok)
    }

    /// A function of scalars, taken entry by entry where an argument is a vector.
    fn apply_entrywise(
        &self,
        arguments: &[Term<'a>],
        function: &dyn Fn(&[Term<'a>]) -> Option<Term<'a>>,
    ) -> Option<Term<'a>> {
        let terms = self.terms;
        let Some(&vector) = arguments.iter().find(|argument| argument.shape().is_column()) else {
            return function(arguments);
        };
        let level = arguments.iter().map(|argument| argument.level()).max().unwrap_or(0);
        let index = terms.make_local("i", self.range_to(terms.rows(vector)), level);
        let entries: TermList =
            arguments.iter().map(|&argument| self.make(Op::Entry, &[argument, index, terms.int(1)])).collect();
        Some(self.make(Op::Stack, &[terms.close(index, function(&entries)?)]))
    }

    /// A function that the terms have, or that `grammar/functions.table` defines.
    pub fn elaborate_built_in(
        &mut self,
        name: &str,
        arguments: &[Term<'a>],
        at: &Tree,
    ) -> Elaborated<Option<Term<'a>>> {
        let terms = self.terms;
        Ok(match (name, arguments) {
            (_, [_]) if let Some(&(_, op)) = ENTRYWISE.iter().find(|(known, _)| *known == name) => {
                Some(self.make(op, arguments))
            }
            ("tr" | "Tr" | "trace", &[matrix]) => {
                Some(self.require_square(matrix).map(|matrix| self.make(Op::Trace, &[matrix]))?)
            }
            ("det", &[matrix]) => Some(self.require_square(matrix).map(|matrix| self.make(Op::Det, &[matrix]))?),
            ("inv", &[matrix]) => Some(self.require_square(matrix).map(|matrix| self.make(Op::Inverse, &[matrix]))?),
            ("binom", [_, _]) => Some(self.make(Op::Binomial, arguments)),
            ("B" | "Beta", [_, _]) => Some(self.make(Op::Beta, arguments)),
            ("diag", &[vector]) => {
                self.give_shape(vector, false)?;
                if vector.is_scalar() || vector.shape().is_column() {
                    return Ok(Some(self.make(Op::Diagonal, arguments)));
                }
                let index = terms.make_local("i", self.range_to(terms.rows(vector)), vector.level());
                Some(self.make(Op::Stack, &[terms.close(index, self.make(Op::Entry, &[vector, index, index]))]))
            }
            ("vec", &[matrix]) => {
                self.give_shape(matrix, true)?;
                let rows = terms.total_size([terms.mul(&[terms.rows(matrix), terms.columns(matrix)])]);
                Some(self.apply_uninterpreted((name, "`vec`"), arguments, Shape::new(rows, terms.int(1))))
            }
            ("rank" | "gcd" | "lcm" | "dim", _) => {
                if name == "rank" {
                    arguments.iter().try_for_each(|&matrix| self.give_shape(matrix, true))?;
                }
                Some(self.apply_uninterpreted((name, "a rank, a dimension or a divisor"), arguments, Shape::Scalar))
            }
            _ => match templates::find_function(name, arguments.len()) {
                Some(template) if template.takes_vectors() => {
                    self.give_shape(arguments[0], false)?;
                    if !self.terms.columns(arguments[0]).is_one() {
                        return reject(format!("`{name}` is understood only for a column vector"), at);
                    }
                    template.instantiate(terms, arguments)
                }
                Some(template) => self.apply_entrywise(arguments, &|entries| template.instantiate(terms, entries)),
                None => None,
            },
        })
    }
}
