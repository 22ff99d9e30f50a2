//! A client's request, and the connection that it was sent on.

use crate::base::json::Json;
use crate::model::revision::Revision;
use crate::talk::session::VERSION_KEY;
use crate::talk::session::answers::CLIENT_FEATURES;
use std::sync::Arc;
use std::time::Duration;

const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
const SERVER_ERROR: u16 = 500;

#[derive(Clone)]
pub(crate) struct Call {
    /// Its position among the connections of the dialogue.
    pub connection: usize,
    /// The whole message. Of several rounds of `input_required`, it is the first.
    pub request: Arc<Json>,
    /// The whole message that ended it.
    pub reply: Option<Arc<Json>>,
    /// Of the HTTP response.
    pub status: Option<u16>,
    /// What the server asked meanwhile: each capability, such as `sampling`, with the answer.
    pub answers: Vec<(&'static str, Json)>,
    pub is_cancelled: bool,
    /// Whether the server ended without a reply to it.
    pub lost_server: bool,
    /// Whether the server had said by then that its tools had changed.
    pub follows_tool_change: bool,
    pub sent_at: Option<Duration>,
    /// When it was answered or cancelled.
    pub ended_at: Option<Duration>,
}

/// One process or session.
#[derive(Clone, Default)]
pub(crate) struct Connection {
    /// What a log calls the server, if anything.
    pub label: String,
    /// What the server calls itself.
    pub server_name: Option<String>,
    pub revision: Option<Revision>,
    /// Null if the handshake was not seen.
    pub capabilities: Json,
    /// Whether the client gave its roots outside any call.
    pub has_standing_roots: bool,
}

impl Call {
    pub fn method(&self) -> &str {
        self.request["method"].as_str().unwrap_or_default()
    }

    pub fn params(&self) -> &Json {
        &self.request["params"]
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        match self.method() {
            "tools/call" => self.params()["name"].as_str(),
            _ => None,
        }
    }

    /// Also one with `isError`.
    pub fn result(&self) -> Option<&Json> {
        self.reply.as_ref()?.get("result")
    }

    pub fn error(&self) -> Option<&Json> {
        let error = self.reply.as_ref()?.get("error")?;
        (!error.is_null()).then_some(error)
    }

    /// The result, unless it tells of a failure.
    pub fn success(&self) -> Option<&Json> {
        let result = self.result()?;
        let has_failed = self.error().is_some() || result["isError"] == Json::Bool(true);
        (result.as_object().is_some() && !has_failed).then_some(result)
    }

    pub fn duration(&self) -> Option<Duration> {
        self.ended_at?.checked_sub(self.sent_at?)
    }

    /// The result by which the server asks for more, in 2026-07-28.
    pub fn input_required(&self) -> Option<&Json> {
        let result = self.result()?;
        (result["resultType"].as_str() == Some("input_required")).then_some(result)
    }

    /// Whether no reply is to come any more.
    pub fn is_over(&self) -> bool {
        self.reply.is_some()
            || self.is_cancelled
            || self.lost_server
            || self.status == Some(SERVER_ERROR)
    }

    /// Takes the answers out of the next round, and waits for the reply to that.
    pub(super) fn continue_with(&mut self, params: &Json) {
        let Some(asking) = self.reply.take() else {
            return;
        };
        for (key, question) in asking["result"]["inputRequests"].members() {
            if let Some(capability) = question["method"].as_str().and_then(capability_for)
                && let Some(answer) = params["inputResponses"].get(key)
            {
                self.answers.push((capability, answer.clone()));
            }
        }
    }
}

impl Connection {
    pub(super) fn learn_from(&mut self, call: &Call) {
        let Some(result) = call.result() else {
            return;
        };
        let version = match call.method() {
            "initialize" => &result["protocolVersion"],
            _ => &call.params()["_meta"][VERSION_KEY],
        };
        if let Some(revision) = version.as_str().and_then(|name| Revision::parse(name).ok()) {
            self.revision = Some(revision);
        }
        if matches!(call.method(), "initialize" | "server/discover") {
            self.capabilities = result["capabilities"].clone();
        }
        for info in [&result["serverInfo"], &result["_meta"][SERVER_INFO_KEY]] {
            if let Some(name) = info["name"].as_str() {
                self.server_name = Some(name.to_owned());
            }
        }
    }
}

/// `sampling` for `sampling/createMessage`.
pub(super) fn capability_for(method: &str) -> Option<&'static str> {
    let feature = CLIENT_FEATURES.iter().find(|(_, known)| *known == method);
    feature.map(|(capability, _)| *capability)
}
