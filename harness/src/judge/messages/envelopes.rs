//! JSON-RPC itself: what kind of message this is, and which request it answers.

use super::Monitor;
use crate::base::json;
use crate::base::json::Json;
use crate::base::text;
use crate::model::finding::Finding;

/// No more ids of a server's own requests are remembered than this.
const MOST_IDS: usize = 10_000;

/// Replies without an id. What each one answered is clear only at the end.
#[derive(Default)]
pub(super) struct Strays {
    /// How many inputs were sent that may rightly get such a reply.
    pub excused: usize,
    pub last_notification: Option<String>,
    seen: Vec<Stray>,
}

struct Stray {
    text: String,
    /// The requests that were waiting when it came.
    waiting: Vec<String>,
    after: Option<String>,
}

/// Whether this was meant as a message, however badly, and not as a line of a JSON log.
pub(super) fn is_message(value: &Json) -> bool {
    let has = |key| value.get(key).is_some();
    has("jsonrpc")
        || (has("id") && (has("result") || has("error") || has("method")))
        || (has("method") && has("params"))
}

fn is_id(id: &Json) -> bool {
    id.as_str().is_some() || id.as_number().is_some_and(|number| number.is_integer())
}

/// The first rule of JSON-RPC that a message breaks.
fn envelope_fault(message: &Json) -> Option<&'static str> {
    let has = |key| message.get(key).is_some();
    let faults = [
        (
            message["jsonrpc"].as_str() != Some("2.0"),
            "lacks \"jsonrpc\": \"2.0\"",
        ),
        (
            has("result") && has("error"),
            "has both `result` and `error`",
        ),
        (
            has("method") && (has("result") || has("error")),
            "has a `method` beside `result` or `error`",
        ),
        (
            !has("method") && !has("result") && !has("error"),
            "has none of `result`, `error` and `method`",
        ),
        (
            has("method") && message["method"].as_str().is_none(),
            "has a `method` that is not a string",
        ),
        (
            has("params") && message["params"].as_object().is_none(),
            "has `params` that are not an object",
        ),
        (
            has("method") && has("id") && !is_id(&message["id"]),
            "has an `id` that is neither a string nor an integer",
        ),
        (
            message["method"]
                .as_str()
                .is_some_and(|method| method.starts_with("notifications/"))
                && has("id"),
            "is a notification with an `id`",
        ),
    ];
    faults
        .into_iter()
        .find_map(|(broken, problem)| broken.then_some(problem))
}

impl Monitor {
    pub(super) fn received_one(&mut self, message: &Json) {
        if !is_message(message) {
            let finding = Finding::error("The server sent JSON that is not a JSON-RPC message")
                .kind("not-a-message");
            return self.report_stray_output(finding, &message.compact());
        }
        if let Some(problem) = envelope_fault(message) {
            self.report(
                "envelopes",
                Finding::error(format!("A message {problem}")).excerpt(message.compact()),
            );
        }
        let is_reply = message.get("result").or(message.get("error")).is_some();
        match (message["method"].as_str(), &message["id"]) {
            (Some(method), id) if !is_reply => {
                self.server_message(method, message);
                if id.is_null() || method.starts_with("notifications/") {
                    self.notification(method, &message["params"]);
                } else {
                    self.server_id(id);
                    self.server_request(method, &message["params"]);
                }
            }
            (_, Json::Null) if is_reply => self.stray(message),
            (_, Json::Null) => {}
            (_, id) => self.reply(id, message),
        }
    }

    fn server_id(&mut self, id: &Json) {
        if self.server_ids.len() < MOST_IDS
            && !self.server_ids.insert(text::clip(&id.compact(), 200))
        {
            let why = format!(
                "The server used the id {} for two of its requests",
                text::brief(id)
            );
            self.report(
                "message-ids",
                Finding::error(why).kind("reused-id").cause("reused-id"),
            );
        }
    }

    fn reply(&mut self, id: &Json, message: &Json) {
        let mut key = id.compact();
        if !self.pending.contains_key(&key) {
            let meant = self
                .pending
                .keys()
                .find(|sent| json::parse(sent).is_ok_and(|sent| resembles(&sent, id)))
                .cloned();
            let (kind, why) = match &meant {
                Some(sent) if json::parse(sent).is_ok_and(|sent| sent == *id) => ("", ""),
                Some(_) => (
                    "retyped-id",
                    "The server changed the type of a request's id in its reply",
                ),
                None if self.answered.contains(&key) => {
                    ("second-reply", "The server answered a request twice")
                }
                None => (
                    "unknown-id",
                    "The server sent a reply whose id belongs to no request",
                ),
            };
            if !kind.is_empty() {
                self.report(
                    "message-ids",
                    Finding::error(why).kind(kind).excerpt(message.compact()),
                );
            }
            key = meant.unwrap_or(key);
        }
        if let Some(asked) = self.pending.remove(&key) {
            if asked.method == "subscriptions/listen" {
                self.ended_subscriptions.insert(key.clone());
            }
            self.answered.insert(key);
            self.answered_up_to = self.answered_up_to.max(asked.number);
            self.outcome(&asked, message);
        }
    }

    fn stray(&mut self, message: &Json) {
        if self.strays.excused > 0 && message.get("error").is_some() {
            self.strays.excused -= 1;
        } else if self.strays.seen.len() < super::MOST_FINDINGS {
            let waiting = self
                .pending
                .iter()
                .filter(|(_, asked)| asked.number > self.answered_up_to && !asked.acknowledged);
            self.strays.seen.push(Stray {
                text: text::clip(&message.compact(), 200),
                waiting: waiting.map(|(id, _)| id.clone()).collect(),
                after: self.strays.last_notification.clone(),
            });
        }
    }

    /// A stray answered a request if that request never got another reply, and else a notification.
    pub(super) fn settle_strays(&mut self) {
        for stray in std::mem::take(&mut self.strays.seen) {
            let unanswered = stray.waiting.iter().find_map(|id| self.pending.remove(id));
            let (check, why) = match (unanswered, stray.after) {
                (Some(asked), _) => (
                    "message-ids",
                    format!("The reply to {} lacks the request's id", asked.method),
                ),
                (None, Some(method)) => (
                    "no-reply-to-notification",
                    format!("The server replied to {method}"),
                ),
                (None, None) => (
                    "message-ids",
                    "The server sent a reply with no id, and to nothing".to_owned(),
                ),
            };
            self.report(check, Finding::error(why).excerpt(stray.text));
        }
    }
}

/// Equal, or equal but for being a string and a number.
fn resembles(sent: &Json, received: &Json) -> bool {
    let text = |id: &Json| id.as_str().map_or_else(|| id.compact(), str::to_owned);
    sent == received || text(sent) == text(received)
}
