//! Reads the files of one project, and nothing outside its top directory.

use super::file_reader::{self, get_directory, select_encoding, walk_entries};
use crate::document::{FileSystem, IncludeError, SourceFile};
use encoding_rs::Encoding;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// A loose file's project is its directory, which may hold anything.
const MAX_ENTRY_COUNT: usize = 50_000;

/// The modification time and length of a file or directory, or `None` if there is none.
type Stamp = Option<(SystemTime, u64)>;

pub struct ProjectFiles {
    root: PathBuf,
    encoding: Option<&'static Encoding>,
    /// Every path that has been read, listed or looked for.
    stamps: Mutex<HashMap<PathBuf, Stamp>>,
}

fn get_stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl ProjectFiles {
    pub fn new(root: &Path, encoding: Option<&'static Encoding>) -> Self {
        ProjectFiles { root: root.to_owned(), encoding, stamps: Mutex::default() }
    }

    fn lock_stamps(&self) -> MutexGuard<'_, HashMap<PathBuf, Stamp>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch_file(&self, path: &Path) {
        self.lock_stamps().entry(path.to_owned()).or_insert_with(|| get_stamp(path));
    }

    pub fn has_changed(&self) -> bool {
        self.lock_stamps().iter().any(|(path, stamp)| get_stamp(path) != *stamp)
    }

    /// The path with its links resolved, or `None` if it does not exist.
    fn resolve_path(&self, path: &Path) -> Result<Option<PathBuf>, IncludeError> {
        let check_inside = |path: PathBuf| match path.starts_with(&self.root) {
            true => Ok(path),
            false => Err(IncludeError::OutsideProject),
        };
        let mut normalized = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir { _ = normalized.pop() } else { normalized.push(component) }
        }
        let normalized = check_inside(normalized)?;
        self.watch_file(&normalized);
        normalized.canonicalize().ok().map(check_inside).transpose()
    }
}

impl FileSystem for ProjectFiles {
    fn get_root(&self) -> &Path {
        &self.root
    }

    fn resolve_name(&self, name: &str) -> PathBuf {
        let path = Path::new(name);
        let resolved = get_directory(path).join(path.file_name().unwrap_or_default());
        // Standard input may be given any name.
        if resolved.starts_with(&self.root) { resolved } else { self.root.join(path.file_name().unwrap_or_default()) }
    }

    fn read_file(&self, path: &Path) -> Result<Option<SourceFile>, IncludeError> {
        let Some(path) = self.resolve_path(path)?.filter(|path| path.is_file()) else { return Ok(None) };
        // An undecodable byte in a macro's body makes the formulas that use it unreadable.
        let content = file_reader::read_file(&path, select_encoding(&path, self.encoding));
        let text = content.map_err(|error| IncludeError::FileSystem(error.into()))?.text;
        Ok(Some(SourceFile { path, text: crate::document::normalize_line_endings(text) }))
    }

    fn get_length(&self, path: &Path) -> u64 {
        get_stamp(path).map_or(0, |(_, length)| length)
    }

    fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        let Ok(Some(directory)) = self.resolve_path(directory) else { return Vec::new() };
        let entries = walk_entries(&directory).take(MAX_ENTRY_COUNT).filter_map(Result::ok);
        let is_file = |entry: &ignore::DirEntry| match entry.file_type() {
            Some(file_type) if file_type.is_dir() => {
                self.watch_file(entry.path());
                false
            }
            file_type => file_type.is_some_and(|file_type| file_type.is_file()),
        };
        entries.filter(is_file).map(ignore::DirEntry::into_path).collect()
    }
}
