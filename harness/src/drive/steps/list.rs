//! Running a list of steps: the body of a case, its set-up or its clean-up.

use super::attempt::Purpose;
use super::step;
use super::stopped::Stopped;
use super::subscriptions::{self, Subscriptions};
use crate::case::Step;
use crate::drive::context::Context;
use crate::model::finding::{Finding, Severity};
use crate::talk::session::Reply;

impl Context<'_> {
    /// The last reply and any warnings. The first step that fails ends the list.
    pub async fn steps(&mut self, steps: &[Step]) -> Result<(Reply, Vec<Finding>), Stopped> {
        let mut subscriptions = Subscriptions::default();
        let needed_one = std::mem::replace(&mut self.link.needs_one_session, true);
        let outcome = self.in_turn(steps, &mut subscriptions).await;
        self.link.needs_one_session = needed_one;
        let ended = subscriptions.end(self).await;
        let passed = outcome?;
        ended?;
        Ok(passed)
    }

    async fn in_turn(
        &mut self,
        steps: &[Step],
        subscriptions: &mut Subscriptions,
    ) -> Result<(Reply, Vec<Finding>), Stopped> {
        let mut last = Reply::default();
        let mut warnings = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            subscriptions.prepare(self, steps, index).await?;
            if subscriptions::is_replaced(self, step, &steps[index..]) {
                continue;
            }
            match step::run(self, step, Purpose::Test).await {
                Ok((reply, found)) => {
                    last = reply;
                    warnings.extend(found);
                }
                Err(mut stopped) => {
                    stopped.findings.append(&mut warnings);
                    return Err(stopped);
                }
            }
        }
        Ok((last, warnings))
    }

    /// If set-up fails, the body was never judged.
    pub async fn set_up(&mut self, steps: &[Step]) -> Result<(), Vec<Finding>> {
        match self.steps(steps).await {
            Ok((_, warnings)) => {
                self.keep_doubts(warnings);
                Ok(())
            }
            Err(stopped) => Err(of_set_up(stopped.findings)),
        }
    }

    /// Every step is tried, since each may remove something else.
    pub async fn clean_up(&mut self, steps: &[Step]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for step in steps {
            match step::run(self, step, Purpose::CleanUp).await {
                Ok((_, warnings)) => self.keep_doubts(warnings),
                Err(stopped) => findings.extend(stopped.findings),
            }
        }
        of_clean_up(findings)
    }

    /// An assertion that cannot fail is worth a warning in set-up and clean-up too.
    pub(super) fn keep_doubts(&self, mut warnings: Vec<Finding>) {
        warnings.retain(|warning| warning.severity == Severity::Doubt);
        self.late.borrow_mut().extend(warnings);
    }
}

pub(super) fn of_set_up(mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        finding.severity = Severity::Unjudged;
        finding.message.insert_str(0, "set-up failed: ");
    }
    findings
}

/// A clean-up may fail only because there is nothing to remove, so it does not outweigh the set-up.
pub(crate) fn after_failed_set_up(mut of_clean_up: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut of_clean_up {
        finding.severity = Severity::Unjudged;
    }
    of_clean_up
}

pub(super) fn of_clean_up(mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        finding.message.insert_str(0, "clean-up failed: ");
    }
    findings
}
