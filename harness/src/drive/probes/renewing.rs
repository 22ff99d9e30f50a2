//! The session of a probe, which is replaced when the server ends it.

use super::second_sessions::SecondSessions;
use crate::base::json::Json;
use crate::model::transport::Transport;
use crate::talk::session::throttling::Retries;
use crate::talk::session::{Cause, Content, Failure, Reply, Request, Server, Session, Ticket};
use crate::talk::wire::SESSION_HEADER;
use std::collections::HashSet;
use std::ops::{Deref, DerefMut};

/// A [`Session`] whose requests are sent again if a rate limit turned them away, or the server had
/// ended the session. A probe sends only what is safe to repeat.
pub(super) struct RenewingSession<'a> {
    session: &'a mut Session,
    server: &'a Server,
    /// Off for a probe that tests whether the session lasts.
    pub renews: bool,
    pub renewals: usize,
    pub second_sessions: SecondSessions,
    /// By name, the requests with the usual headers that were owed a reply and got none.
    unanswered: Vec<(String, Reply)>,
    /// The names of those that got one.
    answered: HashSet<String>,
}

impl<'a> RenewingSession<'a> {
    pub fn new(session: &'a mut Session, server: &'a Server) -> Self {
        Self {
            session,
            server,
            renews: true,
            renewals: 0,
            second_sessions: SecondSessions::default(),
            unanswered: Vec::new(),
            answered: HashSet::new(),
        }
    }

    pub async fn renew(&mut self) -> Result<(), Failure> {
        self.session.close().await;
        let opening = self
            .server
            .open_again(self.session.revision(), Some(self.session));
        *self.session = Box::pin(opening).await?;
        self.renewals += 1;
        Ok(())
    }

    /// Opens a new session after a dropped connection. The `drop` stands if the server is gone.
    pub async fn go_on_if_alive(&mut self, drop: Failure) -> Result<(), Failure> {
        let drop = self.server.explain(drop).await;
        if drop.cause == Cause::Crash || self.renew().await.is_err() {
            return Err(drop);
        }
        Ok(())
    }

    /// Whether what has just failed is worth another try.
    async fn was_renewed(&mut self) -> Result<bool, Failure> {
        let is_due = self.renews && self.session.has_expired();
        if is_due {
            self.renew().await?;
        }
        Ok(is_due)
    }

    /// A request that meets a rate limit or is cut off is sent again, unless that would use an id twice.
    pub async fn request(&mut self, request: Request) -> Result<Reply, Failure> {
        let has_own_id = request.id.is_some() || matches!(request.content, Content::Raw(_));
        let may_repeat = !has_own_id || self.session.revision().is_modern();
        let mut retries = Retries::if_allowed(may_repeat);
        loop {
            let reply = match self.request_in_a_live_session(request.clone()).await {
                Err(failure) if failure.is_cut && may_repeat => {
                    self.request_in_a_live_session(request.clone()).await?
                }
                // The session repeats no call of a listed tool by itself.
                Err(drop) if drop.is_dropped && self.is_broken() && request.tool().is_some() => {
                    self.go_on_if_alive(drop).await?;
                    self.request_in_a_live_session(request.clone()).await?
                }
                reply => reply?,
            };
            let Some(wait) = retries.wait_after(&request, &reply)? else {
                self.second_sessions.see(&request, &reply);
                return Ok(reply);
            };
            self.session.idle(wait).await?;
        }
    }

    /// For a request whose refusal only warns. It takes two breakdowns for the watchers to fail it.
    pub async fn request_past_breakdown(&mut self, request: Request) -> Result<Reply, Failure> {
        let reply = self.request(request.clone()).await?;
        if reply.is_breakdown() {
            return self.request(request).await;
        }
        Ok(reply)
    }

    async fn request_in_a_live_session(&mut self, request: Request) -> Result<Reply, Failure> {
        let mut reply = self.session.request(request.clone()).await;
        if self.was_renewed().await? {
            reply = self.session.request(request.clone()).await;
        }
        if self.session.transport() == Transport::Stdio {
            return reply;
        }
        reply.map_err(|failure| naming_headers(failure, &request))
    }

    /// Sends a request that is owed a reply. If none comes within the timeout, and the server
    /// answers others, the reply is null.
    pub async fn ask(&mut self, request: Request) -> Result<Reply, Failure> {
        let has_usual_headers = request.headers.is_empty();
        let name = request.name();
        let reply = self.request(request.owed()).await?;
        if !reply.is_silence() {
            self.answered.insert(name);
        } else if has_usual_headers {
            self.unanswered.push((name, reply.clone()));
        }
        Ok(reply)
    }

    /// A request that got no reply, where another of its method did. A method that is never answered
    /// fails a case of its own.
    pub fn lone_silence(&self) -> Option<(String, Reply)> {
        let mut unanswered = self.unanswered.iter();
        unanswered
            .find(|(name, _)| self.answered.contains(name))
            .cloned()
    }

    pub async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        let items = self.session.list(method, key).await;
        if self.was_renewed().await? {
            return self.session.list(method, key).await;
        }
        items
    }

    /// As [`Session::listen_with`], and again if a rate limit turns it away.
    pub async fn listen(&mut self, request: Request) -> Result<Ticket, Failure> {
        let mut retries = Retries::ALL;
        loop {
            let ticket = self.session.listen_with(request.clone()).await?;
            let Some(reply) = self.session.reply_so_far(ticket) else {
                return Ok(ticket);
            };
            let Some(wait) = retries.wait_after(&request, reply)? else {
                return Ok(ticket);
            };
            self.session.idle(wait).await?;
        }
    }

    pub async fn settle(&mut self) -> Result<(), Failure> {
        let settled = self.session.settle().await;
        // Nothing is on its way in a new session.
        if self.was_renewed().await? {
            return Ok(());
        }
        settled
    }
}

/// The same request with the usual headers may be served, so it is not the one that failed.
fn naming_headers(failure: Failure, request: &Request) -> Failure {
    let changed = request
        .headers
        .iter()
        .find(|(name, _)| name != SESSION_HEADER);
    match changed {
        Some((name, _)) => failure.of_request_with(&format!("the header `{name}` changed")),
        None => failure,
    }
}

impl Deref for RenewingSession<'_> {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.session
    }
}

impl DerefMut for RenewingSession<'_> {
    fn deref_mut(&mut self) -> &mut Session {
        self.session
    }
}
