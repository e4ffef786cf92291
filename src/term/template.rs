//! A formula of `grammar/` with parameters.

use super::{Op, Packed, Shape, Term, TermArena, TermList};
use serde::{Deserialize, Serialize};

/// A term with a metavariable for each parameter, and then one for each size of their shapes.
pub struct Template {
    term: Term<'static>,
    /// For each size, the parameter that shows it, and whether in its columns.
    sizes: Vec<(usize, bool)>,
}

/// A [`Template`] in the form in which `build.rs` leaves it.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct PackedTemplate {
    term: Packed,
    sizes: Vec<(usize, bool)>,
}

impl Template {
    /// `formula` with metavariables for the symbols in `parameters`.
    pub fn new(mut parameters: Vec<Term<'static>>, formula: Term<'static>) -> Template {
        let mut sizes = Vec::new();
        for position in 0..parameters.len() {
            let Shape::Matrix(rows, columns) = parameters[position].shape() else { continue };
            for (size, is_columns) in [(rows, false), (columns, true)] {
                if size.op() == Op::Symbol && !parameters.contains(&size) {
                    parameters.push(size);
                    sizes.push((position, is_columns));
                }
            }
        }
        Template { term: TermArena::permanent().with_metavariables(formula, &parameters), sizes }
    }

    #[allow(dead_code, reason = "build.rs calls it")]
    pub fn pack(self) -> Option<PackedTemplate> {
        Some(PackedTemplate { term: self.term.pack()?, sizes: self.sizes })
    }

    pub fn unpack(bytes: &'static [u8]) -> Option<Template> {
        let PackedTemplate { term, sizes } = postcard::from_bytes(bytes).ok()?;
        Some(Template { term: super::budget::run_unmetered(|| TermArena::permanent().unpack(&term))?, sizes })
    }

    pub fn takes_vectors(&self) -> bool {
        !self.sizes.is_empty()
    }

    pub fn instantiate<'a>(&self, terms: &TermArena<'a>, arguments: &[Term<'a>]) -> Option<Term<'a>> {
        let size = |&(position, is_columns): &(usize, bool)| {
            arguments
                .get(position)
                .map(|&argument| if is_columns { terms.columns(argument) } else { terms.rows(argument) })
        };
        let sizes: TermList = self.sizes.iter().map(size).collect::<Option<_>>()?;
        terms.instantiate(self.term, &arguments.iter().chain(&sizes).copied().map(Some).collect::<Vec<_>>())
    }
}

/// `name(a, b)` as its name and parameters.
pub fn parse_signature(text: &'static str) -> Option<(&'static str, Vec<&'static str>)> {
    let (name, parameters) = text.trim().strip_suffix(')')?.split_once('(')?;
    Some((name, parameters.split(',').map(str::trim).collect()))
}
