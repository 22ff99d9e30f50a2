//! A baseline file: which of its entries are stale, and what `--update-baseline` makes of it.

use super::cover::{CaseEntries, is_failure, revisions_of};
use super::entry::{KnownFailure, ToolMatching, Tools, is_written_as};
use super::loss::Loss;
use crate::base::error::{Place, Result};
use crate::base::files::{self, Document};
use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::base::secrets;
use crate::model::finding::Finding;
use crate::model::results::{CONNECTION_ID, CaseResult, Report, Role, Status};
use crate::model::revision::Revision;
use std::path::Path;

/// The `kind` of the finding for a stale entry.
const STALE: &str = "stale-baseline";

/// Whether it says that an entry of the baseline no longer fails.
pub(crate) fn is_of_stale_entry(finding: &Finding) -> bool {
    finding.kind.as_deref() == Some(STALE)
}

const HEADING: &str = "\
    Known failures. A new one fails the run, and so does an entry that no longer fails.\n\
    `mcp-conform run --update-baseline` rewrites this file and keeps each `reason`.";

#[derive(Clone, Debug, Default)]
pub(crate) struct Baseline {
    pub entries: Vec<KnownFailure>,
    /// The name in the config of the server that it is applied to.
    pub server: Option<String>,
    /// `--protocol` has named the revisions, so a failure on all of them need not be on others.
    pub has_chosen_revisions: bool,
    /// Several servers use the file, so a new entry names its own.
    is_shared: bool,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        if document.value.is_null() {
            return Ok(Self::default());
        }
        let fields = document.root().fields(&["version", "failures"])?;
        fields.check_version()?;
        let listed = fields.required("failures")?;
        if listed.value.is_null() {
            return Ok(Self::default());
        }
        let entries = listed.list(|entry| KnownFailure::read(&entry))?;
        Ok(Self {
            is_shared: entries.iter().any(|entry| entry.server.is_some()),
            entries,
            ..Self::default()
        })
    }

    /// The entries that hold for this server.
    pub fn own_entries(&self) -> impl Iterator<Item = &KnownFailure> {
        let all = self.entries.iter();
        all.filter(|entry| entry.is_for(self.server.as_deref()))
    }

    /// Among several servers, an entry that names none is stale only once all are rid of it.
    pub fn share_among(&mut self, reports: &[&Report]) {
        self.is_shared |= reports.len() > 1;
        for entry in &mut self.entries {
            entry.is_still_needed =
                entry.server.is_none() && reports.iter().any(|report| may_have(entry, report));
        }
    }

    /// Marks the known failures, and adds an error for each stale entry.
    pub fn apply(&self, report: &mut Report) {
        self.mark(report);
        let mut stale: Vec<&KnownFailure> = self.own_entries().collect();
        stale.retain(|entry| is_stale(entry, report));
        for entry in stale {
            match position_of(entry, report) {
                Some(position) => report.results[position].findings.push(stale_finding(entry)),
                None => report
                    .results
                    .push(CaseResult::of_connection(vec![stale_finding(entry)])),
            }
        }
    }

    /// Drops the stale entries, adds the new failures, and marks them all as known.
    pub fn updated(&self, report: &mut Report) -> Self {
        let mut updated = self.clone();
        updated
            .entries
            .retain(|entry| !entry.is_for(self.server.as_deref()) || !is_stale(entry, report));
        updated.mark(report);
        for result in &report.results {
            updated.adopt_new_failures(result, report);
        }
        updated.entries.order_by(|entry| {
            // As it is written, so that the next update keeps the order.
            let mut written = entry.to_json();
            secrets::redact_json(&mut written);
            (
                written["case"].compact(),
                written["server"].compact(),
                written["tool"].compact(),
                entry.kind,
            )
        });
        updated.mark(report);
        updated
    }

    fn mark(&self, report: &mut Report) {
        for result in &mut report.results {
            CaseEntries::of(result, self.own_entries(), ToolMatching::Exact)
                .mark(result, is_failure);
        }
    }

    /// Each tool with a new failure gets one entry, and one more for each kind of loss.
    fn adopt_new_failures(&mut self, result: &CaseResult, report: &Report) {
        let mut new_entries: Vec<KnownFailure> = Vec::new();
        for finding in &result.findings {
            if !is_failure(finding) || finding.impact.accepted.is_some() {
                continue;
            }
            let mut entry = entry_for(finding, result);
            if self.is_shared {
                entry.server.clone_from(&self.server);
            }
            let mut known = self.entries.iter_mut().chain(&mut new_entries);
            match known.find(|known| is_same_failure(known, &entry)) {
                Some(known) => add_revisions(known, &entry.protocols),
                None => new_entries.push(entry),
            }
        }
        // The result of a lost connection is of no case, and so ran on no revision of its own.
        let tested = if result.protocols.is_empty() {
            &report.server.protocols
        } else {
            &result.protocols
        };
        // A built-in case runs in each era, and one of the user's on a single revision.
        let is_of_saved_list = report.closed_on.is_empty() && !result.is_of_connection();
        let runs_in_each_era = result.about.builtin && !result.is_of_connection();
        let speaks_for_all = is_of_saved_list
            || tested.len() == Revision::ALL.len()
            || (runs_in_each_era && !self.has_chosen_revisions);
        for mut entry in new_entries {
            // An entry that fails on every revision names none.
            if speaks_for_all && tested.iter().all(|revision| entry.holds_on(*revision)) {
                entry.protocols.clear();
            }
            self.entries.push(entry);
        }
    }

    /// JSON where the name says so, and else YAML.
    pub fn write(&self, path: &Path) -> Result<()> {
        let failures: Json = self.entries.iter().map(KnownFailure::to_json).collect();
        let mut whole = json!({"version": 1, "failures": failures});
        secrets::redact_json(&mut whole);
        let ending = path.extension().unwrap_or_default();
        let text = if ending.eq_ignore_ascii_case("json") {
            whole.pretty() + "\n"
        } else {
            files::to_yaml(HEADING, &whole)
        };
        files::write(path, &text)
    }
}

