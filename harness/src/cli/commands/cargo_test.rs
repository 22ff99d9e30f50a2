//! `mcp_conform::test`: cases as the tests of a Rust project.

use crate::base::error::{Error, Result};
use crate::base::secrets::redact;
use crate::base::text::visible_lines;
use crate::cli::args::RunArgs;
use crate::cli::job::{self, Job};
use crate::cli::libtest;
use crate::model::results::{COVERAGE_ID, CaseResult, Report};
use crate::report::findings::Colors;
use crate::report::github::without_commands;
use crate::report::{Syntax, terminal};
use clap::Parser;
use libtest_mimic::{Arguments, Trial};
use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

/// The exit status of Rust's own test harness when a test fails.
const TESTS_FAILED: u8 = 101;

#[derive(Parser)]
#[command(name = "mcp_conform::test", no_binary_name = true)]
struct TestOptions {
    #[command(flatten)]
    args: RunArgs,
}

/// `options` are those of `run`; the process's own arguments are libtest's.
pub(crate) fn main(options: impl Iterator<Item = OsString>) -> Result<ExitCode> {
    let libtest = Arguments {
        test_threads: Some(1),
        ..Arguments::from_args()
    };
    let mut flags = TestOptions::try_parse_from(options)
        .map_err(|error| Error::usage(error.to_string()))?
        .args;
    let mut ids = job::selected_ids(&flags)?;
    let gates_coverage = job::gates_coverage(&flags)?;
    // The test of coverage needs the calls of every case.
    if !gates_coverage || !is_wanted(COVERAGE_ID, &libtest) {
        let wanted = ids.iter().filter(|id| is_wanted(id, &libtest));
        flags.filters = wanted.cloned().collect();
        flags.exact = true;
    }
    if gates_coverage {
        ids.push(COVERAGE_ID.to_owned());
    }

    // The first test runs all the wanted cases on one server, and the others read its report.
    // Under nextest each test is a process of its own, and so runs one case.
    let report = Arc::new(LazyLock::new(move || run(flags)));
    let mut trials = Vec::new();
    for id in &ids {
        let report = Arc::clone(&report);
        let own_id = id.clone();
        trials.push(terminal::trial(id, move || {
            let report = LazyLock::force(&report).as_ref().map_err(printable)?;
            let result = result_for(&own_id, report).ok_or(terminal::NOT_RUN)?;
            terminal::completion(result, Colors::Off)
        }));
    }
    match libtest::run(&libtest, trials) {
        Some(conclusion) if !conclusion.has_failed() => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::from(TESTS_FAILED)),
    }
}

/// libtest prints a failure's text as it is.
fn printable(error: &Error) -> String {
    let shown = visible_lines(&redact(&error.to_string()));
    without_commands(&shown, Syntax::Text).into_owned()
}

fn is_wanted(id: &str, libtest: &Arguments) -> bool {
    !libtest.is_filtered_out(&Trial::test(id, || Ok(())))
}

fn run(flags: RunArgs) -> Result<Arc<Report>> {
    Job::new(flags)?.run(|| {})?.into_report()
}

/// A failed connection is no test of its own, so it stands in for the result of every test.
fn result_for<'a>(id: &str, report: &'a Report) -> Option<&'a CaseResult> {
    let mut results = report.results.iter();
    let lost = results
        .clone()
        .find(|result| result.is_of_connection() && result.fails_run());
    lost.or_else(|| results.find(|result| result.about.id == id))
}
