//! Requests that are open at the same time.

use super::reopening::Link;
use crate::talk::session::{Cause, Failure, Reply, Request, Ticket};

/// A request that was sent with [`Link::send`], and whose reply has not been taken yet.
pub(crate) struct InFlight {
    pub name: String,
    ticket: Ticket,
    generation: usize,
}

impl Link {
    /// Sends them all before it waits for any. None may be a probe that can get no reply.
    pub async fn request_each(
        &mut self,
        requests: Vec<Request>,
    ) -> Result<Vec<Result<Reply, Failure>>, Failure> {
        let names: Vec<String> = requests.iter().map(Request::name).collect();
        for name in &names {
            self.hangs.allow(name)?;
        }
        self.refresh_tools().await?;
        let session = self.session().await?;
        let sent: Vec<_> = requests.into_iter().map(|one| session.send(one)).collect();
        let tickets: Vec<_> = sent.iter().flatten().copied().collect();
        let mut replies = session.wait_each(&tickets).await.into_iter();
        let mut outcomes = Vec::new();
        for (name, ticket) in names.into_iter().zip(sent) {
            let outcome =
                ticket.and_then(|_| replies.next().unwrap_or(Err(Failure::interrupted())));
            outcomes.push(self.note_outcome(name, outcome).await);
        }
        Ok(outcomes)
    }

    /// Sends without waiting. It may not be a probe that can get no reply.
    pub async fn send(&mut self, request: Request) -> Result<InFlight, Failure> {
        let name = request.name();
        self.hangs.allow(&name)?;
        if request.tool().is_some() {
            self.refresh_tools().await?;
        }
        let ticket = self.session().await?.send(request)?;
        Ok(InFlight {
            name,
            ticket,
            generation: self.generation,
        })
    }

    /// As [`Session::queue_behind`]. None if the request is not to be sent.
    pub fn queue_behind(&mut self, ahead: &InFlight, request: Request) -> Option<InFlight> {
        let name = request.name();
        self.hangs.allow(&name).ok()?;
        Some(InFlight {
            name,
            ticket: self.session.as_mut()?.queue_behind(ahead.ticket, request),
            generation: ahead.generation,
        })
    }

    /// As [`Session::was_queued_sent`].
    pub fn was_queued_sent(&mut self, queued: &InFlight) -> bool {
        let session = self.session.as_mut();
        session.is_some_and(|session| session.was_queued_sent(queued.ticket))
    }

    /// The first reply to any of these, with the position of its request. They come oldest first,
    /// and a crash or hang is put down to the oldest.
    pub async fn first_reply(&mut self, open: &[&InFlight]) -> (usize, Result<Reply, Failure>) {
        let stale = open
            .iter()
            .position(|one| !self.is_still_on(one.generation));
        let (None, Some(session)) = (stale, &mut self.session) else {
            return (stale.unwrap_or(0), Err(lost_to_another_case()));
        };
        let tickets: Vec<Ticket> = open.iter().map(|one| one.ticket).collect();
        let (position, outcome) = match session.first_over(&tickets).await {
            Ok(position) => (position, session.wait(tickets[position]).await),
            Err(failure) => (0, Err(failure)),
        };
        let name = open[position].name.clone();
        (position, self.note_outcome(name, outcome).await)
    }
}

pub(in crate::drive) fn lost_to_another_case() -> Failure {
    let message = "the connection was lost while this case ran beside others";
    Failure::new(Cause::NotSent, message)
}
