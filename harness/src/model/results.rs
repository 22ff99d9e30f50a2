//! The results of a run, from which every report is written.

use super::about::{About, Family};
use super::catalog::{Identity, Listing};
use super::coverage::ToolCoverage;
use super::exchange::LeadUp;
use super::finding::{Finding, Level, Severity};
use super::grid::Grid;
use super::observed::ClientRun;
use super::outcome::Skip;
use super::revision::Revision;
use crate::base::order::Order as _;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use strum::IntoStaticStr;

/// The result that stands for the cases which a server kept from running.
pub(crate) const CONNECTION_ID: &str = "protocol/connect";
/// The result of `--min-coverage`.
pub(crate) const COVERAGE_ID: &str = "coverage/minimum";

const EXIT_PASSED: u8 = 0;
const EXIT_FAILED: u8 = 1;
const EXIT_NOTHING_TESTED: u8 = 2;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Status {
    Skipped,
    Passed,
    Warned,
    Errored,
    Failed,
}

impl Status {
    /// In the order in which reports count them.
    pub const ALL: [Self; 5] = [
        Self::Passed,
        Self::Failed,
        Self::Warned,
        Self::Skipped,
        Self::Errored,
    ];

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn of(finding: &Finding) -> Self {
        if finding.is_unjudged() {
            return Self::Errored;
        }
        match finding.level() {
            Level::Error => Self::Failed,
            Level::Warning => Self::Warned,
        }
    }
}

/// How a case comes by its verdict, as far as reports and baselines depend on that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// It holds a tool list, or the replies to its own steps, against what it expects.
    #[default]
    Asserts,
    /// It compares two tool lists.
    Compares,
    /// It is a check that sends requests of its own.
    Probes,
    /// It judges the calls that `--call` makes up, in a way that no other role names.
    Explores,
    /// It compares the values that `--call` sent with those that came back.
    ReadsBack,
    /// It finds nothing but the crashes, hangs and unreadable replies that `--call` meets.
    SeeksLosses,
    /// It judges the traffic of the other cases.
    Watches,
}

impl Role {
    pub fn watches(self) -> bool {
        self == Self::Watches
    }

    /// Whether it judges the calls of `--call`, of which an older revision gets few.
    pub fn generates_calls(self) -> bool {
        matches!(self, Self::Explores | Self::ReadsBack | Self::SeeksLosses)
    }

    /// Whether it finds a tool's fault only where something else calls that tool.
    pub fn needs_calls(self) -> bool {
        !matches!(self, Self::Asserts | Self::Compares)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CaseResult {
    pub about: Arc<About>,
    pub findings: Vec<Finding>,
    /// Why it was skipped on some revision.
    pub skip: Option<Skip>,
    /// The revisions on which it ran.
    pub protocols: Vec<Revision>,
    pub seconds: Duration,
    /// The tools of the steps that a failure kept from running.
    pub unreached_tools: Vec<String>,
    pub role: Role,
    /// For `--save-failures`: what was sent before its faults showed.
    pub lead_ups: Vec<LeadUp>,
    /// The command that runs it again, where it has findings.
    pub rerun: Option<String>,
}

impl CaseResult {
    pub fn new(about: &Arc<About>) -> Self {
        Self {
            about: Arc::clone(about),
            ..Self::default()
        }
    }

    pub fn of_connection(findings: Vec<Finding>) -> Self {
        let title = Some("The server starts, gets through the handshake and stays up".to_owned());
        let about = About {
            id: CONNECTION_ID.to_owned(),
            title,
            family: Family::Protocol,
            builtin: true,
            ..About::default()
        };
        Self {
            findings,
            role: Role::Watches,
            ..Self::new(&Arc::new(about))
        }
    }

    pub fn is_of_connection(&self) -> bool {
        self.about.builtin && self.about.id == CONNECTION_ID
    }

    pub fn is_of_coverage(&self) -> bool {
        self.about.builtin && self.about.id == COVERAGE_ID
    }

    pub fn status(&self) -> Status {
        let without_findings = if self.protocols.is_empty() {
            Status::Skipped
        } else {
            Status::Passed
        };
        // Beside a known failure, what could not be judged is the news.
        let is_new = |finding: &&Finding| finding.impact.accepted.is_none();
        let worst_new = self.findings.iter().filter(is_new).map(Status::of).max();
        let worst = self.findings.iter().map(Status::of).max();
        worst_new
            .filter(|status| *status == Status::Errored)
            .or(worst)
            .unwrap_or(without_findings)
    }

    /// Why it was skipped, if it ran on no revision at all.
    pub fn skipped(&self) -> Option<&Skip> {
        if self.status() == Status::Skipped {
            self.skip.as_ref()
        } else {
            None
        }
    }

    pub fn skip_reason(&self) -> Option<&str> {
        self.skipped().map(|skip| skip.reason.as_str())
    }

    /// Whether it makes the run exit with 1.
    pub fn fails_run(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.level() == Level::Error && finding.impact.accepted.is_none())
    }

    /// It failed, but only in ways that the baseline or the config accepts.
    pub fn is_baselined(&self) -> bool {
        self.status() >= Status::Errored && !self.fails_run()
    }

    /// "known failure", with the reasons given for it.
    pub fn baseline_note(&self) -> String {
        let mut reasons: Vec<&str> = self
            .findings
            .iter()
            .filter_map(|finding| finding.impact.accepted.as_deref())
            .filter(|reason| !reason.is_empty())
            .collect();
        reasons.order();
        reasons.dedup();
        if reasons.is_empty() {
            "known failure".to_owned()
        } else {
            format!("known failure: {}", reasons.join("; "))
        }
    }
}

/// The user's files that stand for the server, for a report that must point at a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct ServerFiles {
    /// Those that list its tools, the most recent first.
    pub tool_lists: Vec<PathBuf>,
    /// The one that is about the server as a whole, such as its script.
    pub main: Option<PathBuf>,
}

