//! Printing to stdout and stderr, and writing to a path where `-` means stdout.

use crate::base::error::{Error, Result};
use crate::base::secrets::redact;
use crate::base::{files, text};
use std::io::{ErrorKind, Write as _};
use std::path::Path;

/// Prints to stdout, without colours where they are not wanted.
/// It is no error if the reader has gone, as after `| head`.
pub(super) fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// As [`print`], to stderr.
pub(super) fn print_to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Prints a line that must not mix with a command's output, with its secrets hidden.
pub(super) fn remark(line: &str) {
    print_to_stderr(&(text::visible_lines(&redact(line)) + "\n"));
}

pub(super) fn complain(error: &Error) {
    let tone = anstyle::AnsiColor::Red.on_default().bold();
    print_to_stderr(&format!("{tone}error{tone:#}: "));
    remark(&error.to_string());
}

pub(super) fn means_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The file that `--output` names, once it is known to be writable. `None` means stdout.
pub(super) fn writable_file(option: Option<&Path>) -> Result<Option<&Path>> {
    match option {
        Some(path) if !means_stdout(path) => {
            files::check_writable(path)?;
            Ok(Some(path))
        }
        _ => Ok(None),
    }
}

/// Writes to `path`, or prints where there is none or it is `-`.
pub(super) fn write_or_print(path: Option<&Path>, content: &str) -> Result<()> {
    if let Some(path) = path
        && !means_stdout(path)
    {
        return files::write(path, content);
    }
    match std::io::stdout().write_all(content.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::cannot("write to stdout", error))
        }
        _ => Ok(()),
    }
}
