//! HTTP: the status and headers of every response, and which stream a reply came on.

use super::agreement::Agreement;
use super::envelopes;
use super::log::{FindingLog, LONGEST_QUOTE};
use super::requests::Asked;
use super::streams::{MessageStream, is_bodiless, is_get};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::error_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, METHOD_NOT_FOUND, MISSING_CAPABILITY, UNSUPPORTED_VERSION,
};
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Received, Sent, describe_head};
use crate::talk::wire::Head;

const EVENT_STREAM: &str = "text/event-stream";
/// Fewer characters than this cannot hold enough randomness.
const SHORTEST_SESSION_ID: usize = 12;

const ACCEPTED: u16 = 202;
const BAD_REQUEST: u16 = 400;
pub(super) const FORBIDDEN: u16 = 403;
pub(super) const NOT_FOUND: u16 = 404;
const METHOD_NOT_ALLOWED: u16 = 405;

/// Judges the status and headers of the response to `sent`.
pub(super) fn judge_head(sent: &Sent, head: &Head, agreement: &Agreement, log: &mut FindingLog) {
    if sent.is_notification() {
        judge_delivery(sent, head, log);
    }
    if agreement.transport != Transport::Http {
        return;
    }
    let method = sent.method();
    if is_modern(sent, agreement.revision) {
        judge_modern_headers(sent, head, log);
    } else if method == "initialize"
        && let Some(id) = head.header("mcp-session-id")
    {
        judge_session_id(id, log);
    }
    if sent.is_notification() {
        judge_acceptance(method, head, log);
    } else if sent.probe {
        // The case that sent it knows what to expect.
    } else if is_get(sent) {
        judge_head_for_get(head, log);
    } else if method.is_empty() {
        judge_acceptance("A reply from the client", head, log);
    } else if head.is_success() {
        judge_content_type(method, head, log);
    }
}

/// No case waits for the GET stream, so none would say that it was denied or found the server busy.
pub(super) fn note_turned_away(
    sent: &Sent,
    head: &Head,
    agreement: &Agreement,
    log: &mut FindingLog,
) {
    if sent.opens_standalone_stream()
        && agreement.transport == Transport::Http
        && let Some(cause) = Cause::of_status(head.status)
    {
        let failure = Failure::new(cause, format!("HTTP GET got {}", describe_head(head)));
        log.report(MessageCheck::HttpGet, failure.finding());
    }
}

/// A server may refuse any notification but the one that completes the handshake.
fn judge_delivery(notification: &Sent, head: &Head, log: &mut FindingLog) {
    if head.is_success() {
        log.mark_exercised(MessageCheck::NoReplyToNotification);
    }
    let method = notification.method();
    if method == "notifications/initialized" && !notification.probe && head.status >= BAD_REQUEST {
        let why = format!(
            "{method} got HTTP {}, so clients cannot connect",
            head.status
        );
        let finding = Finding::error(why)
            .place(method)
            .fix("Answer `notifications/initialized` with status 202 and no body.");
        log.report(MessageCheck::Handshake, finding);
    }
}

fn judge_modern_headers(sent: &Sent, head: &Head, log: &mut FindingLog) {
    if head.is_event_stream() && head.status != ACCEPTED {
        log.mark_exercised(MessageCheck::HttpStreams);
        let buffering = head.header("x-accel-buffering").unwrap_or_default();
        if !buffering.eq_ignore_ascii_case("no") {
            let why = "An event stream lacks the header `X-Accel-Buffering: no`";
            log.report(MessageCheck::HttpStreams, Finding::warning(why));
        }
    }
    // A server of both eras may take a request without `_meta` for an older client's.
    let has_meta = sent.message["params"].get("_meta").is_some();
    if !sent.probe || (has_meta && !sent.has_changed_headers) {
        log.mark_exercised(MessageCheck::HttpNoSessions);
        if head.header("mcp-session-id").is_some() {
            let why = "The server sent Mcp-Session-Id, but 2026-07-28 has no sessions";
            log.report(MessageCheck::HttpNoSessions, Finding::warning(why));
        }
    }
}

