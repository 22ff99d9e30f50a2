//! Revisions: the handshake, discovery, and what 2026-07-28 adds to every request and result.

use serde_json::{Value, json};

use super::envelope::{INVALID_PARAMS, INVALID_REQUEST, UNSUPPORTED_VERSION, error, error_with};
use super::peer::{Frame, Peer};
use super::server::{Request, unknown_method};
use super::{MODERN, Script, catalog};

const CACHEABLE: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

/// A field of `_meta` under the protocol's own prefix.
pub(super) fn meta<'a>(params: &'a Value, name: &str) -> &'a Value {
    &params["_meta"][format!("io.modelcontextprotocol/{name}")]
}

/// The revision under which a request is served, and the error that refuses it, if any.
pub(super) fn admit(
    script: &Script,
    peer: &Peer,
    method: &str,
    params: &Value,
) -> (&'static str, Option<Value>) {
    if method == "initialize" {
        return negotiate(script, peer, params);
    }
    let negotiated = peer.state().revision;
    let names_a_version = !meta(params, "protocolVersion").is_null();
    match (negotiated, script.newest_legacy()) {
        (Some(revision), _) if !(names_a_version && script.speaks_modern()) => (revision, None),
        (None, Some(revision)) if method == "ping" && !names_a_version => (revision, None),
        (None, Some(revision)) if !script.speaks_modern() => match method {
            "server/discover" => (revision, Some(unknown_method(method))),
            _ => (
                revision,
                Some(error(INVALID_REQUEST, "Send initialize first")),
            ),
        },
        _ => (MODERN, check_meta(script, params).err()),
    }
}

fn negotiate(script: &Script, peer: &Peer, params: &Value) -> (&'static str, Option<Value>) {
    let Some(newest) = script.newest_legacy() else {
        if script.has("unhelpful-initialize-error") {
            return (MODERN, Some(unknown_method("initialize")));
        }
        return (
            MODERN,
            Some(unsupported(script, &params["protocolVersion"])),
        );
    };
    let Some(requested) = params["protocolVersion"].as_str() else {
        return (
            newest,
            Some(error(INVALID_PARAMS, "protocolVersion is missing")),
        );
    };
    let agreed = script
        .spoken(requested)
        .filter(|own| *own < MODERN)
        .unwrap_or(newest);
    let mut state = peer.state();
    state.revision = Some(agreed);
    state.capabilities = params["capabilities"].clone();
    (agreed, None)
}

fn check_meta(script: &Script, params: &Value) -> Result<(), Value> {
    let version = meta(params, "protocolVersion");
    if version.is_string() && version != MODERN && !script.has("agrees-to-any-version") {
        return Err(unsupported(script, version));
    }
    let complete = version.is_string() && meta(params, "clientCapabilities").is_object();
    if !complete && !script.has("needs-no-meta") {
        return Err(error(
            INVALID_PARAMS,
            "_meta needs protocolVersion and clientCapabilities",
        ));
    }
    if meta(params, "clientInfo").is_null() && script.has("needs-client-info") {
        return Err(error(INVALID_PARAMS, "_meta needs clientInfo"));
    }
    match meta(params, "logLevel") {
        Value::Null => Ok(()),
        level => catalog::log_level(level).map(drop),
    }
}

fn unsupported(script: &Script, requested: &Value) -> Value {
    let requested = requested.as_str().unwrap_or_default();
    let data = json!({ "supported": script.protocols, "requested": requested });
    error_with(UNSUPPORTED_VERSION, "Unsupported protocol version", data)
}

/// Plays an old server that takes `server/discover` badly. True means that no reply follows.
pub(super) async fn drops_discovery(request: &Request<'_>) -> bool {
    if request.method != "server/discover" {
        return false;
    }
    let dies = request.script().has("dies-on-discover");
    if dies {
        request.out.send(Frame::Exit(1)).await;
    }
    dies || request.script().has("silent-on-discover")
}

fn identity() -> Value {
    json!({ "name": "faulty", "version": "1.0.0" })
}

pub(super) fn initialize(request: &Request<'_>) -> Value {
    request.server.listeners.add_session(request.peer);
    let version = if request.script().has("agrees-to-any-version") {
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

pub(super) fn discover(request: &Request<'_>) -> Value {
    json!({
        "supportedVersions": request.script().protocols,
        "capabilities": request.server.capabilities,
    })
}

/// Adds the members that 2026-07-28 asks of a result, where it does not have them yet.
pub(super) fn finish(request: &Request<'_>, mut result: Value) -> Value {
    let script = request.script();
    let Some(members) = result.as_object_mut().filter(|_| request.is_modern()) else {
        return result;
    };
    if !script.has("no-result-type") {
        members.entry("resultType").or_insert(json!("complete"));
    }
    if CACHEABLE.contains(&request.method) && !script.has("no-cache-hints") {
        let varies = script.has("cache-scope-varies") && request.params["cursor"].is_null();
        members.insert("ttlMs".into(), json!(0));
        members.insert(
            "cacheScope".into(),
            json!(if varies { "public" } else { "private" }),
        );
    }
    if !script.has("no-server-info")
        && let Value::Object(meta) = members.entry("_meta").or_insert(json!({}))
    {
        meta.entry("io.modelcontextprotocol/serverInfo")
            .or_insert(identity());
    }
    result
}
