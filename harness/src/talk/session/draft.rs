//! A request that is ready, and has not been sent.

use super::answers::Answers;
use super::request::{Request, Ticket};
use super::traffic::Sent;
use std::rc::Rc;
use std::time::Duration;

/// A request in the form in which it will go out. Making one changes nothing.
pub(super) struct Draft {
    pub request: Request,
    pub sent: Rc<Sent>,
    pub body: Option<Vec<u8>>,
}

/// A draft that waits for the reply to the request `ahead`.
pub(super) struct Queued {
    pub ahead: Ticket,
    pub ticket: Ticket,
    pub draft: Draft,
    pub timeout: Duration,
    pub answers: Answers,
}
