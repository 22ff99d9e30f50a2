//! What the Markdown and HTML reports both say: the facts of the run, its sections, and its gaps.

use crate::base::text;
use crate::model::about::Family;
use crate::model::results::Role;
use crate::model::results::{CaseResult, Report, Status};
use indexmap::IndexMap;

/// What ties a published report to one server and one harness.
pub(super) fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let listed = |names: Vec<String>| (!names.is_empty()).then(|| names.join(", "));
    let facts = [
        ("server", report.server.name.clone()),
        ("server version", report.server.version.clone()),
        ("target", Some(text::clip(&report.target, 300))),
        (
            "revisions",
            listed(
                report
                    .server
                    .protocols
                    .iter()
                    .map(ToString::to_string)
                    .collect(),
            ),
        ),
        ("profiles", listed(report.profiles.clone())),
        (
            "tool list SHA-256",
            report
                .listing
                .as_ref()
                .map(|listing| listing.catalog.hash()),
        ),
        (
            "seed",
            (!report.profiles.is_empty()).then(|| report.seed.to_string()),
        ),
        ("mcp-conform", Some(env!("CARGO_PKG_VERSION").to_owned())),
    ];
    facts
        .into_iter()
        .filter_map(|(label, fact)| Some((label, fact.filter(|fact| !fact.is_empty())?)))
        .collect()
}

/// The results with findings, worst first, with drift under a heading of its own.
pub(super) fn sections(report: &Report) -> Vec<(&'static str, Vec<&CaseResult>)> {
    let mut found: Vec<&CaseResult> = report
        .results
        .iter()
        .filter(|result| !result.findings.is_empty())
        .collect();
    found.sort_by_key(|result| std::cmp::Reverse((result.fails_run(), result.status())));
    let (drift, others) = found
        .into_iter()
        .partition(|result| result.role == Role::Compares || result.about.family == Family::Drift);
    [("Drift", drift), ("Findings", others)]
        .into_iter()
        .filter(|(_, results): &(_, Vec<_>)| !results.is_empty())
        .collect()
}

/// Each reason why something was not tested, with the cases or tools that it concerns.
pub(super) fn gaps(report: &Report) -> Vec<(String, Vec<&str>)> {
    let mut gaps: IndexMap<String, Vec<&str>> = IndexMap::new();
    for result in &report.results {
        if let Some(reason) = result.skip_reason() {
            gaps.entry(format!("Skipped: {reason}"))
                .or_default()
                .push(&result.about.id);
        }
    }
    let listed = report
        .listing
        .iter()
        .flat_map(|listing| listing.catalog.names());
    let others = [
        (
            "Tools that were never called",
            listed
                .filter(|name| !report.called.contains(*name))
                .collect::<Vec<_>>(),
        ),
        (
            "Cases left out by a filter or shard",
            report
                .left_out
                .iter()
                .map(|about| about.id.as_str())
                .collect(),
        ),
    ];
    gaps.extend(
        others
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(reason, names)| (reason.to_owned(), names)),
    );
    gaps.into_iter().collect()
}

pub(super) fn status_word(result: &CaseResult) -> &'static str {
    match result.status() {
        _ if result.is_baselined() => "known failure",
        Status::Errored => "not judged",
        status => status.as_str(),
    }
}