fn entry_for(finding: &Finding, result: &CaseResult) -> KnownFailure {
    let tool = finding.location.tool.clone();
    KnownFailure {
        case: result.about.id.clone(),
        server: None,
        is_still_needed: false,
        is_for_sdks: false,
        tools: tool.map_or(Tools::None, Tools::Named),
        kind: Loss::of(finding, result),
        protocols: revisions_of(finding, result).to_vec(),
        reason: String::new(),
        place: None,
    }
}

fn is_same_failure(one: &KnownFailure, other: &KnownFailure) -> bool {
    one.case == other.case
        && one.server == other.server
        && one.tools == other.tools
        && one.kind == other.kind
}

fn add_revisions(entry: &mut KnownFailure, revisions: &[Revision]) {
    for &revision in revisions {
        if !entry.holds_on(revision) {
            entry.protocols.push(revision);
        }
    }
    entry.protocols.order_with(|left, right| right.cmp(left));
}

/// The position of the entry's case among the results.
fn position_of(entry: &KnownFailure, report: &Report) -> Option<usize> {
    let mut results = report.results.iter();
    results.position(|result| is_written_as(&result.about.id, &entry.case))
}

fn is_stale(entry: &KnownFailure, report: &Report) -> bool {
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
fn may_have(entry: &KnownFailure, report: &Report) -> bool {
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

fn stale_finding(entry: &KnownFailure) -> Finding {
    let mut finding = Finding::error(format!(
        "stale baseline entry: {} no longer fails",
        entry.case
    ))
    .kind(STALE)
    .cause(STALE)
    .fix("remove the entry, or run with --update-baseline");
    if let Tools::Named(tool) = &entry.tools {
        finding.message += &format!(" for `{tool}`");
        finding.location.tool = Some(tool.clone());
    }
    finding.location.place = entry.place.as_ref().map(Place::to_string);
    finding
}
