//! Whether a replay showed the fault that was saved.

use super::failure::SavedFailure;
use crate::case::Body;
use crate::model::exchange::{gist, without_ids};
use crate::model::finding::{Finding, Severity};
use crate::model::outcome::SkipCause;
use crate::model::results::{CONNECTION_ID, CaseResult, Report, Role, Status};

/// In the message of a step, a shorter number is a value, such as a count, and no id.
const SHORTEST_ID: usize = 4;

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It was skipped, for lack of `--call`.
    NeedsCalls,
    DidNotFail,
    /// It failed or errored for another reason, as it may well do on a mended server.
    Different,
    /// The same rule is broken at the same place, in other words.
    Alike,
    Same,
}

/// `saved` is the position of the saved case in the `replay`.
pub(super) fn of_replay(failure: &SavedFailure<'_>, replay: &Report, saved: usize) -> Likeness {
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
    if replay.aborted.is_some() || findings.iter().any(|finding| is_failed_set_up(finding)) {
        return Likeness::Different;
    }
    let each = findings.iter().map(|finding| match Status::of(finding) {
        Status::Failed => of_finding(failure, finding),
        Status::Errored => Likeness::Different,
        _ => Likeness::DidNotFail,
    });
    each.max().unwrap_or(Likeness::DidNotFail)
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
        let words = without_ids(&first.message, SHORTEST_ID);
        return same_if(without_ids(&again.message, SHORTEST_ID) == words);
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
