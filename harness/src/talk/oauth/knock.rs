//! Asking a server what it wants of a client, before there is any session.

use super::challenge::Challenge;
use super::obstacle::Obstacle;
use super::web::{Web, WebRequest};
use crate::base::json::{Json, json};
use crate::model::revision::Revision;
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderName};

const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");

impl Web {
    /// The challenge of the first opening request that gets 401. None if there is no such request.
    pub(super) async fn knock(&self, token: Option<&str>) -> Result<Option<Challenge>, Obstacle> {
        for request in self.opening_requests() {
            let answer = self.send(with_token(request, token)).await?;
            let challenge = Challenge::in_headers(&answer.headers);
            let is_miscoded = answer.status == 403 && token.is_none() && challenge.is_bearer();
            if answer.status == 401 || is_miscoded {
                return Ok(Some(challenge));
            }
            if let Some(session) = answer.header(SESSION.as_str()) {
                let farewell =
                    WebRequest::new(Method::DELETE, &self.server).header(SESSION, session);
                // Ending a session is optional.
                let _ = self.send(with_token(farewell, token)).await;
            }
            if answer.is_success() {
                break;
            }
        }
        Ok(None)
    }

    /// One for each era, and one for HTTP+SSE. A server may refuse a foreign one before it looks
    /// for a token.
    fn opening_requests(&self) -> [WebRequest; 3] {
        let modern = Revision::NEWEST.as_str();
        let initialize = json!({
            "protocolVersion": Revision::NEWEST_LEGACY.as_str(),
            "capabilities": {},
            "clientInfo": {"name": "mcp-conform", "version": env!("CARGO_PKG_VERSION")}
        });
        let discover = json!({"_meta": {
            "io.modelcontextprotocol/protocolVersion": modern,
            "io.modelcontextprotocol/clientCapabilities": {}
        }});
        [
            self.post("initialize", initialize),
            self.post("server/discover", discover)
                .header(HeaderName::from_static("mcp-protocol-version"), modern)
                .header(HeaderName::from_static("mcp-method"), "server/discover"),
            WebRequest::new(Method::GET, &self.server).header(ACCEPT, "text/event-stream"),
        ]
    }

    fn post(&self, method: &str, params: Json) -> WebRequest {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        WebRequest::post_json(&self.server, &message)
            .header(ACCEPT, "application/json, text/event-stream")
    }
}

fn with_token(request: WebRequest, token: Option<&str>) -> WebRequest {
    match token {
        Some(token) => request.header(AUTHORIZATION, &format!("Bearer {token}")),
        None => request,
    }
}
