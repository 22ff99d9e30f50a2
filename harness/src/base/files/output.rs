//! Writing a file so that an interrupted run leaves the old one whole.

use crate::base::error::{Error, Result};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Replaces the file whole, and creates its parent folders.
pub(crate) fn write(path: &Path, content: &str) -> Result<()> {
    let attempt = || match stage(path)? {
        Some((mut staged, target)) => {
            staged.write_all(content.as_bytes())?;
            staged
                .persist(target)
                .map(drop)
                .map_err(|failure| failure.error)
        }
        None => std::fs::OpenOptions::new()
            .append(true)
            .open(path)?
            .write_all(content.as_bytes()),
    };
    attempt().map_err(|error| cannot_write(path, &error))
}

/// Finds a path that cannot be written before a long run does.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    stage(path)
        .map(drop)
        .map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::cannot(format!("write {}", path.display()), error)
}

/// A new file beside the target; none for a device or pipe, which is written to and never replaced.
fn stage(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(std::fs::Metadata::is_dir)
        || path.to_string_lossy().ends_with(std::path::is_separator)
    {
        return Err(io::Error::other("it is a folder"));
    }
    // /dev/stdout can lead to a plain file that the shell holds open.
    if existing.as_ref().is_some_and(|found| !found.is_file())
        || path.starts_with("/dev/fd")
        || path.starts_with("/dev/stdout")
    {
        return Ok(None);
    }
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // `create_new` gives the permissions of an ordinary new file, where tempfile's own are private.
    let staged = tempfile::Builder::new()
        .prefix(".mcp-conform")
        .make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Some((staged, target)))
}
