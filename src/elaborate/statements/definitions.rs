//! Binding a variable. What is defined in terms of it is written out first, or it would pass for a constant.

use crate::conventions::Convention;
use crate::elaborate::Assumption;
use crate::elaborate::elaborator::reject_ambiguous;
use crate::elaborate::elaborator::{Elaborated, Elaborator, reject};

use crate::elaborate::expressions::domains::root_of_square;
use crate::elaborate::expressions::shape_inference::{base_of, find_head_symbol, get_owner};
use crate::syntax::Relation;
use crate::term::{Op, Role, Term, TermList};

/// `left` is `right` at the values of the `parameters`, which occur in `left`.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub left: Term<'a>,
    pub parameters: &'a [Term<'a>],
    /// One lambda for each parameter.
    pub right: Term<'a>,
}

impl<'a> Definition<'a> {
    fn match_pattern(&self, pattern: Term<'a>, term: Term<'a>, values: &mut [Option<Term<'a>>]) -> bool {
        if let Some(position) = self.parameters.iter().position(|&parameter| parameter == pattern) {
            return pattern.shape() == term.shape() && *values[position].get_or_insert(term) == term;
        }
        let is_alike =
            pattern.op() == term.op() && pattern.name() == term.name() && pattern.args().len() == term.args().len();
        match pattern.view() {
            (_, []) => pattern == term,
            (Op::Events, events) => {
                is_alike
                    && events.iter().all(|&event| {
                        term.args().iter().any(|&other| {
                            event.domain().name() == other.domain().name() && self.match_pattern(event, other, values)
                        })
                    })
            }
            (_, args) => is_alike && args.iter().zip(term.args()).all(|(&a, &b)| self.match_pattern(a, b, values)),
        }
    }
}

/// The state of one substitution of definitions.
#[derive(Default)]
struct Expansion<'a> {
    /// The givens that are being substituted, and the model equations.
    excluded: Vec<usize>,
    /// The definitions that changed the body, each with the index of its given.
    used: Vec<(usize, Definition<'a>)>,
}

impl<'a> Elaborator<'a, '_> {
    /// Reads with these variables bound.
    pub fn run_with_bound<T>(
        &mut self,
        variables: &[Term<'a>],
        read: impl FnOnce(&mut Self) -> Elaborated<T>,
    ) -> Elaborated<T> {
        let outer = self.bound.len();
        self.bound.extend(variables);
        let result = read(self);
        self.bound.truncate(outer);
        result
    }

    pub fn bind_variable(&mut self, variable: Term<'a>, domain: Term<'a>, body: Term<'a>) -> Elaborated<Term<'a>> {
        let body = self.inline_definitions(body, variable)?;
        self.check_family_parts(variable, body);
        Ok(self.abstract_variable(variable, domain, body))
    }

    /// A lambda whose variable may also be a square, as in `∂/∂σ²`.
    pub fn abstract_variable(&self, variable: Term<'a>, domain: Term<'a>, body: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        match root_of_square(variable) {
            Some(root) => {
                let square = self.make_placeholder(root.shape());
                let name = format!("{}^{{2}}", get_owner(root).map_or("v", Term::name));
                terms.lambda(
                    &name,
                    square,
                    domain,
                    terms.replace(body, &[(variable, square), (root, terms.sqrt(square))]),
                )
            }
            None if variable.op() == Op::Symbol => terms.lambda(variable.name(), variable, domain, body),
            None => terms.lambda(&format!("{}'", get_owner(variable).map_or("u", Term::name)), variable, domain, body),
        }
    }

    /// Like [`Self::bind_variable`], where `w_k` is also inside `w`, and is any `w_j` with `j = k`.
    pub fn bind_member(&mut self, variable: Term<'a>, domain: Term<'a>, body: Term<'a>) -> Elaborated<Term<'a>> {
        let (terms, body) = (self.terms, self.inline_definitions(body, variable)?);
        self.check_family_parts(variable, body);
        let Some(symbol) =
            get_owner(variable).filter(|&symbol| symbol != variable && symbol.role() != Some(Role::Function))
        else {
            return Ok(self.abstract_variable(variable, domain, body));
        };
        let (value, whole) = (self.make_placeholder(variable.shape()), variable.domain());
        let change = terms.sub(value, variable);
        let same = |a: &[Term<'a>], b: &[Term<'a>]| -> Term<'a> {
            let differing = a.iter().zip(b).filter(|(a, b)| a != b);
            let test = |(&a, &b): (&Term<'a>, &Term<'a>)| match a.number().and(b.number()) {
                Some(_) => terms.int(0),
                None => self.make(Op::Indicator, &[self.make(Op::Eq, &[a, b])]),
            };
            terms.mul(&differing.map(test).collect::<TermList>())
        };
        let unit = |size: Term<'a>, at: Term<'a>| match size.is_one() {
            true => size,
            false => self.make(
                Op::Stack,
                &[terms.raw_lambda(
                    "i",
                    self.range_to(size),
                    same(&[terms.make_variable(Op::Bound, 0, at.shape())], &[at]),
                )],
            ),
        };
        let mut is_tangled = false;
        let body = terms.map(body, &mut |part, _| match part.view() {
            _ if part == variable => Some(value),
            _ if !part.may_contain(symbol) => Some(part),
            (op, [own, indices @ ..])
                if op == variable.op() && *own == whole && indices.len() + 1 == variable.args().len() =>
            {
                let test = same(indices, &variable.args()[1..]);
                Some(if test.parts(Op::Mul).iter().any(|factor| factor.is_zero()) {
                    part
                } else {
                    terms.add(&[part, terms.mul(&[test, change])])
                })
            }
            _ if let (true, (Op::Entry, &[_, row, column])) = (part == whole, variable.view()) => {
                let direction =
                    [change, unit(terms.rows(whole), row), terms.transpose(unit(terms.columns(whole), column))];
                Some(terms.add(&[whole, terms.product(&direction)]))
            }
            _ => {
                is_tangled |= part == symbol;
                None
            }
        });
        match is_tangled {
            true => reject("a variable with two kinds of index is not understood", self.claim),
            false => Ok(terms.lambda(&format!("{}'", symbol.name()), value, domain, body)),
        }
    }

    /// Writes out every definition in `body` that depends on the variable.
    pub fn inline_definitions(&mut self, body: Term<'a>, variable: Term<'a>) -> Elaborated<Term<'a>> {
        if self.is_literal() || !self.usages.may_define {
            return Ok(body);
        }
        let inner = root_of_square(variable).unwrap_or(variable);
        let (symbol, inlined_count) = (get_owner(inner).unwrap_or(inner), self.inlined.len());
        let mut expansion = Expansion::default();
        let mut expanded = self.written_out(body, symbol, &mut expansion)?;
        let mut candidates = std::mem::take(&mut expansion.used);
        // An equation with an error term goes first, so that it takes the blame for a cancellation.
        candidates.sort_by_cached_key(|(_, definition)| !self.has_error_term(definition, symbol));
        for (number, definition) in candidates {
            if expansion.excluded.contains(&number) || !self.may_be_model_equation(&definition, expanded, symbol) {
                continue;
            }
            let inlined = self.inlined.split_off(inlined_count);
            expansion.excluded.push(number);
            let without = self.written_out(body, symbol, &mut expansion)?;
            if self.is_model_equation(&definition, [without, expanded], symbol) {
                expanded = without;
                let data = get_owner(definition.left).unwrap_or(definition.left);
                self.record_assumption(Assumption::Observed { data, variable: symbol });
            } else {
                expansion.excluded.pop();
                self.inlined.splice(inlined_count.., inlined);
            }
        }
        Ok(expanded)
    }

    fn relation_of(&self, given: usize) -> Option<Relation> {
        self.statements[given].tree.unqualified().links().next().map(|link| link.relation)
    }

    /// The givens that may define a name or a density in `body`, in order.
    fn givens_for(&self, body: Term<'a>) -> Vec<usize> {
        let mut numbers = Vec::new();
        let mut add = |name: &str| {
            let digits = name
                .ends_with(['}', '\''])
                .then(|| name.split_once("_{")?.1.split_once('}'))
                .flatten()
                .map(|(digits, _)| digits);
            let digits = digits.filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
            for key in [digits].into_iter().chain(digits.map(|_| Some(""))) {
                numbers.extend(self.usages.givens_about(base_of(name), key));
            }
        };
        body.walk(&mut |part| {
            match part.op() {
                Op::Symbol => add(part.name()),
                Op::Label => [part.name(), &part.name().to_lowercase()].into_iter().for_each(&mut add),
                Op::Prob => Convention::DensitySpelling.get_names().iter().copied().for_each(&mut add),
                _ => {}
            }
            true
        });
        numbers.sort_unstable();
        numbers.dedup();
        numbers.retain(|&number| {
            matches!(
                self.relation_of(number),
                Some(Relation::Equal | Relation::Defined | Relation::Proportional | Relation::Follows)
            )
        });
        numbers
    }

    fn written_out(
        &mut self,
        mut body: Term<'a>,
        symbol: Term<'a>,
        expansion: &mut Expansion<'a>,
    ) -> Elaborated<Term<'a>> {
        let statements = self.statements;
        let has_distribution = body.has(Op::Label) || body.has(Op::Expect) || body.has(Op::Covariance);
        let mut numbers = self.givens_for(body);
        // A density comes before the names in its arguments.
        let densities = if has_distribution { numbers.clone() } else { Vec::new() };
        numbers.retain(|&number| self.relation_of(number) != Some(Relation::Follows));
        for (is_density, number) in
            densities.into_iter().map(|number| (true, number)).chain(numbers.into_iter().map(|number| (false, number)))
        {
            if expansion.excluded.contains(&number) {
                continue;
            }
            let Some(definition) = self.elaborate_hypothesis(number)? else { continue };
            if (definition.left.op() == Op::Prob) != is_density || get_owner(definition.left) == Some(symbol) {
                continue;
            }
            expansion.excluded.push(number);
            let right = self.run_bounded(statements[number].tree, |elaborator| {
                elaborator.written_out(definition.right, symbol, expansion)
            })?;
            expansion.excluded.pop();
            if !right.contains(symbol) {
                continue;
            }
            let drawn = || definition.left.args()[1].body().body();
            let is_averaged =
                |mean: &Term<'a>| get_owner(drawn()).is_some_and(|drawn| drawn.is_random() && mean.contains(drawn));
            if self.relation_of(number) == Some(Relation::Follows)
                && [Op::Expect, Op::Covariance].iter().any(|&op| body.find_all(op).iter().any(is_averaged))
            {
                return reject(
                    "a mean under a distribution whose parameter varies is not understood",
                    statements[number].tree,
                );
            }
            let before = body;
            body = self.substitute_definition(body, &Definition { right, ..definition });
            if body != before {
                expansion.used.extend((!is_density).then_some((number, Definition { right, ..definition })));
                self.inlined.extend(statements[number].source.filter(|_| self.source.is_none()));
            }
            // A use that the left side does not match would pass for a constant.
            let is_unmatched = definition.left.op() == Op::Apply && !definition.parameters.is_empty();
            if is_unmatched && find_head_symbol(definition.left).is_some_and(|(own, _)| body.contains(own)) {
                return reject_ambiguous(
                    "can't tell how this definition depends on the variable",
                    statements[number].tree,
                );
            }
        }
        Ok(body)
    }

    fn substitute_definition(&self, body: Term<'a>, definition: &Definition<'a>) -> Term<'a> {
        self.terms.map(body, &mut |part, _| {
            let mut values = vec![None; definition.parameters.len()];
            (part.op() == definition.left.op() && definition.match_pattern(definition.left, part, &mut values))
                .then_some(())?;
            let values = values
                .into_iter()
                .map(|value| Some(self.substitute_definition(value?, definition)))
                .collect::<Option<TermList>>()?;
            Some(values.into_iter().fold(definition.right, |f, value| self.terms.apply_lambda(f, value)))
        })
    }
}
