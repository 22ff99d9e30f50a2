//! A server's process that was started before it is needed.

use super::launch::Launch;
use super::process::Process;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Its clones share the one process, which is ended with the last of them unless it was taken.
#[derive(Clone, Default)]
pub(crate) struct EarlyProcess(Arc<Mutex<Option<Process>>>);

impl EarlyProcess {
    /// A failure is left for the start that then follows, which reports it.
    pub fn start(&self, launch: &Launch) {
        *self.slot() = Process::start(launch).ok();
    }

    /// Only the first connection gets it.
    pub fn take_or_start(&self, launch: &Launch) -> Result<Process, String> {
        let early = self.slot().take();
        early.map_or_else(|| Process::start(launch), Ok)
    }

    fn slot(&self) -> MutexGuard<'_, Option<Process>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
