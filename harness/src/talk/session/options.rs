//! What all sessions of a run have in common.

use super::traffic::Tap;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::talk::record::Record;
use std::time::Duration;

#[derive(Clone)]
pub(crate) struct Options {
    pub timeout: Duration,
    pub start_timeout: Duration,
    /// How many sessions may be open at once.
    pub jobs: usize,
    /// What `initialize` declares.
    pub client_capabilities: Json,
    pub interrupt: Interrupt,
    pub tap: Tap,
    pub record: Option<Record>,
}
