//! What the scanners of one document share with those of the files that it includes.

use super::error::{IncludeError, ScanError};
use super::project::{SourceFile, Workspace, read_page};
use super::scanner::{Dialect, Scanner};
use super::tex::Scopes;
use super::{Document, Format, get_extension, notebook};
use crate::syntax::Macros;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// Files, macro bodies and branches inside one another.
const MAX_DEPTH: usize = 64;
/// The bytes of included files and macro bodies that one document may have scanned.
const MAX_WORK: usize = 128 << 20;
/// What scanning a file or a macro body costs besides its length.
const SOURCE_COST: usize = 4096;

/// The state in which a file is included.
#[derive(Clone, Default)]
pub(super) struct InclusionPoint {
    pub macro_version: usize,
    pub search_directories: Vec<PathBuf>,
}

pub(super) struct Context<'w> {
    pub workspace: &'w Workspace,
    pub scopes: Scopes,
    /// From the first file to the current one.
    pub open_files: Vec<PathBuf>,
    /// Where TeX looks for a file, from last to first: the root's directory, then those of `\import`.
    pub search_directories: Vec<PathBuf>,
    pub loaded_packages: FxHashSet<PathBuf>,
    /// The options of the class, and of the package that is being loaded, with commas between them.
    pub package_options: String,
    /// The code to run at `\begin{document}`.
    pub document_hooks: Vec<String>,
    /// The first inclusion of each file.
    pub inclusion_points: FxHashMap<PathBuf, InclusionPoint>,
    /// The macro version at `\begin{document}`.
    pub preamble_version: Option<usize>,
    /// Includes are not followed.
    pub is_isolated: bool,
    /// The file is a LaTeX document or is included by one, so its preamble is known.
    pub has_preamble: bool,
    /// A line that starts with `%` is a comment.
    pub is_myst: bool,
    /// In reStructuredText, text in single backticks is a formula.
    pub is_math_default_role: bool,
    /// The macro that ends the body which was just executed, and takes its arguments from the text after it.
    pub tail_call: Option<String>,
    /// The source is a macro's body.
    pub is_expansion: bool,
    depth: usize,
    work: usize,
}

impl<'w> Context<'w> {
    pub fn new(workspace: &'w Workspace, path: &Path, macros: Macros) -> Self {
        Context {
            workspace,
            scopes: Scopes::new(macros),
            open_files: vec![path.to_owned()],
            search_directories: Vec::new(),
            loaded_packages: FxHashSet::default(),
            package_options: String::new(),
            document_hooks: Vec::new(),
            inclusion_points: FxHashMap::default(),
            preamble_version: None,
            is_isolated: false,
            has_preamble: false,
            is_myst: false,
            is_math_default_role: false,
            tail_call: None,
            is_expansion: false,
            depth: 0,
            work: 0,
        }
    }

    pub fn get_current_file(&self) -> &Path {
        self.open_files.last().map_or(Path::new(""), PathBuf::as_path)
    }

    /// Fails only for a malformed notebook.
    pub fn read_document(&mut self, document: &mut Document, text: &str, format: Format) -> Result<(), ScanError> {
        let dialect = match format {
            Format::Notebook => return notebook::read_notebook(text, document, self),
            Format::Latex => Dialect::Latex,
            Format::RestructuredText => Dialect::RestructuredText,
            Format::Markdown | Format::Derivation => Dialect::Markdown,
        };
        Scanner::append_source(document, text, dialect, self);
        Ok(())
    }

    pub fn charge_work(&mut self, byte_count: usize) -> Result<(), ScanError> {
        self.work += byte_count;
        match byte_count > 0 && self.work > MAX_WORK {
            true => Err(ScanError::WorkLimit { max_bytes: MAX_WORK }),
            false => Ok(()),
        }
    }

    /// On success, [`Context::leave_nested`] must follow.
    pub fn enter_nested(&mut self, byte_count: usize) -> Result<(), ScanError> {
        if self.depth >= MAX_DEPTH {
            return Err(ScanError::DepthLimit);
        }
        self.charge_work(byte_count)?;
        self.depth += 1;
        Ok(())
    }

    pub fn leave_nested(&mut self) {
        self.depth -= 1;
    }

    /// Reads a text for its definitions. The result holds its formulas, which are not part of the document.
    pub fn execute_definitions(
        &mut self,
        text: &str,
        format: Format,
        is_expansion: bool,
    ) -> Result<Document, ScanError> {
        self.enter_nested(text.len() + SOURCE_COST)?;
        let (mut document, was_expansion) =
            (Document::default(), std::mem::replace(&mut self.is_expansion, is_expansion));
        let result = self.read_document(&mut document, text, format);
        self.is_expansion = was_expansion;
        self.leave_nested();
        result.map(|()| document)
    }

    /// Reads an included file for its definitions. Its steps are checked when it is itself the file to check.
    pub fn execute_file(&mut self, file: SourceFile, format: Format) -> Result<Document, IncludeError> {
        if self.open_files.contains(&file.path) {
            return Err(IncludeError::Cycle);
        }
        let macro_version = self.scopes.macros.get_version();
        let point = InclusionPoint { macro_version, search_directories: self.search_directories.clone() };
        self.inclusion_points.entry(file.path.clone()).or_insert(point);
        self.open_files.push(file.path);
        let result = self.execute_definitions(&file.text, format, false);
        self.open_files.pop();
        Ok(result?)
    }

    /// Reads the file that a format other than LaTeX includes. A leading `/` stands for the top of the site.
    pub fn include_by_name(&mut self, name: &str) -> Result<Document, IncludeError> {
        let file = self.load_file(&[name.trim_start_matches('/').to_owned()])?;
        let format = match get_extension(&file.path).as_str() {
            "html" | "htm" | "js" | "jax" => {
                read_page(self, &file.text);
                return Ok(Document::default());
            }
            // reStructuredText includes are often named `.txt` or `.inc`.
            "txt" | "inc" => Format::of(&self.get_current_file().to_string_lossy()),
            _ => Format::of(name),
        };
        self.execute_file(file, format)
    }

    /// Finds the first of `names` in the search directories, or else in the current file's directory or one above.
    pub fn load_file(&mut self, names: &[String]) -> Result<SourceFile, IncludeError> {
        if self.is_isolated {
            return Err(IncludeError::Disabled);
        }
        self.charge_work(SOURCE_COST)?;
        let ancestors = self.workspace.iter_ancestors(self.get_current_file());
        let directories = self.search_directories.iter().rev().map(PathBuf::as_path).chain(ancestors);
        let mut first_error = None;
        for path in directories.flat_map(|directory| names.iter().map(|name| directory.join(name))) {
            match self.workspace.read_file(&path) {
                Ok(Some(file)) => return Ok(file),
                Ok(None) => {}
                Err(cause) => _ = first_error.get_or_insert(cause),
            }
        }
        Err(first_error.unwrap_or(IncludeError::NotFound))
    }
}
