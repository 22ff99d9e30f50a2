//! A server under load. Its replies are late, and others overtake them, or it turns requests away.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::Value;

use crate::faulty::exchange::envelope::error;
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::script::NamedFault;

const LATENESS: Duration = Duration::from_secs(2);
/// Three such reads outlast a second.
const SLOW_READ: Duration = Duration::from_millis(350);
const MOMENT: Duration = Duration::from_millis(5);
const ONE_IN: usize = 10;
const THROTTLES_ONE_IN: usize = 4;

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

/// The refusal for a request that is over the rate limit.
pub(in crate::faulty) fn throttle(request: &Incoming<'_>) -> Option<Value> {
    let is_over = request.has(NamedFault::SometimesThrottles)
        && (request.server.requests.fetch_add(1, Ordering::Relaxed) + 1)
            .is_multiple_of(THROTTLES_ONE_IN);
    is_over.then(|| error(-32000, "Rate limit exceeded"))
}
