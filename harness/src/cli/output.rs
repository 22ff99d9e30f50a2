//! Printing to stdout and stderr, and writing to a path where `-` means stdout.
//!
//! What is printed here may hold a server's text, so GitHub Actions must find no command in it.

use crate::base::blocking::Blocking;
use crate::base::error::{Error, Result};
use crate::base::json::Pieces;
use crate::base::secrets::redact;
use crate::base::{files, text};
use crate::report::Syntax;
use crate::report::github::without_commands;
use std::io::{self, ErrorKind, Write};
use std::iter::once;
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

fn write_to_stdout(mut stdout: impl Write, text: impl AsRef<[u8]>) -> Result<()> {
    let written = stdout.write_all(text.as_ref());
    unless_reader_has_gone(written.and_then(|()| stdout.flush()))
}

/// It is no error if the reader of stdout has gone, as after `| head`.
fn unless_reader_has_gone(written: io::Result<()>) -> Result<()> {
    match written {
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
    write_pieces(path, Box::new(once(content.to_owned())), syntax)
}

/// As [`write_or_print`], for a text that is made while it is written.
pub(super) fn write_pieces(
    path: Option<&Path>,
    mut pieces: Pieces<'_>,
    syntax: Syntax,
) -> Result<()> {
    let file = path.filter(|path| !means_stdout(path));
    let may_be_shown = file.is_none_or(may_be_a_stream);
    let fill = &mut |target: &mut dyn Write| {
        pieces.try_for_each(|piece| {
            if may_be_shown {
                target.write_all(without_commands(&piece, syntax).as_bytes())
            } else {
                target.write_all(piece.as_bytes())
            }
        })
    };
    match file {
        Some(path) => files::write_with(path, fill),
        None => unless_reader_has_gone(files::fill_buffered(&mut Blocking(io::stdout()), fill)),
    }
}

/// Such as /dev/stdout or /proc/self/fd/2.
fn may_be_a_stream(path: &Path) -> bool {
    path.starts_with("/dev") || path.starts_with("/proc")
}
