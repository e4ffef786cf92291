//! `check --baseline` and `--update-baseline`: reads, applies and writes the baseline file.

use super::atomic_write::{WriteError, replace_file};
use super::file_reader::{ReadError, get_directory, read_utf8};
use super::output;
use crate::check::outcome::FileOutcome;
use crate::report::baseline::{Baseline, ParseError, collect_findings, iter_entries, suppress_findings};
use crate::report::{collapse_whitespace, escape_path, format_count};
use std::collections::HashSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// Without `--verbose`, further stale entries are only counted.
const MAX_LISTED_ENTRIES: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("the baseline {} is missing or empty: pass --update-baseline to write it", escape_path(path))]
    Missing { path: PathBuf },
    #[error("can't read {}: {source}", escape_path(path))]
    Parse { path: PathBuf, source: ParseError },
    #[error(transparent)]
    Serialize(#[from] toml::ser::Error),
    #[error("can't write {}: {source}", escape_path(path))]
    Write { path: PathBuf, source: WriteError },
}

pub struct BaselineFile {
    path: PathBuf,
    directory: PathBuf,
    baseline: Baseline,
}

impl BaselineFile {
    /// With `may_create`, a missing or empty file is an empty baseline. No other file is ever overwritten.
    pub fn open(path: &Path, may_create: bool) -> Result<Self, BaselineError> {
        let text = if path.exists() { read_utf8(path)? } else { String::new() };
        let baseline = match text.trim() {
            "" if may_create => Baseline::default(),
            "" => return Err(BaselineError::Missing { path: path.into() }),
            _ => Baseline::parse(&text).map_err(|source| BaselineError::Parse { path: path.into(), source })?,
        };
        Ok(BaselineFile { path: path.to_owned(), directory: get_directory(path), baseline })
    }

    /// The same from any working directory.
    fn get_key(&self, path: &Path) -> String {
        let resolved = match path.canonicalize() {
            Ok(directory) if directory.is_dir() => directory,
            _ => get_directory(path).join(path.file_name().unwrap_or_default()),
        };
        let relative = pathdiff::diff_paths(&resolved, &self.directory).unwrap_or(resolved);
        relative.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    /// The recorded files that are deleted, or that the search of `searched_paths` no longer finds.
    fn find_removed_files(&self, files: &[FileOutcome], searched_paths: &[PathBuf]) -> Vec<String> {
        let checked: HashSet<_> = files.iter().map(|file| self.get_key(Path::new(&file.path))).collect();
        let searched: Vec<_> = searched_paths.iter().map(|path| self.get_key(path)).collect();
        let is_searched = |key: &str| {
            searched.iter().any(|prefix| Path::new(key).strip_prefix(prefix).is_ok_and(|rest| !rest.starts_with("..")))
        };
        let is_removed =
            |key: &&String| !checked.contains(*key) && (is_searched(key) || !self.directory.join(key).exists());
        self.baseline.files.keys().filter(is_removed).cloned().collect()
    }

    /// Records the findings of `files`, and keeps the entries of files that were not checked.
    pub fn update(&mut self, files: &[FileOutcome], searched_paths: &[PathBuf]) -> Result<(), BaselineError> {
        for key in self.find_removed_files(files, searched_paths) {
            self.baseline.files.remove(&key);
        }
        for file in files {
            self.baseline.files.insert(self.get_key(Path::new(&file.path)), collect_findings(file));
        }
        self.baseline.files.retain(|_, findings| !findings.is_empty());

        replace_file(&self.path, self.baseline.render()?.as_bytes(), None)
            .map_err(|source| BaselineError::Write { path: self.path.clone(), source })
    }

    /// Silences the recorded findings of `files`.
    pub fn apply(&self, files: &mut [FileOutcome], searched_paths: &[PathBuf]) -> BaselineReport {
        let mut report = BaselineReport { name: escape_path(&self.path), ..BaselineReport::default() };
        let describe =
            |key: &str, code: &str, text: &str| collapse_whitespace(&format!("{}: {code}: {text}", escape_path(key)));
        for key in self.find_removed_files(files, searched_paths) {
            let entries = iter_entries(&self.baseline.files[&key]);
            report.stale_entries.extend(entries.map(|(code, text)| describe(&key, code, text)));
        }
        for file in files {
            let key = self.get_key(Path::new(&file.path));
            let Some(recorded) = self.baseline.files.get(&key) else { continue };
            let stale = suppress_findings(file, recorded);
            report.matched_count += iter_entries(recorded).count() - stale.len();
            report.stale_entries.extend(stale.iter().map(|(code, text)| describe(&key, code, text)));
        }
        report
    }
}

#[derive(Default)]
pub struct BaselineReport {
    name: String,
    matched_count: usize,
    stale_entries: Vec<String>,
}

impl BaselineReport {
    /// Writes to standard error, which keeps JSON and SARIF output valid.
    pub fn print(&self, verbose: bool) {
        let BaselineReport { name, matched_count, stale_entries } = self;
        output::print_message(
            "note",
            format!("{} recorded in {name} and not reported", format_count(*matched_count, "finding")),
        );
        if stale_entries.is_empty() {
            return;
        }
        let listed_count = if verbose { usize::MAX } else { MAX_LISTED_ENTRIES };
        let mut list: String = stale_entries.iter().take(listed_count).map(|entry| format!("\n  {entry}")).collect();
        if stale_entries.len() > listed_count {
            list += &format!("\n  and {} more: pass --verbose to see them", stale_entries.len() - listed_count);
        }
        let (findings, ending) =
            (format_count(stale_entries.len(), "finding"), if stale_entries.len() == 1 { "s" } else { "" });
        output::print_message(
            "warning",
            format!("{findings} of {name} no longer occur{ending}: pass --update-baseline{list}"),
        );
    }
}
