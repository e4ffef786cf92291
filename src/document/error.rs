//! Why a text or an included file was not read. Each message follows the name of the file.

/// Why a text was not scanned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScanError {
    #[error("it is not a Jupyter notebook: {0}")]
    InvalidNotebook(serde_json::Error),
    #[error("it is not a Jupyter notebook: it has no `cells`")]
    MissingCells,
    /// Cells are numbered from 1.
    #[error("the source of cell {cell_number} is not text")]
    InvalidCellSource { cell_number: usize },
    #[error("included files and macro bodies exceed {} MiB in total", max_bytes >> 20)]
    WorkLimit { max_bytes: usize },
    #[error("files, macros or branches are nested too deeply")]
    DepthLimit,
}

#[derive(Debug, thiserror::Error)]
pub enum IncludeError {
    #[error(transparent)]
    Scan(#[from] ScanError),
    #[error("it includes itself, by a circle of includes")]
    Cycle,
    #[error("includes are not followed")]
    Disabled,
    #[error("it was not found")]
    NotFound,
    #[error("the library reads no files")]
    NoFileSystem,
    #[error("it lies outside the project, whose top directory a derivcheck.toml would mark")]
    OutsideProject,
    /// The error of a `FileSystem` implementation.
    #[error(transparent)]
    FileSystem(Box<dyn std::error::Error + Send + Sync>),
}

/// An include that failed, with the name by which it was requested.
#[derive(Debug, thiserror::Error)]
#[error("`{name}` was not read: {source}")]
pub struct NamedIncludeError {
    pub name: String,
    pub source: IncludeError,
}
