//! Which findings are saved, and which of them share a file.

use crate::base::json::Json;
use crate::case::{ANY_REPLY, Body, Case, CaseFile, Each};
use crate::model::about::Family;
use crate::model::exchange::{LeadUp, gist};
use crate::model::finding::{Finding, Severity};
use crate::model::results::{CONNECTION_ID, CaseResult, Status};
use crate::model::revision::Revision;
use crate::run::baseline;

/// Stands in for the case of a crash that no case met. The calls before the crash are put in front.
pub(super) const STAYS_UP: &str = "cases:
  - id: protocol/connect
    title: The server stays up after these calls
    steps: [{ request: tools/list }]";

/// A case, and the file whose set-up and clean-up it needs.
#[derive(Clone, Copy)]
pub(super) struct WrittenCase<'a> {
    pub file: &'a CaseFile,
    pub case: &'a Case,
}

/// The findings of one case that share a file.
#[derive(Clone)]
pub(super) struct SavedFailure<'a> {
    pub name: String,
    pub file: &'a CaseFile,
    pub case: &'a Case,
    pub result: &'a CaseResult,
    /// Never empty.
    pub findings: Vec<&'a Finding>,
    pub lead_up: Option<&'a LeadUp>,
    /// The check that found it is saved, since the calls of its finding would not show it.
    is_saved_as_check: bool,
}

impl<'a> SavedFailure<'a> {
    /// Those of one case, but for what a baseline knows.
    pub fn all_of(written: WrittenCase<'a>, result: &'a CaseResult) -> Vec<Self> {
        let WrittenCase { file, case } = written;
        let mut failures: Vec<Self> = Vec::new();
        for finding in result
            .findings
            .iter()
            .filter(|found| is_worth_saving(found, result))
        {
            let failure = Self {
                name: file_name(case, finding),
                file,
                case,
                result,
                findings: vec![finding],
                lead_up: lead_up_of(finding, result),
                is_saved_as_check: finding.evidence.is_reproduced_by_chance,
            };
            // A server that does not start leaves no calls to make a case of.
            if failure.is_late_crash() && failure.lead_up.is_none() {
                continue;
            }
            match failures.iter_mut().find(|old| old.shares_file(&failure)) {
                Some(old) => old.findings.push(finding),
                None => failures.push(failure),
            }
        }
        failures
    }

    /// A case that watches needs a file for each request that brings a fault on.
    fn shares_file(&self, other: &Self) -> bool {
        self.name == other.name && (!self.case.watches() || self.trigger() == other.trigger())
    }

    fn trigger(&self) -> Option<(&str, Option<&str>)> {
        let last = self.lead_up?.calls.last()?;
        Some((&last.method, last.tool()))
    }

    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn reproduction(&self) -> Option<&'a Json> {
        let reproduction = self.first().evidence.reproduction.as_ref();
        reproduction.filter(|_| !self.is_saved_as_check)
    }

    /// None unless it has calls of its own to do without.
    pub fn as_check(&self) -> Option<Self> {
        let is_generated = self.result.about.builtin && self.result.role.generates_calls();
        (is_generated && self.reproduction().is_some()).then(|| Self {
            is_saved_as_check: true,
            ..self.clone()
        })
    }

    /// Warnings that a flag or a profile made errors must fail without it too. So must a check that only warns.
    pub fn needs_strict_level(&self) -> bool {
        let mut findings = self.findings.iter();
        let only_warns = self.is_saved_as_check && self.result.about.family == Family::Explore;
        only_warns || findings.all(|finding| finding.severity == Severity::Raised)
    }

    /// The one on which its saved case runs.
    pub fn revision(&self) -> Revision {
        newest_revision(self.first())
    }

    pub fn is_late_crash(&self) -> bool {
        self.result.about.id == CONNECTION_ID
    }

    /// Whether a generated call got no reply.
    pub fn is_lost_call(&self) -> bool {
        let last = self
            .reproduction()
            .and_then(|case| case["steps"].items().last());
        last.is_some_and(|step| {
            step["fails"].as_str() == Some(ANY_REPLY) && step.get("expect").is_none()
        })
    }

    /// Whether the fault is that the server was lost.
    pub fn is_loss(&self) -> bool {
        self.is_lost_call() || self.first().severity == Severity::NoReply
    }
}

fn newest_revision(finding: &Finding) -> Revision {
    let newest = finding.impact.protocols.iter().max();
    newest.copied().unwrap_or(Revision::NEWEST)
}

/// Only a tool's first few findings have one of their own. The others take that of the first.
fn lead_up_of<'a>(finding: &Finding, result: &'a CaseResult) -> Option<&'a LeadUp> {
    let revision = newest_revision(finding);
    let mut for_tool = result
        .lead_ups
        .iter()
        .filter(|lead_up| lead_up.revision == revision && lead_up.tool == finding.location.tool);
    let gist = gist(&finding.message);
    let own = for_tool.clone().rfind(|lead_up| lead_up.gist == gist);
    own.or_else(|| for_tool.next())
}

/// A baseline entry that is out of date fails the run, but is no fault of the server.
fn is_worth_saving(finding: &Finding, result: &CaseResult) -> bool {
    // What exploring finds rests on a guess, and so only warns. Its case is the user's to keep or drop.
    let is_sequence =
        result.about.family == Family::Explore && finding.evidence.reproduction.is_some();
    (Status::of(finding) == Status::Failed || is_sequence)
        && finding.impact.accepted.is_none()
        && !baseline::is_of_stale_entry(finding)
}

/// The case's id, then the tool and the kind of fault where those get files of their own.
fn file_name(case: &Case, finding: &Finding) -> String {
    let has_reproduction = finding.evidence.reproduction.is_some();
    let mut parts = vec![case.id()];
    if has_reproduction || case.watches() || is_saved_per_tool(case) {
        parts.extend(finding.location.tool.as_deref());
    }
    if has_reproduction {
        parts.extend(finding.kind.as_deref());
    }
    parts.join("-")
}

/// A built-in rule on schemas is saved for one tool at a time. A rule on names is not, because
/// mending the fault renames the tool, and the saved case would then not find it.
pub(super) fn is_saved_per_tool(case: &Case) -> bool {
    match &case.body {
        Body::Shape(shape) if case.about.builtin => !matches!(
            shape.each,
            Each::List | Each::Names | Each::Tool | Each::Result
        ),
        _ => false,
    }
}
