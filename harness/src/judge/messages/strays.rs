//! Replies without an id. What each one answered is clear only when the connection is over.
//!
//! Say that the client sends a notification and a `ping`, and an error with no id comes back. If
//! the ping gets its own reply later, the error answered the notification. If not, it answered the
//! ping, and should have had its id.

use super::log::{FindingLog, MOST_FINDINGS};
use super::requests::ClientRequests;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;

const KEPT_CHARACTERS: usize = 200;

#[derive(Default)]
pub(super) struct StrayReplies {
    /// How many more errors without an id the server may rightly send.
    excused: usize,
    last_notification: Option<String>,
    seen: Vec<StrayReply>,
}

struct StrayReply {
    text: String,
    /// The keys of the requests that were waiting when it came.
    waiting: Vec<String>,
    /// The method of the last notification before it.
    after: Option<String>,
}

impl StrayReplies {
    /// Notes input that the server may refuse without knowing its id.
    pub fn excuse_one(&mut self) {
        self.excused += 1;
    }

    pub fn is_one_excused(&self) -> bool {
        self.excused > 0
    }

    pub fn note_notification(&mut self, method: &str) {
        self.last_notification = Some(method.to_owned());
    }

    pub fn see(&mut self, reply: &Json, requests: &ClientRequests) {
        if self.is_one_excused() && reply.get("error").is_some() {
            self.excused -= 1;
        } else if self.seen.len() < MOST_FINDINGS {
            self.seen.push(StrayReply {
                text: text::clip(&reply.compact(), KEPT_CHARACTERS),
                waiting: requests.awaiting_reply(),
                after: self.last_notification.clone(),
            });
        }
    }

    pub fn settle(&mut self, requests: &mut ClientRequests, log: &mut FindingLog) {
        for stray in self.seen.drain(..) {
            let unanswered = stray.waiting.iter().find_map(|key| requests.abandon(key));
            let (check, why) = match (unanswered, stray.after) {
                (Some(asked), _) => (
                    MessageCheck::MessageIds,
                    format!("The reply to {} lacks the request's id", asked.method),
                ),
                (None, Some(method)) => (
                    MessageCheck::NoReplyToNotification,
                    format!("The server replied to {method}"),
                ),
                (None, None) => (
                    MessageCheck::MessageIds,
                    "The server sent a reply with no id, and to nothing".to_owned(),
                ),
            };
            log.report(check, Finding::error(why).excerpt(stray.text));
        }
    }
}
