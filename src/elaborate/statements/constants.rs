//! Equations that leave a constant out: `∝`, `+ const` and indefinite integrals.

use crate::conventions::Convention;
use crate::elaborate::Mode;
use crate::elaborate::ambiguity::AmbiguityKind;
use crate::elaborate::elaborator::{Elaborated, Elaborator};
use crate::elaborate::expressions::binders::Scope;
use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::shape_inference::get_owner;
use crate::syntax::queries::{self, strip_scripts, strip_sign};
use crate::syntax::{BigOperator, Bracket, Kind, Link, Relation, Separator, Tree};
use crate::term::{Op, Role, Shape, Term, TermList};

/// The integrand and variable of an integral with no bounds, if the variable is free on the other side.
fn find_indefinite_integral<'t>(side: &'t Tree, other: &Tree) -> Option<(&'t Tree, &'t Tree)> {
    let (Kind::BigOperator(BigOperator::Integral), [lower, upper, body, variable]) = (&side.kind, &side.parts[..])
    else {
        return None;
    };
    let has_integral = queries::any(other, &|node| {
        node.kind == Kind::BigOperator(BigOperator::Integral)
            || [Convention::Expectation, Convention::Information].iter().any(|heads| heads.contains_some(node.name()))
            || node.kind == Kind::Separator(Separator::DoubleBar)
            || matches!(node.kind, Kind::Group(Bracket::Angle, _))
    });
    (lower.is_missing() && upper.is_missing() && !has_integral && queries::is_free(other, variable.name()?))
        .then_some((body, variable))
}

