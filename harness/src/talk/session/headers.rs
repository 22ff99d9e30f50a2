//! The HTTP headers that mirror a request's body in 2026-07-28.

use crate::base::json::Json;
use base64::Engine as _;

pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub(super) fn mirrored(message: &Json, tool: Option<&Json>) -> Vec<(String, Option<String>)> {
    let (method, params) = (message["method"].as_str(), &message["params"]);
    let name = match method {
        Some("tools/call" | "prompts/get") => params["name"].as_str(),
        Some("resources/read") => params["uri"].as_str(),
        _ => None,
    };
    let standard = [
        (
            "mcp-protocol-version",
            params["_meta"][VERSION_KEY].as_str(),
        ),
        ("mcp-method", method),
        ("mcp-name", name),
    ];
    let mut headers: Vec<_> = standard
        .into_iter()
        .filter_map(|(header, value)| Some((header.to_owned(), Some(encode(value?)))))
        .collect();
    if let Some(tool) = tool {
        parameters(&tool["inputSchema"], &params["arguments"], &mut headers);
    }
    headers
}

fn parameters(schema: &Json, value: &Json, headers: &mut Vec<(String, Option<String>)>) {
    for (name, property) in schema["properties"].members() {
        let text = match &value[name.as_str()] {
            Json::String(text) => Some(encode(text)),
            Json::Bool(flag) => Some(flag.to_string()),
            Json::Number(number) => Some(
                number
                    .as_i128()
                    .map_or_else(|| number.to_string(), |whole| whole.to_string()),
            ),
            nested => {
                parameters(property, nested, headers);
                None
            }
        };
        let header = property["x-mcp-header"]
            .as_str()
            .filter(|header| reqwest::header::HeaderName::try_from(*header).is_ok());
        if let (Some(header), Some(_)) = (header, &text) {
            headers.push((format!("mcp-param-{header}"), text));
        }
    }
}

fn encode(value: &str) -> String {
    let plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    match plain && !(value.starts_with("=?base64?") && value.ends_with("?=")) {
        true => value.to_owned(),
        false => format!(
            "=?base64?{}?=",
            base64::engine::general_purpose::STANDARD.encode(value)
        ),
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
            "absent": marked("A"), "count": marked("N"), "inner": {"properties": {"text": marked("T")}}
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
