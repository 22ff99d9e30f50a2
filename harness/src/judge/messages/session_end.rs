//! A 404 for what follows `initialize`. It is right if the server has ended the session by then,
//! which only the responses to later requests show.

use super::http::NOT_FOUND;
use crate::talk::session::Sent;
use crate::talk::wire::Head;
use std::rc::Rc;

pub(super) type Response = (Rc<Sent>, Rc<Head>);

#[derive(Default)]
pub(super) struct SessionEnd {
    held: Vec<Response>,
    has_come: bool,
}

impl SessionEnd {
    /// The responses that can be judged, now that this one has come.
    pub fn see(&mut self, sent: &Rc<Sent>, head: &Rc<Head>) -> Vec<Response> {
        let response = (Rc::clone(sent), Rc::clone(head));
        if sent.has_changed_headers {
            return vec![response];
        }
        let is_opening =
            sent.opens_standalone_stream() || sent.method() == "notifications/initialized";
        if head.status == NOT_FOUND && is_opening {
            self.held.push(response);
            return Vec::new();
        }
        let mut ready = Vec::new();
        if head.is_success() && !is_opening {
            self.has_come = false;
            ready = self.rest();
        }
        // The harness confirms the end of a session with a ping.
        self.has_come |= head.status == NOT_FOUND && sent.method() == "ping";
        ready.push(response);
        ready
    }

    /// Those that no end of the session explains.
    pub fn rest(&mut self) -> Vec<Response> {
        let held = std::mem::take(&mut self.held);
        if self.has_come { Vec::new() } else { held }
    }
}
