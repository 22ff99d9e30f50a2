//! `mcp-conform diff`.

use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::cli::args::{ReportArgs, TargetArgs};
use crate::cli::target::TestTarget;
use crate::cli::{output, report_files};
use crate::judge::drift::{self, Verdict};
use crate::model::catalog::Catalog;
use crate::model::results::{Report, ServerFiles};
use crate::report::{self, Reportable};
use crate::talk::session::{Cause, Failure};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  mcp-conform diff snapshots/1.2.json snapshots/1.3.json
  mcp-conform diff snapshots/1.2.json -- node server.js
  mcp-conform diff --fail-on any --junit reports/drift.xml tools.json \
    --url http://localhost:3000/mcp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DiffArgs {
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

impl FailOn {
    fn least_verdict(self) -> Verdict {
        match self {
            Self::Breaking => Verdict::Undecided,
            Self::Compatible => Verdict::Compatible,
            Self::Any => Verdict::Cosmetic,
        }
    }
}

struct LaterList {
    catalog: Catalog,
    /// The file, command or address that it came from.
    origin: String,
}

pub(crate) fn main(args: &DiffArgs) -> Result<ExitCode> {
    let started = Instant::now();
    match args.color {
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        clap::ColorChoice::Auto => {}
    }
    args.target.apply_limits();
    let mut inputs = vec![args.old.as_path()];
    inputs.extend(args.new.as_deref());
    inputs.extend(args.target.input_paths());
    report_files::check(report_files::paths(&args.reports), inputs)?;

    let mut old = Catalog::read(&args.old)?;
    let mut new = later_list(args)?;
    if args.new.is_none() {
        // A snapshot holds a placeholder where the server has a secret, and that is no change.
        for tool in old.tools.iter_mut().chain(&mut new.catalog.tools) {
            secrets::redact_json(tool);
        }
    }
    let diff = drift::compare(&old.tools, &new.catalog.tools);
    let least = args.fail_on.least_verdict();
    let report = Report {
        server: new.catalog.server,
        target: new.origin,
        files: ServerFiles {
            tool_lists: args.new.iter().chain([&args.old]).cloned().collect(),
            main: Some(args.old.clone()),
        },
        results: report::diff::results(&diff, least),
        seconds: started.elapsed(),
        ..Report::default()
    };

    // The comparison is printed even if a report cannot be written.
    let written = report_files::write(&args.reports, Reportable::diff(&report, &diff));
    if !report_files::takes_stdout(&args.reports) {
        output::print(&report::diff::terminal(&diff));
    }
    written?;
    if diff.verdict() >= least {
        Ok(ExitCode::FAILURE)
    } else {
        Ok(ExitCode::SUCCESS)
    }
}

fn later_list(args: &DiffArgs) -> Result<LaterList> {
    let Some(path) = &args.new else {
        return list_of_server(args);
    };
    if args.target.is_given() {
        return Err(Error::usage(
            "give either a second tool list or a server to compare with, not both",
        ));
    }
    Ok(LaterList {
        catalog: Catalog::read(path)?,
        origin: path.display().to_string(),
    })
}

fn list_of_server(args: &DiffArgs) -> Result<LaterList> {
    let target = match TestTarget::from_flags(&args.target) {
        Ok(target) => target,
        Err(error) if args.target.is_given() => return Err(error),
        Err(error) => {
            return Err(Error::usage(format!(
                "there is nothing to compare with: give a second tool list, or a server ({error})"
            )));
        }
    };
    match target.catalog() {
        Ok(catalog) => Ok(LaterList {
            catalog,
            origin: target.description,
        }),
        Err(error) => {
            // The reports say so too, or those of an earlier run would be taken for this one's.
            let failure = Failure::new(Cause::NotSent, error.to_string());
            let report = Report::aborted(failure.finding(), failure.to_string());
            report_files::write(&args.reports, Reportable::run(&report))?;
            Err(error)
        }
    }
}
