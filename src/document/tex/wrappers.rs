//! Recognises the macros and environments that put a formula into running text.

use super::arguments::{iter_commands, take_braced, take_command};
use crate::document::markup;
use crate::syntax::{Macro, Macros};

/// Wrappers that are defined by one another.
const MAX_DEPTH: usize = 8;

pub enum Wrapper {
    /// The macro and its arguments are a display.
    Display,
    /// The macro and its arguments are an inline formula.
    Inline,
    /// The macro begins this environment.
    Opener(String),
}

pub fn find_wrapper(macros: &Macros, name: &str) -> Option<Wrapper> {
    let Macro::Template { parameters, body: outer_body } = macros.get_meaning(name)? else { return None };
    let get_body = |name: &str| macros.get_meaning(name)?.get_body();
    let (mut body, mut bodies, mut first_environment) = (outer_body.as_str(), Vec::new(), None);
    while bodies.len() < MAX_DEPTH {
        bodies.push(body);
        let start = body.trim_start();
        let (first, mut rest) = start.split_at(take_command(start).len());
        body = match first {
            "\\ensuremath" if !parameters.is_empty() => return Some(Wrapper::Inline),
            "\\begin" => {
                let environment = take_braced(&mut rest)?;
                let outermost = *first_environment.get_or_insert(environment);
                if !markup::is_math_environment(environment) {
                    body = get_body(&format!("begin{{{environment}}}"))?;
                    continue;
                }
                let closing = format!("\\end{{{outermost}}}");
                let last_command = iter_commands(outer_body).last().and_then(|(_, name)| get_body(name));
                let is_closed = bodies.iter().copied().chain(last_command).any(|body| body.contains(&closing));
                return Some(if is_closed { Wrapper::Display } else { Wrapper::Opener(outermost.to_owned()) });
            }
            _ => get_body(first)?,
        };
    }
    None
}
