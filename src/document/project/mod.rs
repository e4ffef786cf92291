//! The files around a document, and the macros that it takes from them.

mod books;
mod fallback;
mod index;
mod script;
mod settings;
mod site;
mod yaml;

pub(super) use fallback::add_fallback_macros;
pub(super) use script::{read_page, read_script};
pub(super) use settings::read_settings;
pub(super) use yaml::parse_yaml;

use super::context::Context;
use super::error::IncludeError;
use super::{Format, get_extension};
use crate::syntax::Macros;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct SourceFile {
    /// The same for every way to name the file.
    pub path: PathBuf,
    pub text: String,
}

/// The files of one project. No method gives access to anything outside it.
pub trait FileSystem: Send + Sync {
    fn get_root(&self) -> &Path;

    /// The path under which [`FileSystem::read_file`] gives the file that is checked as `name`.
    fn resolve_name(&self, name: &str) -> PathBuf;

    /// `Ok(None)` if there is no such file.
    fn read_file(&self, path: &Path) -> Result<Option<SourceFile>, IncludeError>;

    /// The length in bytes of a listed file.
    fn get_length(&self, path: &Path) -> u64;

    /// The files at any depth below `directory`, in a fixed order.
    fn list_files(&self, directory: &Path) -> Vec<PathBuf>;
}

struct NoFiles;

impl FileSystem for NoFiles {
    fn get_root(&self) -> &Path {
        Path::new("")
    }

    fn resolve_name(&self, name: &str) -> PathBuf {
        name.into()
    }

    fn read_file(&self, _: &Path) -> Result<Option<SourceFile>, IncludeError> {
        Err(IncludeError::NoFileSystem)
    }

    fn get_length(&self, _: &Path) -> u64 {
        0
    }

    fn list_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Computes the value for a path once, even if several threads ask for it.
struct Cache<V>(Mutex<FxHashMap<PathBuf, Arc<OnceLock<Arc<V>>>>>);

impl<V> Cache<V> {
    fn new() -> Self {
        Cache(Mutex::default())
    }

    fn get_or_compute(&self, path: &Path, compute: impl FnOnce() -> V) -> Arc<V> {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_default().clone();
        cell.get_or_init(|| Arc::new(compute())).clone()
    }
}

/// A project's files, and what has been derived from them so far. Each part is computed when a document first needs it.
pub struct Workspace {
    files: Arc<dyn FileSystem>,
    /// Those of `derivcheck.toml`.
    configured_macros: Macros,
    all_paths: OnceLock<Vec<PathBuf>>,
    latex_roots: OnceLock<Vec<PathBuf>>,
    index: OnceLock<index::MacroIndex>,
    /// By root file.
    books: Cache<books::Book>,
    /// By directory.
    sites: Cache<site::Site>,
}

impl Default for Workspace {
    fn default() -> Self {
        Workspace::new(Arc::new(NoFiles), Macros::default())
    }
}

impl Workspace {
    pub fn new(files: Arc<dyn FileSystem>, configured_macros: Macros) -> Self {
        Workspace {
            files,
            configured_macros,
            all_paths: OnceLock::new(),
            latex_roots: OnceLock::new(),
            index: OnceLock::new(),
            books: Cache::new(),
            sites: Cache::new(),
        }
    }

    pub(super) fn read_file(&self, path: &Path) -> Result<Option<SourceFile>, IncludeError> {
        self.files.read_file(path)
    }

    /// For a file that need not exist or be readable.
    fn find_file(&self, path: &Path) -> Option<SourceFile> {
        self.files.read_file(path).ok().flatten()
    }

    fn list_all_files(&self) -> &[PathBuf] {
        self.all_paths.get_or_init(|| self.files.list_files(self.files.get_root()))
    }

    /// The directories from that of `file` up to the project's.
    pub(super) fn iter_ancestors<'p>(&'p self, file: &'p Path) -> impl Iterator<Item = &'p Path> {
        file.ancestors().skip(1).take_while(|directory| directory.starts_with(self.files.get_root()))
    }

    /// The state in which the project's own tools start to read the file `name`.
    pub(super) fn create_context(&self, name: &str, text: &str) -> Context<'_> {
        let path = self.files.resolve_name(name);
        if Format::of(name) == Format::Latex {
            return self.create_latex_context(&path, text);
        }
        let site = self.get_site(path.parent().unwrap_or(Path::new("")));
        let book_macros = (get_extension(name) == "rmd").then(|| self.find_bookdown_macros(&path)).flatten();
        let mut context = Context::new(self, &path, book_macros.unwrap_or_else(|| site.macros.clone()));
        (context.is_myst, context.is_math_default_role) = (site.is_myst, site.is_math_default_role);
        context
    }
}