fn judge_session_id(id: &str, log: &mut FindingLog) {
    log.mark_exercised(MessageCheck::HttpSessionId);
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
    log.mark_exercised(MessageCheck::HttpGet);
    let opens_a_stream = head.is_success() && head.media_type() == EVENT_STREAM;
    if !opens_a_stream && head.status != METHOD_NOT_ALLOWED {
        let why = format!("GET {}, not an event stream or HTTP 405", describe(head));
        log.report(MessageCheck::HttpGet, Finding::error(why));
    }
}

pub(super) fn report_resumed_with_no_stream(sent: &Sent, head: &Head, log: &mut FindingLog) {
    let (method, got) = (sent.method(), describe(head));
    let why = format!("The GET that resumes the stream of {method} {got}, not an event stream");
    log.report(MessageCheck::HttpGet, Finding::error(why).cause(got));
}

/// A message that needs no reply is either refused, or accepted with HTTP 202 and no body.
fn judge_acceptance(what: &str, head: &Head, log: &mut FindingLog) {
    if head.status >= BAD_REQUEST {
        return;
    }
    log.mark_exercised(MessageCheck::HttpNotification);
    if head.status != ACCEPTED {
        let why = format!("{what} got HTTP {}, not 202", head.status);
        log.report(MessageCheck::HttpNotification, Finding::error(why));
    } else if !head.other_body.is_empty() {
        report_needless_body(&head.other_body, log);
    }
}

/// Whether what follows this head is a body that should not be there, whatever it holds.
pub(super) fn announces_needless_body(sent: &Sent, head: &Head) -> bool {
    let has_body = head
        .header("content-length")
        .is_some_and(|length| length != "0");
    head.status == ACCEPTED && needs_no_reply(sent) && has_body && head.other_body.is_empty()
}

