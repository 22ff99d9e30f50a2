//! Gives each connection its own monitor, and gathers what they all found.

use super::monitor::Monitor;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::talk::session::Seen;
use std::collections::{BTreeMap, HashSet};

#[derive(Default)]
pub(crate) struct MessageJudge {
    by_connection: BTreeMap<usize, Monitor>,
}

impl MessageJudge {
    pub fn see(&mut self, seen: &Seen<'_>) {
        self.by_connection
            .entry(seen.connection)
            .or_insert_with(|| Monitor::new(seen.revision))
            .see(seen);
    }

    pub fn found_so_far(&self, check: MessageCheck, connection: usize) -> &[Finding] {
        let monitor = self.by_connection.get(&connection);
        monitor.map_or(&[], |monitor| monitor.found_so_far(check))
    }

    pub fn outcome(&mut self, check: MessageCheck) -> Outcome {
        let mut findings = Vec::new();
        let mut was_exercised = false;
        for monitor in self.by_connection.values_mut() {
            let log = monitor.finish();
            findings.extend_from_slice(log.findings(check));
            was_exercised |= log.was_exercised(check);
        }
        let mut messages = HashSet::new();
        findings.retain(|finding| messages.insert(finding.message.clone()));
        match skip_reason(check) {
            Some(reason) if findings.is_empty() && !was_exercised => Outcome::skip(reason),
            _ => Outcome::judged(findings, self.by_connection.len(), "message"),
        }
    }
}

/// Some checks have nothing to judge until a certain kind of message comes. This is what to say if
/// none came.
fn skip_reason(check: MessageCheck) -> Option<&'static str> {
    let reason = match check {
        MessageCheck::CallResults => "no result of a call was seen",
        MessageCheck::BinaryContent => "no image, audio or blob was seen",
        MessageCheck::ClientInput => "the server asked the client for nothing",
        MessageCheck::Pagination => "no list was seen",
        MessageCheck::Progress => "the server reported no progress",
        MessageCheck::LogMessages => "the server sent no log message",
        MessageCheck::Subscriptions => "no subscription was seen",
        MessageCheck::ServerCancellations => "the server cancelled nothing",
        MessageCheck::HttpNotification => "no notification was sent",
        MessageCheck::HttpSessionId => "the server hands out no session ids",
        MessageCheck::HttpStreams => "no event stream was seen",
        _ => return None,
    };
    Some(reason)
}
