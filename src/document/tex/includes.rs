//! `\input`, `\usepackage` and the includes of other formats.

use super::arguments::{skip_space, take_braced, take_if, take_optional};
use crate::document::error::NamedIncludeError;
use crate::document::project::SourceFile;
use crate::document::scanner::{Dialect, Scanner};
use crate::document::{Document, Format, IncludeError};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub fn is_include(name: &str) -> bool {
    matches!(name, "\\input" | "\\include" | "\\subfile" | "\\subfileinclude" | "\\InputIfFileExists")
        || is_import(name)
}

fn is_import(name: &str) -> bool {
    matches!(name, "\\import" | "\\subimport" | "\\inputfrom" | "\\subinputfrom" | "\\includefrom" | "\\subincludefrom")
}

impl Scanner<'_, '_> {
    /// Reads the command that includes a file or loads packages, if this is one.
    pub(super) fn execute_include(&mut self, command: Range<usize>) -> Option<usize> {
        let (keyword, mut rest) = (&self.source[command.clone()], &self.source[command.end..]);
        let (prefix, extension) = match keyword {
            "\\usepackage" | "\\RequirePackage" | "\\RequirePackageWithOptions" => ("", "sty"),
            "\\documentclass" | "\\LoadClass" | "\\LoadClassWithOptions" => ("", "cls"),
            "\\usetheme" => ("beamertheme", "sty"),
            _ if is_include(keyword) => return self.execute_input(command),
            _ => return None,
        };
        let outer_length = self.context.package_options.len();
        self.context.package_options +=
            &format!(",{}", super::strip_comments(take_optional(&mut rest).unwrap_or_default()));
        for package in super::strip_comments(take_braced(&mut rest)?).split(',') {
            // A package that is not in the project is installed with TeX.
            if let Ok(file) = self.load_tex_file(&format!("{prefix}{}.{extension}", package.trim()))
                && self.context.loaded_packages.insert(file.path.clone())
            {
                _ = self.context.execute_file(file, Format::Latex);
            }
        }
        if extension != "cls" {
            self.context.package_options.truncate(outer_length);
        }
        Some(self.blank_range(command.start..self.get_offset(rest)))
    }

    fn execute_input(&mut self, command: Range<usize>) -> Option<usize> {
        let (keyword, mut rest) = (&self.source[command.clone()], &self.source[command.end..]);
        take_if(&mut rest, "*");
        let directory = if is_import(keyword) { take_braced(&mut rest)?.trim() } else { "" };
        let is_bare = keyword == "\\input" && self.dialect == Dialect::Latex && !skip_space(rest).starts_with('{');
        let name = if is_bare { take_bare_name(&mut rest)? } else { take_braced(&mut rest)? };
        let range = command.start..self.get_offset(rest);
        let name = Path::new(directory).join(name.trim().trim_matches('"')).to_string_lossy().into_owned();
        let result = match self.load_tex_file(&name) {
            Ok(file) => self.execute_tex_file(keyword, file, &name, directory),
            Err(_) if keyword == "\\InputIfFileExists" => return Some(self.blank_range(range)),
            Err(cause) => Err(cause),
        };
        let extension = if Path::new(&name).extension().is_some() { "" } else { ".tex" };
        self.report_include(&format!("{name}{extension}"), result, range.clone());
        Some(self.blank_range(range))
    }

    fn execute_tex_file(
        &mut self,
        keyword: &str,
        mut file: SourceFile,
        name: &str,
        directory: &str,
    ) -> Result<Document, IncludeError> {
        let (is_subfile, directory_count) = (keyword.starts_with("\\subfile"), self.context.search_directories.len());
        if is_subfile || is_import(keyword) {
            // The directory argument, as it was resolved.
            let below = Path::new(name).strip_prefix(directory).map_or(1, |below| below.components().count());
            let directory = file.path.ancestors().nth(if is_subfile { 1 } else { below });
            self.context.search_directories.extend(directory.map(PathBuf::from));
        }
        // The subfiles package skips the preamble, and keeps the definitions in the body local.
        let scope = self.context.scopes.begin_scope();
        if let Some(start) = file.text.find("\\begin{document}").filter(|_| is_subfile) {
            file.text.drain(..start);
        }
        let result = self.context.execute_file(file, Format::Latex);
        if is_subfile {
            self.context.scopes.end_scope(scope);
        }
        self.context.search_directories.truncate(directory_count);
        result
    }

    /// TeX tries the name with `.tex` first, also in the directories of `\input@path`.
    pub(super) fn load_tex_file(&mut self, name: &str) -> Result<SourceFile, IncludeError> {
        let scopes = &self.context.scopes;
        let expanded = name.contains('\\').then(|| scopes.macros.expand_text(name)).flatten();
        let name = expanded.as_deref().unwrap_or(name);
        let mut input_path = scopes.get_body("\\input@path").unwrap_or_default();
        let directories = [""].into_iter().chain(std::iter::from_fn(|| take_braced(&mut input_path)).take(16));
        let names = directories.flat_map(|directory| [format!("{directory}{name}.tex"), format!("{directory}{name}")]);
        let names: Vec<_> = names.collect();
        self.context.load_file(&names)
    }

    /// Takes the macros of the file that a directive, a shortcode or a chunk includes.
    pub fn include_markup(&mut self, name: &str, range: Range<usize>) {
        let result = self.context.include_by_name(name);
        self.report_include(name, result, range);
    }

    fn report_include(&mut self, name: &str, result: Result<Document, IncludeError>, range: Range<usize>) {
        let message = match result {
            Err(source) => Some(NamedIncludeError { name: name.into(), source }.to_string()),
            Ok(included) => {
                if included.has_display() {
                    let message =
                        format!("only macros are taken from `{name}`: to check its steps, name it or its directory");
                    self.add_note(message, range.clone());
                }
                included.source_messages.first().map(|first| format!("in `{name}`: {}", first.message))
            }
        };
        let source_message = message.map(|message| self.make_source_message(message, range));
        self.document.source_messages.extend(source_message);
    }
}

/// The file of TeX's own `\input macros`.
fn take_bare_name<'t>(rest: &mut &'t str) -> Option<&'t str> {
    let text = rest.strip_prefix(' ')?.trim_start_matches(' ');
    let name;
    (name, *rest) = text.split_at(text.find([' ', '\n', '\\', '%', '}']).unwrap_or(text.len()));
    Some(name).filter(|name| !name.is_empty())
}
