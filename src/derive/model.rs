//! From the user's priors, likelihood and loss to terms, with their implicit assumptions as givens.

use super::Request;
use super::error::{DeriveError, ModelArgument, StatementError};
use super::parameters::{create_square_symbol, infer_parameters};
use super::statement::{Form, Statement};
use crate::check::decide::{Decision, decide};
use crate::conventions::Convention;
use crate::explain::simplify_display;
use crate::print::{self, Style};
use crate::rewrite::Stepper;
use crate::solve::Context;
use crate::term::distributions;
use crate::term::{Fact, Op, Problem, Term, TermArena, TermList};

pub struct Model<'a> {
    terms: &'a TermArena<'a>,
    pub context: Context<'a>,
    /// The symbols that have priors.
    pub unknowns: Vec<Term<'a>>,
    pub posterior: Term<'a>,
    /// The likelihood, then each prior.
    pub factors: Vec<Factor<'a>>,
    pub loss: Option<Term<'a>>,
    /// The constraints that the priors put on the unknowns.
    pub support: Vec<Term<'a>>,
}

/// `density` is the product of `draw` over the `indices`, and `formula` says what a draw is.
pub struct Factor<'a> {
    pub density: Term<'a>,
    pub indices: Vec<Term<'a>>,
    pub draw: Term<'a>,
    pub formula: Term<'a>,
    /// The formula lacks a constant factor.
    pub is_proportional: bool,
}

impl<'a> Factor<'a> {
    pub fn multiply_draws(&self, terms: &TermArena<'a>, draw: Term<'a>) -> Term<'a> {
        build_product(terms, &self.indices, draw)
    }

    pub fn sum_draws(&self, terms: &TermArena<'a>, draw: Term<'a>) -> Term<'a> {
        self.indices.iter().rev().fold(draw, |body, &index| terms.make(Op::Sum, &[terms.close(index, body)]))
    }
}

impl<'a> Model<'a> {
    pub fn new(terms: &'a TermArena<'a>, request: &Request<'_>) -> Result<Self, DeriveError> {
        if request.priors.is_empty() {
            return Err(DeriveError::MissingPrior);
        }
        Self::with_parameters(terms, request, &[])
    }

    /// Without priors, the unknowns are those in `names`, or are inferred from the likelihood if it is empty.
    pub fn with_parameters(
        terms: &'a TermArena<'a>,
        request: &Request<'_>,
        names: &[&str],
    ) -> Result<Self, DeriveError> {
        let mut priors: Vec<_> = request
            .priors
            .iter()
            .map(|&text| Statement::parse(ModelArgument::Prior(text.into())))
            .collect::<Result<_, _>>()?;
        let likelihood =
            request.likelihood.map(|text| Statement::parse(ModelArgument::Likelihood(text.into()))).transpose()?;
        let texts = request.priors.iter().chain(request.givens).chain(&request.likelihood);
        let mut context = Context::new(terms, texts.copied());
        request.givens.iter().try_for_each(|given| context.add_user_given(given))?;
        // Unless it is declared, `π` is the constant.
        match likelihood.as_ref().and_then(|statement| statement.find_probability_rank("\\pi")) {
            Some(0) => context.add_assumption(terms.make(Op::Gt, &[terms.scalar("\\pi"), terms.int(0)])),
            Some(_) => context.declare_shape("\\pi", &[Convention::RowCount.get_names()]),
            None => {}
        }
        let uses: Vec<_> =
            likelihood.iter().map(Statement::format_density).chain(request.loss.map(String::from)).collect();
        let mut unknowns = Vec::new();
        for (prior, text) in priors.iter_mut().zip(request.priors) {
            if let Some(joint) = super::groups::expand_group_prior(&mut context, text) {
                let argument = prior.argument.clone();
                *prior = Statement::parse(ModelArgument::Prior(joint))?;
                prior.argument = argument;
            }
            let unknown = declare_unknown(&mut context, prior, &uses)?;
            let unknown = if prior.is_square { create_square_symbol(terms, unknown) } else { unknown };
            if unknowns.contains(&unknown) {
                return Err(DeriveError::DuplicatePrior { parameter: print::plain(unknown) });
            }
            unknowns.push(unknown);
        }
        if let Some(likelihood) = likelihood.as_ref().filter(|_| priors.is_empty()) {
            let names = match names {
                [] => infer_parameters(&context, likelihood)?,
                _ => names.iter().map(|&name| name.into()).collect(),
            };
            for name in names {
                let unknown = declare_parameter(terms, &mut context, likelihood, &name)?;
                unknowns.extend((!unknowns.contains(&unknown)).then_some(unknown));
            }
        }
        let data = terms.scalar(&context.make_fresh_name(&["D", "\\mathcal{D}"]));
        let posterior = build_density(terms, &unknowns, &[data]);
        let mut model =
            Model { terms, context, unknowns, posterior, factors: Vec::new(), loss: None, support: Vec::new() };
        for (prior, unknown) in priors.iter().zip(model.unknowns.clone()) {
            model.add_prior(prior, unknown)?;
        }
        model.assume_joint_prior()?;
        model.add_likelihood(likelihood.as_ref(), build_density(terms, &[data], &model.unknowns), request.loss)?;
        model.loss = request.loss.map(|text| model.read_loss(text)).transpose()?;
        Ok(model)
    }

