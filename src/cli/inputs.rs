//! Finds the files that a call names, and checks them in parallel.

use super::args::Files;
use super::content::Content;
use super::file_reader::{self, ReadError, get_directory, is_standard_input, select_encoding, walk_entries};
use super::output;
use super::project::{Project, ProjectError, Projects};
use crate::check::isolation::{AbortError, catch_panic};
use crate::check::outcome::{FileOutcome, Severity};
use crate::check::{self, Options};
use crate::document::ScanError;
use crate::parallel;
use crate::report::escape_path;
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A run that is over by then shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
/// A directory is searched for these. A file that is named explicitly may have any extension.
const EXTENSIONS: [&str; 11] = ["deriv", "md", "markdown", "mdx", "qmd", "rmd", "txt", "tex", "rnw", "rst", "ipynb"];

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("can't search {}", escape_path(.0.to_string()))]
    Search(ignore::Error),
    #[error(transparent)]
    Project(#[from] Arc<ProjectError>),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("can't read {}: {source}", escape_path(path))]
    Malformed { path: PathBuf, source: ScanError },
    #[error("{}: {source}", escape_path(path))]
    Aborted { path: PathBuf, source: AbortError },
}

/// A file to check.
pub struct Source {
    pub path: PathBuf,
    project: Arc<Project>,
    /// Set by [`Source::read`] if the file has undecodable bytes. The rest of it is still checked.
    decoding_error: OnceLock<ReadError>,
    /// How many threads may check its steps.
    thread_count: usize,
}

impl Source {
    /// Reads the file and checks it under this name, whose extension gives its format.
    pub fn check_source(&self, name: &Path, strict: bool, readings: bool) -> Result<FileOutcome, SourceError> {
        let Content { text, has_errors, .. } = self.read(name)?;
        self.check_text(name, text, has_errors, strict, readings)
    }

    pub fn read(&self, name: &Path) -> Result<Content, SourceError> {
        let encoding = select_encoding(name, self.project.config.encoding);
        let content = file_reader::read_file(&self.path, encoding)?;
        if content.has_errors {
            _ = self.decoding_error.set(ReadError::from_undecodable_text(name, &content.text, encoding));
        }
        Ok(content)
    }

    /// Checks `text` as the file's content. `has_errors` says that it had undecodable bytes.
    pub fn check_text(
        &self,
        name: &Path,
        text: String,
        has_errors: bool,
        strict: bool,
        readings: bool,
    ) -> Result<FileOutcome, SourceError> {
        let Project { config, workspace, .. } = &*self.project;
        let first_replacement = text.find(char::REPLACEMENT_CHARACTER).filter(|_| has_errors);
        let mut outcome = check::check_file(
            &name.to_string_lossy(),
            text,
            &Options { config, strict, readings, workspace, cache: None, thread_count: self.thread_count },
        )
        .map_err(|source| SourceError::Malformed { path: name.into(), source })?;
        if let Some(message) =
            outcome.messages.iter_mut().rfind(|message| Some(message.range.start) == first_replacement)
        {
            message.severity = Severity::Error;
        }
        Ok(outcome)
    }
}

/// The files under `paths`, each once and in a fixed order, and what went wrong in the search.
fn find_sources(Files { paths, givens, force_exclude, decoding, .. }: &Files) -> (Vec<Source>, Vec<SourceError>) {
    let (mut sources, mut errors) = (Vec::new(), Vec::<SourceError>::new());
    let (mut projects, mut seen, mut directories) =
        (Projects::new(&givens.given, decoding.encoding), HashSet::new(), HashMap::new());
    for argument in paths {
        let is_directory = !is_standard_input(argument) && argument.is_dir();
        let files: Vec<_> = if is_directory { walk_directory(argument).collect() } else { vec![Ok(argument.clone())] };
        if files.is_empty() {
            output::print_message("warning", format!("{} holds no file to check", escape_path(argument)));
        }
        let default_root = if is_directory {
            argument.canonicalize().unwrap_or_else(|_| argument.clone())
        } else {
            get_directory(argument)
        };
        for file in files {
            let source = file.and_then(|path| {
                let (directory, project) = directories.entry(path.with_file_name("")).or_insert_with(|| {
                    let directory = get_directory(&path);
                    let project = projects.get_or_open(&directory, &default_root);
                    (directory, project)
                });
                let (project, resolved) = (project.clone()?, directory.join(path.file_name().unwrap_or_default()));
                let is_included =
                    !((is_directory || *force_exclude) && project.excludes_file(&resolved)) && seen.insert(resolved);
                Ok(is_included.then_some(Source { path, project, decoding_error: OnceLock::new(), thread_count: 1 }))
            });
            match source {
                Ok(source) => sources.extend(source),
                Err(error) if errors.iter().any(|earlier| earlier.to_string() == error.to_string()) => {}
                Err(error) => errors.push(error),
            }
        }
    }
    (sources, errors)
}

fn walk_directory(directory: &Path) -> impl Iterator<Item = Result<PathBuf, SourceError>> {
    walk_entries(directory).filter_map(|entry| match entry {
        Ok(entry) => {
            let extension = entry.path().extension()?.to_str()?.to_ascii_lowercase();
            let is_included = entry.file_type()?.is_file() && EXTENSIONS.contains(&extension.as_str());
            is_included.then(|| Ok(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_path_buf()))
        }
        Err(error) => Some(Err(SourceError::Search(error))),
    })
}

/// Gives each file threads in proportion to its size, so that one large file does not leave the others idle.
fn distribute_threads(sources: &mut [Source], job_count: usize) {
    let get_size = |source: &Source| source.path.metadata().map_or(0, |metadata| metadata.len()).saturating_add(1);
    let sizes: Vec<u128> = sources.iter().map(get_size).map(u128::from).collect();
    let total_size: u128 = sizes.iter().sum();
    for (source, size) in sources.iter_mut().zip(sizes) {
        source.thread_count = (size * job_count as u128).div_ceil(total_size) as usize;
    }
}

/// Applies `work` to every file. Returns the results in order, and the errors.
pub fn map_sources<R: Send, E: From<SourceError> + Send>(
    files: &Files,
    work: impl Fn(&Source) -> Result<R, E> + Sync,
) -> (Vec<R>, Vec<E>) {
    let (mut sources, search_errors) = find_sources(files);
    distribute_threads(&mut sources, parallel::count_jobs(files.jobs.jobs));
    let (mut results, mut errors) = (Vec::new(), Vec::from_iter(search_errors.into_iter().map(E::from)));
    let (start, source_count, mut bar) = (Instant::now(), sources.len() as u64, None);
    let run_isolated = |source: &Source| {
        catch_panic(|| work(source))
            .map_err(|error| SourceError::Aborted { path: source.path.clone(), source: error })?
    };
    parallel::map_in_order(files.jobs.jobs, sources.iter(), run_isolated, |result| {
        match result {
            Ok(result) => results.push(result),
            Err(error) => errors.push(error),
        }
        if start.elapsed() > PROGRESS_DELAY {
            bar.get_or_insert_with(|| create_progress_bar(source_count))
                .set_position((results.len() + errors.len()) as u64);
        }
        ControlFlow::Continue(())
    });
    let decoding_errors = sources.into_iter().filter_map(|source| source.decoding_error.into_inner());
    errors.extend(decoding_errors.map(|error| SourceError::Read(error).into()));
    bar.iter().for_each(ProgressBar::finish_and_clear);
    (results, errors)
}

/// It draws on standard error, and only if that is a terminal.
fn create_progress_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("checking {bar:40} {pos}/{len} files");
    ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
