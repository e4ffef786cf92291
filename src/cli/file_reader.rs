//! Resolves paths, and reads and decodes files.

use super::content::Content;
use crate::document::get_extension;
use crate::report::escape_path;
use encoding_rs::{Encoding, UTF_8};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("can't read {}: {source}", escape_path(path))]
    Io { path: PathBuf, source: io::Error },
    #[error("can't read {}: it is larger than the limit of {} MiB", escape_path(path), MAX_FILE_BYTES >> 20)]
    TooLarge { path: PathBuf },
    #[error(
        "can't read {}: it is binary, or UTF-16 with no byte-order mark (line {line} has a NUL); \
         save it as UTF-8, or pass --encoding",
        escape_path(path)
    )]
    Binary { path: PathBuf, line: usize },
    #[error("{}:{line}: some bytes are not valid {}: {}", escape_path(path), encoding.name(), get_encoding_advice(path))]
    Undecodable { path: PathBuf, line: usize, encoding: &'static Encoding },
}

impl ReadError {
    /// `text` has U+FFFD for the bytes that are invalid in `encoding`.
    pub fn from_undecodable_text(path: &Path, text: &str, encoding: &'static Encoding) -> Self {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
        ReadError::Undecodable { path: path.into(), line, encoding }
    }
}

fn get_encoding_advice(path: &Path) -> &'static str {
    match is_always_utf8(path) {
        true => "save the file as UTF-8",
        false => "name the file's encoding with --encoding, or with the `encoding` key of derivcheck.toml",
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The directory of a file, with every link and `..` resolved.
pub fn get_directory(file: &Path) -> PathBuf {
    let directory = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    directory.canonicalize().unwrap_or_else(|_| directory.into())
}

/// The entries below a directory, in a fixed order, without hidden and ignored ones.
pub fn walk_entries(directory: &Path) -> ignore::Walk {
    // A user's own global ignore list would make their results differ from everyone else's.
    ignore::WalkBuilder::new(directory).require_git(false).git_global(false).sort_by_file_name(Ord::cmp).build()
}

/// These formats fix their encoding, whatever that of the project's documents is.
fn is_always_utf8(path: &Path) -> bool {
    matches!(&*get_extension(path), "ipynb" | "json" | "yml" | "yaml" | "toml" | "snap")
}

pub fn select_encoding(path: &Path, configured: Option<&'static Encoding>) -> &'static Encoding {
    configured.filter(|_| !is_always_utf8(path)).unwrap_or(UTF_8)
}

/// Reads a configuration, a baseline or a snapshot, for which undecodable bytes are fatal.
pub fn read_utf8(path: &Path) -> Result<String, ReadError> {
    let Content { text, has_errors, .. } = read_file(path, UTF_8)?;
    if has_errors { Err(ReadError::from_undecodable_text(path, &text, UTF_8)) } else { Ok(text) }
}

pub fn read_file(path: &Path, encoding: &'static Encoding) -> Result<Content, ReadError> {
    let make_io_error = |source| ReadError::Io { path: path.into(), source };
    let reader: Box<dyn Read> = match is_standard_input(path) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(make_io_error)?),
    };
    let mut bytes = Vec::new();
    if reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(make_io_error)? > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge { path: path.into() });
    }
    let content = Content::decode(bytes, encoding);
    match content.text.split_once('\0') {
        Some((before, _)) => Err(ReadError::Binary { path: path.into(), line: before.split('\n').count() }),
        None => Ok(content),
    }
}
