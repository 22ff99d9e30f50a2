//! Waiting for replies and notifications. Other traffic never extends a deadline.

use super::outgoing::Expects;
use super::{Cause, Failure, Reply, Request, Session, Ticket, request};
use crate::base::json::{Json, json};
use crate::model::transport::Transport;
use crate::talk::wire::Connection;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::Instant;

/// What a clean-up step gets after Ctrl-C.
const LAST_CHANCE: Duration = Duration::from_secs(2);
/// How long a request that needs no work may take before it is suspected of being ignored.
pub(crate) const GRACE: Duration = Duration::from_millis(500);
/// A server that ignores pings costs a run this much.
const LAST_WORD: Duration = Duration::from_secs(1);
/// Round trips that prove a silence. With one, a reply that is merely overtaken would be missed.
const SETTLING_ROUNDS: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    at: Instant,
    length: Duration,
}

impl Deadline {
    pub fn after(length: Duration) -> Self {
        Self {
            at: Instant::now() + length,
            length,
        }
    }

    pub fn left(self) -> Duration {
        self.at.saturating_duration_since(Instant::now())
    }
}

impl Session {
    pub(super) fn deadline(&self, request: &Request) -> Deadline {
        let length = request.timeout.unwrap_or(self.options.timeout);
        Deadline::after(if self.options.interrupt.has_come() {
            length.min(LAST_CHANCE)
        } else {
            length
        })
    }

    /// The reply to something sent with [`Self::send`].
    pub async fn wait(&mut self, ticket: Ticket) -> Result<Reply, Failure> {
        self.wait_until(ticket, Deadline::after(self.options.timeout))
            .await
    }

    /// The reply to something sent with [`Self::send`], if it has come.
    pub fn reply_so_far(&self, ticket: Ticket) -> Option<&Reply> {
        self.pending
            .get(&ticket)
            .filter(|pending| pending.done.is_some())
            .map(|pending| &pending.reply)
    }

    /// Takes in all that the server sent before now, by having later requests answered.
    pub async fn settle(&mut self) -> Result<(), Failure> {
        self.settle_unless(None, Deadline::after(self.options.timeout))
            .await
    }

    /// Takes in what follows the last reply, such as a second one. The only failure is a crash.
    pub async fn take_in_the_rest(&mut self) -> Result<(), Failure> {
        match self
            .settle_unless(None, Deadline::after(self.options.timeout.min(LAST_WORD)))
            .await
        {
            Err(failure) if failure.cause == Cause::Crash => Err(failure),
            _ => Ok(()),
        }
    }

    async fn settle_unless(
        &mut self,
        answered: Option<Ticket>,
        deadline: Deadline,
    ) -> Result<(), Failure> {
        let behind = answered
            .and_then(|ticket| self.pending.get(&ticket))
            .map(|pending| pending.name.clone());
        for _ in 0..SETTLING_ROUNDS {
            if answered.is_some_and(|ticket| self.is_done(ticket)) {
                break;
            }
            let ticket = self.send_marker(deadline).await?;
            if let (Some(behind), Some(pending)) = (&behind, self.pending.get_mut(&ticket)) {
                pending.name = format!("{behind} or the request behind it");
            }
            self.finish(ticket, deadline).await?;
        }
        Ok(())
    }

    /// Sends the cheapest request that the server answers. For one that ignores `ping`, that is `tools/list`.
    async fn send_marker(&mut self, deadline: Deadline) -> Result<Ticket, Failure> {
        let list = Request::new("tools/list", None);
        if self.ignores_ping {
            return self.send(&list);
        }
        let modern = self.revision.is_modern();
        let ping = self.send(&Request::new(
            if modern { "server/discover" } else { "ping" },
            None,
        ))?;
        let briefly = Deadline::after(GRACE.min(deadline.left()));
        if modern
            || !self.declares("tools")
            || self
                .pump(briefly, "`ping`", false, |this| this.is_done(ping))
                .await?
        {
            return Ok(ping);
        }
        let list = self.send(&list)?;
        self.pump(deadline, "`ping`", false, |this| {
            this.is_done(ping) || this.is_done(list)
        })
        .await?;
        self.ignores_ping = self.is_done(list) && !self.is_done(ping);
        let (kept, dropped) = if self.ignores_ping {
            (list, ping)
        } else {
            (ping, list)
        };
        self.pending.remove(&dropped);
        Ok(kept)
    }

