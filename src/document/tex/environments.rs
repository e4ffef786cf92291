//! Groups and environments in running text: their scopes and their regions.

use super::arguments::{iter_commands, take_braced};
use super::scopes::Scope;
use super::wrappers::find_wrapper;
use crate::document::markup;
use crate::document::scanner::{Dialect, Scanner};
use std::ops::Range;

/// TeX's own limit on nested groups.
const MAX_GROUP_DEPTH: usize = 255;

pub struct Group {
    /// The environment's name, or `{` for a group.
    opener: String,
    scope: Scope,
    region_name: Option<String>,
    start: usize,
}

impl Scanner<'_, '_> {
    /// Reads `\begin{name}`, and the whole environment if it is a formula or is skipped.
    pub(super) fn begin_environment(&mut self, command: Range<usize>) -> Option<usize> {
        let mut rest = &self.source[command.end..];
        let name = take_braced(&mut rest)?.trim();
        let (opening, begin_name) = (command.start..self.get_offset(rest), format!("begin{{{name}}}"));
        let is_skipped = match self.context.scopes.get_property("skipped", name) {
            Some(value) => value == "true",
            None => markup::is_member("verbatim", name) && self.context.scopes.get_property("title", name).is_none(),
        };
        if is_skipped {
            return Some(self.skip_to(opening, &format!("\\end{{{name}}}")));
        }
        if markup::is_math_environment(name) || find_wrapper(&self.context.scopes.macros, &begin_name).is_some() {
            return Some(self.scan_math_environment(opening, name));
        }
        if name == "document" {
            self.run_document_hooks();
            self.context.preamble_version.get_or_insert(self.context.scopes.macros.get_version());
            return Some(opening.end);
        }
        self.begin_group(name, Some(self.resolve_region_name(name)), opening.start);
        self.execute_effects(&begin_name, opening.clone());
        Some(opening.end)
    }

    /// The printed title of a theorem, or the known environment that this one is defined by, or else its own name.
    fn resolve_region_name(&self, environment: &str) -> String {
        let get_title = |name: &str| {
            let title = self.context.scopes.get_property("title", name)?;
            let title = self.context.scopes.macros.expand_text(title).unwrap_or_else(|| title.to_owned());
            // Without `\textbf{...}` and the like.
            let mut words = title.split(['{', '}']).flat_map(str::split_whitespace).collect::<Vec<_>>();
            words.retain(|word| !word.starts_with('\\'));
            (!words.is_empty()).then(|| words.join(" "))
        };
        let find_inner = || {
            let body = self
                .context
                .scopes
                .get_property("begin", environment)
                .filter(|_| !markup::is_known_region(environment))?;
            let mut inner_names = iter_commands(body).filter(|(_, name)| *name == "\\begin");
            inner_names.find_map(|(at, name)| {
                let inner = take_braced(&mut &body[at + name.len()..])?;
                get_title(inner).or_else(|| markup::is_known_region(inner).then(|| inner.to_owned()))
            })
        };
        markup::get_region_name(get_title(environment).or_else(find_inner).as_deref().unwrap_or(environment))
    }

    pub fn begin_group(&mut self, opener: &str, region_name: Option<String>, start: usize) {
        if self.groups.len() >= MAX_GROUP_DEPTH {
            // The outermost one is most likely never closed.
            self.groups.remove(0);
        }
        self.groups.push(Group {
            opener: opener.to_owned(),
            scope: self.context.scopes.begin_scope(),
            region_name,
            start,
        });
    }

    /// Ends the innermost group that `opener` began, and any that are still open in it.
    pub fn end_group(&mut self, opener: &str, end: usize) -> usize {
        let Some(index) = self.groups.iter().rposition(|group| group.opener == opener) else { return end };
        if self.dialect == Dialect::Latex {
            self.context.scopes.end_scope(self.groups[index].scope);
        }
        self.end_regions(index, end);
        end
    }

    /// Each cell of a table is a group.
    pub(super) fn end_table_cell(&mut self) {
        let is_table = |group: &&Group| group.opener != "table" && group.region_name.as_deref() == Some("table");
        if let Some(table) = self.groups.last().filter(is_table) {
            self.context.scopes.end_scope(table.scope);
        }
    }

    pub fn end_open_regions(&mut self) {
        self.end_regions(0, self.source.len());
    }

    fn end_regions(&mut self, first_index: usize, end: usize) {
        for Group { region_name, start, .. } in self.groups.split_off(first_index) {
            region_name.into_iter().for_each(|name| self.add_region(name, start..end));
        }
    }
}