impl<'a> Elaborator<'a, '_> {
    fn is_constant_term(&self, term: &Tree) -> bool {
        let term = strip_sign(term);
        match strip_scripts(term).name() {
            Some(word)
                if matches!(word.trim_end_matches('.'), "const" | "constant" | "constants" | "Const" | "cst") =>
            {
                true
            }
            // A letter is the constant only if nothing else says what it is.
            Some(letter)
                if Convention::AdditiveConstant.contains(letter)
                    && matches!(term.kind, Kind::Letter(_) | Kind::Word(_) | Kind::Prime | Kind::Sub) =>
            {
                let is_summand = |side: &Tree| {
                    side.kind == Kind::Sum
                        && side.parts.last().is_some_and(|last| strip_scripts(strip_sign(last)).name() == Some(letter))
                };
                let summands = self.claim.parts.iter().filter(|side| is_summand(side)).count();
                let uses = self.usages.get_letter_usage(letter).count + self.usages.get_usage((letter, true)).count;
                let is_expected = !self.wrt.is_empty()
                    || Convention::IntegrationConstant.contains(letter)
                        && (self.mode == Mode::Document
                            || summands == 1
                                && queries::any(self.claim, &|node| {
                                    matches!(node.name(), Some("log" | "ln"))
                                        || node.kind == Kind::BigOperator(BigOperator::Integral)
                                }));
                self.source.is_none() && !self.is_literal() && is_expected && uses == summands
            }
            _ => false,
        }
    }

    pub fn is_loose(&self, link: Link<'_>) -> bool {
        let has_constant =
            |side: &Tree| side.kind == Kind::Sum && side.parts.last().is_some_and(|last| self.is_constant_term(last));
        has_constant(link.left)
            || has_constant(link.right)
            || find_indefinite_integral(link.left, link.right).is_some() && self.source.is_none()
    }

    fn without_constant(&mut self, side: &Tree) -> Elaborated<Term<'a>> {
        match side.parts.split_last() {
            Some((last, rest)) if side.kind == Kind::Sum && self.is_constant_term(last) => {
                self.elaborate_values(rest).and_then(|rest| self.sum(rest))
            }
            _ => self.value(side),
        }
    }

    pub fn loose_equation(&mut self, link: Link<'_>) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        if let Some((integrand, variable)) =
            find_indefinite_integral(link.left, link.right).filter(|_| link.relation == Relation::Equal)
        {
            let (integrand, variable, other) =
                (self.value(integrand)?, self.elaborate_variable(variable)?, self.without_constant(link.right)?);
            self.check_integrand(integrand, variable, link.left);
            let f = self.bind_variable(variable, terms.make_space(variable.shape()), other)?;
            return Ok(self.make(Op::Eq, &[integrand, self.make(Op::Derivative, &[f, variable])]));
        }
        let mut sides = [self.without_constant(link.left)?, self.without_constant(link.right)?];
        self.align_shapes(&mut sides)?;
        let variables = self.collect_varying(sides, link.right)?;
        let is_factor = link.relation == Relation::Proportional;
        if self.source.is_none() || self.is_literal() {
            let scope = Scope { sets: vec![None; variables.len()], variables, tests: TermList::new() };
            return self
                .functions_of(scope, &sides)
                .map(|sides| self.make(if is_factor { Op::Proportional } else { Op::UpToConstant }, &sides));
        }
        // As a given it names its constant, which may depend on whatever else the left side has.
        let [left, right] = sides;
        let mut others = TermList::new();
        left.walk(&mut |part| {
            let is_value =
                get_owner(part).is_some_and(|symbol| symbol.role() != Some(Role::Function)) && part.loose_depth() == 0;
            others.extend(
                (is_value && !variables.iter().any(|&variable| part.contains(variable) || variable.contains(part)))
                    .then_some(part),
            );
            !is_value && part.op() != Op::Label
        });
        let name = format!("c_{{\\#{}}}", self.source.unwrap_or(0) + 1);
        let shape = if is_factor { Shape::Scalar } else { left.shape() };
        let constant = match others.is_empty() {
            true => terms.symbol(&name, Role::Value, shape, false),
            false => terms.apply(terms.symbol(&name, Role::Function, shape, false), &others),
        };
        if !is_factor {
            return Ok(self.make(Op::Eq, &[left, terms.add(&[right, constant])]));
        }
        // A density's factor is positive, so it is written as an exponential.
        if left.op() == Op::Prob {
            let factor = self.make(Op::Exp, &[constant]);
            return Ok(self.make(Op::Eq, &[left, if right.is_one() { factor } else { terms.mul(&[factor, right]) }]));
        }
        Ok(self.make_conjunction(&[
            self.make(Op::Eq, &[left, terms.mul(&[constant, right])]),
            self.make(Op::Ne, &[constant, terms.int(0)]),
        ]))
    }

    /// The variables that the constant is free of.
    fn collect_varying(&mut self, [left, right]: [Term<'a>; 2], at: &Tree) -> Elaborated<TermList<'a>> {
        if self.is_literal() {
            return Ok(TermList::from([self.symbol("x", Role::Value, 0)]));
        }
        if !self.wrt.is_empty() && self.source.is_none() {
            return self.wrt.iter().map(|variable| self.elaborate_variable(variable)).collect();
        }
        let core = if left.op() == Op::Log {
            left.body()
        } else {
            left.parts(Op::Mul).last().map_or(left, |last| if last.op() == Op::Log { last.body() } else { left })
        };
        let groups: Vec<TermList> = match core.view() {
            (Op::Prob, [_, lists @ ..]) => {
                lists.iter().map(|list| list.args().iter().map(|event| event.body()).collect()).collect()
            }
            (Op::Apply, [_, arguments @ ..]) => vec![arguments.into()],
            (Op::Density, &[_, point]) => vec![TermList::from([point])],
            _ => Vec::new(),
        };
        for group in groups {
            let mut found = TermList::new();
            for value in group {
                let Some(symbol) = get_owner(root_of_square(value).unwrap_or(value)) else { continue };
                self.link_entries(value)?;
                let is_open = self.inline_definitions(right, value)?.contains(symbol)
                    || right.has(Op::Prob) && core.op() == Op::Prob;
                found.extend((is_open || right.is_constant()).then_some(value));
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let likely = self.likely_variable(if right.is_constant() { left } else { right }, at)?;
        let x = self.symbol("x", Role::Value, 0);
        let is_x =
            likely != x && left.contains(x) && right.contains(x) && self.select_alternative(AmbiguityKind::Variable);
        Ok(TermList::from([if is_x { x } else { likely }]))
    }
}
