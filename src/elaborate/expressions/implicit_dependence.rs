//! Dependence on a variable that the author means and the terms don't show. Taken for a constant, such a part would
//! make false steps hold, so the step is left unread.

use super::domains::root_of_square;
use super::shape_inference::{base_of, get_owner};
use crate::conventions::Convention;
use crate::elaborate::elaborator::reject_ambiguous;
use crate::elaborate::elaborator::{Elaborated, Elaborator, Statement};
use crate::syntax::queries::{self, plain_letter};
use crate::syntax::{Relation, Tree};
use crate::term::{Op, Role, Term};

fn reject_hidden_dependence<T>(symbol: Term<'_>, variable: Term<'_>, at: &Tree) -> Elaborated<T> {
    reject_ambiguous(describe_dependence(symbol, variable), at)
}

fn describe_dependence(symbol: Term<'_>, variable: Term<'_>) -> String {
    match (symbol.name(), variable.name()) {
        (name, own) if name == own => format!("can't tell how the variable `{own}` relates to its calls or entries"),
        (name, own) => format!("can't tell how `{name}` depends on `{own}`: define it"),
    }
}

fn get_letter(symbol: Term<'_>) -> &str {
    plain_letter(base_of(symbol.name()))
}

fn is_setting(symbol: Term<'_>) -> bool {
    [Convention::Hyperparameter, Convention::LocationOrScale].iter().any(|names| names.contains(get_letter(symbol)))
}

/// Whether `symbol` occurs in `body` only as a location or a scale: subtracted, inverted, or in a logarithm or a
/// distribution.
fn is_location_or_scale<'a>(symbol: Term<'a>, body: Term<'a>) -> bool {
    let mut is_elsewhere = false;
    body.walk(&mut |part| {
        is_elsewhere |= part == symbol;
        match part.view() {
            (Op::Pow, &[_, exponent]) => !exponent.number().is_some_and(|number| number.is_negative()),
            (Op::Add, &[first, second]) if first.loose_depth() + second.loose_depth() > 0 => {
                [first, second].iter().all(|term| term.parts(Op::Mul).last() != Some(&symbol) || term.size() > 3)
            }
            (op, _) => !matches!(op, Op::Inverse | Op::Log | Op::Distribution),
        }
    });
    !is_elsewhere
}

/// Whether a name has `letter` as one of the comma-separated or single items of its subscript.
fn has_subscript_item(name: &str, letter: &str) -> bool {
    let script = name.split_once("_{").and_then(|(_, rest)| rest.strip_suffix('}')).unwrap_or_default();
    script == letter || script.len() == 2 && script.contains(letter) || script.split(',').any(|item| item == letter)
}

fn is_constant(symbol: Term<'_>) -> bool {
    Convention::Constant.contains(get_letter(symbol))
}

/// Whether a name has `letter` in its subscript, as `a_n`, `S_{2n}` and `p_{nm}` have `n`, and `x_{min}` has not.
fn has_in_subscript(name: &str, letter: &str) -> bool {
    let script = name.rsplit_once("_{").and_then(|(_, rest)| rest.split('}').next()).unwrap_or("");
    let mut words = script.split(|c: char| !c.is_ascii_alphabetic() && c != '\\');
    words.any(|word| word == letter || word.len() == 2 && word.contains(letter))
}

