//! The named distributions of `grammar/distributions.laws`. Each function takes a `Distribution` term, and gives `None`
//! if the distribution does not have what is asked for.

use super::{Op, Packed, Template, Term, TermArena, TermList, parse_signature};
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

const SOURCE: &str = include_str!("../../grammar/distributions.laws");

/// The formulas of the table, which `build.rs` elaborates. It compiles this module without them.
#[cfg(has_compiled_tables)]
const COMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/distributions"));
#[cfg(not(has_compiled_tables))]
const COMPILED: &[u8] = &[0];

/// For each distribution: itself, with symbols for its parameters, and the packed template of each field.
pub type CompiledDistribution = (&'static [u8], Vec<&'static [u8]>);

static COMPILED_DISTRIBUTIONS: LazyLock<Vec<CompiledDistribution>> =
    LazyLock::new(|| postcard::from_bytes(COMPILED).expect("build.rs wrote the table of distributions"));

pub(crate) struct Field {
    pub key: &'static str,
    pub text: &'static str,
    template: OnceLock<Option<Template>>,
}

pub(crate) struct Distribution {
    pub name: &'static str,
    pub parameters: Vec<&'static str>,
    pub fields: Vec<Field>,
}

pub(crate) static DISTRIBUTIONS: LazyLock<Vec<Distribution>> = LazyLock::new(|| {
    let mut distributions: Vec<Distribution> = Vec::new();
    for (key, text) in
        SOURCE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.trim_start().split_once(' '))
    {
        match (key, distributions.last_mut()) {
            ("law", _) => distributions.extend(parse_signature(text).map(|(name, parameters)| Distribution {
                name,
                parameters,
                fields: Vec::new(),
            })),
            (_, Some(distribution)) => distribution.fields.push(Field { key, text, template: OnceLock::new() }),
            _ => {}
        }
    }
    distributions
});

impl Distribution {
    fn text(&self, key: &str) -> Option<&'static str> {
        self.fields.iter().find(|field| field.key == key).map(|field| field.text)
    }

    pub fn shapes(&self) -> Vec<&'static str> {
        self.text("shapes").map_or_else(Vec::new, |shapes| shapes.split("; ").collect())
    }

    /// How many sizes the parameter, or the point `x`, has: 0 for a scalar, 1 for a vector, 2 for a matrix.
    pub fn rank(&self, parameter: &str) -> usize {
        let shape = self.shapes().into_iter().find_map(|shape| shape.strip_prefix(parameter)?.strip_prefix(" in R^"));
        shape.map_or(0, |sizes| if sizes.starts_with('{') { 2 } else { 1 })
    }

    /// All parameters, if these are all of them or those of the short form.
    pub fn complete_parameters<'a>(&self, terms: &TermArena<'a>, given: &[Term<'a>]) -> Option<TermList<'a>> {
        if given.len() == self.parameters.len() {
            return Some(given.into());
        }
        let (short, full) = self.text("short")?.split_once(" = ")?;
        let (_, names) = parse_signature(short).filter(|(_, names)| names.len() == given.len())?;
        let value = |text: &str| {
            names
                .iter()
                .position(|name| *name == text)
                .map(|position| given[position])
                .or_else(|| text.parse().ok().map(|n| terms.int(n)))
        };
        full.split(", ").map(value).collect()
    }
}

/// The distribution with this spelling.
pub(crate) fn find(spelling: &str) -> Option<&'static Distribution> {
    static BY_SPELLING: LazyLock<FxHashMap<&str, &Distribution>> = LazyLock::new(|| {
        let spellings = |distribution: &'static Distribution| {
            distribution.text("names").into_iter().flat_map(|names| names.split(' ')).chain([distribution.name])
        };
        // Of two distributions with one spelling, the first counts.
        DISTRIBUTIONS
            .iter()
            .rev()
            .flat_map(|distribution| spellings(distribution).map(move |name| (name, distribution)))
            .collect()
    });
    BY_SPELLING.get(spelling).copied()
}