    /// Whether a prior depends on another parameter.
    pub fn is_hierarchical(&self) -> bool {
        let is_prior = |factor: &&Factor<'a>| self.is_varying(factor.density.args()[1]);
        self.factors.iter().filter(is_prior).any(|factor| !factor.density.body().args().is_empty())
    }

    /// Assumes that the priors, which are all the factors so far, are independent or form a Bayesian network.
    fn assume_joint_prior(&mut self) -> Result<(), DeriveError> {
        let terms = self.terms;
        if !self.is_hierarchical() {
            for count in 1..self.factors.len() {
                let groups = [&self.unknowns[..count], &self.unknowns[count..=count], &[]];
                self.context
                    .add_assumption(terms.make(Op::Independent, &groups.map(|group| make_events(terms, group))));
            }
            return Ok(());
        }
        let mut remaining: Vec<_> = self
            .unknowns
            .iter()
            .zip(&self.factors)
            .map(|(&unknown, factor)| (unknown, factor.density.body()))
            .collect();
        while let Some(root) =
            remaining.iter().position(|(_, parents)| remaining.iter().all(|other| !parents.contains(other.0)))
        {
            remaining.remove(root);
        }
        if let Some((unknown, _)) = remaining.first() {
            return Err(DeriveError::CyclicPriors { parameter: print::plain(*unknown) });
        }
        let factorization = terms.mul(&self.factors.iter().map(|factor| factor.density).collect::<TermList>());
        self.context.add_assumption(terms.make(Op::Eq, &[build_density(terms, &self.unknowns, &[]), factorization]));
        Ok(())
    }

    fn is_varying(&self, term: Term<'a>) -> bool {
        self.unknowns.iter().any(|&unknown| term.contains(unknown))
    }

