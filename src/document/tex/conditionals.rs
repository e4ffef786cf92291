//! Conditionals in running text. If the sources do not decide one, both of its branches are read.

use super::arguments::{skip_space, take_braced, take_command, take_enclosed, take_token};
use super::scopes::Policy;
use crate::document::formulas::contains_formula;
use crate::document::scanner::{Scanner, get_range};
use crate::document::{Format, get_extension};
use crate::syntax::{ConditionForm, Macro, Macros};
use std::ops::Range;

/// No test of a primitive conditional is longer.
const MAX_TEST_LENGTH: usize = 256;

/// The branch of an open conditional that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    /// It was selected, and the test is a constant such as `\iftrue`.
    Constant,
    Selected,
    Undecided,
}

pub fn is_switch_setter(name: &str) -> bool {
    matches!(
        name,
        "\\toggletrue" | "\\togglefalse" | "\\settoggle" | "\\booltrue" | "\\boolfalse" | "\\setbool" | "\\setboolean"
    )
}

fn create_switch(value: bool) -> Option<Macro> {
    Some(Macro::BuiltIn(if value { "\\iftrue" } else { "\\iffalse" }.into()))
}

impl Scanner<'_, '_> {
    /// Defines `\ifNAME`, `\NAMEtrue` and `\NAMEfalse`.
    pub(super) fn declare_switch(&mut self, name: &str) -> Option<()> {
        let scopes = &mut self.context.scopes;
        scopes.define_macro(&format!("\\if{name}"), create_switch(false), Policy::New, false);
        for value in [true, false] {
            let setter = Macro::new(0, None, &format!("\\let\\if{name}\\if{value}"));
            scopes.define_macro(&format!("\\{name}{value}"), Some(setter), Policy::New, false);
        }
        Some(())
    }

    /// Takes in `\global\NAMEtrue`, or a command of ifthen or etoolbox that declares or sets a switch.
    pub(super) fn set_switch(&mut self, keyword: &str, is_global: bool, rest: &mut &str) -> Option<()> {
        if let Some(setter) =
            self.context.scopes.get_body(keyword).filter(|body| is_global && body.starts_with("\\let"))
        {
            return self.context.execute_definitions(&format!("\\global{setter}"), Format::Latex, false).ok().map(drop);
        }
        let is_declaration = matches!(keyword, "\\newtoggle" | "\\newbool" | "\\newboolean");
        let name = take_braced(if is_declaration || is_switch_setter(keyword) { rest } else { return None })?.trim();
        let prefix = if keyword.contains("toggle") { "toggle@" } else { "" };
        if is_declaration {
            return self.declare_switch(&format!("{prefix}{name}"));
        }
        let value = if keyword.starts_with("\\set") { take_braced(rest)?.trim() } else { keyword };
        let meaning = create_switch(value.to_ascii_lowercase().ends_with("true"));
        self.context.scopes.define_macro(&format!("\\if{prefix}{name}"), meaning, Policy::Replace, is_global);
        Some(())
    }

    /// Reads the conditional, `\else` or `\fi` that this command is, if it is one.
    pub(super) fn execute_conditional(&mut self, command: Range<usize>) -> Option<usize> {
        let source = self.source;
        let name = &source[command.clone()];
        match (name, self.branches.last().copied()) {
            ("\\else" | "\\or", Some(Branch::Undecided)) => return Some(self.blank_range(command)),
            ("\\else" | "\\or", Some(branch)) => {
                self.branches.pop();
                return Some(self.skip_branch(command, branch, &["\\fi"]));
            }
            ("\\fi", Some(branch)) => {
                self.branches.pop();
                self.context.scopes.undecided_depth -= usize::from(branch == Branch::Undecided);
                return Some(self.blank_range(command));
            }
            _ => {}
        }
        if let Some(end) = self.execute_kernel_conditional(command.clone()) {
            return Some(end);
        }
        let window_end = match self.context.scopes.macros.get_condition_form(name)? {
            ConditionForm::Primitive if !self.starts_primitive(&source[command.start..]) => return None,
            ConditionForm::Primitive => source.floor_char_boundary(command.end + MAX_TEST_LENGTH),
            ConditionForm::Arguments(_) => {
                command.end + self.get_argument_window(command.end, 2, MAX_TEST_LENGTH)?.len()
            }
        };
        self.context.charge_work(MAX_TEST_LENGTH).ok()?;
        let condition = self.context.scopes.macros.evaluate_condition(&source[command.start..window_end])?;
        let test = command.start..command.start + condition.length;
        let branch =
            if matches!(name, "\\iftrue" | "\\iffalse" | "\\if") { Branch::Constant } else { Branch::Selected };
        if let Some(case_number) = condition.case_number {
            return Some(self.skip_to_case(test, case_number));
        }
        Some(match (condition.form, condition.value) {
            (ConditionForm::Arguments(branch_values), value) => self.scan_branches(test, value, branch_values),
            (_, Some(false)) => self.skip_branch(test, branch, &["\\else", "\\fi"]),
            (_, Some(true)) => {
                self.branches.push(branch);
                self.blank_range(test)
            }
            (_, None) => {
                self.branches.push(Branch::Undecided);
                self.context.scopes.undecided_depth += 1;
                // A failed test may have read on into the branch.
                self.blank_range(if name == "\\ifx" || name == "\\unless" { test } else { command })
            }
        })
    }

