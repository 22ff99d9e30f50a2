//! The checks that cases name, and the watcher that gives each connection its own monitor.

use super::Monitor;
use crate::case::check::MessageCheck;
use crate::model::outcome::Outcome;
use crate::talk::session::Seen;
use std::collections::{BTreeMap, HashSet};

/// The checks that have nothing to judge until a certain kind of message comes.
const OCCASIONAL: [(&str, &str); 11] = [
    ("call-results", "no result of a call was seen"),
    ("binary-content", "no image, audio or blob was seen"),
    ("client-input", "the server asked the client for nothing"),
    ("pagination", "no list was seen"),
    ("progress", "the server reported no progress"),
    ("log-messages", "the server sent no log message"),
    ("subscriptions", "no subscription was seen"),
    ("server-cancellations", "the server cancelled nothing"),
    ("http-notification", "no notification was sent"),
    ("http-session-id", "the server hands out no session ids"),
    ("http-streams", "no event stream was seen"),
];

#[derive(Default)]
pub(crate) struct Monitors(BTreeMap<usize, Monitor>);

impl Monitors {
    pub fn see(&mut self, seen: &Seen<'_>) {
        self.0
            .entry(seen.connection)
            .or_insert_with(|| Monitor::new(seen.revision))
            .see(seen);
    }

    pub fn outcome(&mut self, check: MessageCheck) -> Outcome {
        let check: &str = check.into();
        let mut known = HashSet::new();
        let mut findings: Vec<_> = self
            .0
            .values_mut()
            .flat_map(|monitor| monitor.findings_of(check))
            .collect();
        findings.retain(|finding| known.insert(finding.message.clone()));
        let unseen = findings.is_empty()
            && !self
                .0
                .values()
                .any(|monitor| monitor.exercised.contains(check));
        match OCCASIONAL.iter().find(|(name, _)| *name == check) {
            Some((_, reason)) if unseen => Outcome::skip(*reason),
            _ => findings.into(),
        }
    }
}
