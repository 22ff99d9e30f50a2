//! Whether a run shows that the failure of an entry is gone.

use super::by_name::{ByName, is_written_as};
use super::cover::{is_failure, revisions_of};
use super::entry::{KnownFailure, ToolMatching};
use super::loss::Loss;
use crate::base::error::Place;
use crate::base::files::Doubt;
use crate::drive::explore::FEW_CALLS;
use crate::model::finding::Finding;
use crate::model::results::{CONNECTION_ID, CaseResult, Report, Role, Status};
use crate::model::revision::Revision;

/// The `kind` of the finding for a stale entry.
const STALE: &str = "stale-baseline";

/// Whether it says that an entry of the baseline no longer fails.
pub(crate) fn is_of_stale_entry(finding: &Finding) -> bool {
    finding.kind.as_deref() == Some(STALE)
}

/// A report, made ready for many entries.
pub(super) struct Evidence<'a> {
    report: &'a Report,
    cases: ByName<'a>,
    /// For each result, its findings by their tools.
    findings: Vec<ByName<'a>>,
    tools: ByName<'a>,
    /// A case that watches sees less traffic when others are left out or cut short.
    has_all_traffic: bool,
    may_lack_calls: bool,
}

impl<'a> Evidence<'a> {
    pub fn of(report: &'a Report) -> Self {
        let results = &report.results;
        let by_tool = |result: &'a CaseResult| {
            ByName::of_names(
                result
                    .findings
                    .iter()
                    .map(|one| one.location.tool.as_deref()),
            )
        };
        let tools = report.listing.iter().flat_map(|one| one.catalog.names());
        Self {
            report,
            cases: ByName::of_names(results.iter().map(|result| Some(result.about.id.as_str()))),
            findings: results.iter().map(by_tool).collect(),
            tools: ByName::of_names(tools.map(Some)),
            has_all_traffic: report.left_out.is_empty() && !results.iter().any(lacks_traffic),
            may_lack_calls: may_lack_calls(report),
        }
    }

    /// The position of the entry's case among the results.
    pub fn position_of(&self, entry: &KnownFailure) -> Option<usize> {
        self.cases.written(&entry.case).first().copied()
    }

    fn result_of(&self, entry: &KnownFailure) -> Option<&'a CaseResult> {
        self.report.results.get(self.position_of(entry)?)
    }

    pub fn is_stale(&self, entry: &KnownFailure) -> bool {
        self.seems_mended(entry) && self.doubt(entry).is_none()
    }

    /// Why the failure may still be there on a revision, and what to do about that.
    fn doubt(&self, entry: &KnownFailure) -> Option<Doubt> {
        let mut untested = self.report.untested_revisions.iter();
        if let Some((unseen, _)) = untested.find(|(revision, _)| entry.holds_on(*revision)) {
            return Some(Doubt::new(
                format!("{unseen} was not tested"),
                format!("remove the entry if the server does not speak {unseen}"),
            ));
        }
        let role = self.result_of(entry)?.role;
        let mut own = entry.protocols.iter();
        let brief = own.find(|revision| self.had_little_traffic(**revision, role))?;
        Some(Doubt::new(
            format!("{brief} got only some of the calls"),
            format!("run with --protocol {brief} to find out"),
        ))
    }

    /// An older revision gets few generated calls, and by default none of the user's cases.
    fn had_little_traffic(&self, revision: Revision, role: Role) -> bool {
        let report = self.report;
        let had_few_calls = report.untested_topics.iter().any(|gap| gap == FEW_CALLS);
        let is_elsewhere = |result: &CaseResult| {
            let is_users = !result.about.builtin && !result.role.watches();
            is_users && !result.protocols.is_empty() && !result.protocols.contains(&revision)
        };
        report.server.protocols.first() != Some(&revision)
            && match role {
                Role::Watches => had_few_calls || report.results.iter().any(is_elsewhere),
                _ => had_few_calls && role.generates_calls(),
            }
    }

    /// Whether the failure is gone from the revisions that were tested.
    fn seems_mended(&self, entry: &KnownFailure) -> bool {
        let report = self.report;
        let result = self.result_of(entry);
        if entry.is_still_needed {
            return false;
        }
        if entry.case != CONNECTION_ID {
            return !self.still_fails(entry)
                && result.is_some_and(|result| self.was_tested(entry, result));
        }
        // The connection has a result only where something went wrong with it.
        let findings = result.map(|result| result.findings.clone());
        let connection = CaseResult {
            protocols: report.closed_on.clone(),
            ..CaseResult::of_connection(findings.unwrap_or_default())
        };
        let is_known = |finding| is_failure_of(entry, finding, &connection);
        !report.interrupted
            && !has_a_case_met_a_crash(report)
            && !connection.findings.iter().any(is_known)
            && self.was_tested(entry, &connection)
    }

    /// Whether the server has the failure, or could not be asked.
    pub fn may_have(&self, entry: &KnownFailure) -> bool {
        let has_gap = !self.report.untested_revisions.is_empty();
        !self.report.is_whole()
            || self.still_fails(entry)
            || self.result_of(entry).is_some_and(|result| {
                result.status() == Status::Errored
                    || (result.status() == Status::Skipped && has_gap)
                    || is_hidden(entry, result)
            })
    }

    fn still_fails(&self, entry: &KnownFailure) -> bool {
        let Some(position) = self.position_of(entry) else {
            return false;
        };
        let result = &self.report.results[position];
        let is_known = |finding| is_failure_of(entry, finding, result);
        match entry.tools.name() {
            Some(tool) => {
                let of_tool = self.findings[position].written(tool).iter();
                of_tool.map(|at| &result.findings[*at]).any(is_known)
            }
            None => result.findings.iter().any(is_known),
        }
    }

    /// Whether this run would have shown the failure, were it still there.
    fn was_tested(&self, entry: &KnownFailure, result: &CaseResult) -> bool {
        let judged =
            result.status() != Status::Skipped && !result.findings.iter().any(Finding::is_unjudged);
        let tested = &result.protocols;
        let on_its_revisions = tested.iter().any(|one| entry.holds_on(*one))
            && entry.protocols.iter().all(|own| tested.contains(own));
        let saw_all = !result.role.watches() || self.has_all_traffic;
        let exercised = match entry.tools.name() {
            Some(tool) if self.is_gone(tool) => !self.may_lack_calls,
            Some(tool) if result.role.needs_calls() => {
                saw_all && self.report.coverage.was_called(tool)
            }
            _ => saw_all,
        };
        judged && on_its_revisions && exercised && !is_hidden(entry, result)
    }

    fn is_gone(&self, tool: &str) -> bool {
        self.report.listing.is_some() && self.tools.written(tool).is_empty()
    }

    /// An error for a stale entry, and a warning for one that may be stale.
    pub fn stale_finding(&self, entry: &KnownFailure) -> Option<Finding> {
        if !self.seems_mended(entry) {
            return None;
        }
        let mut message = format!("{} no longer fails", entry.case);
        let tool = entry.tools.name();
        if let Some(tool) = tool {
            message += &format!(" for `{tool}`");
        }
        let finding = match self.doubt(entry) {
            None => Finding::error(format!("stale baseline entry: {message}"))
                .fix("remove the entry, or run with --update-baseline"),
            Some(Doubt { problem, fix, .. }) => Finding::warning(format!(
                "a baseline entry may be stale: {message}, but {problem}"
            ))
            .fix(fix),
        };
        let mut finding = finding.kind(STALE).cause(STALE);
        finding.location.tool = tool.map(str::to_owned);
        finding.location.place = entry.place.as_ref().map(Place::to_string);
        Some(finding)
    }
}

fn is_failure_of(entry: &KnownFailure, finding: &Finding, result: &CaseResult) -> bool {
    let mut revisions = revisions_of(finding, result).iter();
    is_failure(finding)
        && entry.has_tool_of(finding, ToolMatching::Exact)
        && entry.has_kind_of(finding, result)
        && (entry.protocols.is_empty() || revisions.any(|seen| entry.holds_on(*seen)))
}

/// Whether another failure kept the case from getting to this one.
fn is_hidden(entry: &KnownFailure, result: &CaseResult) -> bool {
    let is_unreached = entry.tools.name().is_some_and(|tool| {
        let mut unreached = result.unreached_tools.iter();
        unreached.any(|one| is_written_as(one, tool))
    });
    is_unreached || is_hidden_by_loss(entry, result)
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

/// A case that met a crash or hang did not get to see whether another failure is still there.
fn is_hidden_by_loss(entry: &KnownFailure, result: &CaseResult) -> bool {
    let mut findings = result.findings.iter();
    result.role != Role::SeeksLosses
        && findings
            .any(|finding| Loss::of(finding, result).is_some_and(|loss| Some(loss) != entry.kind))
}
