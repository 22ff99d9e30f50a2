//! Running a list of steps: the body of a case, its set-up or its clean-up.

use super::step::{self, Purpose};
use super::stopped::Stopped;
use crate::base::json::Json;
use crate::case::{Action, Step};
use crate::drive::context::Context;
use crate::model::finding::{Finding, Severity};
use crate::talk::session::{Failure, Reply, Ticket};

/// The notifications that 2026-07-28 sends only to a subscriber, with the key that asks for each.
const SUBSCRIBED: [(&str, &str); 3] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    (
        "notifications/resources/list_changed",
        "resourcesListChanged",
    ),
];

/// A `subscriptions/listen` request that is open for some steps.
struct OpenSubscription {
    ticket: Ticket,
    /// The session that it is on.
    generation: usize,
}

impl Context<'_> {
    /// The last reply and any warnings. The first step that fails ends the list.
    pub async fn steps(&mut self, steps: &[Step]) -> Result<(Reply, Vec<Finding>), Stopped> {
        let subscription = self.prepare_waits(steps).await?;
        let needed_one = std::mem::replace(&mut self.link.needs_one_session, true);
        let outcome = self.in_turn(steps).await;
        self.link.needs_one_session = needed_one;
        if let Some(subscription) = subscription
            && self.link.is_open()
            && subscription.generation == self.link.generation
        {
            self.link
                .session()
                .await?
                .cancel(subscription.ticket)
                .await?;
        }
        outcome
    }

    async fn in_turn(&mut self, steps: &[Step]) -> Result<(Reply, Vec<Finding>), Stopped> {
        let mut last = Reply::default();
        let mut warnings = Vec::new();
        for step in steps {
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
        let mut stopped = match self.steps(steps).await {
            Ok((_, warnings)) => {
                self.keep_doubts(warnings);
                return Ok(());
            }
            Err(stopped) => stopped,
        };
        for finding in &mut stopped.findings {
            finding.severity = Severity::Unjudged;
            finding.message.insert_str(0, "set-up failed: ");
        }
        Err(stopped.findings)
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
        for finding in &mut findings {
            finding.message.insert_str(0, "clean-up failed: ");
        }
        findings
    }

    /// An assertion that cannot fail is worth a warning in set-up and clean-up too.
    fn keep_doubts(&self, mut warnings: Vec<Finding>) {
        warnings.retain(|warning| warning.severity == Severity::Doubt);
        self.late.borrow_mut().extend(warnings);
    }

    /// Forgets earlier notifications, which must not satisfy a `wait`, and subscribes where the
    /// revision needs it.
    async fn prepare_waits(&mut self, steps: &[Step]) -> Result<Option<OpenSubscription>, Failure> {
        let mut awaited = Vec::new();
        for step in steps {
            if let Action::Wait(method) = &step.action {
                awaited.push(method.as_str());
            }
        }
        if awaited.is_empty() {
            return Ok(None);
        }
        let mut filter = Json::object();
        for (method, key) in SUBSCRIBED {
            if awaited.contains(&method) {
                filter.set(key, true);
            }
        }
        let session = self.link.session().await?;
        session.settle().await?;
        session.notifications().clear();
        if !session.revision().is_modern() || filter == Json::object() {
            return Ok(None);
        }
        Ok(Some(OpenSubscription {
            ticket: session.listen(filter).await?,
            generation: self.link.generation,
        }))
    }
}
