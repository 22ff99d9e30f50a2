//! Replies without an id. What each one answered is clear only when the connection is over.
//!
//! Say that the client sends a notification and a `ping`, and an error with no id comes back. If
//! the ping gets its own reply, however late, the error answered the notification. If not, it
//! answered the ping, and should have had its id.

use super::fingerprint::Fingerprint;
use super::log::{FindingLog, MOST_FINDINGS};
use super::requests::{Asked, ClientRequests};
use super::streams::MessageStream;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::error_codes::PARSE_ERROR;
use crate::model::finding::Finding;
use std::collections::HashSet;

const KEPT_CHARACTERS: usize = 200;
const MISREAD_FIX: &str = "Read each message whole, as UTF-8. On stdio only a line feed ends one, \
                           and not U+2028 or the end of a read. --transcript shows the request.";

#[derive(Default)]
pub(super) struct StrayReplies {
    /// How many more errors may rightly come for faulty input that had no id.
    excused: usize,
    /// Those that did. One more of the same is a second reply, and none to a notification.
    refusals: HashSet<Fingerprint>,
    last_notification: Option<String>,
    seen: Vec<StrayReply>,
}

struct StrayReply {
    text: String,
    is_error: bool,
    is_parse_error: bool,
    /// The keys of the requests that it could answer.
    waiting: Vec<String>,
    /// The method of the notification that it could answer.
    after: Option<String>,
}

impl StrayReplies {
    /// Notes faulty input that has no id for the server's refusal to repeat.
    pub fn excuse_one(&mut self) {
        self.excused += 1;
    }

    pub fn is_one_excused(&self) -> bool {
        self.excused > 0
    }

    pub fn note_notification(&mut self, method: &str) {
        self.last_notification = Some(method.to_owned());
    }

    pub fn see(&mut self, reply: &Json, stream: MessageStream<'_>, requests: &ClientRequests) {
        let is_error = reply.get("error").is_some();
        // A response shows what it answers, where a shared stream does not.
        let after = match stream {
            MessageStream::Of(sent) if sent.is_notification() => Some(sent.method().to_owned()),
            MessageStream::Of(sent) if sent.message.get("id").is_some() => None,
            _ if is_error && self.is_one_excused() => {
                self.excused -= 1;
                self.refusals.insert(Fingerprint::of(reply));
                return;
            }
            _ if self.is_one_excused() => {
                self.excused -= 1;
                None
            }
            _ if self.refusals.contains(&Fingerprint::of(reply)) => None,
            // It may have been held up on its own stream, behind later notifications.
            MessageStream::Standalone => {
                let latest = self.last_notification.as_ref();
                latest.map(|_| "what may be a notification, on the GET stream".to_owned())
            }
            _ => self.last_notification.clone(),
        };
        if self.seen.len() < MOST_FINDINGS {
            self.seen.push(StrayReply {
                text: text::clip(&reply.compact(), KEPT_CHARACTERS),
                is_error,
                is_parse_error: reply["error"]["code"].as_i64() == Some(PARSE_ERROR),
                waiting: requests.awaiting_reply(stream),
                after,
            });
        }
    }

    pub fn settle(&mut self, requests: &mut ClientRequests, log: &mut FindingLog) {
        // A server that reads a request in pieces gives a parse error for each of them.
        let mut has_misread_a_request = false;
        for stray in self.seen.drain(..) {
            let unanswered = stray.waiting.iter().find_map(|key| requests.abandon(key));
            let is_misread = unanswered
                .as_ref()
                .is_some_and(|asked| !stray.rightly_answers(asked));
            has_misread_a_request |= stray.is_parse_error && is_misread;
            let after = stray
                .after
                .as_ref()
                .filter(|_| !(stray.is_parse_error && has_misread_a_request));
            let (check, why) = match (unanswered, after) {
                (Some(asked), _) if stray.rightly_answers(&asked) => continue,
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
            let mut finding = Finding::error(why).excerpt(stray.text);
            if stray.is_parse_error && has_misread_a_request {
                finding.message = "The server answered valid JSON with a parse error".to_owned();
                finding = finding.cause("misread").fix(MISREAD_FIX);
            }
            log.report(check, finding);
        }
    }
}

impl StrayReply {
    fn rightly_answers(&self, asked: &Asked) -> bool {
        asked.id.is_null() || (self.is_error && asked.may_be_unreadable)
    }
}
