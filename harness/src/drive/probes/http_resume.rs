//! Resuming a stream of Streamable HTTP, before 2026-07-28.

use super::http_status::is_served;
use super::probe::{Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::model::finding::Finding;
use crate::model::outcome::{Skip, SkipCause};
use crate::talk::session::{Reply, Request};
use crate::talk::wire::{LAST_EVENT_HEADER, SESSION_HEADER};
use reqwest::Method;

const NO_EVENT_IDS: &str = "the server's replies have no event ids";

impl Probe<'_> {
    pub async fn http_resume(&mut self) -> Probed {
        let control = self.control().await?;
        let usual = self.session.ask(control.clone()).await?;
        if usual.event_ids.is_empty() {
            return skip(NO_EVENT_IDS);
        }
        // A further GET may take the place of the stream for notifications.
        let spare = self.spare_session().await?;
        let in_spare = |request: Request| match &spare {
            Some(id) => request.header(SESSION_HEADER, Some(id)),
            None => request,
        };
        let with_id = |id: &str| Request {
            id: Some(json!(id)),
            ..in_spare(control.clone())
        };
        let get = in_spare(Request::http(Method::GET));
        let standalone = match spare {
            Some(_) => self.session.glance(get.clone()).await?,
            None => Reply::default(),
        };
        let first = self.session.ask(with_id("mcp-conform-resumed")).await?;
        let other = self.session.ask(with_id("mcp-conform-other")).await?;
        let Some(again) = self.resume(&get, &first, &other).await? else {
            return skip(NO_EVENT_IDS);
        };
        if !self.has_found() {
            self.resume(&get, &standalone, &other).await?;
        }
        require_a_replay(&get, &first, &again)
    }

    /// Resumes the stream `own` from its first event, if that has an id. Nothing of `other` may come.
    async fn resume(
        &mut self,
        get: &Request,
        own: &Reply,
        other: &Reply,
    ) -> Result<Option<Reply>, Stop> {
        let first_event = own.event_ids.first();
        let Some(event) = first_event.filter(|id| !id.contains(char::is_control)) else {
            return Ok(None);
        };
        let request = get.clone().header(LAST_EVENT_HEADER, Some(event));
        let again = self.session.replay(request).await?;
        if is_served(get, &again) {
            self.findings.extend(foreign_part(&again, own, other));
        }
        Ok(Some(again))
    }
}

fn foreign_part(again: &Reply, own: &Reply, other: &Reply) -> Option<Finding> {
    let is_foreign = |reply: &Json| !reply["id"].is_null() && reply["id"] != own.message["id"];
    if let Some(reply) = again.batch.iter().find(|reply| is_foreign(reply)) {
        let why = "A resumed stream replays the reply from the stream of another request";
        return Some(Finding::error(why).excerpt(reply.compact()));
    }
    // Ids that start anew on each stream show nothing here.
    let are_unique = !other.event_ids.iter().any(|id| own.event_ids.contains(id));
    let mut ids = again.event_ids.iter();
    let id = ids.find(|id| are_unique && other.event_ids.contains(id))?;
    let why = "A resumed stream replays an event from the stream of another request";
    Some(Finding::error(why).detail("id", id))
}

/// A stream that has not even brought its own reply again may still bring anything.
fn require_a_replay(get: &Request, own: &Reply, again: &Reply) -> Probed {
    let unseen = |reason: &str| Err(Stop::Skip(Skip::because(SkipCause::NoResponse, reason)));
    if again.status().is_none() {
        return unseen("resuming a stream got no response");
    }
    if !is_served(get, again) {
        return skip(format!("resuming a stream got {}", again.describe()));
    }
    if own.event_ids.len() > 1 && again.batch.is_empty() {
        return unseen("a resumed stream replayed nothing at once");
    }
    Ok(())
}
