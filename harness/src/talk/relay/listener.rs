//! Who is told what passes.

use crate::talk::dialogue::{Overheard, Route, Said, messages_in};
use crate::talk::record::Sender;
use std::sync::Arc;
use std::time::Instant;

/// It is told of each message before the other side gets the end of that message.
#[derive(Clone)]
pub(crate) struct Listener {
    hear: Arc<dyn Fn(Overheard, usize) + Send + Sync>,
    started: Instant,
}

impl Listener {
    /// `hear` also gets the number of bytes that passed.
    pub fn new(hear: impl Fn(Overheard, usize) + Send + Sync + 'static) -> Self {
        Self {
            hear: Arc::new(hear),
            started: Instant::now(),
        }
    }

    /// For a line, a body or the data of an event.
    pub(super) fn tell_bytes(&self, route: &Route, sender: Sender, bytes: &[u8]) {
        let messages = messages_in(bytes);
        let share = bytes.len() / messages.len().max(1);
        for message in messages {
            self.tell_sized(route, Said::Message(message, Some(sender)), share);
        }
    }

    pub(super) fn tell(&self, route: &Route, said: Said) {
        self.tell_sized(route, said, 0);
    }

    fn tell_sized(&self, route: &Route, said: Said, bytes: usize) {
        let overheard = Overheard {
            time: Some(self.started.elapsed()),
            ..route.carrying(said)
        };
        (self.hear)(overheard, bytes);
    }
}
