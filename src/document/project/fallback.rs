//! Meanings for the macros that a document uses where it has no definition of them.

use super::index::is_equivalent;
use crate::document::context::Context;
use crate::document::tex::{iter_commands, mentions_display, take_braced};
use crate::document::{BlockKind, Document, Format};
use crate::syntax::{self, Kind, Macro, Macros, SourceMessage, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A file without a preamble may open its displays with the project's macros, which the scanner must know in advance.
pub(super) fn add_fallback_wrappers(context: &mut Context<'_>, text: &str) {
    for (at, name) in iter_commands(text) {
        let environment = (name == "\\begin").then(|| take_braced(&mut &text[at + name.len()..])).flatten();
        let names = match environment {
            Some(environment) => vec![format!("begin{{{environment}}}"), format!("end{{{environment}}}")],
            None => vec![name.to_owned()],
        };
        for name in names {
            if context.scopes.macros.get_meaning(&name).is_none()
                && let Some(definition) = context.workspace.get_index().get_unique(&name)
                && definition.path != context.get_current_file()
                && definition.meaning.get_body().is_some_and(mentions_display)
                && !Macros::is_built_in(&name)
            {
                context.scopes.macros.set_fallback(&name, definition.meaning.clone());
            }
        }
    }
}

pub fn add_fallback_macros(document: &mut Document, context: &mut Context<'_>, format: Format) {
    let text = &document.text;
    let formulas = document
        .blocks
        .iter()
        .filter(|block| matches!(block.kind, BlockKind::Display | BlockKind::Inline | BlockKind::Given));
    let mut uses = FxHashMap::<&str, Vec<Span>>::default();
    for block in formulas {
        for (at, name) in iter_commands(&text[block.range.clone()]) {
            let start = block.range.start + at;
            uses.entry(name).or_default().push(Span { start, end: start + name.len() });
        }
    }
    // Each command with the first use that leads to it, the earliest last.
    let mut pending: Vec<_> = uses.iter().map(|(name, spans)| (name.to_string(), spans[0])).collect();
    pending.sort_by_key(|(_, span)| std::cmp::Reverse(span.start));
    let (mut visited, mut reported_paths) = (FxHashSet::default(), FxHashSet::default());
    while let Some((name, span)) = pending.pop() {
        if !visited.insert(name.clone()) {
            continue;
        }
        let mut meanings: Vec<_> = context.scopes.macros.iter_history(&name).cloned().collect();
        // With its preamble at hand, a document that lacks a definition means the built-in command.
        let is_built_in = if context.has_preamble { Macros::is_built_in(&name) } else { Macros::is_standard(&name) };
        let may_be_user_macro = !is_built_in && name.ends_with(char::is_alphanumeric);
        let fallback = if let Some(first) = meanings.first() {
            // On a web page, the definitions often come last.
            let is_unique = format != Format::Latex || meanings.iter().all(|other| is_equivalent(first, other));
            (is_unique && !Macros::is_standard(&name)).then(|| first.clone())
        } else if may_be_user_macro
 && let Some(definition) = context.workspace.get_index().get_unique(&name)
            // The index has the saved text of this file, and an editor may have changed it.
            && definition.path != context.get_current_file()
        {
            if reported_paths.insert(&definition.path) {
                let path = definition.path.strip_prefix(context.workspace.files.get_root()).unwrap_or(&definition.path);
                let message = format!("`{name}` has no definition here, so that in `{}` is used", path.display());
                document.notes.push(SourceMessage::new(message.replace(char::is_control, "\u{fffd}"), span));
            }
            Some(definition.meaning.clone())
        } else {
            let body = uses.get(name.as_str()).and_then(|spans| find_default_body(text, &name, spans));
            body.map(|body| {
                let message =
                    format!("`{name}` has no definition, and is read as `{body}`: define it in derivcheck.toml");
                document.source_messages.push(SourceMessage::new(message, span));
                Arc::new(Macro::from_body(&body))
            })
        };
        if let Some(fallback) = fallback {
            context.scopes.macros.set_fallback(&name, fallback.clone());
            meanings.push(fallback);
        }
        let bodies = meanings.iter().filter_map(|meaning| meaning.get_body());
        pending.extend(bodies.flat_map(iter_commands).map(|(_, inner)| (inner.to_owned(), span)));
    }
}

/// The body in `grammar/fallback_macros.txt`, if every use of the macro fits it.
fn find_default_body(text: &str, name: &str, uses: &[Span]) -> Option<String> {
    let instantiate = |(pattern, body): (&str, &str)| match pattern.strip_suffix('?') {
        None => (pattern == name).then(|| body.to_owned()),
        Some(prefix) => {
            let rest = name.strip_prefix(prefix)?;
            let letter = if rest.len() == 1 { rest.to_owned() } else { format!("\\{rest}") };
            // `\bmu` is a bold `μ`, and no bold `u`.
            let is_longer_letter =
                |start: usize| name.get(start..).is_some_and(|whole| is_letter(&format!("\\{whole}")));
            (is_letter(&letter) && !Macros::is_built_in(name) && !(2..prefix.len()).any(is_longer_letter))
                .then(|| body.replace('?', &letter))
        }
    };
    let lines = include_str!("../../../grammar/fallback_macros.txt").lines();
    let body = lines.filter_map(|line| line.split_once(' ')).find_map(instantiate)?;
    let fits = |span: &Span| {
        let rest = &text[span.end..];
        match &body[..] {
            "\\nonumber" => {
                let rest = rest.trim_start_matches([' ', '\t', '.', ',']);
                ["\\\\", "\\end", "\\]", "$", "\r", "\n"].iter().any(|end| rest.starts_with(end))
            }
            // After `^`, or with no braces, it is a mark on what stands before it.
            _ if body.contains("#1") => rest.starts_with('{') && !text[..span.start].ends_with('^'),
            _ => !rest.starts_with('{') || rest.starts_with("{}"),
        }
    };
    uses.iter().all(fits).then_some(body)
}

fn is_letter(spelling: &str) -> bool {
    matches!(syntax::parse_statement(spelling).kind, Kind::Letter(_))
}
