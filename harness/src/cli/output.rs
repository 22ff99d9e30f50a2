//! Printing to stdout and stderr, and writing to a path where `-` means stdout.
//!
//! What is printed here may hold a server's text, so GitHub Actions must find no command in it.

use crate::base::blocking::Blocking;
use crate::base::error::{Error, Result};
use crate::base::secrets::redact;
use crate::base::{files, text};
use crate::report::Syntax;
use crate::report::github::without_commands;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::OnceLock;

/// The first failure to print, as on a full disk. The command goes on, and writes its files.
static STDOUT_FAILURE: OnceLock<Error> = OnceLock::new();

/// Prints to stdout, without colours where they are not wanted.
pub(super) fn print(text: &str) {
    print_commands(&without_commands(text, Syntax::Text));
}

/// As [`print`], for lines that GitHub Actions is meant to obey.
pub(super) fn print_commands(lines: &str) {
    if let Err(error) = write_to_stdout(colored_stdout(), lines) {
        STDOUT_FAILURE.get_or_init(|| error);
    }
}

/// Prints what `source` gives, as it is and as it comes.
#[cfg(unix)]
pub(super) fn print_all(mut source: impl io::Read) {
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = source.read(&mut chunk) {
        if let Err(error) = write_to_stdout(Blocking(io::stdout()), &chunk[..length]) {
            STDOUT_FAILURE.get_or_init(|| error);
        }
    }
}

#[cfg(unix)]
fn colored_stdout() -> impl Write {
    let stream: Box<dyn Write> = Box::new(Blocking(io::stdout()));
    anstream::AutoStream::new(stream, anstream::AutoStream::choice(&io::stdout()))
}

/// A console's colours are turned on through its own handle.
#[cfg(not(unix))]
fn colored_stdout() -> impl Write {
    anstream::stdout()
}

/// An error if some of what was printed has been lost.
pub(super) fn check_printed() -> Result<()> {
    STDOUT_FAILURE.get().cloned().map_or(Ok(()), Err)
}

/// It is no error if the reader has gone, as after `| head`.
fn write_to_stdout(mut stdout: impl Write, text: impl AsRef<[u8]>) -> Result<()> {
    match stdout
        .write_all(text.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::cannot("write to stdout", error))
        }
        _ => Ok(()),
    }
}

/// As [`print`], to stderr.
pub(super) fn print_to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(without_commands(text, Syntax::Text).as_bytes());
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

pub(super) fn warn(doubt: &Error) {
    let tone = anstyle::AnsiColor::Yellow.on_default().bold();
    print_to_stderr(&format!("{tone}warning{tone:#}: "));
    remark(&doubt.to_string());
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
pub(super) fn write_or_print(path: Option<&Path>, content: &str, syntax: Syntax) -> Result<()> {
    match path {
        Some(path) if may_be_a_stream(path) => {
            files::write(path, &without_commands(content, syntax))
        }
        Some(path) if !means_stdout(path) => files::write(path, content),
        _ => write_to_stdout(
            Blocking(io::stdout()),
            without_commands(content, syntax).as_bytes(),
        ),
    }
}

/// Such as /dev/stdout or /proc/self/fd/2.
fn may_be_a_stream(path: &Path) -> bool {
    path.starts_with("/dev") || path.starts_with("/proc")
}
