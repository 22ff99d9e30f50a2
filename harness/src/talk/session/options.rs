//! What all sessions of a run have in common.

use super::traffic::Tap;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::talk::record::Record;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone)]
pub(crate) struct Options {
    pub timeout: Duration,
    pub start_timeout: Duration,
    /// How many sessions may be open at once.
    pub jobs: usize,
    /// How many requests the jobs may have open on one process. It may serve them in turn.
    pub sharers: Rc<Cell<u32>>,
    /// What `initialize` declares.
    pub client_capabilities: Json,
    pub interrupt: Interrupt,
    pub tap: Tap,
    pub record: Option<Record>,
}

impl Options {
    /// `timeout`, once for each request that may be served first.
    pub(super) fn reply_timeout(&self) -> Duration {
        self.timeout.saturating_mul(self.sharers.get().max(1))
    }
}
