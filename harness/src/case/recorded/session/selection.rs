//! Which of a client's requests are worth a step.

use crate::base::json::Json;
use crate::case::recorded::place::spelling;
use crate::model::error_codes::{
    HEADER_MISMATCH, INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, MISSING_CAPABILITY,
    PARSE_ERROR, RESOURCE_NOT_FOUND, UNSUPPORTED_VERSION,
};
use crate::model::revision::Revision;
use crate::talk::dialogue::{Call, Connection};
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, VERSION_KEY};
use crate::talk::wire::{BUSY_STATUSES, DENIED_STATUSES};

/// The harness does these by itself, or needs none of them.
const HOUSEKEEPING: [&str; 5] = [
    "initialize",
    "server/discover",
    "ping",
    "logging/setLevel",
    "subscriptions/listen",
];
/// They speak of how a request was sent, which a replay does in its own way.
const ENVELOPE_ERRORS: [i64; 4] = [
    PARSE_ERROR,
    HEADER_MISMATCH,
    MISSING_CAPABILITY,
    UNSUPPORTED_VERSION,
];
/// They speak of the request itself, whatever the HTTP status.
const OWN_ERRORS: [i64; 4] = [
    METHOD_NOT_FOUND,
    INVALID_PARAMS,
    INTERNAL_ERROR,
    RESOURCE_NOT_FOUND,
];
/// How the members of `_meta` begin that say who is asking, and not what.
const CLIENT_META: [&str; 10] = [
    "io.modelcontextprotocol/",
    "progressToken",
    "traceparent",
    "tracestate",
    "baggage",
    "claudecode/",
    "vscode.",
    "x-codex",
    "callId",
    "threadId",
];

/// Whether a step can send it again, and get the same.
pub(super) fn can_be_repeated(call: &Call, connection: &Connection) -> bool {
    !HOUSEKEEPING.contains(&call.method())
        && is_well_formed(call, connection)
        && !was_turned_away(call)
}

fn is_well_formed(call: &Call, connection: &Connection) -> bool {
    let request = &call.request;
    let meta = &call.params()["_meta"];
    let has_version = request
        .get("jsonrpc")
        .is_none_or(|version| version.as_str() == Some("2.0"));
    let has_params = request
        .get("params")
        .is_none_or(|params| params.as_object().is_some());
    let has_meta =
        meta[VERSION_KEY].as_str().is_some() && meta.get(CLIENT_CAPABILITIES_KEY).is_some();
    let needs_meta = connection.revision.is_some_and(Revision::is_modern);
    call.success().is_some()
        || (has_version
            && has_params
            && !spelling(&request["id"]).is_empty()
            && (has_meta || !needs_meta))
}

fn was_turned_away(call: &Call) -> bool {
    let code = call.error().and_then(|error| error["code"].as_i64());
    if call.result().is_some() {
        return false;
    }
    match call.status {
        Some(status) if DENIED_STATUSES.contains(&status) || BUSY_STATUSES.contains(&status) => {
            true
        }
        Some(300..500) => !code.is_some_and(|code| OWN_ERRORS.contains(&code)),
        _ => code.is_some_and(|code| ENVELOPE_ERRORS.contains(&code)),
    }
}

pub(super) fn is_list(call: &Call) -> bool {
    call.method().ends_with("/list")
}

/// The `params`, without what the client adds to every request. Null if nothing is left.
pub(super) fn own_params(call: &Call) -> Json {
    let mut params = call.params().clone();
    if let Some(meta) = params.get_mut("_meta").and_then(Json::as_object_mut) {
        meta.retain(|key, _| !CLIENT_META.iter().any(|start| key.starts_with(start)));
        if meta.is_empty() {
            params.remove("_meta");
        }
    }
    if params == Json::object() {
        Json::Null
    } else {
        params
    }
}
