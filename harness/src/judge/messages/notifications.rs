//! A server's notifications: each must be declared, asked for, and in time.

use super::agreement::{Agreement, LogLevel, capability_name};
use super::log::{FindingLog, LONGEST_QUOTE};
use super::progress::ProgressTokens;
use super::requests::{Acknowledgement, Asked, ClientRequests};
use super::server_names::ServerNames;
use super::shape_table::{self, TableSection};
use super::strays::StrayReplies;
use super::streams::MessageStream;
use super::subscriptions::{self, ChangeNotice};
use super::tasks::{TaskHistory, TaskJudge};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::SUBSCRIPTION_ID;

const LOG_MESSAGE: &str = "notifications/message";
const TASK_STATUS: &str = "notifications/tasks/status";

/// Judges a notification by what came before it on its connection.
pub(super) struct NotificationJudge<'a> {
    pub stream: MessageStream<'a>,
    pub agreement: &'a Agreement,
    pub requests: &'a mut ClientRequests,
    pub server_names: &'a mut ServerNames,
    pub progress: &'a mut ProgressTokens,
    pub tasks: &'a mut TaskHistory,
    pub strays: &'a StrayReplies,
    pub log: &'a mut FindingLog,
}

impl NotificationJudge<'_> {
    pub fn notification(&mut self, method: &str, params: &Json) {
        self.is_declared(method, params);
        if let Some(finding) = self.out_of_place(method) {
            let finding = finding.place(method).excerpt(params.compact());
            self.log.report(MessageCheck::MessageShapes, finding);
        }
        let revision = self.agreement.revision;
        let has_tasks = revision == Revision::V2025_11_25;
        let is_of_subscription = revision.is_modern()
            && (subscriptions::needs_one(method) || subscriptions::is_on_one(params, self.stream));
        let (check, finding) = match method {
            LOG_MESSAGE => (MessageCheck::LogMessages, self.log_message(params)),
            "notifications/cancelled" => {
                (MessageCheck::ServerCancellations, self.cancellation(params))
            }
            _ if is_of_subscription => (
                MessageCheck::Subscriptions,
                subscriptions::judge_notification(method, params, self.stream, self.requests),
            ),
            "notifications/progress" => (
                MessageCheck::Progress,
                self.progress
                    .judge(params, self.stream, self.tasks, revision),
            ),
            TASK_STATUS if has_tasks => return self.task_status(params),
            "notifications/elicitation/complete" if has_tasks => {
                return self.server_names.see_completion(&params["elicitationId"]);
            }
            _ => return,
        };
        self.log.mark_exercised(check);
        if let Some(finding) = finding {
            let place = text::clip(method, LONGEST_QUOTE);
            self.log
                .report(check, finding.place(place).excerpt(params.compact()));
        }
    }

    /// For a notification that the specification defines, but not for a server of this revision.
    fn out_of_place(&self, method: &str) -> Option<Finding> {
        let revision = self.agreement.revision;
        let is_in = |section, revision| shape_table::entry(section, method, revision).is_some();
        if is_in(TableSection::Params, revision) {
            return None;
        }
        if is_in(TableSection::FromClients, revision) {
            let why = format!("The server sent {method}, which only a client sends");
            return Some(Finding::warning(why).fix("Do not send it."));
        }
        let mut others = Revision::ALL.into_iter();
        let own = others.find(|other| is_in(TableSection::Params, *other))?;
        // A case may open a subscription on any connection.
        if !revision.is_modern() && self.requests.pending().any(Asked::is_subscription) {
            return None;
        }
        // From 2026-07-28 an extension may define it anew.
        let level = if revision.is_modern() {
            Level::Warning
        } else {
            Level::Error
        };
        let why = format!("The server sent {method} in {revision}, and only {own} has that");
        Some(Finding::new(level, why).fix("Send only the notifications of the revision in use."))
    }

    fn is_declared(&mut self, method: &str, params: &Json) {
        let (capability, level) = match (method, ChangeNotice::find(method)) {
            (_, Some(change)) => (change.capability, Level::Warning),
            // The Python SDK reports unreadable input this way, which only a client at fault sees.
            (LOG_MESSAGE, _) if self.has_unreadable_input() => ("/logging", Level::Warning),
            (LOG_MESSAGE, _) => ("/logging", Level::Error),
            (TASK_STATUS, _) if self.agreement.revision == Revision::V2025_11_25 => {
                ("/tasks", Level::Error)
            }
            _ => return,
        };
        if self.agreement.server_lacks(capability, self.log) {
            let capability = capability_name(capability);
            let why = format!("The server sent {method} without declaring `{capability}`");
            let finding = Finding::new(level, why)
                .place(method)
                .excerpt(params.compact());
            self.log.report(MessageCheck::DeclaredCapabilities, finding);
        }
    }

    fn has_unreadable_input(&self) -> bool {
        self.strays.is_one_excused() || self.requests.pending().any(|asked| asked.may_be_unreadable)
    }

    fn task_status(&mut self, task: &Json) {
        let mut judge = TaskJudge {
            history: self.tasks,
            requests_sent: self.requests.sent(),
            log: self.log,
        };
        judge.status(task);
    }

    fn log_message(&self, params: &Json) -> Option<Finding> {
        let lowest = if self.agreement.revision.is_modern() {
            if subscriptions::is_on_one(params, self.stream) {
                let why = "The server sent a log message on a subscription's stream";
                return Some(Finding::error(why));
            }
            let Some(lowest) = self.lowest_level_in_requests() else {
                return Some(Finding::error(self.unwanted_log_message()));
            };
            lowest
        } else {
            self.level_in_force()?
        };
        if LogLevel::read(&params["level"])? >= lowest {
            return None;
        }
        let why =
            format!("The server sent a log message below the level `{lowest}` that was asked for");
        Some(Finding::warning(why))
    }

    fn unwanted_log_message(&self) -> &'static str {
        if self
            .requests
            .pending()
            .any(|asked| wanted_level(asked).is_some())
        {
            "The server sent a log message on the stream of a request that asked for none"
        } else if self
            .requests
            .pending()
            .any(|asked| !asked.is_cancelled && !asked.meta("logLevel").is_null())
        {
            "The server sent a log message that no request in progress asked for. The log level of a subscription does not count"
        } else {
            "The server sent a log message that no request in progress asked for"
        }
    }

    /// Since 2026-07-28, each request says which log messages it wants, and gets them on its
    /// stream.
    fn lowest_level_in_requests(&self) -> Option<LogLevel> {
        self.requests
            .pending()
            .filter(|asked| self.stream.serves(&asked.id))
            .filter_map(wanted_level)
            .min()
    }

    /// Before 2026-07-28, the connection has one level. It is uncertain while it is being changed,
    /// and on a stream that was open by then, whose messages may be older than the change.
    fn level_in_force(&self) -> Option<LogLevel> {
        let setting = self.agreement.log_level?;
        let mut pending = self.requests.pending();
        if self.requests.pending().any(Asked::sets_log_level) {
            return None;
        }
        let is_newer = matches!(self.stream, MessageStream::Shared)
            || pending.any(|asked| {
                self.stream.serves(&asked.id) && asked.number > setting.requests_before
            });
        is_newer.then_some(setting.level)
    }

    fn cancellation(&mut self, params: &Json) -> Option<Finding> {
        let revision = self.agreement.revision;
        let tag = params["_meta"].get(SUBSCRIPTION_ID);
        let why = match params.get("requestId") {
            // In every other revision, the shape of the message says so.
            None if revision == Revision::V2025_11_25 => {
                "The server sent a cancellation that names no request"
            }
            // The reply that ends a subscription may come just before its cancellation.
            Some(id) if revision.is_modern() && !self.requests.is_subscription(id) => {
                "The server cancelled something other than a subscription"
            }
            Some(id) if revision.is_modern() && tag.is_some_and(|tag| tag != id) => {
                "The server cancelled a subscription under the id of another"
            }
            Some(id) if !revision.is_modern() => {
                self.server_names.see_cancellation(id);
                return None;
            }
            Some(id) => {
                if let Some(subscription) = self.requests.open_subscription(id)
                    && subscription.acknowledgement == Acknowledgement::Lasting
                {
                    subscription.acknowledgement = Acknowledgement::Idle;
                }
                return None;
            }
            None => return None,
        };
        Some(Finding::error(why))
    }
}

/// A request that names an unknown level has still asked for log messages.
fn wanted_level(asked: &Asked) -> Option<LogLevel> {
    let name = asked.meta("logLevel");
    if name.is_null() || asked.is_subscription() {
        return None;
    }
    Some(LogLevel::read(name).unwrap_or(LogLevel::Debug))
}
