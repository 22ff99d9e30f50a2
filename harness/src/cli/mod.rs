//! Arguments in, exit code out.

mod cargo_test;
mod config;
mod demo;
mod diff;
mod explain;
mod fix;
mod init;
mod job;
mod lint;
mod mcp_config;
mod printing;
mod reports;
mod rerun;
mod run;
mod serve;
mod shapes;
mod snapshot;
mod target;

use crate::base::error::{Error, Result};
use clap::{CommandFactory as _, Parser, Subcommand};
use std::io::Write as _;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  mcp-conform demo
  mcp-conform run -- npx -y @modelcontextprotocol/server-everything
  mcp-conform run --cases my-cases/ --junit reports/junit.xml -- python server.py
  mcp-conform run --profile all --url http://localhost:3000/mcp
  mcp-conform snapshot -o tools.json -- node server.js
  mcp-conform diff tools.json -- node server.js

Exit status: 0 nothing failed, 1 something failed or could not be judged, 2 nothing could be tested.";

/// Conformance tests for Model Context Protocol servers
#[derive(Parser)]
#[command(name = "mcp-conform", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run cases against a server, print the results and write reports
    Run(Box<run::Args>),
    /// Save a server's tool list
    Snapshot(snapshot::Args),
    /// Say what changed between two tool lists, and whom it breaks
    Diff(diff::Args),
    /// Write the tool list with schemas that mean the same and that more clients read
    Fix(fix::Args),
    /// Show one case or client: what, why, sources, the fix and examples
    Explain(explain::Args),
    /// Check case files and run their examples, with no server
    Lint(lint::Args),
    /// Write a config, a snapshot and starter cases for a server
    Init(init::Args),
    /// Run against a faulty and a sound built-in server, with nothing installed
    Demo(demo::Args),
    /// Print the JSON Schema of case files, for editors
    Schema,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Be one of the built-in servers
    #[command(hide = true)]
    Serve(serve::Args),
    /// Judge the shape of lone messages
    #[command(hide = true)]
    Shapes,
}

pub(crate) fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::main(*args),
        Command::Snapshot(args) => snapshot::main(&args),
        Command::Diff(args) => diff::main(&args),
        Command::Fix(args) => fix::main(&args),
        Command::Explain(args) => explain::main(&args),
        Command::Lint(args) => lint::main(&args),
        Command::Init(args) => init::main(&args),
        Command::Demo(args) => demo::main(&args),
        Command::Shapes => shapes::main(),
        Command::Serve(args) => serve::main(&args),
        Command::Schema => write_or_print(None, crate::case::FORMAT_SCHEMA).map(|()| 0),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mcp-conform", &mut script);
            print(&String::from_utf8_lossy(&script));
            Ok(0)
        }
    };
    exit_code(outcome)
}

pub(crate) fn test(options: impl Iterator<Item = std::ffi::OsString>) -> ExitCode {
    exit_code(cargo_test::main(options))
}

fn exit_code(outcome: Result<u8>) -> ExitCode {
    ExitCode::from(outcome.unwrap_or_else(|error| {
        complain(&error);
        2
    }))
}

/// A reader that has gone, such as `head`, is no error. Colours are dropped where they are not wanted.
fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// For remarks that must not mix with a command's output.
fn remark(text: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{}",
        crate::base::text::visible_lines(&crate::base::secrets::redact(text))
    );
}

fn complain(error: &Error) {
    let tone = anstyle::AnsiColor::Red.on_default().bold();
    let _ = write!(anstream::stderr(), "{tone}error{tone:#}: ");
    remark(&error.to_string());
}

/// Writes to `path`, or prints where there is none or it is `-`.
fn write_or_print(path: Option<&std::path::Path>, content: &str) -> Result<()> {
    match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => crate::base::files::write(path, content),
        None => std::io::stdout()
            .write_all(content.as_bytes())
            .or_else(|error| match error.kind() {
                std::io::ErrorKind::BrokenPipe => Ok(()),
                _ => Err(Error::cannot("write to stdout", error)),
            }),
    }
}

fn key_value(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(key, _)| !key.is_empty());
    pair.map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or_else(|| "write it as NAME=VALUE".to_owned())
}