fn judge_content_type(method: &str, head: &Head, log: &mut FindingLog) {
    log.mark_exercised(MessageCheck::HttpContentType);
    let media_type = head.media_type();
    if media_type != EVENT_STREAM && media_type != "application/json" {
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
    /// The transport turned the message away before anything read its id. This answers that
    /// message, whatever id it has.
    Refusal,
    /// A needless body that is no reply, which no other rule is about.
    NothingToJudge,
}

/// Judges a message by the response that carried it, which is the response to `sent`.
pub(super) fn judge_carried(
    message: &Json,
    sent: &Sent,
    head: &Head,
    agreement: &Agreement,
    log: &mut FindingLog,
) -> Carried {
    let is_modern = is_modern(sent, agreement.revision);
    if agreement.transport == Transport::Http {
        judge_response(message, sent, head, log);
        if is_modern && !needs_no_reply(sent) && !is_bodiless(sent) {
            judge_error_status(message, sent.method(), head.status, log);
        }
    }
    let is_reply = envelopes::is_reply(message);
    if !is_reply && needs_no_reply(sent) {
        return Carried::NothingToJudge;
    }
    let was_read = answers(message, sent) || (is_modern && shows_it_was_read(message, sent));
    if is_reply && !was_read && may_be_unread(sent, head) {
        Carried::Refusal
    } else {
        Carried::Message
    }
}

/// Beside the status that refuses a notification there may be only an error with no id.
/// Before 2026-07-28 the id is passed over, since Python SDK 1 makes one up.
pub(super) fn judge_refusal_of_notification(
    message: &Json,
    sent: &Sent,
    revision: Revision,
    log: &mut FindingLog,
) {
    let is_modern = revision.is_modern() && !sent.has_changed_headers;
    let has_id = is_modern && !message["id"].is_null();
    if sent.is_notification() && (has_id || message.get("error").is_none()) {
        let finding = Finding::error(format!("The server replied to {}", sent.method()))
            .excerpt(message.compact())
            .fix(
                "Refuse a notification with an HTTP status, and at most an error that has no `id`.",
            );
        log.report(MessageCheck::NoReplyToNotification, finding);
    }
}

/// Whether this response is a place for this message.
fn judge_response(message: &Json, sent: &Sent, head: &Head, log: &mut FindingLog) {
    // A changed header may resume the stream of a request.
    let is_standalone = is_get(sent) && head.is_success() && !sent.has_changed_headers;
    if needs_no_reply(sent) && head.status == ACCEPTED {
        report_needless_body(&message.compact(), log);
    } else if answers(message, sent) {
        judge_content_type(sent.method(), head, log);
        if message.get("result").is_some() && (head.status == ACCEPTED || !head.is_success()) {
            let why = format!(
                "The result of {} came with HTTP {}",
                sent.method(),
                head.status
            );
            let finding = Finding::warning(why).fix(
                "Send a result with HTTP 200. A client may not read the body of another status.",
            );
            log.report(MessageCheck::HttpContentType, finding);
        }
    } else if sent.method() == "subscriptions/listen"
        && head.is_success()
        && !head.is_event_stream()
        && !envelopes::is_reply(message)
    {
        let why = "subscriptions/listen got a body with no reply, not an event stream, so no change can come";
        let finding = Finding::error(why)
            .excerpt(message.compact())
            .fix("Answer it with an event stream that stays open.");
        log.report(MessageCheck::HttpContentType, finding);
    } else if is_standalone && envelopes::is_reply(message) {
        let why = "The server sent a reply on the GET stream";
        let finding = Finding::error(why).excerpt(message.compact());
        log.report(MessageCheck::HttpGet, finding);
    }
}

fn needs_no_reply(sent: &Sent) -> bool {
    sent.is_notification() || envelopes::is_reply(&sent.message)
}

/// Whether `sent` is a request, and this a reply with its id.
fn answers(message: &Json, sent: &Sent) -> bool {
    let id = &message["id"];
    envelopes::is_reply(message)
        && !needs_no_reply(sent)
        && !id.is_null()
        && *id == sent.message["id"]
}

/// A transport may refuse a message without reading it, for example one that is too large.
/// HTTP 400 is no such refusal of a regular request.
fn may_be_unread(sent: &Sent, head: &Head) -> bool {
    let is_regular_request = !sent.probe && !sent.message.is_null() && !needs_no_reply(sent);
    !head.is_success() && (!is_regular_request || head.status != BAD_REQUEST)
}

/// Whether the error is one that only a server which has read the request can give.
/// The refusal of a notification may hold any error.
fn shows_it_was_read(reply: &Json, sent: &Sent) -> bool {
    let code = reply["error"]["code"].as_i64();
    matches!(
        code,
        Some(METHOD_NOT_FOUND | INVALID_PARAMS | MISSING_CAPABILITY)
    ) && !needs_no_reply(sent)
        && !sent.has_changed_headers
        && !envelopes::may_be_unreadable(&sent.message)
}

/// A reply belongs in the response to its own request. Before 2026-07-28, an event stream may hold
/// other messages too.
pub(super) fn judge_stream_of_reply(
    asked: &Asked,
    reply: &Received,
    agreement: &Agreement,
    log: &mut FindingLog,
) {
    let stream = MessageStream::of(reply, agreement.transport);
    let (MessageStream::Of(_), Some((_, head))) = (stream, &reply.carrier) else {
        return;
    };
    let is_exclusive = agreement.revision.is_modern() || !head.is_event_stream();
    if is_exclusive && !stream.serves(&asked.id) {
        let why = format!(
            "The reply to {} came in the response to another message",
            asked.method
        );
        let finding = Finding::error(why).excerpt(reply.message.compact());
        log.report(MessageCheck::MessageIds, finding);
    }
}

fn judge_error_status(message: &Json, method: &str, status: u16, log: &mut FindingLog) {
    let Some(code) = message["error"]["code"].as_i64() else {
        return;
    };
    let due = match code {
        // For a call, this code may be about the tool and not the method.
        METHOD_NOT_FOUND if method != "tools/call" => NOT_FOUND,
        HEADER_MISMATCH | MISSING_CAPABILITY | UNSUPPORTED_VERSION => BAD_REQUEST,
        _ => return,
    };
    log.mark_exercised(MessageCheck::HttpErrorStatus);
    if status != due {
        let why = format!("The error {code} came with HTTP {status}, not {due}");
        let finding = Finding::error(why).place(method).excerpt(message.compact());
        log.report(MessageCheck::HttpErrorStatus, finding);
    }
}

pub(super) fn report_needless_body(body: &str, log: &mut FindingLog) {
    let finding = Finding::error("A response with HTTP 202 has a body").excerpt(body);
    log.report(MessageCheck::HttpNotification, finding);
}

/// Whether the rules of 2026-07-28 apply. `initialize` belongs to the older revisions.
fn is_modern(sent: &Sent, revision: Revision) -> bool {
    revision.is_modern() && sent.method() != "initialize"
}
