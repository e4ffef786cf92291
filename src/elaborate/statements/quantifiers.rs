//! What a given leaves unsaid: `x_i > 0` is about every `i`, and `f(x) = x^2` about every `x`.

use super::definitions::Definition;
use crate::conventions::Convention;
use crate::elaborate::elaborator::{Elaborated, Elaborator};
use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::shape_inference::{base_of, find_head_symbol, get_owner};
use crate::elaborate::trees::usage_analysis::IndexDomain;
use crate::syntax::queries;
use crate::syntax::{Kind, Tree};
use crate::term::{Op, Role, Term, TermList};

/// The arguments of a function or a density.
fn get_arguments(term: Term<'_>) -> TermList<'_> {
    match term.view() {
        (Op::Prob, [_, lists @ ..]) => lists.iter().flat_map(|list| list.args()).map(|event| event.body()).collect(),
        (Op::Apply, [inner, arguments @ ..])
            if get_owner(term).is_some_and(|symbol| symbol.role() == Some(Role::Function)) =>
        {
            let parameters = inner.args().iter().skip(1).filter(|parameter| queries::is_greek(parameter.name()));
            parameters.chain(arguments).copied().collect()
        }
        (Op::Density, &[distribution, point]) => distribution.args().iter().copied().chain([point]).collect(),
        (Op::Derivative, &[_, point]) => TermList::from([point]),
        (Op::Log, &[inner]) | (Op::Mul, &[_, inner]) if term.op() == Op::Log || term.domain().op() == Op::Number => {
            self::get_arguments(inner)
        }
        _ => TermList::new(),
    }
}

/// The first equation of a statement, under its premises.
fn find_equation(statement: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    match statement.view() {
        (Op::Eq, &[left, right]) => Some((left, right)),
        (Op::Implies, &[_, inner]) | (Op::And, &[inner, ..]) => find_equation(inner),
        _ => None,
    }
}

impl<'a> Elaborator<'a, '_> {
    /// A statement with `for all`.
    pub fn elaborate_universal(&mut self, body: &Tree, range: &Tree, upper: Option<&Tree>) -> Elaborated<Term<'a>> {
        let scope = self.build_scope(&queries::collect_introduced(range), range, upper)?;
        let mut said = self.run_with_bound(&scope.variables, |elaborator| elaborator.elaborate_proposition(body))?;
        if !scope.tests.is_empty() {
            said = self.make(Op::Implies, &[self.make(Op::And, &scope.tests), said]);
        }
        for (&variable, &set) in scope.variables.iter().zip(&scope.sets).rev() {
            let domain = match set {
                Some(set) => set,
                None if self.indices.iter().any(|(index, _)| *index == variable) => {
                    self.index_domain(variable, said)?
                }
                None => self.terms.make_space(variable.shape()),
            };
            said = if said.op() == Op::True {
                said
            } else {
                self.bind_variable(variable, domain, said).map(|f| self.make(Op::ForAll, &[f]))?
            };
        }
        Ok(said)
    }

    /// The variable that an argument stands for, if it can stand for any value.
    fn get_parameter(&self, argument: Term<'a>) -> Option<Term<'a>> {
        let variable = match argument.view() {
            (Op::Add, &[counter, step]) if step.op() == Op::Number => counter,
            _ => argument,
        };
        let own = root_of_square(variable)
            .filter(|root| root.op() != Op::Symbol || queries::is_greek(root.name()) || root.name().starts_with('s'))
            .unwrap_or(variable);
        let symbol = get_owner(own).filter(|symbol| symbol.role() != Some(Role::Function))?;
        let is_particular = symbol.name().contains("^{")
            || self
                .usages
                .get_letter_usage(symbol.name())
                .definition
                .is_some_and(|right| !queries::any(right, &|node| node.kind == Kind::Dots))
                && !self.is_varied(symbol);
        (!is_particular && variable.loose_depth() == 0).then_some(variable)
    }

    /// Whether an operator other than a derivative runs over the symbol somewhere.
    fn is_varied(&self, symbol: Term<'a>) -> bool {
        self.usages.get_letter_usage(symbol.name()).varied
    }

    /// The arguments for which the statement is meant at every value.
    fn collect_parameters(&mut self, statement: Term<'a>) -> Elaborated<TermList<'a>> {
        let mut found = TermList::new();
        if let Some((left, right)) = find_equation(statement) {
            for variable in get_arguments(left)
                .into_iter()
                .filter_map(|argument| self.get_parameter(argument))
                .collect::<TermList>()
            {
                let inner = root_of_square(variable).unwrap_or(variable);
                let Some(symbol) = get_owner(inner) else { continue };
                if self.is_varied(symbol) || self.usages.get_letter_usage(symbol.name()).bound {
                    self.link_entries(variable)?;
                }
                let right = self.inline_definitions(right, variable)?;
                // `E[X]` depends on the variable `X`, and not on its value.
                let is_averaged = symbol.is_random() && (right.has(Op::Expect) || right.has(Op::Covariance));
                let is_alone = inner == symbol
                    || !self.terms.replace(statement, &[(inner, self.terms.zero(inner.shape()))]).contains(symbol);
                // Beside an optimiser, `f'(x) = c` may be about the optimum alone.
                let is_optimised = || {
                    queries::any(
                        self.claim,
                        &|node| matches!(node.kind, Kind::BigOperator(big) if queries::is_optimiser(big)),
                    )
                };
                let is_constant = (left.op() != Op::Derivative || right.is_constant() && !is_optimised())
                    && !right.is_zero()
                    && !right.has(Op::Prob)
                    && self.is_varied(symbol)
                    && (left.op() != Op::Prob || right.op() == Op::Exp);
                let is_dropped = right.op() == Op::Prob && left.op() == Op::Prob && !symbol.name().ends_with("_{0}");
                // In `p(y_i) = N(y_i; m_i, v)` the argument says which `m_i` is meant.
                let [general_left, general_right] = [left, right]
                    .map(|side| self.terms.replace(side, &[(variable, self.make_placeholder(variable.shape()))]));
                let is_alone = is_alone
                    && !self
                        .free_indices(self.make(Op::Tuple, &[variable]))
                        .iter()
                        .any(|&index| general_right.contains(index) && !general_left.contains(index));
                // `f(a) = g(a)` and `f(x_0) = g(x_0)` say that two unspecified functions meet at one point.
                let is_marked = symbol.name().contains(['_', '^'])
                    || symbol.name().contains('{') && !queries::is_bold(symbol.name())
                    || variable.op() == Op::Apply && variable.body().is_constant();
                let is_point = (Convention::Constant.contains(base_of(symbol.name())) || is_marked)
                    && !self.is_varied(symbol)
                    && [left, right]
                        .iter()
                        .all(|side| matches!(side.op(), Op::Apply | Op::Derivative) && side.args()[1..] == [variable]);
                found.extend(
                    ((right.contains(inner) && !is_point || is_constant || is_dropped)
                        && is_alone
                        && !is_averaged
                        && !found.contains(&variable))
                    .then_some(variable),
                );
            }
        }
        // `q(x) > 0` and `sum_x q(x | y) = 1` describe a function, where `g(w) <= c` restricts its argument.
        let describes = statement.parts(Op::And).iter().all(|part| match part.view() {
            (Op::Gt | Op::Ge, &[big, small]) | (Op::Lt | Op::Le, &[small, big]) => small.is_zero() || big.is_one(),
            (Op::Eq, &[left, right]) => {
                matches!(left.op(), Op::Sum | Op::Integral) && right.is_one()
                    || self
                        .known
                        .dependent
                        .iter()
                        .any(|(y, _)| part.find_all(Op::Symbol).iter().any(|symbol| symbol.name() == y.name()))
                        && !part.has(Op::Derivative)
            }
            (op, _) => op == Op::In,
        });
        let calls =
            if describes { [statement.find_all(Op::Apply), statement.find_all(Op::Prob)].concat() } else { Vec::new() };
        for variable in calls.into_iter().flat_map(get_arguments).filter_map(|argument| self.get_parameter(argument)) {
            let is_free = variable.op() == Op::Symbol
                && (self.is_varied(variable)
                    || statement.op() == Op::Eq
                    || !queries::mentions_name(self.claim, variable.name()) && !self.is_restricted(variable.name()));
            found.extend((is_free && !variable.is_random() && !found.contains(&variable)).then_some(variable));
        }
        Ok(found)
    }

    /// The indices that the statement has free, and that stand for any index.
    pub fn free_indices(&self, statement: Term<'a>) -> TermList<'a> {
        let mut found = TermList::new();
        for &(index, _) in &self.indices {
            let (letter, usage) = (index.name(), self.usages.get_letter_usage(index.name()));
            let is_one_of_them = matches!(statement.view(), (Op::Eq | Op::Ne, &[_, value]) if value.is_constant() || get_owner(value) == get_owner(statement.domain()) || value.op().is_optimiser());
            // `s_t = x_1 + ... + x_t` defines every `s_t`, whichever the claim is about.
            let is_running_total = statement.op() == Op::Eq
                && statement.body().find_all(Op::Range).iter().any(|range| range.contains(index));
            let is_particular = !usage.runs
                && !is_running_total
                && (self.is_restricted(letter) || is_one_of_them && queries::mentions_name(self.claim, letter));
            let counts = usage.runs
                || self.usages.is_index_letter(letter)
                || !usage.size && !queries::mentions_name(self.claim, letter);
            if counts
                && !is_particular
                && statement.contains(index)
                && !found.contains(&index)
                && !self.bound.contains(&index)
            {
                found.push(index);
            }
        }
        found
    }

    pub fn index_domain(&mut self, index: Term<'a>, statement: Term<'a>) -> Elaborated<Term<'a>> {
        let is_entry =
            statement.find_all(Op::Entry).iter().any(|entry| entry.args()[1..].iter().any(|at| at.contains(index)));
        let is_in_set = self
            .usages
            .extents
            .iter()
            .any(|(_, extent)| matches!(extent, IndexDomain::Within(set) if set.kind != queries::CURLY));
        let known = if is_entry || (statement.has(Op::Label) || statement.has(Op::Indicator)) && !is_in_set {
            self.known_extent(index, statement)?
        } else {
            None
        };
        Ok(known.unwrap_or(self.make(if is_in_set { Op::Reals } else { Op::Integers }, &[])))
    }

    /// `statement` for all values of these variables, and then of its free indices.
    pub fn for_all(&mut self, variables: &[Term<'a>], mut statement: Term<'a>) -> Elaborated<Term<'a>> {
        for &variable in variables.iter().rev() {
            let is_point = find_equation(statement).is_some_and(|(left, right)| {
                left.op() == Op::Prob && left.args()[1].contains(variable) && right.op() != Op::Density
            });
            let domain = if is_point || root_of_square(variable).is_some() {
                self.build_bounded_domain(variable)
            } else {
                self.terms.make_space(variable.shape())
            };
            statement = self.bind_variable(variable, domain, statement).map(|f| self.make(Op::ForAll, &[f]))?;
        }
        for index in self.free_indices(statement).into_iter().rev() {
            let domain = self.index_domain(index, statement)?;
            statement = self.make(Op::ForAll, &[self.abstract_variable(index, domain, statement)]);
        }
        Ok(statement)
    }

    /// States a given as generally as it is meant, and gives the definition that it makes.
    pub fn generalise_statement(&mut self, statement: Term<'a>) -> Elaborated<Option<Definition<'a>>> {
        let parameters = self.collect_parameters(statement)?;
        for &part in statement.parts(Op::And) {
            let own: TermList = parameters.iter().copied().filter(|&parameter| part.contains(parameter)).collect();
            let general = self.for_all(&own, part)?;
            self.add_fact(general, false);
        }
        let mut inner = statement;
        let mut parameters = parameters;
        while let (Op::ForAll, &[f]) = inner.view() {
            let local;
            (local, inner) = self.terms.open(f);
            parameters.push(local);
        }
        Ok(inner
            .parts(Op::And)
            .first()
            .filter(|first| first.op() == Op::Eq)
            .and_then(|first| self.build_definition(first.domain(), first.body(), parameters)))
    }

    pub fn build_definition(
        &self,
        left: Term<'a>,
        right: Term<'a>,
        mut parameters: TermList<'a>,
    ) -> Option<Definition<'a>> {
        let is_defined = match find_head_symbol(left) {
            Some((symbol, _)) => !right.contains(symbol),
            None => {
                left.op() == Op::Prob && !right.contains(left)
                    || left.op() == Op::Entry && get_owner(left).is_some_and(|whole| !right.contains(whole))
            }
        };
        if !is_defined || right.op().is_optimiser() && right.op() < Op::Supremum {
            return None;
        }
        parameters.extend(self.free_indices(self.make(Op::Tuple, &[left])));
        let right = parameters.iter().fold(right, |body, &parameter| {
            self.abstract_variable(parameter, self.terms.make_space(parameter.shape()), body)
        });
        parameters.reverse();
        Some(Definition { left, parameters: self.terms.allocate_slice(&parameters), right })
    }
}
