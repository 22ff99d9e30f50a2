//! Keeping the case file of `record` up to date while messages pass.
//!
//! A recorder may be killed at any moment, so the file is replaced whole after each reply, and
//! the client gets the reply only then. A long recording takes long to write. So once the client
//! has been kept waiting for its share of the time, the file follows a little later.

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::limits::MESSAGE_BYTES;
use crate::case::recorded::{CaseText, Credentials, Naming, Session};
use crate::cli::output;
use crate::talk::dialogue::{Dialogue, Overheard, Said};
use crate::talk::relay::Listener;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The client waits for the file for this long in all, and for one part in so many of the rest.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);
const SHARE_OF_TIME: u32 = 10;

enum Order {
    /// With its size in bytes.
    Add(Box<Overheard>, usize),
    /// Write the file, and then drop the sender.
    Write(Sender<()>),
    Finish,
}

pub(super) struct Keeper {
    orders: Sender<Order>,
    thread: JoinHandle<Result<Option<CaseText>>>,
}

struct CaseWriter {
    path: PathBuf,
    naming: Naming,
    dialogue: Dialogue,
    credentials: Credentials,
    bytes: usize,
    /// A client starts its servers each time that it starts, and must not wipe a recording so.
    spares_old_file: bool,
    written: Option<CaseText>,
}

impl Keeper {
    /// The file is valid from here on.
    pub fn start(path: &Path, naming: Naming) -> Result<Self> {
        let mut writer = CaseWriter {
            path: path.to_owned(),
            naming,
            dialogue: Dialogue::default(),
            credentials: Credentials::default(),
            bytes: 0,
            spares_old_file: path.metadata().is_ok_and(|old| old.len() > 0),
            written: None,
        };
        writer.write()?;
        let (orders, received) = mpsc::channel();
        Ok(Self {
            orders,
            thread: std::thread::spawn(move || writer.obey(&received)),
        })
    }

    pub fn listener(&self) -> Listener {
        let orders = self.orders.clone();
        let started = Instant::now();
        let waited = Mutex::new(Duration::ZERO);
        Listener::new(move |overheard, bytes| {
            let is_reply = matches!(&overheard.said, Said::Message(message, _) if message.get("method").is_none());
            // The orders go unheard only after the keeper has finished.
            let _ = orders.send(Order::Add(Box::new(overheard), bytes));
            if is_reply {
                let (written, wait) = mpsc::channel();
                let _ = orders.send(Order::Write(written));
                let mut waited = waited.lock().unwrap_or_else(PoisonError::into_inner);
                let allowed = FIRST_PATIENCE + started.elapsed() / SHARE_OF_TIME;
                let waiting = Instant::now();
                let _ = wait.recv_timeout(allowed.saturating_sub(*waited));
                *waited += waiting.elapsed();
            }
        })
    }

    /// What was last written. None if an older file was left as it is.
    pub fn finish(self) -> Result<Option<CaseText>> {
        let _ = self.orders.send(Order::Finish);
        let outcome = self.thread.join();
        outcome.unwrap_or_else(|_| Err(Error::internal("the case file could not be made")))
    }
}

impl CaseWriter {
    /// Takes all orders that have come before it writes, so that it never falls far behind.
    fn obey(mut self, orders: &Receiver<Order>) -> Result<Option<CaseText>> {
        let mut has_warned = false;
        while let Ok(first) = orders.recv() {
            let mut waiting = Vec::new();
            for order in [first]
                .into_iter()
                .chain(orders.try_iter().collect::<Vec<_>>())
            {
                match order {
                    Order::Add(overheard, bytes) => self.add(*overheard, bytes),
                    Order::Write(written) => waiting.push(written),
                    Order::Finish => return self.write().map(|()| self.written),
                }
            }
            if !waiting.is_empty()
                && let Err(error) = self.write()
                && !std::mem::replace(&mut has_warned, true)
            {
                output::warn(&error);
            }
        }
        Ok(self.written)
    }

    fn add(&mut self, overheard: Overheard, bytes: usize) {
        if self.bytes > MESSAGE_BYTES.get() {
            return;
        }
        if let Said::Message(message, _) = &overheard.said {
            self.credentials.hide_in(message);
            // A notification is not kept.
            self.bytes += message.get("id").map_or(0, |_| bytes);
        }
        self.dialogue.add(overheard);
        if self.bytes > MESSAGE_BYTES.get() {
            self.naming.origin += &format!(" up to {MESSAGE_BYTES}");
            output::remark(&format!("the recording ends here, at {MESSAGE_BYTES}"));
        }
    }

    fn write(&mut self) -> Result<()> {
        let session = Session {
            calls: &self.dialogue.calls,
            connections: &self.dialogue.connections,
            is_cut_off: true,
        };
        let case = session.to_case_file(&self.naming);
        let is_new = self
            .written
            .as_ref()
            .is_none_or(|old| old.text != case.text);
        if is_new && (case.has_calls || !self.spares_old_file) {
            files::write(&self.path, &case.text)?;
            self.written = Some(case);
        }
        Ok(())
    }
}
