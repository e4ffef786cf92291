//! `\newenvironment`, `\newtheorem` and the other commands that declare an environment.

use super::arguments::{take_argument, take_braced, take_if, take_optional};
use super::bodies::{BodyKind, normalize_body};
use super::parameters::{parse_xparse_parameters, take_latex_parameters};
use super::scopes::{Policy, Scopes};
use crate::document::markup;
use crate::syntax::{Macro, Parameter};

impl Scopes {
    /// Takes in the declaration of an environment, whose arguments start `rest`.
    pub(super) fn declare_environment(&mut self, keyword: &str, rest: &mut &str) -> Option<()> {
        match keyword.strip_prefix('\\')? {
            "newenvironment" | "renewenvironment" | "provideenvironment" => {
                take_if(rest, "*");
                let (name, parameters) = (take_braced(rest)?, take_latex_parameters(rest)?);
                let (begin, end) = (take_argument(rest)?, take_argument(rest)?);
                self.define_environment(name, parameters, begin, end);
            }
            "NewDocumentEnvironment" | "RenewDocumentEnvironment" | "DeclareDocumentEnvironment" => {
                let (name, specification, begin, end) =
                    (take_braced(rest)?, take_braced(rest)?, take_braced(rest)?, take_braced(rest)?);
                let parameters = parse_xparse_parameters(specification).unwrap_or_default();
                match specification.trim_end().ends_with('b') {
                    true => {
                        let body_parameter = format!("#{}", parameters.len() + 1);
                        self.define_around(name, parameters, &format!("{begin}{end}"), &body_parameter);
                    }
                    false => self.define_environment(name, parameters, begin, end),
                }
            }
            "NewEnviron" | "RenewEnviron" => {
                let (name, parameters) = (take_braced(rest)?, take_latex_parameters(rest)?);
                self.define_around(name, parameters, take_braced(rest)?, "\\BODY");
            }
            "newtheorem" | "spnewtheorem" | "newmdtheoremenv" | "newtcbtheorem" | "newtheoremrep" => {
                take_if(rest, "*");
                let name = take_between_options(rest)?;
                self.set_property("title", name, take_braced(rest)?);
            }
            "declaretheorem" => {
                let (before, names, after) = (take_optional(rest), take_braced(rest)?, take_optional(rest));
                let options = before.into_iter().chain(after).flat_map(|options| options.split(','));
                let mut pairs = options.filter_map(|option| option.split_once('='));
                let title = pairs.find(|(key, _)| matches!(key.trim(), "name" | "title" | "heading"));
                title.into_iter().for_each(|(_, title)| self.set_property("title", names, title));
            }
            "excludecomment" | "excludeversion" | "lstnewenvironment" | "DefineVerbatimEnvironment" => {
                self.set_property("skipped", take_braced(rest)?, "true");
                if keyword == "\\lstnewenvironment" {
                    take_latex_parameters(rest).and(take_braced(rest)).and(take_braced(rest));
                }
            }
            "includecomment" | "includeversion" => self.set_property("skipped", take_braced(rest)?, "false"),
            "newminted" => {
                let (name, language) = (take_optional(rest), take_braced(rest)?);
                self.set_property("skipped", &name.map_or_else(|| format!("{language}code"), str::to_owned), "true");
            }
            _ => return None,
        }
        Some(())
    }

    /// Properties are stored as macros, so that they follow groups, conditionals and includes.
    pub(super) fn set_property(&mut self, property: &str, environment: &str, value: &str) {
        let name = format!("{property}{{{}}}", environment.trim());
        self.define_macro(&name, Some(Macro::new(0, None, value)), Policy::New, false);
    }

    pub(super) fn get_property(&self, property: &str, environment: &str) -> Option<&str> {
        self.get_body(&format!("{property}{{{environment}}}"))
    }

    pub fn define_environment(&mut self, name: &str, parameters: Vec<Parameter>, begin: &str, end: &str) {
        let name = name.trim();
        // A redefinition of a standard one changes its spacing alone.
        if markup::is_math_environment(name) || name.trim_end_matches('*').ends_with("matrix") && begin.contains('@') {
            return;
        }
        let is_unused_box = begin.contains("\\setbox") && end.trim() == "\\egroup";
        let is_hidden = is_unused_box || matches!(begin.trim(), "\\comment" | "\\verbatim" | "\\iffalse");
        if is_hidden || self.get_property("skipped", name).is_some() {
            self.set_property("skipped", name, if is_hidden { "true" } else { "false" });
        }
        let begin =
            Macro::Template { parameters, body: normalize_body(begin, BodyKind::EnvironmentBegin, &self.macros) };
        for (keyword, meaning) in [
            ("begin", begin),
            ("end", Macro::new(0, None, &normalize_body(end, BodyKind::EnvironmentEnd, &self.macros))),
        ] {
            self.define_macro(&format!("{keyword}{{{name}}}"), Some(meaning), Policy::New, false);
        }
    }

    /// Defines an environment by code in which `placeholder` stands for its content.
    fn define_around(&mut self, name: &str, parameters: Vec<Parameter>, code: &str, placeholder: &str) {
        match code.split_once(placeholder) {
            Some((begin, end)) => self.define_environment(name, parameters, begin, end),
            None => self.set_property("skipped", name, "true"),
        }
    }
}

/// Takes `[...]{name}[...]`.
fn take_between_options<'t>(rest: &mut &'t str) -> Option<&'t str> {
    take_optional(rest);
    let name = take_braced(rest)?;
    take_optional(rest);
    Some(name)
}
