//! Answers to a server's own requests, which wait while it has not taken the earlier ones.

use crate::base::json::Json;
use crate::base::limits::MIB;
use std::collections::VecDeque;

/// A server that asks for more and takes none is flooding, and gets no more.
const MOST_BYTES: usize = MIB;

#[derive(Default)]
pub(super) struct WaitingAnswers {
    /// Each answer and its text, oldest first.
    waiting: VecDeque<(Json, Vec<u8>)>,
    bytes: usize,
}

impl WaitingAnswers {
    pub fn add(&mut self, answer: Json) {
        if self.bytes <= MOST_BYTES {
            let body = answer.compact().into_bytes();
            self.bytes += body.len();
            self.waiting.push_back((answer, body));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take_oldest(&mut self) -> Option<(Json, Vec<u8>)> {
        let (answer, body) = self.waiting.pop_front()?;
        self.bytes -= body.len();
        Some((answer, body))
    }
}
