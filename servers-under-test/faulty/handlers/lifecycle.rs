//! Revisions: the handshake, discovery, and what 2026-07-28 adds to every request and result.

use serde_json::{Value, json};

use super::catalog::{NOTE, NOTES};
use super::logging;
use crate::faulty::exchange::envelope::{
    INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, UNSUPPORTED_VERSION, error, error_with,
    unknown_method,
};
use crate::faulty::exchange::incoming::{Incoming, meta};
use crate::faulty::exchange::peer::{ClientPeer, Frame};
use crate::faulty::exchange::server::FaultyServer;
use crate::faulty::script::revisions::MODERN;
use crate::faulty::script::{NamedFault, Script};

const CACHEABLE: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

/// Whether a request is served, and under which revision it is answered.
pub(crate) struct Admission {
    pub revision: &'static str,
    /// The error that refuses it.
    pub refusal: Option<Value>,
}

impl Admission {
    fn served(revision: &'static str) -> Self {
        Self {
            revision,
            refusal: None,
        }
    }

    fn refused(revision: &'static str, error: Value) -> Self {
        Self {
            revision,
            refusal: Some(error),
        }
    }
}

pub(crate) fn admit(
    server: &FaultyServer,
    peer: &ClientPeer,
    method: &str,
    params: &Value,
) -> Admission {
    let script = &server.script;
    let declared = [&params["capabilities"], meta(params, "clientCapabilities")];
    let has_members = |set: &&Value| set.as_object().is_some_and(|set| !set.is_empty());
    if script.has(NamedFault::RefusesCapabilities) && declared.iter().any(has_members) {
        return Admission::refused(MODERN, error(INVALID_PARAMS, "Unknown capability"));
    }
    if method == "initialize" {
        return negotiate(script, peer, params);
    }
    let negotiated = peer.state().revision;
    if let Some(why) = faulty_refusal(script, peer, method, params) {
        return Admission::refused(negotiated.unwrap_or(MODERN), why);
    }
    let names_a_version = !meta(params, "protocolVersion").is_null();
    if let Some(revision) = negotiated {
        // A request that names a version is a modern one, even inside an older session.
        if !(names_a_version && script.speaks_modern()) {
            return Admission::served(revision);
        }
    } else if let Some(revision) = script.newest_legacy() {
        // A ping may come before the handshake.
        if method == "ping" && !names_a_version {
            return Admission::served(revision);
        }
        if !script.speaks_modern() {
            let why = match method {
                "server/discover" => unknown_method(method),
                _ => error(INVALID_REQUEST, "Send initialize first"),
            };
            return Admission::refused(revision, why);
        }
    }
    let is_listed = server.tool(&params["name"]).is_some();
    let is_under_template = params["uri"]
        .as_str()
        .is_some_and(|uri| uri.starts_with(NOTES) && uri != NOTE);
    if (method != "server/discover" && script.has(NamedFault::ChecksDiscoverOnly))
        || (method == "resources/read" && script.has(NamedFault::ReadsNeedNoMeta))
        || (method == "tools/call" && script.has(NamedFault::CallsNeedNoMeta))
        || (method == "tools/call" && is_listed && script.has(NamedFault::TrustsListedCalls))
        || (method == "subscriptions/listen"
            && !names_a_version
            && script.has(NamedFault::SubscriptionsNeedNoVersion))
        || (is_under_template && script.has(NamedFault::TemplatesNeedNoMeta))
        || (method == "completion/complete" && script.has(NamedFault::CompletionsNeedNoMeta))
        || (params["cursor"].is_string() && script.has(NamedFault::LaterPagesNeedNoMeta))
        || (params.is_null()
            && method.ends_with("/list")
            && script.has(NamedFault::BareListsNeedNoMeta))
    {
        return Admission::served(MODERN);
    }
    if method == "resources/read"
        && meta(params, "clientInfo").is_null()
        && script.has(NamedFault::ReadsNeedClientInfo)
    {
        return Admission::refused(MODERN, error(INVALID_PARAMS, "_meta needs clientInfo"));
    }
    if method == "resources/read"
        && params["_meta"].is_null()
        && script.has(NamedFault::BareReadsBreak)
    {
        return Admission::refused(MODERN, error(INTERNAL_ERROR, "There is no _meta"));
    }
    Admission {
        revision: MODERN,
        refusal: check_meta(script, params).err(),
    }
}

/// The error with which a fault turns a sound request away.
fn faulty_refusal(
    script: &Script,
    peer: &ClientPeer,
    method: &str,
    params: &Value,
) -> Option<Value> {
    if method == "server/discover" && script.has(NamedFault::HidesDiscover) {
        return Some(unknown_method(method));
    }
    if method == "ping" && script.has(NamedFault::NoEarlyPing) && !peer.state().is_initialized {
        return Some(error(INVALID_REQUEST, "The handshake is not over"));
    }
    if script.has(NamedFault::NeedsDiscoverFirst) && !meta(params, "protocolVersion").is_null() {
        let mut state = peer.state();
        state.is_initialized |= method == "server/discover";
        if !state.is_initialized {
            return Some(error(INVALID_REQUEST, "Send server/discover first"));
        }
    }
    let is_plain = method.ends_with("/list") || method == "ping";
    let has_token = is_plain && !params["_meta"]["progressToken"].is_null();
    (has_token && script.has(NamedFault::RefusesUnknownMeta))
        .then(|| error(INVALID_PARAMS, "Unknown member of _meta"))
}

