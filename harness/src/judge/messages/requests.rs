//! The client's requests on one connection, and which of them a reply answers.

use super::log::FindingLog;
use crate::base::json::{self, Json};
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use std::collections::{HashMap, HashSet};

/// What the client asked, as far as later messages depend on it.
#[derive(Default)]
pub(super) struct Asked {
    pub method: String,
    /// Requests and cancellations are numbered in the order sent.
    number: u64,
    /// Without the arguments, which may be large.
    pub params: Json,
    /// The latest that the server reported.
    pub progress: Option<f64>,
    /// Whether the server has acknowledged this subscription.
    pub acknowledged: bool,
    /// The number of the notification that cancelled it.
    pub cancelled: Option<u64>,
}

impl Asked {
    /// A member of `_meta` that the specification defines, by its name without the prefix.
    pub fn meta(&self, name: &str) -> &Json {
        &self.params["_meta"][format!("io.modelcontextprotocol/{name}").as_str()]
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        if self.method == "tools/call" {
            self.params["name"].as_str()
        } else {
            None
        }
    }

    pub fn is_subscription(&self) -> bool {
        self.method == "subscriptions/listen"
    }
}

/// A request's key is the JSON text of its id, so that `1` and `"1"` differ.
#[derive(Default)]
pub(super) struct ClientRequests {
    last_number: u64,
    /// The highest number among the requests that were answered.
    answered_up_to: u64,
    pending: HashMap<String, Asked>,
    answered: HashSet<String>,
    ended_subscriptions: HashSet<String>,
    /// Progress tokens that outlive their request, because it became a task.
    task_tokens: Vec<Json>,
}

impl ClientRequests {
    pub fn open(&mut self, id: &Json, method: &str, params: &Json) {
        self.last_number += 1;
        let kept = params
            .members()
            .filter(|(key, _)| *key != "arguments")
            .map(|(key, value)| (key.clone(), value.clone()));
        let asked = Asked {
            method: method.to_owned(),
            number: self.last_number,
            params: Json::Object(Box::new(kept.collect())),
            ..Asked::default()
        };
        self.pending.insert(id.compact(), asked);
    }

    pub fn cancel(&mut self, id: &Json) {
        self.last_number += 1;
        if let Some(asked) = self.pending.get_mut(&id.compact()) {
            asked.cancelled = Some(self.last_number);
        }
    }

    /// Closes the request that a reply answers, and reports a reply whose id is not right.
    pub fn close(&mut self, reply: &Json, log: &mut FindingLog) -> Option<Asked> {
        let mut key = reply["id"].compact();
        if !self.pending.contains_key(&key) {
            key = self.key_meant_by(reply, log)?;
        }
        let asked = self.pending.remove(&key)?;
        if asked.is_subscription() {
            self.ended_subscriptions.insert(key.clone());
        }
        self.answered.insert(key);
        self.answered_up_to = self.answered_up_to.max(asked.number);
        Some(asked)
    }

    /// For a reply whose id is not written as that of any pending request. `1.0` for `1` is right;
    /// `"1"` for `1` is wrong, but shows which request was meant.
    fn key_meant_by(&self, reply: &Json, log: &mut FindingLog) -> Option<String> {
        let id = &reply["id"];
        let meant = self
            .pending
            .keys()
            .find(|key| json::parse(key).is_ok_and(|sent| resembles(&sent, id)));
        let finding = match meant {
            Some(key) if json::parse(key).is_ok_and(|sent| sent == *id) => return meant.cloned(),
            Some(_) => Finding::error("The server changed the type of a request's id in its reply")
                .kind("retyped-id"),
            None if self.answered.contains(&id.compact()) => {
                Finding::error("The server answered a request twice").kind("second-reply")
            }
            None => Finding::error("The server sent a reply whose id belongs to no request")
                .kind("unknown-id"),
        };
        log.report(MessageCheck::MessageIds, finding.excerpt(reply.compact()));
        meant.cloned()
    }

    /// Stops waiting for a request that no reply with its id has answered.
    pub fn abandon(&mut self, key: &str) -> Option<Asked> {
        self.pending.remove(key)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Asked> {
        self.pending.values()
    }

    /// The keys of the requests whose reply could come next: the server has neither acknowledged
    /// them nor answered a later one.
    pub fn awaiting_reply(&self) -> Vec<String> {
        self.pending
            .iter()
            .filter(|(_, asked)| asked.number > self.answered_up_to && !asked.acknowledged)
            .map(|(key, _)| key.clone())
            .collect()
    }

    pub fn with_progress_token(&mut self, token: &Json) -> Option<&mut Asked> {
        self.pending
            .values_mut()
            .find(|asked| asked.params["_meta"].get("progressToken") == Some(token))
    }

    pub fn note_task(&mut self, asked: &Asked) {
        self.task_tokens
            .push(asked.params["_meta"]["progressToken"].clone());
    }

    pub fn is_task_token(&self, token: &Json) -> bool {
        self.task_tokens.contains(token)
    }

    pub fn open_subscription(&mut self, id: &Json) -> Option<&mut Asked> {
        self.pending
            .get_mut(&id.compact())
            .filter(|asked| asked.is_subscription())
    }

    /// Whether this is the id of a subscription, open or ended.
    pub fn is_subscription(&self, id: &Json) -> bool {
        let key = id.compact();
        self.pending.get(&key).is_some_and(Asked::is_subscription)
            || self.ended_subscriptions.contains(&key)
    }

    /// Whether the server must have read the cancellation of this request, because it has answered
    /// a request that was sent later. Until then, its messages may have crossed the cancellation.
    pub fn has_read_cancellation(&self, id: &Json) -> bool {
        self.pending
            .get(&id.compact())
            .and_then(|asked| asked.cancelled)
            .is_some_and(|number| number < self.answered_up_to)
    }
}

/// Equal, or equal but for being a string and a number.
fn resembles(sent: &Json, received: &Json) -> bool {
    sent == received || unquoted(sent) == unquoted(received)
}

fn unquoted(id: &Json) -> String {
    id.as_str().map_or_else(|| id.compact(), str::to_owned)
}
