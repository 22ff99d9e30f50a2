//! Opening a subscription of 2026-07-28, and seeing whether it was acknowledged.

use super::channel::Awaited;
use super::conversation::Session;
use super::envelope::SUBSCRIPTION_ID;
use super::failure::{Cause, Failure};
use super::open_requests::ACKNOWLEDGEMENT;
use super::over_http::http_failure;
use super::request::{Request, Ticket};
use crate::base::json::{Json, json};

impl Session {
    /// Opens a `subscriptions/listen` stream, and waits until it is acknowledged or refused.
    pub async fn listen(&mut self, filter: Json) -> Result<Ticket, Failure> {
        let params = json!({"notifications": filter});
        let ticket = self.send(Request::new("subscriptions/listen", params))?;
        self.notifications().forget(ACKNOWLEDGEMENT);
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
                    intake.notifications.has(ACKNOWLEDGEMENT) || !intake.requests.is_waiting(ticket)
                })
                .await?;
        }
        let open = self.channel.intake.requests.get(ticket);
        match open.and_then(http_failure) {
            Some(failure) if matches!(failure.cause, Cause::Busy | Cause::Denied) => Err(failure),
            _ => {
                self.observations += 1;
                Ok(ticket)
            }
        }
    }

    /// Whether the last [`Self::listen`] was acknowledged.
    pub fn is_acknowledged(&self) -> bool {
        self.channel.intake.notifications.has(ACKNOWLEDGEMENT)
    }

    /// Whether each acknowledgement since this request names another subscription than its own.
    pub fn is_acknowledged_as_another(&self, ticket: Ticket) -> bool {
        let intake = &self.channel.intake;
        let Some(open) = intake.requests.get(ticket) else {
            return false;
        };
        self.is_acknowledged()
            && intake.notifications.all(ACKNOWLEDGEMENT).all(|message| {
                let tag = message["params"]["_meta"].get(SUBSCRIPTION_ID);
                tag.is_some_and(|tag| *tag != open.sent.message["id"])
            })
    }
}
