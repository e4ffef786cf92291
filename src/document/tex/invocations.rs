//! The user's macros in running text: those that wrap a formula, hide their arguments, or define and include.

use super::arguments::{iter_commands, skip_space, take_braced, take_enclosed, take_if, take_token};
use super::definitions::is_definer;
use super::wrappers::{Wrapper, find_wrapper};
use super::{conditionals, includes};
use crate::document::formulas::contains_formula;
use crate::document::scanner::Scanner;
use crate::document::{BlockKind, Format};
use crate::syntax::{Macro, Parameter};
use std::ops::Range;

/// The text outside groups that the arguments of one macro may take.
const MAX_BARE_LENGTH: usize = 256;
/// The macros whose bodies are searched for a definition or an include.
const MAX_VISIT_COUNT: usize = 32;

impl<'s> Scanner<'s, '_> {
    /// Reads a use of the user's macro `command`, and says where it ends if it is more than prose.
    pub(super) fn invoke_macro(&mut self, command: Range<usize>) -> Option<usize> {
        let (source, macros) = (self.source, &self.context.scopes.macros);
        let name = &source[command.clone()];
        let Macro::Template { parameters, body } = macros.get_meaning(name)? else { return None };
        let (has_parameters, is_empty) = (!parameters.is_empty(), body.trim().is_empty());
        if self.context.is_expansion && has_parameters && matches!(source[command.end..].trim(), "" | "\\fi") {
            self.context.tail_call = Some(name.to_owned());
            return None;
        }
        let kind = match find_wrapper(macros, name) {
            Some(Wrapper::Opener(environment)) => return Some(self.scan_math_environment(command, &environment)),
            Some(Wrapper::Display) => BlockKind::Display,
            Some(Wrapper::Inline) => BlockKind::Inline,
            None if has_parameters && is_empty => {
                let end = self.expand_invocation(name, command.end)?.1;
                return Some(self.blank_range(command.start..end));
            }
            None => {
                let range = command.start..self.execute_effects(name, command)?;
                return (!source[range.clone()].contains('$') && !contains_formula(&source[range.clone()]))
                    .then(|| self.blank_range(range));
            }
        };
        let Some((_, end)) = self.expand_invocation(name, command.end) else {
            self.record_error(
                format!("the arguments of `{name}` can't be read, so its formula is not checked"),
                command,
            );
            return None;
        };
        Some(self.add_formula(kind, command.start..end, command.start..end))
    }

    /// The body of the macro `name` with the arguments that start at this byte, and where those end.
    fn expand_invocation(&mut self, name: &str, at: usize) -> Option<(String, usize)> {
        let Macro::Template { parameters, .. } = self.context.scopes.macros.get_meaning(name)? else { return None };
        let is_delimited = parameters.iter().any(|parameter| matches!(parameter, Parameter::Until(_)));
        let max_bare_length = if is_delimited { 32 * MAX_BARE_LENGTH } else { MAX_BARE_LENGTH };
        let window = self.get_argument_window(at, parameters.len(), max_bare_length)?;
        let invocation = self.context.scopes.macros.invoke_macro(name, window)?;
        Some((invocation.expansion, at + invocation.length))
    }

    /// The text from this byte that holds the next `argument_count` arguments, so that no more need be tokenised.
    pub(super) fn get_argument_window(
        &mut self,
        at: usize,
        argument_count: usize,
        max_bare_length: usize,
    ) -> Option<&'s str> {
        self.context.charge_work(MAX_BARE_LENGTH).ok()?;
        let (mut rest, mut group_count, mut bare_length) = (&self.source[at..], 0, 0);
        // A group inside an optional or delimited argument is no argument of its own.
        while argument_count > 0 && bare_length < max_bare_length && (group_count < argument_count || bare_length > 0) {
            if !skip_space(rest).starts_with('{') {
                let Some(token) = take_token(&mut rest).filter(|token| *token != "}") else { break };
                bare_length += token.len();
            } else if take_enclosed(&mut rest, b'{', b'}', usize::MAX).is_some() {
                group_count += 1;
                bare_length += usize::from(bare_length > 0) * 8;
            } else {
                self.context.charge_work(rest.len()).ok()?;
                break;
            }
        }
        let window = &self.source[at..self.get_offset(rest)];
        self.context.charge_work(window.len()).ok().map(|()| window)
    }

    /// Executes the macro `name` if it defines or includes something, and says where its arguments end.
    pub(super) fn execute_effects(&mut self, name: &str, command: Range<usize>) -> Option<usize> {
        let (mut next_name, mut end) = (Some(name.to_owned()), None);
        while let Some(name) = next_name.filter(|name| self.has_effects(name)) {
            let (expansion, arguments_end) = self.expand_invocation(&name, end.unwrap_or(command.end))?;
            end = Some(arguments_end);
            if let Err(cause) = self.context.execute_definitions(&expansion, Format::Latex, true) {
                self.record_error(format!("`{name}` was not expanded: {cause}"), command.clone());
            }
            next_name = self.context.tail_call.take();
        }
        end
    }

    fn has_effects(&mut self, name: &str) -> bool {
        let scopes = &self.context.scopes;
        let (mut bodies, mut index, mut has_effects) = (Vec::from_iter(scopes.get_body(name)), 0, false);
        while let Some(&body) = bodies.get(index).filter(|_| !has_effects) {
            for (_, inner) in iter_commands(body) {
                has_effects |=
                    is_definer(inner) || includes::is_include(inner) || conditionals::is_switch_setter(inner);
                bodies.extend(scopes.get_body(inner).filter(|_| bodies.len() < MAX_VISIT_COUNT));
            }
            index += 1;
        }
        let work = bodies[..index].iter().map(|body| body.len()).sum();
        // Past the limit, the attempt to execute it reports the error.
        self.context.charge_work(work).is_err() || has_effects
    }

    /// Executes `\foreach \x in {a,...,z} {body}` if the body defines or includes something.
    pub(super) fn execute_foreach(&mut self, command: Range<usize>) -> Option<usize> {
        let mut rest = &self.source[command.end..];
        let variable = take_token(&mut rest).filter(|_| take_if(&mut rest, "i") && take_if(&mut rest, "n"))?;
        let (list, body) = (take_braced(&mut rest)?, take_braced(&mut rest)?);
        iter_commands(body)
            .find(|(_, name)| is_definer(name) || includes::is_include(name) || self.has_effects(name))?;
        let items: Vec<_> = list.split(',').map(str::trim).collect();
        let values = items.iter().enumerate().flat_map(|(index, &item)| match (item, index.checked_sub(1)) {
            ("...", Some(previous)) => list_between(items[previous], items.get(index + 1).unwrap_or(&"")),
            _ => vec![item.to_owned()],
        });
        for value in values {
            let iteration = format!("{{\\def{variable}{{{value}}}{body}}}");
            if let Err(cause) = self.context.execute_definitions(&iteration, Format::Latex, false) {
                self.record_error(format!("`\\foreach` was not expanded: {cause}"), command.clone());
                break;
            }
        }
        Some(self.blank_range(command.start..self.get_offset(rest)))
    }
}

/// The letters or small integers strictly between two.
fn list_between(first: &str, last: &str) -> Vec<String> {
    match (first.parse::<u8>(), last.parse::<u8>(), first.as_bytes(), last.as_bytes()) {
        (Ok(first), Ok(last), ..) => (first..last).skip(1).map(|number| number.to_string()).collect(),
        (.., &[first], &[last]) => (first..last).skip(1).map(|letter| char::from(letter).to_string()).collect(),
        _ => Vec::new(),
    }
}
