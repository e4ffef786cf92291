//! A prior or a likelihood as the user wrote it, split into its variable and its distribution.

use super::error::{DeriveError, ModelArgument, StatementError};
use crate::conventions::Convention;
use crate::solve::split_variable;
use crate::syntax::{self, Bracket, Kind, Relation, Tree};
use crate::term::distributions::{self, Distribution};
use crate::term::{Op, Term, TermArena};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `w ~ Distribution(..)`
    Named,
    /// `p(w) = ..`
    Exact,
    /// `p(w) ∝ ..`
    Proportional,
}

pub struct Statement {
    pub argument: ModelArgument,
    pub form: Form,
    /// The variable as written, with its indices.
    pub subject: String,
    /// In LaTeX: the variable without its indices.
    pub name: String,
    pub indices: Vec<String>,
    /// The `n` of `x_1, ..., x_n`.
    pub count: Option<String>,
    /// Whether the subject is the square of `name`, as a variance `σ²` is.
    pub is_square: bool,
    /// Whether the right side has double bars.
    pub has_norm: bool,
    /// Whether the variable is written in bold, or its distribution mentions matrices.
    pub has_vector_notation: bool,
    /// The names that are adjacent in the distribution, such as the `X` and `w` of `X w`.
    pub products: Vec<(String, String)>,
    /// The right side, cut where a named distribution takes its point.
    distribution: (String, String),
}

impl Statement {
    pub fn parse(argument: ModelArgument) -> Result<Self, DeriveError> {
        let (text, whole) = (argument.get_text(), syntax::parse_statement(argument.get_text()));
        if let Some(source_message) = whole.error() {
            return Err(DeriveError::Syntax { argument, diagnostic: source_message.message.clone() });
        }
        let (make_argument, example): (fn(String) -> ModelArgument, _) = match argument {
            ModelArgument::Prior(_) => (ModelArgument::Prior, "w_j ~ Normal(0, sigma^2)"),
            ModelArgument::Likelihood(_) => (ModelArgument::Likelihood, "y_i ~ Normal(w^T x_i, s^2)"),
        };
        let [link] = whole.links().collect::<Vec<_>>()[..] else {
            return Err(argument.make_error(StatementError::ExpectedOneRelation { example }));
        };
        if let Some((general, count)) = generalize_list(text, link.left) {
            return Ok(Statement { argument, count: Some(count), ..Self::parse(make_argument(general))? });
        }
        let (subject, is_density) = find_subject(link.left);
        let arguments = link.right.parts.last().filter(|last| link.right.kind == Kind::Product && is_round(last));
        let (form, cut) = match (link.relation, arguments.and_then(|group| group.parts.first())) {
            (Relation::Follows, Some(first)) => (Form::Named, first.span.start),
            (Relation::Equal | Relation::Defined, _) if is_density => (Form::Exact, link.right.span.start),
            (Relation::Proportional, _) if is_density => (Form::Proportional, link.right.span.start),
            _ => return Err(argument.make_error(StatementError::ExpectedDistribution { example })),
        };
        let is_square = matches!((&subject.kind, &subject.parts[..]), (Kind::Sup, [_, script]) if syntax::queries::to_latex(script) == "2");
        let variable = if is_square { &subject.parts[0] } else { subject };
        let (name, indices) = split_variable(variable)
            .ok_or_else(|| argument.make_error(StatementError::ExpectedVariable { example }))?;
        let mut has_vector_notation = name.contains("\\mathbf") || name.contains("\\vec");
        let (mut products, mut has_norm) = (Vec::new(), false);
        arguments.filter(|_| form == Form::Named).unwrap_or(link.right).walk(&mut |node| {
            let is_factor = |part: &&Tree| node.kind == Kind::Product && !part.is_times();
            let factors: Vec<_> = node.parts.iter().filter(is_factor).collect();
            let pairs = factors.windows(2);
            products.extend(pairs.filter_map(|pair| Some((pair[0].name()?.into(), pair[1].name()?.into()))));
            let is_matrix = |name: &str| Convention::MatrixNotation.contains(name) || name.starts_with("\\mathbf");
            has_norm |= matches!(node.kind, Kind::Group(Bracket::DoubleBar, _));
            has_vector_notation |= has_norm || node.name().is_some_and(is_matrix);
        });
        let slice = |from: usize, to: usize| text.get(from..to).unwrap_or_default().to_owned();
        let distribution = (slice(link.right.span.start, cut), slice(cut, link.right.span.end));
        let subject = slice(subject.span.start, subject.span.end);
        Ok(Statement {
            argument,
            form,
            subject,
            name,
            indices,
            count: None,
            is_square,
            has_norm,
            has_vector_notation,
            products,
            distribution,
        })
    }

