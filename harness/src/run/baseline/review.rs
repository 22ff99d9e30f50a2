//! A baseline file: what it makes of a report, and what `--update-baseline` makes of it.

use super::cover::{self, is_failure, revisions_of};
use super::entry::{KnownFailure, ToolMatching, Tools};
use super::loss::Loss;
use super::stale::Evidence;
use crate::base::error::Result;
use crate::base::files::{self, Document};
use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::base::secrets;
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, Report};
use crate::model::revision::Revision;
use std::collections::HashMap;
use std::path::Path;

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
        let runs = Vec::from_iter(reports.iter().map(|report| Evidence::of(report)));
        for entry in &mut self.entries {
            entry.is_still_needed =
                entry.server.is_none() && runs.iter().any(|run| run.may_have(entry));
        }
    }

    /// Marks the known failures, and adds an error for each stale entry.
    pub fn apply(&self, report: &mut Report) {
        self.mark(report);
        let evidence = Evidence::of(report);
        let mended = self.own_entries().filter_map(|entry| {
            let finding = evidence.stale_finding(entry)?;
            Some((evidence.position_of(entry), finding))
        });
        let mut of_connection = Vec::new();
        for (position, finding) in Vec::from_iter(mended) {
            match position {
                Some(position) => report.results[position].findings.push(finding),
                None => of_connection.push(finding),
            }
        }
        if !of_connection.is_empty() {
            report
                .results
                .push(CaseResult::of_connection(of_connection));
        }
    }

    /// Drops the stale entries, adds the new failures, and marks them all as known.
    pub fn updated(&self, report: &mut Report) -> Self {
        let mut updated = self.clone();
        let evidence = Evidence::of(report);
        updated
            .entries
            .retain(|entry| !entry.is_for(self.server.as_deref()) || !evidence.is_stale(entry));
        updated.mark(report);
        let mut positions = HashMap::new();
        for (position, entry) in updated.entries.iter().enumerate() {
            positions.entry(Sameness::of(entry)).or_insert(position);
        }
        for result in &report.results {
            updated.adopt_new_failures(result, report, &mut positions);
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
        let entries = Vec::from_iter(self.own_entries());
        cover::mark(&entries, ToolMatching::Exact, report, is_failure);
    }

    /// Each tool with a new failure gets one entry, and one more for each kind of loss.
    fn adopt_new_failures(
        &mut self,
        result: &CaseResult,
        report: &Report,
        positions: &mut HashMap<Sameness, usize>,
    ) {
        let first_new = self.entries.len();
        for finding in &result.findings {
            if !is_failure(finding) || finding.impact.accepted.is_some() {
                continue;
            }
            let mut entry = entry_for(finding, result);
            if self.is_shared {
                entry.server.clone_from(&self.server);
            }
            let next = self.entries.len();
            let position = *positions.entry(Sameness::of(&entry)).or_insert(next);
            match self.entries.get_mut(position) {
                Some(known) => add_revisions(known, &entry.protocols),
                None => self.entries.push(entry),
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
        let has_lacked_traffic = result.role.watches() && result.skip.is_some();
        let runs_in_each_era =
            result.about.builtin && !result.is_of_connection() && !has_lacked_traffic;
        let speaks_for_all = is_of_saved_list
            || tested.len() == Revision::ALL.len()
            || (runs_in_each_era
                && !self.has_chosen_revisions
                && report.untested_revisions.is_empty());
        for entry in &mut self.entries[first_new..] {
            // An entry that fails on every revision names none.
            if speaks_for_all && tested.iter().all(|revision| entry.holds_on(*revision)) {
                entry.protocols.clear();
            }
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

/// Entries that agree in this are for one failure.
#[derive(PartialEq, Eq, Hash)]
struct Sameness {
    case: String,
    server: Option<String>,
    tools: Tools,
    kind: Option<Loss>,
}

impl Sameness {
    fn of(entry: &KnownFailure) -> Self {
        Self {
            case: entry.case.clone(),
            server: entry.server.clone(),
            tools: entry.tools.clone(),
            kind: entry.kind,
        }
    }
}

fn add_revisions(entry: &mut KnownFailure, revisions: &[Revision]) {
    for &revision in revisions {
        if !entry.holds_on(revision) {
            entry.protocols.push(revision);
        }
    }
    entry.protocols.order_with(|left, right| right.cmp(left));
}
