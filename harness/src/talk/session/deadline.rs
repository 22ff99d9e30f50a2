//! A point in time that remembers how long the wait for it was, for the message of a timeout.

use std::time::Duration;
use tokio::time::Instant;

/// The longest wait where silence may be right, so that no verdict can rest on the wait.
pub(super) const LONGEST_DOUBT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub at: Instant,
    pub length: Duration,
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

    /// The time since it was set, less what it was postponed by.
    pub fn elapsed(self) -> Duration {
        (self.at - self.length).elapsed()
    }

    pub fn has_passed(self) -> bool {
        self.left().is_zero()
    }

    /// Time spent waiting for a rate limit is not the server's time to reply.
    pub fn postpone(&mut self, by: Duration) {
        self.at += by;
    }

    /// This deadline, as if it had been no longer than `length`.
    pub fn at_most(self, length: Duration) -> Self {
        Self {
            at: self.at - self.length.saturating_sub(length),
            length: self.length.min(length),
        }
    }

    /// A deadline `length` from now, or this one if it comes sooner.
    pub fn or_after(self, length: Duration) -> Self {
        Self::after(length.min(self.left()))
    }
}
