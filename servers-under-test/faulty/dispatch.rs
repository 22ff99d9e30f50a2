//! What all transports share: a message comes in, and frames go out.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::exchange::envelope::{
    self, INVALID_REQUEST, METHOD_NOT_FOUND, MethodResult, PARSE_ERROR, error, unknown_method,
};
use super::exchange::incoming::Incoming;
use super::exchange::peer::{ClientPeer, Frame, Out};
use super::exchange::server::FaultyServer;
use super::handlers::{catalog, hostile, lifecycle, logging, ruled, slow, subscriptions, tools};
use super::script::revisions::BATCHING;
use super::script::{NamedFault, exact};

const PROGRESS: &str = "notifications/progress";

impl FaultyServer {
    /// Handles one line or body, and returns when all its replies are sent.
    pub(super) async fn receive(
        &self,
        peer: &Arc<ClientPeer>,
        out: &Out,
        input: Result<Value, String>,
    ) {
        let is_call = input
            .as_ref()
            .is_ok_and(|message| message["method"] == "tools/call");
        let response = match input {
            Err(_) if self.has(NamedFault::DiesOnGarbage) => {
                out.send(Frame::Exit(1)).await;
                None
            }
            Ok(Value::Null) if self.has(NamedFault::DiesOnNull) => {
                out.send(Frame::Exit(1)).await;
                None
            }
            Ok(message)
                if is_call
                    && message["params"]["name"].is_null()
                    && self.has(NamedFault::DiesWithoutName) =>
            {
                out.send(Frame::Exit(1)).await;
                None
            }
            Err(why) => Some(self.refusal(&Value::Null, error(PARSE_ERROR, why))),
            Ok(Value::Array(batch)) if !batch.is_empty() && self.takes_batches(peer) => {
                self.handle_batch(peer, out, &batch).await
            }
            Ok(message) => self.handle(peer, out, &message).await,
        };
        if let Some(response) = response {
            envelope::deliver(&self.script, out, &response).await;
        }
        if is_call && self.has(NamedFault::DiesAfterCall) {
            out.send(Frame::Exit(3)).await;
        }
    }

    fn takes_batches(&self, peer: &ClientPeer) -> bool {
        peer.state().revision == Some(BATCHING) && !self.has(NamedFault::NoBatches)
    }

    async fn handle_batch(
        &self,
        peer: &Arc<ClientPeer>,
        out: &Out,
        batch: &[Value],
    ) -> Option<Value> {
        let mut responses = Vec::new();
        for message in batch {
            responses.extend(self.handle(peer, out, message).await);
        }
        if self.has(NamedFault::BatchGetsOneReply) {
            responses.truncate(1);
        }
        if self.has(NamedFault::BatchDropsErrors) {
            responses.retain(|response| response.get("error").is_none());
        }
        if responses.is_empty() && !self.has(NamedFault::BatchGetsEmptyArray) {
            None
        } else {
            Some(responses.into())
        }
    }

    /// Returns the response to a message, if it gets one.
    async fn handle(&self, peer: &Arc<ClientPeer>, out: &Out, message: &Value) -> Option<Value> {
        let id = &message["id"];
        let has_outcome = message.get("result").or(message.get("error")).is_some();
        let method = match message["method"].as_str() {
            Some(method) if message["jsonrpc"] == "2.0" => method,
            None if has_outcome => {
                peer.take_answer(message);
                return None;
            }
            _ => {
                let why = error(INVALID_REQUEST, "This is not a JSON-RPC 2.0 request");
                return Some(self.refusal(id, why));
            }
        };
        for extra in self.script.sends.get(method).into_iter().flatten() {
            let standalone = peer.state().stream.clone();
            if let Some(standalone) = standalone
                && self.has(NamedFault::Broadcasts)
            {
                standalone
                    .send(Frame::Message(exact::text_of(extra).into()))
                    .await;
            }
            out.send(Frame::Message(exact::text_of(extra).into())).await;
        }
        let params = &message["params"];
        if message.get("id").is_none() {
            return self.notified(peer, out, method, params).await;
        }
        let lacks_id = id == "" && method == "tools/call" && self.has(NamedFault::CallsNeedId);
        if lacks_id || !self.accepts_id(id) {
            return Some(self.refusal(id, error(INVALID_REQUEST, "This id is not accepted")));
        }
        let admission = lifecycle::admit(self, peer, method, params);
        let request = Incoming {
            server: self,
            peer,
            out,
            id,
            method,
            params,
            revision: admission.revision,
        };
        let response = respond_unless_cancelled(&request, admission.refusal).await;
        subscriptions::end(&request).await;
        response
    }

    fn accepts_id(&self, id: &Value) -> bool {
        match id {
            Value::Null => false,
            Value::String(_) => !self.has(NamedFault::NumericIdsOnly),
            _ if id.as_i64().is_some_and(i64::is_negative) => {
                !self.has(NamedFault::PositiveIdsOnly)
            }
            _ => true,
        }
    }

    /// The response that carries an error.
    pub(super) fn refusal(&self, id: &Value, error: Value) -> Value {
        envelope::response(&self.script, id, Err(error))
    }

