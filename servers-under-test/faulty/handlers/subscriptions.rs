//! Change notifications: to sessions before 2026-07-28, and to `subscriptions/listen` since.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::faulty::exchange::envelope::{self, INVALID_PARAMS, MethodResult, error};
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::listeners::Subscription;
use crate::faulty::exchange::server::FaultyServer;
use crate::faulty::script::NamedFault;

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

/// Each key of a filter, and the capability that it needs.
const FILTERS: [(&str, &str); 4] = [
    ("toolsListChanged", "/tools/listChanged"),
    ("promptsListChanged", "/prompts/listChanged"),
    ("resourcesListChanged", "/resources/listChanged"),
    ("resourceSubscriptions", "/resources/subscribe"),
];

/// Keeps a subscription open until the client leaves. Only a bad filter gets a reply.
pub(crate) async fn listen(request: &Incoming<'_>) -> Option<MethodResult> {
    let Some(asked) = request.params["notifications"].as_object() else {
        return Some(Err(error(
            INVALID_PARAMS,
            "notifications must be an object",
        )));
    };
    let server = request.server;
    if server.has(NamedFault::ListensToToolsOnly) && !asked.contains_key("toolsListChanged") {
        return Some(Err(error(INVALID_PARAMS, "Only tools can be listened to")));
    }
    let kinds = asked.values().filter(|wanted| **wanted == true).count();
    if server.has(NamedFault::ListensToOneKind) && kinds > 1 {
        return Some(Err(error(INVALID_PARAMS, "One kind at a time")));
    }
    if server.has(NamedFault::SubscriptionsNeedId) && request.id == 0 {
        return Some(Err(error(INVALID_PARAMS, "A subscription needs an id")));
    }
    if server.has(NamedFault::SlowAcknowledgements) {
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    }
    let out = request.out;
    let mut agreed = agree(server, asked);
    let open = server.listeners.subscriptions();
    let first = open
        .first()
        .filter(|_| server.has(NamedFault::OneSubscriptionSlot));
    let id = first.map_or(request.id, |first| &first.id);
    if agreed.contains_key("toolsListChanged") {
        server.listeners.subscribe(Subscription {
            peer: request.peer.clone(),
            id: request.id.clone(),
            out: out.clone(),
        });
    }
    let mut params = tagged(server, id);
    if server.has(NamedFault::NoAcknowledgement) {
        out.notify(TOOLS_CHANGED, params.clone()).await;
    }
    let unasked = server.has(NamedFault::IgnoresTheFilter)
        || (asked.is_empty() && server.has(NamedFault::EmptyFilterIsAll));
    if unasked {
        agreed.insert("promptsListChanged".into(), json!(true));
    }
    params["notifications"] = agreed.into();
    out.notify("notifications/subscriptions/acknowledged", params)
        .await;
    if unasked {
        out.notify(
            "notifications/prompts/list_changed",
            tagged(server, request.id),
        )
        .await;
    }
    if server.has(NamedFault::LogsOnSubscriptions) && !request.meta("logLevel").is_null() {
        let mut log = tagged(server, request.id);
        log["level"] = json!("info");
        log["data"] = json!("Listening.");
        out.notify("notifications/message", log).await;
    }
    if server.has(NamedFault::EndsSubscriptions) {
        return Some(Ok(tagged(server, request.id)));
    }
    tokio::select! {
        () = request.peer.closed() => None,
        () = out.closed() => None,
    }
}

/// The part of a filter that asks for something which the server declares.
fn agree(server: &FaultyServer, asked: &Map<String, Value>) -> Map<String, Value> {
    let mut agreed = Map::new();
    for (key, capability) in FILTERS {
        if let Some(wanted) = asked.get(key)
            && (*wanted != Value::Bool(false) || server.has(NamedFault::FalseSubscribes))
            && declares(server, capability)
        {
            let granted = if wanted.is_boolean() {
                json!(true)
            } else {
                wanted.clone()
            };
            agreed.insert(key.to_owned(), granted);
        }
    }
    agreed
}

/// Forgets the subscription that this request opened, if it opened one.
pub(crate) async fn end(request: &Incoming<'_>) {
    if request.method != "subscriptions/listen" {
        return;
    }
    let server = request.server;
    server.listeners.unsubscribe(request.peer, request.id);
    if server.has(NamedFault::AnswersCancelled) {
        let mut result = tagged(server, request.id);
        result["resultType"] = json!("complete");
        let response = envelope::response(&server.script, request.id, Ok(result));
        request.out.message(&response).await;
    }
}

/// Tells everyone who listens that this request changed the tool list.
pub(crate) async fn tools_changed(request: &Incoming<'_>) {
    let server = request.server;
    if !declares(server, "/tools/listChanged") || server.has(NamedFault::ListChangedNeverSent) {
        return;
    }
    // Sending can wait, so the streams are all chosen first.
    let mut streams = Vec::new();
    for open in server.listeners.subscriptions() {
        streams.push((open.out, tagged(server, &open.id)));
    }
    for peer in server.listeners.sessions() {
        if Arc::ptr_eq(&peer, request.peer) {
            // The caller's own stream keeps the notification ahead of the reply.
            streams.push((request.out.clone(), json!({})));
        } else if let Some(out) = &peer.state().stream {
            streams.push((out.clone(), json!({})));
        }
    }
    for (out, params) in streams {
        out.notify(TOOLS_CHANGED, params).await;
    }
}

fn declares(server: &FaultyServer, capability: &str) -> bool {
    server.capabilities.pointer(capability) == Some(&Value::Bool(true))
}

/// The parameters that tie a message to the subscription with this id.
fn tagged(server: &FaultyServer, id: &Value) -> Value {
    if server.has(NamedFault::NoSubscriptionId)
        || (*id == json!(0) && server.has(NamedFault::LosesSubscriptionZero))
    {
        return json!({});
    }
    let is_wrong = server.has(NamedFault::WrongSubscriptionId);
    let id = if is_wrong { &json!("first") } else { id };
    let is_lost = id.is_string() && server.has(NamedFault::NumericSubscriptionIds);
    let id = if is_lost { &json!(0) } else { id };
    let parsed = id.as_str().and_then(|id| id.parse::<i64>().ok());
    let parsed = parsed.filter(|_| server.has(NamedFault::ParsesSubscriptionIds));
    let id = parsed.map_or_else(|| id.clone(), Value::from);
    json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id } })
}