    /// The reply to a probe that is owed one. After `grace`, later requests settle whether it was ignored.
    pub async fn wait_briefly(
        &mut self,
        ticket: Ticket,
        grace: Duration,
    ) -> Result<Reply, Failure> {
        let deadline = Deadline::after(self.options.timeout);
        if self.transport() != Transport::Http {
            let name = self
                .pending
                .get(&ticket)
                .map(|pending| pending.name.clone())
                .unwrap_or_default();
            if !self
                .pump(
                    Deadline::after(grace.min(deadline.left() / 2)),
                    &name,
                    false,
                    |this| this.is_done(ticket),
                )
                .await?
            {
                self.settle_unless(Some(ticket), deadline).await?;
                self.pending
                    .entry(ticket)
                    .and_modify(|pending| _ = pending.done.get_or_insert(None));
            }
        }
        self.finish(ticket, deadline).await
    }

    /// Removes and returns the first notification that `wanted` accepts; none if the time runs out.
    pub async fn notification(
        &mut self,
        timeout: Option<Duration>,
        wanted: impl Fn(&Json) -> bool,
    ) -> Result<Option<Rc<Json>>, Failure> {
        let deadline = Deadline::after(timeout.unwrap_or(self.options.timeout));
        if !self.notifications.iter().any(|kept| wanted(kept)) {
            let came = |session: &Self| {
                session
                    .notifications
                    .back()
                    .is_some_and(|last| wanted(last))
            };
            self.pump(deadline, "a notification", false, came).await?;
        }
        let position = self.notifications.iter().position(|kept| wanted(kept));
        Ok(position.and_then(|position| self.notifications.remove(position)))
    }

    /// Opens a `subscriptions/listen` stream, and waits until it is acknowledged or refused.
    pub async fn listen(&mut self, filter: Json) -> Result<Ticket, Failure> {
        let ticket = self.send(&Request::new(
            "subscriptions/listen",
            json!({"notifications": filter}),
        ))?;
        self.notifications.retain(|kept| !is_acknowledgement(kept));
        let opened = |session: &Self| {
            session.is_done(ticket)
                || session
                    .notifications
                    .back()
                    .is_some_and(|last| is_acknowledgement(last))
        };
        if self.transport() == Transport::Stdio {
            self.settle_unless(Some(ticket), Deadline::after(self.options.timeout))
                .await?;
        }
        if !self
            .notifications
            .iter()
            .any(|kept| is_acknowledgement(kept))
        {
            self.pump(
                Deadline::after(self.options.timeout.min(LAST_CHANCE)),
                "`subscriptions/listen`",
                false,
                opened,
            )
            .await?;
        }
        Ok(ticket)
    }

    pub(super) fn is_done(&self, ticket: Ticket) -> bool {
        self.pending
            .get(&ticket)
            .is_none_or(|pending| pending.done.is_some())
    }

    pub(super) async fn wait_until(
        &mut self,
        ticket: Ticket,
        deadline: Deadline,
    ) -> Result<Reply, Failure> {
        let is_probe = self
            .pending
            .get(&ticket)
            .is_some_and(|pending| pending.expects == Expects::Anything);
        if is_probe && self.transport() != Transport::Http {
            if self.transport() == Transport::Sse {
                let posted = |session: &Self| {
                    session
                        .carriers
                        .values()
                        .all(|carrier| carrier.ticket != Some(ticket))
                };
                self.pump(deadline, "a probe", false, posted).await?;
            }
            self.settle_unless(Some(ticket), deadline).await?;
            self.pending
                .entry(ticket)
                .and_modify(|pending| _ = pending.done.get_or_insert(None));
        }
        self.finish(ticket, deadline).await
    }

