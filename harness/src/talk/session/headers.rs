//! The HTTP headers that mirror a request's body in 2026-07-28.

use super::envelope::VERSION_KEY;
use crate::base::json::Json;
use crate::talk::wire::VERSION_HEADER;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::HeaderName;

type Headers = Vec<(String, Option<String>)>;

/// `tool` is the definition of the tool that the message calls.
pub(crate) fn mirrored(message: &Json, tool: Option<&Json>) -> Headers {
    let params = &message["params"];
    let method = message["method"].as_str();
    let name = match method {
        Some("tools/call" | "prompts/get") => params["name"].as_str(),
        Some("resources/read") => params["uri"].as_str(),
        _ => None,
    };
    let standard = [
        (VERSION_HEADER, params["_meta"][VERSION_KEY].as_str()),
        ("mcp-method", method),
        ("mcp-name", name),
    ];
    let mut headers = Headers::new();
    for (header, value) in standard {
        if let Some(value) = value {
            headers.push((header.to_owned(), Some(encode(value))));
        }
    }
    if let Some(tool) = tool {
        add_parameters(&tool["inputSchema"], &params["arguments"], &mut headers);
    }
    headers
}

/// Adds a header for each argument, at any depth, whose schema has `x-mcp-header`.
fn add_parameters(schema: &Json, arguments: &Json, headers: &mut Headers) {
    for (name, property) in schema["properties"].members() {
        let text = match &arguments[name.as_str()] {
            Json::String(text) => encode(text),
            Json::Bool(flag) => flag.to_string(),
            Json::Number(number) => match number.as_i128() {
                Some(whole) => whole.to_string(),
                None => number.to_string(),
            },
            nested => {
                add_parameters(property, nested, headers);
                continue;
            }
        };
        if let Some(header) = property["x-mcp-header"].as_str()
            && HeaderName::try_from(header).is_ok()
        {
            headers.push((format!("mcp-param-{header}"), Some(text)));
        }
    }
}

/// Base64 for a value that a header would change, or that looks encoded already.
pub(crate) fn encode(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    let looks_encoded = value.starts_with("=?base64?") && value.ends_with("?=");
    if is_plain && !looks_encoded {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", STANDARD.encode(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn names_and_marked_parameters_are_mirrored_and_encoded() {
        let marked = |header: &str| json!({"x-mcp-header": header});
        let tool = json!({"inputSchema": {"properties": {
            "absent": marked("A"),
            "count": marked("N"),
            "inner": {"properties": {"text": marked("T")}}
        }}});
        let arguments = json!({"count": 42.0, "inner": {"text": " padded "}});
        let message =
            json!({"method": "tools/call", "params": {"name": "é", "arguments": arguments}});
        let headers: Vec<_> = mirrored(&message, Some(&tool))
            .into_iter()
            .map(|(name, value)| format!("{name}: {}", value.unwrap()))
            .collect();
        assert_eq!(
            headers,
            [
                "mcp-method: tools/call",
                "mcp-name: =?base64?w6k=?=",
                "mcp-param-N: 42",
                "mcp-param-T: =?base64?IHBhZGRlZCA=?="
            ]
        );
    }
}
