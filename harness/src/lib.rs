//! A conformance harness for Model Context Protocol servers.

// The layers, from the bottom up. Each imports only those before it; see docs/architecture.md.
mod base;

mod schema;

mod model;

mod talk;

mod case;

mod judge;

mod drive;

mod run;

mod report;

mod cli;

// The built-in servers import nothing from the layers.
#[path = "../../servers-under-test/faulty/mod.rs"]
mod faulty;
#[path = "../../servers-under-test/sound/mod.rs"]
mod sound;

pub use base::error::{Error, ErrorKind, Place};

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// The `mcp-conform` command, on this process's arguments.
pub fn main() -> ExitCode {
    cli::main()
}

/// Checks a case file or folder and runs its examples, as `mcp-conform lint` does.
///
/// Returns the number of examples that ran. An assertion that cannot fail is an error.
pub fn lint(path: impl AsRef<Path>) -> Result<usize, Error> {
    let files = case::from_path(path.as_ref())?;
    case::check_unique_ids(&files)?;
    let mut errors = case::passed_over(&[path.as_ref().to_owned()]);
    errors.extend(case::doubts::in_files(&files));
    let (count, of_examples) = run::examples::check_all(&files)?;
    errors.extend(of_examples);
    Error::all(errors)?;
    Ok(count)
}

/// Makes each case a test under `cargo test` and cargo-nextest.
///
/// `options` are those of `mcp-conform run`. Call it from the `main` of a test target that has
/// `harness = false`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     mcp_conform::test(["--cases", "tests/mcp", "--", "target/debug/my-server"])
/// }
/// ```
pub fn test(options: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    cli::test(options.into_iter().map(Into::into))
}
