//! A second opinion from the real rmcp client.
//!
//! What the run has seen already is put through rmcp's own decoder, so that no call is made twice
//! and a saved tool list can be judged too.

use crate::base::json;
use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::judge::part::Part;
use crate::model::finding::Finding;
use rmcp::model::{CallToolResult, ServerJsonRpcMessage, Tool};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The members of a definition, and of a result, that must reach rmcp's caller unchanged.
const TOOL_KEYS: [&str; 5] = [
    "name",
    "title",
    "description",
    "inputSchema",
    "outputSchema",
];
const RESULT_KEYS: [&str; 2] = ["content", "structuredContent"];
const LONGEST_EXPLANATION: usize = 300;

pub(crate) fn reads_tool(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    match read_back::<Tool>(part.value, json!({"tools": [(part.value)]})) {
        Ok(read) => changes(part, &read, &TOOL_KEYS),
        Err(problem) => vec![unreadable(part, "the definition", &problem)],
    }
}

pub(crate) fn reads_result(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    // Round trips send values that rmcp could not, and an echo of one is no fault of the server's.
    if !could_send(part.arguments) {
        return Vec::new();
    }
    match read_back::<CallToolResult>(part.value, part.value.clone()) {
        Ok(read) => changes(part, &read, &RESULT_KEYS),
        Err(problem) => vec![unreadable(part, "a result", &problem)],
    }
}

fn could_send(arguments: &Json) -> bool {
    read_back::<serde_json::Value>(arguments, json!({}))
        .is_ok_and(|read| first_change(arguments, &read, String::new()).is_none())
}

fn unreadable(part: &Part<'_>, what: &str, problem: &str) -> Finding {
    let name = part.tool_name();
    Finding::error(format!("rmcp cannot read {what} of {name}: {problem}")).kind("unreadable")
}

/// `value` as the client's caller gets it, when it arrives as part of the response `result`.
fn read_back<T: DeserializeOwned + Serialize>(value: &Json, result: Json) -> Result<Json, String> {
    let read: T = serde_json::from_str(&value.compact()).map_err(explain)?;
    let response = json!({"jsonrpc": "2.0", "id": 1, "result": result});
    serde_json::from_str::<ServerJsonRpcMessage>(&response.compact()).map_err(explain)?;
    json::parse(serde_json::to_string(&read).map_err(explain)?).map_err(|error| error.to_string())
}

/// Leaves out the line and column, which are in text that we wrote and the server never sent.
fn explain(error: serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause);
    text::clip(cause, LONGEST_EXPLANATION)
}

/// A value that rmcp hands on as another.
struct Misreading<'a> {
    at: String,
    sent: &'a Json,
    read: &'a Json,
}

/// The first misreading under each of `keys`.
fn changes(part: &Part<'_>, read: &Json, keys: &[&str]) -> Vec<Finding> {
    keys.iter()
        .filter_map(|key| first_change(&part.value[*key], &read[*key], pointer::join("", key)))
        .map(|misreading| describe(part, misreading))
        .collect()
}

fn describe(part: &Part<'_>, misreading: Misreading<'_>) -> Finding {
    let name = part.tool_name();
    let sent = text::brief(misreading.sent);
    let read = text::brief(misreading.read);
    Finding::error(format!("rmcp reads {sent} from {name} as {read}"))
        .at(misreading.at)
        .kind("changed")
        .cause("changed")
}

fn first_change<'a>(sent: &'a Json, read: &'a Json, at: String) -> Option<Misreading<'a>> {
    if sent == read {
        return None;
    }
    match (sent, read) {
        // A member that rmcp has no field for is an extension, which a client may pass over.
        (Json::Object(members), Json::Object(kept)) => members.iter().find_map(|(key, member)| {
            first_change(member, kept.get(key)?, pointer::join(&at, key))
        }),
        (Json::Array(items), Json::Array(kept)) if items.len() == kept.len() => items
            .iter()
            .zip(kept)
            .enumerate()
            .find_map(|(index, (item, kept))| first_change(item, kept, pointer::join(&at, index))),
        // A fraction may be rounded: clients hold it as a double, and rmcp a `priority` as a float.
        (Json::Number(number), Json::Number(_)) if !number.is_integer() => None,
        (Json::Null, _) => None,
        _ => Some(Misreading { at, sent, read }),
    }
}
