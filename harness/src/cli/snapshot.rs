//! `mcp-conform snapshot`.

use super::target::TargetArgs;
use crate::base::error::Result;
use crate::base::{files, text};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  mcp-conform snapshot -o snapshots/1.2.json -- node server.js")]
pub(super) struct Args {
    /// Where to write it [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let path = args
        .output
        .as_deref()
        .filter(|path| path.as_os_str() != "-");
    path.map(files::check_writable).transpose()?;
    let catalog = args.target.resolve()?.catalog()?;
    super::write_or_print(path, &catalog.snapshot())?;
    if let Some(path) = path {
        super::remark(&format!(
            "saved {} to {}",
            text::count(catalog.tools.len(), "tool"),
            path.display()
        ));
    }
    Ok(0)
}
