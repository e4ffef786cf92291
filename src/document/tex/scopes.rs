//! The macro table under TeX's groups and undecided conditionals.

use crate::syntax::{Macro, Macros};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The length of the undo log when a scope began.
#[derive(Clone, Copy)]
pub struct Scope(usize);

/// How a definition treats a meaning that the name already has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// `\newcommand`: in TeX the name has none.
    New,
    /// `\renewcommand` and `\def`
    Replace,
    /// `\providecommand`
    Provide,
}

struct Change {
    name: String,
    previous: Option<Arc<Macro>>,
    version: usize,
}

pub struct Scopes {
    pub macros: Macros,
    /// The open conditionals that the sources do not decide.
    pub undecided_depth: usize,
    undo_log: Vec<Change>,
    /// The version of the last global definition of each name, which no group undoes.
    global_versions: FxHashMap<String, usize>,
}

impl Scopes {
    pub fn new(macros: Macros) -> Self {
        Scopes { macros, undecided_depth: 0, undo_log: Vec::new(), global_versions: FxHashMap::default() }
    }

    pub fn get_body(&self, name: &str) -> Option<&str> {
        self.macros.get_meaning(name)?.get_body()
    }

    pub fn begin_scope(&self) -> Scope {
        Scope(self.undo_log.len())
    }

    /// Undoes the local definitions since the scope began.
    pub fn end_scope(&mut self, Scope(start): Scope) {
        for change in self.undo_log.split_off(start.min(self.undo_log.len())).into_iter().rev() {
            if self.global_versions.get(&change.name).is_none_or(|&global_version| global_version < change.version) {
                self.macros.set_meaning(&change.name, change.previous);
            }
        }
    }

    /// `None` removes the definition.
    pub fn define_macro(&mut self, name: &str, meaning: Option<Macro>, policy: Policy, is_global: bool) {
        let previous = self.macros.get_definition(name).map(|previous| &**previous);
        if policy == Policy::Provide && previous.is_some() || !is_global && previous == meaning.as_ref() {
            return;
        }
        let had_meaning = previous.is_some() || policy == Policy::Replace && Macros::is_standard(name);
        let meaning = match self.undecided_depth > 0 && had_meaning && previous != meaning.as_ref() {
            // `\let\name\relax` only prepares for the definition after it.
            true if meaning.is_none() => return,
            true => Some(Macro::ElaborationError("depends on a conditional that the sources do not decide")),
            false => meaning,
        };
        self.set_meaning(name, meaning);
        if is_global {
            self.global_versions.insert(name.to_owned(), self.macros.get_version());
        }
    }

    fn set_meaning(&mut self, name: &str, meaning: Option<Macro>) {
        let previous = self.macros.get_definition(name).cloned();
        self.macros.set_meaning(name, meaning.map(Arc::new));
        self.undo_log.push(Change { name: name.to_owned(), previous, version: self.macros.get_version() });
    }

    /// Makes unreadable each name whose meaning has changed in the scope, since a formula has one table of macros.
    pub fn mask_redefinitions(&mut self, Scope(start): Scope) {
        let changes = self.undo_log.iter().skip(start);
        let redefined = changes.filter(|change| change.previous.is_some() || Macros::is_built_in(&change.name));
        for name in redefined.map(|change| change.name.clone()).collect::<Vec<_>>() {
            self.set_meaning(&name, Some(Macro::ElaborationError("is redefined in the middle of this formula")));
        }
    }
}