/// The field `key` of the distribution, at `point` if the field has a variable.
fn instantiate_field<'a>(
    terms: &TermArena<'a>,
    term: Term<'a>,
    key: &str,
    point: Option<Term<'a>>,
) -> Option<Term<'a>> {
    let is_match = |distribution: &Distribution| {
        term.op() == Op::Distribution
            && distribution.name == term.name()
            && distribution.parameters.len() == term.args().len()
    };
    let distribution_index = DISTRIBUTIONS.iter().position(is_match)?;
    let (index, field) =
        DISTRIBUTIONS[distribution_index].fields.iter().enumerate().find(|(_, field)| field.key == key)?;
    let template =
        field.template.get_or_init(|| Template::unpack(COMPILED_DISTRIBUTIONS.get(distribution_index)?.1.get(index)?));
    template.as_ref()?.instantiate(terms, &term.args().iter().copied().chain(point).collect::<TermList>())
}

/// The formula of the density or mass, which is valid on the support.
pub fn build_density<'a>(terms: &TermArena<'a>, distribution: Term<'a>, point: Term<'a>) -> Option<Term<'a>> {
    instantiate_field(terms, distribution, "density", Some(point))
}

/// The support as a set: `Reals`, `Space`, a `Span` (without its ends), a `Range` or a `Such`.
pub fn build_support<'a>(terms: &TermArena<'a>, distribution: Term<'a>) -> Option<Term<'a>> {
    let integral = instantiate_field(terms, distribution, "on", None)
        .or_else(|| instantiate_field(terms, distribution, "counting", None))?;
    let set = integral.args().first()?.domain();
    Some(if set.op() == Op::Span && set.args().iter().all(|end| end.has(Op::Infinity)) { terms.reals() } else { set })
}

/// Simple propositions that together say that `point` is in the support.
pub fn support_conditions<'a>(terms: &TermArena<'a>, distribution: Term<'a>, point: Term<'a>) -> Option<Vec<Term<'a>>> {
    let conditions = instantiate_field(terms, distribution, "where", Some(point));
    conditions.map(|all| all.parts(Op::And).to_vec()).or_else(|| {
        find(distribution.name()).filter(|distribution| distribution.text("where").is_none()).map(|_| Vec::new())
    })
}

/// Simple propositions that together say that the parameters are in range.
pub fn parameter_conditions<'a>(terms: &TermArena<'a>, distribution: Term<'a>) -> Option<Vec<Term<'a>>> {
    instantiate_field(terms, distribution, "if", None).map(|all| all.parts(Op::And).to_vec())
}

pub fn is_discrete(distribution: Term<'_>) -> bool {
    find(distribution.name()).is_some_and(|distribution| distribution.text("counting").is_some())
}

/// Where the mean does not exist, as for Student's t with one degree of freedom, the term is undefined.
pub fn build_mean<'a>(terms: &TermArena<'a>, distribution: Term<'a>) -> Option<Term<'a>> {
    instantiate_field(terms, distribution, "mean", None)
}

/// The variance, or the covariance matrix. Undefined where it does not exist.
pub fn build_variance<'a>(terms: &TermArena<'a>, distribution: Term<'a>) -> Option<Term<'a>> {
    instantiate_field(terms, distribution, "variance", None)
}

/// The moment-generating function at `t`. Undefined where it does not exist.
pub fn build_mgf<'a>(terms: &TermArena<'a>, distribution: Term<'a>, t: Term<'a>) -> Option<Term<'a>> {
    instantiate_field(terms, distribution, "mgf", Some(t))
}

/// Every distribution, with symbols for its parameters.
pub fn list_all<'a>(terms: &'a TermArena<'a>) -> Vec<Term<'a>> {
    COMPILED_DISTRIBUTIONS
        .iter()
        .filter_map(|(distribution, _)| terms.unpack(&postcard::from_bytes::<Packed>(distribution).ok()?))
        .collect()
}
