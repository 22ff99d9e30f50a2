//! The verdicts that close a report, one for each area: a server can follow the specification and
//! still not be portable.

use crate::base::json::Json;
use crate::base::text;
use crate::model::about::Family;
use crate::model::catalog::name_of;
use crate::model::outcome::{Skip, SkipCause};
use crate::model::results::{CaseResult, Report, Role, Status};
use std::collections::HashSet;
use strum::IntoEnumIterator as _;

const NAME_CHARACTERS: usize = 120;
const MOST_REVISIONS: usize = 5;

/// A kind of case that gets a verdict of its own. Reports list them in this order.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Area {
    Specification,
    Authorization,
    Portability,
    RealClients,
    RoundTrips,
    Exploration,
    Drift,
    SdkFixtures,
    Proxy,
    ClientSide,
    YourCases,
    MinCoverage,
}

impl Area {
    fn of(result: &CaseResult) -> Self {
        if !result.about.builtin {
            return Self::YourCases;
        }
        if result.is_of_coverage() {
            return Self::MinCoverage;
        }
        if result.role == Role::Compares {
            return Self::Drift;
        }
        match result.about.family {
            Family::Portable | Family::Client => Self::Portability,
            Family::Auth => Self::Authorization,
            Family::Roundtrip => Self::RoundTrips,
            Family::Through => Self::RealClients,
            Family::Explore => Self::Exploration,
            Family::Sdk => Self::SdkFixtures,
            Family::ClientSide => Self::ClientSide,
            Family::Proxy => Self::Proxy,
            _ => Self::Specification,
        }
    }

    /// Its key in the JSON report, such as `round_trips`.
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::Specification => "specification",
            Self::Authorization => "authorization",
            Self::Portability => "portability",
            Self::RealClients => "real clients",
            Self::RoundTrips => "round trips",
            Self::Exploration => "exploration",
            Self::Drift => "drift",
            Self::SdkFixtures => "SDK fixtures",
            Self::Proxy => "proxy",
            Self::ClientSide => "client side",
            Self::YourCases => "your cases",
            Self::MinCoverage => "min coverage",
        }
    }
}

pub(super) struct AreaSummary<'a> {
    pub area: Area,
    pub results: Vec<&'a CaseResult>,
    /// Tools were called in the run, and none of the calls succeeded.
    calls_all_failed: bool,
}

/// The areas that have results.
pub(super) fn areas(report: &Report) -> Vec<AreaSummary<'_>> {
    let mut summaries = Vec::new();
    let coverage = &report.coverage;
    let calls_all_failed = coverage.was_any_called() && coverage.succeeded().is_empty();
    for area in Area::iter() {
        let results: Vec<&CaseResult> = report
            .results
            .iter()
            .filter(|result| Area::of(result) == area)
            .collect();
        if !results.is_empty() {
            summaries.push(AreaSummary {
                area,
                results,
                calls_all_failed,
            });
        }
    }
    summaries
}

