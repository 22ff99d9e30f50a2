//! JSON-RPC itself: whether something is a message, and a well-formed one.

use super::log::{FindingLog, LONGEST_QUOTE};
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::case::payload;
use crate::model::finding::{Finding, Severity};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Received, Unreadable};

/// What a server can ask of a client.
const REQUEST_METHODS: [&str; 8] = [
    "ping",
    "roots/list",
    "sampling/createMessage",
    "elicitation/create",
    "tasks/get",
    "tasks/result",
    "tasks/list",
    "tasks/cancel",
];

/// Whether this was meant as a message, however badly, and not as a line of a JSON log.
pub(super) fn is_message(value: &Json) -> bool {
    has(value, "jsonrpc")
        || (has(value, "id") && (is_reply(value) || has(value, "method")))
        || (has(value, "method") && has(value, "params"))
}

pub(super) fn is_reply(message: &Json) -> bool {
    has(message, "result") || has(message, "error")
}

/// Whether a server may refuse this input from the client without knowing its id. A batch counts,
/// and so does a lone surrogate or a number that no double holds, on which a reader may give up.
pub(super) fn may_be_unreadable(input: &Json) -> bool {
    let has_method = input["method"]
        .as_str()
        .is_some_and(|method| !method.is_empty());
    let is_regular = names_json_rpc_2(input)
        && has_method
        && input.get("id").is_none_or(is_id)
        && matches!(input.get("params"), None | Some(Json::Object(_)));
    !is_regular || !payload::is_interoperable(input)
}

fn names_json_rpc_2(message: &Json) -> bool {
    message["jsonrpc"].as_str() == Some("2.0")
}

pub(super) fn is_notification_method(method: &str) -> bool {
    method.starts_with("notifications/")
}

fn has(message: &Json, key: &str) -> bool {
    message.get(key).is_some()
}

fn is_id(id: &Json) -> bool {
    id.as_str().is_some() || id.as_number().is_some_and(|number| number.is_integer())
}

/// The finding for a line, body or event that is not JSON. `number` counts the lines of stdout.
pub(super) fn unreadable(problem: Unreadable, transport: Transport, number: usize) -> Finding {
    let place = if transport == Transport::Stdio {
        format!("stdout, line {number}")
    } else {
        "an HTTP response".to_owned()
    };
    let severity = if matches!(problem, Unreadable::TooDeep | Unreadable::TooManyValues) {
        Severity::Unjudged
    } else {
        Severity::Error
    };
    let message = match problem {
        Unreadable::NotJson => format!("The server sent something that is {problem}"),
        _ => format!("The server sent {problem}"),
    };
    Finding::new(severity, message).place(place)
}

/// Judges what the parsed message does not show: a batch around it, and a key written twice.
pub(super) fn judge_writing(received: &Received, revision: Revision, log: &mut FindingLog) {
    if received.batched && revision != Revision::V2025_03_26 {
        let why = format!("The server sent a batch, which {revision} does not allow");
        let finding = Finding::error(why).excerpt(received.message.compact());
        log.report(MessageCheck::Envelopes, finding);
    }
    if let Some(key) = &received.duplicate_key {
        let is_question = received.message["result"]["inputRequests"]
            .get(key)
            .is_some();
        let key = text::clip(key, LONGEST_QUOTE);
        if is_question {
            let why = format!("Two input requests have the key \"{key}\"");
            log.report(
                MessageCheck::ClientInput,
                Finding::error(why).at("/inputRequests"),
            );
        }
        let finding = Finding::warning(format!(
            "A message has the key \"{key}\" twice in one object"
        ))
        .fix("Send each key once: parsers differ in which value they keep.");
        log.report(MessageCheck::Envelopes, finding);
    }
}

pub(super) fn judge_members(message: &Json, log: &mut FindingLog) {
    log.mark_exercised(MessageCheck::Envelopes);
    if let Some(problem) = first_broken_rule(message) {
        let finding = Finding::error(format!("A message {problem}")).excerpt(message.compact());
        log.report(MessageCheck::Envelopes, finding);
    }
}

pub(super) fn first_broken_rule(message: &Json) -> Option<&'static str> {
    let has_method = has(message, "method");
    let has_id = has(message, "id");
    let method = message["method"].as_str();
    if !names_json_rpc_2(message) {
        Some("lacks \"jsonrpc\": \"2.0\"")
    } else if has(message, "result") && has(message, "error") {
        Some("has both `result` and `error`")
    } else if has_method && is_reply(message) {
        Some("has a `method` beside `result` or `error`")
    } else if !has_method && !is_reply(message) {
        Some("has none of `result`, `error` and `method`")
    } else if has_method && method.is_none() {
        Some("has a `method` that is not a string")
    } else if has(message, "params") && message["params"].as_object().is_none() {
        Some("has `params` that are not an object")
    } else if has_method && has_id && !is_id(&message["id"]) {
        Some("has an `id` that is neither a string nor an integer")
    } else if has_id && method.is_some_and(is_notification_method) {
        Some("is a notification with an `id`")
    } else if !has_id && method.is_some_and(|method| REQUEST_METHODS.contains(&method)) {
        Some("is a request without an `id`")
    } else {
        None
    }
}
