//! Streamable HTTP: origins, sessions and headers.

use super::codes::HEADER_MISMATCH;
use super::made_up::{UNKNOWN, UNKNOWN_VERSION};
use super::probe::{BOTH_ERAS, Probe, Probed, skip};
use crate::base::json::json;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Failure, Reply, Request, VERSION_KEY};
use crate::talk::wire::Endpoint;
use base64::Engine as _;
use reqwest::Method;

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

impl Probe<'_> {
    pub(super) fn expect_status(&mut self, what: &str, reply: &Reply, due: u16, level: Level) {
        if let Some(status) = reply.status().filter(|status| *status != due) {
            let finding = Finding::new(level, format!("{what} got HTTP {status}, not {due}"));
            self.findings.push(if reply.message.is_null() {
                finding
            } else {
                finding.excerpt(reply.message.compact())
            });
        }
    }

    pub(super) async fn end_session(&mut self, id: &str) -> Result<Reply, Failure> {
        self.session
            .request(Request::http(Method::DELETE).header(SESSION, Some(id)))
            .await
    }

    /// The origin is only ever a header's text. A public server may rightly allow every origin.
    pub async fn http_origin(&mut self) -> Probed {
        const WHAT: &str = "A request from a foreign Origin";
        let is_local =
            matches!(&self.server.endpoint, Endpoint::Http(endpoint) if endpoint.is_loopback());
        let reply = self
            .ask(
                self.harmless()
                    .header("origin", Some("https://mcp-conform.invalid"))
                    .accepting(&[401, 403]),
            )
            .await?;
        // Over HTTP+SSE the result can come before the status does.
        if reply.result().is_some() || reply.status().is_none_or(|status| status < 400) {
            let level = if is_local {
                Level::Error
            } else {
                Level::Warning
            };
            self.findings.push(Finding::new(
                level,
                format!("{WHAT} was served, not refused with HTTP 403"),
            ));
        } else if self.session.revision() >= Revision::V2025_11_25
            && self.session.transport() == Transport::Http
        {
            self.expect_status(WHAT, &reply, 403, Level::Error);
        }
        Ok(())
    }

    pub async fn http_session_required(&mut self) -> Probed {
        if self.session.http_session_id().is_none() {
            return skip("the server hands out no session ids");
        }
        let reply = self.ask(self.harmless().header(SESSION, None)).await?;
        if reply.result().is_none() {
            self.expect_status(
                "A request without the session id",
                &reply,
                400,
                Level::Warning,
            );
        }
        Ok(())
    }

    pub async fn http_session_end(&mut self) -> Probed {
        let Some(id) = self.open_session().await? else {
            return skip("the server hands out no second session id");
        };
        let opened =
            Request::notification("notifications/initialized", None).header(SESSION, Some(&id));
        self.session.request(opened).await?;
        let ended = self.end_session(&id).await?;
        if !ended.http.as_ref().is_some_and(|head| head.is_success()) {
            return skip(format!(
                "the server does not let a client end a session: DELETE got {}",
                ended.describe()
            ));
        }
        let reply = self.ask(self.harmless().header(SESSION, Some(&id))).await?;
        self.expect_status(
            "A request in a session that was ended",
            &reply,
            404,
            Level::Error,
        );
        Ok(())
    }

    pub async fn http_version_header(&mut self) -> Probed {
        let reply = self
            .ask(self.harmless().header(VERSION, Some(UNKNOWN_VERSION)))
            .await?;
        self.expect_status(
            &format!("A request with MCP-Protocol-Version: {UNKNOWN_VERSION}"),
            &reply,
            400,
            Level::Error,
        );
        Ok(())
    }

    /// A request that has an `Mcp-Name` and can do no harm, with that name.
    fn named_request(&self) -> Option<(Request, String)> {
        let uri = format!("{UNKNOWN}://resource");
        if self.session.declares("tools") {
            Some((Request::call(UNKNOWN, json!({})), UNKNOWN.to_owned()))
        } else if self.session.declares("prompts") {
            Some((
                Request::new("prompts/get", json!({"name": UNKNOWN})),
                UNKNOWN.to_owned(),
            ))
        } else if self.session.declares("resources") {
            Some((Request::new("resources/read", json!({"uri": &uri})), uri))
        } else {
            None
        }
    }

    pub async fn http_request_headers(&mut self) -> Probed {
        let mut requests = vec![
            ("no Mcp-Method", self.harmless().header("mcp-method", None)),
            (
                "another method in Mcp-Method",
                self.harmless().header("mcp-method", Some("tools/list")),
            ),
            (
                "Mcp-Method in capitals",
                self.harmless()
                    .header("mcp-method", Some("SERVER/DISCOVER")),
            ),
        ];
        let other_version = json!({"_meta": {(VERSION_KEY): UNKNOWN_VERSION}});
        let differing = Request::new("server/discover", other_version)
            .header(VERSION, Some(self.session.revision().as_str()));
        requests.push((
            "another version in its body than in MCP-Protocol-Version",
            differing,
        ));
        if self.refused_handshake().await?.is_some() {
            requests.push((
                "no MCP-Protocol-Version",
                self.harmless().header(VERSION, None),
            ));
        }
        if let Some((named, _)) = self.named_request() {
            requests.push(("no Mcp-Name", named.clone().header("mcp-name", None)));
            requests.push((
                "another name in Mcp-Name",
                named.header("mcp-name", Some("mcp-conform-other-name")),
            ));
        }
        for (fault, request) in requests {
            self.expect_refusal(
                &format!("A request with {fault}"),
                request,
                HEADER_MISMATCH,
                Level::Error,
            )
            .await?;
        }
        Ok(())
    }

    pub async fn http_encoded_name(&mut self) -> Probed {
        let Some((request, name)) = self.named_request() else {
            return skip("the server declares nothing that has a name");
        };
        let encoded = format!(
            "=?base64?{}?=",
            base64::engine::general_purpose::STANDARD.encode(name)
        );
        let reply = self.ask(request.header("mcp-name", Some(&encoded))).await?;
        if reply.code() == Some(HEADER_MISMATCH) {
            self.report(
                Level::Error,
                "A request with its Mcp-Name in Base64",
                &reply,
                "the reply to that name",
            );
        }
        Ok(())
    }

    /// What is left of the older transport must not confuse a server that no longer has it.
    pub async fn http_old_traffic(&mut self) -> Probed {
        if self.refused_handshake().await?.is_none() {
            return skip(BOTH_ERAS);
        }
        for method in [Method::GET, Method::DELETE] {
            let reply = self.session.request(Request::http(method.clone())).await?;
            self.expect_status(method.as_str(), &reply, 405, Level::Warning);
        }
        let reply = self
            .ask(
                self.harmless()
                    .header(SESSION, Some(UNKNOWN))
                    .header("last-event-id", Some("1")),
            )
            .await?;
        if reply.result().is_none() {
            self.report(
                Level::Warning,
                "A request with Mcp-Session-Id and Last-Event-ID",
                &reply,
                "a result",
            );
        }
        Ok(())
    }
}
