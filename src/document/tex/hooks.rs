//! Code that LaTeX stores and runs later: package options and `\AtBeginDocument`.

use super::arguments::{take_braced, take_if};
use crate::document::Format;
use crate::document::scanner::Scanner;
use std::ops::Range;

impl Scanner<'_, '_> {
    /// Reads the command that stores or runs such code, if this is one.
    pub(super) fn execute_hook(&mut self, command: Range<usize>) -> Option<usize> {
        let mut rest = &self.source[command.end..];
        match &self.source[command.clone()] {
            "\\AtBeginDocument" | "\\AtEndPreamble" | "\\AfterPreamble" | "\\AtEndOfPackage" | "\\AtEndOfClass" => {
                // It also runs now, since a header or a package that is read alone has no `\begin{document}`.
                let code = take_braced(&mut rest)?;
                self.run_code(code);
                if self.context.scopes.undecided_depth == 0 && !self.source[command.clone()].contains("Of") {
                    self.context.document_hooks.push(code.to_owned());
                }
            }
            "\\DeclareOption" => {
                let name = if take_if(&mut rest, "*") { "*" } else { take_braced(&mut rest)? };
                self.context.scopes.set_property("option", name, take_braced(&mut rest)?);
            }
            "\\ExecuteOptions" => self.run_options(take_braced(&mut rest)?),
            "\\ProcessOptions" => self.run_options(&self.context.package_options.clone()),
            "\\PassOptionsToPackage" | "\\PassOptionsToClass" => {
                self.context.package_options += &format!(",{}", take_braced(&mut rest)?);
            }
            _ => return None,
        }
        Some(self.blank_range(command.start..self.get_offset(rest)))
    }

    pub(super) fn run_document_hooks(&mut self) {
        std::mem::take(&mut self.context.document_hooks).iter().for_each(|code| self.run_code(code));
    }

    fn run_options(&mut self, names: &str) {
        if self.context.charge_work(names.len()).is_ok() {
            for name in names.split(',') {
                let code = self.context.scopes.get_property("option", name.trim()).map(str::to_owned);
                code.into_iter().for_each(|code| self.run_code(&code));
            }
        }
    }

    fn run_code(&mut self, code: &str) {
        // Past a limit, the next include or macro reports it.
        _ = self.context.execute_definitions(code, Format::Latex, false);
    }
}
