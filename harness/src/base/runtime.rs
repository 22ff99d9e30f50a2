//! The runtime on which all waiting happens.

use super::error::{Error, Result};

/// Runs a future on a runtime of its own, on this thread.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error::cannot("start the runtime", error))?;
    let output = runtime.block_on(future);
    runtime.shutdown_background();
    Ok(output)
}
