//! `mcp-conform run`.

use crate::base::error::{Error, Result};
use crate::cli::args::RunArgs;
use crate::cli::config;
use crate::cli::job::several::{self, SeveralJobs};
use crate::cli::job::{self, Job};
use crate::model::results::{CaseResult, Report};
use libtest_mimic::ColorSetting;
use std::mem::ManuallyDrop;
use std::process::ExitCode;

pub(crate) fn main(args: RunArgs) -> Result<ExitCode> {
    match args.color {
        Some(ColorSetting::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorSetting::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorSetting::Auto) | None => {}
    }
    let servers = config::several_servers(&args)?;
    if args.list {
        let ids = match &servers {
            Some(names) => several::selected_ids(&args, names)?,
            None => job::selected_ids(&args)?,
        };
        job::print_list(&args, ids);
        return Ok(ExitCode::SUCCESS);
    }
    match &servers {
        Some(names) => exit_code(&SeveralJobs::new(args, names)?.run_and_print()?),
        None => run_one(Job::new(args)?),
    }
}

fn run_one(job: Job) -> Result<ExitCode> {
    // The process is about to end, and freeing these piece by piece takes a tenth of a large run.
    let _plan = ManuallyDrop::new(job.plan());
    let report = ManuallyDrop::new(job.run_and_print()?);
    exit_code(&report)
}

fn exit_code(report: &Report) -> Result<ExitCode> {
    if let Some(problem) = &report.aborted {
        return Err(Error::server(problem));
    }
    if report.is_all_skipped() {
        let first_reason = report.results.iter().find_map(CaseResult::skip_reason);
        return Err(Error::usage(format!(
            "nothing was tested: every selected case was skipped ({})",
            first_reason.unwrap_or_default()
        )));
    }
    Ok(ExitCode::from(report.exit_code()))
}
