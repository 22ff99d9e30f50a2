//! OpenAI's Chat Completions API.

use super::common::{self, Answer, LAST_WORDS, Move};
use crate::base::json::{Json, json};
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::Offer;

pub(super) fn offers(body: &Json) -> Vec<Offer> {
    let functions = body["tools"].items().iter().map(|tool| &tool["function"]);
    functions
        .filter_map(|function| common::offer(function, function["parameters"].clone()))
        .collect()
}

pub(super) fn delivery(body: &Json, made: &Move) -> Option<Delivery> {
    common::delivery_after(&body["messages"], |message| {
        message["tool_calls"][0]["id"].as_str() == Some(&made.id)
    })
}

pub(super) fn answer(body: &Json, next: Option<&Move>) -> Answer {
    let mut message = json!({"role": "assistant", "content": LAST_WORDS});
    let mut reason = "stop";
    if let Some(next) = next
        && let Some((name, arguments)) = next.call()
    {
        let function = json!({"name": name, "arguments": arguments.compact()});
        let call = json!({"index": 0, "id": &next.id, "type": "function", "function": function});
        message = json!({"role": "assistant", "content": null, "tool_calls": [call]});
        reason = "tool_calls";
    }
    if !common::wants_stream(body) {
        let choice = json!({"index": 0, "message": message, "finish_reason": reason});
        return Answer::Whole(completion(body, "chat.completion", vec![choice]));
    }
    let choices = [
        vec![json!({"index": 0, "delta": message, "finish_reason": null})],
        vec![json!({"index": 0, "delta": {}, "finish_reason": reason})],
        Vec::new(),
    ];
    let chunks = choices.map(|choices| completion(body, "chat.completion.chunk", choices));
    Answer::events(chunks, "data: [DONE]\n\n")
}

fn completion(body: &Json, object: &str, choices: Vec<Json>) -> Json {
    json!({
        "id": format!("chatcmpl-{}", body["messages"].items().len()),
        "object": object,
        "created": 1,
        "model": &body["model"],
        "choices": choices,
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    })
}
