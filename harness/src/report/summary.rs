//! The verdicts that close a report: the specification's apart from portability's.

use crate::base::text;
use crate::model::about::Family;
use crate::model::outcome::SkipCause;
use crate::model::results::Role;
use crate::model::results::{CaseResult, Report, Status};

/// The results of one kind of case.
pub(crate) struct Area<'a> {
    pub name: &'static str,
    pub results: Vec<&'a CaseResult>,
}

const AREAS: [&str; 6] = [
    "specification",
    "portability",
    "round trips",
    "drift",
    "SDK fixtures",
    "your cases",
];

fn area_of(result: &CaseResult) -> &'static str {
    match result.about.family {
        _ if !result.about.builtin => "your cases",
        _ if result.role == Role::Compares => "drift",
        Family::Portable | Family::Client => "portability",
        Family::Roundtrip => "round trips",
        Family::Sdk => "SDK fixtures",
        _ => "specification",
    }
}

pub(crate) fn areas(report: &Report) -> Vec<Area<'_>> {
    let area = |name| Area {
        name,
        results: report
            .results
            .iter()
            .filter(|result| area_of(result) == name)
            .collect(),
    };
    AREAS
        .into_iter()
        .map(area)
        .filter(|area| !area.results.is_empty())
        .collect()
}

impl Area<'_> {
    pub fn status(&self) -> Status {
        let worst = self
            .results
            .iter()
            .map(|result| result.status())
            .max()
            .unwrap_or(Status::Skipped);
        // That a tool could be called does not say that any value came back.
        let none_made = self.results.iter().any(|result| {
            result.about.builtin
                && result.role == Role::ReadsBack
                && result.status() == Status::Skipped
        });
        if worst == Status::Passed && none_made {
            Status::Skipped
        } else {
            worst
        }
    }

    pub fn verdict(&self) -> &'static str {
        match self.status() {
            Status::Failed | Status::Errored
                if !self.results.iter().any(|result| result.fails_run()) =>
            {
                "known failures"
            }
            Status::Failed => "FAILED",
            Status::Errored => "NOT JUDGED",
            Status::Warned => "passed, with warnings",
            Status::Passed => "passed",
            Status::Skipped => "not tested",
        }
    }

    /// "12 passed, 1 failed".
    pub fn counts(&self) -> String {
        let counted = Status::ALL.map(|status| {
            (
                self.results
                    .iter()
                    .filter(|result| result.status() == status)
                    .count(),
                status,
            )
        });
        let parts: Vec<_> = counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, status)| format!("{count} {}", status.as_str()))
            .collect();
        parts.join(", ")
    }

    /// How to turn on what was not tested.
    pub fn hint(&self) -> Option<&'static str> {
        let needs_calls = |result: &&CaseResult| {
            result
                .skipped()
                .is_some_and(|skip| skip.cause == SkipCause::NoCalls)
        };
        (self.name == "round trips" && self.results.iter().all(needs_calls))
            .then_some("generated ones need --call TOOL, or --call read-only")
    }
}

/// "shop 1.2.0".
pub(crate) fn server_name(report: &Report) -> String {
    let stated: Vec<&str> = [&report.server.name, &report.server.version]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect();
    text::clip(
        &if stated.is_empty() {
            report.target.clone()
        } else {
            stated.join(" ")
        },
        120,
    )
}

/// "shop 1.2.0: 13 tools, on 2026-07-28 and 2025-11-25".
pub(crate) fn headline(report: &Report) -> String {
    let tools = report
        .listing
        .as_ref()
        .map(|listing| text::count(listing.tools().len(), "tool"));
    let protocols = (!report.server.protocols.is_empty())
        .then(|| format!("on {}", text::list(&report.server.protocols, 5)));
    let facts: Vec<String> = tools.into_iter().chain(protocols).collect();
    if facts.is_empty() {
        server_name(report)
    } else {
        format!("{}: {}", server_name(report), facts.join(", "))
    }
}