impl<'a> Elaborator<'a, '_> {
    /// For a limit or an integral, whose `body` has `variable` bound already.
    pub fn check_subscripts(&self, op: Op, variable: Term<'a>, body: Term<'a>, at: &Tree) -> Elaborated<()> {
        let name = variable.name();
        let is_parameter = Convention::ModelParameter.contains(plain_letter(name));
        let is_sure = op == Op::Limit || Convention::Time.contains(name);
        if self.is_literal() || variable.op() != Op::Symbol || !is_sure && !is_parameter {
            return Ok(());
        }
        // Under `dθ`, the `θ` of `p_θ(θ)` names the density.
        let is_relative = |part: &Term<'a>| {
            has_in_subscript(part.name(), name) && (is_sure || part.role() == Some(Role::Value) && !is_setting(*part))
        };
        let mut named = [Op::Symbol, Op::Label].into_iter().flat_map(|op| body.find_all(op));
        named.find(is_relative).map_or(Ok(()), |symbol| reject_hidden_dependence(symbol, variable, at))
    }

    /// For a derivative or an optimiser, whose `body` has `variable` bound already.
    pub fn check_relatives(&mut self, variable: Term<'a>, body: Term<'a>, at: &Tree) -> Elaborated<()> {
        let variable = root_of_square(variable).unwrap_or(variable);
        let Some(own) = get_owner(variable).filter(|_| !self.is_literal()) else { return Ok(()) };
        let (name, is_absent) = (own.name(), body.loose_depth() == 0);
        let is_argument = |symbol: Term<'a>| {
            let calls = [Op::Apply, Op::Prob].into_iter().flat_map(|op| body.find_all(op));
            calls.into_iter().any(|call| call.contains(symbol))
        };
        let is_relative = |&symbol: &Term<'a>| match (own.role(), symbol.role()) {
            // `θ_j` and the `θ` of `h_θ(x)`
            (_, Some(Role::Value)) if symbol != own && symbol.name() == base_of(name) => {
                variable.op() != Op::Entry && (is_absent || own != variable && is_argument(symbol))
            }
            // `f` and `f(x)`, or `w` and `w_i`
            (Some(Role::Value), Some(Role::Function)) if symbol.name() == name => is_absent || name != "p",
            (Some(Role::Value), Some(Role::Subscripted)) if symbol.name() == name => is_absent,
            _ => {
                let is_parameter = Convention::ModelParameter.contains(plain_letter(name));
                let is_label = match get_letter(symbol) {
                    _ if self.is_restricted(symbol.name()) || !is_parameter && is_constant(symbol) => true,
                    base if Convention::LocationOrScale.contains(base) => {
                        !is_parameter || is_location_or_scale(symbol, body)
                    }
                    base => Convention::Hyperparameter.contains(base),
                };
                has_subscript_item(symbol.name(), name)
                    && (symbol.role() == Some(Role::Value) || is_parameter && symbol.role() != Some(Role::Set))
                    && (is_parameter || !self.is_defined(symbol))
                    && (is_absent && is_parameter || !is_label)
            }
        };
        let symbols = body.find_all(Op::Symbol);
        if let Some(symbol) = symbols.iter().copied().find(is_relative) {
            return reject_hidden_dependence(symbol, own, at);
        }
        if let Some(&symbol) = symbols.iter().find(|&&symbol| self.depends_by_custom(symbol, variable, body, &symbols))
        {
            self.defer_ambiguity(describe_dependence(symbol, own), at);
        }
        Ok(())
    }

    /// Whether every reader takes a symbol of `body` for a function of the variable, though no given defines it.
    fn depends_by_custom(&self, symbol: Term<'a>, variable: Term<'a>, body: Term<'a>, others: &[Term<'a>]) -> bool {
        let (name, Some(own)) = (symbol.name(), get_owner(variable)) else { return false };
        let is_undefined = |symbol: Term<'a>| {
            !self.is_defined(symbol)
                && !self.usages.get_letter_usage(symbol.name()).bound
                && symbol.role() != Some(Role::Function)
                && !self.known.fixed.iter().any(|fixed| fixed == symbol.name())
        };
        let is_parameter = || Convention::ModelParameter.contains(get_letter(own));
        let is_multiple = |term: &Term<'a>| term.loose_depth() == 0 && term.contains(symbol);
        let is_customary = match name {
            // A prediction beside its target. Alone, `ŷ` may be the target itself.
            _ if let Some(target) = name.strip_prefix("\\hat{").and_then(|rest| rest.strip_suffix('}'))
                && Convention::Target.contains(target) =>
            {
                is_parameter() && others.iter().any(|&other| other.name() == target && is_undefined(other))
            }
            // A loss as a whole term. As a factor, `L` is a constant of smoothness.
            _ if Convention::Loss.contains(base_of(name)) && symbol.role() == Some(Role::Value) => {
                is_parameter() && body.parts(Op::Add).iter().any(is_multiple)
            }
            // A named quantity, such as `MSE`.
            _ if name.starts_with("\\mathrm{") && !name.contains("const") => {
                body.parts(Op::Add).iter().any(is_multiple)
            }
            _ if Convention::Time.contains(own.name()) && has_in_subscript(name, own.name()) => true,
            _ => {
                name.starts_with("\\bar{")
                    && own != variable
                    && base_of(name) == name
                    && get_letter(symbol) == own.name()
            }
        };
        is_customary && is_undefined(symbol)
    }

    /// `x + y = 10` makes `y` a function of `x` in the total derivative `d/dx`.
    pub fn check_constraints(&mut self, variable: Term<'a>, body: Term<'a>, at: &Tree) {
        let is_stationary = self.claim.links().any(|link| queries::is_number(link.right, "0"));
        let is_tied = |&symbol: &Term<'a>| {
            let ties = |statement: &Statement<'_>| {
                queries::single_link(statement.tree).is_some_and(|(left, relation, right)| {
                    relation == Relation::Equal
                        && [left, right].iter().all(|side| {
                            self.usages.name(side).is_none()
                                || !queries::mentions_name(self.claim, queries::strip_scripts(side).name().unwrap_or_default())
                        })
                        && self.usages.name(left).is_none() && !matches!(queries::list_factors(left), [head, group] if head.name().is_some() && queries::is_arguments(group))
                        && !queries::any(statement.tree, &|node| {
                            queries::is_derivative(node)
                                || node.kind == queries::ROUND
                                    && node.parts.len() == 1
                                    && node.parts[0].name().is_some()
                        })
                        && [symbol, variable].iter().all(|tied| queries::is_free(statement.tree, tied.name()))
                })
            };
            symbol != variable && symbol.role() == Some(Role::Value) && self.statements.iter().any(ties)
        };
        if let Some(symbol) = body.find_all(Op::Symbol).into_iter().find(is_tied).filter(|_| !is_stationary) {
            self.defer_ambiguity(describe_dependence(symbol, variable), at);
        }
    }

    /// In `∫ u dv`, the integrand is a function, although nothing shows its argument.
    pub fn check_integrand(&mut self, integrand: Term<'a>, variable: Term<'a>, at: &Tree) {
        let is_function = |symbol: Term<'a>| {
            let name = symbol.name();
            let is_usual_pair = [name, variable.name()].iter().all(|name| Convention::SampleValue.contains(name));
            !(Convention::NonRandom.contains(name)
                || is_usual_pair
                || self.known.fixed.iter().any(|fixed| fixed == name))
        };
        if integrand.op() == Op::Symbol
            && integrand != variable
            && is_function(integrand)
            && !self.is_defined(integrand)
        {
            self.defer_ambiguity(describe_dependence(integrand, variable), at);
        }
    }

    /// An undefined `x̄` beside random `x_i` is their mean, and no constant.
    pub fn check_sample_means(&mut self, claim: Term<'a>) {
        let moments = [Op::Expect, Op::Covariance].into_iter().flat_map(|op| claim.find_all(op));
        let symbols: Vec<Term<'a>> = moments.flat_map(|moment| moment.find_all(Op::Symbol)).collect();
        let is_sample = |mean: Term<'a>, sample: Term<'a>| {
            sample.is_random() && sample.role() == Some(Role::Subscripted) && sample.name() == get_letter(mean)
        };
        for &mean in symbols.iter().filter(|symbol| symbol.name().starts_with("\\bar{")) {
            if let Some(&sample) = symbols.iter().find(|&&sample| is_sample(mean, sample) && !self.is_defined(mean)) {
                self.defer_ambiguity(describe_dependence(mean, sample), self.claim);
            }
        }
    }

    /// `x_{1:t}` contains members of `x`, so neither is constant while the other is bound.
    pub fn check_family_parts(&mut self, variable: Term<'a>, body: Term<'a>) {
        let Some(own) = get_owner(variable).filter(|_| self.uninterpreted.is_some()) else { return };
        let is_part =
            |symbol: Term<'a>| symbol.name().contains([':', '<', '-']) || symbol.name().contains("\\setminus");
        let overlaps = |symbol: &Term<'a>| {
            *symbol != own && get_letter(*symbol) == get_letter(own) && (is_part(*symbol) || is_part(own))
        };
        if let Some(symbol) = body.find_all(Op::Symbol).into_iter().find(overlaps) {
            self.defer_ambiguity(describe_dependence(symbol, own), self.claim);
        }
    }

    /// Nobody optimises what they know to be constant.
    pub fn check_objective(&mut self, variables: &[Term<'a>], body: Term<'a>, at: &Tree) -> Elaborated<()> {
        variables.iter().try_for_each(|&variable| self.check_relatives(variable, body, at))?;
        let is_plainly_constant =
            || body.find_all(Op::Symbol).iter().all(|symbol| Convention::Constant.contains(symbol.name()));
        if body.loose_depth() > 0 || self.is_literal() || is_plainly_constant() {
            return Ok(());
        }
        reject_ambiguous("can't tell how this depends on the variable: define it", at)
    }

    /// For a mean over `variables` of a `body` that has none of them. Calls and densities show what they depend on.
    pub fn check_averaged(&mut self, variables: &[Term<'a>], mut body: Term<'a>, at: &Tree) -> Elaborated<()> {
        for &variable in variables {
            body = self.inline_definitions(body, variable)?;
        }
        let owners: Vec<Term<'a>> = variables.iter().filter_map(|&variable| get_owner(variable)).collect();
        if self.is_literal() || owners.iter().any(|&own| body.contains(own)) {
            return Ok(());
        }
        let is_relative = |symbol: &Term<'a>| {
            symbol.role() != Some(Role::Function)
                && (symbol.is_random()
                    || owners.iter().any(|&own| get_letter(own).eq_ignore_ascii_case(get_letter(*symbol))))
        };
        let mut found = body.find_all(Op::Symbol).into_iter().find(is_relative);
        // Where the variable is written out elsewhere, what lacks it is meant to.
        let is_written = owners.iter().any(|&own| self.usages.get_letter_usage(base_of(own.name())).value);
        if !is_written {
            body.walk(&mut |part| {
                found =
                    found
                        .or(get_owner(part)
                            .filter(|&symbol| symbol.role() != Some(Role::Function) && !is_constant(symbol)));
                get_owner(part).is_none() && part.op() != Op::Prob
            });
        }
        found.zip(owners.first()).map_or(Ok(()), |(symbol, &own)| reject_hidden_dependence(symbol, own, at))
    }

    /// An author who carries a derivative from one side to the other does not take it for zero.
    pub fn check_derivatives(&self, claim: Term<'a>) -> Elaborated<()> {
        let is_carried = claim.op() == Op::Eq && claim.args().iter().all(|side| side.has(Op::Derivative));
        let is_zero = |derivative: &Term<'a>| !derivative.domain().body().mentions_bound(0);
        if is_carried && claim.find_all(Op::Derivative).iter().all(is_zero) {
            return reject_ambiguous(
                "nothing here is known to depend on the variable of the derivative: define what does",
                self.claim,
            );
        }
        Ok(())
    }
}
