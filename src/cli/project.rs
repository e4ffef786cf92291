//! The project that a file belongs to: its top directory and its `derivcheck.toml`.

use super::explain::{UnknownCodeError, parse_code};
use super::file_reader::{ReadError, read_utf8};
use super::project_files::ProjectFiles;
use crate::document::{Config, ConfigError, Workspace};
use crate::report::escape_path;
use encoding_rs::Encoding;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CONFIG_NAME: &str = "derivcheck.toml";
/// What marks the top directory for Quarto, MyST, bookdown, Jupyter Book, MkDocs, mdBook, Obsidian and latexmk.
const TOOL_MARKERS: [&str; 8] =
    ["_quarto.yml", "myst.yml", "_bookdown.yml", "_toc.yml", "mkdocs.yml", "book.toml", ".obsidian", "latexmkrc"];

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("in {}: {source}", escape_path(path))]
    InvalidConfig { path: PathBuf, source: Box<ConfigError> },
    #[error("in {}: {source}", escape_path(path))]
    UnknownCode { path: PathBuf, source: UnknownCodeError },
    #[error("in {}: {source}", escape_path(path))]
    InvalidExclude { path: PathBuf, source: ignore::Error },
    /// A given of the call, not of the configuration.
    #[error(transparent)]
    InvalidGiven(#[from] ConfigError),
}

pub struct Project {
    root: PathBuf,
    pub config: Config,
    pub workspace: Workspace,
    files: Arc<ProjectFiles>,
    excludes: Gitignore,
}

impl Project {
    /// The root for a file in `directory`: the nearest directory with a configuration or a repository. Without one, it
    /// is `fallback`, or the nearest directory above that which another tool takes for the top of its project.
    pub fn find_root<'p>(directory: &'p Path, fallback: &'p Path) -> &'p Path {
        let is_root = |directory: &&Path| directory.join(CONFIG_NAME).is_file() || directory.join(".git").exists();
        let is_tool_root = |directory: &&Path| TOOL_MARKERS.iter().any(|name| directory.join(name).exists());
        directory.ancestors().find(is_root).or_else(|| fallback.ancestors().find(is_tool_root)).unwrap_or(fallback)
    }

    /// `encoding` overrides that of the configuration.
    pub fn open(root: &Path, givens: &[String], encoding: Option<&'static Encoding>) -> Result<Project, ProjectError> {
        let path = root.join(CONFIG_NAME);

        let mut config = match path.is_file() {
            true => Config::parse(&read_utf8(&path)?)
                .map_err(|error| ProjectError::InvalidConfig { path: path.clone(), source: error.into() })?,
            false => Config::default(),
        };
        for name in &config.ignore {
            parse_code(name).map_err(|source| ProjectError::UnknownCode { path: path.clone(), source })?;
        }
        config.encoding = encoding.or(config.encoding);
        let files = Arc::new(ProjectFiles::new(root, config.encoding));
        files.watch_file(&path);
        let workspace = Workspace::new(files.clone(), config.macros.clone());
        givens.iter().try_for_each(|given| config.add_given(given))?;
        let make_exclude_error = |source| ProjectError::InvalidExclude { path: path.clone(), source };
        let mut excludes = GitignoreBuilder::new(root);
        for pattern in &config.exclude {
            excludes.add_line(None, pattern).map_err(make_exclude_error)?;
        }
        let excludes = excludes.build().map_err(make_exclude_error)?;
        Ok(Project { root: root.into(), config, workspace, files, excludes })
    }

    /// Whether a file that it has read or looked for has changed since.
    pub fn is_stale(&self) -> bool {
        self.files.has_changed()
    }

    /// `file` has its links resolved.
    pub fn excludes_file(&self, file: &Path) -> bool {
        file.strip_prefix(&self.root)
            .is_ok_and(|file| self.excludes.matched_path_or_any_parents(file, false).is_ignore())
    }
}

/// Opens each project once.
pub struct Projects<'g> {
    givens: &'g [String],
    encoding: Option<&'static Encoding>,
    by_root: HashMap<PathBuf, Result<Arc<Project>, Arc<ProjectError>>>,
}

impl<'g> Projects<'g> {
    pub fn new(givens: &'g [String], encoding: Option<&'static Encoding>) -> Self {
        Projects { givens, encoding, by_root: HashMap::new() }
    }

    pub fn get_or_open(&mut self, directory: &Path, fallback: &Path) -> Result<Arc<Project>, Arc<ProjectError>> {
        let root = Project::find_root(directory, fallback);
        self.by_root
            .entry(root.into())
            .or_insert_with(|| Project::open(root, self.givens, self.encoding).map(Arc::new).map_err(Arc::new))
            .clone()
    }
}