    /// The named distribution, and the name of its last argument if that is one symbol.
    fn split_call(&self) -> Option<(&'static Distribution, String)> {
        let call = syntax::parse_statement(&format!("{}{}", self.distribution.0, self.distribution.1));
        let [head, arguments] = syntax::queries::list_factors(&call) else { return None };
        Some((distributions::find(head.name()?)?, split_variable(arguments.parts.last()?)?.0))
    }

    /// If `name` is the probability parameter of the distribution: 0 for a scalar, and 1 for a vector.
    pub fn find_probability_rank(&self, name: &str) -> Option<usize> {
        let (distribution, last) = self.split_call()?;
        (last == name && distribution.parameters.last() == Some(&"p")).then(|| distribution.rank("p"))
    }

    /// Whether the distribution is normal with a capital letter as its variance, which is then a matrix.
    pub fn has_capital_scale(&self) -> bool {
        self.split_call()
            .is_some_and(|(distribution, last)| distribution.name == "Normal" && last.starts_with(char::is_uppercase))
    }

    /// Whether the subject is one vector, and not a family of draws.
    pub fn is_vector(&self) -> bool {
        self.indices.is_empty() && self.has_vector_notation
    }

    /// The density of one draw, as an expression.
    pub fn format_density(&self) -> String {
        let (head, rest) = &self.distribution;
        if self.form == Form::Named { format!("{head}{}; {rest}", self.subject) } else { rest.clone() }
    }

    /// The product of the densities over a single index. Only a binder shows that the `n` of `x_n` is an index.
    pub fn format_product(&self) -> String {
        match &self.indices[..] {
            [index] if !Convention::Index.contains(index) => {
                format!(r"\prod_{{{index}=1}}^{{2}} ({})", self.format_density())
            }
            _ => self.format_density(),
        }
    }

    /// The density of one draw, from the value of [`Self::format_product`].
    pub fn open_product<'a>(&self, terms: &TermArena<'a>, product: Term<'a>) -> Term<'a> {
        match product.view() {
            (Op::Product, &[factor]) if self.format_product() != self.format_density() => {
                terms.apply_lambda(factor, terms.scalar(&self.indices[0]))
            }
            _ => product,
        }
    }

    /// Takes the distribution to hold for each entry of the variable.
    pub fn apply_entrywise(&mut self, indices: &[&str]) {
        self.subject = format!("{}_{{{}}}", self.subject, indices.join(","));
        self.indices = indices.iter().map(|&index| index.into()).collect();
    }
}

/// `text` with `x_i` for the list `x_1, ..., x_n` that starts `left`, and the `n`.
fn generalize_list(text: &str, left: &Tree) -> Option<(String, String)> {
    let (items, _) = syntax::queries::split_conditions(syntax::queries::split_list(left));
    let [first, .., dots, last] = items[..] else { return None };
    let (Kind::Dots, Kind::Sub, [base, count]) = (&dots.kind, &last.kind, &last.parts[..]) else { return None };
    let is_family = first.kind == Kind::Sub
        && first.parts[0].name() == base.name()
        && syntax::queries::to_latex(&first.parts[1]) == "1";
    let general = format!("{}_i {}", base.name().filter(|_| is_family)?, text.get(last.span.end..)?);
    Some((general, count.name()?.into()))
}

fn is_round(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Group(Bracket::Round, _))
}

/// The `y` of `y`, `y | x` or `p(y | x)`, and whether it is the last.
fn find_subject(left: &Tree) -> (&Tree, bool) {
    match (&left.kind, &left.parts[..]) {
        (Kind::Product, [head, group])
            if is_round(group) && head.name().is_some_and(|name| Convention::PriorDensity.contains(name)) =>
        {
            (find_subject(group).0, true)
        }
        (Kind::Group(..), [first, rest @ ..])
            if rest.first().is_none_or(|next| next.kind != Kind::Separator(syntax::Separator::Comma)) =>
        {
            (first, false)
        }
        _ => (left, false),
    }
}
