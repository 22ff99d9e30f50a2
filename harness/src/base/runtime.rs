//! The runtime on which all waiting happens.

use super::error::{Error, Result};

pub(crate) struct Runtime(tokio::runtime::Runtime);

impl Runtime {
    pub fn new() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Error::cannot("start the runtime", error))?;
        Ok(Self(runtime))
    }

    /// For work that starts processes or tasks. They are served once [`Self::block_on`] runs.
    pub fn within<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = self.0.enter();
        work()
    }

    /// Runs a future on this thread.
    pub fn block_on<T>(self, future: impl Future<Output = T>) -> T {
        let output = self.0.block_on(future);
        self.0.shutdown_background();
        output
    }
}

/// Runs a future on a runtime of its own, on this thread.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    Ok(Runtime::new()?.block_on(future))
}
