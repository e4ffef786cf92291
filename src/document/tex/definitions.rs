//! `\newcommand`, `\def`, `\let` and the other commands that define a command.

use super::arguments::{
    skip_space, strip_comments, take_argument, take_braced, take_command, take_if, take_optional, take_token,
};
use super::bodies::{BodyKind, mentions_display, normalize_body, reduce_note, spell_environment_command};
use super::parameters::{parse_xparse_parameters, take_latex_parameters, take_tex_parameters, take_xargs_parameters};
use super::scopes::Policy;
use crate::document::scanner::Scanner;
use crate::syntax::{Macro, Macros, Parameter};

/// The syntax of a defining command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Definer {
    Latex(Policy),
    Xparse(Policy),
    Xargs(Policy),
    Tex { is_global: bool, is_expanded: bool },
    Let,
    Copy,
    Operator,
    PairedDelimiter,
    PairedDelimiterWithBody,
    PairedDelimiterWithAffixes,
    Alphabet,
    Switch,
}

fn get_definer(keyword: &str) -> Option<Definer> {
    Some(match keyword.strip_prefix('\\')? {
        "newcommand" | "newrobustcmd" | "newcommandtwoopt" => Definer::Latex(Policy::New),
        "renewcommand" | "renewrobustcmd" | "DeclareRobustCommand" => Definer::Latex(Policy::Replace),
        "providecommand" | "providerobustcmd" => Definer::Latex(Policy::Provide),
        "NewDocumentCommand" | "NewExpandableDocumentCommand" => Definer::Xparse(Policy::New),
        "RenewDocumentCommand" | "DeclareDocumentCommand" | "DeclareExpandableDocumentCommand" => {
            Definer::Xparse(Policy::Replace)
        }
        "newcommandx" => Definer::Xargs(Policy::New),
        "renewcommandx" => Definer::Xargs(Policy::Replace),
        "ProvideDocumentCommand" => Definer::Xparse(Policy::Provide),
        "def" | "csdef" | "@namedef" => Definer::Tex { is_global: false, is_expanded: false },
        "gdef" | "csgdef" => Definer::Tex { is_global: true, is_expanded: false },
        "edef" | "csedef" | "protected@edef" => Definer::Tex { is_global: false, is_expanded: true },
        "xdef" | "csxdef" | "protected@xdef" => Definer::Tex { is_global: true, is_expanded: true },
        "let" => Definer::Let,
        "NewCommandCopy" | "RenewCommandCopy" | "DeclareCommandCopy" | "LetLtxMacro" => Definer::Copy,
        "DeclareMathOperator" => Definer::Operator,
        "DeclarePairedDelimiter" => Definer::PairedDelimiter,
        "DeclarePairedDelimiterX" => Definer::PairedDelimiterWithBody,
        "DeclarePairedDelimiterXPP" => Definer::PairedDelimiterWithAffixes,
        "bmdefine" => Definer::Alphabet,
        "newif" => Definer::Switch,
        _ => return None,
    })
}

pub fn is_definer(keyword: &str) -> bool {
    get_definer(keyword).is_some()
}

impl Scanner<'_, '_> {
    /// Takes in the definition that starts at this byte, if one does, and says where it ends.
    pub fn execute_definition(&mut self, at: usize) -> Option<usize> {
        const MAX_PREFIX_COUNT: usize = 8;
        let (mut rest, mut is_global) = (&self.source[at..], false);
        let mut keyword = take_token(&mut rest)?;
        for _ in 0..MAX_PREFIX_COUNT {
            if !matches!(keyword, "\\global" | "\\long" | "\\outer" | "\\protected" | "\\expandafter") {
                break;
            }
            is_global |= keyword == "\\global";
            keyword = take_token(&mut rest)?;
        }
        // `\let\nc\newcommand`
        let alias = match self.context.scopes.macros.get_meaning(keyword) {
            Some(Macro::BuiltIn(original)) => get_definer(original),
            Some(Macro::Template { parameters, body }) if parameters.is_empty() => get_definer(body.trim()),
            _ => None,
        };
        match alias.or_else(|| get_definer(keyword)) {
            Some(definer) => self.define_command(keyword, definer, is_global, &mut rest)?,
            None => self
                .context
                .scopes
                .declare_environment(keyword, &mut rest)
                .or_else(|| self.set_switch(keyword, is_global, &mut rest))?,
        }
        Some(self.blank_range(at..self.get_offset(rest)))
    }

    fn define_command(&mut self, keyword: &str, definer: Definer, mut is_global: bool, rest: &mut &str) -> Option<()> {
        let is_starred = take_if(rest, "*");
        let name = match keyword.starts_with("\\cs") || keyword == "\\@namedef" {
            true => self.expand_name(take_braced(rest)?)?,
            false => self.take_name(rest)?,
        };
        let policy = match definer {
            Definer::Latex(policy) | Definer::Xparse(policy) | Definer::Xargs(policy) => policy,
            Definer::Tex { .. } | Definer::Let | Definer::Copy => Policy::Replace,
            _ => Policy::New,
        };
        let meaning = match definer {
            Definer::Switch => return self.declare_switch(name.strip_prefix("\\if")?),
            Definer::Let | Definer::Copy => {
                take_if(rest, "=");
                let original = if definer == Definer::Let && !skip_space(rest).starts_with('\\') {
                    take_token(rest)?.to_owned()
                } else {
                    self.take_name(rest)?
                };
                self.copy_meaning(&original)
            }
            _ => {
                is_global |= matches!(definer, Definer::Tex { is_global: true, .. });
                let Some(meaning) = self.take_meaning(definer, is_starred, rest) else {
                    // The old meaning must not survive a redefinition that could not be parsed.
                    if self.context.scopes.macros.get_definition(&name).is_some() || Macros::is_built_in(&name) {
                        self.context.scopes.define_macro(&name, Some(UNREADABLE), policy, is_global);
                    }
                    return None;
                };
                // A standard command that is redrawn with boxes keeps its meaning.
                let is_drawing =
                    meaning.get_body().is_some_and(|body| body.contains("\\mathpalette") || body.contains("\\setbox"));
                if is_drawing && Macros::is_standard(&name) {
                    return Some(());
                }
                Some(meaning)
            }
        };
        self.context.scopes.define_macro(&name, meaning, policy, is_global);
        Some(())
    }

