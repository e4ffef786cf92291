//! `derivcheck lsp`

use super::file_reader::{MAX_FILE_BYTES, get_directory};
use super::output::{self, Status};
use super::project::{Project, ProjectError};
use crate::check::isolation::catch_panic;
use crate::check::outcome::FileOutcome;
use crate::check::{self, Options};
use crate::document::ScanError;
use crate::lsp::{self, Job};
use crate::parallel;
use std::collections::HashMap;
use std::path::PathBuf;

/// The open projects, by root and the editor's givens.
type ProjectCache = HashMap<(PathBuf, Vec<String>), Project>;

#[derive(Debug, thiserror::Error)]
enum JobError {
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("this file is not checked: it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("this file is not checked: {0}")]
    Malformed(#[from] ScanError),
}

pub fn run() -> Status {
    let mut projects = ProjectCache::new();
    match lsp::serve(parallel::STACK_BYTES, move |job| Ok(catch_panic(|| check_job(job, &mut projects))??)) {
        Ok(was_shut_down) => Status::failed_if(!was_shut_down),
        Err(error) => output::print_error(format!("the connection to the editor failed: {error}")),
    }
}

/// `None` for a file that its project excludes. A project is kept until a file that it has used changes.
fn check_job(job: &Job, projects: &mut ProjectCache) -> Result<Option<FileOutcome>, JobError> {
    let directory = get_directory(&job.path);
    let mut workspaces = job.settings.directories.iter().filter_map(|workspace| workspace.canonicalize().ok());
    let default_root =
        workspaces.find(|workspace| directory.starts_with(workspace)).unwrap_or_else(|| directory.clone());
    let (root, givens) = (Project::find_root(&directory, &default_root), &job.settings.given);
    let key = (root.to_owned(), givens.clone());
    let cached = projects.remove(&key).filter(|project| !project.is_stale());
    let project = cached.map_or_else(|| Project::open(root, givens, None), Ok)?;
    let project = &*projects.entry(key).or_insert(project);
    if project.excludes_file(&directory.join(job.path.file_name().unwrap_or_default())) {
        return Ok(None);
    }
    if job.text.len() > MAX_FILE_BYTES {
        return Err(JobError::TooLarge);
    }
    let Project { config, workspace, .. } = project;
    let options = Options {
        config,
        strict: job.settings.strict,
        readings: job.explains,
        workspace,
        cache: Some(&job.cache),
        thread_count: 1,
    };
    Ok(Some(check::check_file(&job.path.to_string_lossy(), job.text.clone(), &options)?))
}
