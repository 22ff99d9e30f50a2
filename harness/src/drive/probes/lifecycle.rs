//! Versions, the metadata of each request, and shutdown.

use super::codes::{INVALID_PARAMS, UNSUPPORTED_VERSION};
use super::made_up::UNKNOWN_VERSION;
use super::probe::{BOTH_ERAS, Probe, Probed, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, client_info, request_meta};
use crate::talk::session::{Cause, Failure, Reply, Request, VERSION_KEY};
use std::time::Duration;

const TIME_TO_EXIT: Duration = Duration::from_secs(2);

fn initialize(version: &str) -> Request {
    let client = client_info();
    let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
    Request {
        bare: true,
        ..Request::new("initialize", params)
    }
}

impl Probe<'_> {
    /// Over HTTP this opens a session of its own. On stdio a second handshake saves starting the server again.
    pub async fn version_negotiation(&mut self) -> Probed {
        let request = initialize(UNKNOWN_VERSION)
            .header("mcp-session-id", None)
            .header("mcp-protocol-version", None);
        let reply = match self.ask(request).await {
            // No client sends a second one on the same connection.
            Err(failure)
                if failure.cause == Cause::Crash && self.session.transport() != Transport::Http =>
            {
                return skip("the server does not survive a second `initialize`");
            }
            other => other?,
        };
        self.end_session_of(&reply).await?;
        let what = format!("`initialize` with the version {UNKNOWN_VERSION}");
        let Some(result) = reply.result() else {
            if self.session.transport() != Transport::Http {
                return skip(format!("a second `initialize` got {}", reply.describe()));
            }
            // The specification requires a counter-offer, but also shows this refusal as an example.
            self.report(
                Level::Warning,
                &what,
                &reply,
                "a version that the server supports",
            );
            return Ok(());
        };
        if self.session.transport() != Transport::Http {
            // A handshake that is left half done makes some servers die of the next request, through no fault of theirs.
            self.session
                .request(Request::notification("notifications/initialized", None))
                .await?;
            self.session.late_crash().await;
        }
        let offered = &result["protocolVersion"];
        let answered = format!("{what} was answered with {}", text::brief(offered));
        match offered
            .as_str()
            .filter(|name| *name != UNKNOWN_VERSION)
            .map(Revision::parse)
        {
            None => self.findings.push(Finding::error(format!(
                "{answered}, which is no version of the protocol"
            ))),
            Some(Ok(offered)) if offered < self.session.revision() => {
                let why = format!(
                    "{answered}, although the server also speaks {}",
                    self.session.revision()
                );
                self.findings.push(Finding::warning(why));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// A session of this probe's own, or none where the server hands out no ids.
    pub(super) async fn open_session(&mut self) -> Result<Option<String>, Failure> {
        let request = initialize(self.session.revision().as_str()).header("mcp-session-id", None);
        let reply = self.ask(request).await?;
        let id = reply
            .http
            .as_ref()
            .and_then(|head| head.header("mcp-session-id"));
        Ok(id
            .filter(|id| Some(*id) != self.session.http_session_id())
            .map(str::to_owned))
    }

    pub async fn unsupported_version(&mut self) -> Probed {
        let what = format!("A request in the version {UNKNOWN_VERSION}, after valid ones,");
        let reply = self
            .ask(self.with_meta(|meta| meta.set(VERSION_KEY, UNKNOWN_VERSION)))
            .await?;
        self.judge_refusal(&what, &reply, UNSUPPORTED_VERSION, Level::Error);
        let data = &reply.message["error"]["data"];
        let supported = data["supported"].items();
        if reply.code() == Some(UNSUPPORTED_VERSION)
            && !supported.contains(&self.session.revision().as_str().into())
        {
            let why = format!(
                "{what} was refused without naming {} as supported",
                self.session.revision()
            );
            self.findings
                .push(Finding::error(why).excerpt(data.compact()));
        }
        Ok(())
    }

    /// A request that exists only in 2026-07-28, so that a server of both eras cannot take it for an old one.
    fn with_meta(&self, change: impl FnOnce(&mut Json)) -> Request {
        let mut meta = request_meta(self.session.revision(), Json::object());
        change(&mut meta);
        Request {
            bare: true,
            ..Request::new("server/discover", json!({"_meta": meta}))
        }
    }

    pub async fn request_meta(&mut self) -> Probed {
        for key in [VERSION_KEY, CLIENT_CAPABILITIES_KEY] {
            let what = format!("A request without `{key}`");
            let reply = self
                .ask(self.with_meta(|meta| {
                    meta.remove(key);
                }))
                .await?;
            self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Error);
            if reply.code() == Some(INVALID_PARAMS)
                && reply.status().is_some_and(|status| status != 400)
            {
                self.expect_status(&what, &reply, 400, Level::Error);
            }
        }
        let reply = self
            .ask(self.with_meta(|meta| {
                meta.remove(CLIENT_INFO_KEY);
            }))
            .await?;
        if reply.result().is_none() {
            self.report(
                Level::Error,
                &format!("A request without the optional `{CLIENT_INFO_KEY}`"),
                &reply,
                "a result",
            );
        }
        Ok(())
    }

    /// The refusal of `initialize`; none if the server also speaks a revision with a handshake, listed or not.
    pub(super) async fn refused_handshake(&mut self) -> Result<Option<Reply>, Failure> {
        let is_older = |name: &Json| {
            name.as_str()
                .is_some_and(|name| name <= Revision::NEWEST_LEGACY.as_str())
        };
        if self.session.opening()["supportedVersions"]
            .items()
            .iter()
            .any(is_older)
        {
            return Ok(None);
        }
        let request = initialize(Revision::NEWEST_LEGACY.as_str());
        let reply = self
            .ask(
                request
                    .header("mcp-protocol-version", None)
                    .header("mcp-method", None),
            )
            .await?;
        self.end_session_of(&reply).await?;
        Ok(Some(reply).filter(|reply| reply.result().is_none()))
    }

    async fn end_session_of(&mut self, reply: &Reply) -> Result<(), Failure> {
        let id = reply
            .http
            .as_ref()
            .and_then(|head| head.header("mcp-session-id"));
        if let Some(id) = id.filter(|id| Some(*id) != self.session.http_session_id()) {
            self.end_session(id).await?;
        }
        Ok(())
    }

    pub async fn initialize_refusal(&mut self) -> Probed {
        let Some(reply) = self.refused_handshake().await? else {
            return skip(BOTH_ERAS);
        };
        let revision = self.session.revision().as_str();
        if !reply.message.compact().contains(revision) {
            self.report(
                Level::Warning,
                "`initialize`",
                &reply,
                &format!("an error that names {revision}"),
            );
        }
        Ok(())
    }

    pub async fn shutdown(&mut self) -> Probed {
        // What is slow to start, or runs on a busy machine, is slow to exit too.
        let patience = TIME_TO_EXIT
            + self
                .server
                .start_up
                .get()
                .unwrap_or_default()
                .min(TIME_TO_EXIT * 2);
        let closed = self.session.close_within(patience).await;
        if let Some(crash) = closed.late_crash {
            // The irregular input just before this case may be the cause, and that only warns.
            let why = format!(
                "The server did not last until its input was closed: {}",
                crash.message
            );
            self.findings
                .push(Finding::warning(why).detail("stderr", crash.stderr));
        } else if closed.ending.exit.is_none() {
            let why = format!(
                "The server still ran more than {} s after its input was closed",
                TIME_TO_EXIT.as_secs()
            );
            self.findings.push(Finding::warning(why));
        }
        Ok(())
    }
}
