//! Asking the server for its tools, writing the three files, and saying what to do next.

use super::paths::{SNAPSHOT, STARTER};
use super::{config_text, starter};
use crate::base::error::{Error, Result};
use crate::base::{files, shell, text};
use crate::cli::args::TargetArgs;
use crate::cli::config::FILE_NAME;
use crate::cli::output;
use crate::cli::target::{self, TestTarget};
use crate::report::saved::slug;
use std::path::Path;
use std::process::ExitCode;

const WRITTEN_FILES: [&str; 3] = [SNAPSHOT, STARTER, FILE_NAME];
const MOST_VARIABLES_SHOWN: usize = 10;

const EXAMPLES: &str = "\
Examples:
  mcp-conform init -- python server.py
  mcp-conform init --mcp-config .vscode/mcp.json --server shop";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct InitArgs {
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn main(args: &InitArgs) -> Result<ExitCode> {
    check_nothing_exists()?;
    files::check_writable(Path::new(FILE_NAME))?;
    let options = target::configured(&args.target)?;
    let catalog = TestTarget::open(&options)?.catalog()?;
    let known_name = args.target.server().or(catalog.server.name.as_deref());
    let name = slug(known_name.unwrap_or("server"));

    let config = config_text::render(&name, &options);
    let cases = starter::render(&name, &catalog);
    files::write(Path::new(SNAPSHOT), &catalog.snapshot())?;
    files::write(Path::new(STARTER), &cases)?;
    files::write(Path::new(FILE_NAME), &config)?;

    print_next_steps(catalog.tools.len());
    let unset = shell::unset_variables(&config);
    if !unset.is_empty() {
        let names = text::list(unset, MOST_VARIABLES_SHOWN);
        output::print(&format!(
            "\nSecrets were not written. Set {names} in the environment first.\n"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// A symbolic link counts too, even one that leads nowhere.
fn check_nothing_exists() -> Result<()> {
    let existing: Vec<&str> = WRITTEN_FILES
        .into_iter()
        .filter(|path| Path::new(path).symlink_metadata().is_ok())
        .collect();
    let verb = match existing.len() {
        0 => return Ok(()),
        1 => "exists",
        _ => "exist",
    };
    let names = text::list(existing, WRITTEN_FILES.len());
    Err(Error::usage(format!(
        "{names} already {verb}, so nothing was written"
    )))
}

fn print_next_steps(tool_count: usize) {
    let tools = text::count(tool_count, "tool");
    let program = shell::program();
    output::print(&format!(
        "\
Found {tools}; none was called. Wrote:
  {FILE_NAME:<24} the server and the options
  {SNAPSHOT:<24} its tools today
  {STARTER:<24} a drift case, and cases to start from

Next:
  {program} run                     test it
  {program} run --update-baseline   accept today's failures, and fail only on new ones
"
    ));
}