    /// `term` with each square that is an unknown replaced by that unknown.
    fn replace_squares(&self, term: Term<'a>) -> Term<'a> {
        self.terms.map(term, &mut |part, _| match part.view() {
            (Op::Pow, &[base, exponent]) if base.op() == Op::Symbol && exponent.integer() == Some(2) => {
                Some(create_square_symbol(self.terms, base)).filter(|symbol| self.unknowns.contains(symbol))
            }
            _ => None,
        })
    }

    /// The indices of a statement as locals that run up to `sizes`, with its variable and its density in them.
    fn open_statement(
        &mut self,
        statement: &Statement,
        sizes: &[Term<'a>],
    ) -> Result<(Vec<Term<'a>>, Term<'a>, Term<'a>), DeriveError> {
        let terms = self.terms;
        let local = |(position, (name, &size)): (usize, (&String, &Term<'a>))| {
            (terms.scalar(name), terms.make_local(name, terms.make(Op::Range, &[terms.int(1), size]), position))
        };
        let pairs: Vec<_> = statement.indices.iter().zip(sizes).enumerate().map(local).collect();
        let product = self
            .context
            .read_expression(&statement.format_product())
            .map_err(|cause| DeriveError::InvalidDensity { argument: statement.argument.clone(), cause })?;
        let formula = statement.open_product(terms, product);
        if statement.form == Form::Named && formula.op() != Op::Density {
            let known: Vec<_> = distributions::list_all(terms).into_iter().map(print::plain).collect();
            return Err(statement.argument.make_error(StatementError::UnknownDistribution { known }));
        }
        let point = if statement.form == Form::Named {
            formula.body()
        } else {
            self.context.read_expression(&statement.subject)?
        };
        if statement.has_norm && !formula.has(Op::Norm) {
            return Err(statement.argument.make_error(StatementError::ScalarNorm));
        }
        let [point, formula] = [point, formula].map(|term| self.replace_squares(terms.replace(term, &pairs)));
        if self.is_varying(point) && !pairs.is_empty() && formula.has(Op::Identity) {
            return Err(statement.argument.make_error(StatementError::IndexedVectors));
        }
        self.context.declare_all(formula);
        self.require_ranges(statement, point, formula)?;
        Ok((pairs.into_iter().map(|pair| pair.1).collect(), point, formula))
    }

    /// Assumes that the parameters of a density are in range, and that its point is in its support.
    fn require_ranges(&mut self, statement: &Statement, point: Term<'a>, formula: Term<'a>) -> Result<(), DeriveError> {
        let terms = self.terms;
        let (Op::Density, &[distribution, point]) = formula.view() else {
            let scales = find_scales(formula, &|part| self.is_varying(part) || part == point);
            scales.into_iter().for_each(|scale| self.context.require_positive_factors(scale));
            return Ok(());
        };
        for condition in distributions::parameter_conditions(terms, distribution).into_iter().flatten() {
            let condition = simplify_range(terms, condition);
            if self.context.proves_condition(terms.make(Op::Not, &[condition])) {
                return Err(statement
                    .argument
                    .make_error(StatementError::ParameterOutOfRange { condition: print::plain(condition) }));
            }
            if !self.is_varying(condition) {
                self.context.require_condition(condition);
            } else if let (Op::Gt, &[product, zero]) = condition.view()
                && zero.is_zero()
            {
                // The exposure `t` of a rate `t λ` is positive.
                let fixed: Vec<_> =
                    product.parts(Op::Mul).iter().copied().filter(|&factor| !self.is_varying(factor)).collect();
                fixed.into_iter().for_each(|factor| self.context.require_positive_factors(factor));
            }
        }
        let inside = distributions::support_conditions(terms, distribution, point).into_iter().flatten();
        for condition in inside {
            self.context.add_assumption(condition);
            self.support.extend(self.is_varying(point).then_some(condition));
        }
        Ok(())
    }

    fn add_prior(&mut self, prior: &Statement, unknown: Term<'a>) -> Result<(), DeriveError> {
        let (terms, (rows, columns)) = (self.terms, self.terms.get_dimensions(unknown.shape()));
        let (indices, point, formula) = self.open_statement(prior, &[rows, columns])?;
        let draw = build_density(terms, &[point], &[]);
        let parents: Vec<_> =
            self.unknowns.iter().copied().filter(|&other| other != unknown && formula.contains(other)).collect();
        if !parents.is_empty() {
            if prior.form != Form::Named || distributions::is_discrete(formula.domain()) {
                return Err(prior.argument.make_error(StatementError::UnsupportedConditionalPrior));
            }
            let conditional = build_density(terms, &[unknown], &parents);
            self.context.add_assumption(terms.make(Op::Eq, &[conditional, build_product(terms, &indices, formula)]));
            self.factors.push(Factor { density: conditional, indices, draw: formula, formula, is_proportional: false });
            return Ok(());
        }
        match prior.form {
            Form::Named if distributions::is_discrete(formula.domain()) => {
                return Err(prior.argument.make_error(StatementError::DiscretePrior));
            }
            Form::Named => self.context.add_assumption(
                terms.make(Op::Follows, &[make_event(terms, point), formula.domain(), terms.make(Op::Events, &[])]),
            ),
            Form::Exact => {
                self.check_normalization(prior, point, formula)?;
                self.context.add_assumption(terms.make(Op::Eq, &[draw, formula]));
            }
            Form::Proportional => self.context.add_statement(|style| {
                let [draw, formula] = [draw, formula].map(|term| print::render_wrapped(term, style, usize::MAX));
                format!("{draw} {} {formula}", ["propto", "∝", r"\propto"][style as usize])
            }),
        }
        let whole = build_density(terms, &[unknown], &[]);
        if prior.form != Form::Named && !indices.is_empty() {
            self.context.add_assumption(terms.make(Op::Eq, &[whole, build_product(terms, &indices, draw)]));
        }
        self.factors.push(Factor {
            density: whole,
            indices,
            draw,
            formula,
            is_proportional: prior.form == Form::Proportional,
        });
        Ok(())
    }

    fn add_likelihood(
        &mut self,
        likelihood: Option<&Statement>,
        whole: Term<'a>,
        loss: Option<&str>,
    ) -> Result<(), DeriveError> {
        let terms = self.terms;
        let mut factor =
            Factor { density: whole, indices: Vec::new(), draw: whole, formula: whole, is_proportional: false };
        if let Some(statement) = likelihood {
            // The draws are counted as the loss counts them.
            let sums = loss
                .and_then(|text| self.context.read_expression(text).ok())
                .map(|loss| loss.find_all(Op::Sum))
                .unwrap_or_default();
            let counted =
                sums.first().map(|sum| sum.domain().domain()).filter(|range| range.op() == Op::Range).map(Term::body);
            let mut sizes: Vec<_> = counted.filter(|count| count.name().len() == 1).into_iter().collect();
            if sizes.is_empty() {
                sizes.extend(
                    statement
                        .count
                        .as_ref()
                        .map(|count| terms.scalar(count))
                        .or_else(|| self.find_indexed_size(statement)),
                );
            }
            sizes.resize_with(statement.indices.len(), || {
                terms.scalar(&self.context.make_fresh_name(Convention::SampleSize.get_names()))
            });
            let vectors = list_vectors(&self.context, statement, |_| true);
            declare_equal_sizes(&mut self.context, &vectors)?;
            if statement.is_vector() {
                self.context.declare_shape(&statement.name, &[Convention::SampleSize.get_names()]);
                self.declare_design(statement)?;
            }
            let (indices, point, formula) = self.open_statement(statement, &sizes)?;
            if self.is_varying(point) || !self.is_varying(formula) {
                let parameters = self.unknowns.iter().map(|&unknown| print::plain(unknown)).collect();
                return Err(statement.argument.make_error(StatementError::IndependentOfParameters { parameters }));
            }
            if statement.form == Form::Proportional {
                return Err(statement.argument.make_error(StatementError::ProportionalLikelihood));
            }
            self.context.add_assumption(terms.make(Op::Eq, &[whole, build_product(terms, &indices, formula)]));
            factor = Factor { indices, draw: formula, formula, ..factor };
        }
        self.factors.insert(0, factor);
        Ok(())
    }

    /// The size of an unknown vector that has one entry for each draw, as in `y_i ~ Normal(w_i, 1)`.
    fn find_indexed_size(&self, statement: &Statement) -> Option<Term<'a>> {
        let name = self.context.inspect_formula(&statement.format_density(), |_, density| {
            let is_indexed = |entry: &Term<'_>| statement.indices == [entry.args()[1].name()];
            density.find_all(Op::Entry).into_iter().find(is_indexed).map(|entry| entry.domain().name().to_owned())
        })?;
        self.unknowns.iter().find(|unknown| unknown.name() == name).map(|&unknown| self.terms.rows(unknown))
    }

    /// In the distribution of a vector `y`, the `X` of `X w` is a matrix that takes `w` to the size of `y`.
    fn declare_design(&mut self, statement: &Statement) -> Result<(), DeriveError> {
        let terms = self.terms;
        let rows = terms.get_dimensions(self.context.read_expression(&statement.name)?.shape()).0;
        for (name, multiplied) in &statement.products {
            let is_known = self.context.is_declared(multiplied) || self.unknowns.iter().any(|u| u.name() == multiplied);
            let is_design = crate::syntax::queries::is_capital(name) && !crate::syntax::queries::is_capital(multiplied);
            if !is_known && is_design {
                self.context.declare_shape(multiplied, &[Convention::ColumnCount.get_names()]);
            }
            let vector =
                self.context.is_declared(multiplied).then(|| self.context.read_expression(multiplied)).transpose()?;
            if let Some(vector) =
                vector.filter(|vector| vector.shape().is_column() && (is_design || self.is_varying(*vector)))
            {
                self.context.declare_space(name, terms.make(Op::Space, &[rows, terms.rows(vector)]));
            }
        }
        Ok(())
    }

    fn read_loss(&mut self, text: &str) -> Result<Term<'a>, DeriveError> {
        let loss = self.context.read_expression(text).map_err(DeriveError::InvalidLoss)?;
        if !loss.is_scalar() || !self.is_varying(loss) {
            return Err(DeriveError::ExpectedScalarLoss { loss: text.into() });
        }
        let fixed: Vec<_> = loss.parts(Op::Mul).iter().copied().filter(|&factor| !self.is_varying(factor)).collect();
        fixed.into_iter().for_each(|factor| self.context.require_positive_factors(factor));
        Ok(loss)
    }

    /// Rejects a density whose integral is certainly not 1. The givens may confine it to `(0, ∞)` or `(0, 1)`.
    fn check_normalization(&self, prior: &Statement, point: Term<'a>, formula: Term<'a>) -> Result<(), DeriveError> {
        let terms = self.terms;
        let (varying, fixed): (TermList, TermList) =
            formula.parts(Op::Mul).iter().copied().partition(|factor| factor.contains(point));
        let is_normaliser = |symbol: &Term<'a>| !terms.mul(&varying).contains(*symbol) && !varying.is_empty();
        if !point.is_scalar() || terms.mul(&fixed).find_all(Op::Symbol).iter().any(is_normaliser) {
            return Ok(());
        }
        let infinity = terms.make(Op::Infinity, &[]);
        let end = |op, bound: Term<'a>, otherwise| {
            if self.context.proves_condition(terms.make(op, &[point, bound])) { bound } else { otherwise }
        };
        let span = terms
            .make(Op::Span, &[end(Op::Ge, terms.int(0), terms.neg(infinity)), end(Op::Le, terms.int(1), infinity)]);
        let integral = terms.make(Op::Integral, &[terms.lambda("x", point, span, formula)]);
        let problem = self.context.read_problem(&format!("{} = 1", print::latex(integral)))?;
        let sampled = match decide(terms, &problem) {
            Decision::Refuted(counterexample) => {
                let at: Vec<_> = counterexample
                    .assignment
                    .iter()
                    .map(|(name, value)| format!("{} = {value}", print::name(name, Style::Unicode)))
                    .collect();
                if at.is_empty() {
                    counterexample.left
                } else {
                    format!("{} at {}", counterexample.left, at.join(", "))
                }
            }
            Decision::Undefined => "∞".into(),
            _ => return Ok(()),
        };
        let simplified = Stepper::run(terms, &problem, |stepper| stepper.simplify(problem.claim.domain()));
        let exact = simplified
            .filter(|value| !value.has(Op::Integral))
            .map(|value| print::unicode(simplify_display(terms, value)));
        Err(prior.argument.make_error(StatementError::Unnormalized { integral: exact.unwrap_or(sampled) }))
    }

