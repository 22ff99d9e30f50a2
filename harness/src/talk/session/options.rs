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
    /// How many jobs are sending to one process at the moment. It may serve them in turn.
    pub sharers: Rc<Cell<u32>>,
    /// What `initialize` declares.
    pub client_capabilities: Json,
    pub interrupt: Interrupt,
    pub tap: Tap,
    pub record: Option<Record>,
}
