//! The tools whose payloads were seen again, for the report's coverage.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones share it.
#[derive(Clone, Default)]
pub(crate) struct ReadBack(Arc<Mutex<HashSet<String>>>);

impl ReadBack {
    /// A payload that was sent to `tool` has been seen again, through any tool, changed or not.
    pub fn note(&self, tool: &str) {
        self.tools().insert(tool.to_owned());
    }

    /// Leaves it empty for the next run.
    pub fn take(&self) -> HashSet<String> {
        std::mem::take(&mut self.tools())
    }

    fn tools(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
