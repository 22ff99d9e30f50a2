//! Ctrl-C and SIGTERM, as something that waiting code can select on.

use tokio::sync::watch;

/// A flag that is set once a signal has come. Its clones share it.
#[derive(Clone)]
pub(crate) struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// An interrupt that never comes.
    pub fn never() -> Self {
        Self(watch::Sender::new(false))
    }

    /// Takes over the process's signals. Needs a runtime.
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
