//! Staying awake for a reply that is about to come.
//!
//! Waking a thread on an idle core takes longer than a quick server needs for its reply.

use futures_util::poll;
use std::pin::pin;
use std::sync::LazyLock;
use std::task::Poll;
use std::time::{Duration, Instant};

/// The longest that a wait keeps the processor.
const QUICK: Duration = Duration::from_micros(250);

/// So long a wait does not even let other tasks run.
const AT_ONCE: Duration = Duration::from_micros(60);

/// On a single core, staying awake would only keep the server from running.
static HAS_SPARE_CORE: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

#[derive(Clone, Copy, Default)]
pub(super) struct Alertness {
    last_was_quick: bool,
}

impl Alertness {
    /// Until when to read the pipe directly, which sees a reply sooner than the runtime does.
    pub fn time_to_poll(self) -> Option<Instant> {
        (self.last_was_quick && *HAS_SPARE_CORE).then(|| Instant::now() + AT_ONCE)
    }

    /// Gives what was waited for, and the alertness for the next wait.
    pub async fn wait<T>(self, awaited: impl Future<Output = T>) -> (T, Self) {
        let started = Instant::now();
        let mut awaited = pin!(awaited);
        while self.last_was_quick && *HAS_SPARE_CORE && started.elapsed() < QUICK {
            if let Poll::Ready(value) = poll!(&mut awaited) {
                return (value, self);
            }
            // The runtime looks at the pipes without sleeping.
            tokio::task::yield_now().await;
        }
        let value = awaited.await;
        let last_was_quick = started.elapsed() < QUICK;
        (value, Self { last_was_quick })
    }
}
