//! Event streams that the harness opens only to see what comes on them at once.

use super::channel::Awaited;
use super::conversation::Session;
use super::deadline::Deadline;
use super::failure::Failure;
use super::intake::Intake;
use super::reply::Reply;
use super::request::{Request, Ticket};
use std::time::Duration;

/// A server may hold back the head of a stream that has no event for it.
const TIME_FOR_HEAD: Duration = Duration::from_secs(3);
/// A resumed stream may stay open and empty for ever. It gets two round trips, and then this long.
const TIME_TO_REPLAY: Duration = Duration::from_millis(200);

impl Session {
    /// Whether some event on this connection has had an id.
    pub fn has_event_ids(&self) -> bool {
        self.channel.intake.has_event_ids
    }

    /// What a GET has brought two round trips after its head.
    pub async fn glance(&mut self, get: Request) -> Result<Reply, Failure> {
        let ticket = self.send(Request {
            is_replay: true,
            ..get
        })?;
        // A server that holds back the head of the stream in use will hold back this one too.
        let waited = match self.outage() {
            Some(_) => self.settle().await,
            None => self.await_head(ticket).await,
        };
        let reply = self.leave(ticket);
        waited.map(|()| reply)
    }

    /// The head of the response to a GET that `is_replay`, if one has come, with the replayed replies as its `batch`.
    /// `meanwhile` is sent while that stream is open.
    pub async fn replay(&mut self, get: Request, meanwhile: Request) -> Result<Reply, Failure> {
        let ticket = self.send(get)?;
        let waited = self.await_replay(ticket, meanwhile).await;
        let reply = self.leave(ticket);
        waited.map(|()| reply)
    }

    fn leave(&mut self, ticket: Ticket) -> Reply {
        let Some(open) = self.channel.intake.requests.remove(ticket) else {
            return Reply::default();
        };
        if let Some(exchange) = open.exchange {
            self.channel.hang_up(exchange);
        }
        open.reply
    }

    async fn await_head(&mut self, ticket: Ticket) -> Result<(), Failure> {
        let deadline = Deadline::after(self.options.reply_timeout().min(TIME_FOR_HEAD));
        let awaited = Awaited::new("HTTP GET", deadline);
        self.channel.pump_for(awaited, &[ticket]).await?;
        self.settle().await
    }

    async fn await_replay(&mut self, ticket: Ticket, meanwhile: Request) -> Result<(), Failure> {
        self.await_head(ticket).await?;
        if self.channel.intake.is_carried(ticket) {
            self.request(meanwhile.owed()).await?;
        }
        let has_ended = |intake: &Intake| !intake.is_carried(ticket);
        let rest = Awaited::new("a resumed stream", Deadline::after(TIME_TO_REPLAY));
        self.channel.pump(rest, has_ended).await.map(drop)
    }
}
