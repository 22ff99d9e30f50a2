//! Writing a file so that an interrupted run leaves the old one whole.

use crate::base::error::{Error, Result};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf, is_separator};
use tempfile::NamedTempFile;

/// Replaces the file whole, and creates its parent folders.
pub(crate) fn write(path: &Path, content: &str) -> Result<()> {
    try_write(path, content.as_bytes()).map_err(|error| cannot_write(path, &error))
}

/// Finds a path that cannot be written before a long run does.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    prepare(path).map_err(|error| cannot_write(path, &error))?;
    Ok(())
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::cannot(format!("write {}", path.display()), error)
}

enum WriteMethod {
    /// Fill a new file beside the target, then rename it.
    Replace {
        staged: NamedTempFile,
        target: PathBuf,
    },
    /// For a device or a pipe, which must never be replaced.
    Append,
}

fn try_write(path: &Path, content: &[u8]) -> io::Result<()> {
    match prepare(path)? {
        WriteMethod::Replace { mut staged, target } => {
            staged.write_all(content)?;
            staged.persist(target).map_err(|failure| failure.error)?;
            Ok(())
        }
        WriteMethod::Append => OpenOptions::new()
            .append(true)
            .open(path)?
            .write_all(content),
    }
}

fn prepare(path: &Path) -> io::Result<WriteMethod> {
    let existing = fs::metadata(path).ok();
    let is_folder = existing.as_ref().is_some_and(Metadata::is_dir);
    if is_folder || path.to_string_lossy().ends_with(is_separator) {
        return Err(io::Error::other("it is a folder"));
    }
    let is_device_or_pipe = existing.as_ref().is_some_and(|found| !found.is_file());
    // /dev/stdout can lead to a plain file that the shell holds open.
    if is_device_or_pipe || path.starts_with("/dev/fd") || path.starts_with("/dev/stdout") {
        return Ok(WriteMethod::Append);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = match target.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    fs::create_dir_all(folder)?;
    // `create_new` gives the permissions of an ordinary new file, where tempfile's own are private.
    let staged = tempfile::Builder::new()
        .prefix(".mcp-conform")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    Ok(WriteMethod::Replace { staged, target })
}