fn negotiate(script: &Script, peer: &ClientPeer, params: &Value) -> Admission {
    let Some(newest) = script.newest_legacy() else {
        let why = if script.has(NamedFault::UnhelpfulInitializeError) {
            unknown_method("initialize")
        } else {
            unsupported(script, &params["protocolVersion"])
        };
        return Admission::refused(MODERN, why);
    };
    let Some(requested) = params["protocolVersion"].as_str() else {
        return Admission::refused(newest, error(INVALID_PARAMS, "protocolVersion is missing"));
    };
    if script.has(NamedFault::RefusesSecondInitialize) && peer.state().revision.is_some() {
        return Admission::refused(newest, error(INVALID_REQUEST, "Already initialized"));
    }
    let agreed = script
        .spoken(requested)
        .filter(|own| *own < MODERN)
        .unwrap_or(newest);
    let mut state = peer.state();
    state.revision = Some(agreed);
    state.capabilities = params["capabilities"].clone();
    Admission::served(agreed)
}

fn check_meta(script: &Script, params: &Value) -> Result<(), Value> {
    let version = meta(params, "protocolVersion");
    let is_known = version == MODERN
        || (version == "2025-06-18" && script.has(NamedFault::AgreesToKnownRevision));
    if version.is_string() && !is_known && !agrees_blindly(script, version) {
        return Err(unsupported(script, version));
    }
    let capabilities = params["_meta"].get("io.modelcontextprotocol/clientCapabilities");
    let has_capabilities = capabilities.is_some_and(|capabilities| {
        capabilities.is_object()
            || script.has(NamedFault::TakesNullCapabilities)
            || (capabilities.is_string() && script.has(NamedFault::TakesTextCapabilities))
    });
    let complete = version.is_string() && has_capabilities;
    if !complete && !script.has(NamedFault::NeedsNoMeta) {
        return Err(error(
            INVALID_PARAMS,
            "_meta needs protocolVersion and clientCapabilities",
        ));
    }
    if meta(params, "clientInfo").is_null() && script.has(NamedFault::NeedsClientInfo) {
        return Err(error(INVALID_PARAMS, "_meta needs clientInfo"));
    }
    let level = meta(params, "logLevel");
    if !level.is_null() {
        logging::log_level(level)?;
    }
    Ok(())
}

/// Whether a fault makes the server take a version without knowing it.
fn agrees_blindly(script: &Script, version: &Value) -> bool {
    let is_later = version.as_str().is_some_and(|version| version > MODERN);
    let is_no_date = version
        .as_str()
        .is_some_and(|version| version.starts_with(char::is_alphabetic));
    let starts_alike = version
        .as_str()
        .is_some_and(|version| version.starts_with(MODERN));
    let has_dot = version
        .as_str()
        .is_some_and(|version| version.contains('.'));
    script.has(NamedFault::AgreesToAnyVersion)
        || (has_dot && script.has(NamedFault::EchoesOddVersions))
        || (starts_alike && script.has(NamedFault::ChecksStartOfVersion))
        || (version == "2025-11-25" && script.has(NamedFault::AgreesToOlderRevision))
        || (is_no_date && script.has(NamedFault::ChecksDatesOnly))
        || (is_later && script.has(NamedFault::AgreesToLaterVersions))
}

fn unsupported(script: &Script, requested: &Value) -> Value {
    let requested = requested.as_str().unwrap_or_default();
    let mut data = json!({ "supported": script.protocols, "requested": requested });
    if script.has(NamedFault::SupportsWhatItRefuses) {
        data["supported"] = json!([requested, MODERN]);
    }
    error_with(UNSUPPORTED_VERSION, "Unsupported protocol version", data)
}

/// Plays an old server that takes `server/discover` badly. True means that no reply follows.
pub(crate) async fn drops_discovery(request: &Incoming<'_>) -> bool {
    if request.method != "server/discover" {
        return false;
    }
    let dies = request.has(NamedFault::DiesOnDiscover);
    if dies {
        request.out.send(Frame::Exit(1)).await;
    }
    dies || request.has(NamedFault::SilentOnDiscover)
}

fn identity() -> Value {
    json!({ "name": "faulty", "version": "1.0.0" })
}

pub(crate) fn initialize(request: &Incoming<'_>) -> Value {
    request.server.listeners.add_session(request.peer);
    let version = if agrees_blindly(request.script(), &request.params["protocolVersion"]) {
        request.params["protocolVersion"].clone()
    } else {
        json!(request.revision)
    };
    json!({
        "protocolVersion": version,
        "capabilities": request.server.capabilities,
        "serverInfo": identity(),
    })
}

pub(crate) fn discover(request: &Incoming<'_>) -> Value {
    json!({
        "supportedVersions": request.script().protocols,
        "capabilities": request.server.capabilities,
    })
}

/// Adds the members that 2026-07-28 asks of a result, where it does not have them yet.
pub(crate) fn finish(request: &Incoming<'_>, mut result: Value) -> Value {
    let script = request.script();
    if !request.is_modern() {
        return result;
    }
    let Some(members) = result.as_object_mut() else {
        return result;
    };
    if !script.has(NamedFault::NoResultType) {
        members.entry("resultType").or_insert(json!("complete"));
    }
    let is_interim = members.get("resultType") == Some(&json!("input_required"));
    if CACHEABLE.contains(&request.method) && !is_interim && !script.has(NamedFault::NoCacheHints) {
        let varies = script.has(NamedFault::CacheScopeVaries) && request.params["cursor"].is_null();
        let scope = if varies { "public" } else { "private" };
        members.insert("ttlMs".into(), json!(script.ttl_ms));
        members.insert("cacheScope".into(), json!(scope));
    }
    if !script.has(NamedFault::NoServerInfo)
        && let Value::Object(meta) = members.entry("_meta").or_insert(json!({}))
    {
        meta.entry("io.modelcontextprotocol/serverInfo")
            .or_insert(identity());
    }
    result
}
