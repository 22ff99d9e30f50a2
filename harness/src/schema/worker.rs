//! Runs a job on a thread of its own, for a larger stack, and to leave it behind if it does not
//! end.
//!
//! The `meter` stops a validation between two reads of the value. It cannot stop one match of a
//! pattern, or the compiling of a schema.

use super::meter::Cutoff;
use crate::base::interrupt;
use crate::base::patience::PATIENCE;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How often the waiting thread looks for a signal.
const POLL_PERIOD: Duration = Duration::from_millis(100);

pub(super) fn run<T: Send + 'static>(
    stack_bytes: usize,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Cutoff> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new()
        .stack_size(stack_bytes)
        .spawn(move || {
            // Nobody receives a result that comes too late.
            let _ = sender.send(job());
        })
        .map_err(|_| Cutoff::NoThread)?;
    let started = Instant::now();
    loop {
        match receiver.recv_timeout(POLL_PERIOD) {
            Ok(result) => {
                // glibc can crash when a thread with a large stack ends while it is being detached.
                let _ = thread.join();
                return Ok(result);
            }
            Err(_) if interrupt::is_signalled() => return Err(Cutoff::Signal),
            Err(RecvTimeoutError::Timeout) if started.elapsed() < PATIENCE => {}
            Err(_) => return Err(Cutoff::Time),
        }
    }
}