    /// Takes what follows the name.
    fn take_meaning(&self, definer: Definer, is_starred: bool, rest: &mut &str) -> Option<Macro> {
        let take_body = |rest: &mut &str| {
            Some(normalize_body(take_argument(rest)?, BodyKind::Command, &self.context.scopes.macros))
        };
        let (parameters, body) = match definer {
            Definer::Latex(_) => (take_latex_parameters(rest)?, take_body(rest)?),
            Definer::Xargs(_) => (take_xargs_parameters(rest)?, take_body(rest)?),
            Definer::Xparse(_) => match (parse_xparse_parameters(take_braced(rest)?), take_body(rest)?) {
                (Some(parameters), body) => (parameters, body),
                (None, _) => return Some(UNREADABLE),
            },
            Definer::Tex { is_expanded, .. } => {
                // `\expandafter{\name}` stores the current value, as `\edef` does.
                let is_expanded = take_if(rest, "\\expandafter") || is_expanded;
                let (parameters, body) = (take_tex_parameters(rest)?, take_body(rest)?);
                match if is_expanded { self.context.scopes.macros.expand_text(&body) } else { Some(body) } {
                    Some(body) => (parameters, body),
                    None => return Some(UNREADABLE),
                }
            }
            Definer::Operator => {
                (Vec::new(), format!("\\operatorname{}{{{}}}", if is_starred { "*" } else { "" }, take_body(rest)?))
            }
            Definer::Alphabet => (Vec::new(), format!("\\boldsymbol{{{}}}", take_body(rest)?)),
            _ => return take_paired_delimiter(definer, rest),
        };
        Some(Macro::Template { parameters, body: reduce_note(&body, &self.context.scopes.macros).unwrap_or(body) })
    }

    /// Takes `\name`, `{\name}` or `\csname name\endcsname`.
    fn take_name(&self, rest: &mut &str) -> Option<String> {
        const MAX_NAME_LENGTH: usize = 256;
        take_if(rest, "\\expandafter");
        let name = take_argument(rest)?.trim();
        if name != "\\csname" {
            return (name.len() > 1 && name.starts_with('\\') && take_command(name) == name).then(|| name.to_owned());
        }
        let length = rest[..rest.floor_char_boundary(MAX_NAME_LENGTH)].find("\\endcsname")?;
        let inside = rest[..length].trim_end_matches("\\expandafter");
        *rest = &rest[length + "\\endcsname".len()..];
        self.expand_name(inside)
    }

    fn expand_name(&self, text: &str) -> Option<String> {
        Some(format!("\\{}", self.context.scopes.macros.expand_text(text)?.replace(' ', "")))
    }

    /// What `\let` gives to the new name.
    fn copy_meaning(&self, original: &str) -> Option<Macro> {
        match self.context.scopes.macros.get_definition(original) {
            Some(meaning) => Some(Macro::clone(meaning)),
            None if matches!(original, "\\relax" | "\\undefined" | "\\@undefined") => None,
            None => Some(match original.strip_prefix('\\').and_then(spell_environment_command) {
                Some(delimiter) if mentions_display(&delimiter) => Macro::new(0, None, &delimiter),
                _ => Macro::BuiltIn(original.into()),
            }),
        }
    }
}

const UNREADABLE: Macro = Macro::ElaborationError("has a definition that can't be read");

/// The commands of mathtools take a star or a size before their arguments.
fn take_paired_delimiter(definer: Definer, rest: &mut &str) -> Option<Macro> {
    let argument_count: usize = take_optional(rest).map_or(Some(1), |count| count.trim().parse().ok())?;
    let has_affixes = definer == Definer::PairedDelimiterWithAffixes;
    let mut take_part = |is_present: bool, default| if is_present { take_argument(rest) } else { Some(default) };
    let (prefix, open, close) = (take_part(has_affixes, "")?, take_part(true, "")?, take_part(true, "")?);
    let (suffix, inside) = (take_part(has_affixes, "")?, take_part(definer != Definer::PairedDelimiter, "#1")?);
    let [open, close] = [open, close].map(|delimiter| if delimiter.trim().is_empty() { "." } else { delimiter });
    let text = strip_comments(&format!("{prefix}\\left{open} {inside} \\right{close}{suffix}"));
    // The star and the size are the first two parameters, so the author's numbers move up.
    let mut body = text.replace("\\delimsize", "");
    for number in (1..=argument_count.min(7)).rev() {
        body = body.replace(&format!("#{number}"), &format!("#{}", number + 2));
    }
    let mut parameters = vec![Parameter::Flag("*".into()), Parameter::new_optional(None)];
    parameters.extend(vec![Parameter::Mandatory; argument_count.min(7)]);
    Some(if argument_count <= 7 { Macro::Template { parameters, body } } else { UNREADABLE })
}
