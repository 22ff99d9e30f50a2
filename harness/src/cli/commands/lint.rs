//! `mcp-conform lint`.

use crate::base::error::Result;
use crate::base::text;
use crate::case;
use crate::cli::output;
use crate::run::examples;
use std::path::PathBuf;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Example:
  mcp-conform lint my-cases/";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct LintArgs {
    /// Case files or folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(crate) fn main(args: &LintArgs) -> Result<ExitCode> {
    let mut files = Vec::new();
    for path in &args.paths {
        files.extend(case::from_path(path)?);
    }
    case::check_unique_ids(&files)?;
    let (example_count, errors) = examples::check_all(&files)?;
    let mut doubts = case::passed_over(&args.paths);
    doubts.extend(case::unused_snapshots(&files));
    doubts.extend(case::doubts::in_files(&files));
    for error in doubts.iter().chain(&errors) {
        output::complain(error);
    }

    let cases = text::count(files.iter().map(|file| file.cases.len()).sum(), "case");
    let files = text::count(files.len(), "file");
    let examples = if example_count == 0 {
        "no examples to run".to_owned()
    } else {
        let right = example_count - errors.len();
        let all = text::count(example_count, "example");
        format!("{right} of {all} came out right")
    };
    let mut summary = format!("{cases} in {files} read; {examples}");
    if !doubts.is_empty() {
        summary += &format!("; {} without effect", text::count(doubts.len(), "part"));
    }
    output::print(&(summary + "\n"));
    if doubts.is_empty() && errors.is_empty() {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
