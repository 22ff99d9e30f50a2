//! Carrying out the schedule of one revision.

use super::file_run;
use super::list_rules::{judge_first_list, judge_later_lists};
use super::plan::PlannedCase;
use super::schedule::{Due, FileLane, Jobs, Phase, Schedule};
use super::shared::Run;
use crate::case::Body;
use crate::case::check::{Check, ClientTrafficCheck, WatchCheck};
use crate::drive::{Context, Link, Protocols, check_requirements, subscribe_to_changes};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure};
use futures_util::future::{join, join_all};
use std::time::Duration;

const LIST_CASE: &str = "tools/list";

pub(super) async fn run(run: &Run<'_>, mut link: Link, due: &Due<'_>) {
    let link = &mut link;
    run.settings.progress.expect_cases(due.cases.len());
    note_server(run, link).await;
    link.seen_lists.borrow_mut().are_wanted = due
        .cases
        .iter()
        .any(|planned| planned.case.follows_the_list());
    let jobs = Jobs {
        count: link.server().map_or(1, |_| run.settings.jobs),
        share_a_process: link.transport() != Some(Transport::Stdio),
    };
    let mut list_cases = Vec::new();
    for phase in Schedule::new(due, link.revision, jobs).phases {
        let was_users_turn = run.replays.borrow().is_users_turn;
        if was_users_turn && matches!(phase, Phase::Run(_)) && !phase.is_users() {
            link.note_crash_after_users_cases().await;
        }
        run.replays.borrow_mut().is_users_turn = phase.is_users();
        match phase {
            Phase::JudgeFirstList(cases) => list_cases = judge_first_list(run, link, &cases).await,
            Phase::SubscribeToChanges => subscribe_to_changes(link).await,
            Phase::Run(lanes) => run_lanes(run, link, &lanes).await,
            Phase::MakeGeneratedCalls => run.generated.make(link, run.settings).await,
            Phase::RunFresh(planned) => run_fresh(run, link, planned).await,
            Phase::CloseAndDecide(cases) => close_and_decide(run, link, &cases).await,
            Phase::CompareListsAgain(planned) => {
                link.fresh_case = None;
                file_run::run(run, link, &[planned]).await;
                close(run, link).await;
            }
        }
    }
    if let Some(server) = link.server().filter(|_| needs_new_process(run, due)) {
        server.stop().await;
    }
    note_lost_listing(run, link);
    judge_later_lists(run, link, &list_cases);
}

/// Whether the user's cases may have left something that the next revision must not find. The
/// process behind `--url` otherwise serves all revisions, which saves a start.
fn needs_new_process(run: &Run<'_>, due: &Due<'_>) -> bool {
    let is_users = |planned: &&PlannedCase<'_>| !planned.case.about.builtin;
    let repeats = run.settings.protocols != Protocols::Newest;
    let is_to_come = |planned: &PlannedCase<'_>| repeats || !run.results.was_tried(*planned);
    let mut here = due.cases.iter().filter(is_users);
    here.clone().any(|planned| planned.case.fresh)
        || (here.next().is_some()
            && run
                .plan
                .planned_cases()
                .iter()
                .filter(is_users)
                .any(is_to_come))
}

/// The list is fetched for every run, though the case that judges it may be left out.
fn note_lost_listing(run: &Run<'_>, link: &Link) {
    let Some(Err(failure)) = &link.first_listing else {
        return;
    };
    let is_for_other_shard = run.plan.of_other_shards.iter().any(|id| id == LIST_CASE);
    if is_for_other_shard || run.plan.cases().any(|case| case.id() == LIST_CASE) {
        return;
    }
    if matches!(failure.cause, Cause::Crash | Cause::Timeout) {
        run.results
            .note_closing(link.revision, vec![failure.finding()]);
    } else {
        run.settings
            .samples
            .note_unproven("the tool list, which did not come");
    }
}

async fn note_server(run: &Run<'_>, link: &mut Link) {
    if link.declares("tools")
        && let Ok(listing) = link.listing().await
    {
        run.results.note_listing(listing);
    }
    if let Some(session) = link.latest() {
        run.results.note_server(&session.identity());
    }
    run.results.note_revision(link.revision);
}

