//! Resuming a stream that has ended already, to see what the server sends again.

use super::channel::Awaited;
use super::conversation::Session;
use super::deadline::Deadline;
use super::failure::Failure;
use super::reply::Reply;
use super::request::{Request, Ticket};
use std::time::Duration;

/// A resumed stream may stay open and empty for ever. It gets two round trips, and then this long.
const TIME_TO_REPLAY: Duration = Duration::from_millis(200);

impl Session {
    /// The head of the response to a GET, if one has come, with the replayed replies as its `batch`.
    pub async fn replay(&mut self, get: Request) -> Result<Reply, Failure> {
        let ticket = self.send(Request {
            is_replay: true,
            ..get
        })?;
        let waited = self.await_replay(ticket).await;
        let open = self.channel.intake.requests.remove(ticket);
        if let Some(exchange) = open.as_ref().and_then(|open| open.exchange) {
            self.channel.hang_up(exchange);
        }
        waited.map(|()| open.map(|open| open.reply).unwrap_or_default())
    }

    async fn await_replay(&mut self, ticket: Ticket) -> Result<(), Failure> {
        self.settle().await?;
        let awaited = Awaited::new("a resumed stream", Deadline::after(TIME_TO_REPLAY));
        self.channel
            .pump(awaited, |intake| !intake.is_carried(ticket))
            .await
            .map(drop)
    }
}
