//! A point in time that remembers how long the wait for it was, for the message of a timeout.

use std::time::Duration;
use tokio::time::Instant;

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

    pub fn has_passed(self) -> bool {
        self.left().is_zero()
    }

    /// A deadline `length` from now, or this one if it comes sooner.
    pub fn or_after(self, length: Duration) -> Self {
        Self::after(length.min(self.left()))
    }
}
