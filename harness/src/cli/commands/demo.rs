//! `mcp-conform demo`: the suite on a faulty server and on a sound one.

use crate::base::error::{Error, Result};
use crate::base::{files, shell, text};
use crate::case;
use crate::cli::args::RunArgs;
use crate::cli::job::Job;
use crate::cli::output;
use crate::model::results::{CaseResult, Report, Status};
use crate::report::junit;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// What the faulty server must fail, and nothing else.
const PLANTED: [&str; 4] = [
    "portable/draft-07",
    "portable/no-ref",
    "demo/echo-keeps-backslashes",
    "demo/old-callers-still-work",
];

#[derive(clap::Args)]
pub(crate) struct DemoArgs {
    /// Where to write JUnit XML, with one suite for each server
    #[arg(long, value_name = "FILE", default_value = "reports/demo.xml")]
    junit: PathBuf,
}

pub(crate) fn main(args: &DemoArgs) -> Result<ExitCode> {
    files::check_writable(&args.junit)?;
    let folder = tempfile::tempdir().map_err(cannot_set_up)?;
    let binary = std::env::current_exe().map_err(cannot_set_up)?;
    let binary = binary.to_string_lossy();
    let script = folder.path().join("server.yaml");
    for source in case::builtin_text("demo/server.yaml") {
        files::write(&script, &source.text)?;
    }

    let faulty = test_server(
        "A faulty server: a $ref, a 2020-12 label, doubled backslashes and a breaking change",
        &[
            &binary,
            "serve",
            "faulty",
            "--script",
            &script.to_string_lossy(),
        ],
    )?;
    let sound = test_server("A sound server, on rmcp", &[&binary, "serve", "sound"])?;
    files::write(&args.junit, &junit::to_xml(&[&faulty, &sound])?)?;

    let mut unexpected = surprises("faulty", &faulty, &PLANTED);
    unexpected.extend(surprises("sound", &sound, &[]));
    if !unexpected.is_empty() {
        for surprise in unexpected {
            output::complain(&Error::internal(surprise));
        }
        return Ok(ExitCode::FAILURE);
    }
    let faults = text::count(PLANTED.len(), "fault");
    let junit = args.junit.display();
    let program = shell::program();
    output::print(&format!(
        "The faulty server failed on its {faults}, and the sound one passed. \
         JUnit is in {junit}.\n\
         Now yours: {program} run -- COMMAND [ARGS...]\n"
    ));
    Ok(ExitCode::SUCCESS)
}

fn cannot_set_up(error: std::io::Error) -> Error {
    Error::cannot("set up the demo", error)
}

fn test_server(heading: &str, command: &[&str]) -> Result<Arc<Report>> {
    let bold = anstyle::Style::new().bold();
    output::print(&format!("{bold}== {heading}{bold:#}\n"));
    let mut args = RunArgs::default();
    args.target.command = command.iter().map(ToString::to_string).collect();
    let demo_cases = case::as_users("demo/cases.yaml")?;
    let report = Job::with_extra_cases(args, demo_cases)?.run_and_print()?;
    output::print("\n");
    Ok(report)
}

/// What went otherwise than planned. Each planted case must be judged, those in `must_fail` must
/// fail, and no other case may.
fn surprises(server: &str, report: &Report, must_fail: &[&str]) -> Vec<String> {
    let mut ids = PLANTED.to_vec();
    for result in &report.results {
        if result.fails_run() && !PLANTED.contains(&result.about.id.as_str()) {
            ids.push(&result.about.id);
        }
    }
    let mut surprises = Vec::new();
    for id in ids {
        let result = report.results.iter().find(|result| result.about.id == id);
        let actual = result.map_or(Status::Skipped, CaseResult::status);
        let expected = if must_fail.contains(&id) {
            Status::Failed
        } else {
            Status::Passed
        };
        if actual != expected {
            surprises.push(format!(
                "on the {server} server, {id} should have {} but {}",
                expected.as_str(),
                actual.as_str()
            ));
        }
    }
    surprises
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_judged_nothing_is_a_surprise_on_either_server() {
        assert_eq!(
            surprises("faulty", &Report::default(), &PLANTED).len(),
            PLANTED.len()
        );
        assert_eq!(
            surprises("sound", &Report::default(), &[]).len(),
            PLANTED.len()
        );
    }
}
