//! The JSON-RPC message that carries a request or notification.

use super::answers;
use super::request::{Content, Request};
use crate::base::json::{self, Json, json};
use crate::model::revision::Revision;

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
pub(crate) const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const CLIENT_INFO_KEY: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const CLIENT_CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const PROGRESS_KEY: &str = "progressToken";

/// A token that is the same as the id would hide a server that sends the id for it.
const TOKEN_OFFSET: i64 = 1_000_000;
/// Starts the token of a call to a tool, which a server sends back with other code than a read's.
const CALL_TOKEN: &str = "mcp-conform-call-";

/// Progress tokens are integers. A server that reports progress gets strings until it has sent one back.
#[derive(Clone, Copy, Default)]
pub(super) enum ProgressTokens {
    #[default]
    Untried,
    Strings,
    Tried,
}

impl ProgressTokens {
    pub fn note_progress(&mut self, token: &Json) {
        if token
            .as_str()
            .is_some_and(|token| token.starts_with(CALL_TOKEN))
        {
            *self = Self::Tried;
        } else if let Self::Untried = self {
            *self = Self::Strings;
        }
    }
}

pub(crate) fn client_info() -> Json {
    json!({"name": "mcp-conform", "version": env!("CARGO_PKG_VERSION")})
}

/// The `_meta` that every request carries in 2026-07-28.
pub(crate) fn request_meta(revision: Revision, client_capabilities: Json) -> Json {
    json!({
        (VERSION_KEY): revision.as_str(),
        (CLIENT_INFO_KEY): client_info(),
        (CLIENT_CAPABILITIES_KEY): client_capabilities
    })
}

/// Null for bytes that are not JSON, and for an HTTP request with no body.
/// `next_id` is for a request that brings no id of its own.
pub(super) fn message(
    request: &Request,
    revision: Revision,
    next_id: Json,
    tokens: ProgressTokens,
) -> Json {
    let mut message = json!({"jsonrpc": "2.0"});
    let params = match &request.content {
        Content::Raw(bytes) => return json::parse(bytes).unwrap_or_default(),
        Content::Http(_) => return Json::Null,
        Content::Notification { method, params } => {
            message.set("method", method);
            params.clone()
        }
        Content::Request { method, params } => {
            message.set("id", request.id.clone().unwrap_or(next_id));
            message.set("method", method);
            if revision.is_modern() && !request.bare {
                Some(with_meta(params.clone(), request, revision))
            } else {
                params.clone()
            }
        }
    };
    if let Some(params) = params {
        message.set("params", params);
    }
    let may_be_long = matches!(
        message["method"].as_str(),
        Some("tools/call" | "resources/read" | "prompts/get" | "completion/complete")
    );
    if may_be_long && !request.bare && !request.is_without_token && request.id.is_none() {
        ask_for_progress(&mut message, tokens);
    }
    message
}

/// Has a call ask for all logs.
pub(super) fn ask_for_logs(request: &mut Request) {
    if request.tool().is_some()
        && !request.bare
        && let Content::Request {
            params: Some(params),
            ..
        } = &mut request.content
        && params.get("_meta").is_none()
    {
        params.set("_meta", json!({(LOG_LEVEL_KEY): "debug"}));
    }
}

/// The integer token that the harness gives the request with this id.
pub(crate) fn usual_progress_token(id: &Json) -> Json {
    id.as_i64()
        .unwrap_or_default()
        .saturating_add(TOKEN_OFFSET)
        .into()
}

/// The token is made from the request's id, which no other open request has. `params` that are malformed,
/// or that bring a token of their own, stay as they are.
fn ask_for_progress(message: &mut Json, tokens: ProgressTokens) {
    let id = message["id"].as_i64().unwrap_or_default();
    let is_call = message["method"].as_str() == Some("tools/call");
    let token: Json = match tokens {
        ProgressTokens::Strings if is_call => format!("{CALL_TOKEN}{id}").into(),
        ProgressTokens::Strings => format!("mcp-conform-{id}").into(),
        ProgressTokens::Untried | ProgressTokens::Tried => usual_progress_token(&message["id"]),
    };
    if let Some(params) = message.get_mut("params").and_then(Json::as_object_mut)
        && let meta = params
            .entry("_meta".to_owned())
            .or_insert_with(Json::object)
        && meta.get(PROGRESS_KEY).is_none()
    {
        meta.set(PROGRESS_KEY, token);
    }
}

/// What the request's own `_meta` says wins.
fn with_meta(params: Option<Json>, request: &Request, revision: Revision) -> Json {
    let mut params = params.unwrap_or_else(Json::object);
    let answered = request.answers.iter().map(|(method, _)| *method);
    let mut meta = request_meta(revision, answers::capabilities(answered));
    for (key, value) in params["_meta"].members() {
        meta.set(key, value);
    }
    params.set("_meta", meta);
    params
}
