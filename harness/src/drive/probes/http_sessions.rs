//! The sessions of Streamable HTTP before 2026-07-28.

use super::forms::{gets, initialize, initialized, needless_reply, resumption_of};
use super::http_status::{
    ACCEPTED, BAD_REQUEST, METHOD_NOT_ALLOWED, NOT_FOUND, is_served, level_of_verb,
};
use super::made_up::UNKNOWN;
use super::probe::{Form, Probe, Probed, Stop, skip, untested};
use super::second_sessions::SessionLoss;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, Failure, Reply, Request};
use crate::talk::wire::{LAST_EVENT_HEADER, SESSION_HEADER};
use reqwest::Method;
use std::time::{Duration, Instant};

const INTERNAL_SERVER_ERROR: u16 = 500;
const NOT_IMPLEMENTED: u16 = 501;
const NO_SESSIONS: &str = "the server hands out no session ids";
const NO_ROOM: &str = "some requests in a second session, which the server has no room for";

/// An id with bytes that are no text cannot be sent back. Another case reports it.
fn session_id(reply: &Reply) -> Option<&str> {
    let id = reply.http.as_ref()?.header(SESSION_HEADER);
    id.filter(|id| !id.contains(char::REPLACEMENT_CHARACTER))
}

pub(super) fn in_session(request: Request, id: &str) -> Request {
    request.header(SESSION_HEADER, Some(id))
}

