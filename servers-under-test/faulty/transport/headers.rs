//! What an HTTP request's headers must say before its body is served.

use axum::http::HeaderMap;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::faulty::exchange::incoming::meta;
use crate::faulty::exchange::server::FaultyServer;
use crate::faulty::script::revisions::MODERN;
use crate::faulty::script::{NamedFault, Script, exact};

pub const VERSION: &str = "mcp-protocol-version";
pub(super) const SESSION: &str = "mcp-session-id";
const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";

pub fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A header that must repeat a value of the body.
struct Mirror<'a> {
    header: String,
    value: &'a Value,
}

impl<'a> Mirror<'a> {
    fn new(header: impl Into<String>, value: &'a Value) -> Self {
        Self {
            header: header.into(),
            value,
        }
    }
}

/// The first header of a 2026-07-28 request that does not mirror the body.
pub(super) fn mismatch(
    server: &FaultyServer,
    headers: &HeaderMap,
    message: &Value,
) -> Option<String> {
    for Mirror { header, value } in mirrors(server, message) {
        if is_overlooked(&server.script, &message["method"], &header, headers) {
            continue;
        }
        let sent = match get(headers, &header) {
            Some(sent) if header == VERSION || header == METHOD => Some(sent.to_owned()),
            sent => sent.and_then(|sent| decode(&server.script, sent)),
        };
        // A value that the body lacks needs no header. If it is required, it has its own error.
        if !value.is_null() && sent != Some(exact::text_of(value)) {
            return Some(header);
        }
    }
    None
}

/// Whether a fault keeps the server from comparing this header with the body.
fn is_overlooked(script: &Script, method: &Value, header: &str, headers: &HeaderMap) -> bool {
    if script.has(NamedFault::ChecksDiscoverOnly) {
        return method != "server/discover";
    }
    let sent = get(headers, header).unwrap_or_default();
    if header == VERSION {
        return (sent == "2025-11-25" && script.has(NamedFault::TakesOlderVersionHeader))
            || (sent.starts_with(MODERN)
                && sent != MODERN
                && script.has(NamedFault::ChecksStartOfVersion))
            || (sent.is_empty() && script.has(NamedFault::NeedsNoVersionHeader));
    }
    if header != NAME {
        let feature = method.as_str().and_then(|method| method.split_once('/'));
        let has_first_word = feature.is_some_and(|(first_word, _)| sent.starts_with(first_word));
        let has_start = method
            .as_str()
            .is_some_and(|method| sent.starts_with(method));
        return (has_first_word && script.has(NamedFault::ComparesFirstWord))
            || (has_start && script.has(NamedFault::ComparesStartOfMethod));
    }
    let is_encoded = get(headers, NAME).is_some_and(|name| name.starts_with("=?base64?"));
    let is_unreadable = headers.contains_key(NAME)
        && get(headers, NAME)
            .and_then(|name| decode(script, name))
            .is_none();
    (is_unreadable && script.has(NamedFault::TrustsUnreadableName))
        || (is_encoded && script.has(NamedFault::TrustsEncodedName))
        || (method != "tools/call" && script.has(NamedFault::NameHeaderOnCallsOnly))
}

fn mirrors<'a>(server: &FaultyServer, message: &'a Value) -> Vec<Mirror<'a>> {
    let method = &message["method"];
    let params = &message["params"];
    let mut mirrors = vec![
        Mirror::new(METHOD, method),
        Mirror::new(VERSION, meta(params, "protocolVersion")),
    ];
    match method.as_str() {
        Some("tools/call" | "prompts/get") => mirrors.push(Mirror::new(NAME, &params["name"])),
        Some("resources/read") => mirrors.push(Mirror::new(NAME, &params["uri"])),
        _ => {}
    }
    if method == "tools/call"
        && let Some(tool) = server.tool(&params["name"])
    {
        if server.script.has(NamedFault::ListedCallsNeedNoName) {
            mirrors.retain(|mirror| mirror.header != NAME);
        }
        add_parameters(&tool["inputSchema"], &params["arguments"], &mut mirrors);
    }
    mirrors
}

/// Adds the arguments whose schema has `x-mcp-header`.
fn add_parameters<'a>(schema: &Value, value: &'a Value, mirrors: &mut Vec<Mirror<'a>>) {
    if let Some(name) = schema["x-mcp-header"].as_str() {
        let header = format!("mcp-param-{}", name.to_ascii_lowercase());
        mirrors.push(Mirror::new(header, value));
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        add_parameters(property, &value[key], mirrors);
    }
}

/// Text that a header cannot hold is sent as `=?base64?...?=`.
fn decode(script: &Script, sent: &str) -> Option<String> {
    if let Some(rest) = sent.strip_prefix("=?base64?")
        && let Some(encoded) = rest.strip_suffix("?=")
        && !script.has(NamedFault::LiteralNameHeader)
    {
        return String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok();
    }
    Some(sent.to_owned())
}
