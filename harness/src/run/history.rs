//! The requests of a run with their results, in bounded memory.
//!
//! When it is full, the oldest go first, but for those that led to a fault.

use crate::base::json::Json;
use crate::model::exchange::{Answer, Exchange};
use crate::model::revision::Revision;
use crate::talk::session::{
    CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, PROGRESS_KEY, VERSION_KEY, usual_progress_token,
};
use crate::talk::session::{Received, Reply, Seen, Sent, Traffic};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

const MOST_BYTES: usize = 32 << 20;
const LARGEST_PARAMS: usize = 4 << 20;
/// A result is kept only to find the values that the server minted.
const LARGEST_RESULT: usize = 256 << 10;
/// About what one request takes, apart from its values.
const ENTRY_BYTES: usize = 500;
/// How far back a reply's request is looked for.
const MOST_OPEN: usize = 100;
/// The most requests that are given as having led to a fault, or as clean-up after it.
const MOST_GIVEN: usize = 200;

#[derive(Default)]
pub(super) struct History {
    /// By number, in the order of sending.
    entries: BTreeMap<usize, HistoryEntry>,
    next_number: usize,
    bytes: usize,
    /// All entries below this number are pinned.
    first_loose: usize,
}

struct HistoryEntry {
    exchange: Arc<Exchange>,
    id: Json,
    connection: usize,
    revision: Revision,
    is_cleanup: bool,
    is_pinned: bool,
    bytes: usize,
}

/// A moment on one connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Moment {
    pub connection: usize,
    /// The number of the next request of the run.
    pub next: usize,
}

impl History {
    pub fn next_number(&self) -> usize {
        self.next_number
    }

    pub fn see(&mut self, seen: &Seen<'_>) {
        match seen.traffic {
            Traffic::Sent(sent) if can_be_a_step(sent) => self.add_request(sent, seen),
            Traffic::Received(received) => self.add_reply(received, seen.connection),
            _ => {}
        }
        self.make_room();
    }

    fn add_request(&mut self, sent: &Sent, seen: &Seen<'_>) {
        let bytes = ENTRY_BYTES + sent.message.memory_bytes();
        if bytes > LARGEST_PARAMS {
            return;
        }
        let exchange = Exchange {
            method: sent.method().to_owned(),
            params: own_params(&sent.message),
            calls_listed_tool: sent.tool().is_some(),
            answer: Answer::Missing,
        };
        let entry = HistoryEntry {
            exchange: Arc::new(exchange),
            id: sent.message["id"].clone(),
            connection: seen.connection,
            revision: seen.revision,
            is_cleanup: sent.cleanup,
            is_pinned: false,
            bytes,
        };
        self.entries.insert(self.next_number, entry);
        self.next_number += 1;
        self.bytes += bytes;
    }

    fn add_reply(&mut self, received: &Received, connection: usize) {
        let Some(sent) = &received.request else {
            return;
        };
        let mut latest = self.entries.values_mut().rev().take(MOST_OPEN);
        let Some(entry) = latest.find(|entry| {
            entry.connection == connection && entry.id == sent.message["id"] && entry.is_open()
        }) else {
            return;
        };
        let answer = match Reply::of(Rc::clone(&received.message)).success() {
            Some(result) => {
                let kept = kept_of(result, sent.method());
                let bytes = kept.memory_bytes();
                entry.bytes += bytes;
                self.bytes += bytes;
                Answer::Success(kept)
            }
            None => Answer::Other,
        };
        Arc::make_mut(&mut entry.exchange).answer = answer;
    }

    fn make_room(&mut self) {
        while self.bytes > MOST_BYTES {
            let Some((&number, oldest)) = self.entries.range(self.first_loose..).next() else {
                return;
            };
            self.first_loose = number + 1;
            if !oldest.is_pinned {
                self.bytes -= oldest.bytes;
                self.entries.remove(&number);
            }
        }
    }

    /// Keeps what led to this moment, however much follows.
    pub fn pin(&mut self, moment: Moment) {
        let earlier = self.entries.range_mut(..moment.next).rev();
        let own = earlier.filter(|(_, entry)| entry.connection == moment.connection);
        for (_, entry) in own.take(MOST_GIVEN) {
            entry.is_pinned = true;
        }
    }

    /// Oldest first.
    pub fn before(&self, moment: Moment) -> Vec<Arc<Exchange>> {
        let earlier = self.entries.range(..moment.next).rev();
        let mut calls = exchanges(earlier.map(|(_, entry)| entry), moment.connection);
        calls.reverse();
        calls
    }

    pub fn cleanup_after(&self, moment: Moment) -> Vec<Arc<Exchange>> {
        let later = self.entries.range(moment.next..).map(|(_, entry)| entry);
        exchanges(later.filter(|entry| entry.is_cleanup), moment.connection)
    }

