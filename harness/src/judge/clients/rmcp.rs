//! A second opinion from the real rmcp client.
//!
//! What the run has seen already is put through rmcp's own decoder, so that no call is made twice
//! and a saved tool list can be judged too.

use crate::base::json;
use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::judge::Part;
use crate::model::finding::Finding;
use rmcp::model::{CallToolResult, ServerJsonRpcMessage, Tool};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn reads_tool(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let name = part.tool_name();
    match read_back::<Tool>(part.value, json!({"tools": [(part.value)]})) {
        Ok(read) => changes(
            part,
            &read,
            &[
                "name",
                "title",
                "description",
                "inputSchema",
                "outputSchema",
            ],
        ),
        Err(problem) => {
            vec![
                Finding::error(format!(
                    "rmcp cannot read the definition of {name}: {problem}"
                ))
                .kind("unreadable"),
            ]
        }
    }
}

pub(crate) fn reads_result(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let name = part.tool_name();
    // Round trips send values that rmcp could not, and an echo of one is no fault of the server's.
    let sendable = read_back::<serde_json::Value>(part.arguments, json!({}));
    if !sendable.is_ok_and(|sent| first_change(part.arguments, &sent, String::new()).is_none()) {
        return Vec::new();
    }
    match read_back::<CallToolResult>(part.value, part.value.clone()) {
        Ok(read) => changes(part, &read, &["content", "structuredContent"]),
        Err(problem) => {
            vec![
                Finding::error(format!("rmcp cannot read a result of {name}: {problem}"))
                    .kind("unreadable"),
            ]
        }
    }
}

/// `value` as the client's caller gets it, when it arrives as part of the response `result`.
fn read_back<T: DeserializeOwned + Serialize>(value: &Json, result: Json) -> Result<Json, String> {
    // A position in text that was written here would mislead.
    let explain = |error: serde_json::Error| {
        let message = error.to_string();
        text::clip(
            message
                .rsplit_once(" at line ")
                .map_or(&*message, |(cause, _)| cause),
            300,
        )
    };
    let read: T = serde_json::from_str(&value.compact()).map_err(explain)?;
    let response = json!({"jsonrpc": "2.0", "id": 1, "result": result});
    serde_json::from_str::<ServerJsonRpcMessage>(&response.compact()).map_err(explain)?;
    json::parse(serde_json::to_string(&read).map_err(explain)?).map_err(|error| error.to_string())
}

/// The first value under each of `keys` that rmcp hands on as another.
fn changes(part: &Part<'_>, read: &Json, keys: &[&str]) -> Vec<Finding> {
    let describe = |(at, sent, read): (String, &Json, &Json)| {
        let message = format!(
            "rmcp reads {} from {} as {}",
            text::brief(sent),
            part.tool_name(),
            text::brief(read)
        );
        Finding::error(message)
            .at(at)
            .kind("changed")
            .cause("changed")
    };
    keys.iter()
        .filter_map(|key| first_change(&part.value[*key], &read[*key], pointer::join("", key)))
        .map(describe)
        .collect()
}

fn first_change<'a>(
    sent: &'a Json,
    read: &'a Json,
    at: String,
) -> Option<(String, &'a Json, &'a Json)> {
    match (sent, read) {
        _ if sent == read => None,
        // A member that rmcp has no field for is an extension, which a client may pass over.
        (Json::Object(members), Json::Object(kept)) => members.iter().find_map(|(key, member)| {
            first_change(member, kept.get(key)?, pointer::join(&at, key))
        }),
        (Json::Array(items), Json::Array(kept)) if items.len() == kept.len() => items
            .iter()
            .zip(kept)
            .enumerate()
            .find_map(|(index, (item, kept))| first_change(item, kept, pointer::join(&at, index))),
        // A fraction is never more exact than a double, and a priority only as exact as a float.
        (Json::Number(number), Json::Number(_)) if !number.is_integer() => None,
        (Json::Null, _) => None,
        _ => Some((at, sent, read)),
    }
}
