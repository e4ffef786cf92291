//! Formulas in `grammar/` with parameters: each is read once, when it is first used.

use crate::term::{Template, TermArena, parse_signature};
use std::sync::{LazyLock, OnceLock};

const FUNCTIONS: &str = include_str!("../../../grammar/functions.table");

/// `parameters` are names, and `shapes` their declarations. `None` if the formula can't be read.
pub fn elaborate_template(parameters: &[&str], shapes: &[&str], formula: &str) -> Option<Template> {
    let terms = TermArena::permanent();
    let read = |text: &str| Some(crate::elaborate::elaborate_literal(terms, shapes, text).ok()?.claim);
    crate::term::budget::run_unmetered(|| {
        let symbols = parameters.iter().map(|parameter| read(parameter)).collect::<Option<Vec<_>>>()?;
        Some(Template::new(symbols, read(formula)?))
    })
}

struct Function {
    names: &'static str,
    parameters: Vec<&'static str>,
    formula: &'static str,
    template: OnceLock<Option<Template>>,
}

static TABLE: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let definitions = FUNCTIONS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = "));
    definitions
        .filter_map(|(left, formula)| {
            parse_signature(left).map(|(names, parameters)| Function {
                names,
                parameters,
                formula,
                template: OnceLock::new(),
            })
        })
        .collect()
});

/// The function of `grammar/functions.table` with this name and this many parameters.
pub fn find_function(name: &str, arity: usize) -> Option<&'static Template> {
    let function = TABLE
        .iter()
        .find(|function| function.parameters.len() == arity && function.names.split(' ').any(|known| known == name))?;
    let read = || match function.formula.split_once(" where ") {
        Some((formula, shape)) => elaborate_template(&function.parameters, &[shape], formula),
        None => elaborate_template(&function.parameters, &[], function.formula),
    };
    function.template.get_or_init(read).as_ref()
}

#[test]
fn every_function_can_be_read() {
    for known in TABLE.iter() {
        let name = known.names.split(' ').next().unwrap();
        assert!(find_function(name, known.parameters.len()).is_some(), "{name}");
    }
}
