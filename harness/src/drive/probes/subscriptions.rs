//! The subscriptions of 2026-07-28.

use super::forms::RESOURCES;
use super::lists::sample_uris;
use super::probe::{Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Request, Ticket};

/// A server may turn the second into a number.
const STRING_IDS: [&str; 2] = ["mcp-conform-subscription", "1000000077"];

impl Probe<'_> {
    /// Opens and cancels a subscription of each kind, whose messages the watchers judge.
    pub async fn listen(&mut self) -> Probed {
        let mut filters = Vec::new();
        for capability in self.announced_lists() {
            filters.push(json!({(format!("{capability}ListChanged")): true}));
        }
        let mut uris = Vec::new();
        if self.session.declares("resources.subscribe") {
            let resources = self.items(&RESOURCES).await?;
            uris.extend(sample_uris(&resources).take(2).map(Json::from));
            if let Some(uri) = uris.first() {
                filters.push(json!({"resourceSubscriptions": [uri]}));
            }
        }
        let Some(first) = filters.first().cloned() else {
            return skip("the server declares no `listChanged`");
        };
        if filters.len() > 1 || uris.len() > 1 {
            filters.push(self.filter_for_everything(uris));
        }
        filters.extend(self.filters_with_refusals());
        let mut forms: Vec<_> = filters.into_iter().map(|filter| (filter, None)).collect();
        forms.extend(STRING_IDS.map(|id| (first.clone(), Some(json!(id)))));
        // Over stdio a cancelled id is never free again, so the probe of ids tries this one.
        if self.session.transport() == Transport::Http {
            forms.push((first.clone(), Some(json!(0))));
        }
        // A server may take this for "everything".
        forms.push((Json::object(), None));
        for (filter, id) in forms {
            if !self.has_found() {
                self.expect_acknowledgement(filter, id).await?;
            }
        }
        if self.has_found() {
            return Ok(());
        }
        self.beside_an_open_one(first).await
    }

    /// A client may have several subscriptions at a time.
    async fn beside_an_open_one(&mut self, filter: Json) -> Probed {
        let open = self.session.listen(Request::listen(filter.clone())).await?;
        let judged = match self.expect_acknowledgement(filter, None).await {
            Err(Stop::Failed(failure)) if self.is_past_a_limit(&failure).await => {
                self.unproven
                    .push("a second subscription, which the server has no room for");
                Ok(())
            }
            judged => judged,
        };
        for finding in &mut self.findings {
            finding.message += ", while another subscription was open";
        }
        let ended = self.end_subscription(open).await;
        judged.and(ended)
    }

    /// What a client sends that wants to hear of every change.
    fn filter_for_everything(&self, uris: Vec<Json>) -> Json {
        let mut filter = Json::object();
        for capability in self.announced_lists() {
            filter.set(format!("{capability}ListChanged"), true);
        }
        if !uris.is_empty() {
            filter.set("resourceSubscriptions", uris);
        }
        filter
    }

    /// Asks for one list, and says `false` or `[]` of the rest. A server may look only for the key.
    fn filters_with_refusals(&self) -> Vec<Json> {
        let announced = self.announced_lists();
        let has_resources = self.session.declares("resources.subscribe");
        if announced.len() < 2 && !has_resources {
            return Vec::new();
        }
        let only = |wanted: &&str| {
            let mut filter = Json::object();
            for capability in &announced {
                filter.set(format!("{capability}ListChanged"), capability == wanted);
            }
            if has_resources {
                filter.set("resourceSubscriptions", json!([]));
            }
            filter
        };
        // With two, each list is turned down once.
        announced.iter().take(2).map(only).collect()
    }

    async fn expect_acknowledgement(&mut self, filter: Json, id: Option<Json>) -> Probed {
        let mut what = format!("`subscriptions/listen` for {}", text::brief(&filter));
        if let Some(id) = &id {
            what += &format!(" with the id {}", id.compact());
        }
        let asks_for_nothing = filter == Json::object();
        let ticket = self
            .session
            .listen(Request {
                id,
                ..Request::listen(filter)
            })
            .await?;
        // A server may end the subscription by itself. That must not cross with the cancellation.
        if let Err(failure) = self.session.settle().await {
            // Its id is used again later. The first failure is the one to report.
            let _ = self.session.cancel(ticket).await;
            return Err(failure.into());
        }
        if !self.session.is_acknowledged() {
            let reply = self
                .session
                .reply_so_far(ticket)
                .cloned()
                .unwrap_or_default();
            if let Some(name) = self
                .session
                .wrong_event_type()
                .filter(|_| reply.message.is_null())
            {
                let why = format!(
                    "{what} got no acknowledgement; the server sent an event of the type `{name}`"
                );
                let fix = "Send each message in an event of the type `message`. Clients pass over others.";
                self.findings.push(Finding::error(why).fix(fix));
            // Announcing changes is only a SHOULD, so turning the request down breaks no MUST.
            } else if reply.error().is_none() {
                self.report(Level::Error, &what, &reply, "an acknowledgement");
            } else if !asks_for_nothing {
                self.report(Level::Warning, &what, &reply, "an acknowledgement");
            }
        }
        self.expect_own_id(&what, ticket);
        self.end_subscription(ticket).await
    }

    /// Whether a subscription is acknowledged at all is for [`Self::listen`] to judge.
    pub async fn subscription_with_id_zero(&mut self) -> Probed {
        let is_due = self.session.transport() == Transport::Stdio && !self.has_found();
        let Some(usual) = self.subscription().filter(|_| is_due) else {
            return Ok(());
        };
        // A second reply under this id must arrive before the id is used again.
        self.session.settle().await?;
        let what = "`subscriptions/listen` with the id 0";
        let request = Request {
            id: Some(json!(0)),
            ..usual.clone()
        };
        let ticket = self.session.listen(request).await?;
        self.session.settle().await?;
        self.expect_own_id(what, ticket);
        let was_acknowledged = self.session.is_acknowledged();
        let reply = self.session.reply_so_far(ticket).cloned();
        self.end_subscription(ticket).await?;
        if was_acknowledged {
            return Ok(());
        }
        let control = self.session.listen(usual).await?;
        if self.session.is_acknowledged() {
            let reply = reply.unwrap_or_default();
            let level = match reply.error() {
                Some(_) => Level::Warning,
                None => Level::Error,
            };
            let what = format!("{what}, used before,");
            self.report(level, &what, &reply, "an acknowledgement");
        }
        self.end_subscription(control).await
    }

    fn expect_own_id(&mut self, what: &str, ticket: Ticket) {
        if self.session.is_acknowledged_as_another(ticket) {
            let why = format!("{what} was acknowledged under another id than its own");
            let fix =
                "Put the id of the request, unchanged, into the `_meta` of its acknowledgement.";
            self.findings.push(Finding::error(why).fix(fix));
        }
    }

    pub async fn end_subscription(&mut self, ticket: Ticket) -> Probed {
        self.session.cancel(ticket).await?;
        // A reply to the cancellation has no id, and would be taken for one to the next request.
        self.session.settle().await.map_err(|mut failure| {
            failure
                .message
                .insert_str(0, "after a subscription was cancelled, ");
            failure.into()
        })
    }
}
