//! The runtime on which all waiting happens.

use super::error::{Error, Result};

/// For a thread that runs cases. It is enough for every walk over a value at the limit of nesting,
/// and for the explorer's futures in a debug build.
pub(crate) const STACK_BYTES: usize = 16 << 20;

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

/// Does `work` on a thread with [`STACK_BYTES`]. The caller's own may be a test's, with 2 MiB.
pub(crate) fn with_room<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder
            .spawn_scoped(scope, work)
            .map_err(|error| Error::cannot("start a thread", error))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
