//! JSON-RPC itself: unknown methods, ids, batches and input that cannot be read.

use super::codes::{METHOD_NOT_FOUND, PARSE_ERROR};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, skip};
use crate::base::json::{Json, json};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Discovery, Request};

impl Probe<'_> {
    /// The cheapest request of the revision.
    pub(super) fn harmless(&self) -> Request {
        Request::cheapest(self.session.revision())
    }

    pub async fn ping(&mut self) -> Probed {
        self.expect_result("`ping`", self.harmless(), Level::Error)
            .await
    }

    pub async fn unknown_method(&mut self) -> Probed {
        let discovery = self.server.discovery.borrow().clone();
        if let Discovery::Failed(failure) = discovery
            && matches!(failure.cause, Cause::Crash | Cause::Timeout)
        {
            // That was before the handshake, where the older revisions promise nothing. Another try would end the run.
            let why = format!(
                "A method that the server does not know brought it down: {}",
                failure.message
            );
            self.findings
                .push(Finding::warning(why).detail("stderr", failure.stderr));
            return Ok(());
        }
        let reply = self
            .ask(Request::new(format!("{UNKNOWN}/method"), None))
            .await?;
        let code_is_required = self.is_modern() && self.session.transport() == Transport::Http;
        let level = if reply.result().is_some() || code_is_required {
            Level::Error
        } else {
            Level::Warning
        };
        self.judge_refusal("An unknown method", &reply, METHOD_NOT_FOUND, level);
        Ok(())
    }

    pub async fn request_ids(&mut self) -> Probed {
        let usual = self.ask(self.harmless()).await?;
        if usual.result().is_none() {
            return skip(format!(
                "the server answers {} with {}",
                self.harmless().name(),
                usual.describe()
            ));
        }
        for id in [json!("mcp-conform-é"), json!(0), json!(4_294_967_296_i64)] {
            let what = format!("A request with the id {}", id.compact());
            let reply = self
                .ask(Request {
                    id: Some(id),
                    ..self.harmless()
                })
                .await?;
            if reply.result().is_none() {
                self.report(Level::Error, &what, &reply, "a result");
            }
        }
        Ok(())
    }

    /// A reply to it is for the watchers to find.
    pub async fn unknown_notification(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        self.session
            .request(Request::notification(format!("notifications/{UNKNOWN}"), None).probe())
            .await?;
        Ok(self.session.settle().await?)
    }

    pub async fn stray_cancellation(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let finished = json!("mcp-conform-finished");
        let before = self
            .ask(Request {
                id: Some(finished.clone()),
                ..self.harmless()
            })
            .await?;
        for id in [finished, json!(UNKNOWN)] {
            self.session
                .request(Request::notification(
                    "notifications/cancelled",
                    json!({"requestId": id}),
                ))
                .await?;
        }
        let after = self.ask(self.harmless()).await?;
        if before.result().is_some() && after.result().is_none() {
            self.report(
                Level::Error,
                "The request after two needless cancellations",
                &after,
                "a result",
            );
        }
        Ok(())
    }

    pub async fn batches(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let ping = |id: &str| json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
        let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": UNKNOWN}});
        // The second batch shows that more than the first message is read.
        for (what, batch) in [
            (
                "A batch of two pings",
                vec![ping("mcp-conform-1"), ping("mcp-conform-2")],
            ),
            (
                "A batch of a notification and a ping",
                vec![cancel, ping("mcp-conform-3")],
            ),
        ] {
            let reply = self.ask(Request::raw(Json::from(batch).compact())).await?;
            if reply.result().is_none() {
                self.report(Level::Error, what, &reply, "a result");
                break;
            }
        }
        Ok(())
    }

    /// A client must not send this, so silence is fine, and nothing here is worse than a warning but a success.
    pub async fn malformed_input(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        // The reply to this has no id, so no other such reply may still be on its way.
        self.session.settle().await?;
        let reply = match self
            .session
            .request(Request::raw(r#"{"jsonrpc": "2.0", "method": "#))
            .await
        {
            Err(failure) if failure.cause == Cause::Crash => {
                let why = format!(
                    "Input that is not JSON brought the server down: {}",
                    failure.message
                );
                self.findings
                    .push(Finding::warning(why).detail("stderr", failure.stderr));
                return Ok(());
            }
            other => other?,
        };
        let accepted = self.session.transport() == Transport::Http
            && reply.status().is_some_and(|status| status < 400);
        if reply.result().is_some() || (accepted && reply.error().is_none()) {
            self.report(Level::Error, "Input that is not JSON", &reply, "an error");
        } else if reply.error().is_some() {
            self.judge_refusal(
                "Input that is not JSON",
                &reply,
                PARSE_ERROR,
                Level::Warning,
            );
        }
        Ok(())
    }
}
