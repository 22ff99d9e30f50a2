//! `mcp-conform run`.

use super::job::Job;
use super::reports::ReportArgs;
use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::model::results::CaseResult;
use crate::run::baseline::Entry;
use libtest_mimic::{ColorSetting, FormatSetting, Trial};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  mcp-conform run -- npx -y @modelcontextprotocol/server-everything
  mcp-conform run --cases my-cases/ --junit reports/junit.xml -- python server.py
  mcp-conform run --call 'echo*' -- node server.js
  mcp-conform run --profile all --tools tools.json
  mcp-conform run --url https://example.com/mcp --header 'Authorization: Bearer ${env.TOKEN}'";

#[derive(clap::Args, Clone, Default)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Run only the cases whose id contains this
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Add a case file or folder. Repeatable
    #[arg(long, value_name = "PATH")]
    pub cases: Vec<PathBuf>,
    /// Run only your own cases
    #[arg(long)]
    pub no_builtin: bool,
    /// spec, portable, sdk, all, a client's name or a profile file. Repeatable [default: portable]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,
    /// Allow generated calls to these tools; `read-only` means those with readOnlyHint. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub call: Vec<String>,
    /// How many generated calls one tool gets in a run [default: 100]
    #[arg(long, value_name = "N")]
    pub max_calls: Option<std::num::NonZeroUsize>,
    /// A value for ${var.K} in case files. Repeatable
    #[arg(long, value_name = "K=V", value_parser = super::key_value)]
    pub var: Vec<(String, String)>,
    /// Run only the cases with this tag. Repeatable
    #[arg(long, value_name = "TAG")]
    pub tag: Vec<String>,
    /// Leave out the cases whose id contains this. Repeatable
    #[arg(long, value_name = "FILTER")]
    pub skip: Vec<String>,
    /// Match FILTER and --skip against the whole id
    #[arg(long)]
    pub exact: bool,
    /// List the selected cases and run nothing
    #[arg(long)]
    pub list: bool,
    /// Run the I-th of N shares of the case files, counted from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// Let warnings fail the run
    #[arg(long)]
    pub deny_warnings: bool,
    /// Known failures: these pass, a new one fails, and so does one that is gone
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Rewrite the baseline from this run, keeping its reasons
    #[arg(long)]
    pub update_baseline: bool,
    /// What the config accepts on purpose.
    #[arg(skip)]
    pub accepted: Vec<Entry>,
    /// Write each failure as a case file that reproduces it
    #[arg(long, value_name = "DIR")]
    pub save_failures: Option<PathBuf>,
    /// Write all that is sent and received
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// The seed of generated input [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many server processes may be alive at once [default: 1]
    #[arg(long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// How the cases are printed
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub format: Option<FormatSetting>,
    /// Short for --format terse
    #[arg(short, long, conflicts_with = "format")]
    pub quiet: bool,
    /// When to use colours; NO_COLOR is honoured
    #[arg(long, value_enum, value_name = "WHEN")]
    pub color: Option<ColorSetting>,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub target: TargetArgs,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(share, shares)| share.parse().ok().zip(shares.parse().ok()));
    numbers
        .filter(|(share, shares)| (1..=*shares).contains(share))
        .ok_or_else(|| "write it as I/N with I from 1 to N, such as 2/4".to_owned())
}

pub(super) fn main(args: Args) -> Result<u8> {
    match args.color {
        Some(ColorSetting::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorSetting::Never) => anstream::ColorChoice::Never.write_global(),
        _ => {}
    }
    if args.list {
        super::printing::print_trials(
            &args,
            Job::list(&args)?
                .into_iter()
                .map(|id| Trial::test(id, || Ok(())))
                .collect(),
        );
        return Ok(0);
    }
    let report = Job::new(args)?.run_and_print()?;
    if report.is_all_skipped() {
        let reason = report
            .results
            .iter()
            .find_map(CaseResult::skip_reason)
            .unwrap_or_default();
        return Err(Error::usage(format!(
            "nothing was tested: every selected case was skipped ({reason})"
        )));
    }
    Ok(report.exit_code())
}
