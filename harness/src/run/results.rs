//! Gathering each case's outcomes over the revisions into one result.

use super::plan::{Plan, PlannedCase};
use crate::base::interrupt::Interrupt;
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::{Action, Step};
use crate::drive::{LateFindings, Progress};
use crate::model::catalog::{Identity, Listing};
use crate::model::finding::{Finding, Level, Severity};
use crate::model::observed::ClientRun;
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::results::{CaseResult, Report};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Results<'a> {
    plan: &'a Plan,
    progress: &'a Progress,
    /// It has a result for each case of the plan, in the same order.
    report: RefCell<Report>,
    /// What went wrong outside any case, such as a revision that could not be opened.
    of_connection: RefCell<Vec<Finding>>,
    /// By the number of their case.
    late: RefCell<Vec<(usize, LateFindings)>>,
}

/// Findings that agree in this are one, however many revisions show it.
#[derive(PartialEq, Eq, Hash)]
struct FindingKey {
    tool: Option<String>,
    pointer: Option<String>,
    kind: Option<String>,
    message: String,
    level: Level,
}

impl FindingKey {
    fn of(finding: &Finding) -> Self {
        Self {
            tool: finding.location.tool.clone(),
            pointer: finding.location.pointer.clone(),
            kind: finding.kind.clone(),
            message: finding.message.clone(),
            level: finding.level(),
        }
    }
}

impl<'a> Results<'a> {
    pub fn new(plan: &'a Plan, progress: &'a Progress) -> Self {
        let results = plan.cases().map(|case| CaseResult {
            role: case.role(),
            ..CaseResult::new(&case.about)
        });
        let report = Report {
            results: results.collect(),
            ..Report::default()
        };
        Self {
            plan,
            progress,
            report: RefCell::new(report),
            of_connection: RefCell::default(),
            late: RefCell::default(),
        }
    }

    /// The first name that the server gives itself is kept.
    pub fn note_server(&self, stated: &Identity) {
        let server = &mut self.report.borrow_mut().server;
        if server.name.is_none() {
            server.name.clone_from(&stated.name);
            server.version.clone_from(&stated.version);
        }
    }

    pub fn note_revision(&self, revision: Revision) {
        self.report.borrow_mut().server.protocols.push(revision);
    }

    /// The first list is kept.
    pub fn note_listing(&self, listing: Arc<Listing>) {
        self.report.borrow_mut().listing.get_or_insert(listing);
    }

    pub fn listing(&self) -> Option<Arc<Listing>> {
        self.report.borrow().listing.clone()
    }

    /// Those that have been visited.
    pub fn revisions(&self) -> Vec<Revision> {
        self.report.borrow().server.protocols.clone()
    }

    pub fn add_client_run(&self, run: ClientRun) {
        self.report.borrow_mut().through.push(run);
    }

    pub fn was_tried(&self, planned: PlannedCase<'_>) -> bool {
        let result = &self.report.borrow().results[planned.index];
        !result.protocols.is_empty() || result.skip.is_some()
    }

    pub fn add(
        &self,
        planned: PlannedCase<'_>,
        revision: Revision,
        mut outcome: Outcome,
        spent: Duration,
    ) {
        if let Some(level) = planned.case.level {
            for finding in &mut outcome.findings {
                finding.set_level(level);
            }
        }
        self.add_at_own_level(planned, revision, outcome, spent);
    }

    /// For what is reported with a case and is not its own, so that its `level` has no say.
    pub fn add_at_own_level(
        &self,
        planned: PlannedCase<'_>,
        revision: Revision,
        outcome: Outcome,
        spent: Duration,
    ) {
        let result = &mut self.report.borrow_mut().results[planned.index];
        result.seconds += spent;
        self.progress.count_case();
        if let Some(skip) = outcome.skipped() {
            // The summary names only a skip for want of a response.
            if result.skip.is_none() || skip.cause == SkipCause::NoResponse {
                result.skip = Some(skip.clone());
            }
            return;
        }
        add_once(&mut result.protocols, revision);
        result
            .unreached_tools
            .extend(unreached_tools(planned, &outcome.findings));
        merge(&mut result.findings, outcome.findings, revision);
    }

    pub fn add_unreachable(&self, revision: Revision, failure: &Failure) {
        if failure.cause != Cause::Interrupted {
            let severity = if failure.is_breach {
                Severity::NoReply
            } else {
                Severity::Unjudged
            };
            let mut finding = failure.finding().severity(severity);
            finding.message = format!("{revision} could not be tested: {}", failure.message);
            self.add_untested(revision, failure.message.clone());
            merge(
                &mut self.of_connection.borrow_mut(),
                vec![finding],
                revision,
            );
        }
    }

