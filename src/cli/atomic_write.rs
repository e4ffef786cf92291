//! Replaces a file in one step, so that a reader or an interrupt sees all of the old bytes or all of the new.

use super::file_reader::get_directory;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotRegularFile,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it changed on disk during the check")]
    ConcurrentChange,
}

/// Keeps the permissions and the owner, and writes through a symbolic link. With `expected` bytes, it fails unless
/// the file still has them.
pub fn replace_file(path: &Path, bytes: &[u8], expected: Option<&[u8]>) -> Result<(), WriteError> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // A new file gets the usual permissions, which a temporary file would not.
    let mut temporary = tempfile::Builder::new().make_in(get_directory(&path), |path| File::create_new(path))?;
    if let Ok(metadata) = path.metadata() {
        if !metadata.is_file() {
            return Err(WriteError::NotRegularFile);
        }
        if metadata.permissions().readonly() {
            return Err(WriteError::ReadOnly);
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may set another owner. Any other user's write makes the file their own, as in an editor.
            let _ = fchown(temporary.as_file(), None, Some(metadata.gid()));
            let _ = fchown(temporary.as_file(), Some(metadata.uid()), None);
        }
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    if let Some(expected) = expected
        && fs::read(&path)? != expected
    {
        return Err(WriteError::ConcurrentChange);
    }
    temporary.persist(path).map(drop).map_err(|failure| failure.error.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_on_disk_is_not_written() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.md");
        fs::write(&path, "edited meanwhile").unwrap();
        let error = replace_file(&path, b"fixed", Some(b"original")).unwrap_err();
        assert!(matches!(error, WriteError::ConcurrentChange));
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited meanwhile");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
