//! Derivatives, gradients, primes, and bars that evaluate.

use super::domains::root_of_square;
use super::product::ParsedFactor;
use super::shape_inference::{base_of, get_owner};
use crate::conventions::Convention;
use crate::elaborate::AmbiguityKind;
use crate::elaborate::elaborator::reject_ambiguous;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Interrupt, reject};
use crate::elaborate::trees::name::Name;
use crate::syntax::queries::{
    self, derivative_variables, differential_order, is_arguments, is_transpose_mark, single_link, strip_scripts,
};
use crate::syntax::{Kind, Relation, Tree};
use crate::term::{Op, Role, Term, TermList};

/// The cost of evaluating a derivative is exponential in its order.
const MAX_ORDER: usize = 4;

/// A variable, and whether it is written as a row.
pub type DerivativeVariable<'a> = (Term<'a>, bool);

impl<'a, 'r> Elaborator<'a, 'r> {
    pub fn elaborate_derivative<'t>(&mut self, first: &Tree, rest: &'t [Tree]) -> Elaborated<ParsedFactor<'a, 't>> {
        let Some(below) = derivative_variables(first) else { return self.elaborate_nabla(first, rest) };
        let above = &first.parts[0];
        if above.kind == Kind::Sum {
            return reject("put brackets around what is differentiated", above);
        }
        let (mark, inside) = queries::list_factors(above).split_at(1);
        let order = differential_order(&mark[0]).unwrap_or(1);
        let mut variables = Vec::new();
        for &written in &below {
            let (by, times) = match written {
                [Tree { kind: Kind::Sup, parts, .. }]
                    if order > below.len()
                        && let Kind::Number(times) = &parts[1].kind =>
                {
                    ((self.value(&parts[0])?, false), times.parse().unwrap_or(0))
                }
                [Tree { kind: Kind::Sup, parts, .. }] if is_transpose_mark(&parts[1]) => {
                    ((self.value(&parts[0])?, true), 1)
                }
                _ => ((self.elaborate_product(written)?, false), 1),
            };
            variables.extend(std::iter::repeat_n(by, usize::min(times, queries::MAX_DERIVATIVE_ORDER + 1)));
        }
        if variables.len() != order {
            return reject("the orders above and below differ", first);
        }
        if order > MAX_ORDER {
            return reject(format!("a derivative of an order above {MAX_ORDER} is not understood"), first);
        }
        // In `∂²f / ∂w ∂wᵀ` the row comes last.
        variables.reverse();
        variables.sort_by_key(|&(_, is_row)| is_row);
        match (inside, rest) {
            ([], []) => reject("this derivative has nothing to act on", first),
            ([], _) => self.differentiate_operand(&variables, rest, true),
            ([function], [group, after @ ..])
                if group.kind == queries::ROUND
                    && self
                        .usages
                        .name(function)
                        .is_some_and(|name| self.usages.get_usage(name.stem()).arguments.is_some()) =>
            {
                self.differentiate_operand(&variables, &[function.clone(), group.clone()], false)
                    .map(|(term, _)| (term, after))
            }
            _ => self.differentiate_operand(&variables, inside, false).map(|(term, _)| (term, rest)),
        }
    }

    fn elaborate_nabla<'t>(&mut self, first: &Tree, rest: &'t [Tree]) -> Elaborated<ParsedFactor<'a, 't>> {
        let (base, order) = match &first.parts[..] {
            [base, two] if first.kind == Kind::Sup && queries::is_number(two, "2") => (base, 2),
            _ => (first, 1),
        };
        if rest.is_empty() || !matches!(base.kind, Kind::Sub | Kind::Letter(_)) {
            return reject("this gradient is not understood", first);
        }
        let written = base.parts.get(1).map(|name| match &name.parts[..] {
            [variable, _] if name.kind == Kind::Product && order == 2 => self.value(variable),
            _ => self.value(name),
        });
        let written = written.transpose()?;
        // `∇f(x)ᵀ` is the transpose of the gradient of `f` at `x`.
        if let [function, next, after @ ..] = rest
            && is_arguments(strip_scripts(next))
            && (written.is_none() || next.kind == Kind::Sup && is_transpose_mark(&next.parts[1]))
            && self.is_call(function, strip_scripts(next))
        {
            let call = self.elaborate_call(function, strip_scripts(next))?;
            let variable = match written {
                Some(variable) => variable,
                None if call.op() == Op::Apply && call.args().len() == 2 => call.body(),
                None => self.likely_variable(call, first)?,
            };
            if next.kind == Kind::Sup {
                self.give_shape(variable, false)?;
            }
            let gradient = match call.view() {
                (Op::Apply, &[f, point]) if point == variable && written.is_none() => {
                    let inner = &mut |elaborator: &mut Self, at| Ok(elaborator.terms.apply(f, &[at]));
                    if order == 1 {
                        self.derivative_at(point, inner)?
                    } else {
                        self.derivative_at(point, &mut |elaborator, at| elaborator.derivative_at(at, inner))?
                    }
                }
                _ => (0..order).try_fold(call, |body, _| self.differentiate_by((variable, false), body))?,
            };
            return Ok((self.elaborate_scripted(next, Some(gradient))?, after));
        }
        let variable = match written {
            Some(variable) => variable,
            None => self.elaborate_differentiand(rest, true).and_then(|(body, _)| self.likely_variable(body, first))?,
        };
        self.differentiate_operand(&vec![(variable, false); order], rest, true)
    }

    /// What a derivative acts on. A function's name alone stands for the call that defines it.
    fn elaborate_differentiand<'t>(
        &mut self,
        factors: &'t [Tree],
        is_operand: bool,
    ) -> Elaborated<ParsedFactor<'a, 't>> {
        if let [only] = factors
            && let Some(usage) = self.usages.name(only).map(|name| self.usages.get_usage(name.stem()))
            && let Some(group) = usage.arguments.filter(|_| usage.defines_call || !usage.value)
        {
            return Ok((self.elaborate_call(only, group)?, &[]));
        }
        if is_operand {
            self.elaborate_operand(factors, true)
        } else {
            self.elaborate_product(factors).map(|body| (body, &factors[factors.len()..]))
        }
    }

    fn differentiate_operand<'t>(
        &mut self,
        variables: &[DerivativeVariable<'a>],
        factors: &'t [Tree],
        is_operand: bool,
    ) -> Elaborated<ParsedFactor<'a, 't>> {
        let bound: TermList = variables.iter().map(|&(variable, _)| variable).collect();
        let (mut body, rest) =
            self.run_with_bound(&bound, |elaborator| elaborator.elaborate_differentiand(factors, is_operand))?;
        if let [only] = &factors[..factors.len() - rest.len()]
            && self.usages.name(only).is_some()
        {
            bound.iter().try_for_each(|&variable| self.add_dependency(body, variable, only))?;
        }
        for &by in variables {
            body = self.differentiate_by(by, body)?;
        }
        Ok((body, rest))
    }

    pub fn differentiate_by(
        &mut self,
        (mut variable, is_row): DerivativeVariable<'a>,
        body: Term<'a>,
    ) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        self.link_entries(variable)?;
        variable = self.as_spelled_in(body, variable)?;
        if is_row {
            self.give_shape(variable, false)?;
        }
        let body = self.inline_definitions(body, variable)?;
        let own = root_of_square(variable).unwrap_or(variable);
        // `∂f(θ̂)/∂θ` is the derivative at `θ̂`.
        if let (Op::Apply, [function, arguments @ ..]) = body.view()
            && get_owner(*function).is_some_and(|symbol| symbol.role() == Some(Role::Function))
            && get_owner(own).is_some_and(|symbol| !body.contains(symbol))
        {
            let letter = |term: Term<'a>| {
                get_owner(root_of_square(term).unwrap_or(term)).map(|symbol| {
                    (queries::plain_letter(base_of(symbol.name())), symbol.name().split_once('_').map(|parts| parts.1))
                })
            };
            let is_variant = |argument: &&Term<'a>| {
                letter(**argument) == letter(variable)
                    || arguments.len() == 1
                        && (argument.is_constant()
                            || letter(**argument).map(|own| own.0) == letter(variable).map(|own| own.0))
            };
            // An author who writes `∇f(a)` for that may mean the derivative of a constant here.
            if let Some(&point) = arguments.iter().find(is_variant)
                && !(queries::mentions_name(self.claim, "\\nabla")
                    && self.select_alternative(AmbiguityKind::DerivativeOfValue))
            {
                if arguments.len() == 1 {
                    return self.derivative_at(point, &mut |_, at| Ok(terms.apply(*function, &[at])));
                }
                variable = point;
            }
        }
        let f = self.bind_member(variable, self.build_neighbourhood(variable, body), body)?;
        if get_owner(own).is_none() && variable.find_all(Op::Symbol).iter().any(|&symbol| f.body().contains(symbol)) {
            return reject("a derivative by an expression is not understood", self.claim);
        }
        self.check_relatives(variable, f.body(), self.claim)?;
        if self.find_total_derivative().is_some_and(|name| name == variable.name()) {
            self.check_constraints(variable, f.body(), self.claim);
        }
        let derivative = self.make(Op::Derivative, &[f, variable]);
        let is_turned = match (body.is_scalar(), variable.is_scalar()) {
            (_, true) => false,
            (true, _) => {
                is_row != (variable.shape().is_column() && self.select_alternative(AmbiguityKind::GradientLayout))
            }
            _ if body.shape().is_row() && variable.shape().is_column() => {
                return self
                    .differentiate_by((variable, true), terms.transpose(body))
                    .map(|jacobian| terms.transpose(jacobian));
            }
            _ if !body.shape().is_column() || !variable.shape().is_column() => {
                return reject("a derivative of a matrix by a vector or matrix is not understood", self.claim);
            }
            _ => !is_row && !body.has(Op::Derivative) && self.select_alternative(AmbiguityKind::JacobianLayout),
        };
        Ok(if is_turned { terms.transpose(derivative) } else { derivative })
    }

    /// The open set around the point on which the givens' signs still hold.
    fn build_neighbourhood(&self, variable: Term<'a>, body: Term<'a>) -> Term<'a> {
        let is_opaque = |call: &Term<'a>| {
            get_owner(*call).is_some_and(|symbol| {
                symbol.role() == Some(Role::Function)
                    && ![false, true]
                        .iter()
                        .any(|&scripted| self.usages.get_usage((base_of(symbol.name()), scripted)).defines_call)
            })
        };
        let mut bounds = self.collect_bounds(variable);
        bounds.retain(|bound| matches!(bound.op(), Op::Lt | Op::Gt) && !is_opaque(&body));
        self.make_subset(variable, self.terms.make_space(variable.shape()), &bounds)
    }

    /// The derivative at `point` of the function that `body` reads.
    pub fn derivative_at(
        &mut self,
        point: Term<'a>,
        body: &mut dyn FnMut(&mut Self, Term<'a>) -> Elaborated<Term<'a>>,
    ) -> Elaborated<Term<'a>> {
        let (terms, space) = (self.terms, self.terms.make_space(point.shape()));
        let variable = terms.make_local("x", space, point.level());
        let body = body(self, variable)?;
        Ok(self.make(Op::Derivative, &[terms.close(variable, body), point]))
    }

    /// `y'` and `ẏ` are derivatives if a given defines `y` by `x` or `t`.
    pub fn elaborate_rate(&mut self, name: &Name<'_>) -> Elaborated<Option<Term<'a>>> {
        let (base, order, letters): (_, _, &[&str]) =
            match name.base.strip_suffix('}').and_then(|name| name.split_once('{')) {
                Some((accent @ ("\\dot" | "\\ddot"), base)) if name.is_plain() => {
                    (base, if accent == "\\dot" { 1 } else { 2 }, &["t"])
                }
                _ if name.primes > 0 && name.sub.is_none() && !self.has_own_prime(name) => {
                    (name.base, name.primes, Convention::PrimeVariable.get_names())
                }
                _ => return Ok(None),
            };
        let usage = self.usages.get_letter_usage(base);
        let letter =
            letters.iter().find(|letter| usage.definition.is_some_and(|right| queries::is_free(right, letter)));
        // Beside `d/dx`, the `y` of `y'` is a function of `x`.
        let is_plain =
            |node: &Tree| node.kind != Kind::Prime && node.parts.iter().any(|part| queries::is_named(part, base));
        let written = self.find_total_derivative().filter(|&variable| {
            let is_undefined = usage.definition.is_none() && usage.arguments.is_none() && !usage.bound;
            is_undefined && letters.contains(&variable) && !self.is_literal() && queries::any(self.claim, &is_plain)
        });
        let Some(letter) = letter.copied().or(written).filter(|_| !usage.defines_call) else { return Ok(None) };
        let (mut value, variable) = (self.symbol(base, Role::Value, 0), self.symbol(letter, Role::Value, 0));
        if !value.is_scalar() || !variable.is_scalar() {
            return Ok(None);
        }
        if written.is_some() {
            if !self.known.dependent.contains(&(value, variable)) {
                self.known.dependent.push((value, variable));
                self.is_stale = true;
                return Err(Interrupt::Restart);
            }
            value = self.with_dependence(value, 0);
        }
        (0..order).try_fold(value, |body, _| self.differentiate_by((variable, false), body)).map(Some)
    }

    /// The variable of the claim's first derivative that is written with `d`.
    fn find_total_derivative(&self) -> Option<&'r str> {
        let mut found = None;
        self.claim.walk(&mut |node| {
            if let (None, Kind::Fraction, [_, below]) = (found, &node.kind, &node.parts[..])
                && let [mark, variable] = queries::list_factors(below)
                && queries::is_named(mark, "d")
                && queries::derivative_variables(node).is_some()
            {
                found = variable.name();
            }
        });
        found
    }

    /// Whether the `x` of `x'y` is a vector, and no function of `x` or `t`.
    pub fn has_transposing_prime(&self, letter: &str) -> bool {
        let is_function = |right: &Tree| {
            Convention::PrimeVariable.get_names().iter().any(|variable| queries::is_free(right, variable))
        };
        self.usages.is_transposed_by_prime(letter)
            && !self.is_literal()
            && !self.usages.get_letter_usage(letter).definition.is_some_and(is_function)
    }

    /// `(x^2)'` is a derivative, and `(A B)'` a transpose.
    pub fn elaborate_primed(&mut self, base: Term<'a>, at: &Tree) -> Elaborated<Term<'a>> {
        let is_hint = |name: &str| {
            Convention::TransposedByPrime.contains(name)
                || self.has_transposing_prime(name) && (base.has(Op::MatMul) || self.can_have_shape(base))
        };
        if !base.is_scalar() || queries::any(at, &|node| node.name().is_some_and(is_hint)) {
            return self.elaborate_transpose(base);
        }
        let x = self.terms.scalar("x");
        let variable = if base.contains(x) { x } else { self.likely_variable(base, at)? };
        self.differentiate_by((variable, false), base)
    }

    /// `dy/dx` makes `y` a function of `x`, unless a definition says what `y` is.
    fn add_dependency(&mut self, body: Term<'a>, variable: Term<'a>, at: &Tree) -> Elaborated<()> {
        let Some(symbol) = get_owner(body).filter(|_| !self.is_literal() && get_owner(body) != get_owner(variable))
        else {
            return Ok(());
        };
        let (name, by) = (symbol.name(), get_owner(variable).map_or("", Term::name));
        let is_defined =
            self.usages.name(at).is_some_and(|name| self.usages.get_usage(name.stem()).definition.is_some());
        let is_known = self.known.dependent.iter().any(|(y, x)| y.name() == name && x.name() == by);
        if is_defined
            || is_known
            || Convention::ConstantInDerivative.contains(name)
            || self.usages.get_letter_usage(name).arguments.is_some()
        {
            return Ok(());
        }
        let plain = |term: Term<'a>| {
            get_owner(term).filter(|symbol| {
                term.op() == Op::Symbol || self.known.dependent.iter().any(|(y, _)| y.name() == symbol.name())
            })
        };
        let (Some(y), Some(x)) = (plain(body), plain(variable)) else {
            return reject_ambiguous("can't tell how this depends on the variable: define it", at);
        };
        let value = |symbol: Term<'a>| self.terms.symbol(symbol.name(), Role::Value, symbol.shape(), false);
        self.known.dependent.push((value(y), value(x)));
        // `u` and `v` are the two functions of a product or quotient rule.
        let pair = Convention::ProductRuleFunction.get_names();
        let partner = pair.iter().copied().find(|&other| pair.contains(&name) && other != name && other != by);
        if let Some(other) = partner.filter(|other| {
            let usage = self.usages.get_letter_usage(other);
            usage.value
                && !usage.bound
                && usage.definition.is_none()
                && !self.known.fixed.iter().any(|name| name == other)
        }) {
            self.known.dependent.push((value(self.symbol(other, Role::Value, 0)), value(x)));
        }
        self.is_stale = true;
        Err(Interrupt::Restart)
    }

    /// A symbol with the variables that it depends on, but not those that reach it through another.
    pub fn with_dependence(&self, term: Term<'a>, depth: usize) -> Term<'a> {
        let direct = self
            .known
            .dependent
            .iter()
            .filter(|(y, _)| term.op() == Op::Symbol && y.name() == term.name() && depth < 6);
        let all: TermList =
            direct.map(|(_, x)| self.with_dependence(self.symbol(x.name(), Role::Value, 0), depth + 1)).collect();
        let passes_through = |x: Term<'a>, other: Term<'a>| {
            other != x
                && (other.contains(x) || self.is_defined_by(other.name(), get_owner(x).map_or("", Term::name), 0))
        };
        let arguments: TermList =
            all.iter().copied().filter(|&x| !all.iter().any(|&other| passes_through(x, other))).collect();
        if arguments.is_empty() {
            term
        } else {
            self.terms.apply(self.terms.symbol(term.name(), Role::Function, term.shape(), false), &arguments)
        }
    }

    fn is_defined_by(&self, name: &str, letter: &str, depth: usize) -> bool {
        let leads_on = |node: &Tree| {
            node.name().is_some_and(|inner| {
                inner == letter || inner != name && depth < 3 && self.is_defined_by(inner, letter, depth + 1)
            })
        };
        self.usages.get_letter_usage(name).definition.is_some_and(|right| queries::any(right, &leads_on))
    }

    /// The scalars of `term` that the claim mentions only inside `tree`.
    fn find_local_symbols(&self, term: Term<'a>, tree: &Tree) -> Vec<Term<'a>> {
        let count_mentions = |tree: &Tree, name: &str| {
            let mut count = 0;
            tree.walk(&mut |node| count += usize::from(queries::is_named(node, name)));
            count
        };
        let mut symbols = term.find_all(Op::Symbol);
        symbols.retain(|symbol| {
            symbol.role() == Some(Role::Value)
                && count_mentions(self.claim, symbol.name()) == count_mentions(tree, symbol.name())
        });
        symbols
    }

    /// `f |_{x = a}` and `[F]_a^b`.
    pub fn elaborate_evaluation(&mut self, body: &Tree, lower: &Tree, upper: &Tree) -> Elaborated<Term<'a>> {
        fn split_bound(end: &Tree) -> (Option<&Tree>, &Tree) {
            match single_link(end) {
                Some((name, Relation::Equal, point)) => (Some(name), point),
                _ => (None, end),
            }
        }
        let (terms, whole, (name, low)) = (self.terms, self.value(body)?, split_bound(lower));
        let mut differential = None;
        self.claim.walk(&mut |node| {
            differential = differential.or(node.parts.get(3).filter(|_| matches!(node.kind, Kind::BigOperator(_))))
        });
        let variable = match name.or(differential) {
            Some(name) => self.value(name)?,
            None if whole.op() == Op::Derivative => whole.body(),
            None if let [only] = self.find_local_symbols(whole, body)[..] => only,
            None if whole.contains(terms.scalar("x")) => terms.scalar("x"),
            None => self.likely_variable(whole, body)?,
        };
        let f = self.bind_variable(variable, terms.make_space(variable.shape()), whole)?;
        let mut at = |end: &Tree| {
            let mut pair = [variable, self.value(end)?];
            self.align_shapes(&mut pair)?;
            match pair[1] {
                point if point.shape() != variable.shape() => {
                    reject("this point does not have the shape of the variable", end)
                }
                point if point.is_infinite() => Ok(terms.make(Op::Limit, &[f, point])),
                point => Ok(terms.apply_lambda(f, point)),
            }
        };
        if upper.is_missing() { at(low) } else { Ok(terms.sub(at(split_bound(upper).1)?, at(low)?)) }
    }
}
