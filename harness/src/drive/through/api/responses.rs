//! OpenAI's Responses API.

use super::common::{self, Action, Answer, LAST_WORDS, Move};
use crate::base::json::{Json, json};
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::Offer;

/// Tools that a search has found stand in the conversation, and not beside it.
pub(super) fn offers(body: &Json) -> Vec<Offer> {
    let holders = std::iter::once(body).chain(body["input"].items());
    let mut offers = Vec::new();
    for tool in holders.flat_map(|holder| holder["tools"].items()) {
        if tool["type"].as_str() != Some("namespace") {
            offers.extend(offer(tool));
            continue;
        }
        for mut member in tool["tools"].items().iter().filter_map(offer) {
            member.namespace = tool["name"].as_str().map(str::to_owned);
            offers.push(member);
        }
    }
    offers
}

/// A tool of the API itself, such as `tool_search`, has its type for a name.
fn offer(tool: &Json) -> Option<Offer> {
    match tool.get("name") {
        Some(_) => common::offer(tool, tool["parameters"].clone()),
        None => common::offer(&json!({"name": &tool["type"]}), Json::Null),
    }
}

pub(super) fn delivery(body: &Json, made: &Move) -> Option<Delivery> {
    let items = &body["input"];
    let names_move = |item: &Json| item["call_id"].as_str() == Some(&made.id);
    let is_output = |item: &Json| {
        let kind = item["type"].as_str().unwrap_or_default();
        kind.ends_with("_output")
    };
    // A client that lets the API keep the conversation sends the output without the call.
    let start = items
        .items()
        .iter()
        .position(|item| names_move(item) && is_output(item))?;
    Some(common::delivery_of(&items.items()[start..]))
}

pub(super) fn answer(body: &Json, next: Option<&Move>) -> Answer {
    let item = next.map_or_else(last_words, item_of);
    let mut response = json!({
        "id": format!("resp_{}", next.map_or("last", |next| &next.id)),
        "object": "response",
        "created_at": 1,
        "model": &body["model"],
        "status": "in_progress",
        "output": [],
        "tools": [],
        "tool_choice": "auto",
        "parallel_tool_calls": false
    });
    let created = json!({"type": "response.created", "response": &response});
    response.set("status", "completed");
    response.set("output", vec![item.clone()]);
    response.set("usage", usage());
    if !common::wants_stream(body) {
        return Answer::Whole(response);
    }
    let events = [
        created,
        json!({"type": "response.output_item.added", "output_index": 0, "item": &item}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": response}),
    ];
    Answer::events(events, "")
}

fn usage() -> Json {
    json!({
        "input_tokens": 1,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": 1,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": 2
    })
}

fn last_words() -> Json {
    json!({
        "type": "message",
        "id": "msg_last",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": LAST_WORDS, "annotations": []}]
    })
}

fn item_of(next: &Move) -> Json {
    let mut item = match &next.action {
        Action::Call {
            name, arguments, ..
        } => json!({"type": "function_call", "name": name, "arguments": arguments.compact()}),
        Action::Freeform { name, input } => {
            json!({"type": "custom_tool_call", "name": name, "input": input})
        }
        Action::Search { arguments } => {
            json!({"type": "tool_search_call", "execution": "client", "arguments": arguments})
        }
    };
    if let Action::Call {
        namespace: Some(namespace),
        ..
    } = &next.action
    {
        item.set("namespace", namespace);
    }
    item.set("id", format!("fc_{}", next.id));
    item.set("call_id", &next.id);
    item.set("status", "completed");
    item
}
