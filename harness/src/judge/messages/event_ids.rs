//! The id of an SSE event must be unique among all streams of a session.

use super::agreement::Agreement;
use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::{FindingLog, LONGEST_QUOTE};
use super::streams;
use crate::base::json::json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::transport::Transport;
use crate::talk::session::Sent;
use crate::talk::wire::START_EVENT_ID;
use std::collections::{HashMap, HashSet};

const SAME_ID: &str = "Two events of one session have the same id";

#[derive(Default)]
pub(super) struct EventIds {
    of_session: HashSet<Fingerprint>,
    /// That stream opens before there is a session, so it may not count as one of its own.
    of_handshake: HashSet<Fingerprint>,
    /// By the session's id and the event's, whether it came on a GET stream.
    of_second_sessions: HashMap<Fingerprint, bool>,
}

impl EventIds {
    pub fn see(&mut self, sent: &Sent, id: &str, agreement: &Agreement, log: &mut FindingLog) {
        let is_handshake = sent.method() == "initialize";
        if let Some(session) = &sent.second_session {
            return self.see_in_second_session(session, sent, id, agreement, log);
        }
        let may_be_of_another_session = sent.has_changed_headers || (sent.probe && is_handshake);
        if may_be_of_another_session
            || agreement.transport != Transport::Http
            || self.of_session.len() + self.of_handshake.len() >= MOST_REMEMBERED
        {
            return;
        }
        let fingerprint = Fingerprint::of(&id.into());
        if is_handshake {
            self.of_handshake.insert(fingerprint);
            return;
        }
        if !self.of_session.is_empty() || !self.of_handshake.is_empty() {
            log.mark_exercised(MessageCheck::HttpEventIds);
        }
        let is_start_of_get = id == START_EVENT_ID && streams::is_get(sent);
        let finding = if !is_start_of_get && !self.of_session.insert(fingerprint) {
            Finding::error(SAME_ID)
        } else if self.of_handshake.contains(&fingerprint) && id != START_EVENT_ID {
            Finding::warning("An event has the same id as one on the stream of `initialize`")
        } else {
            return;
        };
        report(finding, id, log);
    }

    /// A new session may get the id of one that has ended.
    pub fn forget_second_sessions(&mut self) {
        self.of_second_sessions.clear();
    }

    /// A probe opens several GET streams there, which a server may take for one.
    fn see_in_second_session(
        &mut self,
        session: &str,
        sent: &Sent,
        id: &str,
        agreement: &Agreement,
        log: &mut FindingLog,
    ) {
        let is_get = streams::is_get(sent);
        if agreement.revision.is_modern()
            || sent.method() == "initialize"
            || (is_get && id == START_EVENT_ID)
            || self.of_second_sessions.len() >= MOST_REMEMBERED
        {
            return;
        }
        let event = Fingerprint::of(&json!([session, id]));
        let was_get = self.of_second_sessions.insert(event, is_get);
        if was_get.is_some_and(|was_get| !(was_get && is_get)) {
            report(Finding::error(SAME_ID), id, log);
        }
    }
}

fn report(finding: Finding, id: &str, log: &mut FindingLog) {
    let finding = finding.detail("id", text::clip(id, LONGEST_QUOTE));
    log.report(MessageCheck::HttpEventIds, finding);
}
