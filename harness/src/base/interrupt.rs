//! Ctrl-C and SIGTERM, as something that waiting code can select on.

use super::watchdog;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use tokio::sync::watch;

/// What the signal handlers share with the program, once they are installed.
static HANDLED: OnceLock<SignalFlags> = OnceLock::new();

#[derive(Default)]
struct SignalFlags {
    has_come: Arc<AtomicBool>,
    /// Handlers cannot be removed. So while nothing listens, they end the process themselves.
    ends_process: Arc<AtomicBool>,
    listeners: Mutex<usize>,
}

/// For long computations, which keep the runtime from noticing a signal.
pub(crate) fn is_signalled() -> bool {
    HANDLED
        .get()
        .is_some_and(|flags| flags.has_come.load(Ordering::Relaxed))
}

impl SignalFlags {
    fn install() -> Self {
        let flags = Self::default();
        for signal in [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ] {
            // These fail only for signals that cannot be handled.
            let _ = flag::register_conditional_default(signal, Arc::clone(&flags.ends_process));
            let _ = flag::register(signal, Arc::clone(&flags.has_come));
        }
        watchdog::start(|| is_signalled() && HANDLED.get().is_some_and(Self::has_listeners));
        flags
    }

    fn has_listeners(&self) -> bool {
        self.listeners.lock().is_ok_and(|listeners| *listeners > 0)
    }

    fn count_listeners(&self, change: isize) {
        let mut listeners = self
            .listeners
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *listeners = listeners.saturating_add_signed(change);
        // After one signal, a second must not keep the reports from being written.
        let ends_process = *listeners == 0 && !is_signalled();
        self.ends_process.store(ends_process, Ordering::Relaxed);
    }
}

/// Keeps signals from ending the process while it lives.
struct SignalListener(&'static SignalFlags);

impl SignalListener {
    fn start() -> Self {
        let flags = HANDLED.get_or_init(SignalFlags::install);
        flags.count_listeners(1);
        Self(flags)
    }
}

impl Drop for SignalListener {
    fn drop(&mut self) {
        self.0.count_listeners(-1);
    }
}

/// A flag that is set once a signal has come. Its clones share it.
#[derive(Clone)]
pub(crate) struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// An interrupt that never comes.
    pub fn never() -> Self {
        Self(watch::Sender::new(false))
    }

    /// Takes over the process's signals, until the current runtime ends.
    pub fn on_signals() -> Self {
        let interrupt = Self::never();
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            for kind in [
                SignalKind::interrupt(),
                SignalKind::terminate(),
                SignalKind::hangup(),
            ] {
                if let Ok(mut signals) = signal(kind) {
                    interrupt.set_after(async move { signals.recv().await.is_some() });
                }
            }
        }
        #[cfg(not(unix))]
        interrupt.set_after(async { tokio::signal::ctrl_c().await.is_ok() });
        let listener = SignalListener::start();
        let watched = interrupt.clone();
        tokio::spawn(async move {
            let _held_until_the_runtime_ends = listener;
            watched.wait().await;
            watchdog::beat().await;
        });
        interrupt
    }

    fn set_after(&self, signalled: impl Future<Output = bool> + Send + 'static) {
        let flag = self.0.clone();
        tokio::spawn(async move {
            if signalled.await {
                flag.send_replace(true);
            }
        });
    }

    pub fn has_come(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        // The wait fails only when every sender is gone, and `self` is one.
        let _ = self.0.subscribe().wait_for(|has_come| *has_come).await;
    }
}
