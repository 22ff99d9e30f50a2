//! Whether a run shows that the failure of an entry is gone.

use super::cover::{is_failure, revisions_of};
use super::entry::{KnownFailure, ToolMatching, Tools, is_written_as};
use super::loss::Loss;
use crate::base::error::Place;
use crate::model::finding::Finding;
use crate::model::results::{CONNECTION_ID, CaseResult, Report, Role, Status};
use crate::model::revision::Revision;

/// The `kind` of the finding for a stale entry.
const STALE: &str = "stale-baseline";

/// Whether it says that an entry of the baseline no longer fails.
pub(crate) fn is_of_stale_entry(finding: &Finding) -> bool {
    finding.kind.as_deref() == Some(STALE)
}

/// The position of the entry's case among the results.
pub(super) fn position_of(entry: &KnownFailure, report: &Report) -> Option<usize> {
    let mut results = report.results.iter();
    results.position(|result| is_written_as(&result.about.id, &entry.case))
}

pub(super) fn is_stale(entry: &KnownFailure, report: &Report) -> bool {
    seems_mended(entry, report) && unseen_revision(entry, report).is_none()
}

/// One that the entry holds on and the server may speak, but that was not tested.
fn unseen_revision(entry: &KnownFailure, report: &Report) -> Option<Revision> {
    let untested = report.untested_revisions.iter();
    untested
        .map(|(revision, _)| *revision)
        .find(|revision| entry.holds_on(*revision))
}

/// Whether the failure is gone from the revisions that were tested.
pub(super) fn seems_mended(entry: &KnownFailure, report: &Report) -> bool {
    let result = position_of(entry, report).map(|position| &report.results[position]);
    let is_mended = |result| {
        !entry.is_still_needed && !still_fails(entry, result) && was_tested(entry, result, report)
    };
    if entry.case != CONNECTION_ID {
        return result.is_some_and(is_mended);
    }
    // The connection has a result only where something went wrong with it.
    let findings = result.map(|result| result.findings.clone());
    let connection = CaseResult {
        protocols: report.closed_on.clone(),
        ..CaseResult::of_connection(findings.unwrap_or_default())
    };
    !report.interrupted && !has_a_case_met_a_crash(report) && is_mended(&connection)
}

/// A crash after a reply is met by the next case or by the end of the connection, as it happens.
fn has_a_case_met_a_crash(report: &Report) -> bool {
    let mut of_cases = report
        .results
        .iter()
        .filter(|result| !result.is_of_connection());
    of_cases.any(|result| {
        let mut findings = result.findings.iter();
        findings.any(|finding| Loss::of(finding, result) == Some(Loss::Crash))
    })
}

/// Whether the server has the failure, or could not be asked.
pub(super) fn may_have(entry: &KnownFailure, report: &Report) -> bool {
    let results = report.results.iter();
    let mut of_case = results.filter(|result| is_written_as(&result.about.id, &entry.case));
    !report.is_whole()
        || of_case.any(|result| {
            still_fails(entry, result)
                || result.status() == Status::Errored
                || (result.status() == Status::Skipped && !report.untested_revisions.is_empty())
                || is_hidden(entry, result)
        })
}

fn still_fails(entry: &KnownFailure, result: &CaseResult) -> bool {
    result.findings.iter().any(|finding| {
        let mut revisions = revisions_of(finding, result).iter();
        is_failure(finding)
            && entry.has_tool_of(finding, ToolMatching::Exact)
            && entry.has_kind_of(finding, result)
            && (entry.protocols.is_empty() || revisions.any(|seen| entry.holds_on(*seen)))
    })
}

/// Whether this run would have shown the failure, were it still there.
fn was_tested(entry: &KnownFailure, result: &CaseResult, report: &Report) -> bool {
    let judged =
        result.status() != Status::Skipped && !result.findings.iter().any(Finding::is_unjudged);
    let on_its_revisions = result
        .protocols
        .iter()
        .any(|tested| entry.holds_on(*tested))
        && entry
            .protocols
            .iter()
            .all(|own| result.protocols.contains(own));
    // A case that watches sees less traffic when others are left out or cut short.
    let saw_all = !result.role.watches()
        || (report.left_out.is_empty() && !report.results.iter().any(lacks_traffic));
    let exercised = match &entry.tools {
        Tools::Named(tool) if is_gone(tool, report) && may_lack_calls(report) => false,
        Tools::Named(tool) if result.role.needs_calls() => {
            is_gone(tool, report) || (saw_all && report.coverage.was_called(tool))
        }
        _ => saw_all,
    };
    judged && on_its_revisions && exercised && !is_hidden(entry, result)
}

/// Whether another failure kept the case from getting to this one.
fn is_hidden(entry: &KnownFailure, result: &CaseResult) -> bool {
    let is_unreached = match &entry.tools {
        Tools::Named(tool) => result
            .unreached_tools
            .iter()
            .any(|one| is_written_as(one, tool)),
        _ => false,
    };
    is_unreached || is_hidden_by_loss(entry, result)
}

/// Whether it has sent less than it would in another run.
fn lacks_traffic(result: &CaseResult) -> bool {
    let is_skipped = result.status() == Status::Skipped && !result.about.builtin;
    !result.role.watches()
        && (is_skipped
            || !result.unreached_tools.is_empty()
            || result.findings.iter().any(Finding::is_unjudged))
}

/// A tool that is not in the first list may come with a call that this run did not make.
fn may_lack_calls(report: &Report) -> bool {
    let mut left_out = report.left_out.iter();
    !report.closed_on.is_empty() && (report.is_shard || left_out.any(|about| !about.builtin))
}

fn is_gone(tool: &str, report: &Report) -> bool {
    let Some(listing) = &report.listing else {
        return false;
    };
    !listing
        .catalog
        .names()
        .any(|name| is_written_as(name, tool))
}

/// A case that met a crash or hang did not get to see whether another failure is still there.
fn is_hidden_by_loss(entry: &KnownFailure, result: &CaseResult) -> bool {
    let mut findings = result.findings.iter();
    result.role != Role::SeeksLosses
        && findings
            .any(|finding| Loss::of(finding, result).is_some_and(|loss| Some(loss) != entry.kind))
}

pub(super) fn stale_finding(entry: &KnownFailure, report: &Report) -> Finding {
    let mut message = format!("{} no longer fails", entry.case);
    let mut tool = None;
    if let Tools::Named(name) = &entry.tools {
        message += &format!(" for `{name}`");
        tool = Some(name.clone());
    }
    let mut finding = match unseen_revision(entry, report) {
        None => Finding::error(format!("stale baseline entry: {message}"))
            .fix("remove the entry, or run with --update-baseline"),
        Some(unseen) => Finding::warning(format!(
            "a baseline entry may be stale: {message}, but {unseen} was not tested"
        ))
        .fix(format!(
            "remove the entry if the server does not speak {unseen}"
        )),
    }
    .kind(STALE)
    .cause(STALE);
    finding.location.tool = tool;
    finding.location.place = entry.place.as_ref().map(Place::to_string);
    finding
}
