//! `mcp-conform diff`.

use super::reports::ReportArgs;
use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::judge::drift;
use crate::judge::drift::Verdict;
use crate::model::catalog::Catalog;
use crate::model::results::Report;
use crate::report;
use crate::talk::session::{Cause, Failure};
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  mcp-conform diff snapshots/1.2.json snapshots/1.3.json
  mcp-conform diff snapshots/1.2.json -- node server.js
  mcp-conform diff --fail-on any --junit reports/drift.xml tools.json --url http://localhost:3000/mcp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The tool list that callers hold, as `snapshot` saved it
    old: PathBuf,
    /// The later tool list; or name a server in its place
    new: Option<PathBuf>,
    /// The least change that makes the exit status 1
    #[arg(long, value_enum, value_name = "CHANGE", default_value_t = FailOn::Breaking)]
    fail_on: FailOn,
    /// When to use colours; NO_COLOR is honoured
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    /// A breaking or undecided change
    Breaking,
    /// Also a compatible change
    Compatible,
    /// Also a cosmetic change, for a pinned contract
    Any,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let started = Instant::now();
    match args.color {
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        clap::ColorChoice::Auto => {}
    }
    args.target.apply_limits();
    args.reports.check_paths(
        None,
        [args.old.as_path()].into_iter().chain(args.new.as_deref()),
    )?;
    let old = Catalog::read(&args.old)?;
    let (new, target) = args.later_list()?;
    let diff = drift::compare(&old.tools, &new.tools);
    let least = match args.fail_on {
        FailOn::Breaking => Verdict::Undecided,
        FailOn::Compatible => Verdict::Compatible,
        FailOn::Any => Verdict::Cosmetic,
    };
    let results = report::diff::results(&diff, least);
    let report = Report {
        server: new.server,
        target,
        results,
        seconds: started.elapsed(),
        ..Report::default()
    };
    let written = args.reports.write_with_json(&report, || {
        let mut json = diff.to_json();
        crate::base::secrets::redact_json(&mut json);
        json
    });
    if !args.reports.takes_stdout() {
        super::print(&report::diff::terminal(&diff));
    }
    written.map(|()| u8::from(diff.verdict() >= least))
}

impl Args {
    /// The list, and where it came from.
    fn later_list(&self) -> Result<(Catalog, String)> {
        match (&self.new, self.target.is_given()) {
            (Some(_), true) => Err(Error::usage(
                "give either a second tool list or a server to compare with, not both",
            )),
            (Some(path), false) => Ok((Catalog::read(path)?, path.display().to_string())),
            (None, given) => {
                let target = self.target.resolve().map_err(|error| match given {
                    true => error,
                    false => Error::usage(format!(
                        "there is nothing to compare with: give a second tool list, or a server ({error})"
                    )),
                })?;
                let catalog = target.catalog().or_else(|error| {
                    let failure = Failure::new(Cause::NotSent, error.to_string());
                    self.reports
                        .write(&Report::aborted(failure.finding(), failure.to_string()))?;
                    Err(error)
                })?;
                Ok((catalog, target.description))
            }
        }
    }
}
