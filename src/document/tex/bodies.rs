//! Reduces the body of a macro to what it contributes to a formula.

use super::arguments::{
    get_command_length, iter_commands, strip_comments, take_braced, take_command, take_optional, take_token,
};
use crate::document::markup;
use crate::syntax::{self, Macro, Macros};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BodyKind {
    Command,
    EnvironmentBegin,
    EnvironmentEnd,
}

/// Spells each display as an environment, drops the dollars that only let a macro stand in prose, and drops the
/// layout around a display.
pub fn normalize_body(body: &str, kind: BodyKind, macros: &Macros) -> String {
    let mut body = strip_comments(body).replace("\\xspace", "");
    let inline = body.trim().strip_prefix('$').and_then(|rest| rest.strip_suffix('$'));
    if let Some(inside) = inline.filter(|inside| inside.contains('#') && !inside.contains('$')) {
        return format!("\\ensuremath{{{inside}}}");
    }
    // Inline mathematics that is centred, or that spans an environment, serves as a display.
    let is_display = match body.split('$').collect::<Vec<_>>()[..] {
        [before, inside, _] => before.contains("center") && inside.contains('#'),
        [_, _] => kind != BodyKind::Command && !body.contains("\\$"),
        _ => false,
    };
    if is_display {
        body = body.replace('$', "$$");
    }
    if kind != BodyKind::Command
        && let Some((before, rest)) = body.split_once("\\csname")
        && let Some((name, after)) = rest.split_once("\\endcsname")
        && let Some(delimiter) = spell_environment_command(name.trim())
    {
        body = format!("{before}{delimiter}{after}");
    }
    let (mut normalized, mut rest, mut is_in_display) =
        (String::new(), body.as_str(), kind == BodyKind::EnvironmentEnd);
    while let Some(at) = rest.find(['\\', '$']) {
        normalized.push_str(&rest[..at]);
        rest = &rest[at..];
        let length =
            if rest.starts_with('$') { 1 + usize::from(rest.starts_with("$$")) } else { get_command_length(rest) };
        let (token, name) = (&rest[..length], take_command(rest).get(1..).unwrap_or_default());
        match token {
            "$" => normalized.push(' '),
            "$$" | "\\[" | "\\]" if macros.get_meaning(token).is_none() => {
                is_in_display = if token == "$$" { !is_in_display } else { token == "\\[" };
                normalized.push_str(if is_in_display { "\\begin{displaymath}" } else { "\\end{displaymath}" });
            }
            _ => match spell_environment_command(name).filter(|_| kind != BodyKind::Command) {
                Some(delimiter) => normalized.push_str(&delimiter),
                None => normalized.push_str(token),
            },
        }
        rest = &rest[length..];
    }
    normalized.push_str(rest);
    extract_displays(&normalized).unwrap_or(normalized)
}

/// `\begin{align}` for the command named `align`, and `\end{align}` for `endalign`.
pub fn spell_environment_command(name: &str) -> Option<String> {
    let (keyword, environment) = name.strip_prefix("end").map_or(("begin", name), |environment| ("end", environment));
    markup::is_math_environment(environment).then(|| format!("\\{keyword}{{{environment}}}"))
}

/// Whether a normalised body begins or ends a display.
pub fn mentions_display(body: &str) -> bool {
    extract_displays(body).is_some()
}

/// The displays in the body, as rows of one formula. The first may lack its beginning, and the last its end.
fn extract_displays(body: &str) -> Option<String> {
    let (mut displays, mut start) = (Vec::new(), None);
    for (at, name) in iter_commands(body).filter(|(_, name)| matches!(*name, "\\begin" | "\\end")) {
        let mut rest = &body[at + name.len()..];
        if take_braced(&mut rest).is_some_and(|environment| markup::is_member("display", environment)) {
            match name {
                "\\begin" => start = Some(at),
                _ => displays.push(&body[start.take().or(displays.is_empty().then_some(0))?..body.len() - rest.len()]),
            }
        }
    }
    displays.extend(start.map(|start| &body[start..]));
    (!displays.is_empty()).then(|| displays.join("\\\\"))
}

/// Whether the command `name` sets its argument in the margin or in a footnote.
pub fn is_note(name: &str, macros: &Macros) -> bool {
    match macros.get_meaning(name) {
        Some(Macro::Template { body, .. }) if body.starts_with("\\footnote{") => true,
        Some(Macro::BuiltIn(original)) => markup::is_member("note", original.trim_start_matches('\\')),
        _ => markup::is_member("note", name.trim_start_matches('\\')),
    }
}

/// A plain footnote for a body that only lays out a note, often by conditionals on the page that can't be decided.
pub fn reduce_note(body: &str, macros: &Macros) -> Option<String> {
    let (mut rest, mut note) = (body, None);
    while let Some(token) = take_token(&mut rest) {
        if is_note(token, macros) {
            take_optional(&mut rest);
            note = Some(take_braced(&mut rest)?);
            take_optional(&mut rest);
        } else if !token.starts_with(['\\', '{', '}'])
            || syntax::is_notation(token) && token != "\\else"
            || macros.get_meaning(token).is_some()
        {
            return None;
        }
    }
    note.map(|note| format!("\\footnote{{{note}}}"))
}
