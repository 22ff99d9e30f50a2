//! What an HTTP request's headers must say before its body is served.

use axum::http::HeaderMap;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{exact, lifecycle, server::Server};

pub(super) const VERSION: &str = "mcp-protocol-version";
pub(super) const SESSION: &str = "mcp-session-id";

pub(super) fn get<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Whether the request comes from no web page, or from one on this machine.
pub(super) fn origin_is_local(headers: &HeaderMap) -> bool {
    let Some(origin) = headers.get("origin") else {
        return true;
    };
    let origin = axum::http::Uri::try_from(origin.as_bytes());
    origin.is_ok_and(|origin| matches!(origin.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

/// The first header of a 2026-07-28 request that does not mirror the body.
pub(super) fn mismatch(server: &Server, headers: &HeaderMap, message: &Value) -> Option<String> {
    let (method, params) = (&message["method"], &message["params"]);
    let mut mirrored = vec![("mcp-method".to_owned(), method)];
    match lifecycle::meta(params, "protocolVersion") {
        // The body is at fault, which has an error of its own.
        Value::Null => {}
        version => mirrored.push((VERSION.to_owned(), version)),
    }
    match method.as_str() {
        Some("tools/call" | "prompts/get") => mirrored.push(("mcp-name".into(), &params["name"])),
        Some("resources/read") => mirrored.push(("mcp-name".into(), &params["uri"])),
        _ => {}
    }
    if let Some(tool) = server
        .tool(&params["name"])
        .filter(|_| method == "tools/call")
    {
        parameters(&tool["inputSchema"], &params["arguments"], &mut mirrored);
    }
    let decodes = !server.script.has("literal-name-header");
    let differs = |(name, value): &(String, &Value)| {
        let sent = get(headers, name).and_then(|sent| decode(sent, decodes));
        !value.is_null() && sent != Some(exact::text_of(value))
    };
    mirrored.into_iter().find(differs).map(|(name, _)| name)
}

/// Collects the arguments that `x-mcp-header` mirrors.
fn parameters<'a>(schema: &Value, value: &'a Value, mirrored: &mut Vec<(String, &'a Value)>) {
    if let Some(name) = schema["x-mcp-header"].as_str() {
        mirrored.push((format!("mcp-param-{}", name.to_ascii_lowercase()), value));
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        parameters(property, &value[key], mirrored);
    }
}

fn decode(sent: &str, decodes: bool) -> Option<String> {
    match sent
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) if decodes => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        _ => Some(sent.to_owned()),
    }
}
