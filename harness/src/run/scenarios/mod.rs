//! A run of `client` or `proxy`.
//!
//! A plain list and call on each revision shows which of them the program speaks. Then every
//! scenario is played on a process of its own, and the cases that watch see all of them.

mod finished;
mod player;
mod revisions;

use super::plan::Plan;
use crate::base::error::Result;
use crate::case::{self, CaseFile};
use crate::drive::Stage;
use crate::model::about::Family;
use crate::model::finding::Finding;
use crate::model::program::Program;
use crate::model::results::Report;
use crate::talk::session::{Cause, Failure};
use player::ScenarioRun;
use std::sync::Arc;
use std::time::Instant;

/// In the folder of each program's scenarios, the one that finds its revisions.
const FIRST_SCENARIO: &str = "00-first.yaml";
/// The cases that watch what a client sends. A proxy is its upstream's client too.
const WATCHERS: &str = "messages.yaml";
const UNTESTED: &str = "authorization (OAuth)";

/// The built-in cases of `client` or `proxy`, in the order of the reports.
pub(crate) fn suite(program: Program) -> Result<Vec<CaseFile>> {
    let mut files = case::builtin(program.family().folder())?;
    if program == Program::Proxy {
        files.extend(case::builtin(&format!(
            "{}/{WATCHERS}",
            Family::ClientSide.folder()
        ))?);
    }
    Ok(files)
}

pub(super) async fn run(plan: &Arc<Plan>, stage: &Stage<'_>, begun: impl FnOnce()) -> Report {
    let started = Instant::now();
    let folder = stage.program.family().folder();
    let mut report = match case::builtin(&format!("{folder}/{FIRST_SCENARIO}")).as_deref() {
        Ok([first]) => play(ScenarioRun::new(plan, stage, first), begun).await,
        _ => aborted(Finding::unjudged(
            "the first built-in scenario cannot be read",
        )),
    };
    stage.settings.progress.clear();
    report.untested_topics.push(UNTESTED.to_owned());
    report.seconds = started.elapsed();
    report
}

async fn play(run: ScenarioRun<'_>, begun: impl FnOnce()) -> Report {
    let firsts = run.try_revisions().await;
    if !run.stage.interrupt.has_come() {
        if let Some(finding) = run.why_nothing_is_tested(&firsts) {
            return aborted(finding);
        }
        begun();
        let spoken = firsts.into_iter().filter_map(|first| run.note_first(first));
        run.play_all(&spoken.collect::<Vec<_>>()).await;
    }
    run.results.into_report(run.stage.interrupt)
}

fn aborted(finding: Finding) -> Report {
    let mut failure = Failure::new(Cause::NotSent, &finding.message);
    let mut details = finding.evidence.details.iter();
    if let Some((_, stderr)) = details.find(|(label, _)| *label == "stderr") {
        failure.stderr.clone_from(stderr);
    }
    Report::aborted(finding, failure.to_string())
}
