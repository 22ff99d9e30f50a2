//! Resuming a stream of Streamable HTTP, before 2026-07-28.

use super::forms::resumption_of;
use super::http_sessions::in_session;
use super::http_status::{METHOD_NOT_ALLOWED, is_served};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, skip, untested};
use crate::base::json::{Json, json};
use crate::model::finding::Finding;
use crate::talk::session::{Reply, Request};
use crate::talk::wire::{LAST_EVENT_HEADER, START_EVENT_ID};
use reqwest::Method;

const OK: u16 = 200;
const NO_EVENT_IDS: &str = "the server's replies have no event ids";

impl Probe<'_> {
    pub async fn http_resume(&mut self) -> Probed {
        match self.resume_streams().await {
            // Streams cannot be taken over into a new session.
            Err(Stop::Failed(_)) if self.session.has_expired() => {
                let reason = "the server ended the session before a stream was resumed";
                untested(reason)
            }
            ending => ending,
        }
    }

    async fn resume_streams(&mut self) -> Probed {
        let control = self.control().await?;
        self.session.ask(control.clone()).await?;
        if !self.session.has_event_ids() {
            return skip(NO_EVENT_IDS);
        }
        self.listed = self.listed_contents_if_given().await?;
        // A further GET may take the place of the session's stream for notifications.
        let spare = self.spare_session().await?;
        let in_spare = |request: Request| match &spare {
            Some(id) => in_session(request, id),
            None => request,
        };
        let with_id = |id: &str| Request {
            id: Some(json!(id)),
            ..in_spare(control.clone())
        };
        let get = in_spare(Request::http(Method::GET));
        let may_open_get = spare.is_some() || self.session.http_session_id().is_none();
        let standalone = if may_open_get {
            self.open_twice(&get).await?
        } else {
            Reply::default()
        };
        let first = self.session.ask(with_id("mcp-conform-resumed")).await?;
        let other = self.session.ask(with_id("mcp-conform-other")).await?;
        let Some(resumption) = resumption_of(&first).map(in_spare) else {
            return skip(NO_EVENT_IDS);
        };
        // Unlike a ping, these may bring progress, a log or an error on their streams.
        let mut fetched = Vec::new();
        let refused = self.refused_requests().pop();
        for request in self.listed.clone().into_iter().chain(refused) {
            if self.unless_it_hung(&request.name()).is_ok() {
                fetched.push(self.session.ask(in_spare(request)).await?);
            }
        }
        let again = self.resume(resumption, &first, &other).await?;
        if !self.has_found() && is_served(&get, &again) {
            let of_fetch = event_of_a_fetch(&again, &first, &fetched);
            let of_get = foreign_event(&again, &first, &standalone, "the GET stream");
            self.findings.extend(of_get.or(of_fetch));
        }
        if let Some(resumption) = resumption_of(&standalone).filter(|_| !self.has_found()) {
            let get_again = self
                .resume(in_spare(resumption), &standalone, &other)
                .await?;
            if is_served(&get, &again) && !is_served(&get, &get_again) {
                self.unproven
                    .push("resuming the GET stream, which was not served");
            }
            if !self.has_found() {
                let of_fetch = event_of_a_fetch(&get_again, &standalone, &fetched);
                let on_both =
                    of_fetch.or_else(|| replayed_on_both(&again, &first, &get_again, &standalone));
                self.findings
                    .extend(on_both.or_else(|| shared_id("resumed", &again, &get_again)));
            }
        }
        if !self.has_found() && is_served(&get, &again) {
            self.resume_no_stream(&get).await?;
        }
        if !self.has_found() && may_open_get {
            self.open_after_replies(&get).await?;
        }
        require_a_replay(&get, &first, &again)
    }

    /// The later of two GET streams.
    async fn open_twice(&mut self, get: &Request) -> Result<Reply, Stop> {
        let earlier = self.session.glance(get.clone()).await?;
        if earlier.event_ids.is_empty() {
            return Ok(earlier);
        }
        let later = self.session.glance(get.clone()).await?;
        self.findings.extend(shared_id("GET", &earlier, &later));
        Ok(if is_served(get, &later) {
            later
        } else {
            earlier
        })
    }

    /// A store of events may read "no id" as "from the start".
    async fn open_after_replies(&mut self, get: &Request) -> Probed {
        let opened = self.session.glance(get.clone()).await?;
        if let Some(reply) = first_replayed_reply(get, &opened) {
            let why = "A GET with no Last-Event-ID gets the reply to an earlier request";
            let fix = "Replay events only for a GET that has `Last-Event-ID`.";
            self.findings
                .push(Finding::error(why).excerpt(reply.compact()).fix(fix));
        }
        Ok(())
    }

    /// Resumes the stream `own`, on which nothing of `other` may come.
    async fn resume(&mut self, get: Request, own: &Reply, other: &Reply) -> Result<Reply, Stop> {
        let again = self.replay(&get).await?;
        if is_served(&get, &again) {
            self.findings.extend(foreign_part(&again, own, other));
        } else if let Some(head) = again.http.as_ref().filter(|head| head.status == OK) {
            let got = head.media_type();
            let why = format!("Resuming a stream got `{got}`, not an event stream");
            let fix = "Answer a GET with `Last-Event-ID` with `text/event-stream` too.";
            self.findings.push(Finding::error(why).fix(fix));
        }
        self.check_session_of(&get, &again).await?;
        Ok(again)
    }

    /// A server may copy new replies of the session onto a resumed stream, so one is made to come.
    async fn replay(&mut self, get: &Request) -> Result<Reply, Stop> {
        let mut meanwhile = self.harmless();
        meanwhile.headers.clone_from(&get.headers);
        meanwhile
            .headers
            .retain(|(name, _)| name != LAST_EVENT_HEADER);
        Ok(self.session.replay(get.clone(), meanwhile).await?)
    }

    /// An id that the server does not know names no stream, so no reply may come again for it.
    async fn resume_no_stream(&mut self, get: &Request) -> Probed {
        let get = Request {
            is_replay: true,
            ..get.clone().header(LAST_EVENT_HEADER, Some(UNKNOWN))
        };
        let again = self.replay(&get).await?;
        if let Some(reply) = first_replayed_reply(&get, &again) {
            let why = "A GET with an unknown Last-Event-ID gets the reply from another stream";
            self.findings
                .push(Finding::error(why).excerpt(reply.compact()));
        }
        // HTTP 204 is how an event stream tells its client to stop asking.
        if again.status() == Some(OK) && !is_served(&get, &again) {
            let why = "A GET with an unknown Last-Event-ID got HTTP 200 with no event stream";
            let fix = "Open an event stream, or refuse the GET with a 4xx status.";
            self.findings.push(Finding::error(why).fix(fix));
        }
        Ok(())
    }
}