    pub(super) async fn finish(
        &mut self,
        ticket: Ticket,
        deadline: Deadline,
    ) -> Result<Reply, Failure> {
        let gone = || Failure::new(Cause::NotSent, "the request is no longer open");
        let (name, cleanup) = self
            .pending
            .get(&ticket)
            .map(|pending| (pending.name.clone(), pending.cleanup))
            .ok_or_else(gone)?;
        if !self
            .pump(deadline, &name, cleanup, |session| session.is_done(ticket))
            .await?
        {
            return Err(self.time_out(&name, deadline).await);
        }
        self.oddity = None;
        let pending = self.pending.remove(&ticket).ok_or_else(gone)?;
        if let (Connection::Http(http), Some(exchange)) = (&mut self.connection, pending.exchange)
            && (pending.expects != Expects::Head || pending.sent.probe)
        {
            http.hang_up(exchange);
            self.carriers.remove(&exchange);
        }
        let unauthorised = pending.reply.status() == Some(401) && pending.expects == Expects::Reply;
        let problem = match (pending.done.flatten(), &pending.reply.http) {
            (Some(problem), _) => format!("{name} failed: {problem}"),
            (None, Some(head))
                if unauthorised
                    || (pending.expects == Expects::Reply && pending.reply.message.is_null()) =>
            {
                format!("{name} got {}", request::describe_head(head))
            }
            _ => return Ok(pending.reply),
        };
        let failure = Failure::new(Cause::Transport, problem);
        // With no status the server may be gone, and 404 means that it ended the session.
        if pending
            .reply
            .status()
            .is_none_or(|status| status == 404 && self.http_session_id().is_some())
        {
            self.broken = Some(failure.clone());
        }
        Err(failure)
    }

    pub(super) async fn time_out(&mut self, name: &str, deadline: Deadline) -> Failure {
        let unread = matches!(&self.connection, Connection::Stdio(stdio) if stdio.has_read_everything() == Some(false));
        let note = if unread {
            "; the server is not reading its input".to_owned()
        } else {
            self.oddity_note()
        };
        let message = format!(
            "no reply to {name} within the timeout of {} s{note}",
            deadline.length.as_secs_f64()
        );
        self.log('*', message.as_bytes());
        let failure = Failure::new(Cause::Timeout, message)
            .with_stderr(&self.connection.close(Duration::ZERO).await.stderr);
        self.broken = Some(failure.clone());
        failure
    }

    /// Takes in traffic until `done` holds; false if the deadline comes first.
    pub(super) async fn pump(
        &mut self,
        deadline: Deadline,
        awaited: &str,
        cleanup: bool,
        done: impl Fn(&Self) -> bool,
    ) -> Result<bool, Failure> {
        let interrupt = self.options.interrupt.clone();
        let heeds_interrupt = !(cleanup && interrupt.has_come());
        let mut expiry = std::pin::pin!(tokio::time::sleep_until(deadline.at));
        while !done(self) {
            if let Some(failure) = &self.broken {
                return Err(failure.as_consequence());
            }
            // A flood is always ready, so the clock is read here and the signal is let through.
            tokio::task::coop::consume_budget().await;
            if deadline.left().is_zero() {
                return Ok(false);
            }
            let event = tokio::select! {
                biased;
                () = interrupt.wait(), if heeds_interrupt => return Err(Failure::interrupted()),
                event = self.connection.next() => event,
                () = &mut expiry => return Ok(false),
            };
            if let Err(failure) = self.take(event, awaited).await {
                self.broken = Some(failure.clone());
                return Err(failure);
            }
        }
        Ok(true)
    }
}

fn is_acknowledgement(notification: &Json) -> bool {
    notification["method"].as_str() == Some("notifications/subscriptions/acknowledged")
}
