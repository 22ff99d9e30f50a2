//! `mcp-conform lint`.

use crate::base::error::Result;
use crate::base::text;
use crate::case;
use crate::run::examples;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  mcp-conform lint my-cases/")]
pub(super) struct Args {
    /// Case files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let mut files = Vec::new();
    for path in &args.paths {
        files.extend(case::from_path(path)?);
    }
    case::check_unique_ids(&files)?;
    let (run, errors) = examples::check_all(&files)?;
    errors.iter().for_each(super::complain);
    let wrong = errors.len();
    let cases = text::count(files.iter().map(|file| file.cases.len()).sum(), "case");
    let examples = if run == 0 {
        "no examples to run".to_owned()
    } else {
        format!(
            "{} of {} came out right",
            run - wrong,
            text::count(run, "example")
        )
    };
    super::print(&format!(
        "{cases} in {} read; {examples}\n",
        text::count(files.len(), "file")
    ));
    Ok(u8::from(wrong > 0))
}