/// Text in it may hold anything that a server sent. Each format makes it safe and hides secrets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub server: Identity,
    /// Its name in the config, where the run has several servers.
    pub label: Option<String>,
    /// It is one shard of a run, and has left cases out.
    pub is_shard: bool,
    /// The server is live, and another shard has a case that applies to every such one.
    pub is_tested_elsewhere: bool,
    /// The command, address or file, for people.
    pub target: String,
    pub files: ServerFiles,
    pub profiles: Vec<String>,
    pub results: Vec<CaseResult>,
    /// The tool list as it was first seen.
    pub listing: Option<Arc<Listing>>,
    /// How each tool fares in each client that was asked for.
    pub clients: Grid,
    /// What was seen of each client of `--through`.
    pub through: Vec<ClientRun>,
    pub coverage: ToolCoverage,
    /// The cases that a filter or shard left out.
    pub left_out: Vec<Arc<About>>,
    /// The revisions that the server may speak and that were not tested, each with the reason.
    pub untested_revisions: Vec<(Revision, String)>,
    /// What else was not tested, such as a client's OAuth, or the resources beyond a sample.
    pub untested_topics: Vec<String>,
    /// The revisions on which a connection to a server was seen to its end.
    pub closed_on: Vec<Revision>,
    pub seed: u64,
    pub seconds: Duration,
    /// Why nothing could be tested.
    pub aborted: Option<String>,
    pub interrupted: bool,
}

impl Report {
    pub fn aborted(finding: Finding, explanation: String) -> Self {
        let finding = finding.severity(Severity::Unjudged);
        Self {
            results: vec![CaseResult::of_connection(vec![finding])],
            aborted: Some(explanation),
            ..Self::default()
        }
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or_default()
    }

    /// Whether the run got to its end.
    pub fn is_whole(&self) -> bool {
        !self.interrupted && self.aborted.is_none()
    }

    /// Whether the server was reached, and some case applied to it.
    pub fn has_verdicts(&self) -> bool {
        self.aborted.is_none() && self.count(Status::Skipped) < self.results.len()
    }

    pub fn count(&self, status: Status) -> usize {
        self.results
            .iter()
            .filter(|result| result.status() == status)
            .count()
    }

    /// False for an empty shard, which has no results at all.
    pub fn is_all_skipped(&self) -> bool {
        // Rules on results watch the calls of the other shards too.
        let only_watches = self.is_shard && self.results.iter().all(|result| result.role.watches());
        !self.results.is_empty()
            && self.count(Status::Skipped) == self.results.len()
            && !only_watches
            // Nobody chooses which cases a shard gets.
            && !self.is_tested_elsewhere
    }

    pub fn exit_code(&self) -> u8 {
        if self.aborted.is_some() || self.is_all_skipped() {
            EXIT_NOTHING_TESTED
        } else if self.results.iter().any(CaseResult::fails_run) {
            EXIT_FAILED
        } else {
            EXIT_PASSED
        }
    }
}
