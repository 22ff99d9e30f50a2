//! Streamable HTTP: the status and headers of every response, and which stream a message came on.

use super::envelopes;
use super::log::{FindingLog, LONGEST_QUOTE};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::talk::session::Sent;
use crate::talk::wire::Head;

const EVENT_STREAM: &str = "text/event-stream";
/// Fewer characters than this cannot hold enough randomness.
const SHORTEST_SESSION_ID: usize = 12;

const ACCEPTED: u16 = 202;
const BAD_REQUEST: u16 = 400;
const NOT_FOUND: u16 = 404;
const METHOD_NOT_ALLOWED: u16 = 405;

const METHOD_NOT_FOUND: i64 = -32601;

/// Judges the status and headers of the response to `sent`.
pub(super) fn judge_head(sent: &Sent, head: &Head, revision: Revision, log: &mut FindingLog) {
    let method = sent.method();
    if !sent.probe
        && let Some(id) = head.header("mcp-session-id")
    {
        judge_session_id(id, method, revision, log);
    }
    if head.media_type() == EVENT_STREAM {
        log.mark_exercised(MessageCheck::HttpStreams);
        if is_modern(sent, revision) && head.header("x-accel-buffering") != Some("no") {
            let why = "An event stream lacks the header `X-Accel-Buffering: no`";
            log.report(MessageCheck::HttpStreams, Finding::warning(why));
        }
    }
    if sent.probe && !sent.is_notification() {
        // The case that sent it knows what to expect.
        return;
    }
    if is_get(sent) {
        judge_head_for_get(head, log);
    } else if method.is_empty() {
        judge_acceptance("A reply from the client", head, log);
    } else if sent.is_notification() {
        judge_acceptance(method, head, log);
    } else {
        judge_head_for_request(method, head, log);
    }
}

fn judge_session_id(id: &str, method: &str, revision: Revision, log: &mut FindingLog) {
    log.mark_exercised(MessageCheck::HttpSessionId);
    if revision.is_modern() {
        let why = "The server sent Mcp-Session-Id, but 2026-07-28 has no sessions";
        return log.report(MessageCheck::HttpNoSessions, Finding::warning(why));
    }
    if method != "initialize" {
        // Later responses only repeat it.
        return;
    }
    if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
        let why = "The session id is not made of visible ASCII characters";
        log.report(MessageCheck::HttpSessionId, Finding::error(why));
    } else if id.len() < SHORTEST_SESSION_ID {
        let length = text::count(id.len(), "character");
        let why = format!("The session id has only {length}, so it can be guessed");
        log.report(MessageCheck::HttpSessionId, Finding::warning(why));
    }
}

fn judge_head_for_get(head: &Head, log: &mut FindingLog) {
    let opens_a_stream = head.is_success() && head.media_type() == EVENT_STREAM;
    if !opens_a_stream && head.status != METHOD_NOT_ALLOWED {
        let why = format!("GET {}, not an event stream or HTTP 405", describe(head));
        log.report(MessageCheck::HttpGet, Finding::error(why));
    }
}

/// A message that needs no reply is either refused, or accepted with HTTP 202 and no body.
fn judge_acceptance(what: &str, head: &Head, log: &mut FindingLog) {
    log.mark_exercised(MessageCheck::HttpNotification);
    if head.status < BAD_REQUEST && head.status != ACCEPTED {
        let why = format!("{what} got HTTP {}, not 202", head.status);
        log.report(MessageCheck::HttpNotification, Finding::error(why));
    } else if head.status == ACCEPTED && !head.other_body.is_empty() {
        report_needless_body(&head.other_body, log);
    }
}

fn judge_head_for_request(method: &str, head: &Head, log: &mut FindingLog) {
    let media_type = head.media_type();
    if head.is_success() && media_type != EVENT_STREAM && media_type != "application/json" {
        let got = describe(head);
        let finding = Finding::error(format!("{method} {got}"))
            .place(method)
            .cause(got);
        log.report(MessageCheck::HttpContentType, finding);
    }
}

/// Such as "got HTTP 200 with text/html".
fn describe(head: &Head) -> String {
    let media_type = head.media_type();
    let label = if media_type.is_empty() {
        "no content type".to_owned()
    } else {
        text::clip(&media_type, LONGEST_QUOTE)
    };
    format!("got HTTP {} with {label}", head.status)
}

/// What some JSON in an HTTP response turns out to be.
pub(super) enum Carried {
    /// To be judged as it would be on any transport.
    Message,
    /// The transport turned the request away before anything read its id. This answers that
    /// request, whatever id it has.
    Refusal,
    /// The body of the response to a notification, which no other rule is about.
    NothingToJudge,
}

/// Judges a message by the response that carried it, which is the response to `sent`.
pub(super) fn judge_carried(
    message: &Json,
    sent: &Sent,
    head: &Head,
    revision: Revision,
    log: &mut FindingLog,
) -> Carried {
    let is_reply = envelopes::is_reply(message);
    if sent.is_notification() {
        if head.status == ACCEPTED {
            report_needless_body(&message.compact(), log);
        }
        return if is_reply && head.is_success() {
            Carried::Message
        } else {
            Carried::NothingToJudge
        };
    }
    if is_reply && head.is_success() && is_get(sent) {
        let why = "The server sent a reply on the GET stream";
        log.report(
            MessageCheck::HttpGet,
            Finding::error(why).excerpt(message.compact()),
        );
    }
    if is_modern(sent, revision) {
        judge_error_status(message, sent.method(), head.status, log);
        let is_log_message = message["method"].as_str() == Some("notifications/message");
        if is_log_message && sent.method() == "subscriptions/listen" {
            let why = "The server sent a log message on a subscription's stream";
            log.report(MessageCheck::LogMessages, Finding::error(why));
        }
    }
    let lacks_the_id = message["id"].is_null() || message["id"] != sent.message["id"];
    if is_reply && lacks_the_id && may_be_unread(sent, head) {
        Carried::Refusal
    } else {
        Carried::Message
    }
}

/// A transport may refuse a request without reading it, for example one that is too large.
/// HTTP 400 is such a refusal only if the request was irregular.
fn may_be_unread(sent: &Sent, head: &Head) -> bool {
    let is_irregular = sent.probe || sent.message.is_null();
    !head.is_success() && (is_irregular || head.status != BAD_REQUEST)
}

fn judge_error_status(message: &Json, method: &str, status: u16, log: &mut FindingLog) {
    let Some(code) = message["error"]["code"].as_i64() else {
        return;
    };
    let due = match code {
        // For a call, this code may be about the tool and not the method.
        METHOD_NOT_FOUND if method != "tools/call" => NOT_FOUND,
        // The codes that the specification itself defines.
        -32022..=-32020 => BAD_REQUEST,
        _ => return,
    };
    if status != due {
        let why = format!("The error {code} came with HTTP {status}, not {due}");
        let finding = Finding::error(why).place(method).excerpt(message.compact());
        log.report(MessageCheck::HttpErrorStatus, finding);
    }
}

fn report_needless_body(body: &str, log: &mut FindingLog) {
    let finding = Finding::error("A response with HTTP 202 has a body").excerpt(body);
    log.report(MessageCheck::HttpNotification, finding);
}

fn is_get(sent: &Sent) -> bool {
    sent.other.as_deref() == Some("GET")
}

/// Whether the rules of 2026-07-28 apply. `initialize` belongs to the older revisions.
fn is_modern(sent: &Sent, revision: Revision) -> bool {
    revision.is_modern() && sent.method() != "initialize"
}
