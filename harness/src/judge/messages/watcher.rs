//! Gives each connection its own monitor, and gathers what they all found.

use super::monitor::Monitor;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::outcome::{Outcome, Skip, SkipCause};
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
            .or_insert_with(|| Monitor::new(seen.revision, seen.transport))
            .see(seen);
    }

    pub fn found_so_far(&self, check: MessageCheck, connection: usize) -> &[Finding] {
        let monitor = self.by_connection.get(&connection);
        monitor.map_or(&[], |monitor| monitor.found_so_far(check))
    }

    pub fn outcome(&mut self, check: MessageCheck) -> Outcome {
        let mut findings = Vec::new();
        let mut exercised_on = 0;
        for monitor in self.by_connection.values_mut() {
            let log = monitor.finish();
            findings.extend_from_slice(log.findings(check));
            exercised_on += usize::from(log.was_exercised(check));
        }
        let mut messages = HashSet::new();
        findings.retain(|finding| messages.insert(finding.message.clone()));
        Outcome::judged_or(findings, exercised_on, || skip(check))
    }
}

/// Most checks have nothing to judge where a server lacks a feature. GET is owed a response.
fn skip(check: MessageCheck) -> Skip {
    let cause = match check {
        MessageCheck::HttpGet => SkipCause::NoResponse,
        _ => SkipCause::Other,
    };
    Skip::because(cause, skip_reason(check))
}

/// What to say of a check that had nothing to judge.
fn skip_reason(check: MessageCheck) -> &'static str {
    match check {
        MessageCheck::OnlyMessages | MessageCheck::Envelopes | MessageCheck::ServerRequests => {
            "no message was seen"
        }
        MessageCheck::MessageIds => "no reply was seen",
        MessageCheck::NoReplyToNotification => "no notification reached the server",
        MessageCheck::Handshake => "no result of initialize was seen",
        MessageCheck::Discovery => "no result of server/discover was seen",
        MessageCheck::MessageShapes => "no list, other result or notification was seen",
        MessageCheck::CallResults => "no result of a call was seen",
        MessageCheck::ResultType | MessageCheck::ServerInfo => "no result was seen",
        MessageCheck::CacheHints => "no result that can be cached was seen",
        MessageCheck::ErrorCodes => "no error was seen",
        MessageCheck::BinaryContent => "no image, audio or blob was seen",
        MessageCheck::Uris => "no URI was seen",
        MessageCheck::MetaKeys => "no key of _meta was seen",
        MessageCheck::Pagination => "no list was seen",
        MessageCheck::DeclaredCapabilities => "the server sent nothing that needs a capability",
        MessageCheck::ClientInput => "the server asked the client for nothing",
        MessageCheck::Progress => "the server reported no progress",
        MessageCheck::LogMessages => "the server sent no log message",
        MessageCheck::Subscriptions => "no subscription was seen",
        MessageCheck::ServerCancellations => "the server cancelled nothing",
        MessageCheck::TaskStates => "no task was seen",
        MessageCheck::HttpContentType => "no request was answered",
        MessageCheck::HttpNotification => "no notification was accepted",
        MessageCheck::HttpGet => {
            "GET got no response while the connection lasted, or was still being tried again"
        }
        MessageCheck::HttpSessionId => "the server hands out no session ids",
        MessageCheck::HttpNoSessions => "no response was seen",
        MessageCheck::HttpStreams => "no event stream was seen",
        MessageCheck::HttpOneStream => "no notification came while a GET stream was open",
        MessageCheck::HttpEventIds => "no two events had ids",
        MessageCheck::HttpErrorStatus => "no error that has a status of its own was seen",
    }
}
