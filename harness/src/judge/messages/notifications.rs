//! A server's notifications: each must be declared, asked for, and in time.

use super::agreement::{Agreement, LogLevel, capability_name};
use super::log::FindingLog;
use super::questions::ServerRequestIds;
use super::requests::ClientRequests;
use super::strays::StrayReplies;
use crate::base::json::Json;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

/// A notification that something has changed.
struct ChangeNotice {
    method: &'static str,
    /// The pointer to the capability that declares it.
    capability: &'static str,
    /// The key by which a subscription's filter asks for it.
    filter_key: &'static str,
}

static CHANGE_NOTICES: [ChangeNotice; 4] = [
    ChangeNotice {
        method: "notifications/tools/list_changed",
        capability: "/tools/listChanged",
        filter_key: "toolsListChanged",
    },
    ChangeNotice {
        method: "notifications/prompts/list_changed",
        capability: "/prompts/listChanged",
        filter_key: "promptsListChanged",
    },
    ChangeNotice {
        method: "notifications/resources/list_changed",
        capability: "/resources/listChanged",
        filter_key: "resourcesListChanged",
    },
    ChangeNotice {
        method: "notifications/resources/updated",
        capability: "/resources/subscribe",
        filter_key: "resourceSubscriptions",
    },
];

impl ChangeNotice {
    fn is_in(&self, filter: &Json) -> bool {
        let wanted = &filter[self.filter_key];
        wanted.as_bool() == Some(true) || !wanted.items().is_empty()
    }
}

/// Judges a notification by what came before it on its connection.
pub(super) struct NotificationJudge<'a> {
    pub agreement: &'a Agreement,
    pub requests: &'a mut ClientRequests,
    pub server_ids: &'a ServerRequestIds,
    pub strays: &'a StrayReplies,
    pub log: &'a mut FindingLog,
}

impl NotificationJudge<'_> {
    pub fn notification(&mut self, method: &str, params: &Json) {
        let change = CHANGE_NOTICES.iter().find(|change| change.method == method);
        if let Some(change) = change {
            self.change_is_declared(change);
        }
        let needs_subscription =
            self.agreement.revision.is_modern() && (change.is_some() || method == ACKNOWLEDGED);
        let (check, finding) = match method {
            "notifications/progress" => (MessageCheck::Progress, self.progress(params)),
            "notifications/message" => {
                self.logging_is_declared(params);
                (MessageCheck::LogMessages, self.log_message(params))
            }
            "notifications/cancelled" => {
                (MessageCheck::ServerCancellations, self.cancellation(params))
            }
            _ if needs_subscription => (
                MessageCheck::Subscriptions,
                self.on_subscription(change, params),
            ),
            _ => return,
        };
        self.log.mark_exercised(check);
        if let Some(finding) = finding {
            self.log
                .report(check, finding.place(method).excerpt(params.compact()));
        }
    }

    fn change_is_declared(&mut self, change: &ChangeNotice) {
        if self.agreement.server_lacks(change.capability) {
            let method = change.method;
            let capability = capability_name(change.capability);
            let why = format!("The server sent {method} without declaring `{capability}`");
            let finding = Finding::warning(why).place(method);
            self.log.report(MessageCheck::DeclaredCapabilities, finding);
        }
    }

    fn logging_is_declared(&mut self, params: &Json) {
        if !self.agreement.server_lacks("/logging") {
            return;
        }
        // The Python SDK reports unreadable input this way, which only a client at fault ever sees.
        let level = if self.strays.is_one_excused() {
            Level::Warning
        } else {
            Level::Error
        };
        let why = "The server sent notifications/message without declaring `logging`";
        let finding = Finding::new(level, why).excerpt(params.compact());
        self.log.report(MessageCheck::DeclaredCapabilities, finding);
    }

    fn progress(&mut self, params: &Json) -> Option<Finding> {
        let token = params.get("progressToken")?;
        let Some(asked) = self.requests.with_progress_token(token) else {
            let why = "The server reported progress under a token that no request in progress has";
            return (!self.requests.is_task_token(token)).then(|| Finding::error(why));
        };
        let now = params["progress"].as_number()?.as_f64();
        let before = asked.progress.replace(now)?;
        let subject = asked.tool().unwrap_or(&asked.method);
        (now <= before)
            .then(|| Finding::error(format!("The progress of {subject} did not increase")))
    }

    fn log_message(&self, params: &Json) -> Option<Finding> {
        let lowest = if self.agreement.revision.is_modern() {
            let Some(lowest) = self.lowest_level_in_requests() else {
                let why = "The server sent a log message that no request in progress asked for";
                return Some(Finding::error(why));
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

    /// Since 2026-07-28, each request says which log messages it wants.
    fn lowest_level_in_requests(&self) -> Option<LogLevel> {
        self.requests
            .pending()
            .filter(|asked| !asked.is_subscription())
            .filter_map(|asked| LogLevel::read(asked.meta("logLevel")))
            .min()
    }

    /// Before 2026-07-28, the connection has one level. It is uncertain while it is being changed.
    fn level_in_force(&self) -> Option<LogLevel> {
        let is_changing = self
            .requests
            .pending()
            .any(|asked| asked.method == "logging/setLevel");
        if is_changing {
            None
        } else {
            self.agreement.log_level
        }
    }

    fn cancellation(&self, params: &Json) -> Option<Finding> {
        let id = params.get("requestId")?;
        if self.agreement.revision.is_modern() {
            // The reply that ends a subscription may come just before its cancellation.
            let why = "The server cancelled something other than a subscription";
            (!self.requests.is_subscription(id)).then(|| Finding::error(why))
        } else {
            let why = "The server cancelled a request that it never sent";
            (!self.server_ids.contains(id)).then(|| Finding::error(why))
        }
    }

    /// Judges the notice of a change or, with no `change`, the acknowledgement of a subscription.
    fn on_subscription(&mut self, change: Option<&ChangeNotice>, params: &Json) -> Option<Finding> {
        let method = change.map_or(ACKNOWLEDGED, |change| change.method);
        let Some(id) = params["_meta"].get("io.modelcontextprotocol/subscriptionId") else {
            return Some(wrongly_sent(method, "without the id of a subscription"));
        };
        let Some(subscription) = self.requests.open_subscription(id) else {
            return Some(wrongly_sent(
                method,
                "under an id that no open subscription has",
            ));
        };
        let filter = &subscription.params["notifications"];
        let Some(change) = change else {
            subscription.acknowledged = true;
            return acknowledged_too_much(filter, &params["notifications"]);
        };
        let problem = if !subscription.acknowledged {
            "before it acknowledged the subscription"
        } else if !change.is_in(filter) {
            "on a subscription that did not ask for it"
        } else if self.requests.has_read_cancellation(id) {
            "on a subscription that was cancelled"
        } else {
            return None;
        };
        Some(wrongly_sent(method, problem))
    }
}

fn wrongly_sent(method: &str, problem: &str) -> Finding {
    Finding::error(format!("The server sent {method} {problem}"))
}

fn acknowledged_too_much(asked: &Json, acknowledged: &Json) -> Option<Finding> {
    let extra = CHANGE_NOTICES
        .iter()
        .find(|change| change.is_in(acknowledged) && !change.is_in(asked))?;
    let key = extra.filter_key;
    let why = format!("The server acknowledged `{key}`, which was not asked for");
    Some(Finding::warning(why))
}