async fn close(run: &Run<'_>, link: &mut Link) {
    link.close_after_cases().await;
    if link.was_left_busy {
        let gap = "a crash or hang at the end, since the last pings did not get through";
        run.settings.samples.note_unproven(gap);
    }
    if link.server().is_some() {
        let unclaimed = std::mem::take(&mut link.unclaimed);
        run.results.note_closing(link.revision, unclaimed);
    }
}

async fn run_lanes(run: &Run<'_>, link: &mut Link, lanes: &[FileLane<'_>]) {
    let Some((main_lane, other_lanes)) = lanes.split_first() else {
        return;
    };
    let others = join_all(
        other_lanes
            .iter()
            .map(|lane| run_aside(run, link.another(), lane)),
    );
    if !other_lanes.is_empty() {
        note_sharers(link, lanes.iter().map(|lane| most_open(run, lane)).sum());
    }
    join(run_lane(run, link, main_lane), others).await;
    note_sharers(link, 1);
}

fn note_sharers(link: &Link, requests: usize) {
    if let Some(server) = link.server() {
        server.note_sharers(requests);
    }
}

/// The most requests that a lane has open at once.
fn most_open(run: &Run<'_>, lane: &FileLane<'_>) -> usize {
    let cases = lane.iter().flatten();
    let overlapping = run.settings.concurrency.min(cases.clone().count());
    let steps = cases.flat_map(|planned| planned.case.steps());
    let in_parallel = steps.map(|step| step.with_inner().skip(1).count());
    in_parallel.fold(overlapping.max(1), usize::max)
}

async fn run_aside(run: &Run<'_>, mut link: Link, lane: &FileLane<'_>) {
    run_lane(run, &mut link, lane).await;
    close(run, &mut link).await;
}

async fn run_lane(run: &Run<'_>, link: &mut Link, lane: &FileLane<'_>) {
    // Cases of several files can overlap only if nothing must come between those files.
    let may_join = |cases: &[PlannedCase<'_>]| {
        let file = cases.first().map(|planned| planned.file);
        run.settings.concurrency > 1
            && file.is_some_and(|file| file.setup.is_empty() && file.cleanup.is_empty())
    };
    for files in lane.chunk_by(|one, next| may_join(one) && may_join(next)) {
        file_run::run(run, link, &files.concat()).await;
    }
}

async fn run_fresh(run: &Run<'_>, link: &mut Link, planned: PlannedCase<'_>) {
    close(run, link).await;
    if let Some(server) = link.server() {
        server.stop().await;
    }
    link.fresh_case = Some(planned.case.id().to_owned());
    file_run::run(run, link, &[planned]).await;
}

async fn close_and_decide(run: &Run<'_>, link: &mut Link, cases: &[PlannedCase<'_>]) {
    // Requirements may need the server, so they are checked before it is gone.
    let mut requirements = Vec::new();
    for planned in cases {
        let mut context = Context::new(run.settings, link, planned.file);
        requirements.push(check_requirements(&mut context, planned.case).await);
    }
    if !run.settings.through.is_empty() || cases.iter().any(is_about_late_tools) {
        fetch_last_list(link).await;
    }
    close(run, link).await;
    run.results.collect_late(link.revision);
    for (&planned, met) in cases.iter().zip(requirements) {
        let mut outcome = match met {
            Ok(()) => run.watchers.outcome(planned, link.revision),
            Err(outcome) => outcome,
        };
        if run.interrupt.has_come() {
            outcome.findings.push(Failure::interrupted().finding());
        }
        run.results
            .add(planned, link.revision, outcome, Duration::ZERO);
    }
}

fn is_about_late_tools(planned: &PlannedCase<'_>) -> bool {
    let check = Check::Watch(WatchCheck::Client(ClientTrafficCheck::NoLateTools));
    matches!(&planned.case.body, Body::Check(named) if named.check == check)
}

/// Shows the tools that came late, even if no case asked for them.
async fn fetch_last_list(link: &mut Link) {
    let has_listed = link
        .latest()
        .is_some_and(|session| session.tools().listing.is_some() && !session.is_broken());
    if has_listed {
        // It asks only if the list may have changed. One that fails is the finding of other cases.
        let _ = link.listing().await;
    }
}