    /// A case that was not written to run twice may fail on what it left behind the first time.
    pub fn explain_repeats(&self, late: Revision) {
        let note = "`server/discover` was answered late, so this case ran on an older revision \
                    first; if that is the cause, name one revision with --protocol";
        for result in &mut self.report.borrow_mut().results {
            let is_repeated = !result.about.builtin && result.protocols.len() > 1;
            for finding in result.findings.iter_mut().filter(|_| is_repeated) {
                if finding.impact.protocols == [late] {
                    finding.evidence.details.push(("note", note.to_owned()));
                }
            }
        }
    }

    /// `unclaimed` is what no case met, such as a crash after the last reply.
    pub fn note_closing(&self, revision: Revision, unclaimed: Vec<Finding>) {
        add_once(&mut self.report.borrow_mut().closed_on, revision);
        merge(&mut self.of_connection.borrow_mut(), unclaimed, revision);
    }

    /// For a revision that the server may or may not speak.
    pub fn add_untested(&self, revision: Revision, reason: String) {
        self.report
            .borrow_mut()
            .untested_revisions
            .push((revision, reason));
    }

    /// Keeps what a case may still find, if anything can still add to it.
    pub fn await_late(&self, planned: PlannedCase<'_>, late: LateFindings) {
        if Rc::strong_count(&late) > 1 || !late.borrow().is_empty() {
            self.late.borrow_mut().push((planned.index, late));
        }
    }

    /// Call it once all connections of the revision are closed.
    pub fn collect_late(&self, revision: Revision) {
        let late = self.late.take();
        if late.is_empty() {
            return;
        }
        let planned = self.plan.planned_cases();
        for (index, findings) in late {
            if !findings.borrow().is_empty() {
                self.add(
                    planned[index],
                    revision,
                    findings.take().into(),
                    Duration::ZERO,
                );
            }
        }
    }

    pub fn into_report(self, interrupt: &Interrupt) -> Report {
        let mut report = self.report.into_inner();
        report.interrupted = interrupt.has_come();
        report
            .server
            .protocols
            .order_with(|left, right| right.cmp(left));
        for (result, case) in report.results.iter_mut().zip(self.plan.cases()) {
            if !result.protocols.is_empty() || result.skip.is_some() {
                continue;
            }
            if report.interrupted {
                result.findings.push(Failure::interrupted().finding());
                continue;
            }
            let mut reason = format!("only for {}", span(&case.protocols));
            let mut untested = report.untested_revisions.iter();
            if let Some((revision, _)) = untested.find(|(one, _)| case.protocols.contains(one)) {
                reason += &format!(", and {revision} was not tested");
            }
            result.skip = Some(Skip::new(reason));
        }
        let of_connection = self.of_connection.into_inner();
        if !of_connection.is_empty() {
            report
                .results
                .push(CaseResult::of_connection(of_connection));
        }
        report
    }
}

/// A case stops at its first error, which has the place of its step.
fn unreached_tools(planned: PlannedCase<'_>, findings: &[Finding]) -> Vec<String> {
    let Some(error) = findings.iter().find(|one| one.level() == Level::Error) else {
        return Vec::new();
    };
    fn tool_of(step: &Step) -> Option<&String> {
        match &step.action {
            Action::Call { tool, .. } => Some(tool),
            _ => None,
        }
    }
    let has_failed = |step: &Step| {
        let place = planned.file.document.place(&step.at).to_string();
        error.location.place == Some(place)
            || tool_of(step).is_some() && tool_of(step) == error.location.tool.as_ref()
    };
    let later = planned
        .case
        .steps()
        .skip_while(|step| !has_failed(step))
        .skip(1);
    later.filter_map(tool_of).cloned().collect()
}

/// Adds the findings of one revision. One that is known only gains the revision.
fn merge(known: &mut Vec<Finding>, found: Vec<Finding>, revision: Revision) {
    let mut positions = HashMap::new();
    for (position, finding) in known.iter().enumerate() {
        positions.insert(FindingKey::of(finding), position);
    }
    for finding in found {
        let position = *positions
            .entry(FindingKey::of(&finding))
            .or_insert(known.len());
        if position == known.len() {
            known.push(finding);
        }
        add_once(&mut known[position].impact.protocols, revision);
    }
}

fn add_once(revisions: &mut Vec<Revision>, revision: Revision) {
    if !revisions.contains(&revision) {
        revisions.push(revision);
    }
}

/// "2024-11-05 to 2025-11-25", or a list where there are gaps. They come newest first.
fn span(revisions: &[Revision]) -> String {
    if let [newest, .., oldest] = revisions {
        let between = Revision::ALL
            .iter()
            .filter(|revision| (oldest..=newest).contains(revision));
        if between.count() == revisions.len() {
            return format!("{oldest} to {newest}");
        }
    }
    text::list(revisions.iter().rev(), Revision::ALL.len())
}
