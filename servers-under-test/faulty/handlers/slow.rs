//! Replies that are right but late. Other requests are served meanwhile, and overtake them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::script::NamedFault;

const LATENESS: Duration = Duration::from_secs(2);
/// Three such reads outlast a second.
const SLOW_READ: Duration = Duration::from_millis(350);
const MOMENT: Duration = Duration::from_millis(5);
const ONE_IN: usize = 10;

/// Counted over all connections, since over HTTP each request may have its own.
static REQUESTS: AtomicUsize = AtomicUsize::new(0);

/// Long enough for a message that was sent right behind this one to be read.
pub(super) async fn let_others_run() {
    tokio::time::sleep(MOMENT).await;
}

pub(in crate::faulty) async fn delay(request: &Incoming<'_>) {
    if request.has(NamedFault::DiesOnCancelledCall) && request.calls_a_listed_tool() {
        let_others_run().await;
    }
    let reads_slowly =
        request.has(NamedFault::ResourcesFollowClock) || request.has(NamedFault::ResourcesLoadLate);
    if reads_slowly && request.method == "resources/read" {
        tokio::time::sleep(SLOW_READ).await;
    }
    let is_late = match request.method {
        "server/discover" if request.has(NamedFault::SlowDiscover) => true,
        "tools/call" if request.has(NamedFault::SlowCalls) => true,
        _ if request.has(NamedFault::SometimesSlow) => REQUESTS
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(ONE_IN),
        _ => false,
    };
    if is_late {
        tokio::time::sleep(LATENESS).await;
    }
}
