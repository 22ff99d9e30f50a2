//! Gathering each case's outcomes over the revisions into one result.

use super::Plan;
use super::plan::Entry;
use crate::base::text;
use crate::model::catalog::Identity;
use crate::model::catalog::Listing;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::outcome::Outcome;
use crate::model::outcome::Skip;
use crate::model::results::{CaseResult, Report};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Record<'a> {
    plan: &'a Plan,
    results: RefCell<Vec<CaseResult>>,
    /// What went wrong with the server outside any case, such as a revision that could not be opened.
    unreachable: RefCell<Vec<Finding>>,
    pub server: RefCell<Identity>,
    pub listing: RefCell<Option<Arc<Listing>>>,
}

impl<'a> Record<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let results = plan.cases().map(|case| CaseResult {
            role: case.role(),
            ..CaseResult::new(&case.about)
        });
        Self {
            plan,
            results: RefCell::new(results.collect()),
            unreachable: RefCell::default(),
            server: RefCell::default(),
            listing: RefCell::default(),
        }
    }

    pub fn was_tried(&self, entry: Entry<'_>) -> bool {
        let result = &self.results.borrow()[entry.index];
        !result.protocols.is_empty() || result.skip.is_some()
    }

    pub fn add(&self, entry: Entry<'_>, revision: Revision, outcome: Outcome, spent: Duration) {
        let result = &mut self.results.borrow_mut()[entry.index];
        result.seconds += spent;
        if let Some(reason) = outcome.skipped.filter(|_| outcome.findings.is_empty()) {
            result.skip.get_or_insert(reason);
            return;
        }
        if !result.protocols.contains(&revision) {
            result.protocols.push(revision);
        }
        let identity = |finding: &Finding| {
            (
                finding.location.tool.clone(),
                finding.location.pointer.clone(),
                finding.message.clone(),
                finding.level(),
            )
        };
        let mut known: HashMap<_, _> = result.findings.iter().map(identity).zip(0..).collect();
        for mut finding in outcome.findings {
            if let Some(level) = entry.case.level {
                finding.set_level(level);
            }
            let position = *known
                .entry(identity(&finding))
                .or_insert(result.findings.len());
            if position == result.findings.len() {
                result.findings.push(finding);
            }
            let protocols = &mut result.findings[position].impact.protocols;
            if !protocols.contains(&revision) {
                protocols.push(revision);
            }
        }
    }

    pub fn add_unreachable(&self, revision: Revision, failure: &Failure) {
        if failure.cause != Cause::Interrupted {
            let message = format!("{revision} could not be tested: {}", failure.message);
            self.unreachable.borrow_mut().push({
                let mut finding = Finding {
                    message,
                    ..failure.finding()
                }
                .severity(Severity::Unjudged);
                finding.impact.protocols.push(revision);
                finding
            });
        }
    }

    /// For a server that answered its last case and then died.
    pub fn add_late_crash(&self, revision: Revision, failure: &Failure) {
        let message = format!("after the last case, {}", failure.message);
        self.unreachable.borrow_mut().push({
            let mut finding = Finding {
                message,
                ..failure.finding()
            };
            finding.impact.protocols.push(revision);
            finding
        });
    }

    pub fn into_report(self, never_began: Option<Failure>, interrupted: bool) -> Report {
        if let Some(failure) = never_began.as_ref().filter(|_| !interrupted) {
            return Report::aborted(failure.finding(), failure.to_string());
        }
        let mut server = self.server.into_inner();
        server.protocols.sort_by(|left, right| right.cmp(left));
        let mut results = self.results.into_inner();
        for (result, case) in results.iter_mut().zip(self.plan.cases()) {
            if result.protocols.is_empty() && result.skip.is_none() {
                match interrupted {
                    true => result.findings.push(Failure::interrupted().finding()),
                    false => {
                        result.skip = Some(Skip::new(format!("only for {}", span(&case.protocols))))
                    }
                }
            }
        }
        let unreachable = self.unreachable.into_inner();
        if !unreachable.is_empty() {
            results.push(CaseResult::of_connection(unreachable));
        }
        Report {
            server,
            results,
            interrupted,
            listing: self.listing.into_inner(),
            ..Report::default()
        }
    }
}

fn span(revisions: &[Revision]) -> String {
    match revisions {
        [newest, .., oldest]
            if Revision::ALL
                .iter()
                .filter(|all| (oldest..=newest).contains(all))
                .count()
                == revisions.len() =>
        {
            format!("{oldest} to {newest}")
        }
        _ => text::list(revisions.iter().rev(), 5),
    }
}
