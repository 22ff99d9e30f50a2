//! Judging the HTTP status of a request with a flaw, whichever its verb.

use super::probe::{Form, Probe, Probed};
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, Content, Failure, Reply, Request};
use crate::talk::wire::SESSION_HEADER;
use reqwest::Method;

pub(super) const ACCEPTED: u16 = 202;
pub(super) const BAD_REQUEST: u16 = 400;
pub(super) const UNAUTHORIZED: u16 = 401;
pub(super) const FORBIDDEN: u16 = 403;
pub(super) const NOT_FOUND: u16 = 404;
pub(super) const METHOD_NOT_ALLOWED: u16 = 405;

/// Whether the server did what an HTTP request asks. A page in answer to GET is not the stream.
pub(super) fn is_served(request: &Request, reply: &Reply) -> bool {
    let Some(head) = &reply.http else {
        // Over HTTP+SSE the reply can come before the status does.
        return !reply.message.is_null();
    };
    let is_get = matches!(request.content, Content::Http(Method::GET));
    head.is_success() && (!is_get || head.is_event_stream())
}

/// How grave a wrong status is. DELETE only ends a session, and no client acts on its answer.
pub(super) fn level_of_verb(request: &Request) -> Level {
    match request.content {
        Content::Http(Method::DELETE) => Level::Warning,
        _ => Level::Error,
    }
}

impl Probe<'_> {
    pub fn judge_status(&mut self, what: &str, reply: &Reply, due: u16, level: Level) {
        let Some(status) = reply.status().filter(|status| *status != due) else {
            return;
        };
        let mut finding = Finding::new(level, format!("{what} got HTTP {status}, not {due}"));
        if !reply.message.is_null() {
            finding = finding.excerpt(reply.message.compact());
        }
        self.findings.push(finding);
    }

    /// Sends a request, a notification, a GET or a DELETE, and waits for what is due to it.
    pub async fn exchange(&mut self, request: Request) -> Result<Reply, Failure> {
        match request.content {
            Content::Request { .. } => self.session.ask(request).await,
            Content::Http(Method::DELETE) => self.delete(request).await,
            _ => self.session.request(request).await,
        }
    }

    /// A server need not take a DELETE, and a gateway may drop one. Then the reply has no status.
    async fn delete(&mut self, request: Request) -> Result<Reply, Failure> {
        match self.session.request(request).await {
            Err(failure) if failure.cause == Cause::Transport => {
                self.session.go_on_if_alive(failure).await?;
                self.unproven
                    .push("DELETE, whose connection was closed with no response");
                Ok(Reply::default())
            }
            reply => reply,
        }
    }

    /// The response to a reply that no request asked for, if it was accepted. No client sends one,
    /// so a server may turn it away in any manner, even by closing the connection.
    pub async fn acceptance_of(&mut self, needless: Request) -> Result<Option<Reply>, Failure> {
        match self.exchange(needless.clone()).await {
            Ok(reply) => Ok(is_served(&needless, &reply).then_some(reply)),
            Err(failure) if failure.cause == Cause::Transport => {
                self.session.go_on_if_alive(failure).await?;
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    /// Expects the status `due` for each form, unless the probe has found something already.
    pub async fn expect_statuses(&mut self, forms: Vec<Form>, due: u16, level: Level) -> Probed {
        for Form { what, request } in forms {
            if self.has_found() {
                break;
            }
            let reply = self.exchange(request).await?;
            if reply.http.is_none() {
                self.report(level, &what, &reply, &format!("HTTP {due}"));
            }
            self.judge_status(&what, &reply, due, level);
        }
        Ok(())
    }

    /// The reply to a request with a flaw, if it shows that the flaw did not get the status `due`.
    /// A server need not serve GET, DELETE or a second client, and then the control fails too.
    pub async fn wrong_status(
        &mut self,
        flawed: Request,
        control: Request,
        due: u16,
    ) -> Result<Option<Reply>, Failure> {
        let mut reply = match self.exchange(flawed.clone()).await {
            Err(drop) if drop.is_dropped => return Err(self.drop_to_blame(drop, control).await),
            Err(busy)
                if control.method() == Some("initialize") && self.has_no_room(&busy).await =>
            {
                return Ok(None);
            }
            reply => reply?,
        };
        // A single 401 may be a gateway's.
        if reply.status() == Some(UNAUTHORIZED) {
            reply = self.exchange(flawed).await?;
        }
        self.note_session_of(&reply);
        // A server of both eras takes an unknown version for a new one, which has no GET or DELETE.
        let is_of_newer_era = due == BAD_REQUEST && reply.status() == Some(METHOD_NOT_ALLOWED);
        if reply.status() == Some(due) || is_of_newer_era {
            return Ok(None);
        }
        if !is_served(&control, &reply) {
            let usual = self.exchange(control.clone()).await?;
            self.note_session_of(&usual);
            if !is_served(&control, &usual) {
                self.check_session_of(&control, &usual).await?;
                return Ok(None);
            }
        }
        Ok(Some(reply))
    }

    /// The flaw is not why a request was dropped, if the `control` is dropped too.
    async fn drop_to_blame(&mut self, drop: Failure, control: Request) -> Failure {
        if let Err(loss) = self.session.go_on_if_alive(drop.clone()).await {
            return loss;
        }
        match self.exchange(control).await {
            Err(plain) if plain.is_dropped => plain,
            _ => drop,
        }
    }

    /// Whether the request names a session of its own, which is no longer served.
    pub async fn has_ended_session_of(&mut self, request: &Request) -> Result<bool, Failure> {
        let mut headers = request.headers.iter();
        let Some((_, Some(id))) = headers.find(|(name, _)| name == SESSION_HEADER) else {
            return Ok(false);
        };
        let ping = Request::cheapest(self.session.revision()).header(SESSION_HEADER, Some(id));
        Ok(self.session.ask(ping).await?.status() == Some(NOT_FOUND))
    }

    /// A refusal may be about the second session and not the request. A ping there shows which.
    pub async fn check_session_of(
        &mut self,
        request: &Request,
        refusal: &Reply,
    ) -> Result<(), Failure> {
        if matches!(refusal.status(), Some(BAD_REQUEST | NOT_FOUND)) {
            self.has_ended_session_of(request).await?;
        }
        Ok(())
    }
}
