//! The command line as a whole: which commands there are, and how each ends.

use super::args::RunArgs;
use super::commands::recording::{import, record};
use super::commands::{
    cargo_test, demo, diff, explain, fix, init, lint, login, run, scenarios, serve, shapes,
    snapshot,
};
use super::output;
use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::case::FORMAT_SCHEMA;
use crate::report::Syntax;
use crate::talk::wire::relay;
use clap::{CommandFactory as _, Parser, Subcommand};
use std::ffi::OsString;
use std::process::ExitCode;

/// The exit status of a command that an error stopped.
const NOTHING_TESTED: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  mcp-conform demo
  mcp-conform run -- npx -y @modelcontextprotocol/server-everything
  mcp-conform run --cases my-cases/ --junit reports/junit.xml -- python server.py
  mcp-conform run --profile all --url http://localhost:3000/mcp
  mcp-conform snapshot -o tools.json -- node server.js
  mcp-conform diff tools.json -- node server.js

Exit status: 0 nothing failed, 1 something failed or could not be judged, \
2 nothing could be tested.";

/// Conformance tests for Model Context Protocol servers
#[derive(Parser)]
#[command(name = "mcp-conform", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Run cases against a server, print the results and write reports
    Run(Box<RunArgs>),
    /// Test an MCP client, through a driver around its SDK
    Client(Box<scenarios::ClientArgs>),
    /// Test a proxy or gateway: what comes out against what went in
    Proxy(Box<scenarios::ProxyArgs>),
    /// Save a server's tool list
    Snapshot(snapshot::SnapshotArgs),
    /// Say what changed between two tool lists, and whom it breaks
    Diff(diff::DiffArgs),
    /// Write the tool list with schemas that mean the same and that more clients read
    Fix(fix::FixArgs),
    /// Show one case or client: what, why, sources, the fix and examples
    Explain(explain::ExplainArgs),
    /// Check case files and run their examples, with no server
    Lint(lint::LintArgs),
    /// Write a config, a snapshot and starter cases for a server
    Init(init::InitArgs),
    /// Sign in to a server with a browser, for later runs with --oauth
    Login(Box<login::LoginArgs>),
    /// Stand between a client and a server, and write what passes as a case file
    Record(record::RecordArgs),
    /// Write a case file from a log of messages or a HAR file
    Import(import::ImportArgs),
    /// Run against a faulty and a sound built-in server, with nothing installed
    Demo(demo::DemoArgs),
    /// Print the JSON Schema of case files, for editors
    Schema,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Start a built-in MCP server, to try the harness or a client on
    Serve(serve::ServeArgs),
    /// Judge the shape of lone messages
    #[command(hide = true)]
    Shapes,
}

pub(crate) fn main() -> ExitCode {
    if let Some(port) = relay::wanted_port() {
        return relay_to(port);
    }
    secrets::hide_environment();
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => return exit_code(help_or_misuse(&error)),
    };
    let outcome = match command {
        CliCommand::Run(args) => run::main(*args),
        CliCommand::Client(args) => scenarios::main(*args),
        CliCommand::Proxy(args) => scenarios::main(*args),
        CliCommand::Snapshot(args) => snapshot::main(&args),
        CliCommand::Diff(args) => diff::main(&args),
        CliCommand::Fix(args) => fix::main(&args),
        CliCommand::Explain(args) => explain::main(&args),
        CliCommand::Lint(args) => lint::main(&args),
        CliCommand::Init(args) => init::main(&args),
        CliCommand::Login(args) => login::main(&args),
        CliCommand::Record(args) => record::main(&args),
        CliCommand::Import(args) => import::main(&args),
        CliCommand::Demo(args) => demo::main(&args),
        CliCommand::Schema => print_schema(),
        CliCommand::Completions { shell } => Ok(print_completions(shell)),
        CliCommand::Serve(args) => serve::main(&args),
        CliCommand::Shapes => shapes::main(),
    };
    exit_code(outcome)
}

pub(crate) fn test(options: impl Iterator<Item = OsString>) -> ExitCode {
    if let Some(port) = relay::wanted_port() {
        return relay_to(port);
    }
    secrets::hide_environment();
    exit_code(cargo_test::main(options))
}

/// A client of `--through` has started this process as its server.
fn relay_to(port: u16) -> ExitCode {
    let relayed = relay::run(port).map_err(|error| Error::cannot("reach the stand-in", error));
    exit_code(relayed.map(|()| ExitCode::SUCCESS))
}

/// clap gives `--help` and `--version` as errors too.
fn help_or_misuse(error: &clap::Error) -> Result<ExitCode> {
    let message = error.render().ansi().to_string();
    if !error.use_stderr() {
        output::print(&message);
        return Ok(ExitCode::SUCCESS);
    }
    hide_own_arguments();
    output::print_to_stderr(&secrets::redact(&message));
    Ok(ExitCode::from(NOTHING_TESTED))
}

/// An error may quote an argument that stands in the wrong place, such as an address for a file.
fn hide_own_arguments() {
    let words: Vec<String> = std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    secrets::hide_in_arguments(&words);
}

fn exit_code(outcome: Result<ExitCode>) -> ExitCode {
    match outcome.and_then(|code| output::check_printed().map(|()| code)) {
        Ok(code) => code,
        Err(error) => {
            hide_own_arguments();
            output::complain(&error);
            ExitCode::from(NOTHING_TESTED)
        }
    }
}

fn print_schema() -> Result<ExitCode> {
    output::write_or_print(None, FORMAT_SCHEMA, Syntax::Json)?;
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mcp-conform", &mut script);
    output::print(&String::from_utf8_lossy(&script));
    ExitCode::SUCCESS
}
