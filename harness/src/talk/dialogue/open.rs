//! The requests of one connection that wait for a reply, in either direction.

use crate::base::json::Json;
use crate::talk::record::Sender;
use std::time::Duration;

#[derive(Default)]
pub(super) struct ConnectionState {
    /// Oldest first.
    pub open: Vec<OpenRequest>,
    pub has_tool_change: bool,
    /// Whether a request for the roots would be the server's own idea, as it is just after the
    /// handshake and after the client has said that they changed.
    pub expects_roots_request: bool,
}

pub(super) struct OpenRequest {
    pub id: Json,
    pub exchange: Option<usize>,
    pub asker: Asker,
}

#[derive(Clone, Copy)]
pub(super) enum Asker {
    /// With the position of the call.
    Client(usize),
    Server {
        /// None for a ping.
        capability: Option<&'static str>,
        /// The call that it is asked for.
        during: Option<usize>,
    },
}

/// The circumstances of one message.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub connection: usize,
    pub exchange: Option<usize>,
    pub sender: Option<Sender>,
    pub time: Option<Duration>,
}

impl ConnectionState {
    /// Each with the position of its call.
    pub fn open_calls(&self) -> impl DoubleEndedIterator<Item = (&OpenRequest, usize)> {
        self.open
            .iter()
            .filter_map(|open| Some((open, open.call()?)))
    }
}

impl OpenRequest {
    pub fn call(&self) -> Option<usize> {
        match self.asker {
            Asker::Client(position) => Some(position),
            Asker::Server { .. } => None,
        }
    }

    pub fn may_get(&self, reply: &Json, passage: Passage) -> bool {
        if self.id != reply["id"] {
            return false;
        }
        match (self.asker, passage.sender) {
            (Asker::Client(_), sender) => sender != Some(Sender::Client),
            (Asker::Server { .. }, Some(sender)) => sender == Sender::Client,
            (Asker::Server { capability, .. }, None) => looks_like_answer(reply, capability),
        }
    }
}

fn looks_like_answer(reply: &Json, capability: Option<&str>) -> bool {
    let Some(result) = reply.get("result") else {
        return true;
    };
    match capability {
        Some("roots") => result.get("roots").is_some(),
        Some("elicitation") => result.get("action").is_some(),
        Some(_) => result.get("role").is_some(),
        None => result.get("content").is_none(),
    }
}