    /// Whether the text starts with a conditional that `\fi` ends. An unknown `\ifname{...}` takes arguments instead.
    fn starts_primitive(&self, text: &str) -> bool {
        let (name, macros) = (take_command(text), &self.context.scopes.macros);
        macros.get_condition_form(name) == Some(ConditionForm::Primitive)
            && (macros.get_meaning(name).is_some()
                || Macros::is_built_in(name)
                || !text[name.len()..].starts_with(['{', '[']))
    }

    /// Blanks from `opening` to the first of `terminators` that belongs to it. After `\else`, the branch is open.
    fn skip_branch(&mut self, opening: Range<usize>, branch: Branch, terminators: &[&str]) -> usize {
        let (source, mut at, mut depth) = (self.source, opening.end, 0usize);
        while let Some(length) = source[at..].find(['\\', '%']) {
            let rest = &source[at + length..];
            let name = take_command(rest);
            at = if name.starts_with('%') { self.find_line_end(at + length) } else { at + length + name.len() };
            if depth == 0 && terminators.contains(&name) {
                self.branches.extend((name != "\\fi").then_some(branch));
                if branch != Branch::Constant {
                    self.note_skipped_branch(opening.clone(), opening.end..at);
                }
                return self.blank_range(opening.start..at);
            }
            match name {
                "\\fi" => depth = depth.saturating_sub(1),
                "\\unless" => {}
                // The switch is not a conditional yet.
                "\\newif" => {
                    let mut rest = &source[at..];
                    take_token(&mut rest);
                    at = self.get_offset(rest);
                }
                _ => depth += usize::from(self.starts_primitive(rest)),
            }
        }
        self.report_unclosed(opening)
    }

    /// Blanks the branches of `\ifcase` before the one with this number.
    fn skip_to_case(&mut self, test: Range<usize>, case_number: i64) -> usize {
        let mut end = self.blank_range(test.clone());
        self.branches.push(Branch::Selected);
        for _ in 0..if case_number < 0 { i64::MAX } else { case_number } {
            self.branches.pop();
            let start = end;
            end = self.skip_branch(
                if start == test.end { test.clone() } else { start - "\\or".len()..start },
                Branch::Selected,
                &["\\or", "\\else", "\\fi"],
            );
            if end == start || !self.source[..end].ends_with("\\or") {
                break;
            }
        }
        end
    }

    fn note_skipped_branch(&mut self, opening: Range<usize>, branch: Range<usize>) {
        if contains_formula(&self.source[branch]) {
            self.add_note("this branch is switched off, so the mathematics in it is not checked".into(), opening);
        }
    }

    /// Reads the arguments after `test`, each of which runs if the test has its value.
    fn scan_branches(&mut self, test: Range<usize>, value: Option<bool>, branch_values: &[bool]) -> usize {
        let (source, mut end) = (self.source, self.blank_range(test.clone()));
        for &branch_value in branch_values {
            let mut rest = &source[end..];
            let is_group = skip_space(rest).starts_with('{');
            let branch =
                if is_group { take_enclosed(&mut rest, b'{', b'}', usize::MAX) } else { take_token(&mut rest) };
            let Some(branch) = branch.map(|branch| get_range(source, branch)) else {
                return self.report_unclosed(test).max(end);
            };
            self.blank_range(end..branch.start);
            if value.is_some_and(|value| value != branch_value) {
                self.note_skipped_branch(test.clone(), branch.clone());
                self.blank_range(branch.clone());
            } else {
                let outer = (self.context.scopes.undecided_depth, std::mem::take(&mut self.branches));
                self.context.scopes.undecided_depth += usize::from(value.is_none());
                self.scan_range(branch.clone());
                (self.context.scopes.undecided_depth, self.branches) = outer;
            }
            end = self.blank_range(branch.end..self.get_offset(rest));
        }
        end
    }

    /// The conditionals on packages and files.
    fn execute_kernel_conditional(&mut self, command: Range<usize>) -> Option<usize> {
        let mut rest = &self.source[command.end..];
        let value = match &self.source[command.clone()] {
            "\\@ifpackageloaded" | "\\@ifclassloaded" | "\\IfPackageLoadedTF" | "\\IfClassLoadedTF" => {
                take_braced(&mut rest).map(|_| None)?
            }
            "\\IfFileExists" => {
                let name = take_braced(&mut rest)?;
                // A package that the project lacks may be installed with TeX.
                let is_package = matches!(&*get_extension(name), "sty" | "cls" | "cfg" | "def");
                Some(self.load_tex_file(name).is_ok()).filter(|&exists| exists || !is_package)
            }
            _ => return None,
        };
        Some(self.scan_branches(command.start..self.get_offset(rest), value, &[true, false]))
    }
}
