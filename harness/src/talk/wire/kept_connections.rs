//! Whether a request may go out on an HTTP connection that has carried another.

use crate::talk::net::BUSY_STATUSES;
use reqwest::header::{CONNECTION, CONTENT_TYPE, HeaderName};
use reqwest::{Response, StatusCode};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A closed connection keeps its port for a minute or more, and some systems have 16,000 ports.
const MOST_CONNECTIONS_FOR_CALLS: usize = 4000;
/// What HTTP libraries answer to a request line that has other bytes before it.
const FOR_GARBAGE: [StatusCode; 2] = [StatusCode::BAD_REQUEST, StatusCode::NOT_IMPLEMENTED];

#[derive(Default)]
pub(super) struct KeptConnections {
    /// One turned out to be closed or garbled, so none is used twice any more.
    are_distrusted: AtomicBool,
    /// How many requests there were that cannot be sent again.
    unrepeatable: AtomicUsize,
    /// A server that refuses a request by its headers may take the body for the next request.
    may_hold_unread_body: AtomicBool,
    /// What showed that, until it is reported.
    garbling: Mutex<Option<String>>,
}

impl KeptConnections {
    /// A request that has only one try gets a new connection, which cannot be stale.
    pub fn may_carry(&self, is_repeatable: bool) -> bool {
        if self.are_distrusted.load(Ordering::Relaxed) {
            return false;
        }
        is_repeatable
            || self.unrepeatable.fetch_add(1, Ordering::Relaxed) >= MOST_CONNECTIONS_FOR_CALLS
    }

    pub fn distrust(&self) {
        self.are_distrusted.store(true, Ordering::Relaxed);
    }

    pub fn note_response_to_body(&self, response: &Response) {
        if response.status().as_u16() >= 400 && !header_says(response, CONNECTION, "close") {
            self.may_hold_unread_body.store(true, Ordering::Relaxed);
        }
    }

    /// Whether the response may be to the remains of an earlier request.
    pub fn may_have_garbled(&self, response: &Response) -> bool {
        self.may_hold_unread_body.load(Ordering::Relaxed)
            && FOR_GARBAGE.contains(&response.status())
            && !header_says(response, CONTENT_TYPE, "json")
    }

    /// The statuses that one request got on a kept connection and on a new one.
    pub fn compare(&self, on_kept: StatusCode, on_new: StatusCode) {
        if on_kept == on_new || BUSY_STATUSES.contains(&on_new.as_u16()) {
            return;
        }
        self.distrust();
        *self.garbling() = Some(format!(
            "after a refusal, a request got HTTP {} on a kept connection, and {} on a new one",
            on_kept.as_u16(),
            on_new.as_u16()
        ));
    }

    pub fn take_garbling(&self) -> Option<String> {
        self.garbling().take()
    }

    fn garbling(&self) -> MutexGuard<'_, Option<String>> {
        self.garbling.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn header_says(response: &Response, name: HeaderName, word: &str) -> bool {
    let value = response.headers().get(name);
    let text = value.and_then(|value| value.to_str().ok());
    text.is_some_and(|text| text.to_lowercase().contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_shares_a_connection_only_to_save_ports_and_only_until_one_is_dropped() {
        let kept = KeptConnections::default();
        assert!(kept.may_carry(true));
        for _ in 0..MOST_CONNECTIONS_FOR_CALLS {
            assert!(!kept.may_carry(false));
        }
        assert!(kept.may_carry(false));
        kept.distrust();
        assert!(!kept.may_carry(false));
        assert!(!kept.may_carry(true));
    }
}
