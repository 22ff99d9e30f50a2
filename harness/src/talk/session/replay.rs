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
    /// What a GET has brought after two round trips.
    pub async fn glance(&mut self, get: Request) -> Result<Reply, Failure> {
        let ticket = self.open_aside(get)?;
        let waited = self.settle().await;
        let reply = self.leave(ticket);
        waited.map(|()| reply)
    }

    /// The head of the response to a GET, if one has come, with the replayed replies as its `batch`.
    pub async fn replay(&mut self, get: Request) -> Result<Reply, Failure> {
        let ticket = self.open_aside(get)?;
        let waited = self.await_replay(ticket).await;
        let reply = self.leave(ticket);
        waited.map(|()| reply)
    }

    fn open_aside(&mut self, get: Request) -> Result<Ticket, Failure> {
        self.send(Request {
            is_replay: true,
            ..get
        })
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

    async fn await_replay(&mut self, ticket: Ticket) -> Result<(), Failure> {
        let within = |time| Awaited::new("a resumed stream", Deadline::after(time));
        let head = within(self.options.timeout.min(TIME_FOR_HEAD));
        self.channel.pump_for(head, &[ticket]).await?;
        self.settle().await?;
        let has_ended = |intake: &Intake| !intake.is_carried(ticket);
        let rest = within(TIME_TO_REPLAY);
        self.channel.pump(rest, has_ended).await.map(drop)
    }
}
