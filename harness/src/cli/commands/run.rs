//! `mcp-conform run`.

use crate::base::error::{Error, Result};
use crate::cli::args::RunArgs;
use crate::cli::job::{self, Job};
use crate::model::results::CaseResult;
use libtest_mimic::ColorSetting;
use std::process::ExitCode;

pub(crate) fn main(args: RunArgs) -> Result<ExitCode> {
    match args.color {
        Some(ColorSetting::Always) => anstream::ColorChoice::Always.write_global(),
        Some(ColorSetting::Never) => anstream::ColorChoice::Never.write_global(),
        Some(ColorSetting::Auto) | None => {}
    }
    if args.list {
        job::print_list(&args, job::selected_ids(&args)?);
        return Ok(ExitCode::SUCCESS);
    }
    let report = Job::new(args)?.run_and_print()?;
    if report.is_all_skipped() {
        let first_reason = report.results.iter().find_map(CaseResult::skip_reason);
        return Err(Error::usage(format!(
            "nothing was tested: every selected case was skipped ({})",
            first_reason.unwrap_or_default()
        )));
    }
    Ok(ExitCode::from(report.exit_code()))
}