    /// Just before the request with this number, on its connection.
    pub fn just_before(&self, number: usize) -> Option<Moment> {
        Some(Moment {
            connection: self.entries.get(&number)?.connection,
            next: number,
        })
    }

    /// Just after the first call of this tool that got no reply.
    pub fn after_lost_call(&self, tool: &str, revision: Revision) -> Option<Moment> {
        let (number, entry) = self.entries.iter().find(|(_, entry)| {
            entry.revision == revision && entry.is_open() && entry.exchange.tool() == Some(tool)
        })?;
        Some(entry.moment_after(*number))
    }

    /// Just after the last call of any tool on this revision, before the request `end`.
    pub fn after_last_call(&self, revision: Revision, end: usize) -> Option<Moment> {
        let (number, entry) = self
            .entries
            .range(..end)
            .rfind(|(_, entry)| entry.revision == revision && entry.exchange.calls_listed_tool)?;
        Some(entry.moment_after(*number))
    }
}

impl HistoryEntry {
    fn is_open(&self) -> bool {
        self.exchange.answer == Answer::Missing
    }

    fn moment_after(&self, number: usize) -> Moment {
        Moment {
            connection: self.connection,
            next: number + 1,
        }
    }
}

fn exchanges<'a>(
    entries: impl Iterator<Item = &'a HistoryEntry>,
    connection: usize,
) -> Vec<Arc<Exchange>> {
    entries
        .filter(|entry| entry.connection == connection)
        .take(MOST_GIVEN)
        .map(|entry| Arc::clone(&entry.exchange))
        .collect()
}

/// A step is a regular request. A probe may name a real tool in a request that must be refused,
/// and as a step that would be a call which nobody allowed.
fn can_be_a_step(sent: &Sent) -> bool {
    // A mended server need not have a second page.
    let is_later_page =
        sent.method().ends_with("/list") && sent.message["params"].get("cursor").is_some();
    sent.other.is_none()
        && !sent.probe
        && !is_later_page
        && sent.message.get("id").is_some()
        && !matches!(
            sent.method(),
            "" | "initialize" | "server/discover" | "subscriptions/listen"
        )
}

/// Without what the session adds to every request.
fn own_params(request: &Json) -> Json {
    let mut params = request["params"].clone();
    if let Some(meta) = params.get_mut("_meta") {
        if meta[PROGRESS_KEY] == usual_progress_token(&request["id"]) {
            meta.remove(PROGRESS_KEY);
        }
        for key in [VERSION_KEY, CLIENT_INFO_KEY, CLIENT_CAPABILITIES_KEY] {
            meta.remove(key);
        }
        if *meta == Json::object() {
            params.remove("_meta");
        }
    }
    if params == Json::object() {
        Json::Null
    } else {
        params
    }
}

fn kept_of(result: &Json, method: &str) -> Json {
    // Names, defaults and examples in a tool's definition are not minted.
    if method != "tools/list" && result.memory_bytes() <= LARGEST_RESULT {
        result.clone()
    } else {
        Json::Null
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::model::transport::Transport;

    fn send(history: &mut History, sent: Sent) {
        history.see(&Seen {
            traffic: &Traffic::Sent(Rc::new(sent)),
            revision: Revision::NEWEST,
            transport: Transport::Stdio,
            connection: 1,
            capabilities: &Json::Null,
            client_capabilities: &Json::Null,
        });
    }

    fn call(tool: &str, text: &str) -> Sent {
        let params = json!({"name": tool, "arguments": {"text": text}});
        Sent::plain(json!({"id": 1, "method": "tools/call", "params": params}))
    }

    fn now(history: &History) -> Moment {
        Moment {
            connection: 1,
            next: history.next_number(),
        }
    }

    #[test]
    fn a_full_history_forgets_the_oldest_requests_that_led_to_no_fault() {
        let mut history = History::default();
        send(&mut history, call("pinned", ""));
        history.pin(now(&history));
        send(&mut history, call("loose", ""));
        let large = "x".repeat(1 << 20);
        for _ in 0..40 {
            send(&mut history, call("large", &large));
        }
        assert!(history.bytes <= MOST_BYTES);
        let calls = history.before(now(&history));
        assert_eq!(calls[0].tool(), Some("pinned"));
        assert_eq!(calls[1].tool(), Some("large"));
    }

    #[test]
    fn a_probe_that_names_a_tool_is_never_kept() {
        let mut history = History::default();
        let mut probe = call("erase", "");
        probe.probe = true;
        send(&mut history, probe);
        assert!(history.before(now(&history)).is_empty());
    }
}