    async fn notified(
        &self,
        peer: &ClientPeer,
        out: &Out,
        method: &str,
        params: &Value,
    ) -> Option<Value> {
        let dies = match method {
            "notifications/cancelled" => {
                if cancel(peer, &params["requestId"]) {
                    self.has(NamedFault::DiesOnCancelledCall)
                } else {
                    self.has(NamedFault::DiesOnCancellation)
                }
            }
            "notifications/initialized" => {
                peer.state().is_initialized = true;
                false
            }
            PROGRESS if self.has(NamedFault::DiesOnProgress) => true,
            _ if self.has(NamedFault::NeedsIdOutsideNotifications) => {
                !method.starts_with("notifications/")
            }
            _ => self.has(NamedFault::DiesOnNotification),
        };
        if dies {
            out.send(Frame::Exit(1)).await;
        }
        if self.has(NamedFault::RepliesToNotifications)
            || (method == PROGRESS && self.has(NamedFault::RepliesToProgress))
            || (matches!(method, "ping" | "server/discover")
                && self.has(NamedFault::RepliesWithoutId))
        {
            return Some(self.refusal(&Value::Null, unknown_method(method)));
        }
        None
    }
}

/// Returns whether that request was in progress.
fn cancel(peer: &ClientPeer, id: &Value) -> bool {
    let canceller = peer.state().cancellers.remove(&exact::write(id));
    canceller.is_some_and(|canceller| canceller.send(()).is_ok())
}

async fn respond_unless_cancelled(request: &Incoming<'_>, refusal: Option<Value>) -> Option<Value> {
    let peer = request.peer;
    let key = exact::write(request.id);
    let (canceller, cancelled) = oneshot::channel();
    peer.state().cancellers.insert(key.clone(), canceller);
    let response = tokio::select! {
        biased;
        response = respond(request, refusal) => response,
        Ok(()) = cancelled => None,
    };
    peer.state().cancellers.remove(&key);
    response
}

async fn respond(request: &Incoming<'_>, refusal: Option<Value>) -> Option<Value> {
    if lifecycle::drops_discovery(request).await || hostile::intercept(request).await {
        return None;
    }
    slow::delay(request).await;
    logging::keep_level(request).await;
    let script = request.script();
    let outcome = if let Some(outcome) = ruled::follow(request).await {
        outcome
    } else if let Some(refusal) = slow::throttle(request).or(refusal) {
        Err(refusal)
    } else if let Some(result) = script.answer(request.method, request.params) {
        tools::change_list_after(request).await;
        Ok(result)
    } else if let Some(body) = script.replies.get(request.method) {
        return Some(envelope::wrap(script, request.id, body));
    } else if request.method == "subscriptions/listen" && request.is_modern() {
        subscriptions::listen(request).await?
    } else {
        call_handler(request).await
    };
    if is_ignored(request, &outcome) {
        return None;
    }
    let outcome = outcome.map(|result| lifecycle::finish(request, result));
    Some(envelope::response(script, request.id, outcome))
}

fn is_ignored(request: &Incoming<'_>, outcome: &MethodResult) -> bool {
    let is_unknown = matches!(outcome, Err(error) if error["code"] == METHOD_NOT_FOUND);
    let ignores_ping = if is_unknown {
        NamedFault::IgnoresRemovedPing
    } else {
        NamedFault::IgnoresPing
    };
    (is_unknown && request.has(NamedFault::IgnoresUnknownMethods))
        || (request.method == "ping" && request.has(ignores_ping))
        || (request.method == "resources/unsubscribe"
            && request.has(NamedFault::IgnoresUnsubscribe))
}

async fn call_handler(request: &Incoming<'_>) -> MethodResult {
    let legacy = !request.is_modern();
    let feature = request.method.split('/').next().unwrap_or_default();
    if legacy && feature == "tools" && request.has(NamedFault::AsksTheClient) {
        request.peer.ask(request.out, "ping", json!({})).await;
        request.peer.ask(request.out, "roots/list", json!({})).await;
    }
    if !request.server.offers(feature) {
        return Err(unknown_method(request.method));
    }
    match request.method {
        "initialize" => Ok(lifecycle::initialize(request)),
        "server/discover" if !legacy => Ok(lifecycle::discover(request)),
        "ping" if legacy => Ok(json!({})),
        "logging/setLevel" if legacy => logging::set_level(request),
        "tools/list" => tools::list(request).await,
        "tools/call"
            if (request.has(NamedFault::BareCallSucceeds)
                && request.params["arguments"].is_null())
                || (request.has(NamedFault::InheritsTools)
                    && request.params["name"] == "constructor") =>
        {
            Ok(json!({ "content": [] }))
        }
        "tools/call" => tools::call(request).await,
        "resources/list" => catalog::resources(request),
        "resources/templates/list" => catalog::templates(request),
        "resources/read" => catalog::read(request),
        "resources/subscribe" | "resources/unsubscribe" if legacy => Ok(json!({})),
        "prompts/list" => catalog::prompts(request),
        "prompts/get" => catalog::prompt(request),
        "completion/complete" => catalog::complete(request),
        _ if feature == "tools" && request.has(NamedFault::RoutesByFirstWord) => {
            tools::list(request).await
        }
        _ if request.has(NamedFault::UnknownMethodSucceeds) => Ok(json!({})),
        method => Err(unknown_method(method)),
    }
}
