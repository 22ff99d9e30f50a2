//! Change notifications: to sessions before 2026-07-28, and to `subscriptions/listen` since.

use std::sync::{Arc, Mutex, Weak};

use serde_json::{Map, Value, json};

use super::envelope::{self, INVALID_PARAMS, Outcome, error};
use super::peer::{Out, Peer, lock};
use super::server::{Request, Server};

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

/// Each key of a filter, and the capability that it needs.
const FILTERS: [(&str, &str); 4] = [
    ("toolsListChanged", "/tools/listChanged"),
    ("promptsListChanged", "/prompts/listChanged"),
    ("resourcesListChanged", "/resources/listChanged"),
    ("resourceSubscriptions", "/resources/subscribe"),
];

#[derive(Default)]
pub(super) struct Listeners {
    sessions: Mutex<Vec<Weak<Peer>>>,
    /// The subscriptions that asked for changes to the tool list.
    subscriptions: Mutex<Vec<Subscription>>,
}

struct Subscription {
    peer: Arc<Peer>,
    id: Value,
    out: Out,
}

impl Listeners {
    pub(super) fn add_session(&self, peer: &Arc<Peer>) {
        let mut sessions = lock(&self.sessions);
        sessions.retain(|other| {
            other
                .upgrade()
                .is_some_and(|other| !Arc::ptr_eq(&other, peer))
        });
        sessions.push(Arc::downgrade(peer));
    }
}

/// Keeps a subscription open until the client leaves. Only a bad filter gets a reply.
pub(super) async fn listen(request: &Request<'_>) -> Option<Outcome> {
    let Some(asked) = request.params["notifications"].as_object() else {
        return Some(Err(error(
            INVALID_PARAMS,
            "notifications must be an object",
        )));
    };
    let (server, out) = (request.server, request.out);
    let mut agreed: Map<_, _> = FILTERS
        .into_iter()
        .filter(|(_, capability)| declares(server, capability))
        .filter_map(|(key, _)| Some((key.to_owned(), asked.get(key)?.clone())))
        .filter(|(_, wanted)| wanted != false)
        .collect();
    if agreed.contains_key("toolsListChanged") {
        let (peer, id) = (request.peer.clone(), request.id.clone());
        lock(&server.listeners.subscriptions).push(Subscription {
            peer,
            id,
            out: out.clone(),
        });
    }
    let mut params = tagged(server, request.id);
    if server.script.has("no-acknowledgement") {
        out.notify(TOOLS_CHANGED, params.clone()).await;
    }
    let unasked = server.script.has("ignores-the-filter");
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
    tokio::select! {
        () = request.peer.closed() => None,
        () = out.closed() => None,
    }
}

/// Forgets the subscription that this request opened, if it opened one.
pub(super) async fn end(request: &Request<'_>) {
    if request.method != "subscriptions/listen" {
        return;
    }
    lock(&request.server.listeners.subscriptions)
        .retain(|open| !(Arc::ptr_eq(&open.peer, request.peer) && open.id == *request.id));
    if request.script().has("answers-cancelled") {
        let mut result = tagged(request.server, request.id);
        result["resultType"] = json!("complete");
        request
            .out
            .message(&envelope::response(
                request.script(),
                request.id,
                Ok(result),
            ))
            .await;
    }
}

/// Tells everyone who listens that this request changed the tool list.
pub(super) async fn tools_changed(request: &Request<'_>) {
    let server = request.server;
    if !declares(server, "/tools/listChanged") || server.script.has("list-changed-never-sent") {
        return;
    }
    let mut streams: Vec<_> = lock(&server.listeners.subscriptions)
        .iter()
        .map(|open| (open.out.clone(), tagged(server, &open.id)))
        .collect();
    for peer in lock(&server.listeners.sessions)
        .iter()
        .filter_map(Weak::upgrade)
    {
        // The caller's own stream keeps the notification ahead of the reply.
        let own = Arc::ptr_eq(&peer, request.peer).then(|| request.out.clone());
        streams.extend(
            own.or_else(|| peer.state().stream.clone())
                .map(|out| (out, json!({}))),
        );
    }
    for (out, params) in streams {
        out.notify(TOOLS_CHANGED, params).await;
    }
}

fn declares(server: &Server, capability: &str) -> bool {
    server.capabilities.pointer(capability) == Some(&Value::Bool(true))
}

fn tagged(server: &Server, id: &Value) -> Value {
    if server.script.has("no-subscription-id") {
        return json!({});
    }
    json!({ "_meta": { "io.modelcontextprotocol/subscriptionId": id } })
}
