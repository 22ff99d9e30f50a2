//! What all transports share: a message comes in, and frames go out.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::envelope::{self, INVALID_REQUEST, METHOD_NOT_FOUND, Outcome, PARSE_ERROR, error};
use super::peer::{Frame, Out, Peer, lock};
use super::{BATCHING, MODERN, Script, catalog, exact, hostile, lifecycle, subscriptions, tools};

pub(super) struct Server {
    pub(super) script: Script,
    pub(super) capabilities: Value,
    pub(super) toolbox: Mutex<tools::Toolbox>,
    pub(super) listeners: subscriptions::Listeners,
}

/// One request, with all that a handler needs.
pub(super) struct Request<'a> {
    pub(super) server: &'a Server,
    pub(super) peer: &'a Arc<Peer>,
    pub(super) out: &'a Out,
    pub(super) id: &'a Value,
    pub(super) method: &'a str,
    pub(super) params: &'a Value,
    pub(super) revision: &'static str,
}

impl Request<'_> {
    pub(super) fn script(&self) -> &Script {
        &self.server.script
    }

    pub(super) fn is_modern(&self) -> bool {
        self.revision >= MODERN
    }

    /// A field of `_meta` under the protocol's own prefix.
    pub(super) fn meta(&self, name: &str) -> &Value {
        lifecycle::meta(self.params, name)
    }

    pub(super) fn calls_a_listed_tool(&self) -> bool {
        self.method == "tools/call" && self.server.tool(&self.params["name"]).is_some()
    }
}

impl Server {
    pub(super) fn new(script: Script) -> Self {
        let everything = json!({
            "tools": { "listChanged": true },
            "resources": { "subscribe": true, "listChanged": true },
            "prompts": { "listChanged": true },
            "completions": {},
            "logging": {},
        });
        Self {
            capabilities: script.capabilities.clone().unwrap_or(everything),
            toolbox: Mutex::new(tools::Toolbox::new(&script)),
            listeners: subscriptions::Listeners::default(),
            script,
        }
    }

    /// The listed tool of this name.
    pub(super) fn tool(&self, name: &Value) -> Option<Value> {
        let toolbox = lock(&self.toolbox);
        let is_named = |tool: &&Value| name.is_string() && tool["name"] == *name;
        toolbox.list.iter().find(is_named).cloned()
    }

    /// Handles one line or body, and returns when all its replies are sent.
    pub(super) async fn receive(&self, peer: &Arc<Peer>, out: &Out, input: Result<Value, String>) {
        let refuse = |code, why: &str| {
            Some(envelope::response(
                &self.script,
                &Value::Null,
                Err(error(code, why)),
            ))
        };
        let takes_batches = peer.state().revision == Some(BATCHING);
        let response = match input {
            Err(_) if self.script.has("dies-on-garbage") => {
                out.send(Frame::Exit(1)).await;
                None
            }
            Err(why) => refuse(PARSE_ERROR, &why),
            Ok(Value::Array(batch))
                if takes_batches && !batch.is_empty() && !self.script.has("no-batches") =>
            {
                let mut responses = Vec::new();
                for message in &batch {
                    responses.extend(self.handle(peer, out, message).await);
                }
                (!responses.is_empty()).then(|| responses.into())
            }
            Ok(message) => self.handle(peer, out, &message).await,
        };
        if let Some(response) = response {
            envelope::deliver(&self.script, out, &response).await;
        }
    }

    async fn handle(&self, peer: &Arc<Peer>, out: &Out, message: &Value) -> Option<Value> {
        let id = &message["id"];
        let has_outcome = message.get("result").or(message.get("error")).is_some();
        let method = match message["method"].as_str() {
            Some(method) if message["jsonrpc"] == "2.0" => method,
            None if has_outcome => {
                peer.take_answer(message);
                return None;
            }
            _ => return Some(self.invalid(id, "This is not a JSON-RPC 2.0 request")),
        };
        for extra in self.script.sends.get(method).into_iter().flatten() {
            out.send(Frame::Message(exact::text_of(extra).into())).await;
        }
        let params = &message["params"];
        if message.get("id").is_none() {
            return self.notified(peer, out, method, params).await;
        }
        if id.is_null() || (id.is_string() && self.script.has("numeric-ids-only")) {
            return Some(self.invalid(id, "This id is not accepted"));
        }
        let (revision, refusal) = lifecycle::admit(&self.script, peer, method, params);
        let request = Request {
            server: self,
            peer,
            out,
            id,
            method,
            params,
            revision,
        };
        let key = exact::write(id);
        let (canceller, cancelled) = oneshot::channel();
        peer.state().cancellers.insert(key.clone(), canceller);
        let response = tokio::select! {
            biased;
            response = self.respond(&request, refusal) => response,
            Ok(()) = cancelled => None,
        };
        peer.state().cancellers.remove(&key);
        subscriptions::end(&request).await;
        response
    }

