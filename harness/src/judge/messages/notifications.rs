//! A server's notifications: each must be declared, asked for, and in time.

use super::shapes::{Fault, Section, compare};
use super::{Asked, Monitor, Subject};
use crate::base::json::Json;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

/// Each notification of a change, the capability that declares it, and the key of a filter that asks for it.
const CHANGES: [(&str, &str, &str); 4] = [
    (
        "notifications/tools/list_changed",
        "/tools/listChanged",
        "toolsListChanged",
    ),
    (
        "notifications/prompts/list_changed",
        "/prompts/listChanged",
        "promptsListChanged",
    ),
    (
        "notifications/resources/list_changed",
        "/resources/listChanged",
        "resourcesListChanged",
    ),
    (
        "notifications/resources/updated",
        "/resources/subscribe",
        "resourceSubscriptions",
    ),
];

/// How the `params` of a server's notification or request differ from their shape.
pub(super) fn faults(method: &str, message: &Json, revision: Revision) -> Vec<Fault> {
    // In 2025-11-25 a cancellation has no required member, yet its `params` are required.
    let absent = if method == "notifications/cancelled" {
        Json::Null
    } else {
        Json::object()
    };
    compare(
        Section::Params,
        method,
        message.get("params").unwrap_or(&absent),
        revision,
    )
    .unwrap_or_default()
}

fn severity(level: &Json) -> Option<usize> {
    LEVELS
        .iter()
        .position(|known| level.as_str() == Some(known))
}

fn asks_for(filter: &Json, key: &str) -> bool {
    filter[key].as_bool() == Some(true) || !filter[key].items().is_empty()
}

impl Monitor {
    pub(super) fn server_message(&mut self, method: &str, message: &Json) {
        let check = if method.starts_with("notifications/") {
            "message-shapes"
        } else {
            "client-input"
        };
        for fault in faults(method, message, self.revision) {
            let subject = Subject {
                name: format!("params of {method}"),
                place: method,
                value: &message["params"],
                tool: None,
            };
            self.report_fault(check, &subject, &fault);
        }
    }

    pub(super) fn notification(&mut self, method: &str, params: &Json) {
        let change = CHANGES.iter().find(|change| change.0 == method);
        if let Some((_, capability, _)) = change.filter(|change| self.lacks(change.1)) {
            let why = format!(
                "The server sent {method} without declaring `{}`",
                capability[1..].replace('/', ".")
            );
            self.report("declared-capabilities", Finding::warning(why).place(method));
        }
        let verdict = match method {
            "notifications/progress" => ("progress", self.progress(params)),
            "notifications/message" => ("log-messages", self.log_message(params)),
            "notifications/cancelled" => ("server-cancellations", self.cancellation(params)),
            _ if self.revision.is_modern() && (change.is_some() || method == ACKNOWLEDGED) => (
                "subscriptions",
                self.on_subscription(method, change.map(|change| change.2), params),
            ),
            _ => return,
        };
        self.exercised.insert(verdict.0);
        if let (check, Some(finding)) = verdict {
            self.report(check, finding.place(method).excerpt(params.compact()));
        }
    }

    fn progress(&mut self, params: &Json) -> Option<Finding> {
        let token = params.get("progressToken")?;
        let owner = self
            .pending
            .values_mut()
            .find(|asked| asked.params["_meta"].get("progressToken") == Some(token));
        let Some(asked) = owner else {
            let why = "The server reported progress under a token that no request in progress has";
            return (!self.task_tokens.contains(token)).then(|| Finding::error(why));
        };
        let now = params["progress"].as_number()?.as_f64();
        let before = asked.progress.replace(now)?;
        let subject = asked.tool().unwrap_or(&asked.method);
        (now <= before)
            .then(|| Finding::error(format!("The progress of {subject} did not increase")))
    }

    fn log_message(&mut self, params: &Json) -> Option<Finding> {
        if self.lacks("/logging") {
            let why = "The server sent notifications/message without declaring `logging`";
            // The Python SDK reports unreadable input this way, which only a client at fault ever sees.
            let level = if self.strays.excused > 0 {
                Level::Warning
            } else {
                Level::Error
            };
            self.report(
                "declared-capabilities",
                Finding::new(level, why).excerpt(params.compact()),
            );
        }
        let lowest = if self.revision.is_modern() {
            let asking = self
                .pending
                .values()
                .filter(|asked| asked.method != "subscriptions/listen");
            let Some(lowest) = asking
                .filter_map(|asked| severity(asked.meta("logLevel")))
                .min()
            else {
                return Some(Finding::error(
                    "The server sent a log message that no request in progress asked for",
                ));
            };
            lowest
        } else if self
            .pending
            .values()
            .any(|asked| asked.method == "logging/setLevel")
        {
            return None;
        } else {
            severity(&Json::from(self.log_level.as_deref()))?
        };
        let why = format!(
            "The server sent a log message below the level `{}` that was asked for",
            LEVELS[lowest]
        );
        (severity(&params["level"])? < lowest).then(|| Finding::warning(why))
    }

    fn cancellation(&self, params: &Json) -> Option<Finding> {
        let id = params.get("requestId")?.compact();
        if self.revision.is_modern() {
            let ends_subscription = self
                .pending
                .get(&id)
                .is_some_and(|asked| asked.method == "subscriptions/listen");
            // The reply that ends a subscription may come just before its cancellation.
            let why = "The server cancelled something other than a subscription";
            (!ends_subscription && !self.ended_subscriptions.contains(&id))
                .then(|| Finding::error(why))
        } else {
            (!self.server_ids.contains(&id))
                .then(|| Finding::error("The server cancelled a request that it never sent"))
        }
    }

    /// `filter_key` is absent for the acknowledgement.
    fn on_subscription(
        &mut self,
        method: &str,
        filter_key: Option<&str>,
        params: &Json,
    ) -> Option<Finding> {
        let broken = |problem: &str| {
            Some(Finding::error(format!(
                "The server sent {method} {problem}"
            )))
        };
        let Some(id) = params["_meta"].get("io.modelcontextprotocol/subscriptionId") else {
            return broken("without the id of a subscription");
        };
        let is_open = |asked: &&mut Asked| asked.method == "subscriptions/listen";
        let Some(asked) = self.pending.get_mut(&id.compact()).filter(is_open) else {
            return broken("under an id that no open subscription has");
        };
        let filter = &asked.params["notifications"];
        let Some(key) = filter_key else {
            asked.acknowledged = true;
            let agreed = &params["notifications"];
            let (_, _, extra) = CHANGES
                .iter()
                .find(|change| asks_for(agreed, change.2) && !asks_for(filter, change.2))?;
            let why = format!("The server acknowledged `{extra}`, which was not asked for");
            return Some(Finding::warning(why));
        };
        if !asked.acknowledged {
            broken("before it acknowledged the subscription")
        } else if !asks_for(filter, key) {
            broken("on a subscription that did not ask for it")
        } else if asked
            .cancelled
            .is_some_and(|when| when < self.answered_up_to)
        {
            broken("on a subscription that was cancelled")
        } else {
            None
        }
    }
}
