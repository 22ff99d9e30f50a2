//! Whether a notification can have been lost on its way, so that its absence proves nothing.

use super::failure::{Cause, Failure};
use super::reply::describe_head;
use super::traffic::Sent;
use crate::talk::wire::{Head, StreamGap};

/// The state of the streams that carry notifications which belong to no call.
#[derive(Default)]
pub(super) struct Outages {
    latest: Option<Failure>,
    is_over: bool,
}

impl Outages {
    pub fn latest(&self) -> Option<&Failure> {
        self.latest.as_ref()
    }

    pub fn forget_if_over(&mut self) {
        self.latest.take_if(|_| self.is_over);
    }

    pub fn note_head(&mut self, sent: &Sent, head: &Head) {
        match Cause::of_status(head.status) {
            _ if !is_for_notifications(sent) => {}
            Some(cause) => self.note(sent, cause, &format!("got {}", describe_head(head))),
            None => self.is_over = true,
        }
    }

    /// The request is about to be sent again.
    pub fn note_busy(&mut self, sent: &Sent, status: u16) {
        self.note(sent, Cause::Busy, &format!("got HTTP {status}"));
    }

    pub fn note_break_off(&mut self, sent: &Sent, problem: &str) {
        self.note(sent, Cause::Stale, &format!("was lost: {problem}"));
    }

    /// A server may end a subscription that it has acknowledged.
    pub fn note_end(&mut self, subscription: &Sent) {
        self.note(subscription, Cause::Stale, "was ended by the server");
    }

    /// The harness goes on without the head of the GET stream. A known reason is kept.
    pub fn note_slow_opening(&mut self) {
        if self.latest.is_none() {
            self.begin(Cause::Stale, "had not opened when the case began");
        }
    }

    pub fn note_gap(&mut self, gap: StreamGap) {
        match gap {
            StreamGap::Begins => self.begin(Cause::Stale, "was cut"),
            StreamGap::Ends => self.is_over = true,
        }
    }

    fn note(&mut self, sent: &Sent, cause: Cause, what: &str) {
        if is_for_notifications(sent) {
            self.begin(cause, what);
            // The next case opens a subscription of its own.
            self.is_over = !sent.opens_standalone_stream();
        }
    }

    fn begin(&mut self, cause: Cause, what: &str) {
        let message = format!("the stream for notifications {what}");
        self.latest = Some(Failure::new(cause, message));
        self.is_over = false;
    }
}

fn is_for_notifications(sent: &Sent) -> bool {
    sent.opens_standalone_stream() || (sent.method() == "subscriptions/listen" && !sent.probe)
}
