//! Cases as the tests of a Rust project.

use super::job::Job;
use super::run::Args;
use crate::base::error::{Error, Result};
use crate::model::results::Report;
use crate::report::terminal;
use clap::Parser;
use libtest_mimic::{Arguments, Trial};
use std::ffi::OsString;
use std::sync::{Arc, LazyLock};

#[derive(Parser)]
#[command(name = "mcp_conform::test", no_binary_name = true)]
struct Options {
    #[command(flatten)]
    args: Args,
}

/// `options` are those of `run`; the process's own arguments are libtest's.
pub(super) fn main(options: impl Iterator<Item = OsString>) -> Result<u8> {
    let libtest = Arguments {
        test_threads: Some(1),
        ..Arguments::from_args()
    };
    let flags = Options::try_parse_from(options)
        .map_err(|error| Error::usage(error.to_string()))?
        .args;
    let ids = Job::list(&flags)?;
    let is_wanted = |id: &&String| !libtest.is_filtered_out(&Trial::test(*id, || Ok(())));
    let wanted: Vec<String> = ids.iter().filter(is_wanted).cloned().collect();
    // The first test runs all that are wanted, on one server. Under nextest, each is a process of its own.
    let run = move || -> Result<Arc<Report>> {
        let report = Job::new(Args {
            filters: wanted,
            exact: true,
            ..flags
        })?
        .run(|| {})?;
        report
            .aborted
            .clone()
            .map_or(Ok(Arc::new(report)), |problem| Err(Error::server(problem)))
    };
    let report = Arc::new(LazyLock::new(run));
    let trial = |id: &String| {
        let (report, wanted) = (Arc::clone(&report), id.clone());
        terminal::trial(id, false, move || {
            let report = LazyLock::force(&report)
                .clone()
                .map_err(|error| error.to_string())?;
            let position = |id: &str| {
                report
                    .results
                    .iter()
                    .position(|result| result.about.id == id)
            };
            let index = position(crate::model::results::CONNECTION_ID)
                .or_else(|| position(&wanted))
                .ok_or("not run")?;
            Ok((report, index))
        })
    };
    Ok(
        if libtest_mimic::run(&libtest, ids.iter().map(trial).collect()).has_failed() {
            101
        } else {
            0
        },
    )
}
