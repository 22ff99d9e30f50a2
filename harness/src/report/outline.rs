//! What the Markdown and HTML reports both hold: the facts of the run, its findings by section, and
//! what was not tested.

use super::note::Note;
use super::{gaps, harm};
use crate::base::text;
use crate::model::about::Family;
use crate::model::results::{CaseResult, Report, Role, Status};
use indexmap::IndexMap;

pub(super) const FACT_CHARACTERS: usize = 300;

/// What ties a published report to one server and one harness.
pub(super) fn facts(report: &Report) -> Vec<Note> {
    let server = &report.server;
    let revisions: Vec<String> = server.protocols.iter().map(ToString::to_string).collect();
    let mut facts = vec![
        Note::new("server", server.name.clone().unwrap_or_default()),
        Note::new("server version", server.version.clone().unwrap_or_default()),
        Note::new("target", text::clip(&report.target, FACT_CHARACTERS)),
        Note::new("revisions", revisions.join(", ")),
        Note::new("profiles", report.profiles.join(", ")),
    ];
    if let Some(listing) = &report.listing {
        facts.push(Note::new("tool list SHA-256", listing.catalog.hash()));
    }
    // The report of a `diff` has no profiles, and no use for a seed.
    if !report.profiles.is_empty() {
        facts.push(Note::new("seed", report.seed.to_string()));
    }
    facts.push(Note::new("mcp-conform", env!("CARGO_PKG_VERSION")));
    facts.retain(|fact| !fact.text.is_empty());
    facts
}

pub(super) struct ReportSection<'a> {
    pub heading: &'static str,
    pub results: Vec<&'a CaseResult>,
}

/// The results with findings, worst first, with drift under a heading of its own.
pub(super) fn sections(report: &Report) -> Vec<ReportSection<'_>> {
    let found = harm::ranked(&report.results);
    let (drift, others) = found.into_iter().partition(|result| is_drift(result));
    let mut sections = vec![
        ReportSection {
            heading: "Drift",
            results: drift,
        },
        ReportSection {
            heading: "Findings",
            results: others,
        },
    ];
    sections.retain(|section| !section.results.is_empty());
    sections
}

fn is_drift(result: &CaseResult) -> bool {
    result.role == Role::Compares || result.about.family == Family::Drift
}

/// Cases or tools that were not tested, for one reason.
pub(super) struct Untested<'a> {
    pub reason: String,
    pub names: Vec<&'a str>,
}

pub(super) fn untested(report: &Report) -> Vec<Untested<'_>> {
    let mut by_reason: IndexMap<String, Vec<&str>> = IndexMap::new();
    for result in &report.results {
        if let Some(reason) = result.skip_reason() {
            let ids = by_reason.entry(format!("Skipped: {reason}")).or_default();
            ids.push(&result.about.id);
        }
    }
    by_reason.insert(
        "Tools that were never called".into(),
        report.coverage.never_called(),
    );
    by_reason.insert(
        "Cases left out by a filter or shard".into(),
        gaps::left_out_cases(report),
    );
    by_reason
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(reason, names)| Untested { reason, names })
        .collect()
}

pub(super) fn status_word(result: &CaseResult) -> &'static str {
    if result.is_baselined() {
        return "known failure";
    }
    match result.status() {
        Status::Errored => "not judged",
        status => status.as_str(),
    }
}
