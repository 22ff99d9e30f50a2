//! An exact record of what passed between client and server, with the sender and the time.

use crate::base::limits::MESSAGE_BYTES;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Every connection of a run adds to one record. Clones share it.
///
/// It holds secrets as they passed, so whatever writes it out must hide them.
#[derive(Clone)]
pub(crate) struct Record {
    started: Instant,
    contents: Arc<Mutex<Contents>>,
}

#[derive(Default)]
pub(crate) struct Contents {
    /// Oldest first.
    pub entries: Vec<Entry>,
    bytes: usize,
}

pub(crate) struct Entry {
    /// Since the record was begun.
    pub time: Duration,
    /// Counted from 1.
    pub connection: usize,
    pub sender: Sender,
    /// A line, a body or the data of an event, exactly as it passed. It need not be UTF-8.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sender {
    Client,
    Server,
    /// No message, but a remark on the connection, such as an HTTP status or a timeout.
    Transport,
}

impl Record {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            contents: Arc::default(),
        }
    }

    pub fn add(&self, connection: usize, sender: Sender, bytes: &[u8]) {
        let mut contents = self.contents();
        if contents.is_full() {
            return;
        }
        contents.bytes += size_of::<Entry>() + bytes.len();
        contents.entries.push(Entry {
            time: self.started.elapsed(),
            connection,
            sender,
            bytes: bytes.to_vec(),
        });
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    /// Whether it has reached the limit on size, after which nothing is added.
    pub fn is_full(&self) -> bool {
        self.bytes > MESSAGE_BYTES.get()
    }
}