impl AreaSummary<'_> {
    pub fn status(&self) -> Status {
        let statuses = self.results.iter().map(|result| result.status());
        let worst = statuses.max().unwrap_or(Status::Skipped);
        let reads_as_passed = matches!(worst, Status::Passed | Status::Warned);
        if reads_as_passed && !self.has_tested_its_subject() {
            Status::Skipped
        } else {
            worst
        }
    }

    /// Cases can pass although no payload was compared, or nothing was explored.
    fn has_tested_its_subject(&self) -> bool {
        let results = self.results.iter();
        let mut judged = results.filter(|result| result.status() != Status::Skipped);
        match self.area {
            Area::RoundTrips => judged.any(|result| result.role == Role::ReadsBack),
            Area::Exploration => {
                !self.calls_all_failed && judged.any(|result| !result.role.watches())
            }
            _ => true,
        }
    }

    /// The cases that passed, with or without warnings. An area that was not tested has none.
    pub fn passes(&self) -> usize {
        if self.status() == Status::Skipped {
            0
        } else {
            self.count(Status::Passed) + self.count(Status::Warned)
        }
    }

    fn count(&self, status: Status) -> usize {
        let results = self.results.iter();
        results.filter(|result| result.status() == status).count()
    }

    pub fn fails_run(&self) -> bool {
        self.results.iter().any(|result| result.fails_run())
    }

    pub fn verdict(&self) -> &'static str {
        verdict(self.status(), self.fails_run())
    }

    pub fn counts(&self) -> String {
        counts(&self.results)
    }

    /// A case that only watches also lacks calls where `--call` was given, and none was made.
    fn lacked_leave_to_call(&self) -> bool {
        let senders = self.results.iter().filter(|result| !result.role.watches());
        let mut skips = senders.filter_map(|result| result.skipped());
        skips.any(|skip| skip.cause == SkipCause::NoCalls)
    }

    /// What stands beside the verdict.
    pub fn detail(&self) -> String {
        self.hint().map_or_else(|| self.counts(), str::to_owned)
    }

    /// How to turn on what was not tested.
    fn hint(&self) -> Option<&'static str> {
        let skips = || self.results.iter().map(|result| result.skipped());
        let lacks = |cause| move |skip: Option<&Skip>| skip.is_some_and(|skip| skip.cause == cause);
        match self.area {
            Area::RoundTrips if skips().all(lacks(SkipCause::NoCalls)) => {
                Some("generated ones need --call TOOL, or --call read-only")
            }
            Area::Exploration
                if self.status() == Status::Skipped && self.lacked_leave_to_call() =>
            {
                Some("it needs --call")
            }
            Area::Exploration if self.status() == Status::Skipped && self.calls_all_failed => {
                Some("no call succeeded")
            }
            Area::Authorization if skips().any(lacks(SkipCause::NoCredentials)) => {
                Some("a protected server needs --oauth or --header")
            }
            Area::Authorization if skips().any(lacks(SkipCause::NoHttp)) => Some("only over HTTP"),
            _ => None,
        }
    }
}

/// For cases whose worst status is `status`.
pub(super) fn verdict(status: Status, fails_run: bool) -> &'static str {
    match status {
        Status::Failed | Status::Errored if !fails_run => "known failures",
        Status::Failed => "FAILED",
        Status::Errored => "NOT JUDGED",
        Status::Warned => "passed, with warnings",
        Status::Passed => "passed",
        Status::Skipped => "not tested",
    }
}

/// "12 passed, 1 failed".
pub(super) fn counts(results: &[&CaseResult]) -> String {
    let mut parts = Vec::new();
    for status in Status::ALL {
        let count = results
            .iter()
            .filter(|result| result.status() == status)
            .count();
        if count > 0 {
            parts.push(format!("{count} {}", status.as_str()));
        }
    }
    parts.join(", ")
}

/// "shop 1.2.0", or the command, address or file for a server that states neither.
pub(super) fn server_name(report: &Report) -> String {
    let mut stated = Vec::new();
    stated.extend(report.server.name.as_deref());
    stated.extend(report.server.version.as_deref());
    if stated.is_empty() {
        stated.push(&report.target);
    }
    text::clip(&stated.join(" "), NAME_CHARACTERS)
}

/// What the config calls the server, where there are several, or else [`server_name`].
pub(super) fn heading(report: &Report) -> String {
    report.label.clone().unwrap_or_else(|| server_name(report))
}

/// "shop 1.2.0: 13 tools, on 2026-07-28 and 2025-11-25".
pub(super) fn headline(report: &Report) -> String {
    let mut facts = Vec::new();
    if let Some(listing) = &report.listing {
        facts.push(tool_count(listing.tools()));
    }
    if !report.server.protocols.is_empty() {
        let revisions = text::list(&report.server.protocols, MOST_REVISIONS);
        facts.push(format!("on {revisions}"));
    }
    let name = server_name(report);
    if facts.is_empty() {
        name
    } else {
        format!("{name}: {}", facts.join(", "))
    }
}

/// The coverage counts a name once, so a name that is listed twice needs a word here.
fn tool_count(tools: &[Json]) -> String {
    let listed = text::count(tools.len(), "tool");
    let names: HashSet<&str> = tools.iter().map(name_of).collect();
    if names.len() == tools.len() {
        return listed;
    }
    format!("{listed} under {}", text::count(names.len(), "name"))
}