impl Probe<'_> {
    /// Sends an `initialize`. A session that it opens is ended after the probe.
    pub async fn ask_for_session(&mut self, request: Request) -> Result<Reply, Stop> {
        let reply = match self.session.ask(request).await {
            Err(failure) if self.has_no_room(&failure).await => {
                return untested("the server turns a second session away as busy");
            }
            reply => reply?,
        };
        self.note_session_of(&reply);
        Ok(reply)
    }

    /// Whether a further `initialize` met a limit on sessions. The summary then says so.
    pub async fn has_no_room(&mut self, failure: &Failure) -> bool {
        let is_second = self.session.http_session_id().is_some();
        let has_no_room = is_second && self.is_past_a_limit(failure).await;
        self.unproven.extend(has_no_room.then_some(NO_ROOM));
        has_no_room
    }

    pub fn note_session_of(&mut self, reply: &Reply) {
        if let Some(id) = session_id(reply)
            && !self.spare_sessions.iter().any(|known| known == id)
        {
            self.spare_sessions.push(id.to_owned());
        }
    }

    /// Shakes hands as a second client, and returns the reply to its `initialize`.
    async fn connect_second_client(&mut self) -> Result<Reply, Stop> {
        let reply = self
            .ask_for_session(initialize(self.session.revision().as_str()))
            .await?;
        let given = reply
            .http
            .as_ref()
            .and_then(|head| head.header(SESSION_HEADER));
        if given != session_id(&reply) {
            let problem = "the id of a second session has bytes that are no text";
            return Err(Failure::new(Cause::Refused, problem).into());
        }
        if reply.result().is_some() {
            let opened = initialized().header(SESSION_HEADER, session_id(&reply));
            self.session.request(opened).await?;
            if let Some(id) = session_id(&reply) {
                self.session.second_sessions.add(id);
            }
        }
        Ok(reply)
    }

    /// The id of a second session, if the server hands one out.
    pub async fn spare_session(&mut self) -> Result<Option<String>, Stop> {
        if self.session.http_session_id().is_none() {
            return Ok(None);
        }
        let reply = match self.connect_second_client().await {
            Err(Stop::Skip(_)) => return Ok(None),
            reply => reply?,
        };
        let id = session_id(&reply).filter(|id| Some(*id) != self.session.http_session_id());
        Ok(id.map(str::to_owned))
    }

    /// A client may ping before it has sent `notifications/initialized`. Few do, so this only warns.
    pub async fn ping_in_handshake(&mut self) -> Probed {
        if self.session.http_session_id().is_none() {
            return Ok(());
        }
        let opening = initialize(self.session.revision().as_str());
        let opened = match self.ask_for_session(opening).await {
            Err(Stop::Skip(_)) => return Ok(()),
            reply => reply?,
        };
        let Some(id) = session_id(&opened).filter(|_| opened.result().is_some()) else {
            return Ok(());
        };
        let early = self.session.ask(in_session(self.harmless(), id)).await?;
        self.session.request(in_session(initialized(), id)).await?;
        if early.result().is_none() {
            let control = self.session.ask(in_session(self.harmless(), id)).await?;
            if control.result().is_some() {
                let what = "`ping` before `notifications/initialized`";
                self.report(Level::Warning, what, &early, "a result");
            }
        }
        Ok(())
    }

    /// GETs and a DELETE that leave the session in use alone. Without a second session to end,
    /// there is no DELETE.
    pub async fn spare_verbs(&mut self) -> Result<Vec<Request>, Stop> {
        let mut verbs = Vec::from(gets());
        if self.session.http_session_id().is_none() {
            verbs.push(Request::http(Method::DELETE));
            return Ok(verbs);
        }
        let Some(id) = self.spare_session().await? else {
            return Ok(verbs);
        };
        // A made-up event id may be refused before any guard is passed.
        let reply = self.session.ask(in_session(self.harmless(), &id)).await?;
        verbs.extend(resumption_of(&reply));
        verbs.push(Request::http(Method::DELETE));
        Ok(verbs
            .into_iter()
            .map(|verb| in_session(verb, &id))
            .collect())
    }

    /// Ends the sessions that the probe opened. If the server has dropped the session in use along
    /// the way, that is closed too, so that the next case opens another and is not blamed.
    pub async fn end_spare_sessions(&mut self) -> Result<(), Failure> {
        if self.spare_sessions.is_empty() {
            return Ok(());
        }
        self.session.renews = true;
        self.delete_spare_sessions().await?;
        if self.session.http_session_id().is_some() {
            let reply = self.session.request(self.harmless().probe()).await?;
            if reply.status() == Some(BAD_REQUEST) {
                self.session.close().await;
            }
        }
        Ok(())
    }

    /// A server may allow only a few sessions at a time. It need not let a client end one.
    pub async fn delete_spare_sessions(&mut self) -> Result<(), Failure> {
        for id in std::mem::take(&mut self.spare_sessions) {
            if Some(id.as_str()) != self.session.http_session_id()
                && let Err(failure) = self
                    .exchange(in_session(Request::http(Method::DELETE), &id))
                    .await
                && self.session.is_broken()
            {
                return Err(failure);
            }
        }
        Ok(())
    }

    pub async fn http_second_session(&mut self) -> Probed {
        // A server may end a session at any time, so the second client is blamed only for two ends.
        let mut ending = self.beside_a_second_client().await;
        let second_loss = self
            .session
            .second_sessions
            .loss
            .take_if(|loss| *loss == SessionLoss::Ended);
        if self.session.has_expired() || second_loss.is_some() {
            self.findings.clear();
            self.session.renew().await?;
            ending = self.beside_a_second_client().await;
        }
        if self.session.has_expired() {
            let why = "The session of the first client was ended once a second had connected";
            self.findings.push(Finding::warning(why));
            return Ok(());
        }
        ending
    }

    async fn beside_a_second_client(&mut self) -> Probed {
        let control = self.control().await?;
        let reply = self.connect_second_client().await?;
        if reply.result().is_none() {
            self.report(
                Level::Warning,
                "The `initialize` of a second client",
                &reply,
                "a result",
            );
            return Ok(());
        }
        let id = session_id(&reply);
        if id.is_some() && id == self.session.http_session_id() {
            self.findings.push(Finding::warning(
                "A second client got the session id of the first",
            ));
        }
        let second = control.clone().header(SESSION_HEADER, id);
        self.expect_result("A request of a second client", second, Level::Warning)
            .await?;
        let what = "A request of the first client, once a second had connected,";
        let reply = self.session.ask(control).await?;
        if reply.result().is_none() {
            self.report(Level::Warning, what, &reply, "a result");
        }
        Ok(())
    }

    pub async fn http_session_required(&mut self) -> Probed {
        if self.session.http_session_id().is_none() {
            return skip(NO_SESSIONS);
        }
        let mut refusals = 0;
        let mut requests = self.every_method();
        requests.extend(self.every_notification());
        for request in requests {
            let Form { what, request } = Form::flawed(
                "without the session id",
                request.header(SESSION_HEADER, None),
            );
            let reply = self.exchange(request.clone()).await?;
            self.note_session_of(&reply);
            // The rule is for a server that requires the id.
            if !is_served(&request, &reply) {
                refusals += 1;
                self.judge_status(&what, &reply, BAD_REQUEST, Level::Warning);
            }
            if self.has_found() || reply.http.is_none() {
                break;
            }
        }
        if refusals == 0 {
            return skip("the server does not require the session id");
        }
        self.verbs_without_session().await
    }

    /// A server of both eras takes these for 2026-07-28, and refuses them with other statuses.
    async fn verbs_without_session(&mut self) -> Probed {
        for verb in [Method::GET, Method::DELETE] {
            if self.has_found() {
                break;
            }
            let what = format!("{verb} without the session id");
            let request = Request::http(verb).header(SESSION_HEADER, None);
            let reply = self.exchange(request.clone()).await?;
            if is_served(&request, &reply) || reply.status() == Some(INTERNAL_SERVER_ERROR) {
                self.judge_status(&what, &reply, BAD_REQUEST, Level::Warning);
            }
        }
        Ok(())
    }

    pub async fn http_session_end(&mut self) -> Probed {
        let (id, last_reply) = self.open_and_end_session().await?;
        let mut forms = Vec::new();
        for request in self
            .every_method()
            .into_iter()
            .chain(self.every_notification())
        {
            forms.push(Form::flawed(
                "in a session that was ended",
                in_session(request, &id),
            ));
        }
        self.expect_statuses(forms, NOT_FOUND, Level::Error).await?;
        if self.has_found() {
            return Ok(());
        }
        let mut pairs = Vec::from(gets().map(|get| (get.clone(), get)));
        if let Some(get) = resumption_of(&last_reply) {
            // The session in use knows only its own events.
            let own = self.session.ask(self.harmless()).await?;
            pairs.extend(resumption_of(&own).map(|control| (get, control)));
        }
        for (get, control) in pairs {
            let what = format!("{} in a session that was ended", get.name());
            let get = in_session(get, &id);
            if let Some(reply) = self.wrong_status(get, control, NOT_FOUND).await? {
                self.judge_status(
                    what.trim_start_matches("HTTP "),
                    &reply,
                    NOT_FOUND,
                    Level::Error,
                );
                break;
            }
        }
        if let Some(reply) = self
            .acceptance_of(in_session(needless_reply(), &id))
            .await?
        {
            let what = "A reply in a session that was ended";
            self.judge_status(what, &reply, NOT_FOUND, Level::Error);
        }
        let delete = in_session(Request::http(Method::DELETE), &id);
        let level = level_of_verb(&delete);
        let reply = self.exchange(delete).await?;
        let what = "DELETE of a session that was ended";
        self.judge_status(what, &reply, NOT_FOUND, level);
        if self.has_found() {
            return Ok(());
        }
        self.initialize_in_ended_session(&id).await
    }

    /// A client should have left the id out, so a server may overlook it and start a new session.
    /// It must not bring the ended one back.
    async fn initialize_in_ended_session(&mut self, id: &str) -> Probed {
        let again = in_session(initialize(self.session.revision().as_str()), id);
        let reply = self.ask_for_session(again).await?;
        let has_fixed_id = self.session.http_session_id() == Some(id);
        if reply.result().is_some()
            && session_id(&reply).is_none_or(|new| new == id)
            && !has_fixed_id
        {
            let what = "`initialize` in a session that was ended";
            self.judge_status(what, &reply, NOT_FOUND, Level::Error);
        }
        Ok(())
    }

    /// The id of a session that the server agreed to end, and the last reply that it gave.
    async fn open_and_end_session(&mut self) -> Result<(String, Reply), Stop> {
        if self.session.http_session_id().is_none() {
            return skip(NO_SESSIONS);
        }
        let control = self.control().await?;
        let opened = self.connect_second_client().await?;
        let Some(id) = session_id(&opened) else {
            return self.skip_with_no_ended_session("the server hands out no second session id");
        };
        let served = self.session.ask(in_session(control.clone(), id)).await?;
        if served.status() == Some(NOT_FOUND) {
            let reason = "the server ended a second session before its client could";
            return untested(reason);
        }
        if served.result().is_none() {
            return self.skip_with_no_ended_session("the server does not serve a second session");
        }
        let delete = in_session(Request::http(Method::DELETE), id);
        let ended = self.exchange(delete.clone()).await?;
        if ended.http.is_none() {
            let why = "The connection of a DELETE was closed with no response";
            let fix = "End the session, or answer with HTTP 405.";
            self.findings.push(Finding::warning(why).fix(fix));
            return Err(Stop::Silence);
        }
        // An earlier try, whose response was lost, may have ended the session.
        if ended.is_of_repeat() && !is_served(&delete, &ended) {
            let after = self.session.ask(in_session(control.clone(), id)).await?;
            if after.result().is_none() {
                return Ok((id.to_owned(), served));
            }
        }
        if !is_served(&delete, &ended) {
            let got = ended.describe();
            if ended
                .status()
                .is_some_and(|status| status >= 500 && status != NOT_IMPLEMENTED)
            {
                let reason = format!("no session could be ended: DELETE got {got}");
                return untested(reason);
            }
            return self.skip_with_no_ended_session(&format!(
                "the server does not let a client end a session: DELETE got {got}"
            ));
        }
        if ended.status() == Some(ACCEPTED) {
            self.wait_until_refused(in_session(control, id)).await?;
        }
        Ok((id.to_owned(), served))
    }

    /// The rule still holds for a session that the server ends by itself.
    fn skip_with_no_ended_session<T>(&mut self, reason: &str) -> Result<T, Stop> {
        self.unproven
            .push("the status for an ended session, since none could be ended");
        skip(reason)
    }

    /// HTTP 202 says only that the session will be ended, so the server gets the timeout for it.
    async fn wait_until_refused(&mut self, request: Request) -> Probed {
        let started = Instant::now();
        let mut wait = Duration::from_millis(50);
        while self.session.ask(request.clone()).await?.result().is_some()
            && let Some(left) = self.session.timeout().checked_sub(started.elapsed())
        {
            self.session.idle(wait.min(left)).await?;
            wait *= 2;
        }
        Ok(())
    }

    /// What is left of the older transport must not confuse a server that does not have it.
    pub async fn http_old_traffic(&mut self) -> Probed {
        let refusal = self.require_no_handshake().await?;
        if refusal.status().is_some_and(|status| status >= 500) {
            let reason = format!("`initialize` got {}", refusal.describe());
            return untested(reason);
        }
        for method in [Method::GET, Method::DELETE] {
            let plain = Request::http(method.clone());
            let forms = vec![
                Form::new(method.as_str(), plain.clone()),
                Form::new(
                    format!("{method} with Mcp-Session-Id"),
                    in_session(plain, UNKNOWN),
                ),
            ];
            self.expect_statuses(forms, METHOD_NOT_ALLOWED, Level::Warning)
                .await?;
        }
        let what = "A request with Mcp-Session-Id and Last-Event-ID";
        let request = in_session(self.harmless(), UNKNOWN).header(LAST_EVENT_HEADER, Some("1"));
        let reply = self.ask(what, request).await?;
        if reply.result().is_none() {
            self.report(Level::Warning, what, &reply, "a result");
        } else if session_id(&reply).is_some() {
            self.findings
                .push(Finding::warning(format!("{what} got a session id back")));
        }
        Ok(())
    }
}