    /// `argmax` or `argmin` over all the unknowns.
    pub fn make_optimiser(&self, sense: Op, objective: Term<'a>) -> Term<'a> {
        let terms = self.terms;
        let spaces: TermList = self.unknowns.iter().map(|unknown| terms.make_space(unknown.shape())).collect();
        let lambda = match self.unknowns[..] {
            [only] => terms.lambda(only.name(), only, spaces[0], objective),
            _ => {
                let names: Vec<_> = self.unknowns.iter().map(|unknown| unknown.name()).collect();
                let all = terms.make_local(&names.join(";"), terms.make(Op::Cartesian, &spaces), objective.level());
                let part = |(at, &unknown): (usize, &Term<'a>)| (unknown, terms.make_part(all, at, unknown.shape()));
                terms.close(
                    all,
                    terms.replace(objective, &self.unknowns.iter().enumerate().map(part).collect::<Vec<_>>()),
                )
            }
        };
        terms.make(sense, &[lambda])
    }

    /// The facts under which lines are proposed: the unknowns are free, and every log density is defined.
    pub fn build_setting(&self) -> Result<Problem<'a>, DeriveError> {
        let terms = self.terms;
        let logs =
            self.factors.iter().map(|factor| terms.make(Op::Log, &[factor.multiply_draws(terms, factor.formula)]));
        let total = print::latex(terms.add(&logs.collect::<TermList>()));
        let mut problem = self.context.read_problem(&format!("{total} = 0"))?;
        problem.facts.retain(|Fact { proposition, .. }| !proposition.has(Op::Prob));
        Ok(problem)
    }
}

/// A parameter's range in the form that a user would give: `c > 0` for `c I ≻ 0`.
pub fn simplify_range<'a>(terms: &TermArena<'a>, condition: Term<'a>) -> Term<'a> {
    match condition.view() {
        (Op::PositiveDefinite, &[matrix])
            if let [scalars @ .., last] = matrix.parts(Op::Mul)
                && last.op() == Op::Identity =>
        {
            terms.make(Op::Gt, &[terms.mul(scalars), terms.int(0)])
        }
        (Op::PositiveDefinite, &[matrix]) if matrix.op() == Op::Inverse => {
            terms.make(Op::PositiveDefinite, matrix.args())
        }
        (Op::Lt, &[low, high]) if low == terms.neg(high) => terms.make(Op::Gt, &[high, terms.int(0)]),
        _ => condition,
    }
}

/// The symbol that a prior is about, with its shape declared.
fn declare_unknown<'a>(
    context: &mut Context<'a>,
    prior: &mut Statement,
    uses: &[String],
) -> Result<Term<'a>, DeriveError> {
    // A distribution of vectors, or one with a declared array as a parameter, is not that of each entry.
    let vectors = list_vectors(context, prior, |support| support == Op::Such);
    let has_array = context.inspect_formula(&prior.format_density(), |_, density| {
        let symbols = (density.op() == Op::Density).then(|| density.domain().find_all(Op::Symbol))?;
        symbols.iter().any(|symbol| context.is_declared(symbol.name())).then_some(())
    });
    prior.has_vector_notation |= prior.indices.is_empty() && (!vectors.is_empty() || has_array.is_some());
    let used_as = uses.iter().chain([&prior.name]).find_map(|text| context.find_rank(text, &prior.name));
    if prior.indices.is_empty()
        && prior.form == Form::Named
        && !prior.has_vector_notation
        && !prior.has_capital_scale()
        && let Some(rank) = used_as
    {
        prior.apply_entrywise(&["k", "j"][2 - rank..]);
    }
    let rank = match prior.indices.len() {
        0 => used_as.unwrap_or(prior.has_vector_notation.into()),
        count @ (1 | 2) => count,
        _ => return Err(prior.argument.make_error(StatementError::TooManyIndices)),
    };
    context.declare_shape(
        &prior.name,
        &[Convention::RowCount.get_names(), Convention::ColumnCount.get_names()][2 - rank..],
    );
    declare_equal_sizes(context, &vectors)?;
    Some(context.read_expression(&prior.name)?)
        .filter(|term| term.op() == Op::Symbol)
        .ok_or_else(|| prior.argument.make_error(StatementError::ConstantSubject))
}

