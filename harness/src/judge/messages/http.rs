//! Streamable HTTP: the status and headers of every response, and which stream a message came on.

use super::Monitor;
use crate::base::json::Json;
use crate::base::text;
use crate::model::finding::Finding;
use crate::talk::session::Sent;
use crate::talk::wire::Head;

const EVENT_STREAM: &str = "text/event-stream";
/// Fewer characters than this cannot hold enough randomness.
const SHORTEST_SESSION_ID: usize = 12;

impl Monitor {
    pub(super) fn head(&mut self, sent: &Sent, head: &Head) {
        let (method, media_type) = (sent.method(), head.media_type());
        if let Some(id) = head.header("mcp-session-id").filter(|_| !sent.probe) {
            self.session_id(method, id);
        }
        self.exercised
            .extend((media_type == EVENT_STREAM).then_some("http-streams"));
        let is_modern = self.revision.is_modern() && method != "initialize";
        if is_modern && media_type == EVENT_STREAM && head.header("x-accel-buffering") != Some("no")
        {
            self.report(
                "http-streams",
                Finding::warning("An event stream lacks the header `X-Accel-Buffering: no`"),
            );
        }
        let labelled = if media_type.is_empty() {
            "no content type".to_owned()
        } else {
            text::clip(&media_type, 80)
        };
        let got = format!("got HTTP {} with {labelled}", head.status);
        if sent.probe && !sent.is_notification() {
            // The case that sent it knows what to expect.
        } else if sent.other.as_deref() == Some("GET") {
            if head.status != 405 && !(head.is_success() && media_type == EVENT_STREAM) {
                self.report(
                    "http-get",
                    Finding::error(format!("GET {got}, not an event stream or HTTP 405")),
                );
            }
        } else if sent.is_notification() || method.is_empty() {
            self.exercised.insert("http-notification");
            let what = if method.is_empty() {
                "A reply from the client"
            } else {
                method
            };
            if head.status < 400 && head.status != 202 {
                self.report(
                    "http-notification",
                    Finding::error(format!("{what} got HTTP {}, not 202", head.status)),
                );
            } else if head.status == 202 && !head.other_body.is_empty() {
                self.report("http-notification", body_for_nothing(&head.other_body));
            }
        } else if head.is_success()
            && media_type != EVENT_STREAM
            && media_type != "application/json"
        {
            self.report(
                "http-content-type",
                Finding::error(format!("{method} {got}"))
                    .place(method)
                    .cause(got),
            );
        }
    }

    fn session_id(&mut self, method: &str, id: &str) {
        self.exercised.insert("http-session-id");
        if self.revision.is_modern() {
            let why = "The server sent Mcp-Session-Id, but 2026-07-28 has no sessions";
            self.report("http-no-sessions", Finding::warning(why));
        } else if method != "initialize" {
            // Later responses only repeat it.
        } else if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
            self.report(
                "http-session-id",
                Finding::error("The session id is not made of visible ASCII characters"),
            );
        } else if id.len() < SHORTEST_SESSION_ID {
            let why = format!(
                "The session id has only {}, so it can be guessed",
                text::count(id.len(), "character")
            );
            self.report("http-session-id", Finding::warning(why));
        }
    }

    /// Judges a message by the response that carried it. False means that there is no more to judge.
    pub(super) fn carried(&mut self, message: &Json, sent: &Sent, head: &Head) -> bool {
        let is_reply = message.get("result").or(message.get("error")).is_some();
        if sent.is_notification() {
            if head.status == 202 {
                self.report("http-notification", body_for_nothing(&message.compact()));
            }
            return head.is_success() && is_reply;
        }
        if is_reply && head.is_success() && sent.other.as_deref() == Some("GET") {
            self.report(
                "http-get",
                Finding::error("The server sent a reply on the GET stream")
                    .excerpt(message.compact()),
            );
        }
        if self.revision.is_modern() && sent.method() != "initialize" {
            self.status_of_error(message, sent.method(), head.status);
            if sent.method() == "subscriptions/listen"
                && message["method"].as_str() == Some("notifications/message")
            {
                self.report(
                    "log-messages",
                    Finding::error("The server sent a log message on a subscription's stream"),
                );
            }
        }
        // The transport may turn a request away before anything reads its id: one that is irregular, or too large.
        let unread =
            !head.is_success() && (sent.probe || sent.message.is_null() || head.status != 400);
        if is_reply && unread && (message["id"].is_null() || message["id"] != sent.message["id"]) {
            if let Some(asked) = self.pending.remove(&sent.message["id"].compact()) {
                self.outcome(&asked, message);
            }
            return false;
        }
        true
    }

    fn status_of_error(&mut self, message: &Json, method: &str, status: u16) {
        let (code, due) = match message["error"]["code"].as_i64() {
            // For a call, this code may be about the tool and not the method.
            Some(code @ -32601) if method != "tools/call" => (code, 404),
            Some(code @ -32022..=-32020) => (code, 400),
            _ => return,
        };
        if status != due {
            let why = format!("The error {code} came with HTTP {status}, not {due}");
            self.report(
                "http-error-status",
                Finding::error(why).place(method).excerpt(message.compact()),
            );
        }
    }
}

fn body_for_nothing(body: &str) -> Finding {
    Finding::error("A response with HTTP 202 has a body").excerpt(body)
}
