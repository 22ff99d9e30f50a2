//! Anthropic's Messages API.

use super::common::{self, Answer, LAST_WORDS, Move};
use crate::base::json::{Json, json};
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::Offer;

pub(super) fn offers(body: &Json) -> Vec<Offer> {
    let tools = body["tools"].items().iter();
    tools
        .filter_map(|tool| common::offer(tool, tool["input_schema"].clone()))
        .collect()
}

pub(super) fn delivery(body: &Json, made: &Move) -> Option<Delivery> {
    common::delivery_after(&body["messages"], |message| {
        let mut blocks = message["content"].items().iter();
        blocks.any(|block| block["id"].as_str() == Some(&made.id))
    })
}

/// The one block of an answer: whole, and as a stream begins and fills it.
struct Block {
    whole: Json,
    empty: Json,
    delta: Json,
    stop_reason: &'static str,
}

impl Block {
    fn of(next: Option<&Move>) -> Self {
        let Some((next, (name, arguments))) = next.and_then(|next| Some((next, next.call()?)))
        else {
            return Self {
                whole: json!({"type": "text", "text": LAST_WORDS}),
                empty: json!({"type": "text", "text": ""}),
                delta: json!({"type": "text_delta", "text": LAST_WORDS}),
                stop_reason: "end_turn",
            };
        };
        Self {
            whole: json!({"type": "tool_use", "id": &next.id, "name": name, "input": arguments}),
            empty: json!({"type": "tool_use", "id": &next.id, "name": name, "input": {}}),
            delta: json!({"type": "input_json_delta", "partial_json": arguments.compact()}),
            stop_reason: "tool_use",
        }
    }
}

pub(super) fn answer(body: &Json, next: Option<&Move>) -> Answer {
    let block = Block::of(next);
    let mut message = json!({
        "id": format!("msg_{}", next.map_or("last", |next| &next.id)),
        "type": "message",
        "role": "assistant",
        "model": &body["model"],
        "content": [],
        "stop_reason": null,
        "stop_sequence": null,
        "usage": {"input_tokens": 1, "output_tokens": 1}
    });
    if !common::wants_stream(body) {
        message.set("content", vec![block.whole]);
        message.set("stop_reason", block.stop_reason);
        return Answer::Whole(message);
    }
    let ending = json!({"stop_reason": block.stop_reason, "stop_sequence": null});
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block.empty}),
        json!({"type": "content_block_delta", "index": 0, "delta": block.delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 1}}),
        json!({"type": "message_stop"}),
    ];
    Answer::events(events, "")
}