/// The names of the point and the vector parameters of a distribution, which all have one size, if `is_selected`
/// holds for the head of its support.
fn list_vectors(context: &Context<'_>, statement: &Statement, is_selected: fn(Op) -> bool) -> Vec<String> {
    let names = context.inspect_formula(&statement.format_density(), |terms, density| {
        let (Op::Density, &[distribution, point]) = density.view() else { return None };
        distributions::build_support(terms, distribution).filter(|support| is_selected(support.op()))?;
        let vectors = distribution
            .args()
            .iter()
            .chain([&point])
            .filter(|part| part.op() == Op::Symbol && part.shape().is_column());
        Some(vectors.map(|vector| vector.name().to_owned()).collect())
    });
    names.unwrap_or_default()
}

/// Gives all of `names` the shape of the first that is declared.
fn declare_equal_sizes(context: &mut Context<'_>, names: &[String]) -> Result<(), DeriveError> {
    if let Some(declared) = names.iter().find(|name| context.is_declared(name)) {
        let space = context.terms.make_space(context.read_expression(declared)?.shape());
        names.iter().for_each(|name| context.declare_space(name, space));
    }
    Ok(())
}

/// The symbol of a parameter that has no prior, with its shape declared.
fn declare_parameter<'a>(
    terms: &TermArena<'a>,
    context: &mut Context<'a>,
    likelihood: &Statement,
    text: &str,
) -> Result<Term<'a>, DeriveError> {
    let name = match context.read_expression(text)?.view() {
        (Op::Pow, &[base, exponent]) if base.op() == Op::Symbol && exponent.integer() == Some(2) => {
            return Ok(create_square_symbol(terms, base));
        }
        (Op::Symbol, _) => context.read_expression(text)?.name(),
        _ => return Err(DeriveError::InvalidUnknown { unknown: text.into() }),
    };
    let is_multiplied = likelihood.is_vector() && likelihood.products.iter().any(|(_, right)| right == name);
    let rank = context.find_rank(&likelihood.format_density(), name).unwrap_or(is_multiplied.into());
    context.declare_shape(name, &[Convention::RowCount.get_names(), Convention::ColumnCount.get_names()][2 - rank..]);
    Ok(context.read_expression(name)?)
}

