//! Pages, resources, prompts, completion and log levels.

use serde_json::{Value, json};

use super::envelope::{INVALID_PARAMS, Outcome, RESOURCE_NOT_FOUND, error, error_with};
use super::server::Request;

pub(super) const NOTE: &str = "faulty://notes/welcome";
const PIXEL: &str = "faulty://images/pixel";
const TEMPLATE: &str = "faulty://notes/{name}";

/// A one-pixel GIF in Base64.
pub(super) const GIF: &str = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==";

const LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

/// The page of `items` that the request's cursor asks for.
pub(super) fn page(request: &Request<'_>, key: &str, items: &[Value]) -> Outcome {
    let script = request.script();
    if script.has("cursor-never-advances") {
        return Ok(json!({ key: items, "nextCursor": "more" }));
    }
    let size = script.page_size.unwrap_or(usize::MAX);
    let cursor_at = |offset: usize| match offset == size && script.has("empty-cursor") {
        true => String::new(),
        false => format!("from-{offset}"),
    };
    let start = match &request.params["cursor"] {
        Value::Null => Some(0),
        cursor => (size..items.len())
            .step_by(size)
            .find(|at| *cursor == cursor_at(*at)),
    };
    let start = start
        .or(script.has("ignores-bad-cursors").then_some(0))
        .ok_or_else(|| error(INVALID_PARAMS, "Invalid cursor"))?;
    let end = start.saturating_add(size).min(items.len());
    let mut result = json!({ key: items[start..end] });
    if end < items.len() {
        result["nextCursor"] = json!(cursor_at(end));
    }
    Ok(result)
}

pub(super) fn resources(request: &Request<'_>) -> Outcome {
    let resources = [
        json!({ "uri": NOTE, "name": "welcome", "mimeType": "text/plain" }),
        json!({ "uri": PIXEL, "name": "pixel", "mimeType": "image/gif" }),
    ];
    page(request, "resources", &resources)
}

pub(super) fn templates(request: &Request<'_>) -> Outcome {
    page(
        request,
        "resourceTemplates",
        &[json!({ "uriTemplate": TEMPLATE, "name": "note" })],
    )
}

pub(super) fn note() -> Value {
    json!({ "uri": NOTE, "mimeType": "text/plain", "text": "Welcome." })
}

pub(super) fn read(request: &Request<'_>) -> Outcome {
    let contents = match request.params["uri"].as_str() {
        Some(NOTE) => note(),
        Some(PIXEL) => json!({ "uri": PIXEL, "mimeType": "image/gif", "blob": GIF }),
        Some(uri) => {
            let code = if request.is_modern() {
                INVALID_PARAMS
            } else {
                RESOURCE_NOT_FOUND
            };
            return Err(error_with(
                code,
                "Resource not found",
                json!({ "uri": uri }),
            ));
        }
        None => return Err(error(INVALID_PARAMS, "uri must be a string")),
    };
    Ok(json!({ "contents": [contents] }))
}

pub(super) fn prompts(request: &Request<'_>) -> Outcome {
    let first = if request.script().has("prompts-vary") {
        format!("hello-{}", request.id)
    } else {
        "hello".into()
    };
    let prompts = [
        json!({ "name": first, "description": "Ask for a greeting." }),
        json!({
            "name": "greet",
            "description": "Ask for someone to be greeted.",
            "arguments": [{ "name": "name", "required": true }],
        }),
    ];
    page(request, "prompts", &prompts)
}

pub(super) fn prompt(request: &Request<'_>) -> Outcome {
    let params = request.params;
    let text = match (
        params["name"].as_str(),
        params["arguments"]["name"].as_str(),
    ) {
        (Some("hello"), _) => "Say hello.".to_owned(),
        (Some("greet"), Some(name)) => format!("Say hello to {name}."),
        (Some("greet"), None) => return Err(error(INVALID_PARAMS, "The argument name is missing")),
        _ => return Err(error(INVALID_PARAMS, "Unknown prompt")),
    };
    Ok(json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }))
}

pub(super) fn complete(request: &Request<'_>) -> Outcome {
    let reference = &request.params["ref"];
    let known = matches!(reference["name"].as_str(), Some("hello" | "greet"))
        || reference["uri"] == TEMPLATE;
    let (true, Some(typed)) = (known, request.params["argument"]["value"].as_str()) else {
        return Err(error(INVALID_PARAMS, "Unknown reference, or no argument"));
    };
    let values: Vec<_> = ["welcome", "world"]
        .into_iter()
        .filter(|word| word.starts_with(typed))
        .collect();
    Ok(json!({ "completion": { "total": values.len(), "values": values, "hasMore": false } }))
}

pub(super) fn log_level(level: &Value) -> Result<&str, Value> {
    let known = level.as_str().filter(|level| LEVELS.contains(level));
    known.ok_or_else(|| error(INVALID_PARAMS, "Unknown log level"))
}

pub(super) fn set_level(request: &Request<'_>) -> Outcome {
    request.peer.state().log_level = Some(log_level(&request.params["level"])?.to_owned());
    Ok(json!({}))
}

/// Sends a message at the level `info`, if the client asked for that much.
pub(super) async fn log(request: &Request<'_>, text: &str) {
    let level = match request.is_modern() {
        true => request.meta("logLevel").as_str().map(str::to_owned),
        false => request.peer.state().log_level.clone(),
    };
    if request.server.offers("logging") && matches!(level.as_deref(), Some("debug" | "info")) {
        let params = json!({ "level": "info", "logger": "faulty", "data": text });
        request.out.notify("notifications/message", params).await;
    }
}
