//! Waiting for notifications, and opening the subscriptions that they need in 2026-07-28.

use super::channel::{A_NOTIFICATION, Awaited};
use super::conversation::Session;
use super::deadline::Deadline;
use super::envelope::SUBSCRIPTION_ID;
use super::failure::{Cause, Failure};
use super::over_http::http_failure;
use super::reply::{ACKNOWLEDGEMENT, Reply};
use super::request::{Request, Ticket};
use crate::base::json::Json;
use std::rc::Rc;
use std::time::Duration;

impl Session {
    /// Only those that come from now on are waited for.
    pub fn forget_notifications(&mut self) {
        self.channel.intake.notifications.clear();
        self.channel.intake.outages.forget_if_over();
    }

    /// Whether calls ask for all logs from now on. Only 2026-07-28 has a way to do so.
    pub fn ask_for_logs(&mut self, asks: bool) {
        self.channel.asks_for_logs = asks && self.revision().is_modern();
    }

    /// Why a notification may have been lost since [`Self::forget_notifications`].
    pub fn outage(&self) -> Option<&Failure> {
        self.channel.intake.outages.latest()
    }

    /// Removes and returns the first notification with this method; none if the time runs out.
    pub async fn notification(
        &mut self,
        method: &str,
        patience: Duration,
    ) -> Result<Option<Rc<Json>>, Failure> {
        self.await_notification(method, patience).await?;
        Ok(self.channel.intake.notifications.take(method))
    }

    /// Whether one with this method is there, or comes in time.
    pub async fn await_notification(
        &mut self,
        method: &str,
        patience: Duration,
    ) -> Result<bool, Failure> {
        let awaited = Awaited::new(A_NOTIFICATION, Deadline::after(patience));
        self.channel
            .pump(awaited, |intake| intake.notifications.has(method))
            .await
    }

    /// Opens a `subscriptions/listen` stream, and waits until it is acknowledged or refused.
    pub async fn listen(&mut self, filter: Json) -> Result<Ticket, Failure> {
        self.listen_with(Request::listen(filter)).await
    }

    /// As [`Self::listen`], for a request that has been changed.
    pub async fn listen_with(&mut self, request: Request) -> Result<Ticket, Failure> {
        let ticket = self.send(request)?;
        self.channel.intake.acknowledgements.clear();
        // A server that let one subscription wait out the timeout is not given another.
        if self.ignores_subscriptions {
            self.settle().await?;
            return Ok(ticket);
        }
        while !self.is_acknowledged()
            && let Some(open) = self.channel.intake.requests.get(ticket)
            && open.is_waiting()
        {
            if open.deadline.has_passed() {
                self.ignores_subscriptions = true;
                break;
            }
            let awaited = Awaited::new("`subscriptions/listen`", open.deadline);
            self.channel
                .pump(awaited, |intake| {
                    intake.acknowledgements.has(ACKNOWLEDGEMENT)
                        || !intake.requests.is_waiting(ticket)
                })
                .await?;
        }
        let open = self.channel.intake.requests.get(ticket);
        let failure = open.and_then(http_failure);
        let refusal = self
            .reply_so_far(ticket)
            .filter(|reply| reply.error().is_some());
        let refusal = refusal.map(Reply::describe);
        self.refusal_to_listen = refusal.or(failure.as_ref().map(|one| one.message.clone()));
        match failure {
            Some(failure) if matches!(failure.cause, Cause::Busy | Cause::Denied) => Err(failure),
            _ => {
                self.observations += 1;
                Ok(ticket)
            }
        }
    }

    /// What the last [`Self::listen`] got, if that was a refusal.
    pub fn refusal_to_listen(&self) -> Option<&str> {
        self.refusal_to_listen.as_deref()
    }

    /// The type under which the server has sent a message, where `message` was due.
    pub fn wrong_event_type(&self) -> Option<&str> {
        self.channel.intake.wrong_event_type.as_deref()
    }

    /// Whether the last [`Self::listen`] was acknowledged.
    pub fn is_acknowledged(&self) -> bool {
        self.channel.intake.acknowledgements.has(ACKNOWLEDGEMENT)
    }

    /// What the server has agreed to send on the last subscription. It may be less than was asked.
    pub fn acknowledged_filter(&self) -> Option<&Json> {
        let acknowledgements = &self.channel.intake.acknowledgements;
        acknowledgements.all(ACKNOWLEDGEMENT).last()?["params"].get("notifications")
    }

    /// Whether each acknowledgement since this request names another subscription than its own.
    pub fn is_acknowledged_as_another(&self, ticket: Ticket) -> bool {
        let intake = &self.channel.intake;
        let Some(open) = intake.requests.get(ticket) else {
            return false;
        };
        self.is_acknowledged()
            && intake.acknowledgements.all(ACKNOWLEDGEMENT).all(|message| {
                let tag = message["params"]["_meta"].get(SUBSCRIPTION_ID);
                tag.is_some_and(|tag| *tag != open.sent.message["id"])
            })
    }
}