    fn invalid(&self, id: &Value, why: &str) -> Value {
        envelope::response(&self.script, id, Err(error(INVALID_REQUEST, why)))
    }

    async fn notified(
        &self,
        peer: &Peer,
        out: &Out,
        method: &str,
        params: &Value,
    ) -> Option<Value> {
        if method == "notifications/cancelled" {
            let canceller = peer
                .state()
                .cancellers
                .remove(&exact::write(&params["requestId"]));
            let in_progress = canceller.is_some_and(|canceller| canceller.send(()).is_ok());
            if !in_progress && self.script.has("dies-on-cancellation") {
                out.send(Frame::Exit(1)).await;
            }
        } else if method != "notifications/initialized" && self.script.has("dies-on-notification") {
            out.send(Frame::Exit(1)).await;
        }
        self.script
            .has("replies-to-notifications")
            .then(|| envelope::response(&self.script, &Value::Null, Err(unknown_method(method))))
    }

    async fn respond(&self, request: &Request<'_>, refusal: Option<Value>) -> Option<Value> {
        if lifecycle::drops_discovery(request).await || hostile::intercept(request).await {
            return None;
        }
        let outcome = if let Some(refusal) = refusal {
            Err(refusal)
        } else if let Some(body) = self.script.replies.get(request.method) {
            return Some(envelope::wrap(&self.script, request.id, body));
        } else if request.method == "subscriptions/listen" && request.is_modern() {
            subscriptions::listen(request).await?
        } else {
            self.dispatch(request).await
        };
        let is_unknown = outcome
            .as_ref()
            .is_err_and(|error| error["code"] == METHOD_NOT_FOUND);
        let is_ping = request.method == "ping";
        if (is_unknown && self.script.has("ignores-unknown-methods"))
            || (is_ping && self.script.has("ignores-ping"))
        {
            return None;
        }
        let outcome = outcome.map(|result| lifecycle::finish(request, result));
        Some(envelope::response(&self.script, request.id, outcome))
    }

    async fn dispatch(&self, request: &Request<'_>) -> Outcome {
        let legacy = !request.is_modern();
        let feature = request.method.split('/').next().unwrap_or_default();
        if legacy && feature == "tools" && self.script.has("asks-the-client") {
            request.peer.ask(request.out, "ping", json!({})).await;
            request.peer.ask(request.out, "roots/list", json!({})).await;
        }
        match request.method {
            method if !self.offers(feature) => Err(unknown_method(method)),
            "initialize" => Ok(lifecycle::initialize(request)),
            "server/discover" if !legacy => Ok(lifecycle::discover(request)),
            "ping" if legacy => Ok(json!({})),
            "logging/setLevel" if legacy => catalog::set_level(request),
            "tools/list" => tools::list(request).await,
            "tools/call" => tools::call(request).await,
            "resources/list" => catalog::resources(request),
            "resources/templates/list" => catalog::templates(request),
            "resources/read" => catalog::read(request),
            "resources/subscribe" | "resources/unsubscribe" if legacy => Ok(json!({})),
            "prompts/list" => catalog::prompts(request),
            "prompts/get" => catalog::prompt(request),
            "completion/complete" => catalog::complete(request),
            _ if self.script.has("unknown-method-succeeds") => Ok(json!({})),
            method => Err(unknown_method(method)),
        }
    }

    /// Whether the methods under this prefix are served.
    pub(super) fn offers(&self, feature: &str) -> bool {
        let capability = match feature {
            "completion" => "completions",
            "tools" | "resources" | "prompts" | "logging" => feature,
            _ => return true,
        };
        self.capabilities.get(capability).is_some() || self.script.has("serves-undeclared")
    }
}

pub(super) fn unknown_method(method: &str) -> Value {
    error(METHOD_NOT_FOUND, format!("Method not found: {method}"))
}

/// The JSON in a line or body, or why there is none.
pub(super) fn decode(bytes: &[u8]) -> Result<Value, String> {
    exact::parse(str::from_utf8(bytes).map_err(|error| error.to_string())?)
}
