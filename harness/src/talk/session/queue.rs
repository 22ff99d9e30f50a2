//! A request that is made ready while the server works on the one before it.
//!
//! The server still gets one request at a time. But a quick server that has to wait for the next
//! falls asleep, and waking it takes longer than its work.

use super::answers::Answers;
use super::channel::Channel;
use super::conversation::Session;
use super::deadline::Deadline;
use super::draft::Queued;
use super::intake::Obstacle;
use super::request::{Request, Ticket};
use crate::talk::wire::Event;

impl Session {
    /// Sends `request` the moment that `ahead` has its reply, unless something must come between
    /// the two. Wait for `ahead`, and then ask [`Self::was_queued_sent`].
    pub fn queue_behind(&mut self, ahead: Ticket, request: Request) -> Ticket {
        let ticket = self.channel.intake.requests.next_ticket();
        self.channel.queued = Some(Queued {
            ahead,
            ticket,
            timeout: request.timeout.unwrap_or(self.options.reply_timeout()),
            answers: Answers::new(request.answers.clone()),
            draft: self.channel.draft(request),
        });
        ticket
    }

    /// One that has not been sent by now never is.
    pub fn was_queued_sent(&mut self, ticket: Ticket) -> bool {
        self.channel.queued = None;
        self.channel.intake.requests.get(ticket).is_some()
    }
}

impl Channel {
    pub(super) fn take_and_send_queued(&mut self, event: Event) -> Result<(), Obstacle> {
        if self.queued.is_none() {
            return self.intake.take(event);
        }
        // Judging the reply can wait until the server is at work again.
        self.intake.audience.pause();
        let taken = self.intake.take(event);
        let requests = &self.intake.requests;
        if let Some(queued) = self.queued.take_if(|it| !requests.is_waiting(it.ahead))
            && self.is_clear_behind(queued.ahead)
        {
            let deadline = Deadline::after(queued.timeout);
            // A request that cannot be sent is tried again in the usual way, which tells why.
            let _ = self.send_draft(queued.ticket, queued.draft, deadline, queued.answers);
            self.connection.write_at_once();
        }
        self.intake.audience.resume();
        taken
    }

    /// A further round of `ahead`, a new tool list, or an answer to the server would come first.
    fn is_clear_behind(&self, ahead: Ticket) -> bool {
        let intake = &self.intake;
        let open = intake.requests.get(ahead);
        open.is_some_and(|open| open.reply.request_for_input().is_none())
            && !intake.tools.has_changed
            && intake.responses_due.is_empty()
    }
}
