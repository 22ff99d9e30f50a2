//! JSON-RPC itself: unknown methods and notifications, ids and batches.

use super::http_status::NOT_FOUND;
use super::made_up::{INHERITED, UNKNOWN, UNKNOWN_URI, unknown_method};
use super::params::optional_meta;
use super::probe::{Probe, Probed, Stop};
use crate::base::json::{Json, json};
use crate::model::error_codes::{INVALID_REQUEST, METHOD_NOT_FOUND};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Content, Failure, Reply, Request};

/// An id that the harness's own count does not reach.
const SPARE_ID: i64 = 1_000_000_000;
/// Longer than a UUID, not all ASCII, and with characters that JSON escapes.
const LONG_ID: &str = r#"mcp-conform-é-0f8fad5b-d9cb-469f-a165-70867728950e-"quoted"\ending"#;
/// The largest integer that every JSON reader holds exactly.
const LARGEST_ID: i64 = (1 << 53) - 1;

impl Probe<'_> {
    pub async fn ping(&mut self) -> Probed {
        let reply = self.ask("`ping`", self.harmless()).await?;
        if reply.result().is_none() {
            self.report(Level::Error, "`ping`", &reply, "a result");
            if self.session.http_session_id().is_some() && reply.code() != Some(METHOD_NOT_FOUND) {
                self.add_note("If the server has ended the session, it must answer with HTTP 404.");
            }
            return Ok(());
        }
        for params in [
            json!({}),
            json!({"_meta": {}}),
            json!({"_meta": optional_meta(json!("mcp-conform-ping"))}),
        ] {
            let what = format!("`ping` with the params {}", params.compact());
            self.expect_result(&what, Request::new("ping", params), Level::Error)
                .await?;
            if self.has_found() {
                return Ok(());
            }
        }
        self.ping_in_handshake().await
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
                .push(Finding::warning(why).detail("stderr", &failure.stderr));
            return Ok(());
        }
        self.expect_unknown("An unknown method", unknown_method())
            .await?;
        // A server may route by the first word.
        for method in [format!("tools/{UNKNOWN}"), INHERITED.to_owned()] {
            if !self.has_found() {
                let what = format!("The unknown method `{method}`");
                self.expect_unknown(&what, Request::new(method, json!({})))
                    .await?;
            }
        }
        if self.has_found() {
            return Ok(());
        }
        if let Some(request) = self.that_get_errors(vec![unknown_method()]).await?.pop() {
            self.expect_id_on_error(request, json!(UNKNOWN)).await?;
        }
        if self.is_modern() {
            self.removed_methods().await?;
        }
        Ok(())
    }

    fn has_status_for_unknown_methods(&self) -> bool {
        self.is_modern() && self.session.transport() == Transport::Http
    }

    /// A server may still serve a method of the older revisions. One that does not owes it an error,
    /// over HTTP with a 404.
    async fn removed_methods(&mut self) -> Probed {
        // rmcp wants Mcp-Name wherever a request names something, before it looks at the method.
        let requests = [
            Request::new("ping", None),
            Request::new("logging/setLevel", json!({"level": UNKNOWN})),
            Request::new("resources/subscribe", json!({"uri": UNKNOWN_URI}))
                .header("mcp-name", Some(UNKNOWN_URI)),
            Request::new("resources/unsubscribe", json!({"uri": UNKNOWN_URI}))
                .header("mcp-name", Some(UNKNOWN_URI)),
            Request::new("tasks/list", None),
            Request::new("tasks/result", json!({"taskId": UNKNOWN}))
                .header("mcp-name", Some(UNKNOWN)),
        ];
        for request in requests {
            let what = format!("The removed method {}", request.name());
            let reply = self.ask(&what, request).await?;
            if reply.code() == Some(METHOD_NOT_FOUND) {
                self.judge_status(&what, &reply, NOT_FOUND, Level::Error);
            }
            if self.has_found() {
                break;
            }
        }
        Ok(())
    }

    async fn expect_unknown(&mut self, what: &str, request: Request) -> Probed {
        let reply = self.ask(what, request).await?;
        let is_turned_away = reply.result().is_none() && matches!(reply.status(), Some(400..500));
        let is_refused = reply.error().is_some() || is_turned_away;
        let level = if !is_refused || self.has_status_for_unknown_methods() {
            Level::Error
        } else {
            Level::Warning
        };
        self.judge_refusal(what, &reply, METHOD_NOT_FOUND, level);
        let has_session = !self.is_modern() && self.session.http_session_id().is_some();
        if has_session && reply.status() == Some(NOT_FOUND) && !self.has_found() {
            let why =
                format!("{what} got HTTP 404, which tells a client that its session has ended");
            let fix = "Before 2026-07-28, send the error -32601 with HTTP 200.";
            self.findings.push(Finding::warning(why).fix(fix));
        }
        Ok(())
    }

    /// Whether the id of a result comes back as it was sent is for the watchers to judge.
    pub async fn request_ids(&mut self) -> Probed {
        let control = self.control().await?;
        let refused = self.that_get_errors(self.refused_requests()).await?;
        let mut ids = vec![
            json!(LONG_ID),
            json!(0),
            json!(LARGEST_ID),
            json!(-1),
            json!((SPARE_ID + 1).to_string()),
        ];
        // Before 2026-07-28 an id serves once in a session, so results and errors share the two
        // that pass for no id.
        let mut blank_for_errors = vec![json!("")];
        if self.is_modern() {
            blank_for_errors.push(json!(0));
        }
        if self.is_modern() || refused.is_empty() {
            ids.push(json!(""));
        }
        for id in ids {
            let what = format!("A request with the id {}", id.compact());
            let request = Request {
                id: Some(id),
                ..control.clone()
            };
            self.expect_result(&what, request, Level::Error).await?;
        }
        if self.has_found() {
            return Ok(());
        }
        if let Some(request) = refused.first() {
            // A second reply under one of these ids must arrive before the id is used again.
            if self.is_modern() {
                let between = Request::cheapest(self.session.revision());
                self.session.request(between).await?;
            }
            for id in blank_for_errors {
                self.expect_id_on_error(request.clone(), id).await?;
            }
        }
        self.ids_on_errors(refused).await?;
        self.ids_on_results().await?;
        self.overlapping(control.clone()).await?;
        self.same_id_from_two_clients(control).await?;
        self.subscription_with_id_zero().await
    }

    /// A server may keep the id of the latest request in one place. The watchers judge the replies.
    async fn overlapping(&mut self, control: Request) -> Probed {
        if self.has_found() {
            return Ok(());
        }
        let tickets = [
            self.session.send(control.clone())?,
            self.session.send(control)?,
        ];
        for reply in self.session.wait_each(&tickets).await {
            match reply {
                Ok(_) => {}
                // A gateway may allow one request at a time.
                Err(failure) if failure.cause.is_blameless() || failure.is_cut => {
                    self.unproven
                        .push("two requests at once, of which one was turned away or cut off");
                }
                Err(failure) => return Err(failure.into()),
            }
        }
        Ok(())
    }

    /// A server may write the result of each method in other code.
    async fn ids_on_results(&mut self) -> Probed {
        let lists = self.short_lists().into_iter();
        let mut controls: Vec<Request> = lists.map(|list| list.first_page()).collect();
        controls.extend(self.requests_for_items().await?);
        let with_text_id = |request, number| Request {
            id: Some(json!(format!("{SPARE_ID}{number}"))),
            ..request
        };
        self.expect_served_alike(controls, "with a string as its id", with_text_id)
            .await?;
        Ok(())
    }

    /// A server writes its errors in other code than its results. No id is used twice.
    async fn ids_on_errors(&mut self, refused: Vec<Request>) -> Probed {
        for (offset, request) in (1..).zip(refused) {
            let ids = [
                json!((SPARE_ID + 1 + offset).to_string()),
                json!(LARGEST_ID - offset),
            ];
            for id in ids {
                if self.has_found() {
                    return Ok(());
                }
                self.expect_id_on_error(request.clone(), id).await?;
            }
        }
        Ok(())
    }

    /// An id that comes back changed is for the watchers to judge.
    async fn expect_id_on_error(&mut self, request: Request, id: Json) -> Probed {
        let what = format!("{} with the id {}", request.name(), id.compact());
        let mut asked = format!("A request for {what}");
        let is_reused = self.is_modern() && (id == json!("") || id == json!(0));
        if is_reused {
            asked += ", used before,";
        }
        let with_id = Request {
            id: Some(id),
            ..request.clone()
        };
        let reply = self.ask(&asked, with_id).await?;
        if reply.error().is_some() && reply.message["id"].is_null() {
            let finding = Finding::error(format!("The error for {what} lacks that id"))
                .fix("Copy the id of a request into its error too, whatever its type.");
            self.findings.push(finding.excerpt(reply.message.compact()));
        } else if reply.code() == Some(INVALID_REQUEST) {
            let usual = self.session.request(request.probe()).await?;
            if let Some(code) = usual.code().filter(|code| *code != INVALID_REQUEST) {
                // The rule on using an id again binds only the client.
                let level = if is_reused {
                    Level::Warning
                } else {
                    Level::Error
                };
                let due = format!("the usual {code}");
                self.report(level, &asked, &reply, &due);
            }
        }
        Ok(())
    }

    /// Those of the requests that get an error with an id. What the others get is for other cases.
    async fn that_get_errors(&mut self, requests: Vec<Request>) -> Result<Vec<Request>, Stop> {
        let mut refused = Vec::new();
        for request in requests {
            if self.unless_it_hung(&request.name()).is_err() {
                continue;
            }
            let reply = self.session.request(request.clone().probe()).await?;
            if reply.error().is_some() && !reply.message["id"].is_null() {
                refused.push(request);
            }
        }
        Ok(refused)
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
        .await?;
        if self.has_found() {
            return Ok(());
        }
        match self.notifications_of_no_use().await {
            // A client should not have sent any of them.
            Err(failure) if failure.cause == Cause::Crash => {
                let why = format!(
                    "A notification that it has no use for brought the server down: {}",
                    failure.message
                );
                self.findings
                    .push(Finding::warning(why).detail("stderr", &failure.stderr));
                Ok(())
            }
            other => Ok(other?),
        }
    }

    async fn notifications_of_no_use(&mut self) -> Result<(), Failure> {
        // The session has survived what it has to, and may end by itself from here on.
        self.session.renews = true;
        // A server that goes by the method's name answers this as a request.
        if let Some(method) = self.harmless().method() {
            let without_id = Request::notification(method, None);
            self.session.request(without_id.probe()).await?;
            self.session.settle().await?;
        }
        if self.is_modern() {
            return Ok(());
        }
        // The specification defines these, and few servers need them. A server may list the ones
        // that it ignores, and answer the rest.
        let progress = json!({"progressToken": UNKNOWN, "progress": 1});
        let mut notifications = vec![Request::notification("notifications/progress", progress)];
        let roots = &self.server.options.client_capabilities["roots"];
        if roots["listChanged"].as_bool() == Some(true) {
            notifications.push(Request::notification(
                "notifications/roots/list_changed",
                None,
            ));
        }
        for notification in notifications {
            self.session.request(notification.probe()).await?;
        }
        self.session.settle().await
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
        let mixed = [cancel.clone(), ping_with_id("mcp-conform-3")];
        self.expect_each_answered("A batch of a notification and a ping", &mixed)
            .await?;
        if self.has_found() {
            return Ok(());
        }
        self.batch_with_errors().await?;
        if self.has_found() {
            return Ok(());
        }
        self.batch_of_notifications(cancel).await
    }

    /// An empty array in answer to it is no message, which the watchers find.
    async fn batch_of_notifications(&mut self, notification: Json) -> Probed {
        let batch = Json::from(vec![notification; 2]);
        let reply = self.session.request(Request::raw(batch.compact())).await?;
        // Over HTTP a server may turn notifications away.
        if !reply.message.is_null() && reply.status().is_none_or(|status| status < 400) {
            self.report(Level::Error, "A batch of notifications", &reply, "silence");
        }
        Ok(())
    }

    /// The ping comes last, for a server that stops at the first error.
    async fn batch_with_errors(&mut self) -> Probed {
        let mut requests = self.refused_requests();
        requests.push(unknown_method());
        let refused = self.that_get_errors(requests).await?;
        if refused.is_empty() {
            return Ok(());
        }
        let mut batch: Vec<_> = refused.iter().filter_map(as_batch_member).collect();
        batch.push(ping_with_id("mcp-conform-4"));
        let what = "A batch of requests that fail and a ping";
        let request = Request::raw(Json::from(batch.clone()).compact());
        let reply = self.ask(what, request).await?;
        let is_answered = |id: &Json| reply.batch.iter().any(|response| response["id"] == *id);
        if let Some(member) = batch.iter().find(|member| !is_answered(&member["id"])) {
            let why = format!("{what} got no reply for the id {}", member["id"].compact());
            self.findings.push(Finding::error(why));
        }
        Ok(())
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

/// Its id names its method.
fn as_batch_member(request: &Request) -> Option<Json> {
    let Content::Request { method, params } = &request.content else {
        return None;
    };
    let id = format!("mcp-conform-{method}");
    let mut member = json!({"jsonrpc": "2.0", "id": id, "method": method.as_str()});
    if let Some(params) = params {
        member.set("params", params.clone());
    }
    Some(member)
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
