//! HTTP responses that have brought their reply and are still open.
//!
//! They are read on, to see a second reply. But each may hold one of the server's few workers.

use super::deadline::Deadline;
use crate::talk::wire::ExchangeId;
use std::collections::VecDeque;
use std::time::Duration;
use tokio::time::Instant;

/// So many of the latest stay open however old they are.
const ALWAYS_KEPT: usize = 16;
/// No more stay open however young they are.
const MOST_KEPT: usize = 96;
pub(super) const TIME_FOR_STREAMS_TO_END: Duration = Duration::from_secs(3);
/// For a server that has not yet ended any stream by itself, and may never do so.
const TIME_FOR_FIRST_END: Duration = Duration::from_millis(250);

struct AnsweredResponse {
    exchange: ExchangeId,
    is_stream: bool,
    since: Instant,
}

#[derive(Default)]
pub(super) struct Answered {
    /// Oldest first.
    open: VecDeque<AnsweredResponse>,
    has_any_stream_ended: bool,
}

impl Answered {
    pub fn add(&mut self, exchange: ExchangeId, is_stream: bool) {
        self.open.push_back(AnsweredResponse {
            exchange,
            is_stream,
            since: Instant::now(),
        });
    }

    pub fn forget_ended(&mut self, is_open: impl Fn(ExchangeId) -> bool) {
        self.open.retain(|response| {
            let is_open = is_open(response.exchange);
            self.has_any_stream_ended |= response.is_stream && !is_open;
            is_open
        });
    }

    /// When the oldest is to be closed, if it is one too many.
    pub fn next_closing(&self) -> Option<Deadline> {
        let oldest = self
            .open
            .front()
            .filter(|_| self.open.len() > ALWAYS_KEPT)?;
        let length = if self.open.len() > MOST_KEPT {
            Duration::ZERO
        } else if self.has_any_stream_ended {
            TIME_FOR_STREAMS_TO_END
        } else {
            TIME_FOR_FIRST_END
        };
        Some(Deadline {
            at: oldest.since + length,
            length,
        })
    }

    pub fn take_overdue(&mut self) -> Option<ExchangeId> {
        self.next_closing().filter(|closing| closing.has_passed())?;
        self.open.pop_front().map(|response| response.exchange)
    }
}
