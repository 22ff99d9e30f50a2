//! The process that is started for `--url`, which all sessions share.

use super::failure::{Cause, Failure};
use super::options::Options;
use crate::talk::wire::{Ending, HttpEndpoint, Process};
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// How long after a connection broke its process may take to be seen gone.
const TIME_TO_DIE: Duration = Duration::from_millis(100);
/// How long after a crash the connections of other jobs may take to be seen broken.
const TIME_TO_NOTICE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct HttpProcess {
    running: Mutex<Option<Process>>,
    starts: Cell<usize>,
    /// How it last ended by itself, and when that was seen.
    last_crash: RefCell<Option<(Instant, Ending)>>,
}

impl HttpProcess {
    /// Does nothing if it is running, or there is no command to start.
    pub(super) async fn start(
        &self,
        endpoint: &HttpEndpoint,
        options: &Options,
    ) -> Result<(), Failure> {
        let mut running = self.running.lock().await;
        if running.is_some() {
            return Ok(());
        }
        let started = tokio::select! {
            started = endpoint.start(options.start_timeout) => started,
            () = options.interrupt.wait() => return Err(Failure::interrupted()),
        };
        *running = started.map_err(|error| {
            Failure::new(Cause::Crash, error.problem).with_stderr(&error.stderr)
        })?;
        self.starts
            .update(|count| count + usize::from(running.is_some()));
        Ok(())
    }

    pub fn starts(&self) -> usize {
        self.starts.get()
    }

    /// Adds what the process has to say. If it `is_shared`, another job may have met its crash first.
    pub(super) async fn explain(&self, failure: Failure, is_shared: bool) -> Failure {
        let noticed = Instant::now();
        // It is held throughout, or another job could start the process that is then stopped.
        let mut running = self.running.lock().await;
        if let Some((seen, ending)) = &*self.last_crash.borrow()
            && is_shared
            && failure.cause == Cause::Transport
            && noticed < *seen + TIME_TO_NOTICE
        {
            return after(ending, failure);
        }
        if let Some(process) = &mut *running
            && !process.ends_within(TIME_TO_DIE).await
        {
            return failure.with_stderr(&process.stderr());
        }
        self.stop_after(running.take(), failure).await
    }

    /// As [`Self::explain`], and the process is ended if it still runs.
    pub(super) async fn end_for(&self, failure: Failure) -> Failure {
        let process = self.running.lock().await.take();
        self.stop_after(process, failure).await
    }

    async fn stop_after(&self, process: Option<Process>, failure: Failure) -> Failure {
        let Some(mut process) = process else {
            return failure;
        };
        let ending = process.stop(Duration::from_millis(1)).await;
        let failure = after(&ending, failure);
        if ending.exit.is_some() {
            self.last_crash.replace(Some((Instant::now(), ending)));
        }
        failure
    }

    /// Whether it was seen to crash, and has not been started again.
    pub fn is_down(&self) -> bool {
        let running = self.running.try_lock();
        self.last_crash.borrow().is_some() && running.is_ok_and(|process| process.is_none())
    }

    /// How it ended, if it did so by itself or does so in a moment.
    pub async fn ending(&self) -> Option<Ending> {
        let mut running = self.running.lock().await;
        if !running.as_mut()?.ends_within(TIME_TO_DIE).await {
            return None;
        }
        Some(running.take()?.stop(TIME_TO_DIE).await)
    }

    pub(super) async fn stop(&self) {
        if let Some(mut process) = self.running.lock().await.take() {
            process.stop(Duration::ZERO).await;
        }
    }
}

fn after(ending: &Ending, failure: Failure) -> Failure {
    let Some(exit) = &ending.exit else {
        return failure.with_stderr(&ending.stderr);
    };
    let message = format!("the server ended with {exit}; {}", failure.message);
    Failure::new(Cause::Crash, message).with_stderr(&ending.stderr)
}