fn first_replayed_reply<'a>(get: &Request, stream: &'a Reply) -> Option<&'a Json> {
    let mut replies = stream.batch.iter().filter(|_| is_served(get, stream));
    replies
        .find(|reply| !reply["id"].is_null())
        .map(AsRef::as_ref)
}

/// A server may take the two streams for one, so this only warns.
fn shared_id(kind: &str, one: &Reply, other: &Reply) -> Option<Finding> {
    let id = one.event_ids.first().filter(|id| *id != START_EVENT_ID)?;
    let why = format!("Two {kind} streams of one session have the same event id");
    let finding = Finding::warning(why)
        .detail("id", id)
        .fix("Count event ids through all streams of the session.");
    other.event_ids.contains(id).then_some(finding)
}

/// Each stream comes with the one that it resumes. Its first event may only mark the new start.
fn replayed_on_both(
    one: &Reply,
    own: &Reply,
    other: &Reply,
    others_own: &Reply,
) -> Option<Finding> {
    let are_unique = !own
        .event_ids
        .iter()
        .any(|id| others_own.event_ids.contains(id));
    let starts_both =
        |id: &String| one.event_ids.first() == Some(id) && other.event_ids.first() == Some(id);
    let mut shared = one
        .event_ids
        .iter()
        .filter(|id| other.event_ids.contains(id));
    let id = shared.find(|id| are_unique && *id != START_EVENT_ID && !starts_both(id))?;
    let why = "An event is replayed both on the stream of a request and on the GET stream";
    Some(Finding::error(why).detail("id", id))
}

fn foreign_part(again: &Reply, own: &Reply, other: &Reply) -> Option<Finding> {
    let is_foreign = |reply: &Json| !reply["id"].is_null() && reply["id"] != own.message["id"];
    if let Some(reply) = again.batch.iter().find(|reply| is_foreign(reply)) {
        let why = "A resumed stream replays the reply from the stream of another request";
        return Some(Finding::error(why).excerpt(reply.compact()));
    }
    let mut replies = again.batch.iter().filter(|reply| !reply["id"].is_null());
    if let Some(second) = replies.nth(1) {
        let why = "A resumed stream replays its reply twice";
        return Some(Finding::error(why).excerpt(second.compact()));
    }
    foreign_event(again, own, other, "the stream of another request")
}

fn event_of_a_fetch(again: &Reply, own: &Reply, fetched: &[Reply]) -> Option<Finding> {
    let mut fetched = fetched.iter();
    fetched.find_map(|fetch| foreign_event(again, own, fetch, "the stream of another request"))
}

fn foreign_event(
    again: &Reply,
    own: &Reply,
    other: &Reply,
    name_of_other: &str,
) -> Option<Finding> {
    // Ids that start anew on each stream show nothing here.
    let are_unique = !other.event_ids.iter().any(|id| own.event_ids.contains(id));
    let mut ids = again.event_ids.iter();
    let id = ids.find(|id| are_unique && *id != START_EVENT_ID && other.event_ids.contains(id))?;
    let why = format!("A resumed stream replays an event from {name_of_other}");
    Some(Finding::error(why).detail("id", id))
}

/// A stream that has not even brought its own reply again may still bring anything.
fn require_a_replay(get: &Request, own: &Reply, again: &Reply) -> Probed {
    let unseen = |reason: &str| untested(reason);
    if again.status().is_none() {
        return unseen("resuming a stream got no response");
    }
    if !is_served(get, again) {
        let reason = format!("resuming a stream got {}", again.describe());
        return match again.status() {
            Some(METHOD_NOT_ALLOWED) => skip(reason),
            _ => unseen(&reason),
        };
    }
    if own.event_ids.len() > 1 && again.batch.is_empty() {
        return unseen("a resumed stream replayed nothing at once");
    }
    Ok(())
}
