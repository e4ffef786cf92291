//! The ways to declare the parameters of a macro: those of LaTeX, xargs, TeX and xparse.

use super::arguments::{skip_space, strip_comments, take_argument, take_braced, take_optional, take_token};
use crate::syntax::Parameter;

/// Takes `[count][default]`.
pub fn take_latex_parameters(rest: &mut &str) -> Option<Vec<Parameter>> {
    let mut parameters = vec![Parameter::Mandatory; take_count(rest)?];
    // `\newcommandtwoopt` has two defaults.
    for parameter in parameters.iter_mut().take(2) {
        let Some(default) = take_optional(rest) else { break };
        *parameter = Parameter::new_optional(Some(default));
    }
    Some(parameters)
}

/// Takes `[count][1=default, 3=default]`.
pub fn take_xargs_parameters(rest: &mut &str) -> Option<Vec<Parameter>> {
    let mut parameters = vec![Parameter::Mandatory; take_count(rest)?];
    for option in take_optional(rest).into_iter().flat_map(|options| options.split(',')) {
        let (number, default) = option.split_once('=').unwrap_or((option, ""));
        let index = number.trim().parse::<usize>().ok()?.checked_sub(1)?;
        *parameters.get_mut(index)? = Parameter::new_optional(Some(default.trim()));
    }
    Some(parameters)
}

fn take_count(rest: &mut &str) -> Option<usize> {
    take_optional(rest).map_or(Some(0), |count| count.trim().parse().ok().filter(|&count| count <= 9))
}

/// Takes the parameter text of `\def`, such as `(#1,#2)`.
pub fn take_tex_parameters(rest: &mut &str) -> Option<Vec<Parameter>> {
    const MAX_LENGTH: usize = 256;
    let start = skip_space(rest);
    let mut after = start;
    while !skip_space(after).starts_with('{') {
        take_token(&mut after).filter(|token| *token != "}" && start.len() - after.len() < MAX_LENGTH)?;
    }
    let text = strip_comments(&start[..start.len() - after.len()]);
    *rest = after;
    let mut parts = text.split('#');
    let prefix = parts.next().map(str::trim).filter(|prefix| !prefix.is_empty());
    let mut parameters = Vec::from_iter(prefix.map(|prefix| Parameter::Literal(prefix.into())));
    for part in parts {
        match part.strip_prefix(|c: char| c.is_ascii_digit()).map(str::trim) {
            Some("") => parameters.push(Parameter::Mandatory),
            Some(delimiter) => parameters.push(Parameter::Until(delimiter.into())),
            // `#1#{` reads up to a brace.
            None => *parameters.last_mut()? = Parameter::Until("{".into()),
        }
    }
    Some(parameters)
}

/// Parses an xparse specification such as `s O{2} m`. An environment's body, `b`, is left out.
pub fn parse_xparse_parameters(mut specification: &str) -> Option<Vec<Parameter>> {
    let (rest, mut parameters) = (&mut specification, Vec::new());
    while let Some(kind) = take_token(rest) {
        let mut take_text = || take_argument(rest).map(str::to_owned);
        parameters.push(match kind {
            "+" | "!" | "b" => continue,
            "m" => Parameter::Mandatory,
            "s" => Parameter::Flag("*".into()),
            "t" => Parameter::Flag(take_text()?),
            "u" => Parameter::Until(take_text()?),
            "l" => Parameter::Until("{".into()),
            "e" => Parameter::Embellishments(take_braced(rest)?.replace(' ', "")),
            "o" | "O" | "g" | "G" | "d" | "D" | "r" | "R" => {
                let (open, close) = match kind {
                    "o" | "O" => ("[".into(), "]".into()),
                    "g" | "G" => ("{".into(), "}".into()),
                    _ => (take_text()?, take_text()?),
                };
                let default = if kind.starts_with(char::is_uppercase) { Some(take_text()?) } else { None };
                // A default may refer to another argument, which is not supported.
                if default.as_ref().is_some_and(|text| text.contains('#')) {
                    return None;
                }
                Parameter::Optional { open, close, default }
            }
            _ => return None,
        });
    }
    Some(parameters)
}