/// The symbols in a written density that scale its variable: all but those that are only added to it.
fn find_scales<'a>(formula: Term<'a>, varies: &dyn Fn(Term<'a>) -> bool) -> Vec<Term<'a>> {
    let mut scales = Vec::new();
    formula.walk(&mut |part| {
        let is_atom = |term: &Term<'a>| matches!(term.op(), Op::Symbol | Op::Apply | Op::Entry);
        if part.op() == Op::Add && part.args().iter().any(|arg| is_atom(arg) && varies(*arg)) {
            return false;
        }
        scales.extend((is_atom(&part) && !varies(part) && part.loose_depth() == 0).then_some(part));
        !is_atom(&part) && !part.op().is_leaf()
    });
    scales
}

/// That a variable, or an entry of one, takes its own value.
fn make_event<'a>(terms: &TermArena<'a>, value: Term<'a>) -> Term<'a> {
    let label = match value.view() {
        (Op::Entry, &[whole, row, _]) if whole.shape().is_column() => terms.make_named(Op::Label, whole.name(), &[row]),
        (Op::Entry, [whole, indices @ ..]) => terms.make_named(Op::Label, whole.name(), indices),
        _ => terms.make_named(Op::Label, value.name(), &[]),
    };
    terms.make(Op::At, &[label, value])
}

fn make_events<'a>(terms: &TermArena<'a>, values: &[Term<'a>]) -> Term<'a> {
    terms.make(Op::Events, &values.iter().map(|&value| make_event(terms, value)).collect::<TermList>())
}

/// `p(values | conditions)`
fn build_density<'a>(terms: &TermArena<'a>, values: &[Term<'a>], conditions: &[Term<'a>]) -> Term<'a> {
    terms.make(Op::Prob, &[terms.default_measure(), make_events(terms, values), make_events(terms, conditions)])
}

fn build_product<'a>(terms: &TermArena<'a>, indices: &[Term<'a>], factor: Term<'a>) -> Term<'a> {
    indices.iter().rev().fold(factor, |body, &index| terms.make(Op::Product, &[terms.close(index, body)]))
}
