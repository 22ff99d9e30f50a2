//! Telling whether the server has ended an HTTP session, which it may do at any time.
//!
//! A 404, or a stream that ends with no reply, can have other causes. So the session counts as
//! ended only if the cheapest request then gets 404 too. Another refusal of both is that end with a wrong status.

use super::channel::{Awaited, Channel};
use super::deadline::Deadline;
use super::failure::{Cause, Failure};
use super::open_requests::OpenRequest;
use super::over_http::may_run_a_tool;
use super::reply::Reply;
use super::request::{Expects, Request, Ticket};
use crate::model::error_codes::METHOD_NOT_FOUND;
use crate::talk::wire::{SESSION_HEADER, may_be_a_gateways};
use std::time::Duration;

const NOT_FOUND: u16 = 404;

/// What came for a request suggests that its session is over.
pub(super) struct SignOfExpiry {
    /// The failure of the request, if that is so.
    failure: Failure,
    is_refused_call: bool,
    /// What the cheapest request then gets.
    status: u16,
}

impl SignOfExpiry {
    fn of(open: &OpenRequest) -> Option<Self> {
        let request = &open.request;
        let head = open.reply.http.as_ref()?;
        let is_call = may_run_a_tool(&open.sent);
        let name = request.name();
        if head.status == NOT_FOUND && !request.statuses.contains(&NOT_FOUND) {
            let message =
                format!("{name} got HTTP 404, which means that the server ended the session");
            return Some(Self {
                failure: Failure::new(Cause::SessionEnded, message),
                is_refused_call: is_call,
                status: NOT_FOUND,
            });
        }
        let is_regular = request.method().is_some() && request.headers.is_empty() && !request.bare;
        let status = head.status;
        if is_regular && may_be_wrong_refusal(&open.reply) && !request.statuses.contains(&status) {
            let message = format!(
                "{name} got {}, and a `ping` was refused with HTTP {status} too. A session that the \
                 server has ended must get HTTP 404",
                open.reply.describe()
            );
            return Some(Self {
                failure: Failure::new(Cause::Transport, message),
                is_refused_call: is_call,
                status,
            });
        }
        let is_owed = request.expects() == Expects::Reply || request.is_owed;
        if !is_owed || !head.is_event_stream() || !open.reply.message.is_null() {
            return None;
        }
        let cause = if is_call {
            Cause::SessionLost
        } else {
            Cause::SessionEnded
        };
        let message = format!("the server ended the session before it answered {name}");
        Some(Self {
            failure: Failure::new(cause, message),
            is_refused_call: false,
            status: NOT_FOUND,
        })
    }
}

/// A 4xx that is not plainly about the request itself, or an error about the session under a 2xx.
fn may_be_wrong_refusal(reply: &Reply) -> bool {
    match reply.status() {
        Some(status) if may_be_a_gateways(status) => false,
        Some(400..500) => reply.message["id"].is_null() || reply.speaks_of_a_session(),
        Some(200..300) => reply.speaks_of_a_session(),
        _ => false,
    }
}

impl Channel {
    /// For a request that is no longer waiting. None if it named another session, or none.
    pub(super) fn sign_of_expiry(&self, ticket: Ticket) -> Option<SignOfExpiry> {
        self.connection.http()?.session.as_ref()?;
        let open = self.intake.requests.get(ticket)?;
        let mut changed = open.request.headers.iter();
        if changed.any(|(name, _)| name.eq_ignore_ascii_case(SESSION_HEADER)) {
            return None;
        }
        // A server that has served nothing yet has not lost a session.
        SignOfExpiry::of(open).filter(|sign| sign.status == NOT_FOUND || self.intake.has_answered)
    }

    pub(super) fn has_expired(&self) -> bool {
        self.broken.as_ref().is_some_and(|failure| {
            matches!(failure.cause, Cause::SessionEnded | Cause::SessionLost)
        })
    }

    /// Fails, and leaves the channel broken, if the sign was right.
    pub(super) async fn rule_out_expiry(
        &mut self,
        sign: SignOfExpiry,
        patience: Duration,
    ) -> Result<(), Failure> {
        if !self.has_expired() && !self.refuses_the_session(sign.status, patience).await {
            return Ok(());
        }
        self.calls -= usize::from(sign.is_refused_call);
        self.broken = Some(sign.failure.clone());
        Err(sign.failure)
    }

    async fn refuses_the_session(&mut self, status: u16, patience: Duration) -> bool {
        let control = Request::cheapest(self.terms().revision).probe();
        let deadline = Deadline::after(patience);
        let Ok(ticket) = self.send(control, deadline) else {
            return false;
        };
        let awaited = Awaited::new("`ping`", deadline);
        if !matches!(self.pump_for(awaited, &[ticket]).await, Ok(true)) {
            self.intake.requests.stop_waiting(ticket);
            return false;
        }
        // A server that has no `ping` may say so with 404.
        self.conclude(ticket).is_ok_and(|open| {
            let reply = &open.reply;
            let is_refused = status >= 400 || reply.speaks_of_a_session();
            reply.status() == Some(status) && is_refused && reply.code() != Some(METHOD_NOT_FOUND)
        })
    }
}
