//! One generated call that a probe may send again to another process.

use crate::base::json::Json;
use crate::talk::session::Request;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A tool that is not known to make or change things, and arguments that it has accepted and that
/// name nothing of one process. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct RepeatableCall(Arc<Mutex<Option<(String, Json)>>>);

impl RepeatableCall {
    /// The first offer is kept.
    pub(super) fn offer(&self, tool: &str, arguments: &Json) {
        self.call()
            .get_or_insert_with(|| (tool.to_owned(), arguments.clone()));
    }

    pub(super) fn request(&self) -> Option<Request> {
        let (tool, arguments) = self.call().clone()?;
        Some(Request::call(&tool, arguments))
    }

    /// The next run may be of another server.
    pub fn forget(&self) {
        *self.call() = None;
    }

    fn call(&self) -> MutexGuard<'_, Option<(String, Json)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
