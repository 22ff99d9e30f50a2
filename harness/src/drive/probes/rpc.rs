//! JSON-RPC itself: unknown methods and notifications, ids and batches.

use super::codes::METHOD_NOT_FOUND;
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed};
use crate::base::json::{Json, json};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Reply, Request};

/// An id that the harness's own count does not reach.
const SPARE_ID: i64 = 1_000_000_000;
/// The largest integer that every JSON reader holds exactly.
const LARGEST_ID: i64 = (1 << 53) - 1;

impl Probe<'_> {
    pub async fn ping(&mut self) -> Probed {
        self.expect_result("`ping`", self.harmless(), Level::Error)
            .await?;
        if self.has_found() {
            return Ok(());
        }
        let with_params = Request::new("ping", json!({"_meta": {}}));
        self.expect_result("`ping` with `_meta`", with_params, Level::Error)
            .await
    }

    pub async fn unknown_method(&mut self) -> Probed {
        let downfall = self.server.discovery.borrow().downfall().cloned();
        if let Some(failure) = downfall {
            // That was before the handshake, where the older revisions promise nothing.
            // Another try would end the run.
            let why = format!(
                "A method that the server does not know brought it down: {}",
                failure.message
            );
            self.findings
                .push(Finding::warning(why).detail("stderr", failure.stderr));
            return Ok(());
        }
        let request = Request::new(format!("{UNKNOWN}/method"), None);
        self.expect_unknown("An unknown method", request).await?;
        // A server may route by the first word, or look the method up in a JavaScript object.
        for method in [format!("tools/{UNKNOWN}"), "constructor".to_owned()] {
            if !self.has_found() {
                let what = format!("The unknown method `{method}`");
                self.expect_unknown(&what, Request::new(method, json!({})))
                    .await?;
            }
        }
        Ok(())
    }

    async fn expect_unknown(&mut self, what: &str, request: Request) -> Probed {
        let reply = self.ask(what, request).await?;
        let code_is_required = self.is_modern() && self.session.transport() == Transport::Http;
        let level = if reply.error().is_none() || code_is_required {
            Level::Error
        } else {
            Level::Warning
        };
        self.judge_refusal(what, &reply, METHOD_NOT_FOUND, level);
        Ok(())
    }

    /// Whether each id comes back as it was sent is for the watchers to judge.
    pub async fn request_ids(&mut self) -> Probed {
        let control = self.control().await?;
        let ids = [
            json!("mcp-conform-é"),
            json!(0),
            json!(LARGEST_ID),
            json!(-1),
            json!((SPARE_ID + 1).to_string()),
            json!(""),
        ];
        for id in ids {
            let what = format!("A request with the id {}", id.compact());
            let request = Request {
                id: Some(id),
                ..control.clone()
            };
            self.expect_result(&what, request, Level::Error).await?;
        }
        Ok(())
    }

    /// A reply to one of them is for the watchers to find.
    pub async fn unknown_notification(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let control = self.control().await?;
        let notifications = [
            Request::notification(format!("notifications/{UNKNOWN}"), None),
            // What makes a notification is the missing id, not the name of its method.
            Request::notification(format!("{UNKNOWN}/event"), json!({})),
        ];
        for notification in notifications {
            self.session.request(notification.probe()).await?;
        }
        self.session.settle().await?;
        self.expect_result(
            "The request after an unknown notification",
            control,
            Level::Error,
        )
        .await
    }

    pub async fn stray_cancellation(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let control = self.control().await?;
        let finished = Request {
            id: Some(json!(SPARE_ID)),
            ..control.clone()
        };
        self.ask("A request with a large id", finished).await?;
        let cancellations = [
            json!({"requestId": SPARE_ID}),
            json!({"requestId": UNKNOWN}),
            json!({"requestId": SPARE_ID - 1, "reason": "No longer needed"}),
        ];
        for params in cancellations {
            self.session
                .request(Request::notification("notifications/cancelled", params))
                .await?;
        }
        self.expect_result(
            "The request after needless cancellations",
            control,
            Level::Error,
        )
        .await
    }

    pub async fn batches(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let cancel = json!({
            "jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": UNKNOWN}
        });
        let pings = [ping_with_id("mcp-conform-1"), ping_with_id("mcp-conform-2")];
        self.expect_each_answered("A batch of two pings", &pings)
            .await?;
        if self.has_found() {
            return Ok(());
        }
        let mixed = [cancel, ping_with_id("mcp-conform-3")];
        self.expect_each_answered("A batch of a notification and a ping", &mixed)
            .await
    }

    async fn expect_each_answered(&mut self, what: &str, batch: &[Json]) -> Probed {
        let request = Request::raw(Json::from(batch.to_vec()).compact());
        let reply = self.ask(what, request).await?;
        if reply.result().is_none() {
            self.report(Level::Error, what, &reply, "a result");
            return Ok(());
        }
        for id in batch.iter().filter_map(|member| member.get("id")) {
            if !has_result_for(&reply, id) {
                let why = format!("{what} got no result for the id {}", id.compact());
                self.findings.push(Finding::error(why));
            }
        }
        Ok(())
    }
}

fn ping_with_id(id: &str) -> Json {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

fn has_result_for(reply: &Reply, id: &Json) -> bool {
    reply
        .batch
        .iter()
        .any(|response| response["id"] == *id && response.get("result").is_some())
}
