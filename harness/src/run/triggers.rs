//! For `--save-failures`: the moment at which each fault showed, and so the requests that led
//! to it.

use super::history::{History, Moment};
use super::plan::PlannedCase;
use crate::model::exchange::{LeadUp, gist};
use crate::model::finding::{Finding, Level};
use crate::model::results::{CONNECTION_ID, Report};
use crate::model::revision::Revision;
use crate::talk::session::Seen;
use std::collections::HashMap;

/// For one case on one revision, and among those for one tool at one level.
const MOST_FOR_A_CASE: usize = 100;
const MOST_FOR_A_TOOL: usize = 3;

#[derive(Default)]
pub(super) struct Triggers {
    history: History,
    /// By the number of the case, and the revision.
    marks: HashMap<(usize, Revision), Vec<Mark>>,
    /// By the number of a watching case and a connection, the [`weight`] of its findings so far.
    weights: HashMap<(usize, usize), usize>,
    /// The id of the case that began last.
    running: Option<String>,
}

struct Mark {
    moment: Moment,
    tool: Option<String>,
    level: Level,
    gist: String,
    during: Option<String>,
}

impl Triggers {
    pub fn see(&mut self, seen: &Seen<'_>) {
        self.history.see(seen);
    }

    /// `found` is all that a watching case has found so far. What is new in it showed just now.
    pub fn note_found(&mut self, planned: PlannedCase<'_>, seen: &Seen<'_>, found: &[Finding]) {
        if found.is_empty() {
            return;
        }
        let weight = weight(found);
        if self
            .weights
            .insert((planned.index, seen.connection), weight)
            == Some(weight)
        {
            return;
        }
        let now = Moment {
            connection: seen.connection,
            next: self.history.next_number(),
        };
        for finding in found {
            self.mark(planned.index, seen.revision, finding, now);
        }
    }

    /// Returns the number of the case's first request, for [`Self::end_case`].
    pub fn begin_case(&mut self, planned: PlannedCase<'_>) -> usize {
        self.running = Some(planned.case.id().to_owned());
        self.history.next_number()
    }

    /// A case that sends may have failed because of what was sent before it began.
    pub fn end_case(
        &mut self,
        planned: PlannedCase<'_>,
        start: usize,
        revision: Revision,
        found: &[Finding],
    ) {
        if planned.case.watches() {
            return;
        }
        for finding in found.iter().take(MOST_FOR_A_CASE) {
            let is_generated =
                planned.case.about.builtin && finding.evidence.reproduction.is_some();
            let moment = match &finding.location.tool {
                Some(tool) if is_generated => self.history.after_lost_call(tool, revision),
                _ => self.before_case(planned, start, revision),
            };
            if let Some(moment) = moment {
                self.mark(planned.index, revision, finding, moment);
            }
        }
    }

    fn before_case(
        &self,
        planned: PlannedCase<'_>,
        start: usize,
        revision: Revision,
    ) -> Option<Moment> {
        let moment = self.history.just_before(start);
        // A check may send no regular request, or send it on a connection of its own.
        if planned.case.about.builtin && moment.is_none_or(|at| self.history.before(at).is_empty())
        {
            return self.history.after_last_call(revision, start);
        }
        moment
    }

    fn mark(&mut self, case: usize, revision: Revision, finding: &Finding, moment: Moment) {
        let marks = self.marks.entry((case, revision)).or_default();
        if marks.len() >= MOST_FOR_A_CASE {
            return;
        }
        let mark = Mark {
            moment,
            tool: finding.location.tool.clone(),
            level: finding.level(),
            gist: gist(&finding.message),
            during: self.running.clone(),
        };
        let alike: Vec<&Mark> = marks
            .iter()
            .filter(|old| old.tool == mark.tool && old.level == mark.level)
            .collect();
        if alike.len() < MOST_FOR_A_TOOL && alike.iter().all(|old| old.gist != mark.gist) {
            self.history.pin(moment);
            marks.push(mark);
        }
    }

    pub fn add_to(mut self, report: &mut Report) {
        self.mark_late_crashes(report);
        for ((index, revision), marks) in self.marks {
            let Some(result) = report.results.get_mut(index) else {
                continue;
            };
            for mark in marks {
                result.lead_ups.push(LeadUp {
                    revision,
                    tool: mark.tool,
                    gist: mark.gist,
                    calls: self.history.before(mark.moment),
                    cleanup: self.history.cleanup_after(mark.moment),
                    during: mark.during,
                });
            }
        }
    }

    /// A crash that no case met is put down to the last calls.
    fn mark_late_crashes(&mut self, report: &Report) {
        let mut results = report.results.iter().enumerate();
        let Some((index, result)) = results.rfind(|(_, result)| result.about.id == CONNECTION_ID)
        else {
            return;
        };
        for finding in &result.findings {
            for &revision in &finding.impact.protocols {
                if let Some(moment) = self.history.after_last_call(revision, usize::MAX) {
                    self.mark(index, revision, finding, moment);
                }
            }
        }
    }
}

/// It changes when a finding is added, or when an error takes the place of a warning.
fn weight(found: &[Finding]) -> usize {
    let errors = found
        .iter()
        .filter(|finding| finding.level() == Level::Error);
    found.len() + errors.count()
}
