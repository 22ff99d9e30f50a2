//! Whether a replay showed the fault that was saved.

use super::failure::SavedFailure;
use crate::case::{Body, Wanted};
use crate::model::exchange::{gist, without_ids};
use crate::model::finding::{Finding, SNAPSHOT_DIFFERS, Severity};
use crate::model::outcome::SkipCause;
use crate::model::results::{CONNECTION_ID, CaseResult, Report, Role, Status};
use crate::run::Plan;

/// In the message of a step, a shorter number is a value, such as a count, and no id.
const SHORTEST_ID: usize = 4;

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It was skipped, for lack of `--call`.
    NeedsCalls,
    /// The server could not be reached.
    NotRun,
    DidNotFail,
    /// It failed or errored for another reason, as it may well do on a mended server.
    Different,
    /// The same rule is broken at the same place, in other words.
    Alike,
    Same,
}

/// The saved case is the last of the `plan`.
pub(super) fn of_replay(failure: &SavedFailure<'_>, plan: &Plan, replay: &Report) -> Likeness {
    let saved = plan.cases().count() - 1;
    let skip = replay.results.get(saved).and_then(CaseResult::skipped);
    if skip.is_some_and(|skip| skip.cause == SkipCause::NoCalls) && !failure.case.watches() {
        return Likeness::NeedsCalls;
    }
    let mut findings = Vec::new();
    for (position, result) in replay.results.iter().enumerate() {
        if position == saved || (failure.is_late_crash() && result.about.id == CONNECTION_ID) {
            findings.extend(&result.findings);
        }
    }
    if replay.aborted.is_some() {
        return Likeness::NotRun;
    }
    let preparing = places_that_prepare(failure, plan);
    let is_too_early = |finding: &&Finding| {
        let place = finding.location.place.as_ref();
        is_failed_set_up(finding)
            || (finding.kind.is_none() && place.is_some_and(|place| preparing.contains(place)))
    };
    if findings.iter().any(is_too_early) {
        return Likeness::Different;
    }
    let each = findings.iter().map(|finding| match Status::of(finding) {
        Status::Failed => of_finding(failure, finding),
        Status::Errored => Likeness::Different,
        _ => Likeness::DidNotFail,
    });
    each.max().unwrap_or(Likeness::DidNotFail)
}

/// The steps of a generated case that only make and read things for a later one.
fn places_that_prepare(failure: &SavedFailure<'_>, plan: &Plan) -> Vec<String> {
    let mut places = Vec::new();
    if failure.reproduction().is_some()
        && let Some(file) = plan.files.last()
        && let Some(Body::Steps(steps)) = file.cases.last().map(|case| &case.body)
        && let Some((_, earlier)) = steps.split_last()
    {
        let plain = earlier
            .iter()
            .filter(|step| step.wanted == Wanted::Success && step.expectations.is_empty());
        places.extend(plain.map(|step| file.document.place(&step.at).to_string()));
    }
    places
}

/// A step that got the wrong reply has a place in the file, and no kind as a crash has.
fn is_failed_set_up(finding: &Finding) -> bool {
    finding.is_unjudged() && finding.location.place.is_some() && finding.kind.is_none()
}

fn of_finding(failure: &SavedFailure<'_>, again: &Finding) -> Likeness {
    let first = failure.first();
    if failure.is_loss() {
        return same_if(again.severity == Severity::NoReply);
    }
    if let Some(reproduction) = failure.reproduction() {
        // A call that must be refused, and is not, gives a finding without a kind.
        let is_one_call = reproduction.get("steps").is_some();
        return same_if(again.kind == first.kind || (is_one_call && again.kind.is_none()));
    }
    // The name of a tool that appears during a run may hold a number that differs each time.
    let is_same_tool = again.location.tool == first.location.tool
        || (matches!(failure.result.role, Role::Probes | Role::Explores)
            && have_same_gist(
                again.location.tool.as_deref(),
                first.location.tool.as_deref(),
            ));
    if !is_same_tool || again.kind != first.kind {
        return Likeness::Different;
    }
    // "Expected 2, got 1" after "expected 2, got 3" is a case that lacks an earlier call.
    if matches!(failure.case.body, Body::Steps(_)) {
        return same_if(words_of(again) == words_of(first));
    }
    if gist(&again.message) == gist(&first.message) {
        Likeness::Same
    } else if have_same_gist(again.cause.as_deref(), first.cause.as_deref())
        && have_same_gist(
            again.location.pointer.as_deref(),
            first.location.pointer.as_deref(),
        )
    {
        Likeness::Alike
    } else {
        Likeness::Different
    }
}

/// A snapshot is named by its file, and the saved case has it inline.
fn words_of(finding: &Finding) -> String {
    let message = finding.message.as_str();
    let is_of_snapshot = finding.kind.as_deref() == Some(SNAPSHOT_DIFFERS);
    let difference = message.split_once(": ").filter(|_| is_of_snapshot);
    without_ids(difference.map_or(message, |(_, rest)| rest), SHORTEST_ID)
}

fn have_same_gist(one: Option<&str>, other: Option<&str>) -> bool {
    one.map(gist) == other.map(gist)
}

fn same_if(is_same: bool) -> Likeness {
    if is_same {
        Likeness::Same
    } else {
        Likeness::Different
    }
}
