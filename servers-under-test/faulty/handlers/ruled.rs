//! Following the rule that fits a request.

use std::cell::Cell;

use serde_json::{Value, json};

use super::tools::fill;
use crate::faulty::exchange::envelope::MethodResult;
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::peer::{Frame, lock};
use crate::faulty::script::{Rule, exact};

/// The outcome that a rule gives, once all that it sends has been sent.
pub(crate) async fn follow(request: &Incoming<'_>) -> Option<MethodResult> {
    let rule = fitting(request)?;
    let whole = json!({ "id": request.id, "params": request.params });
    if let Some(style) = rule.stream {
        request.out.send(Frame::Stream(style)).await;
    }
    for message in rule.sends.iter().filter_map(|one| filled(one, &whole)) {
        let line = exact::text_of(&message);
        request.out.send(Frame::Message(line.into())).await;
    }
    for question in &rule.asks {
        let method = question["method"].as_str().unwrap_or_default();
        let params = question.get("params").cloned().unwrap_or(json!({}));
        request.peer.ask(request.out, method, params).await;
    }
    if !rule.delay.is_zero() {
        tokio::time::sleep(rule.delay).await;
    }
    let outcome = rule.outcome?;
    Some(outcome.map(|result| exact::map_leaves(&result, &|leaf| fill(leaf, &whole))))
}

fn fitting(request: &Incoming<'_>) -> Option<Rule> {
    for rule in lock(&request.server.rules).iter_mut() {
        if rule.takes(request.method, request.params) {
            return Some(rule.clone());
        }
    }
    None
}

/// None if the request lacks a value that the message needs, such as a progress token.
fn filled(message: &Value, request: &Value) -> Option<Value> {
    let is_whole = Cell::new(true);
    let filled = exact::map_leaves(message, &|leaf| {
        let value = fill(leaf, request);
        if value.is_null() && !leaf.is_null() {
            is_whole.set(false);
        }
        value
    });
    is_whole.get().then_some(filled)
}
