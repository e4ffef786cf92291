//! `grammar/commands.table`: rewrites the commands of LaTeX packages into those that the lexer knows.

use super::SourceMessage;
use super::limits::{MACRO_DEPTH, MAX_REWRITE_WORK};
use super::pattern::{Matcher, is_sum};
use super::scan::{Piece, scan};
use super::table::{self, Action};
use super::token::Class;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const SOURCE: &str = include_str!("../../grammar/commands.table");
/// The replacement that leaves a command without its arguments, for the parser to report.
const UNSUPPORTED: &str = "unsupported";

#[derive(Clone, Copy, Debug)]
struct Rule {
    pattern: &'static str,
    replacement: &'static str,
}

/// The rules of each command, in the order in which they are tried.
static RULES: LazyLock<FxHashMap<&'static str, Vec<Rule>>> = LazyLock::new(|| {
    let mut rules = FxHashMap::<_, Vec<_>>::with_capacity_and_hasher(512, Default::default());
    for (names, rule) in SOURCE.lines().filter_map(parse_rule) {
        names.split(' ').for_each(|name| rules.entry(name).or_default().push(rule));
    }
    rules
});

fn parse_rule(line: &'static str) -> Option<(&'static str, Rule)> {
    let (names, rest) = Some(line).filter(|line| !line.starts_with('#'))?.split_once(" :")?;
    let (pattern, replacement) = rest.split_once(" =>")?;
    Some((names, Rule { pattern, replacement: replacement.trim_ascii() }))
}

pub(super) fn has_rules(command: &str) -> bool {
    RULES.contains_key(command)
}

/// Whether the built-in meaning of `command` is surer than a definition elsewhere in the project. That of an
/// abbreviation such as `\R` or `\norm` is not, nor is that of `\P`, which only prints a symbol.
pub(super) fn is_standard(command: &str) -> bool {
    table::lookup(command).is_some_and(|entry| match entry.action {
        Action::Macro(_) | Action::Emit(Class::Unsupported) => false,
        Action::Emit(Class::Word) => !has_rules(command),
        _ => true,
    })
}

/// The name of the rules to try at the start of `pieces`, and its length in pieces. It is `None` for common
/// spellings, so that most formulas never load the table.
fn get_rule_name<'s>(pieces: &[Piece<'s>]) -> Option<(&'s str, usize)> {
    let (first, get_text) = (pieces.first()?.text, |index: usize| pieces.get(index).map(|piece| piece.text));
    if first.len() == 1 {
        let is_prescript = first == "{" && get_text(1) == Some("}") && matches!(get_text(2), Some("_" | "^"));
        return is_prescript.then_some(("{}", 2));
    }
    match table::lookup_common(first).map(|entry| entry.action) {
        None | Some(Action::Emit(Class::Word | Class::Property)) => Some((first, 1)),
        Some(Action::Emit(Class::Function)) if get_text(1) == Some("[") => Some((first, 1)),
        _ => None,
    }
}

pub(super) fn rewrite_commands(pieces: Vec<Piece<'_>>) -> Result<Vec<Piece<'_>>, SourceMessage> {
    if (0..pieces.len()).all(|index| get_rule_name(&pieces[index..]).is_none()) {
        return Ok(pieces);
    }
    let mut rewriter = Rewriter { formula: &pieces, output: Vec::with_capacity(pieces.len()), work: 0 };
    rewriter.rewrite_pieces(&pieces, 0)?;
    Ok(rewriter.output)
}

struct Rewriter<'f, 's> {
    formula: &'f [Piece<'s>],
    output: Vec<Piece<'s>>,
    /// The number of pieces scanned or copied for arguments.
    work: usize,
}

impl<'s> Rewriter<'_, 's> {
    fn rewrite_pieces(&mut self, mut pieces: &[Piece<'s>], depth: usize) -> Result<(), SourceMessage> {
        while let Some(&command) = pieces.first() {
            let replacement = self.apply_rules(&mut pieces);
            if depth >= MACRO_DEPTH || self.work > MAX_REWRITE_WORK {
                return Err(SourceMessage::new("the commands of this formula are nested too deeply", command.span));
            }
            match replacement {
                Some(replacement) => self.rewrite_pieces(&replacement, depth + 1)?,
                None => self.output.extend(pieces.split_off_first()),
            }
        }
        Ok(())
    }

    /// Takes a command and its arguments off the front of `pieces` if a rule matches, and returns the replacement.
    fn apply_rules(&mut self, pieces: &mut &[Piece<'s>]) -> Option<Vec<Piece<'s>>> {
        let (name, name_length) = get_rule_name(pieces)?;
        let (formula, command) = (self.formula, pieces[0]);
        let (rule, rest, arguments) = RULES.get(name)?.iter().find_map(|rule| {
            let (rest, work) = (&pieces[name_length..], &mut self.work);
            let mut matcher = Matcher { command: name, formula, rest, arguments: [&[]; 9], work };
            matcher.match_pattern(rule.pattern).then_some((rule, matcher.rest, matcher.arguments))
        })?;
        let span = command.span.to(pieces[pieces.len() - rest.len() - 1].span);
        *pieces = rest;
        let mut replacement = Vec::new();
        if rule.replacement == UNSUPPORTED {
            self.output.push(Piece { span, ..command });
            return Some(replacement);
        }
        let mut template = scan(rule.replacement, 0).into_iter();
        while let Some(piece) = template.next() {
            if !matches!(piece.text, "#" | "@") {
                replacement.push(Piece { span, spaced: piece.spaced || replacement.is_empty(), ..piece });
                continue;
            }
            let argument = *arguments.get(template.next()?.text.parse::<usize>().ok()?.checked_sub(1)?)?;
            // Letters from two sources never join into one word.
            let separate = |(index, piece): (usize, &Piece<'s>)| Piece { spaced: piece.spaced || index == 0, ..*piece };
            let bracket = |text| (piece.text == "@" && is_sum(argument)).then_some(Piece { text, span, spaced: true });
            replacement
                .extend(bracket("(").into_iter().chain(argument.iter().enumerate().map(separate)).chain(bracket(")")));
        }
        self.work += replacement.len();
        Some(replacement)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_a_rule() {
        for line in SOURCE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            assert!(parse_rule(line).is_some(), "{line}");
        }
    }

    #[test]
    fn every_rule_is_reachable_and_produces_known_commands() {
        for (name, rules) in RULES.iter() {
            let usage = format!("{name}{}", if *name == "{}" { "_" } else { "[" });
            assert_eq!(get_rule_name(&scan(&usage, 0)).map(|found| found.0), Some(*name));
            for rule in rules {
                for pair in scan(rule.replacement, 0).windows(2).filter(|pair| matches!(pair[0].text, "#" | "@")) {
                    let is_bound = ["#", "@"].iter().any(|mark| rule.pattern.contains(&[mark, pair[1].text].concat()));
                    assert!(is_bound, "{name}: {rule:?}");
                }
                for command in scan(rule.replacement, 0).iter().filter(|piece| piece.text.starts_with('\\')) {
                    // Macros are expanded before this pass.
                    let is_lexed =
                        table::lookup(command.text).is_some_and(|entry| !matches!(entry.action, Action::Macro(_)));
                    assert!(is_lexed || has_rules(command.text), "{name}: {}", command.text);
                }
            }
        }
    }
}
