//! The id of an SSE event must be unique among all streams of a session.

use super::agreement::Agreement;
use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::{FindingLog, LONGEST_QUOTE};
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::transport::Transport;
use crate::talk::session::Sent;
use std::collections::HashSet;

#[derive(Default)]
pub(super) struct EventIds(HashSet<Fingerprint>);

impl EventIds {
    pub fn see(&mut self, sent: &Sent, id: &str, agreement: &Agreement, log: &mut FindingLog) {
        // An irregular request may be of another session, and `initialize` comes before any.
        let is_in_session = !sent.probe && sent.method() != "initialize";
        if !is_in_session
            || agreement.transport != Transport::Http
            || self.0.len() >= MOST_REMEMBERED
        {
            return;
        }
        log.mark_exercised(MessageCheck::HttpEventIds);
        if !self.0.insert(Fingerprint::of(&id.into())) {
            let finding = Finding::error("Two events of one session have the same id")
                .detail("id", text::clip(id, LONGEST_QUOTE));
            log.report(MessageCheck::HttpEventIds, finding);
        }
    }
}
