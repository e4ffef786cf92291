//! The user's macros: a versioned table of definitions, and TeX's expansion over it.

mod arguments;
mod conditions;
mod expansion;

pub use conditions::ConditionForm;

use super::table::{self, Action};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// How a macro takes one part of its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// A group in braces, or one token.
    Mandatory,
    /// Everything up to this text, as in `\def\f#1;{...}`.
    Until(String),
    /// Text that must follow. It has no parameter number.
    Literal(String),
    /// An optional argument between two tokens.
    Optional { open: String, close: String, default: Option<String> },
    /// An optional token such as `*`, as a boolean.
    Flag(String),
    /// Optional arguments that follow one of these characters, in any order. Each has a parameter number.
    Embellishments(String),
}

impl Parameter {
    pub fn new_optional(default: Option<&str>) -> Parameter {
        Parameter::Optional { open: "[".into(), close: "]".into(), default: default.map(str::to_owned) }
    }
}

/// The meaning of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Macro {
    /// `body` refers to the arguments as `#1` to `#9`.
    Template { parameters: Vec<Parameter>, body: String },
    /// The built-in meaning of this token, which `\let` has copied. A later redefinition does not affect it.
    BuiltIn(String),
    /// A formula that uses it is not read. The text completes "the macro `\name` ...".
    ElaborationError(&'static str),
}

impl Macro {
    /// With a `default`, the first argument is optional and goes in `[ ]`.
    pub fn new(argument_count: usize, default: Option<&str>, body: &str) -> Macro {
        let mut parameters = vec![Parameter::Mandatory; argument_count.min(9)];
        if let (Some(first), Some(_)) = (parameters.first_mut(), default) {
            *first = Parameter::new_optional(default);
        }
        Macro::Template { parameters, body: body.to_owned() }
    }

    /// A macro with as many mandatory arguments as `body` refers to.
    pub fn from_body(body: &str) -> Macro {
        let numbers = body.split('#').skip(1).filter_map(|rest| rest.chars().next()?.to_digit(10));
        Macro::new(numbers.max().unwrap_or(0) as usize, None, body)
    }

    pub fn get_body(&self) -> Option<&str> {
        if let Macro::Template { body, .. } = self { Some(body) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
struct History {
    /// Each meaning with the version that introduced it, oldest first. `None` removes the definition.
    meanings: Vec<(usize, Option<Arc<Macro>>)>,
    /// Applies in the versions that have no definition.
    fallback: Option<Arc<Macro>>,
}

/// Definitions by name, which hide the built-in commands. All versions of a table share its storage.
///
/// A command's name includes its backslash. The two ends of an environment are named `begin{name}` and `end{name}`.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    histories: Arc<FxHashMap<String, History>>,
    version: usize,
    is_tex: bool,
    /// Runs of letters that are one name and no product, as after `let nll(w) = …`.
    pub names: FxHashSet<String>,
}

impl Macros {
    /// Marks the formulas that use these macros as TeX, even those without a backslash.
    pub fn set_tex(&mut self, is_tex: bool) {
        self.is_tex = is_tex;
    }

    pub fn is_tex(&self) -> bool {
        self.is_tex
    }

    /// Defines the command `name`, whose backslash is optional.
    pub fn define(&mut self, name: &str, meaning: Macro) {
        self.set_meaning(&format!("\\{}", name.strip_prefix('\\').unwrap_or(name)), Some(Arc::new(meaning)));
    }

    /// Starts a new version, in which `name` has this meaning.
    pub fn set_meaning(&mut self, name: &str, meaning: Option<Arc<Macro>>) {
        self.version += 1;
        let history = Arc::make_mut(&mut self.histories).entry(name.to_owned()).or_default();
        history.meanings.push((self.version, meaning));
    }

    /// Gives `name` a meaning in every version that does not define it.
    pub fn set_fallback(&mut self, name: &str, meaning: Arc<Macro>) {
        Arc::make_mut(&mut self.histories).entry(name.to_owned()).or_default().fallback = Some(meaning);
    }

    pub fn get_version(&self) -> usize {
        self.version
    }

    /// A read-only view of an earlier version, in constant time. Use [`Macros::fork`] before changing it.
    pub fn at_version(&self, version: usize) -> Macros {
        Macros { version, ..self.clone() }
    }

    /// An independent table with the definitions of this version alone.
    pub fn fork(&self) -> Macros {
        let histories = self.histories.keys().filter_map(|name| {
            let meanings = vec![(0, Some(self.get_definition(name)?.clone()))];
            Some((name.clone(), History { meanings, fallback: None }))
        });
        Macros { histories: Arc::new(histories.collect()), version: 0, ..self.clone() }
    }

    /// The definition in force, without any fallback.
    pub fn get_definition(&self, name: &str) -> Option<&Arc<Macro>> {
        let meanings = &self.histories.get(name)?.meanings;
        meanings[..meanings.partition_point(|(version, _)| *version <= self.version)].last()?.1.as_ref()
    }

    pub fn get_meaning(&self, name: &str) -> Option<&Macro> {
        self.get_definition(name).or_else(|| self.histories.get(name)?.fallback.as_ref()).map(|meaning| &**meaning)
    }

    pub fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.histories.keys().map(String::as_str)
    }

    /// The meanings of `name` in all versions, oldest first.
    pub fn iter_history(&self, name: &str) -> impl Iterator<Item = &Arc<Macro>> + use<'_> {
        let meanings = self.histories.get(name).into_iter().flat_map(|history| &history.meanings);
        meanings.filter_map(|(_, meaning)| meaning.as_ref())
    }

    /// Whether the parser has a meaning of its own for the command `name`.
    pub fn is_built_in(name: &str) -> bool {
        table::lookup(name).is_some_and(|entry| entry.action != Action::Emit(super::token::Class::Unsupported))
            || expansion::is_primitive(name)
    }

    /// Whether `name` is built in as more than a common abbreviation such as `\R`, which TeX itself lacks.
    pub fn is_standard(name: &str) -> bool {
        super::commands::is_standard(name)
    }
}
