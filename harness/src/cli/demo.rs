//! `mcp-conform demo`: the suite on a faulty server and on a sound one.

use super::job::Job;
use super::run;
use super::target::TargetArgs;
use crate::base::error::{Error, Result};
use crate::base::{files, text};
use crate::case;
use crate::model::results::{Report, Status};
use crate::report::junit;
use std::path::PathBuf;
use std::sync::Arc;

/// What the faulty server must fail, and nothing else.
const PLANTED: [&str; 4] = [
    "portable/draft-07",
    "portable/no-ref",
    "demo/echo-keeps-backslashes",
    "demo/old-callers-still-work",
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to write JUnit XML, with one suite for each server
    #[arg(long, value_name = "FILE", default_value = "reports/demo.xml")]
    junit: PathBuf,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    files::check_writable(&args.junit)?;
    let cannot = |error: std::io::Error| Error::cannot("set up the demo", error);
    let (folder, binary) = (
        tempfile::tempdir().map_err(cannot)?,
        std::env::current_exe().map_err(cannot)?,
    );
    let script = folder.path().join("server.yaml");
    case::builtin_text("demo/server.yaml")
        .iter()
        .try_for_each(|source| files::write(&script, &source.text))?;
    let test = |heading: &str, serve: &[&str]| -> Result<Arc<Report>> {
        let bold = anstyle::Style::new().bold();
        super::print(&format!("{bold}== {heading}{bold:#}\n"));
        let command = [&binary.to_string_lossy(), "serve"]
            .iter()
            .chain(serve)
            .map(|word| (*word).to_owned())
            .collect();
        let target = TargetArgs {
            command,
            no_config: true,
            ..TargetArgs::default()
        };
        let report = Job::demo(run::Args {
            target,
            quiet: true,
            ..run::Args::default()
        })?
        .run_and_print()?;
        super::print("\n");
        Ok(report)
    };
    let faulty = test(
        "A faulty server: a $ref, a 2020-12 label, doubled backslashes and a breaking change",
        &["faulty", "--script", &script.to_string_lossy()],
    )?;
    let sound = test("A sound server, on rmcp", &["sound"])?;
    files::write(&args.junit, &junit::to_xml(&[&faulty, &sound])?)?;
    let surprises: Vec<String> = surprises("faulty", &faulty, &PLANTED)
        .chain(surprises("sound", &sound, &[]))
        .collect();
    surprises
        .iter()
        .for_each(|surprise| super::complain(&Error::internal(surprise)));
    if surprises.is_empty() {
        super::print(&format!(
            "The faulty server failed on its {}, and the sound one passed. JUnit is in {}.\nNow yours: mcp-conform run -- COMMAND [ARGS...]\n",
            text::count(PLANTED.len(), "fault"),
            args.junit.display()
        ));
    }
    Ok(u8::from(!surprises.is_empty()))
}

/// The planted cases must be judged on both servers, and only `failing` may fail.
fn surprises<'a>(
    server: &'a str,
    report: &'a Report,
    failing: &'a [&str],
) -> impl Iterator<Item = String> + 'a {
    let status = |id: &str| {
        report
            .results
            .iter()
            .find(|result| result.about.id == id)
            .map_or(Status::Skipped, |result| result.status())
    };
    let wanted = |id: &str| {
        if failing.contains(&id) {
            Status::Failed
        } else {
            Status::Passed
        }
    };
    let others = report
        .results
        .iter()
        .filter(|result| result.fails_run())
        .map(|result| result.about.id.as_str())
        .filter(|id| !PLANTED.contains(id));
    PLANTED
        .into_iter()
        .chain(others)
        .filter(move |id| status(id) != wanted(id))
        .map(move |id| {
            format!(
                "on the {server} server, {id} should have {} but {}",
                wanted(id).as_str(),
                status(id).as_str()
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_judged_nothing_is_a_surprise_on_either_server() {
        assert_eq!(
            surprises("faulty", &Report::default(), &PLANTED).count(),
            PLANTED.len()
        );
        assert_eq!(
            surprises("sound", &Report::default(), &[]).count(),
            PLANTED.len()
        );
    }
}
