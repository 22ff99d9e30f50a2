//! `mcp-conform snapshot`.

use crate::base::error::Result;
use crate::base::text;
use crate::cli::args::TargetArgs;
use crate::cli::output;
use crate::cli::target::TestTarget;
use crate::report::Syntax;
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Example:
  mcp-conform snapshot -o snapshots/1.2.json -- node server.js";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SnapshotArgs {
    /// Where to write it [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn main(args: &SnapshotArgs) -> Result<ExitCode> {
    let file = output::writable_file(args.output.as_deref())?;
    let catalog = TestTarget::from_flags(&args.target)?.catalog()?;
    output::write_or_print(file, &catalog.snapshot(), Syntax::Json)?;
    if let Some(file) = file {
        let tools = text::count(catalog.tools.len(), "tool");
        output::remark(&format!("saved {tools} to {}", file.display()));
    }
    Ok(ExitCode::SUCCESS)
}
