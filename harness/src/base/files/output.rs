//! Writing a file so that an interrupted run leaves the old one whole.

use crate::base::error::{Error, Result};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf, is_separator};
use tempfile::NamedTempFile;

/// Replaces the file whole, and creates its parent folders.
pub(crate) fn write(path: &Path, content: &str) -> Result<()> {
    write_with(path, &mut |file| file.write_all(content.as_bytes()))
}

/// Puts a file's content into the writer that it is given.
pub(crate) type Fill<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

/// As [`write`], for content that is made while it is written.
pub(crate) fn write_with(path: &Path, fill: Fill<'_>) -> Result<()> {
    try_write(path, fill).map_err(|error| cannot_write(path, &error))
}

/// Small pieces are gathered, to save calls to the system.
pub(crate) fn fill_buffered(target: &mut dyn Write, fill: Fill<'_>) -> io::Result<()> {
    let mut buffered = BufWriter::new(target);
    fill(&mut buffered)?;
    buffered.flush()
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

fn try_write(path: &Path, fill: Fill<'_>) -> io::Result<()> {
    match prepare(path)? {
        WriteMethod::Replace { mut staged, target } => {
            fill_buffered(&mut staged, fill)?;
            staged.persist(target).map_err(|failure| failure.error)?;
            Ok(())
        }
        WriteMethod::Append => {
            fill_buffered(&mut OpenOptions::new().append(true).open(path)?, fill)
        }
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
